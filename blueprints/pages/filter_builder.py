"""Adding one condition to a list's filter: a field, a test in words, and a value."""

from dataclasses import dataclass, replace
from typing import Any, cast

from flask import Blueprint, redirect, render_template, request
from werkzeug import Response

from blueprints import identity
from blueprints.forms import read_form
from blueprints.pages.inputs import Input, input_for, picker_for, typed
from blueprints.pages.listing import Selection, entity_to, record_url
from records.errors import InvalidError
from records.query import Condition, Operator
from records.readings import describe_filter
from records.schema import Entity, Path
from records.values import coerce_one, number
from records.view import View

blueprint = Blueprint("filter_builder", __name__)

_PERIODS = (
    "today", "yesterday", "tomorrow",
    "this week", "last week", "next week",
    "this month", "last month", "next month",
    "this quarter", "last quarter", "this year", "last year",
    "last 7 days", "last 30 days", "last 90 days", "last 12 months", "next 7 days", "next 30 days",
)  # fmt: skip

# Each is an operator, but for "period", "empty" and "filled".
_PRESENCE = {"empty": "is empty", "filled": "is not empty"}
_SAME = {"eq": "is", "ne": "is not"}
_CHOSEN = {"in": "is", "not_in": "is not"}
_MEMBER = {"eq": "includes", "ne": "does not include"}
_TEXT = {"contains": "contains", **_SAME, "starts_with": "starts with", "ends_with": "ends with"}
_NUMBER = _SAME | {
    "gt": "is over",
    "gte": "is at least",
    "lt": "is under",
    "lte": "is at most",
    "between": "is between",
}
_TIME = {
    "period": "is in",
    "eq": "is on",
    "lt": "is before",
    "gt": "is after",
    "lte": "is on or before",
    "gte": "is on or after",
    "between": "is between",
}


@dataclass(frozen=True)
class Builder:
    # Paths and their labels, under the name of the record that has them.
    groups: dict[str, dict[str, str]]
    path: str
    tests: dict[str, str]
    test: str
    inputs: list[Input]
    problem: str = ""


@blueprint.get("/records/<name>/filter")
def edit(name: str) -> str:
    view = identity.view()
    entity = entity_to(view, "read", name)
    return render_template("records/builder.html", entity=entity, builder=_builder(view, entity))


@blueprint.get("/records/<name>/filtered")
def add(name: str) -> Response | tuple[str, int]:
    view = identity.view()
    entity = entity_to(view, "read", name)
    builder = _builder(view, entity)
    try:
        selection = read_form(Selection)
        parts, condition = selection.parts(entity), _condition(view, entity, builder)
        # Putting it into words reads its dates, and so refuses a bad one here, beside its input.
        describe_filter(view, entity, condition)
    except InvalidError as error:
        return render_template("records/builder.html", entity=entity, builder=replace(builder, problem=str(error))), 422
    return redirect(selection.filtered(entity, parts if condition in parts else [*parts, condition]), 303)


def _builder(view: View, entity: Entity) -> Builder:
    groups = {entity.noun(): _paths(view, entity, "", entity)}
    for reference in entity.references.values():
        groups[f"its {reference.label}"] = _paths(view, entity, f"{reference.name}.", view.entity(reference.target))
    written = request.args.get("path") or next(iter(groups[entity.noun()]), "uuid")
    path = view.path(entity.name, written)
    tests = _tests(path) | _PRESENCE
    test = request.args.get("test", "")
    test = test if test in tests else next(iter(tests))
    return Builder(groups, written, tests, test, _inputs(view, entity, written, test))


def _paths(view: View, entity: Entity, prefix: str, holder: Entity) -> dict[str, str]:
    labels = {}
    for name in dict.fromkeys((*holder.title_fields, *holder.fields)):
        path, reference = view.path(entity.name, prefix + name), holder.reference_in(name)
        if name != "uuid":
            labels[prefix + name] = replace(
                path, field=replace(path.field, label=(reference or path.field).label)
            ).label
    return labels


def _tests(path: Path) -> dict[str, str]:
    field = path.field
    if field.type == "json":
        return {}
    if field.is_list:
        return _MEMBER
    if path.entity.reference_in(field.name) or field.type == "boolean":
        return _SAME
    return _CHOSEN if field.values else _TIME if field.is_time else _NUMBER if field.is_number else _TEXT


def _inputs(view: View, entity: Entity, written: str, test: str) -> list[Input]:
    path, text = view.path(entity.name, written), typed(request.args, "value")
    field = path.field
    if test in _PRESENCE:
        return []
    if test == "period":
        options = tuple((each, each.capitalize()) for each in _PERIODS)
        return [Input("value", "select", text if text in _PERIODS else "this month", options)]
    if path.entity.reference_in(field.name):
        return [picker_for(view, "value", path.entity, field, text, record_url(entity, "choices", path=written))]
    # A day stands for all of it, and one line of a long text is enough to look for.
    plain = replace(field, is_list=test in _CHOSEN, type="string" if field.type == "text" else field.type)
    if field.is_time and not field.values:
        plain, text = replace(plain, type="date"), "" if text in _PERIODS else text
    first = input_for(view, "value", plain, text)
    return [first, input_for(view, "until", plain, typed(request.args, "until"))] if test == "between" else [first]


def _condition(view: View, entity: Entity, builder: Builder) -> Condition:
    if builder.test in _PRESENCE:
        return Condition(builder.path, "exists", builder.test == "filled")
    if not all(each.text for each in builder.inputs):
        raise InvalidError("Give both ends." if builder.test == "between" else "Give a value to look for.")
    field = view.path(entity.name, builder.path).field
    field = replace(field, name=field.label)
    is_several = builder.test in (*_CHOSEN, "between")
    texts = builder.inputs[0].text.split("\n") if builder.test in _CHOSEN else [each.text for each in builder.inputs]
    values: list[Any] = [
        text if field.is_time else number(field, text) if field.is_number else coerce_one(field, text, view.now)
        for text in texts
    ]
    op = cast(Operator, "eq" if builder.test == "period" else builder.test)
    return Condition(builder.path, op, tuple(values) if is_several else values[0])
