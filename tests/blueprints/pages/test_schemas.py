import json
from contextlib import closing
from decimal import Decimal
from io import BytesIO

import pytest
from sqlalchemy import inspect, select

from models.journal import JournalEntry
from tests.blueprints.pages.filling import Screen
from tests.blueprints.pages.visiting import signed_in
from tests.records.documents import app, column, item, policy, refusal, schema, tool_names, typed
from tests.support.world import Person, World

both = pytest.mark.both_databases


@pytest.fixture
def admin(world):
    return world.user("admin@example.com", "domain_admin")


def document(admin):
    return admin.request("GET", "/api/v1/app").json


def field(admin, entity, name):
    return Screen(admin, f"/admin/entities/{entity}/field?name={name}")


def test_only_an_administrator_may_open_or_post_to_the_editors(shop):
    client, before = signed_in(shop.sales), document(shop.admin)
    routes = [
        (method, rule.rule.replace("<name>", "ticket").replace("<path:role>", "sales"))
        for rule in shop.world.app.url_map.iter_rules()
        for method in rule.methods & {"GET", "POST"}
        if rule.rule.startswith(("/admin/entities", "/admin/roles"))
    ]
    assert len(routes) == 18
    assert {client.open(path, method=method).status_code for method, path in routes} == {403}
    assert document(shop.admin) == before


@both
def test_tools_follow_each_edit_at_once_on_another_worker(world, admin):
    with closing(World(world.settings, world.clock)) as other:
        there = Person(other, admin.user_id, admin.tenant_id)
        assert tool_names(there) == []
        Screen(admin, "/admin/entities").submit(name="Spare Part", namespace="Depot")
        assert "create_depot_spare_part" in tool_names(there)
        new = Screen(admin, "/admin/entities/depot:spare_part/field")
        new.submit(label="Unit Price", type="decimal", scale="3", values="1.5\r\n2.125", default="1.5", required="on")
        assert item(there, "create_depot_spare_part")["unit_price"] == Decimal("1.5")
        assert "1.500, 2.125" in refusal(there, "create_depot_spare_part", unit_price=3)
        Screen(admin, "/admin/entities/depot:spare_part").submit(label="Spare", aliases="bit, piece", read_only="on")
        assert tool_names(there) == ["search_depot_spare_part", "get_depot_spare_part"]
        assert "Also called: bit, piece." in there.request("GET", "/ai/v1/tools").text
        Screen(admin, "/admin/entities/depot:spare_part/delete").submit(confirmation="spare_part")
        assert tool_names(there) == []


def test_a_save_changes_only_the_controls_that_were_changed(world, admin):
    odd = typed("a/b c", "string", mandatory=True, aliases=["one, two"], values=["x\ny", " z"], description="p\nq")
    world.apply(app(schema("Book", odd, typed("cover", "Image", default={"a": [1]}))))
    before = document(admin)["schemas"][0]["attributes"]
    field(admin, "book", "a/b c").submit(label="Shelf")
    field(admin, "book", "cover").submit(label="Jacket")
    assert document(admin)["schemas"][0]["attributes"] == [
        {key: value for key, value in before[0].items() if key != "type"} | {"label": "Shelf"},
        before[1] | {"label": "Jacket"},
    ]
    field(admin, "book", "a/b c").submit(required=None)
    assert item(admin, "create_book")["a/b c"] is None


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"label": "TOTAL"}, 'already has a field "total"'),
        ({"label": "?"}, "needs a letter or a digit"),
        ({"label": "Size", "type": "integer", "default": "big"}, 'takes a number, not "big"'),
        ({"label": "Size", "type": "decimal", "scale": "13"}, "scale"),
        ({"label": "Size", "type": "json", "default": "{"}, "is not valid JSON"),
        ({"label": "Size", "type": "colour"}, "type"),
        ({"label": "Size", "list": "on", "unique": "on"}, "cannot be unique"),
    ],
)
def test_a_refused_field_comes_back_as_typed(shop, given, cause):
    screen = Screen(shop.admin, "/admin/entities/order/field")
    screen.submit(409 if "already" in cause else 422, description="<b>kept</b>", **given)
    assert cause in screen.text
    assert (screen.value("label"), screen.value("description")) == (given["label"], "<b>kept</b>")


