"""An agent has what both its scope and its caller's policy allow."""

import base64
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from agent.tools.shared import SHARED
from tests.blueprints.pages.visiting import HTMX, Chat, signed_in
from tests.files.importing import Importer
from tests.records.documents import app, column, policy
from tests.records.test_undo import everything
from tests.support.agents import Agent
from tests.support.model import call, calls, say

pytestmark = pytest.mark.both_databases

ORDER_FIELDS = {"order": ["number", "status", "total", "customer"]}


def results(model, agent, person, *tried):
    """Of the calls, made in one reply. The agent's conversation goes on through /ai/v1, which shows them whole."""
    model.will(say("Hello."), calls(*tried), say("Done."))
    reply = person.chat("try", session_id=agent.ask(person, "hello")["conversation_id"])
    assert (reply["confirmation"], len(reply["tool_calls"])) == (None, len(tried))
    return [each["result"] for each in reply["tool_calls"]], reply


def reads(entity, path):
    query = {"entity": entity, "select": [path]}
    yield from (
        (f"search_{entity}", arguments)
        for arguments in ({"select": [path]}, {"filters": {path: {"exists": True}}}, {"sort": [{"field": path}]})
    )
    yield "db_stats", {"entity": entity, "group_by": [path]}
    yield "db_count_by", {"entity": entity, "group_by": [path]}
    yield "db_distinct", {"entity": entity, "field": path}
    yield "db_aggregate", {"entity": entity, "metrics": [f"max({path})"]}
    yield "db_aggregate", {"entity": "order", "filters": {"number": {"in": {"query": query}}}}
    yield from ((name, {"query": query}) for name in ("export_to_csv", "export_to_excel", "generate_report"))
    yield "render_chart", {"query": {"entity": entity, "group_by": [path]}}


def test_no_tool_reaches_a_table_or_field_outside_the_scope(shop, model):
    agent = Agent(shop.admin, "Order", fields=ORDER_FIELDS, read_only=False)
    order, ticket = {"uuid": shop.orders[0]["uuid"]}, {"uuid": shop.tickets[0]["uuid"]}
    earlier = shop.admin.invoke("update_order", **order, cost=5)["change_id"]
    elsewhere = shop.admin.invoke("create_ticket", subject="Chair")["change_id"]
    before = everything(shop)
    link = {"c": {"entity": "customer", "field": "customer_uuid", "to": "uuid"}}
    tried = [
        ("search_order", {}),
        ("aggregate_data", {"metrics": ["sum(cost)"]}),
        ("calculate_metrics", {"calculate": ["share"], "of": "cost"}),
        *reads("ticket", "subject"),
        *reads("order", "cost"),
        *reads("order", "customer.name"),
        ("db_aggregate", {"entity": "order", "links": link, "group_by": ["c.name"]}),
        ("get_ticket", ticket),
        ("create_ticket", {"subject": "x"}),
        ("update_ticket", ticket | {"status": "closed"}),
        ("delete_ticket", ticket),
        ("create_order", {"cost": 1}),
        ("create_order", {"customer_uuid": shop.north["uuid"]}),
        ("update_order", order | {"cost": 1}),
        ("update_order", {"filters": {"cost": 5}, "total": 1}),
        ("delete_order", {"filters": {"customer.name": "Nordlys"}}),
        ("undo_change", {"change_id": earlier}),
        ("undo_change", {"change_id": elsewhere}),
    ]
    assert {name for name, _ in tried} >= SHARED.keys()
    (allowed, *refused), reply = results(model, agent, shop.admin, *tried)
    assert list(allowed["items"][0]) == ["uuid", "number", "status", "total", "customer_uuid"]
    assert [each for each in refused if each["success"] or each["items"]] == []
    assert (reply["files"], everything(shop)) == (None, before)
    told = str([each["error"] for each in refused]) + str(model.requests[0])
    assert [word for word in ("placed_at", "staff_note", "credit_note", "Printer", "Solana") if word in told] == []
    assert "ticket" not in str(model.requests[0])


