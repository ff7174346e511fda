import pytest

from tests.support.model import call, say


def schema(name, field="title", **more):
    return {"name": name, "attributes": [{"name": field, "type": "string"}], **more}


@pytest.fixture
def admin(world, model):
    """Thirty-three entities, with five tools each."""
    last = [schema("Yard", "gate_code"), schema("Zone"), schema("Zebra", references=[{"name": "Zone"}])]
    world.apply({"schemas": [*(schema(f"Kind{number}") for number in range(30)), *last]})
    return world.user("admin@example.com", "domain_admin")


def offered(model):
    return [tool["function"]["name"] for tool in model.requests[-1]["tools"]]


def entities(model):
    return list(dict.fromkeys(name.partition("_")[2] for name in offered(model)))


def test_the_last_entity_is_offered_when_it_is_asked_about(admin, model):
    admin.create("zebra", {"title": "Stripes"})
    model.will(call("search_zebra", {}), say("One."))
    assert admin.chat("list the zebras")["response"] == "One."
    assert model.results()[0]["total"] == 1
    assert entities(model)[:2] == ["zebra", "zone"]
    assert len(offered(model)) == 125


def test_a_field_implies_its_entity(admin, model):
    model.will(say("Which?"))
    admin.chat("what is the gate code")
    assert entities(model)[0] == "yard"


def test_entities_already_called_follow_those_of_the_latest_message(admin, model):
    model.will(call("search_zebra", {}), say("None."), say("None."))
    session = admin.chat("any striped animals?")["session_id"]
    admin.chat("and yards?", session_id=session)
    assert entities(model)[:3] == ["yard", "zebra", "zone"]
