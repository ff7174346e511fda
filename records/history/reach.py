"""Which of the journal's records are within a reader's reach today. A deleted one is judged as it last stood."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import sqlalchemy as sa

from models.journal import JournalEntry, JournalRecord
from records.dialects import one_of
from records.errors import InvalidError
from records.history.entries import Known
from records.rows import Guard, decode
from records.schema import Entity, Field, Record
from records.storage import key_value
from records.values import coerce

# Records by the key that they were looked up with.
_Found = dict[Any, Record]


class Reach:
    """Good for one transaction."""

    def __init__(self, connection: sa.Connection, guard: Guard) -> None:
        self._connection = connection
        self._guard = guard
        self._verdicts = defaultdict[str, dict[str, bool]](dict)

    def among(self, entity: Entity, uuids: Collection[str]) -> set[str]:
        if self._guard.shape.grants[entity.name].row_filter is None:
            return set(uuids)
        verdicts = self._verdicts[entity.name]
        if new := {uuid for uuid in uuids if uuid not in verdicts}:
            stored, gone = self._within(entity.name, "uuid", new, ())
            verdicts |= {uuid: uuid in stored or uuid in gone for uuid in new}
        return {uuid for uuid in uuids if verdicts[uuid]}

    def known(self, entity: Entity, field: str, keys: Collection[Any]) -> dict[Any, Known]:
        """The records that hold these keys. Deleted ones are found by uuid alone: another key says enough itself."""
        stored, gone = self._within(entity.name, field, keys, entity.title_fields)
        return {
            key: Known(record["uuid"], entity.title(record), found is gone)
            for found in (stored, gone)
            for key, record in found.items()
        }

    def count_starting(self, entity: Entity, prefix: str) -> int:
        """Of the records whose uuids begin with these 13 characters, deleted ones included."""
        storage = self._guard.catalog.storage(entity.name)
        ends = (f"{prefix}-0000-0000-{'0' * 12}", f"{prefix}-ffff-ffff-{'f' * 12}")
        uuid = storage.cell("uuid").key
        reach = self._guard.within_reach(self._connection, entity.name, storage.table)
        count = self._connection.scalar(sa.select(sa.func.count()).where(uuid >= ends[0], uuid <= ends[1], reach))
        gone = self._last_seen(entity.name, JournalRecord.record_uuid.between(*ends))
        return (count or 0) + len(self._passing(entity.name, gone))

    def key(self, field: Field, written: object) -> Any:
        """None where the field, as it is today, could not hold the value."""
        try:
            value = coerce(field, written, self._guard.now)
        except InvalidError:
            return None
        return None if value is None else key_value(field, value)

    def _within(self, entity: str, field: str, keys: Collection[Any], names: Iterable[str]) -> tuple[_Found, _Found]:
        """Those within reach that are stored, and those that were deleted."""
        stored, reached = self._stored(entity, field, keys, names)
        missing = [key for key in keys if key not in stored] if field == "uuid" else []
        return {key: stored[key] for key in reached}, self._passing(entity, self._deleted(entity, field, missing))

    def _stored(self, entity: str, field: str, keys: Collection[Any], names: Iterable[str]) -> tuple[_Found, list[Any]]:
        """The tenant's records, and the keys of those within reach."""
        if not keys:
            return {}, []
        storage, guard = self._guard.catalog.storage(entity), self._guard
        cells, key = {name: storage.cell(name) for name in ("uuid", *names)}, storage.cell(field).key
        is_granted = entity in guard.shape.grants
        reach = guard.within_reach(self._connection, entity, storage.table) if is_granted else sa.false()
        rows = self._connection.execute(
            sa.select(*(cell.stored for cell in cells.values()), key.label("key"), reach.label("reach")).where(
                guard.in_tenant(storage.table), one_of(self._connection, key, keys)
            )
        ).all()
        records = decode(cells, rows, guard.now)
        found = {row[-2]: record for row, record in zip(rows, records, strict=True)}
        return found, [row[-2] for row in rows if row[-1]]

    def _deleted(self, entity: str, field: str, keys: Collection[Any]) -> _Found:
        """Of several that held one key, the last to go."""
        if not keys:
            return {}
        if field == "uuid":
            return self._last_seen(entity, one_of(self._connection, JournalRecord.__table__.c.record_uuid, keys))
        held, wanted, found = self._guard.catalog.entities[entity].fields[field], set(keys), {}
        latest_first = self._snapshots(entity).order_by(JournalRecord.entry_id.desc())
        with self._connection.execute(latest_first.execution_options(yield_per=1000)) as rows:
            for _, snapshot in rows:
                if (key := self.key(held, snapshot.get(field))) in wanted:
                    found[key] = snapshot
                    wanted.remove(key)
                    if not wanted:
                        break
        return found

    def _last_seen(self, entity: str, which: sa.ColumnElement[bool]) -> _Found:
        """By uuid. One that came back and then went with an import too large to list has no last snapshot."""
        later = JournalRecord.__table__.alias()
        is_last = ~sa.exists().where(
            later.c.record_uuid == JournalRecord.record_uuid,
            later.c.entry_id > JournalRecord.entry_id,
            self._is_own(entity, later.c.entry_id),
        )
        return {row[0]: row[1] for row in self._connection.execute(self._snapshots(entity).where(which, is_last))}

    def _snapshots(self, entity: str) -> sa.Select[Any, Any]:
        columns = sa.select(JournalRecord.record_uuid, JournalRecord.before)
        return columns.where(JournalRecord.after.is_(None), self._is_own(entity, JournalRecord.__table__.c.entry_id))

    def _is_own(self, entity: str, entry_id: sa.ColumnElement[int]) -> sa.Exists:
        """An import may have given the same uuid to a record of another entity, or in another domain."""
        # As a subquery, so that the records are found by their own index and not entry by entry.
        own = sa.select(JournalEntry.id).where(
            JournalEntry.id == entry_id,
            JournalEntry.schema_id == self._guard.catalog.storage(entity).schema_id,
            self._guard.in_tenant(JournalEntry.__table__),
        )
        return own.exists()

    def _passing(self, entity: str, snapshots: Mapping[Any, Record]) -> _Found:
        """A row filter's path leads through today's records, or through the last snapshot of one that has gone too."""
        row_filter = self._guard.shape.grants[entity].row_filter
        if row_filter is None or not snapshots:
            return dict(snapshots)
        path, entities = row_filter.path, self._guard.catalog.entities
        onward = [*(step.field for step in path.steps), path.field.name]
        ends: Mapping[Any, Record] = snapshots
        for step, name in zip(path.steps, onward[1:], strict=True):
            to = entities[step.target].fields[step.to]
            keys = {origin: self.key(to, record.get(step.field)) for origin, record in ends.items()}
            wanted = set(keys.values()) - {None}
            targets, _ = self._stored(step.target, step.to, wanted, (name,))
            targets |= self._deleted(step.target, step.to, wanted - targets.keys())
            ends = {origin: targets[key] for origin, key in keys.items() if key in targets}
        allowed = {key_value(path.field, value) for value in self._guard.allowed_values(row_filter)}
        return {
            origin: snapshots[origin]
            for origin, record in ends.items()
            if self.key(path.field, record.get(path.field.name)) in allowed
        }
