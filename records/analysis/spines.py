"""The groups that could have had rows: every customer, every status, every month of the period.

Keys that decide one another, such as a customer and their country, take their values together. The rest are crossed.
"""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import takewhile
from typing import Any, TypeGuard, cast

import sqlalchemy as sa

from records.analysis.formulas import BUCKETS, Call, Name, Node, rewritten
from records.analysis.grouping import Groups
from records.analysis.respelling import names_in, renamed
from records.analysis.results import cell_columns, cells_in, common_table, labelled
from records.analysis.scope import Scope
from records.analysis.timeline import Timeline
from records.query import Condition, Filter, Group, Other, all_of, conditions_in, conjuncts
from records.rows import Base
from records.schema import Field, Reference
from records.storage import Cell, column_type, key_value, stored_value

_PARTS = {"weekday": range(1, 8), "month_number": range(1, 13), "day_number": range(1, 32), "hour": range(24)}
_UNIT_OF = {"weekday": "day", "day_number": "day", "month_number": "month", **{unit: unit for unit in BUCKETS}}

Keys = Mapping[str, Node]
Values = tuple[sa.FromClause, Mapping[str, Cell]]


class Spine:
    def __init__(self, rows: Scope, filter_: Filter | None, groups: Groups) -> None:
        self._rows = rows
        self._parts = list(conjuncts(filter_))
        self._groups = groups

    def table(self, keys: Keys, is_of_related: bool) -> sa.FromClause:
        """Every combination that the filter does not rule out, with the columns that `cell_columns` names.

        `is_of_related` where the figures are of related rows, so that the filter picks the very things to list.
        """
        cells: dict[str, Cell] = {}
        tables = []
        for table, found in self._families(keys, is_of_related):
            tables.append(table)
            cells |= found
        for name, key in self._groups.keys.items():
            # A uuid has no folded form, while the field that refers to it has.
            cell = cells.pop(name)
            cells[name] = replace(cell, key=cell.stored if key.key is key.stored else sa.Grouping(cell.key))
        joined = reduce(lambda left, right: sa.join(left, right, sa.true()), tables)
        return common_table(sa.select(*labelled(cell_columns(cells))).select_from(joined))

    def _families(self, keys: Keys, is_of_related: bool) -> Iterator[Values]:
        rows, left = self._rows, dict(keys)

        def take(family_of: Callable[[Node], object]) -> list[dict[str, Node]]:
            families: dict[object, dict[str, Node]] = {}
            for name, node in list(left.items()):
                if family := family_of(node):
                    families.setdefault(family, {})[name] = left.pop(name)
            return list(families.values())

        dates = {node.arguments for node in keys.values() if _is_call(node, BUCKETS)}
        yield from map(
            self._dated, take(lambda node: _is_call(node, _UNIT_OF) and node.arguments in dates and node.arguments)
        )
        fields = [found.field for node in left.values() if (found := rows.route_of(node)) and not found.steps]
        if is_of_related or (rows.base.storage and any(each and each.unique for each in fields)):
            yield from map(self._records, take(bool))
        for family in take(lambda node: self._steps(node)[:1]):
            is_listed = len(family) == 1 and self._choices(*next(iter(family.items())))
            yield self._listed(*family.popitem()) if is_listed else self._referred(family)
        for name in [name for name, node in left.items() if self._choices(name, node)]:
            yield self._listed(name, left.pop(name))
        yield from map(self._own, take(lambda node: bool(rows.base.storage and rows.route_of(node))))
        if left:
            cells = {name: self._groups.keys[name] for name in left}
            yield _distinct(sa.select(*labelled(cell_columns(cells))), cells)

    def _steps(self, node: Node) -> tuple[Reference, ...]:
        """To the record that has the key's value."""
        held, found = self._rows.holder_of(node), self._rows.route_of(node)
        return held.steps if held else found.references if found else ()

    def _choices(self, name: str, node: Node) -> Sequence[Any]:
        """Its values, where they are known without looking at any row."""
        field = self._groups.keys[name].field
        if isinstance(node, Call):
            return _PARTS.get(node.function, ())
        return () if self._rows.holder_of(node) else field.values or (False, True) * (field.type == "boolean")

    def _about(self, accepts: Callable[[str], object]) -> list[Filter]:
        """The parts of the filter that use only such names."""
        return [part for part in self._parts if all(map(accepts, names_in(self._rows, part)))]

    def _records(self, keys: Keys) -> Values:
        """Each group is of records, so only a condition on their related rows lets one stay without passing."""
        rows = self._rows
        parts = self._about(lambda name: not ((found := rows.route_of(Name(name))) and found.many))
        return _values(rows, keys, parts)

    def _own(self, keys: Keys) -> Values:
        names = [name for node in keys.values() for name in self._rows.names_in(node)]
        return _values(self._rows, keys, [*self._about(names.__contains__), *_filled(names)])

    def _referred(self, keys: Keys) -> Values:
        """From the furthest record that all of them are reached through."""
        rows = self._rows
        abreast = zip(*map(self._steps, keys.values()), strict=False)
        steps: tuple[Reference, ...] = tuple(each[0] for each in takewhile(lambda each: len(set(each)) == 1, abreast))
        way = ".".join(step.name for step in steps)

        def theirs(name: str) -> str:
            """Empty for a name that is not about that record."""
            held = rows.holder_of(Name(name))
            if held and held.steps == steps:
                return steps[-1].to
            return name.removeprefix(f"{way}.") if name.startswith(f"{way}.") else ""

        def rename(name: str) -> str:
            return name if rows.is_moment(name) else theirs(name)

        names = {name: theirs(node.path) for name, node in keys.items() if isinstance(node, Name)}
        parts = [renamed(part, rows.node, rename) for part in self._about(theirs)]
        own = {name: Name(path) for name, path in names.items()}
        return _values(rows.work.scope(steps[-1].target), own, [*parts, *_filled(list(names.values()))])

    def _listed(self, name: str, node: Node) -> Values:
        field = replace(self._groups.keys[name].field, name="value")
        listing = self._listing(field, self._choices(name, node))
        return _values(listing, {name: Name(field.name)}, self._tests_of(node, lambda each: each == node))

    def _dated(self, keys: Keys) -> Values:
        """Each key is worked out from a list of days, which the filter thins out."""
        rows, calls = self._rows, cast(Mapping[str, Call], keys)
        [date] = next(iter(calls.values())).arguments
        tests = self._tests_of(
            date, lambda each: each == date or (_is_call(each, BUCKETS) and each.arguments == (date,))
        )
        finest = min(
            (name for name in calls if calls[name].function in BUCKETS),
            key=lambda name: BUCKETS.index(calls[name].function),
        )
        key = self._groups.keys[finest].stored
        ends = rows.work.connection.execute(sa.select(sa.func.min(key), sa.func.max(key))).one()
        timeline = Timeline(rows.work.guard.now, tests)
        days = timeline.days(calls[finest].function, ends, {_UNIT_OF[call.function] for call in calls.values()})
        own = {name: Call(call.function, (Name("value"),)) for name, call in calls.items()}
        return _values(self._listing(Field("value", "date", ""), days), own, tests)

    def _tests_of(self, subject: Node, accepts: Callable[[Node], bool]) -> list[Filter]:
        """The parts of the filter that test nothing else, with the subject called `value`."""
        rows = self._rows

        def is_about_it(test: Condition) -> bool:
            is_constant = not isinstance(test.value, Other) or not rows.names_in(rows.node(test.value.formula))
            return is_constant and accepts(rows.node(test.path))

        def read(formula: str) -> Node:
            return rewritten(rows.node(formula), lambda each: Name("value") if each == subject else None)

        return [renamed(part, read, str) for part in self._parts if all(map(is_about_it, conditions_in(part)))]

    def _listing(self, field: Field, values: Iterable[Any]) -> Scope:
        """Rows of one field, with these values."""
        type_ = column_type(field)
        rows = [(stored_value(field, each), *[key_value(field, each)] * field.is_text) for each in values]
        columns = [sa.column(name, type_) for name in ("stored", *["folded"] * field.is_text)]
        if rows:
            table = sa.values(*columns).data(rows).cte()
        else:
            table = sa.select(*(sa.cast(sa.null(), type_).label(each.name) for each in columns)).where(sa.false()).cte()
        cell = Cell(field, table.c.stored, table.c.get("folded", table.c.stored))
        entity = replace(self._rows.entity, fields={field.name: field}, references={})
        return Scope(self._rows.work, Base(entity, table, sa.true(), lambda name: cell, ()))


def _is_call(node: Node, functions: Container[str]) -> TypeGuard[Call]:
    return isinstance(node, Call) and node.function in functions


def _filled(names: Sequence[str]) -> list[Filter]:
    """No group is added for a key that is empty."""
    return [Group("or", tuple(Condition(name, "exists", True) for name in names))]


def _values(scope: Scope, keys: Keys, parts: Sequence[Filter]) -> Values:
    cells = {name: scope.keyed(node) for name, node in keys.items()}
    condition = scope.condition(all_of(*parts))
    return _distinct(scope.select(labelled(cell_columns(cells)), condition), cells)


def _distinct(rows: sa.Select[Any], cells: Mapping[str, Cell]) -> Values:
    table = common_table(rows.distinct())
    return table, cells_in(table, cells)
