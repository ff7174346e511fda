"""What stands around a table is skipped with a note, and no header or record is ever taken for it."""

import csv
import io

import pytest

from records.errors import InvalidError, UndecidedError
from tests.files.reading import read, row_numbers, sheets_of, table

TABLES = {
    "typed": [["id", "name", "total"], ["1", "Anna", "1,5"], ["2", "Bo", "2,5"]],
    "words": [["Name", "City", "Team"], ["Anna", "Oslo", "Red"], ["Bo", "Rome", "Blue"]],
    "two columns": [["name", "total"], ["Anna", "15"], ["Bo", "25"]],
    "years": [["Region", "2024", "2025"], ["North", "1500", "7"], ["South", "20", "8"]],
    "dates": [["Region", "2026-01-01", "2026-02-01"], ["North", "15", "7"], ["South", "20", "8"]],
    "blank header": [["", "name", "total"], ["0", "Anna", "15"], ["1", "Bo", "25"]],
    "numbered": [["#", "Address 1", "Q1"], ["1", "12 Main St", "15"], ["2", "3 Elm St", "25"]],
    "sparse": [["id", "name", "fax", "note", "web"], ["1", "", "", "", ""], ["2", "Bo", "", "", ""]],
    "one row": [["id", "name", "total"], ["1", "Anna", "15"]],
}
TITLES = {
    "none": [],
    "a word": [["Sales"]],
    "set apart": [["Sales report 2026"], []],
    "with commas": [["Sales, costs, and profit; 2026"]],
    "several": [["Acme Ltd"], ["Sales by region"], [], ["Exported on: 2026-03-15"], []],
    "facts": [["Sales"], ["Exported on:", "2026-03-15"], ["By:", "Anna"]],
    "a stamp": [["Exported on", "2026-03-15"], []],
    "comments": [["# Exported: 2026-03-15"], ["# Source: the shop"]],
}


def written(rows, delimiter=",", width=0):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(row + [""] * (width - len(row)) for row in rows)
    return text.getvalue()


@pytest.mark.parametrize("title", TITLES.values(), ids=TITLES)
@pytest.mark.parametrize("rows", TABLES.values(), ids=TABLES)
def test_a_title_changes_no_record(tmp_path, rows, title):
    for delimiter in ",;\t":
        for width in (0, len(rows[0])):
            [sheet] = sheets_of(tmp_path, written(title + rows, delimiter, width))
            assert table(sheet) == rows
            assert row_numbers(sheet)[0] == len(title) + 2
            assert ["above the header" in note for note in sheet.notes] == [True] * bool(title)


def test_the_note_says_which_rows_were_skipped(tmp_path):
    [sheet] = sheets_of(tmp_path, written(TITLES["several"] + TABLES["typed"]))
    assert sheet.notes == ('people.csv: rows 1 to 4, from "Acme Ltd", stand above the header and were skipped.',)


UNTOUCHED = [
    "Name\nAnna Lee\nBo\n",
    "Name\n\nAnna\nBo\n",
    "Full name\n\nAnna\n\nBo\n\nCy\n",
    "Email address\n\nanna@example.com\nbo@example.com\n",
    "Order total\n\n5\n6\n",
    "Full name\nAnna\n\nBo\nCy\n",
    "Amount\nn/a\n5\n6\n",
    "# of items\n5\n6\n",
    "#tag\n#one\n#two\n#three\n",
    "Name\nName\nNote: Bo\n",
    "Error: text\nError: one\nError: two\nError: three\n",
    ",name\n0,Anna\n1,Bo\n",
    ",name\na,Anna\nb,Bo\n",
    "id,,\n1,2,3\n4,5,6\n",
    "Name,City,,\nAnna,Oslo,x,y\nBo,Rome,z,w\n",
    "Name,City,,,\nAnna,Oslo,,,\nBo,Rome,1,2,3\nCy,Bonn,4,5,6\n",
    "# id,name\n1,Anna\n2,Bo\n",
    "# of items in the box,name\n1,Anna\n2,Bo\n",
    "Name:,Age:\nAnna,5\nBo,6\n",
    "Name:,Age\nAnna,5\nBo,6\n",
    "Created on,Name\n2026-01-01,Anna\n2026-01-02,Bo\n",
    "2024,2025\n1,2\n2024,2025\n",
    "id,name,total\n1,Anna,5\n\nx,Bo,n/a\n3,Cy,6\n",
    "id,name\n1,Anna\n#2,\n",
    "name,n\nBo,6\nTotal,6\n",
    "unit,size\nkg,m\nton,l\n",
]


