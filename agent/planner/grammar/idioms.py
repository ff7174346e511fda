"""Words whose meaning has to be worked out from the schema: my, overdue, upcoming, above average."""

from typing import cast

from agent.lexicon import roles, sales
from agent.lexicon.english import english
from agent.planner.chart import Grammar, Scored, scored
from agent.planner.figures import quantity_of
from agent.planner.filters import one_of, truth
from agent.planner.grammar.comparisons import bound
from agent.planner.grammar.predicates import measured, passing
from agent.planner.meanings import Attribute, Average, Duration, Predicate, Value, When
from agent.planner.scope import Scope
from records.names import fold
from records.principal import BUILT_IN_ATTRIBUTES
from records.query import Condition, Filter, Operator, Other, all_of

rules = Grammar()


@rules.rule("ADJECTIVE", "my")
@rules.rule("PREDICATE", "mine", "first_person")
@rules.rule("PREDICATE", "assigned to|by me")
def mine(scope: Scope) -> list[Scored]:
    row_filter = scope.view.shape.grants[scope.entity.name].row_filter
    if row_filter and row_filter.attribute in BUILT_IN_ATTRIBUTES:
        return [scored(Predicate(None))]
    for field in roles.owner_fields(scope.entity):
        if own := _is_me(scope, scope.own(field)):
            return [scored(own)]
    if row_filter:
        return [scored(Predicate(None))]
    return [] if roles.owner_fields(scope.entity) or not scope.knows_user else [scored(Predicate(None), "unowned")]


@rules.rule("PREDICATE", "FIELD is|to|by? me", "field_named")
def _is_me(scope: Scope, attribute: Attribute) -> Predicate | None:
    if attribute.field not in roles.owner_fields(attribute.entity) and not roles.has_role(attribute.field, "email"):
        return None
    found = scope.user_in(attribute)
    return Predicate(Condition(found[0], "eq", found[1])) if found else None


@rules.rule("PREDICATE", "assigned to|by VALUE", "field_named", settles="stored_fact")
def _assigned_to(scope: Scope, value: Value) -> Predicate | None:
    owners = [scope.own(field) for field in roles.owner_fields(scope.entity)]
    fits = any(value.attribute.path == each.path or value.attribute.route == each.onward for each in owners)
    return Predicate(value.filter) if fits else None


@rules.rule("TRAIT", "VALUE", "hop_fact", settles="hop_field")
def _trait(scope: Scope, value: Value) -> Predicate | None:
    """A listed value of a referred record: "from hotels". A state may as well be meant of the subject, and is none."""
    attribute, held = value.attribute, sales.container(scope.view.shape, scope.entity)
    is_state = not attribute.field.values or roles.has_role(attribute.field, "status")
    is_fit = (
        value.kind == "listed" and attribute.route and (not is_state or (held and attribute.route == f"{held.name}."))
    )
    return Predicate(value.filter) if is_fit else None


@rules.rule("ADJECTIVE", "SUPERLATIVE FIELD", "field_named")
@rules.rule("PREDICATE", "with SUPERLATIVE FIELD", "field_named")
def _at_level(scope: Scope, superlative: str, attribute: Attribute) -> Predicate | None:
    """ "Highest priority", of a field whose values are all words for a level."""
    levels, values, (scale, end) = english().levels, attribute.field.values, superlative.split()
    if scale not in ("amount", "merit") or not values or not all(fold(each) in levels for each in values):
        return None
    ordered = sorted(values, key=lambda each: levels.index(fold(each)))
    return Predicate(one_of(attribute.path, [ordered[-1 if end == "high" else 0]]))


@rules.rule("ADJECTIVE", "upcoming", "derived")
def upcoming(scope: Scope) -> list[Scored]:
    dates = roles.dates(scope.entity)
    ahead = [field for field in dates if roles.has_role(field, "planned") or roles.has_role(field, "deadline")]
    fields = ahead or roles.main_dates(scope.entity)
    return [each for field in fields for each in passing(scope.own(field), Condition("", "gte", When("today")))]


@rules.rule("ADJECTIVE", "overdue", "derived")
def overdue(scope: Scope) -> list[Scored]:
    return _late(scope, Condition("", "lt", When("today")))


@rules.rule("PREDICATE", "COMPARISON DURATION overdue", "derived")
@rules.rule("PREDICATE", "overdue by|for COMPARISON DURATION", "derived")
def _overdue_by(scope: Scope, op: str, length: Duration) -> list[Scored]:
    return _late(scope, Condition("", "lt" if op == "gt" else "lte", When(f"{length} ago"))) if op[0] == "g" else []


@rules.rule("ADJECTIVE", "COMPARISON average", "unnamed_field", "nested")
def _above_average(scope: Scope, op: str) -> list[Scored]:
    return _beside_average(scope, f"amount {op}")


@rules.rule("PREDICATE", "COMPARATIVE average", "unnamed_field")
def _beside_average(scope: Scope, meaning: str) -> list[Scored]:
    scale, op = meaning.split()
    test = Condition("", cast(Operator, op), Average())
    return [each for field, features in measured(scope, scale) for each in passing(scope.own(field), test, *features)]


@rules.rule("PREDICATE", "FIELD is? COMPARISON|SEQUENCE their? FIELD")
def _against_field(scope: Scope, one: Attribute, op: str, other: Attribute) -> Predicate | None:
    """ "Stock below the reorder level", "shipped after the required date"."""
    left, right = quantity_of(one), quantity_of(other)
    if not (left and right) or left.is_time != right.is_time or one.path == other.path:
        return None
    return Predicate(Condition(one.path, cast(Operator, op), Other(other.path)))


@rules.rule("PREDICATE", "EVENT PUNCTUALITY", "field_named")
def _punctual(scope: Scope, event: Attribute, op: str) -> list[Predicate | None]:
    """ "Shipped late", "paid on time"."""
    deadlines = (field for field in roles.dates(scope.entity) if roles.has_role(field, "deadline"))
    is_fit = event.field.is_time and not event.route
    return [_against_field(scope, event, op, scope.own(field)) for field in deadlines if is_fit and field.is_time]


def _late(scope: Scope, test: Filter) -> list[Scored]:
    """Past its deadline and not finished. Where nothing tells that a record is finished, that is a guess."""
    fields = roles.plain_fields(scope.entity)
    unfinished: list[Filter] = []
    for field in fields:
        if roles.states(field, "finished") and not field.is_list:
            over = roles.states(field, "finished", "abandoned", "unstarted")
            rest = [value for value in field.values if value not in over]
            unfinished += [one_of(field.name, rest)] if rest else []
    ends = [scope.own(field) for field in fields if roles.has_role(field, "finished")]
    unfinished += [truth(each, holds=False) for each in ends if each.field.type == "boolean"]
    unfinished += [Condition(each.path, "exists", False) for each in ends if each.field.is_dated]
    return [
        scored(Predicate(all_of(late, *unfinished[:1]), loose=True), *["guessed_field"] * (not unfinished))
        for field in roles.dates(scope.entity)
        if roles.has_role(field, "deadline")
        for late, _ in bound(scope.own(field), test)
        if isinstance(late, Condition)
    ]
