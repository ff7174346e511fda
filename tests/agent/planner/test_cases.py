"""Trouble that people have had with such products, asked in their own words through the chat API."""

import base64
import io
from datetime import datetime
from decimal import Decimal

import pytest
from openpyxl import load_workbook

from tests.agent.planner.conftest import attributes
from tests.agent.planner.test_analysis import rows, talk
from tests.support.shop import DOCUMENT


@pytest.fixture
def admin(world):
    world.apply(DOCUMENT)
    return world.user("admin@example.com", "domain_admin")


def sheet(reply):
    [only] = load_workbook(io.BytesIO(base64.b64decode(reply["files"][0]["file_data"])))
    return list(only.values)


@pytest.mark.both_databases
def test_a_total_of_those_covers_every_row(admin):
    admin.create("order", *[{"total": 10}] * 1237, {"total": 5, "status": "shipped"})
    listed = admin.chat("List open orders")
    assert "50 of 1,237" in listed["response"]
    assert "is 12,370.00" in admin.chat("total those", session_id=listed["session_id"])["response"]


@pytest.mark.parametrize("fields", [{"kind": "string"}, {"kind": ["software", "hardware"]}])
def test_an_order_counts_once_however_many_lines_match(admin, fields):
    admin.world.apply({"schemas": [{"name": "Line", "parent_type": "order", "attributes": attributes(**fields)}]})
    a, b, c = admin.create("order", {"total": 50}, {"total": 70}, {"total": 9})
    kinds = [(a, "hardware")] * 4 + [(b, "hardware"), (c, "software")]
    admin.create("line", *({"parent_uuid": order["uuid"], "kind": kind} for order, kind in kinds))
    assert "is 120.00" in admin.chat("Total of orders that contain hardware")["response"]


def test_money_is_exact_in_the_answer_the_chart_and_the_workbook(admin):
    admin.create("order", {"total": "0.10"}, {"total": "0.20"}, {})
    answer = admin.chat("sum and average of the order totals")
    assert answer["response"] == "Sum of total is 0.30 and average total is 0.15, over all orders."
    [call] = admin.chat("chart that", session_id=answer["session_id"])["tool_calls"]
    assert [each["y"] for each in call["result"]["chart"]["series"][0]["points"]] == [Decimal("0.30"), Decimal("0.15")]
    assert sheet(admin.chat("export that", session_id=answer["session_id"]))[1] == (0.3, 0.15)


def test_the_range_that_ran_is_shown(admin):
    days = ("2024-07-14", "2024-07-15", "2026-07-15")
    admin.create("order", *({"number": n, "placed_at": f"{day}T09:00Z"} for n, day in enumerate(days, 1)))
    reply = admin.chat("orders from the last 2 years")
    assert rows(reply) == [2, 3]
    assert "15 Jul 2024 to 15 Jul 2026" in reply["response"]


def test_march_is_the_users_own(admin):
    times = ("2026-02-28T16:30Z", "2026-03-31T10:00Z", "2026-03-31T15:00Z")
    admin.create("order", *({"number": n, "placed_at": at, "due": "2026-03-01"} for n, at in enumerate(times, 1)))
    tokyo = admin.world.user("tokyo@example.com", "domain_admin", timezone="Asia/Tokyo")
    assert rows(tokyo.chat("orders in March")) == [1, 2]
    assert rows(tokyo.chat("orders per month")) == [("2026-03", 2), ("2026-04", 1)]
    assert "1 Mar 2026" in tokyo.chat("when is order 1 due")["response"]
    header, *exported = sheet(talk(tokyo, "orders in March", "export that"))
    assert [row[header.index("Due")] for row in exported] == [datetime.fromisoformat("2026-03-01")] * 2


def test_a_name_is_found_without_its_accent_or_legal_form(admin):
    customers = admin.create("customer", {"name": "Zürich Tools AG"}, {"name": "Zurich Toys"})
    admin.create("order", *({"number": n, "customer_uuid": each["uuid"]} for n, each in enumerate(customers, 1)))
    assert rows(admin.chat("Orders for zurich tools")) == [1]


def test_an_export_of_my_orders_has_all_that_i_may_see(shop):
    shop.admin.create("order", *[{"customer_uuid": shop.north["uuid"], "cost": 7}] * 2398)
    shop.admin.create("order", *[{"customer_uuid": shop.south["uuid"]}] * 598)
    reply = talk(shop.sales, "Show my orders", "export that")
    header, *exported = sheet(reply)
    assert (len(exported), "Cost" in header) == (2400, False)
    assert "2,400 rows" in reply["response"]
    assert "50 of 3,000" in shop.admin.chat("Show my orders")["response"]
    assert shop.admin.chat("delete my orders")["response"].startswith("Did you mean this?")


@pytest.mark.parametrize("status", [["booked", "done"], "string"])
def test_a_status_that_does_not_exist_is_said_with_those_that_do(admin, status):
    admin.world.apply({"schemas": [{"name": "Visit", "attributes": attributes(status=status)}]})
    admin.create("visit", {"status": "booked"}, {"status": "done"})
    reply = admin.chat("Cancelled visits")
    assert reply["response"] == 'I don\'t know the word "Cancelled" for visits. Status can be: booked, done.'


def test_a_withheld_result_is_not_gone_on_from(shop):
    session = shop.sales.chat("list customers")["session_id"]
    shop.world.apply({"policies": [{"role": "sales", "rules": [{"entity": "customer", "hidden_fields": ["email"]}]}]})
    reply = shop.sales.chat("export that", session_id=session)
    assert "withheld" in reply["response"]
    assert not reply["tool_calls"]


def test_a_change_is_no_result_to_go_on_from(shop):
    assert "was a change" in talk(shop.admin, "orders", "add a customer called Zed", "export that")["response"]


def test_a_total_leaves_out_hidden_rows_and_fields(shop):
    assert rows(shop.sales.chat("revenue by region")) == [("North", Decimal("260.50"))]
    assert "164" in shop.admin.chat("total cost of orders")["response"]
    assert "94" not in shop.sales.chat("total cost of orders")["response"]


def test_records_without_a_customer_are_not_the_top_customer(shop):
    shop.admin.create("order", {"total": 9000})
    assert rows(shop.admin.chat("best customer")) == [("Nordlys", Decimal("260.50"))]
