"""Time along a chart's axis: where a value falls, which periods lie between two, and where to put the marks."""

import math
from datetime import date, datetime
from typing import Any

from records.names import snake_case
from records.schema import Field
from records.wording import show

_MOST_TICKS = 7
_MINUTES_A_DAY = 1440
_MINUTE_STEPS = (1, 5, 15, 30, 60, 180, 360, 720, 1440, 2 * 1440, 7 * 1440, 14 * 1440)
_MONTH_STEPS = (1, 2, 3, 6, *(12 * years for years in (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000)))


def is_time(field: Field) -> bool:
    return field.is_time or field.form in ("month", "quarter") or _is_year(field)


def is_ordered(field: Field) -> bool:
    """Whether its values have an order of their own, whatever the query's sort."""
    return is_time(field) or field.form == "weekday"


def is_continuous(field: Field) -> bool:
    """Whether a line places its values by their distance apart, and not one to a step."""
    return (field.is_time and field.form != "week") or field.is_quantity


def place(field: Field, value: Any) -> float:
    """In days, by the reader's clock."""
    if isinstance(value, datetime):
        return value.toordinal() + (value.hour * 3600 + value.minute * 60 + value.second) / 86_400
    if isinstance(value, date):
        return value.toordinal()
    if _is_year(field):
        return (int(value) - 1) * 365.2425 + 1
    return _first_day(_month(field, value)).toordinal()


def periods(field: Field, first: Any, last: Any, most: int) -> list[Any]:
    """Every period from one to the other. None where there are more than `most`, or the values are not periods."""
    if field.type == "date":
        days = range(first.toordinal(), last.toordinal() + 1, 7 if field.form == "week" else 1)
        return list(map(date.fromordinal, days)) if field.form and len(days) <= most else []
    if _is_year(field):
        return list(map(type(first), range(int(first), int(last) + 1))) if int(last) - int(first) < most else []
    if field.form not in ("month", "quarter"):
        return []
    months = range(_month(field, first), _month(field, last) + 1, 3 if field.form == "quarter" else 1)
    if len(months) > most:
        return []
    if field.form == "quarter":
        return [f"{month // 12:04}-Q{month % 12 // 3 + 1}" for month in months]
    return [f"{month // 12:04}-{month % 12 + 1:02}" for month in months]


def ticks(first: float, last: float, now: datetime) -> tuple[tuple[float, str], ...]:
    """A few round times between two places, with their words."""
    first, last = (min(max(each, 1), date.max.toordinal()) for each in (first, last))
    span = last - first
    if span > 14 * _MOST_TICKS:
        step = next(each for each in _MONTH_STEPS if span / (each * 30.4) <= _MOST_TICKS)
        start, end = (_month_of(date.fromordinal(int(each))) for each in (first, last))
        days = [_first_day(month) for month in range(start, end + 1) if month % step == 0]
        return tuple(
            (day.toordinal(), str(day.year) if step >= 12 else f"{day:%b} {day.year}")
            for day in days
            if day.toordinal() >= first
        )
    is_daily = first % 1 == last % 1 == 0
    steps = (each for each in _MINUTE_STEPS if each >= _MINUTES_A_DAY or not is_daily)
    step = next(each for each in steps if span * _MINUTES_A_DAY / each <= _MOST_TICKS)
    start, end = math.ceil(first * _MINUTES_A_DAY / step), math.floor(last * _MINUTES_A_DAY / step)
    minutes = [each * step for each in range(start, end + 1)] or [round(first * _MINUTES_A_DAY)]
    return tuple((minute / _MINUTES_A_DAY, _tick_words(minute, step, now)) for minute in minutes)


def _tick_words(minute: int, step: int, now: datetime) -> str:
    day = date.fromordinal(minute // _MINUTES_A_DAY)
    if step >= _MINUTES_A_DAY:
        return show(Field("day", "date", ""), day, now)
    return f"{day.day} {day:%b}, {minute // 60 % 24:02}:{minute % 60:02}"


def _is_year(field: Field) -> bool:
    is_named = field.type == "integer" and field.is_number and snake_case(field.name).rpartition("_")[2] == "year"
    return field.form == "year" or (is_named and not field.form)


def _month(field: Field, value: str) -> int:
    """Months since the year 0, of "2026-03" or "2026-Q1"."""
    year, _, part = value.partition("-")
    return int(year) * 12 + ((int(part[1:]) - 1) * 3 if field.form == "quarter" else int(part) - 1)


def _month_of(day: date) -> int:
    return day.year * 12 + day.month - 1


def _first_day(month: int) -> date:
    return date(month // 12, month % 12 + 1, 1)
