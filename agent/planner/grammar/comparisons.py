"""Tests of a value. Each is a filter with no path and typed operands, until `bound` gives it a field."""

from dataclasses import replace
from typing import Any, cast

from agent.lexicon import roles
from agent.planner.chart import Grammar, Scored, scored
from agent.planner.figures import Quantity
from agent.planner.filters import any_of, members, negated, one_of
from agent.planner.meanings import Attribute, Average, Duration, Number, Text, When, spelled
from agent.planner.scope import Scope
from records.periods import period
from records.query import Condition, Filter, Group, Operator, Query, conditions_in

rules = Grammar()

_REVERSED: dict[str, Operator] = {"gt": "lt", "gte": "lte", "lt": "gt", "lte": "gte", "eq": "eq"}


def operands(test: Filter) -> list[Any]:
    values = (each.value for each in conditions_in(test))
    return [operand for value in values for operand in (value if isinstance(value, tuple) else (value,))]


def bound(attribute: Attribute, test: Filter) -> list[Scored]:
    """The test as a filter on the field: none if their types differ, two if 10% may be stored as 10 or as 0.1."""
    in_percent = any(isinstance(each, Number) and each.unit == "percent" for each in operands(test))
    fractions = (False, True) if in_percent and not roles.has_role(attribute.field, "percent") else (False,)
    return [scored(filter_) for each in fractions if (filter_ := _bound(attribute, test, fraction=each))]


def _bound(attribute: Attribute, test: Filter, *, fraction: bool) -> Filter | None:
    if isinstance(test, Group):
        parts = [part for each in test.conditions if (part := _bound(attribute, each, fraction=fraction))]
        return Group(test.op, tuple(parts)) if len(parts) == len(test.conditions) else None
    if test.op == "exists":
        return replace(test, path=attribute.path)
    values = [_operand(attribute, test.op, each, fraction=fraction) for each in operands(test)]
    if None in values:
        return None
    return Condition(attribute.path, test.op, tuple(values) if isinstance(test.value, tuple) else values[0])


def _operand(attribute: Attribute, op: str, operand: object, *, fraction: bool) -> Any:
    field, is_equality = attribute.field, op in ("eq", "ne", "in", "not_in")
    match operand:
        case _ if attribute.reference and attribute.reference.to == "uuid":
            return None
        case bool() if field.type == "boolean" and not field.is_list:
            return operand
        case Number() if field.is_number:
            return operand.value / 100 if fraction and operand.unit == "percent" else operand.value
        case Number() if field.is_text and is_equality and not operand.unit and not field.values:
            return operand.written
        case Average() if field in roles.measures(attribute.entity):
            return Query(attribute.entity.name, metrics=(Quantity(spelled(field.name)).metric("avg"),))
        case When() if field.is_dated:
            ahead = operand.ahead if roles.has_role(field, "future") else ""
            return ahead or (operand.soon if field.name in operand.soon_for else operand.spelled)
        case Text() if field.is_text and not (is_equality and field.values):
            return operand.text
        case Text() if field.is_list and field.type == "string" and op in ("eq", "ne", "contains") and not field.values:
            return operand.text
    return None


def _test(op: str, value: Any) -> Condition:
    return Condition("", cast(Operator, op), value)


@rules.rule("NUMBER", "NUMBER currency")
@rules.rule("NUMBER", "currency NUMBER")
def _money(scope: Scope, number: Number) -> Number | None:
    return None if number.unit else replace(number, unit="money")


@rules.rule("NUMBER", "NUMBER percent")
def _percent(scope: Scope, number: Number) -> Number | None:
    return None if number.unit else replace(number, unit="percent")


@rules.rule("NUMBERS", "number? NUMBER")
def _number(scope: Scope, number: Number) -> Condition:
    return _test("eq", number)


@rules.rule("NUMBERS", "NUMBERS comma? and|or|comma number? NUMBER")
def _numbers(scope: Scope, earlier: Condition, number: Number) -> Condition:
    return one_of("", (*members(earlier), number))


@rules.rule("AMOUNT", "COMPARISON NUMBER")
def _compared(scope: Scope, op: str, number: Number) -> Condition:
    return _test(op, number)


@rules.rule("AMOUNT", "COMPARISON average")
def _compared_with_average(scope: Scope, op: str) -> Condition | None:
    return None if op == "eq" else _test(op, Average())


@rules.rule("TEST", "from NUMBER", "field_named")
def _from(scope: Scope, number: Number) -> Condition:
    return _test("gte", number)


@rules.rule("AMOUNT", "NUMBER BOUND")
@rules.rule("PERIOD", "during? DATE BOUND")
def _bounded(scope: Scope, operand: Number | When, op: str) -> Condition:
    return _test(op, operand)


