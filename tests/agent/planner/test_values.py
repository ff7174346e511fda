"""Values, dates and quantities as people say them. Today is Wednesday 15 July 2026."""

from contextlib import closing

import pytest

from app import Settings
from tests.agent.planner.conftest import NAME, attributes
from tests.support.world import World

SCHEMAS = [
    {
        "name": "Vet",
        "attributes": attributes(
            name=NAME,
            field=["Radiology", "Anesthesia", "Physiotherapy"],
            grade=["VN", "VS"],
            job="string",
            skills="string",
            day_rate="decimal",
            age="integer",
        ),
    },
    {
        "name": "Patient",
        "attributes": attributes(
            name=NAME, blood=["B+", "B-"], insurance_firm="string", birth_date="date", billing=["annual", "weekly"]
        ),
    },
    {
        "name": "Treatment",
        "attributes": attributes(
            title=NAME,
            status=["planned", "denied", "withdrawn", "hospitalized"],
            stage=["I", "II", "III"],
            setting=["IND", "OUT"],
            vet_name="string",
            problem="string",
            notes="text",
            duration_minutes="integer",
            date="date",
            review_date="date",
        ),
        "references": [{"name": "Patient"}],
    },
    {
        "name": "Remedy",
        "attributes": attributes(name=NAME, price="decimal", in_stock="boolean", shelf_life="string", maker="string"),
    },
]
POLICIES = [{"role": "clerk", "rules": [{"entity": "treatment", "hidden_fields": ["notes"]}]}]


@pytest.fixture(scope="module")
def admin(tmp_path_factory):
    with closing(World(Settings(tmp_path_factory.mktemp("clinic")))) as world:
        world.apply({"schemas": SCHEMAS, "policies": POLICIES})
        admin = world.user("admin@example.com", "domain_admin")
        made = admin.fill

        made(
            "vet",
            "name field grade job skills day_rate age",
            ("Ida Moss", "Radiology", "VS", "Head Surgeon", "Cats, Horses", 900, 61),
            ("Tom Reed", "Anesthesia", "VN", "Night Porter", "Cats", 300, 35),
            ("Una Fern", "Physiotherapy", "VS", "Day Porter", "Wildcats, Horses", 450, 28),
        )
        rex, tib = made(
            "patient",
            "name blood insurance_firm birth_date billing",
            ("Rex Moss", "B+", "Pawsure", "1998-04-01", "annual"),
            ("Tib Lake", "B-", None, "2019-09-09", "weekly"),
        )
        made(
            "treatment",
            "title status stage setting vet_name problem notes duration_minutes date review_date patient_uuid",
            ("T1", "denied", "I", "IND", "Ida Moss", "Paw swollen", None, 30, "2026-04-30", "2026-12-31", tib),
            ("T2", "withdrawn", "II", "OUT", "Tom Reed", "Cough", "Bring a muzzle.", 60, "2026-05-01", None, rex),
            ("T3", "hospitalized", "III", "OUT", "Una Fern", "Cough", "Calm", 120, "2026-07-18", "2027-01-04", tib),
        )
        made(
            "remedy",
            "name price in_stock shelf_life maker",
            ("Flea Collar", 9, True, "2 weeks", "Brightwater Labs"),
            ("Tick Collar", 14, False, "6 months", "Oakum"),
            ("Joint Powder", 30, True, "1 year", "Oakum"),
        )
        yield admin


def found(reply):
    assert reply["tool_calls"], reply["response"]
    items = reply["tool_calls"][-1]["result"]["items"]
    return " ".join(sorted((item.get("title") or item["name"]).split()[0] for item in items))


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("vets who are radiologists", "Ida"),
        ("vets in anaesthesia", "Tom"),
        ("physio vets", "Una"),
        ("vets who are veterinary nurses", "Tom"),
        ("vets who are porters", "Tom Una"),
        ("vets with skills in cats", "Ida Tom"),
        ("B negative patients", "Tib"),
        ("uninsured patients", "Tib"),
        ("patients who pay yearly", "Rex"),
        ("hospitalised treatments", "T3"),
        ("treatments that were turned down", "T1"),
        ("stage 2 treatments", "T2"),
        ("indoors treatments", "T1"),
        ("treatments for a swollen paw", "T1"),
        ("treatments whose notes mention a muzzle", "T2"),
        ("Dr Moss's treatments", "T1"),
        ("sold out remedies", "Tick"),
        ("remedies with a two week shelf life", "Flea"),
        ("remedies from Brightwater Labbs", "Flea"),
        ("remedies named joint powdr", "Joint"),
        ('remedies whose maker is "Oakum."', "Joint Tick"),
        ('remedies whose name contains "Collar."', "Flea Tick"),
    ],
)
def test_a_value_is_found_as_it_was_said(admin, question, expected):
    assert found(admin.chat(question)) == expected


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("treatments since the start of May", "T2 T3"),
        ("treatments before the beginning of May", "T1"),
        ("treatments in the next fortnight", "T3"),
        ("treatments this weekend", "T3"),
        ("treatments for the rest of the month", "T3"),
        ("treatments in the first half of 2026", "T1 T2"),
        ("treatments May 1-15", "T2"),
        ("treatments between July 10 and 20", "T3"),
        ("treatments in the first week of May", "T2"),
        ("treatments in the week of April 28", "T1 T2"),
        ("treatments in the 2nd quarter", "T1 T2"),
        ("treatments in April '26", "T1"),
        ("treatments on the 18th", "T3"),
        ("treatments earlier this year", "T1 T2"),
        ("treatments later this month", "T3"),
        ("treatments between 1 and 2 hours", "T2 T3"),
        ("vets over the age of 30", "Ida Tom"),
        ("vets with a day rate between 4 and 5 hundred", "Una"),
        ("vets with a day rate of 0.4-1k", "Ida Una"),
        ("remedies priced $10-$20", "Tick"),
        ("treatments on Thursdays", "T1"),
        ("treatments on weekends", "T3"),
        ("treatments still to come", "T3"),
        ("patients born in the 90s", "Rex"),
        ("vets in their thirties", "Tom"),
        ("treatments shorter than an hour", "T1"),
        ("treatments lasting an hour or more", "T2 T3"),
        ("treatments that take half an hour", "T1"),
        ("2-hour treatments", "T3"),
        ("remedies for 14 bucks max", "Flea Tick"),
        ("remedies under twenty five dollars", "Flea Tick"),
        ("vets over $400 a day", "Ida Una"),
    ],
)
def test_a_date_or_a_quantity_is_read(admin, question, expected):
    assert found(admin.chat(question)) == expected


def test_not_until_a_period_takes_in_that_period(admin):
    assert "T3" in (names := found(admin.chat("treatments whose review date is not until next year")))
    assert "T1" not in names


def test_a_surname_of_two_people_is_asked_about(admin):
    reply = admin.chat("Moss's treatments")
    assert not reply["tool_calls"]
    assert "Ida Moss" in str(reply)
    assert "Rex Moss" in str(reply)


@pytest.mark.parametrize("question", ["which maker represents Joint Powder", "treatments with problem averaging"])
def test_a_word_that_matches_nothing_is_no_value(admin, question):
    reply = str(admin.chat(question))
    assert "is represents" not in reply
    assert "is averaging" not in reply


def test_a_hidden_text_gives_no_word_away(admin):
    clerk = admin.world.user("clerk@example.com", "clerk")
    assert found(admin.chat("treatments with a muzzle")) == "T2"
    assert not clerk.chat("treatments with a muzzle")["tool_calls"]
