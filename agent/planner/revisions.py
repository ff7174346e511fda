"""What a follow-up does to the query before it. Each function gives the queries that may be meant, or none."""

from collections.abc import Sequence
from dataclasses import replace

from agent.lexicon import roles, sales
from agent.planner.chart import Scored, scored
from agent.planner.columns import is_several_periods, is_within, on_keys
from agent.planner.figures import (
    COUNT,
    Key,
    Quantity,
    Summary,
    dated,
    formulas_of,
    is_additive,
    tested,
    topped,
    usual_order,
)
from agent.planner.filters import members, negated
from agent.planner.meanings import Rank, spelled
from agent.planner.relatives import relatives
from agent.planner.scope import Scope
from records.analysis.formulas import Call, Name, parse
from records.names import snake_case
from records.query import Condition, Filter, Group, Link, Named, Query, Sort, all_of, conditions_in, conjuncts
from records.schema import Entity
from records.view import View


def core(query: Query) -> Query:
    """The groups that a query calculates from, or itself."""
    if query.source and query.source.is_summary and not query.is_grouped:
        inner = core(query.source)
        return replace(inner, top=query.top or inner.top, having=all_of(inner.having, query.filter))
    return query


def calculated(query: Query) -> list[str]:
    """The columns that were calculated from its rows, the latest first."""
    inner = calculated(query.source) if query.source and not query.is_grouped else []
    return [*(each.name for each in query.computed), *inner]


def rows_of(query: Query) -> Query | None:
    """The records behind a result, to be asked something else. A top list, or a test of groups, still holds."""
    query = core(query).whole()
    if query.source and query.source.is_summary:
        return rows_of(query.source)
    if not query.is_grouped:
        records = replace(query, select=())
        return Query(query.entity, source=records) if query.top else replace(records, sort=())
    rows = Query(query.entity, query.filter, source=query.source, links=query.links)
    if not (query.top or query.having):
        return rows
    kept = Condition(query.group_by[0], "in", query) if len(query.group_by) == 1 else None
    return replace(rows, filter=all_of(rows.filter, kept)) if kept else None


def narrowed(scope: Scope, query: Query, filter_: Filter | None, how: str) -> list[Query]:
    """`how` is "among" for a part of the very rows, "only" for the usual narrowing, and "instead" for a fresh look."""
    is_cut = bool(query.top or query.having)
    if query.source and query.source.is_summary:
        if calculated(query) and (query.computed or query.filter):
            return _narrowed_calculation(scope, _sieved(query), filter_, how)
        return [replace(query, source=each) for each in narrowed(scope, query.source, filter_, how)]
    is_period = all(scope.date_at(each.path) for each in conditions_in(filter_))
    if is_cut and not query.is_grouped and (how == "among" or (how == "only" and not is_period)):
        return [Query(query.entity, filter_, query.select, source=replace(query.whole(), select=()))]
    if is_cut and how == "among":
        rows = rows_of(query)
        return [replace(query, filter=all_of(rows.filter, filter_), top=None, having=None)] if rows else []
    return [replace(query, filter=_joined(query.filter, tuple(conjuncts(filter_)), how))]


def tested_paths(query: Query) -> set[str]:
    """The fields that its records were picked by."""
    own = {each.path for each in conditions_in(query.filter)}
    return own | tested_paths(query.source) if query.source else own


def lifted(query: Query, paths: set[str]) -> Query:
    """Without the conditions that test only those fields."""
    kept = [old for old in conjuncts(query.filter) if not paths >= {each.path for each in conditions_in(old)}]
    filter_ = query.filter if kept == list(conjuncts(query.filter)) else all_of(*kept)
    return replace(query, filter=filter_, source=query.source and lifted(query.source, paths))


def united(some: Sequence[Link], others: Sequence[Link]) -> tuple[Link, ...]:
    """Each name once. A link that leads to one record serves a test as well as it does a column."""
    return tuple({each.name: each for each in sorted((*some, *others), key=lambda each: each.one)}.values())