@rules.rule("AMOUNT", "NUMBER CAP")
def _capped(scope: Scope, number: Number, op: str) -> Condition | None:
    return _test(op, number) if number.unit else None


@rules.rule("AMOUNT", "between NUMBER and|through NUMBER")
@rules.rule("AMOUNT", "from? NUMBER through NUMBER")
def _between(scope: Scope, low: Number, high: Number) -> Condition | None:
    return _test("between", (low, high) if low.value <= high.value else (high, low))


@rules.rule("AMOUNT", "between|from? currency? RANGE currency?")
def _range(scope: Scope, ends: tuple[Number, Number]) -> Condition | None:
    return _test("between", ends) if ends[0].value < ends[1].value else None


@rules.rule("DATE", "NEIGHBOUR UNIT")
def _neighbour(scope: Scope, which: str, unit: str) -> When:
    return When(f"{which} {unit}")


@rules.rule("DATE", "NEIGHBOUR DURATION")
def _window(scope: Scope, which: str, length: Duration) -> When | None:
    return None if which == "this" else When(f"{which} {length}")


@rules.rule("DATE", "rolling UNIT", "rolling_period")
def _rolling(scope: Scope, unit: str) -> When:
    return When(f"last {Duration(7, 'day') if unit == 'week' else Duration(1, unit)}")


@rules.rule("DATE", "DURATION ago")
def _ago(scope: Scope, length: Duration) -> When:
    return When(f"{length} ago")


@rules.rule("DATE", "inside DURATION")
@rules.rule("DATE", "DURATION hence")
def _hence(scope: Scope, length: Duration) -> When:
    return When(f"in {length}")


@rules.rule("PERIOD", "within DURATION")
def _within(scope: Scope, length: Duration) -> Condition:
    return _test("eq", When(f"last {length}", f"next {length}"))


@rules.rule("PERIOD", "during? TO_DATE")
def _to_date(scope: Scope, unit: str) -> Condition:
    return _test("between", (When(f"this {unit}"), When("today")))


@rules.rule("PERIOD", "during? rest_of DATE|UNIT")
def _rest_of(scope: Scope, given: When | str) -> Condition | None:
    when, today = _or_this(given), scope.view.now.date()
    days = period(when.spelled, today)
    return _test("between", (When("today"), when)) if days and days.first <= today <= days.last else None


@rules.rule("PERIOD", "earlier DATE")
def _earlier_in(scope: Scope, when: When) -> Condition | None:
    return _test("between", (when, When("today"))) if when.spelled.startswith("this ") else None


def _or_this(given: When | str) -> When:
    return given if isinstance(given, When) else When(f"this {given}")


@rules.rule("PERIOD", "SEQUENCE start_of DATE|UNIT", "field_named")
def _start_of(scope: Scope, op: str, given: When | str) -> Condition:
    return _sequence(scope, "lt" if op in ("lt", "lte") else "gte", _or_this(given))


@rules.rule("PERIOD", "between|from start_of DATE|UNIT and|through end_of? DATE|UNIT", "value_list")
def _start_to_end(scope: Scope, first: When | str, last: When | str) -> Condition | None:
    return _from_to(scope, _or_this(first), _or_this(last))


@rules.rule("PERIOD", "during? DATE")
def _during(scope: Scope, when: When) -> Condition:
    return _test("eq", when)


@rules.rule("DATE", "end_of DATE|UNIT")
def _last_day(scope: Scope, given: When | str) -> When | None:
    when = _or_this(given)
    days = period(when.soon or when.spelled, scope.view.now.date())
    return When(days.last.isoformat()) if days else None


@rules.rule("PERIOD", "during|between? STRETCH")
def _stretch(scope: Scope, ends: tuple[When, When]) -> Condition:
    return _test("between", ends)


@rules.rule("PERIOD", "throughout DATE")
def _throughout(scope: Scope, when: When) -> Condition | None:
    """ "Over the last month", but not "over 2000" or "over a month ago"."""
    return _test("eq", when) if when.spelled.startswith(("last", "next", "this")) else None


@rules.rule("PERIOD", "SEQUENCE end_of DATE|UNIT", "field_named")
def _end_of(scope: Scope, op: str, given: When | str) -> Condition:
    return _test("lte" if op in ("lt", "lte") else "gt", _or_this(given))


@rules.rule("PERIOD", "during? DATE and|or during? DATE", "value_list")
def _during_either(scope: Scope, one: When, other: When) -> Condition:
    return one_of("", (_in_year_of(one, other), other))


@rules.rule("PERIOD", "TENSE")
def _tense(scope: Scope, op: str) -> Condition:
    return _test(op, When("today"))


