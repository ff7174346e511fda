"""Computed cells, and arithmetic on them. Whole numbers and decimals stay exact; only division makes a float."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

import sqlalchemy as sa

from records.document import MAX_SCALE, FieldType
from records.errors import InvalidError, quoted
from records.names import fold
from records.schema import Field, Form
from records.storage import TEXT, Cell, column_type
from records.values import LARGEST_INTEGER, text

Sql = sa.ColumnElement[Any]

# What a message calls a value that has no name.
UNNAMED = "the formula"
_SHOWN_PLACES = 2


def computed(type_: FieldType, stored: Sql, scale: int = 0, form: Form = "", key: Sql | None = None) -> Cell:
    """`key` is for text, where it differs from what is shown."""
    field = Field(UNNAMED, type_, "", scale=scale, form=form)
    typed = sa.type_coerce(stored, column_type(field))
    return Cell(field, typed, typed if key is None else sa.type_coerce(key, TEXT))


def exact(units: Sql, scale: int, *sources: Cell) -> Cell:
    cell = computed("decimal" if scale else "integer", units, scale)
    return replace(cell, field=replace(cell.field, places=min(scale, _places(sources)))) if sources else cell


def inexact(value: Sql, *sources: Cell) -> Cell:
    return computed("float", value, _places(sources))


def _places(sources: Sequence[Cell]) -> int:
    return max([_SHOWN_PLACES, *(each.field.shown_places for each in sources)])


def like(cell: Cell, stored: Sql, key: Sql) -> Cell:
    """Another value of the cell's kind."""
    field = cell.field
    made = computed(field.type, stored, field.scale, field.form, key if field.is_text else None)
    return replace(made, field=replace(made.field, values=field.values, adds_up=field.adds_up, places=field.places))


def unsummable(cell: Cell) -> Cell:
    return replace(cell, field=replace(cell.field, adds_up=False))


def literal(value: Decimal | str) -> Cell:
    if isinstance(value, str):
        value = text(Field(UNNAMED, "string", ""), value)
        stored, key = (sa.cast(sa.literal(each or None), sa.Text) for each in (value, fold(value)))
        return computed("string", stored, key=key)
    scale = len(f"{value:f}".partition(".")[2])
    if (units := int(value.scaleb(scale))) > LARGEST_INTEGER:
        raise InvalidError(f"{quoted(value)} has too many digits for a formula.")
    return exact(whole(units), scale)


def whole(number: int) -> Sql:
    return sa.cast(sa.literal_column(f"{number:d}"), sa.BigInteger)


def as_number(cell: Cell, purpose: str) -> Cell:
    """Yes counts as 1."""
    if cell.field.type == "boolean" and not cell.field.is_list:
        return exact(sa.cast(sa.cast(cell.stored, sa.Integer), sa.BigInteger), 0)
    if not cell.field.is_number:
        raise mistyped(cell, f"{purpose} takes numbers")
    return cell


def as_float(cell: Cell) -> Sql:
    if cell.field.type == "float":
        return cell.stored
    return divided(cell.stored, whole(10**cell.field.scale)) if cell.field.scale else sa.cast(cell.stored, sa.Double)


def divided(dividend: Sql, divisor: Sql) -> Sql:
    """Empty where the divisor is 0."""
    return as_written(sa.cast(dividend, sa.Double), "/", sa.func.nullif(sa.cast(divisor, sa.Double), whole(0)))


def as_written(left: Sql, operator: str, right: Sql) -> Sql:
    """The database's own operator, where SQLAlchemy would put in casts."""
    return sa.Grouping(sa.Grouping(left).op(operator)(sa.Grouping(right)))


def calculated(operator: str, left: Cell, right: Cell) -> Cell:
    left, right = as_number(left, operator), as_number(right, operator)
    is_exact = "float" not in (left.field.type, right.field.type)
    scale = left.field.scale + right.field.scale
    if operator == "*":
        if is_exact and scale <= MAX_SCALE:
            return exact(left.stored * right.stored, scale, left, right)
        return inexact(as_float(left) * as_float(right), left, right)
    left, right = aligned([left, right])
    if operator == "/":
        # One division of whole units, so that 0.30 / 2 is the very float that 0.15 is.
        return inexact(divided(left.stored, right.stored))
    value = left.stored + right.stored if operator == "+" else left.stored - right.stored
    return exact(value, left.field.scale, left, right) if is_exact else inexact(value, left, right)


def aligned(numbers: Sequence[Cell]) -> list[Cell]:
    """All in one unit."""
    if any(each.field.type == "float" for each in numbers):
        return [each if each.field.type == "float" else inexact(as_float(each), each) for each in numbers]
    scale = max(each.field.scale for each in numbers)
    return [
        each if each.field.scale == scale else exact(each.stored * whole(10 ** (scale - each.field.scale)), scale, each)
        for each in numbers
    ]


def mistyped(cell: Cell, need: str) -> InvalidError:
    field = cell.field
    kind = "a list" if field.is_list else "text" if field.is_text else f"of type {field.type}"
    return InvalidError(f"{need}, and {field.name} is {kind}.")
