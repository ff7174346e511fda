"""The records that "those", "it" or "the second one" may stand for in a change."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from agent.conversations import WITHHELD
from agent.messages import AssistantMessage, Message, Result, ToolCall, ToolMessage
from agent.planner.completing import write_tool
from agent.planner.filters import one_of
from agent.planner.meanings import Those
from agent.planner.revisions import core, rows_of
from agent.tools.crud import split_target
from agent.tools.shared import query_of
from records.analysis.routes import route
from records.change import MAX_RECORDS
from records.query import Filter, Query
from records.query_json import read_filter
from records.schema import Entity, Reference
from records.view import View


def finished_calls(messages: Sequence[Message]) -> Iterator[tuple[ToolCall, Result]]:
    """The latest first."""
    calls = {call.id: call for each in messages if isinstance(each, AssistantMessage) for call in each.calls}
    return ((calls[each.call_id], each.result) for each in reversed(messages) if isinstance(each, ToolMessage))


def last_step(messages: Sequence[Message]) -> tuple[ToolCall | None, Result]:
    return next(finished_calls(messages), (None, {}))


def referents(view: View, messages: Sequence[Message]) -> Iterator[Those]:
    """What the last step wrote, if it wrote; then the latest answer, if that is of records."""
    is_last = True
    for call, result in finished_calls(messages):
        if result.get("error") == WITHHELD:
            return
        if not result.get("success"):
            continue
        if "change_id" not in result:
            query = query_of(view, call, result)
            if query and (those := records_of(view, query, result)):
                yield those
            return
        tool = write_tool(view, call)
        if is_last and result["operation"] != "delete" and result["count"] == result["total"]:
            name = tool.entity.name if tool else result.get("entity", "")
            if name in view.shape.entities:
                uuids = one_of("uuid", [each["uuid"] for each in result["items"]])
                yield Those(name, uuids, is_one=result["total"] == 1)
        is_last = False


def records_of(view: View, query: Query, result: Result) -> Those | None:
    return _groups(view, query) if query.is_summary else _answer(view, query, result)


def target_of(entity: Entity, call: ToolCall) -> Filter | None:
    target = split_target(entity, call.arguments)[0]
    filter_ = one_of("uuid", [target["uuid"]]) if "uuid" in target else read_filter(entity, target.get("filters"))
    return None if filter_ == Those.EVERY else filter_


def _answer(view: View, query: Query, result: Result) -> Those:
    """All the records of a paged list, and of a top list only its own."""

    def uuids(of: Query) -> tuple[str, ...]:
        return tuple(each["uuid"] for each in view.items(replace(of, select=("uuid",))))

    items = result.get("items", ())
    shown = tuple(each["uuid"] for each in items) if items and "uuid" in items[0] else uuids(query) if items else ()
    rows = rows_of(query) or query
    if not (rows.source or rows.computed or rows.links):
        return Those(query.entity, rows.filter, shown, total=result.get("total"))
    is_all_shown = len(shown) == result.get("total")
    every = shown if is_all_shown else uuids(replace(query.whole(), limit=MAX_RECORDS + 1))
    return Those(query.entity, one_of("uuid", every), shown, total=len(every))


def _groups(view: View, query: Query) -> Those | None:
    """The records that the groups stand for, where each is one: "top 5 customers by revenue"."""
    keys = core(query).group_by
    if len(keys) != 1 or "(" in keys[0]:
        return None
    found = route(view.shape, view.entity(query.entity), keys[0], {})
    reference = found.steps[-1] if found.steps else None
    if found.field or not isinstance(reference, Reference):
        return None
    column = ".".join((*found.names[:-1], reference.field))
    held = [row.get(column) for row in view.items(replace(query.whole(), limit=MAX_RECORDS + 1))]
    records = view.referred(reference, held)
    uuids = tuple(records[each]["uuid"] for each in held if each in records)
    # A group that is no record would put the places out of step.
    shown = uuids[: query.limit] if len(uuids) == len(held) else ()
    return Those(reference.target, one_of("uuid", uuids), shown, total=len(uuids)) if uuids else None
