"""The ten shared tools, as a model calls them."""

import base64
import csv
import io
from decimal import Decimal

import pytest
from openpyxl import load_workbook
from pypdf import PdfReader

from agent import calls
from tests.support.model import call, say
from tests.support.shop import DOCUMENT

TOTALS = {"entity": "order", "group_by": ["customer"], "metrics": {"revenue": "sum(total)"}}


class Talk:
    def __init__(self, model, person):
        self._model, self.person, self.session_id, self.reply = model, person, None, None

    def __call__(self, tool, /, **arguments):
        self._model.will(call(tool, arguments), say("There."))
        self.reply = self.person.chat("Please.", session_id=self.session_id)
        self.session_id = self.reply["session_id"]
        assert self.reply["error"] is None
        return self.reply["tool_calls"][0]["result"]

    def items(self, tool, /, **arguments):
        result = self(tool, **arguments)
        assert result["success"], result["error"]
        return [tuple(item.values()) for item in result["items"]]

    def file(self, tool, /, **arguments):
        result = self(tool, **arguments)
        assert result["success"], result["error"]
        return io.BytesIO(base64.b64decode(self.reply["files"][0]["file_data"]))

    def rows(self, **arguments):
        return list(csv.reader(io.TextIOWrapper(self.file("export_to_csv", **arguments), "utf-8-sig")))

    def sheets(self, **arguments):
        return {each.title: list(each.values) for each in load_workbook(self.file("export_to_excel", **arguments))}


@pytest.fixture
def talk(model, shop):
    return Talk(model, shop.admin)


@pytest.fixture
def blank(model, world):
    world.apply(DOCUMENT)
    return Talk(model, world.user("admin@example.com", "domain_admin"))


@pytest.mark.both_databases
def test_a_total_of_those_covers_every_row_and_not_the_page(blank):
    blank.person.create("order", *[{"total": 10}] * 1237, {"total": 5, "status": "shipped"})
    listed = blank("search_order", filters={"status": "open"})
    assert (listed["count"], listed["total"]) == (50, 1237)
    assert blank.items("db_stats", fields=["total"], stats=["sum"]) == [(1237, Decimal("12370.00"))]
    assert blank.items("aggregate_data", result=listed["result_id"], metrics=["sum(total)"]) == [(12370,)]


def test_a_top_list_stays_one(talk):
    talk("search_order", sort=[{"field": "total", "order": "desc"}], limit=2, select=["number"])
    assert talk.rows() == [["Number"], ["2"], ["3"]]
    assert talk.items("aggregate_data", metrics=["sum(total)"]) == [(Decimal("350.49"),)]


@pytest.mark.both_databases
def test_an_order_counts_once_however_many_lines_match(blank):
    line = {"name": "Line", "parent_type": "order", "attributes": [{"name": "kind"}]}
    blank.person.world.apply({"schemas": [line]})
    a, b, c = blank.person.create("order", {"total": 50}, {"total": 70}, {"total": 9})
    kinds = [(a, "hardware")] * 4 + [(b, "hardware"), (c, "soft")]
    blank.person.create("line", *({"parent_uuid": order["uuid"], "kind": kind} for order, kind in kinds))
    for filters in ({"lines": {"any": {"kind": "hardware"}}}, {"lines.kind": "hardware"}):
        assert blank.items("db_aggregate", entity="order", filters=filters, metrics=["sum(total)"]) == [(120,)]
    doubled = blank("db_aggregate", entity="line", filters={"kind": "hardware"}, metrics=["sum(parent.total)"])
    assert "Ask order instead" in doubled["error"]


