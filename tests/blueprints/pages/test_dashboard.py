"""Pins, from a card's button to the dashboard."""

import copy
import re
from html import unescape

import pytest

from agent.pins.board import MAX_PINS, Board
from records.query import Condition, Query
from tests.blueprints.pages.test_results import BY_CUSTOMER, Card, chart_in, hide_totals
from tests.blueprints.pages.visiting import HTMX, Chat, rows, signed_in, words
from tests.support.agents import Agent
from tests.support.shop import DOCUMENT


class Pins:
    def __init__(self, person):
        self.client = signed_in(person)

    def titles(self):
        return [unescape(each) for each in re.findall(r'-title" dir="auto">(.*?)</h3>', self.client.get("/").text)]

    def answer(self, id_, status=200):
        response = self.client.get(f"/pins/{id_}", headers=HTMX)
        assert response.status_code == status, response.text
        return response.text

    def post(self, id_, action, status=200, **fields):
        response = self.client.post(f"/pins/{id_}/{action}", data=fields, headers=HTMX)
        assert response.status_code == status, response.text
        return response.text


def pinned(html):
    return re.search(r'data-pinned="([^"]+)"', html)[1]


def pin_of(chat, html):
    fields = dict(re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', html))
    assert 'hx-post="/chat/results/pin"' in html, words(html)
    return pinned(chat.client.post("/chat/results/pin", data=fields, headers=HTMX).text)


def figure(html):
    return words(re.search(r'class="pin-figure">(.*?)</p>', html, re.DOTALL)[1])


def test_the_planners_dates_stay_relative_and_a_pin_needs_no_conversation_or_quota(world):
    fields = [
        {"name": "status", "type": "string", "values": ["unpaid", "paid"], "default": "unpaid"},
        {"name": "amount", "type": "decimal"},
        {"name": "due_date", "type": "date"},
    ]
    world.apply({"schemas": [{"name": "Invoice", "attributes": fields}]})
    admin = world.user("admin@example.com", "domain_admin")
    days = ("2026-03-01", "2026-07-10", "2026-07-20", "2027-02-01")
    admin.create("invoice", *({"amount": 10, "due_date": day} for day in days))
    expected = {
        "invoices due this month": ("2", "1", "1 Feb 2027 to 28 Feb 2027"),
        "invoices due last month": ("0", "0", "1 Jan 2027 to 31 Jan 2027"),
        "invoices due in the last 30 days": ("1", "1", "11 Jan 2027 to 10 Feb 2027"),
        "overdue invoices": ("2", "4", "today (10 Feb 2027)"),
        "invoices with a due date older than 90 days": ("1", "3", "90 days ago (12 Nov 2026)"),
    }
    chat, pins = Chat(admin), Pins(admin)
    ids = [pin_of(chat, chat.send(f"how many {question}")) for question in expected]
    monthly = pin_of(chat, chat.send("total amount of invoices by month this year"))
    assert [figure(pins.answer(each)) for each in ids] == [then for then, _, _ in expected.values()]
    assert ["Jul 2026", "20.00"] in rows(pins.answer(monthly))
    assert admin.request("DELETE", "/ai/v1/sessions/talk").status_code < 300
    assert admin.request("PUT", "/api/v1/quotas", {"each_user": 0}).status_code == 200
    admin.chat("list invoices", 402)

    world.clock.advance(days=210)
    pins = Pins(admin)
    for each, (_, now, dates) in zip(ids, expected.values(), strict=True):
        assert figure(html := pins.answer(each)) == now
        assert dates in html
    assert "Feb 2027" in words(html := pins.answer(monthly)).partition("31 Dec 2027")[2]
    assert "2026" not in words(html)


@pytest.mark.both_databases
def test_a_pin_is_kept_as_its_card_showed_it_and_is_renamed_moved_changed_and_unpinned(model, shop):
    pins = Pins(shop.admin)
    card = Card(model, shop.admin, "db_aggregate", **BY_CUSTOMER)
    table = pinned(card.press("Pin"))
    card.press("Chart")
    card.press("Pie")
    pie = pinned(card.press("Pin"))
    assert "Already on" in card.press("Pin")
    search = {"filters": {"total": {"gt": 50.5}}, "sort": [{"field": "total", "order": "desc"}]}
    listed = pinned(Card(model, shop.admin, "search_order", **search).press("Pin"))
    assert pins.titles() == ["Orders", "Revenue by customer", "Revenue by customer"]
    assert rows(pins.answer(table))[0] == ["Nordlys", "260.50"]
    assert chart_in(pins.answer(pie))["kind"] == "pie"
    assert "Open the records" not in pins.answer(table)
    address = unescape(re.search(r'href="([^"]+)">Open the records', pins.answer(listed))[1])
    assert [row[0] for row in rows(pins.client.get(address).text)] == ["2", "3"]

    pins.post(listed, "kind", kind="number")
    assert figure(pins.answer(listed)) == "2"
    pins.post(table, "kind", kind="bar")
    assert chart_in(pins.answer(table))["kind"] == "bar"
    pins.post(table, "kind", 422, kind="scatter")
    assert "&lt;b&gt;" in pins.post(pie, "title", title=" <b>Shares</b> ")
    assert "at most 80" in pins.post(pie, "title", 422, title="x" * 81)
    pins.post(listed, "place")
    pins.post(table, "place", before=pie)
    assert pins.titles() == ["Revenue by customer", "<b>Shares</b>", "Orders"]
    pins.post(pie, "unpin")
    assert pins.titles() == ["Revenue by customer", "Orders"]
    pins.answer(pie, 404)
    pins.post(pie, "put-back")
    pins.post(listed, "title", title="")
    assert pins.titles() == ["Revenue by customer", "<b>Shares</b>", "Orders"]

    for stranger in map(Pins, (shop.sales, shop.outsider)):
        assert stranger.titles() == []
        stranger.answer(pie, 404)
        for action in ("title", "kind", "place", "unpin", "put-back"):
            stranger.post(pie, action, 404, kind="table")
    pins.client.post("/admin/tenants/switch", data={"tenant": shop.outsider.principal.tenant.uuid})
    assert pins.titles() == []
    pins.answer(pie, 404)


def test_a_pin_follows_the_policy_and_never_names_what_is_now_hidden(model, shop):
    pins = Pins(shop.sales)
    chart = {"query": {"entity": "order", "metrics": ["sum(total)"], "group_by": ["status"]}, "title": "Our totals"}
    unnamed = pinned(Card(model, shop.sales, "render_chart", **chart).press("Pin"))
    named = pinned(Card(model, shop.sales, "db_aggregate", entity="order", metrics=["sum(total)"]).press("Pin"))
    card = Card(model, shop.sales, "search_order")
    card.press("Chart")
    listed = pinned(card.press("Pin"))
    board = Board(shop.world.services.records, shop.sales.principal)
    sample, _ = board.add(Query("order", Condition("total", "gt", 1)), "number", title="Big totals")
    pins.post(named, "title", title="My figure")
    assert figure(pins.answer(named)) == "260.50"

    hide_totals(shop)
    assert pins.titles() == ["Unavailable pin", "Orders", "My figure", "Unavailable pin"]
    for each in (unnamed, named, sample.id):
        assert "can no longer be answered" in pins.answer(each)
    assert len(rows(pins.answer(listed))) == 2
    said = [pins.answer(each) for each in (unnamed, named, sample.id, listed)]
    said += [pins.client.get("/pins").text, pins.post(named, "kind", 422, kind="bar"), pins.post(sample.id, "unpin")]
    assert "total" not in "".join(said).lower()

    shop.world.apply(DOCUMENT)
    assert chart_in(pins.answer(unnamed))["title"] == "Sum of total by status"
    without = copy.deepcopy(DOCUMENT)
    del without["policies"][0]["rules"][1]
    shop.world.apply(without)
    assert "order" not in pins.answer(listed).lower()


def test_a_pin_from_a_custom_agent_keeps_its_cards_columns(shop):
    agent = Agent(shop.admin, "order", fields={"order": ["number", "status"]})
    chat = Chat(shop.admin)
    html = chat.send("list orders", agent_id=agent.id)
    id_ = pin_of(chat, html)
    agent.delete()
    assert rows(Pins(shop.admin).answer(id_)) == rows(html)
    assert {len(row) for row in rows(html)} == {2}


def test_a_full_dashboard_says_so(model, shop):
    board = Board(shop.world.services.records, shop.admin.principal)
    first, *_ = [board.add(Query("order", Condition("number", "gt", n)), "number")[0] for n in range(MAX_PINS)]
    card = Card(model, shop.admin, "search_ticket")
    assert "it holds 24 pins" in card.press("Pin", 422)
    board.unpin(first.id)
    card.press("Pin")
    assert "it holds 24 pins" in Pins(shop.admin).post(first.id, "put-back", 422)
