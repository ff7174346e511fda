"""What must hold among a tenant's records, checked without revealing any that the caller cannot see."""

from collections.abc import Collection, Iterable
from typing import Any

import sqlalchemy as sa

from records.dialects import one_of
from records.errors import ConflictError, InvalidError, listed, quoted
from records.rows import Guard, Rows
from records.schema import Field, Reference
from records.storage import Storage, key_value


class Integrity:
    def __init__(self, guard: Guard, connection: sa.Connection, storage: Storage) -> None:
        self._guard = guard
        self._connection = connection
        self._storage = storage
        self._visible = guard.entity(storage.entity.name)

    def check_unique(self, field: Field, values: Collection[Any], uuids: Collection[str]) -> None:
        """Before the records `uuids` are given `values`."""
        keys = _keyed(field, values)
        cell, own = self._storage.cell(field.name), self._storage.cell("uuid")
        others = sa.select(cell.key).where(
            self._guard.in_tenant(self._storage.table),
            one_of(self._connection, cell.key, keys),
            ~one_of(self._connection, own.key, uuids),
        )
        taken = self._connection.scalar(others.limit(1))
        if taken is None:
            taken = self._claimed(field, keys)
        if taken is None and len(keys) == sum(value is not None for value in values):
            return
        noun = self._visible.noun()
        if field.name not in self._visible.fields:
            raise ConflictError(f"This {noun} cannot be saved as it is. Ask an administrator.")
        if taken is None:
            raise ConflictError(f"{field.name} is unique, so several records cannot be given the same one.")
        raise ConflictError(f"{field.name} is unique, and another {noun} already has {quoted(keys[taken])}.")

    def _claimed(self, field: Field, keys: Collection[Any]) -> Any:
        """A key that rows point at in vain, and that would bring them within the caller's row filter."""
        for name, grant in self._guard.catalog.shape(self._guard.principal.role).grants.items():
            steps = grant.row_filter.path.steps if grant.row_filter else ()
            for holder, step in zip((name, *(step.target for step in steps)), steps, strict=False):
                if (step.target, step.to) != (self._visible.name, field.name):
                    continue
                storage = self._guard.catalog.storage(holder)
                held = storage.cell(step.field).key
                pointing = sa.select(held).where(
                    self._guard.in_tenant(storage.table), one_of(self._connection, held, keys)
                )
                own = self._storage.cell(field.name).key
                stored = sa.select(own).where(
                    self._guard.in_tenant(self._storage.table), one_of(self._connection, own, keys)
                )
                if in_vain := set(self._connection.scalars(pointing.distinct())) - set(
                    self._connection.scalars(stored)
                ):
                    return min(in_vain)
        return None

    def check_reference(self, reference: Reference, values: Iterable[Any]) -> None:
        """After the reference's field was given `values`. A record out of reach fails as a missing one."""
        keys = _keyed(self._storage.entity.fields[reference.field], values)
        if keys and reference.name in self._visible.references:
            rows = Rows(self._guard, self._connection, reference.target)
            key = rows.cell(reference.to).key
            for found in self._connection.scalars(rows.select([key], one_of(self._connection, key, keys))):
                del keys[found]
        if keys:
            raise InvalidError(f"{reference.field} points at no record: {quoted(next(iter(keys.values())))}.")

    def check_unreferred(self, field: Field, values: Iterable[Any], attempt: str, going: Collection[str] = ()) -> None:
        """Before `values` are taken from the field, by an update or by deleting the records `going`.

        Afterwards, referrers that are within reach by way of these records would no longer be.
        """
        keys = _keyed(field, values)
        if not keys:
            return
        blocked, seen = False, []
        for source, reference in self._guard.catalog.referrers(self._visible.name):
            if reference.to != field.name:
                continue
            storage = self._guard.catalog.storage(source.name)
            refers = one_of(self._connection, storage.cell(reference.field).key, keys)
            if going and source.name == self._visible.name:
                refers &= ~one_of(self._connection, storage.cell("uuid").key, going)
            if not self._connection.scalar(sa.select(sa.exists().where(self._guard.in_tenant(storage.table), refers))):
                continue
            blocked = True
            if visible := self._guard.shape.seen_referring(source.name, reference):
                rows = Rows(self._guard, self._connection, source.name)
                if count := self._connection.scalar(rows.select([sa.func.count()], refers)):
                    seen.append(visible.counted(count))
        if blocked:
            among = f", among them {listed(seen)}" if seen else ""
            raise ConflictError(f"Cannot {attempt} while other records refer to it{among}.")


def _keyed(field: Field, values: Iterable[Any]) -> dict[Any, Any]:
    return {key_value(field, value): value for value in values if value is not None}
