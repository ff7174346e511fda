"""Questions whose parts stand in any order, on a schema that the ranker was not trained on."""

from contextlib import closing

import pytest

from app import Settings
from tests.agent.planner.conftest import NAME, attributes, talk
from tests.support.world import World

SCHEMAS = [
    {"name": "Garden", "attributes": attributes(name=NAME, town="string", area="integer", open_year="integer")},
    {
        "name": "Gardener",
        "attributes": attributes(fname="string", lname="string", sex="string", age="integer", languages="string"),
        "references": [{"name": "Garden"}],
    },
    {"name": "Plant", "attributes": attributes(name=NAME, family="string", height="integer", price="decimal")},
    {
        "name": "Planting",
        "attributes": attributes(quantity="integer"),
        "references": [{"name": "Garden"}, {"name": "Plant"}],
    },
    # It refers to a garden by name alone, and keeps its times as text.
    {
        "name": "Tour",
        "attributes": attributes(
            title=NAME, garden_name="string", start_time="string", end_date="string", status=["booked", "cancelled"]
        ),
    },
]
POLICIES = [
    {
        "role": "local",
        "rules": [
            {"entity": "garden", "filter_field": "town", "filter_match": "$user.town", "hidden_fields": ["area"]}
        ],
    }
]


def planted(world):
    world.apply({"schemas": SCHEMAS, "policies": POLICIES})
    admin = world.user("admin@example.com", "domain_admin")
    made = admin.fill

    east, west, north, _ = made(
        "garden",
        "name town area open_year",
        ("Eastfield", "Ely", 40, 1990),
        ("Westmoor", "Ely", 90, 2005),
        ("Northgate", "Bath", 15, 2012),
        ("Southend", "Hull", 25, 1970),
    )
    made(
        "gardener",
        "fname lname sex age languages garden_uuid",
        ("Ida", "Moss", "F", 61, "English, Welsh", east),
        ("Tom", "Reed", "M", 35, "English", east),
        ("Una", "Fern", "F", 28, "English, Polish", east),
        ("Sam", "Holt", "M", 44, "English", west),
        ("Eve", "Lake", "F", 52, "English", north),
    )
    rose, oak, fig, _ = made(
        "plant",
        "name family height price",
        ("Rose", "Rosaceae", 2, 12),
        ("Oak", "Fagaceae", 30, 80),
        ("Fig", "Moraceae", 6, 25),
        ("Pear", "Rosaceae", 9, 30),
    )
    made(
        "planting",
        "garden_uuid plant_uuid quantity",
        (east, rose, 50),
        (east, oak, 2),
        (west, rose, 20),
        (north, fig, 4),
    )
    made(
        "tour",
        "title garden_name start_time end_date status",
        ("Dawn walk", "Eastfield", "2026-06-20T06:00:00Z", "late June", "booked"),
        ("Rose hour", "Eastfield", "2026-07-15T15:00:00Z", "mid July", "cancelled"),
        ("Harvest", "Westmoor", "2026-08-03", "August", "booked"),
    )
    return admin


@pytest.fixture(scope="module")
def admin(tmp_path_factory):
    with closing(World(Settings(tmp_path_factory.mktemp("gardens")))) as world:
        yield planted(world)


def columns(reply):
    """The values of each column, in order."""
    assert reply["tool_calls"], reply["response"]
    items = reply["tool_calls"][-1]["result"]["items"]
    return [[item[name] for item in items] for name in (items[0] if items else ())]


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        ("How many gardens are there?", {4}),
        ("What is the name of the tallest plant?", {"Oak"}),
        ("Show each town and the number of gardens in that town.", {2, 1}),
        ("What are the last names of the female gardeners who are older than 50?", {"Moss", "Lake"}),
        ("List the names of gardens that do not have any gardeners.", {"Southend"}),
        ("Find the name of the garden with the most gardeners.", {"Eastfield"}),
        ("What are the names of the gardens that have at least 2 gardeners?", {"Eastfield"}),
        ("Find the names of plants whose price is higher than the average price.", {"Oak"}),
        ("How many gardens opened before 2000?", {2}),
        ("Show the towns that have both gardens with area over 80 and gardens with area under 50.", {"Ely"}),
        ("Find the names of the plants whose name contains the letter 'o'.", {"Rose", "Oak"}),
        ("How many Rosaceae plants do not have any plantings?", {1}),
        ("gardeners who speak polish", {"Fern"}),
        ("gardens with no tours", {"Northgate", "Southend"}),
        ("booked tours for gardens in Ely", {"Dawn walk", "Harvest"}),
        ("gardens with only gardeners older than 50", {"Northgate"}),
        ("how many tours are there for each garden town", {3}),
        ("What is the area of the garden that has the Harvest tour?", {90}),
        ("gardeners in gardens that have a cancelled tour", {"Moss", "Reed", "Fern"}),
        ("gardens that have never had a booked tour", {"Northgate", "Southend"}),
        ("which towns have gardens whose areas add up to over 100", {"Ely"}),
        ("gardens with 2 gardeners or more", {"Eastfield"}),
        ("gardens bigger than Eastfield", {"Westmoor"}),
        ("Which gardeners have an age older than 50?", {"Moss", "Lake"}),
        ("What is the first and last name of the oldest gardener?", {"Ida"}),
        ("How many gardeners live in Ely?", {4}),
        ("Which plants cost more than the fig?", {"Oak", "Pear"}),
        ("how many showings are cancelled", {1}),
        ("tours today", {"Rose hour"}),
        ("tours in august", {"Harvest"}),
        ("tours today | what about last month", {"Dawn walk"}),
        ("tours per month", {"2026-06", "2026-07", "2026-08"}),
        ("plants over 20 | make that 28", {"Oak", "Pear"}),
        ("gardens with open year over 1500 | make that 2000", {"Westmoor", "Northgate"}),
        ("top 1 plants by price | make it 2", {"Oak", "Pear"}),
        ("gardens in Bath | include Hull too", {"Northgate", "Southend"}),
        ("total area by town | average instead", {65, 15, 25}),
        ("how many gardens in Ely | which ones?", {"Eastfield", "Westmoor"}),
        ("gardeners older than 40 | just the women", {"Moss", "Lake"}),
    ],
)
def test_it_answers(admin, messages, expected):
    assert expected in map(set, columns(talk(admin, messages)))


