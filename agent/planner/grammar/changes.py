"""Updates and deletes, as `Edit` values."""

from dataclasses import replace
from enum import Enum
from typing import Any, Literal

from agent.lexicon import roles
from agent.lexicon.english import english
from agent.lexicon.names import core_words
from agent.lexicon.tokens import name_words
from agent.planner.chart import Grammar, Scored, scored
from agent.planner.filters import members, negated, opposite, rerouted, truth
from agent.planner.grammar.predicates import keyed
from agent.planner.meanings import (
    Assignments,
    Attribute,
    Edit,
    EitherDay,
    Number,
    Referred,
    Selection,
    Text,
    Value,
    When,
)
from agent.planner.scope import Scope
from records.periods import period
from records.query import Condition, Query, all_of

rules = Grammar()


class Word(Enum):
    YES = "yes"
    NO = "no"
    NOTHING = "nothing"
    ME = "me"


Given = Number | When | Text | Value | Word
GIVEN = "NUMBER|DATE|TEXT|VALUE|WORD"


def merged(earlier: Assignments, later: Assignments | None) -> Assignments | None:
    """None if a field would be set twice."""
    return earlier + later if later and dict(earlier).keys().isdisjoint(dict(later)) else None


def assigned(scope: Scope, attribute: Attribute, given: Given) -> Assignments | None:
    """None unless the value has the field's type."""
    field = attribute.field
    if attribute.is_fragment:
        return None
    if attribute.route or field.is_json:
        return None if attribute.route or given is not Word.NOTHING else ((field.name, None),)
    if given is Word.NOTHING:
        return ((field.name, None),)
    if len(attribute.together) > 1:
        return naming(scope, given) if isinstance(given, Text) else None
    value = _referred(scope, attribute, given) if attribute.reference else _plain(scope, attribute, given)
    return None if value is None else ((field.name, value),)


def _plain(scope: Scope, attribute: Attribute, given: Given) -> Any:
    field = attribute.field
    match given:
        case Word.YES | Word.NO if field.type == "boolean":
            return given is Word.YES
        case Word.ME if field in roles.owner_fields(scope.entity) and (found := scope.user_in(attribute)):
            return found[1]
        case Number() if field.is_number and (given.unit != "percent" or roles.has_role(field, "percent")):
            return given.value
        case When() if field.is_time:
            is_ahead = roles.has_role(field, "future") and given.ahead
            spellings = [given.ahead] if is_ahead else dict.fromkeys(filter(None, (given.spelled, given.ahead)))
            periods = (period(each, scope.view.now.date()) for each in spellings)
            days = [each.first.isoformat() for each in periods if each and each.first == each.last]
            return EitherDay((days[0], days[1])) if days[1:] else next(iter(days), None)
        case Text() if field.is_text and not field.values:
            return given.text if given.exact or not english().is_a(given.text.lower(), "me") else None
        case Value() if given.attribute.path == attribute.path and given.kind == "listed":
            return (state(scope, given) or (("", None),))[0][1]
    return None


def _referred(scope: Scope, attribute: Attribute, given: Given) -> Referred | None:
    route, target = attribute.onward or "", scope.target(attribute)
    if isinstance(given, Value) and given.kind == "name" and given.attribute.route == route:
        return Referred(rerouted(given.filter, route))
    if isinstance(given, Number) and target and (keys := keyed(target, "", Condition("", "eq", given))):
        return Referred(keys[0])
    if given is Word.ME and (found := scope.user_in(attribute)):
        return Referred(Condition(found[0].removeprefix(route), "eq", found[1]))
    return None


@rules.rule("STATE", "VALUE")
def state(scope: Scope, value: Value) -> Assignments | None:
    """What makes a record pass the value's test, where just one value does."""
    attribute, field = value.attribute, value.attribute.field
    if attribute.route or attribute.is_fragment or value.kind == "name" or field.is_list:
        return None
    if not field.values and value.kind == "listed":
        if field.type not in ("boolean", "integer") or attribute.reference:
            return ((field.name, None),) if value.filter == Condition(field.name, "exists", False) else None
        holds = value.filter == truth(attribute, holds=True)
        return ((field.name, holds if field.type == "boolean" else int(holds)),)
    excluded = members(negated(value.filter))
    passing = members(value.filter) or [each for each in field.values if excluded and each not in excluded]
    return ((field.name, passing[0]),) if len(passing) == 1 else None


@rules.rule("STATE", "not VALUE")
def _opposite_state(scope: Scope, value: Value) -> Assignments | None:
    return state(scope, Value(value.attribute, opposite(value), value.kind))


