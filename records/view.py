"""Reading records, as one principal."""

import time
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import replace
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, func, select
from sqlalchemy.orm import Session

from models.journal import JournalEntry, JournalRecord
from records import indexing, journal
from records.analysis.results import Compiled, Outline
from records.analysis.scope import Scope
from records.analysis.statements import Row, Statement, dry_work, scope_of, sketch
from records.commit import starting_values
from records.dialects import is_sqlite, lock_tables, number_limits, time_limit
from records.errors import InvalidError, LimitError, NotFoundError, quoted
from records.names import fold
from records.paging import Pager
from records.policy import Shape
from records.query import MAX_LIMIT, OPERATORS, Condition, Filter, Other, Page, Query, conditions_in
from records.rows import Guard
from records.schema import Entity, Path, Record, Reference, follow

EXPORT_SECONDS = 3600.0


def missing(entity: Entity, uuid: object) -> NotFoundError:
    return NotFoundError(f"There is no {entity.noun()} with the uuid {quoted(uuid)}.")


@contextmanager
def _if_slow(connection: Connection, then: Callable[[], None]) -> Iterator[None]:
    # SQLite works on this thread, so a busy server does not make a quick query look slow.
    clock = time.thread_time if is_sqlite(connection) else time.monotonic
    began = clock()
    try:
        yield
    finally:
        if clock() - began >= indexing.SLOW_SECONDS:
            then()


