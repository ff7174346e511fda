import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import update

from agent import capacity, conversations, runner
from agent.events import Done, Paused, Thinking, ToolCalled, ToolFinished, TurnStarted
from agent.providers.base import Text
from agent.replay import replay
from agent.tools.shared import SHARED
from models.tenancy import User
from tests.support.model import call, calls, say
from tests.support.world import World

pytestmark = pytest.mark.both_databases


@pytest.fixture
def silence():
    """The model says nothing more until this is set."""
    event = threading.Event()
    yield event
    event.set()


def until(stream, kind):
    return next(event for event in stream if event["type"] == kind)


def replayed(person, session_id):
    view = person.view
    with person.world.database.read() as session:
        return replay(session, conversations.own_conversation(session, view.principal, session_id), view).events


def change_user(person, **values):
    with person.world.database.write() as session:
        session.execute(update(User).filter_by(id=person.user_id).values(**values))


def test_a_call_runs_with_the_askers_rights_and_its_result_goes_back(shop, model):
    model.will(call("search_order", {"sort": [{"field": "total", "order": "desc"}]}), say("You have ", "two."))
    reply = shop.sales.chat("my orders")
    assert reply["response"] == reply["content"] == "You have two."
    assert [order["number"] for order in reply["tool_calls"][0]["result"]["items"]] == [2, 1]
    assert reply["usage"] == {"input_tokens": 200, "output_tokens": 20, "total_tokens": 220}
    assert model.results()[0]["total"] == 2
    assert "cost" not in str(model.requests)


def test_a_stream_carries_the_same_turn_as_events(shop, model):
    model.will(call("create_ticket", {"subject": "Flat tyre"}), say("Saved", "."))
    events = list(shop.member.stream("add a ticket"))
    kinds = ["turn_start", "thinking", "tool_call", "tool_result", "thinking", "content", "content", "done"]
    assert [event["type"] for event in events] == kinds
    assert events[2]["tool_call_id"] == events[3]["tool_call_id"]
    assert events[3]["success"] is True
    assert events[3]["result"]["items"][0]["owner_username"] == "member@example.com"
    assert events[0]["session_id"] == events[-1]["session_id"]
    assert [event["type"] for event in events if {"text", "content"} & event.keys()] == ["content", "content"]


def test_a_stream_that_pauses_ends_with_the_confirmation(shop, model):
    model.will(call("delete_ticket", {"uuid": shop.tickets[0]["uuid"]}))
    first, *_, last = shop.member.stream("delete it")
    assert (last["type"], last["session_id"]) == ("confirmation", first["session_id"])
    assert last["prompt_message"] == 'Delete ticket "Printer jam"?'


def test_a_session_remembers_on_any_worker_and_belongs_to_one_user(shop, model):
    model.will(say("One."), say("Two."))
    shop.member.chat("first", session_id="chosen by the client")
    with closing(World(shop.world.settings, shop.world.clock)) as other:
        shop.member.world = other
        assert next(shop.member.stream("second", session_id="chosen by the client"))["turn_number"] == 2
        shop.member.chat("third", session_id="chosen by the client")
    said = [message["content"] for message in model.requests[-1]["messages"][1:]]
    assert said == ["first", "One.", "second", "(No reply.)", "third"]
    assert shop.admin.chat("mine now", session_id="chosen by the client", status=404)["error"] == "not_found"
    shop.admin.post("/ai/v1/sessions/chosen by the client/stop", status=404)


def test_a_second_turn_is_refused_until_stop_ends_the_first(shop, model, silence):
    model.will(say("Let me", silence), say("Hello."))
    stream = shop.member.stream("slow one", session_id="s")
    until(stream, "content")
    assert shop.member.chat("again", session_id="s", status=409)["error"] == "conflict"
    assert shop.member.post("/ai/v1/sessions/s/stop")["stopped"] is True
    assert until(stream, "done")["stopped"] is True
    assert shop.member.post("/ai/v1/sessions/s/stop")["stopped"] is False
    assert shop.member.chat("again", session_id="s")["response"] == "Hello."
    assert model.requests[-1]["messages"][2]["content"] == "Let me"