def test_nothing_is_written_under_read_only_even_with_no_gate(shop, model):
    agent, ticket = Agent(shop.admin, "ticket"), {"uuid": shop.tickets[0]["uuid"]}
    made, before = shop.admin.invoke("update_ticket", **ticket, fine=1)["change_id"], everything(shop)
    tried = [
        ("create_ticket", {"subject": "x"}),
        ("update_ticket", ticket | {"status": "closed"}),
        ("delete_ticket", ticket),
        ("undo_change", {"change_id": made}),
    ]
    refused, reply = results(model, agent, shop.admin, *tried)
    model.will(calls(*tried), say("Done."))
    refused += [
        each["result"] for each in shop.admin.chat("go", mode="single", session_id=reply["session_id"])["tool_calls"]
    ]
    assert ([each["success"] for each in refused], everything(shop)) == ([False] * 8, before)
    assert [t["function"]["name"] for t in model.requests[0]["tools"] if "ticket" in t["function"]["name"]] == [
        "search_ticket",
        "get_ticket",
    ]


def test_a_scope_never_widens_the_callers_own_rights(shop, model):
    agent = Agent(shop.admin, "ticket", "order", fields={"ticket": ["subject", "staff_note", "fine"]}, read_only=False)
    tried = ("search_ticket", {}), ("search_order", {}), ("update_ticket", {"uuid": shop.tickets[0]["uuid"], "fine": 9})
    (tickets, orders, fined), _ = results(model, agent, shop.member, *tried)
    assert [list(each) for each in tickets["items"]] == [["uuid", "subject", "fine"]] * 2
    assert (orders["success"], fined["success"]) == (False, False)


def test_a_required_field_outside_the_scope_takes_creating_away(shop, model):
    agent = Agent(shop.admin, "ticket", fields={"ticket": ["status"]}, read_only=False)
    [created], _ = results(model, agent, shop.member, ("create_ticket", {"status": "open"}))
    assert (created["success"], len(column(shop.admin, "ticket", "uuid"))) == (False, 3)


def test_a_scope_does_not_let_a_new_key_claim_rows_of_a_table_that_it_leaves_out(shop, model, tmp_path):
    team = {"name": "Team", "attributes": [{"name": "code"}, {"name": "lead"}]}
    task = {
        "name": "Task",
        "attributes": [{"name": "team"}],
        "references": [{"name": "Owner", "type": "Team", "field": "team", "to": "code"}],
    }
    rules = (
        {"entity": "team", "can_create": True},
        {"entity": "task", "filter_field": "owner.lead", "filter_match": "$user.name"},
    )
    shop.world.apply(app(team, task, policy("member", *rules)))
    Importer(shop.admin, tmp_path).load({"task.csv": "team\nlost\n"})
    agent = Agent(shop.admin, "team", read_only=False)
    [created], _ = results(model, agent, shop.member, ("create_team", {"code": "lost", "lead": "member@example.com"}))
    assert (created["success"], column(shop.member, "task", "team")) == (False, [])


def test_the_planner_its_suggestions_and_a_results_buttons_keep_to_the_scope(shop):
    agent = Agent(shop.admin, "order", fields=ORDER_FIELDS)
    said = [agent.ask(shop.admin, text)["content"] for text in ("orders for Nordlis", "tickets", "what can I ask")]
    assert [word for word in ("Nordlys", "Printer", "cost") if word in str(said)] == []
    session_id = agent.ask(shop.admin, "orders")["conversation_id"]
    [file] = agent.ask(shop.admin, "export that to csv", conversation_id=session_id)["files"]
    header = base64.b64decode(file["file_data"]).decode("utf-8-sig").splitlines()[0]
    assert ("Total" in header, "Cost" in header) == (True, False)

    client = signed_in(shop.admin)
    page = client.get("/chat", query_string={"session_id": session_id}, headers=HTMX).text
    place = {"session_id": session_id, "turn": 1, "result_id": re.search(r'id="result-(\w+)"', page)[1]}
    shown = page + client.post("/chat/results/more", data=place).text + Chat(shop.admin, session_id).send("order 1")
    assert ("250.50" in shown, "Nordlys" in shown, "Cost" in shown) == (True, False, False)


