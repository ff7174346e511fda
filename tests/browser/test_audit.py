from playwright.sync_api import expect

from tests.support.changing import update


def test_an_edit_is_undone_from_its_receipt_and_found_in_the_log(shop, visit):
    ticket = shop.tickets[0]
    for fine in range(1, 6):
        update(shop.admin, "ticket", ticket, fine=fine, request=f"fine it {fine}")
    tab = visit(f"/records/ticket/{ticket['uuid']}/edit", shop.admin)
    page = tab.page
    page.get_by_label("Subject").fill("Paper jam")
    page.get_by_label("Subject").press("Enter")
    expect(page.locator(".outcome")).to_contain_text("Your changes were saved.")
    tab.button("Undo").dblclick()
    expect(page.get_by_text("This change has been undone.")).to_be_visible()
    expect(tab.button("Redo")).to_be_visible()

    page.get_by_role("link", name="Printer jam").click()
    history = page.get_by_role("region", name="History")
    expect(history.get_by_role("listitem").first).to_contain_text("Undo of an earlier change")
    tab.button("Show older changes").click()
    expect(history.get_by_role("listitem")).to_have_count(8)
    expect(history.get_by_role("listitem").last).to_contain_text("created it")
    tab.button("Ask Steward").click()
    tab.ask("close the ticket Printer jam")
    tab.card.get_by_role("button", name="Approve").click()
    expect(history.get_by_role("listitem").first).to_contain_text("close the ticket Printer jam")

    page.get_by_role("link", name="Audit log", exact=True).click()
    rows = page.locator("#log tbody tr")
    expect(rows).to_have_count(11)
    page.get_by_label("Through").select_option("form")
    expect(rows).to_have_count(2)
    expect(page).to_have_url(f"{page.url.partition('?')[0]}?channel=form")
    with page.expect_download() as saved:
        page.get_by_role("link", name="Export to CSV").click()
    assert saved.value.path().read_text(encoding="utf-8-sig").count("Paper jam") == 2
