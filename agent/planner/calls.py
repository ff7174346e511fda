"""A question as the call of whichever tool spells it most plainly."""

from dataclasses import replace
from itertools import product

from agent.lexicon import roles
from agent.messages import Arguments, Choice, ToolCall
from agent.planner.earlier import Earlier
from agent.planner.figures import COUNT, Output, Presented, counted_rows
from agent.planner.revisions import calculated, core
from agent.planner.written_dates import as_days
from agent.tools.crud import tool_name
from models import jsontext
from records.analysis.formulas import Call, Name, parse
from records.analysis.labels import heading, name_for
from records.analysis.routes import route
from records.errors import InvalidError, listed
from records.names import in_sentence
from records.query import Condition, Query, all_of, conditions_in
from records.query_spelling import query_arguments, query_json
from records.readings import describe_query
from records.view import View

CALCULATIONS = {"growth": "growth", "change": "change", "share": "share", "rank": "rank", "running": "running total"}

_FILES = {
    "xlsx": ("export_to_excel", "Export to Excel"),
    "csv": ("export_to_csv", "Export to CSV"),
    "pdf": ("generate_report", "Make a PDF report of"),
}


def question(view: View, meaning: Query | Presented, earlier: Earlier | None) -> Choice:
    """Raises `RefusedError` where the query cannot be run."""
    earlier = earlier if earlier and earlier.id else None
    asked = meaning if isinstance(meaning, Presented) else Presented(meaning)
    if asked.output and asked.query.metrics == (COUNT,) and not asked.query.group_by:
        # A file or a chart of "how many" is of what was counted.
        asked = replace(asked, query=asked.query.source or replace(asked.query, metrics=()))
    is_same = earlier is not None and asked.query == earlier.query
    query = as_days(view, asked.query) if is_same else runnable(view, asked.query)
    earlier = earlier and replace(earlier, query=as_days(view, earlier.query))
    if not (asked.output or asked.calculations):
        return _choice(_label(view, query), *_lookup(view, query, earlier))
    if asked.output and asked.calculations:
        if missing := [each for each in asked.calculations if each not in calculated(query)]:
            what = CALCULATIONS[missing[0]]
            raise InvalidError(
                f'That takes two steps. Ask for the {what} first, and then say "chart that" or "export that".'
            )
        asked = replace(asked, output=replace(asked.output, columns=asked.calculations))
    source = {"result": earlier.id} if earlier and is_same else {"query": query_json(query.whole())}
    words = describe_query(view, query.whole())
    measures = [field.name for field in roles.measures(view.entity(query.entity))]
    shown = (*(each.path for each in (*query.sort, *(query.source.sort if query.source else ()))), *query.select)
    figure = next((each for each in shown if each in measures), None)
    if asked.output:
        drawn = earlier.drawing if earlier and is_same else {}
        return _output(asked.output, _drawing(query, asked.output, figure, drawn), source, words)
    return _calculation(query, asked.calculations, figure, source, words)


def runnable(view: View, query: Query) -> Query:
    """With what the grammar leaves open about the records settled."""
    own = view.entity(query.entity).fields.get(query.select[0]) if len(query.select) == 1 else None
    if own and own.values and own.is_text and query == Query(query.entity, select=query.select):
        # "What claim types are there" asks for each once.
        query = Query(query.entity, group_by=query.select)
    return as_days(view, _without_blank_group(view, _with_referred_titles(view, query)))


def _with_referred_titles(view: View, query: Query) -> Query:
    """ "Which customer is it for" is not answered by the number 7."""
    if query.is_summary or query.source:
        return query
    entity, paths = view.entity(query.entity), []
    for path in query.select:
        target = view.entity(reference.target) if (reference := entity.reference_in(path)) else None
        if reference and target and "read" in target.operations:
            paths += [f"{reference.name}.{name}" for name in target.title_fields if name != reference.to]
        paths.append(path)
    return replace(query, select=tuple(dict.fromkeys(paths)))


def _choice(label: str, tool: str, arguments: Arguments) -> Choice:
    return Choice(label, ToolCall(tool, jsontext.plain(arguments)))


def _label(view: View, query: Query) -> str:
    if rows := counted_rows(query):
        return f"Count {describe_query(view, rows)}"
    words = describe_query(view, query)
    if query.is_summary:
        return heading(words)
    if query.select:
        shown = view.outline(query).entity.fields.values()
        words = f"the {listed(in_sentence(each.label) for each in shown)} of {words}"
    return f"List {words}"


