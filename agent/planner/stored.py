"""Finds a message's words among stored values, through the view, so nothing out of reach is ever found."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import product
from typing import Literal

from agent.lexicon.english import english
from agent.lexicon.tokens import Token, key_of, plain_words
from agent.planner.samples import SAMPLE, Sample, Samples, naming, run_together, searched
from agent.planner.spelling import nearest
from records.names import fold, singular
from records.query import Condition, Group, Query
from records.schema import Entity

LONGEST_VALUE = 8
MOST_PHRASES = 120
# Rows read to learn which fields hold a phrase.
MATCHES = 100

_BARE_CODE = re.compile(r"([a-z]{1,5})([0-9]{2,12})")

Place = tuple[int, int]


@dataclass(frozen=True)
class Found:
    """`values` are those that the tokens match. If it is not `complete`, there are more."""

    start: int
    end: int
    entity: str
    field: str
    values: tuple[str, ...]
    fit: Literal["whole", "partial", "near", "item"]
    complete: bool = True


class StoredValues:
    """Look-ups for one message. Each asks about all phrases and fields of an entity at once."""

    def __init__(
        self, samples: Samples, text: str, tokens: Sequence[Token], unknown: Collection[int], *, may_scan: bool = True
    ) -> None:
        """`unknown` are the positions of the tokens that nothing else explains.

        Unless it `may_scan`, it knows no more of a large table than its sample and what was looked up in it before.
        """
        self._may_scan = may_scan
        self._samples, self._text, self._tokens, self._unknown = samples, text, tokens, set(unknown)
        self._view, small = samples.view, list(map(_is_small, tokens))
        places = [
            (start, end)
            for start in range(len(tokens))
            for end in range(start + 1, min(start + LONGEST_VALUE, len(tokens)) + 1)
            if not all(small[start:end])
        ]
        places.sort(key=lambda place: (not self._is_likely(*place), place[1] - place[0]))
        self._likely = [place for place in places[:MOST_PHRASES] if self._is_likely(*place)]
        self._unlikely = places[len(self._likely) : MOST_PHRASES]

    def whole(self, entity: Entity) -> list[Found]:
        """Phrases that are all of a value, among those with an unknown word or a capital."""
        return self._whole(entity, self._likely_phrases, self._unknown)

    def other(self, entity: Entity) -> list[Found]:
        """The same for the remaining phrases, since a value may be made of words that mean something else too."""
        return self._whole(entity, self._unlikely_phrases, set())

    def sampled(self, entity: Entity) -> list[Found]:
        """Any phrases that are all of a value in the entity's sample."""
        sample = self._samples.of(entity)
        found = [*_matches(entity, sample, self._likely_phrases), *_matches(entity, sample, self._unlikely_phrases)]
        return [_among_items(sample, each) for each in found]

    def items(self, entity: Entity) -> list[Found]:
        """Phrases that are one item of a text that lists several."""
        sample = self._samples.of(entity)
        index = sample.by_item
        return [
            _among_items(sample, Found(*place, entity.name, name, (item,), "item"))
            for phrase in sorted(index.keys() & self._likely_phrases.keys())
            for place, (name, item) in product(self._likely_phrases[phrase], index[phrase].items())
        ]

    def openings(self, entity: Entity) -> list[Found]:
        """Unknown words that begin a proper name in any field."""
        index, found = self._samples.of(entity).by_opening, dict[tuple[int, str], list[str]]()
        for at in sorted(self._unknown):
            for name, value in sorted(index.get(self._tokens[at].word, ())):
                found.setdefault((at, name), []).append(value)
        return [Found(at, at + 1, entity.name, name, tuple(values), "partial") for (at, name), values in found.items()]

    def _is_likely(self, start: int, end: int) -> bool:
        first, last = self._tokens[start], self._tokens[end - 1]
        if (_is_small(first) and first.text.islower() and first.word != "the") or (
            _is_small(last) and last.kind == "word"
        ):
            return False
        return not self._unknown.isdisjoint(range(start, end)) or (start > 0 and first.text[0].isupper())

    @cached_property
    def _likely_phrases(self) -> dict[str, list[Place]]:
        return self._by_spelling(self._likely)

    @cached_property
    def _unlikely_phrases(self) -> dict[str, list[Place]]:
        return self._by_spelling(self._unlikely)

    def _by_spelling(self, places: Sequence[Place]) -> dict[str, list[Place]]:
        phrases: dict[str, list[Place]] = {}
        for place in places:
            first, last = self._tokens[place[0]], self._tokens[place[1] - 1]
            for spelling in _spellings(self.phrase(*place), first.kind == "quoted", last.word):
                phrases.setdefault(spelling, []).append(place)
        return phrases

    def _whole(self, entity: Entity, phrases: Mapping[str, list[Place]], wanted: set[int]) -> list[Found]:
        sample, left, found = self._samples.of(entity), dict(phrases), list[Found]()
        while left:
            held, is_all = (sample, True) if sample.complete else self._holding(entity, "in", list(left))
            found += (hits := _matches(entity, held, left))
            # A common value may have filled the page and hidden a rare one.
            missing = wanted.difference(*(range(each.start, each.end) for each in found))
            if is_all or not (hits and missing):
                break
            left = {phrase: places for phrase, places in left.items() if phrase not in held.by_spelling}
        return [_among_items(sample, each) for each in found]

    @cached_property
    def _pieces(self) -> dict[Place, list[str]]:
        """The plain words of each phrase that may be part of a name."""
        return {
            (start, end): words
            for start, end in self._likely + self._unlikely
            if not (_is_small(self._tokens[start]) or _is_small(self._tokens[end - 1]))
            and not (self._unknown and self._unknown.isdisjoint(range(start, end)))
            and (words := plain_words(self.phrase(start, end)))
        }

    def partial(self, entity: Entity) -> list[Found]:
        """Phrases that are whole words of a name, whatever its accents."""
        if not (naming(entity) and self._pieces):
            return []
        samples = [self._samples.of(entity)]
        if not (complete := samples[0].complete):
            words = sorted({self.phrase(start, end) for start, end in self._pieces if end - start == 1})
            more, complete = self._holding(
                entity, "contains", ([self.phrase(*run) for run in runs(self._unknown)] or words)[:8]
            )
            samples.append(more)
        found: dict[tuple[str, Place], set[str]] = {}
        for sample, (place, words) in product(samples, self._pieces.items()):
            for name, value, plain in sample.by_word.get(words[0], ()):
                if f" {' '.join(words)} " in plain:
                    found.setdefault((name, place), set()).add(value)
        return [
            Found(*place, entity.name, name, tuple(sorted(values)), "partial", complete)
            for (name, place), values in found.items()
        ]

    def near(self, entity: Entity) -> list[Found]:
        """Values that the unknown words may be a misspelling of, or may be without their accents."""
        places = [place for place in self._likely if not self._unknown.isdisjoint(range(*place))][:12]
        found = []
        for name, held in self._samples.of(entity).values.items() if places else ():
            values = {fold(value): value for value in held}
            accented = {tuple(plain_words(value)): value for value in values.values() if not value.isascii()}
            for place in places:
                if accented and (same := accented.get(tuple(plain_words(self.phrase(*place))))):
                    found.append(Found(*place, entity.name, name, (same,), "whole"))
                    continue
                for close in nearest(fold(self.phrase(*place)), values):
                    found.append(Found(*place, entity.name, name, (values[close],), "near"))
        return found

    def phrase(self, start: int, end: int) -> str:
        if end - start == 1 and self._tokens[start].kind == "quoted":
            return self._tokens[start].text[1:-1]
        return self._text[self._tokens[start].start : self._tokens[end - 1].end]

    def _holding(self, entity: Entity, op: Literal["in", "contains"], phrases: Sequence[str]) -> tuple[Sample, bool]:
        """Of an entity with more rows than its sample: some that hold a phrase, and whether those are all."""
        if not self._may_scan and self._view.is_large(entity.name):
            return Sample(entity, self._samples.looked_up.get(entity, []), complete=False), True
        if op == "in":
            tests = [Condition(field.name, op, tuple(phrases)) for field in searched(entity)]
        else:
            tests = [Condition(field.name, op, phrase) for field in naming(entity) for phrase in phrases]
        # `distinct` stops at its limit, where `run` would go on to count every match.
        uuids = self._view.distinct(entity.name, "uuid", Group("or", tuple(tests)), MATCHES) if tests else []
        names = tuple(field.name for field in searched(entity))
        query = Query(entity.name, Condition("uuid", "in", tuple(uuids)), names, limit=SAMPLE)
        rows = self._view.items(query) if uuids else []
        self._samples.looked_up.setdefault(entity, []).extend(rows)
        return Sample(entity, rows, complete=False), len(uuids) < MATCHES