@rules.rule("PERIOD", "SEQUENCE DATE")
def _sequence(scope: Scope, op: str, when: When) -> Condition:
    """ "Since August" has begun."""
    return _test(op, replace(when, soon_for=frozenset()) if op == "gte" else when)


@rules.rule("TEST", "COMPARISON DATE", "compared_date")
def _compared_date(scope: Scope, op: str, when: When) -> Condition | None:
    return None if when.spelled.endswith(" ago") else _test(op, when)


@rules.rule("PERIOD", "AGE DURATION old?")
@rules.rule("PERIOD", "COMPARISON DURATION old|ago")
def _aged(scope: Scope, op: str, length: Duration) -> Condition:
    """More days ago is an earlier date."""
    return _test(_REVERSED[op], When(f"{length} ago"))


@rules.rule("PERIOD", "between DATE and|through DATE")
@rules.rule("PERIOD", "from? DATE through DATE", "value_list")
def _from_to(scope: Scope, first: When, last: When) -> Condition | None:
    first, today = _in_year_of(first, last), scope.view.now.date()
    begin, end = period(first.spelled, today), period(last.spelled, today)
    if begin is None or end is None:
        return None
    if first.soon_for and last.soon_for and first.soon <= last.soon:
        return _test("between", (first, last))
    first, last = replace(first, soon_for=frozenset()), replace(last, soon_for=frozenset())
    if begin.first > end.last and last.in_year:
        last = When(f"{begin.first.year + (last.in_year < first.in_year)}{last.in_year}")
        first = When(first.spelled)
    elif begin.first > end.last and first.in_year:
        first = When(f"{begin.first.year - 1}{first.in_year}")
    elif begin.first > end.last:
        return None
    return _test("between", (first, last))


def _in_year_of(when: When, other: When) -> When:
    """In "January to March 2025" both are in 2025."""
    if when.in_year and not other.in_year and other.spelled[:4].isdigit():
        return When(other.spelled[:4] + when.in_year, in_year=when.in_year)
    return when


@rules.rule("PATTERN", "MATCH TEXT")
def _pattern(scope: Scope, op: str, text: Text) -> Scored:
    return scored(_test(op, text), *loose_text(text))


def loose_text(text: Text) -> tuple[str, ...]:
    """Words to search for may run on into another condition."""
    return () if text.exact or text.single or text.plain else ("text_holds_known_word",)


@rules.rule("TEST", "AMOUNT|PERIOD|PATTERN")
@rules.rule("TEST", "either? NUMBERS")
@rules.rule("TEST", "is|of TEST")
def _same(scope: Scope, test: Filter) -> Filter:
    return test


@rules.rule("TEST", "inside NUMBERS")
def _among(scope: Scope, test: Filter) -> Filter | None:
    """ "In 1997" is a date."""
    return None if any(each.is_year for each in operands(test)) else test


@rules.rule("TEST", "be|equals TEXT")
def _equal_text(scope: Scope, text: Text) -> Scored | None:
    if text.exact:
        return scored(_test("eq", text))
    if text.plain or text.single:
        return scored(_test("eq", text), "unverified", *(() if text.plain else ("text_holds_known_word",)))
    return None


@rules.rule("TEST", "be? not TEXT")
def _other_text(scope: Scope, text: Text) -> Scored | None:
    equal = _equal_text(scope, text)
    return equal and Scored(_test("ne", text), equal.features)


@rules.rule("TEST", "blank")
def _blank(scope: Scope) -> Condition:
    return _test("exists", False)


@rules.rule("TEST", "filled")
def _filled(scope: Scope) -> Condition:
    return _test("exists", True)


@rules.rule("TEST", "equals? TRUTH")
def _truth(scope: Scope, word: str) -> Condition:
    return _test("eq", word == "yes")


@rules.rule("TEST", "not TEST")
def _not(scope: Scope, test: Filter) -> Filter:
    return negated(test)


@rules.rule("AMOUNT", "AMOUNT and|but AMOUNT", "value_list")
@rules.rule("PERIOD", "PERIOD and|but PERIOD", "value_list")
def _both(scope: Scope, one: Filter, other: Filter) -> Filter | None:
    return None if members(one) or members(other) else Group("and", (one, other))


@rules.rule("AMOUNT", "AMOUNT or AMOUNT", "value_list")
@rules.rule("PERIOD", "PERIOD or PERIOD")
@rules.rule("PATTERN", "PATTERN or PATTERN", "value_list")
def _either(scope: Scope, one: Filter, other: Filter) -> Filter:
    return any_of(one, other)


@rules.rule("PATTERN", "PATTERN or TEXT")
def _either_text(scope: Scope, one: Filter, text: Text) -> Filter | None:
    op = next(conditions_in(one)).op
    return any_of(one, _test(op, text)) if text.exact or (text.single and not text.opens_with_known_word) else None
