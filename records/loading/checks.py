"""What must hold when staged rows join the stored ones. Each refusal names a row of the file."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from records.dialects import is_sqlite
from records.errors import ConflictError, DeniedError, InvalidError, listed, quoted
from records.loading.rights import Mode
from records.loading.staging import Stage
from records.predicates import Predicate
from records.rows import Guard
from records.schema import Record, Reference


@dataclass(frozen=True)
class Dangling:
    """Rows that were loaded although their reference leads to no record."""

    reference: Reference
    count: int
    place: str
    value: str


class Checks:
    def __init__(self, connection: sa.Connection, guard: Guard, stage: Stage) -> None:
        self._connection = connection
        self._guard = guard
        self._stage = stage
        self._mode = mode = stage.mode
        self._visible = guard.entity(stage.entity.name)
        self._storage = guard.catalog.storage(stage.entity.name)
        # Conditions on the entity's table.
        self.reachable = guard.within_reach(connection, stage.entity.name, self._storage.table)
        self.removed: Predicate = self.reachable if mode.replace else sa.false()
        self._matched: Predicate = sa.false()
        # A condition on the stage.
        self.added: Predicate = sa.true()
        if mode.key:
            stored, staged = self._storage.cell(mode.key).key, stage.cell(mode.key).key
            self._matched = sa.and_(self.reachable, stored.is_not(None), ~self._absent(stored, staged))
            self.removed = sa.and_(self.removed, sa.or_(stored.is_(None), self._absent(stored, staged)))
            self.added = self._absent(staged, stored, self.reachable)

    def choice_was_made(self) -> None:
        if self._mode != Mode():
            return
        choices = "--append to add to them, --key FIELD to update them, or --replace"
        if "read" not in self._visible.operations:
            raise ConflictError(f"There may be {self._visible.noun(2)} already. Use --append to add to them.")
        if count := self._count(self._storage.table, self.reachable):
            raise ConflictError(f"{self._visible.name} already has {count:,} record{'s' * (count > 1)}. Use {choices}.")

    def key_names_one_record(self, name: str) -> None:
        key = self._storage.cell(name).key
        if self._storage.entity.fields[name].unique:
            return
        repeated = sa.select(key).where(self.reachable).group_by(key).having(sa.func.count() > 1)
        if found := self._stage.first(name, self._stage.cell(name).key.in_(repeated)):
            raise ConflictError(
                f"{self._stage.place(found[0], name)}: several {self._visible.noun(2)} have {quoted(found[1])}, "
                f"so {name} cannot be the key."
            )

    def required_values(self, start: Record) -> None:
        """Only of fields that the caller can set, as for any other write."""
        stage, noun = self._stage, self._visible.noun()
        for name, field in self._visible.fields.items():
            if not field.required or field.read_only or start[name] is not None:
                continue
            if name in stage.fields:
                if found := stage.first(name, stage.cell(name).stored.is_(None)):
                    raise InvalidError(f"{stage.place(found[0], name)}: it is empty, and every {noun} needs a value.")
            elif found := stage.first("uuid", self.added):
                raise InvalidError(f"{stage.place(found[0])}: every new {noun} needs {name}, and no column holds it.")

    def unique_values(self) -> None:
        """Against the records that the import leaves as they are."""
        # With every record within reach, one that has a row's key is matched, and so is no clash.
        matches_all = self._guard.shape.grants[self._visible.name].row_filter is None
        for name in self._stage.fields:
            if not self._storage.entity.fields[name].unique or (matches_all and name == self._mode.key):
                continue
            untouched = sa.not_(sa.func.coalesce(sa.or_(self.removed, self._matched), False))
            taken = sa.select(self._storage.cell(name).key).where(self._guard.in_tenant(self._storage.table), untouched)
            if self._connection.scalar(sa.select(taken.exists())) and (
                found := self._stage.first(name, self._stage.cell(name).key.in_(taken))
            ):
                raise ConflictError(
                    f"{self._stage.place(found[0], name)}: {name} is unique, "
                    f"and another {self._visible.noun()} already has {quoted(found[1])}."
                )

    def nothing_orphaned(self, stages: Mapping[str, Stage]) -> None:
        """Before any write. Referrers that this import replaces are left to `references`."""
        for source, reference in self._guard.catalog.referrers(self._visible.name):
            if (
                source.name in stages
                and stages[source.name].mode.replace
                and reference.field in stages[source.name].fields
                and self._guard.shape.grants[source.name].row_filter is None
            ):
                continue
            key, losing = self._storage.cell(reference.to).key, self.removed
            if reference.to in self._stage.fields:
                losing = sa.and_(sa.or_(losing, self._matched), self._absent(key, self._stage.cell(reference.to).key))
            holder = self._guard.catalog.storage(source.name)
            alias = holder.table.alias()
            orphaned = holder.cell(reference.field, alias).key.in_(sa.select(key).where(losing))
            if self._count(alias, self._guard.in_tenant(alias), orphaned):
                known = self._guard.shape.seen_referring(source.name, reference)
                raise ConflictError(
                    f"{listed(each.name for each in self._stage.sources)} would take away {self._visible.noun(2)} that "
                    f"{source.noun(2) if known else 'other records'} refer to. "
                    "Keep those rows, use --key so that records keep their identity, or replace both together."
                )

    def references(self) -> list[Dangling]:
        """After every write. A record out of reach counts as missing."""
        stage, dangling = self._stage, []
        for reference in self._storage.entity.references.values():
            if reference.field not in stage.fields:
                continue
            held = stage.cell(reference.field).key
            astray: Predicate = held.is_not(None)
            if reference.name in self._visible.references:
                target = self._guard.catalog.storage(reference.target)
                reach = self._guard.within_reach(self._connection, reference.target, target.table)
                astray = sa.and_(astray, self._absent(held, target.cell(reference.to).key, reach))
            if found := stage.first(reference.field, astray):
                place, value = stage.place(found[0], reference.field), quoted(found[1])
                # The record may come in a later file, but never under a uuid that is known beforehand.
                if reference.to == "uuid" or not self._guard.principal.is_admin:
                    raise InvalidError(f"{place}: {reference.field} points at no record: {value}.")
                dangling.append(Dangling(reference, self._count(stage.table, astray), place, value))
        return dangling

    def within_reach(self) -> None:
        """After every write: each row is now a record, new or matched, that the row filter lets through."""
        if self._guard.shape.grants[self._visible.name].row_filter is None:
            return
        not_new = self._absent(self._stage.cell("uuid").key, self._storage.cell("uuid").key, self.reachable)
        if found := self._stage.first("uuid", not_new, self.added):
            raise DeniedError(
                f"{self._stage.place(found[0])}: that would put the {self._visible.noun()} "
                "outside the records that you may work with."
            )

    def _count(self, table: sa.FromClause, *conditions: Predicate) -> int:
        return self._connection.execute(sa.select(sa.func.count()).select_from(table).where(*conditions)).scalar_one()

    def _absent(self, value: sa.ColumnElement[Any], among: sa.ColumnElement[Any], *conditions: Predicate) -> Predicate:
        """For a value that is not null. Each database takes quadratic time over the other's spelling."""
        candidates = sa.select(among).where(among.is_not(None), *conditions).correlate(None)
        if is_sqlite(self._connection):
            return value.not_in(candidates)
        inner = candidates.subquery()
        return ~sa.exists().where(inner.c[0] == value).correlate_except(inner)
