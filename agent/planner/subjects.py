"""Which entities a message may be about, and which of their related rows it may mention."""

from collections.abc import Iterator, Sequence

from agent.lexicon import roles, sales
from agent.lexicon.names import entities_implied, entities_named
from agent.planner.chart import Edge
from agent.planner.lattice import dealings
from agent.planner.relatives import Relative, relatives
from agent.planner.scope import Scope
from agent.planner.sentence import Sentence
from records.schema import Entity

MOST_ENTITIES = 12
MOST_RELATIVES = 6

_OF_SALES = ("TAKINGS", "SELLING", "sold", "bought", "spent", "units", "how_much", "worth")
_OF_FIGURES = (
    "FUNCTION", "EXTREME", "SUPERLATIVE", "PERIODIC", "COMMONEST", "stats", "per", "by", "how_much", "count",
    "distinct", "times", "we", "ADJUST", "FACTOR", "WAY",
)  # fmt: skip


def candidates(sentence: Sentence) -> Iterator[list[Entity]]:
    """Those that are named or whose figures are; then those that a field implies; then any, for a name alone."""
    view, mentions = sentence.view, sentence.mentions
    named = entities_named(mentions)
    first = list(dict.fromkeys([*named, *(each.entity for each in sentence.pointers), *_holders(sentence, named)]))
    first += [name for name in _people(sentence, named) if name not in first]
    implied = [name for name in entities_implied(mentions) if name not in first]
    if not named:
        # "Total amount" must weigh every entity that has one.
        first, implied = [*first, *implied], []
    others = [] if named else [entity.name for entity in view.readable if entity.name not in first]
    for names in (first, implied, others):
        if names:
            yield [view.entity(name) for name in names[:MOST_ENTITIES]]


def _people(sentence: Sentence, named: Sequence[str]) -> Iterator[str]:
    """Whom "who hasn't ordered" may be about."""
    for entity in sentence.view.readable if sentence.who else ():
        below = (each.entity for each in relatives(sentence.view.shape, entity))
        if sales.is_a(entity, "person") and any(each.name in named or dealings(sentence, each) for each in below):
            yield entity.name


def _holders(sentence: Sentence, named: Sequence[str]) -> Iterator[str]:
    """In "top customers by freight", the rows that are added up are orders."""
    is_rated = any(
        s.category == "SUPERLATIVE" and s.value.startswith(("merit", "rating", "size")) for s in sentence.general
    )
    is_about_sales = is_rated or sentence.has(*_OF_SALES)
    explained = {at for m in sentence.mentions if m.sense.entity in named for at in range(m.start, m.end)}
    implied = {m.sense.entity for m in sentence.mentions if m.start not in explained}
    for entity in sentence.view.readable if is_about_sales or implied else ():
        is_seller = is_about_sales and _sells(sentence, entity)
        is_meant = is_seller or (named and entity.name in implied and _has_measure(sentence, entity))
        if is_meant and (not named or _accounts_for_noun(sentence, entity)):
            yield entity.name


def _accounts_for_noun(sentence: Sentence, entity: Entity) -> bool:
    """It leads to an entity that is named, or to a field of that name: a region may be a record or a column."""
    reached = Scope(sentence.view, entity).routes
    return any(
        each.sense.entity in reached and not sentence.nouns.isdisjoint(range(each.start, each.end))
        for each in sentence.mentions
    )


def _sells(sentence: Sentence, entity: Entity) -> bool:
    return bool(sales.takings(sentence.view.shape, entity) or sales.units(entity))


def _has_measure(sentence: Sentence, entity: Entity) -> bool:
    names = {each.sense.field for each in sentence.mentions if each.sense.entity == entity.name}
    return any(field.name in names for field in roles.measures(entity))


def is_measured(sentence: Sentence, entity: Entity) -> bool:
    """Whether a figure of the entity's may make it the subject, with its noun unsaid."""
    if sentence.has(*_OF_FIGURES) and _has_measure(sentence, entity):
        return True
    return sentence.has(*_OF_SALES, "SUPERLATIVE") and _sells(sentence, entity)


def relatives_meant(sentence: Sentence, scope: Scope, spans: Sequence[Edge], depth: int) -> list[Relative]:
    """Each costs a chart of its own, so only those that some word after the subject's noun may be about."""
    kinds = (
        span for span in spans if span.category == "VALUE" and span.value.plural and not span.value.attribute.route
    )
    nouns = [span.end for span in (*kinds, *(span for span in spans if span.category == "ENTITY"))]
    if depth > 1 or not (nouns or scope.earlier):
        return []
    after = 0 if scope.earlier else min(nouns)
    named = {each.sense.entity for each in sentence.mentions if each.sense.field is None and each.start >= after}
    has_more = any(at >= after for at in sentence.uncovered(spans)) or sentence.has("containing")
    return [
        each
        for each in relatives(sentence.view.shape, scope.entity)
        if (each.is_content and has_more)
        or (not depth and _is_mentioned(sentence, each, named - {scope.entity.name}, after))
    ][:MOST_RELATIVES]


def _is_mentioned(sentence: Sentence, relative: Relative, named: set[str], after: int) -> bool:
    entity = relative.entity
    if entity.name in named or any(span.start >= after for span in dealings(sentence, entity)):
        return True
    linked = (each for each in entity.references.values() if not relative.way_back.startswith(f"{each.name}."))
    return relative.is_line and any(each.target in named for each in linked)
