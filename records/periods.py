"""Dates as people give them ("2026-03", "last month"), resolved to whole days when a query runs."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

SPELLINGS = (
    "2026-03-15, 2026-03, 2026-Q1, 2026, today, yesterday, tomorrow, this/last/next week/month/quarter/year, "
    "last 30 days, next 2 weeks, 90 days ago, in 3 months"
)

_UNIT = "(day|week|month|quarter|year)s?"
_CALENDAR = re.compile(r"([0-9]{4})(?:-([0-9]{2})(?:-([0-9]{2}))?|-q([1-4]))?")
_NEIGHBOUR = re.compile(rf"(this|last|next) {_UNIT}")
_WINDOW = re.compile(rf"(last|next) ([0-9]{{1,5}}) {_UNIT}")
_OFFSET = re.compile(rf"(in )?([0-9]{{1,5}}) {_UNIT}( ago)?")
_NAMED_DAYS = {"today": "this day", "yesterday": "last day", "tomorrow": "next day"}
_DIRECTIONS = {"last": -1, "this": 0, "next": 1}
_LENGTHS = {
    "day": relativedelta(days=1),
    "week": relativedelta(days=7),
    "month": relativedelta(months=1),
    "quarter": relativedelta(months=3),
    "year": relativedelta(months=12),
}


@dataclass(frozen=True)
class Period:
    """Both ends are included."""

    first: date
    last: date


def period(text: str, today: date) -> Period | None:
    """None if the text is not one of `SPELLINGS`, or names days that do not exist. Weeks start on Monday."""
    words = " ".join(text.lower().replace("_", " ").split())
    try:
        return _resolve(_NAMED_DAYS.get(words, words), today)
    except (ValueError, OverflowError):
        return None


def _resolve(words: str, today: date) -> Period | None:
    if match := _CALENDAR.fullmatch(words):
        year, month, day, quarter = match.groups()
        if quarter:
            return whole_unit("quarter", date(int(year), int(quarter) * 3, 1))
        unit = "day" if day else "month" if month else "year"
        return whole_unit(unit, date(int(year), int(month or 1), int(day or 1)))
    if match := _NEIGHBOUR.fullmatch(words):
        direction, unit = match.groups()
        return whole_unit(unit, today + _LENGTHS[unit] * _DIRECTIONS[direction])
    if match := _WINDOW.fullmatch(words):
        direction, count, unit = match.groups()
        return Period(*sorted((today, today + _LENGTHS[unit] * (int(count) * _DIRECTIONS[direction]))))
    if (match := _OFFSET.fullmatch(words)) and bool(match[1]) != bool(match[4]):
        return whole_unit("day", today + _LENGTHS[match[3]] * (int(match[2]) * (1 if match[1] else -1)))
    return None


def whole_unit(unit: str, day: date) -> Period:
    first = {
        "day": day,
        "week": day - timedelta(days=day.weekday()),
        "month": day.replace(day=1),
        "quarter": day.replace(month=day.month - (day.month - 1) % 3, day=1),
        "year": day.replace(month=1, day=1),
    }[unit]
    if unit in ("day", "week"):
        return Period(first, first + (_LENGTHS[unit] - relativedelta(days=1)))
    # By way of its last month, since the day after the year 9999 does not exist.
    return Period(first, first + (_LENGTHS[unit] - _LENGTHS["month"]) + relativedelta(day=31))