def _lookup(view: View, query: Query, earlier: Earlier | None) -> tuple[str, Arguments]:
    arguments = query_arguments(query)
    if not (query.is_grouped or query.source or query.computed or query.links):
        return tool_name("search", view.entity(query.entity)), arguments
    if earlier and query.metrics and not query.links:
        before = earlier.query.whole()
        if query.source == (before if before.is_summary else replace(before, select=())) and (
            before.top or before.is_grouped
        ):
            return "aggregate_data", {"result": earlier.id, **arguments}
        if not (before.is_summary or before.top or before.source or query.source) and query.filter == before.filter:
            return "aggregate_data", {"result": earlier.id, **query_arguments(replace(query, filter=None))}
    if query.source or query.having or query.computed or query.links or query.select:
        return "db_aggregate", query_json(query)
    rows = query_json(Query(query.entity, query.filter))
    if len(query.group_by) == 1 and not (query.metrics or query.sort or query.top or query.include_empty):
        return "db_distinct", rows | {"field": query.group_by[0]}
    if query.group_by and query.metrics == (COUNT,):
        return "db_count_by", query_json(replace(query, metrics=()))
    if stats := _stats(query):
        return "db_stats", rows | stats
    return "db_aggregate", query_json(query)


def _stats(query: Query) -> Arguments | None:
    """Several statistics of the same fields, over all the rows."""
    pairs = []
    for metric in query.metrics:
        node = parse(metric.expression) if isinstance(metric.expression, str) else None
        if not (isinstance(node, Call) and node.function in ("sum", "avg", "min", "max")) or metric.name != name_for(
            node
        ):
            return None
        if not isinstance(field := node.arguments[0], Name):
            return None
        pairs.append((field.path, node.function))
    fields, stats = (list(dict.fromkeys(pair[place] for pair in pairs)) for place in (0, 1))
    is_whole = len(stats) > 2 and not query.group_by and pairs == list(product(fields, stats))
    return {"fields": fields, "stats": stats} if is_whole else None


def _without_blank_group(view: View, query: Query) -> Query:
    """Records that have no customer do not make a top customer. The condition is added only where there are any."""
    if query.source:
        return replace(query, source=_without_blank_group(view, query.source))
    if not (len(query.group_by) == 1 and (query.top or query.having)):
        return query
    node = parse(key) if "(" in (key := query.group_by[0]) else Name(key)
    named = node.arguments[0] if isinstance(node, Call) else node
    if not isinstance(named, Name) or any(each.path == named.path for each in conditions_in(query.filter)):
        return query
    if link := next((each for each in query.links if f"{named.path}.".startswith(f"{each.name}.")), None):
        path = link.field if named.path == link.name else named.path
    else:
        found = route(view.shape, view.entity(query.entity), named.path, {})
        path = named.path if found.field else ".".join((*found.names[:-1], found.steps[-1].field))
    blank = Condition(path, "exists", False)
    if not view.items(
        Query(query.entity, blank, ("uuid",), limit=1, links=query.links if link and "." in path else ())
    ):
        return query
    return replace(query, filter=all_of(query.filter, replace(blank, value=True)))


def _output(output: Output, drawing: Arguments, source: Arguments, words: str) -> Choice:
    if output.form == "chart":
        return _choice(heading(f"{output.shape} chart of {words}".strip()), "render_chart", source | drawing)
    tool, label = _FILES[output.form]
    return _choice(f"{label}: {words}", tool, source | ({"chart": drawing} if drawing else {}))


def _drawing(query: Query, output: Output, figure: str | None, drawn: Arguments) -> Arguments:
    """`figure` is the number by which records were sorted, or that was chosen of them. `drawn` is the last chart."""
    if output.form not in ("chart", "pdf"):
        return {}
    shape: Arguments = {"type": output.shape} if output.shape else {}
    if output.axes:
        return shape | {"y": [output.axes[0]], "x": output.axes[1]}
    if output.columns:
        return shape | {"y": list(output.columns)}
    if output.form == "pdf" and not shape:
        return drawn
    if "y" in drawn and ("x" not in drawn or output.shape in ("", drawn["type"])):
        return drawn | shape
    if query.is_summary and (over_time := [each for each in calculated(query) if each not in ("share", "rank")]):
        return shape | {"y": over_time[:1]}
    if not query.is_summary and figure and (not query.select or figure in query.select):
        return shape | {"y": [figure]}
    return shape


def _calculation(query: Query, names: tuple[str, ...], figure: str | None, source: Arguments, words: str) -> Choice:
    groups = core(query)
    if not {"share", "rank"}.issuperset(names) and not any("(" in each for each in groups.group_by):
        raise InvalidError(f'The {CALCULATIONS[names[0]]} needs figures over time. Say "by month" first.')
    if groups.is_grouped and not groups.group_by:
        raise InvalidError(f'One figure has no {CALCULATIONS[names[0]]}. Group it first, as in "by month".')
    arguments = source | {"calculate": list(names)}
    figure = groups.metrics[0].name if groups.metrics else figure
    if figure is None:
        raise InvalidError(
            f"Say which figure the {CALCULATIONS[names[0]]} is of: sort or group the records by it first."
        )
    arguments["of"] = figure
    if names == ("rank",):
        arguments["sort"] = [{"field": figure, "order": "desc"}]
    return _choice(
        heading(f"{listed(map(CALCULATIONS.__getitem__, names))} of {words}"), "calculate_metrics", arguments
    )
