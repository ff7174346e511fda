import sqlite3
from contextlib import closing
from datetime import date
from decimal import Decimal

import pytest

from files.formats import read_sheets
from tests.files.test_links import references


@pytest.fixture
def database(tmp_path):
    def build(script):
        with closing(sqlite3.connect(":memory:")) as connection:
            connection.executescript(script)
            return {"shop.db": connection.serialize()}

    return build


def types(importer, entity):
    return {name: field.type for name, field in importer.entity(entity).fields.items() if not field.automatic}


@pytest.mark.both_databases
def test_tables_come_with_their_keys_and_types(importer, database):
    report = importer.report(
        database("""
        CREATE TABLE Person (Ref TEXT PRIMARY KEY, Born DATE, Vip BOOLEAN, Height REAL, Badge INTEGER UNIQUE);
        CREATE TABLE "Sale Item" (Buyer REFERENCES person, Net NUMERIC(8,2), Rate REAL, At DATETIME);
        CREATE TABLE later (id INTEGER PRIMARY KEY, due DATE, fee DECIMAL(5,2), words TEXT);
        CREATE VIEW vips AS SELECT * FROM Person;
        INSERT INTO Person VALUES ('p1', '1990-03-04', 1, 2.0, 7), ('p2', NULL, 0, 1.0, NULL);
        INSERT INTO "Sale Item" VALUES ('p2', 3, 0.125, '2026-01-02 00:00:00'), (NULL, NULL, NULL, NULL);
        """)
    )
    assert types(importer, "person") == {
        "ref": "string", "born": "date", "vip": "boolean", "height": "float", "badge": "integer",
    }  # fmt: skip
    assert [name for name, field in importer.entity("person").fields.items() if field.unique] == [
        "uuid",
        "ref",
        "badge",
    ]
    assert types(importer, "later") == {"id": "integer", "due": "date", "fee": "decimal", "words": "string"}
    assert importer.rows("sale_item", "buyer.height", "net", "rate", "at") == [
        (1.0, Decimal("3.00"), Decimal("0.125"), date(2026, 1, 2)),
        (None, None, None, None),
    ]
    assert report.notes == ['shop.db, table "vips" was left out: it is a view.']


@pytest.mark.both_databases
def test_a_reference_joins_columns_that_were_stored_as_different_types(importer, database):
    importer.load(
        database("""
        CREATE TABLE a (id INTEGER PRIMARY KEY, name TEXT);
        CREATE TABLE b (as_text TEXT REFERENCES a(id), as_real REAL REFERENCES a(id), never TEXT REFERENCES a(id));
        CREATE TABLE c (id INTEGER PRIMARY KEY, name TEXT);
        CREATE TABLE d (mixed TEXT REFERENCES c(id), whole INTEGER REFERENCES c(id));
        INSERT INTO a VALUES (1, 'one'), (2, 'two');
        INSERT INTO b VALUES ('2', 1.0, NULL);
        INSERT INTO c VALUES (1, 'uno');
        INSERT INTO d VALUES ('1', 1), ('none', 1);
        """)
    )
    assert importer.rows("b", "as_text.name", "as_real.name", "never.name") == [("two", "one", None)]
    assert importer.rows("d", "mixed", "mixed.name", "whole.name") == [("1", "uno", "uno"), ("none", None, "uno")]


@pytest.mark.both_databases
def test_whatever_the_keys_promise_every_row_loads(importer, database):
    report = importer.report(
        database("""
        CREATE TABLE rooms (floor INT, door INT, PRIMARY KEY (floor, door));
        CREATE TABLE tags (code TEXT PRIMARY KEY);
        CREATE TABLE staff (id INTEGER PRIMARY KEY, boss INT REFERENCES staff(id));
        CREATE TABLE visits (
            floor INT, door INT, tag REFERENCES tags(code), host REFERENCES staff, ghost REFERENCES missing(id),
            day TEXT, FOREIGN KEY (floor, door) REFERENCES rooms
        );
        INSERT INTO rooms VALUES (1, 1), (1, 2), (2, 1);
        INSERT INTO tags VALUES ('a'), ('A');
        INSERT INTO staff VALUES (1, NULL), (2, 1);
        INSERT INTO visits VALUES (1, 1, 'a', 99, 1, '03/04/2026'), (1, 1, 'a', 99, 1, '03/04/2026');
        """)
    )
    assert [each.added for each in report.entities] == [3, 2, 2, 2]
    assert references(importer, "visits") == {"host": "host staff.id"}
    assert importer.rows("staff", "boss.id") == [(None,), (1,)]
    assert importer.rows("visits", "day", "host", "host.id") == [("03/04/2026", 99, None)] * 2
    notes = " ".join(report.entities[3].notes)
    for cause in ("several columns", "values of code repeat", "not being imported", "2026-04-03 or 2026-03-04", '"99"'):
        assert cause in notes
    importer.person.create("rooms", {"floor": 2, "door": 2})


def test_long_ids_binary_values_and_odd_names_are_kept(importer, database):
    table = '"顧客 ""x"""'
    script = f"CREATE TABLE {table} ([a.b] INT, pic BLOB); INSERT INTO {table} VALUES (9007199254740993123, x'00ff');"
    importer.load(database(script))
    assert importer.rows("顧客_x") == [("9007199254740993123", "00ff")]


def test_rows_that_are_still_in_the_log_are_read(importer, tmp_path):
    with closing(sqlite3.connect(tmp_path / "live.db", isolation_level=None)) as live:
        live.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t (n); INSERT INTO t VALUES (1), (2);")
        [sheet] = read_sheets(tmp_path / "live.db", "live.db")
        live.execute("INSERT INTO t VALUES (3)")
        assert [block.columns for block in sheet.blocks()] == [[["1", "2"]]]


def test_a_damaged_database_and_broken_text_are_refused_with_the_cause(importer, database):
    whole = database("CREATE TABLE t (word); INSERT INTO t VALUES (CAST(x'e9' AS TEXT));")["shop.db"]
    assert "Could not decode to UTF-8 column 'word'" in importer.refusal({"shop.db": whole})
    assert "shop.db cannot be read" in importer.refusal({"shop.db": whole[:5000]})
