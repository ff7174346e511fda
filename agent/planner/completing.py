"""Takes a change towards its call, asking for one missing thing at a time."""

from dataclasses import replace
from typing import Any

from agent.lexicon import roles
from agent.messages import Arguments, Choice, ToolCall
from agent.planner.meanings import Edit, Referred
from agent.planner.proposals import candidates, change_label, check_allowed, plain_value, targets, where, words_for
from agent.planner.replies import Gap, Outcome, Reply, Unfinished, prefaced
from agent.planner.scoring import MOST_CHOICES
from agent.planner.written_dates import days_in
from agent.tools.crud import tool_name
from agent.tools.tool import WriteTool
from agent.tools.toolbox import toolbox
from models import jsontext
from records.errors import DeniedError, InvalidError, NotFoundError, listed, quoted
from records.query import Condition, Filter, Query
from records.query_json import read_filter
from records.query_spelling import filter_json
from records.schema import Entity, Field, Record
from records.values import coerce
from records.view import View
from records.wording import label_of, show

MOST_VALUES_OFFERED = 12


def write_tool(view: View, call: ToolCall) -> WriteTool | None:
    tool = toolbox(view.shape).get(call.name)
    return tool if isinstance(tool, WriteTool) else None


def tool_of(view: View, unfinished: Unfinished) -> WriteTool:
    """Raises where the caller's rights or the schema have changed since the question was asked."""
    tool = write_tool(view, unfinished.call)
    named = {*unfinished.call.arguments, *(gap.field for gap in unfinished.gaps)} - {"", "uuid", "filters"}
    if tool is None or not named <= tool.entity.fields.keys():
        raise DeniedError("That change can no longer be made as it was begun, so nothing was changed. Ask again.")
    return tool


def begun(view: View, entity: Entity, edit: Edit) -> Unfinished:
    check_allowed(view, entity, edit.operation)
    gaps, arguments = list[Gap](), Arguments()
    if edit.one and not edit.limit:
        gaps.append(Gap(among=filter_json(days_in(view, entity, edit.filter)) if edit.filter else None))
    else:
        arguments |= targets(view, entity, edit)[0][1]
    for name, value in edit.assignments:
        if isinstance(value, Referred):
            gaps.append(Gap(name, filter_json(value.filter)))
        else:
            arguments[name] = plain_value(value)
    return Unfinished(ToolCall(tool_name(edit.operation, entity), jsontext.plain(arguments)), tuple(gaps))


def advance(view: View, unfinished: Unfinished) -> Outcome:
    """The call, or the next question. Raises `RefusedError` where there can be no call."""
    tool, arguments = tool_of(view, unfinished), unfinished.call.arguments
    if unfinished.gaps:
        return ask(view, unfinished)
    if tool.operation != "create":
        return unfinished.call
    for name, value in arguments.items():
        if fault := _fault(view, tool.entity, tool.entity.fields[name], value):
            return ask_again(view, unfinished.call, name, fault)
    if missing := _missing(view, tool.entity, arguments):
        return ask(view, replace(unfinished, gaps=(Gap(missing[0].name),)))
    return unfinished.call if arguments else ask(view, replace(unfinished, gaps=(Gap(),)))


def ask_again(view: View, call: ToolCall, name: str, fault: str) -> Reply:
    """For another value of one field of a create, keeping the rest."""
    rest = {other: each for other, each in call.arguments.items() if other != name}
    return prefaced(fault, ask(view, Unfinished(ToolCall(call.name, rest), (Gap(name),))))


def clash(view: View, entity: Entity, name: str, value: Any) -> str:
    return f"Another {entity.noun()} already has the {words_for(view, entity, name, value)}."


def asked_among(view: View, tool: WriteTool, gap: Gap) -> tuple[Entity, Filter | None] | None:
    """The records that the gap takes one of. None where it takes a plain value."""
    reference = tool.entity.reference_in(gap.field)
    if reference is None and (gap.field or tool.operation == "create"):
        return None
    entity = view.entity(reference.target) if reference else tool.entity
    return entity, read_filter(entity, gap.among) if gap.among else None


