"""A question's readings, from its words to its queries."""

from collections.abc import Iterator

from agent.planner.assembly import orders, phrases, predicates, versus
from agent.planner.assembly.forms import queries
from agent.planner.assembly.joins import graph_of
from agent.planner.assembly.parts import Built
from agent.planner.assembly.sequences import sequences
from agent.planner.assembly.small_words import VERBS
from agent.planner.assembly.spans import Leaves
from agent.planner.assembly.values import typed_spans
from agent.planner.chart import Chart, Edge, Grammar
from agent.planner.grammar import comparisons
from agent.planner.ranker import Ranker
from agent.planner.sentence import Sentence
from records.schema import Entity

# The wider is for where nothing in the narrower makes a query.
BEAMS = (16, 64)

_GRAMMAR = Grammar(comparisons.rules, predicates.rules, versus.rules, phrases.rules, orders.rules)


def assembled(sentence: Sentence, ranker: Ranker, subject: Entity | None = None) -> Iterator[Built]:
    """Each explains every word. With a `subject`, they are read as if that noun came first."""
    leaves, length = Leaves(sentence, subject), len(sentence.tokens)
    passed = list(leaves.with_rivals(leaves.small))
    verbs = [each._replace(category="verb") for each in passed if each.value in VERBS]
    spans = [
        *leaves.general,
        *leaves.with_rivals([*leaves.names, *leaves.values]),
        *typed_spans(sentence, leaves.unknown, leaves.values),
        *verbs,
    ]
    if not leaves.entities or sentence.uncovered([*spans, *passed]):
        return
    articles: dict[int, list[int]] = {}
    for span in (each for each in leaves.general if each.category == "article" and each.end - each.start == 1):
        if sentence.tokens[span.start].word in ("the", "a", "an"):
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
        if found:
            yield from found
            return
