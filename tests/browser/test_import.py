from datetime import date

import pytest
from playwright.sync_api import expect

from records.change import Origin
from records.query import Condition, Query

DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""
STOCK = "SKU;Name;Price;Checked;Weight\nA;Axe;1.250,40;03/04/2026;2\nB;<b>Bolt</b>;-7,25;05/04/2026;n/a\nC;Cog;3;;4\n"


@pytest.fixture
def admin(world):
    return world.user("admin@example.com", "domain_admin", full_name="Mira")


def corrected(page, act):
    """Waits for the preview that a correction brings."""
    before = page.locator("[name=run]").input_value()
    act()
    expect(page.locator("[name=run]")).not_to_have_value(before)


def test_a_dropped_file_is_corrected_imported_and_refreshed_next_week(visit, admin):
    page = visit("/import", admin).page
    page.evaluate(DROP, ["stock.csv", STOCK])
    button = page.get_by_role("button", name="Import", exact=True)
    expect(button).to_be_disabled()
    corrected(page, page.get_by_label("Month first").check)
    corrected(page, page.get_by_label("Read “n/a” as empty").check)
    corrected(page, lambda: page.get_by_label("Type of Name").select_option("Long text"))
    expect(page.get_by_role("row", name="Price")).to_contain_text("Total 1,246.15")
    expect(page.get_by_role("row", name="Name")).to_contain_text("<b>Bolt</b>")
    assert admin.view.readable == []
    button.click()
    expect(page.get_by_text("The import is done.")).to_be_visible()
    assert admin.view.entity("stock").fields["name"].type == "text"

    with admin.writing() as writer:
        writer.apply(writer.plan_update("stock", Condition("sku", "eq", "A"), {"price": 9}), Origin("test"))
    page.goto("/import")
    later = STOCK.replace("C;Cog;3", "D;Dowel;4").replace("05/04", "06/07").encode()
    page.locator("[type=file]").set_input_files({"name": "stock (1).csv", "mimeType": "text/csv", "buffer": later})
    expect(page.get_by_text("Choices from last time")).to_be_visible()
    expect(button).to_be_disabled()
    corrected(page, page.get_by_role("radio", name="Replace").check)
    expect(page.get_by_label("Match rows to records by")).to_have_value("sku")
    expect(page.locator(".tally dd")).to_have_text(["1", "2", "1", "0"])
    expect(page.get_by_role("list", name="Edits")).to_contain_text("Price: 9.00 → 1,250.40")
    button.click()
    expect(page.get_by_text("1 edit made in Steward was overwritten.")).to_be_visible()
    assert admin.view.run(Query("stock", select=("sku", "checked"))).items == [
        {"sku": "A", "checked": date(2026, 3, 4)},
        {"sku": "B", "checked": date(2026, 6, 7)},
        {"sku": "D", "checked": None},
    ]


def test_sheets_are_linked_renamed_and_skipped(visit, admin):
    page = visit("/import", admin).page
    texts = {"Jobs.csv": "Who,At\nX1,2026-03-01 09:30\n", "Staff.csv": "Badge\nX1\nX2\n", "scan.pdf": "%PDF-1"}
    files = [{"name": name, "mimeType": "text/plain", "buffer": text.encode()} for name, text in texts.items()]
    page.locator("[type=file]").set_input_files(files)
    scan = page.get_by_role("region", name="scan")
    expect(scan.get_by_role("alert")).to_contain_text("PDF")
    corrected(page, scan.get_by_label("Skip").check)
    corrected(page, lambda: page.get_by_label("Link from Who").select_option("Staff › Badge"))
    corrected(page, lambda: page.get_by_label("Times with no zone").select_option("Asia/Tokyo"))
    name = page.get_by_role("region", name="Jobs").get_by_label("Load into")
    name.fill("Tasks")
    corrected(page, lambda: name.press("Enter"))
    assert admin.view.readable == []
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("navigation", name="Main")).to_contain_text("Tasks")
    [task] = admin.view.run(Query("tasks", select=("who.badge", "at"))).items
    assert (task["who.badge"], task["at"].hour) == ("X1", 0)
