import threading

import pytest
from playwright.sync_api import expect

from records.query import Query
from tests.support.model import call, refuse, say

AWKWARD = "First line\r\n\r\n\r\n日本語のテキスト\n<script>alert(1)</script>\ndata: <hx-partial hx-target='body'>"


@pytest.fixture
def tab(shop, model, visit):
    return visit("/assistant", shop.admin)


@pytest.fixture
def go_on():
    """Holds the model's reply back until it is set."""
    event = threading.Event()
    yield event
    event.set()


def raise_fine(shop):
    return call("update_ticket", {"uuid": shop.tickets[1]["uuid"], "fine": {"add": 1}})


def fine(shop):
    return shop.admin.view.get("ticket", shop.tickets[1]["uuid"])["fine"]


def test_one_conversation_goes_through_all_three_surfaces_even_in_mid_reply(shop, model, visit, go_on):
    slow = say("From ", go_on, *"the drawer", *[" "] * 200, "too.")
    model.will(call("search_customer", {}), say("From the widget."), slow, say("From the tab."))
    tab = visit("/", shop.admin)
    expect(tab.page.get_by_role("link", name="Orders 4")).to_be_visible()
    tab.ask("customers")
    expect(tab.log.get_by_role("cell", name="Zürich Tools")).to_be_visible()

    tab.page.get_by_role("link", name="Tickets", exact=True).click()
    tab.press("Ask Steward")
    expect(tab.box).to_be_focused()
    tab.send("again")
    expect(tab.log.locator("#chat-writing")).to_be_visible()
    tab.page.keyboard.press("Escape")
    expect(tab.log).to_be_hidden()
    expect(tab.button("Ask Steward")).to_be_focused()

    tab.page.get_by_role("link", name="Assistant").click()
    expect(tab.button("Stop")).to_be_visible()
    tab.log.locator("summary").click()
    for _ in range(2):
        tab.page.wait_for_event("requestfinished", lambda request: "/chat?" in request.url)
    expect(tab.log.locator(".steps[open]")).to_have_count(1)
    go_on.set()
    expect(tab.page.get_by_role("status")).to_contain_text("From the drawer too.")
    tab.ask("once more")
    expect(tab.button("Ask Steward")).to_have_count(0)
    expect(tab.log.locator(".reply")).to_have_text(["From the widget.", "From the drawer too.", "From the tab."])
    expect(tab.page.get_by_role("status")).to_contain_text("From the tab.")


def test_a_new_conversation_starts_afresh_and_stays_so(model, tab):
    model.will(say("One."), say("Two."))
    tab.ask("first")
    tab.press("New conversation")
    tab.reload()
    expect(tab.log).to_contain_text("Ask about your records")
    tab.ask("second")
    tab.reload()
    expect(tab.log.locator(".reply")).to_have_text(["Two."])
    assert [message["role"] for message in model.requests[-1]["messages"]] == ["system", "user"]


def test_a_rejected_or_superseded_card_changes_nothing(shop, model, tab):
    model.will(raise_fine(shop), say("Left alone."), raise_fine(shop), say("Hello."))
    tab.ask("raise the fine")
    tab.press("Reject")
    tab.ask("raise it after all")
    tab.ask("never mind")
    for _ in ("live", "reloaded"):
        expect(tab.log.locator(".gate footer strong")).to_have_text(["Rejected", "Expired"])
        expect(tab.log.locator(".gate button")).to_have_text(["Propose again"])
        tab.reload()
    assert fine(shop) == 5


def test_a_card_survives_a_reload_and_writes_once_from_two_tabs(shop, model, tab, visit):
    model.will(raise_fine(shop), say("Raised."))
    tab.ask("raise the fine")
    old = visit("/assistant", shop.admin)
    old.wait()
    tab.reload()
    expect(tab.card).to_contain_text("5.00 → 6.00")
    tab.button("Approve").dblclick()
    expect(tab.log).to_contain_text("Raised.")
    tab.reload()
    old.press("Approve")
    for each in (tab, old):
        expect(each.card).to_contain_text("Approved")
        expect(each.log.locator(".receipt")).to_contain_text(["Updated ticket Lost badge"])
    expect(old.notice).to_contain_text("already been answered")
    assert fine(shop) == 6


def test_a_choice_is_picked_with_a_button_and_leaves_the_draft_alone(shop, visit):
    shop.admin.create("customer", {"name": "Zürich Toys"})
    tab = visit("/assistant", shop.admin)
    tab.ask("delete customer Zürich")
    tab.reload()
    tab.box.fill("half a thought")
    choice = tab.log.get_by_role("button", name="Zürich Toys")
    choice.click()
    expect(tab.card).to_contain_text("Delete customer Zürich Toys")
    expect(tab.button("Approve")).to_be_enabled()
    expect(choice).to_be_disabled()
    expect(tab.box).to_have_value("half a thought")


def test_text_streams_and_stop_keeps_what_was_said(model, tab, go_on):
    start = "A sentence that is **long** enough for the next words to be added to it, "
    model.will(say(start, "one ", "<by> ", "one", go_on, " and never these"), say("Back."))
    tab.send("talk")
    expect(tab.log.locator(".reply p")).to_have_text(start.replace("**", "") + "one <by> one")
    expect(tab.log.locator(".reply strong")).to_have_text("long")
    tab.press("Stop")
    expect(tab.log).to_contain_text("one <by> one Stopped.")
    tab.ask("and now?")
    expect(tab.log).to_contain_text("Back.")


