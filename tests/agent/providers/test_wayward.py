"""Models and servers that lose their way halfway through a turn."""

import pytest

from agent.messages import ToolCall
from agent.providers.replies import Finish, Fragment, assembled
from tests.records.documents import column
from tests.support.model import call, calls, say

FILTER = '{"filters": {"status": "open"}}'


@pytest.fixture
def provider():
    return "openai"


@pytest.mark.parametrize(
    ("fragments", "run"),
    [
        ([(0, "a", "search_ticket", ""), (1, "a", None, FILTER)], 1),
        ([(0, "a", "search_ticket", "{}"), (0, "a", "search_ticket", FILTER)], 1),
        ([(0, "a", "search_ticket", FILTER.replace(" ", "")), (0, "a", "search_ticket", FILTER)], 1),
        ([(0, "a", "search_ticket", ""), (1, None, None, FILTER)], 0),
        (
            [
                (0, "a", "search_ticket", ""),
                (0, "b", "search_ticket", FILTER[:9]),
                (0, "c", "search_ticket", FILTER[9:]),
            ],
            0,
        ),
    ],
)
def test_a_call_never_runs_twice_or_apart_from_its_arguments(fragments, run):
    parts = assembled([*(Fragment(*each) for each in fragments), Finish("stop")], ["search_ticket"], may_call=True)
    ran = [
        each.arguments
        for each in parts
        if isinstance(each, ToolCall) and each.name == "search_ticket" and not each.problem
    ]
    assert ran == [{"filters": {"status": "open"}}] * run


@pytest.mark.parametrize("broken", [FILTER[:20], {"filters": {"stat": "open"}}])
def test_an_export_does_not_fall_back_on_an_older_result_when_its_search_failed(shop, model, broken):
    exporting = ("export_to_csv", {"title": "Open"})
    model.will(call("search_ticket", {}), say("Three."), calls(("search_ticket", broken), exporting), say("No."))
    session = {"session_id": shop.admin.chat("tickets")["session_id"]}
    reply = shop.admin.chat("export the open ones", **session)
    assert (reply["files"], "search_ticket failed" in reply["tool_calls"][1]["result"]["error"]) == (None, True)
    model.will(call(*exporting), say("Here."))
    assert len(shop.admin.chat("then export the first list", **session)["files"]) == 1


def test_a_turn_of_many_writes_is_remembered_as_a_receipt(shop, model):
    many = [
        ("create_customer", {"name": f"New {n}", "region": "North", "credit_note": "words " * 20}) for n in range(60)
    ]
    model.will(say("Noted."), calls(*many), say("Made."), say("Yes."))
    session = {"session_id": shop.admin.chat("Acme is the VIP")["session_id"]}
    assert shop.admin.chat("add sixty", **session)["response"] == "Made."
    shop.admin.chat("did that work?", **session)
    assert model.results()[0]["calls_in_this_reply"] == {"create_customer: saved": 60}
    assert "Acme is the VIP" in str(model.requests[-1]["messages"])


def test_with_no_gate_a_repeated_write_adds_up_once(shop, model):
    raising = call("update_ticket", {"uuid": shop.tickets[1]["uuid"], "fine": {"add": 3}})
    twins = [call("create_ticket", {"subject": "Twin", **more}) for more in ({}, {"fine": None})]
    model.will(raising, raising, *twins, say("Done."))
    assert len(shop.admin.chat("go", mode="single")["changes"]) == 2
    assert column(shop.admin, "ticket", "fine") == [None, 8, None, None]


def test_a_note_is_followed_even_after_the_last_round_or_else_said_not_to_be(shop, model):
    closing = {"filters": {}, "status": "closed"}
    model.will(
        call("update_ticket", closing), call("update_ticket", closing | {"filters": {"fine": {"exists": False}}})
    )
    narrowed = shop.admin.confirm(shop.admin.chat("close all", max_iterations=1), user_message="only the unfined")
    assert len(narrowed["confirmation"]["affected_records"]) == 2
    model.will(say("None are from March."))
    assert "Your note was not applied" in shop.admin.confirm(narrowed, user_message="only March")["response"]


def test_loading_tools_costs_no_round_and_markup_in_the_last_is_no_answer(shop, model):
    model.will(call("load_tools", {"names": ["ticket"]}), call("search_ticket", {}), say("Let me look. <tool_call>{"))
    reply = shop.admin.chat("tickets", max_iterations=1)
    assert (reply["tool_calls"][1]["result"]["total"], "more steps than" in reply["error"]) == (3, True)
