"""The grammar. Each rule builds a typed value from those of its parts, or declines where the types do not fit.

TEST       what a value must satisfy: "over 500", "last month"
PREDICATE  what a record must satisfy: "freight over 500". An ADJECTIVE is one that may also stand before the noun
SET        records as far as they are described; RECORDS once their order is settled
REQUEST    a `Query` or an `Edit`; a NARROWING is a filter for a change already proposed
"""

from agent.planner.chart import Grammar
from agent.planner.grammar import changes, comparisons, creations, idioms, predicates, questions, sets, verbs

GRAMMAR = Grammar(
    comparisons.rules,
    predicates.rules,
    verbs.rules,
    idioms.rules,
    sets.rules,
    questions.rules,
    changes.rules,
    creations.rules,
)