def linked(query: Query, links: Sequence[Link]) -> Query:
    """With each link declared wherever a condition goes by it."""
    used = {each.path.rpartition("(")[2].partition(".")[0] for each in conditions_in(query.filter)}
    own = united([each for each in links if each.name in used], query.links)
    return replace(query, links=own, source=query.source and linked(query.source, links))


def _joined(before: Filter | None, new: Sequence[Filter], how: str) -> Filter | None:
    kept = [
        old
        for old in conjuncts(before)
        if old not in new and (how == "among" or not any(_supersedes(each, old, how) for each in new))
    ]
    return all_of(*kept, *new)


def _narrowed_calculation(scope: Scope, query: Query, filter_: Filter | None, how: str) -> list[Query]:
    """A choice of groups keeps their shares, ranks and growth. Any other filter has them worked out afresh."""
    assert query.source is not None
    source, groups, of_rows, dropped = query.source, core(query.source), [], []
    for new in conjuncts(filter_):
        test = on_keys(scope, groups, new)
        outgrown = [
            old
            for old in conjuncts(groups.filter)
            if how != "among" and _supersedes(new, old, how) and not is_within(scope, new, old)
        ]
        if test is None:
            of_rows.append(new)
        elif how == "among" and query.top:
            return []
        elif outgrown and is_several_periods(scope, groups, new):
            # The months of another year are a series of their own.
            of_rows.append(new)
            rest = (old for old in conjuncts(query.filter) if not _supersedes(test, old, "instead"))
            query = replace(query, filter=all_of(*rest))
        else:
            dropped += outgrown
            query = replace(query, filter=_joined(query.filter, (test,), how))
    sources = _refiltered(scope, source, dropped, of_rows, how)
    return [replace(query, source=each) if query.filter else topped(each, query.top) for each in sources]


def _sieved(query: Query) -> Query:
    """With a filter of its own that comes after what is calculated, and before the first few are taken."""
    return topped(Query(query.entity, source=topped(query, None)), query.top) if query.computed else query


def _refiltered(scope: Scope, query: Query, old: Sequence[Filter], new: Sequence[Filter], how: str) -> list[Query]:
    """With `new` in place of `old` among the tests of the records under its groups."""
    if query.source and query.source.is_summary:
        return [replace(query, source=each) for each in _refiltered(scope, query.source, old, new, how)]
    query = replace(query, filter=all_of(*(each for each in conjuncts(query.filter) if each not in old)))
    return narrowed(scope, query, all_of(*new), how) if new else [query]


def _supersedes(new: Filter, old: Filter, how: str) -> bool:
    """ "Only 2025" takes the place of 2026, where "only under 900" adds to "over 500"."""
    if not (isinstance(new, Condition) and isinstance(old, Condition)) or new.path != old.path:
        return False
    if isinstance(old.value, Query):
        return False
    if new.op in ("ne", "not_in"):
        # Nothing would be left of "not France" after "in France".
        return bool(members(old)) and set(members(old)) <= set(members(negated(new)))
    if old.op in ("ne", "not_in") and members(new):
        return True
    if any({new.op, old.op} <= side for side in ({"gt", "gte"}, {"lt", "lte"})):
        return True
    return how == "instead" or (new.op in ("eq", "in") and old.op in ("eq", "in", "between"))


def regrouped(scope: Scope, query: Query, keys: tuple[Key, ...], how: str) -> list[Query]:
    """`how` is "further" to keep the keys that it has, "those" for the same rows, and "" where that is not said."""
    groups, rows = core(query), rows_of(query)
    while groups.source and groups.source.is_summary:
        groups = core(groups.source)
    if rows is None or (query.top == 1 and not query.is_summary):
        return []
    metrics, queries = groups.metrics or (COUNT,), []
    for settled in dated(scope, keys, None if groups.group_by else groups.filter):
        by = tuple(dict.fromkeys(groups.group_by * (how == "further") + formulas_of(settled)))
        sort = usual_order(settled, metrics) if len(by) == 1 else ()
        queries.append(replace(rows, group_by=by, metrics=metrics, sort=sort))
        if not how and groups.group_by and groups.top and groups.sort[:1] and groups.sort[0].path == metrics[0].name:
            queries.append(replace(groups, group_by=by, include_empty=False))
    return queries


