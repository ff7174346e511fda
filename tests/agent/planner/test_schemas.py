"""Words that depend on how a schema is shaped. The requests here are model-written."""

from contextlib import closing

import pytest

from agent.planner.planning import plan, read
from app import Settings
from tests.agent.planner.conftest import NAME, attributes
from tests.support.world import World

SCHEMAS = [
    {"name": "ClassOffering", "attributes": attributes(class_name=NAME, duration_min="integer", trainer_name="string")},
    {"name": "Member", "attributes": attributes(name=NAME, state=["active", "frozen"], plan=["Basic", "Premium"])},
    {"name": "MemberNote", "attributes": attributes(words="integer")},
    {"name": "Quote", "attributes": attributes(total_steps="integer", amount="decimal")},
    {"name": "Category", "attributes": attributes(name=NAME)},
    {
        "name": "Product",
        "attributes": attributes(name=NAME, price="decimal", cost="decimal"),
        "references": [{"name": "Category"}],
    },
    {
        "name": "Employee",
        "attributes": attributes(name=NAME),
        "references": [{"name": "reports_to", "type": "Employee"}],
    },
]


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    with closing(World(Settings(tmp_path_factory.mktemp("gym")))) as world:
        world.apply({"schemas": SCHEMAS})
        admin = world.user("admin@example.com", "domain_admin")
        admin.create("class_offering", {"class_name": "Power Hour", "trainer_name": "Tom Okafor"})
        admin.create("member", *({"name": f"{name} Chen"} for name in ("Maya", "Li", "Jo", "Al", "Bo", "Cy")))
        admin.create("category", {"name": "Beverages"})
        admin.create("employee", {"name": "Fuller"})
        yield lambda text: plan(read(admin.view, text))


@pytest.mark.parametrize(
    ("question", "entity", "filters"),
    [
        ("quotes over 1k", "quote", {"amount": {"gt": 1000}}),
        ("classes longer than 45 minutes", "class_offering", {"duration_min": {"gt": 45}}),
        ("classes taught by Tom Okafor", "class_offering", {"trainer_name": "Tom Okafor"}),
        ("who reports to Fuller", "employee", {"reports_to.name": "Fuller"}),
        ("who does Fuller report to", "employee", {"name": "Fuller"}),
        ("what costs more than 5", "product", {"price": {"gt": 5}}),
    ],
)
def test_a_question_finds_its_entity_and_field(ask, question, entity, filters):
    call = ask(question)
    assert (call.name, call.arguments["filters"]) == (f"search_{entity}", filters)


def test_a_kind_stands_for_its_records(ask):
    counted = ask("how many beverages").arguments
    assert (counted["entity"], counted["filters"]) == ("product", {"category.name": "Beverages"})


def test_an_entity_keeps_its_own_noun(ask):
    assert "I don't know" in ask("members with words over 5").text


def test_a_category_may_be_itself_or_its_records(ask):
    assert {each.call.name for each in ask("delete Beverages").choices} == {"delete_category", "delete_product"}


def test_a_noun_after_a_name_is_the_record(ask):
    assert ask("delete the Power Hour class").name == "delete_class_offering"
    assert ask("freeze maya chen's membership").arguments["state"] == "frozen"


def test_six_records_of_one_name_are_choices(ask):
    choices = ask("upgrade chen to premium").choices
    assert len({each.call.arguments["uuid"] for each in choices}) == 6
