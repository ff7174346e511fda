"""A question's readings, from its words to its queries."""

from collections.abc import Iterator

from agent.lexicon import roles, sales
from agent.lexicon.english import VERBS
from agent.planner.assembly import orders, phrases, predicates, times, versus
from agent.planner.assembly.forms import queries
from agent.planner.assembly.joins import graph_of
from agent.planner.assembly.parts import Built
from agent.planner.assembly.sequences import sequences
from agent.planner.assembly.spans import Leaves
from agent.planner.assembly.values import typed_spans
from agent.planner.chart import Chart, Edge, Grammar
from agent.planner.grammar import comparisons
from agent.planner.ranker import Ranker
from agent.planner.sentence import Sentence
from records.query import Query, conditions_in
from records.schema import Entity

# The wider is for where nothing in the narrower makes a query.
BEAMS = (16, 64)

_GRAMMAR = Grammar(comparisons.rules, predicates.rules, versus.rules, phrases.rules, orders.rules, times.rules)


def assembled(sentence: Sentence, ranker: Ranker, subject: Entity | None = None) -> Iterator[Built]:
    """Each explains every word. With a `subject`, they are read as if that noun came first."""
    leaves, length = Leaves(sentence, subject), len(sentence.tokens)
    passed = list(leaves.with_rivals(leaves.small))
    verbs = [each._replace(category="verb") for each in passed if each.value in VERBS]
    spans = [
        *leaves.general,
        *leaves.with_rivals([*leaves.names, *leaves.values]),
        *typed_spans(sentence, leaves.unknown, leaves.values),
        *times.time_spans(leaves),
        *verbs,
    ]
    if not leaves.entities or sentence.uncovered([*spans, *passed]):
        return
    articles: dict[int, list[int]] = {}
    for span in (each for each in leaves.general if each.category == "article" and each.end - each.start == 1):
        if sentence.tokens[span.start].word in ("the", "a", "an", "our"):
            articles[span.start] = [span.end]
    chart = Chart(_GRAMMAR, leaves, length, spans, articles, ranker.score)
    pieces = [[each for each in chart.edges(start, "PIECE") if each.start == start] for start in range(length)]
    small: dict[int, list[Edge]] = {}
    for span in passed:
        small.setdefault(span.start, []).append(span)
    graph = graph_of(sentence.view.shape)
    for beam in BEAMS:
        found = [
            (query, features + own)
            for placed, features in sequences(pieces, small, graph, ranker, beam, subject)
            for query, own in queries(graph, placed)
        ]
        if sentence.who and not (sentence.nouns or subject):
            found = [each for each in found if _is_of_people(sentence, each[0])]
        if found:
            yield from found
            return


def _is_of_people(sentence: Sentence, query: Query) -> bool:
    """Whether it can be what "who" asks for. One record that is named shows who it is of."""
    entity = sentence.view.entity(query.entity)
    names = {each.name for each in roles.identifying_fields(entity)}
    is_named = any(each.path in names and each.op == "eq" for each in conditions_in(query.filter))
    return bool(query.select or query.is_summary or is_named or sales.is_a(entity, "person"))