def remeasured(scope: Scope, query: Query, summary: Summary, how: str) -> list[Query]:
    """Other figures for the same groups, or with "also" more of them."""
    groups, rows = core(query), rows_of(query)
    if rows is None or summary.keys or summary.having or summary.rows.limit:
        return []
    if groups.source and groups.source.is_summary:
        groups = rows
    if how == "also" and groups.metrics:
        changed = replace(groups, metrics=tuple(dict.fromkeys(groups.metrics + summary.metrics)))
    else:
        # "What about freight" ranks afresh, where "their freight" is that of the same top five.
        base = groups if how == "instead" and groups.group_by and not groups.having else rows
        names = [each.name for each in groups.metrics]
        sort = tuple(replace(s, path=summary.metrics[0].name) if s.path in names else s for s in groups.sort)
        changed = replace(base, group_by=groups.group_by, metrics=summary.metrics, sort=sort * bool(groups.group_by))
    return narrowed(scope, changed, all_of(*summary.rows.filters), "only") if summary.rows.filters else [changed]


def refunctioned(scope: Scope, query: Query, functions: tuple[str, ...]) -> list[Query]:
    """ "The average instead": of the same numbers, in the same groups."""
    function, _, inner = str(next((each.expression for each in core(query).metrics), "")).partition("(")
    if function not in ("sum", "avg", "min", "max") or ") /" in inner:
        return []
    return remeasured(scope, query, Summary(tuple(Quantity(inner[:-1]).metric(each) for each in functions)), "instead")


def folded(scope: Scope, query: Query, functions: tuple[str, ...]) -> list[Scored]:
    """ "Total those" and "and the average?", of a result that has figures of its own."""
    groups = core(query).whole()
    if not groups.metrics:
        return []
    first = groups.metrics[0]
    if not groups.group_by:
        function, _, inner = str(first.expression).partition("(")
        if function not in ("sum", "avg", "min", "max") or ") /" in inner:
            return []
        metrics = tuple(Quantity(inner[:-1]).metric(each) for each in functions)
        return [scored(replace(groups, metrics=metrics))]
    if "sum" in functions and not is_additive(first):
        return []
    metrics = tuple(_of_figures(scope, first, each) for each in functions)
    return [scored(Query(query.entity, source=groups if groups.top else replace(groups, sort=()), metrics=metrics))]


def _of_figures(scope: Scope, figure: Named, function: str) -> Named:
    """Named so as not to say the same thing twice, as "average average freight" does."""
    metric = Quantity(spelled(figure.name)).metric(function)
    inner, _, what = figure.name.partition("_")
    if function == "sum" and figure == COUNT:
        return replace(metric, name=f"total_number_of_{snake_case(scope.entity.noun(2))}")
    if function == "avg" and inner in ("avg", "average"):
        return replace(metric, name=f"mean_of_the_{what}_averages")
    if function == inner:
        word = {"sum": "grand_total", "min": "lowest", "max": "highest"}[function]
        return replace(metric, name=word if what == "total" and function == "sum" else f"{word}_{what}")
    return metric


def counted(scope: Scope, query: Query) -> list[Query]:
    groups, rows = core(query).whole(), rows_of(query)
    if groups.group_by:
        return [Query(query.entity, source=groups, metrics=(COUNT,))]
    return [] if rows is None else [replace(rows, metrics=(COUNT,))]


def listed(scope: Scope, query: Query) -> list[Query]:
    """ "Show them": the records behind a count or a total."""
    if not query.is_summary or core(query).group_by:
        return [query if query.limit else query.whole()]
    rows = query.source or rows_of(query)
    return [rows] if rows else []


def kept(scope: Scope, query: Query, test: Summary) -> list[Query]:
    """Only the groups that pass. With no metric, the test is of the first."""
    groups = core(query)
    metrics = test.metrics or groups.metrics
    if not (groups.group_by and metrics and test.having) or test.rows.filters:
        return []
    if calculated(query) and (query.computed or query.filter) and metrics[0] in groups.metrics:
        query = _sieved(query)
        return [replace(query, filter=all_of(query.filter, tested(groups, metrics[0], test.having)))]
    groups = replace(groups, metrics=tuple(dict.fromkeys(groups.metrics + metrics[:1])))
    return [replace(groups, having=all_of(groups.having, tested(groups, metrics[0], test.having)))]


