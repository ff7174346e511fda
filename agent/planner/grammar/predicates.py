"""What a record must satisfy."""

from collections.abc import Sequence
from dataclasses import replace

from agent.lexicon import roles
from agent.lexicon.tokens import name_words
from agent.planner.chart import Grammar, Scored, scored
from agent.planner.filters import any_of, contradict, happened, members, negated, one_of, opposite, truth
from agent.planner.grammar.comparisons import bound, loose_text, operands
from agent.planner.meanings import Attribute, Number, Predicate, Text, Value, When
from agent.planner.scope import Scope
from records.query import Condition, Filter, Group, all_of, conditions_in
from records.schema import Entity, Field

rules = Grammar()


def keyed(entity: Entity, route: str, numbers: Filter) -> list[Condition]:
    """The records that "order 7" may mean. A key that is text is looked up like a name instead."""
    if not all(each.is_whole for each in operands(numbers)):
        return []
    keys = [Attribute(route, field.name, entity) for field in roles.key_fields(entity) if field.is_number]
    return [filter_ for key in keys for filter_, _ in bound(key, numbers) if isinstance(filter_, Condition)]


def measured(scope: Scope, scale: str) -> list[tuple[Field, tuple[str, ...]]]:
    """The fields that an amount with no field may be about."""
    measures = roles.measures(scope.entity)
    fitting = roles.on_scale(measures, scale)
    return [(field, ()) for field in fitting] or [(field, ("guessed_field",)) for field in measures]


def doubts_of_count(scope: Scope) -> tuple[str, ...]:
    """ "Total customers" is a count, where "total invoices" and "total those" may well be a sum."""
    measures = roles.measures(scope.entity)
    may_be_sum = measures if scope.earlier else roles.on_scale(measures, "amount")
    return ("may_mean_count", "unnamed_field") if may_be_sum else ()


def passing(attribute: Attribute, test: Filter, *features: str, loose: bool = False) -> list[Scored]:
    return [
        scored(Predicate(filter_, loose=loose), *features)
        for filter_, _ in bound(attribute, test)
        if isinstance(filter_, Condition | Group)
    ]


def is_under(route: str | None, filter_: Filter | None) -> bool:
    return bool(route and filter_) and all(each.path.startswith(route or "") for each in conditions_in(filter_))


@rules.rule("links", "that|is|with|and|comma|light_verb links?")
def _links(scope: Scope) -> bool:
    return True


@rules.rule("FIELD", "FIELD possessive? FIELD", settles="hop")
def _path(scope: Scope, step: Attribute, attribute: Attribute) -> Attribute | None:
    return attribute if step.onward and attribute.route.startswith(step.onward) else None


@rules.rule("FIELD", "FIELD of FIELD", settles="hop")
def _path_backwards(scope: Scope, attribute: Attribute, step: Attribute) -> Attribute | None:
    return _path(scope, step, attribute)


@rules.rule("FIELD", "ENTITY possessive? FIELD", "repeated_noun")
def _own_field(scope: Scope, _: object, attribute: Attribute) -> Attribute | None:
    return None if attribute.route else attribute


@rules.rule("VALUE", "VALUE comma? and|or|comma at? VALUE", "value_list", settles="stored_fact")
def _values(scope: Scope, one: Value, other: Value) -> Scored | None:
    if one.attribute.path != other.attribute.path or not (members(one.filter) and members(other.filter)):
        return None
    if one.attribute.field.is_list:
        return None
    joined = one_of(one.attribute.path, members(one.filter) + members(other.filter))
    return scored(
        replace(one, filter=joined, partial=one.partial or other.partial), *["stored_fact"] * (one.kind == "stored")
    )


@rules.rule("VALUE", "VALUE VALUE", "value_list")
def _full_name(scope: Scope, first: Value, last: Value) -> Value | None:
    one, other = first.attribute, last.attribute
    if one.route != other.route or (one.name, other.name) != one.entity.title_fields:
        return None
    return replace(first, filter=Group("and", (first.filter, last.filter)))


