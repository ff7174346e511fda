"""The three exports and the chart. Each runs its queries again, in full."""

from functools import partial
from typing import Any, get_args

from agent.messages import Arguments, Result
from agent.tools.shared import parameters
from agent.tools.shared.analytics import about
from agent.tools.shared.desk import Desk, SharedTool, filled
from files.exports import MAX_PARTS, Drawing, Format, Order, Part
from files.output.roles import Kind
from models import jsontext
from records.errors import InvalidError, LimitError, listed, quoted
from records.query_json import MAX_KEYS, read_any_query, read_names, unwrapped

_PART_KEYS = ("result", "query", "title", "chart")
_DRAWING_KEYS = ("type", "x", "y", "series")


def _export(format_: Format, desk: Desk, arguments: Arguments) -> Result:
    listing = "sheets" if format_ == "xlsx" else "sections"
    given = unwrapped(arguments.get(listing)) or [{key: arguments.get(key) for key in ("result", "query", "chart")}]
    if not isinstance(given, list) or (listing in arguments and arguments.keys() & {"result", "query"}):
        raise InvalidError(f'"{listing}" is a list such as [{{"result": ..., "title": ...}}], and stands for both.')
    if len(given) > MAX_PARTS:
        raise LimitError(f'"{listing}" takes at most {MAX_PARTS}.')
    parts = [_part(desk, each, arguments.get("chart")) for each in given]
    order = Order(format_, parts, _text(arguments, "title"), _text(arguments, "summary") or "")
    kept, made = desk.maker.file(order)
    file = {"id": kept.id, "filename": kept.filename, "mime_type": kept.mime_type, "size": kept.size}
    found = {"items": [], "count": 0, "total": made.rows, "columns": made.columns, "notes": made.notes}
    return about(desk.view, parts[0].query.whole()) | found | {"file": file | {"url": f"/ai/v1/files/{kept.id}"}}


def _chart(desk: Desk, arguments: Arguments) -> Result:
    if not desk.may_draw:
        raise InvalidError("This agent does not draw charts.")
    source = {key: arguments.get(key) for key in ("result", "query", "title")}
    part = _part(desk, source | {"chart": {key: arguments.get(key) for key in _DRAWING_KEYS}})
    chart, total = desk.maker.exporter.chart(part)
    return about(desk.view, part.query.whole()) | {
        "items": [],
        "count": 0,
        "total": total,
        "chart": jsontext.plain(chart),
    }


def _part(desk: Desk, given: object, usual_chart: object = None) -> Part:
    given = _object({"result": given} if isinstance(given, str) else given, _PART_KEYS)
    if "query" in given and "result" in given:
        raise InvalidError('Give either "result" or "query".')
    query = read_any_query(given["query"]) if "query" in given else desk.earlier(given.get("result"))
    chart = unwrapped(given.get("chart", usual_chart)) if desk.may_draw else False
    if chart is None or chart in (False, "none"):
        return Part(query, _text(given, "title"), None if chart is None else False)
    drawing = _object({} if chart is True else {"type": chart} if isinstance(chart, str) else chart, _DRAWING_KEYS)
    if drawing.get("type") not in (None, *get_args(Kind)):
        raise InvalidError(f"There is no chart {quoted(drawing['type'])}. There are: {listed(get_args(Kind))}.")
    y = read_names("y", drawing.get("y"), MAX_KEYS)
    return Part(
        query, _text(given, "title"), Drawing(drawing.get("type"), _text(drawing, "x"), y, _text(drawing, "series"))
    )


def _object(given: object, keys: tuple[str, ...]) -> dict[str, Any]:
    if not isinstance(given, dict) or not given.keys() <= set(keys):
        raise InvalidError(f"{quoted(given)} should be an object with any of: {listed(keys)}.")
    return filled(given)


def _text(arguments: Arguments, key: str) -> str | None:
    if not isinstance(value := arguments.get(key, ""), str) or "\0" in value:
        raise InvalidError(f'"{key}" takes text.')
    return value.strip() or None


_FORMATS: dict[str, Format] = {"export_to_csv": "csv", "export_to_excel": "xlsx", "generate_report": "pdf"}

TOOLS = (
    *(
        SharedTool(name, *parameters.DESCRIBED[name], "export", partial(_export, each))
        for name, each in _FORMATS.items()
    ),
    SharedTool("render_chart", *parameters.DESCRIBED["render_chart"], "chart", _chart),
)
