"""The fourteen operators, in SQL."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time
from decimal import ROUND_CEILING, ROUND_FLOOR
from typing import Any, cast

import sqlalchemy as sa

from records import values
from records.dialects import is_sqlite, matches, one_of, within_any
from records.errors import InvalidError, LimitError, listed, quoted
from records.names import fold
from records.periods import SPELLINGS, Period, period
from records.query import OPERATORS, Operator, Quantifier
from records.schema import Field
from records.storage import Cell, key_value, member_key

LONGEST_PATTERN = 10_000

Predicate = sa.ColumnElement[bool]

_TEXT_ONLY = ("contains", "starts_with", "ends_with", "regex")
_TRUTH = Field("exists", "boolean", "Exists")


def operators_for(field: Field) -> tuple[Operator, ...]:
    if field.type == "json":
        return ("exists",)
    if field.is_list:
        return ("contains", "eq", "ne", "exists")
    if field.type == "boolean":
        return ("eq", "ne", "in", "not_in", "exists")
    return OPERATORS if field.is_text else tuple(op for op in OPERATORS if op not in _TEXT_ONLY)


def is_true(given: object, now: datetime) -> bool:
    return bool(values.coerce_one(_TRUTH, given, now))


def negated(predicate: Predicate) -> Predicate:
    """SQL's own NOT would drop the rows in which the field is empty."""
    return sa.Grouping(predicate).is_not(sa.true())


def days_meant(field: Field, given: object, now: datetime) -> Period | None:
    """The whole days that a value in a filter stands for; None where it is one instant."""
    if type(given) is date:
        return Period(given, given)
    if isinstance(given, str | int) and (days := period(str(given), now.date())):
        return days
    try:
        moment = values.instant(field, given, now)
    except InvalidError as error:
        raise InvalidError(f"{quoted(given)} is not a date. {field.name} takes one such as: {SPELLINGS}.") from error
    return Period(moment.date(), moment.date()) if field.type == "date" else None


@dataclass(frozen=True)
class Comparison:
    """Builds the tests of one cell. `distinct_values` selects what the cell can hold for this caller."""

    connection: sa.Connection
    cell: Cell
    now: datetime
    distinct_values: Callable[[], sa.Select[Any]]

    def test(self, op: Operator | Quantifier, given: Any) -> Predicate:
        field, key = self.cell.field, self.cell.key
        if op in ("eq", "ne") and given in (None, ""):
            return self.test("exists", op == "ne")
        if op not in operators_for(field):
            kind = "a list" if field.is_list else f"of type {field.type}"
            raise InvalidError(f"{field.name} is {kind}, so its operators are: {listed(operators_for(field))}.")
        match op:
            case "exists":
                return self.cell.stored.is_not(None) if is_true(given, self.now) else self.cell.stored.is_(None)
            case "ne" | "not_in":
                return negated(self.test("eq" if op == "ne" else "in", given))
            case "eq" | "contains" if field.is_list:
                return key.contains(self._short(member_key(values.coerce_one(field, given, self.now))), autoescape=True)
            case "eq" | "in":
                return self._among([given] if op == "eq" else given)
            case "between":
                # PostgreSQL's BETWEEN does not take the collation that text is sent with.
                return sa.and_(self.test("gte", given[0]), self.test("lte", given[1]))
            case "gt" | "lte":
                highest = self._bounds(given)[1]
                return cast(Predicate, key > highest if op == "gt" else key <= highest)
            case "gte" | "lt":
                lowest = self._bounds(given)[0]
                return cast(Predicate, key >= lowest if op == "gte" else key < lowest)
            case "regex":
                pattern = self._short(values.text(field, given))
                return matches(self.connection, self.cell.stored, pattern, self.distinct_values)
            case _:
                # SQLite's LIKE ignores the case of ASCII letters by itself.
                key = self.cell.rough if self.cell.rough is not None and is_sqlite(self.connection) else key
                like = key.contains if op == "contains" else key.startswith if op == "starts_with" else key.endswith
                return like(self._short(fold(values.text(field, given))), autoescape=True)

    def _among(self, members: Sequence[Any]) -> Predicate:
        field, key = self.cell.field, self.cell.key
        present = [each for each in members if each not in (None, "")]
        if field.values:
            present = [values.coerce_one(field, each, self.now) for each in present]
        bounds = dict.fromkeys(self._bounds(each) for each in present)
        # Of two spans with one start, the longer comes last and is kept.
        spans = dict(sorted((low, high) for low, high in bounds if low < high))
        points = [low for low, high in bounds if low == high]
        tests = [key == points[0]] if len(points) == 1 else [one_of(self.connection, key, points)] if points else []
        if spans:
            tests.append(within_any(self.connection, key, spans))
        if len(present) < len(members):
            tests.append(self.cell.stored.is_(None))
        return sa.or_(sa.false(), *tests)

    def _bounds(self, given: object) -> tuple[Any, Any]:
        """The lowest and highest key that equal the value. The first is the greater where none can."""
        field = self.cell.field
        if field.type in ("integer", "decimal"):
            units = values.number(field, given).scaleb(field.scale, values.EXACT)
            if units.copy_abs() > values.LARGEST_INTEGER:
                raise InvalidError(f"{quoted(given)} is larger than anything that {field.name} can hold.")
            return int(units.to_integral_value(ROUND_CEILING)), int(units.to_integral_value(ROUND_FLOOR))
        if field.is_time and (days := days_meant(field, given, self.now)):
            if field.type == "date":
                return days.first, days.last
            zone = self.now.tzinfo
            # Where clocks go back at midnight, the day's last hour comes twice.
            end = datetime.combine(days.last, time.max.replace(fold=1), zone)
            return _in_utc(datetime.combine(days.first, time.min, zone)), _in_utc(end)
        if field.is_time:
            key = _in_utc(values.instant(field, given, self.now))
        else:
            key = key_value(field, values.coerce_one(replace(field, values=(), unique=False), given, self.now))
        return key, key

    def _short(self, pattern: str) -> str:
        if len(pattern) > LONGEST_PATTERN:
            raise LimitError(f"Text to search for may be at most {LONGEST_PATTERN:,} characters long.")
        return pattern


def _in_utc(moment: datetime) -> datetime:
    try:
        return moment.astimezone(UTC)
    except OverflowError:
        # Nothing is stored this near the calendar's ends, so the end itself compares the same.
        return datetime.min.replace(tzinfo=UTC) if moment.year == 1 else datetime.max.replace(tzinfo=UTC)
