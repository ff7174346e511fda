"""A date that stands apart from its verb: "shipped to Spain in May" is about the day of shipping."""

from agent.planner.chart import Grammar, Scored, scored
from agent.planner.filters import contradict
from agent.planner.grammar.comparisons import bound
from agent.planner.meanings import Attribute, Predicate
from agent.planner.scope import Scope
from records.query import Condition, Filter, Group, all_of, conditions_in, conjuncts

rules = Grammar()

# The date that a verb names, and what has been said since the verb.
Clause = tuple[Attribute, tuple[Filter, ...]]


def tests_date(scope: Scope, predicate: Predicate) -> bool:
    return any(scope.date_at(each.path) for each in conditions_in(predicate.filter))


@rules.rule("CLAUSE", "FIELD PREDICATE")
def _clause(scope: Scope, verb: Attribute, predicate: Predicate) -> Clause | None:
    return _longer(scope, (verb, ()), predicate) if verb.field.is_dated and not (verb.is_noun or verb.route) else None


@rules.rule("CLAUSE", "CLAUSE and|with? PREDICATE")
def _longer(scope: Scope, clause: Clause, predicate: Predicate) -> Clause | None:
    """Another verb, or a date of its own, ends the clause."""
    if predicate.verbal or predicate.has_verb or tests_date(scope, predicate):
        return None
    filters = (*clause[1], *conjuncts(predicate.filter))
    return None if contradict(filters) else (clause[0], filters)


@rules.rule("PREDICATE", "CLAUSE comma? PERIOD", "verb_dated")
def _dated(scope: Scope, clause: Clause, test: Filter) -> list[Scored]:
    verb, filters = clause
    return [
        scored(Predicate(all_of(*filters, dated), has_verb=True))
        for dated, _ in bound(verb, test)
        if isinstance(dated, Condition | Group)
    ]
