"""Lengths of time against a field that is kept in some unit, rates such as "a month", and days of the week."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import cast

from agent.lexicon import roles
from agent.lexicon.english import english
from agent.lexicon.tokens import key_of, name_words
from agent.planner.assembly.pieces import Column, Test
from agent.planner.assembly.scales import on_scale
from agent.planner.assembly.spans import Leaves
from agent.planner.chart import Edge, Grammar, Scored, scored
from agent.planner.filters import one_of
from agent.planner.grammar.comparisons import operands
from agent.planner.meanings import Number, spelled
from agent.planner.sentence import Sentence
from records.query import Condition, Operator
from records.schema import Entity, Field

rules = Grammar()

# Each unit in the smallest of its kind. A day may be eight hours or twenty-four, so the kinds do not convert.
_UNITS: dict[str, tuple[str, Decimal | int]] = {
    "second": ("clock", 1), "sec": ("clock", 1), "minute": ("clock", 60), "min": ("clock", 60),
    "hour": ("clock", 3600), "hr": ("clock", 3600), "millisecond": ("clock", Decimal("0.001")),
    "day": ("days", 1), "week": ("days", 7), "fortnight": ("days", 14), "month": ("months", 1), "year": ("months", 12),
}  # fmt: skip
_HYPHENED = re.compile(r"([0-9]{1,6}(?:\.[0-9]{1,3})?)-?([a-z]+)")
_FRACTIONS = {
    ("half", "an", "hour"): "0.5", ("a", "half", "hour"): "0.5", ("half", "hour"): "0.5",
    ("quarter", "of", "an", "hour"): "0.25", ("an", "hour", "and", "a", "half"): "1.5",
}  # fmt: skip
_DAYS = {"weekend": (6, 7), "weekday": (1, 2, 3, 4, 5)}


@dataclass(frozen=True)
class Length:
    count: Decimal
    unit: str


def time_spans(leaves: Leaves) -> list[Edge]:
    sentence = leaves.sentence
    return [*_lengths(sentence), *_rates(sentence, leaves.entities), *_weekdays(sentence)]


def _lengths(sentence: Sentence) -> Iterator[Edge]:
    words = [token.word for token in sentence.tokens]
    counts = [
        (*each[:2], each.value.value) for each in sentence.general if each.category == "NUMBER" and not each.value.unit
    ]
    for at, word in enumerate(words):
        if (match := _HYPHENED.fullmatch(word)) and key_of(match[2]) in _UNITS:
            yield Edge(at, at + 1, "LENGTH", Length(Decimal(match[1]), key_of(match[2])))
        # After a number it is a rate: "$80 an hour".
        if word in ("a", "an") and not any(end == at for _, end, _ in counts) and words[at - 1 : at] != ["half"]:
            counts.append((at, at + 1, Decimal(1)))
        for phrase, hours in _FRACTIONS.items() if word in ("half", "a", "an", "quarter") else ():
            if tuple(words[at : at + len(phrase)]) == phrase:
                yield Edge(at, at + len(phrase), "LENGTH", Length(Decimal(hours), "hour"))
    for start, end, count in counts:
        if end < len(words) and key_of(words[end]) in _UNITS:
            yield Edge(start, end + 1, "LENGTH", Length(count, key_of(words[end])))


def _rates(sentence: Sentence, entities: Collection[Entity]) -> Iterator[Edge]:
    """ "A month" and "per month" name a monthly price."""
    tokens = sentence.tokens
    for at, token in enumerate(tokens[1:], 1):
        if tokens[at - 1].word in ("a", "an", "per", "/") and (names := english().roles.get(f"per_{token.word}")):
            for entity, field in ((owner, each) for owner in entities for each in roles.measures(owner)):
                words = name_words(field.label)
                if len(words) > 1 and not set(words).isdisjoint(names):
                    yield Edge(at - 1, at + 1, "RATE", Column(entity, (field.name,)))


def _weekdays(sentence: Sentence) -> Iterator[Edge]:
    """ "Thursdays", but not "Thursday", which is one day."""
    for at, token in enumerate(sentence.tokens):
        if token.word.endswith("s") and (day := token.word[:-1]) in (*english().weekdays, *_DAYS):
            yield Edge(at, at + 1, "WEEKDAYS", _DAYS.get(day) or (english().weekdays.index(day) + 1,))


def _unit_of(field: Field) -> str | None:
    """The plural of `labor_hours`, or the short form of `duration_min`. A day rate is no length."""
    words = name_words(field.label)
    units = [key_of(each) for each in words if key_of(each) in _UNITS and (each != key_of(each) or each == words[-1])]
    is_length = field.is_number and "per" not in words and not (roles.has_role(field, "rate") or roles.is_year(field))
    is_short = len(words) > 1 and words[-1] in ("min", "sec", "hr") and roles.on_scale([field], "length")
    return units[0] if is_length and units and (is_short or units[0] not in words) else None


def _converted(column: Column, test: Condition, *features: str) -> list[Scored]:
    unit, lengths = _unit_of(column.field), operands(test)
    if unit is None or column.template or any(_UNITS[each.unit][0] != _UNITS[unit][0] for each in lengths):
        return []
    values = [each.count * _UNITS[each.unit][1] / _UNITS[unit][1] for each in lengths]
    values = [Decimal(int(each)) if each == int(each) else each for each in values]
    value = tuple(values) if isinstance(test.value, tuple) else values[0]
    return [scored(Test(column.entity, Condition(column.names[0], test.op, value)), *features)]


@rules.rule("LASTING", "LENGTH")
def _exactly(leaves: Leaves, length: Length) -> Condition:
    return Condition("", "eq", length)


@rules.rule("LASTING", "COMPARISON LENGTH")
@rules.rule("LASTING", "MORE than LENGTH")
def _compared(leaves: Leaves, op: str, length: Length) -> Condition:
    return Condition("", cast(Operator, op), length)


@rules.rule("LASTING", "LENGTH BOUND|CAP")
def _bounded(leaves: Leaves, length: Length, op: str) -> Condition:
    return _compared(leaves, op, length)


@rules.rule("LASTING", "between|from? LENGTH and|through LENGTH")
def _between(leaves: Leaves, low: Length, high: Length) -> Condition | None:
    (kind, size), (other, its) = _UNITS[low.unit], _UNITS[high.unit]
    return Condition("", "between", (low, high)) if kind == other and low.count * size < high.count * its else None


@rules.rule("LASTING", "between|from? NUMBER and|through LENGTH")
def _between_counts(leaves: Leaves, low: Number, high: Length) -> Condition | None:
    return None if low.unit else _between(leaves, Length(low.value, high.unit), high)


@rules.rule("PIECE", "COLUMN link? LASTING", "column, length")
def _column_length(leaves: Leaves, column: Column, test: Condition) -> list[Scored]:
    return _converted(column, test)


@rules.rule("PIECE", "LASTING of? COLUMN", "column, length")
def _length_column(leaves: Leaves, test: Condition, column: Column) -> list[Scored]:
    return _converted(column, test)


@rules.rule("PIECE", "lasting? LASTING long?", "length alone")
def _length(leaves: Leaves, test: Condition) -> list[Scored]:
    """Days and months by themselves are likelier an age: "open for over a month"."""
    if _UNITS[operands(test)[0].unit][0] != "clock":
        return []
    return [
        each
        for entity in leaves.entities
        for fields in [[field for field in roles.measures(entity) if _unit_of(field)]]
        for field in roles.on_scale(fields, "length") or fields
        for each in _converted(Column(entity, (field.name,)), test, f"length of {_where(leaves, entity)} entity")
    ]


def _where(leaves: Leaves, entity: Entity) -> str:
    return "named" if entity in leaves.named else "unnamed"


@rules.rule("COLUMN", "RATE", "a rate")
def _rate(leaves: Leaves, column: Column) -> Scored:
    return scored(column, f"column of {_where(leaves, column.entity)} entity")


@rules.rule("COLUMN", "COLUMN RATE", "column, its rate")
def _column_rate(leaves: Leaves, column: Column, rate: Column) -> Column | None:
    return column if (column.entity, column.names) == (rate.entity, rate.names) else None


@rules.rule("WEEKDAYS", "WEEKDAYS and|or|comma WEEKDAYS")
def _either_day(leaves: Leaves, one: Sequence[int], other: Sequence[int]) -> tuple[int, ...]:
    return *one, *other


@rules.rule("PIECE", "WEEKDAYS", "period alone")
def _on_days(leaves: Leaves, days: Sequence[int]) -> list[Scored]:
    dated = ((column, features) for column, features in on_scale(leaves, "time") if column.field.is_dated)
    return [Scored(_on(column, days), features) for column, features in dated]


@rules.rule("PIECE", "COLUMN link? on? WEEKDAYS", "column, test")
def _column_on_days(leaves: Leaves, column: Column, days: Sequence[int]) -> Test | None:
    return _on(column, days) if column.field.is_dated and not column.template else None


def _on(column: Column, days: Sequence[int]) -> Test:
    return Test(column.entity, one_of(f"weekday({spelled(column.names[0])})", days))
