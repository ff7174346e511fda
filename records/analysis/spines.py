"""The groups that could have had rows: every customer, every status, every month of the period."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from functools import reduce
from typing import Any, cast

import sqlalchemy as sa

from records.analysis.formulas import BUCKETS, Call, Name, Node
from records.analysis.grouping import Groups, Selecting
from records.analysis.results import cell_columns, cells_in, labelled
from records.analysis.routes import rebased
from records.analysis.scope import Scope
from records.errors import InvalidError, LimitError
from records.periods import Period, period, whole_unit
from records.predicates import days_meant
from records.query import Condition, Filter, Other, Query, all_of, conjuncts
from records.rows import Base
from records.storage import Cell, column_type, key_value, stored_value

MAX_BUCKETS = 5000


def spine(rows: Scope, filter_: Filter | None, keys: Mapping[str, Node], groups: Groups) -> sa.FromClause:
    """Every combination of the keys' values that the filter does not rule out."""
    tests = [each for each in conjuncts(filter_) if isinstance(each, Condition)]
    tests = [each for each in tests if not isinstance(each.value, Other)]
    cells, tables = {}, []
    for name, node in keys.items():
        cell, select = _values(rows, node, groups.keys[name], groups, tests)
        table = select(labelled(cell_columns({name: cell}))).distinct().correlate(None).subquery()
        found = cells_in(table, {name: cell})[name]
        is_folded = groups.keys[name].key is not groups.keys[name].stored
        cells[name] = replace(found, key=sa.Grouping(found.key) if is_folded else found.stored)
        tables.append(table)
    joined = reduce(lambda left, right: sa.join(left, right, sa.true()), tables[1:], cast(sa.FromClause, tables[0]))
    return sa.select(*labelled(cell_columns(cells))).select_from(joined).subquery()


def _values(rows: Scope, node: Node, key: Cell, groups: Groups, tests: Sequence[Condition]) -> tuple[Cell, Selecting]:
    """A cell, and the function that selects it."""
    work, found, held = rows.work, rows.route_of(node), rows.holder_of(node)
    if isinstance(node, Call) and node.function in BUCKETS:
        own = [each for each in tests if rows.node(each.path) == node.arguments[0]]
        return _listed(rows, key, _buckets(rows, node, key, groups, own), ())
    if found is None or found.field is None or not isinstance(node, Name):
        return key, lambda columns: sa.select(*columns)
    if not held and (key.field.values or key.field.type == "boolean"):
        own = [replace(each, path=key.field.name) for each in tests if each.path == node.path]
        return _listed(rows, key, key.field.values or (False, True), own)
    steps, prefix = (held.steps, held.name) if held else (found.references, ".".join(found.names))
    name = held.steps[-1].to if held else found.field.name
    if not steps and rows.base.storage is None:
        return key, lambda columns: sa.select(*columns)
    target = steps[-1].target if steps else rows.entity.name
    others = work.scope(target)
    narrowing = [replace(each, path=name) for each in tests if each.path == node.path]
    narrowing += [each for each in tests if steps and each.path != node.path and each.path.startswith(f"{prefix}.")]
    condition = others.condition(all_of(Condition(name, "exists", True), rebased(all_of(*narrowing), prefix)))
    return others.cell(name), lambda columns: others.select(columns, condition)


def _listed(rows: Scope, like: Cell, values: Sequence[Any], tests: Sequence[Condition]) -> tuple[Cell, Selecting]:
    field, type_ = like.field, column_type(like.field)
    pairs = [(stored_value(field, each), key_value(field, each)) for each in values]
    if not pairs:
        return like, lambda columns: sa.select(*columns)
    table = sa.values(sa.column("stored", type_), sa.column("folded", type_)).data(pairs).cte()
    cell = Cell(field, table.c.stored, table.c.folded)
    entity = replace(rows.entity, fields={field.name: field}, references={})
    listing = Scope(rows.work, Base(entity, table, sa.true(), lambda name: cell, ()))
    condition = listing.condition(all_of(*tests))
    return cell, lambda columns: listing.select(columns, condition)


def _buckets(rows: Scope, call: Call, key: Cell, groups: Groups, tests: Sequence[Condition]) -> list[Any]:
    """From the first to the last that has rows, or over the period asked for, short of the future."""
    unit, today = call.function, rows.work.guard.now.date()
    ends = rows.work.connection.execute(sa.select(sa.func.min(key.stored), sa.func.max(key.stored))).one()
    spans = [
        span
        for each in ends
        if each is not None and (span := period(f"{each:04}" if unit == "year" else str(each), today))
    ]
    firsts, lasts = [each.first for each in spans], [each.first for each in spans]
    asked = list(_asked(rows, call, tests))
    if starts := [first for first, _ in asked if first]:
        firsts.append(max(starts))
    if stops := [last for _, last in asked if last]:
        lasts.append(min(stops) if starts and max(starts) > today else min(*stops, today))
    elif starts:
        lasts.append(today)
    buckets: list[Any] = []
    day = min(firsts, default=None)
    while day and lasts and day <= max(lasts):
        if len(buckets) == MAX_BUCKETS:
            raise LimitError(f"Empty groups are added for at most {MAX_BUCKETS:,} {unit}s. Narrow the dates.")
        span = whole_unit(unit, day)
        buckets.append(_bucket(unit, span))
        day = span.last + timedelta(days=1) if span.last < date.max else None
    return buckets


def _asked(rows: Scope, call: Call, tests: Sequence[Condition]) -> Iterator[tuple[date | None, date | None]]:
    field, now, one = rows.evaluate(call.arguments[0]).field, rows.work.guard.now, timedelta(days=1)
    for test in tests:
        if test.op not in ("eq", "between", "gt", "gte", "lt", "lte") or isinstance(test.value, Query):
            continue
        with suppress(InvalidError, OverflowError):
            low, high = (
                days_meant(field, each, now) for each in (test.value if test.op == "between" else [test.value] * 2)
            )
            if low and high:
                first = {"gt": low.last + one, "lt": None, "lte": None}.get(test.op, low.first)
                yield first, {"lt": high.first - one, "gt": None, "gte": None}.get(test.op, high.last)


def _bucket(unit: str, span: Period) -> Any:
    first = span.first
    named = {
        "year": first.year,
        "quarter": f"{first.year:04}-Q{(first.month + 2) // 3}",
        "month": first.isoformat()[:7],
    }
    return named.get(unit, first)
