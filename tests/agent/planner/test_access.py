import copy
from contextlib import closing

import pytest

from accounts.principals import console_principal, principal_named
from accounts.tenancy import Address
from agent.messages import ToolCall
from agent.planner.examples import example_questions
from agent.planner.planning import plan, read
from app import Settings
from records.view import View
from steward.demo import SAMPLE_USERS, build_company
from tests.agent.planner.conftest import DOCUMENT, attributes
from tests.support.world import World


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    """The agent, where all that is kept from them in the firm does not exist at all."""
    schemas = [copy.deepcopy(each) for each in DOCUMENT["schemas"] if each["name"] in ("Customer", "Ticket")]
    schemas[0]["attributes"] = [each for each in schemas[0]["attributes"] if each["name"] != "credit_limit"]
    [policy] = copy.deepcopy(DOCUMENT["policies"])
    del policy["rules"][1]["hidden_fields"]
    with closing(World(Settings(tmp_path_factory.mktemp("bare")))) as world:
        world.apply({"schemas": schemas, "policies": [policy]})
        admin = world.user("admin@example.com", "domain_admin")
        admin.create("customer", {"name": "Acme Corp", "country": "Germany"})
        admin.create("ticket", {"number": 7, "subject": "Printer jam", "assignee": "agent@example.com"})
        yield world.user("agent@example.com", "agent", attributes={"country": "Germany"})


@pytest.mark.parametrize(
    "question",
    [
        "customers with credit limit over 5",
        "customers with a credt limit",
        "top 5 customers",
        "total credit limit by country",
        "revenue by month",
        "customers with no invoices",
        "list invoices",
        "list invoces",
        "show Big Cheese",
        "show Big Chese",
        "customers in Switzerland",
        "customers in Switzerlnd",
        "tickets for zurich",
        "close ticket 9",
        "close the Door code ticket",
    ],
)
def test_what_is_hidden_behaves_as_what_does_not_exist(still, bare, planned, question):
    def seen(person):
        outcome = planned(question, person)
        return outcome if isinstance(outcome, tuple) else (outcome.text, [each.label for each in outcome.choices])

    assert seen(still.agent) == seen(bare)
    assert seen(still.agent) != seen(still.admin)


def test_examples_come_from_the_view_and_are_answered(still, bare, planned):
    assert example_questions(still.agent.view) == example_questions(bare.view)
    for person in (still.admin, still.agent):
        questions = example_questions(person.view)
        assert len(questions) >= 6
        assert all(person.chat(question)["tool_calls"][0]["result"]["success"] for question in questions)


def test_every_user_of_the_demo_is_answered_its_examples(world):
    build_company(world.services)
    for user in SAMPLE_USERS:
        with world.database.read() as session:
            view = world.services.records.view(principal_named(session, "default", user.email))
        questions = example_questions(view)
        assert len(questions) >= 8
        assert any(question.startswith("Which customers have no") for question in questions)
        assert all(isinstance(plan(read(view, question)), ToolCall) for question in questions)


@pytest.mark.parametrize("request_", ["assign ticket 7 to me", "set the assignee of ticket 7 to me", "show my tickets"])
def test_the_command_line_is_nobody(firm, request_):
    with firm.world.database.write() as session:
        console = console_principal(session, Address())
    assert "I don't know who" in plan(read(firm.world.services.records.view(console), request_)).text


def test_a_missing_right_is_said_plainly(still, planned):
    assert planned("delete ticket 7", still.agent).text == "You do not have permission to delete tickets."


def test_my_needs_no_filter_where_the_policy_has_one(still, planned):
    assert planned("show my tickets", still.agent) == ("search_ticket", {})
    assert planned("my customers", still.agent) == ("search_customer", {})


@pytest.mark.parametrize(
    ("question", "most"),
    [("open tickets with a refund over 5, newest first", 0), ("orders for Acme Corp in Berlin or Bern", 3)],
)
def test_stored_values_are_looked_up_sparingly(still, monkeypatch, question, most):
    view, reads, rows = still.admin.view, [], View._reading
    monkeypatch.setattr(View, "_reading", lambda self: reads.append(1) or rows(self))
    assert plan(read(view, question)).name.startswith("search_")
    assert len(reads) <= most


@pytest.mark.both_databases
def test_a_rare_value_is_found_behind_a_common_one(firm):
    common = ({"name": f"Firm {number}", "country": "France"} for number in range(1100))
    firm.admin.create("customer", *common, {"name": "Fjord Fisk AS", "country": "France", "city": "Brest"})
    view = firm.admin.view
    assert plan(read(view, "customers in France in Brest")).arguments["filters"]["conditions"][1] == {"city": "Brest"}
    assert plan(read(view, "show fjord fisk")).arguments == {"filters": {"name": "Fjord Fisk AS"}}


def test_a_type_in_two_namespaces_asks_which(world):
    fields = attributes(title="string")
    world.apply({"schemas": [{"name": "Note", "namespace": each, "attributes": fields} for each in ("desk", "lab")]})
    view = world.user("admin@example.com", "domain_admin").view
    assert [each.label for each in plan(read(view, "notes")).choices] == ["List notes (in desk)", "List notes (in lab)"]
    assert plan(read(view, "lab notes")).name == "search_lab_note"
