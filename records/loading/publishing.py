"""Moves one stage into its entity's table, inside the import's write transaction."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session
from sqlalchemy.schema import DropIndex

from records.change import Origin
from records.commit import stamps
from records.dialects import is_sqlite
from records.errors import ConflictError
from records.indexing import drop_built
from records.journal import journal_entry
from records.loading.checks import Checks, Dangling
from records.loading.differences import Differences, Overwritten
from records.loading.keeping import Keeper
from records.loading.matching import Assignments, Matching
from records.loading.rights import check_rights
from records.loading.staging import Stage
from records.rows import Guard
from records.schema import Entity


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
    # As in a forecast.
    renamed: tuple[int, str] | None
    overwritten: Overwritten
    change_id: str


class StaleError(ConflictError):
    """The import would now do more than its preview showed."""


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
        self._matching = Matching(self._connection, guard, stage)
        self._checks = Checks(self._matching)
        self._keeper = Keeper(self._matching)
        self._overwritten = Overwritten()
        self._renamed: tuple[int, str] | None = None
        self._added = self._changed = self._removed = 0
        row_filter = guard.shape.grants[stage.entity.name].row_filter
        # How many references the row filter follows.
        self.path_length = len(row_filter.path.steps) if row_filter else 0

    def check(self, stages: Mapping[str, Stage], seen: int | None) -> None:
        """`seen` is from the forecast that the person approved, if there was one."""
        self._checks.before_writing(stages)
        self._renamed = self._stage.renamed(self._matching.added)
        differences = Differences(self._matching)
        self._overwritten = differences.overwritten()
        if seen is not None and max(self._overwritten.latest, differences.latest_import()) > seen:
            raise StaleError(f"Someone changed these {self._stage.entity.noun(2)} after the preview was made.")

    def remove(self) -> None:
        if self._mode.replace and not self._is_new:
            removing = self._storage.table.delete().where(self._keeper.removing())
            self._removed = self._connection.execute(removing).rowcount

    def write(self) -> None:
        try:
            if self._mode.key and not self._is_new:
                self._update(self._mode.key)
            self._keeper.adding()
            self._insert()
        except IntegrityError as error:
            # The file's own values were checked, so this is a default in a unique field, which may be hidden.
            noun = self._stage.entity.noun(2)
            raise ConflictError(f"These {noun} cannot be saved as they are. Ask an administrator.") from error

    def finish(self, origin: Origin, proven: Collection[str]) -> Loaded:
        dangling = self._checks.references(proven)
        self._checks.within_reach()
        touched = self._added + self._changed + self._removed
        details = {
            "added": self._added,
            "changed": self._changed,
            "removed": self._removed,
            "kept": self._keeper.count,
            "named": self._keeper.named,
            "set": self._stage.fields,
            "uuid_prefix": self._stage.uuid_prefix if self._added else None,
        }
        entry = journal_entry(self._session, self._guard, self._storage, "import", touched, origin, details=details)
        self._keeper.save(entry.id)
        return Loaded(
            entity=self._guard.entity(self._stage.entity.name),
            is_new=self._is_new,
            added=self._added,
            changed=self._changed,
            unchanged=self._stage.count - self._added - self._changed,
            removed=self._removed,
            dangling=tuple(dangling),
            renamed=self._renamed,
            overwritten=self._overwritten,
            change_id=entry.uuid,
        )

    def _update(self, key: str) -> None:
        table, stage = self._storage.table, self._stage
        matching = table.update().where(self._matching.paired)
        values: Assignments = {}
        restoring = []
        for name in stage.fields:
            given = self._matching.updated(name)
            if name != key and self._storage.entity.fields[name].unique:
                # Uniqueness is checked row by row, so records that trade values must first let go of them.
                filled = stage.cell(name).stored.is_not(None)
                restoring.append(matching.where(filled, self._storage.cell(name).stored.is_(None)).values(given))
                given = {column: sa.case((filled, sa.null()), else_=value) for column, value in given.items()}
            values |= given
        values = self._matching.constants(stamps(self._guard, self._storage, "updated_at")) | values
        changing = table.update().where(self._keeper.changing()).values(values).values(version=table.c.version + 1)
        self._changed = self._connection.execute(changing).rowcount
        for statement in restoring:
            self._connection.execute(statement)

    def _insert(self) -> None:
        table, stage, connection = self._storage.table, self._stage, self._connection
        values = self._matching.constants(self._matching.start)
        for name in ("uuid", *stage.fields):
            values |= self._matching.given(name, values)
        values |= {"tenant_id": sa.literal(self._guard.principal.tenant.id), "version": sa.literal(1)}
        # Building indexes afterwards is much faster. On PostgreSQL, dropping one would stop every reader.
        is_empty = self._is_new or (is_sqlite(connection) and connection.scalar(sa.select(table.c.id).limit(1)) is None)
        indexes = self._storage.indexes() if is_empty else []
        if is_empty:
            drop_built(connection, self._storage, self._storage.entity.fields)
        for index in indexes:
            connection.execute(DropIndex(index))
        rows = (
            sa.select(*values.values()).select_from(stage.table).where(self._matching.added).order_by(stage.table.c.id)
        )
        inserting = table.insert().from_select(list(values), rows).execution_options(preserve_rowcount=True)
        self._added = connection.execute(inserting).rowcount
        for index in indexes:
            index.create(connection)
