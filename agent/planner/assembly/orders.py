"""Phrases that rank, test or order records and groups: "the three highest", "more than twice", "sorted by name"."""

from dataclasses import replace
from decimal import Decimal
from typing import cast

from agent.lexicon import roles
from agent.planner.assembly.conditions import metric_of
from agent.planner.assembly.phrases import applied, count_of, holding
from agent.planner.assembly.pieces import (
    Column,
    Extreme,
    Figure,
    Figures,
    Limit,
    Order,
    Superlative,
    Test,
    Thing,
    Threshold,
)
from agent.planner.assembly.scales import on_scale
from agent.planner.assembly.spans import Leaves
from agent.planner.chart import Grammar, Scored, scored
from agent.planner.figures import COUNT
from agent.planner.grammar.comparisons import operands
from agent.planner.meanings import Average, Number
from records.query import Condition, Filter, Operator, Query, Sort

rules = Grammar()

# The scales of "most", "highest" and "largest", which any number has.
_GENERAL = ("number", "amount", "size")


@rules.rule("PIECE", "limit? NUMBER", "a limit")
def _limit_of(leaves: Leaves, number: Number) -> Limit | None:
    return Limit(int(number.value)) if number.is_whole and 0 < number.value <= 1000 else None


@rules.rule("RANK", "SUPERLATIVE")
def _rank(leaves: Leaves, meaning: str) -> Superlative:
    scale, end = meaning.split()
    return scale, end == "high", None


@rules.rule("RANK", "limit? NUMBER SUPERLATIVE", "so many, superlative")
def _so_many_first(leaves: Leaves, number: Number, meaning: str) -> Superlative | None:
    limit = _limit_of(leaves, number)
    return (*_rank(leaves, meaning)[:2], limit.count) if limit else None


@rules.rule("RANK", "SUPERLATIVE NUMBER", "so many, superlative")
def _so_many_after(leaves: Leaves, meaning: str, number: Number) -> Superlative | None:
    return _so_many_first(leaves, number, meaning)


@rules.rule("PIECE", "RANK of? COLUMN", "superlative, column")
def _highest(leaves: Leaves, rank: Superlative, column: Column) -> Scored | None:
    scale, high, top = rank
    kind = holding(column)
    if kind == "text" or column.is_implied or (scale == "time" and kind != "time"):
        return None
    # "The biggest refund" is not the latest one.
    if column.field.is_dated and not column.template and scale not in ("time", "age", "amount", "number"):
        return None
    return scored(Extreme(column, high != (scale == "age" and kind == "time"), top), f"{scale} of a {kind}")


@rules.rule("PIECE", "COLUMN link? RANK", "column, superlative")
def _is_highest(leaves: Leaves, column: Column, rank: Superlative) -> Scored | None:
    return _highest(leaves, rank, column)


@rules.rule("PIECE", "RANK", "superlative alone")
def _highest_alone(leaves: Leaves, rank: Superlative) -> list[Scored]:
    said = [
        (each, ("of a column said elsewhere",)) for each in leaves.plain_columns if holding(each) in ("number", "time")
    ]
    found = ((_highest(leaves, rank, column), features) for column, features in (*on_scale(leaves, rank[0]), *said))
    return [Scored(each.value, each.features + features) for each, features in found if each]


@rules.rule("PIECE", "RANK of? FIGURES", "superlative, figure")
def _most(leaves: Leaves, rank: Superlative, figures: Figures) -> Extreme | None:
    scale, high, top = rank
    is_fit = len(figures.each) == 1 and scale in ("number", "amount", "size", "merit", "rating", "length")
    return Extreme(figures.each[0], high, top) if is_fit else None


@rules.rule("PIECE", "RANK of? distinct? THING", "most, noun")
def _most_things(leaves: Leaves, rank: Superlative, thing: Thing) -> Scored | None:
    found = _most(leaves, rank, Figures((count_of(leaves, thing),))) if rank[0] == "number" else None
    return scored(found, *["most of one"] * (not thing.plural)) if found else None


@rules.rule("PIECE", "MOST distinct? COLUMN", "most, column")
def _most_values(leaves: Leaves, end: str, column: Column) -> Scored:
    figure = Figure("sum", column.entity, column) if holding(column) == "number" else Figure("count", column.entity)
    return scored(Extreme(figure, end == "high"), f"most of a {holding(column)}")


@rules.rule("PIECE", "NUMBER? COMMONEST", "commonest")
@rules.rule("PIECE", "NUMBER? MOST often|people", "commonest")
@rules.rule("PIECE", "NUMBER? SELLING", "most popular")
@rules.rule("PIECE", "NUMBER? MOST", "most alone")
def _commonest(leaves: Leaves, number: Number | None, end: str) -> Extreme | None:
    limit = number and _limit_of(leaves, number)
    return Extreme(Figure("count"), end == "high", limit.count if limit else None) if limit or not number else None


