"""Changes that are relative to what a record holds: by an amount, a percentage or a factor."""

from decimal import Decimal

from agent.lexicon import roles
from agent.planner.chart import Grammar, Scored
from agent.planner.grammar.changes import set_of, update
from agent.planner.meanings import Adjustment, Attribute, Number, Predicate, Selection
from agent.planner.scope import Scope
from records.query import conjuncts

rules = Grammar()

# A number, and the records whose number it is.
Held = tuple[Attribute, Selection]


def _adjusted(scope: Scope, attribute: Attribute, selection: Selection, how: Adjustment) -> Scored | None:
    if attribute.route or attribute.is_fragment or attribute.field not in roles.measures(scope.entity):
        return None
    return update(scope, selection, ((attribute.name, how),), None)


def adjust(scope: Scope, way: str, attribute: Attribute, selection: Selection, number: Number) -> Scored | None:
    amount = number.value if way == "up" else -number.value
    how = Adjustment("multiply", 1 + amount / Decimal(100)) if number.unit == "percent" else Adjustment("add", amount)
    return _adjusted(scope, attribute, selection, how)


@rules.rule("HELD", "FIELD of RECORDS")
def _held(scope: Scope, attribute: Attribute, selection: Selection) -> Held | None:
    return (attribute, selection) if attribute.field.is_number and not attribute.route else None


@rules.rule("HELD", "RECORDS possessive? FIELD")
def _its(scope: Scope, selection: Selection, attribute: Attribute) -> Held | None:
    return _held(scope, attribute, selection)


@rules.rule("HELD", "all FIELD", "no_noun")
def _every(scope: Scope, attribute: Attribute) -> Held | None:
    return _held(scope, attribute, Selection(every=True))


@rules.rule("HELD", "FIELD", "no_noun")
def _plural(scope: Scope, attribute: Attribute) -> Held | None:
    return _every(scope, attribute) if attribute.plural else None


@rules.rule("HELD", "all? ADJECTIVE FIELD", "no_noun", "nested")
def _of_kind(scope: Scope, kind: Predicate, attribute: Attribute) -> Held | None:
    """ "Tea prices"."""
    return None if kind.names else _held(scope, attribute, Selection(tuple(conjuncts(kind.filter))))


@rules.rule("REQUEST", "ADJUST HELD by? NUMBER")
def _by(scope: Scope, way: str, held: Held, number: Number) -> Scored | None:
    return adjust(scope, way, *held, number)


@rules.rule("REQUEST", "shift HELD WAY by? NUMBER")
def _by_way(scope: Scope, held: Held, way: str, number: Number) -> Scored | None:
    return _by(scope, way, held, number)


@rules.rule("REQUEST", "ADJUST FIELD by? NUMBER of RECORDS")
def _by_for(scope: Scope, way: str, attribute: Attribute, number: Number, selection: Selection) -> Scored | None:
    return adjust(scope, way, attribute, selection, number)


@rules.rule("REQUEST", "ADJUST NUMBER units? to|from|off HELD")
def _add_to(scope: Scope, way: str, number: Number, held: Held) -> Scored | None:
    return _by(scope, way, held, number)


@rules.rule("REQUEST", "ADJUST RECORDS by NUMBER", "unnamed_field", "generic_noun")
def _price(scope: Scope, way: str, selection: Selection, number: Number) -> list[Scored | None]:
    """With no field named, a share or a sum of money is of the price."""
    prices = roles.on_scale(roles.measures(scope.entity), "price") if number.unit else []
    return [adjust(scope, way, scope.own(field), selection, number) for field in prices]


@rules.rule("REQUEST", "shift RECORDS WAY by? NUMBER", "unnamed_field", "generic_noun")
def _price_way(scope: Scope, selection: Selection, way: str, number: Number) -> list[Scored | None]:
    return _price(scope, way, selection, number)


@rules.rule("REQUEST", "ADJUST NUMBER off RECORDS", "unnamed_field")
def _off(scope: Scope, way: str, number: Number, selection: Selection) -> list[Scored | None]:
    return _discount(scope, selection, number) if way == "down" else []


@rules.rule("REQUEST", "discount RECORDS by? NUMBER", "unnamed_field")
def _discount(scope: Scope, selection: Selection, number: Number) -> list[Scored | None]:
    return _price(scope, "down", selection, number)


@rules.rule("NUMBER", "NUMBER cents")
def _cents(scope: Scope, number: Number) -> Number | None:
    return Number(number.value / 100, f"{number.value / 100:f}", "money") if number.is_whole else None


@rules.rule("REQUEST", "FACTOR HELD")
def _times(scope: Scope, factor: str, held: Held) -> Scored | None:
    return _adjusted(scope, *held, Adjustment("multiply", Decimal(factor)))


@rules.rule("REQUEST", "multiply HELD by NUMBER")
def _multiply(scope: Scope, held: Held, number: Number) -> Scored | None:
    return None if number.unit else _times(scope, str(number.value), held)


@rules.rule("REQUEST", "ADJUST HELD to NUMBER")
def _to(scope: Scope, way: str, held: Held, number: Number) -> Scored | None:
    return set_of(scope, *held, number, None)
