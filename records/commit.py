"""Writes one `Change` and its journal entry. Whole rows, hidden fields included, exist only here."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import Session

from models.journal import JournalRecord
from records.change import Change, Origin, Receipt
from records.dialects import one_of, size_limits
from records.errors import ConflictError, DeniedError, InvalidError, listed
from records.integrity import Integrity
from records.journal import journal_entry
from records.names import in_sentence
from records.predicates import Predicate
from records.rows import Guard, decode
from records.schema import Field, Record, Reference
from records.storage import Storage, key_value
from records.values import coerce


class Stored(NamedTuple):
    """A whole record."""

    values: Record
    version: int
    position: int


def stored_records(
    connection: sa.Connection, guard: Guard, storage: Storage, uuids: Collection[str]
) -> dict[str, Stored]:
    """Those that are within reach, by uuid."""
    cells = {name: storage.cell(name) for name in storage.entity.fields}
    columns = [*(cell.stored for cell in cells.values()), storage.table.c.version, storage.table.c.id]
    rows = connection.execute(sa.select(*columns).where(_reachable(connection, guard, storage, uuids))).all()
    records = decode(cells, rows, guard.now)
    return {record["uuid"]: Stored(record, *row[-2:]) for record, row in zip(records, rows, strict=True)}


def _reachable(connection: sa.Connection, guard: Guard, storage: Storage, uuids: Collection[str]) -> Predicate:
    within_reach = guard.within_reach(connection, storage.entity.name, storage.table)
    return sa.and_(within_reach, one_of(connection, storage.cell("uuid").key, uuids))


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
        self.change = change
        self._visible = guard.entity(change.entity, change.operation)
        self._storage = guard.catalog.storage(self._visible.name)
        self._integrity = Integrity(guard, self._connection, self._storage)
        self._uuids = [record.uuid for record in change.records]
        # By uuid: each record as it was, and the values written to it.
        self._stored: dict[str, Stored] = {}
        self._before: dict[str, Record] = {}
        self._written: dict[str, Record] = {}

    def write(self) -> None:
        self._check_rights()
        if self.change.operation != "create":
            self._before = self._unchanged_records()
        if self.change.operation == "delete":
            self._delete()
            return
        self._written = self._values_to_write()
        self._check_required()
        for field in self._unique_fields():
            if not field.automatic and (given := column(self._written, field.name)):
                self._integrity.check_unique(field, given.values(), given.keys())
        with size_limits(f"This {self._visible.noun()} is larger than the database can store or index."):
            self._insert() if self.change.operation == "create" else self._update()
        for reference in self._storage.entity.references.values():
            self._check_reference(reference)
        if self._connection.scalar(sa.select(sa.func.count()).where(self._reachable())) != len(self._uuids):
            raise DeniedError(self._out_of_reach())

    def journal(self, origin: Origin) -> Receipt:
        change = self.change
        entry = journal_entry(
            self._session,
            self._guard,
            self._storage,
            change.operation,
            len(self._uuids),
            origin,
            undoes=change.undoes or None,
            details={"set": change.fields} if change.operation == "update" else None,
        )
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
                    "position": None if after else self._stored[record.uuid].position,
                    "before": {name: before[name] for name in after} if before and after else before,
                    "after": after,
                }
            )
        self._connection.execute(sa.insert(JournalRecord), rows)
        return Receipt(entry.uuid, change, items)

    def _reachable(self) -> Predicate:
        return _reachable(self._connection, self._guard, self._storage, self._uuids)

    def _check_rights(self) -> None:
        for name in self.change.fields:
            if self._visible.field(name).read_only:
                raise DeniedError(f"{name} cannot be changed.")

    def _check_reference(self, reference: Reference) -> None:
        given = (record.after.get(reference.field) for record in self.change.records)
        self._integrity.check_reference(reference, given)

    def _unchanged_records(self) -> dict[str, Record]:
        self._stored = self._stored or stored_records(self._connection, self._guard, self._storage, self._uuids)
        versions = {uuid: stored.version for uuid, stored in self._stored.items()}
        if versions != {record.uuid: record.version for record in self.change.records}:
            raise ConflictError(f"A {self._visible.noun()} has changed meanwhile, so nothing was written.")
        return {uuid: stored.values for uuid, stored in self._stored.items()}

    def _values_to_write(self) -> dict[str, Record]:
        if self.change.operation == "update":
            stamp = stamps(self._guard, self._storage, "updated_at")
            return {record.uuid: stamp | record.after for record in self.change.records}
        start = starting_values(self._guard, self._storage)
        return {
            record.uuid: start | {k: v for k, v in record.after.items() if v is not None} | {"uuid": record.uuid}
            for record in self.change.records
        }

    def _check_required(self) -> None:
        """Only of fields that the caller can set: a hidden one does not exist for them."""
        empty = [
            field.name
            for field in self._visible.fields.values()
            if field.required
            and not field.read_only
            and any(map(_is_blank, column(self._written, field.name).values()))
        ]
        if empty:
            raise InvalidError(f"Every {self._visible.noun()} needs a value for: {listed(empty)}.")

    def _insert(self) -> None:
        self._connection.execute(self._storage.table.insert(), list(self._new_rows().values()))

    def _new_rows(self) -> dict[str, dict[str, Any]]:
        tenant = self._guard.principal.tenant.id
        return {
            each.uuid: self._storage.row(self._written[each.uuid]) | {"tenant_id": tenant, "version": each.version + 1}
            for each in self.change.records
        }

    def _update(self) -> None:
        table = self._storage.table
        statement = table.update().where(self._storage.cell("uuid").key == sa.bindparam("record"))
        unique = [(field, column(self._written, field.name)) for field in self._unique_fields()]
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
        records = self.change.records
        which = f'"{records[0].title}"' if len(records) == 1 else f"one of these {self._visible.noun(2)}"
        for field in self._unique_fields():
            keys = column(self._before, field.name).values()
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


def column(records: Mapping[str, Record], field: str) -> dict[str, Any]:
    """The field's value by uuid, for the records that have the field."""
    return {uuid: values[field] for uuid, values in records.items() if field in values}


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and value.isspace())
