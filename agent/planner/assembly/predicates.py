"""Phrases that say what a record must satisfy. The grammar of comparisons gives them their TEST."""

from dataclasses import replace
from decimal import Decimal
from typing import Any, cast

from agent.lexicon import roles
from agent.lexicon.english import english
from agent.lexicon.tokens import name_words
from agent.planner.assembly.phrases import holding
from agent.planner.assembly.pieces import Column, Test, Thing
from agent.planner.assembly.scales import AGE, on_scale
from agent.planner.assembly.small_words import is_self_reference
from agent.planner.assembly.spans import Leaves
from agent.planner.chart import Features, Grammar, Scored, scored
from agent.planner.filters import any_of, happened, members, negated, opposite, routed, truth
from agent.planner.grammar import idioms
from agent.planner.grammar.comparisons import bound, operands
from agent.planner.grammar.predicates import has, keyed, lacks
from agent.planner.meanings import Attribute, Average, Number, Predicate, Text, Value, When
from agent.planner.scope import Scope
from records.query import Condition, Filter, Group, Operator, conditions_in

rules = Grammar()

_EQUALITIES = ("eq", "ne", "in", "not_in", "exists")


def passing(column: Column, test: Filter, *features: str) -> list[Scored]:
    """Nothing where the types do not fit. A name in parts passes if some part does."""
    if column.template == AGE:
        return _of_formula(column, test, features)
    if column.template or (column.is_implied and any(each.op not in _EQUALITIES for each in conditions_in(test))):
        return []
    if len(column.names) > 1:
        parts = [found for name in column.names for found in passing(replace(column, names=(name,)), test)]
        is_positive = all(each.op not in ("ne", "not_in", "exists") for each in conditions_in(test))
        filters = [cast(Filter, cast(Test, each.value).filter) for each in parts]
        return [scored(Test(column.entity, any_of(*filters)), *features)] if parts and is_positive else []
    if any(isinstance(each, Number) and each.unit == "money" for each in operands(test)):
        is_money = column.field.may_be_money or roles.has_role(column.field, "rate")
        features += ("money, of money" if is_money else "money, of another number",)
    found = bound(column.attribute, _in_years(test) if roles.is_year(column.field) else test)
    return [scored(Test(column.entity, cast(Filter, filter_)), *features) for filter_, _ in found]


def _of_formula(column: Column, test: Filter, features: Features) -> list[Scored]:
    if not (isinstance(test, Condition) and all(isinstance(each, Number) and each.is_whole for each in operands(test))):
        return []
    values = tuple(int(each.value) for each in operands(test))
    value = values if isinstance(test.value, tuple) else values[0]
    return [scored(Test(column.entity, Condition(column.paths()[0], test.op, value)), *features)]


def _in_years(test: Filter) -> Filter:
    if isinstance(test, Group):
        return Group(test.op, tuple(map(_in_years, test.conditions)))
    values = tuple(
        Number(Decimal(each.spelled), each.spelled) if isinstance(each, When) and each.spelled.isdigit() else each
        for each in operands(test)
    )
    return replace(test, value=values if isinstance(test.value, tuple) else values[0])


@rules.rule("link", "is|that|with|of|their|possessive|verb|as|equals|inside|colon link?")
def _link(leaves: Leaves) -> bool:
    return True


@rules.rule("NUMBER", "NUMBER unit", "a unit")
def _in_units(leaves: Leaves, number: Number) -> Number:
    return number


@rules.rule("PATTERN", "MATCH wording? TEXT|WORDS")
def _worded(leaves: Leaves, op: str, text: Text) -> Condition:
    return Condition("", cast(Operator, op), text)


@rules.rule("PATTERN", "with wording TEXT|WORDS")
@rules.rule("PATTERN", "with TEXT|WORDS as wording")
def _with_word(leaves: Leaves, text: Text) -> Condition:
    return Condition("", "contains", text)


@rules.rule("TEST", "unequal NUMBERS")
@rules.rule("TEST", "negation link? PATTERN|AMOUNT|PERIOD")
def _unequal(leaves: Leaves, test: Filter) -> Filter:
    return negated(test)


def _may_hold(leaves: Leaves, column: Column, test: Filter) -> bool:
    """A year is no key, "both 1 and 2" is no list, and text is a number only if some record has it so."""
    numbers = [each for each in operands(test) if isinstance(each, Number)]
    if (column.is_implied and any(each.is_year for each in numbers)) or (
        len(members(test)) > 1 and "both" in leaves.words
    ):
        return False
    held = leaves.sentence.samples.of(column.entity).values.get(column.names[0]) if column.field.is_text else None
    return held is None or all(each.written in held for each in numbers)


