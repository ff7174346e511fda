import json
from pathlib import Path

import pytest

from records.document import Strict
from records.errors import InvalidError
from tests.records.documents import app, column, item, policy, refusal, schema, tool_names, typed
from tests.support.shop import DOCUMENT

pytestmark = pytest.mark.both_databases

BOOK = schema("Book", "title", typed("tags", "string", list=True))


@pytest.fixture
def admin(world):
    return world.user("admin@example.com", "domain_admin")


def with_rule(**rule):
    return app(BOOK, policy("reader", {"entity": "book", **rule}))


def with_reference(*attributes, **reference):
    return app(BOOK, schema("Loan", *attributes, references=[{"name": "Book", **reference}]))


REFUSED = [
    ({"schema": []}, "schema: unknown key"),
    (app(schema("Book", atributes=[])), "schemas[0].atributes: unknown key"),
    (app(schema("Book", {"name": "title", "manditory": True})), "manditory: unknown key"),
    (app(schema("Book", typed("title", "varchar"))), "attributes[0].type"),
    (app(schema("Book", "title", "title")), '"title" is a field that is declared twice'),
    (app(schema("Book", "uuid")), '"uuid" is a field that every record has'),
    (app(schema("Book", "a.b")), '"a.b" has a dot'),
    (app(schema("???")), "needs a letter or a digit"),
    (app(schema("aB" * 100)), "at most 200 characters"),
    (app(BOOK, schema("book")), "defines book more than once"),
    (app(schema("Book", title_field="titel")), '"titel"'),
    (app(schema("Book", parent_type="shelf")), 'no entity "shelf"'),
    (app(schema("Book", typed("state", "string", values=["out"], default="in"))), 'state has no value "in"'),
    (app(schema("Book", typed("state", "string", values=["out", "OUT"]))), "lists a value twice"),
    (app(schema("Book", typed("fine", "decimal", default="0.125"))), "at most 2 decimal places"),
    (app(schema("Book", typed("cover", "Image", unique=True))), "cannot be unique"),
    (app(schema("a_b"), schema("b", namespace="a")), "would give their tools the same names"),
    (with_reference(type="Magazine"), 'no entity "Magazine"'),
    (with_reference(cardinality="many"), "cardinality"),
    (with_reference(to="isbn"), '"isbn"'),
    (with_reference(to="tags"), "not a single-valued field"),
    (with_reference(to="created_at"), "a field that Steward sets"),
    (with_reference(field="uuid"), "a field that Steward sets"),
    (with_reference(typed("book_uuid", "integer")), "Give both one type"),
    (with_rule(hiden_fields=["title"]), "hiden_fields: unknown key"),
    (with_rule(hidden_fields="title"), "hidden_fields"),
    (with_rule(hidden_fields=["titel"]), 'no field "titel"'),
    (with_rule(hidden_fields=["uuid"]), "cannot be hidden"),
    (with_rule(readonly_fields=["titel"]), 'no field "titel"'),
    (with_rule(entity="bok"), 'no entity "bok"'),
    (with_rule(filter_field="title"), "go together"),
    (with_rule(filter_field="title", filter_match="user.name"), "filter_match"),
    (with_rule(filter_field="owner", filter_match="$user.name"), 'no field "owner"'),
    (with_rule(filter_field="shelf.room", filter_match="$user.room"), 'no reference "shelf"'),
    (with_rule(filter_field="tags", filter_match="$user.name"), "JSON or a list"),
    (app(BOOK, policy("reader", {"entity": "book"}, {"entity": "Book"})), "more than one rule for book"),
    (app(BOOK, policy("reader"), policy("reader")), "more than one policy for reader"),
    (app(BOOK, policy("reader", default_access="all")), "default_access"),
    (app(BOOK, policy("reader", namespace="libary")), 'no namespace "libary"'),
]


def test_a_faulty_document_is_refused_by_name_and_leaves_nothing(admin):
    for document, cause in REFUSED:
        response = admin.request("PUT", "/api/v1/app", document)
        assert response.status_code == 422, cause
        assert cause in response.json["message"]
    assert admin.request("GET", "/api/v1/app").json == {"schemas": [], "policies": []}


def test_a_document_reads_back_as_written(admin):
    assert admin.request("PUT", "/api/v1/app", DOCUMENT).json["added"] == ["customer", "order", "ticket"]
    policies = [each | {"default_access": "none"} for each in DOCUMENT["policies"]]
    assert admin.request("GET", "/api/v1/app").json == DOCUMENT | {"policies": policies}


