import threading
from contextlib import closing
from dataclasses import replace

import pytest

from agent.providers import mistral
from tests.support.model import Reply, call, calls, refuse, say
from tests.support.postgres import free_port
from tests.support.world import World


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(mistral, "RETRY_SECONDS", (0, 0))


def test_the_model_is_told_the_day_the_zone_and_the_role(world, model):
    model.will(say("Hello."))
    world.user("tokyo@example.com", "clerk", timezone="Asia/Tokyo").chat("hi")
    [request] = model.requests
    assert request["model"] == "mistral-small-latest"
    assert "tools" not in request
    for fact in ("Wednesday, 2026-07-15 21:00", "Asia/Tokyo", "clerk"):
        assert fact in request["messages"][0]["content"]


def test_thinking_is_never_shown_but_is_given_back(shop, model):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Hmm."}]}
    model.will(say([thinking], [{"type": "text", "text": "Yes."}]), say("Still."))
    assert shop.member.chat("well?", session_id="s")["response"] == "Yes."
    shop.member.chat("sure?", session_id="s")
    assert model.requests[1]["messages"][2]["content"] == [thinking, {"type": "text", "text": "Yes."}]


def test_calls_that_share_an_index_each_run_once(shop, model):
    model.will(calls(("create_ticket", {"subject": "A"}), ("create_ticket", {"subject": "B"})), say("Both."))
    shop.member.chat("two")
    assert [ticket["subject"] for ticket in shop.member.invoke("search_ticket", offset=2)["items"]] == ["A", "B"]


@pytest.mark.parametrize("finish", [None, "length", "error"])
def test_nothing_runs_from_a_reply_that_did_not_finish(shop, model, finish):
    model.will(replace(call("create_ticket", {"subject": "Half"}), finish=finish), say("Hello."))
    assert "broke off" in shop.member.chat("add one", session_id="s")["error"]
    assert shop.member.invoke("search_ticket")["total"] == 2
    assert shop.member.chat("hi", session_id="s")["response"] == "Hello."


@pytest.mark.parametrize("arguments", ['{"filters": {"status": ', "[1]", '{"filters": "{broken"}'])
def test_unreadable_arguments_go_back_to_be_corrected(shop, model, arguments):
    model.will(
        call("search_ticket", arguments), call("search_ticket", {"filters": '{"subject": "lost badge"}'}), say(".")
    )
    failed, corrected = (each["result"] for each in shop.member.chat("find it")["tool_calls"])
    assert (failed["success"], failed.get("items", [])) == (False, [])
    assert "JSON" in failed["error"]
    assert corrected["total"] == 1


def test_a_made_up_tool_name_does_not_spoil_the_conversation(shop, model):
    model.will(call("functions.search tickets", {}), say("Sorry."))
    reply = shop.member.chat("tickets")
    assert (reply["response"], reply["tool_calls"][0]["result"]["success"]) == ("Sorry.", False)


def test_the_model_gets_a_sample_and_the_true_count(shop, model):
    shop.admin.create("ticket", *({"subject": f"T{n}", "staff_note": "x" * 2000} for n in range(200)))
    model.will(call("search_ticket", {"limit": 1000}), say("Many."))
    assert shop.admin.chat("all tickets")["tool_calls"][0]["result"]["count"] == 203
    assert model.results()[0]["total"] == 203
    assert len(model.requests[-1]["messages"][-1]["content"]) < 10_000


def test_a_busy_server_is_tried_again(shop, model):
    model.will(call("create_ticket", {"subject": "Once"}), refuse(429, Retry_After="0"), refuse(503), say("Saved."))
    assert shop.member.chat("add one")["response"] == "Saved."
    assert shop.member.invoke("search_ticket")["total"] == 3


def test_a_failure_after_a_write_says_that_it_was_saved(shop, model):
    model.will(call("create_ticket", {"subject": "Once"}), *[refuse(429)] * 3)
    reply = shop.member.chat("add one")
    assert reply["error"].startswith("Your change was saved, but the reply failed.")
    assert shop.member.invoke("search_ticket")["total"] == 3


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (refuse(401), "MISTRAL_API_KEY"),
        (refuse(404), "STEWARD_MISTRAL_MODEL"),
        (refuse(422), "could not answer"),
        (refuse(429, Retry_After="3600"), "too many requests"),
        (say(), "empty reply"),
        (Reply([{"content": 5}]), "broke off"),
    ],
)
def test_a_failure_becomes_a_written_message(shop, model, caplog, reply, cause):
    model.will(reply)
    *_, last = shop.member.stream("hi")
    assert last["type"] == "error"
    assert cause in last["message"]
    assert "own words" not in last["message"] + caplog.text


def test_a_server_that_is_down_or_silent_is_named(shop, model, monkeypatch):
    monkeypatch.setattr(mistral, "SILENCE_SECONDS", 1)
    silence = threading.Event()
    model.will(say(silence))
    for url, cause in ((f"http://127.0.0.1:{free_port()}", "connection"), (model.url, "too long")):
        with closing(World(replace(shop.world.settings, mistral_url=url), shop.world.clock)) as shop.member.world:
            assert cause in shop.member.chat("hi")["error"]
    silence.set()


def test_calls_without_ids_each_run(shop, model):
    reply = calls(("create_ticket", {"subject": "A"}), ("create_ticket", {"subject": "B"}))
    for step in reply.steps:
        step["tool_calls"][0]["id"] = ""
    model.will(reply, say("Both."))
    assert len(shop.member.chat("two")["tool_calls"]) == 2


def test_nothing_is_sent_again_after_stop(shop, model):
    def stop_and_refuse(request):
        shop.member.post("/ai/v1/sessions/s/stop")
        return refuse(429, Retry_After="15")

    model.will(stop_and_refuse)
    assert list(shop.member.stream("hi", session_id="s"))[-1]["stopped"] is True
    for thread in threading.enumerate():
        if thread.name == "provider-mistral":
            thread.join()
    assert len(model.requests) == 1
