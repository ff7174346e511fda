from decimal import Decimal

import pytest
from sqlalchemy import select

from models.journal import JournalEntry, JournalRecord
from records.change import Origin
from records.errors import ConflictError
from records.query import Condition
from tests.records.documents import app, column, item, refusal, schema, typed

pytestmark = pytest.mark.both_databases

TYPES = ["string", "text", "integer", "float", "decimal", "boolean", "date", "datetime", "json", "Image"]


@pytest.fixture
def admin(world):
    """In New York, with an entity that has a field of each type, named after it."""
    extra = [typed("fine", "decimal", scale=12), typed("times", "datetime", list=True)]
    world.apply(app(schema("Thing", *(typed(each, each) for each in TYPES), *extra)))
    return world.user("admin@example.com", "domain_admin", timezone="America/New_York")


def change_all(person, entity, which=None, **values):
    with person.writing() as writer:
        plan = writer.plan_update(entity, which, values) if values else writer.plan_delete(entity, which)
        return writer.apply(plan, Origin("test"))


KEPT = [
    ("string", "  Łódź\n'\"; <b>😀 ", ...),
    ("string", 12, "12"),
    ("string", "", None),
    ("integer", 2**63 - 1, ...),
    ("integer", Decimal("3.0"), 3),
    ("float", Decimal("0.30000000000000004"), ...),
    ("decimal", Decimal("9999999999999999.99"), ...),
    ("decimal", Decimal("-1234567890123456.78"), ...),
    ("decimal", "1.500", Decimal("1.50")),
    ("fine", Decimal("123456.123456789012"), ...),
    ("fine", Decimal("0.000000000001"), ...),
    ("boolean", False, ...),
    ("date", "0001-01-01", ...),
    ("date", "9999-12-31", ...),
    ("date", "tomorrow", "2026-07-16"),
    ("datetime", "2026-03-15T09:30", "2026-03-15T09:30:00-04:00"),
    ("datetime", "2026-11-01T06:30:00.000001Z", "2026-11-01T01:30:00.000001-05:00"),
    ("datetime", "1850-01-01T12:00:00Z", ...),
    ("times", ["0001-01-03T00:00:00Z", "2026-01-01T05:00Z"], ["0001-01-03T00:00:00Z", "2026-01-01T00:00:00-05:00"]),
    ("json", {"a": [Decimal("0.10"), None, "\0"], "": 2**70}, ...),
    ("json", False, ...),
    ("Image", {"url": "/a.png"}, ...),
]


def test_a_value_reads_back_exactly(admin):
    for name, given, expected in KEPT:
        made = item(admin, "create_thing", **{name: given})
        assert made[name] == (given if expected is ... else expected)
        assert item(admin, "get_thing", uuid=made["uuid"]) == made
    assert str(item(admin, "create_thing", float="-0.0")["float"]) == "0.0"


def test_a_value_that_does_not_fit_is_refused_and_never_rounded(admin):
    for name, given, cause in [
        ("decimal", Decimal("0.125"), "at most 2 decimal places"),
        ("decimal", 10**17, "no larger than 92,233,720,368,547,758.07"),
        ("decimal", "1,50", "a number"),
        ("integer", Decimal("1.5"), "a whole number"),
        ("integer", 2**63, "no larger than 9,223,372,036,854,775,807"),
        ("integer", True, "a number"),
        ("float", "NaN", "a number"),
        ("float", Decimal("1e309"), "ordinary size"),
        ("boolean", "maybe", "true or false"),
        ("date", "2026-02-30", "a date"),
        ("date", "2026-03", "a date"),
        ("date", "2026-03-15T09:30", "no time of day"),
        ("datetime", "9999-12-31T23:59:59Z", "9999-12-29"),
        ("string", "a\0b", "NUL"),
        ("string", ["a"], "text"),
        ("times", "2026-01-01", "a list"),
    ]:
        error = refusal(admin, "create_thing", **{name: given})
        assert (name in error, cause in error) == (True, True), error
    assert column(admin, "thing", "uuid") == []


