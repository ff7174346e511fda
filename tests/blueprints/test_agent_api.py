import re

import pytest

OPEN_ROUTES = {"/api/v1/health", "/api/v1/auth/login", "/api/v1/auth/exchange"}


def test_every_api_route_needs_a_token(world):
    rules = [rule for rule in world.app.url_map.iter_rules() if rule.rule.startswith(("/api/", "/ai/"))]
    assert len(rules) > 10
    for rule in (rule for rule in rules if rule.rule not in OPEN_ROUTES):
        for method in rule.methods - {"HEAD", "OPTIONS"}:
            response = world.client.open(re.sub("<.*?>", "x", rule.rule), method=method)
            assert (response.status_code, response.json["error"]) == (401, "authentication_error"), rule
            assert response.json.keys() == {"error", "message", "details"}


def test_health_is_open(world):
    assert world.client.get("/api/v1/health").json == {"status": "healthy"}


@pytest.mark.both_databases
@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "message: Field required"),
        ({"message": ""}, "message"),
        ({"message": " \n"}, "blank"),
        ({"message": "a\0b"}, "text"),
        ({"message": "x" * 10_001}, "10000"),
        ({"message": 5}, "message"),
        ({"message": "hi", "max_iterations": 11}, "max_iterations"),
        ({"message": "hi", "mode": "fast"}, "mode"),
        ({"message": "hi", "session_id": "a\0"}, "session_id"),
        ({"message": "hi", "provider": "oracle", "stream": True}, "Set up here: builtin"),
        (["hi"], "JSON object"),
    ],
)
def test_a_bad_chat_request_is_a_422_that_names_the_cause(world, body, cause):
    answer = world.user("ana@example.com", "clerk").post("/ai/v1/chat", body, 422)
    assert answer["error"] == "validation_error"
    assert cause in answer["message"]


@pytest.mark.parametrize("text", [b"{", b"\xff\xfe", b'{"message": NaN}', b'{"message": "\\ud800"}', b"[" * 100_000])
def test_a_body_that_is_not_json_is_refused(shop, text):
    response = shop.world.client.post(
        "/ai/v1/chat", data=text, headers={"Authorization": f"Bearer {shop.member.token}"}
    )
    assert response.status_code == 422
    assert "not valid JSON" in response.json["message"]


def test_a_body_past_the_limit_is_refused_by_name(shop):
    assert "1 MB" in shop.member.post("/ai/v1/chat", {"message": "x" * 2**20}, 413)["message"]


def test_unknown_addresses_and_methods_keep_the_envelope(shop):
    assert shop.member.post("/ai/v1/nothing", status=404)["error"] == "not_found"
    response = shop.member.request("GET", "/ai/v1/chat")
    assert (response.status_code, response.json["error"]) == (405, "method_not_allowed")
    assert "POST" in response.headers["Allow"]


@pytest.mark.both_databases
def test_a_session_id_that_cannot_exist_is_a_404(shop):
    assert shop.member.post("/ai/v1/sessions/a%00b/stop", status=404)["error"] == "not_found"


def test_a_caller_is_listed_only_the_tools_that_the_policy_allows(shop):
    listing = shop.sales.request("GET", "/ai/v1/tools").json
    names = [tool["name"] for tool in listing["tools"]]
    assert names[5:] == ["search_order", "get_order", "create_order", "update_order"]
    assert (listing["domain"], listing["count"]) == ("default", 9)
    assert "delete_order" in shop.sales.post("/ai/v1/tools/delete_order/invoke", status=404)["message"]


def test_tools_follow_a_new_schema_at_once(shop):
    child = {"name": "Stop", "namespace": "fleet", "parent_type": "route"}
    shop.world.apply({"schemas": [{"name": "Route", "namespace": "fleet"}, child]})
    last = shop.admin.post("/ai/v1/tools/refresh")["tools"][-1]
    expected = {"name": "delete_fleet_stop", "namespace": "fleet", "obj_type": "stop", "parent_type": "route"}
    assert last.items() >= expected.items()


def test_a_refused_call_is_a_200_and_writes_nothing(shop):
    answer = shop.member.post("/ai/v1/tools/create_ticket/invoke", {"arguments": {"subject": "  "}})
    assert (answer["success"], answer["tool_name"]) == (False, "create_ticket")
    assert "subject" in answer["error"]
    assert shop.admin.invoke("search_ticket")["total"] == 3


def test_the_hosted_services_spellings_work(shop):
    body = {"parameters": {"filters": {"subject": "lost badge"}}, "domain": "ignored"}
    assert shop.member.post("/api/v1/ai/v1/tools/search_ticket/invoke", body)["result"]["total"] == 1


def test_a_misplaced_filter_is_never_run_as_no_filter(shop):
    answer = shop.member.post("/ai/v1/tools/search_ticket/invoke", {"filters": {"subject": "lost badge"}}, 422)
    assert '"arguments"' in answer["message"]
