"""Finds and ranks the readings of a message, looking at stored values only for as long as it is unsure."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from agent.lexicon.english import english
from agent.planner import subjects
from agent.planner.chart import Chart, Edge, Features
from agent.planner.figures import Presented
from agent.planner.free_text import text_spans
from agent.planner.grammar import GRAMMAR
from agent.planner.lattice import named_spans, plain_spans, stored_spans
from agent.planner.meanings import Edit, Those
from agent.planner.relatives import BORROWED, Relative, borrowed
from agent.planner.scope import Scope
from agent.planner.scoring import scorer
from agent.planner.sentence import Sentence
from agent.planner.stored import Found, StoredValues
from agent.planner.subjects import MOST_ENTITIES
from records.query import Query, conjuncts
from records.schema import Entity

# The ways in which `StoredValues` looks.
Look = Literal["whole", "partial", "other", "near", "sampled"]

_LOOSE = frozenset({"unverified", "fit_part", "each_as_all", "bare_units", "field_for_noun"})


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
        # Where records have no owner, "my" is all of them, which is too much to change on a guess.
        is_sweeping = isinstance(self.meaning, Edit) and "unowned" in self.features
        return self.score > scorer().abstain and not is_sweeping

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

    def __init__(
        self,
        sentence: Sentence,
        entity: Entity,
        earlier: Query | None = None,
        depth: int = 0,
        those: Those | None = None,
        *,
        is_question: bool = False,
        goals: tuple[str, ...] = (),
    ) -> None:
        """`depth` is how many steps back from the subject its entity lies. `goals` are all that will be asked of it."""
        self.sentence, self.scope, self._depth = sentence, Scope(sentence.view, entity, earlier, those), depth
        self._is_question, self._goals = is_question, goals
        self.spans = named_spans(sentence, self.scope)
        unknown = sentence.uncovered(self.spans)
        self.relatives: list[tuple[Relative, Attempt]] = [
            (each, Attempt(sentence, each.entity, depth=depth + 1, is_question=is_question, goals=BORROWED))
            for each in subjects.relatives_meant(sentence, self.scope, self.spans, depth)
        ]
        for _, relative in self.relatives:
            unknown &= sentence.uncovered(relative.spans)
        self.unknown = unknown or sentence.uncovered(plain_spans(self.spans))
        self._chart: Chart | None = None
        self._borrowed_from: list[Chart] = []

    @property
    def family(self) -> list["Attempt"]:
        return [self, *(each for _, relative in self.relatives for each in relative.family)]

    def learn(self, found: Sequence[Found]) -> None:
        spans = stored_spans(self.sentence, self.scope, found, self.unknown - self.sentence.names)
        if stored := [span for span in spans if span not in self.spans]:
            self.spans, self._chart = [*self.spans, *stored], None

    @property
    def has_subject(self) -> bool:
        own = [span.value for span in self.spans if span.category == "VALUE" and not span.value.attribute.route]
        is_named = any(value.kind == "name" for value in own)
        if is_named or any(value.plural for value in own) or any(span.category == "ENTITY" for span in self.spans):
            return True
        return bool(self._depth or self.scope.earlier or self.scope.those) or subjects.is_measured(
            self.sentence, self.scope.entity
        )

    @property
    def chart(self) -> Chart:
        charts, length = [each.chart for _, each in self.relatives], len(self.sentence.tokens)
        if self._chart is None or charts != self._borrowed_from:
            texts = text_spans(self.sentence, self.scope, plain_spans(self.spans), is_question=self._is_question)
            spans = [*self.spans, *texts]
            spans += [span for relative, each in self.relatives for span in borrowed(relative, each.chart, length)]
            self._chart = Chart(GRAMMAR, self.scope, length, spans, self.sentence.skips, scorer().score, self._goals)
            self._borrowed_from = charts
        return self._chart

    def whole(self, category: str) -> Iterator[Edge]:
        for start in self.sentence.beginnings:
            yield from (edge for edge in self.chart.edges(start, category) if edge.end in self.sentence.endings)


class Search:
    """`readings` are the best first. `attempts` are kept to explain why there are none."""

    def __init__(self, sentence: Sentence, category: str = "REQUEST", about: Sequence[Attempt] = ()) -> None:
        """With `about`, the message is read in those ways and no others."""
        self.sentence, self._category = sentence, category
        self._stored: StoredValues | None = None
        self._found: dict[tuple[str, str], list[Found]] = {}
        self.attempts: list[Attempt] = []
        self.readings: list[Reading] = []
        tiers = (
            [Attempt(sentence, entity, is_question=sentence.is_question, goals=(category, "SET")) for entity in each]
            for each in subjects.candidates(sentence)
        )
        for tier in [list(about)] if about else tiers:
            attempts = tier
            if self.attempts and sentence.nouns:
                # An entity that is not named must at least account for one that is: "the supplier of Chai".
                attempts = [
                    each for each in attempts if each.relatives or not sentence.uncovered(each.spans) >= sentence.nouns
                ]
            self.attempts += attempts
            self._improve(attempts)
            if self.readings:
                break
        if not self._is_answered:
            self._learn(self.attempts[:3], "near")

    @property
    def is_sure(self) -> bool:
        return bool(self.readings) and self.readings[0].is_sure

    @property
    def is_settled(self) -> bool:
        """Whether one reading is sure, with each name said in full."""
        if not (self.is_sure and len(self.contenders) == 1):
            return False
        # "Locations in Leeds" names its subject, though trainers have a location too.
        features = self.readings[0].features
        return _LOOSE.isdisjoint(features) and not ("no_noun" in features and 0 in self.sentence.nouns)

    @property
    def _is_answered(self) -> bool:
        return self.is_sure and "unverified" not in self.readings[0].features

    def _improve(self, attempts: Sequence[Attempt]) -> None:
        self.readings = self._ranked()
        if not (self.readings and self.readings[0].is_final):
            self._look_up(attempts)
        # "Unpaid" may be a status as well as a missing date, and "Tuesday" a value as well as a day.
        names_day = any(token.key in english().weekdays for token in self.sentence.tokens)
        if self.readings and (names_day or "event_happened" in self.readings[0].features):
            self._learn(attempts, "sampled")

    def _look_up(self, attempts: Sequence[Attempt]) -> None:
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
        attempts = [each for attempt in attempts for each in attempt.family]
        self._learn_referred(attempts, look)
        self.readings = self._ranked()
        best = self.readings[0] if self.readings else None
        # A surname may be in the subject's own rows too, and a small table needs no scan.
        if best and look == "partial" and self.sentence.samples.of(best.entity).complete:
            best = None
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
            attempt.learn([found for name in names for found in self._look(self.sentence.view.entity(name), look)])

    def _look(self, entity: Entity, look: Look) -> list[Found]:
        if self._stored is None:
            sentence, unknown = self.sentence, min((each.unknown for each in self.attempts), key=len)
            self._stored = StoredValues(sentence.samples, sentence.text, sentence.tokens, unknown)
        if (entity.name, look) not in self._found and "read" in entity.operations:
            self._found[entity.name, look] = getattr(self._stored, look)(entity)
        return self._found.get((entity.name, look), [])

    def _ranked(self) -> list[Reading]:
        return ranked(self.attempts, self._category)

    @property
    def contenders(self) -> list[Reading]:
        """The best reading, and those within the margin of it. A create in doubt is shown with its other splits."""
        if self.readings and self.readings[0].creates and not self.readings[0].is_sure:
            best, *others = self.readings
            splits = (each for each in others if each.creates and each.entity == best.entity)
            return [best, *(each for each in splits if "text_ends_in_small_word" not in each.features)]
        return [each for each in self.readings if self.readings[0].score - each.score < scorer().margin]


def ranked(attempts: Sequence[Attempt], category: str) -> list[Reading]:
    """The best first, from what the attempts know so far."""
    readings = [
        Reading(attempt.scope.entity, edge.value, edge.features)
        for attempt in attempts
        for edge in attempt.whole(category)
    ]
    best: dict[tuple[Entity, Any], Reading] = {}
    for reading in sorted(readings, key=lambda each: -each.score):
        if reading.score > scorer().floor:
            best.setdefault((reading.entity, unordered(reading.meaning)), reading)
    return list(best.values())


def unordered(meaning: Any) -> Hashable:
    """Two readings that differ only in the order of their conditions are one."""
    if isinstance(meaning, Presented):
        return unordered(meaning.query), meaning.calculations, meaning.output
    if isinstance(meaning, Query | Edit):
        return replace(meaning, filter=None), frozenset(conjuncts(meaning.filter))
    return frozenset(conjuncts(meaning))
