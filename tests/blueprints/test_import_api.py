import io
import json

import pytest
from sqlalchemy import select

from files.formats import MAX_MEGABYTES
from models.tenancy import Tenant

ORDERS = "OrderID,Total,At\n1,9.50,2026-03-01 09:30\n2,3,\n"


@pytest.fixture
def admin(world):
    return world.user("admin@example.com", "domain_admin", timezone="Asia/Tokyo")


def send(person, status=200, text=ORDERS, name="Orders.csv", **fields):
    data = {"file": (io.BytesIO(text.encode()), name), **fields}
    with person.world.client.post(
        "/api/v1/import", data=data, headers={"Authorization": f"Bearer {person.token}"}
    ) as got:
        got.request.input_stream.close()
        assert got.status_code == status, got.text
        return got.json


def test_a_file_is_previewed_loaded_and_refreshed(admin):
    assert send(admin, preview="true")["preview"]["sheets"][0]["columns"][1]["total"] == "12.50"
    assert admin.view.readable == []
    [loaded] = send(admin, name="../../Orders.csv")["entities"]
    assert (loaded["entity"], loaded["added"], loaded["sources"]) == ("orders", 2, ["Orders.csv"])
    assert loaded["notes"] == ['Times with no zone in "At" were read in Asia/Tokyo.']
    assert "--append" in send(admin, 409, append="false")["message"]
    [loaded] = send(admin, text="OrderID,Total\n2,4\n", key="order_id", replace="true")["entities"]
    assert (loaded["changed"], loaded["removed"]) == (1, 1)
    assert admin.invoke("search_orders", select=["total"])["items"] == [{"total": 4}]


def test_options_reach_the_import(admin):
    choices = json.dumps({"Orders": {"columns": {"order_id": {"type": "string"}}}})
    [loaded] = send(admin, tenant="north", entity="shop:sales", sheets=choices)["entities"]
    assert (loaded["entity"], loaded["fields"]["order_id"]) == ("shop:sales", "string")
    assert admin.invoke("search_shop_sales")["total"] == 0
    assert admin.world.user("n@example.com", "domain_admin", "north").invoke("search_shop_sales")["total"] == 2


@pytest.mark.parametrize(
    ("fields", "status", "cause"),
    [
        ({"replce": "true"}, 422, "replce: unknown key"),
        ({"replace": "maybe"}, 422, "true or false"),
        ({"append": "true", "replace": "true"}, 422, "cannot go with"),
        ({"timezone": "Mars/Base"}, 422, "not a time zone"),
        ({"sheets": "{"}, 422, "not valid JSON"),
        ({"domain": "other"}, 403, "domain default"),
        ({"file": "text"}, 422, "No file came"),
    ],
)
def test_a_wrong_option_is_named(admin, fields, status, cause):
    assert cause in send(admin, status, **fields)["message"]
    assert admin.view.readable == []


@pytest.mark.both_databases
def test_a_tenant_comes_into_being_only_with_its_records(admin):
    send(admin, tenant="previewed", preview="true")
    send(admin, 422, tenant="refused", key="nothing")
    send(admin, tenant="loaded", entity=f"{'n' * 300}:x")
    with admin.world.database.read() as session:
        assert set(session.scalars(select(Tenant.name))) == {"default-tenant", "loaded"}


def test_only_an_administrator_imports(world):
    send(world.user("clerk@example.com", "tenant_admin"), 403)


def test_an_upload_may_pass_the_limit_on_json_but_not_its_own(admin):
    assert send(admin, text="word\n" + f"{'x' * 999}\n" * 1100)["entities"][0]["added"] == 1100
    headers = {"Authorization": f"Bearer {admin.token}", "Content-Type": "multipart/form-data; boundary=x"}
    too_long = {"CONTENT_LENGTH": str((MAX_MEGABYTES + 1) * 2**20)}
    response = admin.world.client.post("/api/v1/import", data=b"x", headers=headers, environ_overrides=too_long)
    assert (response.status_code, "500 MB" in response.json["message"]) == (413, True)
