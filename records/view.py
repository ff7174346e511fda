"""Reading records, as one principal."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from models.journal import JournalEntry
from records.dialects import lock_tables, time_limit
from records.errors import NotFoundError, quoted
from records.names import fold
from records.policy import Shape
from records.query import MAX_LIMIT, Condition, Filter, Page, Query
from records.rows import Guard, Rows
from records.schema import Entity, Path, Record, Reference, follow


def missing(entity: Entity, uuid: object) -> NotFoundError:
    return NotFoundError(f"There is no {entity.noun()} with the uuid {quoted(uuid)}.")


class View:
    """The entities, rows and fields that one principal may see; nothing else exists in it.

    One from `Records.view` holds no connection, so it may be kept during a turn and used from any thread.
    """

    def __init__(self, transaction: Callable[[], AbstractContextManager[Session]], guard: Guard) -> None:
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
        with self._rows(query.entity) as rows:
            return rows.page(query)

    def get(self, entity: str, uuid: str) -> Record:
        found = self.run(Query(entity, Condition("uuid", "eq", uuid), limit=2)).items
        if not found:
            raise missing(self.entity(entity), uuid)
        return found[0]

    def distinct(self, entity: str, path: str, filter_: Filter | None = None, limit: int = MAX_LIMIT) -> list[Any]:
        """Up to `limit` of the values that the field holds in matching rows, in no order."""
        with self._rows(entity) as rows:
            return rows.distinct(path, filter_, limit)

    def referred(self, reference: Reference, keys: Iterable[Any]) -> dict[Any, Record]:
        """For each key that leads to a record within reach, that record's uuid and title fields."""
        wanted = tuple({key for key in keys if key is not None})
        if not wanted:
            return {}
        target = self.entity(reference.target)
        fields = tuple(dict.fromkeys(("uuid", reference.to, *target.title_fields)))
        found = self.run(Query(target.name, Condition(reference.to, "in", wanted), fields, limit=len(wanted) + 1))
        by_key = {fold(str(record[reference.to])): record for record in found.items}
        return {key: by_key[fold(str(key))] for key in wanted if fold(str(key)) in by_key}

    def last_loaded(self, entity: str) -> datetime | None:
        """When an import last went into this tenant's records of the entity."""
        storage = self._guard.catalog.storage(self._guard.entity(entity, "read").name)
        imports = select(JournalEntry.created_at).filter_by(
            schema_id=storage.schema_id, tenant_id=self.principal.tenant.id, operation="import"
        )
        with self._transaction() as session:
            moment = session.scalar(imports.order_by(JournalEntry.id.desc()).limit(1))
        return moment and moment.astimezone(self.now.tzinfo)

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

    @contextmanager
    def _rows(self, entity: str) -> Iterator[Rows]:
        with self._transaction() as session, time_limit(connection := session.connection()):
            lock_tables(connection, self.principal.domain.id, to_alter=False)
            yield Rows(self._guard, connection, entity)
