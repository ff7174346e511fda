import io
import tempfile
import tracemalloc
from dataclasses import replace
from datetime import UTC, date, datetime
from decimal import Decimal

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from files.output.workbook import write_workbook
from records.errors import InvalidError, LimitError
from tests.files.output.tables import TOKYO, field, table


def written(*tables):
    file = io.BytesIO()
    notes = write_workbook(iter(tables), file)
    file.seek(0)
    return file, notes


def values(file):
    """As a reader other than the one that wrote it sees them."""
    file.seek(0)
    return CalamineWorkbook.from_filelike(file).get_sheet_by_index(0, load_merged_cells=False).to_python()


@pytest.mark.parametrize(
    ("column", "value", "stored", "format_"),
    [
        (field("x", "decimal"), Decimal("0.30"), 0.3, "#,##0.00"),
        (field("x", "decimal"), Decimal("-9999999999999.99"), -9999999999999.99, "#,##0.00"),
        (field("x", "decimal", scale=8), Decimal("123456789.5" + "0" * 7), 123456789.5, "#,##0.00000000"),
        (field("x", "float"), 0.1 + 0.2, 0.1 + 0.2, "General"),
        (field("x", "float", form="percent"), 12.5, 12.5, '#,##0.0"%"'),
        (field("order_id", "integer"), 10248, 10248, "0"),
        (field("x", "boolean"), False, False, '"TRUE";"TRUE";"FALSE"'),
        (field("x", "date"), date(2026, 3, 1), date(2026, 3, 1), "d mmm yyyy"),
        (field("x", form="month"), "2026-03", date(2026, 3, 1), "mmm yyyy"),
        (field("x"), "02134", "02134", "@"),
        (field("x", "json"), {"a": Decimal("1.10")}, '{"a":1.10}', "@"),
    ],
)
def test_cells_are_typed_and_formatted(column, value, stored, format_):
    file, notes = written(table([column, field("next")], [(value, "a"), (None, "b"), (value, "c")]))
    assert (values(file)[1:], notes) == ([[stored, "a"], ["", "b"], [stored, "c"]], [])
    assert isinstance(values(file)[3][0], bool) == isinstance(stored, bool)
    assert openpyxl.load_workbook(file).active["A4"].number_format == format_


def test_a_time_is_on_the_readers_clock():
    file, _ = written(table([field("at", "datetime")], [(datetime(2026, 2, 28, 16, 30, tzinfo=UTC),)]))
    assert values(file)[1][0].isoformat() == "2026-03-01T01:30:00"


@pytest.mark.parametrize(
    "text",
    ["=SUM(A1)", "#N/A", "_x000D_", "a_x0041_x0042_", "a\x01b\r\nc", "  a ", " ", "<b>", "Łódź", "a\r\n" * 10_000],
    ids=range(10),
)
def test_text_stays_text(text):
    file, notes = written(table([field("x", label="=A1")], [(text,)]))
    assert (values(file), notes) == ([["=A1"], [text]], [])
    assert [cell.data_type for cell in openpyxl.load_workbook(file).active["A"]] == ["s", "s"]


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.text("_x0D5F=#&<\r\n\t\x1f é😀'", min_size=1), min_size=1, max_size=30))
def test_any_text_reads_back(texts):
    assert values(written(table([field("x")], [(text,) for text in texts]))[0])[1:] == [[text] for text in texts]


@pytest.mark.parametrize(
    ("column", "value", "text", "note"),
    [
        (field("x", "integer"), 1234567890123456789, "1234567890123456789", "15 digits"),
        (field("x", "decimal"), Decimal("99999999999999.99"), "99999999999999.99", "15 digits"),
        (field("x", "date"), date(1899, 12, 31), "1899-12-31", "before March 1900"),
        (field("x"), "a" * 40_000, "a" * 32_766 + "…", "32,767"),
        (field("x"), "😀" * 20_000, "😀" * 16_383 + "…", "32,767"),
    ],
    ids=range(5),
)
def test_what_excel_cannot_hold_is_never_altered_in_silence(column, value, text, note):
    file, notes = written(table([column], [(value,)]))
    assert values(file)[1] == [text]
    assert note in notes[0]
    assert '1 cell in "X"' in notes[0]


def test_the_header_is_bold_frozen_and_filters_every_row():
    source = table([field("name"), field("n", "integer")], [("a" * 30, n) for n in range(450)], reading="R&D\x01orders")
    book = openpyxl.load_workbook(written(source)[0])
    sheet = book.active
    assert (sheet["A1"].font.bold, sheet.freeze_panes, sheet.auto_filter.ref) == (True, "A2", "A1:B451")
    assert sheet.column_dimensions["A"].width > 30 > sheet.column_dimensions["B"].width
    assert book.properties.description == "Orders: R&D orders (as of 15 Jul 2026, 09:30 Asia/Tokyo)"


def test_sheets_have_valid_and_distinct_names():
    titles = ["Orders", "orders", "a/b: [c]?", "''", "History", "x" * 40, "x" * 40, "Ann's"]
    file, _ = written(*(table([field("x")], [], title=title) for title in titles))
    assert CalamineWorkbook.from_filelike(file).sheet_names == [
        *("Orders", "orders (2)", "a b c", "Sheet", "History (2)"),
        *("x" * 30 + "…", "x" * 26 + "… (2)", "Ann's"),
    ]


def test_a_failure_leaves_no_rows_in_temporary_files(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(LimitError, match="1,000,000 rows"):
        written(table([field("x")], [("a",)]), table([field("x")], [], total=1_000_001))
    assert list(tmp_path.iterdir()) == []
    with pytest.raises(InvalidError, match="at least one sheet"):
        written()


def test_rows_are_not_kept_in_memory(tmp_path):
    batches = ([(f"row {start + n} " + "x" * 2000,) for n in range(100)] for start in range(0, 5000, 100))
    tracemalloc.start()
    try:
        with (tmp_path / "big.xlsx").open("wb") as file:
            write_workbook([replace(table([field("x")], []), total=5000, batches=batches)], file)
        assert tracemalloc.get_traced_memory()[1] < 4_000_000
    finally:
        tracemalloc.stop()


def test_the_importer_reads_the_same_values_back(importer):
    columns = [field("name"), field("postcode"), field("amount", "decimal"), field("at", "datetime")]
    columns.append(field("paid", "boolean"))
    rows = [
        ("=SUM(A1)", "02134", Decimal("0.10"), datetime(2026, 3, 1, 1, 30, 7, tzinfo=TOKYO), True),
        ("Łódź", "00501", Decimal("-0.25"), None, False),
    ]
    importer.load({"things.xlsx": written(table(columns, rows))[0].getvalue()}, timezone=TOKYO.key, entity="things")
    assert importer.rows("things") == rows