def test_stop_between_two_calls_leaves_the_second_unrun(shop, model):
    model.will(calls(("create_ticket", {"subject": "A"}), ("create_ticket", {"subject": "B"})), say("Hello."))
    stream = shop.member.stream("two tickets", session_id="s")
    until(stream, "tool_result")
    shop.member.post("/ai/v1/sessions/s/stop")
    assert [event["type"] for event in stream] == ["done"]
    assert shop.member.invoke("search_ticket")["total"] == 3
    assert shop.member.chat("hi", session_id="s")["error"] is None


def test_a_silent_model_gets_heartbeats_and_keeps_its_lease(shop, model, silence, monkeypatch):
    monkeypatch.setattr(runner, "HEARTBEAT_SECONDS", 0.1)
    model.will(say(silence, "At last."))
    stream = shop.member.stream("slow one", session_id="s")
    for _ in range(2):
        shop.world.clock.advance(seconds=20)
        until(stream, "comment")
    shop.member.chat("again", session_id="s", status=409)
    silence.set()
    assert until(stream, "content")["text"] == "At last."
    until(stream, "done")


def test_the_lease_of_a_stalled_turn_lapses_and_it_writes_no_more(shop, model):
    model.will(call("create_ticket", {"subject": "Late"}), say("Hello."))
    stalled = shop.member.stream("add a ticket", session_id="s")
    until(stalled, "tool_call")
    shop.world.clock.advance(seconds=31)
    assert shop.member.chat("hi", session_id="s")["response"] == "Hello."
    assert [event["type"] for event in stalled] == ["error"]
    assert shop.member.invoke("search_ticket")["total"] == 2


def test_a_reader_that_goes_away_keeps_its_create_and_frees_the_session(shop, model):
    model.will(call("create_ticket", {"subject": "Once"}), say("Hello."))
    with closing(shop.member.stream("add a ticket", session_id="s")) as stream:
        until(stream, "tool_result")
    assert shop.member.chat("hi", session_id="s")["response"] == "Hello."
    assert shop.member.invoke("search_ticket", filters={"subject": "Once"})["total"] == 1


def test_when_the_rounds_run_out_the_model_must_answer(shop, model):
    model.will(call("search_ticket", {}), call("search_ticket", {}), say("Two."))
    assert shop.member.chat("count", max_iterations=2)["response"] == "Two."
    assert [request["tool_choice"] for request in model.requests] == ["auto", "auto", "none"]
    model.will(call("search_ticket", {}), call("create_ticket", {"subject": "Too late"}))
    assert "more steps" in shop.member.chat("count", max_iterations=1)["error"]
    assert shop.member.invoke("search_ticket")["total"] == 2


def test_a_tool_that_the_role_lacks_does_nothing(shop, model):
    model.will(calls(("search_customer", {}), ("delete_order", {"filters": {}})), say("No."))
    reply = shop.member.chat("try it")
    assert [each["result"]["success"] for each in reply["tool_calls"]] == [False, False]
    assert "Nordlys" not in str(model.requests)
    offered = {tool["function"]["name"] for tool in model.requests[0]["tools"]} - SHARED.keys()
    assert {name.partition("_")[2] for name in offered if name != "undo_change"} == {"ticket"}


def test_a_user_disabled_in_the_middle_of_a_turn_runs_nothing_more(shop, model):
    def disable_then_create(request):
        change_user(shop.member, disabled=True)
        return call("create_ticket", {"subject": "Parting shot"})

    model.will(disable_then_create)
    assert "disabled" in shop.member.chat("add a ticket")["error"]
    assert shop.admin.invoke("search_ticket")["total"] == 3


