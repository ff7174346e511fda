"""Writes one `Change` and its journal entry. Whole rows, hidden fields included, exist only here."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Session

from models.journal import JournalEntry, JournalRecord
from records.change import Change, Origin, Receipt
from records.dialects import one_of, size_limits
from records.errors import ConflictError, DeniedError, InvalidError, listed
from records.integrity import Integrity
from records.names import in_sentence
from records.predicates import Predicate
from records.rows import Guard, decode
from records.schema import Field, Record
from records.storage import Storage, key_value
from records.values import coerce


def journal_entry(
    session: Session, guard: Guard, storage: Storage, operation: str, record_count: int, origin: Origin
) -> JournalEntry:
    entry = JournalEntry(
        tenant_id=guard.principal.tenant.id,
        user_id=guard.principal.user_id,
        schema_id=storage.schema_id,
        operation=operation,
        record_count=record_count,
        channel=origin.channel,
        request=origin.request,
        conversation_id=origin.conversation_id,
        created_at=guard.now,
    )
    session.add(entry)
    session.flush()
    return entry


def starting_values(guard: Guard, storage: Storage) -> Record:
    """What a new record holds in each field that is not given: defaults, the time, and its owner."""
    fields = storage.entity.fields
    values = {name: coerce(field, field.default, guard.now) for name, field in fields.items()}
    values |= stamps(guard, storage, "created_at", "updated_at")
    row_filter = guard.shape.grants[storage.entity.name].row_filter
    if row_filter and not row_filter.path.steps and len(owners := guard.allowed_values(row_filter)) == 1:
        values[row_filter.path.field.name] = owners[0]
    return values


def stamps(guard: Guard, storage: Storage, *names: str) -> Record:
    """A schema may declare these itself, even as text, which is then left alone."""
    fields = storage.entity.fields
    return {name: coerce(fields[name], "now", guard.now) for name in names if fields[name].is_time}


class Commit:
    """Trusts nothing in the change: rights, fields and versions are all checked again."""

    def __init__(self, session: Session, guard: Guard, change: Change) -> None:
        self._session = session
        self._connection = session.connection()
        self._guard = guard
        self._change = change
        self._visible = guard.entity(change.entity, change.operation)
        self._storage = guard.catalog.storage(self._visible.name)
        self._integrity = Integrity(guard, self._connection, self._storage)
        self._uuids = [record.uuid for record in change.records]
        # By uuid: each whole record as it was, and the values written to it.
        self._before: dict[str, Record] = {}
        self._written: dict[str, Record] = {}

    def write(self) -> None:
        for name in {name for record in self._change.records for name in record.after}:
            if self._visible.field(name).read_only:
                raise DeniedError(f"{name} cannot be changed.")
        if self._change.operation != "create":
            self._before = self._unchanged_records()
        if self._change.operation == "delete":
            self._delete()
            return
        self._written = self._values_to_write()
        self._check_required()
        for field in self._unique_fields():
            if not field.automatic and (given := _column(self._written, field.name)):
                self._integrity.check_unique(field, given.values(), given.keys())
        with size_limits(f"This {self._visible.noun()} is larger than the database can store or index."):
            self._insert() if self._change.operation == "create" else self._update()
        requested = {record.uuid: record.after for record in self._change.records}
        for reference in self._storage.entity.references.values():
            self._integrity.check_reference(reference, _column(requested, reference.field).values())
        if self._connection.scalar(sa.select(sa.func.count()).where(self._reachable())) != len(self._uuids):
            raise DeniedError(self._out_of_reach())

    def journal(self, origin: Origin) -> Receipt:
        change = self._change
        entry = journal_entry(self._session, self._guard, self._storage, change.operation, len(self._uuids), origin)
        rows, items = [], []
        for record in change.records:
            before, after = self._before.get(record.uuid), self._written.get(record.uuid)
            whole = (before or {}) | (after or {})
            shown = self._visible.fields if "read" in self._visible.operations else ("uuid", *record.after)
            items.append({name: whole[name] for name in shown})
            rows.append(
                {
                    "entry_id": entry.id,
                    "record_uuid": record.uuid,
                    "version": record.version + (after is not None),
                    "before": {name: before[name] for name in after} if before and after else before,
                    "after": after,
                }
            )
        self._connection.execute(sa.insert(JournalRecord), rows)
        return Receipt(entry.uuid, change, items)

    def _reachable(self) -> Predicate:
        return sa.and_(
            self._guard.within_reach(self._connection, self._visible.name, self._storage.table),
            one_of(self._connection, self._storage.cell("uuid").key, self._uuids),
        )

    def _unchanged_records(self) -> dict[str, Record]:
        cells = {name: self._storage.cell(name) for name in self._storage.entity.fields}
        columns = [*(cell.stored for cell in cells.values()), self._storage.table.c.version]
        rows = self._connection.execute(sa.select(*columns).where(self._reachable())).all()
        records = decode(cells, rows, self._guard.now)
        versions = {record["uuid"]: row[-1] for record, row in zip(records, rows, strict=True)}
        if versions != {record.uuid: record.version for record in self._change.records}:
            raise ConflictError(f"A {self._visible.noun()} has changed meanwhile, so nothing was written.")
        return {record["uuid"]: record for record in records}

    def _values_to_write(self) -> dict[str, Record]:
        if self._change.operation == "update":
            stamp = stamps(self._guard, self._storage, "updated_at")
            return {record.uuid: stamp | record.after for record in self._change.records}
        start = starting_values(self._guard, self._storage)
        return {
            record.uuid: start | {k: v for k, v in record.after.items() if v is not None} | {"uuid": record.uuid}
            for record in self._change.records
        }

    def _check_required(self) -> None:
        """Only of fields that the caller can set: a hidden one does not exist for them."""
        empty = [
            field.name
            for field in self._visible.fields.values()
            if field.required
            and not field.read_only
            and any(map(_is_blank, _column(self._written, field.name).values()))
        ]
        if empty:
            raise InvalidError(f"Every {self._visible.noun()} needs a value for: {listed(empty)}.")

    def _insert(self) -> None:
        own = {"tenant_id": self._guard.principal.tenant.id, "version": 1}
        rows = [self._storage.row(values) | own for values in self._written.values()]
        self._connection.execute(self._storage.table.insert(), rows)

    def _update(self) -> None:
        table = self._storage.table
        statement = table.update().where(self._storage.cell("uuid").key == sa.bindparam("record"))
        unique = [(field, _column(self._written, field.name)) for field in self._unique_fields()]
        for field, given in unique:
            edits = ((self._before[uuid][field.name], new) for uuid, new in given.items())
            # A key that changes only its case still joins.
            gone = [old for old, new in edits if None in (old, new) or key_value(field, old) != key_value(field, new)]
            self._integrity.check_unreferred(field, gone, f"change this {self._visible.noun()}'s {field.name}")
        for field, given in unique:
            # Indexes are checked row by row, and one record may be taking the value that another gives up.
            if len(given) > 1:
                cleared = self._storage.row({field.name: None})
                self._connection.execute(statement, [cleared | {"record": uuid} for uuid in given])
        batches = defaultdict(list)
        for uuid, values in self._written.items():
            batches[frozenset(values)].append(self._storage.row(values) | {"record": uuid})
        for batch in batches.values():
            self._connection.execute(statement.values(version=table.c.version + 1), batch)

    def _delete(self) -> None:
        records = self._change.records
        which = f'"{records[0].title}"' if len(records) == 1 else f"one of these {self._visible.noun(2)}"
        for field in self._unique_fields():
            keys = _column(self._before, field.name).values()
            self._integrity.check_unreferred(field, keys, f"delete {which}", self._uuids)
        self._connection.execute(self._storage.table.delete().where(self._reachable()))

    def _unique_fields(self) -> list[Field]:
        return [field for field in self._storage.entity.fields.values() if field.unique]

    def _out_of_reach(self) -> str:
        message = f"That would put the {self._visible.noun()} outside the records that you may work with."
        row_filter = self._guard.shape.grants[self._visible.name].row_filter
        if row_filter and row_filter.written in self._visible.fields:
            allowed: Iterable[Any] = self._guard.allowed_values(row_filter)
            return f"{message} Its {row_filter.written} must be one of: {listed(map(str, allowed))}."
        if row_filter and row_filter.path.steps and (step := row_filter.path.steps[0]).name in self._visible.references:
            return f"{message} Give it a {in_sentence(step.label)} that you may see."
        return message


def _column(records: Mapping[str, Record], field: str) -> dict[str, Any]:
    """The field's value by uuid, for the records that have the field."""
    return {uuid: values[field] for uuid, values in records.items() if field in values}


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and value.isspace())
