"""Dates that a schema keeps as text. The grammar takes them for dates, and a query has to say `day(...)` of them."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from agent.planner.meanings import spelled
from agent.planner.samples import Samples
from records.analysis.routes import route
from records.errors import InvalidError, quoted
from records.names import in_sentence
from records.periods import period
from records.query import Condition, Filter, Group, Query, Tally
from records.schema import Entity
from records.view import View

_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_WRAPPED = re.compile(r"day\(`?([^()`]+)`?\)")


def as_days(view: View, query: Query) -> Query:
    """Refuses a field whose text does not begin with its day, and so has no order in time."""

    samples = cache(lambda: Samples(view.state(), view))

    def is_checked(entity: Entity, path: str) -> bool:
        """Whether the path leads to a date that is kept as text."""
        if found := _holder(view, entity, path):
            _check(samples(), *found)
        return found is not None

    def wrapped(entity: Entity, test: Condition) -> Condition:
        values = test.value if isinstance(test.value, tuple) else (test.value,)
        are_days = all(isinstance(each, str) and period(each, view.now.date()) for each in values)
        if are_days and test.op not in ("contains", "starts_with", "ends_with") and is_checked(entity, test.path):
            return replace(test, path=f"day({spelled(test.path)})")
        return test

    if query.top and not (query.is_summary or query.links):
        for each in query.sort:
            is_checked(view.entity(query.entity), each.path)
    return _mapped(view, query, wrapped)


def days_in(view: View, entity: Entity, filter_: Filter) -> Filter:
    return as_days(view, Query(entity.name, filter_)).filter or filter_


def as_fields(view: View, query: Query) -> Query:
    """As it was before `as_days`."""

    def bare(entity: Entity, test: Condition) -> Condition:
        match = _WRAPPED.fullmatch(test.path)
        return replace(test, path=match[1]) if match and _holder(view, entity, match[1]) else test

    return _mapped(view, query, bare)


def _holder(view: View, entity: Entity, path: str) -> tuple[Entity, str] | None:
    try:
        found = route(view.shape, entity, path, {})
    except InvalidError:
        return None
    return (found.entity, found.field.name) if found.field and found.field.is_dated and found.field.is_text else None


def _check(samples: Samples, holder: Entity, name: str) -> None:
    held = samples.of(holder).values.get(name, ()) if "read" in holder.operations else ()
    if odd := next((each for each in held if not _DAY.match(each)), None):
        label = in_sentence(holder.fields[name].label)
        raise InvalidError(
            f"The {label} of {holder.noun(2)} is kept as text, such as {quoted(odd)}, which I cannot take as a date."
        )


def _mapped(view: View, query: Query, change: Callable[[Entity, Condition], Condition]) -> Query:
    links = {each.name: view.entity(each.entity) for each in query.links}

    def within(entity: Entity, filter_: Filter) -> Filter:
        if isinstance(filter_, Group):
            return Group(filter_.op, tuple(within(entity, each) for each in filter_.conditions))
        value = filter_.value
        if isinstance(value, Query):
            return replace(filter_, value=_mapped(view, value, change))
        first, _, rest = filter_.path.partition(".")
        start, path = (links[first], rest) if first in links and entity.name == query.entity else (entity, filter_.path)
        if filter_.op not in ("any", "none", "count"):
            changed = change(start, replace(filter_, path=path))
            return replace(
                filter_, path=changed.path.replace(path, filter_.path) if start is not entity else changed.path
            )
        if (inner := value.where if isinstance(value, Tally) else value) is None:
            return filter_
        inner = within(route(view.shape, start, path, {}).entity if path else start, inner)
        return replace(filter_, value=replace(value, where=inner) if isinstance(value, Tally) else inner)

    source = query.source and _mapped(view, query.source, change)
    if source and source.is_summary:
        return replace(query, source=source)
    return replace(query, source=source, filter=query.filter and within(view.entity(query.entity), query.filter))
