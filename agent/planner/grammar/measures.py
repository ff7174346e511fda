"""Figures: a function of a quantity, over the records that are described around it."""

from dataclasses import replace
from typing import cast

from agent.lexicon import roles, sales
from agent.planner.chart import Grammar, Scored, scored
from agent.planner.figures import COUNT, Key, Quantity, Summary, quantity_of
from agent.planner.grammar.predicates import doubts_of_count, measured
from agent.planner.grammar.sets import narrowed, such_that
from agent.planner.meanings import Attribute, Predicate, Selection, Value, spelled
from agent.planner.scope import Scope
from records.query import Condition, Named, all_of

rules = Grammar()

Functions = tuple[str, ...]
Quantities = tuple[Quantity, ...]

STATS = ("sum", "avg", "min", "max")


def is_set(selection: Selection) -> bool:
    """Whether it is records and no more: not one named record, nor an order or a choice of fields."""
    is_shaped = selection.select or selection.sort or selection.rank or selection.limit
    return not (is_shaped or (selection.named and selection.singular))


def over(scope: Scope, summary: Summary, selection: Selection) -> Summary | None:
    if summary.rows.limit or not is_set(selection):
        return None
    rows = narrowed(scope, selection, Predicate(all_of(*summary.rows.filters)))
    return replace(summary, rows=replace(rows, singular=False, every=False)) if rows else None


@rules.rule("QUANTITY", "FIELD")
def _field(scope: Scope, attribute: Attribute) -> Quantity | None:
    """Only the record's own: the total of an order, summed over its lines, would count once for each."""
    quantity = None if attribute.route else quantity_of(attribute)
    return quantity and replace(quantity, is_flow=sales.is_revenue(attribute.field))


@rules.rule("QUANTITY", "FIELD times FIELD")
def _product(scope: Scope, one: Attribute, other: Attribute) -> Quantity | None:
    return _computed(one, "*", other)


@rules.rule("QUANTITY", "FIELD minus FIELD")
def _difference(scope: Scope, one: Attribute, other: Attribute) -> Quantity | None:
    return _computed(one, "-", other)


def _computed(one: Attribute, sign: str, other: Attribute) -> Quantity | None:
    left, right = quantity_of(one), quantity_of(other)
    if not (left and right) or left.is_time or right.is_time or (one.route and other.route):
        return None
    return Quantity(f"{left.formula} {sign} {right.formula}", adds_up=sign == "*" or left.adds_up, is_flow=sign == "*")


@rules.rule("QUANTITY", "FIELD valued", "derived_measure")
@rules.rule("QUANTITY", "valued of? FIELD", "derived_measure")
def _stock_value(scope: Scope, stock: Attribute) -> list[Quantity]:
    """At its price or at its cost."""
    if stock.route or not (stock.field.is_number and roles.has_role(stock.field, "supply")):
        return []
    measures = roles.measures(scope.entity)
    prices = [*roles.on_scale(measures, "unit_price"), *roles.on_scale(measures, "unit_cost")]
    return [Quantity(f"{spelled(each.name)} * {spelled(stock.name)}", is_flow=True) for each in prices]


@rules.rule("QUANTITY", "TAKINGS", "derived_measure")
def _takings(scope: Scope, name: str) -> list[Scored]:
    """A field that has the very name is read as a field."""
    is_field = any(name in (field.name, *field.aliases) for field in roles.measures(scope.entity))
    return [] if is_field else revenue(scope, name)


def revenue(scope: Scope, name: str = "revenue") -> list[Scored]:
    return [
        scored(Quantity(formula, name * (formula != name), is_flow=True), *["restated"] * restates)
        for formula, restates in scope.revenues
    ]


@rules.rule("QUANTITY", "units is? sold|bought", "derived_measure")
@rules.rule("QUANTITY", "units", "derived_measure", "unnamed_field", "bare_units")
def units_sold(scope: Scope) -> Quantity | None:
    field = sales.units(scope.entity)
    return Quantity(spelled(field.name), is_flow=True) if field else None


@rules.rule("QUANTITY", "FIELD sold|bought|dealing", "field_named")
def _quantity_sold(scope: Scope, attribute: Attribute) -> Quantity | None:
    return units_sold(scope) if not attribute.route and attribute.field == sales.units(scope.entity) else None


