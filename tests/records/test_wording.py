"""Queries, changes and records as a person reads them."""

import pytest

from models import jsontext
from records.grid import grid
from records.query import Condition, Query, Sort
from records.query_json import read_query
from records.query_spelling import query_arguments
from records.wording import describe_change
from tests.records.documents import app, policy
from tests.support.shop import DOCUMENT

pytestmark = pytest.mark.both_databases


def test_a_search_says_how_it_was_read(shop):
    either = {"op": "or", "conditions": [{"status": ["OPEN", "shipped"]}, {"due": None}]}
    for arguments, reading in [
        ({}, "orders"),
        ({"filters": {"total": {"gt": 1500}}}, "orders where total is over 1,500"),
        ({"filters": {"due": "last 2 years"}}, "orders where due is in the last 2 years (15 Jul 2024 to 15 Jul 2026)"),
        ({"filters": {"placed_at": {"lt": "2026-03-01"}}}, "orders where placed at is before 1 Mar 2026"),
        ({"filters": {"customer_uuid": shop.north["uuid"]}}, "orders where customer is Nordlys"),
        ({"filters": {"customer.name": {"contains": "%"}}}, 'orders where customer name contains "%"'),
        (
            {"filters": [either, {"op": "not", "conditions": [{"number": 1000}]}]},
            "orders where (status is open or shipped or due is empty) and not (number is 1000)",
        ),
        (
            {"sort": [{"field": "total", "order": "desc"}], "limit": 3, "offset": 6, "select": ["total"]},
            "orders, sorted by total (highest first), skipping 6, first 3",
        ),
    ]:
        assert shop.admin.invoke("search_order", **arguments)["reading"] == reading
        query = read_query(shop.admin.view.entity("order"), arguments)
        assert read_query(shop.admin.view.entity("order"), query_arguments(query)) == query


def test_a_change_says_what_it_would_do(shop):
    first = Condition("number", "eq", 1)
    with shop.admin.writing() as writer:
        changes = [
            writer.plan_update("order", first, {"customer_uuid": shop.south["uuid"], "due": None, "total": 1200}),
            writer.plan_update("order", None, {"total": {"multiply": 2}}),
            writer.plan_delete("ticket", None),
        ]
        assert [describe_change(writer.view, change) for change in changes] == [
            'Update order "1": customer Nordlys → Solana, due 30 Jun 2026 → empty, total 10.00 → 1,200.00',
            "Update 3 orders: total → +100% each",
            "Delete 3 tickets",
        ]


def test_a_month_and_its_times_are_those_of_the_users_zone(shop):
    tokyo = shop.world.user("tokyo@example.com", "domain_admin", timezone="Asia/Tokyo")
    times = ["2026-02-28T14:59Z", "2026-02-28T16:30Z", "2026-03-31T10:00Z", "2026-03-31T15:00Z"]
    shop.admin.create("order", *({"placed_at": time, "due": "2026-03-01"} for time in times))
    query = Query("order", Condition("placed_at", "eq", "2026-03"), ("placed_at", "due"))
    shown = grid(tokyo.view, query, jsontext.plain(tokyo.view.run(query).items))
    assert [row.cells for row in shown.rows] == [
        ["1 Mar 2026, 01:30", "1 Mar 2026"],
        ["31 Mar 2026, 19:00", "1 Mar 2026"],
    ]
    shop.world.clock.advance(hours=4)
    shop.admin.create("order", {"number": 16, "due": "2026-07-16"})
    today = Query("order", Condition("due", "eq", "today"))
    assert [each.view.run(today).total for each in (tokyo, shop.admin)] == [1, 0]


def test_a_grid_names_references_only_within_reach(shop):
    rules = DOCUMENT["policies"][0]["rules"][0], {"entity": "order", "hidden_fields": ["cost"]}
    shop.world.apply(app(policy("sales", *rules)))
    view, query = shop.sales.view, Query("order")
    shown = grid(view, query, view.run(query).items)
    assert [each.label for each in shown.columns] == ["Number", "Status", "Total", "Due", "Placed at", "Customer"]
    assert shown.rows[0].cells == ["1", "open", "10.00", "30 Jun 2026", "", "Nordlys"]
    assert [row.cells[-1] for row in shown.rows] == ["Nordlys", "Nordlys", "", ""]
    reading = shop.sales.invoke("search_order", filters={"customer_uuid": shop.south["uuid"]})["reading"]
    assert reading == f"orders where customer is {shop.south['uuid']}"


def test_a_narrow_grid_keeps_the_title_and_what_was_asked_about(shop):
    view, query = shop.admin.view, Query("order", Condition("cost", "gt", 0), sort=(Sort("due"),))
    assert [each.path for each in grid(view, query, view.run(query).items, 3).columns] == ["number", "due", "cost"]


def test_a_record_is_named_by_a_field_that_it_must_have(world):
    attributes = [{"name": "display_name"}, {"name": "subject", "mandatory": True}]
    world.apply({"schemas": [{"name": "Quote", "attributes": attributes}]})
    assert world.user("admin@example.com", "domain_admin").view.entity("quote").title_fields == ("subject",)