def test_earlier_results_are_withheld_once_access_narrows_but_not_when_it_widens(shop, model):
    model.will(
        call("search_customer", {}), say("Nordlys and one more."), say("Wider."), say("Narrower."), say("Still.")
    )
    shop.sales.chat("customers", session_id="s")
    change_user(shop.sales, attributes={"region": ["North", "South"]})
    shop.sales.chat("and now", session_id="s")
    assert "Nordlys" in str(model.requests[-1])
    change_user(shop.sales, attributes={"region": "South"})
    assert "Nordlys" not in str(replayed(shop.sales, "s"))
    for _ in range(2):
        shop.sales.chat("and now", session_id="s")
        assert "Nordlys" not in str(model.requests[-1]) + str(replayed(shop.sales, "s"))
    assert Text("Narrower.") in replayed(shop.sales, "s")


def test_a_conversation_replays_as_the_events_that_it_was(shop, model):
    model.will(call("delete_ticket", {"uuid": shop.tickets[0]["uuid"]}), say("Gone."))
    shop.member.confirm(shop.member.chat("delete it", session_id="s"))
    events = replayed(shop.member, "s")
    kinds = [TurnStarted, Thinking, Paused, ToolCalled, ToolFinished, Thinking, Text, Done]
    assert [type(event) for event in events] == kinds
    assert events[2].gate.status == "approved"


def test_an_unexpected_error_shows_a_correlation_id_and_goes_to_the_log_alone(shop, model, monkeypatch, caplog):
    def broken(*arguments):
        raise RuntimeError("inner workings")

    monkeypatch.setattr("agent.calls.read", broken)
    model.will(call("search_ticket", {}), say("Hello."))
    with caplog.at_level(logging.ERROR):
        reply = shop.member.chat("tickets", session_id="s")
    assert reply["correlation_id"] in reply["error"]
    assert "inner workings" not in str(reply)
    assert reply["correlation_id"] in caplog.text
    assert "inner workings" in caplog.text
    assert shop.member.chat("hi", session_id="s")["response"] == "Hello."


def test_a_write_that_was_announced_but_not_begun_obeys_stop(shop, model):
    model.will(call("create_ticket", {"subject": "Never"}))
    stream = shop.member.stream("add a ticket", session_id="s")
    until(stream, "tool_call")
    assert shop.member.post("/ai/v1/sessions/s/stop")["stopped"] is True
    assert [event["type"] for event in stream] == ["done"]
    assert shop.member.invoke("search_ticket")["total"] == 2


def test_a_long_write_elsewhere_is_named_and_readers_go_on(shop, model, monkeypatch):
    monkeypatch.setattr("models.database.WRITE_WAIT_SECONDS", 1)
    model.will(call("create_ticket", {"subject": "Waits"}))
    stream = shop.member.stream("add a ticket")
    until(stream, "tool_call")
    create = ("POST", "/ai/v1/tools/create_ticket/invoke", {"arguments": {"subject": "Waits"}})
    with shop.admin.writing(), ThreadPoolExecutor(30) as pool:
        waiting = [pool.submit(shop.member.request, *create) for _ in range(30)]
        assert shop.outsider.invoke("search_customer")["total"] == 1
        assert "busy" in until(stream, "error")["message"]
        assert {each.result().status_code for each in waiting} == {503}
    assert shop.member.invoke("search_ticket")["total"] == 2


def test_waiting_turns_hold_no_connection_and_one_too_many_is_refused(shop, model, silence, monkeypatch):
    monkeypatch.setattr(capacity, "_CROWD", 1)
    shop.world.services.runner.capacity.most = 3
    model.will(*(say("One ", silence, "two.") for _ in range(3)), say("Room again."))
    streams = [shop.admin.stream("Count.") for _ in range(3)]
    for stream in streams:
        until(stream, "content")
    assert shop.world.database.engine.pool.checkedout() == 0

    refused = shop.admin.request("POST", "/ai/v1/chat", {"message": "Count.", "stream": True})
    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "5")
    assert shop.admin.request("GET", "/records/order").status_code == 200
    assert shop.admin.request("GET", "/ai/v1/sessions").json["total"] == 3

    streams.pop().close()
    assert shop.admin.chat("Count.")["response"] == "Room again."
    silence.set()
    assert [[each["type"] for each in stream][-2:] for stream in streams] == [["content", "done"]] * 2
    assert shop.world.services.runner.capacity.running == 0
