"""Tests of a week, month, quarter or year, which take any date that a filter does, and of a weekday by its name."""

import calendar
from datetime import date, datetime
from typing import Any

import sqlalchemy as sa

from records.errors import InvalidError
from records.periods import Period, whole_unit
from records.predicates import Comparison, Predicate, days_meant, negated
from records.schema import Field

SPANNING = ("week", "month", "quarter", "year")

_LAST_MONDAY = date(9999, 12, 27)
_WEEKDAYS = {name.lower(): number for number, name in enumerate(calendar.day_name, 1)}


def tested(comparison: Comparison, op: Any, given: Any) -> Predicate:
    """A date stands for the buckets that it touches, so March is at least "2026-03-15"."""
    unit = comparison.cell.field.form
    if unit not in SPANNING or given in (None, ""):
        return comparison.test(op, weekdays(given) if unit == "weekday" else given)

    def ends(value: object) -> tuple[Any, Any]:
        span = touched(unit, value, comparison.now)
        return _bucket(unit, span.first), _bucket(unit, span.last)

    match op:
        case "ne" | "not_in":
            return negated(tested(comparison, "eq" if op == "ne" else "in", given))
        case "eq":
            return comparison.test("between", ends(given))
        case "in":
            return sa.or_(sa.false(), *(tested(comparison, "eq", each) for each in given))
        case "between":
            return comparison.test("between", (ends(given[0])[0], ends(given[1])[1]))
        case "gt" | "gte" | "lt" | "lte":
            return comparison.test(op, ends(given)[op in ("gt", "lte")])
    return comparison.test(op, given)


def touched(unit: str, given: object, now: datetime) -> Period:
    """The days of the buckets that a date or a period falls in."""
    try:
        days = days_meant(Field(f"A {unit}", "date", ""), given, now)
    except InvalidError as error:
        advice = " For the month of any year, as 3 for March, test month_number(date)." * (unit == "month")
        raise InvalidError(f"{error}{advice}") from error
    assert days is not None
    return Period(span_of(unit, days.first).first, span_of(unit, days.last).last)


def span_of(unit: str, day: date) -> Period:
    """The calendar ends on a Friday, and its last week with it."""
    if unit == "week" and day >= _LAST_MONDAY:
        return Period(_LAST_MONDAY, date.max)
    return whole_unit(unit, day)


def weekdays(given: Any) -> Any:
    """With each name of a day as its number."""
    if isinstance(given, tuple):
        return tuple(map(weekdays, given))
    return _WEEKDAYS.get(given.lower(), given) if isinstance(given, str) else given


def _bucket(unit: str, day: date) -> Any:
    named = {"year": day.year, "quarter": f"{day.year:04}-Q{(day.month + 2) // 3}", "month": day.isoformat()[:7]}
    return named[unit] if unit in named else span_of(unit, day).first
