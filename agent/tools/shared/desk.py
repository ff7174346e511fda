"""What a shared tool works with: the caller's view, and the queries behind the conversation's earlier results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from agent.messages import Arguments, AssistantMessage, Message, Result, ToolCall, ToolMessage
from agent.shelf import Maker
from agent.tools.tool import ReadTool, failure
from agent.tools.toolbox import toolbox
from records.errors import InvalidError, RefusedError, listed, quoted
from records.query import Condition, Query
from records.query_json import read_any_query, read_query
from records.view import View


@dataclass(frozen=True)
class Desk:
    maker: Maker
    messages: Sequence[Message]
    may_draw: bool = True

    @property
    def view(self) -> View:
        return self.maker.view

    def earlier(self, name: object = None) -> Query:
        """By its `result_id`, or else the latest."""
        calls = {call.id: call for each in self.messages if isinstance(each, AssistantMessage) for call in each.calls}
        results = [each for each in reversed(self.messages) if isinstance(each, ToolMessage)]
        known = []
        for each in results:
            if (query := query_of(self.view, calls[each.call_id], each.result)) is not None:
                if name in (None, "", "latest", each.call_id):
                    return query
                known.append(each.call_id)
        if known:
            raise InvalidError(f"There is no result {quoted(name)}. From the latest back, there are: {listed(known)}.")
        raise InvalidError("There is no earlier result to work from. Look something up first, or name the entity.")


@dataclass(frozen=True)
class SharedTool:
    name: str
    description: str
    parameters: dict[str, Any]
    operation: Literal["aggregate", "export", "chart"]
    run: Callable[[Desk, Arguments], Result]

    def result(self, desk: Desk, arguments: Arguments) -> Result:
        given = filled(arguments)
        try:
            if unknown := [key for key in given if key not in self.parameters["properties"]]:
                known = listed(self.parameters["properties"])
                raise InvalidError(f"{self.name} has no argument {quoted(unknown[0])}. Its arguments are: {known}.")
            return {"success": True, "operation": self.operation, **self.run(desk, given)}
        except RefusedError as error:
            return failure(str(error)) | {"operation": self.operation}


def filled(arguments: Arguments) -> Arguments:
    """Small models fill optional keys with blanks."""
    return {key: value for key, value in arguments.items() if value not in (None, "", [], {})}


def query_of(view: View, call: ToolCall, result: Result) -> Query | None:
    """What a successful read ran. None for a write, and where the tool is no longer the caller's."""
    if not result.get("success"):
        return None
    if "query" in result:
        return read_any_query(result["query"])
    tool = toolbox(view.shape).get(call.name)
    if not isinstance(tool, ReadTool):
        return None
    if tool.operation == "get":
        return Query(tool.entity.name, Condition("uuid", "eq", call.arguments["uuid"]))
    return read_query(tool.entity, call.arguments)
