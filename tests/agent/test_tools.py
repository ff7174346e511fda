import re
from decimal import Decimal

import pytest

from tests.records.documents import app, column, item, policy, refusal, schema, tool_names, typed

pytestmark = pytest.mark.both_databases


def listing(person):
    return {tool["name"]: tool for tool in person.request("GET", "/ai/v1/tools").json["tools"]}


def test_tools_are_named_as_models_allow_whatever_the_entity_is_called(world):
    long = "Very Long Name " * 6
    odd = [schema(name, "name") for name in ("顧客", "注文", "Größe", "Grüße", f"{long} A", f"{long} B")]
    world.apply(app(schema("SalesOrder"), schema("HTTPLog", namespace="Ops Team", parent_type="SalesOrder"), *odd))
    admin = world.user("admin@example.com", "domain_admin")
    tools = listing(admin)
    assert len(tools) == 40
    assert [name for name in tools if not re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name)] == []
    assert list(tools)[:5] == [f"{verb}_sales_order" for verb in ("search", "get", "create", "update", "delete")]
    log = tools["create_ops_team_http_log"]
    assert (log["namespace"], log["obj_type"], log["parent_type"]) == ("ops_team", "http_log", "sales_order")
    for name in [name for name in tools if name.startswith("create_")][2:]:
        item(admin, name, name=name)
        assert column(admin, name.removeprefix("create_"), "name") == [name]


def test_descriptions_give_types_values_and_paths_of_the_callers_view(shop):
    tools = listing(shop.sales)
    described = tools["search_order"]["description"]
    for part in (
        "status (one of open, shipped, cancelled)",
        "total (decimal)",
        "customer.<field of customer>",
        "regex",
    ):
        assert part in described
    assert not re.search(r"cost|credit_note|ticket", str(tools))
    assert tools["create_customer"]["parameters"]["required"] == ["name"]
    changeable = listing(shop.member)["update_ticket"]["parameters"]["properties"]
    assert list(changeable) == ["uuid", "filters", "subject", "status", "owner_username"]
    assert changeable["status"] == {"type": ["string", "null"], "enum": ["open", "closed", None]}


def test_a_required_field_that_is_stamped_is_not_asked_for(world):
    rule = {"entity": "note", "can_create": True, "filter_field": "owner", "filter_match": "$user.name"}
    fields = (typed(name, "string", mandatory=True) for name in ("body", "owner"))
    world.apply(app(schema("Note", *fields), policy("member", rule)))
    member = world.user("member@example.com", "member")
    assert listing(member)["create_note"]["parameters"]["required"] == ["body"]
    assert item(member, "create_note", body="x")["owner"] == "member@example.com"


def test_a_tool_that_is_not_listed_is_a_404_like_one_that_does_not_exist(shop):
    assert "delete_order" not in tool_names(shop.sales)
    for name in ("delete_order", "search_ticket", "search_nothing", "undo_change", "db_stats"):
        assert shop.sales.post(f"/ai/v1/tools/{name}/invoke", {}, 404)["message"].startswith("There is no tool")


def test_a_result_is_flat_with_exact_numbers_and_the_true_total(shop):
    result = shop.admin.invoke("search_order", select=["total", "customer.name"], limit=1, offset=1)
    assert {key: result[key] for key in ("success", "operation", "schema", "items", "count", "total")} == {
        "success": True,
        "operation": "search",
        "schema": "order",
        "items": [{"total": Decimal("250.50"), "customer.name": "Nordlys"}],
        "count": 1,
        "total": 4,
    }
    assert shop.admin.invoke("search_order", offset=10**30)["total"] == 4


def test_a_faulty_search_is_an_error_that_says_how_to_correct_it(shop):
    for arguments, advice in [
        ({"filters": {"staus": "open"}}, "Its fields are: uuid, number, status"),
        ({"filters": {"client.name": "x"}}, "Its references are: customer"),
        ({"filters": {"status": "lost"}}, "Its values are: open, shipped, cancelled"),
        ({"filters": {"status": {"not_in": ["open", "lost"]}}}, "Its values are: open, shipped, cancelled"),
        ({"filters": {"total": {"above": 5}}}, "The operators are: eq, ne, gt"),
        ({"filters": {"total": {"contains": "5"}}}, "its operators are: eq, ne, gt"),
        ({"filters": {"total": {"between": [1]}}}, "a list of two values"),
        ({"filters": {"total": {}}}, "has no operator"),
        ({"filters": {"due": "soon"}}, "last 30 days"),
        ({"filters": {"status": {"regex": "("}}}, "not a valid pattern"),
        ({"filters": {"op": "xor", "conditions": [{"number": 1}]}}, "and, or, or not"),
        ({"filters": {"op": "or", "conditions": []}}, "at least one"),
        ({"filters": {"conditions": [{"number": 1}], "status": "open"}}, "Move it inside"),
        ({"filters": {"field": "total", "op": "gt"}}, '"field", "op" and "value"'),
        ({"filters": '{"number": '}, "not valid JSON"),
        ({"filters": "open"}, "A filter is an object"),
        ({"filters": {"group_by": "status"}}, "does not group"),
        ({"metrics": ["count"]}, "does not group"),
        ({"status": "open"}, 'go inside "filters"'),
        ({"sort": [{"field": "total", "order": "down"}]}, "asc or desc"),
        ({"select": "total"}, "a list of fields"),
        ({"limit": -1}, "0 or more"),
        ({"offset": Decimal("1.5")}, "a whole number"),
    ]:
        assert advice in refusal(shop.admin, "search_order", **arguments)


def test_filters_sent_as_a_string_of_json_still_apply(shop):
    assert column(shop.admin, "order", "number", filters='{"total": {"gt": 99.99}}') == [2]


def test_changing_by_filters_needs_a_gate(shop):
    uuid = shop.tickets[0]["uuid"]
    for tool, fields in (("update_ticket", {"status": "closed"}), ("delete_ticket", {})):
        for target in ({"filters": {"status": "open"}}, {"filters": {}}, {"uuid": uuid, "filters": {"fine": 5}}):
            assert "needs approval" in refusal(shop.admin, tool, **target, **fields)
        assert 'either "uuid" or "filters"' in refusal(shop.admin, tool, **fields)
    assert 'no argument "status"' in refusal(shop.admin, "delete_ticket", uuid=uuid, status="closed")
    assert column(shop.admin, "ticket", "status") == ["open"] * 3
