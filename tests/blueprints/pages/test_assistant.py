import re
from html import unescape

import pytest
from sqlalchemy import delete

from app import Settings, SettingsError
from models.conversations import StoredMessage
from tests.blueprints.pages.managing import value_of
from tests.blueprints.pages.visiting import Chat, signed_in, words
from tests.support.model import call, refuse, say


def listed(html):
    return [unescape(each) for each in re.findall(r"<bdi>(.*?)</bdi>", html)]


@pytest.mark.both_databases
def test_conversations_are_paged_searched_and_their_owners_alone(shop, monkeypatch):
    monkeypatch.setattr("blueprints.pages.assistant._PAGE", 2)
    texts = ["open tickets", "ΟΔΟΣ 100%", "東京の注文", "all orders", "all customers"]
    for number, text in enumerate(texts):
        Chat(shop.admin, f"talk-{number}").send(text)
    Chat(shop.admin, "talk-0").send("only those about the Straße")
    shop.admin.chat("through the API")
    client, other = signed_in(shop.admin), signed_in(shop.member)
    pages = [client.get("/chat/conversations").text]
    while older := re.search(r'hx-get="(.*?)"', pages[-1]):
        pages.append(client.get(unescape(older[1])).text)
    assert (listed("".join(pages)), len(pages), "".join(pages).count("<h3>")) == (texts[::-1], 3, 1)

    def found(search, by=client):
        return listed(by.get("/chat/conversations", query_string={"q": search}).text)

    renaming = {"session_id": "talk-3", "title": " Été  2026 "}
    assert client.post("/chat/conversations/rename", data=renaming | {"title": " "}).status_code == 422
    assert client.post("/chat/conversations/rename", data=renaming).status_code == 204
    assert [found(each) for each in ("οδος", "%", "注文", "ÉTÉ orders", "STRASSE tickets", "Nordlys")] == [
        [texts[1]], [texts[1]], [texts[2]], ["Été 2026"], [texts[0]], []
    ]  # fmt: skip
    assert "about the Straße" in client.get("/chat/conversations?q=strasse").text
    assert found("", other) == []
    for action in ("rename", "delete"):
        assert other.post(f"/chat/conversations/{action}", data=renaming).status_code == 404
    assert [each.get("/assistant/talk-3").status_code for each in (client, other)] == [200, 404]
    client.post("/chat/conversations/delete", data=renaming)
    assert (found("orders"), client.get("/assistant/talk-3").status_code) == ([], 404)


def test_a_retry_asks_about_the_same_record_and_never_after_a_write(shop, model):
    chat, uuid = Chat(shop.admin), shop.tickets[0]["uuid"]
    leak, closing = call("create_ticket", {"subject": "Leak"}), call("delete_ticket", {"uuid": uuid})
    model.will(refuse(401), leak, closing, refuse(401), say("Hello."))
    assert 'name="retry" value="1"' in chat.send("replace this", about_entity="ticket", about_record=uuid)
    chat.send("", retry=1, about_entity="order")
    assert f"uuid {uuid}]" in model.requests[1]["messages"][-1]["content"]
    assert 'name="retry" value="2"' not in chat.decide(False) + chat.reloaded()
    assert "already saved a change" in chat.send("", 409, retry=2)
    assert "has gone on" in chat.send("", 409, retry=1)

    chat.send("hello", context='{"page": "/basket"}')
    assert "/basket" in model.requests[-1]["messages"][-1]["content"]
    with shop.world.database.write() as session:
        session.execute(delete(StoredMessage).filter_by(turn=3, role="assistant"))
    assert words(chat.reloaded()).endswith("hello The server stopped before this was answered. Retry")


def test_a_time_zone_follows_the_browser_until_one_is_chosen(shop):
    client = signed_in(shop.sales)

    def zone_in(browser):
        client.set_cookie("steward_zone", browser)
        page = client.get("/account").text
        assert f"is now {shop.sales.principal.timezone.key}." in page
        return shop.sales.principal.timezone.key, value_of(page, 'name="timezone"')

    assert zone_in("Asia/Tokyo") == zone_in("Mars/Olympus") == ("Asia/Tokyo", "")
    client.post("/account", data={"timezone": "UTC"})
    assert zone_in("Europe/Paris") == ("UTC", "UTC")
    client.post("/account", data={"timezone": ""})
    assert zone_in("Europe/Paris") == ("Europe/Paris", "")


def test_a_setting_turns_the_floating_button_off(shop):
    assert "Ask Steward" in signed_in(shop.admin).get("/records/order").text
    shop.world.app.config["CHAT_BUTTON"] = Settings.from_environment({"STEWARD_CHAT_BUTTON": "off"}).chat_button
    assert "Ask Steward" not in signed_in(shop.admin).get("/records/order").text
    with pytest.raises(SettingsError, match="on or off"):
        Settings.from_environment({"STEWARD_CHAT_BUTTON": "maybe"})
