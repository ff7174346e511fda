"""How staged rows meet stored records: which are added, changed and removed. A preview and its import both ask here."""

from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa

from records.commit import starting_values
from records.dialects import is_sqlite
from records.loading.staging import Stage
from records.predicates import Predicate
from records.rows import Guard
from records.values import coerce

Assignments = dict[str, sa.ColumnElement[Any]]


class Matching:
    def __init__(self, connection: sa.Connection, guard: Guard, stage: Stage) -> None:
        self.connection = connection
        self.guard = guard
        self.stage = stage
        self.visible = guard.entity(stage.entity.name)
        self.storage = storage = guard.catalog.storage(stage.entity.name)
        self.start = starting_values(guard, storage)
        # The file says when its rows were made, and where it does not, today would be an invention.
        for name in {"created_at", "updated_at"} & {*stage.fields} & {*self.start}:
            self.start[name] = coerce(storage.entity.fields[name], storage.entity.fields[name].default, guard.now)
        # In a preview, the stage may have fields that the entity has yet to get.
        self.fields = [name for name in stage.fields if name in storage.entity.fields]
        # Conditions on the entity's table.
        self.reachable = guard.within_reach(connection, stage.entity.name, storage.table)
        self.removed: Predicate = self.reachable if stage.mode.replace else sa.false()
        self.matched: Predicate = sa.false()
        # On the stage.
        self.added: Predicate = sa.true()
        # On both.
        self.paired: Predicate = sa.false()
        if stage.mode.key:
            stored, staged = storage.cell(stage.mode.key).key, stage.cell(stage.mode.key).key
            self.matched = sa.and_(self.reachable, stored.is_not(None), ~self.absent(stored, staged))
            self.removed = sa.and_(self.removed, sa.or_(stored.is_(None), self.absent(stored, staged)))
            self.added = self.absent(staged, stored, self.reachable)
            self.paired = sa.and_(self.reachable, stored == staged)

    @property
    def changed(self) -> Predicate:
        """On a record and its row."""
        return sa.and_(self.paired, sa.or_(*map(self.differs, self.stage.fields)))

    def differs(self, name: str) -> Predicate:
        if name not in self.fields:
            return self.stage.cell(name).stored.is_not(None)
        column = self.storage.layout.columns[name]
        return self.storage.table.c[column].is_distinct_from(self.updated(name)[column])

    def updated(self, name: str) -> Assignments:
        """The field's columns in a record that a row is paired with."""
        return self.given(name, {column: self.storage.table.c[column] for column in self.constants({name: None})})

    def given(self, name: str, fallback: Assignments) -> Assignments:
        """The field's columns as staged. Where it has a starting value, an empty cell gives way to `fallback`."""
        own = (column.name for column in self.storage.columns_for(self.storage.entity.fields[name]))
        staged: Assignments = dict(zip(own, self.stage.columns(name), strict=True))
        if self.start[name] is None:
            return staged
        is_empty = self.stage.cell(name).stored.is_(None)
        return {column: sa.case((is_empty, fallback[column]), else_=value) for column, value in staged.items()}

    def constants(self, values: Mapping[str, Any]) -> Assignments:
        columns = self.storage.table.c
        return {name: sa.literal(value, columns[name].type) for name, value in self.storage.row(values).items()}

    def count(self, table: sa.FromClause, *conditions: Predicate) -> int:
        return self.connection.execute(sa.select(sa.func.count()).select_from(table).where(*conditions)).scalar_one()

    def absent(self, value: sa.ColumnElement[Any], among: sa.ColumnElement[Any], *conditions: Predicate) -> Predicate:
        """For a value that is not null. Each database takes quadratic time over the other's spelling."""
        candidates = sa.select(among).where(among.is_not(None), *conditions).correlate(None)
        if is_sqlite(self.connection):
            return value.not_in(candidates)
        inner = candidates.subquery()
        return ~sa.exists().where(inner.c[0] == value).correlate_except(inner)
