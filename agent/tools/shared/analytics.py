"""The six analytics tools, each a thin spelling of `Query`."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from agent.messages import Arguments, Result
from agent.tools.shared import parameters
from agent.tools.shared.calculations import calculate, is_time
from agent.tools.shared.desk import Desk, SharedTool
from agent.tools.suggestions import suggested
from records.analysis.formulas import Call, written
from records.analysis.labels import name_for
from records.analysis.results import figures_of
from records.errors import InvalidError, listed, quoted
from records.query import Condition, Group, Named, Query, Sort, all_of
from records.query_json import MAX_KEYS, read_any_query, read_names
from records.query_spelling import query_json
from records.readings import describe_query
from records.view import View

STATS = ("sum", "avg", "min", "max")


def answered(view: View, query: Query) -> Result:
    page = view.run(query)
    result = about(view, query) | {"items": page.items, "count": len(page.items), "total": page.total}
    is_nothing = not page.total or (
        not query.group_by and query.metrics and page.items and not any(page.items[0].values())
    )
    return result | suggested(view, query, is_empty=bool(is_nothing) or query.include_empty)


def about(view: View, query: Query) -> Result:
    return {
        "schema": view.entity(query.entity).type,
        "reading": describe_query(view, query),
        "query": query_json(query),
    }


def _query(desk: Desk, arguments: Arguments) -> Query:
    """Of the entity or the query that it names, or else of an earlier result."""
    own = {key: value for key, value in arguments.items() if key != "result"}
    if "result" not in arguments and ("entity" in own or "from" in own):
        return read_any_query(own)
    earlier = desk.earlier(arguments.get("result")).whole()
    if "from" in own or desk.view.entity(str(own.get("entity", earlier.entity))) is not desk.view.entity(
        earlier.entity
    ):
        raise InvalidError(f'That result is of {earlier.entity}. Give only one of "entity", "from" and "result".')
    query = read_any_query(own | {"entity": earlier.entity})
    if not earlier.is_summary:
        # The fields that it happened to show do not limit what can be asked of its records.
        earlier = replace(earlier, select=())
    if earlier.is_grouped or earlier.top or earlier.source or earlier.computed:
        return replace(query, source=earlier)
    # Apart, since tests of related rows in one group are about one and the same row.
    before = Group("or", (earlier.filter,)) if earlier.filter and query.filter else earlier.filter
    return replace(query, filter=all_of(before, query.filter), links=(*earlier.links, *query.links))


def _aggregate(desk: Desk, arguments: Arguments) -> Query:
    query = _query(desk, arguments)
    if query.top and query.group_by and query.metrics and not query.sort:
        example = f'[{{"field": "{query.metrics[0].name}", "order": "desc"}}]'
        raise InvalidError(f'"top" needs a "sort" to say which come first, such as {example}.')
    return query


def _count_by(desk: Desk, arguments: Arguments) -> Query:
    query = _query(desk, {**arguments, "metrics": ["count()"]})
    if not query.group_by:
        raise InvalidError('"group_by" is required, such as ["status"] or ["month(created_at)"].')
    outline = desk.view.outline(query)
    is_by_time = any(is_time(outline.entity.fields[name]) for name in outline.keys)
    return query if query.sort or (is_by_time and not query.top) else replace(query, sort=(Sort("count", True),))


def _distinct(desk: Desk, arguments: Arguments) -> Query:
    names = read_names("field", arguments.get("field"), MAX_KEYS)
    if not names:
        raise InvalidError('"field" is required, such as "category" or "customer.country".')
    query = _query(desk, {key: value for key, value in arguments.items() if key != "field"} | {"group_by": list(names)})
    return (
        replace(query, filter=all_of(query.filter, Condition(names[0], "exists", True))) if len(names) == 1 else query
    )


def _stats(desk: Desk, arguments: Arguments) -> Query:
    wanted = read_names("stats", arguments.get("stats"), len(STATS) + 1) or STATS
    if unknown := [each for each in wanted if each not in (*STATS, "count")]:
        raise InvalidError(f"There is no statistic {quoted(unknown[0])}. There are: {listed(STATS)}.")
    query = _query(desk, {key: value for key, value in arguments.items() if key not in ("fields", "stats")})
    rows = desk.view.sketch(replace(query, group_by=(), sort=())).rows
    usual = figures_of(rows.entity)
    metrics = {"count": "count()"}
    for formula in read_names("fields", arguments.get("fields"), MAX_KEYS) or usual[:MAX_KEYS]:
        node = rows.node(formula)
        found = rows.route_of(node)
        is_dated = found is not None and found.field is not None and found.field.is_time
        for stat in (each for each in wanted if each != "count"):
            if not (is_dated and stat in ("sum", "avg") and wanted is STATS):
                metrics[name_for(Call(stat, (node,)))] = written(Call(stat, (node,)))
    return replace(query, metrics=tuple(Named(*each) for each in metrics.items()))


def _tools() -> Iterator[SharedTool]:
    builders: dict[str, Callable[[Desk, Arguments], Query]] = {
        "db_stats": _stats,
        "db_count_by": _count_by,
        "db_distinct": _distinct,
        "db_aggregate": _aggregate,
        "aggregate_data": _aggregate,
        "calculate_metrics": calculate,
    }
    for name, build in builders.items():

        def run(desk: Desk, arguments: Arguments, build: Callable[[Desk, Arguments], Query] = build) -> Result:
            return answered(desk.view, build(desk, arguments))

        yield SharedTool(name, *parameters.DESCRIBED[name], "aggregate", run)


TOOLS = tuple(_tools())
