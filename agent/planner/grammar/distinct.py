"""The different values that a field holds."""

from agent.lexicon.tokens import name_words
from agent.planner.chart import Grammar, Scored
from agent.planner.figures import Key, Summary, queries_of
from agent.planner.grammar.measures import over, such_figures
from agent.planner.meanings import Predicate, Selection
from agent.planner.scope import Scope
from records.query import Query

rules = Grammar()


@rules.rule("VALUES", "distinct values? of? KEY bare_values?")
def _distinct(scope: Scope, key: Key) -> Summary | None:
    return Summary(keys=(key,))


@rules.rule("VALUES", "KEY", "no_noun", "generic_noun")
def _bare_values(scope: Scope, key: Key) -> Summary | None:
    """ "What categories are there"."""
    own = key.attribute
    is_plain = own and own.field.is_text and not (own.route or own.reference or own.together)
    return Summary(keys=(key,)) if is_plain and key.plural else None


@rules.rule("REQUEST", "which KEY", "field_named")
def _which_listed(scope: Scope, key: Key) -> list[Query]:
    """ "What order statuses are there" does not ask for each order's."""
    summary = _bare_values(scope, key) if key.attribute and key.attribute.field.values else None
    return queries_of(scope, summary) if summary else []


@rules.rule("VALUES", "VALUES is? in_use")
def _in_use(scope: Scope, summary: Summary) -> Summary:
    return summary


@rules.rule("VALUES", "VALUES of|among SET")
@rules.rule("VALUES", "VALUES is|with|we with? SET is|with|light_verb? at?")
@rules.rule("VALUES", "VALUES is|with SET is|with|light_verb? at?")
@rules.rule("FIGURES", "MEASURES is|with|we with? SET is|with|light_verb? at?", "nested")
def _values_of(scope: Scope, summary: Summary, rows: Selection) -> Summary | None:
    is_about_values = all(str(each.expression).startswith("count_distinct") for each in summary.metrics)
    return over(scope, summary, rows) if is_about_values else None


@rules.rule("VALUES", "VALUES links? PREDICATE", "nested")
def _such_values(scope: Scope, summary: Summary, predicate: Predicate) -> Scored | None:
    return such_figures(scope, summary, predicate)


@rules.rule("VALUES", "VALUES we VERB to", "field_named")
@rules.rule("MEASURES", "MEASURES we VERB to", "field_named")
def _verb_of_field(scope: Scope, summary: Summary, verb: str) -> Summary | None:
    """ "Which countries do we ship to" is about a field with ship in its name."""
    names = [*(key.attribute.name for key in summary.keys if key.attribute), *(m.expression for m in summary.metrics)]
    return summary if any(verb in name_words(str(name)) for name in names) else None


@rules.rule("REQUEST", "asking? all? VALUES")
def _values(scope: Scope, summary: Summary) -> list[Query]:
    return queries_of(scope, summary)