@both
def test_two_administrators_edits_merge_unless_they_clash(shop):
    first, second, third = (field(shop.admin, "order", "total") for _ in range(3))
    first.submit(label="Amount")
    second.submit(aliases="sum")
    third.submit(409, label="Price")
    assert "label is now “Amount”" in third.text
    assert (third.value("label"), third.value("aliases")) == ("Price", "sum")
    assert shop.admin.view.entity("order").fields["total"].label == "Amount"
    third.submit(form="label")
    total = shop.admin.view.entity("order").fields["total"]
    assert (total.label, total.aliases) == ("Price", ("sum",))


@both
def test_values_are_dropped_only_in_the_number_that_was_shown(shop):
    screen = field(shop.admin, "order", "total")
    assert "drop" not in screen.html.lower()
    screen.submit(409, scale="0")
    assert "Drop these 2 values" in screen.text
    shop.outsider.create("order", {"total": "0.01"})
    screen.submit(409, form="scale", drop=screen.button("drop"))
    assert "Drop these 3 values" in screen.text
    assert column(shop.admin, "order", "total")[2] == Decimal("99.99")
    screen.submit(form="scale", drop=screen.button("drop"))
    assert column(shop.admin, "order", "total") == [10, None, None, None]


def test_removing_a_field_takes_it_out_of_rules_unless_they_filter_by_it(shop):
    screen = field(shop.admin, "order", "cost").submit(409, action="remove")
    screen.submit(action="remove", drop=screen.button("drop"))
    assert "cost" not in json.dumps(document(shop.admin))
    assert column(shop.sales, "order", "number") == [1, 2]
    assert "these roles see: sales" in field(shop.admin, "customer", "region").submit(409, action="remove").text
    assert "Remove that first" in field(shop.admin, "order", "customer_uuid").submit(409, action="remove").text
    reference = Screen(shop.admin, "/admin/entities/order/reference?name=customer")
    assert "these roles see: sales" in reference.submit(409, form="label", action="remove").text


def unlinked(world, admin, key_type, keys, held_type, held):
    world.apply(app(schema("Customers", typed("id", key_type), "name"), schema("Orders", typed("buyer", held_type))))
    admin.create("customers", *({"id": key, "name": f"No. {key}"} for key in keys))
    admin.create("orders", *({"buyer": each} for each in held))
    return Screen(admin, "/admin/entities/orders/link?field=buyer&target=customers")


@both
@pytest.mark.parametrize(("key_type", "held_type"), [("integer", "string"), ("string", "integer")])
def test_text_and_whole_numbers_link_and_unlink_with_every_value(world, admin, key_type, held_type):
    screen = unlinked(world, admin, key_type, [1, 2], held_type, [2, 1, 9, None]).submit(to="id")
    assert "No customer matches the value in 1 of 3 orders" in screen.text
    assert column(admin, "orders", "customer.name") == ["No. 2", "No. 1", None, None]
    screen.submit(label="Sold to")
    assert admin.view.entity("orders").references["customer"].label == "Sold to"
    Screen(admin, "/admin/entities/orders/reference?name=customer").submit(form="label", action="remove")
    assert admin.view.entity("orders").references == {}
    assert list(map(str, column(admin, "orders", "buyer"))) == ["2", "1", "9", "None"]


@both
def test_codes_that_are_no_numbers_link_once_every_linked_field_is_text(world, admin):
    screen = unlinked(world, admin, "integer", [1, 7], "string", ["1", "007", "n/a"])
    world.apply(app(schema("Visit", references=[{"name": "Customers", "to": "id", "field": "who"}])))
    admin.create("visit", {"who": 7})
    assert "orders.buyer has 2 values" in screen.submit(409, to="id").text
    screen.submit(form="to", as_text="on")
    assert column(admin, "orders", "buyer") == ["1", "007", "n/a"]
    assert column(admin, "orders", "customer.name") == ["No. 1", None, None]
    assert (column(admin, "visit", "who"), column(admin, "visit", "customers.name")) == (["7"], ["No. 7"])


def test_a_key_with_repeats_cannot_be_linked_to(world, admin):
    screen = unlinked(world, admin, "integer", [1, 1], "string", ["1"])
    assert "1 of its values occur more than once" in screen.submit(409, to="id").text
    assert column(admin, "orders", "buyer") == ["1"]


