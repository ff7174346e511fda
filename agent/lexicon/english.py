"""General English, read once from `english.toml`, `analysis.toml`, `dialogue.toml` and `wordy.toml`."""

import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

from agent.lexicon.tokens import stem, tokenize

# The word classes of `wordy.toml` whose members are known in all their forms.
VERBS = ("verb", "light_verb", "idle_verb")

Meaning = TypeVar("Meaning")
Words = tuple[str, ...]


class Phrases(Generic[Meaning]):
    """Finds phrases among words, overlapping ones too."""

    def __init__(self) -> None:
        self._meanings: dict[Words, list[Meaning]] = {}
        self._longest = 0

    def add(self, words: Words, meaning: Meaning) -> None:
        self._meanings.setdefault(words, []).append(meaning)
        self._longest = max(self._longest, len(words))

    def get(self, words: Words) -> Sequence[Meaning]:
        return self._meanings.get(words, ())

    def find(self, words: Sequence[str]) -> Iterator[tuple[int, int, Meaning]]:
        for start in range(len(words)):
            for end in range(start + 1, min(start + self._longest, len(words)) + 1):
                for meaning in self.get(tuple(words[start:end])):
                    yield start, end, meaning


@dataclass(frozen=True)
class Wordy:
    """`wordy.toml` and `thesaurus.toml` say what each holds. `verbs` gives the word class of a stem."""

    phrases: Phrases[tuple[str, str]]
    vocabulary: frozenset[str]
    small: frozenset[str]
    kinds: Sequence[str]
    fronts: Sequence[str]
    whole_words: Sequence[str]
    signs: Mapping[str, frozenset[str]]
    answers: Sequence[Sequence[str]]
    same: Mapping[str, Sequence[str]]
    synonyms: Mapping[str, Sequence[str]]
    like: Mapping[str, Sequence[str]]
    paraphrases: Mapping[Words, Sequence[Words]]
    sexes: Mapping[str, Sequence[str]]
    irregular: Mapping[str, str]
    describing: Mapping[str, Sequence[str]]
    verbs: Mapping[str, str]


@dataclass(frozen=True)
class English:
    """The files say what each table holds. `phrases` gives a word class, and a meaning within it."""

    phrases: Phrases[tuple[str, str]]
    dialogue: Phrases[tuple[str, str]]
    # The word classes of `analysis.toml` and `dialogue.toml`.
    analytic: frozenset[str]
    vocabulary: frozenset[str]
    function_words: frozenset[str]
    synonyms: Mapping[Words, Sequence[Words]]
    same_values: Mapping[Words, Sequence[Words]]
    like_values: Mapping[Words, Sequence[Words]]
    name_endings: Sequence[str]
    name_beginnings: Sequence[str]
    negative_prefixes: Sequence[str]
    abbreviations: Sequence[str]
    legal_forms: Sequence[str]
    remark_words: Sequence[str]
    loose_nouns: Sequence[str]
    levels: Sequence[str]
    months: Sequence[str]
    weekdays: Sequence[str]
    irregular_participles: Sequence[str]
    numbers: Mapping[str, int]
    multipliers: Mapping[str, int]
    signs: Mapping[str, str]
    codes: Mapping[str, Sequence[str]]
    verbs: Mapping[str, Sequence[str]]
    events: Mapping[str, Sequence[str]]
    roles: Mapping[str, Sequence[str]]
    scales: Mapping[str, Sequence[str]]

    @cached_property
    def wordy(self) -> Wordy:
        tables = _read("wordy.toml")
        classes = _classes(tables)
        verbs = {stem(word): name for name in VERBS for word in classes.pop(name)[""]}
        phrases, vocabulary = _phrases(classes)
        thesaurus = _read("thesaurus.toml")
        same, synonyms, like = (
            {word: [other for (other,) in others] for (word,), others in _others(groups).items()}
            for groups in (tables.pop("short_forms"), thesaurus["synonyms"], thesaurus["like"])
        )
        tables |= {"same": same, "synonyms": synonyms, "like": like, "paraphrases": _others(thesaurus["phrases"])}
        tables["signs"] = {name: frozenset(words) for name, words in tables["signs"].items()}
        tables["small"] = frozenset(tables["small"])
        return Wordy(phrases, frozenset(vocabulary), verbs=verbs, **tables)

    def is_participle(self, word: str) -> bool:
        return (len(word) > 4 and word.endswith("ed")) or word in self.irregular_participles

    def is_a(self, word: str, *classes: str) -> bool:
        return any(name in classes for name, _ in self.phrases.get((word,)))


@cache
def english() -> English:
    tables, analysis = _read("english.toml"), _read("analysis.toml")
    analytic = _classes(analysis)
    classes = _classes(tables) | analytic
    tables["roles"] |= analysis["roles"]
    dialogue = _classes(_read("dialogue.toml"))
    phrases, vocabulary = _phrases(classes)
    small = ("article", "is", "that", "with", "and", "or", "not", "at", "all", "comma", "their", "my", "me")
    return English(
        phrases=phrases,
        dialogue=_phrases(dialogue)[0],
        analytic=frozenset(analytic | dialogue),
        vocabulary=frozenset(vocabulary),
        function_words=frozenset(word for name in small for word in classes[name][""] if " " not in word),
        synonyms=_others(tables.pop("synonyms")),
        same_values=_others(tables.pop("same_values")),
        like_values=_others(tables.pop("like_values")),
        codes={name: [code] for code, name in tables.pop("codes").items()},
        **tables,
    )


def _phrases(classes: Mapping[str, Mapping[str, Sequence[str]]]) -> tuple[Phrases[tuple[str, str]], set[str]]:
    """And every word in them."""
    phrases, vocabulary = Phrases[tuple[str, str]](), set[str]()
    for name, meanings in classes.items():
        for meaning, members in meanings.items():
            for member in members:
                words = tuple(token.word for token in tokenize(member))
                phrases.add(words, (name, meaning))
                vocabulary.update(words)
    return phrases, vocabulary


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))


def _classes(tables: dict[str, Any]) -> dict[str, dict[str, list[str]]]:
    """Takes the word classes out of the tables."""
    return {name: {"": members} for name, members in tables.pop("words").items()} | dict(tables.pop("meanings"))


def _others(groups: Iterable[Sequence[str]]) -> dict[Words, list[Words]]:
    others: dict[Words, list[Words]] = {}
    for group in groups:
        for member in group:
            others.setdefault(tuple(member.split()), []).extend(tuple(each.split()) for each in group if each != member)
    return others