@lru_cache(maxsize=2 * MOST_PHRASES)
def _spellings(typed: str, is_quoted: bool, last_word: str) -> set[str]:
    """Both parsers ask for those of one message."""
    phrase, words = fold(" ".join(typed.split())), english()
    parts = tuple(phrase.replace("-", " ").split())
    others = [*words.same_values.get(parts, ()), *words.same_values.get((*parts[:-1], key_of(last_word)), ())]
    spellings = {phrase, run_together(phrase), *words.codes.get(phrase, ()), phrase.replace("’", "'")}
    spellings.update(spelling for each in map(" ".join, others) for spelling in (each, f"{each}s", run_together(each)))
    if len(parts) == 2 and parts[1] in words.signs and len(parts[0]) < 4:
        spellings.add(parts[0] + words.signs[parts[1]])
    # "A two week lead time", where "2 weeks" is stored.
    if len(parts) == 2 and parts[1].isalpha() and str(count := words.numbers.get(parts[0], parts[0])).isdigit():
        spellings.update(f"{count} {parts[1]}{ending}" for ending in ("", "s"))
    if code := _BARE_CODE.fullmatch(phrase):
        spellings.add("-".join(code.groups()))
    if is_quoted:
        spellings.add(phrase.rstrip(".,?"))
    if last_word in words.abbreviations:
        spellings.add(f"{phrase}.")
    if phrase.endswith("s") and len(phrase) < 60:
        spellings.add(singular(phrase))
    return spellings - {""}


def _matches(entity: Entity, sample: Sample, phrases: Mapping[str, list[Place]]) -> list[Found]:
    found: dict[tuple[Place, str], dict[str, None]] = {}
    for phrase in sorted(sample.by_spelling.keys() & phrases.keys()):
        for place, (name, value) in product(phrases[phrase], sample.by_spelling[phrase]):
            found.setdefault((place, name), {})[value] = None
    return [Found(*place, entity.name, name, tuple(values), "whole") for (place, name), values in found.items()]


def _among_items(sample: Sample, found: Found) -> Found:
    """Those who speak English are not only those who speak nothing else."""
    if found.field not in sample.listings or len(found.values) > 1 or "," in found.values[0]:
        return found
    values = sample.listing_only(found.field, found.values[0])
    return replace(found, values=values, fit="whole") if values else replace(found, fit="item")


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