@rules.rule("ADJECTIVE", "VALUE")
def _value(scope: Scope, value: Value) -> Scored:
    is_own_name = value.kind == "name" and not value.attribute.route
    # Part of a name may be any adjective: "big orders" is not about Big Cheese Ltd.
    features = ["unmarked_partial"] * value.partial + ["name_as_adjective"] * is_own_name
    return scored(Predicate(value.filter, names=is_own_name, verbal=value.verbal), *features)


@rules.rule("ADJECTIVE", "not is? VALUE", "opposite_state")
def _not_value(scope: Scope, value: Value) -> Predicate | None:
    return Predicate(opposite(value), verbal=value.verbal) if value.kind == "listed" else None


@rules.rule("ADJECTIVE", "VALUE possessive")
@rules.rule("PREDICATE", "concerning VALUE")
@rules.rule("PREDICATE", "about POINTED")
def _of_value(scope: Scope, value: Value) -> Predicate | None:
    return None if value.kind == "name" and not value.attribute.route else Predicate(value.filter)


@rules.rule("HOLDER", "VALUE")
def _holder(scope: Scope, value: Value) -> Predicate | None:
    return Predicate(value.filter) if value.kind == "name" and value.attribute.route else None


@rules.rule("PREDICATE", "by VALUE")
def _by_value(scope: Scope, value: Value) -> Predicate | None:
    return _of_value(scope, value) and Predicate(value.filter, loose=True)


@rules.rule("PREDICATE", "inside|on VALUE")
def _in_value(scope: Scope, value: Value) -> Scored:
    return scored(_of_value(scope, value), *["unmarked_partial"] * value.partial)


@rules.rule("ADJECTIVE", "FIELD links? either? VALUE", "field_named", settles="stored_fact")
@rules.rule("PREDICATE", "at|under FIELD VALUE", "field_named", settles="stored_fact")
@rules.rule("PREDICATE", "FIELD is? at|equals VALUE", "field_named", settles="stored_fact")
def _field_value(scope: Scope, attribute: Attribute, value: Value) -> Scored | Predicate | None:
    if attribute.path == value.attribute.path:
        return Predicate(value.filter, names=value.kind == "name" and not attribute.route)
    is_name = value.kind == "name" and not attribute.route and not value.attribute.route
    if is_name and attribute.name in scope.entity.title_fields and isinstance(value.filter, Group):
        return Predicate(value.filter, names=True)
    return None


@rules.rule("ADJECTIVE", "at|under? VALUE FIELD", "field_named", settles="stored_fact")
def _value_field(scope: Scope, value: Value, attribute: Attribute) -> Predicate | None:
    return Predicate(value.filter) if attribute.path == value.attribute.path else None


@rules.rule("PREDICATE", "FIELD is? except at? VALUE", "field_named", settles="stored_fact")
@rules.rule("PREDICATE", "FIELD is? not at? VALUE", "field_named", settles="stored_fact")
def _field_not_value(scope: Scope, attribute: Attribute, value: Value) -> Predicate | None:
    if attribute.path == value.attribute.path or is_under(attribute.onward, value.filter):
        return Predicate(negated(value.filter, value.attribute))
    return None


@rules.rule("PREDICATE", "STEM at VALUE", "field_named", settles="stored_fact")
def _verb_value(scope: Scope, stem: str, value: Value) -> Predicate | None:
    """ "Shipped to Germany" is about a field with ship in its name."""
    words = name_words(scope.view.path(scope.entity.name, value.attribute.path).label)
    fits = any(word.startswith(stem.removesuffix("i")) for word in words)
    return Predicate(value.filter, has_verb=True) if fits else None


@rules.rule("ADJECTIVE", "at|under? FIELD is|called? VALUE possessive?", "field_named", settles="hop")
@rules.rule("PREDICATE", "FIELD concerning VALUE", "field_named", settles="hop")
def _referred_name(scope: Scope, step: Attribute, value: Value) -> Predicate | None:
    return Predicate(value.filter) if step.onward == value.attribute.route and value.kind == "name" else None


