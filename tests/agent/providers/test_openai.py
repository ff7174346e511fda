"""What Ollama, vLLM and llama.cpp do that Mistral does not."""

import json
import logging
from base64 import b64encode

import pytest

from app import Settings, SettingsError, create_app
from tests.support.model import Reply, call, raw, refuse, say


@pytest.fixture
def provider():
    return "openai"


def chunk(finish=None, **delta):
    return {"choices": [{"delta": delta, "finish_reason": finish}]}


@pytest.mark.parametrize(
    "thinking",
    [
        [{"reasoning_content": "Hmm."}],
        [{"reasoning": "Hmm.", "content": ""}],
        [{"reasoning": "Hmm.", "reasoning_content": "Hmm.", "content": None}],
        [{"content": each} for each in "<think>Hmm.</think>\n\n"],
    ],
)
def test_thinking_is_never_shown_and_is_given_back_within_its_turn(shop, model, thinking):
    model.will(Reply([*thinking, *call("search_ticket", {}).steps]), say("Two."), say("Still."))
    assert shop.member.chat("count", session_id="s")["response"] == "Two."
    assert model.requests[1]["messages"][2]["reasoning_content"] == "Hmm."
    shop.member.chat("sure?", session_id="s")
    assert "Hmm." not in str(model.requests[2])


def test_usage_is_the_last_count_or_none(shop, model):
    counts = [{"choices": [], "usage": {"prompt_tokens": 30, "completion_tokens": each}} for each in (1, 2)]
    model.will(raw(chunk(content="A\u2028B"), counts[0], chunk("stop"), counts[1]), raw(chunk("stop", content="C")))
    first, second = shop.member.chat("one"), shop.member.chat("two")
    assert (first["response"], first["usage"]["total_tokens"], second["usage"]["total_tokens"]) == ("A\u2028B", 32, 0)
    assert model.requests[0]["stream_options"] == {"include_usage": True}


def test_a_server_that_knows_no_stream_options_is_asked_without(shop, model):
    model.will(refuse(422, '{"detail": [{"loc": ["body", "stream_options"]}]}'), say("Hello."))
    assert shop.member.chat("hi")["response"] == "Hello."
    assert "stream_options" not in model.requests[1]


def test_a_server_that_does_not_stream_is_understood(shop, model):
    made = [{"function": {"name": "search_ticket", "arguments": {"filters": {"fine": 5.0}}}}]
    body = json.dumps({"choices": [{"message": {"tool_calls": made}, "finish_reason": "stop"}]}).encode()
    model.will(Reply([body], finish=None, headers={"Content-Type": "application/json"}), say("One."))
    assert shop.member.chat("fined")["tool_calls"][0]["result"]["total"] == 1


def test_an_error_that_opens_a_stream_counts_as_its_status(shop, model):
    model.will(raw({"error": {"code": 503, "message": "Loading model"}}), raw({"object": "error", "code": 500}))
    model.will(say("Hello."), Reply([b'error: {"code": 400, "message": "exceeds the available context size"}'], None))
    assert shop.member.chat("hi")["response"] == "Hello."
    model.will(Reply([b": ping\r\n\r\nevent: message\r\ndata:\r\n\r\n", *say("Shorter.").steps]))
    assert shop.member.chat("hi")["response"] == "Shorter."


def test_a_count_at_a_common_limit_is_logged_as_a_likely_cut(shop, model, caplog):
    for counted in (4000, 4096):
        model.will(Reply(say("Hello.").steps, input_tokens=counted))
        assert shop.member.chat("hi")["response"] == "Hello."
    assert caplog.text.count("cutting requests short") == 1


def test_a_long_turn_in_a_small_context_keeps_its_tools_and_its_request(shop, model, restart):
    restart(shop.admin, llm_context=2048)
    model.will(*(call("search_ticket", {"offset": number % 3}) for number in range(9)), say("Three."))
    assert shop.admin.chat("count the tickets", max_iterations=10)["response"] == "Three."
    assert ("search_ticket" in model.offered(), "rows" in model.results()[-1]) == (True, True)
    assert model.requests[-1]["messages"][1]["content"] == "count the tickets"


def test_the_last_round_offers_no_tools(shop, model):
    model.will(call("search_ticket", {}), say("Two."))
    assert shop.member.chat("count", max_iterations=1)["response"] == "Two."
    assert ["tools" in request for request in model.requests] == [True, False]


def test_credentials_in_the_address_are_sent_and_never_logged(shop, model, restart, caplog):
    caplog.set_level(logging.DEBUG)
    restart(shop.member, llm_url=model.url.replace("//", "//ann:hunter2@") + "/v1/", llm_key=None)
    model.authorization = f"Basic {b64encode(b'ann:hunter2').decode()}"
    model.will(refuse(503), say("Hello."))
    assert shop.member.chat("hi")["response"] == "Hello."
    assert "hunter2" not in caplog.text + repr(shop.member.world.settings)


def test_a_message_too_long_for_the_context_is_refused_and_the_next_works(shop, model, restart):
    restart(shop.member, llm_context=4096)
    assert "too long for the model's context" in shop.member.chat("請求書" * 3000, session_id="s")["error"]
    model.will(say("Hello."))
    assert shop.member.chat("hi", session_id="s")["response"] == "Hello."


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("STEWARD_LLM_URL", each) for each in ("localhost:11434/v1", "http://", "http://a:b/v1", "http://a..b/v1")),
        *(("STEWARD_LLM_CONTEXT", each) for each in ("8k", "100", "nan")),
        ("STEWARD_LLM_TIMEOUT", "0"),
        ("STEWARD_LLM_KEY", "two\nlines"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, name, value):
    given = {"STEWARD_HOME": str(tmp_path), "STEWARD_LLM_URL": "http://127.0.0.1:1/v1", name: value}
    with pytest.raises(SettingsError, match=name):
        create_app(Settings.from_environment(given))
