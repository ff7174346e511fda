"""Whatever a server does wrong, both providers answer with a written message, and keep their keys to themselves."""

import socket
import threading

import pytest

import app
from agent.providers.base import Abandonment
from tests.support.model import KEY, HangUp, Reply, call, raw, refuse, say, scripted_model
from tests.support.postgres import free_port

PAGE = Reply([b"<html>the server's own words</html>"], finish=None, headers={"Content-Type": "text/html"})


def error_of(person):
    *_, last = person.stream("hi")
    assert last["type"] == "error"
    return last["message"]


def test_each_failure_becomes_a_written_message(shop, model, caplog, provider):
    key, name = {"mistral": ("MISTRAL_API_KEY", "MISTRAL_MODEL"), "openai": ("LLM_KEY", "LLM_MODEL")}[provider]
    for reply, cause in [
        (refuse(401), key),
        (refuse(404), name),
        (refuse(404, '{"error": {"message": "model \\"own words\\" not found, try pulling it first"}}'), "not know"),
        (refuse(400, '{"message": "Invalid model: own words", "type": "invalid_model"}'), "not know"),
        (refuse(400, '{"error": {"message": "own words does not support tools"}}'), "call tools"),
        (refuse(500, '{"error": {"message": "tools param requires --jinja flag"}}'), "call tools"),
        (refuse(422), "could not answer"),
        (refuse(422, "own words, and no JSON"), "could not answer"),
        (refuse(429, Retry_After="3600"), "too many requests"),
        (PAGE, "No model was found"),
        (say(), "empty reply"),
        (Reply([{"content": 5}]), "broke off"),
        (Reply([b"data: {own words\n\n"], finish=None), "broke off"),
        (Reply([b"data: [1]\n\n"], finish=None), "broke off"),
        (Reply([b"data: \xff\xfe\n\n"], finish=None), "broke off"),
        (raw({"error": {"message": "own words"}}), "broke off"),
    ]:
        model.will(reply)
        message = error_of(shop.member)
        assert (cause in message, "own words" in message + caplog.text, len(model.replies)) == (True, False, 0), message


def test_a_server_that_is_down_or_silent_is_named(shop, model, restart, monkeypatch):
    monkeypatch.setattr(app, "DEFAULT_TIMEOUT", 0.2)
    model.will(HangUp())
    assert "too long" in error_of(restart(shop.member, llm_timeout=0.2))
    nowhere = f"http://127.0.0.1:{free_port()}"
    restart(shop.member, mistral_url=nowhere, llm_url=shop.world.settings.llm_url and nowhere)
    assert "connection to the model failed" in error_of(shop.member)


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Retry_After": "7"}, 7),
        ({"Retry_After": "Wed, 15 Jul 2026 12:00:09 GMT", "Date": "Wed, 15 Jul 2026 12:00:00 GMT"}, 9),
        ({"Retry_After": "Wed, 15 Jul 2015 12:00:09 GMT"}, 0),
        ({"Retry_After": "soon"}, 0),
    ],
)
def test_the_wait_that_a_server_asks_for_is_kept(shop, model, monkeypatch, headers, seconds):
    waits = []
    monkeypatch.setattr(Abandonment, "wait", lambda self, timeout: waits.append(timeout))
    model.will(refuse(429, **headers), say("Hello."))
    assert (shop.member.chat("hi")["response"], waits) == ("Hello.", [seconds])


def test_nothing_is_tried_again_once_there_is_output(shop, model):
    model.will(Reply([{"content": "Half"}, *raw({"error": {"code": 503}}).steps], finish=None))
    reply = shop.member.chat("hi")
    assert (reply["response"].count("Half"), bool(reply["error"]), len(model.requests)) == (1, True, 1)


def test_nothing_is_sent_again_after_stop(shop, model, provider):
    def stop_and_refuse(request):
        shop.member.post("/ai/v1/sessions/s/stop")
        return refuse(429, Retry_After="15")

    model.will(stop_and_refuse)
    assert list(shop.member.stream("hi", session_id="s"))[-1]["stopped"] is True
    for thread in threading.enumerate():
        if thread.name == f"provider-{provider}":
            thread.join()
    assert len(model.requests) == 1