def test_a_domain_of_several_apps_can_be_copied_or_applied_again(world, admin):
    world.apply(DOCUMENT)
    loan = schema("Loan", namespace="library", references=[{"name": "Ticket"}, {"name": "Order"}])
    world.apply(app(loan, schema("Ticket", namespace="library"), policy("sales", default_access="read")))
    stored = admin.request("GET", "/api/v1/app").json
    assert admin.request("PUT", "/api/v1/app", stored).json == {
        "success": True,
        "added": [],
        "updated": [],
        "access": [],
    }
    other = world.user("admin@example.com", "domain_admin", domain="copy")
    other.request("PUT", "/api/v1/app", stored)
    assert other.request("GET", "/api/v1/app").json == stored
    assert [each.target for each in other.view.entity("loan").references.values()] == ["library:ticket", "order"]


def test_a_bare_name_resolves_in_its_own_document_and_is_ambiguous_elsewhere(world, admin):
    for namespace in ("gym", "spa"):
        visit = schema("Visit", namespace=namespace, references=[{"name": "Member"}])
        world.apply(app(schema("Member", namespace=namespace), visit, policy("coach", {"entity": "visit"})))
    assert admin.view.entity("spa:visit").references["member"].target == "spa:member"
    assert set(world.user("coach@example.com", "coach").view.shape.entities) == {"gym:visit", "spa:visit"}
    for document in (app(policy("coach", {"entity": "member"})), app(schema("Bill", references=[{"name": "Member"}]))):
        with pytest.raises(InvalidError, match="could mean any of: gym:member, spa:member"):
            world.apply(document)
    with pytest.raises(InvalidError, match="gym:member, spa:member"):
        admin.view.entity("member")


def test_a_later_schema_does_not_capture_a_reference(world, admin):
    world.apply(app(schema("Member", namespace="gym")))
    world.apply(app(schema("Bill", namespace="shop", references=[{"name": "Member"}])))
    world.apply(app(schema("Member", namespace="shop")))
    assert admin.view.entity("bill").references["member"].target == "gym:member"


def test_no_name_is_reserved(world, admin):
    names = ["id", "tenant_id", "version", "record", "select", "op", "field", "conditions", "filters", 'a"; b', "名前"]
    world.apply(app(schema("Projects", *names), schema("users"), schema("Tenant")))
    made = item(admin, "create_projects", **{name: name for name in names})
    for name in names:
        assert column(admin, "projects", name, filters={name: name}) == [name]
    assert item(admin, "update_projects", uuid=made["uuid"], filters="new", record="new")["filters"] == "new"
    assert column(admin, "users", "uuid") == column(admin, "tenant", "uuid") == []


def test_a_name_whose_lower_case_composes_stays_one_name(world, admin):
    world.apply(app(schema("J\u030cob", namespace="J\u030c"), policy("reader", {"entity": "J\u030cob"})))
    assert list(world.user("reader@example.com", "reader").view.shape.entities) == ["ǰ:ǰob"]


def test_a_read_only_entity_has_only_its_reading_tools(world, admin):
    world.apply(app(schema("Rate", read_only=True), policy("clerk", default_access="full")))
    assert tool_names(admin) == tool_names(world.user("clerk@example.com", "clerk")) == ["search_rate", "get_rate"]


def test_a_child_needs_its_parent_and_keeps_it(world, admin):
    world.apply(app(BOOK, schema("Chapter", "title", parent_type="book")))
    book = item(admin, "create_book", title="Emma")
    assert "parent_uuid" in refusal(admin, "create_chapter", title="One")
    assert "points at no record" in refusal(admin, "create_chapter", parent_uuid="none")
    chapter = item(admin, "create_chapter", parent_uuid=book["uuid"])
    assert column(admin, "chapter", "parent.title") == ["Emma"]
    assert "parent_uuid" in refusal(admin, "update_chapter", uuid=chapter["uuid"], parent_uuid=None)
    assert "1 chapter" in refusal(admin, "delete_book", uuid=book["uuid"])


def test_a_schema_may_declare_its_own_timestamps(world, admin):
    world.apply(app(schema("Note", "body", typed("created_at", "datetime"), "updated_at")))
    note = item(admin, "create_note", created_at="2020-01-01T00:00:00Z", updated_at="long ago")
    assert (note["created_at"], note["updated_at"]) == ("2020-01-01T00:00:00Z", "long ago")
    assert item(admin, "update_note", uuid=note["uuid"], body="x")["updated_at"] == "long ago"
    assert item(admin, "create_note")["created_at"] == "2026-07-15T12:00:00Z"


def test_the_manual_has_a_working_example_and_every_key(world):
    page = (Path(__file__).parents[2] / "docs" / "access.md").read_text(encoding="utf-8")
    assert world.apply(json.loads(page.split("```")[1].removeprefix("json"))).added == ["library:book", "library:loan"]
    parts = [part for part in Strict.__subclasses__() if part.__module__ == Strict.__module__]
    keys = {key for part in parts for key in part.model_fields}
    assert [key for key in keys if f"`{key}`" not in page and f'"{key}"' not in page] == []