def test_a_field_that_a_reference_or_a_parent_implied_outlives_it(world, admin):
    world.apply(app(schema("Book"), schema("Page", parent_type="book")))
    Screen(admin, "/admin/entities/page/link?target=book").submit(label="Copied from")
    [book] = admin.create("book", {})
    admin.create("page", {"parent_uuid": book["uuid"], "copied_from_uuid": book["uuid"]})
    for name in ("parent", "copied_from"):
        signed_in(admin).post(f"/admin/entities/page/reference?name={name}", data={"action": "remove"})
        assert column(admin, "page", f"{name}_uuid") == [book["uuid"]]
    assert admin.view.entity("page").references == {}


@both
def test_deleting_an_entity_takes_its_records_and_rules_and_leaves_the_journal(shop):
    def journal():
        with shop.world.database.read() as session:
            return session.execute(select(JournalEntry.operation, JournalEntry.record_count).order_by("id")).all()

    def tables():
        return {name for name in inspect(shop.world.database.engine).get_table_names() if name.startswith("records_")}

    screen = Screen(shop.admin, "/admin/entities/ticket/delete")
    assert "3 records in 1 tenant" in screen.text
    screen.submit(422, confirmation="yes")
    shop.outsider.create("ticket", {"subject": "Late"})
    assert "4 records in 2 tenants" in screen.submit(409, confirmation="ticket").text
    entries, before = journal(), tables()
    screen.submit(confirmation="ticket")
    assert journal() == [*entries, ("delete_entity", 3), ("delete_entity", 1)]
    assert (len(before - tables()), tool_names(shop.member)) == (1, [])
    left = document(shop.admin)
    assert "ticket" not in json.dumps(left).lower()
    assert shop.world.apply(left).access == []

    assert shop.world.apply(app(schema("Ticket", "subject"))).added == ["ticket"]
    assert (len(tables() - before), column(shop.admin, "ticket", "subject"), tool_names(shop.member)) == (1, [], [])
    Screen(shop.admin, "/admin/entities/ticket/delete").submit(confirmation="ticket")


def test_an_entity_that_others_refer_to_stays(shop):
    assert "cannot be deleted while other entities" in Screen(shop.admin, "/admin/entities/customer/delete").text
    response = signed_in(shop.admin).post(
        "/admin/entities/customer/delete", data={"confirmation": "customer", "count": 4}
    )
    assert (response.status_code, len(column(shop.admin, "customer", "name"))) == (409, 3)
    refused = shop.admin.request("PUT", "/api/v1/app", app(schema("Customer", deleted=True)))
    assert "schemas[0].deleted: unknown key" in refused.json["message"]


def test_a_namespaces_policies_go_with_its_last_entity(world, admin):
    world.apply(app(schema("Book")))
    boss = schema("Staff", namespace="hr", references=[{"name": "Boss", "type": "Staff"}])
    world.apply(app(boss, policy("clerk", default_access="full")))
    Screen(admin, "/admin/entities/hr:staff/delete").submit(confirmation="staff")
    assert document(admin) == app(schema("Book"))


@both
def test_an_uploaded_document_is_reviewed_and_then_applied_as_reviewed(shop):
    download = signed_in(shop.admin).get("/admin/entities/app.json")
    assert (download.json, "attachment" in download.headers["Content-Disposition"]) == (document(shop.admin), True)
    edited = download.json
    edited["schemas"][1]["attributes"].pop(4)
    edited["policies"][1]["default_access"] = "read"
    screen = Screen(shop.admin, "/admin/entities").submit(file=(BytesIO(json.dumps(edited).encode()), "app.json"))
    assert "order.due has 2 values" in screen.text
    assert "member on customer Gained read" in screen.text
    assert document(shop.admin) == json.loads(download.data)

    field(shop.admin, "ticket", "fine").submit(label="Penalty")
    screen.submit(409, form="revision", drop=screen.button("drop"))
    assert "Entities changed order, ticket" in screen.text
    screen.submit(form="revision", drop=screen.button("drop"))
    assert document(shop.admin) == edited
    assert "not valid JSON" in Screen(shop.admin, "/admin/entities").submit(422, file=(BytesIO(b"{"), "a.json")).text
