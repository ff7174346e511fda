"""Figures for each group, and tests of the groups."""

from dataclasses import replace

from agent.lexicon import roles
from agent.planner.chart import Grammar, Scored, scored
from agent.planner.figures import COUNT, Key, Quantity, Summary, is_additive, queries_of
from agent.planner.filters import happened
from agent.planner.grammar.comparisons import operands
from agent.planner.grammar.measures import counted, is_set, over, such_figures, units_sold
from agent.planner.grammar.sets import SortKey, sorted_by
from agent.planner.meanings import Attribute, Number, Predicate, Selection, spelled
from agent.planner.scope import Scope
from records.query import Condition, Filter, Named, Query, Restricted, all_of

rules = Grammar()

Keys = tuple[Key, ...]

MOST_KEYS = 3


@rules.rule("KEY", "FIELD", settles="hop")
def _field(scope: Scope, attribute: Attribute) -> Scored | None:
    """The nearest field of that name, so "country" is the order's own before it is its customer's."""
    field = attribute.field
    if field.is_json or field.type == "text" or (field.automatic and not field.is_dated):
        return None
    if not (attribute.is_noun or attribute.reference or field.type == "boolean"):
        return None
    key = Key(attribute, "day" if field.type == "datetime" else "", attribute.plural)
    # "Sent by email" asks for no groups.
    return scored(
        key, *["key_step"] * attribute.route.count("."), *["guessed_field"] * roles.has_role(field, "contact")
    )


@rules.rule("KEY", "BUCKET")
def _bucket(scope: Scope, unit: str) -> Scored:
    """A field called year comes before the year in which a record was saved."""
    is_undated = all(each.field.automatic for each in scope.main_dates())
    return scored(Key(None, unit), *["unnamed_field"] * is_undated)


@rules.rule("KEY", "BUCKETS")
def _buckets(scope: Scope, unit: str) -> Key:
    return Key(None, unit, plural=True)


@rules.rule("KEY", "FIELD BUCKET", settles="hop")
def _bucket_after(scope: Scope, attribute: Attribute, unit: str) -> Scored | None:
    return (
        scored(Key(attribute, unit), *["key_step"] * attribute.route.count(".")) if attribute.field.is_dated else None
    )


@rules.rule("KEY", "BUCKET of? FIELD", "field_named", settles="hop")
def _bucket_of(scope: Scope, unit: str, attribute: Attribute) -> Scored | None:
    return _bucket_after(scope, attribute, unit)


@rules.rule("KEY", "ENTITY BUCKET", "repeated_noun")
def _own_bucket(scope: Scope, _: Selection, unit: str) -> Key:
    return Key(None, unit)


@rules.rule("KEYS", "their? KEY")
def _key(scope: Scope, key: Key) -> Keys:
    return (key,)


@rules.rule("KEYS", "KEYS comma? and|comma|then KEY")
def _keys(scope: Scope, earlier: Keys, key: Key) -> Keys | None:
    return (*earlier, key)


@rules.rule("BY", "by KEYS")
@rules.rule("PER", "per KEYS")
def _same(scope: Scope, keys: Keys) -> Keys:
    return tuple(replace(key, plural=False) for key in keys)


@rules.rule("PER", "PERIODIC")
def _periodic(scope: Scope, unit: str) -> Keys:
    return (Key(None, unit),)


@rules.rule("PER", "over_time")
def _over_time(scope: Scope) -> Keys:
    return (Key(None, "month"),)


@rules.rule("FIGURES", "FIGURES comma? and|then|is? BY|PER with?")
def grouped(scope: Scope, summary: Summary, keys: Keys) -> Scored | None:
    every = tuple(dict.fromkeys(summary.keys + keys))
    if len(every) > MOST_KEYS or len(every) < len(summary.keys + keys):
        return None
    # "Tickets closed per week" is by the day of closing, and here there is none.
    is_doubtful = summary.rows.verbal and any(key.attribute is None for key in keys)
    return scored(replace(summary, keys=every), *["loose_after_verb"] * is_doubtful)


