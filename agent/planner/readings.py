"""Finds and ranks the readings of a message, looking at stored values only for as long as it is unsure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from agent.lexicon.names import entities_implied, entities_named
from agent.planner.chart import Chart, Edge, Features
from agent.planner.free_text import text_spans
from agent.planner.grammar import GRAMMAR
from agent.planner.lattice import Sentence, named_spans, stored_spans
from agent.planner.meanings import Edit
from agent.planner.scope import Scope
from agent.planner.scoring import scorer
from agent.planner.stored import Found, StoredValues
from records.schema import Entity

MOST_ENTITIES = 12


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
    def is_final(self) -> bool:
        """Whether no stored value could improve on it."""
        creates_from_text = isinstance(self.meaning, Edit) and self.meaning.operation == "create"
        return (
            self.is_sure
            and "unverified" not in self.features
            and not (creates_from_text and "free_text" in self.features)
        )


class Attempt:
    """A message read as being about one entity."""

    def __init__(self, sentence: Sentence, entity: Entity) -> None:
        self.sentence, self.scope = sentence, Scope(sentence.view, entity)
        self.spans = self._named = named_spans(sentence, self.scope)
        self.unknown = sentence.uncovered(self.spans)
        self._chart: Chart | None = None

    def learn(self, found: Sequence[Found]) -> None:
        if stored := list(stored_spans(self.scope, found, self.unknown, self.sentence.tokens)):
            self.spans, self._chart = [*self.spans, *stored], None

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
        groups = [self._attempt(entities) for entities in ([[about]] if about else self._candidates())]
        for attempts in groups:
            self._improve(attempts, None, "whole", "partial")
            if self.readings:
                break
        if groups and not (
            self.readings and self.readings[0].is_sure and "unverified" not in self.readings[0].features
        ):
            self._improve(self.attempts[:3], "near")

    def _candidates(self) -> Iterator[list[Entity]]:
        """The entities that are named; then those that a field or a record's name may imply."""
        view, mentions = self._sentence.view, self._sentence.mentions
        named = entities_named(mentions)
        implied = [name for name in entities_implied(mentions) if name not in named]
        if not named:
            implied += [entity.name for entity in view.readable if entity.name not in implied]
        for names in (named, implied):
            if names:
                yield [view.entity(name) for name in names[:MOST_ENTITIES]]

    def _attempt(self, entities: Sequence[Entity]) -> Iterator[Attempt]:
        return (Attempt(self._sentence, entity) for entity in entities)

    def _improve(self, given: Iterator[Attempt] | Sequence[Attempt], *fits: str | None) -> None:
        attempts = list(given)
        self.attempts += [each for each in attempts if each not in self.attempts]
        for fit in fits:
            if fit is not None:
                for attempt in attempts:
                    attempt.learn([found for entity in self._searched(attempt) for found in self._look(entity, fit)])
            self.readings = self._ranked()
            if self.readings and self.readings[0].is_final:
                return

    def _searched(self, attempt: Attempt) -> list[Entity]:
        entities = (self._sentence.view.entity(name) for name in attempt.scope.routes)
        return [entity for entity in entities if "read" in entity.operations][:MOST_ENTITIES]

    def _look(self, entity: Entity, fit: str) -> list[Found]:
        if self._stored is None:
            sentence, unknown = self._sentence, min((each.unknown for each in self.attempts), key=len)
            self._stored = StoredValues(sentence.view, sentence.text, sentence.tokens, unknown)
        if (entity.name, fit) not in self._found:
            look = {"whole": self._stored.whole, "partial": self._stored.partial, "near": self._stored.near}[fit]
            self._found[entity.name, fit] = look(entity)
        return self._found[entity.name, fit]

    def _ranked(self) -> list[Reading]:
        readings = [
            Reading(attempt.scope.entity, edge.value, edge.features)
            for attempt in self.attempts
            for edge in attempt.whole(self._category)
        ]
        best: dict[tuple[Entity, Any], Reading] = {}
        for reading in sorted(readings, key=lambda each: -each.score):
            if reading.score > scorer().floor:
                best.setdefault((reading.entity, reading.meaning), reading)
        return list(best.values())

    @property
    def contenders(self) -> list[Reading]:
        """The best reading, and those within the margin of it."""
        return [each for each in self.readings if self.readings[0].score - each.score < scorer().margin]
