"""Words that lean on the conversation: "those" in a change, an amendment to one, and answers to a question."""

from dataclasses import replace
from decimal import Decimal

from agent.planner.chart import Grammar, Scored, scored
from agent.planner.filters import both, members, negated, one_of
from agent.planner.grammar.adjustments import adjust
from agent.planner.grammar.changes import Given, assigned, merged, update
from agent.planner.grammar.predicates import keyed
from agent.planner.meanings import Adjustment, Assignments, Attribute, Edit, Number, Predicate, Selection, Text, Value
from agent.planner.scope import Scope
from records.query import Filter, all_of, conditions_in, conjuncts

rules = Grammar()


def _pointed(scope: Scope, *, singular: bool) -> Selection | None:
    those = scope.those
    if those is None or (those.is_one and not singular):
        return None
    # Of a change that is being amended, "it" is all that it touches.
    return Selection(tuple(conjuncts(those.filter)), singular=those.is_one if those.proposed else singular)


@rules.rule("NOUN", "several ENTITY?", "pointed")
def _several(scope: Scope, _: object) -> Selection | None:
    return _pointed(scope, singular=False)


@rules.rule("NOUN", "both ENTITY?", "pointed")
def _both(scope: Scope, _: object) -> Selection | None:
    rows = _pointed(scope, singular=False)
    return rows and replace(rows, every=True)


@rules.rule("NOUN", "single ENTITY?", "pointed", "named")
def _single(scope: Scope, noun: Selection | None) -> Selection | None:
    return _pointed(scope, singular=noun.singular if noun else True)


@rules.rule("NOUN", "number? NUMBERS", "pointed", "no_noun")
def _numbered(scope: Scope, numbers: Filter) -> list[Selection]:
    keys = keyed(scope.entity, "", numbers) if scope.those else []
    return [Selection((each,), singular=len(members(numbers)) == 1, named=True) for each in keys]


@rules.rule("PLACES", "ORDINAL")
def _place(scope: Scope, place: str) -> tuple[int, ...] | None:
    return (int(place),) if scope.those else None


@rules.rule("PLACES", "PLACES one? comma? and|comma PLACES")
def _places(scope: Scope, first: tuple[int, ...], rest: tuple[int, ...]) -> tuple[int, ...]:
    return first + rest


@rules.rule("PLACES", "row NUMBER")
def _row(scope: Scope, number: Number) -> tuple[int, ...] | None:
    return _place(scope, number.written) if number.is_whole and number.value and number.written.isdigit() else None


@rules.rule("PLACES", "ORDINAL NUMBER")
def _run(scope: Scope, end: str, number: Number) -> tuple[int, ...] | None:
    """ "The first three", "the last two"."""
    if not (scope.those and number.is_whole and 1 < number.value <= len(scope.those.shown) and end in ("1", "-1")):
        return None
    return tuple(int(end) * place for place in range(1, int(number.value) + 1))


@rules.rule("SET", "PLACES one|ones|row|records? listed_there?", "pointed", "by_place")
def _at_places(scope: Scope, places: tuple[int, ...]) -> Selection | None:
    shown = scope.those.shown if scope.those else ()
    if max(map(abs, places)) > len(shown):
        return None
    return Selection((one_of("uuid", [shown[place - (place > 0)] for place in places]),), singular=len(places) == 1)


@rules.rule("SET", "PLACES ENTITY listed_there?", "pointed", "by_place")
def _nouns_at_places(scope: Scope, places: tuple[int, ...], _: object) -> Selection | None:
    return _at_places(scope, places)


@rules.rule("REQUEST", "set SETTING MORE?", "pointed", "no_noun")
def _set_unsaid(scope: Scope, first: Assignments, rest: Assignments | None) -> Scored | None:
    rows = _pointed(scope, singular=True)
    return update(scope, rows, first, rest) if rows else None


