"""Compiles any `Query`, and runs it."""

import math
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any, cast

import sqlalchemy as sa

from records.analysis import labels, times
from records.analysis.formulas import Name
from records.analysis.results import Compiled, Outline, result_entity
from records.analysis.routes import Back, Step
from records.analysis.scope import Scope, Work
from records.analysis.summaries import Summary
from records.dialects import too_large
from records.errors import InvalidError, listed, quoted
from records.names import in_sentence, label_for
from records.predicates import Predicate
from records.query import Link, Page, Query, Sort
from records.rows import Base, Guard, stored_base
from records.schema import Reference
from records.storage import Cell, reader
from records.values import LARGEST_INTEGER

_ROWS_A_BATCH = 2000
_NOWHERE = cast(sa.Connection, sa.create_mock_engine("sqlite://", lambda *statement: None))

Row = Sequence[Any]


def scope_of(guard: Guard, connection: sa.Connection, entity: str) -> Scope:
    return _work(guard, connection).scope(entity)


def sketch(guard: Guard, query: Query) -> Compiled:
    """For the names, labels and types of an answer. It needs no database, and cannot be run."""
    return _compiled(Work(guard, _NOWHERE, _value_of, _values_of, is_dry=True), query)


class Statement:
    def __init__(self, guard: Guard, connection: sa.Connection, query: Query) -> None:
        self._connection = connection
        self._query = query
        self._compiled = compiled = _compiled(_work(guard, connection), query)
        self._columns = [cell.stored for cell in compiled.cells.values()]
        self._readers = [
            (place, read)
            for place, cell in enumerate(compiled.cells.values())
            if (read := _reader(cell, guard, is_computed=query.is_grouped or query.source is not None))
        ]
        self.outline = compiled.outline

    def page(self) -> Page:
        query, top = self._query, self._compiled.top
        size = query.limit if top is None else max(0, min(query.limit, top - query.offset))
        # Groups are counted along the way, since counting them apart would group all the rows again.
        counting = [sa.func.count().over()] if query.is_grouped or query.source else []
        statement = self._compiled.select([*self._columns, *counting]).limit(size).offset(query.offset or None)
        rows = self._connection.execute(statement).all() if size else []
        items = [dict(zip(self._compiled.cells, row, strict=False)) for row in self._read(rows)]
        if rows and counting:
            return Page(items, min(rows[0][-1], top or rows[0][-1]))
        if len(items) < size and (items or not query.offset):
            return Page(items, query.offset + len(items))
        return Page(items, self.count())

    def count(self) -> int:
        compiled = self._compiled
        rows = compiled.answer.select([sa.literal_column("1")], compiled.condition).limit(compiled.top)
        return self._connection.execute(sa.select(sa.func.count()).select_from(rows.subquery())).scalar_one()

    def batches(self) -> Generator[list[Row], None, None]:
        statement = self._compiled.select(self._columns).limit(self._compiled.top)
        with self._connection.execute(statement.execution_options(yield_per=_ROWS_A_BATCH)) as found:
            yield from map(self._read, found.partitions())

    def _read(self, rows: Iterable[Row]) -> list[Row]:
        values = list(map(list, rows))
        for place, read in self._readers:
            for row in values:
                if row[place] is not None:
                    row[place] = read(row[place])
        return cast(list[Row], values)


def _work(guard: Guard, connection: sa.Connection) -> Work:
    times.prepare(connection)
    return Work(guard, connection, _value_of, _values_of)


def _compiled(work: Work, query: Query) -> Compiled:
    if query.source:
        base = _compiled(work, query.source).as_base()
    else:
        base = stored_base(work.guard, work.connection, query.entity, aliased=True)
    rows = Scope(work, base, {link.name: _step(work, base, link) for link in query.links})
    for each in query.computed:
        rows.definitions[each.name] = each.expression
    rows.labels = {each.name: in_sentence(label_for(each.name)) for each in query.computed}
    if not query.is_grouped:
        if query.having or query.include_empty:
            raise InvalidError('"having" and "include_empty" are about groups, so they need "group_by".')
        names = query.select or (*base.entity.fields, *rows.definitions)
        return _answer(rows, rows, query, dict(zip(names, names, strict=True)), rows.condition(query.filter), None)
    summary = Summary(rows, query)
    formulas = dict(zip(query.select, summary.query.select, strict=True)) or {name: name for name in summary.columns}
    having = summary.scope.condition(summary.query.having)
    return _answer(rows, summary.scope, summary.query, formulas, having, summary)


