"""A tool's result as a table for a person."""

from agent.messages import Result, ToolCall
from agent.tools.shared import query_of
from agent.tools.tool import WriteTool
from agent.tools.toolbox import toolbox
from records.errors import RefusedError
from records.grid import Grid, grid
from records.query import Query
from records.view import View


def result_grid(view: View, call: ToolCall, result: Result, most_columns: int | None = None) -> Grid | None:
    """A single record has every field. None for no rows, or where an old result no longer fits today's schema."""
    tool = toolbox(view.shape).get(call.name)
    try:
        query = Query(tool.entity.name) if isinstance(tool, WriteTool) else query_of(view, call, result)
        if query is None or not result.get("items"):
            return None
        return grid(view, query, result["items"], None if len(result["items"]) == 1 else most_columns)
    except RefusedError:
        return None
