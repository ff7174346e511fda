from decimal import Decimal

import pytest
from playwright.sync_api import expect

from records.query import Query
from tests.support.model import call, calls, say


@pytest.fixture
def tab(shop, visit):
    return visit("/assistant", shop.admin)


def ticket(shop, index):
    return shop.admin.view.get("ticket", shop.tickets[index]["uuid"])


def setting(shop, index, **values):
    return "update_ticket", {"uuid": shop.tickets[index]["uuid"], **values}


def column(shop, entity, field):
    return [each[field] for each in shop.admin.view.run(Query(entity, limit=1000)).items]


@pytest.mark.parametrize("looks_first", [False, True])
def test_a_model_that_only_says_it_saved_gets_no_receipt(model, tab, looks_first):
    model.will(*[call("search_ticket", {})] * looks_first, say("Done, I created it."))
    tab.ask("add a ticket")
    expect(tab.log.locator(".aside")).to_have_text(f"No records were {'read or ' * (not looks_first)}changed.")
    expect(tab.log.locator(".receipt")).to_have_count(0)


def test_an_edit_is_written_once_and_stands_against_the_model(shop, model, tab):
    model.will(call(*setting(shop, 1, fine=20)), call(*setting(shop, 1, fine="20.00")), say("It is 20 now."))
    tab.ask("set the fine to 20")
    tab.press("Edit")
    box = tab.card.get_by_label("Fine")
    expect(box).to_be_focused()
    box.fill("15")
    box.press("Enter")
    assert tab.posts.count("/chat/decisions") == 0
    box.press("Control+Enter")
    for _ in range(2):
        expect(tab.log.locator(".receipt")).to_contain_text("Updated ticket Lost badge with your edits")
        expect(tab.log.locator(".gate")).to_have_count(1)
        expect(tab.card.locator("dd")).to_have_text("5.00 → 15.00")
        expect(tab.log).to_contain_text("Your answer stands")
        tab.reload()
    assert ticket(shop, 1)["fine"] == 15


def test_a_refused_edit_keeps_the_card_and_what_was_typed(shop, model, tab):
    order = {"uuid": shop.orders[0]["uuid"], "number": 9, "customer_uuid": shop.south["uuid"], "due": "2026-08-01"}
    model.will(call("update_order", order), say("Saved."))
    tab.ask("move it")
    tab.press("Edit")
    tab.card.get_by_label("Number").fill("2")
    tab.card.get_by_label("Due").fill("")
    tab.card.get_by_role("combobox", name="Customer").fill("zür")
    tab.card.get_by_role("option", name="Zürich Tools").click()
    tab.expect_errors("422")
    tab.press("Approve edits")
    expect(tab.notice).to_contain_text('another order already has "2"')
    tab.card.get_by_label("Number").fill("8")
    tab.press("Approve edits")
    expect(tab.card).to_contain_text("Approved")
    saved = shop.admin.view.get("order", order["uuid"])
    assert (saved["number"], saved["due"], saved["customer_uuid"]) == (8, None, shop.zurich["uuid"])


def test_the_page_says_what_was_saved_whatever_the_model_says(shop, model, tab):
    model.will(calls(setting(shop, 0, status="closed"), setting(shop, 1, status="closed")), say("Closed both!"))
    tab.ask("close both")
    tab.press("Approve")
    tab.press("Note")
    tab.page.keyboard.type("still <b>open</b>")
    expect(tab.button("Approve")).to_be_hidden()
    tab.page.keyboard.press("Enter")
    for _ in range(2):
        expect(tab.log.locator(".gate > footer")).to_have_text(["Approved", "Rejected Nothing was changed."])
        expect(tab.log.locator(".question").last).to_have_text("You: still <b>open</b>")
        expect(tab.log.locator(".aside")).to_have_text("1 change was saved, and 1 was not.")
        tab.reload()
    assert column(shop, "ticket", "status") == ["closed", "open", "open"]


def test_a_card_counts_down_and_then_offers_the_change_again(shop, model, tab):
    tab.page.clock.install()
    tab.reload()
    model.will(call(*setting(shop, 0, status="closed")), say("Closed."))
    tab.ask("close it")
    tab.page.clock.fast_forward("04:10")
    expect(tab.card.get_by_role("timer")).to_contain_text("0:4")
    expect(tab.page.locator("#chat-announcer")).to_contain_text("within a minute")
    tab.page.clock.fast_forward("01:00")
    shop.world.clock.advance(minutes=5)
    expect(tab.card).to_contain_text("Expired")
    expect(tab.button("Approve")).to_have_count(0)
    tab.press("Propose again")
    expect(tab.log.locator(".gate")).to_have_count(2)
    expect(tab.button("Propose again")).to_have_count(0)
    assert ticket(shop, 0)["status"] == "open"
    tab.box.press("Shift+Tab")
    tab.page.keyboard.press("Enter")
    expect(tab.log.locator(".receipt")).to_be_visible()
    assert ticket(shop, 0)["status"] == "closed"