@rules.rule("PIECE", "COMMONEST|SELLING COLUMN", "has the commonest value")
def _has_commonest(leaves: Leaves, end: str, column: Column) -> Test | None:
    if len(column.names) > 1 or column.template:
        return None
    [path], name = column.paths(), column.entity.name
    first = Query(
        name, group_by=(path,), metrics=(COUNT,), sort=(Sort(COUNT.name, end == "high"),), top=1, select=(path,)
    )
    return Test(column.entity, Condition(path, "in", first))


@rules.rule("TALLY", "AMOUNT")
@rules.rule("TALLY", "only|equals? NUMBERS", "exactly so many")
def _tally(leaves: Leaves, test: Filter) -> Filter | None:
    return (
        test
        if all(
            isinstance(each, Number) and each.is_whole and not (each.is_year or each.unit) for each in operands(test)
        )
        else None
    )


def _times(op: str, count: int) -> Condition:
    return Condition("", cast(Operator, op), Number(Decimal(count), str(count)))


@rules.rule("TALLY", "several")
def _several(leaves: Leaves) -> Condition:
    return _times("gt", 1)


@rules.rule("THRESHOLD", "COMPARISON? twice", "so often")
def _twice(leaves: Leaves, op: str | None) -> Threshold:
    return Threshold(Figure("count"), _times(op or "eq", 2))


@rules.rule("THRESHOLD", "COMPARISON? once", "once")
def _once(leaves: Leaves, op: str | None) -> Threshold:
    return Threshold(Figure("count"), _times(op or "eq", 1))


@rules.rule("THRESHOLD", "TALLY times|records|people", "so often")
@rules.rule("THRESHOLD", "TALLY", "tally alone")
def _so_often(leaves: Leaves, test: Filter) -> Threshold:
    return Threshold(Figure("count"), test)


@rules.rule("THRESHOLD", "TALLY distinct? THING", "so many, noun")
def _so_many(leaves: Leaves, test: Filter, thing: Thing) -> Threshold:
    return Threshold(count_of(leaves, thing), test)


@rules.rule("THRESHOLD", "NUMBER distinct? THING BOUND", "so many, noun")
def _so_many_or_more(leaves: Leaves, number: Number, thing: Thing, op: str) -> Threshold | None:
    test = _tally(leaves, Condition("", cast(Operator, op), number))
    return _so_many(leaves, test, thing) if test else None


@rules.rule("THRESHOLD", "TALLY COLUMN", "so many, column")
def _so_many_rows(leaves: Leaves, test: Filter, column: Column) -> Scored | None:
    if column.field in roles.measures(column.entity):
        return None
    return scored(Threshold(Figure("count", column.entity), test), f"so many of a {holding(column)}")


@rules.rule("THRESHOLD", "TALLY distinct COLUMN", "so many, different values")
def _so_many_values(leaves: Leaves, test: Filter, column: Column) -> Threshold:
    return Threshold(Figure("count_distinct", column.entity, column), test)


@rules.rule("THRESHOLD", "FIGURES link? AMOUNT", "figure, amount")
def _figure_over(leaves: Leaves, figures: Figures, test: Filter) -> Threshold | None:
    is_fit = all(isinstance(each, Average) or each.unit != "percent" for each in operands(test))
    return Threshold(figures.each[0], test) if is_fit and len(figures.each) == 1 else None


@rules.rule("THRESHOLD", "FIGURES link? COMPARISON FIGURES", "figure against figure")
def _figure_against(leaves: Leaves, figures: Figures, op: str, overall: Figures) -> Threshold | None:
    [one, *more], [other, *_] = figures.each, overall.each
    if more or not (one.column and other.column and other.entity) or one.function != other.function:
        return None
    return Threshold(one, Condition("", cast(Operator, op), Query(other.entity.name, metrics=(metric_of(other),))))


@rules.rule("THRESHOLD", "COLUMN link? COMING_TO AMOUNT in_total?", "comes to")
def _comes_to(leaves: Leaves, column: Column, function: str, test: Filter) -> Threshold | None:
    figures = applied(leaves, (function,), (column,)) if holding(column) == "number" else None
    return _figure_over(leaves, figures, test) if figures else None


@rules.rule("THRESHOLD", "COMING_TO AMOUNT on|inside|of? COLUMN", "comes to")
def _comes_to_in(leaves: Leaves, function: str, test: Filter, column: Column) -> Threshold | None:
    return _comes_to(leaves, column, function, test)


@rules.rule("THRESHOLD", "THING link? COMING_TO AMOUNT in_total?", "comes to", "noun comes to")
def _noun_comes_to(leaves: Leaves, thing: Thing, function: str, test: Filter) -> list[Scored]:
    own = ((column, features) for column, features in on_scale(leaves, "amount") if column.entity is thing.entity)
    return [Scored(found, features) for each, features in own if (found := _comes_to(leaves, each, function, test))]


