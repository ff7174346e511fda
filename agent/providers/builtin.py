"""The provider that needs no model: the planner makes the call, and the result makes the answer."""

from collections.abc import Iterator

from agent.messages import ToolCall, ToolMessage
from agent.planner.dialogue import after_result, respond
from agent.planner.replies import Reply, memo
from agent.providers.base import Context, Part, Reasoning, Text


class BuiltinProvider:
    name = "builtin"

    def reply(self, context: Context) -> Iterator[Part]:
        if isinstance(last := context.messages[-1], ToolMessage):
            outcome = after_result(context.view, context.messages, context.focus, may_call=not context.must_answer)
        else:
            outcome = respond(context.view, last.text, context.messages, context.focus)
        if isinstance(outcome, ToolCall):
            yield outcome
        else:
            yield from _parts(outcome)


def _parts(reply: Reply) -> Iterator[Part]:
    yield Text(reply.text, markdown=False)
    yield from reply.choices
    if reply.unfinished:
        yield Reasoning(memo(reply.unfinished))
    if reply.call:
        yield reply.call
