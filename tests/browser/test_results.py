import threading

import pytest
from openpyxl import load_workbook
from playwright.sync_api import expect
from pypdf import PdfReader

from files.exports import Exporter
from tests.support.model import call, say
from tests.support.shop import DOCUMENT

BY_STATUS = {"entity": "order", "group_by": ["status"], "metrics": ["sum(total)"]}
INSTANCES = "Object.keys(Chart.instances).length"


@pytest.fixture
def admin(world, model):
    world.apply(DOCUMENT)
    return world.user("admin@example.com", "domain_admin", timezone="Asia/Tokyo")


def ask(tab, model, tool, /, **arguments):
    model.will(call(tool, arguments), say("There."))
    tab.ask("Please.")
    return tab.log.locator(".result").last


def exported(tab, name):
    tab.button("Export").last.click()
    with tab.page.expect_download() as started:
        tab.button(name).click()
    return started.value


def cells(download):
    with download.path().open("rb") as file:
        return list(load_workbook(file).active.values)


def drawn(tab, expression):
    """Of the latest chart."""
    return tab.log.locator("canvas").last.evaluate(f"canvas => Chart.getChart(canvas).{expression}")


def test_money_is_exact_in_the_card_the_chart_and_the_file(model, admin, visit):
    admin.create("order", {"total": "0.10"}, {"total": "0.20"}, {})
    tab = visit("/assistant", admin)
    card = ask(tab, model, "db_stats", entity="order", fields=["total"], stats=["sum", "avg"])
    for _ in ("live", "reloaded"):
        expect(card.locator("dd")).to_have_text(["3", "0.30", "0.15"])
        assert tab.page.evaluate("window.Chart") is None
        tab.button("Chart").click()
        assert drawn(tab, "data.datasets[0].data") == [0.3, 0.15]
        expect(card.get_by_role("img", name="Sum of total, 0.30; Average total, 0.15")).to_be_visible()
        card.locator("canvas").hover(position={"x": 200, "y": 100})
        tab.page.wait_for_function("() => Object.values(Chart.instances)[0].tooltip.body")
        assert drawn(tab, "tooltip.body[0].lines") == ["0.30"]
        assert cells(exported(tab, "Excel"))[1] == (3, 0.3, 0.15)
        tab.reload()
    assert len(model.requests) == 2


def test_a_date_reads_the_same_in_any_time_zone(model, admin, visit):
    times = ("2026-02-28T16:30Z", "2026-03-31T10:00Z")
    admin.create("order", *({"placed_at": time, "due": "2026-03-01", "total": 5} for time in times))
    tab = visit("/", admin, timezone_id="America/Los_Angeles")
    card = ask(tab, model, "search_order", filters={"placed_at": "2026-03"}, select=["due", "total"])
    expect(card.get_by_role("cell", name="1 Mar 2026")).to_have_count(2)
    assert [f"{row[0]:%d %B}" for row in cells(exported(tab, "Excel"))[1:]] == ["01 March"] * 2
    tab.button("Chart").click()
    assert drawn(tab, "data.labels") == ["1 Mar 2026"] * 2


def test_rows_are_loaded_by_keyboard_while_a_turn_runs(model, admin, visit):
    admin.create("order", *({"number": number} for number in range(1, 121)))
    tab = visit("/records/ticket", admin)
    tab.press("Ask Steward")
    card = ask(tab, model, "search_order")
    go_on = threading.Event()
    model.will(say("Slowly ", go_on, "does it."))
    tab.send("talk")
    expect(tab.log).to_contain_text("Slowly")
    tab.button("Load more").press("Enter")
    expect(card).to_contain_text("100 of 120")
    expect(tab.button("Load more")).to_be_focused()
    tab.page.keyboard.press("Enter")
    expect(card.locator("td:first-child")).to_have_text([str(number) for number in range(1, 121)])
    expect(tab.button("Load more")).to_have_count(0)
    go_on.set()
    expect(tab.log).to_contain_text("Slowly does it.")


def test_a_chart_follows_its_switch_and_the_scheme_and_leaves_nothing_behind(model, shop, visit):
    tab = visit("/assistant", shop.admin)
    ask(tab, model, "render_chart", query=BY_STATUS)
    light = drawn(tab, "options.scales.x.ticks.color")
    with tab.page.expect_response("**/chat/results/chart"):
        tab.button("Pie").click()
    expect(tab.button("Pie")).to_have_attribute("aria-pressed", "true")
    assert (drawn(tab, "config.type"), tab.page.evaluate(INSTANCES)) == ("pie", 1)
    assert "Shares are of" in PdfReader(exported(tab, "PDF").path()).pages[0].extract_text()
    tab.reload()
    assert drawn(tab, "config.type") == "bar"
    tab.page.emulate_media(color_scheme="dark")
    tab.page.wait_for_function(
        "was => Object.values(Chart.instances)[0].options.scales.x.ticks.color != was", arg=light
    )
    assert tab.page.evaluate(INSTANCES) == 1
    tab.press("New conversation")
    assert tab.page.evaluate(INSTANCES) == 0


def test_an_export_shows_its_work_its_refusal_and_its_end(model, shop, visit, monkeypatch):
    go_on, write = threading.Event(), Exporter.write
    monkeypatch.setattr(Exporter, "write", lambda *arguments: go_on.wait(20) and write(*arguments))
    monkeypatch.setattr("files.output.report.MAX_REPORT_ROWS", 3)
    tab = visit("/assistant", shop.admin)
    tab.expect_errors("404", "ERR_INTERNET_DISCONNECTED", "Failed to fetch")
    card = ask(tab, model, "search_order")
    tab.press("Export")
    tab.press("PDF")
    expect(card).to_contain_text("Making the file…")
    go_on.set()
    expect(card.get_by_role("alert")).to_contain_text("This has 4 rows, and the limit is 3")
    assert exported(tab, "CSV").suggested_filename == "Orders 2026-07-15.csv"
    link = card.get_by_role("link", name="Download")
    with tab.page.expect_download() as again:
        link.click()
    assert "Nordlys" in again.value.path().read_text("utf-8")
    shop.world.clock.advance(days=8)
    link.click()
    expect(card.get_by_role("alert")).to_contain_text("files are kept for 7 days")
    tab.page.context.set_offline(True)
    tab.press("Chart")
    expect(card.get_by_role("alert")).to_contain_text("could not be reached")


def test_a_near_value_is_asked_for_with_a_button(model, shop, visit):
    tab = visit("/assistant", shop.admin)
    model.will(call("search_order", {"filters": {"customer.name": "nordlis"}}), say("None."), say("Two."))
    tab.ask("orders for nordlis")
    tab.button("Nordlys").click()
    expect(tab.log).to_contain_text("Two.")
    assert model.requests[-1]["messages"][-1]["content"] == "orders for Nordlys"