@rules.rule("ADJECTIVE", "at? FIELD is|equals? NUMBERS possessive?")
def _referred_number(scope: Scope, step: Attribute, numbers: Filter) -> list[Predicate]:
    target = scope.target(step)
    if target is None or step.reference is None:
        return []
    filters = keyed(target, step.onward or "", numbers)
    held = f"{step.onward}{step.reference.to}"
    return [Predicate(replace(each, path=step.path) if each.path == held else each) for each in filters]


@rules.rule("PREDICATE", "at? FIELD links? PREDICATE", "nested", settles="hop")
def _referred(scope: Scope, step: Attribute, inner: Predicate) -> Predicate | None:
    return Predicate(inner.filter) if is_under(step.onward, inner.filter) else None


@rules.rule("PREDICATE", "at|with ADJECTIVE FIELD", "nested", settles="hop")
def _referred_adjective(scope: Scope, inner: Predicate, step: Attribute) -> Predicate | None:
    return _referred(scope, step, inner)


@rules.rule("PREDICATE", "with FIELD relative TEST", "field_named")
@rules.rule("PREDICATE", "at? FIELD TEST")
def _field_test(scope: Scope, attribute: Attribute, test: Filter) -> list[Scored]:
    if len(attribute.together) > 1:
        return _on_either([replace(attribute, name=name) for name in attribute.together], test)
    is_text = any(isinstance(each, Text) for each in operands(test))
    # "Students under 20" is not about their keys.
    is_key = attribute.reference and any(each.op in ("gt", "gte", "lt", "lte") for each in conditions_in(test))
    return passing(scope.shown(attribute) if is_text else attribute, test, *["guessed_field"] * bool(is_key))


def _on_either(attributes: Sequence[Attribute], test: Filter) -> list[Scored]:
    """A test of a name that is held in parts. A negative one would have to hold for all of them, and is not read."""
    filters = [each for attribute in attributes for each, _ in bound(attribute, test) if isinstance(each, Condition)]
    is_positive = all(each.op not in ("ne", "not_in", "exists") for each in filters)
    return [scored(Predicate(any_of(*filters)))] if filters and is_positive else []


@rules.rule("PREDICATE", "FIELD TEXT")
def _field_text(scope: Scope, attribute: Attribute, text: Text) -> list[Scored]:
    features = () if text.exact else ("unverified", "guessed_field")
    is_value = text.exact or (text.plain and text.single and not text.text.islower())
    return passing(attribute, Condition("", "eq", text), *features) if is_value else []


@rules.rule("PREDICATE", "AMOUNT|NUMBERS of? FIELD", "field_after")
def _amount_of(scope: Scope, test: Filter, attribute: Attribute) -> list[Scored]:
    return passing(attribute, test) if attribute.field in roles.measures(attribute.entity) else []


@rules.rule("PREDICATE", "of? AMOUNT", "unnamed_field")
def _amount(scope: Scope, test: Filter) -> list[Scored]:
    ends = operands(test)
    features = ["amount_like_years"] * (
        len(ends) > 1 and all(isinstance(each, Number) and each.is_year for each in ends)
    )
    found = ((each, own) for each, own in _measure(scope, "amount", test) if isinstance(each, Predicate))
    return [scored(replace(each, is_bare_amount=True), *own, *features) for each, own in found]


@rules.rule("PREDICATE", "MEASURING AMOUNT|NUMBERS", "unnamed_field")
@rules.rule("PREDICATE", "relative MEASURING AMOUNT|NUMBERS", "field_named")
@rules.rule("MEASURED", "MEASURING AMOUNT|NUMBERS", "field_named")
def _measure(scope: Scope, scale: str, test: Filter) -> list[Scored]:
    return [each for field, features in measured(scope, scale) for each in passing(scope.own(field), test, *features)]


@rules.rule("PREDICATE", "COMPARATIVE NUMBER", "unnamed_field")
def _comparative(scope: Scope, meaning: str, number: Number) -> list[Scored]:
    scale, op = meaning.split()
    return _measure(scope, scale, Condition("", "gt" if op == "gt" else "lt", number))