def _answer(
    rows: Scope,
    answer: Scope,
    query: Query,
    formulas: dict[str, str],
    condition: Predicate | None,
    summary: Summary | None,
) -> Compiled:
    cells, references = {}, {}
    for name, formula in formulas.items():
        node = answer.node(formula)
        cell, found, held = answer.evaluate(node), answer.route_of(node), answer.holder_of(node)
        label = labels.heading(labels.words(answer, node))
        if held and isinstance(node, Name) and held.field == node.path:
            references[held.name] = replace(held.steps[-1], name=held.name, field=name, label=label)
        if found and found.field and not found.steps:
            label = cell.field.label
        cells[name] = replace(cell, field=replace(cell.field, label=label))
    keys = [key for key in summary.keys if key.name in cells] if summary else []
    usual = (Sort(name) for key in (summary.keys if summary else ()) for name in (key.title, key.name) if name)
    order = [*answer.sort_keys((*query.sort, *usual)), *answer.base.ties]
    if summary is None and query.source:
        earlier = sketch(answer.work.guard, query.source).outline
        names = tuple(name for name in earlier.keys if name in cells)
        titles = {key: title for key, title in earlier.titles.items() if key in cells and title in cells}
    else:
        names = tuple(key.name for key in keys)
        titles = {key.name: key.title for key in keys if key.title and key.title in cells}
    entity = result_entity(answer.entity, cells, references, answer.entity.label)
    return Compiled(rows, answer, query, condition, cells, order, Outline(entity, names, titles))


def _step(work: Work, base: Base, link: Link) -> Step:
    """To one record where the other field is unique, and otherwise to related rows."""
    target = work.guard.entity(link.entity, "read")
    own, other = base.entity.field(link.field), target.field(link.to)
    if link.name in base.entity.fields or link.name in base.entity.references:
        raise InvalidError(f"{base.entity.type} has a {quoted(link.name)} already. Give the link another name.")
    if own.is_json or not ((own.is_text and other.is_text) or (own.type, own.scale) == (other.type, other.scale)):
        raise InvalidError(f"A link joins fields of one type: {own.name} is {own.type}, and {other.name} {other.type}.")
    kind = Reference if other.unique else Back
    return kind(link.name, label_for(link.name), own.name, target.name, other.name)


def _sole(compiled: Compiled, *, prefers_key: bool) -> str:
    outline = compiled.outline
    names = [name for name in compiled.cells if name not in outline.titles.values()]
    narrower = [name for name in names if (name in outline.keys) == prefers_key]
    for choice in (names, narrower):
        if len(choice) == 1:
            return choice[0]
    raise InvalidError(f'A query to compare with must give one column. "select" one of: {listed(names)}.')


def _values_of(work: Work, query: Query) -> tuple[Cell, sa.FromClause]:
    compiled = _compiled(work, _keyed(work, query))
    base = compiled.as_base()
    return base.cell(_sole(compiled, prefers_key=True)), base.table


def _value_of(work: Work, query: Query) -> Any:
    compiled = _compiled(work, _keyed(work, query))
    cell = compiled.cells[_sole(compiled, prefers_key=False)]
    found = work.connection.scalars(compiled.select([cell.stored]).limit(min(2, compiled.top or 2))).all()
    if len(found) > 1:
        raise InvalidError('The query to compare with gives several rows. Use "in", a metric, or a sort with "top": 1.')
    if not found or found[0] is None:
        return None
    # A float is compared as it is, not as it would be shown.
    read = None if cell.field.type == "float" else _reader(cell, work.guard, is_computed=True)
    return read(found[0]) if read else found[0]


def _keyed(work: Work, query: Query) -> Query:
    """In a comparison, a reference stands for its key."""
    if len(query.select) != 1 or query.is_grouped:
        return query
    rows = sketch(work.guard, query).rows
    held = rows.holder_of(rows.node(query.select[0]))
    return replace(query, select=(held.field,)) if held else query


def _reader(cell: Cell, guard: Guard, *, is_computed: bool) -> Callable[[Any], Any] | None:
    field, read = cell.field, reader(cell.field, guard.now.tzinfo)
    if not field.is_number or (isinstance(cell.stored, sa.Column) and not is_computed):
        return read
    if field.type == "float":
        return _tidy
    return (lambda units: read(_exact(units))) if read else _exact


def _exact(units: int | Decimal | float) -> int:
    # Where a product overflows, SQLite goes on in floats.
    if isinstance(units, float) or not -LARGEST_INTEGER <= units <= LARGEST_INTEGER:
        raise too_large()
    return int(units)


def _tidy(value: float) -> float:
    """Without the last digits, which are only the float's own."""
    if not math.isfinite(value):
        raise too_large()
    short = float(f"{value:.15g}")
    return (round(short, 12) if abs(short) > 1e-3 else short) or 0.0