@rules.rule("THRESHOLD", "AMOUNT COLUMN verb? in_total", "amount, column, in total")
def _in_total(leaves: Leaves, test: Filter, column: Column) -> Threshold | None:
    return _comes_to(leaves, column, "sum", test)


@rules.rule("THRESHOLD", "COLUMN link? AMOUNT in_total", "amount, column, in total")
def _column_in_total(leaves: Leaves, column: Column, test: Filter) -> Threshold | None:
    return _comes_to(leaves, column, "sum", test)


@rules.rule("THRESHOLD", "AMOUNT inside|on THING in_total", "amount, column, in total", "noun comes to")
def _noun_in_total(leaves: Leaves, test: Filter, thing: Thing) -> list[Scored]:
    return _noun_comes_to(leaves, thing, "sum", test)


@rules.rule("THRESHOLD", "AMOUNT inside|of? FIGURES", "amount, figure")
def _over_figure(leaves: Leaves, test: Filter, figures: Figures) -> Threshold | None:
    return _figure_over(leaves, figures, test)


@rules.rule("ORDERING", "sorting outcome?", "sorting")
def _sorting(leaves: Leaves) -> Order:
    return Order()


@rules.rule("ORDERING", "WAY|DIRECTION")
def _way(leaves: Leaves, way: str) -> Order:
    return Order(descending=way == "down")


@rules.rule("ORDERING", "reverse")
def _reverse(leaves: Leaves) -> Order:
    return Order(descending=True)


@rules.rule("ORDERING", "alphabetic")
def _alphabetic(leaves: Leaves) -> Order:
    return Order(is_alphabetical=True)


@rules.rule("ORDERING", "from? RANK through RANK|records", "from one end")
@rules.rule("ORDERING", "RANK ones? first", "from one end")
@rules.rule("ORDERING", "starting RANK ones?", "from one end")
def _from_end(leaves: Leaves, rank: Superlative, *_: object) -> Order | None:
    return Order(descending=rank[1], is_of_size=True) if rank[0] in (*_GENERAL, "time") and not rank[2] else None


@rules.rule("PIECE", "RANK COLUMN first", "superlative, column, first")
def _first_by(leaves: Leaves, rank: Superlative, column: Column) -> Order | None:
    found = _highest(leaves, rank, column)
    return Order(column, cast(Extreme, found.value).high) if found and not rank[2] else None


@rules.rule("PIECE", "from? SUPERLATIVE through RANK", "superlative, column, first")
def _end_to_end(leaves: Leaves, _: str, rank: Superlative) -> list[Scored]:
    """ "From cheapest to most expensive"."""
    return _end_first(leaves, (rank[0], not rank[1], None))


@rules.rule("PIECE", "RANK ones? first", "superlative, column, first")
def _end_first(leaves: Leaves, rank: Superlative) -> list[Scored]:
    """ "With freight over 50, highest first" is by freight."""
    said = [(each, ("of a column said elsewhere",)) for each in leaves.plain_columns if holding(each) == "number"]
    columns = said if said and rank[0] in _GENERAL else on_scale(leaves, rank[0])
    found = ((_first_by(leaves, rank, column), features) for column, features in columns)
    return [
        Scored(order, (*features, *["any size first"] * (rank[0] in _GENERAL))) for order, features in found if order
    ]


@rules.rule("ORDERING", "COMMONEST first", "from one end")
def _commonest_first(leaves: Leaves, end: str) -> Order:
    return Order(descending=end == "high")


@rules.rule("ORDERING", "ORDERING inside|by|comma? ORDERING", "more of an order")
def _ordering(leaves: Leaves, one: Order, other: Order) -> Order | None:
    if one.descending is not None and other.descending is not None:
        return None
    down = other.descending if one.descending is None else one.descending
    return Order(None, down, one.is_alphabetical or other.is_alphabetical, one.is_of_size or other.is_of_size)


@rules.rule("PIECE", "ORDERING")
def _order_alone(leaves: Leaves, order: Order) -> Scored:
    return scored(order, *["sorting alone"] * (order == Order()))


@rules.rule("PIECE", "ORDERING their? COLUMN|FIGURES", "order, key at once")
@rules.rule("PIECE", "ORDERING by|of|on|based_on their? COLUMN|FIGURES", "order, key")
def _order_by(leaves: Leaves, order: Order, key: Column | Figures) -> Order | None:
    if isinstance(key, Figures):
        return replace(order, by=key.each[0]) if len(key.each) == 1 and not order.is_alphabetical else None
    if roles.has_role(key.field, "contact") and not (order.is_alphabetical or order.descending is not None):
        return None
    is_fit = key.field.is_text or not (order.is_alphabetical or key.is_implied)
    return replace(order, by=key) if is_fit else None


@rules.rule("PIECE", "then_by their? COLUMN|FIGURES", "then by")
@rules.rule("PIECE", "by|based_on their? COLUMN|FIGURES", "by, key")
def _by(leaves: Leaves, key: Column | Figures) -> Order | None:
    return _order_by(leaves, Order(), key)
