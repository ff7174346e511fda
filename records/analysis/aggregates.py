"""Count, sum, average, minimum and maximum, each as parts that can be combined again.

So the sums of a customer's orders add up to a region's, and rows can be grouped by a key before it is joined.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from records.analysis.arithmetic import (
    Sql,
    as_number,
    computed,
    divided,
    exact,
    inexact,
    like,
    mistyped,
    unsummable,
    whole,
)
from records.dialects import is_sqlite
from records.storage import TEXT, Cell

Folding = Literal["count", "count_distinct", "sum", "min", "max"]

_AGAIN: dict[Folding, Folding] = {"count": "sum", "count_distinct": "max"}
# A float is summed as whole ten-thousandths and what is left over, so money that is kept in floats adds up exactly.
_FLOAT_UNITS = 10_000
# Joins a text's folded form to the text, and sorts before anything in either.
_JOINT = "\x01"


@dataclass(frozen=True)
class Part:
    """`value` is of one row. With none, rows are counted."""

    folding: Folding
    value: Sql | None

    def folded(self, value: Sql | None) -> Sql:
        if value is None:
            return sa.func.count()
        if self.folding == "count_distinct":
            return sa.func.count(sa.distinct(value))
        return sa.Function(self.folding, value, type_=None if self.folding == "count" else value.type)

    def again(self, folded: Sql) -> "Part":
        """Over what several groups came to. Distinct counts cannot be added, so there must be only one."""
        return Part(_AGAIN.get(self.folding, self.folding), folded)


@dataclass(frozen=True)
class Aggregate:
    parts: tuple[Part, ...]
    # From what each part came to.
    finish: Callable[[Sequence[Sql]], Cell]

    @property
    def is_distinct(self) -> bool:
        return any(part.folding == "count_distinct" for part in self.parts)

    def only(self, where: sa.ColumnElement[bool] | None) -> "Aggregate":
        if where is None:
            return self
        values = (sa.case((where, whole(1) if part.value is None else part.value)) for part in self.parts)
        return Aggregate(
            tuple(Part(part.folding, value) for part, value in zip(self.parts, values, strict=True)), self.finish
        )


def aggregate(connection: sa.Connection, function: str, cell: Cell | None) -> Aggregate:
    """Empty values are left out. Of none at all, a count and a sum are 0, and the others are empty."""
    if cell is None or function == "count":
        return Aggregate((Part("count", None if cell is None else cell.stored),), _count)
    if cell.field.is_json or (cell.field.type == "boolean" and function in ("min", "max")):
        raise mistyped(cell, f"{function}() takes values that have an order")
    if function == "count_distinct":
        return _unsummable(Aggregate((Part("count_distinct", cell.key),), _count))
    if function in ("min", "max"):
        return _unsummable(_extreme(connection, "min" if function == "min" else "max", cell))
    total = _sum(as_number(cell, f"{function}()"))
    return total if function == "sum" else _unsummable(_average(total, cell))


def _unsummable(inner: Aggregate) -> Aggregate:
    return Aggregate(inner.parts, lambda parts: unsummable(inner.finish(parts)))


def _count(parts: Sequence[Sql]) -> Cell:
    return exact(_or_zero(parts[0]), 0)


def _or_zero(units: Sql) -> Sql:
    return sa.func.coalesce(units, whole(0))


def _sum(cell: Cell) -> Aggregate:
    if cell.field.type != "float":
        return Aggregate((Part("sum", cell.stored),), lambda parts: exact(_or_zero(parts[0]), cell.field.scale, cell))
    units = sa.func.round(cell.stored * whole(_FLOAT_UNITS), type_=sa.Double)
    rest = cell.stored - divided(units, whole(_FLOAT_UNITS))

    def finish(parts: Sequence[Sql]) -> Cell:
        # Where the units overflow, SQLite makes the total empty. Their infinity must not pass for a 0.
        total = sa.func.coalesce(divided(parts[0], whole(_FLOAT_UNITS)) + parts[1], parts[0], whole(0))
        return computed("float", total, cell.field.scale, cell.field.form if cell.field.form == "percent" else "")

    return Aggregate((Part("sum", units), Part("sum", rest)), finish)


def _average(total: Aggregate, cell: Cell) -> Aggregate:
    def finish(parts: Sequence[Sql]) -> Cell:
        summed = total.finish(parts[:-1])
        unit = whole(1 if summed.field.type == "float" else 10**summed.field.scale)
        return inexact(divided(summed.stored, sa.cast(parts[-1], sa.Double) * unit), cell)

    return Aggregate((*total.parts, Part("count", cell.stored)), finish)


def _extreme(connection: sa.Connection, folding: Folding, cell: Cell) -> Aggregate:
    if not cell.field.is_text:
        return Aggregate((Part(folding, cell.stored),), lambda parts: like(cell, parts[0], parts[0]))

    def finish(parts: Sequence[Sql]) -> Cell:
        joint = sa.Function("instr" if is_sqlite(connection) else "strpos", parts[0], _JOINT, type_=sa.Integer)
        return like(cell, sa.func.substr(parts[0], joint + 1), sa.func.substr(parts[0], 1, joint - 1))

    both = sa.type_coerce(sa.func.replace(cell.key, _JOINT, "\x02"), TEXT).concat(_JOINT).concat(cell.stored)
    return Aggregate((Part(folding, both),), finish)
