"""The functions of a formula that work on one row, and those that set a row among the others."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from functools import reduce
from typing import Any

import sqlalchemy as sa

from records.analysis import arithmetic
from records.analysis.arithmetic import Sql, aligned, as_number, as_written, computed, exact, inexact, like, whole
from records.analysis.formulas import AGGREGATES, BUCKETS, OPERATORS, WINDOWS, Call, Literal, Node
from records.analysis.times import PARTS, SPANS, Calendar
from records.dialects import is_sqlite
from records.document import MAX_SCALE, FieldType
from records.errors import InvalidError, listed, quoted
from records.schema import Field
from records.storage import TEXT, Cell, column_type
from records.values import LARGEST_INTEGER, coerce_one

# The fewest and the most arguments of each, and how it is written.
_USES = {
    **dict.fromkeys((*BUCKETS, *PARTS), (1, 1, "date")),
    **dict.fromkeys(SPANS, (2, 2, "start, end")),
    "round": (1, 2, "number, places"),
    "abs": (1, 1, "number"),
    "length": (1, 1, "text"),
    "coalesce": (2, 10, "value, otherwise"),
    "concat": (2, 10, "first, ' ', second"),
    **dict.fromkeys(("share", "rank"), (1, 6, "number, within...")),
    **dict.fromkeys(("previous", "change", "growth", "running"), (2, 7, "number, in_order_of, within...")),
}


def check_function(name: str) -> None:
    if name not in (*_USES, *AGGREGATES, *OPERATORS, "title"):
        raise InvalidError(f"There is no function {quoted(name)}. There are: {listed([*AGGREGATES, *_USES])}.")


class Functions:
    """`evaluate` gives the cell of an argument, and `ties` order the rows that a window's own order leaves level."""

    def __init__(
        self, connection: sa.Connection, now: datetime, evaluate: Callable[[Node], Cell], ties: Sequence[Sql] = ()
    ) -> None:
        self._ties = ties
        self._is_sqlite = is_sqlite(connection)
        self._now = now
        self._calendar = Calendar(connection, now)
        self._evaluate = evaluate
        self._all_add_up = True

    def call(self, call: Call) -> Cell:
        """Once for each of these objects."""
        cell = self._call(call)
        is_ratio = call.function in ("/", *WINDOWS) and call.function not in ("share", "change", "previous")
        return arithmetic.unsummable(cell) if is_ratio or not self._all_add_up else cell

    def _argument(self, node: Node) -> Cell:
        cell = self._evaluate(node)
        self._all_add_up &= cell.field.adds_up
        return cell

    def _call(self, call: Call) -> Cell:
        name = call.function
        if name in OPERATORS:
            return self._operated(name, *self._cells(call.arguments, name))
        check_function(name)
        fewest, most, use = _USES[name]
        if not fewest <= len(call.arguments) <= most:
            raise InvalidError(f"It is written {name}({use}).")
        if name == "round":
            return self._rounded(*call.arguments)
        first, *others = cells = self._cells(call.arguments, name)
        if name in BUCKETS:
            return self._calendar.bucket(name, first)
        if name in PARTS:
            return self._calendar.part(name, first)
        if name in SPANS:
            return self._calendar.between(name, *cells)
        if name in WINDOWS:
            return _windowed(name, first, others, self._ties)
        if name == "abs":
            first = as_number(first, "abs()")
            return like(first, sa.func.abs(first.stored), first.key)
        if name == "length":
            return exact(sa.cast(sa.func.length(_as_text(first, "length()").stored), sa.BigInteger), 0)
        if name == "concat":
            return joined([_as_text(each, "concat()") for each in cells])
        cells = self.unified(cells)
        return like(_widest(cells), *(sa.func.coalesce(*side) for side in _sides(cells)))

    def chosen(self, when: sa.ColumnElement[bool], branches: Sequence[Cell]) -> Cell:
        cells = self.unified(branches)
        sides = (sa.case((when, side[0]), else_=next(iter(side[1:]), None)) for side in _sides(cells))
        return like(_widest(cells), *sides)

    def unified(self, cells: Sequence[Cell]) -> list[Cell]:
        """As one type, so that they can be compared or stand in for each other."""
        fields = [each.field for each in cells]
        if all(each.is_number for each in fields):
            return aligned(cells)
        if all(each.is_time for each in fields) and len({each.type for each in fields}) > 1:
            return [self._calendar.bucket("day", each) for each in cells]
        if all(each.is_text for each in fields) or (len({each.type for each in fields}) == 1 and not fields[0].is_json):
            return list(cells)
        kinds = (f"{each.name} is {'a list' if each.is_list else each.type}" for each in fields)
        raise InvalidError(f"These values are not of one kind: {listed(kinds)}.")

    def moment(self, given: str) -> Cell:
        """Such as "today", "now", "30 days ago" or "2026-03-15"."""
        type_: FieldType = "datetime" if given == "now" or ":" in given else "date"
        field = Field(arithmetic.UNNAMED, type_, "")
        value = sa.literal(coerce_one(field, given, self._now), column_type(field))
        return computed(type_, value if self._is_sqlite else sa.cast(value, column_type(field)))

    def _cells(self, arguments: Sequence[Node], function: str) -> list[Cell]:
        """Text is a date where a date is wanted, or stands beside one."""
        texts = [
            each.value if isinstance(each, Literal) and isinstance(each.value, str) else None for each in arguments
        ]
        cells = list(map(self._argument, arguments))
        is_beside_one = function in ("-", "coalesce") and any(each.field.is_time for each in cells)
        is_dated = is_beside_one or function in (*BUCKETS, *PARTS, *SPANS)
        return [self.moment(text) if text and is_dated else cell for text, cell in zip(texts, cells, strict=True)]

    def _operated(self, operator: str, left: Cell, right: Cell) -> Cell:
        if operator == "-" and left.field.is_time and right.field.is_time:
            return self._calendar.between("days_between", right, left)
        if operator == "+" and right.field.is_time:
            left, right = right, left
        if operator in "+-" and left.field.is_time:
            if not right.field.is_number or right.field.type == "float" or right.field.scale:
                raise arithmetic.mistyped(right, "A date is moved by a whole number of days")
            return self._calendar.shifted(left, right.stored if operator == "+" else -right.stored)
        return arithmetic.calculated(operator, left, right)

    def _rounded(self, number: Node, given: Node | None = None) -> Cell:
        """Halves go away from zero, as on paper."""
        places = given.value if isinstance(given, Literal) else 0 if given is None else None
        if places not in range(MAX_SCALE + 1):
            raise InvalidError(f"round() takes from 0 to {MAX_SCALE} places, written as a number.")
        cell, scale = as_number(self._argument(number), "round()"), int(places or 0)
        if cell.field.type != "float" and cell.field.scale <= scale:
            return cell
        if cell.field.type != "float":
            return exact(self._shortened(cell.stored, 10 ** (cell.field.scale - scale)), scale)
        units = cell.stored * whole(10**scale)
        # First to fewer digits than a float has, since 1.005 is held as a little less than that.
        near = sa.func.round(sa.func.round(units if self._is_sqlite else sa.cast(units, sa.Numeric), 6))
        if not self._is_sqlite:
            return exact(sa.cast(near, sa.BigInteger), scale)
        # SQLite would cast what is too large to the largest integer. Left a float, it is refused when it is read.
        return exact(
            sa.case((sa.func.abs(units) < whole(LARGEST_INTEGER), sa.cast(near, sa.BigInteger)), else_=units), scale
        )

    def _shortened(self, units: Sql, size: int) -> Sql:
        if self._is_sqlite:
            return as_written(
                units + sa.case((units < whole(0), whole(-size // 2)), else_=whole(size // 2)), "/", whole(size)
            )
        return sa.cast(
            sa.func.round(sa.cast(units, sa.Numeric) * sa.literal_column(f"{1 / Decimal(size):f}")), sa.BigInteger
        )


def joined(texts: Sequence[Cell], gap: str = "") -> Cell:
    """An empty part adds nothing, not even the gap."""

    def side(parts: Sequence[Sql]) -> Sql:
        padded: list[Sql] = [sa.func.coalesce(sa.literal(gap).concat(each), "", type_=sa.Text) for each in parts]
        return sa.func.nullif(sa.func.substr(reduce(lambda a, b: a.concat(b), padded), len(gap) + 1), "")

    stored, key = map(side, _sides(texts))
    return computed("string", stored, key=key)


def title(parts: Sequence[Cell]) -> Cell:
    """A lone part that is not a whole number stays what it is, since its stored form is not what people read."""
    texts = [_cast(each) if each.field.type == "integer" else each for each in parts]
    return texts[0] if len(texts) == 1 else joined(texts, " ")


def _as_text(cell: Cell, purpose: str) -> Cell:
    if cell.field.is_text:
        return cell
    if cell.field.is_list or cell.field.type not in ("integer", "date"):
        raise arithmetic.mistyped(cell, f"{purpose} takes text, whole numbers and dates")
    return _cast(cell)


def _cast(cell: Cell) -> Cell:
    return computed("string", sa.type_coerce(sa.cast(cell.stored, sa.Text), TEXT))


def _sides(cells: Sequence[Cell]) -> tuple[list[Sql], list[Sql]]:
    return [each.stored for each in cells], [each.key for each in cells]


def _widest(cells: Sequence[Cell]) -> Cell:
    """The kind that holds any of them."""
    field = cells[0].field
    is_uniform = all(each.field.form == field.form for each in cells)
    scale = max(each.field.scale for each in cells)
    widest = computed(field.type, cells[0].stored, scale, field.form if is_uniform else "")
    widest = replace(widest, field=replace(widest.field, places=max(each.field.shown_places for each in cells)))
    return widest if all(each.field.adds_up for each in cells) else arithmetic.unsummable(widest)


def _windowed(name: str, cell: Cell, others: Sequence[Cell], ties: Sequence[Sql]) -> Cell:
    if unordered := next((each for each in (cell, *others) if each.field.is_json), None):
        raise arithmetic.mistyped(unordered, f"{name}() takes values that have an order")
    cell = cell if name in ("rank", "previous") else as_number(cell, f"{name}()")
    if name in ("share", "rank"):
        within = [each.key for each in others] or None
        if name == "rank":
            place = sa.func.rank().over(partition_by=within, order_by=cell.key.desc().nulls_last())
            return computed("integer", sa.case((cell.stored.is_not(None), place)), form="label")
        return _percent(cell.stored, sa.func.sum(cell.stored).over(partition_by=within))
    # A row with no place in the order has nothing before it, and comes before nothing.
    order = others[0].key
    window: dict[str, Any] = {"partition_by": [order.is_(None), *(each.key for each in others[1:])], "order_by": order}

    def placed(value: Sql) -> Sql:
        return sa.case((order.is_not(None), value))

    if name == "running":
        total = placed(sa.func.sum(cell.stored).over(**window))
        return inexact(total, cell) if cell.field.type == "float" else exact(total, cell.field.scale, cell)
    window["order_by"] = [order, *ties]
    before = like(cell, *(placed(sa.func.lag(side).over(**window)) for side in (cell.stored, cell.key)))
    if name == "previous":
        return before
    change = arithmetic.calculated("-", cell, before)
    return change if name == "change" else _percent(change.stored, sa.func.abs(before.stored))


def _percent(part: Sql, of: Sql) -> Cell:
    return computed("float", arithmetic.divided(sa.cast(part, sa.Double) * whole(100), of), 1, "percent")
