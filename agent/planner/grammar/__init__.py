"""The grammar. Each rule builds a typed value from those of its parts, or declines where the types do not fit.

TEST       what a value must satisfy: "over 500", "last month"
PREDICATE  what a record must satisfy: "freight over 500". An ADJECTIVE is one that may also stand before the noun
SET        records as far as they are described; RECORDS once their order is settled
QUANTITY   a number of each record; MEASURES are functions of some, and FIGURES have their records and KEYS too
GROUPS     a KEY as the subject: "customers in Germany"; RANKED or KEPT once a figure orders or tests them
REQUEST    a `Query`, a `Presented` one or an `Edit`; a NARROWING is a filter for a change already proposed
STEP       a request that goes on from the latest result; a SEQUEL is one, or words that no further step may follow
CHANGE     an `Edit` of records that are pointed at; an AMENDMENT is one in place of a change that was proposed
POINTED    a referred record that is at hand: "this customer". OWNED is the subject itself, said as "its"
ANSWER     a value that was asked for; WHICH is a record that was, and DETAILS are fields with their values
"""

from agent.planner.chart import Grammar
from agent.planner.grammar import (
    adjustments,
    changes,
    comparisons,
    corrections,
    creations,
    distinct,
    follow_ups,
    groups,
    idioms,
    measures,
    outputs,
    pointers,
    predicates,
    questions,
    rankings,
    related,
    sets,
    transitions,
    verbs,
)

GRAMMAR = Grammar(
    comparisons.rules,
    predicates.rules,
    verbs.rules,
    idioms.rules,
    related.rules,
    sets.rules,
    questions.rules,
    measures.rules,
    groups.rules,
    distinct.rules,
    rankings.rules,
    follow_ups.rules,
    corrections.rules,
    outputs.rules,
    changes.rules,
    transitions.rules,
    adjustments.rules,
    creations.rules,
    pointers.rules,
)