@rules.rule("REQUEST", "ADJUST FIELD by? NUMBER", "pointed")
def _adjust_unsaid(scope: Scope, way: str, attribute: Attribute, number: Number) -> Scored | None:
    rows = _pointed(scope, singular=bool(scope.those and scope.those.is_one))
    return adjust(scope, way, attribute, rows, number) if rows else None


@rules.rule("CHANGE", "then|and? REQUEST also?")
def _change(scope: Scope, request: object) -> Edit | None:
    return request if isinstance(request, Edit) and request.operation != "create" else None


# Amendments to a change that was proposed.


def _proposed(scope: Scope) -> Edit:
    assert scope.those is not None
    assert scope.those.proposed is not None
    return scope.those.proposed


def _is_amending(scope: Scope) -> bool:
    return bool(scope.those and scope.those.proposed)


def _setting(scope: Scope, assignments: Assignments) -> Edit:
    proposed = _proposed(scope)
    return replace(proposed, assignments=tuple((dict(proposed.assignments) | dict(assignments)).items()))


@rules.rule("AMENDMENT", "refusal? rather|to|as|by? NUMBER instead?", "spelled_out")
@rules.rule("AMENDMENT", "refusal? rather to|as? DATE|VALUE|WORD|TEXT instead?", "spelled_out")
@rules.rule("AMENDMENT", "refusal? to|as? DATE|VALUE|WORD|TEXT instead")
@rules.rule("AMENDMENT", "refusal? NUMBER|DATE|VALUE enough")
@rules.rule("AMENDMENT", "correcting comma? to|as? DATE|VALUE")
def _other_value(scope: Scope, given: Given) -> list[Scored]:
    if not _is_amending(scope) or (isinstance(given, Text) and not given.exact and given.text.islower()):
        return []
    options: list[Assignments | None] = []
    for name, old in _proposed(scope).assignments:
        if isinstance(old, Adjustment):
            options += [((name, each),) for each in _readjusted(old, given)]
        elif isinstance(given, Value) and given.attribute.path == name and given.kind == "stored":
            options += [((name, each),) for each in members(given.filter)]
        else:
            options.append(assigned(scope, scope.own(scope.entity.fields[name]), given))
    doubts = ["unverified"] * isinstance(given, Text)
    return [scored(_setting(scope, each), *doubts) for each in options if each]


@rules.rule("AMENDMENT", "refusal? rather? NUMBER|DATE|VALUE comma? not NUMBER|DATE|VALUE", "spelled_out")
def _not_that_value(scope: Scope, given: Given, _: Given) -> list[Scored]:
    return _other_value(scope, given)


def _readjusted(old: Adjustment, given: Given) -> list[Adjustment]:
    """In the same direction. After a percentage, a bare number may be another, or an amount."""
    if not isinstance(given, Number):
        return []
    is_down = old.amount < (old.how == "multiply") or given.value < 0
    amount = -abs(given.value) if is_down else given.value
    share, sum_ = Adjustment("multiply", 1 + amount / Decimal(100)), Adjustment("add", amount)
    return [share] if given.unit == "percent" else [sum_] if given.unit or old.how == "add" else [share, sum_]


@rules.rule("AMENDMENT", "refusal? rather? SETTING|FIELD_DETAIL instead?")
def _other_setting(scope: Scope, assignments: Assignments) -> Edit | None:
    is_update = _is_amending(scope) and _proposed(scope).operation == "update"
    return _other_change(scope, replace(_proposed(scope), assignments=assignments)) if is_update else None


@rules.rule("AMENDMENT", "refusal? REQUEST instead?", "field_named")
def _other_change(scope: Scope, request: object) -> Edit | None:
    """A new value for one of its fields leaves the others as they were proposed."""
    edit = _change(scope, request)
    if not (edit and _is_amending(scope)):
        return None
    proposed = _proposed(scope)
    overlaps = not dict(proposed.assignments).keys().isdisjoint(dict(edit.assignments))
    return _setting(scope, edit.assignments) if overlaps and edit.filter == proposed.filter else edit


