"""The inverse of a change in the journal. It puts hidden values back, and shows none."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Session, aliased

from models.journal import JournalEntry, JournalRecord
from records.change import INVERSE, Change, RecordChange, differs
from records.commit import Commit, column, stored_records
from records.dialects import one_of, unindexed
from records.errors import ConflictError, DeniedError, InvalidError, NotFoundError, quoted
from records.journal import chosen_fields, entity_of, may_set, standings
from records.predicates import Predicate
from records.rows import Guard
from records.schema import Record, Reference
from records.storage import key_value
from records.values import coerce
from records.wording import label_of


class Reversal(Commit):
    """Creating one works out its `change`, or raises where the caller may not or cannot undo it."""

    def __init__(self, session: Session, guard: Guard, change_id: str) -> None:
        entry, is_redo = _own_entry(session, guard, change_id)
        self._entry = entry
        entity, operation = entity_of(guard, entry), INVERSE[entry.operation]
        if entity is None:
            raise DeniedError("This change cannot be undone, because its records are no longer open to you.")
        if operation not in entity.operations:
            raise DeniedError(f"Undoing this would {operation} {entity.noun(2)}, which you may not do.")
        super().__init__(session, guard, Change(entity.name, operation, (), undoes=entry.uuid))
        columns = JournalRecord.__table__.columns
        rows = self._connection.execute(
            sa.select(JournalRecord.__table__)
            .filter_by(entry_id=entry.id)
            .order_by(columns.position, columns.record_uuid)
        ).all()
        self._uuids = [row.record_uuid for row in rows]
        self._positions_before = {row.record_uuid: row.position for row in rows}
        self._read: dict[tuple[str, type, str | int], Any] = {}
        # By uuid: the values to write, hidden ones too.
        self._restored: dict[str, Record] = {}
        records = self._brought_back(rows) if operation == "create" else self._taken_back(rows)
        self.change = Change(entity.name, operation, tuple(records), undoes=entry.uuid, is_redo=is_redo)

    def _brought_back(self, rows: Sequence[sa.Row[Any]]) -> list[RecordChange]:
        key, empty = self._storage.cell("uuid").key, dict.fromkeys(self._storage.entity.fields)
        if self._connection.scalar(sa.select(sa.exists().where(one_of(self._connection, key, self._uuids)))):
            raise self._changed_since(self._uuids)
        records = []
        for row in rows:
            whole = self._restored[row.record_uuid] = empty | self._as_today(row.before)
            shown = {name: whole[name] for name in self._visible.fields}
            records.append(RecordChange(row.record_uuid, self._visible.title(shown), row.version, {}, shown))
        return records

    def _taken_back(self, rows: Sequence[sa.Row[Any]]) -> list[RecordChange]:
        is_update = self.change.operation == "update"
        if is_update and not may_set(
            self._visible, {name for row in rows for name in chosen_fields(self._entry, row.after)}
        ):
            raise DeniedError("This change cannot be undone, because you may no longer set every field that it set.")
        self._stored = stored = stored_records(self._connection, self._guard, self._storage, self._uuids)
        later = self._later_writes()
        records, moved = [], []
        for row in rows:
            uuid, current = row.record_uuid, stored.get(row.record_uuid)
            standing, writes = later.get(uuid, ((), 0))
            if current is None or standing or current.version != row.version + writes:
                moved.append(uuid)
                continue
            values, shown = current.values, list(self._visible.fields)
            if is_update:
                # A change of the schema may have dropped a value, and leaves the version as it was.
                if any(differs(values[name], value) for name, value in self._as_today(row.after).items()):
                    moved.append(uuid)
                self._restored[uuid], shown = self._as_today(row.before), chosen_fields(self._entry, row.after)
            before = {name: values[name] for name in shown}
            after = {name: self._restored[uuid][name] for name in shown} if is_update else {}
            records.append(RecordChange(uuid, self._visible.title(values), current.version, before, after))
        if moved:
            raise self._changed_since(moved)
        return records

    def _later_writes(self) -> dict[str, tuple[Sequence[str], int]]:
        """For each record: the later changes that no undo has cancelled, and how often its version has risen."""
        own = sa.select(JournalRecord.record_uuid).filter_by(entry_id=self._entry.id)
        later = (
            sa.select(JournalRecord.record_uuid, JournalEntry.uuid, JournalEntry.undoes, JournalEntry.operation)
            .join(JournalEntry)
            .where(JournalRecord.record_uuid.in_(own), JournalRecord.entry_id > self._entry.id)
            # An import may have given the same uuid to a record of another entity, or in another domain.
            .where(unindexed(self._connection, JournalEntry.__table__.c.schema_id) == self._entry.schema_id)
            .order_by(JournalRecord.entry_id)
        )
        standing, writes = defaultdict[str, list[str]](list), defaultdict[str, int](int)
        for uuid, change_id, undoes, operation in self._connection.execute(later):
            changes = standing[uuid]
            changes.pop() if changes and changes[-1] == undoes else changes.append(change_id)
            writes[uuid] += operation != "delete"
        return {uuid: (changes, writes[uuid]) for uuid, changes in standing.items()}

    def _as_today(self, written: Mapping[str, Any]) -> Record:
        """The journal's JSON as values of today's fields. A field that was removed took its values with it."""
        fields = self._storage.entity.fields
        return {name: self._value(name, value) for name, value in written.items() if name in fields}

    def _value(self, name: str, written: Any) -> Any:
        field = self._storage.entity.fields[name]
        try:
            if not isinstance(written, str | int):
                return coerce(field, written, self._guard.now)
            # Times, statuses and keys repeat from record to record.
            if (key := (name, type(written), written)) not in self._read:
                self._read[key] = coerce(field, written, self._guard.now)
            return self._read[key]
        except InvalidError as error:
            which = label_of(self._visible, field) if name in self._visible.fields else "a field"
            raise ConflictError(f"This cannot be undone: {which} no longer takes the value that it had.") from error

    def _changed_since(self, uuids: Sequence[str]) -> ConflictError:
        noun, total = self._visible.noun(), len(self._uuids)
        found = next((self._stored[uuid] for uuid in uuids if self._stored and uuid in self._stored), None)
        title = found and quoted(self._visible.title(found.values))
        if total == 1:
            which = f"the {noun} {title} has" if title else f"the {noun} has"
        else:
            among = f" ({'such as ' * (len(uuids) > 1)}{title})" if title else ""
            which = f"{len(uuids):,} of its {self._visible.counted(total)}{among} {'have' if uuids[1:] else 'has'}"
        return ConflictError(f"This change cannot be undone, because {which} been changed or deleted since.")

    def _check_rights(self) -> None:
        """Done with the plan. A record comes back whole, with the fields that its caller cannot set."""

    def _check_required(self) -> None:
        """What was empty is to be empty again."""

    def _values_to_write(self) -> dict[str, Record]:
        return self._restored

    def _insert(self) -> None:
        """In their old places in the order of creation, where SQLite has not given those to newer records."""
        ids = self._storage.table.c.id
        wanted = {position for position in self._positions_before.values() if position is not None}
        free = wanted - set(self._connection.scalars(sa.select(ids).where(one_of(self._connection, ids, wanted))))
        placed = {uuid: position for uuid, position in self._positions_before.items() if position in free}
        rows = self._new_rows()
        for batch in (
            [row | {"id": placed[uuid]} for uuid, row in rows.items() if uuid in placed],
            [row for uuid, row in rows.items() if uuid not in placed],
        ):
            if batch:
                self._connection.execute(self._storage.table.insert(), batch)

    def _check_reference(self, reference: Reference) -> None:
        """It may point where it did before: out of the caller's reach, or at a key that an import left dangling."""
        field = self._storage.entity.fields[reference.field]
        keys = {key_value(field, value) for value in column(self._restored, field.name).values() if value is not None}
        if keys and self._may_have_moved(reference, keys):
            is_seen = reference.name in self._visible.references
            which = f"the {label_of(self._visible, field)}" if is_seen else "a record"
            raise ConflictError(f"This cannot be undone, because {which} that it would refer to is no longer there.")

    def _may_have_moved(self, reference: Reference, keys: Set[Any]) -> bool:
        """Whether one of the keys has since been taken from its record, or given to another."""
        target, field = self._guard.catalog.storage(reference.target), self._storage.entity.fields[reference.field]
        since = (
            JournalEntry.schema_id == target.schema_id,
            JournalEntry.tenant_id == self._entry.tenant_id,
            JournalEntry.id > self._entry.id,
        )

        def written(side: Any, *conditions: Predicate) -> set[Any]:
            rows = sa.select(side).join_from(JournalRecord, JournalEntry).where(*since, side.is_not(None), *conditions)
            values = (each.get(reference.to) for each in self._connection.scalars(rows).all())
            return {key_value(field, self._value(field.name, each)) for each in values if each is not None}

        undo = aliased(JournalEntry)
        standing = (JournalEntry.undoes.is_(None), ~sa.exists().where(undo.undoes == JournalEntry.uuid))
        if reference.to != "uuid" and keys & written(JournalRecord.after, *standing):
            return True
        key = target.cell(reference.to).key
        existing = sa.select(key).where(self._guard.in_tenant(target.table), one_of(self._connection, key, keys))
        if not (missing := keys - set(self._connection.scalars(existing))):
            return False
        was_imported = self._connection.scalar(sa.select(sa.exists().where(*since, JournalEntry.operation == "import")))
        return bool(was_imported or missing & written(JournalRecord.before))


def _own_entry(session: Session, guard: Guard, change_id: str) -> tuple[JournalEntry, bool]:
    """What holds the change in force: itself, or its latest redo. Also whether it is an undo."""
    own = sa.select(JournalEntry).filter_by(user_id=guard.principal.user_id, tenant_id=guard.principal.tenant.id)
    entry = session.scalar(own.filter_by(uuid=change_id)) if change_id.isprintable() else None
    if entry is None:
        raise NotFoundError(f"You have made no change with the id {quoted(change_id)}.")
    if entry.operation not in INVERSE:
        raise ConflictError("Only a create, an update or a delete of records can be undone. An import cannot.")
    standing = standings(session, guard, [entry.uuid])[entry.uuid]
    if standing.is_undone:
        raise ConflictError("This change has been undone already.")
    return session.scalars(own.filter_by(uuid=standing.chain[-1])).one(), standing.is_undo