@rules.rule("QUANTITIES", "QUANTITY")
@rules.rule("FUNCTIONS", "FUNCTION", "function_named")
@rules.rule("FUNCTIONS", "EXTREME", "extreme_as_function")
def _one(scope: Scope, value: object) -> tuple[object]:
    return (value,)


@rules.rule("QUANTITIES", "QUANTITY comma? and|comma QUANTITIES")
@rules.rule("FUNCTIONS", "FUNCTION|EXTREME comma? and|comma|or FUNCTIONS", "function_named", settles="extreme")
def _several(scope: Scope, first: object, rest: tuple[object, ...]) -> tuple[object, ...] | None:
    return None if first in rest else (first, *rest)


@rules.rule("FUNCTIONS", "stats")
def _stats(scope: Scope) -> Functions:
    return STATS


@rules.rule("MEASURES", "FUNCTIONS of? QUANTITIES")
def applied(scope: Scope, functions: Functions, quantities: Quantities) -> Scored | None:
    pairs = [(function, each) for each in quantities for function in functions]
    if any(each.is_time and function in ("sum", "avg") for function, each in pairs):
        return None
    # "Average revenue" may be of a record, of a month or of a customer.
    is_vague = any(each.name and function != "sum" for function, each in pairs)
    return scored(Summary(tuple(each.metric(function) for function, each in pairs)), *["guessed_field"] * is_vague)


@rules.rule("MEASURES", "QUANTITY FUNCTIONS", "field_after")
def _function_after(scope: Scope, quantity: Quantity, functions: Functions) -> Scored | None:
    return applied(scope, functions, (quantity,))


@rules.rule("MEASURES", "FUNCTIONS of? SET possessive? QUANTITIES", "fields_after_noun")
def _noun_between(scope: Scope, functions: Functions, rows: Selection, quantities: Quantities) -> Scored | None:
    """ "The average open order amount"."""
    found = applied(scope, functions, quantities)
    return found and Scored(over(scope, _summary(found), rows), found.features)


@rules.rule("MEASURES", "FUNCTIONS ADJECTIVE QUANTITIES", "fields_after_noun")
def _adjective_between(scope: Scope, functions: Functions, test: Predicate, quantities: Quantities) -> Scored | None:
    rows = narrowed(scope, Selection(), test)
    return _noun_between(scope, functions, rows, quantities) if rows else None


def _summary(found: Scored) -> Summary:
    assert isinstance(found.value, Summary)
    return found.value


@rules.rule("MEASURES", "QUANTITY")
def _implied(scope: Scope, quantity: Quantity) -> list[Scored]:
    if quantity.is_time:
        return []
    if not quantity.adds_up:
        return [scored(Summary((quantity.metric("avg"),), is_implied=True), "guessed_field", "implied_function")]
    is_implied = not quantity.is_flow
    return [scored(Summary((quantity.metric("sum"),), is_implied=is_implied), *["implied_function"] * is_implied)]


@rules.rule("MEASURES", "how_much QUANTITY", "implied_function")
@rules.rule("MEASURES", "how_much we|is earned|spent inside|on|for QUANTITY", "implied_function")
def _how_much(scope: Scope, quantity: Quantity) -> Summary | None:
    return Summary((quantity.metric("sum"),)) if quantity.adds_up and not quantity.is_time else None


@rules.rule("MEASURES", "count QUANTITY", "implied_function")
def _how_many(scope: Scope, quantity: Quantity) -> Summary | None:
    """ "How many units in stock", but "how many sales" is no sum of money."""
    is_whole = quantity.formula in scope.entity.fields and scope.entity.fields[quantity.formula].type == "integer"
    return _how_much(scope, quantity) if is_whole else None


@rules.rule("FIGURES", "SET QUANTITY", "implied_function")
def _order_total(scope: Scope, rows: Selection, quantity: Quantity) -> Summary | None:
    summary = _how_much(scope, quantity) if rows.singular and (quantity.may_aggregate or quantity.is_flow) else None
    return summary and over(scope, summary, rows)


@rules.rule("FIGURES", "QUANTITY of SET", "implied_function")
def _value_of(scope: Scope, quantity: Quantity, rows: Selection) -> Summary | None:
    return _order_total(scope, replace(rows, singular=True), quantity) if is_set(rows) else None