@rules.rule("FIGURES", "FIGURES over_time", "field_named")
@rules.rule("FIGURES", "trend_of FIGURES")
def _trend(scope: Scope, summary: Summary) -> Scored | Summary | None:
    return summary if any(key.unit for key in summary.keys) else grouped(scope, summary, _over_time(scope))


@rules.rule("FIGURES", "PER comma? asking? FIGURES", "nested")
@rules.rule("FIGURES", "BY comma asking? FIGURES", "nested")
def _keys_first(scope: Scope, keys: Keys, summary: Summary) -> Scored | None:
    return grouped(scope, summary, keys)


@rules.rule("FIGURES", "total PERIODIC FIGURES")
def _total_monthly(scope: Scope, unit: str, summary: Summary) -> Scored | None:
    return grouped(scope, summary, _periodic(scope, unit)) if is_additive(summary.metrics[0]) else None


@rules.rule("FIGURES", "SET comma? PER", "implied_count")
@rules.rule("FIGURES", "group|split SET down? BY|PER")
def _count_per(scope: Scope, rows: Selection, keys: Keys) -> Scored | None:
    summary = counted(scope, rows)
    return grouped(scope, summary, keys) if summary else None


@rules.rule("FIGURES", "group|split FIGURES down? BY|PER")
def _split(scope: Scope, summary: Summary, keys: Keys) -> Scored | None:
    return grouped(scope, summary, keys)


@rules.rule("FIGURES", "PER SET", "implied_count", "keys_before_noun")
def _monthly_records(scope: Scope, keys: Keys, rows: Selection) -> Scored | None:
    return _count_per(scope, rows, keys) if all(key.unit for key in keys) else None


@rules.rule("FIGURES", "SET comma? BY", "implied_count")
def _count_by(scope: Scope, rows: Selection, keys: Keys) -> Scored | None:
    """ "Orders by status" are counted, where "orders by total" are sorted."""
    first = keys[0].attribute
    is_name = first and not first.reference and first.field in roles.identifying_fields(first.entity)
    if first and keys[0].unit in ("", "day") and (keys[0].is_ordinal or is_name):
        return None
    return _count_per(scope, rows, keys)


@rules.rule("REQUEST", "listing SET by SORT_KEYS", "implied_count")
def _list_by(scope: Scope, rows: Selection, keys: tuple[SortKey, ...]) -> Query | None:
    """The rival of the count, where the user said "list"."""
    ordered = sorted_by(scope, rows, keys) if is_set(rows) else None
    return Query(scope.entity.name, all_of(*ordered.filters), sort=ordered.sort) if ordered else None


@rules.rule("FIGURES", "SET? KEY spread", "implied_count")
def _spread(scope: Scope, rows: Selection | None, key: Key) -> Scored | None:
    return _count_by(scope, rows or Selection(), (key,))


@rules.rule("FIGURES", "KEY spread of SET", "implied_count")
@rules.rule("FIGURES", "split KEY of SET", "implied_count")
def _spread_of(scope: Scope, key: Key, rows: Selection) -> Scored | None:
    return _spread(scope, rows, key)


@rules.rule("FIGURES", "FIGURES|SET we|is? EVENT BY|PER", "verb_dated")
def _by_event(scope: Scope, given: Summary | Selection, event: Attribute, keys: Keys) -> Scored | None:
    """ "Orders shipped per month" go by the day of shipping."""
    summary = given if isinstance(given, Summary) else counted(scope, given)
    if summary is None or not event.field.is_dated or all(key.attribute for key in keys):
        return None
    if not (event.field.required or event.field in roles.main_dates(event.entity)):
        summary = over(scope, summary, Selection((happened(event),)))
    return (
        grouped(scope, summary, tuple(k if k.attribute else replace(k, attribute=event) for k in keys))
        if summary
        else None
    )


@rules.rule("FIGURES", "FIGURES|SET we|is? creation|light_verb|placed|earned BY|PER", "implied_count")
@rules.rule("FIGURES", "new SET BY|PER", "implied_count")
def _by_creation(scope: Scope, given: Summary | Selection, keys: Keys) -> Scored | None:
    summary = given if isinstance(given, Summary) else counted(scope, given)
    return grouped(scope, summary, keys) if summary else None


