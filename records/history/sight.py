"""How much of each entry a reader may see. All that the history shows or counts has passed through here."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from models.journal import JournalEntry, JournalRecord
from records.dialects import one_of
from records.history.entries import Counts, Fate
from records.history.reach import Reach
from records.journal import chosen_fields
from records.names import label_for
from records.rows import Guard
from records.schema import Entity

FATES: dict[str, Fate] = {"create": "added", "update": "changed", "delete": "removed", "delete_entity": "removed"}


@dataclass(frozen=True)
class Seen:
    entry: JournalEntry
    entity: Entity | None
    counts: Counts
    # In order, the records that may be listed. None for all that the entry has.
    uuids: Sequence[str] | None = ()

    @property
    def listed(self) -> int:
        return kept_records(self.entry) if self.uuids is None else len(self.uuids)


def kept_records(entry: JournalEntry) -> int:
    """How many of its records the journal has the values of."""
    return (entry.details or {}).get("kept", 0) if entry.operation == "import" else entry.record_count


def open_entities(guard: Guard) -> dict[int, Entity]:
    """By the journal's id for each: those that the reader may read, and for an administrator the deleted ones."""
    visible = guard.shape.entities
    found = {
        number: visible[name]
        for number, name in guard.catalog.names.items()
        if name in visible and "read" in visible[name].operations
    }
    for name, schema in guard.catalog.schemas.items():
        if schema.deleted and guard.principal.is_admin:
            number, label = int(name.rpartition("#")[2]), schema.label or label_for(schema.name)
            found[number] = Entity(schema.namespace, name.rpartition(":")[2], label, "", (), {}, {}, frozenset())
    return found


def shown_fields(entry: JournalEntry, entity: Entity, before: Any, after: Any) -> list[str]:
    """Of an update, the visible fields that it changed. Of a whole record, those that have a value."""
    fields = entity.fields
    if before is not None and after is not None:
        return [name for name in chosen_fields(entry, after) if name in fields]
    whole = after if before is None else before
    return [name for name, field in fields.items() if not field.automatic and whole.get(name) is not None]


class Sight:
    def __init__(self, connection: sa.Connection, guard: Guard) -> None:
        self._connection = connection
        self._guard = guard
        self._grants = guard.shape.grants
        self.reach = Reach(connection, guard)
        self.entities = open_entities(guard)

    def is_unrestricted(self, entity: Entity) -> bool:
        grant = self._grants.get(entity.name)
        return grant is None or not (grant.hidden or grant.row_filter)

    def of(self, entries: Iterable[JournalEntry], record: str = "") -> list[Seen]:
        """Those of which anything is visible. With `record`, they are entries that touched it, and only it counts."""
        opened = [(entry, self.entities[entry.schema_id]) for entry in entries if entry.schema_id in self.entities]
        partial = [(entry, entity) for entry, entity in opened if record or not self._is_whole(entry, entity)]
        fates = self._fates(partial, record)
        found = []
        for entry, entity in opened:
            if entry.id not in fates:
                found.append(Seen(entry, entity, _counts(entry), None if entity.operations else ()))
                continue
            kinds = list(fates[entry.id].values())
            added = kinds.count("added") + self._added_by_import(entry, entity, record)
            counts = Counts(added, kinds.count("changed"), kinds.count("removed"))
            if counts.total:
                found.append(Seen(entry, entity, counts, sorted(fates[entry.id]) if entity.operations else ()))
        return found

    def _is_whole(self, entry: JournalEntry, entity: Entity) -> bool:
        """Whether all of it is visible, which takes no look at its records."""
        if not entity.operations:
            return True
        if self._grants[entity.name].row_filter or (entry.operation == "import" and not self.is_unrestricted(entity)):
            return False
        return self._shows_every_change(entry, entity)

    def _shows_every_change(self, entry: JournalEntry, entity: Entity) -> bool:
        """A field that was removed may have been hidden, so only an unrestricted administrator is told of it."""
        if entry.operation in ("create", "delete") or not entity.operations:
            return True
        if self._guard.principal.is_admin and self.is_unrestricted(entity):
            return True
        names = (entry.details or {}).get("set", ())
        return bool(names) and all(name in entity.fields for name in names)

    def _fates(self, entries: Sequence[tuple[JournalEntry, Entity]], record: str) -> dict[int, dict[str, Fate]]:
        """For each entry, what became of each record that the reader may know of."""
        fates: dict[int, dict[str, Fate]] = {entry.id: {} for entry, _ in entries}
        groups = defaultdict[tuple[Entity, bool], dict[int, JournalEntry]](dict)
        for entry, entity in entries:
            groups[entity, self._shows_every_change(entry, entity)][entry.id] = entry
        for (entity, shows_all), group in groups.items():
            rows = self._rows(group, record, with_values=not shows_all)
            if not shows_all:
                rows = [
                    (number, uuid, is_new, after is not None)
                    for number, uuid, is_new, after in rows
                    if is_new or after is None or shown_fields(group[number], entity, {}, after)
                ]
            uuids = {row[1] for row in rows}
            reached = self.reach.among(entity, uuids) if entity.operations else uuids
            for number, uuid, is_new, stays in rows:
                if uuid in reached:
                    fates[number][uuid] = "added" if is_new else "changed" if stays else "removed"
        return fates

    def _rows(self, entries: Mapping[int, JournalEntry], record: str, *, with_values: bool) -> Sequence[Any]:
        """Entry, uuid, whether it had no values before, and the values after or just whether there are any."""
        columns = JournalRecord.__table__.c
        after = columns.after if with_values else columns.after.is_not(None)
        rows = sa.select(columns.entry_id, columns.record_uuid, columns.before.is_(None), after)
        rows = rows.where(one_of(self._connection, columns.entry_id, list(entries)))
        return self._connection.execute(rows.filter_by(record_uuid=record) if record else rows).all()

    def _added_by_import(self, entry: JournalEntry, entity: Entity, record: str) -> int:
        """Those that have no rows in the journal, and are known by how their uuids begin."""
        details = entry.details or {}
        if not (prefix := details.get("uuid_prefix")):
            return 0
        if record:
            return int(record.startswith(prefix) and bool(entity.fields and self.reach.known(entity, "uuid", [record])))
        if self._grants[entity.name].row_filter:
            return self.reach.count_starting(entity, prefix)
        return int(details["added"] - details.get("named", 0))


def _counts(entry: JournalEntry) -> Counts:
    if entry.operation != "import":
        return Counts(**{FATES[entry.operation]: entry.record_count})
    if entry.details is None:
        return Counts(unsorted=entry.record_count)
    return Counts(entry.details["added"], entry.details["changed"], entry.details["removed"])
