"""Groups rows. Where it can, it groups by stored columns first, and only then joins and folds the few groups."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import sqlalchemy as sa

from records.analysis.aggregates import Aggregate, Part
from records.analysis.arithmetic import Sql, mistyped
from records.analysis.covering import covering
from records.analysis.formulas import Call, Name, Node, is_aggregate
from records.analysis.results import cell_columns, cells_in, common_table, labelled, sealed_table
from records.analysis.scope import Scope
from records.dialects import unindexed
from records.predicates import Predicate
from records.storage import Cell

Selecting = Callable[[Sequence[Sql]], sa.Select[Any]]


@dataclass(frozen=True)
class Groups:
    table: sa.FromClause
    keys: Mapping[str, Cell]
    # As they would be folded once more.
    parts: Sequence[Part]

    def with_keys_of(self, others: sa.FromClause) -> "Groups":
        """`others` has the columns that `cell_columns` names."""
        own = cell_columns(self.keys)
        values = {f"p{number}": part.value for number, part in enumerate(self.parts) if part.value is not None}
        nothing = (sa.null().label(name) for name in values)
        both = sa.union_all(sa.select(*labelled(own | values)), sa.select(*(others.c[name] for name in own), *nothing))
        table = common_table(both)
        parts = [replace(part, value=table.c[name]) for part, name in zip(self.parts, values, strict=True)]
        return _by_cells(lambda columns: sa.select(*columns), cells_in(table, self.keys), parts)


def grouped(rows: Scope, condition: Predicate | None, keys: Mapping[str, Node], wanted: Sequence[Aggregate]) -> Groups:
    parts = [part for each in wanted for part in each.parts]
    storage = rows.base.storage
    can_wait = storage is not None and not any(each.is_distinct for each in wanted)
    roots = {name: root for name, node in keys.items() if can_wait and (root := _root(rows, node))}
    cells = {name: _key(rows, node) for name, node in keys.items() if name not in roots}
    cover = covering(rows, condition, list(cells.values()), list(roots.values()), parts) if can_wait else None
    if cover is None:
        cells = {name: _unindexed(rows, cell) for name, cell in cells.items()}
    else:
        condition = cover if condition is None else sa.and_(condition, cover)
    selecting = partial(rows.select, condition=condition)
    if storage is None or not roots:
        return _by_cells(selecting, cells, parts)
    by, carried = _split(cells)
    for root in roots.values():
        stored, *folded = (rows.table.c[each.name] for each in storage.columns_for(storage.entity.fields[root]))
        by[stored.name] = unindexed(rows.work.connection, stored) if cover is None else stored
        carried |= {each.name: each for each in folded}
    table, parts = _folded(selecting, by, carried, parts)
    # The groups have the table's own column names, so they can stand for its rows.
    base = replace(rows.base, table=table, reach=sa.true(), cell=partial(storage.cell, source=table))
    groups, early = Scope(rows.work, base, rows.links), cells_in(table, cells)
    return _by_cells(groups.select, {name: early.get(name) or _key(groups, keys[name]) for name in keys}, parts)


def _key(rows: Scope, node: Node) -> Cell:
    with rows.without_windows("a group key"):
        cell = rows.evaluate(node)
    if cell.field.is_json:
        raise mistyped(cell, "Rows are grouped by single values")
    return cell


def _unindexed(rows: Scope, cell: Cell) -> Cell:
    """To save a sort, SQLite would read every row through a reference's index, which takes seven times as long."""
    if cell.key is not cell.stored:
        return cell
    stored = unindexed(rows.work.connection, cell.stored)
    return Cell(cell.field, stored, stored)


def _root(rows: Scope, node: Node) -> str | None:
    """The stored field that decides a key which takes a join, folding or a calendar to work out."""
    if isinstance(node, Call) and len(node.arguments) == 1 and not is_aggregate(node):
        day = rows.route_of(node.arguments[0])
        is_own_day = day and day.field and day.field.type == "date" and not (day.steps or day.field.is_list)
        return day.field.name if day and day.field and is_own_day else None
    found = rows.route_of(node) if isinstance(node, Name) else None
    if found is None or found.field is None or found.first_back is not None:
        return None
    return found.steps[0].field if found.steps else found.field.name if found.field.is_text else None


def _by_cells(selecting: Selecting, keys: Mapping[str, Cell], parts: Sequence[Part]) -> Groups:
    table, again = _folded(selecting, *_split(keys), parts)
    return Groups(table, cells_in(table, keys), again)


def _split(cells: Mapping[str, Cell]) -> tuple[dict[str, Sql], dict[str, Sql]]:
    """Text is grouped by its folded form, and one of its spellings is carried along."""
    columns = cell_columns(cells)
    carried = {name: column for name, column in columns.items() if name[0] == "v" and f"k{name[1:]}" in columns}
    return {name: column for name, column in columns.items() if name not in carried}, carried


def _folded(
    selecting: Selecting, by: Mapping[str, Sql], carried: Mapping[str, Sql], parts: Sequence[Part]
) -> tuple[sa.FromClause, list[Part]]:
    names = [f"p{number}" for number in range(len(parts))]
    values = {name: part.value for name, part in zip(names, parts, strict=True) if part.value is not None}
    # In a query of their own, since PostgreSQL does not see that two expressions with parameters are the same.
    flat = common_table(selecting(labelled({**by, **carried, **values} or {"one": sa.literal_column("1")})))
    columns: dict[str, Sql] = {name: flat.c[name] for name in by}
    columns |= {name: sa.func.min(flat.c[name]) for name in carried}
    columns |= {name: part.folded(flat.c.get(name)) for name, part in zip(names, parts, strict=True)}
    table = sealed_table(sa.select(*labelled(columns)).select_from(flat).group_by(*(flat.c[name] for name in by)))
    return table, [part.again(table.c[name]) for name, part in zip(names, parts, strict=True)]
