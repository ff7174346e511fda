"""A condition in SQL, where it may be on a formula or on related rows, or compare with a field or a query."""

import operator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from records.analysis.formulas import Call, Name
from records.analysis.related import Related, for_each_row
from records.analysis.routes import Back, Route, rebased
from records.errors import InvalidError, quoted
from records.predicates import Comparison, Predicate, is_true, negated
from records.query import Condition, Filter, Other, Query, Tally
from records.storage import Cell

if TYPE_CHECKING:
    from records.analysis.scope import Scope

_COMPARISONS = {"eq": operator.eq, "gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}


def test(scope: "Scope", condition: Condition) -> Predicate:
    node, op, value = scope.node(condition.path), condition.op, condition.value
    found = scope.route_of(node)
    if found and found.many and isinstance(node, Name):
        return _on_related(scope, found, replace(condition, path=node.path))
    if op in ("any", "none", "count"):
        raise InvalidError(f"{op} is for related rows, and {quoted(condition.path)} is one value. Use a path.")
    is_about_key = op == "exists" or isinstance(value, Query | Other)
    if found and found.field is None and not is_about_key:
        raise InvalidError(f"{condition.path} is a reference. Test one of its fields, as {condition.path}.<field>.")
    return _compared(scope, scope.keyed(node) if is_about_key else scope.evaluate(node), op, value)


def one_step_in(scope: "Scope", found: Route, condition: Condition) -> tuple[bool, Filter | None]:
    """Whether some related row must pass or none may, and the filter as those rows would spell it."""
    op, value, path = condition.op, condition.value, condition.path
    rest = path.removeprefix(found.many)[1:]
    if op == "exists":
        return is_true(value, scope.work.guard.now), _inside(found, rest, None)
    if op in ("any", "none"):
        return op == "any", _inside(found, rest, rebased(value, path))
    if op in ("ne", "not_in") or not rest:
        raise InvalidError(
            f'Each {scope.entity.noun()} may have several {found.many}, so say which is meant: {{"{found.many}": '
            '{"any": {...}}}, {"none": {...}} or {"count": {"gt": 2}, "where": {...}}.'
        )
    return True, Condition(rest, op, value)


def _inside(found: Route, rest: str, filter_: Filter | None) -> Filter | None:
    """`filter_` is about the end of the path, which `rest` leads to from the related rows."""
    if not rest:
        return filter_
    if found.field is None and isinstance(found.steps[-1], Back):
        return Condition(rest, "any", filter_)
    if filter_ is None:
        return Condition(rest, "exists", True)
    if isinstance(filter_, Condition):
        return replace(filter_, path=f"{rest}.{filter_.path}")
    return replace(filter_, conditions=tuple(_inside(found, rest, each) or each for each in filter_.conditions))


def _on_related(scope: "Scope", found: Route, condition: Condition) -> Predicate:
    if isinstance(tally := condition.value, Tally):
        count = for_each_row(scope, Call("count", (Name(condition.path),)), tally.where)
        return _compared(scope, count, tally.op, tally.value)
    is_wanted, filter_ = one_step_in(scope, found, condition)
    related = Related.along(scope, found)
    exists = related.select(sa.literal_column("1"), related.rows.condition(filter_)).exists()
    return exists if is_wanted else ~exists


def _compared(scope: "Scope", cell: Cell, op: Any, value: Any) -> Predicate:
    work = scope.work
    if not isinstance(value, Query | Other):
        comparison = Comparison(work.connection, cell, work.guard.now, lambda: scope.select([cell.stored]).distinct())
        return comparison.test(op, value)
    if op in ("ne", "not_in"):
        return negated(_compared(scope, cell, "eq" if op == "ne" else "in", value))
    if op not in _COMPARISONS and not (op == "in" and isinstance(value, Query)):
        raise InvalidError(f"{op} takes a value. With a field or a query, use eq, ne, gt, gte, lt or lte.")
    if isinstance(value, Other):
        left, right = scope.functions.unified([cell, scope.keyed(scope.node(value.formula))])
        return sa.type_coerce(_COMPARISONS[op](left.key, right.key), sa.Boolean)
    if op == "in":
        values, source = work.values_of(work, value)
        left, right = scope.functions.unified([cell, values])
        return left.key.in_(sa.select(right.key).select_from(source).correlate(None))
    if id(value) not in work.answers:
        work.answers[id(value)] = work.value_of(work, value)
    answer = work.answers[id(value)]
    return sa.false() if answer is None else _compared(scope, cell, op, answer)