def test_a_relative_change_is_exact_and_rounds_half_away_from_zero(admin):
    for name, start, how, expected in [
        ("decimal", "19.99", {"multiply": Decimal("1.05")}, "20.99"),
        ("decimal", "0.25", {"multiply": Decimal("0.5")}, "0.13"),
        ("decimal", "-0.25", {"multiply": Decimal("0.5")}, "-0.13"),
        ("decimal", "9999999999999999.98", {"add": Decimal("0.01")}, "9999999999999999.99"),
        ("integer", 5, {"multiply": Decimal("0.5")}, "3"),
        ("integer", 5, {"add": -7}, "-2"),
        ("float", "0.1", {"add": Decimal("0.2")}, "0.3"),
    ]:
        uuid = item(admin, "create_thing", **{name: start})["uuid"]
        assert str(item(admin, "update_thing", uuid=uuid, **{name: how})[name]) == expected
    assert "would stay the same" in refusal(admin, "update_thing", uuid=uuid, integer={"add": 1})
    assert "takes a number" in refusal(admin, "update_thing", uuid=uuid, float={"multiply": Decimal("1e320")})
    assert '{"add": 3}' in refusal(admin, "update_thing", uuid=uuid, float={"add": 1, "multiply": 2})


def test_null_clears_one_field_unless_it_is_required(shop):
    order = shop.orders[0]
    shop.world.clock.advance(minutes=1)
    cleared = item(shop.admin, "update_order", uuid=order["uuid"], total=None)
    assert (cleared["total"], cleared["cost"], cleared["due"]) == (None, 4, "2026-06-30")
    assert (cleared["created_at"], cleared["updated_at"]) == ("2026-07-15T12:00:00Z", "2026-07-15T12:01:00Z")
    assert "needs a value for: name" in refusal(shop.admin, "update_customer", uuid=shop.north["uuid"], name=None)
    assert "needs a value for: name" in refusal(shop.admin, "create_customer", name="")
    assert "no field was given" in refusal(shop.admin, "update_order", uuid=order["uuid"])


def test_defaults_fill_what_is_not_given_on_the_day_of_the_write(world, admin):
    fields = typed("on", "date", default="today", required=True), typed("paid", "boolean", default=True)
    world.apply(app(schema("Bill", *fields)))
    world.clock.advance(days=1)
    bills = admin.create("bill", {}, {"on": "2020-01-01", "paid": False})
    assert [(str(bill["on"]), bill["paid"]) for bill in bills] == [("2026-07-16", True), ("2020-01-01", False)]


def test_unique_holds_within_a_tenant_without_case(shop):
    assert shop.foreign["email"] == shop.north["email"]
    assert "email is unique" in refusal(shop.admin, "create_customer", name="Twin", email="POST@nordlys.example")
    assert "is unique" in refusal(shop.admin, "update_order", uuid=shop.orders[0]["uuid"], number=2)
    with pytest.raises(ConflictError, match="several records"):
        change_all(shop.admin, "order", number=9)
    assert column(shop.admin, "order", "number") == [1, 2, 3, 4]


def test_unique_values_may_pass_from_one_record_to_the_next(shop):
    change_all(shop.admin, "order", number={"add": 1})
    assert column(shop.admin, "order", "number") == [2, 3, 4, 5]


def test_the_two_instants_of_a_repeated_hour_are_two_values(world, admin):
    world.apply(app(schema("Reading", typed("at", "datetime", unique=True))))
    admin.create("reading", {"at": "2026-11-01T05:30:00Z"}, {"at": "2026-11-01T06:30:00Z"})
    assert "is unique" in refusal(admin, "create_reading", at="2026-11-01T06:30:00Z")