def ask(view: View, unfinished: Unfinished, *, is_sure: bool = True) -> Outcome:
    """About the first gap. One record that surely is the one described needs no question."""
    tool, gap = tool_of(view, unfinished), unfinished.gaps[0]
    entity = tool.entity
    if among := asked_among(view, tool, gap):
        return _which(view, unfinished, *among, is_sure=is_sure)
    if not gap.field:
        labels = [label_of(entity, field) for field in _fillable(view, entity) if not field.is_json]
        return Reply(f"What should the new {entity.noun()} hold? Its fields are: {listed(labels)}.", (), unfinished)
    field = entity.fields[gap.field]
    text = f"What is the new {entity.noun()}'s {label_of(entity, field)}?"
    values = (True, False) if field.type == "boolean" and not field.is_list else field.values
    # Choices are picked by number, which a value that is itself a number would be taken for.
    if len(values) > MOST_VALUES_OFFERED or field.is_list or any(str(each).isdigit() for each in values):
        return Reply(f"{text} It can be: {listed(map(str, values))}.", (), unfinished)
    choices = (Choice(show(field, each, view.now), unfinished.filled({field.name: each}).call) for each in values)
    return Reply(text, tuple(choices), unfinished)


def offer(view: View, unfinished: Unfinished, values: Arguments) -> Choice:
    """The choice that fills the first gap in that way."""
    entity = tool_of(view, unfinished).entity
    words = ", ".join(words_for(view, entity, name, value) for name, value in jsontext.plain(values).items())
    return Choice(f"Use {words}", unfinished.filled(values).call)


def _which(view: View, unfinished: Unfinished, target: Entity, among: Filter | None, *, is_sure: bool) -> Outcome:
    tool, gap = tool_of(view, unfinished), unfinished.gaps[0]
    reference = tool.entity.reference_in(gap.field)

    def taking(record: Record) -> Unfinished:
        return unfinished.filled({gap.field: record[reference.to]} if reference else {"uuid": record["uuid"]})

    def label(name: str) -> str:
        what = (words_for(view, tool.entity, *each) for each in unfinished.call.arguments.items())
        return name if reference else change_label(tool.operation, f"{target.noun()} {name}", ", ".join(what))

    found, total = candidates(view, target, Query(target.name, among, limit=MOST_CHOICES))
    if not total:
        raise NotFoundError(f"There is no {target.noun()}{where(view, target, among)}, so nothing was changed.")
    if total == 1 and is_sure and (among or not reference):
        return advance(view, taking(found[0][1]))
    text = f"Which {target.noun()} do you mean?"
    if reference and not among:
        text = f"Which is the new {tool.entity.noun()}'s {label_of(tool.entity, tool.entity.fields[gap.field])}?"
    if total > len(found) and reference and not among:
        return Reply(f"{text} Give its name or number, such as {found[0][0]}.", (), unfinished)
    if total > len(found):
        titles = listed(quoted(target.title(record)) for _, record in found[:3])
        many = f"There are {target.counted(total)}{where(view, target, among)}, such as {titles}."
        return Reply(f"{many} {text} Give its name or number, or something that tells it apart.", (), unfinished)
    choices = tuple(Choice(label(name), taking(record).call) for name, record in found)
    return Reply("Did you mean this?" if total == 1 and among else text, choices, unfinished)


def _fillable(view: View, entity: Entity) -> list[Field]:
    row_filter = view.shape.grants[entity.name].row_filter
    stamped = row_filter.path.field.name if row_filter and not row_filter.path.steps else None
    return [field for field in entity.fields.values() if not field.read_only and field.name != stamped]


def _missing(view: View, entity: Entity, arguments: Arguments) -> list[Field]:
    """Where nothing is required, a record of which nothing else was said still wants its name."""
    fillable = _fillable(view, entity)
    wanted = [field for field in fillable if field.required and field.default is None]
    names = [field for field in roles.name_fields(entity) if field in fillable]
    if not wanted and arguments.keys() <= {field.name for field in names}:
        wanted = names
    return sorted((field for field in wanted if arguments.get(field.name) is None), key=lambda f: f not in names)


def _fault(view: View, entity: Entity, field: Field, value: Any) -> str:
    """Why the value would be refused, if that can be known beforehand."""
    if field.read_only or value is None:
        return ""
    try:
        coerce(field, value, view.now)
    except InvalidError as error:
        return field.label + str(error).removeprefix(field.name)
    is_checked = field.unique and "read" in entity.operations
    if is_checked and view.distinct(entity.name, "uuid", Condition(field.name, "eq", value), 1):
        return clash(view, entity, field.name, value)
    return ""
