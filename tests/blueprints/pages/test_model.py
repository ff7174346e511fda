import re
from contextlib import closing
from dataclasses import replace

import pytest

from agent.providers import model as language_model
from app import Settings
from tests.blueprints.pages.visiting import HTMX, signed_in, words
from tests.support.model import KEY, refuse, say
from tests.support.postgres import free_port
from tests.support.probing import ANSWER, LONG_ENOUGH, finds_parcel, repeats_codes
from tests.support.world import World


@pytest.fixture
def open_with(tmp_path, monkeypatch):
    """An administrator's client, on a server with these settings."""
    monkeypatch.setattr(language_model, "RETRY_SECONDS", ())
    worlds = []

    def administrator(**settings):
        worlds.append(World(Settings(tmp_path, **settings)))
        return signed_in(worlds[-1].user("admin@example.com", "domain_admin"))

    yield administrator
    for world in worlds:
        world.close()


@pytest.fixture
def client(open_with, model):
    return open_with(llm_url=f"{model.url}/v1", llm_key=KEY)


def run_test(client, provider="openai"):
    """The words of each message of the stream."""
    with closing(client.post("/admin/model/test", data={"provider": provider}, headers=HTMX)) as response:
        assert response.status_code == 200
        return [words(re.sub("(?m)^data: ", "", each)) for each in response.text.split("\n\n") if "data: " in each]


def test_with_no_model_nothing_leaves_the_machine(open_with):
    client = open_with()
    assert "Built-in planner Gets the questions" in words(client.get("/admin/model").text)
    assert client.post("/admin/model/test", data={"provider": "builtin"}).status_code == 404


def test_the_page_says_where_data_goes_and_shows_no_secret(open_with):
    url = "http://ann:hunter2@gpu.example:8000/v1?token=hunter3"
    html = open_with(llm_url=url, llm_model="<qwen>", llm_key="hunter4", mistral_key="hunter5").get("/admin/model").text
    for fact in ("<qwen>", "gpu.example:8000 Another machine", "unencrypted", "Mistral Only when", "api.mistral.ai"):
        assert fact in words(html)
    assert not re.search("hunter|ann:|<qwen>", html)


def test_loopback_is_this_machine(client):
    page = words(client.get("/admin/model").text)
    assert ("This machine" in page, "unencrypted" in page) == (True, False)


def test_only_an_administrator_sees_or_tests_it(shop, model):
    member = signed_in(shop.member)
    assert member.get("/admin/model").status_code == 403
    assert member.post("/admin/model/test", data={"provider": "mistral"}).status_code == 403


def test_a_good_model_passes_step_by_step_with_no_user_data(shop, model):
    model.will(finds_parcel, ANSWER, LONG_ENOUGH)
    shown = run_test(signed_in(shop.admin), "mistral")
    assert [each.count("Passed") for each in shown] == [0, 1, 2, 3]
    assert shown[-1].endswith("The model is ready.")
    assert not re.search("admin|ticket|Nordlys", str(model.requests))


def test_a_first_call_that_fails_is_explained(client, model):
    for reply, cause in [
        (refuse(401), "refused the key. Check STEWARD_LLM_KEY"),
        (refuse(404, '{"error": {"message": "The model `own words` does not exist."}}'), "no model by that name"),
        (refuse(404), "not as a model server does"),
        (refuse(400, '{"message": "own words requires --enable-auto-tool-choice"}'), "cannot call tools"),
        (say("It is in Rome."), "without calling the tool"),
        (say('{"name": "find_parcel", "arguments": {}}'), "wrote its tool call as text"),
        (refuse(502), "status 502"),
    ]:
        model.will(reply)
        last = run_test(client)[-1]
        assert (cause in last, "not ready" in last, "own words" in last) == (True, True, False), last


def test_a_server_that_is_down_is_named(open_with):
    host = f"127.0.0.1:{free_port()}"
    assert f"Nothing answers at {host}" in run_test(open_with(llm_url=f"http://{host}/v1"))[-1]


def test_a_context_that_is_cut_short_is_noticed(client, model):
    for reply, finding in [
        (replace(say("No idea."), input_tokens=4096), "it read 4,096"),
        (refuse(400, '{"error": {"type": "exceed_context_size_error", "n_ctx": 2048}}'), "context is 2,048 tokens"),
        (replace(say("No idea."), input_tokens=None), "may cut long requests short"),
        (repeats_codes, "The model is ready."),
        (LONG_ENOUGH, "The model is ready."),
    ]:
        model.will(finds_parcel, ANSWER, reply)
        assert finding in run_test(client)[-1]
