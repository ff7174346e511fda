"""Dates and times in SQL, as the clock and calendar of the caller's zone show them."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from records.analysis.arithmetic import Sql, as_written, computed, divided, inexact, mistyped, whole
from records.dialects import define_function, is_sqlite
from records.schema import Form
from records.storage import TEXT, Cell

PARTS = ("weekday", "month_number", "day_number", "hour")
SPANS = {"minutes_between": 60, "hours_between": 3600, "days_between": 0, "months_between": 0, "years_between": 0}

# SQLite knows no zones. For these years around today the changes of offset are spelled out in the statement,
# since a Python function would take the interpreter's lock for every row.
_YEARS_BACK, _YEARS_AHEAD = 12, 3
_POSITIONS = {"year": (1, 4), "month": (6, 2), "day": (9, 2), "hour": (12, 2)}

Change = tuple[datetime, int]


class Calendar:
    def __init__(self, connection: sa.Connection, now: datetime) -> None:
        self._is_sqlite = is_sqlite(connection)
        self._now = now

    def bucket(self, unit: str, cell: Cell) -> Cell:
        local = self._local(cell, f"{unit}()")
        if unit == "year":
            return computed("integer", self._part("year", local), form="year")
        if unit == "month":
            return computed("string", self._start(local, "YYYY-MM"), form="month")
        if unit == "quarter":
            quarter = sa.cast(as_written(self._part("month", local) + whole(2), "/", whole(3)), sa.Text)
            shown, folded = (self._start(local, "YYYY").concat(each).concat(quarter) for each in ("-Q", "-q"))
            return computed("string", shown, form="quarter", key=folded)
        form: Form = "day" if unit == "day" else "week"
        if self._is_sqlite:
            day = sa.func.substr(local, 1, 10)
            return computed("date", day if unit == "day" else sa.func.date(day, "-6 days", "weekday 1"), form=form)
        return computed("date", sa.cast(sa.func.date_trunc(unit, local), sa.Date), form=form)

    def part(self, name: str, cell: Cell) -> Cell:
        if name == "hour" and cell.field.is_dated and cell.field.type != "datetime":
            raise mistyped(cell, "hour() takes a date with a time")
        local = self._local(cell, f"{name}()")
        if name == "weekday":
            return computed("integer", (self._part("dow", local) + whole(6)) % whole(7) + whole(1), form="weekday")
        return computed("integer", self._part(name.removesuffix("_number"), local), form="label")

    def between(self, function: str, start: Cell, end: Cell) -> Cell:
        """Hours and minutes are time that passed. Days, whole months and whole years go by the calendar."""
        if seconds := SPANS[function]:
            if mistaken := next((each for each in (start, end) if each.field.type != "datetime"), None):
                raise mistyped(mistaken, f"{function}() takes dates with times")
            return inexact(divided(self._seconds(start.stored, end.stored), whole(seconds)))
        first, last = (self.bucket("day", each).stored for each in (start, end))
        if function == "days_between":
            days = (
                sa.func.julianday(last) - sa.func.julianday(first) if self._is_sqlite else as_written(last, "-", first)
            )
            return computed("integer", sa.cast(days, sa.BigInteger))
        # With 32 days to every month, whole months are a division that cuts off the rest.
        size = whole(32 if function == "months_between" else 12 * 32)
        return computed("integer", as_written(self._ordinal(last) - self._ordinal(first), "/", size))

    def shifted(self, cell: Cell, days: Sql) -> Cell:
        """Empty where it would leave the calendar."""
        day = self.bucket("day", cell).stored
        if self._is_sqlite:
            number = sa.func.julianday(day) + days
            return computed("date", sa.case((number >= sa.func.julianday(str(date.min)), sa.func.date(number))))
        first = sa.cast(sa.literal(date.min), sa.Date)
        is_within = (as_written(day, "-", first) + days).between(whole(0), whole((date.max - date.min).days))
        return computed("date", sa.case((is_within, as_written(day, "+", sa.cast(days, sa.Integer)))))

    def _ordinal(self, day: Sql) -> Sql:
        year, month, number = (self._part(each, day) for each in ("year", "month", "day"))
        return (year * whole(12) + month) * whole(32) + number

    def _seconds(self, start: Sql, end: Sql) -> Sql:
        if self._is_sqlite:
            return sa.func.round((sa.func.julianday(end) - sa.func.julianday(start)) * whole(86_400), 3)
        return sa.extract("epoch", as_written(end, "-", start))

    def _start(self, local: Sql, pattern: str) -> Sql:
        text = sa.func.substr(local, 1, len(pattern)) if self._is_sqlite else sa.func.to_char(local, pattern)
        return sa.type_coerce(text, TEXT)

    def _part(self, name: str, local: Sql) -> Sql:
        if not self._is_sqlite:
            return sa.cast(sa.extract(name, local), sa.BigInteger)
        digits = sa.func.substr(local, *_POSITIONS[name]) if name in _POSITIONS else sa.func.strftime("%w", local)
        return sa.cast(digits, sa.BigInteger)

    def _as_written(self, text: Sql) -> Sql:
        """The day that a text begins with, in no zone. Empty for any other text."""
        if self._is_sqlite:
            is_day = text.op("GLOB")("[12][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9]*")
            return sa.case((is_day, sa.func.date(sa.func.substr(text, 1, 10), "+0 days")))
        year, month, day = (
            sa.cast(sa.func.substr(text, *_POSITIONS[each]), sa.Integer) for each in ("year", "month", "day")
        )
        is_day = text.op("~")("^[12][0-9]{3}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])")
        return sa.case((is_day, sa.cast(as_written(sa.func.make_date(year, month, 1), "+", day - 1), sa.DateTime)))

    def _local(self, cell: Cell, purpose: str) -> Sql:
        if not cell.field.is_dated:
            raise mistyped(cell, f"{purpose} takes a date")
        if not cell.field.is_time:
            return self._as_written(cell.stored)
        zone = str(self._now.tzinfo)
        if cell.field.type == "date":
            return cell.stored if self._is_sqlite else sa.cast(cell.stored, sa.DateTime)
        if zone == "UTC":
            return cell.stored
        if not self._is_sqlite:
            # Some names, such as CET, are also abbreviations there, which have no summer time.
            return sa.func.timezone(zone if "/" in zone else f":{zone}", sa.func.timezone("UTC", cell.stored))
        # Without its fraction, which SQLite would round, and so move 23:59:59.9999 to the next day.
        instant, changes = sa.func.substr(cell.stored, 1, 19), _changes(ZoneInfo(zone), self._now.year)
        elsewhere = sa.func.utc_offset(zone, instant)
        is_near = cell.stored.between(changes[0][0], changes[-1][0] - timedelta(microseconds=1))
        return sa.func.datetime(instant, sa.case((is_near, _offset(cell.stored, changes[:-1])), else_=elsewhere))


def prepare(connection: sa.Connection) -> None:
    """Before a statement that a `Calendar` had a part in is run."""
    if is_sqlite(connection):
        define_function(connection, "utc_offset", _offset_at)


def _offset(instant: Sql, changes: Sequence[Change]) -> Sql:
    """A search by halves."""
    if len(changes) == 1:
        return sa.literal(_modifier(changes[0][1]))
    middle = len(changes) // 2
    earlier, later = _offset(instant, changes[:middle]), _offset(instant, changes[middle:])
    return sa.case((instant < changes[middle][0], earlier), else_=later)


@lru_cache(maxsize=256)
def _changes(zone: tzinfo, year: int) -> list[Change]:
    """Each instant from which an offset holds, in seconds. The last only marks the end."""
    moment, end = (datetime(year + years, 1, 1, tzinfo=UTC) for years in (-_YEARS_BACK, _YEARS_AHEAD))
    changes = [(moment, _seconds_ahead(zone, moment))]
    step = timedelta(days=1)
    while moment < end:
        if _seconds_ahead(zone, moment + step) == changes[-1][1]:
            moment += step
        elif step == timedelta(days=1):
            step = timedelta(minutes=1)
        else:
            moment, step = moment + step, timedelta(days=1)
            changes.append((moment, _seconds_ahead(zone, moment)))
    return [*changes, (moment, 0)]


def _seconds_ahead(zone: tzinfo, moment: datetime) -> int:
    return int((moment.astimezone(zone).utcoffset() or timedelta()).total_seconds())


def _modifier(seconds: int) -> str:
    return f"{seconds:+d} seconds"


def _offset_at(zone: str, instant: str | None) -> str | None:
    return instant and _modifier(_seconds_ahead(ZoneInfo(zone), datetime.fromisoformat(f"{instant}Z")))