@pytest.mark.both_databases
def test_money_is_exact_in_the_answer_the_chart_and_the_workbook(blank):
    blank.person.create("order", {"total": "0.10"}, {"total": "0.20"}, {})
    figures = [Decimal("0.30"), Decimal("0.15")]
    assert blank.items("db_aggregate", entity="order", group_by=["status"], metrics=["sum(total)", "avg(total)"]) == [
        ("open", *figures)
    ]
    chart = blank("render_chart", type="bar", y=["sum_total", "avg_total"])["chart"]
    assert [(each["points"][0]["y"], each["points"][0]["words"]) for each in chart["series"]] == [
        (each, str(each)) for each in figures
    ]
    [rows] = blank.sheets().values()
    assert rows[1] == ("open", 0.3, 0.15)


def test_the_dates_that_ran_are_shown(talk):
    reading = talk("db_count_by", entity="order", group_by="status", filters={"due": "last 2 years"})["reading"]
    assert "(15 Jul 2024 to 15 Jul 2026)" in reading


@pytest.mark.both_databases
def test_a_month_is_the_users_own(model, blank):
    times = ("2026-02-28T16:30Z", "2026-03-31T10:00Z", "2026-03-31T15:00Z")
    blank.person.create("order", *({"placed_at": each, "due": "2026-03-01"} for each in times))
    tokyo = Talk(model, blank.person.world.user("t@example.com", "domain_admin", timezone="Asia/Tokyo"))
    assert tokyo.items("db_count_by", entity="order", group_by=["month(placed_at)"]) == [("2026-03", 2), ("2026-04", 1)]
    march = {"entity": "order", "filters": {"placed_at": "2026-03"}, "select": ["due"]}
    assert tokyo.rows(query=march) == [["Due"], ["2026-03-01"], ["2026-03-01"]]


def test_near_values_are_suggested_from_those_that_the_user_may_see(model, shop):
    shop.admin.create(
        "customer", {"name": "Zurich Toys", "region": "North"}, {"name": "Zurich Tool", "region": "South"}
    )
    sales = Talk(model, shop.sales)
    for tool, more in (("search_order", {}), ("db_stats", {"entity": "order"})):
        [found] = sales(tool, filters={"customer.name": "zurich tools"}, **more)["suggestions"]
        assert (found["near"][0], "Zurich Tool" in found["near"]) == ("Zürich Tools", False)
    assert "suggestions" not in sales("search_order", filters={"customer.name": "Nordlys", "number": 99})
    assert "open, shipped, cancelled" in sales("db_stats", entity="order", filters={"status": "lost"})["error"]


@pytest.mark.both_databases
def test_an_export_has_every_row_that_the_user_may_see_and_no_hidden_field(model, shop):
    shop.admin.create("order", *[{"customer_uuid": shop.north["uuid"], "cost": 7}] * 2398)
    shop.admin.create("order", *[{"customer_uuid": shop.south["uuid"]}] * 598)
    sales = Talk(model, shop.sales)
    sales("search_order")
    [(header, *rows)] = sales.sheets().values()
    assert header == ("Number", "Status", "Total", "Due", "Placed at", "Customer")
    assert (len(rows), {row[-1] for row in rows}) == (2400, {"Nordlys"})
    assert model.results()[-1]["total"] == 2400


def test_counts_distinct_values_and_shares(talk):
    assert talk.items("db_count_by", entity="order", group_by=["status"], include_empty=True) == [
        ("open", 3), ("shipped", 1), ("cancelled", 0),
    ]  # fmt: skip
    assert talk.items("db_distinct", entity="order", field="customer.region") == [("North",), ("South",)]
    talk("db_aggregate", **TOTALS, sort=[{"field": "revenue", "order": "desc"}], top=1)
    [(uuid, *figures)] = talk.items("calculate_metrics", calculate=["share", "rank"])
    assert uuid == talk.person.invoke("search_customer")["items"][0]["uuid"]
    assert figures == ["Nordlys", Decimal("260.50"), pytest.approx(Decimal(26050) / Decimal("360.49")), 1]


