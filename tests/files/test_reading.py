"""A file as people save it gives the records of a clean one, or a message that names the cause."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from files.formats import MAX_MEGABYTES, read_sheets
from records.errors import InvalidError, LimitError
from tests.files.reading import read, sheets_of

CLEAN = 'Name,City,Price (€)\nAnna,Zürich,1.50\n"Lee, Bo",Besançon,2\n'
TABLE = [["Name", "City", "Price (€)"], ["Anna", "Zürich", "1.50"], ["Lee, Bo", "Besançon", "2"]]

SAVED = {
    "clean": CLEAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16-be": b"\xfe\xff" + CLEAN.encode("utf-16-be"),
    "windows-1252": CLEAN.encode("cp1252"),
    "semicolons": "Name;City;Price (€)\nAnna;Zürich;1.50\nLee, Bo;Besançon;2",
    "declared": "sep=;\nName;City;Price (€)\nAnna;Zürich;1.50\nLee, Bo;Besançon;2",
    "tabs": "Name\tCity\tPrice (€)\nAnna\tZürich\t1.50\nLee, Bo\tBesançon\t2\n",
    "empty rows": "\n,,\n" + CLEAN.replace("1.50\n", "1.50\n\n , ,\n") + ",,\n\n",
    "padded": 'Name , City , Price (€)\n Anna ,\tZürich\xa0, 1.50 \n "Lee, Bo"  , Besançon , 2\n',
    "trailing delimiter": CLEAN.replace("1.50\n", "1.50,\n"),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_every_way_of_saving_gives_the_same_table(tmp_path, content):
    assert read(tmp_path, content) == TABLE


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(tmp_path, encoding):
    assert read(tmp_path, ("a,b\n" + "plain,text\n" * 40_000 + "café,€5\n").encode(encoding))[-1] == ["café", "€5"]


def test_one_column_is_not_split(tmp_path):
    assert read(tmp_path, 'Name\nAnna Lee\n"Lee, Bo"\n') == [["Name"], ["Anna Lee"], ["Lee, Bo"]]


cells = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=8).map(str.strip)


@given(st.lists(st.lists(cells, min_size=3, max_size=3).filter(any), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_whatever_is_written_as_csv_is_read_back(tmp_path, rows, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([["a", "b", "c"], *rows])
    assert read(tmp_path, text.getvalue())[1:] == rows


REFUSED = {
    "people.csv is empty": "",
    "is empty": "\ufeff\n,,\n",
    "has a header and no rows": "a,b\n\n",
    "is not text in UTF-8": bytes(range(255, 0, -1)) * 9,
    "cannot be read as a workbook": b"PK\x03\x04....",
    "is a compressed file": b"\x1f\x8b\x08",
    "is a web page or XML": "\ufeff<HTML><table>",
    "row 3: it has 3 cells and the header has 2": "a,b\n1,2\n3,4,5\n",
    "row 4: it has 1 cell and the header has 2": "a,b\n1,2\n\n3\n",
    "row 3: a quote is opened and never closed": 'a,b\n1,2\n3,"x\n4,y\n',
    "row 2: a quote is not closed where its cell ends": 'a,b\n1,"x\n2,"y"\n',
    "row 3: it has a NUL": "name,city\nAnna,Oslo\nBo,Par\0is\n",
    "row 2: a cell is longer than the limit": "a,b\n1," + "x" * 1_000_001,
    "has 501 columns": ",".join(f"c{n}" for n in range(501)) + "\n1",
    "row 40002: it has 3 cells": "a,b\n" + "plain,text\n" * 40_000 + "1,2,3\n4\n",
    "row 40002: it has a NUL": "a,b\n" + "plain,text\n" * 40_000 + "1,\0\n",
}


@pytest.mark.parametrize(("message", "content"), REFUSED.items(), ids=REFUSED)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(tmp_path, message, content):
    with pytest.raises(InvalidError, match=message):
        read(tmp_path, content)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(MAX_MEGABYTES * 2**20 + 1)
    with pytest.raises(LimitError, match="500 MB"):
        read_sheets(tmp_path / "big.csv", "big.csv")


def test_a_file_that_is_not_utf_8_throughout_says_how_it_was_read(tmp_path):
    path = tmp_path / "mixed.csv"
    path.write_bytes("a,b\nZürich,é\n".encode() + b"x,y\n" * 70_000 + "é,é\n".encode("cp1252"))
    [sheet] = read_sheets(path, path.name)
    assert "is not UTF-8, and was read as Windows-1252" in sheet.notes[0]


def test_the_contents_say_what_a_file_is(tmp_path):
    assert read(tmp_path, "a\tb\n1\t2\n", "export.xls") == [["a", "b"], ["1", "2"]]
    assert read(tmp_path, '[{"a": 1}]', "export.txt") == [["a"], ["1"]]
    assert read(tmp_path, "[a],[b]\n1,2\n") == [["[a]", "[b]"], ["1", "2"]]


def test_one_column_of_decimal_commas_is_not_split(tmp_path):
    assert read(tmp_path, "Betrag\n1.250,40\n-7,25\n3\n") == [["Betrag"], ["1.250,40"], ["-7,25"], ["3"]]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_long_file_reads_the_same_with_and_without_quotes(tmp_path, ending):
    rows = [[str(n), f" name {n} ", "" if n % 7 else "x"] for n in range(60_000)]
    rows[20_000], rows[30_000], rows[40_000] = ["", "", ""], ["id", "name", "note"], ["a", "two\nlines, " * 20_000, ""]
    expected = [(n, *map(str.strip, row)) for n, row in enumerate(rows, 2) if n not in (20_002, 30_002)]
    for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL):
        text = io.StringIO()
        csv.writer(text, lineterminator=ending, quoting=quoting).writerows([rows[30_000], *rows])
        [sheet] = sheets_of(tmp_path, text.getvalue().removesuffix(ending))
        assert [row for block in sheet.blocks() for row in zip(block.rows, *block.columns, strict=True)] == expected