def usual_measures(scope: Scope, functions: Functions) -> list[Scored]:
    """What "the total of orders" adds up. A sum of prices is only offered."""
    if functions == ("sum",) and any("*" in formula for formula, _ in scope.revenues):
        return [scored(Summary((Quantity(formula, "value").metric("sum"),))) for formula, _ in scope.revenues]
    return [
        scored(
            Summary(tuple(Quantity(spelled(field.name)).metric(each) for each in functions)),
            *(features or ["guessed_field"] * ("sum" in functions and not roles.adds_up(scope.entity, field))),
        )
        for field, features in measured(scope, "amount")
    ]


@rules.rule("FIGURES", "FUNCTION worth of|among SET", "unnamed_field")
@rules.rule("FIGURES", "FUNCTION of|among SET", "unnamed_field")
@rules.rule("FIGURES", "FUNCTION SET", "unnamed_field", "may_mean_count")
def _of_records(scope: Scope, function: str, rows: Selection) -> list[Scored]:
    return _several_of_records(scope, (function,), rows)


@rules.rule("FIGURES", "FUNCTIONS of|among SET", "unnamed_field", "nested")
def _several_of_records(scope: Scope, functions: Functions, rows: Selection) -> list[Scored]:
    return [Scored(over(scope, _summary(each), rows), each.features) for each in usual_measures(scope, functions)]


@rules.rule("FIGURES", "adding SET", "unnamed_field")
def _added_up(scope: Scope, rows: Selection) -> list[Scored]:
    return _of_records(scope, "sum", rows)


@rules.rule("FIGURES", "average SET worth?", "unnamed_field", "nested")
def _average_record(scope: Scope, rows: Selection) -> list[Scored]:
    return _of_records(scope, "avg", rows) if rows.singular else []


@rules.rule("FIGURES", "how_much is? SET is? worth|totalling?", "unnamed_field", "implied_function")
def _how_much_are(scope: Scope, rows: Selection) -> list[Scored]:
    return _of_records(scope, "sum", rows)


@rules.rule("MEASURES", "FUNCTION FIELD worth", "derived_measure", "restated")
def _value_from_lines(scope: Scope, function: str, whole: Attribute) -> list[Summary]:
    """ "Average order value", where only an order's lines have any."""
    held = sales.container(scope.view.shape, scope.entity)
    if held is None or whole.route or whole.reference != held or function not in ("sum", "avg"):
        return []
    noun = scope.view.entity(held.target).noun().replace(" ", "_")
    name, each = (f"average_{noun}", f" / count_distinct({spelled(held.name)})") if function == "avg" else (noun, "")
    return [
        Summary((Named(f"{name}_value", f"sum({formula}){each}"),)) for formula, again in scope.revenues if not again
    ]


@rules.rule("MEASURES", "how_much we? is? sold|spent|earned", "derived_measure")
def _takings_asked(scope: Scope) -> list[Scored]:
    return [
        Scored(Summary((each.metric("sum"),)), features)
        for each, features in revenue(scope)
        if isinstance(each, Quantity)
    ]


@rules.rule("FIGURES", "how_much is|with HOLDER sold|spent|bought|dealing", "derived_measure")
def _takings_of(scope: Scope, holder: Predicate) -> list[Scored]:
    return [Scored(_adjective(scope, holder, _summary(each)), each.features) for each in _takings_asked(scope)]


@rules.rule("FIGURES", "count units? of? VALUE we|is|with? is? sold|dealing", "derived_measure")
def _how_many_sold(scope: Scope, value: Value) -> Summary | None:
    units = units_sold(scope)
    return _adjective(scope, Predicate(value.filter), Summary((units.metric("sum"),))) if units else None


@rules.rule("FIGURES", "count SET")
@rules.rule("FIGURES", "SET tally|counts")
def counted(scope: Scope, rows: Selection) -> Summary | None:
    return over(scope, Summary((COUNT,)), rows)


@rules.rule("FIGURES", "total SET")
def _total_as_count(scope: Scope, rows: Selection) -> Scored:
    return scored(counted(scope, rows), *doubts_of_count(scope))


@rules.rule("MEASURES", "count distinct KEY bare_values?")
@rules.rule("MEASURES", "distinct KEY tally")
def _distinct_count(scope: Scope, key: Key) -> Summary | None:
    if key.attribute is None or len(key.formulas) > 1:
        return None
    formula = key.formulas[0] if key.unit else spelled(key.formulas[0])
    return Summary((Quantity(formula).metric("count_distinct"),))


