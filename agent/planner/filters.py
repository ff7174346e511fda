"""Building filters in the form that reads best when it is put into words."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from agent.lexicon import roles
from agent.planner.meanings import Attribute, Value
from records.query import Condition, Filter, Group, Operator, Other, Quantifier, Query, all_of, conjuncts

_OPPOSITES: dict[str, Operator | Quantifier] = {
    "eq": "ne", "ne": "eq", "in": "not_in", "not_in": "in", "any": "none", "none": "any",
}  # fmt: skip


def members(filter_: Filter) -> tuple[Any, ...]:
    """Empty unless the filter lists the values that pass."""
    if not isinstance(filter_, Condition) or filter_.op not in ("eq", "in") or isinstance(filter_.value, Query | Other):
        return ()
    return tuple(filter_.value) if filter_.op == "in" else (filter_.value,)


def one_of(path: str, values: Sequence[Any]) -> Condition:
    distinct = tuple(dict.fromkeys(values))
    return Condition(path, "eq", distinct[0]) if len(distinct) == 1 else Condition(path, "in", distinct)


def any_of(*filters: Filter) -> Filter:
    parts = [
        part
        for each in filters
        for part in (each.conditions if isinstance(each, Group) and each.op == "or" else [each])
    ]
    return Group("or", tuple(parts)) if len(parts) > 1 else parts[0]


def both(one: Filter | None, other: Filter | None) -> Filter | None:
    """With each condition said once."""
    return all_of(*dict.fromkeys((*conjuncts(one), *conjuncts(other))))


def truth(attribute: Attribute, *, holds: bool) -> Condition:
    """A yes/no field that is empty does not hold."""
    field = attribute.field
    if field.type == "integer":
        return Condition(attribute.path, "gt", 0) if holds else Condition(attribute.path, "eq", 0)
    if holds or _is_never_empty(attribute):
        return Condition(attribute.path, "eq", holds)
    return Condition(attribute.path, "ne", True)


def happened(attribute: Attribute) -> Condition:
    """An event that is recorded has happened once it has a date; one that is foreseen, once its date has passed."""
    field = attribute.field
    is_foreseen = field.is_dated and roles.has_role(field, "future") and not roles.has_role(field, "planned")
    return Condition(attribute.path, "lt", "today") if is_foreseen else Condition(attribute.path, "exists", True)


def negated(filter_: Filter, attribute: Attribute | None = None) -> Filter:
    """`attribute` is the field that the filter tests, where the caller knows it."""
    if isinstance(filter_, Group):
        return (
            filter_.conditions[0] if filter_.op == "not" and len(filter_.conditions) == 1 else Group("not", (filter_,))
        )
    if attribute is not None and filter_.op != "exists" and filter_ == truth(attribute, holds=True):
        return truth(attribute, holds=False)
    if filter_.op == "exists" or (filter_.op == "eq" and filter_.value is False):
        return replace(filter_, value=not filter_.value)
    return replace(filter_, op=_OPPOSITES[filter_.op]) if filter_.op in _OPPOSITES else Group("not", (filter_,))


def opposite(value: Value) -> Filter:
    """Of an end state, those before it: a delivered order is not "unshipped", and a void invoice not "unpaid"."""
    field, path = value.attribute.field, value.attribute.path
    ends, given = roles.states(field, "finished"), members(value.filter)
    if field.is_list or len(given) != 1 or given[0] not in ends:
        return negated(value.filter, value.attribute)
    past = (*ends[ends.index(given[0]) :], *roles.states(field, "abandoned"))
    before = [each for each in field.values if each not in past]
    return (
        one_of(path, before)
        if before and len(past) > 1 and _is_never_empty(value.attribute)
        else negated(one_of(path, past))
    )


def contradict(filters: Sequence[Filter]) -> bool:
    """Whether one field is required to hold two different values, which no one means."""
    conditions = [each for each in dict.fromkeys(filters) if isinstance(each, Condition)]
    listed = [each.path for each in conditions if members(each)]
    present = [each.path for each in conditions if each.op == "exists"]
    return len(set(listed)) < len(listed) or len(set(present)) < len(present)


def denies_needlessly(filters: Sequence[Filter]) -> bool:
    """Whether a field that must hold one value must also not hold another: "tea but not coffee", of one row."""
    conditions = [each for each in filters if isinstance(each, Condition)]
    held = {each.path for each in conditions if each.op == "eq" and members(each)}
    return any(each.op == "ne" and isinstance(each.value, str) and each.path in held for each in conditions)


def rerouted(filter_: Filter, route: str) -> Filter:
    """A filter on a referred record, as one on that record's own entity."""
    if isinstance(filter_, Group):
        return Group(filter_.op, tuple(rerouted(each, route) for each in filter_.conditions))
    return replace(filter_, path=filter_.path.removeprefix(route))


def routed(filter_: Filter, route: str) -> Filter:
    """A filter on a record, as one on those that refer to it."""
    if isinstance(filter_, Group):
        return Group(filter_.op, tuple(routed(each, route) for each in filter_.conditions))
    return replace(filter_, path=route + filter_.path)


def _is_never_empty(attribute: Attribute) -> bool:
    return not attribute.route and (attribute.field.required or attribute.field.default is not None)
