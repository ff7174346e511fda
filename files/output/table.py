"""An answer in full, as every writer takes it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from records.schema import Field


@dataclass(frozen=True)
class Table:
    """`batches` can be read once. Their rows hold fields' values (see `records.values`), in the order of `columns`."""

    # Such as "Orders" or "Total freight by ship country".
    title: str
    # The query in plain words.
    reading: str
    columns: Sequence[Field]
    total: int
    batches: Iterable[Sequence[Sequence[Any]]]
    # In the reader's time zone, as are the times in the rows.
    now: datetime
    # The columns that it is grouped by, if it is. The others are then its figures.
    keys: tuple[str, ...] = ()
