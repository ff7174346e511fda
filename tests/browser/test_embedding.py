"""The example host app, on a site of its own, in a browser that blocks third-party cookies and storage."""

import threading
from contextlib import contextmanager
from datetime import UTC, datetime
from types import SimpleNamespace
from unittest.mock import ANY

import pytest
from cheroot.wsgi import Server
from playwright.sync_api import expect

from examples.host import host_app
from tests.browser.test_accessibility import AXE, RUN
from tests.support.model import HangUp, call, say
from tests.support.vouching import Host

BY_STATUS = {"entity": "order", "group_by": ["status"], "metrics": ["sum(total)"]}


@contextmanager
def serving(app):
    server = Server(("127.0.0.1", 0), app, shutdown_timeout=2)
    server.expiration_interval = 0.05
    server.prepare()
    thread = threading.Thread(target=server.serve, daemon=True)
    thread.start()
    try:
        yield f"http://localhost:{server.bind_addr[1]}"
    finally:
        server.stop()
        thread.join()


@pytest.fixture
def portal(browser, world, model, request, monkeypatch):
    """Signed in to the host, as Sales in the North."""
    world.clock.now = datetime.now(UTC)
    shop = request.getfixturevalue("shop")
    monkeypatch.setattr(host_app, "time", SimpleNamespace(time=lambda: world.clock().timestamp()))
    secret = Host(shop.admin).secret
    with world.serving() as steward, serving(host_app.create_app(steward, secret, "default-tenant")) as address:
        shop.admin.request("PUT", "/api/v1/embedding", {"origins": [address]})
        with browser.new_context(base_url=address) as context:
            context.set_default_timeout(20_000)
            page, problems, urls = context.new_page(), [], []
            page.on("console", lambda line: line.type == "error" and problems.append(line.text))
            page.on("pageerror", lambda error: problems.append(str(error)))
            page.on("request", lambda sent: urls.append(sent.url))
            page.goto("/")
            page.get_by_role("button", name="Sales, North").click()
            chat = page.frame_locator("ai-chat-panel iframe")
            yield SimpleNamespace(page=page, chat=chat, shop=shop, steward=steward, address=address, problems=problems)
    assert [url for url in urls if "eyJ" in url] == []


def idle(chat):
    expect(chat.locator("#chat")).to_have_attribute("data-state", "idle")


def ask(chat, text):
    idle(chat)
    chat.get_by_role("textbox", name="Message").fill(text)
    chat.get_by_role("textbox", name="Message").press("Enter")
    expect(chat.locator(".question").last).to_contain_text(text)
    idle(chat)


def press(chat, name):
    chat.get_by_role("button", name=name, exact=True).last.click()
    idle(chat)


def test_the_drawer_through_a_question_a_chart_an_export_a_gate_and_an_undo(portal, model):
    page, chat, shop = portal.page, portal.chat, portal.shop
    launcher, box = page.get_by_role("button", name="Ask the assistant"), chat.get_by_role("textbox", name="Message")
    launcher.press("Enter")
    expect(box).to_be_focused()
    expect(chat.locator(".welcome")).to_contain_text("Hello! Ask about your customers")
    with pytest.raises(Exception, match="Access is denied"):
        box.evaluate("() => localStorage")

    model.will(call("db_aggregate", BY_STATUS), say("There."))
    ask(chat, "totals by status")
    press(chat, "Chart")
    expect(chat.locator("canvas")).to_be_visible()
    press(chat, "Export")
    with page.expect_download() as started:
        press(chat, "CSV")
    assert "250.50" in started.value.path().read_text("utf-8-sig")
    assert started.value.suggested_filename.endswith(".csv")

    model.will(call("search_customer", {}), say("Two."))
    ask(chat, "customers")
    chat.get_by_role("link", name="Nordlys").click()
    expect(page.locator("#on-screen")).to_have_text("Nordlys")
    model.will(call("update_customer", {"uuid": shop.north["uuid"], "name": "Aurora"}), say("Renamed."))
    ask(chat, "rename this customer")
    assert shop.north["uuid"] in str(model.requests[-1]["messages"][-1])
    press(chat, "Edit")
    chat.get_by_label("Name", exact=True).fill("Borealis")
    press(chat, "Approve edits")
    expect(page.locator("#changed")).to_contain_text("number 1, to customer")
    assert shop.admin.view.get("customer", shop.north["uuid"])["name"] == "Borealis"
    chat.get_by_role("link", name="Details").click()
    expect(chat.locator("#chat-notice")).to_contain_text("This app has no page for that.")
    frame = page.frames[1]
    frame.evaluate(AXE)
    assert frame.evaluate(RUN, None) == portal.problems == []

    # Each side hears only the other, and so not itself.
    page.evaluate("() => postMessage({ steward: 'close' }, '*')")
    frame.evaluate("() => postMessage({ steward: 'settings', content: { theme: 'dark' } }, '*')")

    # The token lapses, and another takes its place unseen.
    box.fill("half a thought")
    shop.world.clock.advance(hours=2)
    press(chat, "Undo")
    expect(page.locator("#changed")).to_contain_text("number 2")
    assert shop.admin.view.get("customer", shop.north["uuid"])["name"] == "Nordlys"
    expect(chat.locator("html")).to_have_attribute("data-theme", "")
    page.reload()
    expect(chat.locator(".question")).to_have_count(3)
    expect(box).to_have_value("half a thought")

    press(chat, "New conversation")
    page.reload()
    expect(chat.locator(".welcome")).to_be_visible()

    # The host's own sign-in lapses.
    page.context.clear_cookies()
    shop.world.clock.advance(hours=2)
    idle(chat)
    box.press("Enter")
    expect(chat.locator("#chat-notice")).to_contain_text("Sign in to this app again")
    expect(box).to_have_value("half a thought")
    box.press("Escape")
    expect(launcher).to_be_focused()
    assert [each for each in portal.problems if "401" not in each] == []