@rules.rule("FIGURES", "FIGURES PER light_verb|placed|earned|sold|spent")
def _each_did(scope: Scope, summary: Summary, keys: Keys) -> Scored | None:
    """ "How many orders did each customer place"."""
    return grouped(scope, summary, keys)


@rules.rule("FIGURES", "how_much is|with? PER sold|spent|earned|bought", "derived_measure")
def _each_spent(scope: Scope, keys: Keys) -> list[Scored]:
    return [
        scored(Summary((Quantity(formula, "revenue").metric("sum"),), keys=keys), *["restated"] * restates)
        for formula, restates in scope.revenues
    ]


@rules.rule("FIGURES", "FIGURES per ENTITY")
def _per_record(scope: Scope, summary: Summary, _: Selection) -> Summary | None:
    """ "Average freight per order" is the average and no more."""
    return summary if all(str(each.expression).startswith("avg(") for each in summary.metrics) else None


@rules.rule("with_empty", "including empty ones|groups|KEY?")
@rules.rule("with_empty", "including ones|groups|KEY that? with? without|empty ENTITY|QUANTITY")
@rules.rule("with_empty", "including ones|groups|KEY that? with blank|empty")
def _with_empty(scope: Scope, *_: object) -> bool:
    return True


@rules.rule("FIGURES", "FIGURES comma? with_empty", "field_named", "spelled_out")
def _including_empty(scope: Scope, summary: Summary) -> Summary | None:
    return replace(summary, include_empty=True) if summary.keys else None


@rules.rule("HAVING", "MEASURES is|of? AMOUNT")
def having(scope: Scope, measure: Summary, test: Filter) -> Scored | None:
    if len(measure.metrics) > 1 or any(isinstance(each, Number) and each.unit == "percent" for each in operands(test)):
        return None
    # "Customers with freight over 500" may be about any one order.
    return scored(replace(measure, having=test), *["guessed_field"] * measure.is_implied)


@rules.rule("HAVING", "AMOUNT inside|of? MEASURES", "field_after")
def _having_before(scope: Scope, test: Filter, measure: Summary) -> Scored | None:
    return having(scope, measure, test)


@rules.rule("HAVING", "AMOUNT count? SET", "field_after")
def _having_count(scope: Scope, test: Filter, rows: Selection) -> Scored | None:
    summary = counted(scope, rows)
    return having(scope, summary, test) if summary else None


@rules.rule("HAVING", "tally is|of? AMOUNT")
def _having_tally(scope: Scope, test: Filter) -> Scored | None:
    return having(scope, Summary((COUNT,)), test)


@rules.rule("HAVING", "sold|bought AMOUNT", "derived_measure")
def _having_sold(scope: Scope, test: Filter) -> list[Scored]:
    """In money or in units, unless the amount says which."""
    by_money, units = _having_spent(scope, test), units_sold(scope)
    if units is None or any(isinstance(each, Number) and each.unit for each in operands(test)):
        return by_money
    return [*by_money, Scored(Summary((units.metric("sum"),), having=test), by_money[0].features if by_money else ())]


@rules.rule("HAVING", "sold|bought AMOUNT QUANTITY", "field_named")
def _having_sold_units(scope: Scope, test: Filter, quantity: Quantity) -> Summary | None:
    return Summary((quantity.metric("sum"),), having=test) if quantity.is_flow else None


@rules.rule("HAVING", "spent|earned AMOUNT", "derived_measure")
def _having_spent(scope: Scope, test: Filter) -> list[Scored]:
    return [
        scored(Summary((Quantity(formula, "revenue").metric("sum"),), having=test), *["restated"] * restates)
        for formula, restates in scope.revenues
    ]


@rules.rule("FIGURES", "FIGURES links? ones? links? HAVING", "field_named")
def _such_groups(scope: Scope, summary: Summary, test: Summary) -> Summary | None:
    if not summary.keys or summary.having or test.rows.filters:
        return None
    return replace(summary, metrics=tuple(dict.fromkeys(test.metrics + summary.metrics)), having=test.having)


