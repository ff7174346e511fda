"""Moves one stage into its entity's table, inside the import's write transaction."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session
from sqlalchemy.schema import DropIndex

from records.change import Origin
from records.commit import journal_entry, stamps, starting_values
from records.dialects import is_sqlite
from records.errors import ConflictError
from records.loading.checks import Checks, Dangling
from records.loading.rights import check_rights
from records.loading.staging import Stage
from records.rows import Guard
from records.schema import Entity

Assignments = dict[str, sa.ColumnElement[Any]]


@dataclass(frozen=True)
class Loaded:
    """What an import did to one entity."""

    entity: Entity
    is_new: bool
    added: int
    changed: int
    unchanged: int
    removed: int
    dangling: tuple[Dangling, ...]
    change_id: str


class Publication:
    """An import calls `check` for all its entities, then `remove`, `write` and `finish` likewise."""

    def __init__(self, session: Session, guard: Guard, stage: Stage, *, is_new: bool) -> None:
        check_rights(guard, stage.entity.name, stage.fields, stage.mode)
        self._session = session
        self._connection = session.connection()
        self._guard = guard
        self._stage = stage
        self._mode = stage.mode
        self._is_new = is_new
        self._storage = guard.catalog.storage(stage.entity.name)
        self._checks = Checks(self._connection, guard, stage)
        self._start = starting_values(guard, self._storage)
        self._added = self._changed = self._removed = 0
        row_filter = guard.shape.grants[stage.entity.name].row_filter
        # How many references the row filter follows.
        self.path_length = len(row_filter.path.steps) if row_filter else 0

    def check(self, stages: Mapping[str, Stage]) -> None:
        self._checks.choice_was_made()
        self._checks.required_values(self._start)
        self._checks.unique_values()
        if self._mode.key:
            self._checks.key_names_one_record(self._mode.key)
        if self._mode.key or self._mode.replace:
            self._checks.nothing_orphaned(stages)

    def remove(self) -> None:
        if self._mode.replace:
            self._removed = self._connection.execute(self._storage.table.delete().where(self._checks.removed)).rowcount

    def write(self) -> None:
        try:
            if self._mode.key:
                self._update(self._mode.key)
            self._insert()
        except IntegrityError as error:
            # The file's own values were checked, so this is a default in a unique field, which may be hidden.
            noun = self._stage.entity.noun(2)
            raise ConflictError(f"These {noun} cannot be saved as they are. Ask an administrator.") from error

    def finish(self, origin: Origin) -> Loaded:
        dangling = self._checks.references()
        self._checks.within_reach()
        touched = self._added + self._changed + self._removed
        entry = journal_entry(self._session, self._guard, self._storage, "import", touched, origin)
        return Loaded(
            entity=self._guard.entity(self._stage.entity.name),
            is_new=self._is_new,
            added=self._added,
            changed=self._changed,
            unchanged=self._stage.count - self._added - self._changed,
            removed=self._removed,
            dangling=tuple(dangling),
            change_id=entry.uuid,
        )

    def _update(self, key: str) -> None:
        table, stage = self._storage.table, self._stage
        matching = table.update().where(self._checks.reachable, self._storage.cell(key).key == stage.cell(key).key)
        values: Assignments = {}
        differences, restoring = [], []
        for name in stage.fields:
            stored: Assignments = {column: table.c[column] for column in self._constants({name: None})}
            given = self._given(name, stored)
            first = self._storage.layout.columns[name]
            differences.append(stored[first].is_distinct_from(given[first]))
            if name != key and self._storage.entity.fields[name].unique:
                # Uniqueness is checked row by row, so records that trade values must first let go of them.
                filled = stage.cell(name).stored.is_not(None)
                restoring.append(matching.where(filled, self._storage.cell(name).stored.is_(None)).values(given))
                given = {column: sa.case((filled, sa.null()), else_=value) for column, value in given.items()}
            values |= given
        values = self._constants(stamps(self._guard, self._storage, "updated_at")) | values
        changing = matching.where(sa.or_(*differences)).values(values).values(version=table.c.version + 1)
        self._changed = self._connection.execute(changing).rowcount
        for statement in restoring:
            self._connection.execute(statement)

    def _insert(self) -> None:
        table, stage, connection = self._storage.table, self._stage, self._connection
        values = self._constants(self._start)
        for name in ("uuid", *stage.fields):
            values |= self._given(name, values)
        values |= {"tenant_id": sa.literal(self._guard.principal.tenant.id), "version": sa.literal(1)}
        # Building indexes afterwards is much faster. On PostgreSQL, dropping one would stop every reader.
        is_empty = self._is_new or (is_sqlite(connection) and connection.scalar(sa.select(table.c.id).limit(1)) is None)
        indexes = self._storage.indexes() if is_empty else []
        for index in indexes:
            connection.execute(DropIndex(index))
        rows = sa.select(*values.values()).select_from(stage.table).where(self._checks.added).order_by(stage.table.c.id)
        inserting = table.insert().from_select(list(values), rows).execution_options(preserve_rowcount=True)
        self._added = connection.execute(inserting).rowcount
        for index in indexes:
            index.create(connection)

    def _given(self, name: str, fallback: Assignments) -> Assignments:
        """The field's columns as staged. Where it has a starting value, an empty cell gives way to `fallback`."""
        own = (column.name for column in self._storage.columns_for(self._storage.entity.fields[name]))
        staged: Assignments = dict(zip(own, self._stage.columns(name), strict=True))
        if self._start[name] is None:
            return staged
        is_empty = self._stage.cell(name).stored.is_(None)
        return {column: sa.case((is_empty, fallback[column]), else_=value) for column, value in staged.items()}

    def _constants(self, values: Mapping[str, Any]) -> Assignments:
        columns = self._storage.table.c
        return {name: sa.literal(value, columns[name].type) for name, value in self._storage.row(values).items()}
