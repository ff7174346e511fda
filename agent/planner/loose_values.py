"""Values as people say them: in another form or order, by a few of their words, or by their initials.

Only samples and listed values are read, so no table is scanned.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

from agent.lexicon import roles
from agent.lexicon.english import Words, english
from agent.lexicon.tokens import Token, key_of, stem
from agent.planner.filters import any_of, one_of
from agent.planner.samples import Samples, Texts, words_of
from agent.planner.scoring import MOST_CHOICES
from agent.planner.stored import Place
from records.query import Condition, Filter
from records.schema import Entity, Field

LONGEST_PHRASE = 5
MOST_UNKNOWN = 6
# Values that are compared with the words, in one field.
MOST_COMPARED = 60
# A field with no more values than this sorts its records into kinds.
FEW = 20

# From the closest to the loosest.
Fit = Literal["respelled", "alike", "derived", "shortened", "initials", "words"]
_FITS: tuple[Fit, ...] = ("respelled", "alike", "derived", "shortened", "initials", "words")

_BRITISH = (
    ("is(?=e[sdr]?$|ing$|ation)", "iz"),
    ("(?<=...)our", "or"),
    ("(?<=..[tb])re$", "er"),
    ("(?<=.)[ao]e(?=..)", "e"),
)
_PERSON_OR_ACT = re.compile(r"(?<=.{4})(?:ist|ian|ure)$")


@dataclass(frozen=True)
class Loose:
    start: int
    end: int
    field: Field
    filter: Filter
    fit: Fit
    # The field has few values.
    is_kind: bool


class LooseValues:
    """Look-ups for one message, of the phrases that hold one of the `unknown` tokens."""

    def __init__(self, tokens: Sequence[Token], unknown: Collection[int]) -> None:
        self._tokens = tokens
        self._words = [[each for each in words_of(token.word) if not _is_small(each)] for token in tokens]
        self._unknown = [at for at in sorted(unknown) if self._words[at] and tokens[at].kind != "number"][:MOST_UNKNOWN]

    def of(self, entity: Entity, samples: Samples) -> Iterator[Loose]:
        if not (self._unknown or self._paraphrases):
            return
        sample = samples.of(entity)
        for name, texts in sample.texts.items():
            field, found = entity.fields[name], dict[Place, dict[Fit, dict[str, str]]]()
            is_kind, is_all = len(texts.values) <= FEW, bool(field.values) or sample.complete
            matches = [*self._alike(texts), *self._by_initials(field, texts)] if is_kind else []
            for at in self._unknown:
                values = self._holding(at, texts)
                is_all &= len(values) <= MOST_COMPARED
                matches += [match for value in values[:MOST_COMPARED] for match in self._matches(at, value)]
            for place, fit, value, words in matches:
                found.setdefault(place, {}).setdefault(fit, {})[value] = words
            for place, fits in found.items():
                fit = min(fits, key=_FITS.index)
                is_listing = name in sample.listings
                said = fits[fit] | (fits.get("words", {}) if is_listing else {})
                # "Orders" does not ask for whoever has orders@ in their address.
                if (is_kind or fit != "shortened") and not roles.has_role(field, "contact"):
                    is_searched = is_listing or (fit == "words" and (len(said) > MOST_CHOICES or not is_all))
                    filter_ = _filter(field, texts, said, is_searched=is_searched, is_all=is_all)
                    yield Loose(*place, field, filter_, fit, is_kind)

    @cached_property
    def _places(self) -> dict[int, list[tuple[Place, list[str]]]]:
        """The phrases around each unknown token, with their words."""
        words, between = self._words, english().wordy.signs["stop"] - {"and"} | {"or"}
        return {
            at: [
                ((start, end), [word for each in words[start:end] for word in each])
                for start in range(max(0, at - LONGEST_PHRASE + 1), at + 1)
                for end in range(at + 1, min(start + LONGEST_PHRASE, len(words)) + 1)
                if words[start] and words[end - 1] and between.isdisjoint(each.word for each in self._tokens[start:end])
            ]
            for at in self._unknown
        }

    def _holding(self, at: int, texts: Texts) -> list[str]:
        typed = self._words[at][0]
        akin = {word for begins in _beginnings(typed) for word in texts.beginning(begins) if _kinship(typed, word)}
        return texts.holding(akin)

    def _matches(self, at: int, value: str) -> Iterator[tuple[Place, Fit, str, str]]:
        """Each with the stretch of the value that was said."""
        held = [each for each in re.finditer(r"[^\W_]+", value) if not _is_small(each[0].casefold())]
        words = [each[0].casefold() for each in held]
        for place, typed in self._places[at]:
            if _is_denied(typed, value):
                continue
            if len(typed) == len(words):
                if fit := _as_whole(typed, words, is_code=value.isupper()):
                    yield place, fit, value, value
                continue
            for first in range(len(words) - len(typed) + 1):
                if all(_kinship(*pair) == "respelled" for pair in zip(typed, words[first:], strict=False)):
                    yield place, "words", value, value[held[first].start() : held[first + len(typed) - 1].end()]

    @cached_property
    def _paraphrases(self) -> list[tuple[Place, Words]]:
        keys, like = [token.key for token in self._tokens], english().like_values
        words = [token.word for token in self._tokens]
        return [
            ((start, end), other)
            for start in range(len(words))
            for end in range(start + 1, min(start + LONGEST_PHRASE, len(words)) + 1)
            if start in self._unknown or end - start > 1
            for other in like.get(tuple(words[start:end])) or like.get(tuple(keys[start:end]), ())
        ]

    def _alike(self, texts: Texts) -> Iterator[tuple[Place, Fit, str, str]]:
        for place, words in self._paraphrases:
            yield from ((place, "alike", each, each) for each in texts.by_keys.get(tuple(map(key_of, words)), ()))

    def _by_initials(self, field: Field, texts: Texts) -> Iterator[tuple[Place, Fit, str, str]]:
        """NP for nurse practitioners, and the other way about. The code of a place stands for no such thing."""
        for at in self._unknown:
            if len(code := self._tokens[at].text) > 1 and code.isupper():
                yield from (((at, at + 1), "initials", each, each) for each in texts.by_initials.get(code, ()))
            for place, typed in self._places[at] if texts.codes else ():
                is_said = len(typed) == place[1] - place[0] > 1 and all(len(each) > 3 for each in typed)
                code, is_new = "".join(each[0] for each in typed).upper(), english().vocabulary.isdisjoint(typed)
                if is_said and is_new and code in texts.codes and not roles.has_role(field, "place"):
                    yield place, "initials", code, code


def _filter(field: Field, texts: Texts, said: dict[str, str], *, is_searched: bool, is_all: bool) -> Filter:
    """`said` has the words of each value that were said. A search for those finds rows beyond a sample too."""
    if field.is_list:
        return any_of(*(Condition(field.name, "contains", each) for each in said))
    pieces = {each.casefold(): each for each in said.values()}
    sought = [each for each in pieces if not any(other != each and other in each for other in pieces)]
    if not field.values and (field.type == "text" or is_searched):
        is_exact = all(each in said for each in texts.values if any(piece in each.casefold() for piece in sought))
        has_denials = any(_is_denied(piece.split(), each) for piece in sought for each in texts.values)
        if is_exact or (not (is_all and has_denials) and (not is_all or field.type == "text")):
            return any_of(*(Condition(field.name, "contains", pieces[each]) for each in sought))
    return one_of(field.name, list(said))


def _is_denied(typed: Sequence[str], value: str) -> bool:
    """Whether the value says that the words do not hold: "Not Verified", "Without Parking", "Gluten-free"."""
    words, signs = words_of(value), english().wordy.signs
    return any(
        _kinship(typed[0], word)
        and not (
            signs["denying"].difference(typed).isdisjoint(words[max(0, at - 2) : at])
            and ("free" in typed or words[at + 1 : at + 2] != ["free"])
        )
        for at, word in enumerate(words)
    )


def _as_whole(typed: Sequence[str], words: Sequence[str], *, is_code: bool) -> Fit | None:
    """In any order: "an expired token"."""
    left, fits = list(words), list[Fit]()
    for word in typed:
        match = next(((each, fit) for each in left if (fit := _kinship(word, each))), None)
        # Only a code is the start of its word: EXT.
        if match is None or (match[1] == "shortened" and len(match[0]) < len(word) and not is_code):
            return None
        left.remove(match[0])
        fits.append(match[1])
    return max(fits, key=_FITS.index)


def _is_small(word: str) -> bool:
    return word in english().wordy.small or word in ("had", "been")


@lru_cache(maxsize=1024)
def _others(word: str) -> frozenset[str]:
    """The word in the singular, and single words that mean the same."""
    words, key = english(), key_of(word)
    same = [each[0] for form in (word, key) for each in words.same_values.get((form,), ()) if len(each) == 1]
    return frozenset((_american(key), *map(key_of, same), *[key[:3]] * (key in words.weekdays)))


def _beginnings(word: str) -> set[str]:
    return {each[:3] for each in (word, *_others(word))}


def _american(word: str) -> str:
    for british, american in _BRITISH if len(word) > 5 else ():
        word = re.sub(british, american, word)
    return word


def _root(word: str) -> str:
    """Joins a trade and those who follow it: dermatology and dermatologists."""
    return stem(_PERSON_OR_ACT.sub("", _american(key_of(word)))).removesuffix("i").removesuffix("ic")


@lru_cache(maxsize=16384)
def _kinship(typed: str, word: str) -> Fit | None:
    if typed == word:
        return "respelled"
    if not (typed.isalpha() and word.isalpha()) or max(len(typed), len(word)) > 30:
        return None
    if len(word) > 2 and _american(key_of(word)) in _others(typed):
        return "respelled"
    if typed[:3] != word[:3]:
        return None
    if len(root := _root(typed)) > 3 and root == _root(word):
        return "derived"
    short, long = sorted((key_of(typed), word), key=len)
    is_enough = 3 <= len(short) <= 4 if short == word else len(short) > 4
    return (
        "shortened" if is_enough and len(long) - len(short) > 2 + (short != word) and long.startswith(short) else None
    )