def test_it_keeps_the_order_that_was_asked_for(admin):
    reply = admin.chat("List the names of all plants in descending order of height.")
    assert ["Oak", "Pear", "Fig", "Rose"] in columns(reply)


def test_the_first_of_each_group_is_among_the_readings(admin):
    reply = admin.chat("the tallest plant in each family")
    if reply["choices"]:
        [number] = (each["number"] for each in reply["choices"] if "place in group" in each["label"])
        reply = admin.chat(str(number), session_id=reply["session_id"])
    assert {"Oak", "Fig", "Pear"} in map(set, columns(reply))


@pytest.mark.parametrize("word", ["zorply", "organic", "insured", "retired", "reviewed", "published"])
@pytest.mark.parametrize(
    "question",
    [
        "What is the name of the tallest {} plant?",
        "How many {} gardens opened before 2000?",
        "List the names of gardens that are {} and have at least 2 gardeners.",
        "How many gardens in Ely are {}?",
        "List the booked tours. They have been {}.",
        "Find the last names of the gardeners {}.",
    ],
)
def test_a_condition_that_it_cannot_read_is_never_dropped(admin, question, word):
    assert admin.chat(question.format(word))["tool_calls"] is None


def test_a_slip_is_put_right_and_said_to_be(admin):
    reply = admin.chat("how many gardneers are older than 50")
    assert reply["response"].startswith('I read "gardneers" as "gardeners".')
    assert columns(reply) == [[2]]


@pytest.mark.parametrize("message", ["gardens in Hall", "how many planets are there", "hooked tours"])
def test_a_real_word_is_no_slip(admin, message):
    assert admin.chat(message)["tool_calls"] is None


def test_a_question_after_a_preamble_is_offered(admin):
    asked = admin.chat("I have a meeting soon, how many gardeners are older than 50?")
    assert (asked["tool_calls"], asked["choices"]) == (
        None,
        [{"number": 1, "label": "how many gardeners are older than 50?"}],
    )
    assert columns(admin.chat("1", session_id=asked["session_id"])) == [[2]]


@pytest.mark.parametrize(
    "message", ["delete gardneers older than 50", "I only mean the old gardens, how many gardeners are there?"]
)
def test_nothing_is_guessed_of_a_change_or_of_a_preamble_that_names_something(admin, message):
    reply = admin.chat(message)
    assert (reply["tool_calls"], reply["confirmation"]) == (None, None)


def test_text_that_is_no_date_is_not_compared_as_one(admin):
    reply = admin.chat("tours with end date before today")
    assert reply["tool_calls"] is None
    assert "is kept as text, such as" in reply["response"]


@pytest.mark.both_databases
def test_dates_kept_as_text_are_filtered_grouped_and_changed_by_their_day(world):
    admin = planted(world)
    assert [1, 1, 1] in columns(admin.chat("tours per month"))
    assert ["Rose hour", "Harvest"] in columns(admin.chat("tours since july 1"))
    assert admin.chat("cancel all tours from last month")["confirmation"]["prompt"].count("Dawn walk") == 1
    admin.create("tour", {"title": "Odd", "start_time": "2026-02-30 or so"}, {"title": "Soon", "start_time": "soon"})
    found = admin.invoke("search_tour", filters={"month(start_time)": "2026-03"})
    assert [each["title"] for each in found["items"]] == ["Odd"]


def test_stored_values_are_known_only_within_reach_and_as_they_are_now(world):
    admin = planted(world)
    ely, bath = (world.user(f"{town}@example.com", "local", attributes={"town": town}) for town in ("Ely", "Bath"))
    question = "What is the open year of Westmoor?"
    assert [2005] in columns(ely.chat(question))
    assert bath.chat(question)["tool_calls"] is None
    assert ely.chat("What is the area of Westmoor?")["tool_calls"] is None

    [garden] = admin.invoke("search_garden", filters={"name": "Westmoor"})["items"]
    admin.invoke("update_garden", uuid=garden["uuid"], town="Bath")
    assert [2005] in columns(bath.chat(question))
    assert ely.chat(question)["tool_calls"] is None
