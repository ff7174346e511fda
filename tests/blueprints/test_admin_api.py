import pytest

NEW_USER = {"email": "new@example.com", "password": "long enough", "role": "sales"}


def test_only_a_domain_admin_manages_the_domain(shop):
    for method, path in (("GET", "/api/v1/app"), ("PUT", "/api/v1/app"), ("POST", "/api/v1/users")):
        response = shop.sales.request(method, path, NEW_USER)
        assert (response.status_code, response.json["error"]) == (403, "permission_denied")


def test_a_new_user_signs_in_to_their_tenant_with_their_attributes(shop):
    shop.admin.post("/api/v1/users", NEW_USER | {"tenant": "elsewhere", "attributes": {"region": ["north"]}}, 201)
    shop.sales.token = shop.world.client.post("/api/v1/auth/login", json=NEW_USER).json["auth"]["access_token"]
    assert [customer["name"] for customer in shop.sales.invoke("search_customer")["items"]] == ["Faraway"]


@pytest.mark.both_databases
@pytest.mark.parametrize(
    ("change", "status", "cause"),
    [
        ({"email": "SALES@example.com"}, 409, "already a user"),
        ({"email": "console"}, 422, "not an email"),
        ({"password": "short"}, 422, "8 to"),
        ({"timezone": "Mars/Olympus"}, 422, "not a time zone"),
        ({"timezone": "Europe"}, 422, "not a time zone"),
        ({"tennant": "north"}, 422, "tennant: unknown key"),
        ({"tenant": "a\0"}, 422, "cannot name a tenant"),
        ({"role": ""}, 422, "cannot name a role"),
        ({"attributes": {"email": "boss@example.com"}}, 422, "cannot name an attribute"),
        ({"attributes": {"region": {"a": 1}}}, 422, "plain value"),
    ],
)
def test_a_bad_user_is_refused_by_cause(shop, change, status, cause):
    assert cause in shop.admin.post("/api/v1/users", NEW_USER | change, status)["message"]
    assert shop.world.client.post("/api/v1/auth/login", json=NEW_USER).status_code == 401


@pytest.mark.parametrize(
    "text",
    [
        '{"policies": [{"role": "r", "rules": [{"entity": "order", "hidden_fields": ["cost"], "hidden_fields": []}]}]}',
        '{"schemas": [{"name": "A", "attributes": [{"name": "a", "type": "json", "default": NaN}]}]}',
        '{"schemas": [{"name": "A", "attributes": [{"name": "a", "type": "json", "default": "\\ud800"}]}]}',
        '{"schemas": [{"name": "A", "description": "\\ud800"}]}',
        "",
    ],
)
def test_a_document_that_is_not_plain_json_changes_nothing(shop, text):
    before = shop.admin.request("GET", "/api/v1/app").json
    headers = {"Authorization": f"Bearer {shop.admin.token}"}
    assert "not valid JSON" in shop.world.client.put("/api/v1/app", data=text, headers=headers).json["message"]
    assert shop.admin.request("GET", "/api/v1/app").json == before