@rules.rule("MEASURES", "count KEY", "implied_function")
def _count_of_values(scope: Scope, key: Key) -> Summary | None:
    """ "How many countries". Where the word is an entity's, its records are counted instead."""
    is_plain = key.attribute and key.attribute.field.is_text and key.plural and not key.onward
    return _distinct_count(scope, key) if is_plain else None


@rules.rule("MEASURES", "MEASURES comma? and|comma|with MEASURES", settles="extreme")
@rules.rule("FIGURES", "MEASURES comma? and|comma FIGURES", "nested")
def both(scope: Scope, one: Summary, other: Summary) -> Summary | None:
    """Only figures over the same records stand side by side."""
    if one.rows.filters or one.keys or {each.name for each in one.metrics} & {each.name for each in other.metrics}:
        return None
    return replace(other, metrics=one.metrics + other.metrics, is_implied=one.is_implied and other.is_implied)


@rules.rule("FIGURES", "FIGURES comma? and|comma their? MEASURES", "nested")
def _and_measures(scope: Scope, one: Summary, other: Summary) -> Summary | None:
    joined = both(scope, other, one)
    return joined and replace(joined, metrics=one.metrics + other.metrics)


@rules.rule("FIGURES", "tally comma? and|comma FIGURES")
@rules.rule("FIGURES", "FIGURES comma? and|comma|with tally|counts")
def _and_count(scope: Scope, summary: Summary) -> Summary | None:
    return _and_measures(scope, summary, Summary((COUNT,)))


@rules.rule("FIGURES", "FIGURES comma? and|comma count ENTITY", "field_named")
@rules.rule("FIGURES", "FIGURES comma? and|comma ENTITY tally|counts", "field_named")
def _and_number_of(scope: Scope, summary: Summary, _: Selection) -> Summary | None:
    return _and_count(scope, summary)


@rules.rule("FIGURES", "MEASURES")
@rules.rule("FIGURES", "FIGURES we earned|with")
@rules.rule("FIGURES", "FIGURES ever")
def _same(scope: Scope, summary: Summary) -> Summary:
    return summary


@rules.rule("FIGURES", "FIGURES we? with|is? of|among SET")
def _over_set(scope: Scope, summary: Summary, rows: Selection) -> Summary | None:
    return None if summary.metrics == (COUNT,) else over(scope, summary, rows)


@rules.rule("FIGURES", "FIGURES of|among RECORDS")
def _over_top(scope: Scope, summary: Summary, rows: Selection) -> Summary | None:
    is_top = rows.limit and rows.limit > 1 and rows.sort and not (rows.select or summary.rows.filters)
    return replace(summary, rows=rows) if is_top and not summary.rows.limit else None


@rules.rule("FIGURES", "FIGURES links? PREDICATE", "nested")
def such_figures(scope: Scope, summary: Summary, predicate: Predicate) -> Scored | None:
    if summary.rows.limit or predicate.names:
        return None
    found = such_that(scope, summary.rows, _on_grouped_date(scope, summary, predicate))
    return found and Scored(replace(summary, rows=cast(Selection, found.value)), found.features)


def _on_grouped_date(scope: Scope, summary: Summary, predicate: Predicate) -> Predicate:
    """In "orders shipped per month in 2025", the year is that of shipping too."""
    test, dates = predicate.filter, [key.attribute for key in summary.keys if key.unit and key.attribute]
    if not (predicate.loose and dates and isinstance(test, Condition) and (date := scope.date_at(test.path))):
        return predicate
    return Predicate(replace(test, path=dates[0].path)) if dates[0].route == date.route else predicate


@rules.rule("FIGURES", "ADJECTIVE|TRAIT FIGURES", "nested")
def _adjective(scope: Scope, predicate: Predicate, summary: Summary) -> Summary | None:
    rows = None if summary.rows.limit or predicate.names else narrowed(scope, summary.rows, predicate)
    return replace(summary, rows=rows) if rows else None


@rules.rule("FIGURES", "FIGURES is|with HOLDER with|earned|light_verb")
def _holder_after(scope: Scope, summary: Summary, holder: Predicate) -> Summary | None:
    return _adjective(scope, holder, summary)
