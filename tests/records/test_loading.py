from datetime import UTC, date, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import inspect, select

from models.journal import JournalEntry
from records.change import Origin
from records.errors import ConflictError, InvalidError
from records.loading.encoding import Encoder
from records.query import Condition, Query
from records.schema import Entity, Field
from records.storage import Layout, Storage
from records.values import coerce
from tests.files.importing import Importer

pytestmark = pytest.mark.both_databases


@pytest.fixture
def acting(shop, tmp_path):
    return lambda person: Importer(person, tmp_path)


@pytest.fixture
def admin(shop, acting):
    return acting(shop.admin)


def counts(outcome):
    return outcome.added, outcome.changed, outcome.removed, outcome.unchanged


def test_rows_take_the_schema_that_is_there_and_are_found_like_any_other(shop, admin):
    text = "Number,Status,Total,Due,Placed at\n5,SHIPPED,1.5,2026-08-01,2026-08-01 09:30:00\n6,,,,\n"
    assert counts(admin.load({"orders.csv": text}, append=True)) == (2, 0, 0, 0)
    at = datetime(2026, 8, 1, 9, 30, tzinfo=UTC)
    assert admin.rows("order", "number", "status", "total", "due", "placed_at", "created_at")[4:] == [
        (5, "shipped", Decimal("1.50"), date(2026, 8, 1), at, shop.world.clock.now),
        (6, "open", None, None, None, shop.world.clock.now),
    ]
    for condition in (Condition("placed_at", "eq", at), Condition("due", "eq", "2026-08-01")):
        assert shop.admin.view.run(Query("order", condition)).total == 1


def test_each_fault_is_named_by_file_row_and_column(admin):
    faults = [
        ("order", "number\n9\nten\n", 'row 3, column "number": number takes a number'),
        ("order", "number,total\n9,1.005\n", 'row 2, column "total": total takes at most 2 decimal places'),
        ("order", "due\n2026-01-01\ntoday\n", 'row 3, column "due": due takes a date'),
        ("order", "due\n2026-01-01 09:30\n", 'row 2, column "due": due takes a date with no time of day'),
        ("order", "Status\nopen\n\nlost\n", 'row 4, column "Status": status has no value "lost"'),
        ("order", "number\n8\n9\n8\n", 'row 4, column "number": "8" is also in x.csv, row 2'),
        ("order", "number\n9\n2\n", 'row 3, column "number": number is unique, and another order already has "2"'),
        ("order", "customer_uuid\nnope\n", 'row 2, column "customer_uuid": customer_uuid points at no record'),
        ("order", "number,colour\n9,red\n", 'column "colour": order has no such field'),
        ("customer", "name,email\nA,\n,b@x.example\n", 'row 3, column "name": it is empty'),
        ("customer", "email\nb@x.example\n", "row 2: every new customer needs name"),
        ("customer", "name,email\nA,É@x.example\nB,é@x.example\n", 'row 3, column "email"'),
    ]
    for entity, text, message in faults:
        assert admin.refusal({"x.csv": text}, entity=entity, append=True).startswith(f"x.csv, {message}")


def test_a_fault_in_the_last_file_leaves_nothing_of_the_first(admin):
    files = {"new.csv": "a\n1\n", "ticket.csv": "subject\nHi\n", "order.csv": "customer_uuid\nnope\n"}
    assert "order.csv, row 2" in admin.refusal(files, append=True)


def test_nothing_doubles_in_silence_and_other_tenants_do_not_count(shop, admin, acting):
    assert "ticket already has 3 records. Use --append" in admin.refusal({"ticket.csv": "subject\nHi\n"})
    outsider = acting(shop.outsider)
    outsider.load({"ticket.csv": "subject\nHi\n"})
    assert counts(outsider.load({"ticket.csv": "subject\nLost badge\n"}, replace=True, key="subject")) == (1, 0, 1, 0)
    assert counts(outsider.load({"ticket.csv": "subject\nHo\n"}, replace=True)) == (1, 0, 1, 0)
    assert (len(admin.rows("ticket")), outsider.rows("ticket", "subject")) == (3, [("Ho",)])


