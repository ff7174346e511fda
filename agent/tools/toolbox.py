"""The tools that one role may use, and running one with no gate."""

from collections.abc import Mapping
from weakref import WeakKeyDictionary

from agent.messages import Arguments, Result
from agent.tools.crud import split_target, tools_for
from agent.tools.tool import ReadTool, Tool, WriteTool, written
from agent.tools.undo import UNDO, UndoTool
from records.change import Origin
from records.errors import RefusedError
from records.policy import Shape
from records.view import View
from records.writer import Writer

Toolbox = Mapping[str, Tool]

# A shape is replaced whenever a schema or policy changes, and its tools go with it.
_toolboxes: WeakKeyDictionary[Shape, Toolbox] = WeakKeyDictionary()


def toolbox(shape: Shape) -> Toolbox:
    tools = _toolboxes.get(shape)
    if tools is None:
        tools = {tool.name: tool for entity in shape.entities.values() for tool in tools_for(entity, shape)}
        _toolboxes[shape] = tools
    return tools


def tool_in(session_id: str, shape: Shape, name: str) -> Tool | UndoTool | None:
    """As a turn of that conversation finds it."""
    return UndoTool(session_id) if name == UNDO else toolbox(shape).get(name)


def read(tool: ReadTool, view: View, arguments: Arguments) -> Result:
    try:
        return tool.run(tool, view, arguments)
    except RefusedError as error:
        return tool.failed(str(error))


def write_at_once(tool: WriteTool | UndoTool, writer: Writer, arguments: Arguments, origin: Origin) -> Result:
    if isinstance(tool, UndoTool):
        return tool.failed("An undo needs approval, so ask in a chat, or POST /ai/v1/changes/{change_id}/undo.")
    if tool.is_gated and "filters" in split_target(tool.entity, arguments)[0]:
        return tool.failed("Changing records by filters needs approval, so ask in a chat. Here, give a uuid.")
    try:
        return written(writer.view, writer.apply(tool.change(writer, arguments), origin))
    except RefusedError as error:
        return tool.failed(str(error))
