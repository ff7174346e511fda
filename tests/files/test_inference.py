from datetime import UTC, date, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest

NEW_YORK = ZoneInfo("America/New_York")


def column(header, *cells):
    return f"n,{header}\n" + "".join(f'{number},"{cell}"\n' for number, cell in enumerate(cells))


def decimals(*texts):
    return [Decimal(text) for text in texts]


@pytest.mark.parametrize(
    ("header", "cells", "type_", "values"),
    [
        ("x", ["1", "-20", "", "NULL"], "integer", [1, -20, None, None]),
        ("x", ["14", "9.8", ".5"], "decimal", decimals("14.00", "9.80", "0.50")),
        ("x", ["1.2345", "2"], "decimal", decimals("1.2345", "2.0000")),
        ("Unit price", ["18", "19"], "decimal", decimals("18.00", "19.00")),
        ("x", ["0.123456789", "2"], "float", [0.123456789, 2.0]),
        ("x", ["1.5e-7", "2"], "float", [1.5e-7, 2.0]),
        ("latitude", ["48.85"], "float", [48.85]),
        ("owner_id", ["5.0", ""], "integer", [5, None]),
        ("x", ["1.250,40", "-7,25"], "decimal", decimals("1250.40", "-7.25")),
        ("x", ["$1,250.40", "($7.25)", "-$3"], "decimal", decimals("1250.40", "-7.25", "-3.00")),
        ("x", ["1\u202f250,40 €", "−7 €"], "decimal", decimals("1250.40", "-7.00")),
        ("x", ["1,234,567", "1,000"], "integer", [1234567, 1000]),
        ("x", ["Yes", "no", "NULL"], "boolean", [True, False, None]),
        ("Discontinued", ["0", "1"], "boolean", [False, True]),
        ("quantity", ["0", "1"], "integer", [0, 1]),
        ("x", ["1996-07-04 00:00:00.000", "NULL"], "date", [date(1996, 7, 4), None]),
        ("x", ["03/04/2026", "25/04/2026"], "date", [date(2026, 4, 3), date(2026, 4, 25)]),
        ("x", ["3/4/2026", "4/25/2026"], "date", [date(2026, 3, 4), date(2026, 4, 25)]),
        ("x", ["4 Mar 2026", "March 5, 2026", "2026/3/6"], "date", [date(2026, 3, day) for day in (4, 5, 6)]),
        ("x", ["7/25/2026 12:30 AM"], "datetime", [datetime(2026, 7, 25, 4, 30, tzinfo=UTC).astimezone(NEW_YORK)]),
    ],
)
def test_types_come_from_the_values(importer, header, cells, type_, values):
    importer.load(column(header, *cells), timezone=NEW_YORK.key)
    field = list(importer.entity().fields.values())[2]
    stored = [value for _, value in importer.rows("things")]
    assert (field.type, stored) == (type_, values)
    if type_ == "decimal":
        assert list(map(str, stored)) == list(map(str, values))


@pytest.mark.parametrize(
    ("header", "cells", "note"),
    [
        ("x", ["02134", "12345"], "leading zeros"),
        ("x", ["1234567890123456789", "1"], "more than 15 digits"),
        ("x", ["+4930123456"], "look like codes"),
        ("x", ["12E3", "14E1"], "look like codes"),
        ("x", ["$5", "€6"], "mixes $, €"),
        ("x", ["1", "2", "n/a"], '"n/a" in row 4 is not a number'),
        ("x", ["1.5", "2,5"], '"2,5" in row 3 is not a number with a decimal point'),
        ("x", ["5%", "7.5%"], '"5%" in row 2'),
        ("x", ["2026-02-28", "2026-02-30"], '"2026-02-30" in row 3 is not a date'),
        ("x", ["01/02/56"], "a year of four digits"),
        ("x", ["Null", "Lee"], "NULL was kept as a word"),
        ("x", ["NO", "NO"], None),
        ("x", ["1\n2", "Lee", "Bo"], None),
        ("Postal code", ["12209"], None),
    ],
)
def test_what_is_not_surely_a_number_or_date_stays_as_written(importer, header, cells, note):
    notes = importer.load(column(header, *cells)).notes
    assert [value for _, value in importer.rows("things")] == cells
    assert note in notes[0] if note else not notes


def test_the_last_row_counts_as_much_as_the_first(importer):
    outcome = importer.load("a,b,c\n" + "1,2,2026-01-01\n" * 30_000 + "1.125,none,2026-01-01 09:30\n")
    fields = importer.entity().fields
    assert [(fields[name].type, fields[name].scale) for name in "abc"] == [
        ("decimal", 3),
        ("string", 0),
        ("datetime", 0),
    ]
    assert '"none" in row 30002' in outcome.notes[0]


