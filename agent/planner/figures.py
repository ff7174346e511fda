"""The typed values of totals, groups and their presentation, and the `Query` that a summary stands for."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from agent.lexicon import roles
from agent.planner.meanings import Attribute, Average, Selection, spelled
from agent.planner.scope import Scope
from records.analysis.formulas import parse
from records.analysis.labels import name_for
from records.query import DEFAULT_LIMIT, MAX_LIMIT, Condition, Filter, Group, Named, Query, Sort, all_of, conditions_in

COUNT = Named("count", "count()")

_ADJECTIVES = {"sum": "", "avg": "average_", "min": "lowest_", "max": "highest_"}


@dataclass(frozen=True)
class Quantity:
    """A number or a date of each record. It has a `name` if the words did not spell it out: revenue."""

    formula: str
    name: str = ""
    adds_up: bool = True
    is_time: bool = False
    # Its name alone asks for its sum: "revenue last year".
    is_flow: bool = False
    # Its word may be the sum itself: "order total".
    may_aggregate: bool = False

    def metric(self, function: str) -> Named:
        formula = f"{function}({self.formula})"
        return Named(_ADJECTIVES[function] + self.name if self.name else name_for(parse(formula)), formula)


@dataclass(frozen=True)
class Key:
    """What groups are told apart by. A `unit` of time with no attribute waits for its date to be settled."""

    attribute: Attribute | None
    unit: str = ""
    plural: bool = False

    @property
    def onward(self) -> str | None:
        return self.attribute.onward if self.attribute else None

    @property
    def is_ordinal(self) -> bool:
        """Whether its values are numbers or times."""
        return self.attribute is None or (
            not self.onward and (self.attribute.field.is_number or self.attribute.field.is_dated)
        )

    @property
    def formulas(self) -> tuple[str, ...]:
        assert self.attribute is not None
        if self.unit:
            return (f"{self.unit}({spelled(self.attribute.path)})",)
        return (self.onward[:-1],) if self.onward else self.attribute.paths


@dataclass(frozen=True)
class Summary:
    """Figures over a set of records, as far as they have been described."""

    metrics: tuple[Named, ...] = ()
    rows: Selection = field(default_factory=Selection)
    keys: tuple[Key, ...] = ()
    # A test with no path, of the first metric.
    having: Filter | None = None
    # Which end comes first, in a ranking by the first metric.
    high: bool | None = None
    top: int | None = None
    include_empty: bool = False
    # No word said to add the field up.
    is_implied: bool = False


@dataclass(frozen=True)
class Output:
    """`form` is "chart" or a file's suffix."""

    form: str
    shape: str = ""
    # The columns to draw, up and across.
    axes: tuple[str, ...] = ()
    # The figures to draw, where the user named some.
    columns: tuple[str, ...] = ()


@dataclass(frozen=True)
class Presented:
    """A query, with columns to be calculated from its answer, or a chart or a file to be made of it."""

    query: Query
    calculations: tuple[str, ...] = ()
    output: Output | None = None


def topped(query: Query, top: int | None) -> Query:
    """The first so many, on one page if they fit."""
    return replace(query, top=top, limit=min(max(top or 0, DEFAULT_LIMIT), MAX_LIMIT))


def counted_rows(query: Query) -> Query | None:
    """The records, if the query only counts them."""
    is_count = query.metrics == (COUNT,) and not (query.group_by or query.source)
    return replace(query, metrics=()) if is_count else None


def dated(scope: Scope, keys: Sequence[Key], filter_: Filter | None) -> list[tuple[Key, ...]]:
    """Each way to settle "by month": on the date that the filter is about, or else on the likely one."""
    if all(key.attribute for key in keys):
        return [tuple(keys)]
    periods = (each.path for each in conditions_in(filter_) if each.op != "exists" and each.value != "today")
    tested = [found for path in dict.fromkeys(periods) if (found := scope.date_at(path))]
    return [
        tuple(key if key.attribute else replace(key, attribute=date) for key in keys)
        for date in tested or scope.main_dates()
    ]


def formulas_of(keys: Sequence[Key]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(formula for key in keys for formula in key.formulas))


def usual_order(keys: Sequence[Key], metrics: Sequence[Named]) -> tuple[Sort, ...]:
    """The largest group first, unless the groups have an order of their own."""
    is_ordered = len(keys) != 1 or keys[0].is_ordinal
    return () if is_ordered or not metrics else (Sort(metrics[0].name, True),)


def queries_of(scope: Scope, summary: Summary) -> list[Query]:
    rows, name = summary.rows, scope.entity.name
    filter_ = all_of(*rows.filters)
    base = (
        Query(name, source=Query(name, filter_, sort=rows.sort, top=rows.limit)) if rows.limit else Query(name, filter_)
    )
    queries = []
    for keys in dated(scope, summary.keys, filter_):
        sort = usual_order(keys, summary.metrics)
        if summary.high is not None:
            sort = (Sort(summary.metrics[0].name, summary.high),)
        # A customer with no orders has the fewest, and has fewer than five.
        counts_none = summary.high is False or any(each.op in ("lt", "lte") for each in conditions_in(summary.having))
        is_spread = counts_none and all(key.onward for key in keys) and is_additive(summary.metrics[0])
        query = replace(
            base,
            group_by=formulas_of(keys),
            metrics=summary.metrics,
            include_empty=summary.include_empty or is_spread,
        )
        if summary.having is not None:
            query = replace(query, having=tested(query, summary.metrics[0], summary.having))
        queries.append(topped(replace(query, sort=sort), summary.top))
    return queries


def is_additive(metric: Named) -> bool:
    formula = metric.expression
    return isinstance(formula, str) and formula.startswith(("sum(", "count(")) and ") /" not in formula


def tested(groups: Query, metric: Named, test: Filter) -> Filter:
    """A test of amounts as a filter on the groups. "Average" is that of the groups."""
    if isinstance(test, Group):
        return Group(test.op, tuple(tested(groups, metric, each) for each in test.conditions))
    if isinstance(test.value, Average):
        every = replace(groups.whole(), metrics=(metric,), having=None, sort=(), top=None)
        mean = Query(groups.entity, source=every, metrics=(Quantity(spelled(metric.name)).metric("avg"),))
        return Condition(metric.name, test.op, mean)
    if isinstance(test.value, Query):
        return replace(test, path=metric.name)
    is_several = isinstance(test.value, tuple)
    return Condition(metric.name, test.op, tuple(each.value for each in test.value) if is_several else test.value.value)


def quantity_of(attribute: Attribute) -> Quantity | None:
    own, entity = attribute.field, attribute.entity
    if not (own.is_dated or own in roles.measures(entity)):
        return None
    return Quantity(
        spelled(attribute.path),
        adds_up=roles.adds_up(entity, own),
        is_time=own.is_dated,
        may_aggregate=attribute.may_aggregate,
    )