@rules.rule("PREDICATE", "COMPARATIVE NUMBER FIELD", "field_after")
def _comparative_in(scope: Scope, meaning: str, number: Number, unit: Attribute) -> list[Scored]:
    return _amount_of(scope, Condition("", "gt" if meaning.endswith("gt") else "lt", number), unit)


@rules.rule("PREDICATE", "FIELD is|of? AMOUNT|NUMBERS FIELD", "field_named")
def _with_unit(scope: Scope, attribute: Attribute, test: Filter, unit: Attribute) -> list[Scored]:
    """As in "duration over 30 minutes", where the field's own name ends in its unit."""
    return _amount_of(scope, test, attribute) if attribute.path == unit.path else []


@rules.rule("PREDICATE", "AGE NUMBER", "unnamed_field")
def _years_old(scope: Scope, op: str, number: Number) -> list[Scored]:
    ages = roles.on_scale(roles.measures(scope.entity), "age")
    return [
        each
        for field in ages
        for each in passing(scope.own(field), Condition("", "gt" if op == "gt" else "lt", number))
    ]


@rules.rule("PREDICATE", "PERIOD", "unnamed_field")
def _period(scope: Scope, test: Filter) -> list[Scored]:
    return [each for date in scope.main_dates() for each in passing(date, test, loose=True)]


@rules.rule("ADJECTIVE", "DATE possessive?", "unnamed_field")
def _dated(scope: Scope, when: When) -> list[Scored]:
    return _period(scope, Condition("", "eq", when))


@rules.rule("PREDICATE", "creation PERIOD", "created_when")
def created(scope: Scope, test: Filter) -> list[Scored]:
    return [each for field in scope.creation_dates() for each in passing(scope.own(field), test)]


@rules.rule("ADJECTIVE", "EVENT", "event_happened")
def _happened(scope: Scope, attribute: Attribute) -> Predicate | None:
    field = attribute.field
    if field.automatic or field in roles.main_dates(attribute.entity) or field.is_number or field.type == "boolean":
        return None
    return Predicate(happened(attribute), verbal=True)


@rules.rule("PREDICATE", "with FIELD", "has_field")
def has(scope: Scope, attribute: Attribute) -> Predicate:
    if attribute.field.type == "boolean" and not attribute.field.is_list:
        return Predicate(truth(attribute, holds=True))
    if attribute.field in roles.measures(attribute.entity):
        return Predicate(Condition(attribute.path, "gt", 0))
    if attribute.field.is_dated and not attribute.is_noun:
        return Predicate(happened(attribute), verbal=True)
    return Predicate(Condition(attribute.path, "exists", True))


@rules.rule("ADJECTIVE", "inside FIELD", "has_field")
def _in_stock(scope: Scope, attribute: Attribute) -> Predicate | None:
    return has(scope, attribute) if roles.has_role(attribute.field, "supply") else None


@rules.rule("ADJECTIVE", "without FIELD assigned?")
@rules.rule("PREDICATE", "blank is|with FIELD to?")
def lacks(scope: Scope, attribute: Attribute) -> Predicate:
    if attribute.field.type == "boolean" and not attribute.field.is_list:
        return Predicate(truth(attribute, holds=False))
    empty = Condition(attribute.path, "exists", False)
    if attribute.field in roles.measures(attribute.entity):
        return Predicate(any_of(Condition(attribute.path, "eq", 0), empty))
    return Predicate(empty)


@rules.rule("PREDICATE", "without FIELD and|or FIELD")
def _lacks_both(scope: Scope, one: Attribute, other: Attribute) -> Predicate:
    return Predicate(all_of(lacks(scope, one).filter, lacks(scope, other).filter))


@rules.rule("PREDICATE", "missing FIELD or FIELD", "field_named")
def _lacks_either(scope: Scope, one: Attribute, other: Attribute) -> Predicate | None:
    return _or(scope, lacks(scope, one), lacks(scope, other))