def test_awkward_text_stays_text_and_is_the_same_after_a_reload(shop, model, tab):
    update = call("update_ticket", {"uuid": shop.tickets[0]["uuid"], "staff_note": AWKWARD})
    model.will(say(*AWKWARD), update)
    tab.ask("<b>one</b>\n\n二")
    tab.ask("note it")
    as_shown = AWKWARD.replace("\r\n", "\n")
    assert tab.card.locator("ins").inner_text() == as_shown
    assert tab.log.locator(".reply").inner_text().split() == as_shown.split()
    assert tab.log.locator(".question").first.inner_text().endswith("<b>one</b>\n\n二")
    live = tab.log.inner_text()
    tab.reload()
    assert tab.log.inner_text() == live


def test_enter_sends_unless_it_is_shifted_or_ends_a_composition(model, tab):
    model.will(say("Hello."))
    tab.wait()
    tab.box.press("Enter")
    devtools = tab.page.context.new_cdp_session(tab.page)
    devtools.send("Input.imeSetComposition", {"text": "nihao", "selectionStart": 5, "selectionEnd": 5})
    devtools.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 13})
    devtools.send("Input.insertText", {"text": "你好"})
    tab.box.dispatch_event("keydown", {"key": "Enter", "keyCode": 229})
    tab.box.press("Shift+Enter")
    tab.box.press("x")
    expect(tab.box).to_have_value("你好\nx")
    assert tab.posts == []
    tab.box.press("Enter")
    expect(tab.log).to_contain_text("Hello.")
    assert model.requests[0]["messages"][-1]["content"] == "你好\nx"


def test_a_refused_message_is_explained_and_kept(shop, tab):
    tab.expect_errors("422", "401")
    tab.ask("x" * 10_001)
    expect(tab.notice).to_contain_text("1 to 10,000 characters")
    expect(tab.box).to_have_value("x" * 10_001)

    shop.world.clock.advance(days=15)
    tab.ask("still there?")
    expect(tab.notice.get_by_role("link", name="Sign in again")).to_have_attribute("href", "/login?next=%2Fassistant")
    expect(tab.log.locator(".question")).to_have_count(0)
    shop.world.clock.advance(days=-15)
    tab.reload()
    expect(tab.box).to_have_value("still there?")


def test_a_second_tab_is_told_of_a_running_turn_and_then_catches_up(shop, model, tab, visit, go_on):
    model.will(say("Hello."), say(go_on, "At last."))
    tab.ask("hello")
    other = visit("/assistant", shop.admin)
    other.expect_errors("409")
    other.wait()
    tab.send("slowly")
    expect(tab.button("Stop")).to_be_visible()
    expect(tab.page.locator(".progress")).to_be_visible()
    other.send("me too")
    expect(other.notice).to_contain_text("still answering")
    expect(other.box).to_have_value("me too")
    go_on.set()
    expect(other.log).to_contain_text("At last.")


def test_a_cut_stream_is_reported_and_never_sent_again(shop, model, tab):
    def cut_before_the_receipt(route):
        whole = route.fetch()
        route.fulfill(response=whole, body="\n\n".join(whole.text().split("\n\n")[:2]) + "\n\n")

    model.will(call("create_ticket", {"subject": "Leak"}), say("Added."))
    tab.page.route("**/chat/messages", cut_before_the_receipt)
    tab.ask("add a ticket")
    expect(tab.notice).to_contain_text("The connection broke")
    expect(tab.log).to_contain_text("Created ticket Leak")
    expect(tab.box).to_have_value("add a ticket")
    expect(tab.button("Retry")).to_have_count(0)
    assert tab.posts == ["/chat/messages"]
    assert shop.admin.view.run(Query("ticket")).total == 4


def test_with_no_connection_the_message_is_kept(model, tab):
    model.will(say("Hello."))
    tab.expect_errors("ERR_INTERNET_DISCONNECTED", "Failed to fetch")
    tab.page.route("**/chat/messages", lambda route: None, times=1)
    tab.send("hello")
    expect(tab.box).to_have_value("")
    tab.reload()
    expect(tab.box).to_have_value("hello")
    tab.page.context.set_offline(True)
    tab.box.press("Enter")
    expect(tab.notice).to_contain_text("could not be reached")
    tab.wait()
    tab.page.context.set_offline(False)
    tab.box.press("Enter")
    expect(tab.log).to_contain_text("Hello.")
    expect(tab.notice).to_be_empty()
    tab.reload()
    expect(tab.box).to_have_value("")


def test_while_the_model_is_down_the_planner_stands_in_and_says_so(model, tab):
    model.will(refuse(401), say("Back again."))
    tab.ask("open tickets")
    tab.press("Have the built-in planner answer instead")
    expect(tab.log.get_by_role("cell", name="Lost badge")).to_be_visible()
    expect(tab.button("Have the built-in planner answer instead")).to_have_count(0)
    tab.reload()
    tab.ask("how many is that")
    expect(tab.log.locator(".stand-in")).to_have_count(2)
    assert len(model.requests) == 1
    tab.page.get_by_role("checkbox", name="The built-in planner is answering").click()
    tab.ask("hello")
    expect(tab.log.locator(".reply").last).to_have_text("Back again.")
    expect(tab.log.locator(".stand-in")).to_have_count(2)


def test_the_planner_is_not_offered_a_request_that_has_already_written(model, tab):
    model.will(call("create_ticket", {"subject": "Chair"}), refuse(401))
    tab.ask("add a ticket with subject Chair")
    for _ in ("live", "reloaded"):
        expect(tab.log).to_contain_text("Your change was saved, but the reply failed.")
        expect(tab.log.locator("[data-stand-in]")).to_have_count(0)
        tab.reload()
