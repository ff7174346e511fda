import pytest

from agent.focus import Focus, focus_of


def test_a_record_is_found_however_the_caller_describes_it(shop):
    uuid, other = shop.north["uuid"], shop.orders[0]["uuid"]
    for context in (
        {"current_page": f"/records/customer/{uuid}?done=saved"},
        {"url": f"https://app.example/crm/customers/{uuid.upper()}/edit"},
        {"selected_record": {"entity": "customer", "uuid": uuid}},
        {"selectedRecord": uuid},
        {"page": f"/records/order/{other}", "selected_record": {"table": "Customer", "id": uuid}},
        {"selected_record": {"type": "Customers", "name": "nordlys"}},
        {"current_page": "Customer Card", "record_id": "post@nordlys.example"},
        {"customer": "Nordlys"},
    ):
        assert focus_of(shop.sales.view, context) == Focus("customer", (uuid,)), context
    assert focus_of(shop.sales.view, {"page": "/orders/1"}) == Focus("order", (other,))
    assert focus_of(shop.sales.view, {"order_id": 1}) == Focus("order", (other,))
    several = {"selected": [each["uuid"] for each in shop.orders]}
    assert focus_of(shop.sales.view, several) == Focus("order", (other, shop.orders[1]["uuid"]))


def test_the_page_holds_against_what_else_a_host_app_sends(shop):
    others = {"user_id": 2, "branch": {"id": 2, "number": 2}, "previous_page": "/orders/2", "batch_no": 2}
    for page in ("/orders/1", "/orders/1/", "/orders/1/edit", "/app#/orders/1", "/orders?number=1"):
        assert focus_of(shop.admin.view, others | {"current_page": page}) == Focus("order", (shop.orders[0]["uuid"],))
    selected = {"selected_record": shop.north["uuid"], "current_page": "/orders", "owner": {"uuid": shop.south["uuid"]}}
    assert focus_of(shop.admin.view, selected) == Focus("customer", (shop.north["uuid"],))


def test_it_grants_nothing(shop):
    for record in (shop.south, shop.foreign):
        assert focus_of(shop.sales.view, {"entity": "customer", "uuid": record["uuid"]}) == Focus("customer")
    assert focus_of(shop.member.view, {"entity": "customer", "uuid": shop.north["uuid"]}) is None
    assert focus_of(shop.sales.view, {"entity": "customer", "credit_note": "pays late"}) == Focus("customer")


@pytest.mark.parametrize("context", [None, {"": [[None, True]]}, {"order": "\0", "id": "x" * 5000}, {"a": {"b": 1.5}}])
def test_what_names_no_record_is_no_error(shop, context):
    assert focus_of(shop.admin.view, context) in (None, Focus("order"))
