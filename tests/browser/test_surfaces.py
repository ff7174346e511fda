import re
import threading

import pytest
from playwright.sync_api import expect

from accounts.quotas import allowances
from models.quotas import Quota
from records.query import Query
from tests.blueprints.pages.visiting import Chat, words
from tests.browser.proxy import proxy_to
from tests.support.model import HangUp, call, calls, refuse, say


def behind(proxy, tab):
    tab.expect_errors(f"loaded {proxy.url}")
    tab.page.goto(f"{proxy.url}/assistant")


def pasted(tab):
    tab.box.fill("")
    tab.box.press("ControlOrMeta+v")
    return tab.box.input_value()


@pytest.mark.parametrize("path", ["/records/ticket", "/assistant", "/"], ids=["drawer", "tab", "widget"])
def test_a_question_a_chart_an_export_a_gate_and_an_undo(shop, visit, path):
    tab = visit(path, shop.admin)
    if has_list := path.startswith("/records"):
        tab.press("Ask Steward")
    tab.ask("number of orders by status")
    tab.button("Chart").click()
    expect(tab.log.get_by_role("img", name=re.compile("open, 3"))).to_be_visible()
    tab.button("Export").click()
    with tab.page.expect_download() as started:
        tab.button("CSV").click()
    assert "shipped,1" in started.value.path().read_text()
    tab.ask("delete ticket Door code")
    for button, left in (("Approve", 2), ("Undo", 3)):
        tab.press(button)
        expect(tab.log.locator(".receipt button")).to_have_text("Undo" if left == 2 else "Redo")
        assert shop.admin.view.run(Query("ticket")).total == left
        if has_list:
            expect(tab.page.locator("#listing tbody tr")).to_have_count(left)


def test_lookups_fold_and_the_answer_stays_and_can_be_copied(shop, model, visit):
    north = shop.north["uuid"]
    shop.admin.create("ticket", {"subject": "=1+1", "fine": -3}, {"subject": '"=2"\tand\nmore', "fine": -4})
    reply = "**Two** orders:\n\n- one <b>open</b>"
    model.will(
        call("search_customer", {"filters": {"name": "Nordlys"}}),
        call("search_order", {"filters": {"colour": "red"}}),
        call("search_order", {"filters": {"customer_uuid": north}}),
        call("search_ticket", {"filters": {"fine": {"lt": 0}}, "select": ["subject", "fine"]}),
        say(reply),
        call("get_customer", {"uuid": north}),
        calls(("search_order", {}), ("update_customer", {"uuid": north, "region": "East"})),
        say("Moved."),
    )
    tab = visit("/assistant", shop.admin)
    tab.ask("orders of Nordlys, and refunds")
    tab.ask("list all orders and move Nordlys east")
    tab.press("Approve")
    for _ in ("live", "reloaded"):
        lines = ["Searched customers, searched orders, searched tickets", re.compile("^Looked up.*proposed a change")]
        expect(tab.log.locator(".steps > summary")).to_have_text(lines)
        expect(tab.log.locator(".result:visible figcaption")).to_contain_text(["Orders where", "Tickets", "Orders"])
        expect(tab.log.locator(".card:visible")).to_have_count(5)
        tab.log.locator("summary").first.press("Enter")
        expect(tab.log.get_by_text("post@nordlys.example").first).to_be_visible()
        expect(tab.log.get_by_text("Could not search orders")).to_be_visible()
        tab.reload()
    tab.button("Copy the reply").first.click()
    assert pasted(tab) == reply
    # As on plain http.
    tab.page.evaluate("delete Navigator.prototype.clipboard")
    tab.log.locator(".result", has_text="=1+1").get_by_role("button", name="Copy").click()
    assert pasted(tab) == 'Subject\tFine\n\'=1+1\t-3.00\n"""=2"" and more"\t-4.00'


def test_a_cut_turn_is_retried_unless_it_has_saved_and_is_charged_once(shop, model, visit, monkeypatch):
    # A heartbeat would wind up the page's timer again while its clock is being moved.
    monkeypatch.setattr("agent.runner.HEARTBEAT_SECONDS", 60)
    monkeypatch.setattr("agent.listening.TICK_SECONDS", 0.05)
    speaks = threading.Event()
    model.will(say("One moment", HangUp()), refuse(401))
    model.will(call("create_ticket", {"subject": "Leak"}), say(speaks, "Added."))
    tab = visit("/account", shop.admin)
    tab.expect_errors("ERR_INCOMPLETE_CHUNKED_ENCODING", "network error")
    with proxy_to(tab.page.url) as proxy:
        tab.page.clock.install()
        behind(proxy, tab)
        tab.send("add a ticket")
        expect(tab.log).to_contain_text("One moment")
        # To the page, nothing has come for a minute.
        tab.page.clock.fast_forward("01:00")
        expect(tab.notice).to_contain_text("The connection broke")
        tab.press("Stop")
        tab.press("Retry")
        expect(tab.box).to_have_value("")
        tab.button("Retry").click()
        expect(tab.log).to_contain_text("Created ticket Leak")
        proxy.cut.set()
        expect(tab.notice).to_contain_text("The connection broke")
        speaks.set()
        tab.wait()
        expect(tab.log).to_contain_text("Added.")
        expect(tab.button("Retry")).to_have_count(0)
    assert tab.posts == [f"{proxy.url}/chat/{each}" for each in ("messages", "stop", "messages", "messages")]
    with shop.world.database.read() as session:
        used = allowances(session, shop.admin.principal.domain.id, shop.world.clock()).users[0].used
    assert (used, shop.admin.view.run(Query("ticket")).total) == (3, 4)


