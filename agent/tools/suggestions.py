"""Where a name matches nothing, the nearest values that the caller may see."""

import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from rapidfuzz import fuzz, process

from records.analysis.routes import rebased, route
from records.errors import InvalidError
from records.names import fold
from records.query import Condition, Filter, Group, Query, Tally, conditions_in
from records.schema import Entity, Field
from records.view import View

MOST_SUGGESTED = 5

_MOST_NAMES = 5
# A field with no more values than this is like a list of statuses, and they are all worth naming.
_FEW_VALUES = 12
_MOST_COMPARED = 5000
_LEAST_SCORE = 72
_PIECE = 3


def suggested(view: View, query: Query, *, is_empty: bool) -> dict[str, Any]:
    """A result's `suggestions`, if any: the `field`, a `value` that no visible record holds, and those `near` it.

    Where the answer has rows, a name can have missed only as one of several.
    """
    filter_, found = _own_filter(query), []
    if not (is_empty or any(each.op == "in" for each in conditions_in(filter_))):
        return {}
    for entity, field, op, value in islice(_names(view, view.entity(query.entity), filter_), _MOST_NAMES):
        # Past the limit on time, there is simply nothing to suggest.
        with suppress(InvalidError):
            if not view.distinct(entity.name, field.name, Condition(field.name, op, value), 1):
                near = _near(view, entity, field, value)
                found.append({"schema": entity.type, "field": field.name, "value": value, "near": near})
    return {"suggestions": found} if found else {}


def _own_filter(query: Query) -> Filter | None:
    return _own_filter(query.source) if query.source else query.filter


def _names(view: View, entity: Entity, filter_: Filter | None) -> Iterator[tuple[Entity, Field, Any, str]]:
    """The texts that the filter looks for, each with the field that it looks in."""
    if isinstance(filter_, Group) and filter_.op != "not":
        for each in filter_.conditions:
            yield from _names(view, entity, each)
    if not isinstance(filter_, Condition):
        return
    try:
        found = route(view.shape, entity, filter_.path, {})
    except InvalidError:
        return
    op, value = filter_.op, filter_.value
    if op in ("any", "count"):
        yield from _names(view, found.entity, rebased(value.where if isinstance(value, Tally) else value, filter_.path))
    elif op in ("eq", "in", "contains", "starts_with") and found.field and _holds_names(found.entity, found.field):
        for each in value if isinstance(value, tuple) else (value,):
            if isinstance(each, str) and each:
                yield found.entity, found.field, "eq" if op == "in" else op, each


def _holds_names(entity: Entity, field: Field) -> bool:
    reference = entity.reference_in(field.name)
    is_uuid = field.name == "uuid" or (reference is not None and reference.to == "uuid")
    return field.type == "string" and not (field.is_list or field.values or is_uuid)


def _near(view: View, entity: Entity, field: Field, value: str) -> list[str]:
    values = view.distinct(entity.name, field.name, None, _MOST_COMPARED)
    if len(values) == _MOST_COMPARED:
        values += _sharing_letters(view, entity, field, value)
    values = list({fold(each): each for each in values}.values())
    ranked = process.extract(value, values, scorer=fuzz.WRatio, processor=_bare, limit=_FEW_VALUES)
    near = [each for each, score, _ in ranked if score >= max(_LEAST_SCORE, ranked[0][1] - 10)][:MOST_SUGGESTED]
    is_like_status = len(values) <= _FEW_VALUES and field.name not in entity.title_fields and not field.unique
    return near or (sorted(values, key=fold) if is_like_status else [])


def _sharing_letters(view: View, entity: Entity, field: Field, value: str) -> list[str]:
    """Of many values, those that have most of the name: one slip or accent spoils only the piece that it is in."""
    size = max(_PIECE, len(value) // 4)
    pieces = [piece for start in range(0, len(value), size) if len(piece := value[start : start + size].strip()) > 1]
    tests = [Condition(field.name, "contains", each) for each in pieces]
    all_but_one = [Group("and", (*tests[:place], *tests[place + 1 :])) for place in range(len(tests))]
    wanted = Group("or", tuple(all_but_one if len(tests) > 1 else tests))
    return view.distinct(entity.name, field.name, wanted, _MOST_COMPARED)


def _bare(text: str) -> str:
    return "".join(each for each in unicodedata.normalize("NFKD", fold(text)) if not unicodedata.combining(each))
