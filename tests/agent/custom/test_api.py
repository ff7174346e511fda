import pytest

from tests.records.documents import app, schema
from tests.support.agents import Agent, answer
from tests.support.model import call, refuse, say

pytestmark = pytest.mark.both_databases

NOON = "2026-07-15T12:00:00Z"


def names(person, query=""):
    return [each["name"] for each in answer(person, "GET", query)["data"]]


def test_an_agent_is_created_as_a_draft_read_changed_and_deleted(world):
    world.apply(app(*(schema(name, "no") for name in ("GLEntry", "sales_header", "Sales Line", "Customer"))))
    admin, member = world.user("admin@example.com", "domain_admin"), world.user("member@example.com", "member")
    given = {
        "name": "Ledger reader",
        "description": "Reports from the ledger",
        "category": "Finance",
        "model": "Smart",
        "system_prompt": "Report on the ledger.",
        "data_scope": {"tables": ["G/L Entry", "Sales Header", "SALES-LINE", "Customer"], "read_only": True},
        "welcome_message": "Hello! Ask about the ledger.",
        "suggested_prompts": ["Entries of last month", "Lines over $10,000"],
    }
    created = answer(admin, "POST", "", given, 201)
    path = f"/{created['data']['id']}"
    assert created["meta"]["request_id"].startswith("req_")
    assert path.startswith("/agent_")
    assert (
        answer(admin, "GET", path)["data"]
        == created["data"]
        == given
        | {
            "id": path[1:],
            "status": "draft",
            "output_preferences": {"default_format": "table", "chart_enabled": True},
            "created_at": NOON,
            "updated_at": NOON,
            "created_by": admin.principal.user_uuid,
        }
    )
    assert (names(admin), names(member)) == (["Ledger reader"], [])
    answer(member, "GET", path, status=404)
    answer(member, "POST", f"{path}/messages", {"message": "hello"}, 404)
    answer(admin, "POST", f"{path}/messages", {"message": "hello"})

    world.clock.advance(minutes=15)
    changes = {"status": "active", "model": "Premium"}
    changed = answer(admin, "PATCH", path, changes)["data"]
    assert changed == created["data"] | changes | {"updated_at": "2026-07-15T12:15:00Z"}
    assert answer(admin, "PATCH", path, changed)["data"] == changed
    listed = answer(member, "GET", "?status=active&limit=10")
    about = ("id", "name", "description", "category", "status", "model", "created_at", "updated_at")
    assert listed["data"] == [{key: changed[key] for key in about}]
    assert (listed["meta"]["total"], listed["meta"]["next_cursor"]) == (1, None)

    assert answer(admin, "DELETE", path, status=204) is None
    for method in ("GET", "PATCH", "DELETE"):
        assert answer(admin, method, path, status=404)["error"]["code"] == "not_found"
    assert names(admin) == []


def test_only_an_administrator_of_its_own_domain_changes_an_agent(shop):
    path = f"/{Agent(shop.admin, 'ticket').id}"
    stranger = shop.world.user("admin@example.com", "domain_admin", domain="another")
    for method, address in (("POST", ""), ("PATCH", path), ("DELETE", path)):
        error = answer(shop.member, method, address, {}, 403)["error"]
        assert (error["code"], list(error)) == ("permission_denied", ["code", "message", "request_id"])
    for method in ("GET", "PATCH", "DELETE"):
        answer(stranger, method, path, status=404)
    assert names(stranger) == []
    assert shop.world.client.get("/v1/agents").json["error"]["code"] == "authentication_error"


def test_a_setting_that_is_not_valid_is_refused_by_name_and_changes_nothing(shop):
    shop.world.apply(app(schema("Order", "code", namespace="depot")))
    agent = Agent(shop.admin, "default:order", "depot:order", "ticket")
    before = agent.get(shop.admin)["data"]
    for changes, cause in (
        ({"name": "x" * 101}, "name"),
        ({"name": " "}, "name"),
        ({"system_prompt": ""}, "system_prompt"),
        ({"model": "Huge"}, "Premium"),
        ({"status": "trial"}, "status"),
        ({"suggested_prompts": list("abcdef")}, "suggested_prompts"),
        ({"output_preferences": {"default_format": "song"}}, "table"),
        ({"data_scop": {}}, "data_scop"),
        ({"data_scope": {"tables": []}}, "tables"),
        ({"data_scope": {"tables": ["tickt"]}}, '"tickt" is not a table'),
        ({"data_scope": {"tables": ["order"]}}, "default:order, depot:order"),
        ({"data_scope": {"tables": ["ticket"], "readonly": False}}, "readonly"),
        ({"data_scope": {"tables": ["ticket"], "fields": {"ticket": ["colour"]}}}, '"colour" is not a field'),
        ({"data_scope": {"tables": ["ticket"], "fields": {"ticket": []}}}, "fields"),
        ({"data_scope": {"tables": ["ticket"], "fields": {"customer": ["name"]}}}, "not among its tables"),
    ):
        assert cause in agent.change(422, **changes)["error"]["message"]
    assert agent.get(shop.admin)["data"] == before
    message = answer(shop.admin, "POST", "", {}, 422)["error"]["message"]
    assert all(name in message for name in ("name", "system_prompt", "data_scope"))


def test_a_reader_is_not_told_of_tables_and_fields_that_are_hidden_from_them(shop):
    agent = Agent(shop.admin, "Ticket", "Order", fields={"Ticket": ["Subject", "Staff Note"], "Order": ["cost"]})
    seen = agent.get(shop.member)["data"]["data_scope"]
    assert seen == {"tables": ["Ticket"], "fields": {"Ticket": ["Subject"]}, "read_only": True}


