"""Updates that say what a field holds now: in "from open to waiting", the first value is a condition."""

from dataclasses import replace

from agent.planner.chart import Grammar, Scored
from agent.planner.filters import routed
from agent.planner.grammar.changes import GIVEN, Given, assigned, state, update
from agent.planner.meanings import Assignments, Attribute, EitherDay, Referred, Selection, Value
from agent.planner.scope import Scope
from records.query import Condition, Filter

rules = Grammar()

# The test of the old value, and the new one.
Transition = tuple[Filter, Assignments]


def _holding(scope: Scope, attribute: Attribute, given: Given) -> Filter | None:
    if isinstance(given, Value) and given.attribute.path == attribute.path:
        return given.filter
    match assigned(scope, attribute, given):
        case [(name, None)]:
            return Condition(name, "exists", False)
        case [(_, Referred() as referred)]:
            return routed(referred.filter, attribute.onward or "")
        case [(name, value)]:
            return Condition(name, "eq", value.days[0] if isinstance(value, EitherDay) else value)
    return None


@rules.rule("TRANSITION", f"their? FIELD from {GIVEN} to {GIVEN}", "field_named")
def _of_field(scope: Scope, attribute: Attribute, old: Given, new: Given) -> Transition | None:
    test, assignments = _holding(scope, attribute, old), assigned(scope, attribute, new)
    return (test, assignments) if test and assignments else None


@rules.rule("TRANSITION", "from VALUE to VALUE")
def _of_state(scope: Scope, old: Value, new: Value) -> Transition | None:
    assignments = state(scope, new) if old.attribute.path == new.attribute.path else None
    return (old.filter, assignments) if assignments else None


@rules.rule("REQUEST", "set RECORDS possessive? TRANSITION MORE?", "spelled_out")
@rules.rule("REQUEST", "of RECORDS comma? set TRANSITION MORE?", "spelled_out")
def _moved(scope: Scope, rows: Selection, transition: Transition | None, rest: Assignments | None) -> Scored | None:
    if transition is None:
        return None
    return update(scope, replace(rows, filters=(*rows.filters, transition[0])), transition[1], rest)


@rules.rule("REQUEST", "set TRANSITION of RECORDS MORE?", "spelled_out")
def _moved_for(scope: Scope, transition: Transition, rows: Selection, rest: Assignments | None) -> Scored | None:
    return _moved(scope, rows, transition, rest)


@rules.rule("REQUEST", f"set FIELD of RECORDS from {GIVEN} to {GIVEN} MORE?", "spelled_out", "field_named")
def _field_moved(
    scope: Scope, attribute: Attribute, rows: Selection, old: Given, new: Given, rest: Assignments | None
) -> Scored | None:
    return _moved(scope, rows, _of_field(scope, attribute, old, new), rest)
