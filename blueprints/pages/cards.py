"""What a gate's card shows, worked out from its `Change` alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from blueprints.pages.listing import record_url
from records.change import Change, RecordChange
from records.errors import RefusedError
from records.grid import grid
from records.query import Condition, Query
from records.schema import Entity
from records.view import View
from records.wording import new_value

PAGE_SIZE = 25

_COLUMNS_OF_MANY = 4
_LONGEST_DETAIL = 60


@dataclass(frozen=True)
class Edit:
    """One field of one record, in words. `new` is None where the whole record goes or comes back."""

    old: str
    new: str | None


@dataclass(frozen=True)
class Preview:
    """`edits` follow the card's `labels`, with None for a field that this record keeps."""

    title: str
    edits: list[Edit | None]
    # Of an update: what else tells the record from others or shows why it was picked, and its page.
    details: str = ""
    url: str = ""


@dataclass(frozen=True)
class Setting:
    """What a change to many records does to one field. `value` is empty where nothing says it for all."""

    label: str
    value: str
    count: int


@dataclass(frozen=True)
class Card:
    entity: Entity
    labels: list[str]
    # Those of one page.
    records: list[Preview]
    page: int
    last_page: int
    # No one should approve a value that they were not shown, and the first page may lack one.
    settings: list[Setting]

    @property
    def offset(self) -> int:
        return (self.page - 1) * PAGE_SIZE


def card(view: View, change: Change, page: int = 1) -> Card | None:
    """None where an old change no longer fits today's schema."""
    last_page = ceil(len(change.records) / PAGE_SIZE)
    page = min(page, last_page)
    shown = change.records[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
    is_update = change.operation == "update"
    try:
        labels, previews = (_differences if is_update else _wholes)(view, change, shown)
        settings = _settings(view, change, labels) if is_update and (last_page > 1 or _is_relative(change)) else []
        return Card(view.entity(change.entity), labels, previews, page, last_page, settings)
    except RefusedError:
        return None


def _is_relative(change: Change) -> bool:
    return bool(change.adjustments) and len(change.records) > 1


def _differences(view: View, change: Change, shown: Sequence[RecordChange]) -> tuple[list[str], list[Preview]]:
    fields = tuple(change.fields)
    laid_out = grid(view, Query(change.entity, select=fields), [side for r in shown for side in (r.before, r.after)])
    previews, details = [], _details(view, change, shown)
    for record, old, new in zip(shown, laid_out.rows[::2], laid_out.rows[1::2], strict=True):
        cells = zip(fields, old.cells, new.cells, strict=True)
        edits = [Edit(*sides) if name in record.after else None for name, *sides in cells]
        url = record_url(laid_out.entity, record.uuid) if record.uuid in details else ""
        previews.append(Preview(record.title, edits, details.get(record.uuid, ""), url))
    return [column.label for column in laid_out.columns], previews


def _details(view: View, change: Change, shown: Sequence[RecordChange]) -> dict[str, str]:
    """By uuid, for the records that are within reach now."""
    entity = view.entity(change.entity)
    keys = [field.name for field in entity.fields.values() if field.unique and not field.automatic][:1]
    owners = [] if entity.title_fields else [each.field for each in entity.references.values()][:2]
    tested = [path for path in change.tested if view.is_plain(Query(entity.name, select=(path,)))][:2]
    known = ("uuid", *entity.title_fields, *change.fields)
    paths = tuple(path for path in dict.fromkeys((*keys, *owners, *tested)) if path not in known)
    among = Condition("uuid", "in", tuple(record.uuid for record in shown))
    items = view.items(Query(entity.name, among, ("uuid", *paths), limit=PAGE_SIZE))
    laid_out = grid(view, Query(entity.name, select=("uuid", *paths)), items)
    return {
        item["uuid"]: " · ".join(
            f"{column.label}: {text[:_LONGEST_DETAIL]}"
            for column, text in list(zip(laid_out.columns, row.cells, strict=True))[1:]
            if text
        )
        for item, row in zip(items, laid_out.rows, strict=True)
    }


def _wholes(view: View, change: Change, shown: Sequence[RecordChange]) -> tuple[list[str], list[Preview]]:
    most_columns = _COLUMNS_OF_MANY if len(change.records) > 1 else None
    laid_out = grid(view, Query(change.entity), [record.before or record.after for record in shown], most_columns)
    kept = [
        index
        for index, column in enumerate(laid_out.columns)
        if column.path not in laid_out.entity.title_fields and any(row.cells[index] for row in laid_out.rows)
    ]
    previews = [
        Preview(record.title, [Edit(row.cells[index], None) for index in kept])
        for record, row in zip(shown, laid_out.rows, strict=True)
    ]
    return [laid_out.columns[index].label for index in kept], previews


def _settings(view: View, change: Change, labels: Sequence[str]) -> list[Setting]:
    settings = []
    for name, label in zip(change.fields, labels, strict=True):
        words, count = new_value(view, change, name), sum(name in record.after for record in change.records)
        if words or count < len(change.records):
            settings.append(Setting(label, words, count))
    return settings