@pytest.mark.parametrize("has_begun", [False, True])
def test_stop_hangs_up_on_a_silent_server(shop, model, has_begun):
    silence = HangUp()

    def stop_and_say_no_more(request):
        shop.member.post("/ai/v1/sessions/s/stop")
        return say("Well", silence) if has_begun else silence

    model.will(stop_and_say_no_more)
    assert list(shop.member.stream("hi", session_id="s"))[-1]["stopped"] is True
    assert silence.seen.wait(20)


@pytest.mark.parametrize(
    "said",
    [
        '{"error": {"type": "exceed_context_size_error", "n_prompt_tokens": 5000, "n_ctx": 4096}}',
        '{"message": "This model\'s maximum context length is 4096 tokens. However, you requested 5000 tokens."}',
        '{"message": "Prompt contains 5000 tokens, too large for model with 4096 maximum context length"}',
    ],
)
def test_a_request_that_overflows_is_fitted_to_what_the_server_has(shop, model, said):
    model.will(call("search_order", {}), refuse(400, said), say("Four."))
    assert shop.admin.chat("orders")["response"] == "Four."
    assert len(model.requests[2]["tools"]) < len(model.requests[1]["tools"])
    assert ("search_order" in model.offered(), len(model.results()[0]["rows"])) == (True, 4)


def test_a_context_too_small_for_any_request_is_named(shop, model):
    model.will(refuse(400, '{"error": {"type": "exceed_context_size_error", "n_ctx": 512}}'))
    assert "too long for the model's context" in error_of(shop.member)


def test_a_redirect_is_not_followed(shop, model):
    with scripted_model() as elsewhere:
        model.will(refuse(307, Location=f"{elsewhere.url}/v1/chat/completions"))
        assert "redirects" in error_of(shop.member)
        assert elsewhere.requests == []


def test_what_is_for_this_machine_goes_through_no_proxy(shop, model, restart, monkeypatch):
    with scripted_model() as proxy:
        for name, value in (("http_proxy", proxy.url), ("no_proxy", ""), ("NO_PROXY", "")):
            monkeypatch.setenv(name, value)
        model.will(say("Hello."))
        assert (restart(shop.member).chat("hi")["response"], proxy.requests) == ("Hello.", [])


def test_each_server_gets_only_its_own_key(shop, model, restart, monkeypatch):
    for name in ("OPENAI_API_KEY", "MISTRAL_API_KEY"):
        monkeypatch.setenv(name, "from-the-environment")
    with scripted_model() as local:
        restart(shop.member, mistral_key=KEY, mistral_url=model.url, llm_url=f"{local.url}/v1", llm_key=None)
        local.authorization = None
        local.will(say("Local."))
        assert shop.member.chat("hi")["response"] == "Local."
        restart(shop.member, llm_key="local-key")
        model.will(say("Hosted."))
        assert shop.member.chat("hi", provider="mistral")["response"] == "Hosted."
    assert not any(key in str(local.headers[0]) for key in (KEY, "from-the-environment"))
    assert not any(key in str(model.headers[0]) for key in ("local-key", "from-the-environment"))


def test_a_caller_who_hangs_up_on_a_whole_answer_ends_the_turn(shop, model, monkeypatch):
    monkeypatch.setattr("blueprints.waiting.GRACE_SECONDS", 0)
    model.will(say("Still ", "here"), say("Gone ", silence := HangUp()))
    ours, theirs = socket.socketpair()
    body, served = {"message": "hi", "session_id": "s"}, {"gunicorn.socket": ours}
    with ours, theirs:
        assert shop.admin.request("POST", "/ai/v1/chat", body, environ_overrides=served).json["content"] == "Still here"
        theirs.close()
        assert shop.admin.request("POST", "/ai/v1/chat", body, environ_overrides=served).status_code == 400
    assert silence.seen.wait(20)
    assert shop.admin.request("GET", "/ai/v1/loop/session/s").json["status"] == "active"