def test_a_colleagues_edit_brings_a_fresh_card(shop, model, visit):
    tab = visit("/assistant", shop.member)
    model.will(call(*setting(shop, 0, subject="Paper jam")))
    tab.ask("rename it")
    shop.admin.invoke(setting(shop, 0)[0], **setting(shop, 0, subject="Toner low")[1])
    tab.press("Approve")
    expect(tab.log.locator(".gate dd")).to_have_text(["Printer jam → Paper jam", "Toner low → Paper jam"])
    assert ticket(shop, 0)["subject"] == "Toner low"


def test_a_bulk_change_previews_every_row_and_is_edited_undone_and_redone(shop, visit):
    shop.admin.create("order", *({"number": number, "total": 100} for number in range(101, 161)))
    before = column(shop, "order", "total")
    tab = visit("/records/order", shop.admin)
    tab.press("Ask Steward")
    tab.ask("raise the total of orders with number over 100 by 5%")
    expect(tab.card.get_by_role("heading")).to_contain_text("Update 60 orders")
    tab.press("Next page")
    expect(tab.card).to_contain_text("26–50 of 60")
    expect(tab.button("Next page")).to_be_focused()
    tab.press("Last page")
    expect(tab.card.get_by_role("row").last).to_have_text("160100.00 → 105.00")
    tab.press("Edit")
    tab.card.get_by_label("Total: change by %").fill("-2.5")
    tab.press("Approve edits")
    listed = tab.page.locator("main").get_by_role("cell", name="97.50").first
    expect(listed).to_be_visible()

    tab.button("Undo").dblclick()
    expect(tab.log.locator(".receipt")).to_contain_text("Undone")
    expect(listed).to_have_count(0)
    assert column(shop, "order", "total") == before
    tab.reload()
    tab.press("Redo")
    expect(listed).to_be_visible()
    assert column(shop, "order", "total")[4:] == [Decimal("97.50")] * 60


def test_clearing_a_field_shows_it_becoming_empty(shop, model, tab):
    model.will(call(*setting(shop, 0, owner_username=None)), say("Unassigned."))
    tab.ask("unassign the printer ticket")
    expect(tab.card.locator("dd")).to_have_text("member@example.com → empty")
    tab.press("Approve")
    assert ticket(shop, 0) == shop.tickets[0] | {"owner_username": None}


def test_a_name_that_fits_two_records_is_asked_about(shop, tab):
    shop.admin.create("customer", {"name": "Zurich Toys"})
    tab.ask("delete customer zurich")
    expect(tab.log.locator(".choices button")).to_have_count(2)
    expect(tab.log.locator(".gate")).to_have_count(0)


def test_undoing_a_delete_brings_back_what_was_never_shown(shop, model, visit):
    tab = visit("/assistant", shop.member)
    model.will(call("delete_ticket", {"uuid": shop.tickets[0]["uuid"]}), say("Gone."))
    tab.ask("delete it")
    tab.press("Approve")
    model.will(call("undo_change", {}), say("Back."))
    tab.ask("undo that")
    expect(tab.card.get_by_role("heading")).to_have_text("Undo: restore ticket Printer jam")
    tab.press("Approve")
    expect(tab.log.locator(".standing")).to_have_text(["Undone Details Redo", "Details Redo"])
    assert ticket(shop, 0) == shop.tickets[0]
    assert "third time" not in tab.page.content()


def test_an_undo_that_would_overwrite_says_why_on_its_receipt(shop, model, visit):
    tab = visit("/assistant", shop.member)
    model.will(call("create_ticket", {"subject": "New chair"}), say("Made."))
    tab.ask("add a ticket")
    shop.admin.invoke("update_ticket", uuid=column(shop, "ticket", "uuid")[-1], fine=1)
    tab.press("Undo")
    expect(tab.log.locator(".receipt")).to_contain_text('"New chair" has been changed or deleted since')
    assert len(column(shop, "ticket", "uuid")) == 4
