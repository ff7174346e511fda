"""Aggregates of related rows. Each row's own are worked out by a query of their own, so no join multiplies a sum."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import sqlalchemy as sa

from records.analysis.aggregates import Aggregate
from records.analysis.arithmetic import Sql, like
from records.analysis.formulas import Call, Name, Node, is_aggregate, nodes, rewritten
from records.analysis.routes import Route, rebased
from records.errors import InvalidError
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
        return cls(rows, rows.cell_at((), found.back.to).key == scope.cell_at(found.references, found.back.field).key)

    def select(self, column: Sql, condition: Predicate | None = None) -> sa.Select[object]:
        both = self.tie if condition is None else sa.and_(self.tie, condition)
        return self.rows.select([column], both).correlate_except(None)

    def aggregate(self, call: Call, where: Filter | None, prefix: str) -> Aggregate:
        return self.rows.aggregate(within(call, prefix), rebased(where, prefix))


def within(call: Call, prefix: str) -> Call:
    """sum(orders.total) as the orders themselves spell it."""

    def shortened(node: Node) -> Node | None:
        return Name(node.path.removeprefix(f"{prefix}.")) if isinstance(node, Name) else None

    if call.arguments == (Name(prefix),):
        return Call("count" if call.function == "count_distinct" else call.function, ())
    return Call(call.function, tuple(rewritten(each, shortened) for each in call.arguments))


def for_each_row(scope: "Scope", call: Call, where: Filter | None) -> Cell:
    if len(call.arguments) != 1 or not (found := way_to_rows(scope, call)):
        raise InvalidError(
            f'{call.function}() over many {scope.entity.noun(2)} belongs in "metrics" of db_aggregate. To compare '
            'with it, write {"gt": {"query": {"entity": ..., "metrics": ["avg(...)"]}}}.'
        )
    related = Related.along(scope, found)
    inner = related.aggregate(call, where, found.many)
    cell = inner.finish([part.folded(part.value) for part in inner.parts])
    stored = related.select(cell.stored).scalar_subquery()
    return like(cell, stored, related.select(cell.key).scalar_subquery() if cell.field.is_text else stored)


def rolled_up(scope: "Scope", call: Call, where: Filter | None) -> Aggregate | None:
    """Over the related rows of all the scope's rows. None where it is about the scope's own."""
    if not (found := way_to_rows(scope, call)):
        _refuse_repeats(scope, call)
        return None
    advice = f"Ask {found.back.target} instead, and group by a path."
    if found.references and call.function not in ("min", "max"):
        shared = f"Several {scope.entity.noun(2)} may share the same {found.many}"
        raise InvalidError(f"{shared}, which would then count twice. {advice}")
    related = Related.along(scope, found)
    inner = related.aggregate(call, where, found.many)
    if inner.is_distinct:
        raise InvalidError(f"Distinct counts of {found.many} cannot be added up. {advice}")
    parts = (part.again(related.select(part.folded(part.value)).scalar_subquery()) for part in inner.parts)
    return Aggregate(tuple(parts), inner.finish)


def way_to_rows(scope: "Scope", call: Call) -> Route | None:
    """The way to the related rows that an aggregate is about, if it is about any."""
    routes = [found for each in call.arguments for found in _routes(scope, each)]
    first = next((each for each in routes if each.many), None)
    if first and any(each.many != first.many for each in routes):
        raise InvalidError(
            f"{call.function}() mixes {first.many} with other rows. "
            f"Aggregate each by itself, or ask {first.back.target} and reach this entity by a path."
        )
    return first


def _routes(scope: "Scope", node: Node) -> Iterator[Route]:
    """Those outside any aggregate, which has its own rows."""
    if found := scope.route_of(node):
        yield found
    elif isinstance(node, Call) and not is_aggregate(node):
        for each in node.arguments:
            yield from _routes(scope, each)


def _refuse_repeats(scope: "Scope", call: Call) -> None:
    if call.function not in ("sum", "avg"):
        return
    names = [each for each in nodes(call) if isinstance(each, Name)]
    routes = list(_routes(scope, call.arguments[0]))
    if routes and len(routes) == len(names) and all(each.steps for each in routes):
        step = routes[0].steps[0]
        raise InvalidError(
            f"{call.function}({names[0].path}) would count one {step.label.lower()} once for each of its "
            f'{scope.entity.noun(2)}. Ask {step.target} instead, with an "any" condition on its related rows. '
            'If once for each is meant, name the value in "computed" and aggregate that name.'
        )