@rules.rule("STATE", "VALUE FIELD", "field_named")
def _state_of(scope: Scope, value: Value, attribute: Attribute) -> Assignments | None:
    return state(scope, value) if value.attribute.path == attribute.path else None


@rules.rule("WORD", "TRUTH")
def _truth(scope: Scope, word: str) -> Word:
    return Word(word)


@rules.rule("WORD", "blank")
def _nothing(scope: Scope) -> Word:
    return Word.NOTHING


@rules.rule("WORD", "me")
def _me(scope: Scope) -> Word:
    return Word.ME


@rules.rule("SETTING", f"their? FIELD to|as|is {GIVEN}")
def _setting(scope: Scope, attribute: Attribute, given: Given) -> Assignments | None:
    return assigned(scope, attribute, given)


@rules.rule("FIELD_DETAIL", f"at? their? FIELD is|of|to|on|equals {GIVEN}", "field_named")
@rules.rule("FIELD_DETAIL", f"at? their? FIELD {GIVEN}")
def _detail(scope: Scope, attribute: Attribute, given: Given) -> Assignments | None:
    return None if isinstance(given, Text) and not given.exact else assigned(scope, attribute, given)


@rules.rule("TEXT_DETAIL", "their? FIELD is|of|to|equals TEXT", "field_named")
@rules.rule("TEXT_DETAIL", "their? FIELD TEXT")
def _text_detail(scope: Scope, attribute: Attribute, text: Text) -> Scored:
    doubts = ["text_opens_with_known_word"] * text.opens_with_known_word + run_on(text)
    return scored(assigned(scope, attribute, text), *doubts)


def run_on(text: Text) -> list[str]:
    return ["text_may_run_on"] * (text.may_run_on and not text.exact)


@rules.rule("MORE", "comma? and|comma set? it? as? SETTING|STATE MORE?")
@rules.rule("MORE", "comma? and|comma assign it|ones? OWNER MORE?")
def _more(scope: Scope, first: Assignments, rest: Assignments | None) -> Assignments | None:
    return merged(first, rest) if rest else first


def _edit(
    scope: Scope, selection: Selection, operation: Literal["update", "delete"], assignments: Assignments = ()
) -> Scored | None:
    if selection.select or (selection.sort and not selection.limit):
        return None
    one = selection.singular and not (selection.limit and selection.limit > 1)
    # A named record needs no condition: "remove Acme from North" may be no delete, and "ticket 7: priority high" sets.
    is_odd = selection.named and len(selection.filters) > max(1, len(scope.entity.title_fields))
    edit = Edit(operation, assignments, all_of(*selection.filters), selection.sort, selection.limit, one)
    return scored(edit, *[f"condition_on_named_{operation}"] * is_odd)


@rules.rule("REQUEST", "set RECORDS as|to STATE MORE?")
@rules.rule("REQUEST", "set RECORDS STATE MORE?", "no_preposition")
@rules.rule("REQUEST", "set RECORDS possessive|colon|comma|with? set? SETTING MORE?")
@rules.rule("REQUEST", "of RECORDS comma? set SETTING MORE?")
def update(scope: Scope, selection: Selection, first: Assignments | None, rest: Assignments | None) -> Scored | None:
    assignments = first and _more(scope, first, rest)
    return _edit(scope, selection, "update", assignments) if assignments else None


# Terse details are for one record only: of several, "with priority high" says which.
@rules.rule("REQUEST", "set RECORDS possessive|colon|comma? FIELD_DETAIL", "terse_setting")
def _update_one(scope: Scope, selection: Selection, detail: Assignments) -> Scored | None:
    return update(scope, selection, detail, None) if selection.named and selection.singular else None


@rules.rule("REQUEST", "REQUEST comma? and|comma|with set? FIELD_DETAIL|TEXT_DETAIL", "terse_setting")
def _besides(scope: Scope, edit: Edit | Query, detail: Assignments | None) -> Edit | None:
    if not (isinstance(edit, Edit) and edit.operation == "update" and edit.one):
        return None
    assignments = merged(edit.assignments, detail)
    return replace(edit, assignments=assignments) if assignments else None


@rules.rule("REQUEST", "REQUEST on? DATE", "dated_state")
def _dated(scope: Scope, edit: Edit | Query, when: When) -> list[Edit | None]:
    """ "Mark order 7 as shipped today" also sets the date that is named after the state."""
    states = [name_words(str(value)) for _, value in edit.assignments[-1:]] if isinstance(edit, Edit) else []
    dates = [scope.own(field) for field in roles.dates(scope.entity) if core_words(field.label) in states]
    return [_besides(scope, edit, assigned(scope, each, when)) for each in dates]


