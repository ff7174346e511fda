"""The requests that the hosted service documents, sent as its clients send them. Sessions and quotas have their own."""

import base64

import pytest

from tests.records.documents import app, column, schema, typed
from tests.support.model import call, refuse, say

BILLING = app(
    schema(
        "Customer",
        "name",
        "country",
        "tier",
        {"name": "status", "values": ["SCHEDULED", "PENDING", "open", "in_progress"]},
        typed("amount", "decimal"),
        typed("visit_date", "date"),
    ),
    schema("Task", "title"),
    schema("Invoice", "code", namespace="billing", parent_type="customer"),
    schema("Rate", "code", read_only=True),
)
NEWEST_FIRST = [{"field": "created_at", "order": "desc"}]


@pytest.fixture
def caller(world):
    world.apply(BILLING)
    person = world.user("caller@example.com", "domain_admin")
    for name, country, tier, status, amount, visit in (
        ("Alder", "IN", "enterprise", "SCHEDULED", 120, "2026-02-01"),
        ("Birch", "IN", "basic", "open", 121, "2026-02-28"),
        ("Cedar", "SE", "enterprise", "in_progress", 500, "2026-02-10"),
    ):
        values = {"name": name, "country": country, "tier": tier, "status": status}
        person.create("customer", values | {"amount": amount, "visit_date": visit})
        world.clock.advance(minutes=1)
    return person


def every(*conditions):
    return {"op": "and", "conditions": list(conditions)}


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        ({"filters": {"country": "IN", "tier": "enterprise"}}, ["Alder"]),
        ({"filters": {"amount": {"gt": 120}}}, ["Birch", "Cedar"]),
        (
            {
                "filters": every(
                    {"country": "IN"},
                    {"created_at": {"gte": "2026-01-01"}},
                    {"status": {"in": ["SCHEDULED", "PENDING"]}},
                )
            },
            ["Alder"],
        ),
        (
            {
                "filters": every({"visit_date": {"between": ["2026-02-01", "2026-02-28"]}}, {"amount": {"gt": 120}}),
                "sort": [{"field": "visit_date", "order": "desc"}],
                "limit": 50,
                "offset": 0,
            },
            ["Birch", "Cedar"],
        ),
        (
            {
                "filters": every(
                    {"field": "status", "op": "in", "value": ["open", "in_progress"]},
                    {"field": "created_at", "op": "gte", "value": "2026-07-01"},
                ),
                "sort": NEWEST_FIRST,
                "limit": 5000,
            },
            ["Cedar", "Birch"],
        ),
        (
            {"filters": {"tier": "enterprise", "created_at": {"gte": "2026-01-01"}}, "sort": NEWEST_FIRST},
            ["Cedar", "Alder"],
        ),
    ],
)
def test_a_tool_is_invoked_with_each_spelling_of_a_filter(caller, arguments, names):
    answer = caller.post("/ai/v1/tools/search_customer/invoke", {"arguments": arguments})
    result = answer.pop("result")
    assert answer == {"success": True, "tool_name": "search_customer", "error": None}
    assert [each["name"] for each in result["items"]] == names
    assert [result[key] for key in ("operation", "schema", "count", "total")] == [
        "search",
        "customer",
        *[len(names)] * 2,
    ]


def test_tools_are_listed_with_their_schemas(caller):
    listing = caller.request("GET", "/ai/v1/tools").json
    tools = {tool.pop("name"): tool for tool in listing["tools"]}
    assert (listing["domain"], listing["count"]) == ("default", 17)
    assert [name for name in tools if "rate" in name] == ["search_rate", "get_rate"]
    child = tools["search_billing_invoice"]
    about = ("schema_name", "obj_type", "operation", "namespace", "parent_type")
    assert [child[key] for key in about] == ["invoice", "invoice", "search", "billing", "customer"]
    taken = child["parameters"]["properties"]
    assert [taken[name]["type"] for name in ("filters", "sort", "limit", "offset")] == [
        "object",
        "array",
        *["integer"] * 2,
    ]
    assert (taken["limit"]["default"], taken["offset"]["default"]) == (50, 0)
    assert "SCHEDULED" in tools["search_customer"]["description"]


