"""A tool's result as a person sees it: a table or figures, and the charts that would suit it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent.messages import Result, ToolCall
from agent.tools.shared import query_of
from agent.tools.tool import WriteTool
from agent.tools.toolbox import toolbox
from files.exports import Drawing, Part
from files.output import timeline
from files.output.charts import MAX_POINTS, MOST_BARS
from files.output.columns import EMPTY_KEY
from files.output.roles import Kind
from records.errors import RefusedError
from records.grid import Grid, grid
from records.query import Query
from records.query_json import MAX_KEYS, read_names
from records.schema import Field
from records.view import View
from records.wording import is_amount


@dataclass(frozen=True)
class Shown:
    """`result` is what `query` gave."""

    query: Query
    result: Result
    grid: Grid | None

    @property
    def is_figures(self) -> bool:
        """Whether the whole answer is one row of totals."""
        return self.grid is not None and self.query.is_summary and self.result["total"] == 1

    @property
    def whole_rows(self) -> int:
        """How many rows an export or a chart covers."""
        total: int = self.result["total"]
        return min(total, self.query.whole().top or total)

    def has_more(self, shown: int) -> bool:
        return self.query.offset + shown < self.whole_rows


def shown_result(view: View, call: ToolCall, result: Result, most_columns: int | None = None) -> Shown | None:
    """A single record has every field. None for a failure, or where an old result no longer fits today's schema."""
    tool = toolbox(view.shape).get(call.name)
    try:
        query = Query(tool.entity.name) if isinstance(tool, WriteTool) else query_of(view, call, result)
        return None if query is None else shown_page(view, query, result, most_columns)
    except RefusedError:
        return None


def shown_page(view: View, query: Query, result: Result, most_columns: int | None, names: Sequence[str] = ()) -> Shown:
    if not (items := result.get("items")):
        return Shown(query, result, None)
    laid_out = grid(view, query, items, None if len(items) == 1 else most_columns, names)
    blanks = [EMPTY_KEY * column.is_key for column in laid_out.columns]
    rows = [
        replace(row, cells=[text or blank for text, blank in zip(row.cells, blanks, strict=True)])
        for row in laid_out.rows
    ]
    return Shown(query, result, replace(laid_out, rows=rows))


def charts_for(view: View, call: ToolCall, shown: Shown) -> dict[Kind, Part]:
    """The kinds that suit the whole answer, the best first. Those of a chart keep what it was asked to show."""
    query, size = shown.query.whole(), shown.whole_rows
    drawings = {each.kind: each for each in (_of_groups if query.is_summary else _of_records)(view, query, size)}
    title = None
    if drawn := shown.result.get("chart"):
        given, title = call.arguments, drawn["title"]
        asked = Drawing(drawn["kind"], given.get("x"), read_names("y", given.get("y"), MAX_KEYS), given.get("series"))
        for kind, each in drawings.items():
            if "scatter" not in (kind, asked.kind) and (asked.x or asked.y or asked.series):
                drawings[kind] = replace(asked, kind=each.kind, y=asked.y[: 1 if kind == "pie" else None])
        drawings[asked.kind] = asked
    return {kind: Part(query, title, each) for kind, each in drawings.items() if kind}


def _of_groups(view: View, query: Query, size: int) -> list[Drawing]:
    outline = view.outline(query)
    keys = [outline.entity.fields[name] for name in outline.keys]
    figures = [
        field
        for name, field in outline.entity.fields.items()
        if name not in outline.keys and field.is_number and field.form in ("", "percent")
    ]
    # Beside other figures, the count of rows is seldom what was asked about.
    figures = [field for field in figures if field.name != "count"] or figures
    if not size or not figures or (size == 1 and len(figures) == 1):
        return []
    if size == 1:
        return [Drawing("bar", y=[field.name for field in figures if field.form == figures[0].form])]
    y = [figures[0].name] if "count" in outline.entity.fields else []
    if any(map(timeline.is_time, keys)):
        return [Drawing(kind, y=y) for kind in ("line", "area", "bar")]
    drawings = [Drawing("bar", y=y)]
    if len(keys) == 1 and (timeline.is_ordered(keys[0]) or keys[0].is_number) and not outline.titles:
        drawings.append(Drawing("line", y=y))
    if len(keys) == 1 and figures[0].adds_up:
        drawings.append(Drawing("pie", y=[figures[0].name]))
    return drawings + _scattered(figures, size)


def _of_records(view: View, query: Query, size: int) -> list[Drawing]:
    """A short list is a bar for each record. A long one is charted only where its columns were picked."""
    entity, sorted_by = view.outline(query).entity, [each.path for each in query.sort]
    figures = [field for name, field in entity.fields.items() if field.is_quantity and not entity.reference_in(name)]
    if size < 2 or not figures:
        return []
    y = min(figures, key=lambda field: (field.name not in sorted_by, not is_amount(field)))
    drawings = []
    if size <= MOST_BARS:
        x = next((name for name in entity.title_fields if name != y.name), None)
        drawings += [Drawing(kind, x, [y.name]) for kind in ("bar", "pie") if kind == "bar" or is_amount(y)]
    if query.select and size <= MAX_POINTS:
        times = [field for field in entity.fields.values() if field.is_time]
        drawings += _scattered(figures if len(figures) > 1 else [*times[:1], y], size)
    return drawings


def _scattered(fields: Sequence[Field], size: int) -> list[Drawing]:
    return [Drawing("scatter", fields[0].name, [fields[1].name])] if len(fields) > 1 and size <= MAX_POINTS else []


def size_in_words(size: int) -> str:
    """Of a file, in bytes."""
    if size < 1000:
        return f"{size} bytes"
    return f"{size / 1000:.0f} kB" if size < 999_500 else f"{size / 1e6:,.1f} MB"
