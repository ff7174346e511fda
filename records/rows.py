"""The one place where a `Query` becomes SQL, and where the tenant and the row filter join it."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache, partial
from typing import Any, cast

import sqlalchemy as sa
from sqlalchemy.sql import FromClause

from records.catalog import Catalog
from records.dialects import one_of
from records.errors import DeniedError, InvalidError, LimitError, quoted
from records.policy import RowFilter, Shape
from records.predicates import Comparison, Predicate, negated
from records.principal import Principal
from records.query import Condition, Filter, Sort
from records.schema import Entity, Operation, Path, Record, Reference, find_entity, follow
from records.storage import Cell, Storage, key_value, reader
from records.values import coerce

MAX_JOINS = 30


@dataclass(frozen=True)
class Guard:
    """One principal's rights at one moment. `now` is in their time zone."""

    catalog: Catalog
    principal: Principal
    now: datetime

    @property
    def shape(self) -> Shape:
        return self.catalog.shape(self.principal.role, self.principal.scope)

    def entity(self, name: str, operation: Operation | None = None) -> Entity:
        entities = self.shape.entities
        entity = entities.get(name) or entities[find_entity(name, entities)]
        if operation is not None and operation not in entity.operations:
            raise DeniedError(f"You may not {operation} {entity.noun(2)}.")
        return entity

    def allowed_values(self, row_filter: RowFilter) -> list[Any]:
        """The user's values that the filtered field could hold; any other matches no row."""
        allowed = []
        for given in self.principal.values_of(row_filter.attribute):
            with suppress(InvalidError):
                allowed.append(coerce(row_filter.path.field, given, self.now))
        return allowed

    def in_tenant(self, source: FromClause) -> Predicate:
        return _of_tenant(source, self.principal.tenant.id)

    def within_reach(self, connection: sa.Connection, entity: str, source: FromClause) -> Predicate:
        row_filter = self.shape.grants[entity].row_filter
        if row_filter is None:
            return self.in_tenant(source)
        passes = self._passes(connection, row_filter, row_filter.path.steps, entity, source)
        return sa.and_(self.in_tenant(source), passes)

    def _passes(
        self,
        connection: sa.Connection,
        row_filter: RowFilter,
        steps: Sequence[Reference],
        entity: str,
        source: FromClause,
    ) -> Predicate:
        # The administrator wrote this path, so it may cross records and fields that the user cannot see.
        storage, field = self.catalog.storage(entity), row_filter.path.field
        if not steps:
            keys = [key_value(field, value) for value in self.allowed_values(row_filter)]
            return one_of(connection, storage.cell(field.name, source).key, keys)
        step, target = steps[0], self.catalog.storage(steps[0].target)
        alias = target.table.alias()
        passing = sa.select(target.cell(step.to, alias).key).where(
            self.in_tenant(alias), self._passes(connection, row_filter, steps[1:], step.target, alias)
        )
        return storage.cell(step.field, source).key.in_(passing)


@lru_cache(maxsize=512)
def _of_tenant(source: FromClause, tenant_id: int) -> Predicate:
    return source.c.tenant_id == tenant_id


@dataclass(frozen=True)
class Base:
    """What rows are read from: an entity's table, or another query."""

    entity: Entity
    table: FromClause
    reach: Predicate
    cell: Callable[[str], Cell]
    # The order of rows that a sort leaves level: each key, and whether it descends.
    ties: tuple[tuple[sa.ColumnElement[Any], bool], ...]
    # Where `table` is the entity's own.
    storage: Storage | None = None


class Aliases:
    """Hands out the aliases of one statement, each once."""

    def __init__(self) -> None:
        self._used: Counter[Storage] = Counter()

    def another(self, storage: Storage) -> FromClause:
        self._used[storage] += 1
        return storage.alias(self._used[storage] - 1)


def stored_base(guard: Guard, connection: sa.Connection, entity: str, aliases: Aliases | None = None) -> Base:
    """`aliases` for a query inside another, which may read the same table."""
    visible = guard.entity(entity, "read")
    storage = guard.catalog.storage(visible.name)
    table = aliases.another(storage) if aliases else storage.table
    reach = guard.within_reach(connection, visible.name, table)
    return Base(visible, table, reach, partial(storage.cell, source=table), ((table.c.id, False),), storage)


