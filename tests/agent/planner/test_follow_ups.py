"""Follow-ups that correct the latest question, or reach other entities. The messages are model-written."""

from contextlib import closing

import pytest

from agent.planner.earlier import NO_RESULT
from app import Settings
from tests.agent.planner.conftest import NAME, attributes, talk
from tests.support.world import World

SCHEMAS = [
    {"name": "Marina", "attributes": attributes(name=NAME, coast=["north", "south"])},
    {
        "name": "Boat",
        "attributes": attributes(name=NAME, hull=["wood", "steel"], price="decimal", insurer="string"),
        "references": [{"name": "Marina"}],
    },
    # It refers to a boat by name alone.
    {
        "name": "Repair",
        "attributes": attributes(
            title=NAME,
            boat_name="string",
            status=["approved", "denied"],
            total="decimal",
            repair_date="date",
            due_date="date",
            hours="integer",
            export_format=["long", "short"],
        ),
    },
    {"name": "Flag", "attributes": attributes(name=NAME)},
]
POLICIES = [
    {
        "role": "clerk",
        "rules": [{"entity": "repair"}, {"entity": "boat", "filter_field": "insurer", "filter_match": "$user.firm"}],
    }
]


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    with closing(World(Settings(tmp_path_factory.mktemp("harbour")))) as world:
        world.apply({"schemas": SCHEMAS, "policies": POLICIES})
        yield world


@pytest.fixture(scope="module")
def admin(world):
    person = world.user("admin@example.com", "domain_admin")
    made = person.fill

    quay, cove = made("marina", "name coast", ("Old Quay", "north"), ("Gull Cove", "south"))
    made(
        "boat",
        "name hull price insurer marina_uuid",
        ("Petrel", "wood", 100, "Lloyd", quay),
        ("Skua", "wood", 200, "Hanse", cove),
        ("Tern", "steel", 300, "Lloyd", quay),
        ("Auk", "wood", 400, "Hanse", quay),
    )
    made(
        "repair",
        "title boat_name status total repair_date due_date hours",
        ("Mast", "Petrel", "approved", 10, "2026-06-03", "2026-07-01", 30),
        ("Keel", "Petrel", "denied", 20, "2026-05-09", "2026-06-09", 5),
        ("Rudder", "Tern", "approved", 30, "2026-06-20", "2026-06-25", 2),
        ("Winch", "Skua", "approved", 40, "2025-06-11", "2025-07-11", 1),
    )
    return person


