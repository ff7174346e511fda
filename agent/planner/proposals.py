"""A reading as the tool calls that would carry it out."""

from dataclasses import replace
from itertools import islice, product
from typing import Any

from agent.lexicon import roles
from agent.messages import Arguments, Choice, ToolCall
from agent.planner.calls import question
from agent.planner.earlier import Earlier
from agent.planner.meanings import Adjustment, Edit, Referred
from agent.planner.readings import Reading
from agent.planner.scoring import MOST_CHOICES
from agent.tools.crud import tool_name
from models import jsontext
from records.change import MAX_RECORDS
from records.errors import DeniedError, InvalidError, NotFoundError, listed, quoted
from records.query import Condition, Filter, Query, all_of
from records.query_spelling import filter_json
from records.readings import describe_filter, describe_query
from records.schema import Entity, Field, Operation, Record
from records.view import View
from records.wording import label_of, show

# Words for a person, and arguments for the tool.
Option = tuple[str, Arguments]


def proposals(view: View, reading: Reading, earlier: Earlier | None = None) -> list[Choice]:
    """One call, or one for each record that a name may mean. Raises `RefusedError` where there can be none."""
    entity, meaning = reading.entity, reading.meaning
    operation: Operation = meaning.operation if isinstance(meaning, Edit) else "read"
    if operation not in entity.operations:
        verb = {"read": "see", "update": "change"}.get(operation, operation)
        raise DeniedError(f"You do not have permission to {verb} {entity.noun(2)}.")
    if not isinstance(meaning, Edit):
        choices = [question(view, meaning, earlier)]
    else:
        if operation == "create":
            _check_complete(view, entity, meaning)
        choices = [
            Choice(
                f"{operation.capitalize()} {which}{f': {what}' * bool(what)}",
                ToolCall(tool_name(operation, entity), jsontext.plain(values) | target),
            )
            for (which, target), (what, values) in product(
                _targets(view, entity, meaning), _values(view, entity, meaning)
            )
        ]
    return (
        [replace(each, label=f"{each.label} (in {entity.namespace})") for each in choices]
        if view.shape.has_namesake(entity)
        else choices
    )


def _check_complete(view: View, entity: Entity, edit: Edit) -> None:
    row_filter = view.shape.grants[entity.name].row_filter
    stamped = row_filter.path.field.name if row_filter and not row_filter.path.steps else None
    given = {name for name, value in edit.assignments if value is not None}
    fillable = [field for field in entity.fields.values() if not field.read_only and field.name != stamped]
    missing = [field for field in fillable if field.required and field.default is None and field.name not in given]
    if missing:
        labels = [label_of(entity, field) for field in missing]
        hints = (" or ".join(map(str, field.values[:MOST_CHOICES])) or "…" for field in missing)
        example = " and ".join(f"{label} {hint}" for label, hint in zip(labels, hints, strict=True))
        raise InvalidError(
            f"A new {entity.noun()} needs its {' and '.join(labels)}, so I created nothing. "
            f'Ask again, adding "with {example}".'
        )
    if not given:
        labels = [label_of(entity, field) for field in fillable if not field.is_json]
        raise InvalidError(f"Say what the new {entity.noun()} should hold. Its fields are: {listed(labels)}.")


def namesake(view: View, reading: Reading) -> str | None:
    """The title of a record that already has the name which a create would give."""
    entity, given = reading.entity, dict(reading.meaning.assignments)
    tests = [
        Condition(field.name, "eq", given[field.name]) for field in roles.name_fields(entity) if given.get(field.name)
    ]
    if not tests or "read" not in entity.operations:
        return None
    return next(map(entity.title, view.run(Query(entity.name, all_of(*tests), limit=1)).items), None)


def _targets(view: View, entity: Entity, edit: Edit) -> list[Option]:
    if edit.operation == "create":
        return [(entity.noun(), {})]
    query = Query(entity.name, edit.filter, sort=edit.sort)
    if edit.one:
        records = _few(view, entity, replace(query, limit=edit.limit or MOST_CHOICES))
        return [(f"{entity.noun()} {name}", {"uuid": record["uuid"]}) for name, record in records]
    filter_ = edit.filter or Condition("uuid", "exists", True)
    if edit.limit:
        query = replace(query, limit=min(edit.limit, MAX_RECORDS + 1))
        found = view.run(replace(query, select=("uuid",))).items
        filter_ = Condition("uuid", "in", tuple(record["uuid"] for record in found))
    return [(f"{'all ' * (not edit.limit)}{describe_query(view, query)}", {"filters": filter_json(filter_)})]


def _few(view: View, entity: Entity, query: Query) -> list[tuple[str, Record]]:
    """The records that words for one record may mean, each with a name that tells it from the others."""
    page = view.run(query)
    which = _where(view, entity, query.filter)
    if not page.items:
        raise NotFoundError(f"There is no {entity.noun()}{which}, so nothing was changed.")
    titles = [entity.title(record) for record in page.items]
    if page.total > len(page.items) and not query.sort:
        many = f"There are {entity.counted(page.total)}{which}, such as {listed(map(quoted, titles))}."
        raise InvalidError(f"{many} Ask again, naming the one you mean.")
    details = [field for field in (*roles.key_fields(entity), *roles.plain_fields(entity)) if field.type != "text"]
    differing = (f for f in details if len({str(record[f.name]) for record in page.items}) == len(titles))
    telling = list(islice(differing, len(set(titles)) < len(titles)))
    return [
        (
            f'"{title}"'
            + "".join(f" ({label_of(entity, f)} {show(f, record[f.name], view.now) or 'empty'})" for f in telling),
            record,
        )
        for title, record in zip(titles, page.items, strict=True)
    ]


def _where(view: View, entity: Entity, filter_: Filter | None) -> str:
    return f" where {describe_filter(view, entity, filter_)}" if filter_ else ""


def _values(view: View, entity: Entity, edit: Edit) -> list[Option]:
    fields = [_options(view, entity, entity.fields[name], value) for name, value in edit.assignments]
    return [
        (", ".join(words for words, _ in chosen), {name: value for _, each in chosen for name, value in each.items()})
        for chosen in islice(product(*fields), MOST_CHOICES + 1)
    ]


def _options(view: View, entity: Entity, field: Field, value: Any) -> list[Option]:
    label = label_of(entity, field)
    if isinstance(value, Adjustment):
        sign = "×" if value.how == "multiply" else "+" if value.amount >= 0 else "−"
        return [(f"{label} {sign} {abs(value.amount):f}", {field.name: {value.how: value.amount}})]
    if isinstance(value, Referred) and (reference := entity.reference_in(field.name)):
        target = view.entity(reference.target)
        records = _few(view, target, Query(target.name, value.filter, limit=MOST_CHOICES))
        return [(f"{label} {name}", {field.name: record[reference.to]}) for name, record in records]
    words = f'"{value}"' if field.is_text and value is not None else show(field, value, view.now) or "empty"
    return [(f"{label} {words}", {field.name: value})]