@rules.rule("REQUEST", f"set FIELD of RECORDS to|as {GIVEN} MORE?")
def set_of(
    scope: Scope, field: Attribute, selection: Selection, given: Given, rest: Assignments | None
) -> Scored | None:
    return update(scope, selection, assigned(scope, field, given), rest)


@rules.rule("REQUEST", f"assign RECORDS FIELD of {GIVEN}", "field_named")
def _give(scope: Scope, selection: Selection, field: Attribute, given: Given) -> Scored | None:
    return set_of(scope, field, selection, given, None) if selection.named else None


@rules.rule("REQUEST", "set SETTING MORE? of RECORDS")
def _set_for(scope: Scope, first: Assignments, rest: Assignments | None, selection: Selection) -> Scored | None:
    return update(scope, selection, first, rest)


@rules.rule("REQUEST", "COMMAND RECORDS MORE?", "commanded")
def _command(scope: Scope, value: Value, selection: Selection, rest: Assignments | None) -> Scored | None:
    return update(scope, selection, state(scope, value), rest)


@rules.rule("REQUEST", "rename RECORDS to|as TEXT")
def _rename(scope: Scope, selection: Selection, text: Text) -> Scored | None:
    return update(scope, selection, naming(scope, text), None) if selection.singular else None


def naming(scope: Scope, text: Text) -> Assignments | None:
    """A person's name fills a first and a last name only where there is no doubt how it divides."""
    fields = roles.name_fields(scope.entity)
    parts = text.text.split() if len(fields) > 1 else [text.text]
    return tuple(zip((field.name for field in fields), parts, strict=True)) if len(parts) == len(fields) else None


@rules.rule("OWNER", f"to {GIVEN}")
def _owner(scope: Scope, given: Given) -> list[Scored]:
    for field in roles.owner_fields(scope.entity):
        attribute = scope.own(field)
        if isinstance(given, Value) and given.attribute.path == attribute.path:
            return [scored(((field.name, value),), "field_named") for value in members(given.filter)]
        if isinstance(given, Text) and not (given.exact or given.plain):
            return []
        if assignments := assigned(scope, attribute, given):
            return [scored(assignments, *["unknown_owner"] * (isinstance(given, Text) and not given.exact))]
    return []


@rules.rule("REQUEST", "assign RECORDS OWNER MORE?")
def _assign(scope: Scope, selection: Selection, first: Assignments, rest: Assignments | None) -> Scored | None:
    return update(scope, selection, first, rest)


@rules.rule("REQUEST", "assign|set RECORDS to FIELD? VALUE|NUMBER", "unnamed_field")
def _move(scope: Scope, selection: Selection, field: Attribute | None, given: Value | Number) -> list[Scored | None]:
    if field is None and isinstance(given, Number):
        return []
    holders = [field] if field else [scope.own(scope.entity.fields[r.field]) for r in scope.entity.references.values()]
    return [update(scope, selection, assigned(scope, each, given), None) for each in holders if each.reference]


@rules.rule("REQUEST", "unassign RECORDS")
def _unassign(scope: Scope, selection: Selection) -> list[Scored | None]:
    return [_clear(scope, scope.own(field), selection) for field in roles.owner_fields(scope.entity)[:1]]


@rules.rule("REQUEST", "shift|clear|unassign VALUE off|from RECORDS")
def _take_off(scope: Scope, value: Value, selection: Selection) -> list[Scored | None]:
    """ "Take Ann off ticket 7" clears its owner, if that is Ann."""
    rows = replace(selection, filters=(*selection.filters, value.filter))
    owners = (scope.own(field) for field in roles.owner_fields(scope.entity))
    held = (each for each in owners if value.attribute.path == each.path or value.attribute.route == each.onward)
    return [_clear(scope, each, rows) for each in held]


@rules.rule("REQUEST", "clear FIELD of RECORDS")
def _clear(scope: Scope, attribute: Attribute, selection: Selection) -> Scored | None:
    return update(scope, selection, assigned(scope, attribute, Word.NOTHING), None)


@rules.rule("REQUEST", "clear RECORDS possessive? FIELD")
def _clear_its(scope: Scope, selection: Selection, attribute: Attribute) -> Scored | None:
    # In "delete the Yoga class", the last word is the record and not its class name.
    return None if attribute.field in roles.name_fields(scope.entity) else _clear(scope, attribute, selection)


@rules.rule("REQUEST", "delete RECORDS")
def _delete(scope: Scope, selection: Selection) -> Scored | None:
    return _edit(scope, selection, "delete")