def test_a_gate_is_answered_on_the_loops_route_and_the_journal_names_the_agent(shop):
    agent = Agent(shop.admin, "ticket", read_only=False, name="Desk")
    reply = agent.ask(shop.member, "close ticket printer jam")
    assert reply["content"].startswith('**Waiting for your approval:** Update ticket "Printer jam"')
    assert "staff_note" in shop.member.confirm(reply, modified_arguments={"staff_note": "x"}, status=422)["message"]
    assert shop.member.confirm(reply)["status"] == "completed"
    assert (
        "**Saved:** Updated"
        in agent.get(shop.member, f"/conversations/{reply['session_id']}")["data"]["messages"][1]["content"]
    )
    [entry] = shop.admin.request("GET", "/api/v1/audit?channel=agent").json["changes"]
    assert (entry["agent"], entry["request"]) == ("Desk", "close ticket printer jam")


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        (None, "expired"),
        ({"status": "inactive"}, "expired"),
        ({"status": "draft"}, "expired"),
        ({"data_scope": {"tables": ["ticket"]}}, "expired"),
        ({"data_scope": {"tables": ["order"], "read_only": False}}, "expired"),
        ({"data_scope": {"tables": ["ticket"], "fields": {"ticket": ["subject"]}, "read_only": False}}, "expired"),
        ({"name": "Renamed", "data_scope": {"tables": ["ticket", "order"], "read_only": False}}, "completed"),
    ],
)
def test_deleting_or_narrowing_an_agent_stops_its_waiting_gates(shop, changes, status):
    agent = Agent(shop.admin, "ticket", read_only=False)
    reply, unrelated = agent.ask(shop.member, "close ticket printer jam"), shop.member.chat("close ticket lost badge")
    agent.change(**changes) if changes else agent.delete()
    assert (shop.member.confirm(reply)["status"], shop.member.confirm(unrelated)["status"]) == (status, "completed")
    assert column(shop.member, "ticket", "status") == ["closed" if status == "completed" else "open", "closed"]


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_running_turn_loses_what_its_agent_loses(shop, model, is_deleted):
    agent, asked, go_on = Agent(shop.admin, "ticket", read_only=False), threading.Event(), threading.Event()

    def late(body):
        asked.set()
        go_on.wait(20)
        return call("create_ticket", {"subject": "Late"})

    model.will(late, say("No."))
    with ThreadPoolExecutor(1) as pool:
        reply = pool.submit(agent.ask, shop.member, "add one")
        asked.wait(20)
        agent.delete() if is_deleted else agent.change(data_scope={"tables": ["ticket"]})
        go_on.set()
        assert reply.result()["changes"] == []
    assert "Late" not in column(shop.admin, "ticket", "subject")


def test_what_an_agent_read_is_withheld_from_its_model_once_it_is_narrowed(shop, model):
    agent = Agent(shop.admin, "ticket", "order")
    model.will(call("search_ticket", {}), say("A Printer jam."), say("Hello."))
    thread = {"conversation_id": agent.ask(shop.admin, "tickets")["conversation_id"]}
    agent.change(data_scope={"tables": ["order"]})
    agent.ask(shop.admin, "again", **thread)
    assert "Printer" not in str(
        [model.requests[-1], agent.get(shop.admin, f"/conversations/{thread['conversation_id']}")]
    )


def test_the_planner_says_what_is_the_agents_limit_and_which_words_it_lacks(shop):
    agent = Agent(shop.admin, "ticket")
    assert "This agent does not have permission" in agent.ask(shop.admin, "close ticket printer jam")["content"]
    assert "delete" not in agent.ask(shop.admin, "hello")["content"]
    assert "receivables" in agent.ask(shop.admin, "Show me aged receivables over 90 days")["content"]
