"""The provider that needs no model: the planner makes the call, and the result makes the answer."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from agent.messages import AssistantMessage, Choice, Message, ToolCall, ToolMessage, new_call_id
from agent.planner.answers import answer
from agent.planner.diagnosis import ABILITIES
from agent.planner.examples import example_questions
from agent.planner.planning import Reply, narrowing, plan, read
from agent.providers.base import Context, Part, Text
from records.errors import quoted
from records.names import fold
from records.query import all_of
from records.query_json import filter_json, read_filter
from records.view import View


class BuiltinProvider:
    name = "builtin"

    def reply(self, context: Context) -> Iterator[Part]:
        last = context.messages[-1]
        if isinstance(last, ToolMessage):
            yield from _after(context, last)
            return
        outcome = _picked(last.text, _offered(context.messages)) or _respond(context.view, last.text)
        if isinstance(outcome, ToolCall):
            yield outcome
        else:
            yield Text(outcome.text, markdown=False)
            yield from outcome.choices


def _offered(messages: Sequence[Message]) -> Sequence[Choice]:
    """The choices of the reply just before the user's message."""
    previous = messages[-2] if len(messages) > 1 else None
    return previous.choices if isinstance(previous, AssistantMessage) else ()


def _picked(text: str, choices: Sequence[Choice]) -> ToolCall | Reply | None:
    said = fold(text).strip().strip("#.)! ")
    for number, choice in enumerate(choices, 1):
        if said in (str(number), fold(choice.label).strip("#.)! ")) or (said == "yes" and len(choices) == 1):
            return replace(choice.call, id=new_call_id())
    if choices and (said.isdigit() or said == "yes"):
        return Reply("Pick one of these by its number, or ask something else.", tuple(choices))
    return Reply("Nothing was done. Try asking in other words.") if choices and said == "no" else None


def _respond(view: View, text: str) -> ToolCall | Reply:
    sentence = read(view, text)
    if sentence.is_only("help") or sentence.is_only("greeting"):
        examples = "".join(f"\n• {question}" for question in example_questions(view))
        return Reply(f"{ABILITIES} Try:{examples}" if examples else "There are no records that you can see yet.")
    return Reply("Ask whenever you need something else.") if sentence.is_only("gratitude") else plan(sentence)


def _after(context: Context, message: ToolMessage) -> Iterator[Part]:
    replies = (each for each in reversed(context.messages) if isinstance(each, AssistantMessage))
    call = next(call for reply in replies for call in reply.calls if call.id == message.call_id)
    tool = context.tools.get(call.name)
    if not (tool and "propose_again" in message.result):
        yield Text(answer(context.view, tool.entity if tool else None, call, message.result), markdown=False)
        return
    arguments, note = message.result["propose_again"], message.result["user_note"]
    narrower = narrowing(read(context.view, note), tool.entity) if "filters" in arguments else None
    if (
        narrower
        and not context.must_answer
        and (both := all_of(read_filter(tool.entity, arguments["filters"]), narrower))
    ):
        yield ToolCall(call.name, arguments | {"filters": filter_json(both)})
    else:
        # The runner shows the change again by itself.
        words = f"I could not apply your note {quoted(note)}, so nothing was changed. Here is the same change again."
        yield Text(words, markdown=False)