def test_agents_are_filtered_and_paged_without_gaps_while_others_come_and_go(shop):
    made = [
        Agent(
            shop.admin, "ticket", name=f"Agent {n}", category="Büro" if n % 2 else "Sales", description=f"{n}0% ÄRGER"
        )
        for n in range(5)
    ]
    made[4].change(status="inactive")
    assert names(shop.member, "?category=BÜRO") == ["Agent 1", "Agent 3"]
    assert names(shop.member, "?search=ärger+30%25") == ["Agent 3"]
    assert (names(shop.member, "?search=_"), names(shop.member, "?status=draft")) == ([], [])
    assert names(shop.member, "?status=inactive") == ["Agent 4"]
    first = answer(shop.member, "GET", "?limit=2")
    made[1].delete()
    second = answer(shop.member, "GET", f"?limit=3&cursor={first['meta']['next_cursor']}")
    assert [each["name"][-1] for each in first["data"] + second["data"]] == list("01234")
    assert (first["meta"]["total"], second["meta"]["next_cursor"]) == (5, None)
    for query in ("cursor=nonsense", "cursor=é", "cursor=ImEi", "limit=101", "status=gone"):
        answer(shop.member, "GET", f"?{query}", status=422)


def test_a_message_is_answered_in_markdown_with_its_table_and_read_back_the_same(shop, model):
    agent = Agent(shop.admin, "order", "customer", model="Smart")
    search = {"filters": {"total": {"gt": 50}}, "select": ["number", "customer.name", "total"]}
    model.will(call("search_order", search), say("These are ", "**over 50**:"), say("You are welcome."))
    reply = agent.ask(shop.sales, "orders over 50")
    assert reply["content"] == (
        "These are **over 50**:\n\n**Orders where total is over 50**\n\n"
        "| Number | Customer name | Total |\n|---|---|---:|\n| 2 | Nordlys | 250.50 |"
    )
    about = [reply[key] for key in ("role", "content_type", "credits_consumed", "model_used", "created_at")]
    assert (about, reply["id"][:4]) == (["assistant", "markdown", 1, "Smart", NOON], "msg_")

    thread = {"conversation_id": reply["conversation_id"]}
    shop.world.clock.advance(minutes=1)
    agent.ask(shop.sales, "thanks", **thread)
    assert "orders over 50" in str(model.requests[-1]["messages"])
    summary = {
        "id": reply["conversation_id"],
        "agent_id": agent.id,
        "title": "orders over 50",
        "message_count": 4,
        "total_credits": 2,
        "created_at": NOON,
        "last_message_at": "2026-07-15T12:01:00Z",
    }
    assert agent.get(shop.sales, "/conversations?limit=5")["data"] == [summary]
    read = agent.get(shop.sales, f"/conversations/{summary['id']}")["data"]
    messages = read.pop("messages")
    assert (read, messages[1].items() <= reply.items()) == (summary, True)
    assert [each["content"] for each in messages[::2]] == ["orders over 50", "thanks"]


def test_a_conversation_is_its_users_and_its_agents_alone_and_stays_until_deleted(shop):
    agent, other = Agent(shop.admin, "ticket"), Agent(shop.admin, "ticket")
    own = agent.ask(shop.member, "tickets")["conversation_id"]
    plain = shop.member.chat("tickets")["session_id"]
    for asked, person, given in (
        (agent, shop.admin, own),
        (other, shop.member, own),
        (agent, shop.member, plain),
        (agent, shop.member, "conv_none"),
    ):
        asked.ask(person, "hello", 404, conversation_id=given)
        for method in ("GET", "DELETE"):
            answer(person, method, f"/{asked.id}/conversations/{given}", status=404)
    shop.world.clock.advance(days=3)
    member = type(shop.member)(shop.world, shop.member.user_id, shop.member.tenant_id)
    assert [each["session_id"] for each in member.request("GET", "/ai/v1/sessions").json["sessions"]] == [own]
    answer(member, "DELETE", f"/{agent.id}/conversations/{own}", status=204)
    assert agent.get(member, "/conversations")["data"] == []


def test_conversations_are_paged_latest_first_even_where_their_times_are_equal(shop):
    agent, made = Agent(shop.admin, "ticket"), []
    for number in range(5):
        shop.world.clock.advance(seconds=number == 4)
        made.append(agent.ask(shop.member, "hello")["conversation_id"])
    seen, cursor = [], ""
    while cursor is not None:
        page = agent.get(shop.member, f"/conversations?limit=2&cursor={cursor}")
        seen, cursor = seen + [each["id"] for each in page["data"]], page["meta"]["next_cursor"]
    assert (seen, page["meta"]["total"]) == ([made[4], *sorted(made[:4], reverse=True)], 5)


def test_an_inactive_agent_is_a_409_and_a_used_up_quota_a_402(shop):
    agent = Agent(shop.admin, "ticket")
    shop.admin.request("PUT", "/api/v1/quotas", {"each_user": 1})
    session_id = agent.ask(shop.member, "hello")["conversation_id"]
    assert agent.ask(shop.member, "hello", 402)["code"] == "quota_exceeded"
    agent.change(status="inactive")
    assert "not active" in agent.ask(shop.admin, "hello", 409)["message"]
    shop.member.chat("hello", 409, session_id=session_id)


def test_a_failure_of_the_model_is_told_beside_what_was_saved(shop, model):
    model.will(call("create_ticket", {"subject": "Chair"}), refuse(401))
    reply = Agent(shop.admin, "ticket", read_only=False).ask(shop.member, "add one")
    assert reply["content"].startswith('**Saved:** Created ticket "Chair".\n\nYour change was saved, but')
    assert (len(reply["changes"]), "the reply failed" in reply["error"]) == (1, True)
