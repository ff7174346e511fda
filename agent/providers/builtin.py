"""The provider that needs no model: the planner makes the call, and the result makes the answer."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from agent.messages import AssistantMessage, Choice, Message, ToolCall, ToolMessage, new_call_id
from agent.planner.answers import answer
from agent.planner.diagnosis import ABILITIES
from agent.planner.earlier import latest
from agent.planner.examples import example_questions
from agent.planner.lattice import Sentence
from agent.planner.planning import Reply, narrowing, plan, read
from agent.providers.base import Context, Part, Text
from agent.tools.tool import WriteTool
from records.errors import quoted
from records.names import fold
from records.query import Query, all_of
from records.query_json import read_filter
from records.query_spelling import filter_json
from records.readings import describe_filter
from records.schema import Entity

_FOLLOW_UPS = 'Then go on from an answer: "total those", "only last year", "as a bar chart", "export that".'
_HOW_TO_APPROVE = "Only the Approve button, or the API's confirm route, approves a change: a typed message does not."


class BuiltinProvider:
    name = "builtin"

    def reply(self, context: Context) -> Iterator[Part]:
        last = context.messages[-1]
        if isinstance(last, ToolMessage):
            yield from _after(context, last)
            return
        sentence = read(context.view, last.text)
        if (sentence.is_only("assent") or sentence.is_only("refusal")) and (proposed := _unapproved(context)):
            yield from _typed_answer(sentence, proposed)
            return
        outcome = _picked(sentence, _offered(context.messages)) or _respond(sentence, context)
        if isinstance(outcome, ToolCall):
            yield outcome
        else:
            yield Text(outcome.text, markdown=False)
            yield from outcome.choices


def _unapproved(context: Context) -> ToolCall | None:
    """The change that was waiting for approval until the user's message ended the wait."""
    previous = context.messages[-2] if len(context.messages) > 1 else None
    if not (isinstance(previous, ToolMessage) and previous.result.get("skipped")):
        return None
    tool = context.tools.get(previous.name)
    return _call_of(context, previous) if isinstance(tool, WriteTool) and tool.is_gated else None


def _call_of(context: Context, message: ToolMessage) -> ToolCall:
    replies = (each for each in reversed(context.messages) if isinstance(each, AssistantMessage))
    return next(call for reply in replies for call in reply.calls if call.id == message.call_id)


def _typed_answer(sentence: Sentence, proposed: ToolCall) -> Iterator[Part]:
    if sentence.is_only("refusal"):
        yield Text(f"That change is dropped, and nothing was changed. {_HOW_TO_APPROVE}", markdown=False)
    else:
        yield Text(f"Nothing was changed yet. {_HOW_TO_APPROVE} Here is the same change again.", markdown=False)
        yield replace(proposed, id=new_call_id())


def _offered(messages: Sequence[Message]) -> Sequence[Choice]:
    """The choices of the reply just before the user's message."""
    previous = messages[-2] if len(messages) > 1 else None
    return previous.choices if isinstance(previous, AssistantMessage) else ()


def _picked(sentence: Sentence, choices: Sequence[Choice]) -> ToolCall | Reply | None:
    said = fold(sentence.text).strip().strip("#.)! ")
    for number, choice in enumerate(choices, 1):
        if said in (str(number), fold(choice.label).strip("#.)! ")) or (said == "yes" and len(choices) == 1):
            return replace(choice.call, id=new_call_id())
    if choices and (said.isdigit() or said == "yes"):
        return Reply("Pick one of these by its number, or ask something else.", tuple(choices))
    return Reply("Nothing was done. Try asking in other words.") if choices and sentence.is_only("refusal") else None


def _respond(sentence: Sentence, context: Context) -> ToolCall | Reply:
    if sentence.is_only("help") or sentence.is_only("greeting"):
        examples = "".join(f"\n• {question}" for question in example_questions(sentence.view))
        return Reply(
            f"{ABILITIES} Try:{examples}\n{_FOLLOW_UPS}" if examples else "There are no records that you can see yet."
        )
    if sentence.is_only("gratitude"):
        return Reply("Ask whenever you need something else.")
    if sentence.is_only("assent") or sentence.is_only("refusal"):
        return Reply("No change is waiting for approval, so nothing was done.")
    return plan(sentence, latest(context.view, context.messages))


def _after(context: Context, message: ToolMessage) -> Iterator[Part]:
    call = _call_of(context, message)
    tool = context.tools.get(call.name)
    if not (tool and "propose_again" in message.result):
        yield Text(answer(context.view, tool.entity if tool else None, call, message.result), markdown=False)
        return
    note = message.result["user_note"]
    outcome = _narrowed(context, tool.entity, ToolCall(call.name, message.result["propose_again"]), note)
    if isinstance(outcome, ToolCall):
        yield outcome
    else:
        # The runner shows the change again by itself.
        yield Text(f"{outcome}, so nothing was changed. Here is the same change again.", markdown=False)


def _narrowed(context: Context, entity: Entity, call: ToolCall, note: str) -> ToolCall | str:
    """The change as the note narrows it, or why there is none."""
    view, filters = context.view, call.arguments.get("filters")
    narrower = narrowing(read(view, note), entity) if filters and not context.must_answer else None
    both = all_of(read_filter(entity, filters), narrower) if narrower else None
    if not (narrower and both):
        return f"I could not apply your note {quoted(note)}"
    if not view.run(Query(entity.name, both, limit=0)).total:
        reading = describe_filter(view, entity, narrower)
        return f"I read your note {quoted(note)} as: {reading}. None of these {entity.noun(2)} match that"
    return replace(call, arguments=call.arguments | {"filters": filter_json(both)})