def test_a_custom_surface(portal, model, monkeypatch):
    page, shop = portal.page, portal.shop
    page.goto("/custom")
    said = page.get_by_role("log")

    def send(text):
        expect(page.get_by_role("button", name="Stop")).to_be_disabled()
        page.get_by_label("Question").fill(text)
        page.get_by_label("Question").press("Enter")

    renaming = call("update_customer", {"uuid": shop.north["uuid"], "name": "Aurora"})
    for button, name in (("Reject", "Nordlys"), ("Approve", "Aurora")):
        model.will(renaming, say(f"It is {name} ", "now."))
        send("rename it")
        page.get_by_role("button", name=button).click()
        expect(said).to_contain_text(f"It is {name} now.")
        assert shop.admin.view.get("customer", shop.north["uuid"])["name"] == name

    for largest in (5 * 2**20, 0):
        monkeypatch.setattr("agent.calls.LARGEST_INLINE_BYTES", largest)
        model.will(call("export_to_csv", {"query": {"entity": "customer"}}), say(f"Made, below {largest}."))
        send("export them")
        expect(said).to_contain_text(f"Made, below {largest}.")
        with page.expect_download() as started:
            said.get_by_role("link").last.click()
        assert "Aurora" in started.value.path().read_text("utf-8-sig")

    # As it is often written: the gate is answered at once, before the caller knows the session.
    model.will(call("delete_customer", {"uuid": shop.zurich["uuid"]}), say("Gone."))
    heard = page.evaluate("""async () => {
        const heard = [];
        let answered;
        const callbacks = { onConfirmation: (gate) => (answered = aiConfirmAction(gate.gate_id, null)) };
        for (const name of ["onTurnStart", "onThinking", "onToolCall", "onDone", "onError"]) {
            callbacks[name] = (...values) => heard.push([name, ...values]);
        }
        await aiChatStream("delete it", null, callbacks);
        await aiChatStream("", null, { onError: (error) => heard.push(["refused", error.status]) });
        return [...heard, ["answered", (await answered).response]];
    }""")
    session, tool_call = heard[0][1], ["onToolCall", "delete_customer", {"uuid": shop.zurich["uuid"]}, ANY]
    assert heard[:3] == [["onTurnStart", session, 1], ["onThinking", "Thinking…", 1], tool_call]
    assert heard[3:] == [["onDone", session, False], ["refused", 422], ["answered", "Gone."]]

    silence = HangUp()
    model.will(say("Let me ", silence))
    send("think hard")
    expect(said).to_contain_text("Let me")
    page.get_by_role("button", name="Stop").click()
    expect(said).to_contain_text("Stopped.")
    assert silence.seen.wait(20)
    assert [each for each in portal.problems if "422" not in each] == []


def test_inline_with_an_agent_and_a_theme_and_for_whoever_is_signed_in(portal, model):
    page, chat, admin = portal.page, portal.chat, portal.shop.admin
    settings = {"name": "Order desk", "system_prompt": "Help.", "data_scope": {"tables": ["order"]}}
    agent = admin.post("/v1/agents", settings, 201)["data"]["id"]
    assert admin.request("PATCH", f"/v1/agents/{agent}", {"status": "active"}).status_code == 200
    page.goto("/inline")
    idle(chat)
    page.locator("ai-chat-panel").evaluate(
        "(panel, agent) => Object.entries({agent, theme: 'dark', links: 'none', 'inline-greeting': '<b>Hi</b>'})"
        ".forEach((each) => panel.setAttribute(...each))",
        agent,
    )
    expect(chat.locator(".welcome h3")).to_have_text("Order desk")
    expect(chat.locator(".welcome")).to_contain_text("<b>Hi</b>")
    expect(chat.locator("body")).to_have_css("background-color", "rgb(21, 22, 26)")
    model.will(call("search_order", {}), say("Two."))
    ask(chat, "orders")
    assert "search_customer" not in model.offered()
    expect(chat.locator("td")).not_to_have_count(0)
    expect(chat.get_by_role("link")).to_have_count(0)

    def reopen():
        with page.expect_response(lambda answer: "/chat?" in answer.url and "/embed/" not in answer.url):
            page.evaluate("() => aiChatConfigure()")
        idle(chat)

    reopen()
    expect(chat.locator(".question")).to_have_count(1)
    press(chat, "New conversation")
    reopen()
    expect(chat.locator(".welcome h3")).to_have_text("Order desk")
    model.will(say("Hello."))
    ask(chat, "hello")

    page.request.post("/sign-in", form={"user": "2"})
    reopen()
    expect(chat.locator(".welcome h3")).to_have_text("Order desk")
    expect(chat.locator(".question")).to_have_count(0)
    assert portal.problems == []


def test_another_origin_can_neither_call_nor_frame(portal):
    page = portal.page
    page.goto(portal.address.replace("localhost", "127.0.0.1"))
    page.get_by_role("button", name="Sales, North").click()
    page.get_by_role("button", name="Ask the assistant").click()
    expect(page.get_by_role("dialog")).to_contain_text("does not allow the origin http://127.0.0.1")
    expect(page.locator("iframe")).to_have_count(0)
    with page.expect_console_message(lambda line: "frame-ancestors" in line.text):
        source = f"{portal.steward}/embed/frame?origin={portal.address}"
        page.evaluate("src => document.body.append(Object.assign(document.createElement('iframe'), {src}))", source)