def test_a_reference_by_key_joins_within_the_tenant_and_holds_its_key(world, admin):
    reference = {"name": "Buyer", "type": "Firm", "field": "buyer_code", "to": "code"}
    world.apply(app(schema("Firm", "code", "name"), schema("Sale", references=[reference])))
    other = world.user("other@example.com", "domain_admin", tenant="elsewhere")
    other.create("firm", {"code": "ALFKI", "name": "Theirs"}, {"code": "BONAP"})
    [firm] = admin.create("firm", {"code": "ALFKI", "name": "Ours"})
    assert item(admin, "create_sale", buyer_code="alfki")["buyer_code"] == "alfki"
    assert "points at no record" in refusal(admin, "create_sale", buyer_code="BONAP")
    assert not admin.invoke("create_sale", buyer_code="".join(map(chr, range(0x4E00, 0x6000))))["success"]
    assert "1 sale" in refusal(admin, "update_firm", uuid=firm["uuid"], code="OTHER")
    item(admin, "update_firm", uuid=firm["uuid"], code="Alfki")
    assert column(admin, "sale", "buyer.name") == ["Ours"]
    change_all(other, "firm")


def test_records_that_refer_only_to_each_other_can_go_together(world, admin):
    world.apply(app(schema("Person", "name", references=[{"name": "Boss", "type": "Person"}])))
    [boss] = admin.create("person", {"name": "Ada"})
    admin.create("person", {"name": "Bo", "boss_uuid": boss["uuid"]})
    item(admin, "update_person", uuid=boss["uuid"], boss_uuid=boss["uuid"])
    assert "among them 1 person" in refusal(admin, "delete_person", uuid=boss["uuid"])
    change_all(admin, "person")
    assert column(admin, "person", "name") == []


def test_a_stale_change_writes_nothing_even_within_the_same_instant(shop):
    with shop.admin.writing() as writer:
        planned = [writer.plan_update("ticket", None, {"status": "closed"}), writer.plan_delete("ticket", None)]
    for subject in ("Changed", "Door code"):
        item(shop.admin, "update_ticket", uuid=shop.tickets[2]["uuid"], subject=subject)
    for change in planned:
        with shop.admin.writing() as writer, pytest.raises(ConflictError, match="changed meanwhile"):
            writer.apply(change, Origin("test"))
    assert column(shop.admin, "ticket", "status") == ["open"] * 3


def test_a_rehearsal_writes_nothing(shop):
    with shop.admin.writing() as writer:
        writer.rehearse(writer.plan_delete("order", Condition("number", "gt", 1)))
    assert column(shop.admin, "order", "number") == [1, 2, 3, 4]


def test_the_journal_keeps_what_it_takes_to_undo(shop):
    def journal(tool, **arguments):
        change_id = shop.member.invoke(tool, **arguments)["change_id"]
        with shop.world.database.read() as session:
            entry = session.scalars(select(JournalEntry).filter_by(uuid=change_id)).one()
            record = session.scalars(select(JournalRecord).filter_by(entry_id=entry.id)).one()
        assert (entry.user_id, entry.tenant_id) == (shop.member.user_id, shop.member.tenant_id)
        assert (entry.operation, entry.channel, entry.record_count) == (tool.partition("_")[0], "api", 1)
        assert entry.created_at == shop.world.clock.now
        return record

    created = journal("create_ticket", subject="New")
    assert (created.version, created.before, created.after["owner_username"]) == (1, None, "member@example.com")
    uuid, stamp = shop.tickets[0]["uuid"], {"updated_at": "2026-07-15T12:00:00Z"}
    updated = journal("update_ticket", uuid=uuid, status="closed", subject="Printer jam")
    assert (updated.version, updated.before, updated.after) == (
        2,
        stamp | {"status": "open"},
        stamp | {"status": "closed"},
    )
    deleted = journal("delete_ticket", uuid=uuid)
    assert (deleted.record_uuid, deleted.version, deleted.after) == (uuid, 2, None)
    assert (deleted.before.keys(), deleted.before["staff_note"]) == (shop.tickets[0].keys(), "third time")
