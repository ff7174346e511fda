"""A condition in SQL, where it may be on a formula or on related rows, or compare with a field or a query."""

import operator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from records.analysis import buckets
from records.analysis.formulas import Call, Name, Node
from records.analysis.related import Related, for_each_row
from records.analysis.respelling import spelled_out, split
from records.analysis.routes import Back, Route
from records.errors import InvalidError, quoted
from records.predicates import Comparison, Predicate, is_true, negated
from records.query import OPERATORS, Condition, Filter, Group, Other, Query, Tally, all_of
from records.storage import Cell

if TYPE_CHECKING:
    from records.analysis.scope import Scope

_COMPARISONS = {"eq": operator.eq, "gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}
_NEGATIONS = {"ne": "eq", "not_in": "in"}


def way_tested(scope: "Scope", condition: Condition) -> Route | None:
    """Its path, if it is about related rows."""
    found = scope.route_of(scope.node(condition.path))
    if found and found.many:
        return found
    if condition.op not in OPERATORS:
        raise InvalidError(
            f"{condition.op} is for related rows, and {quoted(condition.path)} is one value. Test it with an operator "
            'such as "eq", or test a field of the record that it refers to, as in {"customer.name": "Acme"}.'
        )
    return None


def test(scope: "Scope", condition: Condition) -> Predicate:
    if way := way_tested(scope, condition):
        return _on_related(scope, way, condition)
    node, op, value = scope.node(condition.path), condition.op, condition.value
    found = scope.route_of(node)
    is_about_key = op == "exists" or isinstance(value, Query | Other)
    if found and found.field is None and not is_about_key:
        raise InvalidError(f"{condition.path} is a reference. Test one of its fields, as {condition.path}.<field>.")
    predicate = _compared(scope, node, scope.keyed(node) if is_about_key else scope.evaluate(node), op, value)
    return predicate if found and not isinstance(value, Other) else scope.once_in_reach(predicate)


def implied_any(scope: "Scope", filter_: Filter) -> str:
    """`orders` for a bare test of `orders.total`, which means that some order passes it. Otherwise ""."""
    if not isinstance(filter_, Condition) or filter_.op not in OPERATORS or filter_.op in _NEGATIONS:
        return ""
    found = scope.route_of(scope.node(filter_.path))
    if found is None or found.path == found.many:
        return ""
    return found.many if filter_.op != "exists" or is_true(filter_.value, scope.work.guard.now) else ""


def together(scope: "Scope", group: Group) -> tuple[Filter, ...]:
    """Its conditions, with bare tests of the same related rows made one, which a single row must pass.

    The same test twice asks for two rows, as in "has a line of tea, and a line of milk".
    """
    ways = [implied_any(scope, each) if group.op != "or" else "" for each in group.conditions]
    parts: list[Filter] = []
    for place, (part, way) in enumerate(zip(group.conditions, ways, strict=True)):
        fellows = [each for each, its in zip(group.conditions, ways, strict=True) if way and its == way]
        tests = {(each.path, each.op) for each in fellows if isinstance(each, Condition)}
        if len(fellows) < 2 or len(tests) < len(fellows):
            parts.append(part)
        elif ways.index(way) == place:
            parts.append(Condition(way, "any", all_of(*(_as_theirs(scope, each, way) for each in fellows))))
    return tuple(parts)


def one_step_in(scope: "Scope", found: Route, condition: Condition) -> tuple[bool, Filter | None]:
    """Whether some related row must pass or none may, and the filter as those rows would spell it."""
    op, value, rest = condition.op, condition.value, found.path.removeprefix(found.many)[1:]
    if implied_any(scope, condition):
        return True, _as_theirs(scope, condition, found.many)
    is_about_rows = found.field is None and isinstance(found.steps[-1], Back)
    if op == "exists" and (is_about_rows or (found.field and found.field.unique)):
        return is_true(value, scope.work.guard.now), Condition(rest, "exists", True) if rest else None
    if op not in ("any", "none") or found.field:
        raise InvalidError(
            f'Each {scope.entity.noun()} may have several {found.many}, so say which is meant: {{"{found.many}": '
            '{"any": {...}}}, {"none": {...}} or {"count": {"gt": 2}, "where": {...}}.'
        )
    _, inner = split(scope, value and spelled_out(scope, value, found.path), found.many)
    if not rest:
        return op == "any", inner
    if not is_about_rows:
        return op == "any", all_of(Condition(f"{rest}.uuid", "exists", True) if inner is None else None, inner)
    rows = scope.work.scope(found.back.target)
    between, last = split(rows, inner, rest)
    return op == "any", all_of(between, Condition(rest, "any", last))


def tallied(scope: "Scope", found: Route, tally: Tally) -> tuple[Call, Filter | None]:
    """The count that it tests, and its filter in paths from the scope."""
    if found.field or not isinstance(found.steps[-1], Back):
        raise InvalidError(f'"count" is for related rows, such as {found.many}, and {found.path} is a value of each.')
    return Call("count", (Name(found.path),)), tally.where and spelled_out(scope, tally.where, found.path)


def _as_theirs(scope: "Scope", test: Filter, many: str) -> Filter:
    """Of a bare test. A field that it compares with may be given with or without the way to those rows."""
    assert isinstance(test, Condition)
    found = scope.route_of(scope.node(test.path))
    assert found is not None
    path = found.path.removeprefix(f"{many}.")
    if not isinstance(test.value, Other):
        return replace(test, path=path)
    _, theirs = split(scope, spelled_out(scope, replace(test, path=found.path), many, is_where=True), many)
    assert theirs is not None
    return theirs


def _on_related(scope: "Scope", found: Route, condition: Condition) -> Predicate:
    if isinstance(tally := condition.value, Tally):
        call, where = tallied(scope, found, tally)
        return scope.once_in_reach(_compared(scope, call, for_each_row(scope, call, where), tally.op, tally.value))
    is_wanted, filter_ = one_step_in(scope, found, condition)
    related = Related.along(scope, found)
    exists = related.select(sa.literal_column("1"), related.rows.condition(filter_)).exists()
    return exists if is_wanted else ~exists


def _compared(scope: "Scope", subject: Node, cell: Cell, op: Any, value: Any) -> Predicate:
    work = scope.work
    if not isinstance(value, Query | Other):
        comparison = Comparison(work.connection, cell, work.guard.now, lambda: scope.select([cell.stored]).distinct())
        return buckets.tested(comparison, op, value)
    if op in _NEGATIONS and (op == "ne" or isinstance(value, Query)):
        return negated(_compared(scope, subject, cell, _NEGATIONS[op], value))
    if op not in _COMPARISONS and not (op == "in" and isinstance(value, Query)):
        raise InvalidError(f"{op} takes a value. With a field or a query, use eq, ne, gt, gte, lt or lte.")
    if isinstance(value, Other):
        left, right = scope.functions.unified([cell, scope.keyed(scope.node(value.formula))])
        return sa.type_coerce(_COMPARISONS[op](left.key, right.key), sa.Boolean)
    is_key = scope.holder_of(subject) is not None or cell.field.unique
    operand = work.operand(work, value, cell.field, is_key, op)
    if op == "in":
        values, source = operand.values()
        left, right = scope.functions.unified([cell, values])
        return left.key.in_(sa.select(right.key).select_from(source).correlate(None))
    if (asked := (id(value), operand.column)) not in work.answers:
        work.answers[asked] = operand.value()
    if (answer := work.answers[asked]) is None:
        return sa.false()
    # An answer need not be one of the field's own values, as one that was typed must.
    return _compared(scope, subject, replace(cell, field=replace(cell.field, values=())), op, answer)
