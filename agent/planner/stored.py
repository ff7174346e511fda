"""Finds a message's words among stored values, through the view, so nothing out of reach is ever found."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from agent.lexicon import roles
from agent.lexicon.english import english
from agent.lexicon.tokens import Token, name_words, plain_words
from agent.planner.spelling import nearest
from records.names import fold, singular
from records.query import Condition, Filter, Group, Query
from records.schema import Entity, Field, Record
from records.view import View

LONGEST_VALUE = 8
MOST_PHRASES = 120
MOST_FIELDS = 40
# Rows read to learn which fields hold a phrase, and rows read for accents and misspellings.
MATCHES = 100
SAMPLE = 1000

Place = tuple[int, int]


@dataclass(frozen=True)
class Found:
    """`values` are those that the tokens match. If it is not `complete`, there are more."""

    start: int
    end: int
    entity: str
    field: str
    values: tuple[str, ...]
    fit: Literal["whole", "partial", "near"]
    complete: bool = True


class StoredValues:
    """Look-ups for one message. Each asks about all phrases and fields of an entity at once."""

    def __init__(self, view: View, text: str, tokens: Sequence[Token], unknown: Collection[int]) -> None:
        """`unknown` are the positions of the tokens that nothing else explains."""
        self._view, self._text, self._tokens, self._unknown = view, text, tokens, set(unknown)
        self._samples: dict[str, tuple[list[Record], bool]] = {}
        places = [
            (start, end)
            for start in range(len(tokens))
            for end in range(start + 1, min(start + LONGEST_VALUE, len(tokens)) + 1)
            if not all(map(_is_small, tokens[start:end]))
        ]
        places.sort(key=lambda place: (not self._is_likely(*place), place[1] - place[0]))
        self._likely = [place for place in places[:MOST_PHRASES] if self._is_likely(*place)]
        self._unlikely = places[len(self._likely) : MOST_PHRASES]

    def whole(self, entity: Entity) -> list[Found]:
        """Phrases that are all of a value, among those with an unknown word or a capital."""
        return self._whole(entity, self._likely, self._unknown)

    def other(self, entity: Entity) -> list[Found]:
        """The same for the remaining phrases, since a value may be made of words that mean something else too."""
        return self._whole(entity, self._unlikely, set())

    def _is_likely(self, start: int, end: int) -> bool:
        first, last = self._tokens[start], self._tokens[end - 1]
        if (_is_small(first) and first.text.islower() and first.word != "the") or (
            _is_small(last) and last.kind == "word"
        ):
            return False
        return not self._unknown.isdisjoint(range(start, end)) or (start > 0 and first.text[0].isupper())

    def _whole(self, entity: Entity, places: Sequence[Place], wanted: set[int]) -> list[Found]:
        phrases: dict[str, list[Place]] = {}
        for place in places:
            for spelling in self._spellings(*place):
                phrases.setdefault(spelling, []).append(place)
        names = [field.name for field in _searched(entity)]
        found: dict[tuple[Place, str], dict[str, None]] = {}
        while phrases and names:
            rows = self._matching(entity, names, [Condition(name, "in", tuple(phrases)) for name in names])
            hits = {(name, row[name]) for row in rows for name in names if fold(row[name] or "") in phrases}
            for name, value in sorted(hits):
                for place in phrases[fold(value)]:
                    found.setdefault((place, name), {})[value] = None
            # A common value may have filled the page and hidden a rare one.
            missing = wanted.difference(*(range(*place) for place, _ in found))
            if len(rows) < MATCHES or not (hits and missing):
                break
            for _, value in hits:
                phrases.pop(fold(value), None)
        return [Found(*place, entity.name, name, tuple(values), "whole") for (place, name), values in found.items()]

    def partial(self, entity: Entity) -> list[Found]:
        """Phrases that are whole words of a name, whatever its accents."""
        names = [field.name for field in _naming(entity)]
        places = [
            (start, end)
            for start, end in self._likely + self._unlikely
            if not (_is_small(self._tokens[start]) or _is_small(self._tokens[end - 1]))
            and not (self._unknown and self._unknown.isdisjoint(range(start, end)))
        ]
        phrases = {place: " ".join(words) for place in places if (words := plain_words(self.phrase(*place)))}
        if not (names and phrases):
            return []
        rows, complete = self._sample(entity)
        if not complete:
            words = sorted({self.phrase(start, end) for start, end in phrases if end - start == 1})[:8]
            if self._unknown:
                words = [self.phrase(*run) for run in runs(self._unknown)][:8]
            more = self._matching(entity, names, [Condition(name, "contains", w) for name in names for w in words])
            rows, complete = rows + more, len(more) < MATCHES
        found = []
        for name in names:
            values = {value: f" {' '.join(plain_words(value))} " for value in {row[name] for row in rows} if value}
            everything = "".join(values.values())
            for place, phrase in phrases.items():
                if f" {phrase} " in everything:
                    matches = sorted(value for value, plain in values.items() if f" {phrase} " in plain)
                    found.append(Found(*place, entity.name, name, tuple(matches), "partial", complete))
        return found

    def near(self, entity: Entity) -> list[Found]:
        """Values that the unknown words may be a misspelling of, or may be without their accents."""
        places = [place for place in self._likely if not self._unknown.isdisjoint(range(*place))][:12]
        rows = self._sample(entity)[0] if places else []
        found = []
        for field in _searched(entity):
            values = {fold(row[field.name]): row[field.name] for row in rows if row[field.name]}
            accented = {tuple(plain_words(value)): value for value in values.values() if not value.isascii()}
            for place in places:
                if same := accented.get(tuple(plain_words(self.phrase(*place)))):
                    found.append(Found(*place, entity.name, field.name, (same,), "whole"))
                    continue
                for close in nearest(fold(self.phrase(*place)), values):
                    found.append(Found(*place, entity.name, field.name, (values[close],), "near"))
        return found

    def phrase(self, start: int, end: int) -> str:
        if end - start == 1 and self._tokens[start].kind == "quoted":
            return self._tokens[start].text[1:-1]
        return self._text[self._tokens[start].start : self._tokens[end - 1].end]

    def _spellings(self, start: int, end: int) -> set[str]:
        phrase = fold(" ".join(self.phrase(start, end).split()))
        others = english().same_values.get(tuple(phrase.split()), ())
        spellings = {phrase, phrase.replace("’", "'"), *(" ".join(words) for words in others)}
        if self._tokens[end - 1].word in english().abbreviations:
            spellings.add(f"{phrase}.")
        if phrase.endswith("s") and len(phrase) < 60:
            spellings.add(singular(phrase))
        return spellings - {""}

    def _matching(self, entity: Entity, names: Sequence[str], tests: Sequence[Filter]) -> list[Record]:
        if not tests:
            return []
        # `distinct` stops at its limit, where `run` would go on to count every match.
        uuids = self._view.distinct(entity.name, "uuid", Group("or", tuple(tests)), MATCHES)
        if not uuids:
            return []
        return self._view.run(
            Query(entity.name, Condition("uuid", "in", tuple(uuids)), tuple(names), limit=SAMPLE)
        ).items

    def _sample(self, entity: Entity) -> tuple[list[Record], bool]:
        """The first rows, and whether they are all."""
        if entity.name not in self._samples:
            names = tuple(field.name for field in _searched(entity))
            page = self._view.run(Query(entity.name, select=names or ("uuid",), limit=SAMPLE))
            self._samples[entity.name] = page.items, page.total <= SAMPLE
        return self._samples[entity.name]


def runs(positions: Collection[int]) -> Iterator[Place]:
    """Each unbroken stretch of positions."""
    for start in sorted(positions):
        if start - 1 not in positions:
            end = start + 1
            while end in positions:
                end += 1
            yield start, end


def _is_small(token: Token) -> bool:
    """Capitals make a code of a small word: IN, OR."""
    return token.kind == "symbol" or (token.word in english().function_words and not token.text.isupper())


def _searched(entity: Entity) -> list[Field]:
    short = (f for f in roles.plain_fields(entity) if f.type == "string" and not (f.values or f.is_list))
    return list({field.name: field for field in (*roles.identifying_fields(entity), *short)}.values())[:MOST_FIELDS]


def _naming(entity: Entity) -> list[Field]:
    """The fields whose values people shorten: the record's own name, and those of people and firms in it."""
    own = [*roles.identifying_fields(entity), *roles.owner_fields(entity)]
    return [field for field in _searched(entity) if field in own or name_words(field.label)[-1] == "name"]