@pytest.mark.parametrize("replace", [False, True])
def test_a_key_keeps_records_and_touches_only_those_that_differ(shop, admin, replace):
    then = shop.world.clock.now
    with shop.admin.writing() as writer:
        plans = [writer.plan_update("order", Condition("number", "eq", number), {"cost": 1}) for number in (1, 2)]
    shop.world.clock.advance(days=7)
    outcome = admin.load({"order.csv": "Number,Total\n1,10\n2,7\n3,\n9,1\n"}, key="Number", replace=replace)
    assert counts(outcome) == (1, 2, int(replace), 1)
    now, uuids = shop.world.clock.now, [order["uuid"] for order in shop.orders]
    assert admin.rows("order", "uuid", "total", "cost", "created_at", "updated_at")[:3] == [
        (uuids[0], 10, 4, then, then),
        (uuids[1], 7, 90, then, now),
        (uuids[2], None, 70, then, now),
    ]
    with shop.admin.writing() as writer:
        writer.apply(plans[0], Origin("test"))
        with pytest.raises(ConflictError, match="changed meanwhile"):
            writer.apply(plans[1], Origin("test"))
    with shop.world.database.read() as session:
        [entry] = session.scalars(select(JournalEntry).filter_by(operation="import"))
    assert (entry.uuid, entry.record_count) == (outcome.change_id, 3 + replace)


def test_records_may_trade_unique_values(admin):
    text = "name,email\nNordlys,hola@solana.example\nSolana,post@nordlys.example\n"
    assert counts(admin.load({"customer.csv": text}, key="name")) == (0, 2, 0, 0)
    assert admin.rows("customer", "email")[:2] == [("hola@solana.example",), ("post@nordlys.example",)]


def test_a_key_must_name_one_row_and_one_record(admin):
    assert "every row needs a key" in admin.refusal({"order.csv": "number,total\n,1\n"}, key="number")
    assert "A key names one row" in admin.refusal({"customer.csv": "name\nA\na\n"}, key="name")
    assert 'several customers have "north"' in admin.refusal({"customer.csv": "region,name\nnorth,A\n"}, key="region")
    assert 'cannot be keyed by "due"' in admin.refusal({"order.csv": "number\n1\n"}, key="due")
    assert "cannot go with" in admin.refusal({"order.csv": "number\n1\n"}, key="number", append=True)


def test_records_that_others_refer_to_are_not_taken_away(admin):
    assert "that orders refer to" in admin.refusal({"customer.csv": "name\nNordlys\nSolana\n"}, replace=True)
    assert counts(admin.load({"customer.csv": "name\nNordlys\nSolana\n"}, replace=True, key="name")) == (0, 0, 1, 2)
    admin.load({"teams.csv": "id\n1\n2\n", "players.csv": "team_id\n1\n2\n"})
    assert counts(admin.load({"teams.csv": "id\n2\n1\n"}, replace=True)) == (2, 0, 2, 0)
    assert "that players refer to" in admin.refusal({"teams.csv": "id\n1\n"}, replace=True)
    assert counts(admin.load({"teams.csv": "id\n1\n", "players.csv": "team_id\n1\n"}, replace=True)) == (1, 0, 2, 0)


def test_an_imported_key_that_leads_nowhere_is_loaded_and_reported(admin):
    admin.load({"teams.csv": "id\n1\n", "players.csv": "team_id\n1\n"})
    [note] = admin.load({"players.csv": "team_id\n1\n7\n8\n"}, append=True).notes
    assert note.startswith('2 rows loaded with a team_id that is not in teams. The first is "7" in players.csv, row 3')
    assert admin.rows("players", "team_id", "team.id")[2:] == [(7, None), (8, None)]


def test_the_grant_and_hidden_fields_hold(shop, acting):
    sales = acting(shop.sales)
    assert "You may not delete orders" in sales.refusal({"order.csv": "number\n9\n"}, replace=True)
    hidden, unknown = (sales.refusal({"order.csv": f"{name}\n9\n"}, append=True) for name in ("cost", "nope"))
    assert hidden.replace("cost", "nope", 1) == unknown
    unseen, missing = (sales.refusal({f"{name}.csv": "a\n9\n"}) for name in ("ticket", "nope"))
    assert unseen.replace("ticket", "nope") == missing


def test_the_row_filter_holds(shop, admin, acting):
    sales = acting(shop.sales)
    outside = "that would put the"
    assert f"row 3: {outside}" in sales.refusal({"customer.csv": "name,region\nA,North\nB,South\n"}, append=True)
    assert f"row 2: {outside}" in sales.refusal({"customer.csv": "name,region\nNordlys,South\n"}, key="name")
    assert f"row 2: {outside}" in sales.refusal({"order.csv": "number\n9\n"}, append=True)
    assert "points at no record" in sales.refusal({"order.csv": f"customer_uuid\n{shop.south['uuid']}\n"}, append=True)
    assert "number is unique" in sales.refusal({"order.csv": "number,total\n3,0\n"}, key="number")
    assert counts(sales.load({"customer.csv": "name\nSolana\n"}, key="name")) == (1, 0, 0, 0)
    assert admin.rows("customer", "name", "region")[1::2] == [("Solana", "South"), ("Solana", "North")]