@pytest.mark.both_databases
def test_times_with_no_zone_are_read_in_the_one_given_and_days_stay_days(importer):
    text = "at,day\n2026-01-15 09:30:00,2026-01-15 00:00:00\n2026-07-15T09:30:00,\n2026-07-15T09:30:00+02:00,\n"
    assert importer.load(text, timezone=NEW_YORK.key).notes == (
        'Times with no zone in "at" were read in America/New_York.',
    )
    assert importer.rows("things") == [
        (datetime(2026, 1, 15, 14, 30, tzinfo=UTC), date(2026, 1, 15)),
        (datetime(2026, 7, 15, 13, 30, tzinfo=UTC), None),
        (datetime(2026, 7, 15, 7, 30, tzinfo=UTC), None),
    ]


@pytest.mark.parametrize(
    ("text", "advice", "option", "value"),
    [
        ("x,y\n03/04/2026,a\n", "--dates dmy", {"dates": "mdy"}, date(2026, 3, 4)),
        ("x;y\n1.234;a\n", "--decimal comma", {"decimal": "comma"}, 1234),
        ('x,y\n"1,234",a\n', "--decimal point", {"decimal": "point"}, 1234),
    ],
)
def test_a_column_that_reads_two_ways_waits_for_the_option(importer, text, advice, option, value):
    message = importer.refusal(text)
    assert message.startswith('things.csv, row 2, column "x"')
    assert advice in message
    importer.load(text, **option)
    assert importer.rows("things", "x") == [(value,)]


def test_one_column_settles_the_notation_of_another(importer):
    importer.load("a;b;c;d\n1.234;7,25;03/04/2026;25/04/2026\n")
    assert importer.rows("things", "a", "c") == [(1234, date(2026, 4, 3))]


def test_headers_become_names_and_labels_and_no_column_is_lost(importer):
    text = "OrderID,Unit price (€),Größe,名前,uuid,,Name,Name,name_2,#,a.b,created_at,\n" + "a,b,c,d,e,f,g,h,i,j,k,l,\n"
    importer.load({"Order Lines.csv": text})
    entity = importer.entity("order_lines")
    assert {name: field.label for name, field in entity.fields.items() if not field.automatic} == {
        "order_id": "Order ID",
        "unit_price": "Unit price (€)",
        "größe": "Größe",
        "名前": "名前",
        "source_uuid": "Source UUID",
        "column_6": "Column 6",
        "name": "Name",
        "name_3": "Name 3",
        "name_2": "Name 2",
        "column_10": "#",
        "a_b": "A b",
        "created_at": "Created at",
    }
    importer.load({"Order Lines.csv": text}, replace=True)
    assert importer.rows("order_lines") == [tuple("abcdefghijkl")]


def test_an_inferred_schema_takes_a_sensible_later_write(importer):
    importer.load(
        {"orders.csv": "OrderID,Status,Total,Email,CustomerID\n1,open,10,a@x.example,7\n2,open,12,b@x.example,8\n"}
    )
    assert [name for name, field in importer.entity("orders").fields.items() if field.unique] == ["uuid", "order_id"]
    importer.person.create("orders", {"status": "on hold", "total": "9.99", "email": "a@x.example", "customer_id": 7})
    assert len(importer.rows("orders")) == 3


def test_files_for_one_entity_are_inferred_together(importer):
    importer.load({"jan.csv": "a,b\n1,x\n", "feb.csv": "b,a\ny,2.5\n"}, entity="Sales")
    assert importer.rows("sales") == [(Decimal("1.00"), "x"), (Decimal("2.50"), "y")]
    assert "only one of them has c" in importer.refusal({"jan.csv": "a\n1\n", "feb.csv": "a,c\n1,2\n"}, entity="other")


def test_the_widest_file_loads_and_refreshes_whatever_the_case_of_its_headers(importer):
    header, cells = ",".join(f"ItemName{number}" for number in range(500)), ",é" * 499
    importer.load(f"{header}\na{cells}\n")
    assert importer.load(f"{header.upper()}\na{cells.upper()}\n", key="item_name0").changed == 1


def test_a_missing_header_a_row_of_totals_and_serial_dates_are_pointed_out(importer):
    assert "looks like a value" in importer.load({"a.csv": "Anna,5\nBo,6\n"}).notes[0]
    assert "If they are dates" in importer.load({"c.csv": "Order date\n35250\n"}).notes[0]
    assert 'row 3 begins with "Total"' in importer.load({"b.csv": "name,n\nBo,6\nTotal,7\n"}).notes[0]


def test_a_note_says_why_dates_in_another_language_stay_text(importer):
    text = "de,fr,es\n14. April 2026,1er mars 2026,3 de marzo de 2026\n3. März 2026,3 août 2026,\n"
    reason = "is not a date with an English month name. If these are dates, save them as 2026-03-15."
    assert importer.load(text).notes == (
        f'"de" was kept as text: "3. März 2026" in row 3 {reason}',
        f'"fr" was kept as text: "1er mars 2026" in row 2 {reason}',
        f'"es" was kept as text: "3 de marzo de 2026" in row 2 {reason}',
    )
