"""Runs one tool call of a turn. A write and the message that reports it are one transaction."""

from sqlalchemy.orm import Session

from agent.events import Paused, ToolFinished
from agent.messages import Result, ToolCall
from agent.tools.tool import ReadTool, WriteTool, failure
from agent.tools.toolbox import read, toolbox, write_at_once
from agent.turn import Turn
from records.errors import RefusedError, quoted
from records.gateway import Records
from records.writer import Writer


def run_call(records: Records, turn: Turn, call: ToolCall) -> ToolFinished | Paused | None:
    """None if the turn was stopped before the call could write."""
    tool = None if call.problem else toolbox(turn.view.shape).get(call.name)
    if isinstance(tool, WriteTool):
        with turn.writing() as session:
            if turn.stop_requested:
                return None
            return _write(session, records.writer(session, turn.view.principal), turn, tool, call)
    if isinstance(tool, ReadTool):
        result = read(tool, turn.view, call.arguments)
    else:
        result = failure(call.problem or f"There is no tool {quoted(call.name)} that this user may use.")
    with turn.writing() as session:
        return _finished(session, turn, call, result)


def _write(session: Session, writer: Writer, turn: Turn, tool: WriteTool, call: ToolCall) -> ToolFinished | Paused:
    if not (tool.is_gated and turn.state.gated):
        return _finished(session, turn, call, write_at_once(tool, writer, call.arguments, turn.origin))
    try:
        change = tool.plan(tool.entity, writer, call.arguments, None)
        writer.rehearse(change)
    except RefusedError as error:
        return _finished(session, turn, call, tool.failed(str(error)))
    return Paused(turn.pause(session, call, change, writer.view))


def _finished(session: Session, turn: Turn, call: ToolCall, result: Result) -> ToolFinished:
    turn.answer(session, call, result)
    return ToolFinished(call, result)
