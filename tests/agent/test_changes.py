"""What follows an answer to a gate: receipts, repeats, undo in a turn, and writing once across processes."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from decimal import Decimal

import httpx2
import pytest
from sqlalchemy import select

from models.journal import JournalEntry
from tests.records.documents import column, tool_names
from tests.support.commands import running
from tests.support.model import call, calls, say
from tests.support.shop import open_shop


def setting(record, **values):
    return "update_ticket", {"uuid": record["uuid"], **values}


def journal(shop):
    with shop.world.database.read() as session:
        return session.scalars(select(JournalEntry).filter(JournalEntry.channel != "test").order_by("id")).all()


def test_a_reply_lists_what_was_written_whatever_the_model_says(shop, model):
    model.will(say("Done, I created it."), call("create_ticket", {"subject": "Chair"}), say("I could not."))
    assert shop.member.chat("add a ticket")["changes"] == []
    [receipt] = shop.member.chat("add a ticket")["changes"]
    assert (receipt["summary"], receipt["change_id"]) == ('Created ticket "Chair"', journal(shop)[0].uuid)


@pytest.mark.parametrize("by_filter", [False, True])
def test_an_edit_stands_against_a_model_that_proposes_its_own_value_again(shop, model, by_filter):
    again = ("update_ticket", {"filters": {"subject": "lost badge"}, "fine": "20.00"})
    proposal = setting(shop.tickets[1], fine=20)
    model.will(call(*proposal), call(*(again if by_filter else proposal)), say("Done."))
    resumed = shop.admin.confirm(shop.admin.chat("fine it 20"), modified_arguments={"fine": 15})
    assert (resumed["status"], resumed["confirmation"]) == ("completed", None)
    assert model.results()[0]["edited_by_user"]["fine"] == 15
    assert "their values stand" in model.results()[1]["error"]
    assert (column(shop.admin, "ticket", "fine"), len(journal(shop))) == ([None, 15, None], 1)


def test_after_an_edit_other_fields_and_later_turns_still_get_their_cards(shop, model):
    ticket = shop.tickets[1]
    model.will(
        call(*setting(ticket, fine=20)), call(*setting(ticket, status="closed")), call(*setting(ticket, fine=20))
    )
    resumed = shop.admin.confirm(shop.admin.chat("fine and close it"), modified_arguments={"fine": 15})
    assert "closed" in resumed["confirmation"]["prompt"]
    assert "20.00" in shop.admin.chat("no, 20", session_id=resumed["session_id"])["confirmation"]["prompt"]


@pytest.mark.parametrize("approved", [True, False])
def test_a_model_that_repeats_an_answered_call_gets_no_second_card(shop, model, approved):
    raising = call(*setting(shop.tickets[1], fine={"add": 1}))
    model.will(raising, raising, say("Done."))
    assert shop.admin.confirm(shop.admin.chat("add one"), approved)["status"] == "completed"
    assert column(shop.admin, "ticket", "fine")[1] == 5 + approved


def test_a_relative_change_is_known_again_however_it_is_spelled(shop, model):
    respelled = {"filters": {"subject": "lost badge"}, "fine": {"add": "10.0"}}
    model.will(call(*setting(shop.tickets[1], fine={"add": 10})), call("update_ticket", respelled), say("Done."))
    assert shop.admin.confirm(shop.admin.chat("add ten"))["status"] == "completed"


def test_a_create_is_made_again_only_within_one_reply_or_in_a_later_turn(shop, model):
    chair = ("create_ticket", {"subject": "Chair"})
    model.will(calls(chair, chair), call(*chair), say("Made."), call(*chair), say("Made."))
    reply = shop.member.chat("add two")
    assert [each["result"]["success"] for each in reply["tool_calls"]] == [True, True, False]
    assert len(shop.member.chat("one more", session_id=reply["session_id"])["changes"]) == 1


@pytest.mark.parametrize("note", ["", "No, stop."])
def test_a_note_on_a_rejection_holds_back_a_create_that_was_queued_behind_it(shop, model, note):
    model.will(
        calls(("delete_ticket", {"uuid": shop.tickets[0]["uuid"]}), ("create_ticket", {"subject": "New"})), say("So.")
    )
    assert len(shop.member.confirm(shop.member.chat("replace it"), False, user_message=note)["changes"]) == (not note)


def test_the_journal_keeps_notes_and_marks_edits(shop, model):
    model.will(call(*setting(shop.tickets[1], fine=20)), call(*setting(shop.tickets[1], fine=10)), say("Done."))
    again = shop.admin.confirm(shop.admin.chat("fine it 20"), approved=False, user_message="make it 10")
    shop.admin.confirm(again, modified_arguments={"fine": 11})
    assert journal(shop)[0].request == "fine it 20\nmake it 10\n(approved with edits)"


def test_a_note_on_a_rejection_may_ask_for_a_part(shop, model):
    model.will(call("update_ticket", {"filters": {}, "fine": 1}), call(*setting(shop.tickets[0], fine=1)))
    again = shop.admin.confirm(shop.admin.chat("fine all"), approved=False, user_message="only the printer")
    assert len(again["confirmation"]["affected_records"]) == 1


def test_edits_are_not_written_while_any_record_shown_has_changed_and_survive_the_fresh_gate(shop, model):
    model.will(call("update_ticket", {"filters": {"status": "open"}, "fine": 9}), say("Done."))
    reply = shop.admin.chat("fine the open ones")
    shop.member.invoke("update_ticket", uuid=shop.tickets[0]["uuid"], status="closed")
    again = shop.admin.confirm(reply, modified_arguments={"fine": 8})
    assert (again["status"], again["changes"]) == ("waiting_confirmation", [])
    assert shop.admin.confirm(again)["tool_calls"][0]["result"]["edited_by_user"]["fine"] == 8
    assert column(shop.admin, "ticket", "fine") == [None, 8, 8]


def test_undo_waits_at_a_gate_and_each_one_goes_further_back(shop, model):
    model.will(call("create_ticket", {"subject": "A"}), call("create_ticket", {"subject": "B"}), say("Made."))
    session = {"session_id": shop.member.chat("add two")["session_id"]}
    for subject, left in (("B", 3), ("A", 2)):
        model.will(call("undo_change", {}), say("Undone."))
        reply = shop.member.chat("undo that", **session)
        assert reply["confirmation"]["prompt"] == f'Undo: delete ticket "{subject}"?'
        assert len(column(shop.member, "ticket", "uuid")) == left + 1
        assert shop.member.confirm(reply)["changes"][0]["summary"] == f'Undone: deleted ticket "{subject}"'
        assert len(column(shop.member, "ticket", "uuid")) == left
    model.will(call("undo_change", {}), say("Nothing left."))
    assert "undone already" in shop.member.chat("undo", **session)["tool_calls"][0]["result"]["error"]


def test_undo_is_offered_to_writers_in_a_turn_alone_and_never_runs_without_a_gate(shop, model):
    made = shop.member.invoke("delete_ticket", uuid=shop.tickets[0]["uuid"])["change_id"]
    assert "undo_change" not in tool_names(shop.member)
    shop.member.post("/ai/v1/tools/undo_change/invoke", {"arguments": {"change_id": made}}, status=404)
    model.will(calls(("undo_change", {"change_id": made}), ("undo_change", {})), say("No."))
    results = [each["result"] for each in shop.member.chat("undo", mode="single")["tool_calls"]]
    assert ["needs approval" in each["error"] for each in results] == [True, True]
    assert "undo_change" in [each["function"]["name"] for each in model.requests[0]["tools"]]


def test_an_undo_that_waits_is_dropped_if_the_button_or_a_colleague_came_first(shop, model):
    model.will(
        call("create_ticket", {"subject": "A"}), call("create_ticket", {"subject": "B"}), call("undo_change", {})
    )
    reply = shop.member.chat("add two and take one back")
    shop.member.post(f"/ai/v1/changes/{reply['changes'][1]['change_id']}/undo")
    model.will(say("It was gone."))
    resumed = shop.member.confirm(reply)
    assert (resumed["status"], resumed["changes"]) == ("completed", [])
    assert [each.get("undone") for each in model.results()[:2]] == [None, True]
    assert column(shop.member, "ticket", "subject")[-1] == "A"


def test_the_journal_keeps_the_whole_request_that_led_to_a_change(shop, model):
    model.will(say("Hello."), say("Which one?"), call(*setting(shop.tickets[0], status="closed")), say("Closed. More?"))
    session = {"session_id": shop.member.chat("hi")["session_id"]}
    shop.member.chat("close my ticket", **session)
    shop.member.confirm(shop.member.chat("the printer", **session))
    model.will(call("create_ticket", {"subject": "Chair"}), say("Made."))
    shop.member.chat("add one", **session)
    requests = [(each.channel, each.request) for each in journal(shop)]
    assert requests == [("api", "close my ticket\nthe printer"), ("api", "add one")]


@pytest.mark.both_databases
def test_twenty_approvals_on_two_processes_after_a_restart_write_once(world, database_url):
    world.clock.now = datetime.now(UTC)
    shop, settings = open_shop(world), {"STEWARD_DATABASE_URL": database_url or ""}
    serve, headers = (world.settings.home, "serve", "--workers", "1"), {"Authorization": f"Bearer {shop.admin.token}"}

    def post(address, path, body=None):
        return httpx2.post(f"{address}/ai/v1/{path}", json=body, headers=headers, timeout=60)

    with running(*serve, **settings) as (address, _):
        reply = post(address, "chat", {"message": "raise the total of all orders by 10%"}).json()
    gate = {"session_id": reply["session_id"], "gate_id": reply["confirmation"]["gate_id"], "approved": True}
    with (
        running(*serve, **settings) as (one, _),
        running(*serve, **settings) as (two, _),
        ThreadPoolExecutor(20) as pool,
    ):
        answers = pool.map(lambda address: post(address, "loop/confirm", gate).json()["status"], [one, two] * 10)
        assert Counter(answers) == {"completed": 1, "already_resolved": 19}
        assert column(shop.admin, "order", "total")[:2] == [11, Decimal("275.55")]
        [entry] = journal(shop)
        undos = pool.map(lambda address: post(address, f"changes/{entry.uuid}/undo").status_code, [one, two] * 10)
        assert Counter(undos) == {200: 1, 409: 19}
    assert column(shop.admin, "order", "total")[:2] == [10, Decimal("250.50")]
