"""Computed values on their way out of the database."""

import math
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from typing import Any

import sqlalchemy as sa

from records.dialects import too_large
from records.storage import Cell, reader
from records.values import LARGEST_INTEGER


def value_reader(cell: Cell, now: datetime, *, is_computed: bool) -> Callable[[Any], Any] | None:
    """As `records.storage.reader`. `is_computed` where even a bare column may hold the outcome of arithmetic."""
    field, read = cell.field, reader(cell.field, now.tzinfo)
    if not field.is_number or (isinstance(cell.stored, sa.Column) and not is_computed):
        return read
    if field.type == "float":
        return _tidy
    return (lambda units: read(_exact(units))) if read else _exact


def _exact(units: int | Decimal | float) -> int:
    # Where a product overflows, SQLite goes on in floats.
    if isinstance(units, float) or not -LARGEST_INTEGER <= units <= LARGEST_INTEGER:
        raise too_large()
    return int(units)


def _tidy(value: float) -> float:
    """Without the last digits, which are only the float's own."""
    if not math.isfinite(value):
        raise too_large()
    short = float(f"{value:.15g}")
    return (round(short, 12) if abs(short) > 1e-3 else short) or 0.0
