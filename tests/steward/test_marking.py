"""Each rule by which an answer is right, and what a file of questions may hold."""

import json
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from records.errors import InvalidError
from steward.evaluation.cases import Case, read_cases
from steward.evaluation.marking import is_right

ORDERED = {"ordered": True}
TIED = {"ordered": True, "tie_groups": [1, 2]}
LINE = {"question": "how many", "db": "shop", "answer": [[1]]}


@pytest.mark.parametrize(
    ("gold", "got", "extra", "right"),
    [
        ([["a"], ["b"]], [["b"], ["a"]], {}, True),
        ([["a"], ["b"]], [["a"]], {}, False),
        ([["a"]], [["a"], ["b"]], {}, False),
        ([["a"]], [], {}, False),
        ([], [], {}, True),
        ([], [["a"]], {}, False),
        ([["a", 1], ["b", 2]], [[1, "x", "a"], [2, "y", "b"]], {}, True),
        ([["a", 1], ["b", 2]], [["a", 2], ["b", 1]], {}, False),
        ([["a", 1]], [["a"]], {}, False),
        ([[1, "a"], [2, "b"]], [[2, 1, "a"], [1, 2, "b"]], {}, True),
        ([["a"], ["b"]], [["a"], ["a"], ["b"]], {}, True),
        ([["a"], ["a"]], [["a"]], {}, True),
        ([["a"], ["b"]], [["b"], ["a"]], ORDERED, False),
        ([["a"], ["b"], ["a"]], [["a"], ["a"], ["b"]], ORDERED, True),
        ([[1], [2]], [[2, 1], [1, 2]], ORDERED, True),
        ([["a"], ["b"], ["c"]], [["a"], ["c"], ["b"]], TIED, True),
        ([["a"], ["b"], ["c"]], [["b"], ["a"], ["c"]], TIED, False),
        ([["a"], ["b"], ["c"]], [[1], [3], [2]], TIED | {"alt_answers": [[[1], [2], [3]]]}, True),
        ([["a"]], [[2]], {"alt_answers": [[[1]]]}, False),
        ([["Straße"]], [["STRASSE"]], {}, True),
        ([["2014"]], [[2014]], {}, True),
        ([[2014.0]], [[Decimal("2014.00")]], {}, True),
        ([[2.666667]], [[Decimal("2.67")]], {}, True),
        ([[2.666667]], [[2.7]], {}, False),
        ([[2.6749999999999998]], [[Decimal("2.675")]], {}, True),
        ([[1234567890123456789]], [[1234567890123456788]], {}, False),
        ([["1_0"]], [[10]], {}, False),
        ([["1e+999"]], [["NaN"]], {}, False),
        ([[1, "false"]], [[True, False]], {}, True),
        ([[None]], [[0]], {}, False),
        ([[""]], [[None]], {}, True),
        ([["2026-03-09 00:00:00"]], [[date(2026, 3, 9)]], {}, True),
        ([["2026-03-09T15:30:00+01:00"]], [[datetime(2026, 3, 9, 14, 30, tzinfo=UTC)]], {}, True),
        ([["2026-03-09"]], [[datetime(2026, 3, 9, 14, 30, tzinfo=UTC)]], {}, False),
    ],
)
def test_an_answer_is_marked_by_the_rules(gold, got, extra, right):
    items = [{f"c{place}": value for place, value in enumerate(row)} for row in got]
    assert is_right(Case("q", "db", gold, **extra), items) is right


def test_a_file_may_come_from_windows_or_a_data_frame(tmp_path):
    days = ("2026-07-15", "2026-07-15 12:00:00", "2026-07-15T14:00+02:00")
    lines = [json.dumps(LINE | {"today": day, "hint": None, "id": 7}) for day in days]
    (path := tmp_path / "q.jsonl").write_text("\r\n\r\n".join(lines), encoding="utf-8-sig")
    assert read_cases(path) == [Case(**LINE, today=datetime(2026, 7, 15, 12, tzinfo=UTC))] * 3
    path.write_text(lines[0], encoding="utf-16")
    with pytest.raises(InvalidError, match="not UTF-8"):
        read_cases(path)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "truncated"),
        ("[]", "Expected `object`"),
        ({"answer": None}, "missing required field `answer`"),
        ({"answer": [1]}, r"Expected `array`, got `int` - at `\$.answer\[0\]`"),
        ({"answer": [[1], [1, 2]]}, "same number of values"),
        ({"tie_groups": [2]}, "must add up"),
        ({"before": [" "]}, "1 to 10,000 characters"),
        ({"today": "03/04/2026"}, 'today is "03/04/2026"'),
    ],
)
def test_a_bad_line_is_named_with_its_cause(tmp_path, line, cause):
    bad = line if isinstance(line, str) else json.dumps(LINE | line)
    (path := tmp_path / "q.jsonl").write_text(f"{json.dumps(LINE)}\n{bad}\n")
    with pytest.raises(InvalidError, match=f"Line 2 of q.jsonl is not a question: .*{cause}"):
        read_cases(path)
