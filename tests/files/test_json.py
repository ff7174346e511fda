import json
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from files import json_stream
from records.errors import InvalidError
from tests.files.reading import kinds, read, row_numbers, sheets_of, table

ONE, TWO = '{"id": 1234567890123456789, "price": 0.10}', '{"name": " Łódź ", "id": 2, "price": null}'
TABLE = [["id", "price", "name"], ["1234567890123456789", "0.10", ""], ["2", "", "Łódź"]]
SAVED = {
    "list.json": f"[{ONE}, {TWO}]",
    "spaced.json": f"\r\n [\r\n{ONE},\r\nnull, {{}},\r\n{TWO}\r\n]\r\n",
    "bom.json": f"[{ONE}, {TWO}]".encode("utf-8-sig"),
    "utf-16.txt": f"[{ONE}, {TWO}]".encode("utf-16"),
    "wrapped.json": f'{{"data": [{ONE}, {TWO}]}}',
    "deep.json": f'{{"response": {{"items": [{ONE}, {TWO}]}}}}',
    "lines.jsonl": f"{ONE}\n\n{TWO}",
    "lines.json": f"{ONE}\n{TWO}\n",
    "list.jsonl": f"[{ONE}, {TWO}]",
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_table(tmp_path, name):
    [sheet] = sheets_of(tmp_path, SAVED[name], name)
    assert (sheet.title, table(sheet), sheet.notes) == (name.partition(".")[0], TABLE, ())


def test_each_list_is_a_sheet_and_what_is_not_read_is_named(tmp_path):
    content = '{"page": 1, "customers": [{"id": 1}], "returns": [], "orders": [{"n": 5}, {"n": 6}]}'
    customers, returns, orders = sheets_of(tmp_path, content, "shop.json")
    assert (customers.title, table(customers)) == ("customers", [["id"], ["1"]])
    assert (orders.name, table(orders)) == ('shop.json, list "orders"', [["n"], ["5"], ["6"]])
    assert returns.left_out == "it is empty"
    assert 'and not "page"' in customers.notes[0]


def test_a_lone_object_is_one_row_and_its_cells_keep_their_kinds(tmp_path):
    content = '{"n": 1e3, "s": "007", "b": true, "tags": ["a", "é"], "o": {"x": [0.10]}, "none": [], "z": null}'
    [sheet] = sheets_of(tmp_path, content, "one.json")
    assert table(sheet)[1] == ["1e3", "007", "true", '["a","é"]', '{"x":[0.10]}', "[]", ""]
    assert list(kinds(sheet).values()) == [{"number"}, {"text"}, {"boolean"}, {"words"}, {"json"}, {"words"}, set()]


def test_lines_that_hold_lists_are_rows_numbered_by_line(tmp_path):
    [sheet] = sheets_of(tmp_path, '{"lines": [{"n": 1}]}\n\n{"lines": [{"n": 2}]}\n', "orders.json")
    assert (table(sheet), row_numbers(sheet)) == ([["lines"], ['[{"n":1}]'], ['[{"n":2}]']], [1, 3])


REFUSED = {
    "is empty": " \n",
    "has no records": "[]",
    "s.json has no records": '{"data": [], "count": 0}',
    'line 3: this is not valid JSON: expecting value at "oops}"': '{"a": 1}\n{"a": 2}\n{"a": oops}\n',
    "line 3: .* in the value that begins on line 2": '{"a": 1}\n{"a": 2\n{"a": 3}\n',
    "line 2: .* the file ends too early": '[{"a": 1},\n{"a": "b',
    "line 1: .* the file ends too early": '[{"a": 1}',
    'a comma stands before "]"': '[{"a": 1},]',
    "more after the end": '[{"a": 1}] x',
    "line 1: this is not valid JSON: expecting value": "id,name\n1,Anna\n",
    'line 2: an object has the key "a" twice': '[{"a": 1},\n{"a": 1, "a": 2}]',
    'the key "data" twice': '{"data": [{"a": 1}], "data": [{"a": 2}]}',
    "line 2: NaN is not a number": '{"a": 1}\n{"a": NaN}',
    'line 1: "5" is not an object': "[5]",
    "nested deeper than the limit": '[{"a": ' + "[" * 60 + "]" * 60 + "}]",
    "deeper than the limit of 50": '[{"a": ' + "[" * 100_000,
    "u0000 is not a character": '[{"a": "\\u0000"}]',
    "ud83d is not a character": '[{"a": ["\\ud83d"]}]',
    "more than 500 keys": json.dumps([{f"k{n}": 1} for n in range(501)]),
    "a record is longer than the limit": '[{"a": "' + "x" * 5_000_001 + '"}]',
    "not text in UTF-8": '[{"a": "é"}]'.encode("cp1252"),
}


@pytest.mark.parametrize("message", REFUSED)
def test_json_that_cannot_be_read_is_refused_with_the_cause(tmp_path, message):
    with pytest.raises(InvalidError, match=message):
        read(tmp_path, REFUSED[message], "things.json")


text = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=30)
values = st.lists(text | st.booleans() | st.none() | st.integers() | st.floats(allow_nan=False, allow_infinity=False))


@given(st.lists(values, min_size=1, max_size=4), st.integers(1, 40), st.sampled_from([None, 4]))
def test_a_value_may_be_cut_anywhere_by_the_end_of_a_chunk(tmp_path, lists, chunk, indent):
    content = json.dumps({"count": -1.25e-30, "rows": [{"v": each} for each in lists]}, indent=indent)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_stream, "_CHUNK", chunk)
        assert [json.loads(cell) for [cell] in read(tmp_path, content, "a.json")[1:]] == lists


def test_a_long_list_is_never_in_memory_at_once(tmp_path):
    content = json.dumps({"rows": [{"n": n, "text": "x" * 2000} for n in range(10_000)]}).encode()
    sheets_of(tmp_path, '[{"a": 1}]', "first.json")
    tracemalloc.start()
    try:
        [sheet] = sheets_of(tmp_path, content, "a.json")
        assert row_numbers(sheet) == list(range(1, 10_001))
        assert tracemalloc.get_traced_memory()[1] < len(content) / 4
    finally:
        tracemalloc.stop()
