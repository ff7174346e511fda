import re

from playwright.sync_api import expect

from models import jsontext
from records import indexing
from records.query import Query
from tests.support.model import call, say
from tests.support.oddities import add_oddities


def test_opening_and_saving_alters_no_value(world, visit):
    person, record = add_oddities(world)
    tab = visit(f"/records/sample/{record['uuid']}/edit", person)
    tab.page.get_by_label("Grade").select_option("B")
    tab.button("Save").click()
    expect(tab.page.get_by_text("Your changes were saved.")).to_be_visible()
    assert jsontext.dumps(person.view.get("sample", record["uuid"])) == jsontext.dumps(record | {"grade": "B"})


def test_filters_are_built_kept_through_a_search_and_removed(shop, visit):
    tab = visit("/records/order?sort=total&order=desc", shop.admin)
    page, numbers = tab.page, tab.page.locator("#listing td:first-child")
    tab.button("Filter").click()
    page.get_by_label("Field", exact=True).select_option(label="Customer")
    page.get_by_role("combobox", name="Value").fill("nord")
    page.get_by_role("option", name="Nordlys").click()
    tab.button("Add filter").click()
    expect(numbers).to_have_text(["2", "1"])
    expect(page.locator("#builder")).to_be_hidden()
    tab.button("Filter").click()
    page.get_by_label("Field", exact=True).select_option(label="Status")
    page.get_by_label("open", exact=True).wait_for()
    tab.expect_errors("422")
    tab.button("Add filter").click()
    expect(page.get_by_role("alert")).to_have_text("Give a value to look for.")
    page.get_by_label("open", exact=True).check()
    tab.button("Add filter").click()
    expect(numbers).to_have_text(["1"])
    page.get_by_role("searchbox").fill("o")
    expect(page).to_have_url(re.compile("q=o"))
    page.reload()
    page.get_by_role("link", name="Remove the filter: customer is Nordlys").click()
    expect(numbers).to_have_text(["3", "1", "4"])
    page.get_by_role("cell", name="99.99").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Order 3")


def test_a_reference_is_picked_by_keyboard_and_a_double_click_creates_once(shop, visit):
    tab = visit("/records/order/new", shop.sales)
    box = tab.page.get_by_role("combobox", name="Customer")
    box.press("ArrowDown")
    expect(tab.page.get_by_role("listbox").get_by_role("option")).to_have_count(2)
    box.fill("tools")
    expect(tab.page.get_by_role("option", name="Zürich Tools")).to_have_attribute("aria-selected", "true")
    box.press("Enter")
    expect(box).to_have_value("Zürich Tools")
    tab.button("Create order").dblclick()
    expect(tab.page.get_by_role("link", name="Zürich Tools")).to_be_visible()
    assert shop.admin.view.run(Query("order")).total == 5


def test_a_records_page_follows_the_drawer(shop, model, visit):
    model.will(
        call("create_order", {"number": 77, "customer_uuid": shop.north["uuid"]}),
        call("search_order", {}),
        say("Done."),
    )
    tab = visit(f"/records/customer/{shop.north['uuid']}", shop.admin)
    tab.press("Ask Steward")
    tab.ask("add an order")
    expect(tab.page.locator("#record td:first-child")).to_have_text(["1", "2", "77"])
    tab.log.get_by_role("link", name="Solana").click()
    expect(tab.page.get_by_role("heading", level=1)).to_have_text("Solana")


def test_a_large_lists_total_arrives_after_its_rows(shop, visit, monkeypatch):
    shop.admin.create("order", *({"number": n} for n in range(5, 61)))
    monkeypatch.setattr(indexing, "LARGE_ROWS", 10)
    monkeypatch.setattr(indexing, "SLOW_SECONDS", 1000)
    tab = visit("/records/order", shop.admin)
    expect(tab.page.get_by_role("navigation", name="Pages")).to_have_text("1–50 of 60")
    expect(tab.page.locator("#total")).to_have_text("60")
    tab.page.get_by_role("columnheader", name="Due").get_by_role("link").click()
    expect(tab.page.get_by_role("columnheader", name="Due")).to_have_attribute("aria-sort", "ascending")
    expect(tab.page.locator("#total")).to_have_text("60")
