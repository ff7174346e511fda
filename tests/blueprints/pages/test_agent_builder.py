import re
from html import unescape

from records.query import Query
from tests.blueprints.pages.visiting import HTMX, Chat, rows, signed_in, words
from tests.support.agents import Agent, answer

FORM = {
    "name": "Reporter",
    "system_prompt": "Be brief.",
    "model": "Fast",
    "default_format": "table",
    "chart_enabled": "on",
    "table": ["order"],
}


def post(person, path, expected=200, **fields):
    response = signed_in(person).post(path, data=fields, follow_redirects=True)
    assert response.status_code == expected, words(response.text)
    return response


def value(html, name):
    return unescape(re.search(rf'name="{name}"[^>]*? value="([^"]*)"', html)[1])


def ticked(html, name):
    return re.findall(rf'name="{name}" value="([^"]*)" checked', html)


def cards(person, query=""):
    html = signed_in(person).get(f"/agents{query}").text
    return [words(each) for each in re.findall(r"<article.*?</article>", html, re.DOTALL)]


def test_the_gallery_shows_each_reader_what_they_can_use(shop):
    assert 'href="/agents"' not in signed_in(shop.sales).get("/").text
    assert "No agents yet" in signed_in(shop.sales).get("/agents").text
    assert "Set up your first agent" in signed_in(shop.admin).get("/agents").text
    Agent(shop.admin, "order", name="Drafted", status="draft")
    off = Agent(shop.admin, "order", name="Off", status="inactive")
    assert 'href="/agents"' not in signed_in(shop.sales).get("/").text
    limited = {"order": ["number", "cost"]}
    Agent(shop.admin, "order", "ticket", fields=limited, name="<b>Books</b>", category="Finance", description="Sums")
    Agent(shop.admin, "ticket", name="Desk", read_only=False, category="Support")

    assert 'href="/agents"' in signed_in(shop.sales).get("/").text
    assert cards(shop.sales) == [
        "<b>Books</b> Finance Sums Sees orders (1 field) Read-only Chat",
        "Desk Support Your role cannot read any of this agent’s tables, so it has nothing to show you.",
    ]
    assert cards(shop.member, "?category=support") == ["Desk Support Sees tickets Can make changes for you Chat"]
    assert [each.split()[0] for each in cards(shop.admin)] == ["<b>Books</b>", "Desk", "Drafted", "Off"]
    assert "Sees orders (2 fields) and tickets" in cards(shop.admin, "?q=SUMS")[0]
    assert "No agents match" in signed_in(shop.sales).get("/agents?q=drafted").text
    post(shop.admin, f"/agents/{off.id}/status", status="active")
    assert cards(shop.sales, "?q=off") == ["Off Sees orders Read-only Chat"]


def test_only_an_administrator_builds_tries_and_counts(shop):
    agent, client = Agent(shop.admin, "order"), signed_in(shop.sales)
    for path in ("new", agent.id, "usage", "fields?table=ticket"):
        assert client.get(f"/agents/{path}").status_code == 403
    for path in ("new", agent.id, f"{agent.id}/status", f"{agent.id}/delete"):
        post(shop.sales, f"/agents/{path}", 403, **FORM, status="inactive")
    post(shop.sales, "/chat/new", 403, **FORM, trial="true")
    Chat(shop.sales).send("list orders", 403, **FORM, trial="true")


