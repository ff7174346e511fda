import codecs
import csv
import io
from datetime import UTC, date, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest

from files.output.delimited import write_csv
from records.errors import LimitError
from tests.files.output.tables import NOW, field, table

NEW_YORK = ZoneInfo("America/New_York")


def written(columns, rows, **details):
    file = io.BytesIO()
    notes = write_csv(table(columns, rows, **details), file)
    assert file.getvalue().startswith(codecs.BOM_UTF8)
    return list(csv.reader(io.StringIO(file.getvalue().decode("utf-8-sig"), newline=""))), notes


@pytest.mark.parametrize(
    ("column", "value", "text"),
    [
        (field("x", "decimal"), Decimal("0.30"), "0.30"),
        (field("x", "decimal"), Decimal("-7.25"), "-7.25"),
        (field("x", "decimal", scale=8), Decimal("0E-8"), "0.00000000"),
        (field("x", "decimal"), None, ""),
        (field("x", "float", scale=2), 0.15, "0.15"),
        (field("x", "date"), date(2026, 3, 1), "2026-03-01"),
        (field("x", "datetime"), datetime(2026, 2, 28, 16, 30, tzinfo=UTC), "2026-03-01 01:30:00"),
        (field("x", "integer", form="weekday"), 1, "Monday"),
        (field("x", is_list=True), ["=a", "b, c"], '["=a","b, c"]'),
        *((field("x"), text, text) for text in ("Łódź", "<b>", 'a,"b"\r\nc', "-5", "a=b")),
    ],
)
def test_a_value_is_written_exactly(column, value, text):
    assert written([column], [(value,)]) == ([["X"], [text]], [])


@pytest.mark.parametrize("text", ["=SUM(A1)", "+1-555-0100", "-2+3", "@a", "\tx", "\rx", " \n=1", "＝1", "-5\n"])
def test_a_formula_is_disarmed_and_the_user_is_told(text):
    lines, notes = written([field("name", label="=Name")], [(text,)])
    assert lines == [["'=Name"], [f"'{text}"]]
    assert '2 cells in "the header", "=Name"' in notes[0]


def test_codes_keep_their_digits_with_a_warning_about_excel():
    lines, notes = written([field("zip"), field("id", "integer")], [("02134", 1234567890123456789)])
    assert lines[1] == ["02134", "1234567890123456789"]
    assert '2 cells in "Zip", "ID"' in notes[0]


def test_headers_are_distinct_even_with_no_rows():
    columns = [field(name, label=label) for name, label in zip("abc", ["Name", "name", "Name (2)"], strict=True)]
    assert written(columns, [])[0] == [["Name", "name (2)", "Name (2) (2)"]]


def test_too_many_rows_are_refused_before_any_is_read():
    with pytest.raises(LimitError, match="1,000,000 rows"):
        written([field("x")], [], total=1_000_001)


def test_the_importer_reads_the_same_values_back(importer):
    columns = [
        *(field(name) for name in ("city", "postcode", "reference")),
        *(field(*each) for each in (("amount", "decimal"), ("paid", "boolean"), ("due", "date"), ("at", "datetime"))),
    ]
    # The clocks go back, so these two read the same.
    first, second = (datetime(2026, 11, 1, hour, 30, tzinfo=UTC).astimezone(NEW_YORK) for hour in (5, 6))
    rows = [
        ('Łódź; "a",\nb', "02134", "1234567890123456789", Decimal("-1.25"), True, date(2026, 3, 1), first),
        ("東京", "00501", "9223372036854775807", None, False, date(1815, 12, 10), second),
    ]
    file = io.BytesIO()
    write_csv(table(columns, rows, now=NOW.astimezone(NEW_YORK)), file)
    importer.load(file.getvalue(), timezone=NEW_YORK.key)
    assert [(*row[:-1], row[-1].timestamp()) for row in importer.rows("things")] == [
        (*row[:-1], row[-1].timestamp()) for row in rows
    ]
