"""Runs one tool call of a turn. A write and the message that reports it are one transaction."""

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from sqlalchemy.orm import Session

from agent import shelf
from agent.events import ChartDrawn, FileMade, Paused, ToolFinished
from agent.messages import Result, ToolCall
from agent.repeats import already_answered, held_back
from agent.tools.display import Shown, charts_for
from agent.tools.loading import LOAD, load
from agent.tools.shared import SHARED, Desk, query_of
from agent.tools.tool import ReadTool, WriteTool, failure
from agent.tools.toolbox import read, tool_in, write_at_once
from agent.tools.undo import UndoTool
from agent.turn import Turn
from models import jsontext
from records.errors import RefusedError, quoted
from records.gateway import Records
from records.view import View
from records.writer import Writer

LARGEST_INLINE_BYTES = 5 * 2**20


def run_call(records: Records, turn: Turn, call: ToolCall) -> ToolFinished | Paused | None:
    """None if the turn was stopped before the call could write."""
    if call.name == LOAD and not call.problem:
        return finish(turn, call, load(turn.view.shape, call.arguments))
    tool = None if call.problem else tool_in(turn.session_id, turn.view.shape, call.name)
    if isinstance(tool, WriteTool | UndoTool):
        with turn.writing() as session:
            if turn.stop_requested:
                return None
            return _write(session, records.writer(session, turn.view.principal), turn, tool, call)
    if isinstance(tool, ReadTool):
        return finish(turn, call, read(tool, turn.view, call.arguments))
    return finish(turn, call, failure(call.problem or f"There is no tool {quoted(call.name)} that this user may use."))


def shared_result(
    records: Records, turn: Turn, call: ToolCall, font: Path | None, abandoned: threading.Event
) -> Callable[[], list[Result]]:
    """The work of a shared tool, for another thread to do."""
    tool, preferences = SHARED[call.name], turn.preferences
    maker = shelf.Maker(records.database, turn.view, turn.session_id, font, abandoned)
    desk = Desk(maker, turn.messages, preferences.chart_enabled)

    def work() -> list[Result]:
        result = tool.result(desk, call.arguments)
        return [_with_chart(desk, call, result) if preferences.draws_by_default else result]

    return work


def _with_chart(desk: Desk, call: ToolCall, result: Result) -> Result:
    """A grouped answer, drawn as suits it best."""
    with suppress(RefusedError):
        if result["operation"] == "aggregate" and (query := query_of(desk.view, call, result)):
            for part in charts_for(desk.view, call, Shown(query, result, None)).values():
                return result | {"chart": jsontext.plain(desk.maker.exporter.chart(part)[0])}
    return result


def attachments(records: Records, view: View, result: Result) -> Iterator[FileMade | ChartDrawn]:
    if "chart" in result:
        yield ChartDrawn(result["chart"])
    if file := result.get("file"):
        is_small = file["size"] <= LARGEST_INLINE_BYTES
        yield FileMade(file, b"".join(shelf.fetch(records.database, view, file["id"])[1]) if is_small else None)


def finish(turn: Turn, call: ToolCall, result: Result) -> ToolFinished:
    """Stores the result of a call that wrote nothing."""
    if result["success"]:
        result = result | {"result_id": call.id}
    with turn.writing(is_interim=True) as session:
        return _finished(session, turn, call, result)


def _write(
    session: Session, writer: Writer, turn: Turn, tool: WriteTool | UndoTool, call: ToolCall
) -> ToolFinished | Paused:
    if not (tool.is_gated and turn.state.gated):
        if reason := held_back(turn.own_messages, call):
            return _finished(session, turn, call, tool.failed(reason) | {"repeated": True})
        return _finished(session, turn, call, write_at_once(tool, writer, call.arguments, turn.origin))
    try:
        change = tool.change(writer, call.arguments)
        if reason := already_answered(turn.own_gates(session), turn.own_messages, change):
            return _finished(session, turn, call, tool.failed(reason) | {"repeated": True})
        writer.rehearse(change)
    except RefusedError as error:
        return _finished(session, turn, call, tool.failed(str(error)))
    if change.undoes:
        # By the time that it is approved, the latest change may be another.
        call = replace(call, arguments={"change_id": change.undoes})
    return Paused(turn.pause(session, call, change, writer.view))


def _finished(session: Session, turn: Turn, call: ToolCall, result: Result) -> ToolFinished:
    turn.answer(session, call, result)
    return ToolFinished(call, result)
