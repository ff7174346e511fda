"""Whether the rows that came back are the known answer."""

import re
from collections.abc import Hashable, Iterator, Sequence
from datetime import UTC, datetime
from decimal import ROUND_HALF_UP, Decimal
from itertools import accumulate
from typing import Any

from agent.events import ToolFinished
from agent.tools.loading import LOAD
from records.schema import Record
from steward.evaluation.cases import Case, Rows

Row = tuple[Hashable, ...]

_FEW_COLUMNS = 3
_CENT = Decimal("0.01")
# What floating point adds to a sum, which must not decide which way a half is rounded.
_NOISE = Decimal("1e-9")
_NUMBER = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-][0-9]{1,3})?")
_TRUTHS = {"true": "1", "false": "0"}


def answer_in(finished: Sequence[ToolFinished]) -> tuple[list[Record] | None, str]:
    """The items of a turn's last successful call that has any to give, and how that call reads."""
    for each in reversed(finished):
        result = each.result
        if result["success"] and "items" in result and each.call.name != LOAD:
            # A search that only counts fetches no row. What its user sees is the total.
            is_count = result["operation"] == "search" and each.call.arguments.get("limit") in (0, "0")
            reading = result.get("reading") or result.get("summary", "")
            return (
                ([{"count": result["total"]}], f"the number of {reading}") if is_count else (result["items"], reading)
            )
    return None, ""


def is_right(case: Case, items: Sequence[Record]) -> bool:
    """Some choice of the items' columns must give an accepted answer's set of rows, in order if the case is ordered."""
    columns = [[_plain(item.get(name)) for item in items] for name in (items[0] if items else ())]
    return any(_gives(case, answer, columns) for answer in (case.answer, *case.alt_answers))


def closest_columns(case: Case, items: Sequence[Record]) -> list[str]:
    """For a person to compare: the items' columns that are most like the answer's, in the items' order."""
    held = {name: {_plain(item.get(name)) for item in items} for name in (items[0] if items else ())}
    chosen: set[str] = set()
    for column in zip(*case.answer, strict=True):
        wanted = set(map(_plain, column))
        likeness = {name: (len(held[name] & wanted), "uuid" not in name) for name in held if name not in chosen}
        chosen.add(max(likeness, key=likeness.__getitem__, default=""))
    return [name for name in held if name in chosen or len(held) <= _FEW_COLUMNS or not case.answer]


def _gives(case: Case, answer: Rows, columns: list[list[Hashable]]) -> bool:
    gold = [tuple(map(_plain, row)) for row in answer]
    if not (gold and columns):
        return not (gold or columns)
    choices = _choices(gold, columns, [()] * len(columns[0]))
    return any(not case.ordered or _in_order(gold, case.tie_groups, rows) for rows in choices)


def _choices(gold: list[Row], columns: list[list[Hashable]], rows: list[Row]) -> Iterator[list[Row]]:
    """Each way to add columns to `rows` until they are the gold's set."""
    width = len(rows[0]) + 1
    if width > len(gold[0]):
        yield rows
        return
    wanted = {row[:width] for row in gold}
    for column in dict.fromkeys(map(tuple, columns)):
        if set(wider := [(*row, value) for row, value in zip(rows, column, strict=True)]) == wanted:
            yield from _choices(gold, columns, wider)


def _in_order(gold: list[Row], ties: list[int], rows: list[Row]) -> bool:
    """A repeated row counts where it first stands."""
    ends = list(accumulate(ties)) if sum(ties) == len(gold) else range(1, len(gold) + 1)
    runs = (run for run, (start, end) in enumerate(zip([0, *ends], ends, strict=False)) for _ in range(start, end))
    run_of = dict(reversed(list(zip(gold, runs, strict=True))))
    places = [run_of[row] for row in dict.fromkeys(rows)]
    return places == sorted(places)


def _plain(value: Any) -> Hashable:
    """Text without case, a number to two decimals, and a time without the form that it was written in."""
    text = "" if value is None else str(value).strip().casefold()
    text = _TRUTHS.get(text, text)
    if _NUMBER.fullmatch(text):
        number = Decimal(text)
        # Past this size a float has no cents, while a long id must keep every digit.
        return number.quantize(_NOISE).quantize(_CENT, ROUND_HALF_UP) if abs(number) < 10**15 else number
    try:
        moment = datetime.fromisoformat(text.upper())
        return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return text
