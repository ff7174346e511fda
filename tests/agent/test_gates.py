from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from decimal import Decimal

import pytest
from sqlalchemy import func, select, update

from models.journal import JournalEntry
from models.tenancy import User
from tests.support.model import call, calls, say
from tests.support.shop import DOCUMENT
from tests.support.world import World

pytestmark = pytest.mark.both_databases


def statuses(shop):
    return [ticket["status"] for ticket in shop.admin.invoke("search_ticket")["items"]]


def writes(shop, operation):
    with shop.world.database.read() as session:
        return session.scalar(select(func.count(JournalEntry.id)).filter_by(operation=operation))


def closing_of(ticket):
    return "update_ticket", {"uuid": ticket["uuid"], "status": "closed"}


@pytest.fixture
def waiting(shop, model):
    """The member has asked to close the first ticket."""
    model.will(call(*closing_of(shop.tickets[0])))
    return shop.member.chat("close the printer ticket")


def test_an_update_waits_and_shows_what_it_would_do(shop, waiting):
    gate = waiting["confirmation"]
    assert gate["prompt"] == 'Update ticket "Printer jam": status open → closed?'
    assert gate["gate_id"] in waiting["response"]
    assert gate["expires_at"] == "2026-07-15T12:05:00Z"
    assert [(each["before"], each["after"]) for each in gate["affected_records"]] == [
        ({"status": "open"}, {"status": "closed"})
    ]
    assert statuses(shop) == ["open", "open", "open"]
    assert writes(shop, "update") == 0


def test_approval_writes_once_and_resumes_the_turn(shop, model, waiting):
    model.will(say("Closed."))
    resumed = shop.member.confirm(waiting)
    assert (resumed["status"], resumed["response"], resumed["turn_number"]) == ("completed", "Closed.", 1)
    assert resumed["tool_calls"][0]["result"]["change_id"] == model.results()[0]["change_id"]
    assert shop.member.confirm(waiting)["status"] == "already_resolved"
    assert shop.member.confirm(waiting, approved=False)["status"] == "already_resolved"
    assert statuses(shop) == ["closed", "open", "open"]
    assert writes(shop, "update") == 1


def test_rejection_writes_nothing_and_the_model_gets_the_note(shop, model, waiting):
    model.will(say("Left open."), say("Hello."))
    assert shop.member.confirm(waiting, approved=False, user_message="not yet")["status"] == "completed"
    assert model.results()[0]["user_note"] == "not yet"
    assert statuses(shop) == ["open", "open", "open"]
    assert shop.member.chat("hi", session_id=waiting["session_id"])["response"] == "Hello."


def test_simultaneous_approvals_on_two_workers_write_once(shop, model, waiting):
    model.will(say("Closed."))
    gate = {"session_id": waiting["session_id"], "gate_id": waiting["confirmation"]["gate_id"], "approved": True}
    headers = {"Authorization": f"Bearer {shop.member.token}"}
    with closing(World(shop.world.settings, shop.world.clock)) as second, ThreadPoolExecutor(10) as pool:
        answers = pool.map(
            lambda world: world.app.test_client().post("/ai/v1/loop/confirm", json=gate, headers=headers).json,
            [shop.world, second] * 5,
        )
        assert sorted(answer["status"] for answer in answers) == ["already_resolved"] * 9 + ["completed"]
    assert writes(shop, "update") == 1


def test_a_gate_expires_after_five_minutes(shop, model, waiting):
    shop.world.clock.advance(minutes=5)
    assert shop.member.confirm(waiting)["status"] == "expired"
    assert statuses(shop) == ["open", "open", "open"]
    model.will(say("Hello."))
    assert shop.member.chat("hi", session_id=waiting["session_id"])["error"] is None


def test_a_newer_message_replaces_the_gate(shop, model, waiting):
    model.will(say("Never mind, then."))
    shop.member.chat("forget it", session_id=waiting["session_id"])
    assert model.results()[0]["success"] is False
    assert shop.member.confirm(waiting)["status"] == "expired"
    assert statuses(shop) == ["open", "open", "open"]