@rules.rule("AMENDMENT", "and|but? also REQUEST", "field_named", "field_named")
@rules.rule("AMENDMENT", "and|but? REQUEST also", "field_named", "field_named")
@rules.rule("AMENDMENT", "and REQUEST", "field_named", "field_named")
def _further_change(scope: Scope, request: object) -> Edit | None:
    edit = _change(scope, request)
    if not (edit and _is_amending(scope)):
        return None
    proposed = _proposed(scope)
    is_same = (edit.operation, edit.filter) == ("update", proposed.filter) and proposed.operation == "update"
    return _setting(scope, edit.assignments) if is_same else None


@rules.rule("AMENDMENT", "refusal? rather of? RECORDS instead?", "field_named")
@rules.rule("AMENDMENT", "refusal? do|of? RECORDS instead", "field_named")
def _other_records(scope: Scope, rows: Selection) -> Edit | None:
    if not _is_amending(scope) or rows.select or not rows.filters or (rows.sort and not rows.limit):
        return None
    return replace(_proposed(scope), filter=all_of(*rows.filters), sort=rows.sort, limit=rows.limit, one=rows.singular)


@rules.rule("AMENDMENT", "correcting comma? RECORDS", "nested")
def _other_record(scope: Scope, rows: Selection) -> Edit | None:
    return _other_records(scope, rows) if rows.singular and _is_amending(scope) and _proposed(scope).one else None


@rules.rule("AMENDMENT", "refusal? rather PREDICATE instead?")
@rules.rule("AMENDMENT", "refusal? PREDICATE instead")
def _other_condition(scope: Scope, predicate: Predicate) -> Edit | None:
    """It takes the place of the condition on the same field."""
    paths = {each.path for each in conditions_in(predicate.filter)}
    before = list(conjuncts(_proposed(scope).filter)) if _is_amending(scope) else []
    kept = [each for each in before if paths.isdisjoint(test.path for test in conditions_in(each))]
    return replace(_proposed(scope), filter=both(all_of(*kept), predicate.filter)) if kept != before else None


@rules.rule("AMENDMENT", "refusal? only NARROWING", "narrows", "spelled_out", "field_named")
@rules.rule("AMENDMENT", "refusal? but? NARROWING", "narrows")
def _fewer(scope: Scope, filter_: Filter) -> Edit | None:
    return _and_fewer(scope, _proposed(scope), filter_) if _is_amending(scope) else None


@rules.rule("AMENDMENT", "AMENDMENT comma? and? only NARROWING", "nested")
def _and_fewer(scope: Scope, edit: Edit, filter_: Filter) -> Edit | None:
    """In "not the ones from Spain", the "not" is not of all that were proposed."""
    is_all_denied = any(negated(each) == edit.filter for each in conjuncts(filter_))
    return None if edit.one or is_all_denied else replace(edit, filter=both(edit.filter, filter_))


# Answers to the planner's own questions.


@rules.rule("ANSWER", "stating|rather|on? NUMBER|DATE|VALUE|WORD")
def _answer(scope: Scope, given: Given) -> Given:
    return given


@rules.rule("WHICH", "stating|rather|for? RECORDS")
def _which(scope: Scope, rows: Selection) -> Selection | None:
    return rows if scope.those and not rows.select else None


@rules.rule("WHICH", "all")
def _which_all(scope: Scope) -> Selection | None:
    return _both(scope, None)


@rules.rule("WHICH", "stating|rather? NARROWING", "generic_noun")
def _which_described(scope: Scope, filter_: Filter) -> Selection | None:
    return _which(scope, Selection((filter_,)))


@rules.rule("DETAILS", "with? DETAIL|TEXT_DETAIL|STATE")
def _detail(scope: Scope, detail: Assignments) -> Assignments:
    return detail


@rules.rule("DETAILS", "DETAILS joint DETAIL|TEXT_DETAIL|STATE")
def _details(scope: Scope, earlier: Assignments, detail: Assignments) -> Assignments | None:
    return merged(earlier, detail)