@rules.rule("PIECE", "COLUMN link? equals? TRUTH", "column, test")
def _answered(leaves: Leaves, column: Column, answer: str) -> Test | None:
    yes = leaves.yes_of(column)
    return Test(column.entity, yes if answer == "yes" else negated(yes)) if yes else None


@rules.rule("PIECE", "COLUMN link? TEST", "column, test")
def _tested(leaves: Leaves, column: Column, test: Filter) -> list[Scored]:
    kind = type(next(iter(operands(test)))).__name__.lower()
    if kind == "number" and not _may_hold(leaves, column, test):
        return []
    return passing(
        column, test, f"test of a {kind}", *["a text is a number"] * (kind == "number" and column.field.is_text)
    )


@rules.rule("PIECE", "COLUMN link? with wording? TEXT|WORDS inside ones|it", "text in column")
def _has_in_it(leaves: Leaves, column: Column, *given: Any) -> list[Scored]:
    return passing(column, Condition("", "contains", given[-1]))


@rules.rule("PIECE", "with PERIOD|NUMBERS|DATE as their? COLUMN", "value, column")
def _as_its(leaves: Leaves, test: Filter | When, column: Column) -> list[Scored]:
    return passing(column, Condition("", "eq", test) if isinstance(test, When) else test)


@rules.rule("PIECE", "COLUMN TEXT", "column, text")
def _is_text(leaves: Leaves, column: Column, text: Text) -> list[Scored]:
    return passing(column, Condition("", "eq", text)) if text.exact else []


@rules.rule("PIECE", "COLUMN with TEXT", "column has text")
def _has_text(leaves: Leaves, column: Column, text: Text) -> list[Scored]:
    return passing(column, Condition("", "contains", text))


@rules.rule("PIECE", "wording TEXT|WORDS inside their? COLUMN", "text in column")
@rules.rule("PIECE", "TEXT inside their? COLUMN", "text in column")
@rules.rule("PIECE", "WORDS inside their COLUMN", "text in column")
@rules.rule("PIECE", "MATCH wording? TEXT|WORDS inside their? COLUMN", "text in column")
def _text_in(leaves: Leaves, *given: Any) -> list[Scored]:
    *op, text, column = given
    return passing(column, Condition("", op[0] if op else "contains", text))


@rules.rule("PIECE", "AMOUNT|NUMBERS of|as|on|inside? their? COLUMN", "amount, column")
def _amount_of(leaves: Leaves, test: Filter, column: Column) -> list[Scored]:
    if column.is_implied or not _may_hold(leaves, column, test):
        return []
    return (
        passing(column, test, *["exactly so many"] * (isinstance(test, Condition) and test.op == "eq"))
        if column.field.is_number
        else []
    )


@rules.rule("PIECE", "NUMBER COLUMN BOUND", "amount, column")
def _so_much_or_more(leaves: Leaves, number: Number, column: Column, op: str) -> list[Scored]:
    return _amount_of(leaves, Condition("", cast(Operator, op), number), column)


@rules.rule("PIECE", "COLUMN link? AMOUNT|NUMBERS COLUMN", "column, amount, its unit")
def _with_unit(leaves: Leaves, column: Column, test: Filter, unit: Column) -> list[Scored]:
    return passing(column, test) if (column.entity, column.names) == (unit.entity, unit.names) else []


@rules.rule("PIECE", "ORDINAL COLUMN", "ordinal, column")
def _ordinal(leaves: Leaves, place: str, column: Column) -> list[Scored]:
    return passing(column, Condition("", "eq", Number(Decimal(place), place))) if column.field.is_number else []


@rules.rule("PIECE", "COMPARISON COLUMN of? NUMBER|DATE", "comparison, column, number")
@rules.rule("PIECE", "MORE COLUMN than NUMBER|DATE", "comparison, column, number")
def _around(leaves: Leaves, op: str, column: Column, operand: Number | When) -> list[Scored]:
    return passing(column, Condition("", cast(Operator, op), operand))


@rules.rule("PIECE", "SEQUENCE COLUMN of? NUMBER|DATE", "comparison, column, number")
def _before_year(leaves: Leaves, op: str, column: Column, operand: Number | When) -> list[Scored]:
    """ "By grade 5" is no deadline."""
    return _around(leaves, op, column, operand) if holding(column) == "time" else []


@rules.rule("PIECE", "COLUMN link? SEQUENCE NUMBER", "column, sequence, number")
def _year_before(leaves: Leaves, column: Column, op: str, number: Number) -> list[Scored]:
    """An age that is "older than 18" is no earlier one."""
    return _after_number(leaves, column, op, number) if number.is_year or holding(column) == "time" else []


@rules.rule("PIECE", "between COLUMN NUMBER and NUMBER", "comparison, column, number")
def _between(leaves: Leaves, column: Column, low: Number, high: Number) -> list[Scored]:
    return passing(column, Condition("", "between", (low, high))) if low.value < high.value else []


