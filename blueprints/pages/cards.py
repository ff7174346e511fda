"""What a gate's card shows, worked out from its `Change` alone."""

from dataclasses import dataclass

from records.change import Change
from records.errors import RefusedError
from records.grid import grid
from records.query import Query
from records.schema import Entity
from records.view import View

PREVIEWED_RECORDS = 5

_COLUMNS_OF_MANY = 4


@dataclass(frozen=True)
class Edit:
    """One field of one record, in words. `new` is None where the record is to be deleted."""

    old: str
    new: str | None


@dataclass(frozen=True)
class Preview:
    """`edits` follow the card's `labels`, with None for a field that this record keeps."""

    title: str
    edits: list[Edit | None]


@dataclass(frozen=True)
class Card:
    entity: Entity
    labels: list[str]
    # Only the first few.
    records: list[Preview]


def card(view: View, change: Change) -> Card | None:
    """None where an old change no longer fits today's schema."""
    try:
        return (_deletion if change.operation == "delete" else _update)(view, change)
    except RefusedError:
        return None


def _update(view: View, change: Change) -> Card:
    fields = tuple(dict.fromkeys(name for record in change.records for name in record.after))
    shown = list(change.records[:PREVIEWED_RECORDS])
    # The first records may hold a new value already, and no one should approve a value that they were not shown.
    for name in fields:
        if not any(name in record.after for record in shown):
            shown.append(next(record for record in change.records if name in record.after))
    laid_out = grid(view, Query(change.entity, select=fields), [side for r in shown for side in (r.before, r.after)])
    previews = []
    for record, old, new in zip(shown, laid_out.rows[::2], laid_out.rows[1::2], strict=True):
        cells = zip(fields, old.cells, new.cells, strict=True)
        previews.append(
            Preview(record.title, [Edit(*sides) if name in record.after else None for name, *sides in cells])
        )
    return Card(laid_out.entity, [column.label for column in laid_out.columns], previews)


def _deletion(view: View, change: Change) -> Card:
    shown = change.records[:PREVIEWED_RECORDS]
    most_columns = _COLUMNS_OF_MANY if len(shown) > 1 else None
    laid_out = grid(view, Query(change.entity), [record.before for record in shown], most_columns)
    kept = [
        index
        for index, column in enumerate(laid_out.columns)
        if column.path not in laid_out.entity.title_fields and any(row.cells[index] for row in laid_out.rows)
    ]
    previews = [
        Preview(record.title, [Edit(row.cells[index], None) for index in kept])
        for record, row in zip(shown, laid_out.rows, strict=True)
    ]
    return Card(laid_out.entity, [laid_out.columns[index].label for index in kept], previews)