def test_a_record_changed_meanwhile_gets_a_fresh_gate(shop, model, waiting):
    shop.admin.invoke("update_ticket", uuid=shop.tickets[0]["uuid"], subject="Printer on fire")
    again = shop.member.confirm(waiting)
    assert again["status"] == "waiting_confirmation"
    assert again["confirmation"]["gate_id"] != waiting["confirmation"]["gate_id"]
    assert "Printer on fire" in again["confirmation"]["prompt"]
    assert statuses(shop) == ["open", "open", "open"]
    assert shop.member.confirm(waiting)["status"] == "already_resolved"
    model.will(say("Closed."))
    assert shop.member.confirm(again)["status"] == "completed"
    assert statuses(shop) == ["closed", "open", "open"]


@pytest.mark.parametrize("loss", ["role", "policy", "record"])
def test_what_is_lost_while_a_gate_waits_is_lost_to_it(shop, model, waiting, loss):
    if loss == "role":
        with shop.world.database.write() as session:
            session.execute(update(User).filter_by(id=shop.member.user_id).values(role="sales"))
    elif loss == "policy":
        shop.world.apply({"policies": [{"role": "member", "rules": [{"entity": "ticket"}]}]})
    else:
        shop.admin.invoke("update_ticket", uuid=shop.tickets[0]["uuid"], owner_username="other@example.com")
    model.will(say("That was refused."))
    assert shop.member.confirm(waiting)["tool_calls"][0]["result"]["success"] is False
    assert statuses(shop) == ["open", "open", "open"]


def test_no_one_else_can_answer_a_gate(shop, waiting):
    assert shop.admin.confirm(waiting, status=404)["error"] == "not_found"
    unknown = {"session_id": waiting["session_id"], "confirmation": {"gate_id": "gate_none"}}
    assert "gate_none" in shop.member.confirm(unknown, status=404)["message"]
    assert statuses(shop) == ["open", "open", "open"]


def test_edits_are_checked_like_any_write_and_a_bad_one_leaves_the_gate_waiting(shop, model, waiting):
    for edits in ({"status": "lost"}, {"staff_note": "x"}, {"owner_username": "other@example.com"}):
        assert "still waiting" in shop.member.confirm(waiting, modified_arguments=edits, status=422)["message"]
    model.will(say("Renamed."))
    shop.member.confirm(waiting, modified_arguments={"subject": "Paper jam"})
    ticket = shop.admin.invoke("get_ticket", uuid=shop.tickets[0]["uuid"])["items"][0]
    assert (ticket["subject"], ticket["status"]) == ("Paper jam", "open")
    assert model.results()[0]["edited_by_user"]["subject"] == "Paper jam"


def test_edits_that_name_another_record_are_shown_first(shop, waiting):
    again = shop.member.confirm(waiting, modified_arguments=closing_of(shop.tickets[1])[1])
    assert (again["status"], statuses(shop)) == ("waiting_confirmation", ["open", "open", "open"])
    assert "Lost badge" in again["confirmation"]["prompt"]


def test_each_call_of_one_reply_has_its_own_gate(shop, model):
    model.will(calls(closing_of(shop.tickets[0]), ("search_ticket", {}), closing_of(shop.tickets[1])), say("Done."))
    second = shop.member.confirm(shop.member.chat("close both"))
    assert [each["name"] for each in second["tool_calls"]] == ["update_ticket", "search_ticket"]
    assert shop.member.confirm(second, approved=False)["status"] == "completed"
    assert statuses(shop) == ["closed", "open", "open"]


def test_a_change_by_filter_touches_only_the_records_shown(shop, model):
    model.will(call("update_order", {"filters": {"total": {"lt": 100}}, "total": {"multiply": 1.05}}), say("Done."))
    reply = shop.admin.chat("raise the small ones by 5%")
    assert reply["confirmation"]["prompt"] == "Update 2 orders where total is under 100: total → +5% each?"
    shop.admin.create("order", {"number": 5, "total": 1})
    assert shop.admin.confirm(reply)["status"] == "completed"
    totals = [order["total"] for order in shop.admin.invoke("search_order")["items"]]
    assert totals == [Decimal("10.50"), Decimal("250.50"), Decimal("104.99"), None, Decimal("1.00")]


