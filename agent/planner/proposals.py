"""A reading as the tool calls that would carry it out."""

from dataclasses import replace
from decimal import Decimal
from itertools import islice, product
from typing import Any

from agent.lexicon import roles
from agent.messages import Arguments, Choice, ToolCall
from agent.planner.calls import question
from agent.planner.earlier import Earlier
from agent.planner.meanings import Adjustment, Edit, EitherDay, Referred, Those
from agent.planner.readings import Reading
from agent.planner.scoring import MOST_CHOICES
from agent.planner.written_dates import as_days
from agent.tools.crud import tool_name
from models import jsontext
from records.change import MAX_RECORDS
from records.errors import DeniedError, InvalidError, NotFoundError, listed, quoted
from records.query import Condition, Filter, Query, conditions_in
from records.query_spelling import filter_json
from records.readings import describe_filter, describe_query
from records.schema import Entity, Field, Operation, Record
from records.view import View
from records.wording import label_of, named, show

# Words for a person, and arguments for the tool.
Option = tuple[str, Arguments]


def proposals(view: View, reading: Reading, earlier: Earlier | None = None) -> list[Choice]:
    """One call, or one for each record that a name may mean. Raises `RefusedError` where there can be none."""
    entity, meaning = reading.entity, reading.meaning
    operation: Operation = meaning.operation if isinstance(meaning, Edit) else "read"
    check_allowed(view, entity, operation)
    if not isinstance(meaning, Edit):
        choices = [question(view, meaning, earlier)]
    else:
        choices = [
            Choice(
                change_label(operation, which, what),
                ToolCall(tool_name(operation, entity), jsontext.plain(values) | target),
            )
            for (which, target), (what, values) in product(
                targets(view, entity, meaning), _values(view, entity, with_likely_days(entity, meaning))
            )
        ]
    return (
        [replace(each, label=f"{each.label} (in {entity.namespace})") for each in choices]
        if view.shape.has_namesake(entity)
        else choices
    )


def check_allowed(view: View, entity: Entity, operation: Operation) -> None:
    if operation not in entity.operations:
        verb = {"read": "see", "update": "change"}.get(operation, operation)
        who = "This agent does" if view.principal.scope else "You do"
        raise DeniedError(f"{who} not have permission to {verb} {entity.noun(2)}.")


def change_label(operation: str, which: str, what: str) -> str:
    return f"{operation.capitalize()} {which}{f': {what}' * bool(what)}"


def targets(view: View, entity: Entity, edit: Edit) -> list[Option]:
    if edit.operation == "create":
        return [(entity.noun(), {})]
    query = as_days(view, Query(entity.name, edit.filter, sort=edit.sort))
    if edit.one:
        records = _few(view, entity, replace(query, limit=edit.limit or MOST_CHOICES))
        return [(f"{entity.noun()} {name}", {"uuid": record["uuid"]}) for name, record in records]
    # A condition on uuids means nothing to a person, so the records are picked out and then only counted.
    is_pointed = any(each.path == "uuid" for each in conditions_in(edit.filter))
    if not (edit.limit or is_pointed):
        return [(f"all {describe_query(view, query)}", {"filters": filter_json(query.filter or Those.EVERY)})]
    query = replace(query, limit=min(edit.limit or MAX_RECORDS + 1, MAX_RECORDS + 1))
    uuids = tuple(record["uuid"] for record in view.items(replace(query, select=("uuid",))))
    which = entity.counted(len(uuids)) if is_pointed else describe_query(view, query)
    return [(which, {"filters": filter_json(Condition("uuid", "in", uuids))})]


def _few(view: View, entity: Entity, query: Query) -> list[tuple[str, Record]]:
    """The records that words for one record may mean. Raises unless they are few enough to pick from."""
    found, total = candidates(view, entity, query)
    which = where(view, entity, query.filter)
    if not found:
        raise NotFoundError(f"There is no {entity.noun()}{which}, so nothing was changed.")
    if total > len(found) and not query.sort:
        titles = listed(quoted(entity.title(record)) for _, record in found)
        raise InvalidError(
            f"There are {entity.counted(total)}{which}, such as {titles}. Ask again, naming the one you mean."
        )
    return found


def candidates(view: View, entity: Entity, query: Query) -> tuple[list[tuple[str, Record]], int]:
    """A page of records, each with a name that tells it from the others, and how many there are in all."""
    page = view.run(query)
    titles = [entity.title(record) for record in page.items]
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
    ], page.total


def where(view: View, entity: Entity, filter_: Filter | None) -> str:
    is_telling = all(each.path != "uuid" for each in conditions_in(filter_))
    return f" where {describe_filter(view, entity, filter_)}" if filter_ and is_telling else ""


def _values(view: View, entity: Entity, edit: Edit) -> list[Option]:
    fields = [_options(view, entity, entity.fields[name], value) for name, value in edit.assignments]
    return [
        (", ".join(words for words, _ in chosen), {name: value for _, each in chosen for name, value in each.items()})
        for chosen in islice(product(*fields), MOST_CHOICES + 1)
    ]


def _options(view: View, entity: Entity, field: Field, value: Any) -> list[Option]:
    if isinstance(value, Referred) and (reference := entity.reference_in(field.name)):
        target, label = view.entity(reference.target), label_of(entity, field)
        records = _few(view, target, Query(target.name, value.filter, limit=MOST_CHOICES))
        return [(f"{label} {name}", {field.name: record[reference.to]}) for name, record in records]
    values = value.days if isinstance(value, EitherDay) else [plain_value(value)]
    return [(words_for(view, entity, field.name, each), {field.name: each}) for each in values]


def with_likely_days(entity: Entity, edit: Edit) -> Edit:
    """An update shows its day on a card, so only that of something planned is asked about first."""
    if edit.operation == "create":
        return edit
    assignments = tuple(
        (
            name,
            value.days[0]
            if isinstance(value, EitherDay) and not roles.has_role(entity.fields[name], "planned")
            else value,
        )
        for name, value in edit.assignments
    )
    return replace(edit, assignments=assignments)


def plain_value(value: Any) -> Any:
    """As a tool takes it."""
    if isinstance(value, EitherDay):
        return value.days[0]
    return {value.how: value.amount} if isinstance(value, Adjustment) else value


def words_for(view: View, entity: Entity, name: str, value: Any) -> str:
    """A field and the value that a tool is given for it."""
    field = entity.fields[name]
    if field.is_number and isinstance(value, dict):
        [(how, amount)] = value.items()
        words = f"{'×' if how == 'multiply' else '+' if amount >= 0 else '−'} {abs(Decimal(amount)):f}"
    elif value is not None and entity.reference_in(name):
        words = f'"{named(view, view.path(entity.name, name), value)}"'
    else:
        words = f'"{value}"' if field.is_text and value is not None else show(field, value, view.now) or "empty"
    return f"{label_of(entity, field)} {words}"
