"""What an answer to a gate does. It all happens in one transaction, which is what makes it happen once."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from sqlalchemy.orm import Session

from agent.events import Event, GateAnswered, Paused, ToolFinished
from agent.gates import Gate, GateStatus, as_stored, settle
from agent.messages import Arguments, AssistantMessage, Message, Result, ToolCall, ToolMessage
from agent.tools.crud import split_target
from agent.tools.tool import WriteTool, failure
from agent.tools.toolbox import toolbox
from agent.turn import Turn
from records.change import Change
from records.errors import InvalidError, RefusedError
from records.query import Condition
from records.writer import Writer


@dataclass(frozen=True)
class Answer:
    session_id: str
    gate_id: str
    approved: bool
    modified_arguments: Arguments | None = None
    note: str = ""


def resolve(session: Session, writer: Writer, turn: Turn, gate: Gate, answer: Answer) -> list[Event]:
    """Raises, leaving the gate waiting, only where the user's edits are at fault and can be corrected."""

    def finish(status: GateStatus, call: ToolCall, result: Result, applied: Change | None = None) -> list[Event]:
        result = result | ({"user_note": answer.note} if answer.note else {})
        turn.answer(session, call, result)
        return [GateAnswered(settle(session, gate, status, applied), taken=True), ToolFinished(call, result)]

    tool, pending = toolbox(writer.shape).get(gate.call.name), turn.pending_calls[0]
    failed = tool.failed if tool else failure
    if not answer.approved:
        result = failed("The user rejected this change, so nothing was changed.")
        return finish("rejected", pending, result | {"rejected": True})
    if pending.problem or not isinstance(tool, WriteTool):
        reason = pending.problem or "You may no longer make this change, so nothing was changed."
        return finish("failed", pending, failed(reason))

    call = _with_edits(tool, gate.call, answer.modified_arguments)
    if answer.note and len(gate.change.records) > 1:
        # The note may narrow the change ("only those from March"), and then it must be seen again.
        result = tool.failed("Nothing was changed yet. Propose the change again, following the user's note.")
        return finish("replaced", call, result | {"propose_again": call.arguments})
    edited = call != gate.call
    try:
        change = _plan(tool, writer.as_of(gate.planned_at), gate, call)
        if _was_shown(change, gate.change, edited=edited):
            result = tool.written(writer.apply(change, turn.origin))
            return finish("approved", call, result | ({"edited_by_user": call.arguments} if edited else {}), change)
        change = _plan(tool, writer, gate, call)
        writer.rehearse(change)
    except RefusedError as error:
        if edited:
            raise InvalidError(f"{error} Nothing was changed, and the gate is still waiting.") from error
        return finish("failed", call, tool.failed(str(error)))
    replaced = settle(session, gate, "replaced")
    return [GateAnswered(replaced, taken=True), Paused(turn.pause(session, call, change, writer.view))]


def owed_proposals(messages: Iterable[Message]) -> list[ToolCall]:
    """The changes that a note sent back, and that no later reply has proposed again."""
    owed = {}
    for message in messages:
        if isinstance(message, ToolMessage) and "propose_again" in message.result:
            owed[message.name] = ToolCall(message.name, message.result["propose_again"])
        for call in message.calls if isinstance(message, AssistantMessage) else ():
            owed.pop(call.name, None)
    return list(owed.values())


def _with_edits(tool: WriteTool, call: ToolCall, edits: Arguments | None) -> ToolCall:
    """Edits replace the arguments, but need not repeat which records are meant."""
    if not edits:
        return call
    target = {} if split_target(tool.entity, edits)[0] else split_target(tool.entity, call.arguments)[0]
    return replace(call, arguments=edits | target)


def _plan(tool: WriteTool, writer: Writer, gate: Gate, call: ToolCall) -> Change:
    """Under today's rights and values. A filter never reaches records that came to match it later."""
    by_filter = "filters" in split_target(tool.entity, call.arguments)[0]
    shown = Condition("uuid", "in", tuple(record.uuid for record in gate.change.records))
    return tool.plan(tool.entity, writer, call.arguments, shown if by_filter else None)


def _was_shown(change: Change, shown: Change, *, edited: bool) -> bool:
    if not edited:
        return as_stored(change).records == shown.records
    return {(each.uuid, each.version) for each in change.records} <= {
        (each.uuid, each.version) for each in shown.records
    }
