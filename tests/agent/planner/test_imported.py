"""Questions about tables as they are imported: with numbers for keys, and states that are plain text."""

from contextlib import closing

import pytest

from app import Settings
from tests.agent.planner.conftest import NAME, NUMBER, attributes, talk
from tests.agent.planner.test_wordy import columns
from tests.support.world import World

SCHEMAS = [
    {"name": "Boat", "attributes": attributes(boat_id=NUMBER, hull_no="string", weekday="string", activated_on="date")},
    {
        "name": "Driver",
        "attributes": attributes(
            name=NAME, salary="integer", cover="string", email="string", opt_in="boolean", briefing_sent="boolean"
        ),
    },
    {
        "name": "Crossing",
        "attributes": attributes(
            title=NAME,
            boat_id="integer",
            origin="string",
            destination="string",
            status="string",
            paid_on="date",
            no_show_at="datetime",
            stage=["draft", "sent", "void", "settled"],
        ),
        "references": [{"name": "Boat", "field": "boat_id", "to": "boat_id"}],
    },
    {"name": "Document", "attributes": attributes(title=NAME, crossing_title="string", state=["valid", "expired"])},
]


@pytest.fixture(scope="module")
def admin(tmp_path_factory):
    with closing(World(Settings(tmp_path_factory.mktemp("ferries")))) as world:
        world.apply({"schemas": SCHEMAS})
        admin = world.user("admin@example.com", "domain_admin")
        made = admin.fill

        made("boat", "boat_id hull_no weekday", (7, "HX-70", "Tuesday"), (8, "HX-80", "Friday"))
        made(
            "driver",
            "name salary cover email",
            ("Ida Moss", 30, "Not Insured", "orders@ida.example"),
            ("Tom Reed", 40, "Fully Insured", None),
        )
        made(
            "crossing",
            "title boat_id origin destination status paid_on stage",
            ("Dawn", 7, "Oban", "Mull", "unpaid", None, "sent"),
            ("Noon", 7, "Mull", "Oban", "paid", "2026-07-01", "settled"),
            ("Dusk", 8, "Oban", "Iona", "waived", None, "void"),
        )
        made(
            "document",
            "title crossing_title state",
            ("Permit", "Dawn", "valid"),
            ("Cover", "Dawn", "expired"),
            ("Log", "Noon", "valid"),
        )
        yield admin


def answered(admin, message):
    """By the first reading, where several are offered."""
    reply = talk(admin, message)
    return admin.chat("1", session_id=reply["session_id"]) if reply["choices"] else reply


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("unpaid crossings", {"Dawn"}),
        ("boats on tuesday", {"HX-70"}),
        ("which boat is Dusk for", {"HX-80"}),
        ("number of crossings per boat", {"HX-70", "HX-80"}),
        ("crossings from Mull to Oban", {"Noon"}),
        ("crossings that are neither sent nor void", {"Noon"}),
        ("crossings with a document that isn't valid", {"Dawn"}),
        ("crossings with destination anywhere but Mull", {"Noon", "Dusk"}),
        ("How many crossings have an expired document?", {1}),
        ("who earns more than Ida Moss", {"Tom Reed"}),
    ],
)
def test_the_likeliest_reading_is_the_right_one(admin, message, expected):
    assert expected in map(set, columns(answered(admin, message)))


@pytest.mark.parametrize("message", ["unpaid crossings", "unpaid crossings from Oban", "inactive boats", "unpaid Dawn"])
def test_an_adjective_is_no_command(admin, message):
    reply = admin.chat(message)
    assert reply["confirmation"] is None
    assert not any(each["label"].startswith("Update") for each in reply["choices"] or ())


@pytest.mark.parametrize("message", ["Which drivers have opted out?", "Which drivers still need a briefing?"])
def test_a_word_that_reverses_a_flag_is_not_passed_over(admin, message):
    assert "is Yes" not in admin.chat(message)["response"]


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        ("crossings | drop the unpaid ones with origin Oban", {"Noon", "Dusk"}),
        ("documents | leave out the valid ones for Dawn", {"Cover", "Log"}),
        ("insured drivers", {"Tom Reed"}),
    ],
)
def test_a_denial_reaches_as_far_as_it_is_meant_to(admin, messages, expected):
    assert expected in map(set, columns(answered(admin, messages)))


@pytest.mark.parametrize("note", ["drop the valid ones for Dawn", "not the valid ones for Dawn"])
def test_a_card_loses_only_the_records_that_are_left_out(admin, note):
    card = talk(admin, f"delete all documents with title not Nothing | {note}")["confirmation"]
    assert card["prompt"].startswith("Delete 2 documents")


@pytest.mark.parametrize(
    "messages",
    ["documents | the second one | the others", "drivers | drop the salary to 10", "how many orders"],
)
def test_it_gives_no_answer_to_what_it_cannot_read(admin, messages):
    reply = talk(admin, messages)
    assert reply["tool_calls"] is None
    assert not any(" not " in each["label"] for each in reply["choices"] or ())


def test_a_referred_record_is_named_once(admin):
    assert admin.chat("which boat is Dusk for")["response"].count("HX-80") == 1


def test_a_whole_question_is_told_its_unknown_word(admin):
    said = admin.chat("Which gizmos that left Oban are bigger than the others?")["response"]
    assert '"gizmos"' in said
    assert '"than"' not in said


def test_not_showing_is_not_the_lack_of_a_no_show(admin):
    reply = admin.chat("crossings where nobody showed")
    assert "no show at is empty" not in reply["response"]