def test_a_user_replaces_only_their_own_rows_and_cannot_set_a_read_only_field(shop, admin, acting):
    outcome = acting(shop.member).load({"tickets.csv": "subject,fine\nNew,9\n"}, replace=True)
    assert outcome.notes == ('"fine" was left out: fine cannot be changed.',)
    assert admin.rows("ticket", "subject", "owner_username", "fine") == [
        ("Door code", "other@example.com", None),
        ("New", "member@example.com", None),
    ]


def test_only_an_administrator_loads_a_read_only_entity(shop, admin, acting):
    attributes = [{"name": "tags", "list": True}, {"name": "extra", "type": "json"}]
    schema = {"name": "Rate", "namespace": "fx", "read_only": True, "attributes": attributes}
    shop.world.apply({"schemas": [schema], "policies": [{"role": "sales", "default_access": "full"}]})
    files = {"rate.csv": 'tags,extra\n"[""É"", ""b""]","{""a"": 1}"\n[],\n'}
    assert "You may not create" in acting(shop.sales).refusal(files)
    admin.load(files)
    assert admin.rows("fx:rate") == [(["É", "b"], {"a": 1}), (None, None)]


def test_a_policy_that_names_the_administrator_binds_their_imports(shop, admin):
    shop.world.apply({"policies": [{"role": "domain_admin", "rules": [{"entity": "order"}]}]})
    assert "You may not create orders" in admin.refusal({"order.csv": "number\n9\n"}, append=True)
    assert "There is no entity" in admin.refusal({"ticket.csv": "a\n9\n"}, append=True)


def test_others_write_while_rows_are_staged(shop, admin):
    def meanwhile(doing, done):
        if doing.startswith("Loading"):
            shop.admin.create("order", {"number": 9})

    with pytest.raises(ConflictError, match='already has "9"'):
        admin.load({"order.csv": "number\n9\n"}, meanwhile, append=True)


def test_a_schema_that_changes_meanwhile_is_not_overwritten(shop, admin):
    def meanwhile(doing, done):
        if doing == "Saving":
            shop.world.apply({"schemas": [{"name": "things", "attributes": [{"name": "theirs"}]}]})

    with pytest.raises(ConflictError, match="changed during the import"):
        admin.load("mine\n1\n", meanwhile)
    assert "theirs" in admin.entity().fields


def test_indexes_are_in_place_afterwards_and_uuids_differ(shop, admin):
    admin.load("id\n" + "".join(f"{number}\n" for number in range(600)))
    assert len(set(admin.rows("things", "uuid"))) == 600
    with shop.world.database.connect() as connection:
        assert [each["unique"] for each in inspect(connection).get_indexes("records_4")] == [True, False, True]


moments = st.datetimes().map(lambda each: each.isoformat(" "))
spellings = st.one_of(
    st.from_regex(r"-?[0-9]{1,20}(\.[0-9]{1,3})?", fullmatch=True),
    st.builds(
        lambda text, cut, zone: text[:cut] + zone,
        moments,
        st.sampled_from([10, 16, 19, 26]),
        st.sampled_from(["", "", "Z", "+02:00"]),
    ),
    st.sampled_from(["2026-03-08 02:30:00", "2026-11-01T01:30:00", "2026-02-30", "1\n2"]),
)


@pytest.mark.parametrize("type_", ["integer", "decimal", "float", "date", "datetime"])
@given(spellings, st.sampled_from(["UTC", "America/New_York"]))
def test_the_shortcuts_store_what_any_other_write_would(type_, text, zone):
    field, now = Field("x", type_, "X", scale=2 * (type_ == "decimal")), datetime.now(ZoneInfo(zone))
    entity = Entity("default", "t", "T", "", (), {"x": field}, {}, frozenset())
    storage = Storage(1, entity, Layout("t", {"x": "c1"}))
    try:
        [expected] = storage.row({"x": coerce(field, text, now)}).values()
    except InvalidError:
        with pytest.raises(InvalidError):
            Encoder(storage, "x", now).encode([text])
        return
    if type_ == "datetime":
        expected = expected.astimezone(UTC).replace(tzinfo=None).isoformat(" ", "microseconds")
    assert list(Encoder(storage, "x", now).encode([text])["c1"]) == [str(expected) if type_ == "date" else expected]
