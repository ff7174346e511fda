"""What an answer to a gate does. It all happens in one transaction, which is what makes it happen once."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from sqlalchemy.orm import Session

from agent.events import Event, GateAnswered, Paused, ToolFinished
from agent.gates import Gate, GateStatus, as_stored, settle
from agent.messages import Arguments, AssistantMessage, Message, Result, ToolCall, ToolMessage
from agent.tools.crud import split_target
from agent.tools.tool import WriteTool, failure, written
from agent.tools.toolbox import tool_in
from agent.tools.undo import UndoTool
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

    if answer.note:
        # It takes a round of calls to follow a note.
        rounds = max(turn.state.max_iterations, turn.state.iterations + 1)
        turn.state = replace(turn.state, request=f"{turn.state.request}\n{answer.note}", max_iterations=rounds)
    tool, pending = tool_in(gate.session_id, writer.shape, gate.call.name), turn.pending_calls[0]
    failed = tool.failed if tool else failure
    if not answer.approved:
        result = failed("The user rejected this change, so nothing was changed.")
        return finish("rejected", pending, result | {"rejected": True})
    if pending.problem or not isinstance(tool, WriteTool | UndoTool):
        reason = pending.problem or "You may no longer make this change, so nothing was changed."
        return finish("failed", pending, failed(reason))

    call = _with_edits(tool, gate.call, answer.modified_arguments)
    if answer.note and len(gate.change.records) > 1:
        # The note may narrow the change ("only those from March"), and then it must be seen again.
        result = tool.failed("Nothing was changed yet. Propose the change again, following the user's note.")
        return finish("replaced", call, result | {"propose_again": call.arguments})
    edited = call != gate.call
    try:
        if change := _as_shown(tool, writer, gate, call):
            # The edits may have been made at a gate that this one replaced.
            has_edits = isinstance(tool, WriteTool) and call.arguments != pending.arguments
            origin = replace(turn.origin, request=turn.origin.request + "\n(approved with edits)" * has_edits)
            result = written(writer.view, writer.apply(change, origin))
            result |= {"edited_by_user": call.arguments} if has_edits else {}
            return finish("approved", call, result, change if edited else None)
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


def _with_edits(tool: WriteTool | UndoTool, call: ToolCall, edits: Arguments | None) -> ToolCall:
    """Edits replace the arguments, but need not repeat which records are meant."""
    if not edits:
        return call
    return replace(call, arguments=edits | ({} if _target(tool, edits) else _target(tool, call.arguments)))


def _target(tool: WriteTool | UndoTool, arguments: Arguments) -> Arguments:
    return split_target(tool.entity, arguments)[0] if isinstance(tool, WriteTool) else {}


def _plan(tool: WriteTool | UndoTool, writer: Writer, gate: Gate, call: ToolCall) -> Change:
    """Under today's rights and values. A filter never reaches records that came to match it later."""
    shown = Condition("uuid", "in", tuple(record.uuid for record in gate.change.records))
    return tool.change(writer, call.arguments, shown if "filters" in _target(tool, call.arguments) else None)


def _as_shown(tool: WriteTool | UndoTool, writer: Writer, gate: Gate, call: ToolCall) -> Change | None:
    """The call's change, if it is the one that was shown, or the user's edit of that to the same unchanged records."""
    change = _plan(tool, writer.as_of(gate.planned_at) if isinstance(tool, WriteTool) else writer, gate, call)
    if call == gate.call or change.undoes:
        return change if as_stored(change).records == gate.change.records else None
    shown = {each.uuid: each.version for each in gate.change.records}
    stays_within = shown.keys() >= {each.uuid for each in change.records}
    return change if stays_within and writer.versions(change.entity, shown) == shown else None