def with_empty(scope: Scope, query: Query) -> list[Query]:
    return [replace(query, include_empty=True)] if query.group_by else []


def ordered(scope: Scope, query: Query, rank: Rank | None, top: int | None, among: bool) -> list[Query]:
    """Groups by their first figure, and records that have an order by that. With no rank, the first as they stand."""
    figures = core(query).metrics if core(query).group_by else ()
    if rank is None:
        return [] if query.is_summary and not core(query).group_by else [_cut(query, query.sort, top, among=among)]
    if rank.scale in ("time", "age") and figures:
        periods = [each for each in query.group_by if "(" in each]
        return [
            _cut(query, (Sort(each, rank.high != (rank.scale == "age")),), top, among=among) for each in periods[:1]
        ]
    if rank.scale not in ("amount", "size", "merit", "rating"):
        return []
    if figures:
        return [_cut(query, (Sort(figures[0].name, rank.high),), top, among=among)]
    if query.is_summary or not query.sort:
        return []
    is_measure = query.sort[0].path in (field.name for field in roles.measures(scope.entity))
    if rank.scale != "merit":
        is_same = is_measure and (query.top or top) and rank.scale != "rating"
        return [_cut(query, (Sort(query.sort[0].path, rank.high),), top, among=among)] if is_same else []
    turned = tuple(replace(each, descending=not each.descending) for each in query.sort)
    sorts = [query.sort if rank.high else turned]
    if is_measure and not query.sort[0].descending:
        # The top of a list that begins with the cheapest may be either end.
        sorts.append(turned if rank.high else query.sort)
    return [_cut(query, each, top, among=among) for each in sorts]


def sorted_by(scope: Scope, query: Query, sort: tuple[Sort, ...]) -> list[Query]:
    return [_cut(query, sort, None, among=True)]


def _cut(query: Query, sort: tuple[Sort, ...], top: int | None, *, among: bool) -> Query:
    if query.top and sort != (query.sort or core(query).sort) and (among or top is None):
        return topped(Query(query.entity, sort=sort, source=query.whole()), top)
    if top and query.top and among:
        top = min(top, query.top)
    return topped(replace(query, sort=sort), top or query.top)


def on_lines(view: View, query: Query) -> list[Query]:
    """The same revenue, worked out from lines, which alone can say what was sold."""
    near = relatives(view.shape, view.entity(query.entity)) if query.is_summary else ()
    return [found for each in near if each.is_content and (found := _on_line(view, query, each.entity))]


def _on_line(view: View, earlier: Query, line: Entity) -> Query | None:
    query, held, revenues = core(earlier), sales.container(view.shape, line), Scope(view, line).revenues
    own = [f"sum({formula})" for formula, _ in Scope(view, view.entity(query.entity)).revenues]
    is_revenue = len(query.metrics) == 1 and query.metrics[0].expression in own
    if not (held and held.target == query.entity and is_revenue and len(revenues) == 1) or query.source:
        return None
    if not view.is_plain(Query(query.entity, query.filter)):
        return None

    def key(formula: str) -> str:
        node = parse(formula) if "(" in formula else Name(formula)
        if isinstance(node, Call) and isinstance(node.arguments[0], Name):
            return f"{node.function}({spelled(f'{held.name}.{node.arguments[0].path}')})"
        return f"{held.name}.{formula}"

    def moved(filter_: Filter) -> Filter:
        if isinstance(filter_, Group):
            return Group(filter_.op, tuple(map(moved, filter_.conditions)))
        return replace(filter_, path=f"{held.name}.{filter_.path}")

    name = query.metrics[0].name
    return replace(
        query,
        entity=line.name,
        filter=query.filter and moved(query.filter),
        group_by=tuple(map(key, query.group_by)),
        metrics=(Named(name, f"sum({revenues[0][0]})"),),
        sort=tuple(each for each in query.sort if each.path == name),
    )
