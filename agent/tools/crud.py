"""The five tools of an entity, as thin spellings of `Query` and `Change`."""

from collections.abc import Iterator
from dataclasses import replace

from agent.messages import Arguments, Result
from agent.tools import descriptions
from agent.tools.suggestions import suggested
from agent.tools.tool import ReadTool, Tool, WriteTool, refuse_others
from records.change import Change
from records.errors import InvalidError
from records.policy import Shape
from records.query import Condition, Filter, all_of, conditions_in
from records.query_json import read_filter, read_query
from records.readings import describe_filter, describe_search
from records.schema import Entity
from records.view import View
from records.writer import Writer


def tool_name(operation: str, entity: Entity) -> str:
    return f"{operation}_{entity.slug}"


def tools_for(entity: Entity, shape: Shape) -> Iterator[Tool]:
    """Only those that the policy lets the caller use."""
    if "read" in entity.operations:
        for operation, run in (("search", _search), ("get", _get)):
            described = descriptions.describe(operation, entity, shape)
            yield ReadTool(tool_name(operation, entity), *described, operation, entity, run)
    for operation, plan in (("create", _create), ("update", _update), ("delete", _delete)):
        if operation in entity.operations:
            described = descriptions.describe(operation, entity, shape)
            yield WriteTool(tool_name(operation, entity), *described, operation, entity, plan)


def split_target(entity: Entity, arguments: Arguments) -> tuple[Arguments, Arguments]:
    """An update's or delete's arguments as which records, and the rest."""
    target = {key: arguments[key] for key in ("uuid", "filters") if arguments.get(key) is not None}
    is_field = "filters" in entity.fields and "uuid" in target
    if is_field or ("uuid" in target and not target.get("filters")):
        target.pop("filters", None)
    rest = {key: value for key, value in arguments.items() if key != "uuid" and (key != "filters" or is_field)}
    return target, rest


def _search(tool: ReadTool, view: View, arguments: Arguments) -> Result:
    query = read_query(tool.entity, arguments)
    page = view.run(query)
    result = tool.succeeded(page.items, page.total) | {"reading": describe_search(view, query)}
    return result | suggested(view, query, is_empty=not page.total)


def _get(tool: ReadTool, view: View, arguments: Arguments) -> Result:
    refuse_others(arguments.keys() - {"uuid"}, "uuid")
    return tool.succeeded([view.get(tool.entity.name, _uuid(arguments))], 1)


def _create(entity: Entity, writer: Writer, arguments: Arguments, only: Filter | None) -> Change:
    return writer.plan_create(entity.name, [arguments])


def _update(entity: Entity, writer: Writer, arguments: Arguments, only: Filter | None) -> Change:
    target, values = split_target(entity, arguments)
    which = _which(entity, target)
    return _worded(writer.plan_update(entity.name, all_of(which, only), values), writer.view, which)


def _delete(entity: Entity, writer: Writer, arguments: Arguments, only: Filter | None) -> Change:
    target, rest = split_target(entity, arguments)
    refuse_others(rest.keys(), "uuid or filters")
    which = _which(entity, target)
    return _worded(writer.plan_delete(entity.name, all_of(which, only)), writer.view, which)


def _worded(change: Change, view: View, which: Filter | None) -> Change:
    # Uuids mean nothing to a person, and the preview names the records.
    if which is None or all(each.path == "uuid" for each in conditions_in(which)):
        return change
    tested = tuple(dict.fromkeys(each.path for each in conditions_in(which)))
    return replace(change, where=describe_filter(view, view.entity(change.entity), which), tested=tested)


def _which(entity: Entity, target: Arguments) -> Filter | None:
    if len(target) != 1:
        raise InvalidError('Say which records: give either "uuid" or "filters".')
    return Condition("uuid", "eq", _uuid(target)) if "uuid" in target else read_filter(entity, target["filters"])


def _uuid(arguments: Arguments) -> str:
    uuid = arguments.get("uuid")
    if not isinstance(uuid, str) or not uuid:
        raise InvalidError('"uuid" is required: the text that a search returns in that field.')
    return uuid
