"""A tool's result as a table for a person."""

from agent.messages import Result, ToolCall
from agent.tools.toolbox import toolbox
from records.errors import RefusedError
from records.grid import Grid, grid
from records.query import Query
from records.query_json import read_query
from records.view import View


def result_grid(view: View, call: ToolCall, result: Result, most_columns: int | None = None) -> Grid | None:
    """A single record has every field. None for no rows, or where an old result no longer fits today's schema."""
    tool = toolbox(view.shape).get(call.name)
    if tool is None or not result.get("items"):
        return None
    try:
        query = read_query(tool.entity, call.arguments) if tool.operation == "search" else Query(tool.entity.name)
        return grid(view, query, result["items"], None if len(result["items"]) == 1 else most_columns)
    except RefusedError:
        return None