class Rows:
    """One entity's rows as a principal sees them, joined to whatever the paths used so far lead to."""

    def __init__(
        self, guard: Guard, connection: sa.Connection, entity: str | Base, aliases: Aliases | None = None
    ) -> None:
        """Without `aliases`, its joins are the only ones in their statement."""
        self._aliases = aliases or Aliases()
        self.base = stored_base(guard, connection, entity) if isinstance(entity, str) else entity
        self.entity = self.base.entity
        self.table = self.base.table
        self._guard = guard
        self._connection = connection
        self._joined: FromClause = self.table
        self._sources: dict[tuple[Reference, ...], FromClause] = {}

    @property
    def has_joins(self) -> bool:
        return bool(self._sources)

    def distinct(self, path: str, filter_: Filter | None, limit: int) -> list[Any]:
        cell = self._comparable(path)
        statement = self.select([cell.stored], self.condition(filter_)).where(cell.stored.is_not(None))
        found = self._connection.execute(statement.distinct().limit(limit))
        return [record[path] for record in decode({path: cell}, found, self._guard.now)]

    def select(self, columns: Iterable[sa.ColumnElement[Any]], condition: Predicate | None = None) -> sa.Select[Any]:
        """Call it after `cell`, `condition` and `order`, which add the joins that they need."""
        return sa.select(*columns).select_from(self._joined).where(*self._kept(condition))

    def cell(self, path: str) -> Cell:
        found = self._path(path)
        return self.cell_at(found.steps, found.field.name)

    def cell_at(self, steps: tuple[Reference, ...], name: str) -> Cell:
        """The steps and the name must come from the caller's own entities."""
        if not steps:
            return self.base.cell(name)
        return self._guard.catalog.storage(steps[-1].target).cell(name, self._source(steps))

    def condition(self, filter_: Filter | None) -> Predicate | None:
        return None if filter_ is None else self._predicate(filter_)

    def order(self, sorts: Iterable[Sort]) -> list[sa.ColumnElement[Any]]:
        """Ends with the order of creation, so that paging is stable."""
        return [*ordered(self.sort_keys(sorts)), self.table.c.id]

    def sort_keys(self, sorts: Iterable[Sort]) -> list[tuple[sa.ColumnElement[Any], bool]]:
        return [(self._comparable(each.path).key, each.descending) for each in sorts]

    def _kept(self, condition: Predicate | None) -> tuple[Predicate, ...]:
        return (self.base.reach,) if condition is None else (self.base.reach, condition)

    def _path(self, path: str) -> Path:
        return follow(self._guard.shape.entities, self.entity, path)

    def _comparable(self, path: str) -> Cell:
        cell = self.cell(path)
        if cell.field.is_json:
            raise InvalidError(f"{quoted(path)} holds JSON or a list, which has no order.")
        return cell

    def _predicate(self, filter_: Filter) -> Predicate:
        if isinstance(filter_, Condition):
            test = self._test(filter_)
            # In brackets, a condition of several terms counts once towards SQLite's 1,000 terms in a row.
            return cast(Predicate, sa.tuple_(test)) if isinstance(test, sa.BooleanClauseList) else test
        parts = [self._predicate(each) for each in filter_.conditions]
        if filter_.op == "or":
            return sa.or_(sa.false(), *parts)
        every = sa.and_(sa.true(), *parts)
        return negated(every) if filter_.op == "not" else every

    def _test(self, condition: Condition) -> Predicate:
        cell, values = self.cell(condition.path), partial(self._values_at, condition.path)
        return Comparison(self._connection, cell, self._guard.now, values).test(condition.op, condition.value)

    def _values_at(self, path: str) -> sa.Select[Any]:
        found = self._path(path)
        rows = Rows(self._guard, self._connection, found.entity.name, self._aliases)
        return rows.select([rows.cell(found.field.name).stored]).distinct()

    def _source(self, steps: tuple[Reference, ...]) -> FromClause:
        if steps not in self._sources:
            if len(self._sources) >= MAX_JOINS:
                raise LimitError(f"A query may follow at most {MAX_JOINS} different references.")
            step = steps[-1]
            held, target = self.cell_at(steps[:-1], step.field), self._guard.catalog.storage(step.target)
            alias = self._aliases.another(target)
            # The guard is part of the join, so a record out of reach reads as empty and its referrer stays.
            reach = self._guard.within_reach(self._connection, step.target, alias)
            self._joined = self._joined.outerjoin(alias, sa.and_(target.cell(step.to, alias).key == held.key, reach))
            self._sources[steps] = alias
        return self._sources[steps]


def ordered(keys: Iterable[tuple[sa.ColumnElement[Any], bool]]) -> list[sa.ColumnElement[Any]]:
    return [(key.desc() if down else key.asc()).nulls_last() for key, down in keys]


def decode(cells: Mapping[str, Cell], rows: Iterable[Sequence[Any]], now: datetime) -> list[Record]:
    """Rows that begin with the cells' stored values, as records."""
    readers = [(name, read) for name, cell in cells.items() if (read := reader(cell.field, now.tzinfo))]
    records = [dict(zip(cells, row, strict=False)) for row in rows]
    for name, read in readers:
        for record in records:
            if record[name] is not None:
                record[name] = read(record[name])
    return records