@pytest.mark.parametrize("mode", ["auto", "loop", "single"])
def test_a_reply_has_the_envelope_of_its_mode(caller, model, mode):
    model.will(call("search_customer", {"filters": {"tier": "enterprise"}}), say("There are ", "two."))
    reply = caller.chat("Show me the enterprise customers", mode=mode)
    assert (reply["response"], reply["error"], len(reply["correlation_id"])) == ("There are two.", None, 8)
    [made] = reply["tool_calls"]
    assert (made["name"], made["arguments"]) == ("search_customer", {"filters": {"tier": "enterprise"}})
    assert (made["result"]["success"], made["result"]["count"]) == (True, 2)
    if mode == "single":
        assert (reply["usage"], reply["domain"], reply["project"]) == (None, "default", caller.principal.project.uuid)
    else:
        usage = reply["usage"]
        assert usage["total_tokens"] == usage["input_tokens"] + usage["output_tokens"] > usage["input_tokens"] > 0


def test_a_stream_tells_of_a_create_under_the_callers_own_session_id(caller, model):
    creating = call("create_task", {"title": "Call Alder"})
    creating.steps.insert(0, {"content": "One moment."})
    model.will(creating, say("It is saved."))
    session_id = "3f0c2d9e-7a41-4c55-9d0e-5b8a1c6f2e70"
    events = list(caller.stream("Add a task to call Alder", session_id=session_id))
    told = [each for each in events if each["type"] not in ("turn_start", "thinking")]
    assert [each["type"] for each in told] == ["content", "tool_call", "tool_result", "content", "done"]
    assert [each["text"] for each in events if "text" in each or "content" in each] == [
        "One moment.",
        "\n\nIt is saved.",
    ]
    assert (told[1]["name"], told[1]["arguments"]) == ("create_task", {"title": "Call Alder"})
    assert (told[2]["result"]["count"], told[2]["result"]["items"][0]["uuid"]) == (1, *column(caller, "task", "uuid"))
    assert (told[4]["session_id"], told[4]["usage"]["total_tokens"] > 0) == (session_id, True)


def test_a_gate_has_the_same_words_in_the_stream_and_the_session_and_resumes_the_turn(caller, model):
    model.will(call("delete_customer", {"filters": {"name": "Birch"}}), say("Deleted."))
    *_, gate = caller.stream("Delete Birch", mode="loop")
    pending = caller.request("GET", f"/ai/v1/loop/session/{gate['session_id']}").json["pending_confirmation"]
    assert (gate["type"], gate["prompt_message"], gate["tool_name"]) == (
        "confirmation",
        pending["prompt"],
        "delete_customer",
    )
    resumed = caller.post(
        "/ai/v1/loop/confirm", {key: gate[key] for key in ("session_id", "gate_id")} | {"approved": True}
    )
    progress = [resumed[key] for key in ("status", "response", "turn_number", "iterations_used", "confirmation")]
    assert (progress, resumed["tool_calls"][0]["result"]["total"]) == (["completed", "Deleted.", 1, 2, None], 1)


def test_a_file_comes_in_the_reply_and_in_the_stream(caller):
    [file] = caller.chat("export all customers to csv")["files"]
    [event] = (each for each in caller.stream("export all customers to csv") if each["type"] == "file")
    for made in (file, event):
        content = base64.b64decode(made["file_data"])
        assert (len(content), b"Cedar" in content, made["filename"][-4:]) == (made["size"], True, ".csv")
        assert made["mime_type"].startswith("text/csv")


def test_a_failure_of_the_model_is_a_200_with_an_error_and_the_planner_can_be_pinned(caller, model):
    model.will(refuse(401), refuse(401))
    reply = caller.chat("customers")
    assert reply["error"] == reply["response"] != ""
    assert list(caller.stream("customers"))[-1]["message"] == reply["error"]
    assert caller.chat("customers", provider="builtin")["tool_calls"][0]["result"]["total"] == 3


@pytest.mark.parametrize("headers", [{}, {"X-API-Key": "key"}, {"Authorization": "Bearer nonsense"}])
def test_only_a_bearer_token_is_taken(world, headers):
    response = world.client.post("/ai/v1/chat", json={"message": ""}, headers=headers)
    assert (response.status_code, response.json["error"], response.json["details"]) == (401, "authentication_error", {})