def test_a_silent_model_outlasts_a_proxy_that_drops_idle_streams(shop, model, visit, monkeypatch):
    monkeypatch.setattr("agent.runner.HEARTBEAT_SECONDS", 0.1)
    monkeypatch.setattr("agent.listening.TICK_SECONDS", 0.05)
    speaks = threading.Event()
    model.will(say(speaks, "At last."))
    tab = visit("/account", shop.admin)
    with proxy_to(tab.page.url, idle_seconds=1) as proxy:
        behind(proxy, tab)
        tab.send("slowly")
        tab.page.wait_for_timeout(2250)
        expect(tab.page.locator(".progress")).to_be_visible()
        assert "Created ticket Leak" in words(
            Chat(shop.member).send("add a ticket with subject Leak", provider="builtin")
        )
        speaks.set()
        expect(tab.log).to_contain_text("At last.")
        expect(tab.notice).to_be_empty()


def test_the_drawer_knows_the_record_on_screen_and_the_browsers_day(shop, model, visit):
    model.will(call("update_customer", {"uuid": shop.north["uuid"], "name": "Aurora"}), say("Done."), say("Hello."))
    tab = visit(f"/records/customer/{shop.north['uuid']}", shop.admin, timezone_id="Pacific/Auckland")
    tab.page.context.clear_cookies(name="steward_zone")
    tab.press("Ask Steward")
    chip = tab.page.locator(".about-chip")
    expect(chip).to_contain_text("Nordlys")
    tab.ask("rename this customer")
    system, asked = (each["content"] for each in model.requests[0]["messages"])
    assert "Thursday, 2026-07-16 00:00" in system
    assert f"That is {tab.page.url.split('/')[-2]}, uuid {shop.north['uuid']}" in asked
    tab.press("Approve")
    expect(chip).to_contain_text("Aurora")
    chip.get_by_role("button").press("Enter")
    expect(tab.box).to_be_focused()
    tab.ask("hello")
    assert model.requests[-1]["messages"][-1]["content"] == "hello"

    tab.log.get_by_role("link", name="Details").click()
    tab.log.get_by_role("button", name="Undo").click()
    expect(tab.page.get_by_role("main")).to_contain_text("This change has been undone.")
    expect(tab.page.locator("#change-actions")).not_to_contain_text("Undo")


def test_what_was_typed_outlasts_a_sign_in_a_quota_and_a_proxys_error(shop, visit):
    ada = shop.world.user("ada@example.com", "domain_admin", password="correct horse")
    tab = visit("/assistant", ada)
    tab.expect_errors("401", "402", "502")
    tab.ask("open tickets")
    address = tab.page.url
    tab.page.route("**/chat/messages", lambda route: route.fulfill(status=502, body="<h1>Bad gateway</h1>"), times=1)
    tab.ask("how many is that")
    expect(tab.notice).to_have_text(re.compile("could not be reached.*What you typed is kept", re.DOTALL))
    with shop.world.database.write() as session:
        session.add(Quota(domain_id=ada.principal.domain.id, subject=ada.principal.user_uuid, messages=1))
    tab.box.press("Enter")
    expect(tab.notice).to_contain_text("allowance of 1 message is used up")
    shop.world.clock.advance(days=20)
    tab.box.press("Enter")
    tab.notice.get_by_role("link", name="Sign in again").click()
    tab.page.get_by_label("Email").fill("ada@example.com")
    tab.page.get_by_label("Password").fill("correct horse")
    tab.page.keyboard.press("Enter")
    tab.page.wait_for_url(address)
    tab.wait()
    tab.box.press("Enter")
    expect(tab.log.locator(".question")).to_contain_text(["open tickets", "how many is that"])


def test_conversations_are_found_opened_renamed_and_deleted(shop, visit):
    tab = visit("/assistant", shop.admin)
    sheet = tab.page.get_by_role("navigation", name="Conversations")
    tab.ask("open tickets")
    first = tab.page.url
    tab.press("New conversation")
    shop.world.clock.advance(days=1)
    tab.ask("all customers")
    expect(sheet).to_have_text("Today all customers Yesterday open tickets", use_inner_text=True)
    sheet.get_by_role("link", name="open tickets").click()
    expect(tab.page).to_have_url(first)
    tab.page.get_by_role("link", name="Dashboard").click()
    expect(tab.log.locator(".question")).to_contain_text(["open tickets"])
    tab.page.go_back()

    tab.page.set_viewport_size({"width": 375, "height": 700})
    tab.press("Conversations")
    sheet.get_by_role("button", name="Rename").last.press("Enter")
    tab.page.keyboard.type("<b>Größe</b>\n")
    expect(sheet.locator("[aria-current]", has_text="<b>Größe</b>")).to_be_visible()
    sheet.get_by_role("searchbox").fill("GRÖSSE")
    expect(sheet.get_by_role("link")).to_have_count(1)
    sheet.get_by_role("button", name="Delete").press("Enter")
    tab.press("Delete")
    expect(sheet).to_contain_text("No conversation matches")
    expect(tab.log).to_contain_text("Ask about your records")
    expect(tab.page).to_have_url("/assistant")


def test_a_press_before_the_chat_has_loaded_opens_the_drawer(shop, visit):
    tab, held = visit("/login", shop.admin), []
    tab.page.route("**/js/chat.js*", lambda route: held.append(route))
    tab.page.goto("/records/ticket", wait_until="commit")
    tab.page.get_by_role("button", name="Ask Steward").click()
    expect(tab.box).to_be_hidden()
    held[0].continue_()
    expect(tab.box).to_be_focused()
