"""A total, a ranking, a chart or a file in a sentence or two."""

from dataclasses import replace
from decimal import Decimal

from agent.lexicon import roles, sales
from agent.lexicon.english import english
from agent.messages import Result
from agent.planner.calls import CALCULATIONS
from agent.planner.figures import COUNT, counted_rows
from agent.planner.revisions import core
from records.analysis.labels import heading
from records.grid import Grid, grid
from records.names import in_sentence, plural
from records.query import Query, Restricted, conditions_in
from records.query_json import read_any_query
from records.readings import describe_filter, describe_names, describe_query
from records.view import View

MOST_NAMED_VALUES = 12


def finding(view: View, result: Result) -> str:
    query, reading, total = read_any_query(result["query"]), result["reading"], result["total"]
    if "file" in result:
        return f'Exported {_counted(total, "row")} to "{result["file"]["filename"]}": {reading}.'
    if "chart" in result:
        kind = result["chart"]["kind"]
        return f"Here is {'an' if kind == 'area' else 'a'} {kind} chart of {reading}.{_caveat(view, query)}"
    if not total:
        return f"Nothing matches: {reading}."
    if rows := counted_rows(query):
        entity, count = view.entity(query.entity), result["items"][0][COUNT.name]
        which = describe_query(view, rows).removeprefix(entity.noun(2))
        so_many = entity.counted(count) if count else f"no {entity.noun(2)}"
        return f"There {'is' if count == 1 else 'are'} {so_many}{which}."
    table = grid(view, query, result["items"])
    if query.metrics and not query.group_by:
        words = _figures(view, query, reading, table)
    elif not query.is_summary:
        words = f"{_shown(result, view.entity(query.entity).noun())}: {reading}."
    elif not core(query).metrics:
        values = [" ".join(row.cells) or "(empty)" for row in table.rows]
        named = f": {', '.join(values)}" if len(values) == total <= MOST_NAMED_VALUES else ""
        words = f"{_shown(result, 'value')} for {reading.removeprefix('each ')}{named}."
    else:
        size = "This is" if query.top == total else f"{_shown(result, 'group')}:"
        words = f"{_highlight(view, query, result, table)}{size} {reading}."
    return words + _caveat(view, query)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else plural(noun)}"


def _shown(result: Result, noun: str) -> str:
    count, total = result["count"], result["total"]
    return f"Showing {count:,} of {_counted(total, noun)}" if count < total else f"Found {_counted(total, noun)}"


def _figures(view: View, query: Query, reading: str, table: Grid) -> str:
    """Such as: Total freight is 64,942.69, over all orders."""
    rows, cells = reading.partition(", over ")[2], table.rows[0].cells
    if len(query.metrics) == 3 and isinstance(part := query.metrics[1].expression, Restricted):
        which = describe_filter(view, view.entity(query.entity), part.where)
        return f"For {cells[0] or 0}% of {rows}, {which}: {cells[1]} of {cells[2]}."
    parts = [
        f"{in_sentence(column.label)} {'are' if column.label.lower().endswith('sales') else 'is'} {cell or 'empty'}"
        for column, cell in zip(table.columns, cells, strict=True)
    ]
    figures = " and ".join(filter(None, (", ".join(parts[:-1]), parts[-1])))
    # A name such as revenue is a reading of the schema, so what it stands for is always said.
    meanings = {} if query.source else describe_names(view, query)
    return f"{heading(figures)}, over {rows}." + "".join(
        f" Here {name} means {what}." for name, what in meanings.items()
    )


def _highlight(view: View, query: Query, result: Result, table: Grid) -> str:
    """The leader of a ranking, or the latest of a series."""
    metric, places = core(query).metrics[0], {column.path: place for place, column in enumerate(table.columns)}
    keys = list(places)[: len(core(query).group_by)]
    if query.select or metric.name not in places:
        return ""
    shown = [metric.name, *(name for name in CALCULATIONS if name in places and query.source)]

    def said(row: int) -> tuple[str, str]:
        cells = table.rows[row].cells
        labels = (CALCULATIONS.get(name) or in_sentence(table.columns[places[name]].label) for name in shown)
        figures = [f"{label} {cells[places[name]] or 'empty'}" for label, name in zip(labels, shown, strict=True)]
        if metric == COUNT:
            figures[0] = view.entity(query.entity).counted(result["items"][row][metric.name])
        return ", ".join(cells[places[key]] or "(empty)" for key in keys), " and ".join(figures)

    sort, is_all = query.sort or core(query).sort, result["count"] == result["total"]
    values = [item[metric.name] for item in result["items"]]
    if result["total"] == 1 and query.top != 1:
        return "{} has {}. ".format(*said(0))
    if sort and sort[0].path == metric.name:
        end = ("tied for " * _tied(view, query, values, metric.name)) + ("highest" if sort[0].descending else "lowest")
        return "{1} is {0}, with {2}. ".format(end, *said(0))
    if is_all and len(keys) == 1 and not {"growth", "change", "running"}.isdisjoint(shown):
        return "The latest is {}, with {}. ".format(*said(-1))
    if is_all and not query.top and all(isinstance(each, int | float | Decimal) for each in values):
        end = "tied for " * (values.count(max(values)) > 1) + "highest"
        return "{1} is {0}, with {2}. ".format(end, *said(values.index(max(values))))
    return ""


def _tied(view: View, query: Query, values: list[object], figure: str) -> bool:
    if query.top == 1:
        values = [item[figure] for item in view.items(replace(query, top=2))]
    return len(values) > 1 and values[0] == values[1]


def _caveat(view: View, query: Query) -> str:
    """Revenue is not taken to leave anything out, so it says where it counts what was cancelled."""
    while query.source and COUNT not in query.metrics:
        query = query.source
    if not any(each.name in (*english().roles["revenue"], "spend") for each in query.metrics):
        return ""
    entity = view.entity(query.entity)
    held = sales.container(view.shape, entity)
    route, whole = (f"{held.name}.", view.entity(held.target)) if held else ("", entity)
    decided = {*query.group_by, *(each.path for each in conditions_in(query.filter))}
    for field in roles.plain_fields(whole):
        if route + field.name not in decided and (states := roles.states(field, "abandoned")):
            return f' Any {states[0]} {whole.noun(2)} are included: say "without {states[0]}" to leave them out.'
    return ""
