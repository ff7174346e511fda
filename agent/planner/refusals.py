"""Refusals of a write that have a better sequel than their own words."""

from contextlib import suppress

from agent.messages import Result, ToolCall
from agent.planner.completing import ask_again, clash, write_tool
from agent.planner.pointing import target_of
from agent.planner.proposals import words_for
from agent.planner.replies import Reply
from agent.tools.crud import split_target
from records.errors import RefusedError, listed, quoted
from records.query import Query
from records.schema import Entity
from records.view import View


def after_refusal(view: View, call: ToolCall, result: Result) -> Reply | None:
    """None for any other result. A result says why it failed only in its words."""
    tool, error = write_tool(view, call), result.get("error") or ""
    if tool is None:
        return None
    with suppress(RefusedError):
        if tool.operation == "update" and error.endswith("would stay the same."):
            return _already(view, tool.entity, call)
        # The value is held by a record out of the caller's reach, so it could not be looked up beforehand.
        name = error.partition(" is unique, and another ")[0]
        if tool.operation == "create" and name in call.arguments:
            return ask_again(view, call, name, clash(view, tool.entity, name, call.arguments[name]))
    return None


def _already(view: View, entity: Entity, call: ToolCall) -> Reply | None:
    given = split_target(entity, call.arguments)[1]
    values = {name: value for name, value in given.items() if not entity.field(name).read_only}
    # A relative change that comes to nothing has no value to name.
    if any(isinstance(value, dict) for value in values.values()):
        return None
    page = view.run(Query(entity.name, target_of(entity, call), limit=1))
    which = f"The {entity.counted(page.total)} already have"
    if page.total == 1:
        which = f"The {entity.noun()} {quoted(entity.title(page.items[0]))} already has"
    held = listed(words_for(view, entity, name, value) for name, value in values.items())
    return Reply(f"{which} {held}, so nothing was changed.")