@pytest.mark.both_databases
def test_growth_is_on_the_month_before_even_if_that_was_empty(blank):
    totals = {"2026-01-05": 100, "2026-02-05": 150, "2026-04-05": 30}
    blank.person.create("order", *({"due": day, "total": total} for day, total in totals.items()))
    blank("db_aggregate", entity="order", group_by=["month(due)"], metrics=["sum(total)"])
    assert blank.items("calculate_metrics", calculate=["growth", "running"]) == [
        ("2026-01", 100, None, 100), ("2026-02", 150, 50, 250), ("2026-03", 0, -100, 250), ("2026-04", 30, None, 280),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("formula", "kind"), [("sum(total) * 2", "pie"), ("round(avg(total))", "bar"), ("count() / 2", "bar")]
)
def test_only_figures_that_add_up_make_a_pie(talk, formula, kind):
    query = {"entity": "order", "group_by": ["status"], "metrics": {"figure": formula}}
    assert talk("render_chart", query=query, type="pie")["chart"]["kind"] == kind


@pytest.fixture
def months(blank):
    totals = {"2025-12-05": 100, "2026-01-05": 10, "2026-02-05": 150, "2026-04-05": 30}
    blank.person.create("order", *({"due": day, "total": total} for day, total in totals.items()))
    return lambda **more: blank(
        "db_aggregate", entity="order", metrics={"sold": "sum(total)"}, **{"group_by": ["month(due)"]} | more
    )


@pytest.mark.parametrize("tested", ["sold", "sum(total)"])
def test_growth_is_on_a_month_that_having_leaves_out(blank, months, tested):
    months(having={tested: {"gt": 50}})
    assert blank.items("calculate_metrics", calculate=["growth"]) == [("2025-12", 100, None), ("2026-02", 150, 1400)]
    assert [row[-1] for row in blank.items("calculate_metrics", calculate=["rank"])] == [2, 1]


def test_a_top_list_keeps_its_rows_whatever_is_calculated_or_sorted(blank, months):
    lowest = months(sort=[{"field": "sold"}], top=2)["result_id"]
    assert blank.items("calculate_metrics", calculate=["change"]) == [("2026-01", 10, -90), ("2026-04", 30, 30)]
    descending = [{"field": "sold", "order": "desc"}]
    ranked = blank.items("calculate_metrics", result=lowest, calculate=["rank"], sort=descending)
    assert ranked == [("2026-04", 30, 3), ("2026-01", 10, 4)]


def test_a_running_total_goes_on_into_the_next_year(blank, months):
    months(group_by=["year(due)", "month(due)"])
    assert [row[-1] for row in blank.items("calculate_metrics", calculate=["running"])] == [100, 110, 260, 260, 290]


def test_blank_arguments_count_as_not_given(talk):
    talk("search_order", filters={"status": "shipped"})
    assert talk("db_stats", entity="order", result="", fields=[], filters={})["items"][0]["count"] == 4


def test_one_missed_name_among_several_is_pointed_out(talk):
    [found] = talk("db_stats", entity="order", filters={"customer.name": ["Nordlys", "Solanna"]})["suggestions"]
    assert found["near"] == ["Solana"]


def test_a_report_gives_a_lone_figure_and_the_sum_of_a_top_list(talk):
    top = TOTALS | {"sort": [{"field": "revenue", "order": "desc"}], "top": 2}
    sections = [{"query": {"entity": "order", "metrics": {"revenue": "sum(total)"}}}, {"query": top}]
    text = " ".join(PdfReader(talk.file("generate_report", sections=sections)).pages[0].extract_text().split())
    assert all(words in text for words in ("Revenue is 360.49.", "Revenue, these 2 together 360.49"))


def test_text_stays_text_in_all_three_files(blank):
    names = ["=SUM(A1)", "<b>", "Łódź"]
    blank.person.create("customer", *({"name": name} for name in names))
    query = {"entity": "customer", "select": ["name"]}
    assert blank.rows(query=query)[1:] == [["'=SUM(A1)"], ["<b>"], ["Łódź"]]
    [sheet] = load_workbook(blank.file("export_to_excel"))
    assert [(cell.value, cell.data_type) for [cell] in sheet.iter_rows(min_row=2)] == [(name, "s") for name in names]
    text = PdfReader(blank.file("generate_report")).pages[0].extract_text()
    assert all(name in text for name in names)


