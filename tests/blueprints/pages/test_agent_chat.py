import re
from contextlib import closing
from html import unescape

import pytest

from app import Settings
from steward.demo import PASSWORD, SAMPLE_USERS, build_company
from tests.blueprints.pages.test_agent_builder import value
from tests.blueprints.pages.visiting import HTMX, Chat, rows, words
from tests.support.agents import Agent, answer
from tests.support.world import Person, World

READINGS = {
    "Total amount of invoices by month": "Total amount by month of issue date",
    "Which unpaid invoices are overdue?": "Invoices where status is unpaid and due date is before today",
    "Top 5 customers by total order value": "Sum of total by customer, over all orders, sorted by sum of total (high",
    "How many customers are there in each segment?": "Number of customers by segment",
    "Show open tickets, oldest first": "Tickets where status is open, sorted by opened (earliest first)",
    "How many tickets are there by priority?": "Number of tickets by priority",
    'Create a ticket with subject "Grinder arrived damaged" and priority high': "Created ticket Grinder arrived",
}


def start(chat, agent_id):
    html = chat.client.post("/chat/new", data={"agent_id": agent_id}, headers=HTMX).text
    chat.session_id = value(html, "session_id")
    return html


def starters(html):
    return [unescape(each) for each in re.findall(r'name="suggestion" value="([^"]*)"', html)]


def test_the_switcher_offers_what_the_user_can_use_and_the_pick_lasts(shop):
    chat = Chat(shop.sales)
    Agent(shop.admin, "ticket")
    draft = Agent(shop.admin, "order", status="draft")
    assert "chat-switch" not in chat.reloaded()
    prompts = ["<i>list orders</i>", "list tickets"]
    agent = Agent(shop.admin, "order", "ticket", welcome_message="<b>Hi</b>", suggested_prompts=prompts)
    chat.send("list customers")
    assert re.findall(r'data-agent="(\w*)"', chat.reloaded()) == ["", agent.id]

    for html in (start(chat, agent.id), chat.reloaded()):
        assert "Helper <b>Hi</b> Sees orders. Read-only." in words(html)
        assert (starters(html), value(html, "agent_id")) == (prompts[:1], agent.id)
    shop.world.clock.advance(seconds=1)
    assert not rows(chat.send("list customers", agent_id=agent.id))
    assert len(rows(chat.send("list orders"))) == 2
    assert "Agent: Helper" in words(chat.reloaded())
    agent.change(suggested_prompts=[])
    made = starters(start(chat, agent.id))
    assert made
    assert all("order" in each for each in made)
    assert "no longer available" in start(chat, draft.id)
    assert "no longer available" in chat.send("list orders", 409, agent_id=draft.id)


def test_output_preferences_shape_a_result_live_and_reloaded(shop):
    agent, chat = Agent(shop.admin, "order"), Chat(shop.admin)
    usual = chat.send("total of orders by status", agent_id=agent.id)
    assert ("data-charts" in usual, "Show the table" in usual) == (True, False)
    button = {name: value(usual, name) for name in ("session_id", "turn", "result_id")} | {"kind": "bar"}
    assert "steward-chart" in chat.client.post("/chat/results/chart", data=button).text

    agent.change(output_preferences={"default_format": "text", "chart_enabled": False})
    for html in (chat.send("total of orders by status"), chat.reloaded()):
        assert ("data-charts" in html, "Show the table" in html) == (False, True)
    assert chat.client.post("/chat/results/chart", data=button).status_code == 403


@pytest.mark.parametrize("fate", ["deleted", "turned off"])
def test_a_conversation_says_that_its_agent_has_gone(shop, fate):
    agent, chat = Agent(shop.admin, "order"), Chat(shop.sales)
    chat.send("list orders", agent_id=agent.id)
    agent.delete() if fate == "deleted" else agent.change(status="inactive")
    chat.send("list orders", 409, agent_id=agent.id)
    html = chat.reloaded()
    assert f"“Helper” has been {fate}, so this conversation cannot go on. Start a new conversation" in words(html)
    assert len(rows(html)) == 2
    assert value(start(chat, agent.id), "agent_id") == ""


def test_the_planner_answers_every_prompt_that_the_demos_agents_suggest(tmp_path):
    with closing(World(Settings(tmp_path, sample_users=SAMPLE_USERS))) as world:
        build_company(world.services)
        offered = {}
        for sample in SAMPLE_USERS:
            principal = world.services.sign_ins.authenticate(sample.email, PASSWORD)
            person = Person(world, principal.user_id, principal.tenant.id)
            chat = Chat(person)
            for agent in answer(person, "GET", "")["data"]:
                prompts = starters(start(chat, agent["id"]))
                offered.setdefault(agent["name"], []).append(len(prompts))
                for prompt in prompts:
                    start(chat, agent["id"])
                    html = chat.send(prompt, agent_id=agent["id"])
                    assert READINGS[prompt] in words(html), sample.email
        assert offered == {"Financial Reporter": [4, 4, 1, 4], "Ticket Desk": [3, 0, 3, 0]}
