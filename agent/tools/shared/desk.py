"""What a shared tool works with: the caller's view, and the queries behind the conversation's earlier results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from agent.messages import Arguments, AssistantMessage, Message, Result, ToolCall, ToolMessage, UserMessage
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
        known, is_default = [], name in (None, "", "latest")
        for each in results:
            if is_default and self._left_a_gap(each):
                raise InvalidError(
                    f'{each.name} failed, so its result is missing. Correct it, or name another in "result".'
                )
            if (query := query_of(self.view, calls[each.call_id], each.result)) is not None:
                if is_default or name == each.call_id:
                    return query
                known.append(each.call_id)
        if known:
            raise InvalidError(f"There is no result {quoted(name)}. From the latest back, there are: {listed(known)}.")
        raise InvalidError("There is no earlier result to work from. Look something up first, or name the entity.")

    def _left_a_gap(self, message: ToolMessage) -> bool:
        """Whether it failed in this turn, and "the latest result" may have meant its own rather than an older one."""
        if message.result["success"] or message.result.get("operation") not in (None, "search", "get", "aggregate"):
            return False
        since = self.messages[self.messages.index(message) :]
        if any(isinstance(each, UserMessage) for each in since):
            return False
        # Once the model has seen one of these fail, it may try that again on the same result.
        is_further_step = message.name in ("aggregate_data", "calculate_metrics")
        return not (is_further_step and any(isinstance(each, AssistantMessage) for each in since))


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
