"""Finds and ranks the readings of a message, looking at stored values only for as long as it is unsure."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from agent.lexicon.names import entities_implied, entities_named
from agent.planner.chart import Chart, Edge, Features
from agent.planner.filters import conjuncts
from agent.planner.free_text import text_spans
from agent.planner.grammar import GRAMMAR
from agent.planner.lattice import Sentence, named_spans, stored_spans
from agent.planner.meanings import Edit
from agent.planner.scope import Scope
from agent.planner.scoring import scorer
from agent.planner.stored import Found, StoredValues
from records.query import Query
from records.schema import Entity

MOST_ENTITIES = 12

# The ways in which `StoredValues` looks.
Look = Literal["whole", "partial", "other", "near"]


@dataclass(frozen=True)
class Reading:
    """`meaning` explains every word of the message."""

    entity: Entity
    meaning: Any
    features: Features

    @cached_property
    def score(self) -> float:
        return scorer().score(self.features)

    @property
    def is_sure(self) -> bool:
        return self.score > scorer().abstain

    @property
    def creates(self) -> bool:
        return isinstance(self.meaning, Edit) and self.meaning.operation == "create"

    @property
    def is_final(self) -> bool:
        """Whether no stored value could improve on it."""
        return (
            self.is_sure and "unverified" not in self.features and not (self.creates and "free_text" in self.features)
        )


class Attempt:
    """A message read as being about one entity."""

    def __init__(self, sentence: Sentence, entity: Entity) -> None:
        self.sentence, self.scope = sentence, Scope(sentence.view, entity)
        self.spans = named_spans(sentence, self.scope)
        self.unknown = sentence.uncovered(self.spans)
        self._chart: Chart | None = None

    def learn(self, found: Sequence[Found]) -> None:
        spans = stored_spans(self.sentence, self.scope, found, self.unknown - self.sentence.names)
        if stored := [span for span in spans if span not in self.spans]:
            self.spans, self._chart = [*self.spans, *stored], None

    @property
    def has_subject(self) -> bool:
        own = [span.value for span in self.spans if span.category == "VALUE" and not span.value.attribute.route]
        is_named = any(value.kind == "name" for value in own)
        return is_named or any(value.plural for value in own) or any(span.category == "ENTITY" for span in self.spans)

    @property
    def chart(self) -> Chart:
        if self._chart is None:
            spans = [*self.spans, *text_spans(self.sentence, self.scope, self.spans)]
            self._chart = Chart(GRAMMAR, self.scope, len(self.sentence.tokens), spans, self.sentence.skips)
        return self._chart

    def whole(self, category: str) -> Iterator[Edge]:
        for start in self.sentence.beginnings:
            yield from (edge for edge in self.chart.edges(start, category) if edge.end in self.sentence.endings)


class Search:
    """`readings` are the best first. `attempts` are kept to explain why there are none."""

    def __init__(self, sentence: Sentence, category: str = "REQUEST", about: Entity | None = None) -> None:
        self._sentence, self._category = sentence, category
        self._stored: StoredValues | None = None
        self._found: dict[tuple[str, str], list[Found]] = {}
        self.attempts: list[Attempt] = []
        self.readings: list[Reading] = []
        for entities in [[about]] if about else self._candidates():
            attempts = [Attempt(sentence, entity) for entity in entities]
            if self.attempts and sentence.nouns:
                # An entity that is not named must at least account for one that is: "the supplier of Chai".
                attempts = [each for each in attempts if not each.unknown >= sentence.nouns]
            self.attempts += attempts
            self._improve(attempts)
            if self.readings:
                break
        if not self._is_answered:
            self._learn(self.attempts[:3], "near")

    @property
    def _is_answered(self) -> bool:
        return bool(self.readings) and self.readings[0].is_sure and "unverified" not in self.readings[0].features

    def _candidates(self) -> Iterator[list[Entity]]:
        """The entities that are named; then those that a field implies; then any, for a record's name alone."""
        view, mentions = self._sentence.view, self._sentence.mentions
        named = entities_named(mentions)
        implied = [name for name in entities_implied(mentions) if name not in named]
        others = [] if named else [entity.name for entity in view.readable if entity.name not in implied]
        for names in (named, implied, others):
            if names:
                yield [view.entity(name) for name in names[:MOST_ENTITIES]]

    def _improve(self, attempts: Sequence[Attempt]) -> None:
        self.readings = self._ranked()
        if self.readings and self.readings[0].is_final:
            return
        self._learn(attempts, "whole")
        # With no unknown word, a whole value made of known words is likelier than part of a name.
        looks: list[Look] = ["partial", "other"] if all(each.unknown for each in attempts) else ["other", "partial"]
        for look in looks:
            if look == "partial" and not (self.readings and self.readings[0].is_final):
                self._learn(attempts, look)
            elif look == "other" and not self._is_answered:
                self._learn([each for each in attempts if each.has_subject or not each.unknown], look)

    def _learn(self, attempts: Sequence[Attempt], look: Look) -> None:
        """Referred entities are usually the smaller, and a name found there saves a scan of the subject's own rows."""
        self._learn_referred(attempts, look)
        self.readings = self._ranked()
        best = self.readings[0] if self.readings else None
        if best and best.is_final and "hop_name" in best.features and {"hop_fact", "no_noun"}.isdisjoint(best.features):
            return
        for attempt in attempts:
            attempt.learn(self._look(attempt.scope.entity, look))
        self._learn_referred(attempts, look)
        self.readings = self._ranked()

    def _learn_referred(self, attempts: Sequence[Attempt], look: Look) -> None:
        for attempt in attempts:
            # With neither its noun nor one of its records in the message, an entity cannot be the subject.
            # The name of one of its kinds may stand for its noun: "beverages".
            may_be_subject = self._category != "REQUEST" or attempt.has_subject
            names = list(attempt.scope.routes)[1:MOST_ENTITIES] if may_be_subject else list(attempt.scope.kinds)
            attempt.learn([found for name in names for found in self._look(self._sentence.view.entity(name), look)])

    def _look(self, entity: Entity, look: Look) -> list[Found]:
        if self._stored is None:
            sentence, unknown = self._sentence, min((each.unknown for each in self.attempts), key=len)
            self._stored = StoredValues(sentence.view, sentence.text, sentence.tokens, unknown)
        if (entity.name, look) not in self._found and "read" in entity.operations:
            self._found[entity.name, look] = getattr(self._stored, look)(entity)
        return self._found.get((entity.name, look), [])

    def _ranked(self) -> list[Reading]:
        readings = [
            Reading(attempt.scope.entity, edge.value, edge.features)
            for attempt in self.attempts
            for edge in attempt.whole(self._category)
        ]
        best: dict[tuple[Entity, Any], Reading] = {}
        for reading in sorted(readings, key=lambda each: -each.score):
            if reading.score > scorer().floor:
                best.setdefault((reading.entity, _unordered(reading.meaning)), reading)
        return list(best.values())

    @property
    def contenders(self) -> list[Reading]:
        """The best reading, and those within the margin of it. A create in doubt is shown with its other splits."""
        if self.readings and self.readings[0].creates and not self.readings[0].is_sure:
            best, *others = self.readings
            splits = (each for each in others if each.creates and each.entity == best.entity)
            return [best, *(each for each in splits if "text_ends_in_small_word" not in each.features)]
        return [each for each in self.readings if self.readings[0].score - each.score < scorer().margin]


def _unordered(meaning: Any) -> Hashable:
    """Two readings that differ only in the order of their conditions are one."""
    if isinstance(meaning, Query | Edit):
        return replace(meaning, filter=None), frozenset(conjuncts(meaning.filter))
    return frozenset(conjuncts(meaning))
