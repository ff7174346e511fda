import re
from html import unescape

import pytest
from markdown_it import MarkdownIt

from agent.custom.credits import credits_for
from tests.blueprints.pages.visiting import rows
from tests.support.agents import Agent
from tests.support.model import call, calls, say

AWKWARD = [
    "a | b \\| c",
    "<img src=x> &amp; <b>",
    "![x](http://127.0.0.1:9/x) [y](z) www.example.com",
    "*a* _b_ `c` ~~d~~ snake_case",
    "# 1. - not a list",
]


def rendered(markdown):
    """As a client that allows everything would draw it."""
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)


@pytest.mark.parametrize("default_format", ["table", "text"])
def test_peoples_text_stays_text(shop, default_format):
    shop.admin.create("ticket", *({"subject": text, "status": "closed"} for text in AWKWARD))
    agent = Agent(shop.admin, "ticket", read_only=False, output_preferences={"default_format": default_format})
    for message in ("closed tickets", "delete closed tickets"):
        html = rendered(agent.ask(shop.admin, message)["content"])
        assert [text for text in AWKWARD if text not in unescape(html)] == []
        assert [tag for tag in ("<img", "<a ", "<b>", "<em", "<code", "<h1", "<ol") if tag in html] == []
        assert ("<table" in html) == ((default_format, message) == ("table", "closed tickets"))


def test_a_models_words_load_nothing_and_do_not_swallow_the_table(shop, model):
    agent = Agent(shop.admin, "ticket")
    loading = ("![a](http://127.0.0.1:9/a) <img src=b>", "![a][b]\n\n[b]: /c", '<x-a style="b">', "[a](javascript:b)")
    for words in (*loading, "<!--", "<?php", "<b>\n```", "````\nopen", "~~~", "`List<String>` [a](/b)"):
        model.will(call("search_ticket", {}), say(words))
        content = agent.ask(shop.member, "tickets")["content"]
        html = rendered(content)
        assert [each[0] for each in rows(html)] == ["Printer jam", "Lost badge"], words
        assert words not in loading or not (re.search("<img|<x-a|<a ", html) or "[a]" in content)
    assert content.startswith(words)


def test_the_answer_to_a_gate_is_such_markdown_too_at_the_tier_that_was_asked(shop, model):
    agent, subject = Agent(shop.admin, "ticket", read_only=False), "<img src=x> " + "long " * 23
    values = {"subject": subject, "staff_note": subject, "owner_username": subject, "status": "closed"}
    model.will(call("update_ticket", {"uuid": shop.tickets[0]["uuid"], **values}), say("![a](/b)"))
    reply = agent.ask(shop.admin, "change it")
    assert reply["content"].endswith("status open → closed?")
    read = agent.get(shop.admin, f"/conversations/{reply['session_id']}")["data"]["messages"][1]
    assert read["confirmation"] == reply["confirmation"]
    agent.change(model="Premium")
    resumed = shop.admin.confirm(reply)
    assert ("<img" in rendered(resumed["content"]), "Saved" in resumed["content"]) == (False, True)
    assert (resumed["credits_consumed"], model.requests[1]["model"]) == (1, model.requests[0]["model"])


def test_twins_are_two_receipts_and_an_empty_result_is_told(shop, model):
    twin = ("create_ticket", {"subject": "Twin"})
    model.will(calls(twin, twin, ("search_ticket", {"filters": {"fine": 99}})), say("See the table."))
    content = Agent(shop.admin, "ticket", read_only=False).ask(shop.admin, "go")["content"]
    assert (content.count("**Saved:**"), content.endswith("**Tickets where fine is 99:** none")) == (2, True)


def test_a_long_answer_says_how_much_of_it_is_there(shop):
    shop.admin.create("ticket", *[{"subject": "Again"}] * 60)
    content = Agent(shop.admin, "ticket").ask(shop.admin, "tickets")["content"]
    assert ("(50 of 63)" in content, len(rows(rendered(content)))) == (True, 50)


def test_charts_follow_the_agents_preferences(shop):
    def ask(*messages, **preferences):
        agent, thread = Agent(shop.admin, "order", output_preferences=preferences), {}
        for message in messages:
            reply = agent.ask(shop.admin, message, **thread)
            thread = {"conversation_id": reply["conversation_id"]}
        return reply

    assert ask("total by status")["charts"] == []
    drawn = ask("total by status", default_format="chart")
    assert (drawn["charts"][0]["kind"], rows(rendered(drawn["content"]))[0][0]) == ("bar", "shipped")
    assert len(ask("total by status", "as a bar chart")["charts"]) == 1
    refused = ask("total by status", "as a bar chart", default_format="chart", chart_enabled=False)
    assert (refused["charts"], "does not draw charts" in refused["content"]) == ([], True)


@pytest.mark.parametrize(
    ("tier", "read", "written", "cost"),
    [
        ("Smart", 0, 0, 0),
        ("Smart", 10_000, 0, 1),
        ("Smart", 5_000, 2_501, 2),
        ("Fast", 20_000, 0, 1),
        ("Fast", 20_000, 1, 2),
        ("Expert", 10_000, 5_000, 4),
        ("Premium", 1, 0, 1),
        ("Premium", 15_000, 0, 6),
    ],
)
def test_credits(tier, read, written, cost):
    assert credits_for(tier, read, written) == cost


def test_a_message_is_rounded_up_once_across_its_gate_and_the_planner_is_free(shop, model):
    agent = Agent(shop.admin, "ticket", read_only=False, model="Premium")
    model.will(call("delete_ticket", {"uuid": shop.tickets[0]["uuid"]}), say("Gone."))
    reply = agent.ask(shop.member, "delete it")
    shop.member.confirm(reply)
    shop.member.chat("tickets", session_id=reply["session_id"], provider="builtin")
    read = agent.get(shop.member, f"/conversations/{reply['session_id']}")["data"]
    assert ([each["credits_consumed"] for each in read["messages"][1::2]], read["total_credits"]) == ([1, 0], 1)
