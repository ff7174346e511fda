"""Fetches one page of a query, and on a large table takes the short way to it. Every way gives the same rows.

A page is either read in order until it is full, which is quick where many rows match, or sorted out of all the
matches, which is quick where few do. PostgreSQL tells which from its statistics. For SQLite it is found out here.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

import sqlalchemy as sa
from sqlalchemy.sql import FromClause

from records.dialects import is_sqlite, one_of
from records.indexing import SORTED_CHARACTERS, Need, built, is_large, sort_key
from records.predicates import Predicate
from records.query import Condition, Page, Query, Sort, conjuncts
from records.rows import Guard, Rows, decode
from records.schema import Path, Record, follow
from records.storage import Storage

_RANGES = ("eq", "in", "gt", "gte", "lt", "lte", "between")
_TEXT_TESTS = ("contains", "starts_with", "ends_with")
_MOST_FILTERS_INDEXED = 3
# Rows: so few that sorting them is quick, and so many that reading them through an index gains nothing.
_FEW, _MANY = 5000, 100_000
_FIRST_TARGETS = (10, 100, 1000)
_LATE = 1000

_Columns = Sequence[sa.ColumnElement[Any]]


@dataclass(frozen=True)
class _Test:
    """A condition that every matching row meets."""

    condition: Condition
    path: Path

    @property
    def needs_a_value(self) -> bool:
        op, value = self.condition.op, self.condition.value
        values = value if isinstance(value, tuple | list) else (value,)
        return op in (*_RANGES, *_TEXT_TESTS) and not any(each in (None, "") for each in values)

    @property
    def is_by_key(self) -> bool:
        """Whether an index that every table has from the start finds its rows."""
        return _is_key(self.path) and self.condition.op in ("eq", "in") and self.needs_a_value

    @property
    def wants_index(self) -> bool:
        return self.condition.op in (*_RANGES, "exists") and not (self.path.field.is_json or self.is_by_key)


class Pager:
    def __init__(self, guard: Guard, connection: sa.Connection, query: Query) -> None:
        self._guard = guard
        self._connection = connection
        self._query = query
        self._rows = Rows(guard, connection, query.entity)
        self._table = self._rows.table
        self._condition = self._rows.condition(query.filter)
        # The joins that the page adds after this cannot change the count.
        self._counting = self._rows.select([sa.func.count()], self._condition)
        self._cells = {path: self._rows.cell(path) for path in query.select or self._rows.entity.fields}
        self._order = self._rows.order(query.sort)
        self._tests = [
            _Test(each, self._path(each.path)) for each in conjuncts(query.filter) if isinstance(each, Condition)
        ]
        self._own = [test for test in self._tests if not test.path.steps]
        self._storage = guard.catalog.storage(self._rows.entity.name)
        self._row_filter = guard.shape.grants[self._rows.entity.name].row_filter
        self._built: dict[Storage, list[str]] = {}

    def page(self) -> Page:
        query, items = self._query, self.items()
        if len(items) < query.limit and (items or not query.offset):
            return Page(items, query.offset + len(items))
        return Page(items, self._connection.execute(self._counting.where(*self._to_count())).scalar_one())

    def items(self) -> list[Record]:
        if not self._query.limit:
            return []
        if not self._is_steered:
            return self._fetch(())
        if (in_order := self._in_order()) is not None:
            return self._fetch(in_order)
        for start in self._starts():
            if len(items := self._fetch(start)) == self._query.limit:
                return items
        joins = list(self._from_targets())
        return self._fetch([*self._narrowest[1], *joins], sorting=bool(joins) and self._query.offset < _LATE)

    def needs(self) -> list[Need]:
        """What to index, had the query been slow."""
        # After a timeout PostgreSQL answers nothing more in this transaction, so only what is known is left out.
        wanted = self._wanted()
        return [need for need in wanted if need.index_name(self._connection) not in self._built.get(need.storage, ())]

    def uses(self) -> list[Need]:
        """The indexes that serve it, built or not. None on a small table."""
        return self._wanted() if self._is_steered else []

    def _wanted(self) -> list[Need]:
        if self._names_its_rows:
            return []
        filters = [self._need(test.condition.path) for test in self._tests if test.wants_index]
        filters = [*([self._reach_need] if self._reach_need else ()), *filters]
        sorts = self._query.sort[:1] if self._query.limit else ()
        orders = [self._pair_need or self._need(sort.path, sort) for sort in sorts]
        # Where one index gives both the matches and their order, it also counts them.
        return orders if orders and self._pair_need else [*filters[:_MOST_FILTERS_INDEXED], *orders]

    @cached_property
    def _pair_need(self) -> Need | None:
        """The index for the commonest kind of list: the rows with one value in a field, sorted by another."""
        query = self._query
        if not (is_sqlite(self._connection) and query.sort and self._own and self._row_filter is None):
            return None
        test, sort = self._own[0], query.sort[0]
        field, sorted_by = test.path.field, self._path(sort.path)
        is_one_value = test.condition.op == "eq" and test.needs_a_value and not (field.is_time or field.is_json)
        if not is_one_value or len(list(conjuncts(query.filter))) > 1 or sorted_by.steps or sorted_by.field == field:
            return None
        return replace(self._need(sort.path, sort), after=(field.name,))

    @cached_property
    def _pair(self) -> list[Predicate]:
        """The way into that index, once it is built."""
        need = self._pair_need
        return [need.invitation(self._table)] if need and self._is_met(need) else []

    def _is_met(self, need: Need) -> bool:
        if need.storage not in self._built:
            self._built[need.storage] = built(self._connection, need.storage)
        return need.index_name(self._connection) in self._built[need.storage]

    @cached_property
    def _reach_need(self) -> Need | None:
        """The index that the row filter wants, unless every table has it from the start."""
        if self._row_filter is None or _is_key(path := self._row_filter.path):
            return None
        return Need(self._guard.catalog.storage(path.entity.name), path.field.name, "filter", self._storage)

    @cached_property
    def _names_its_rows(self) -> bool:
        return any(test.is_by_key and test.path.field.unique for test in self._own)

    @cached_property
    def _is_steered(self) -> bool:
        query = self._query
        has_choices = query.filter is not None or query.sort or self._row_filter
        return bool(has_choices) and not self._names_its_rows and is_large(self._connection, self._storage)

    def _in_order(self) -> list[Predicate] | None:
        """The way into one index that holds just the matches, in the page's order."""
        if self._pair:
            return self._pair
        if self._query.sort:
            sort = self._query.sort[0]
            if not self._path(sort.path).steps and self._is_only_about(sort.path):
                return self._invitation(sort.path, sort) or None
        elif len(self._own) == 1 and self._own[0].condition.op == "eq" and not self._own[0].path.field.is_time:
            return self._alone()
        return None

    def _to_count(self) -> list[Predicate]:
        if not self._is_steered:
            return []
        return self._pair or self._alone() or [*self._narrowest[1], *self._from_targets()]

    def _alone(self) -> list[Predicate] | None:
        """The way into an index that decides the whole filter."""
        path = self._own[0].condition.path if self._own else None
        return (path and self._is_only_about(path) and self._invitation(path)) or None

    def _is_only_about(self, path: str) -> bool:
        parts = list(conjuncts(self._query.filter))
        return self._row_filter is None and len(parts) == len(self._indexable(path))

    def _indexable(self, path: str) -> list[Condition]:
        return [test.condition for test in self._own if test.condition.path == path and test.wants_index]

    @cached_property
    def _narrowest(self) -> tuple[int, list[Predicate]]:
        """How many rows the best index leaves to look at, up to `_MANY`, and the way into it."""
        if not is_sqlite(self._connection):
            return _MANY, []
        ways: list[tuple[list[Predicate], list[Predicate]]] = []
        in_tenant = self._guard.in_tenant(self._table)
        if self._row_filter:
            reach = self._guard.within_reach(self._connection, self._rows.entity.name, self._table)
            if self._row_filter.path.steps or (need := self._reach_need) is None:
                ways.append(([reach], []))
            elif self._is_met(need):
                ways.append(([reach, need.invitation(self._table)], [need.invitation(self._table)]))
        ways += [([in_tenant, *self._sql([test.condition])], []) for test in self._own if test.is_by_key]
        for path in dict.fromkeys(test.condition.path for test in self._own if test.wants_index):
            if invitation := self._invitation(path):
                ways.append(([in_tenant, *invitation, *self._sql(self._indexable(path))], invitation))
        best: tuple[int, list[Predicate]] = (_MANY, [])
        for conditions, invitation in ways:
            found = sa.select(self._table.c.id).where(*conditions).limit(best[0]).subquery()
            if (size := self._connection.execute(sa.select(sa.func.count()).select_from(found)).scalar_one()) < best[0]:
                best = (size, invitation)
        return best

    def _starts(self) -> Iterator[list[Predicate]]:
        """Conditions that each keep a first stretch of the order, and are quick to apply."""
        query = self._query
        if query.offset >= _LATE or self._narrowest[0] < _FEW:
            return
        if query.sort and self._path(query.sort[0].path).steps:
            yield from self._first_targets(query.sort[0])
            return
        stretch = [self._guard.in_tenant(self._table)]
        if query.sort:
            sort = query.sort[0]
            if len(query.sort) > 1 or not (invitation := self._invitation(sort.path, sort)):
                return
            stretch += [*invitation, *self._sql(self._indexable(sort.path))]
        if is_sqlite(self._connection):
            first = sa.select(self._table.c.id).where(*stretch).order_by(*self._order).correlate(None)
            length = min(_FEW, 100 * (query.offset + query.limit))
            yield [self._table.c.id.in_(first.limit(length))]
            # Rows in the order of creation lie together, so a longer stretch still costs less than the index.
            if not query.sort and self._narrowest[0] > 4 * length:
                yield [self._table.c.id.in_(first.limit(4 * length))]

    def _first_targets(self, sort: Sort) -> Iterator[list[Predicate]]:
        """For a sort by a referred record's field: the rows that refer to the first few such records."""
        path, key = self._path(sort.path), self._rows.cell(sort.path).key
        targets = Rows(self._guard, self._connection, path.entity.name)
        keys = targets.select([targets.cell(path.field.name).key]).where(
            *self._invitation(sort.path, sort, targets.table)
        )
        keys = keys.order_by(*targets.order([Sort(path.field.name, sort.descending)])).limit(1)
        for count in _FIRST_TARGETS:
            if (bound := self._connection.scalar(keys.offset(count))) is None or isinstance(bound, bool):
                return
            before = key > bound if sort.descending else key < bound
            yield [before, self._is_joined(sort.path), *self._invitation(sort.path, sort)]

    def _from_targets(self) -> Iterator[Predicate]:
        """Spells out that a test fails without its referred record, so that the search may start from those."""
        if self._narrowest[0] >= _FEW:
            for test in [test for test in self._tests if test.path.steps and test.needs_a_value][
                :_MOST_FILTERS_INDEXED
            ]:
                yield self._is_joined(test.condition.path)
                if test.wants_index:
                    yield from self._invitation(test.condition.path)

    def _is_joined(self, path: str) -> Predicate:
        # SQLite sees no such promise in IS NOT NULL.
        return self._source(path).c.id != 0

    def _invitation(self, path: str, sort: Sort | None = None, source: FromClause | None = None) -> list[Predicate]:
        """Empty where there is no such index, or no need to ask for it."""
        need = self._need(path, sort)
        if not (is_sqlite(self._connection) and self._is_met(need)):
            return []
        return [need.invitation(self._source(path) if source is None else source)]

    def _need(self, path: str, sort: Sort | None = None) -> Need:
        found = self._path(path)
        storage = self._guard.catalog.storage(found.entity.name)
        if sort is None:
            return Need(storage, found.field.name, "filter", self._storage)
        return Need(storage, found.field.name, "desc" if sort.descending else "asc", self._storage)

    def _fetch(self, steering: Sequence[Predicate], *, sorting: bool = False) -> list[Record]:
        """With `sorting`, the order is spelled so that SQLite gains nothing by reading in it."""
        row_id, columns = self._table.c.id, [cell.stored for cell in self._cells.values()]
        order = [row_id * 0, *self._order] if sorting and is_sqlite(self._connection) else self._order
        if self._query.offset < _LATE:
            return decode(self._cells, self._read(columns, steering, order), self._guard.now)
        # The rows before a late page are skipped in an index alone, and only its own are read.
        ids = [row[0] for row in self._read([row_id], steering, order)]
        reading = self._rows.select([*columns, row_id], one_of(self._connection, row_id, ids))
        by_id = {row[-1]: row for row in self._connection.execute(reading)}
        return decode(self._cells, [by_id[each] for each in ids], self._guard.now)

    def _read(self, columns: _Columns, steering: Sequence[Predicate], order: _Columns) -> Sequence[Sequence[Any]]:
        query = self._query
        statement = self._rows.select(columns, self._condition).where(*steering)
        statement = statement.limit(query.limit).offset(query.offset or None)
        if query.sort and self._is_steered:
            cell = self._rows.cell(query.sort[0].path)
            if (start := sort_key(self._connection, cell)) is not cell.key:
                # Ordered by their starts, only the texts that were cut short can be out of place.
                first = (start.desc() if query.sort[0].descending else start.asc()).nulls_last()
                rows = self._connection.execute(statement.add_columns(start).order_by(first, *order[1:])).all()
                if all(len(row[-1] or "") < SORTED_CHARACTERS for row in rows):
                    return rows
        return self._connection.execute(statement.order_by(*order)).all()

    def _sql(self, conditions: Sequence[Condition]) -> list[Predicate]:
        return [cast(Predicate, self._rows.condition(each)) for each in conditions]

    def _source(self, path: str) -> FromClause:
        return cast("sa.Column[Any]", self._rows.cell(path).stored).table

    def _path(self, path: str) -> Path:
        return follow(self._guard.shape.entities, self._rows.entity, path)


def _is_key(path: Path) -> bool:
    return path.field.unique or path.entity.reference_in(path.field.name) is not None
