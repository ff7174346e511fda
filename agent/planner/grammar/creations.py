"""New records, as `Edit` values."""

from dataclasses import replace

from agent.lexicon import roles
from agent.lexicon.tokens import name_words
from agent.planner.chart import Grammar, Scored, scored
from agent.planner.grammar.changes import assigned, merged, naming, run_on, state
from agent.planner.meanings import Assignments, Attribute, Edit, Number, Selection, Text, Value
from agent.planner.scope import Scope

rules = Grammar()


@rules.rule("NEW", "create new? STATE? STATE? ENTITY")
@rules.rule("NEW", "new STATE? STATE? ENTITY", "doubt_no_verb")
def _new(scope: Scope, one: Assignments | None, other: Assignments | None, noun: Selection) -> Edit | None:
    assignments = merged(one, other) if one and other else one or other or ()
    return Edit("create", assignments) if noun.singular and assignments is not None else None


@rules.rule("joint", "comma|and|with joint?")
@rules.rule("joint", "that is|with?")
def _joint(scope: Scope) -> bool:
    return True


# Free text or a bare state may be the end of a title, unless something parts it from that: "called Shop closed".
@rules.rule("NEW", "NEW joint? DETAIL", settles="doubt_bare_name")
@rules.rule("NEW", "NEW joint STATE|TEXT_DETAIL|PHRASE", settles="doubt_bare_name")
@rules.rule("NEW", "NEW STATE|TEXT_DETAIL", "unparted_detail")
def _detailed(scope: Scope, edit: Edit, detail: Assignments | None) -> Edit | None:
    assignments = merged(edit.assignments, detail)
    return Edit("create", assignments) if assignments else None


@rules.rule("NEW", "NEW PHRASE", settles="doubt_bare_name")
def _with_phrase(scope: Scope, edit: Edit, detail: Assignments) -> Scored:
    """A phrase names no field, so it may as well be the end of the name: "Made in Italy"."""
    return scored(_detailed(scope, edit, detail), *["splits_name"] * edit.ends_open)


@rules.rule("NEW", "NEW comma? called|colon|topic TEXT", settles="doubt_no_verb")
def _called(scope: Scope, edit: Edit, text: Text) -> Scored:
    named = _detailed(scope, edit, naming(scope, text))
    return scored(named and replace(named, ends_open=text.is_open and not text.exact), *run_on(text))


@rules.rule("NEW", "create new? STATE? ENTITY TEXT", "no_preposition")
def _named(scope: Scope, one: Assignments | None, noun: Selection, text: Text) -> Scored | None:
    edit = _new(scope, one, None, noun)
    if edit is None or text.opens_with_known_word or text.is_email:
        return None
    # "Add product Chai to order 7" names nothing new, and "create a customer report" no customer.
    named, own = _called(scope, edit, text)
    doubts = [*own] or ["text_holds_known_word"] * (text.has_small_words or text.before_to)
    doubts += ["doubt_bare_name"] * (text.text.islower() and not text.exact)
    return scored(named, *doubts)


@rules.rule("NEW", "create TEXT as new? ENTITY")
def _named_first(scope: Scope, text: Text, noun: Selection) -> Scored | None:
    return _named(scope, None, noun, text)


@rules.rule("DETAIL", "TEXT", "unnamed_field")
def _address(scope: Scope, text: Text) -> list[Assignments | None]:
    fields = (field for field in roles.plain_fields(scope.entity) if "email" in name_words(field.label))
    return [assigned(scope, scope.own(field), text) for field in fields] if text.is_email else []


@rules.rule("DETAIL", "FIELD_DETAIL")
@rules.rule("PHRASE", "in|as STATE")
@rules.rule("DETAIL", "assigned OWNER")
def _same(scope: Scope, assignments: Assignments) -> Assignments:
    return assignments


@rules.rule("DETAIL", "NUMBER inside? FIELD", "field_after")
def _quantity(scope: Scope, number: Number, attribute: Attribute) -> Assignments | None:
    return assigned(scope, attribute, number) if attribute.field in roles.measures(scope.entity) else None


@rules.rule("DETAIL", "MEASURING NUMBER", "unnamed_field")
def _measure(scope: Scope, scale: str, number: Number) -> list[Assignments | None]:
    return [assigned(scope, scope.own(f), number) for f in roles.on_scale(roles.measures(scope.entity), scale)]


@rules.rule("DETAIL", "for|at NUMBER", "unnamed_field")
def _money(scope: Scope, number: Number) -> list[Assignments | None]:
    return _measure(scope, "amount", number) if number.unit == "money" else []


@rules.rule("PHRASE", "for VALUE", settles="hop")
@rules.rule("DETAIL", "for|to|on|topic POINTED", "field_named", settles="hop")
def _for(scope: Scope, value: Value) -> list[Assignments | None]:
    holders = [scope.own(scope.entity.fields[each.field]) for each in scope.entity.references.values()]
    return [assigned(scope, each, value) for each in holders]


@rules.rule("DETAIL", "in TEXT", "guessed_field")
def _place(scope: Scope, text: Text) -> list[Assignments | None]:
    """A place that no record has yet could be a city or a country."""
    places = [field for field in roles.plain_fields(scope.entity) if roles.has_role(field, "place")]
    return [assigned(scope, scope.own(field), text) for field in places] if text.plain else []


@rules.rule("PHRASE", "in VALUE comma VALUE", settles="stored_fact")
def _two_places(scope: Scope, one: Value, other: Value) -> Assignments | None:
    first = state(scope, one)
    return first and merged(first, state(scope, other))


@rules.rule("REQUEST", "NEW")
def _create(scope: Scope, edit: Edit) -> Scored:
    """ "Open a ticket", with no more said, is not a question about open tickets."""
    return scored(replace(edit, ends_open=False), *["bare_create"] * (not edit.assignments))
