import pytest

from agent.tools.shared import SHARED
from tests.blueprints.pages.visiting import Chat
from tests.support.model import KEY, call, say

PLAIN = [{"name": name} for name in ("title", "status", "notes")]
ZEBRA = {
    "name": "Zebra",
    "namespace": "zoo",
    "aliases": ["quagga"],
    "description": "A striped animal",
    "attributes": [
        {"name": "mood", "values": ["calm", "wild"]},
        {"name": "weight", "type": "decimal", "aliases": ["mass"]},
        {"name": "secret_diet"},
    ],
    "references": [{"name": "Paddock"}],
}
DOCUMENT = {
    "schemas": [
        *({"name": f"Kind{number}", "attributes": PLAIN} for number in range(30)),
        *({"name": "Visit", "namespace": each, "attributes": PLAIN} for each in ("clinic", "zoo")),
        {"name": "Yard", "attributes": [{"name": "gate_code"}]},
        {"name": "Paddock", "namespace": "zoo", "attributes": PLAIN},
        {"name": "Survey", "attributes": [{"name": f"answer_{n}_of_many"} for n in range(400)] + [{"name": "verdict"}]},
        ZEBRA,
    ],
    "policies": [
        {
            "role": "keeper",
            "default_access": "read",
            "rules": [
                {"entity": "zebra", "hidden_fields": ["secret_diet"]},
                {"entity": "yard", "can_read": False},
                {"entity": "paddock", "can_read": False, "can_create": True},
            ],
        }
    ],
}


@pytest.fixture
def model_settings(model):
    return {"llm_url": f"{model.url}/v1", "llm_key": KEY, "llm_context": 4096}


@pytest.fixture
def admin(world):
    world.apply(DOCUMENT)
    return world.user("admin@example.com", "domain_admin")


def offered_for(person, model, text, **extra):
    model.will(say("Yes."))
    assert person.chat(text, **extra)["response"] == "Yes."
    return model.offered()


def test_a_request_leads_with_the_tools_that_it_calls_for(admin, model):
    for text, tools in {
        "list the zebras": ["search_zoo_zebra"],
        "any quaggas?": ["search_zoo_zebra"],
        "list the zebars": ["search_zoo_zebra"],
        "anything striped?": ["search_zoo_zebra"],
        "the wild ones": ["search_zoo_zebra"],
        "what is the gate code": ["search_yard"],
        "visits": ["search_clinic_visit", "search_zoo_visit"],
        "visits to the zoo": ["search_zoo_visit"],
        "delete the yard": ["search_yard", "delete_yard"],
        "add a yard": ["search_yard", "create_yard"],
        "rename the yard": ["search_yard", "update_yard"],
        "chart yards by month": ["search_yard", "render_chart", "db_aggregate"],
        "yards as a PDF": ["search_yard", "generate_report"],
        "undo that": ["undo_change"],
    }.items():
        assert list(offered_for(admin, model, text))[: len(tools)] == tools, text


def test_a_follow_up_keeps_the_entity_and_a_new_name_goes_before_it(admin, model):
    model.will(call("db_stats", {"entity": "zebra"}), say("None."))
    admin.chat("any horses?", session_id="s")
    assert next(iter(offered_for(admin, model, "only those with a status", session_id="s"))) == "search_zoo_zebra"
    assert next(iter(offered_for(admin, model, "and yards?", session_id="s"))) == "search_yard"


def test_whatever_is_not_offered_is_listed(admin, model):
    offered = offered_for(admin, model, "zebras")
    listing = offered["load_tools"]["description"]
    assert all(name in offered or name in listing for name in SHARED)
    assert all(name in listing for name in ("kind29", "yard", "clinic: visit"))


@pytest.mark.parametrize(
    ("names", "tools"),
    [
        (["yard"], {f"{each}_yard" for each in ("search", "get", "create", "update", "delete")}),
        ("visit", {"search_clinic_visit", "search_zoo_visit"}),
        (["gate code", "calculate_metrics"], {"search_yard", "calculate_metrics"}),
        (["update_zoo_zebra"], {"search_zoo_zebra", "update_zoo_zebra"}),
    ],
)
def test_loaded_tools_are_in_the_next_request(admin, model, names, tools):
    model.will(call("load_tools", {"names": names}))
    assert tools <= offered_for(admin, model, "hello").keys()
    assert tools.isdisjoint(each["function"]["name"] for each in model.requests[0]["tools"])


def test_loading_lists_an_app_asks_for_names_and_leaves_no_card(admin, model):
    model.will(call("load_tools", {"names": ["zoo"]}), call("load_tools", {}), say("Yes."))
    html = Chat(admin).send("hello")
    listed, refused = model.results()
    assert ("zebra" in listed["notes"][0], '"names" is required' in refused["error"]) == (True, True)
    assert "No records were read or changed." in html


def test_a_tool_that_was_not_offered_runs_and_is_offered_for_its_correction(admin, model):
    model.will(call("create_yard", {"code": "1"}), call("create_yard", {"gate_code": "1"}), say("Saved."))
    assert [each["result"]["success"] for each in admin.chat("hello")["tool_calls"]] == [False, True]
    assert ["create_yard" in str(request["tools"]) for request in model.requests] == [False, True, True]


def test_an_entity_too_wide_for_the_context_keeps_the_fields_asked_about(admin, model):
    offered = offered_for(admin, model, "change the verdict of the survey")
    assert "verdict" in offered["search_survey"]["description"]
    assert "verdict" in offered["update_survey"]["parameters"]["properties"]


def test_descriptions_carry_the_callers_view_and_no_more(admin, model):
    told = offered_for(admin, model, "zebras")["search_zoo_zebra"]["description"]
    for fact in ("mood (calm|wild)", "decimal: weight (also called mass)", "quagga", "paddock (zoo:paddock)", "secret"):
        assert fact in told
    keeper = admin.world.user("keeper@example.com", "keeper")
    model.requests.clear()
    model.will(call("load_tools", {"names": ["gate code"]}))
    assert "create_zoo_paddock" in offered_for(keeper, model, "zebras and paddocks")
    assert model.results()[0]["notes"] == ['Nothing is called "gate code".']
    assert not any(word in str(model.requests) for word in ("secret_diet", "yard", "update_zoo", "search_zoo_paddock"))
