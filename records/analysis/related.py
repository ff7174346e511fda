"""Aggregates of related rows. Each row's own are worked out by a query of their own, so no join multiplies a sum."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import sqlalchemy as sa

from records.analysis.aggregates import Aggregate
from records.analysis.arithmetic import Sql, like
from records.analysis.formulas import Call, Name, Node, is_aggregate, rewritten, written
from records.analysis.grain import repeated_from, shared_step
from records.analysis.respelling import names_in, spelled_out, split
from records.analysis.routes import Route
from records.dialects import unindexed
from records.errors import InvalidError, quoted
from records.predicates import Predicate
from records.query import Filter
from records.storage import Cell

if TYPE_CHECKING:
    from records.analysis.scope import Scope


@dataclass(frozen=True)
class Related:
    """The rows one step back, and the condition that ties them to a row of the scope that they were reached from."""

    rows: "Scope"
    tie: Predicate

    @classmethod
    def along(cls, scope: "Scope", found: Route) -> "Related":
        rows = scope.work.scope(found.back.target)
        # Against a bare column of text, SQLite would not use the index of the folded reference.
        own = unindexed(scope.work.connection, scope.cell_at(found.references, found.back.field).key)
        return cls(rows, rows.cell_at((), found.back.to).key == own)

    def select(self, column: Sql, condition: Predicate | None = None) -> sa.Select[object]:
        both = self.tie if condition is None else sa.and_(self.tie, condition)
        return self.rows.select([column], both).correlate_except(None)


def within(call: Call, prefix: str) -> Call:
    """sum(orders.total) as the orders themselves spell it."""

    def shortened(node: Node) -> Node | None:
        return Name(node.path.removeprefix(f"{prefix}.")) if isinstance(node, Name) else None

    if call.arguments == (Name(prefix),):
        if not call.function.startswith("count"):
            raise InvalidError(f"{call.function}() takes a field of them, as in {call.function}({prefix}.<field>).")
        return Call("count", ())
    return Call(call.function, tuple(rewritten(each, shortened) for each in call.arguments))


def narrowing(scope: "Scope", formula: Node, where: Filter) -> Filter:
    """The `where` beside a formula, in paths from the scope, which is how the functions here take it."""
    ways = dict.fromkeys(_whole_way(scope, call) for call in _aggregates(formula))
    first, *others = (spelled_out(scope, where, way, is_where=True) if way else where for way in ways)
    if len(ways) > 1 and any(_spelling(scope, each) != _spelling(scope, first) for each in others):
        raise InvalidError(
            f'{quoted(written(formula))} aggregates different rows, so it is unclear which "where" is about. '
            "Name each aggregate by itself with its own condition, and combine the names."
        )
    return first


def for_each_row(scope: "Scope", call: Call, where: Filter | None) -> Cell:
    if len(call.arguments) != 1 or not (found := way_to_rows(scope, call)):
        raise InvalidError(
            f'{call.function}() over many {scope.entity.noun(2)} belongs in "metrics" of db_aggregate. To compare '
            'with it, write {"gt": {"query": {"entity": ..., "metrics": ["avg(...)"]}}}.'
        )
    inner, parts = _gathered(scope, found, call, where)
    cell = inner.finish(parts)
    return like(cell, cell.stored, cell.key)


def rolled_up(scope: "Scope", call: Call, where: Filter | None) -> Aggregate | None:
    """Over the related rows of all the scope's rows. None where it is about the scope's own."""
    if not (found := way_to_rows(scope, call)):
        _refuse_repeats(scope, call)
        return None
    advice = f"Ask {found.back.target} instead, and group by a path."
    if shared_step(scope, (*found.references, found.back)) and call.function not in ("min", "max"):
        shared = f"Several {scope.entity.noun(2)} may share the same {found.many}"
        raise InvalidError(f"{shared}, which would then count twice. {advice}")
    inner, parts = _gathered(scope, found, call, where)
    if inner.is_distinct:
        raise InvalidError(f"Distinct counts of {found.many} cannot be added up. {advice}")
    return Aggregate(tuple(part.again(value) for part, value in zip(inner.parts, parts, strict=True)), inner.finish)


def way_to_rows(scope: "Scope", call: Call) -> Route | None:
    """The way to the related rows that an aggregate is about, if it is about any."""
    first = next((found for each in call.arguments for found in _routes(scope, each) if found.many), None)
    if first and call.arguments != (Name(first.many),):
        for name in scope.names_in(call):
            if not name.startswith(f"{first.many}."):
                raise InvalidError(
                    f"{call.function}() mixes the fields of {first.many} with {quoted(name)}. "
                    f"Aggregate each by itself, or ask {first.back.target} and reach this entity by a path."
                )
    return first


def _gathered(scope: "Scope", found: Route, call: Call, where: Filter | None) -> tuple[Aggregate, list[Sql]]:
    """The aggregate of the related rows, and what each of its parts comes to for one row of the scope."""
    if where is None and found.many in scope.tested:
        raise InvalidError(
            f"The filter picks {scope.entity.noun(2)} by their {found.many}, but {written(call)} would take all of "
            f'those. To take only some, move the condition: {{"value": "{written(call)}", "where": {{...}}}}. '
            f'To take all, write the filter as {{"{found.many}": {{"any": {{...}}}}}}.'
        )
    own, theirs = split(scope, where, found.many)
    related = Related.along(scope, found)
    inner, condition = related.rows.aggregate(within(call, found.many), theirs), scope.condition(own)
    return inner, [related.select(part.folded(part.value), condition).scalar_subquery() for part in inner.parts]


def _whole_way(scope: "Scope", call: Call) -> str:
    """The path to the rows that are aggregated in the end, or "" for the scope's own."""
    ways = []
    while found := way_to_rows(scope, call):
        ways.append(found.many)
        scope, call = scope.work.scope(found.back.target), within(call, found.many)
    return ".".join(ways)


def _spelling(scope: "Scope", filter_: Filter) -> list[str]:
    return list(names_in(scope, filter_))


def _aggregates(node: Node) -> Iterator[Call]:
    """The outermost."""
    if isinstance(node, Call):
        yield from [node] if is_aggregate(node) else (call for each in node.arguments for call in _aggregates(each))


def _routes(scope: "Scope", node: Node) -> Iterator[Route]:
    """Those outside any aggregate, which has its own rows."""
    if found := scope.route_of(node):
        yield found
    elif isinstance(node, Call) and not is_aggregate(node):
        for each in node.arguments:
            yield from _routes(scope, each)


def _refuse_repeats(scope: "Scope", call: Call) -> None:
    if call.function in ("sum", "avg") and (step := repeated_from(scope, call)):
        raise InvalidError(
            f"{written(call)} would count one {step.label.lower()} once for each of its {scope.entity.noun(2)}. "
            f'Ask {step.target} instead, with an "any" condition on its related rows. If once for each is meant, '
            f'ask {scope.entity.name}, name the value in "computed" and aggregate that name.'
        )
