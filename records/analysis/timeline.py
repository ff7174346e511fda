"""The days that stand for every bucket of a period, for the groups that have no rows."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date, datetime, timedelta
from typing import Any

from records.analysis.buckets import span_of, touched
from records.analysis.formulas import Call, parse
from records.errors import LimitError
from records.periods import Period
from records.query import Condition, Filter, Group, Other, Query, conditions_in

MAX_BUCKETS = 5000

_ONE = timedelta(days=1)
_DATED = ("eq", "ne", "in", "not_in", "between", "gt", "gte", "lt", "lte")

# The first and the last day that a filter allows, where it sets one.
Bounds = tuple[date | None, date | None]


class Timeline:
    """`tests` are conditions on one date or on its buckets, which must all hold."""

    def __init__(self, now: datetime, tests: Sequence[Filter]) -> None:
        self._now = now
        self._tests = Group("and", tuple(tests))

    def days(self, unit: str, found: Sequence[Any], units: Collection[str]) -> list[date]:
        """From the first `unit` that was `found` to the last, or over the period asked for, short of the future.

        A day is listed where a bucket of any of the `units` begins, and where a test may change its mind.
        """
        today = self._now.date()
        spans = [touched(unit, f"{each:04}" if unit == "year" else each, self._now) for each in found if each]
        start, stop = self._bounds(self._tests)
        firsts = [each.first for each in spans] + [start] * bool(start)
        lasts = [max(each.first, min(each.last, today)) for each in spans]
        if start or stop:
            lasts.append(stop if start and stop and start > today else min(stop or today, today))
        first, last = min(filter(None, firsts), default=None), max(lasts, default=None)
        if first is None or last is None:
            return []
        days = {day for each in units for day in _beginnings(each, first, last)}
        for span in (span for test in conditions_in(self._tests) for span in self._spans(test)):
            days |= {day for day in (span.first, _after(span.last)) if first <= day <= last}
        return sorted(days)

    def _bounds(self, filter_: Filter) -> Bounds:
        if isinstance(filter_, Condition):
            spans, op = list(self._spans(filter_)), filter_.op
            if not spans or op in ("ne", "not_in"):
                return None, None
            first, last = min(each.first for each in spans), max(each.last for each in spans)
            ends: dict[str, Bounds] = {
                "gt": (_after(last), None),
                "gte": (first, None),
                "lt": (None, max(first, date.min + _ONE) - _ONE),
                "lte": (None, last),
            }
            return ends.get(op, (first, last))
        if filter_.op == "not" or not filter_.conditions:
            return None, None
        starts, stops = zip(*map(self._bounds, filter_.conditions), strict=True)
        if filter_.op == "or":
            return min(starts) if all(starts) else None, max(stops) if all(stops) else None
        return max(filter(None, starts), default=None), min(filter(None, stops), default=None)

    def _spans(self, test: Condition) -> Iterator[Period]:
        if test.op in _DATED and not isinstance(test.value, Query | Other):
            unit = node.function if isinstance(node := parse(test.path), Call) else "day"
            for value in test.value if isinstance(test.value, tuple | list) else (test.value,):
                if value not in (None, ""):
                    yield touched(unit, value, self._now)


def _after(day: date) -> date:
    return min(day, date.max - _ONE) + _ONE


def _beginnings(unit: str, day: date, last: date) -> Iterator[date]:
    for _ in range(MAX_BUCKETS + 1):
        if day > last:
            return
        yield day
        if (end := span_of(unit, day).last) == date.max:
            return
        day = end + _ONE
    raise LimitError(f"Empty groups are added for at most {MAX_BUCKETS:,} {unit}s. Narrow the dates.")