@rules.rule("PREDICATE", "called VALUE")
def _called(scope: Scope, value: Value) -> Predicate | None:
    return Predicate(value.filter, names=True) if value.kind == "name" and not value.attribute.route else None


@rules.rule("PREDICATE", "called TEXT")
def _called_text(scope: Scope, text: Text) -> list[Scored]:
    fields = roles.name_fields(scope.entity)
    if not fields or not (text.exact or text.plain):
        return []
    test = any_of(*(Condition(field.name, "eq", text.text) for field in fields))
    return [scored(Predicate(test, names=True), "unverified")]


@rules.rule("PREDICATE", "PATTERN", "unnamed_field")
def _name_pattern(scope: Scope, test: Filter) -> list[Scored]:
    names = [scope.own(field) for field in roles.name_fields(scope.entity)]
    found = passing(names[0], test) if len(names) == 1 else _on_either(names, test)
    # What an order "contains" may yet turn up among its lines.
    is_open = scope.has_lines and any(each.op == "contains" for each in conditions_in(test))
    return [scored(value, *features, *["unverified"] * is_open) for value, features in found]


@rules.rule("PREDICATE", "about TEXT")
def _about(scope: Scope, text: Text) -> Scored | None:
    prose = [field for field in roles.plain_fields(scope.entity) if field.type == "text" and field.is_text]
    tests = [Condition(field.name, "contains", text.text) for field in (*roles.name_fields(scope.entity), *prose)]
    return scored(Predicate(any_of(*tests)), *loose_text(text)) if tests else None


@rules.rule("PREDICATE", "with TEXT inside their? FIELD")
def _text_in(scope: Scope, text: Text, attribute: Attribute) -> list[Scored]:
    return passing(attribute, Condition("", "contains", text), *loose_text(text))


@rules.rule("PREDICATE", "ADJECTIVE")
@rules.rule("PREDICATE", "either PREDICATE")
@rules.rule("PREDICATE", "concerning|inside TRAIT")
def _same(scope: Scope, predicate: Predicate) -> Predicate:
    return predicate


@rules.rule("PREDICATE", "left PREDICATE right")
def _bracketed(scope: Scope, predicate: Predicate) -> Predicate:
    return predicate


@rules.rule("PREDICATE", "left PREDICATE and PREDICATE right")
def _and(scope: Scope, one: Predicate, other: Predicate) -> Predicate | None:
    if one.filter is None or other.filter is None or contradict((one.filter, other.filter)):
        return None
    return Predicate(Group("and", (one.filter, other.filter)))


@rules.rule("ADJECTIVE", "not ADJECTIVE")
@rules.rule("PREDICATE", "not|except links? PREDICATE")
def _not(scope: Scope, predicate: Predicate) -> Predicate | None:
    filter_ = predicate.filter
    if filter_ is None:
        return None
    own = scope.entity.fields.get(filter_.path) if isinstance(filter_, Condition) else None
    return Predicate(
        negated(filter_, scope.own(own) if own else None), verbal=predicate.verbal, has_verb=predicate.has_verb
    )


@rules.rule("ADJECTIVE", "ADJECTIVE or ADJECTIVE", "alternatives")
@rules.rule("PREDICATE", "PREDICATE comma? or links? PREDICATE", "alternatives")
def _or(scope: Scope, one: Predicate, other: Predicate) -> Predicate | None:
    return Predicate(any_of(one.filter, other.filter)) if one.filter and other.filter else None


@rules.rule("PREDICATE", "PREDICATE and PREDICATE or PREDICATE", "alternatives")
def _and_or(scope: Scope, first: Predicate, second: Predicate, third: Predicate) -> Predicate | None:
    """The rival of `first and (second or third)`: English does not say which is meant."""
    both = _and(scope, first, second)
    return both and _or(scope, both, third)


@rules.rule("PREDICATE", "PREDICATE or PREDICATE and PREDICATE", "alternatives")
def _or_and(scope: Scope, first: Predicate, second: Predicate, third: Predicate) -> Predicate | None:
    both = _and(scope, second, third)
    return both and _or(scope, first, both)
