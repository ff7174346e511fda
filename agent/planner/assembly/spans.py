"""The leaves of a question's chart, and the entities that they may be about."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

from agent.lexicon import roles
from agent.lexicon.english import VERBS, english
from agent.lexicon.tokens import name_words
from agent.planner.assembly.joins import graph_of
from agent.planner.assembly.names import is_plain, is_whole, name_spans
from agent.planner.assembly.pieces import Column, Test
from agent.planner.assembly.small_words import is_marked, small_spans
from agent.planner.assembly.values import value_spans
from agent.planner.chart import Edge, Features
from agent.planner.lattice import opposite_spans, sold_out_spans
from agent.planner.scope import Scope
from agent.planner.sentence import Sentence
from records.query import Condition
from records.schema import Entity

MOST_ENTITIES = 26

# `wordy.toml` has classes of these names, which take the place of the others.
_REDEFINED = ("tally", "distinct", "WAY", "ORDINAL")


class Leaves:
    """`entities` are those that the words may be about, and `named` those whose noun is among them."""

    def __init__(self, sentence: Sentence, subject: Entity | None = None) -> None:
        """`subject` is the entity of an earlier result that the words go on from."""
        self.sentence, self.view, self._given = sentence, sentence.view, [subject] if subject else []
        self.words = {token.word for token in sentence.tokens}
        # What each kind of adjective may measure, once that has been asked.
        self.scales: dict[str, list[tuple[Column, Features]]] = {}
        self.general, names = _general(sentence), name_spans(sentence)
        nouns = [each for each in names if each.category == "THING"]
        # With no noun said in full, part of one will do: "staff" for staff profiles.
        said = list(filter(is_plain, nouns)) or [each for each in nouns if each.features[0] == "link:same"]
        self.named = dict.fromkeys([*self._given, *(each.value.entity for each in said)])
        anchors = list(filter(is_plain, names)) or names
        self.entities = self._near([*self._given, *(each.value.entity for each in anchors)])
        self.names = [self._placed(each) for each in names if each.value.entity in self.entities]
        # A value may be "not scheduled", and "nothing but" denies nothing that it names.
        whole = [each for each in self.names if each.category == "VALUE" and is_whole(each)]
        opened = {each.start for each in whole if each.end > each.start + 1}
        opened |= {
            at for at, (one, two) in enumerate(pairwise(sentence.tokens)) if (one.word, two.word) == ("nothing", "but")
        }
        self.general = [each for each in self.general if each.category != "negation" or each.start not in opened]
        # "Closed customers" are not those with a closed ticket.
        self.names = [each for each in self.names if not (self._is_anothers_state(each) or self._is_command(each))]
        self.small = small_spans(sentence, self.general, self.names, goes_on=subject is not None)
        # The tokens that are no English, and no plain name.
        self.unknown = sentence.uncovered([*self.general, *self.small, *filter(is_plain, self.names)])
        self.unknown |= {at for at in range(len(sentence.tokens)) if is_marked(sentence, at)}

    @cached_property
    def values(self) -> list[Edge]:
        stored = value_spans(self.sentence, self.entities, self.unknown, self.names)
        return [self._placed(each) for each in (*stored, *self._opposites()) if not self._is_command(each)]

    @cached_property
    def scopes(self) -> list[Scope]:
        """Of the entities that some word names, or names a field of."""
        entities = [*self._given, *(each.value.entity for each in self.names)]
        return [Scope(self.view, entity) for entity in dict.fromkeys(entities)]

    @cached_property
    def sellers(self) -> list[Scope]:
        return [scope for entity in self.entities if (scope := Scope(self.view, entity)).revenues]

    @cached_property
    def plain_columns(self) -> list[Column]:
        """Those that are named in full."""
        said = (each for each in self.names if each.category == "COLUMN" and is_plain(each))
        whole = (each.value for each in said if not any(":no modifier" in name for name in each.features))
        return list(dict.fromkeys(replace(each, plural=False) for each in whole))[:8]

    def says(self, word_class: str) -> bool:
        return any(each.category == word_class for each in self.general)

    def yes_of(self, column: Column) -> Condition | None:
        """What a field holds for yes, if all that it holds is yes and no in some spelling."""
        field = column.field
        if field.type == "integer":
            words = name_words(field.label)
            return Condition(field.name, "gt", 0) if words[0] in ("is", "has") or words[-1] in ("yn", "flag") else None
        held = {
            str(each).lower(): each
            for each in field.values or self.sentence.samples.of(column.entity).values.get(field.name, ())
        }
        yes = next((yes for yes, no in english().wordy.answers if yes in held and held.keys() <= {yes, no}), None)
        return Condition(field.name, "eq", held[yes]) if yes else None

    def _near(self, anchors: Sequence[Entity]) -> dict[Entity, None]:
        """With no name to go by, any entity."""
        graph = graph_of(self.view.shape)
        first = sorted(dict.fromkeys(anchors), key=lambda each: (each not in self.named, -anchors.count(each)))
        around = [(len(ways[0]), each) for anchor in first[:3] for each, ways in graph.ways(anchor).items()]
        nearest = [each for _, each in sorted(around, key=lambda pair: pair[0])]
        rest = list(graph.hops) if not self.named else []
        return dict.fromkeys(list(dict.fromkeys([*first[:3], *nearest[:12], *first, *nearest, *rest]))[:MOST_ENTITIES])

    def _is_anothers_state(self, span: Edge) -> bool:
        if span.category != "VALUE" or not self.named or span.value.entity in self.named:
            return False
        return roles.has_role(span.value.entity.fields[span.value.filter.path], "status") and not any(
            each.category == "THING" and each.value.entity is span.value.entity for each in self.names
        )

    def _is_command(self, span: Edge) -> bool:
        """ "Cancel orders" does not ask for the cancelled ones."""
        sentence, token = self.sentence, self.sentence.tokens[span.start]
        if span.category == "THING" or span.end > span.start + 1 or not sentence.may_command(span.start):
            return False
        is_own_word = (
            "link:same" in span.features
            or "value:exact" in span.features
            or (_is_firm(span.features) and "link:stem" not in span.features)
        )
        return sentence.opens_with_command and not (
            is_own_word or token.key != token.word or english().is_participle(token.word)
        )

    def _placed(self, edge: Edge) -> Edge:
        if edge.category == "THING":
            return edge
        where = "named" if edge.value.entity in self.named else "unnamed" if self.named else "no"
        return edge._replace(features=(*edge.features, f"{edge.category.lower()} of {where} entity"))

    def _opposites(self) -> Iterator[Edge]:
        for scope in self.scopes:
            spans = sold_out_spans(self.sentence, scope)
            yield from (each._replace(value=Test(scope.entity, each.value.filter)) for each in spans)
        for at in (
            at
            for at in sorted(self.unknown)
            if self.sentence.tokens[at].kind == "word" and len(self.sentence.tokens[at].word) < 30
        ):
            for scope in self.scopes:
                for span in opposite_spans(scope, at, self.sentence.tokens[at].word):
                    yield Edge(at, at + 1, "VALUE", Test(scope.entity, span.value.filter), span.features)

    def with_rivals(self, spans: Sequence[Edge]) -> Iterator[Edge]:
        """Each says whether it takes words that are plainly a value, or part of a longer or a plainer name."""
        firm = (each for each in (*self.values, *self.names) if _is_firm(each.features))
        values = {at for each in firm for at in range(each.start, each.end)}
        whole = {each[:2] for each in self.names if is_whole(each) and each.category != "VALUE"}
        nouns = {each[:2] for each in self.names if is_whole(each) and each.category == "THING"}
        for span in spans:
            kind = "verb" if span.value in VERBS else span.category.lower()
            rivals = ["a value"] * (span.category != "VALUE" and not values.isdisjoint(range(span.start, span.end)))
            around = [each for each in whole if each[0] <= span.start and span.end <= each[1]]
            rivals += ["a longer name"] * any(each != span[:2] for each in around)
            rivals += ["a noun"] * (span.category == "VALUE" and span[:2] in nouns)
            rivals += ["a whole name"] * (span[:2] in around and not is_whole(span))
            yield span._replace(features=(*span.features, *(f"{kind} over {each}" for each in rivals)))


def _general(sentence: Sentence) -> list[Edge]:
    """With "most" as a superlative of how many, where "highest" is one of how much."""
    most = {each[:2]: f"number {each.value}" for each in sentence.general if each.category == "MOST"}
    zeros = {each.start for each in sentence.general if each.category == "NUMBER" and not each.value.value}
    spans = [
        each._replace(value=most.get(each[:2], each.value)) if each.category == "SUPERLATIVE" else each
        for each in sentence.general
        if each.category not in _REDEFINED and not (each.category == "SUPERLATIVE" and each.end in zeros)
    ]
    found = english().wordy.phrases.find([token.word for token in sentence.tokens])
    return [*spans, *(Edge(start, end, name, meaning or None) for start, end, (name, meaning) in found)]


def _is_firm(features: Features) -> bool:
    return (
        any(each.startswith(("value:whole", "value:respelled")) for each in features)
        and "value:a number" not in features
    )