@rules.rule("FIGURES", "FIGURES links? ones? AMOUNT", "unnamed_field", "nested")
def _groups_over(scope: Scope, summary: Summary, test: Filter) -> Scored | None:
    """The rival of a test of each record: "revenue by customer over 1000"."""
    return having(scope, replace(summary, is_implied=False), test) if summary.keys and not summary.having else None


@rules.rule("REQUEST", "asking|compute|inside? FIGURES")
def _figures(scope: Scope, summary: Summary) -> list[Scored]:
    if summary.metrics == (COUNT,) and not (summary.keys or summary.rows.limit):
        return []
    is_guess = summary.is_implied and not summary.keys
    return [scored(query, *["bare_field"] * is_guess) for query in queries_of(scope, summary)]


@rules.rule("AVERAGED", "average FIGURES|SET PER")
def _averaged_per(scope: Scope, given: Summary | Selection, keys: Keys) -> Scored | None:
    summary = given if isinstance(given, Summary) else counted(scope, given)
    is_count_of_one = isinstance(given, Selection) and given.singular
    return grouped(scope, summary, keys) if summary and not is_count_of_one else None


@rules.rule("AVERAGED", "average PER FIGURES|SET")
def _averaged_monthly(scope: Scope, keys: Keys, given: Summary | Selection) -> Scored | None:
    return _averaged_per(scope, given, keys)


@rules.rule("AVERAGED", "average FIGURES|SET BY", "guessed_field")
def _averaged_by(scope: Scope, given: Summary | Selection, keys: Keys) -> Scored | None:
    """ "Average revenue by region" may be one figure, or one for each."""
    return _averaged_per(scope, given, keys)


@rules.rule("AVERAGED", "AVERAGED links? PREDICATE", "nested")
def _such_average(scope: Scope, summary: Summary, predicate: Predicate) -> Scored | None:
    return such_figures(scope, summary, predicate)


@rules.rule("REQUEST", "asking|compute? AVERAGED", "average_of_groups")
def _average_of_groups(scope: Scope, summary: Summary) -> list[Query]:
    """ "Average orders per month" is one figure. "Average freight per month" is one for each, and is not read here."""
    if len(summary.metrics) > 1 or len(summary.keys) != 1 or summary.is_implied or summary.having:
        return []
    [metric], [key] = summary.metrics, summary.keys
    noun = scope.entity.noun(2).replace(" ", "_") if metric == COUNT else metric.name
    name = f"average_{noun.removeprefix('sum_')}_per_{key.unit or (key.attribute and key.attribute.noun_for_one)}"
    return [
        Query(groups.entity, source=groups, metrics=(Named(name, f"avg({spelled(metric.name)})"),))
        for each in queries_of(scope, replace(summary, include_empty=True))
        for groups in [replace(each, sort=(), having=Condition(each.group_by[0], "exists", True))]
        if is_additive(metric)
    ]


@rules.rule("REQUEST", "asking? percentage_of SET links PREDICATE")
def _percentage(scope: Scope, rows: Selection, predicate: Predicate) -> Query | None:
    if not is_set(rows) or predicate.filter is None:
        return None
    part = Named("matching", Restricted("count()", predicate.filter))
    metrics = (Named("percentage", "round(100 * matching / count, 1)"), part, COUNT)
    return Query(scope.entity.name, all_of(*rows.filters), metrics=metrics)


@rules.rule("REQUEST", "asking? FIELDS by|per ENTITY", "fields_after_noun")
def _by_record(scope: Scope, attributes: tuple[Attribute, ...], noun: Selection) -> Query | None:
    """ "Stock by product": each record is its own group."""
    if not (noun.singular and scope.entity.title_fields) or any(each.route or each.reference for each in attributes):
        return None
    return Query(
        scope.entity.name, select=tuple(dict.fromkeys((*scope.entity.title_fields, *(a.path for a in attributes))))
    )