def test_several_results_make_one_workbook_or_report(talk):
    parts = [{"result": talk("search_ticket")["result_id"]}, {"query": TOTALS, "title": "Revenue"}]
    assert {name: len(rows) for name, rows in talk.sheets(sheets=parts).items()} == {"Tickets": 4, "Revenue": 4}
    text = "".join(page.extract_text() for page in PdfReader(talk.file("generate_report", sections=parts)).pages)
    assert all(words in text for words in ("Printer jam", "highest for Nordlys (260.50)", "360.49"))


def test_a_file_is_its_owners_while_they_may_read_it(model, shop, monkeypatch):
    monkeypatch.setattr(calls, "LARGEST_INLINE_BYTES", 10)
    model.will(call("export_to_csv", {"query": {"entity": "customer"}, "title": 'Kunder "Øst"/1'}), say("There."))
    [file] = (event for event in shop.sales.stream("Export.") if event["type"] == "file")
    assert (file["filename"], file["mime_type"], file["file_data"]) == ("Kunder Øst 1.csv", "text/csv", None)
    fetched = shop.sales.request("GET", file["url"])
    assert (len(fetched.data), "Zürich Tools" in fetched.text) == (file["size"], True)
    assert shop.admin.request("GET", file["url"]).status_code == 404
    shop.world.apply({"policies": [{"role": "sales", "rules": [{"entity": "customer", "hidden_fields": ["email"]}]}]})
    assert shop.sales.request("GET", file["url"]).status_code == 403


@pytest.mark.parametrize(
    ("tool", "arguments", "advice"),
    [
        ("search_order", {"group_by": ["status"]}, "Use db_count_by or db_aggregate"),
        ("search_order", {"select": ["sum(total)"]}, '"metrics" of db_aggregate'),
        ("aggregate_data", {"metrics": ["count()"]}, "no earlier result"),
        ("db_stats", {"entity": "order", "field": "total"}, "Its arguments are"),
        ("db_stats", {"entity": "order", "fields": ["status"]}, "takes numbers"),
        ("db_aggregate", {"entity": "order", "metrics": ["total"]}, "as in sum(total)"),
        ("db_aggregate", {"entity": "order", "metrics": ["count(status = 'open')"]}, '"where"'),
        ("calculate_metrics", {"query": TOTALS, "calculate": ["growth"]}, "grouped by time"),
        ("db_aggregate", {"entity": "order", "metrics": ["median(total)"]}, 'no function "median"'),
        ("db_aggregate", {"entity": "order", "group_by": ["month"]}, "month(<field>)"),
        ("db_aggregate", TOTALS | {"filters": {"revenue": {"gt": 1}}}, 'belongs in "having"'),
        ("db_aggregate", TOTALS | {"top": 1}, 'needs a "sort"'),
        (
            "calculate_metrics",
            {"query": TOTALS | {"metrics": ["avg(total)"]}, "calculate": ["share"]},
            "does not add up",
        ),
        ("render_chart", {"query": TOTALS, "type": "donut"}, "bar, line"),
    ],
)
def test_an_error_says_how_to_correct_the_call(talk, tool, arguments, advice):
    assert advice in talk(tool, **arguments)["error"]


def test_they_are_offered_to_the_model_but_neither_listed_nor_invocable(model, talk):
    talk("search_order")
    offered = {tool["function"]["name"] for tool in model.requests[-1]["tools"]}
    shared = offered - {tool["name"] for tool in talk.person.request("GET", "/ai/v1/tools").json["tools"]}
    assert len(shared - {"undo_change"}) == 10
    for name in shared:
        talk.person.post(f"/ai/v1/tools/{name}/invoke", {}, 404)