@rules.rule("PIECE", "COLUMN link? AGE NUMBER", "column, comparative, number")
def _of_age(leaves: Leaves, column: Column, op: str, number: Number) -> list[Scored]:
    return _after_number(leaves, column, op, number) if roles.on_scale([column.field], "age") else []


@rules.rule("PIECE", "COLUMN link? COMPARATIVE|MORE NUMBER", "column, comparative, number")
def _after_number(leaves: Leaves, column: Column, meaning: str, number: Number) -> list[Scored]:
    return _around(leaves, meaning.split()[-1], column, number) if column.field.is_number else []


@rules.rule("PIECE", "VALUE", "value alone")
def _value(leaves: Leaves, value: Test) -> Test:
    return value


@rules.rule("PIECE", "VALUE ones? aside", "value, left out")
def _left_out(leaves: Leaves, value: Test) -> Test:
    return Test(value.entity, negated(cast(Filter, value.filter)))


@rules.rule("PIECE", "leaving VALUE", "value with its way")
def _from_place(leaves: Leaves, value: Test, way: str = "from") -> Test | None:
    words = {word for each in conditions_in(value.filter) for word in name_words(each.path)}
    return None if words.isdisjoint(english().wordy.signs[way]) else value


@rules.rule("PIECE", "reaching VALUE", "value with its way")
def _to_place(leaves: Leaves, value: Test) -> Test | None:
    return _from_place(leaves, value, "to")


@rules.rule("PIECE", "negation link? VALUE", "not yet in a state")
def _before_state(leaves: Leaves, value: Test) -> Test | None:
    """A delivered order is not one that "hasn't shipped"."""
    test = value.filter
    if not (isinstance(test, Condition) and test.path in value.entity.fields):
        return None
    before = opposite(Value(Attribute("", test.path, value.entity), test, "listed"))
    return (
        Test(value.entity, before, is_denial=True)
        if value.entity.fields[test.path].values and before != negated(test)
        else None
    )


@rules.rule("PIECE", "COLUMN link|called? either|at? VALUE", "column, value")
@rules.rule("PIECE", "COLUMN link? about VALUE", "column, value")
def _column_value(leaves: Leaves, column: Column, value: Test) -> Scored | None:
    """The column is the value's own, or the reference to the value's record."""
    paths, reference = {each.path for each in conditions_in(value.filter)}, column.reference
    if column.entity is value.entity and not paths.isdisjoint(column.names):
        return scored(value, "value with its column")
    if not (reference and reference.target == value.entity.name and isinstance(value.filter, Condition | Group)):
        return None
    is_key = isinstance(value.filter, Condition) and paths == {reference.to}
    held = replace(value.filter, path=reference.field) if isinstance(value.filter, Condition) and is_key else None
    return scored(Test(column.entity, held or routed(value.filter, f"{reference.name}.")), "value with its reference")


@rules.rule("PIECE", "VALUE as|is? their? COLUMN", "value, column")
def _value_column(leaves: Leaves, value: Test, column: Column) -> Scored | None:
    """In "who does Ann report to", she is not the one reported to."""
    return None if is_self_reference(column) else _column_value(leaves, column, value)


@rules.rule("PIECE", "COLUMN link? unequal link? VALUE", "column, not, value")
def _column_not_value(leaves: Leaves, column: Column, value: Test) -> Scored | None:
    return _column_value(leaves, column, replace(value, filter=negated(cast(Filter, value.filter))))


@rules.rule("PIECE", "THING number? NUMBERS", "noun, number")
def _numbered(leaves: Leaves, thing: Thing, numbers: Filter) -> list[Test]:
    return [Test(thing.entity, each) for each in keyed(thing.entity, "", numbers)]


@rules.rule("PIECE", "COLUMN", "a flag")
def _flag(leaves: Leaves, column: Column) -> Scored | None:
    field, attribute = column.field, column.attribute
    if field.type == "boolean" and not field.is_list:
        return scored(Test(column.entity, truth(attribute, holds=True)), "a flag that is yes or no")
    if yes := leaves.yes_of(column):
        return scored(Test(column.entity, yes), "a flag that is yes or no")
    is_event = (
        not column.plural
        and field.is_dated
        and not (field.automatic or column.template or field in roles.main_dates(column.entity))
    )
    return scored(Test(column.entity, happened(attribute)), "a flag that is a date") if is_event else None


@rules.rule("PIECE", "COLUMN link? passed", "past its date")
@rules.rule("PIECE", "past their? COLUMN", "past its date")
def _past(leaves: Leaves, column: Column) -> list[Scored]:
    return passing(column, Condition("", "lt", When("today")))


