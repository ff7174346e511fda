import copy
import re

import pytest

from records.query import Query
from tests.blueprints.pages.visiting import Chat, rows, words
from tests.support.model import call, refuse, say
from tests.support.shop import DOCUMENT


@pytest.fixture
def chat(shop, model):
    return Chat(shop.admin)


def close_ticket(shop):
    return call("update_ticket", {"uuid": shop.tickets[0]["uuid"], "status": "closed"})


def statuses(shop):
    return [ticket["status"] for ticket in shop.admin.view.run(Query("ticket")).items]


def test_a_result_states_its_reading_and_the_true_total(shop, model, chat):
    shop.admin.create("order", *({"number": number} for number in range(5, 1239)))
    model.will(
        call("search_order", {"filters": {"status": "open"}}), call("search_ticket", {"limit": 0}), say("There.")
    )
    for html in (chat.send("open orders"), chat.reloaded()):
        assert "Orders where status is open 50 of 1,237" in words(html)
        assert "Tickets 3" in words(html)
        assert len(rows(html)) == 50


def test_a_receipt_comes_from_the_write_and_not_from_the_words(model, chat):
    model.will(say("Done, I created it."), call("create_ticket", {"subject": "Leak"}), say("I did nothing."))
    claimed = chat.send("add a ticket")
    assert "data-change" not in claimed
    assert "No records were read or changed." in claimed
    assert "Created ticket Leak" in words(chat.send("really add it"))
    assert chat.reloaded().count("data-change") == 1


def test_failures_are_shown_and_kept(model, chat):
    model.will(call("search_order", {"filters": {"colour": "red"}}), call("no_such_tool", {}), refuse(401))
    for html in (chat.send("red orders"), chat.reloaded()):
        assert 'Could not search orders order has no field "colour"' in words(html)
        assert "A step did not run" in html
        assert "notice-danger" in html


def test_a_card_shows_labels_titles_and_empty_values(shop, model, chat):
    edits = {"customer_uuid": shop.south["uuid"], "due": None, "total": 1200}
    model.will(call("update_order", {"uuid": shop.orders[0]["uuid"], **edits}))
    for html in (chat.send("move order 1"), chat.reloaded()):
        assert "Update order 1 Customer Nordlys → Solana Due 30 Jun 2026 → empty Total 10.00 → 1,200.00" in words(html)


def test_a_card_names_ignored_fields_and_no_hidden_one(shop, model):
    chat, uuid = Chat(shop.member), shop.tickets[0]["uuid"]
    model.will(
        call("update_ticket", {"uuid": uuid, "status": "closed", "fine": 0}), call("delete_ticket", {"uuid": uuid})
    )
    assert "Read-only, so left out: Fine" in words(chat.send("close it and waive the fine"))
    deletion = words(chat.send("no, delete it"))
    assert "Delete ticket Printer jam Status open Owner username member@example.com" in deletion
    assert "third time" not in deletion


def test_a_card_for_many_records_shows_the_count_and_every_new_value(shop, model, chat):
    shop.admin.create("ticket", *({"subject": f"Bulk {n}", "fine": 1, "status": "closed"} for n in range(27)))
    shop.admin.create("ticket", {"subject": "Bulk last", "fine": 1})
    model.will(call("update_ticket", {"filters": {"fine": 1}, "fine": 2, "status": "closed"}))
    html = chat.send("close them")
    assert "Update 28 tickets where fine is 1 Fine → 2.00 Status → closed in 1 ticket" in words(html)
    assert rows(html)[0] == ["Bulk 0", "1.00 → 2.00", "unchanged"]
    assert (len(rows(html)), "1–25 of 28" in html) == (25, True)
    next_page = f"/chat/gates/rows?session_id={chat.session_id}&gate_id={chat.gate_id}&page=2"
    assert rows(chat.client.get(next_page).text)[2:] == [["Bulk last", "1.00 → 2.00", "open → closed"]]
    assert Chat(shop.member).client.get(next_page).status_code == 404
    shop.world.apply({"policies": [{"role": "domain_admin", "rules": [{"entity": "ticket"}]}]})
    assert chat.client.get(next_page).status_code == 403