def answer(reply):
    """The first name of each row, or else its last figure."""
    assert reply["tool_calls"], reply["response"]
    rows = reply["tool_calls"][-1]["result"]["items"]
    return sorted(row.get("title") or row.get("name") or [*row.values()][-1] for row in rows)


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        ("wood boats | only north marinas", ["Auk", "Petrel"]),
        ("approved repairs | only for wood boats", ["Mast", "Winch"]),
        ("approved repairs | except wood boats", ["Rudder"]),
        ("approved repairs | only for wood boats | what about steel boats", ["Rudder"]),
        ("total of repairs by status | only for wood boats | total those", [70]),
        ("wood boats | the ones with no repairs", ["Auk"]),
        ("wood boats | which have no repairs", ["Auk"]),
        ("wood boats | show their repairs", ["Keel", "Mast", "Winch"]),
        ("wood boats | any denied repairs on them?", ["Keel"]),
        ("wood boats | how many repairs do they have", [3]),
        ("top 2 boats by price | their repairs", ["Rudder"]),
        ("denied repairs | which boats", ["Petrel"]),
        ("boats by price, highest first | repairs on the second one", ["Rudder"]),
        ("boats by price, highest first | the last one", ["Petrel"]),
        ("wood boats | how many repairs", [4]),
        ("total price of wood boats | same thing for steel", [300]),
        ("boats with price over 250 | sorry, I meant 150", ["Auk", "Skua", "Tern"]),
        ("boats with price over 250 | actually over 150", ["Auk", "Skua", "Tern"]),
        ("boats with price over 150 | and under 350", ["Skua", "Tern"]),
        ("boats with price over 250 | change it to 350", ["Auk"]),
        ("boats | everything but wood", ["Tern"]),
        ("approved repairs | earliest one", ["Winch"]),
        ("how many repairs were denied | out of how many?", [4]),
        ("wood boats | steel, not wood", ["Tern"]),
        ("wood boats with price over 250 | any hull", ["Auk", "Tern"]),
        ("how many repairs were denied | approved?", [3]),
        ("repairs last month | and the month before", ["Keel"]),
        ("repairs last month | and the year before", ["Winch"]),
        ("repairs | drop the denied ones", ["Mast", "Rudder", "Winch"]),
        ("top 2 boats by price | no, the 2 smallest", ["Petrel", "Skua"]),
        ("approved repairs | over 15 total", ["Rudder", "Winch"]),
        ("wood boats | what do their prices come to", [700]),
        ("wood boats | total price?", [700]),
        ("wood boats | which insurers", ["Hanse", "Lloyd"]),
        ("repairs due in June 2026 | go by repair date instead", ["Mast", "Rudder"]),
        ("repairs with a repair date in June 2026 | sorry, due in June 2026", ["Keel", "Rudder"]),
        ("repairs with a repair date in June 2026 | I meant due", ["Keel", "Rudder"]),
        ("repairs with total over 25 | oops, hours", ["Mast"]),
        ("repairs with total over 25 | I meant hours, not total", ["Mast"]),
        ("repairs with hours over 3 | sorry, at least 2", ["Keel", "Mast", "Rudder"]),
        ("average total of denied repairs | I meant hours", [5]),
        ("wood boats | I meant insurer Lloyd, not wood", ["Petrel", "Tern"]),
        ("south marinas | any boats there?", ["Skua"]),
        ("denied repairs | how many boats does that make", [1]),
        ("wood boats | just the cheapest", ["Petrel"]),
        ("repairs with total over 15 | just the latest", ["Rudder"]),
        ("approved repairs | which one is due earliest", ["Winch"]),
        ("boats by insurer | don't count steel", [1, 2]),
        ("boats by insurer | count only those not wood", [1]),
        ("number of repairs by status | hours rather than count", [5, 33]),
        ("how many repairs were denied | and in dollars?", [20]),
        ("wood boats with price over 250 | now the ones that aren't", ["Tern"]),
        ("how many repairs were denied | how many were not?", [3]),
        ("wood boats | any other hull", ["Tern"]),
        ("wood boats | and the others?", ["Tern"]),
        ("average price of boats by hull | steel boats only this time", [300]),
    ],
)
def test_a_follow_up_keeps_what_it_does_not_take_back(admin, messages, expected):
    assert answer(talk(admin, messages)) == expected


@pytest.mark.parametrize(
    ("messages", "column", "expected"),
    [
        ("steel boats | who insures them", "insurer", ["Lloyd"]),
        ("steel boats | insurer?", "insurer", ["Lloyd"]),
        ("boats by price, highest first | reverse that", "name", ["Petrel", "Skua", "Tern", "Auk"]),
    ],
)
def test_it_shows_the_column_that_was_asked_for(admin, messages, column, expected):
    assert [row[column] for row in talk(admin, messages)["tool_calls"][-1]["result"]["items"]] == expected


def test_one_record_of_a_list_is_exported_alone(admin):
    assert "Exported 1 row" in talk(admin, "boats by price | export the second one")["response"]


@pytest.mark.parametrize(
    "messages",
    [
        "approved repairs | what about wood boats",
        "approved repairs | only flags",
        "wood boats | their flags",
        "wood boats | what flags do they have",
        "wood boats | how many repairs does he have",
        "what repairs do they have",
        "approved repairs | I meant due in June 2026 | total those",
        "approved repairs | I meant due in June 2026",
    ],
)
def test_it_is_not_answered_without_the_result_that_it_may_be_about(admin, messages):
    assert not talk(admin, messages)["tool_calls"]


def test_related_records_are_those_that_the_caller_sees(world, admin):
    clerk = world.user("clerk@example.com", "clerk", attributes={"firm": "Lloyd"})
    assert answer(talk(clerk, "approved repairs | only for wood boats")) == ["Mast"]


@pytest.mark.parametrize("question", ["biggest zorbs that are still denied", "anything that glitters"])
def test_a_relative_that_does_not_point_back(admin, question):
    reply = admin.chat(question)["response"]
    assert reply != NO_RESULT
    assert reply.startswith("I don't know")


def test_a_field_that_ends_in_format_asks_for_no_file(admin):
    calls = admin.chat("average total of repairs by export format")["tool_calls"]
    assert [each["result"].get("file") for each in calls] == [None]
