"""Compiles any `Query`, and runs it."""

from collections.abc import Generator, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, cast

import sqlalchemy as sa

from records.analysis import labels, times
from records.analysis.conditions import implied_any
from records.analysis.formulas import Name
from records.analysis.grain import grain_of
from records.analysis.operands import Operand, operand
from records.analysis.readers import value_reader
from records.analysis.results import Compiled, Outline, result_entity
from records.analysis.routes import Back, Step
from records.analysis.scope import Scope, Work
from records.analysis.summaries import Summary
from records.errors import InvalidError, quoted
from records.names import in_sentence, label_for
from records.predicates import Predicate
from records.query import OPERATORS, Condition, Link, Named, Page, Query, Sort, conditions_in, conjuncts
from records.rows import Base, Guard, stored_base
from records.schema import Field, Reference

_ROWS_A_BATCH = 2000
_NOWHERE = cast(sa.Connection, sa.create_mock_engine("sqlite://", lambda *statement: None))

Row = Sequence[Any]


def scope_of(guard: Guard, connection: sa.Connection, entity: str) -> Scope:
    return _work(guard, connection).scope(entity)


def sketch(guard: Guard, query: Query) -> Compiled:
    """For the names, labels and types of an answer. It needs no database, and cannot be run."""
    return _compiled(dry_work(guard), query)


def dry_work(guard: Guard) -> Work:
    return Work(guard, _NOWHERE, _operand, is_dry=True)


class Statement:
    def __init__(self, guard: Guard, connection: sa.Connection, query: Query) -> None:
        self._connection = connection
        self._query = query
        self._compiled = compiled = _compiled(_work(guard, connection), query)
        self._columns = [cell.stored for cell in compiled.cells.values()]
        self._readers = [
            (place, read)
            for place, cell in enumerate(compiled.cells.values())
            if (read := value_reader(cell, guard.now, is_computed=query.is_grouped or query.source is not None))
        ]
        compiled.answer.work.budget.weigh(compiled.select([sa.literal_column("1")]).order_by(None))
        self.outline = compiled.outline
        self.needs = compiled.answer.work.needs
        self.uses = compiled.answer.work.uses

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
    return Work(guard, connection, _operand)


def _compiled(work: Work, query: Query) -> Compiled:
    earlier = _compiled(work, query.source) if query.source else None
    if earlier:
        base = earlier.as_base(is_tested=bool(query.filter or query.links))
    else:
        base = stored_base(work.guard, work.connection, query.entity, work.aliases)
    rows = Scope(
        work,
        base,
        {link.name: _step(work, base, link, query) for link in query.links},
        earlier.grain if earlier else None,
    )
    rows.definitions = {each.name: each.expression for each in query.computed}
    rows.labels = {each.name: in_sentence(label_for(each.name)) for each in query.computed}
    metrics = {each.name for each in query.metrics} - {*rows.entity.fields, *rows.definitions}
    if tested := [each.path for each in conditions_in(query.filter) if each.path in metrics and each.op in OPERATORS]:
        raise InvalidError(f'{quoted(tested[0])} is a metric, so its condition belongs in "having".')
    condition = rows.condition(query.filter)
    rows.tested = frozenset(implied_any(rows, each) for each in conjuncts(query.filter))
    if not query.is_grouped:
        if query.having or query.include_empty:
            raise InvalidError('"having" and "include_empty" are about groups, so they need "group_by".')
        formulas = {name: name for name in query.select or (*base.entity.fields, *rows.definitions)}
        keys, titles = (earlier.outline.keys, earlier.outline.titles) if earlier else ((), {})
        return _answer(rows, rows, query, formulas, condition, keys, titles)
    summary = Summary(rows, query, condition)
    formulas = dict(zip(query.select, summary.query.select, strict=True)) or {name: name for name in summary.columns}
    having = summary.scope.condition(summary.query.having)
    titles = {key.name: key.title for key in summary.keys if key.title}
    return _answer(rows, summary.scope, summary.query, formulas, having, summary.scope.grain.keys, titles)


def _answer(
    rows: Scope,
    answer: Scope,
    query: Query,
    formulas: Mapping[str, str],
    condition: Predicate | None,
    keys: Sequence[str],
    titles: Mapping[str, str],
) -> Compiled:
    columns = {name: answer.node(formula) for name, formula in formulas.items()}
    shown = tuple(key for key in keys if key in columns)
    grain = grain_of(answer, columns, shown)
    cells, references = {}, {}
    for name, node in columns.items():
        cell, found, held = answer.evaluate(node), answer.route_of(node), answer.holder_of(node)
        label = labels.heading(labels.words(answer, node))
        if held and isinstance(node, Name) and held.field == node.path:
            references[held.name] = replace(held.steps[-1], name=held.name, field=name, label=label)
        if found and found.field and not found.steps:
            label = cell.field.label
        adds_up = cell.field.adds_up and name not in grain.repeating
        cells[name] = replace(cell, field=replace(cell.field, label=label, adds_up=adds_up))
    usual = (Sort(name) for key in keys if query.is_grouped for name in (titles.get(key), key) if name)
    order = [*answer.sort_keys((*query.sort, *usual)), *(() if query.is_grouped else answer.base.ties)]
    rows.check_unused()
    answer.check_unused()
    entity = result_entity(answer.entity, cells, references, answer.entity.label)
    outline = Outline(entity, shown, {key: titles[key] for key in shown if titles.get(key) in cells})
    return Compiled(rows, answer, query, condition, cells, order, outline, grain)


def _step(work: Work, base: Base, link: Link, query: Query) -> Step:
    """To one record where the other field is unique or the link says so, and otherwise to related rows."""
    target = work.guard.entity(link.entity, "read")
    own, other = base.entity.field(link.field), target.field(link.to)
    if link.name in base.entity.fields or link.name in base.entity.references:
        raise InvalidError(f"{base.entity.type} has a {quoted(link.name)} already. Give the link another name.")
    is_alike = (own.is_text and other.is_text) or (own.type, own.scale) == (other.type, other.scale)
    if own.is_json or other.is_json or not is_alike:
        raise InvalidError(f"A link joins fields of one type: {own.name} is {own.type}, and {other.name} {other.type}.")
    if link.one and not (other.unique or work.is_dry):
        _check_one(work, link, query)
    kind = Reference if other.unique or link.one else Back
    return kind(link.name, label_for(link.name), own.name, target.name, other.name)


def _check_one(work: Work, link: Link, query: Query) -> None:
    """A row that found two records would count twice."""
    held = Condition(link.to, "in", Query(query.entity, source=query.source, select=(link.field,)))
    count = Named("rows_found", "count()")
    shared = Query(
        link.entity, held, group_by=(link.to,), metrics=(count,), having=Condition(count.name, "gt", 1), limit=1
    )
    for found in Statement(work.guard, work.connection, shared).page().items:
        target = work.guard.entity(link.entity, "read")
        raise InvalidError(
            f"{target.counted(found[count.name])} have {quoted(str(found[link.to]))} as their "
            f"{in_sentence(target.field(link.to).label)}, so it is not known which of them is meant."
        )


def _operand(work: Work, query: Query, subject: Field, is_key: bool, op: str) -> Operand:
    with work.budget.deeper():
        return operand(partial(_compiled, work), query, subject, is_key, op)
