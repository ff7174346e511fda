"""Result cards, and their buttons."""

import copy
import io
import json
import re
from html import unescape

import pytest
from pypdf import PdfReader

from tests.blueprints.pages.visiting import HTMX, Chat, rows, words
from tests.support.model import call, say
from tests.support.shop import DOCUMENT

BY_CUSTOMER = {"entity": "order", "group_by": ["customer"], "metrics": {"revenue": "sum(total)"}}


class Card:
    """The result of one call. Pressing a button posts what the page would."""

    def __init__(self, model, person, tool, /, message="Please.", **arguments):
        model.will(call(tool, arguments), say("There."))
        self.chat = Chat(person)
        self.html = self.chat.send(message)
        self.fields, self.buttons = {}, {}
        self.note(self.html)

    def press(self, label, status=200, client=None, **instead):
        path, values = self.buttons[label]
        with (client or self.chat.client).post(path, data=self.fields | values | instead, headers=HTMX) as response:
            assert response.status_code == status, response.text
            self.note(response.text)
            return response.text

    def download(self, html):
        return self.chat.client.get(re.search(r'href="(/chat/files/[^"]+)"', html)[1])

    def note(self, html):
        self.fields |= dict(re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', html))
        found = re.findall(r"""hx-post="(/chat/results/\w+)"[^']*hx-vals='([^']*)'>(.*?)</button>""", html, re.DOTALL)
        self.buttons |= {words(label): (path, json.loads(values)) for path, values, label in found}


def chart_in(html):
    return json.loads(unescape(re.search(r'data-chart="([^"]*)"', html)[1]))


def hide_totals(shop):
    narrower = copy.deepcopy(DOCUMENT)
    narrower["policies"][0]["rules"][1]["hidden_fields"].append("total")
    shop.world.apply(narrower)


def test_totals_are_figures_and_groups_are_a_table(model, shop):
    one = Card(model, shop.admin, "db_aggregate", entity="order", metrics=["sum(total)"])
    several = Card(model, shop.admin, "db_stats", entity="order", fields=["total"], stats=["max"])
    groups = Card(model, shop.admin, "db_aggregate", **BY_CUSTOMER)
    assert "Totalling…" in one.html
    for html in (one.html + several.html + groups.html, groups.chat.reloaded()):
        assert "Sum of total, over all orders 360.49" in words(html)
        assert "Highest total 250.50" in words(html)
        assert rows(html) == [["Nordlys", "260.50"], ["Solana", "99.99"], ["(empty)", "0.00"]]
        assert f'href="/records/customer/{shop.north["uuid"]}"' in html


@pytest.mark.parametrize(
    ("formula", "figure"),
    [
        ("sum(price * share)", "1.85"),
        ("sum(price * share) * 0.001", "0.00185"),
        ("round(sum(price * share), 3)", "1.851"),
        ("sum(weight)", "1.234"),
        ("sum(weight * price)", "15.228"),
    ],
)
def test_a_figure_has_the_places_of_its_finest_field(model, shop, formula, figure):
    scales = {"price": 2, "share": 2, "weight": 3}
    attributes = [{"name": name, "type": "decimal", "scale": scale} for name, scale in scales.items()]
    shop.world.apply({"schemas": [{"name": "Line", "attributes": attributes}]})
    shop.admin.create("line", {"price": "12.34", "share": "0.15", "weight": "1.234"})
    card = Card(model, shop.admin, "db_aggregate", entity="line", metrics={"figure": formula})
    assert f"over all lines {figure} " in words(card.html)


def test_an_export_is_not_rounded(model, shop):
    card = Card(model, shop.admin, "db_aggregate", entity="order", metrics={"fee": "sum(total * 0.15)"})
    assert "54.07 " in words(card.html)
    assert card.download(card.press("CSV")).text.split()[-1] == "54.0735"


@pytest.mark.both_databases
@pytest.mark.parametrize(
    ("tool", "arguments"), [("search_order", {}), ("db_distinct", {"entity": "order", "field": "number"})]
)
def test_more_rows_follow_until_there_are_none(model, shop, tool, arguments):
    shop.admin.create("order", *({"number": number} for number in range(5, 121)))
    card = Card(model, shop.admin, tool, **arguments)
    pages = [card.html, card.press("Load more"), card.press("Load more")]
    assert [row[0] for page in pages for row in rows(page)] == [str(number) for number in range(1, 121)]
    assert len({len(row) for page in pages for row in rows(page)}) == 1
    assert ("100 of 120" in pages[1], "120 rows" in pages[2], "Load more" in pages[2]) == (True, True, False)
    assert len(model.requests) == 2


def test_a_count_can_show_its_rows_and_a_top_list_stays_one(model, shop):
    assert len(rows(Card(model, shop.admin, "search_order", limit=0).press("Show rows"))) == 4
    top = Card(model, shop.admin, "search_order", sort=[{"field": "total", "order": "desc"}], limit=2)
    assert "Load more" not in top.buttons
    chart = chart_in(top.press("Chart"))
    assert (chart["labels"], chart["y_label"]) == (["2", "3"], "Total")
    assert "2 rows" in top.press("Excel")


def test_a_button_says_so_when_the_dates_have_moved_on(model, shop):
    shop.admin.create("order", *[{"due": "2026-07-15"}] * 60, *[{"due": "2026-07-16"}] * 55)
    card = Card(model, shop.admin, "search_order", filters={"due": "today"})
    shop.world.clock.advance(days=1)
    assert "this covers: orders where due is today (16 Jul 2026)" in card.press("CSV")
    afresh = card.press("Load more")
    assert "(16 Jul 2026) 50 of 55" in words(afresh)
    assert len(rows(card.press("Load more"))) == 5


@pytest.mark.parametrize(
    ("arguments", "kinds"),
    [
        (BY_CUSTOMER, ["bar", "pie"]),
        (BY_CUSTOMER | {"metrics": ["avg(total)", "avg(cost)"]}, ["bar", "scatter"]),
        (BY_CUSTOMER | {"group_by": ["month(due)"]}, ["line", "area", "bar"]),
        (BY_CUSTOMER | {"group_by": ["status", "customer.region"]}, ["bar"]),
        ({"entity": "order", "select": ["number", "total", "cost"]}, ["bar", "pie", "scatter"]),
        ({"entity": "order", "metrics": ["sum(total)"]}, []),
        ({"entity": "customer"}, []),
    ],
)
def test_every_kind_of_chart_that_is_offered_can_be_drawn(model, shop, arguments, kinds):
    card = Card(model, shop.admin, "db_aggregate", **arguments)
    drawn = [chart_in(card.press("Chart"))["kind"]] if "Chart" in card.buttons else []
    others = [label for label, (_, values) in card.buttons.items() if "kind" in values][2:]
    assert drawn + [chart_in(card.press(label))["kind"] for label in others] == kinds


def test_another_kind_keeps_what_a_chart_was_asked_to_show(model, shop):
    query = BY_CUSTOMER | {"metrics": ["sum(total)", "sum(cost)"]}
    card = Card(model, shop.admin, "render_chart", query=query, y=["sum_cost"], title="Costs")
    chart = chart_in(card.press("Pie"))
    assert (chart["kind"], chart["title"], chart["series"][0]["points"][0]["y"]) == ("pie", "Costs", 94)
    made = card.press("PDF")
    assert "As of today" not in made
    assert "Shares are of 164.00" in PdfReader(io.BytesIO(card.download(made).data)).pages[0].extract_text()


def test_buttons_are_the_owners_and_end_when_access_narrows(model, shop):
    card = Card(model, shop.sales, "search_order", limit=1)
    assert "Solana" not in card.download(card.press("CSV", query='{"entity": "customer"}')).text
    made = card.press("CSV")
    for label in ("Load more", "Chart", "CSV"):
        card.press(label, 404, Chat(shop.admin).client)
        card.press(label, 404, result_id="unknown")
    hide_totals(shop)
    for _ in ("before the next turn", "after it"):
        assert all("withheld" in card.press(label, 403) for label in ("Load more", "Chart", "CSV"))
        model.will(say("Hello."))
        card.chat.send("hello")
    assert card.download(made).status_code == 403


def test_buttons_work_on_an_old_result_and_leave_a_gate_waiting(model, shop):
    card = Card(model, shop.admin, "db_aggregate", **BY_CUSTOMER)
    for _ in range(13):
        model.will(say("Hello."))
        card.chat.send("hello")
    model.will(call("delete_ticket", {"uuid": shop.tickets[0]["uuid"]}), call("search_ticket", {}), say("Gone."))
    card.chat.send("delete it")
    assert "Nordlys,260.50" in card.download(card.press("CSV")).text
    card.note(resumed := card.chat.decide(True))
    assert "Deleted ticket" in words(resumed)
    assert "Lost badge" in card.download(card.press("CSV")).text


def test_a_file_can_be_fetched_until_it_expires(model, shop):
    shop.admin.create("customer", {"name": "Long", "credit_note": "x" * 40_000})
    card = Card(model, shop.admin, "export_to_excel", query={"entity": "customer"})
    size = len(card.download(card.html).data)
    assert "Making the file…" in card.html
    for html in (card.html, card.chat.reloaded()):
        assert f"Customers 2026-07-15.xlsx 4 rows · {size / 1000:.0f} kB Download The text of 1 cell" in words(html)
    shop.world.clock.advance(days=8)
    assert "files are kept for 7 days" in card.chat.reloaded()
    assert "/chat/files/" not in card.chat.reloaded()
    assert card.download(card.html).status_code == 404


def test_a_failed_call_says_what_it_was_for(model, shop):
    assert "Could not draw the chart" in Card(model, shop.admin, "render_chart", type="donut").html


@pytest.mark.parametrize(
    ("message", "again"),
    [
        ("Orders for Zurich tools?", "Orders for Zürich Tools?"),
        ("theirs", "orders where customer name is Zürich Tools"),
    ],
)
def test_a_near_value_asks_the_question_again(model, shop, message, again):
    card = Card(model, shop.admin, "search_order", message, filters={"customer.name": "zurich tools"})
    for html in (card.html, card.chat.reloaded()):
        assert f'name="suggestion" value="{again}">Zürich Tools<' in html
