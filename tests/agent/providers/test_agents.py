from contextlib import closing
from dataclasses import replace

from app import Settings
from tests.support.agents import Agent
from tests.support.model import say
from tests.support.world import Person, World


def test_an_agents_instructions_and_preferences_reach_the_model(shop, model):
    preferences = {"default_format": "text", "chart_enabled": False}
    agent = Agent(shop.admin, "customer", system_prompt="Answer as {a} $pirate.", output_preferences=preferences)
    model.will(say("Arr."), say("Hello."))
    agent.ask(shop.sales, "chart the customers")
    shop.sales.chat("chart the customers")
    for request, is_agent in zip(model.requests, (True, False), strict=True):
        system, tools = request["messages"][0]["content"], [each["function"]["name"] for each in request["tools"]]
        found = ("Answer as {a} $pirate." in system, "in full sentences" in system, "render_chart" not in tools)
        assert found == (is_agent,) * 3


def test_a_context_goes_with_the_users_message_and_its_record_only_if_within_reach(shop, model):
    agent = Agent(shop.admin, "customer")
    for name in ("Nordlys", "Solana"):
        model.will(say("Yes."))
        agent.ask(shop.sales, "this customer", context={"selected_record": {"table": "Customer", "name": name}})
        system, asked = (each["content"] for each in model.requests[-1]["messages"])
        assert (name in system, asked.startswith("this customer"), name in asked) == (False, True, True)
    assert (shop.north["uuid"] in str(model.requests[0]), shop.south["uuid"] in str(model.requests[1])) == (True, False)
    assert "8,000 bytes" in agent.ask(shop.sales, "hello", 422, context={"page": "x" * 8000})["message"]


def test_each_tier_has_its_model(shop, model, provider):
    tiers = Settings.from_environment({"STEWARD_MODEL_PREMIUM": "dearest"}).tier_models
    with closing(World(replace(shop.world.settings, tier_models=tiers), shop.world.clock)) as world:
        admin = Person(world, shop.admin.user_id, shop.admin.tenant_id)
        for tier in ("Fast", "Smart", "Premium"):
            model.will(say("Hello."))
            Agent(admin, "ticket", model=tier).ask(admin, "hello")
    usual = {"mistral": ["mistral-small-latest", "mistral-large-latest"], "openai": ["scripted"] * 2}[provider]
    assert [each["model"] for each in model.requests] == [*usual, "dearest"]


def test_the_planners_note_to_itself_never_reaches_a_model(shop, model):
    session = {"session_id": shop.member.chat("add a ticket", provider="builtin")["session_id"]}
    model.will(say("Hello."))
    shop.member.chat("never mind", **session)
    assert model.requests[0]["messages"][2]["content"].endswith("subject?")
    assert "create_ticket" not in str(model.requests[0]["messages"][2])