def test_no_field_of_the_form_skips_the_gate(shop, model, chat):
    model.will(close_ticket(shop))
    assert "Needs your approval" in chat.send("close it", mode="single", gated="false")
    assert statuses(shop)[0] == "open"


def test_a_late_approval_shows_as_expired(shop, model, chat):
    model.will(close_ticket(shop))
    chat.send("close it")
    shop.world.clock.advance(minutes=6)
    for html in (chat.decide(True), chat.reloaded()):
        assert "Expired Nothing was changed." in words(html)
    assert statuses(shop)[0] == "open"


def test_a_card_is_replaced_when_the_record_changed_meanwhile(shop, model, chat):
    uuid = shop.tickets[1]["uuid"]
    model.will(call("update_ticket", {"uuid": uuid, "fine": 9}))
    chat.send("fine 9")
    shop.admin.invoke("update_ticket", uuid=uuid, fine=7)
    for html in (chat.decide(True), chat.reloaded()):
        assert "Replaced A record changed after this was shown" in words(html)
        assert "Fine 7.00 → 9.00" in words(html)
    assert "Needs your approval" in words(html)


def test_a_card_fails_when_its_record_is_gone(shop, model, chat):
    model.will(close_ticket(shop), say("It is gone."))
    chat.send("close it")
    shop.admin.invoke("delete_ticket", uuid=shop.tickets[0]["uuid"])
    for html in (chat.decide(True), chat.reloaded()):
        assert "Failed This was no longer possible." in words(html)
        assert "data-change" not in html


def test_a_newer_message_does_not_call_an_approved_card_expired(shop, model, chat):
    model.will(close_ticket(shop), say("Closed."), say("Hello."))
    chat.send("close it")
    chat.decide(True)
    from_old_tab = chat.send("hello", waiting_gate=chat.gate_id)
    assert ("Approved" in from_old_tab, "Expired" in from_old_tab) == (True, False)


def test_a_conversation_is_its_owners_alone(shop, model, chat):
    model.will(close_ticket(shop))
    chat.send("close it")
    other = Chat(shop.member)
    other.gate_id = chat.gate_id
    other.decide(True, status=404)
    other.send("hello", status=404)
    assert other.client.get("/chat?session_id=talk").status_code == 404
    assert other.client.post("/chat/stop", data={"session_id": "talk"}).status_code == 404
    assert "close it" not in other.reloaded()
    assert statuses(shop)[0] == "open"


def test_narrowed_access_withholds_old_results_and_cards(shop, model):
    chat = Chat(shop.sales)
    model.will(call("search_order", {}), call("update_order", {"uuid": shop.orders[1]["uuid"], "total": 1}), say("No."))
    assert "250.50" in chat.send("cut the price")
    narrower = copy.deepcopy(DOCUMENT)
    narrower["policies"][0]["rules"][1]["hidden_fields"].append("total")
    shop.world.apply(narrower)
    assert "250.50" not in chat.reloaded() + chat.decide(True) + chat.decide(True) + chat.reloaded()


def test_markdown_loads_nothing_and_styles_nothing(model, chat):
    model.will(say("**Bold** ![x](/pixel.png) <img src=/x> [go](javascript:alert(1))\n\n| n |\n|--:|\n| 1 |"))
    for html in (chat.send("hello"), chat.reloaded()):
        assert "<strong>Bold</strong>" in html
        assert '<td class="align-right">1</td>' in html
        assert not re.search(r'<img|style=|href="javascript', html)


def test_a_stream_grows_in_step_with_the_reply(model, chat):
    model.will(say(*["A **few** more words. "] * 200), say(*["A **few** more words. "] * 2000))
    short, long = chat.send("a little"), chat.send("ten times that")
    assert len(long) < 12 * len(short)


def test_a_field_hidden_during_a_turn_is_not_shown_as_a_title(shop, model, monkeypatch):
    monkeypatch.setattr("agent.listening.TICK_SECONDS", 60)

    def hide_then_search(request):
        document = copy.deepcopy(DOCUMENT)
        document["policies"][0]["rules"][0]["hidden_fields"] = ["name"]
        shop.world.apply(document)
        return call("search_order", {})

    model.will(hide_then_search, call("search_order", {}), say("There."))
    html = Chat(shop.sales).send("orders")
    assert "Nordlys" not in html
    assert len(rows(html)) == 2