def test_a_note_on_a_change_to_several_records_writes_nothing(shop, model):
    narrowed = {"filters": {"subject": {"contains": "badge"}}, "status": "closed"}
    model.will(call("update_ticket", {"filters": {}, "status": "closed"}), call("update_ticket", narrowed))
    again = shop.member.confirm(shop.member.chat("close them all"), user_message="only the badge")
    assert (again["status"], statuses(shop)) == ("waiting_confirmation", ["open", "open", "open"])
    assert len(again["confirmation"]["affected_records"]) == 1


def test_a_delete_shows_no_hidden_field(shop, model):
    model.will(call("delete_ticket", {"uuid": shop.tickets[0]["uuid"]}), say("Gone."))
    reply = shop.member.chat("delete it")
    resumed = shop.member.confirm(reply)
    assert "third time" not in str([reply, resumed, model.requests])
    assert len(statuses(shop)) == 2


def test_a_change_that_cannot_succeed_opens_no_gate(shop, model):
    model.will(call("delete_customer", {"uuid": shop.north["uuid"]}), say("It has orders."))
    reply = shop.admin.chat("delete Nordlys")
    assert reply["confirmation"] is None
    assert "2 orders" in reply["tool_calls"][0]["result"]["error"]


def test_single_mode_writes_one_record_with_no_gate_but_never_by_filter(shop, model):
    model.will(calls(closing_of(shop.tickets[0]), ("delete_ticket", {"filters": {}})), say("Done."))
    reply = shop.member.chat("go", mode="single")
    assert [each["result"]["success"] for each in reply["tool_calls"]] == [True, False]
    assert statuses(shop) == ["closed", "open", "open"]


@pytest.mark.parametrize(("field", "word"), [("placed_at", "now"), ("due", "today")])
def test_now_and_today_mean_when_the_gate_was_shown(shop, model, field, word):
    shop.world.clock.advance(minutes=-12 * 60 - 1)
    model.will(call("update_order", {"uuid": shop.orders[0]["uuid"], field: word}), say("Done."))
    reply = shop.admin.chat("stamp it")
    shop.world.clock.advance(minutes=2)
    resumed = shop.admin.confirm(reply)
    [order] = resumed["tool_calls"][0]["result"]["items"]
    assert order[field] == {"now": "2026-07-14T23:59:00Z", "today": "2026-07-14"}[word]
    assert order["updated_at"] == "2026-07-15T00:01:00Z"


def test_a_change_sent_back_with_a_note_returns_with_its_edits_whatever_the_model_says(shop, model):
    model.will(call("update_order", {"filters": {}, "due": "2026-09-01"}), say("Done, thanks!"), say("Saved."))
    again = shop.admin.confirm(
        shop.admin.chat("move them"), user_message="thanks", modified_arguments={"due": "2026-12-24"}
    )
    assert (again["status"], writes(shop, "update")) == ("waiting_confirmation", 0)
    assert again["confirmation"]["prompt"] == "Update 4 orders: due → 24 Dec 2026?"
    assert shop.admin.confirm(again)["status"] == "completed"
    assert writes(shop, "update") == 1


@pytest.mark.parametrize("approved", [True, False])
def test_nothing_proposed_under_wider_access_runs_once_it_has_narrowed(shop, model, approved):
    model.will(calls(closing_of(shop.tickets[0]), ("create_ticket", {"subject": "The fine was 5.00"})), say("No."))
    reply = shop.member.chat("close and copy")
    rule = DOCUMENT["policies"][1]["rules"][0] | {"hidden_fields": ["staff_note", "fine"]}
    shop.world.apply({"policies": [{"role": "member", "rules": [rule]}]})
    resumed = shop.member.confirm(reply, approved)
    assert [each["result"]["success"] for each in resumed["tool_calls"]] == [False, False]
    assert "5.00" not in str([resumed, model.requests[-1]])
    assert statuses(shop) == ["open", "open", "open"]
