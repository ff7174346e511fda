"""`calculate_metrics`: growth, shares and ranks as further columns of an earlier result.

They are worked out over all of its groups. Only then are its `having` and its `top` applied, so that May still grows
from April where April is not shown.
"""

from dataclasses import replace

from agent.messages import Arguments
from agent.tools.shared.desk import Desk
from records.analysis.formulas import BUCKETS, Call, Name, written
from records.analysis.results import Outline
from records.errors import InvalidError, listed, quoted
from records.query import Condition, Filter, Named, Query, Sort, all_of, conditions_in
from records.query_json import MAX_KEYS, read_any_query, read_names
from records.schema import Field
from records.view import View

CALCULATIONS = ("growth", "change", "share", "rank", "running")

_AMONG_ROWS = ("share", "rank")
_ROWS = "rows"


def calculate(desk: Desk, arguments: Arguments) -> Query:
    wanted = read_names("calculate", arguments.get("calculate"), len(CALCULATIONS))
    if not wanted or not set(wanted) <= set(CALCULATIONS):
        raise InvalidError(f'"calculate" is a list of any of: {listed(CALCULATIONS)}.')
    view, is_over_time = desk.view, not set(wanted) <= set(_AMONG_ROWS)
    given = read_any_query(arguments["query"]) if "query" in arguments else desk.earlier(arguments.get("result"))
    earlier = _by_finest_period(view, given.whole()) if is_over_time else given.whole()
    outline = view.outline(earlier)
    figure = _figure(outline, arguments.get("of"), wanted)
    order = _order(outline) if is_over_time else []
    within = read_names("within", arguments.get("within"), MAX_KEYS)
    computed = tuple(
        Named(name, written(Call(name, tuple(map(Name, (figure, *(within if name in _AMONG_ROWS else order)))))))
        for name in wanted
    )
    fills = bool(order) and outline.entity.fields[order[0]].form in BUCKETS
    full, kept = _unnarrowed(earlier, outline, fills=fills)
    answer = Query(earlier.entity, source=full, computed=computed)
    if kept is not None:
        columns = tuple(dict.fromkeys((*outline.entity.fields, *wanted)))
        answer = Query(earlier.entity, kept, columns, source=answer)
    answer = replace(answer, top=earlier.top)
    page = read_any_query({"entity": earlier.entity} | {key: arguments.get(key) for key in ("sort", "top", "limit")})
    sort = page.sort or ((Sort(figure, True),) if page.top and not (is_over_time or earlier.top) else ())
    if sort and earlier.top:
        return replace(page, source=answer, sort=sort)
    return replace(answer, sort=sort, limit=page.limit, top=min(filter(None, (page.top, earlier.top)), default=None))


def is_time(field: Field) -> bool:
    return field.is_time or field.form in (*BUCKETS, "weekday") or field.name.rpartition("_")[2] == "year"


def _unnarrowed(query: Query, outline: Outline, *, fills: bool) -> tuple[Query, Filter | None]:
    """With all its groups, and the filter that leaves those of `query`. With `fills`, periods with no rows too."""
    if not query.is_grouped:
        kept = query.filter if query.is_summary and not query.computed else None
        full = replace(query, top=None, filter=None, select=()) if kept else replace(query, top=None)
        return _filled(full) if fills else full, kept
    names = {each.expression: each.name for each in query.metrics if isinstance(each.expression, str)}
    kept = _renamed(query.having, names)
    if unknown := [each.path for each in conditions_in(kept) if each.path not in outline.entity.fields]:
        raise InvalidError(f'That result keeps groups by {quoted(unknown[0])}. Ask again with it in "metrics".')
    full = replace(query, top=None, having=None, include_empty=query.include_empty or fills)
    if full.include_empty != query.include_empty and (kept or query.top) and _ROWS not in outline.entity.fields:
        # A period that is only there to be grown from must not take a place in the list.
        full = replace(full, select=(), metrics=(*full.metrics, Named(_ROWS, "count()")))
        kept = all_of(kept, Condition(_ROWS, "gt", 0))
    return full, kept


def _filled(query: Query) -> Query:
    if query.is_grouped or query.source is None:
        return replace(query, include_empty=query.is_grouped)
    return replace(query, source=_filled(query.source))


def _renamed(filter_: Filter | None, names: dict[str, str]) -> Filter | None:
    if isinstance(filter_, Condition):
        return replace(filter_, path=names.get(filter_.path, filter_.path))
    return filter_ and replace(filter_, conditions=tuple(_renamed(each, names) or each for each in filter_.conditions))


def _by_finest_period(view: View, query: Query) -> Query:
    """A month says which year it is in, and as a second key the year would start the series afresh."""
    if not query.is_grouped:
        return query
    rows = view.sketch(query).rows
    calls = {each: node for each in query.group_by if isinstance(node := rows.node(each), Call)}
    units = {each: BUCKETS.index(call.function) for each, call in calls.items() if call.function in BUCKETS}
    coarser = [
        each
        for each in units
        if any(units[other] < units[each] and calls[other].arguments == calls[each].arguments for other in units)
    ]
    gone = {*coarser, *(calls[each].function for each in coarser)}
    return replace(
        query,
        group_by=tuple(each for each in query.group_by if each not in gone),
        select=tuple(each for each in query.select if each not in gone),
        sort=tuple(each for each in query.sort if each.path not in gone),
    )


def _order(outline: Outline) -> list[str]:
    """The key that is time, then those that tell one series from another."""
    time = next((name for name in outline.keys if is_time(outline.entity.fields[name])), None)
    if time is None:
        raise InvalidError('That needs a result that is grouped by time, such as by "month(created_at)".')
    return [time, *(name for name in outline.keys if name != time)]


def _figure(outline: Outline, given: object, wanted: tuple[str, ...]) -> str:
    figures = outline.figures
    if not (given in figures or (given is None and figures and (outline.keys or len(figures) == 1))):
        raise InvalidError(
            f'"of" names the column to calculate from. The figures of that result are: {listed(figures)}.'
        )
    field = outline.entity.fields[figures[0] if given is None else str(given)]
    if not field.adds_up and {"share", "running"} & {*wanted}:
        raise InvalidError(f"{field.label} does not add up, so it has no share or running total. Use a sum or a count.")
    return field.name