@rules.rule("PIECE", "with COLUMN", "has column")
def _has(leaves: Leaves, column: Column) -> Test | None:
    return (
        None
        if column.template
        else Test(column.entity, has(Scope(leaves.view, column.entity), column.attribute).filter)
    )


@rules.rule("PIECE", "without COLUMN", "lacks column")
@rules.rule("PIECE", "negation link? with|given us? article? COLUMN", "lacks column", "does not have")
def _lacks(leaves: Leaves, column: Column) -> Test | None:
    is_of_named = column.entity in leaves.named or not leaves.named
    if column.template or not is_of_named or column.field in roles.key_fields(column.entity):
        return None
    return Test(column.entity, lacks(Scope(leaves.view, column.entity), column.attribute).filter, is_denial=True)


def _floating(leaves: Leaves, scale: str, test: Filter) -> list[Scored]:
    return [each for column, features in on_scale(leaves, scale) for each in passing(column, test, *features)]


def _carried(leaves: Leaves, test: Filter) -> list[Scored]:
    """Of a column that is named elsewhere in the question."""
    columns = (column for column in leaves.plain_columns if _may_hold(leaves, column, test))
    return [each for column in columns for each in passing(column, test, "of a column said elsewhere")]


@rules.rule("PIECE", "PERIOD", "period alone")
def _period(leaves: Leaves, test: Filter) -> list[Scored]:
    return [*_floating(leaves, "time", test), *(each for each in _carried(leaves, test))]


@rules.rule("PIECE", "AMOUNT", "amount alone")
def _amount(leaves: Leaves, test: Filter) -> list[Scored]:
    if any(isinstance(each, Average) for each in operands(test)):
        return _floating(leaves, "amount", test)
    ages = [scored(value, *features, "an age") for value, features in _aged(leaves, test)]
    return [*_floating(leaves, "amount", test), *_carried(leaves, test), *ages]


@rules.rule("PIECE", "NUMBER", "number alone")
def _number(leaves: Leaves, number: Number) -> list[Scored]:
    return _carried(leaves, Condition("", "eq", number))


@rules.rule("PIECE", "AMOUNT|NUMBERS years_old", "aged")
@rules.rule("PIECE", "aged is? AMOUNT|NUMBERS", "aged")
def _aged(leaves: Leaves, test: Filter) -> list[Scored]:
    found = ((column, features) for column, features in on_scale(leaves, "age") if "scale:fits" in features)
    return [each for column, features in found for each in passing(column, test, *features)]


@rules.rule("PIECE", "inside AGES", "aged")
def _in_their(leaves: Leaves, ends: tuple[Number, Number]) -> list[Scored]:
    return _aged(leaves, Condition("", "between", ends))


@rules.rule("PIECE", "AGE NUMBER", "aged")
def _older(leaves: Leaves, op: str, number: Number) -> list[Scored]:
    return _aged(leaves, Condition("", cast(Operator, op), number))


@rules.rule("PIECE", "COMPARATIVE NUMBER COLUMN", "comparative, its unit")
def _comparative_in(leaves: Leaves, meaning: str, number: Number, unit: Column) -> list[Scored]:
    return _after_number(leaves, unit, meaning, number)


@rules.rule("PIECE", "COMPARATIVE NUMBER", "comparative")
def _comparative(leaves: Leaves, meaning: str, number: Number) -> list[Scored]:
    scale, op = meaning.split()
    return _floating(leaves, scale, Condition("", cast(Operator, op), number))


@rules.rule("PIECE", "MEASURING AMOUNT|NUMBERS", "comparative")
def _measuring_so_much(leaves: Leaves, scale: str, test: Filter) -> list[Scored]:
    return _floating(leaves, scale, test)


@rules.rule("PIECE", "PATTERN", "pattern alone")
def _pattern(leaves: Leaves, test: Filter) -> list[Scored]:
    titles = [Column(each, each.title_fields) for each in leaves.named if each.title_fields]
    return [*(each for title in titles for each in passing(title, test)), *_carried(leaves, test)]


def _idiom(leaves: Leaves, meaning: Any) -> list[Scored]:
    return [
        Scored(Test(scope.entity, predicate.filter), features)
        for scope in leaves.scopes
        for predicate, features in meaning(scope)
        if isinstance(predicate, Predicate)
    ]


@rules.rule("PIECE", "my|mine", "idiom")
def _mine(leaves: Leaves) -> list[Scored]:
    return _idiom(leaves, idioms.mine)


@rules.rule("PIECE", "overdue", "idiom")
def _overdue(leaves: Leaves) -> list[Scored]:
    return _idiom(leaves, idioms.overdue)


@rules.rule("PIECE", "upcoming", "idiom")
def _upcoming(leaves: Leaves) -> list[Scored]:
    return _idiom(leaves, idioms.upcoming)