def test_every_setting_is_saved_and_shown_again(shop):
    shop.world.apply({"schemas": [{"name": "Order", "namespace": "old", "attributes": [{"name": "code"}]}]})
    typed = FORM | {
        "description": "Sums",
        "category": "Finance",
        "system_prompt": "One.\r\nTwo.",
        "welcome_message": "Hello",
        "suggested_prompts": ["", "list orders", " "],
        "model": "Expert",
        "default_format": "text",
        "chart_enabled": None,
        "access": "write",
        "table": ["order", "customer"],
        "limit.customer": "chosen",
        "fields.customer": ["email"],
        # Left from a choice that was taken back.
        "fields.order": ["total"],
    }
    page = post(shop.admin, "/agents/new", **typed, status="active").text
    [stored] = answer(shop.admin, "GET", "")["data"]
    expected = {
        "status": "active",
        "description": "Sums",
        "category": "Finance",
        "system_prompt": "One.\nTwo.",
        "welcome_message": "Hello",
        "suggested_prompts": ["list orders"],
        "model": "Expert",
        "output_preferences": {"default_format": "text", "chart_enabled": False},
        "data_scope": {"tables": ["default:order", "customer"], "fields": {"customer": ["email"]}, "read_only": False},
    }
    assert expected.items() <= answer(shop.admin, "GET", f"/{stored['id']}")["data"].items()
    shown = [ticked(page, name) for name in ("table", "fields.customer", "access", "model", "default_format")]
    assert shown == [["customer", "order"], ["email"], ["write"], ["Expert"], ["text"]]
    assert "Expert 2× credits" in words(page)
    assert re.findall(r'data-needed="(\w+)"', page) == ["Name"]
    assert "fields.ticket" not in page
    assert "staff_note" in ticked(signed_in(shop.admin).get("/agents/fields?table=ticket").text, "fields.ticket")


def test_a_refused_form_names_every_problem_and_keeps_what_was_typed(shop):
    typed = FORM | {"name": " ", "description": "x" * 1001, "category": '"Fin"', "limit.order": "chosen"}
    page = post(shop.admin, "/agents/new", 422, **typed).text
    for problem in ("Give the agent a name.", "at most 1,000 characters", "Tick at least one field of Order"):
        assert problem in page
    assert (value(page, "category"), ticked(page, "table"), "x" * 1001 in page) == ('"Fin"', ["order"], True)
    for wrong in ({"table": []}, {"table": ["gone"]}, {"model": "Huge"}, {"suggested_prompts": list("abcdef")}):
        assert "Nothing was saved." in post(shop.admin, "/agents/new", 422, **FORM | wrong).text
    assert cards(shop.admin) == []


def test_a_save_over_a_change_or_a_deletion_is_noticed(shop):
    agent = Agent(shop.admin, "order")
    path = f"/agents/{agent.id}"
    seen = value(signed_in(shop.admin).get(path).text, "seen")
    shop.world.clock.advance(seconds=1)
    agent.change(name="Theirs", status="inactive")
    assert value(post(shop.admin, path, 422, **FORM | {"name": ""}, seen=seen).text, "seen") == seen
    page = post(shop.admin, path, 409, **FORM, seen=seen).text
    assert (value(page, "name"), agent.get(shop.admin)["data"]["name"]) == ("Reporter", "Theirs")
    post(shop.admin, path, **FORM, seen=value(page, "seen"))
    assert {"name": "Reporter", "status": "inactive"}.items() <= agent.get(shop.admin)["data"].items()

    assert "The agent was deleted." in post(shop.admin, f"{path}/delete").text
    page = post(shop.admin, path, 409, **FORM, seen=seen).text
    assert (value(page, "name"), 'action="/agents/new"' in page) == ("Reporter", True)


def test_a_trial_follows_the_form_and_is_found_nowhere_else(shop):
    Chat(shop.admin, "earlier").send("list customers")
    shop.world.clock.advance(seconds=1)
    trial, form = Chat(shop.admin, "trial"), FORM | {"trial": "true", "name": "", "system_prompt": ""}
    unready = trial.client.post("/chat/new", data=form | {"table": []}, headers=HTMX).text
    assert "Choose at least one table" in unready
    assert not rows(trial.send("list tickets", **form))
    form |= {"table": ["ticket"], "access": "write"}
    listed = trial.send("list tickets", **form)
    assert len(rows(listed)) == 3
    button = form | {name: value(listed, name) for name in ("session_id", "turn", "result_id")} | {"kind": "bar"}
    assert (
        "Charts are turned off" in post(shop.admin, "/chat/results/chart", 403, **button | {"chart_enabled": None}).text
    )
    assert "Needs your approval" in trial.send('delete the ticket "Door code"', **form)
    late = form | {"access": "read", "session_id": "trial", "gate_id": trial.gate_id, "approved": "true"}
    assert "had expired" in trial.client.post("/chat/decisions", data=late, headers=HTMX).text
    assert shop.admin.view.run(Query("ticket")).total == 3
    assert value(trial.reloaded(), "session_id") == "earlier"
    assert cards(shop.admin) == []