class View:
    """The entities, rows and fields that one principal may see; nothing else exists in it.

    One from `Records.view` holds no connection, so it may be kept during a turn and used from any thread.
    """

    def __init__(
        self,
        transaction: Callable[[], AbstractContextManager[Session]],
        guard: Guard,
        indexer: indexing.Indexer | None = None,
    ) -> None:
        self._indexer = indexer
        self._transaction = transaction
        self._guard = guard
        self.principal = guard.principal
        self.now = guard.now
        self.shape: Shape = guard.shape

    @property
    def readable(self) -> list[Entity]:
        return [entity for entity in self.shape.entities.values() if "read" in entity.operations]

    def entity(self, name: str) -> Entity:
        return self._guard.entity(name)

    def path(self, entity: str, path: str) -> Path:
        return follow(self.shape.entities, self.entity(entity), path)

    def run(self, query: Query) -> Page:
        if query.top and self.is_plain(every := replace(query, top=None)):
            return self._top(every, query.top)
        if not self.is_plain(query):
            with self._indexing() as needs, self._reading() as connection, number_limits():
                statement = Statement(self._guard, connection, query)
                if self._indexer:
                    self._indexer.note(connection, statement.uses)
                with _if_slow(connection, lambda: needs.extend(statement.needs)):
                    return statement.page()
        with self._pager(query) as pager:
            return pager.page()

    def is_plain(self, query: Query) -> bool:
        """Whether it only picks stored records by their fields and those of the records that they refer to."""
        if query != Query(query.entity, query.filter, query.select, query.sort, query.limit, query.offset):
            return False
        conditions = list(conditions_in(query.filter))
        if any(each.op not in OPERATORS or isinstance(each.value, Query | Other) for each in conditions):
            return False
        entity = self.entity(query.entity)
        try:
            for path in (*query.select, *(each.path for each in query.sort), *(each.path for each in conditions)):
                follow(self.shape.entities, entity, path)
        except InvalidError:
            return False
        return True

    def outline(self, query: Query) -> Outline:
        return self.sketch(query).outline

    def sketch(self, query: Query) -> Compiled:
        """For `records/` to put into words. It cannot be run."""
        return sketch(self._guard, query)

    def dry_scope(self, entity: str) -> Scope:
        """Likewise, of an entity's own rows."""
        return dry_work(self._guard).scope(entity)

    @contextmanager
    def everything(self, query: Query, most: int) -> Iterator[tuple[int, Iterator[list[Row]]]]:
        """The number of rows in the whole answer, and those rows in batches, in the order of its outline.

        It holds a connection and may take an hour. More than `most` rows are refused before any is read.
        """
        with self._transaction() as session, number_limits():
            lock_tables(connection := session.connection(), self.principal.domain.id, to_alter=False)
            with time_limit(connection, EXPORT_SECONDS):
                statement = Statement(self._guard, connection, query)
                if (total := statement.count()) > most:
                    raise LimitError(f"This has {total:,} rows, and the limit is {most:,}. Narrow it with a filter.")
                with closing(statement.batches()) as batches:
                    yield total, batches

    def items(self, query: Query) -> list[Record]:
        """The page without its total, which can take far longer."""
        if not self.is_plain(query):
            return self.run(query).items
        with self._pager(query) as pager:
            return pager.items()

    def is_large(self, entity: str) -> bool:
        """Whether reading all of the entity's table takes long enough to notice."""
        with self._reading() as connection:
            return indexing.is_large(connection, self._guard.catalog.storage(self._guard.entity(entity, "read").name))

    def get(self, entity: str, uuid: str) -> Record:
        found = self.run(Query(entity, Condition("uuid", "eq", uuid), limit=2)).items
        if not found:
            raise missing(self.entity(entity), uuid)
        return found[0]

    def distinct(self, entity: str, path: str, filter_: Filter | None = None, limit: int = MAX_LIMIT) -> list[Any]:
        """Up to `limit` of the values that the field holds in matching rows, in no order."""
        with self._reading() as connection:
            return scope_of(self._guard, connection, entity).distinct(path, filter_, limit)

    def referred(self, reference: Reference, keys: Iterable[Any]) -> dict[Any, Record]:
        """For each key that leads to a record within reach, that record's uuid and title fields."""
        wanted = tuple({key for key in keys if key is not None})
        if not wanted:
            return {}
        target = self.entity(reference.target)
        fields = tuple(dict.fromkeys(("uuid", reference.to, *target.title_fields)))
        found = self.items(Query(target.name, Condition(reference.to, "in", wanted), fields, limit=len(wanted)))
        by_key = {fold(str(record[reference.to])): record for record in found}
        return {key: by_key[fold(str(key))] for key in wanted if fold(str(key)) in by_key}

    def last_loaded(self, entity: str) -> datetime | None:
        """When an import last went into this tenant's records of the entity."""
        return next(iter(self.last_loads([entity]).values()), None)

    def last_loads(self, entities: Iterable[str]) -> dict[str, datetime]:
        """`last_loaded` by entity, for those that have been loaded."""
        readable = (self._guard.entity(entity, "read").name for entity in entities)
        names = {self._guard.catalog.storage(name).schema_id: name for name in readable}
        imports = (
            select(JournalEntry.schema_id, func.max(JournalEntry.created_at))
            .filter_by(tenant_id=self.principal.tenant.id, operation="import")
            .where(JournalEntry.schema_id.in_(names))
            .group_by(JournalEntry.schema_id)
        )
        with self._transaction() as session:
            return {names[schema]: moment.astimezone(self.now.tzinfo) for schema, moment in session.execute(imports)}

    def starting_values(self, entity: str) -> Record:
        """What a new record would hold in each visible field that is not given."""
        visible = self._guard.entity(entity, "create")
        values = starting_values(self._guard, self._guard.catalog.storage(visible.name))
        return {name: values[name] for name in visible.fields}

    def has_created(self, uuid: str) -> bool:
        """Whether this user ever created a record with the uuid, in reach today or not."""
        entries = select(JournalEntry.id).filter_by(user_id=self.principal.user_id, operation="create")
        with self._transaction() as session:
            return session.scalar(entries.join(JournalRecord).filter_by(record_uuid=uuid).limit(1)) is not None

    def standings(self, change_ids: Collection[str]) -> dict[str, journal.Standing]:
        """Whether each of these changes has been undone, and whether this user may reverse that or it."""
        if not change_ids:
            return {}
        with self._transaction() as session:
            return journal.standings(session, self._guard, change_ids)

    def related_standings(self, change_id: str) -> dict[str, journal.Standing]:
        with self._transaction() as session:
            return journal.related_standings(session, self._guard, change_id)

    def latest_change(self, conversation_id: str) -> str:
        with self._transaction() as session:
            return journal.latest_change(session, self._guard, conversation_id)

    def reach(self) -> dict[str, Any]:
        """What can be read through this view, as JSON for `covers` to compare with later."""
        reach = {}
        for entity in self.readable:
            grant = self.shape.grants[entity.name]
            reach[entity.name] = limits = dict[str, Any](hidden=sorted(grant.hidden))
            if grant.row_filter:
                allowed = self._guard.allowed_values(grant.row_filter)
                limits |= {"path": grant.row_filter.written, "values": sorted(fold(str(each)) for each in allowed)}
        return reach

    def state(self) -> Hashable:
        """Equal for two views only while they show the same records: the same rights, and no write in between."""
        latest = select(func.max(JournalEntry.id)).filter_by(tenant_id=self.principal.tenant.id)
        filters = filter(None, (grant.row_filter for grant in self.shape.grants.values()))
        allowed = tuple(tuple(self._guard.allowed_values(each)) for each in filters)
        with self._transaction() as session:
            return self.shape, self.principal.tenant.id, allowed, session.scalar(latest)

    def covers(self, earlier: Mapping[str, Any]) -> bool:
        """Whether everything that an earlier `reach` allowed is still allowed."""
        today = self.reach()
        for entity, then in earlier.items():
            now = today.get(entity)
            if now is None or not set(now["hidden"]) <= set(then["hidden"]):
                return False
            if "path" in now and not (now["path"] == then.get("path") and set(then["values"]) <= set(now["values"])):
                return False
        return True

    def _top(self, query: Query, top: int) -> Page:
        """A list that is full needs no count of all the rest."""
        page = replace(query, limit=max(0, min(query.limit, top - query.offset)))
        with self._pager(page) as pager:
            if page.limit and page.offset + page.limit == top and len(items := pager.items()) == page.limit:
                return Page(items, top)
            found = pager.page()
        return Page(found.items, min(found.total, top))

    @contextmanager
    def _pager(self, query: Query) -> Iterator[Pager]:
        with self._indexing() as needs, self._reading() as connection:
            pager = Pager(self._guard, connection, query)
            with _if_slow(connection, lambda: needs.extend(pager.needs())):
                yield pager
            if self._indexer:
                self._indexer.note(connection, pager.uses())

    @contextmanager
    def _indexing(self) -> Iterator[list[indexing.Need]]:
        """Asks for what is put in the list, once the block has given back its connection."""
        needs: list[indexing.Need] = []
        try:
            yield needs
        finally:
            # A query that ran out of time needs its index most of all.
            if needs and self._indexer:
                self._indexer.ask(self.principal.domain.id, self._guard.catalog.revision, needs)

    @contextmanager
    def _reading(self) -> Iterator[Connection]:
        with self._transaction() as session, time_limit(connection := session.connection()):
            lock_tables(connection, self.principal.domain.id, to_alter=False)
            yield connection