@pytest.mark.parametrize("content", UNTOUCHED)
def test_a_header_or_record_is_not_taken_for_a_title_or_footer(tmp_path, content):
    assert read(tmp_path, content) == [line.split(",") for line in content.splitlines() if line]


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("Sales 2026\n\nAmount\n5\n6\n", [["Amount"], ["5"], ["6"]]),
        ("# Exported: today\nName\nAnna\n", [["Name"], ["Anna"]]),
        ("Staff list\nName,City\nAnna,Oslo\n", [["Name", "City"], ["Anna", "Oslo"]]),
        (
            "Account,1234,\nOwner,Anna,\n,,\nday,text,sum\n2026-01-01,x,5\n",
            [["day", "text", "sum"], ["2026-01-01", "x", "5"]],
        ),
        ("Sales, 2026\nname;total\nAnna;1,5\nBo;2,5\n", [["name", "total"], ["Anna", "1,5"], ["Bo", "2,5"]]),
        ("# Made by Anna, Bo\nname,n\nAnna,5\n", [["name", "n"], ["Anna", "5"]]),
    ],
)
def test_titles_above_narrow_tables(tmp_path, content, rows):
    assert read(tmp_path, content) == rows


@pytest.mark.parametrize(
    ("content", "later"),
    [
        ("Name,\nAnna,Oslo\nBo,Rome\n", 2),
        ("Customer list\n\nName\nAnna\nBo\n", 3),
        ("Report for March\nAmount\n5\n6\n", 2),
        ("Name\nLee, Bo\nKim, Al\n", 2),
        ("a,b,c,\n1,2,3,\n\nw,x,y,z\n1,2,3,4\n", 4),
    ],
)
def test_where_either_row_could_be_the_header_the_option_settles_it(tmp_path, content, later):
    with pytest.raises(UndecidedError, match=f"could be row 1, .* or row {later}, .*--header-row {later}"):
        read(tmp_path, content)
    first, second = (read(tmp_path, content, header_rows={title: row}) for title, row in [(None, 1), ("people", later)])
    assert len(first) == len(content.replace("\n\n", "\n").splitlines())
    assert second[0] == [cell.strip() for cell in content.splitlines()[later - 1].split(",")]


def test_a_chosen_header_may_lie_far_down_but_must_hold_something(tmp_path):
    content = "words\n" * 300 + "\na;b\n1;2\n"
    assert read(tmp_path, content, header_rows={None: 302}) == [["a", "b"], ["1", "2"]]
    for row in (301, 999):
        with pytest.raises(InvalidError, match=f"row {row} is empty"):
            read(tmp_path, content, header_rows={None: row})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("footer", ["Generated by Shop 2.1", "Source: the shop,,", "(2 rows affected)", "# end"])
@pytest.mark.parametrize("times", [1, 2000])
def test_a_footer_and_a_repeated_header_are_no_records(tmp_path, encoding, footer, times):
    header, *rows = TABLES["typed"]
    [sheet] = sheets_of(tmp_path, f"{written([header, *rows] * times)}\n{footer}\n".encode(encoding))
    assert table(sheet) == [header, *rows * times]
    assert sheet.notes == (f'people.csv: "{footer.strip(",")}" stands below the table and was skipped.',)


@pytest.mark.parametrize("under", [",,[EUR]", "-,-,kg", "--,----,-----"])
def test_units_under_the_header_are_no_record(tmp_path, under):
    [sheet] = sheets_of(tmp_path, f"id,name,total\n{under}\n1,Anna,5\n")
    assert table(sheet) == [["id", "name", "total"], ["1", "Anna", "5"]]
    assert "row 2" in sheet.notes[0]


def test_the_end_of_a_long_cell_is_no_footer(tmp_path):
    [sheet] = sheets_of(tmp_path, 'a,b\n1,"text\nSource: me"\n')
    assert (table(sheet)[1], sheet.notes) == (["1", "text\nSource: me"], ())


def test_a_last_row_that_may_be_a_footer_is_loaded_and_pointed_out(tmp_path):
    [sheet] = sheets_of(tmp_path, "name,city,n\nAnna,Oslo,1\nAll prices are net,,\n")
    assert len(table(sheet)) == 3
    assert 'holds only "All prices are net"' in sheet.notes[0]
