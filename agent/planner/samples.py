"""The text and the numbers in an entity's first rows, kept for as long as the same view would read the same."""

import re
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from agent.lexicon import roles
from agent.lexicon.tokens import key_of, name_words, plain_words
from records.names import fold
from records.query import Query
from records.schema import Entity, Field, Record
from records.view import View

SAMPLE = 1000
MOST_FIELDS = 40

_LONGEST = 200
_SEPARATOR = re.compile(r"\s*[,;|]\s*")
_LONGEST_ITEM = 30
_KEPT = 128
# How much of a long text is searched for words.
_OPENING = 400
_WORD = re.compile(r"[^\W_]+")


def run_together(text: str) -> str:
    """ "Gluten free" and "gluten-free" are one. Empty for a short code, whose signs may matter."""
    letters = "".join(filter(str.isalnum, fold(text)))
    return letters if len(letters) > 4 and letters.isalpha() else ""


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


class Texts:
    """One field's different values, to be searched by word. As one string they need no index."""

    def __init__(self, values: Iterable[str]) -> None:
        self.values = list(values)
        self._all = "\n".join(self.values).casefold()

    def beginning(self, letters: str) -> set[str]:
        """The words that begin so."""
        if letters not in self._all:
            return set()
        return set(re.findall(rf"(?<![^\W_]){re.escape(letters)}[^\W_]*", self._all))

    def holding(self, words: Collection[str]) -> list[str]:
        """The values that have one of the words, the shortest first."""
        likely = (value for value in self.values if any(each in value.casefold() for each in words)) if words else ()
        return sorted((value for value in likely if any(each in words for each in words_of(value))), key=len)

    @cached_property
    def by_keys(self) -> dict[tuple[str, ...], list[str]]:
        index: dict[tuple[str, ...], list[str]] = {}
        for value in self.values:
            index.setdefault(tuple(map(key_of, words_of(value))), []).append(value)
        return index

    @cached_property
    def codes(self) -> set[str]:
        return {each for each in self.values if len(each) < 6 and each.isalpha() and each.isupper()}

    @cached_property
    def by_initials(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for value in self.values:
            index.setdefault("".join(each[0] for each in words_of(value)).upper(), []).append(value)
        return index


class Sample:
    """If it is `complete`, the entity holds no other value."""

    def __init__(self, entity: Entity, rows: list[Record], *, complete: bool) -> None:
        self.complete = complete
        self._naming = [each.name for each in naming(entity)]
        self.values = {
            each.name: sorted({value for row in rows if (value := row[each.name]) and len(value) <= _LONGEST})
            for each in searched(entity)
        }
        numbers = {
            each.name: [row[each.name] for row in rows if row.get(each.name) is not None] for each in _numbers(entity)
        }
        self.ranges = {name: (float(min(held)), float(max(held))) for name, held in numbers.items() if held}

        # What may list several things: "English, Spanish".
        self._lists = {
            each.name: sorted({str(item) for row in rows for item in _items(row.get(each.name), each)})
            for each in _read_fields(entity)
        }
        # Short texts that list several things, by their name and by their values: languages, skills.
        self.listings = {
            each.name
            for each in searched(entity)
            if key_of(noun := name_words(each.label)[-1]) != noun and self._lists.get(each.name)
        }
        self._others = {
            each.name: sorted({row[each.name][:_OPENING] for row in rows if row.get(each.name)})
            for each in _read_fields(entity)
            if each.type == "text" and not each.is_list
        } | {each.name: self._lists[each.name] for each in _read_fields(entity) if each.is_list}
        self._others |= {
            each.name: list(each.values) for each in roles.plain_fields(entity) if each.values and each.type == "string"
        }

    @cached_property
    def texts(self) -> dict[str, Texts]:
        """Of every field that holds words: short and long texts, lists, and listed values."""
        return {name: Texts(values) for name, values in (self.values | self._others).items() if values}

    @cached_property
    def by_spelling(self) -> dict[str, list[tuple[str, str]]]:
        """Fields and values, by the value without case."""
        index: dict[str, list[tuple[str, str]]] = {}
        for name, values in self.values.items():
            for value in values:
                for spelling in {fold(" ".join(value.split())), run_together(value)} - {""}:
                    index.setdefault(spelling, []).append((name, value))
        return index

    @cached_property
    def by_item(self) -> dict[str, dict[str, str]]:
        """For each item of a text that lists several, without case: its fields, and how each spells it."""
        index: dict[str, dict[str, str]] = {}
        for name, items in self._lists.items():
            for item in items:
                index.setdefault(fold(item), {})[name] = item
        return index

    def listing_only(self, name: str, item: str) -> tuple[str, ...]:
        """The values that list an item, if a search for it would find others too: Java in JavaScript."""
        found = [each for each in self.values.get(name, ()) if fold(item) in fold(each)] if self.complete else []
        listing = tuple(each for each in found if fold(item) in _SEPARATOR.split(fold(each)))
        return listing if len(listing) < len(found) else ()

    @cached_property
    def by_opening(self) -> dict[str, list[tuple[str, str]]]:
        """The other fields' proper names, by their first word: a sponsor or an agency is shortened as a name is."""
        index: dict[str, list[tuple[str, str]]] = {}
        for name in self.values.keys() - self._naming:
            for value in self.values[name]:
                if 1 < len(words := value.split()) < 5 and all(each[0].isupper() or len(each) < 4 for each in words):
                    index.setdefault(fold(words[0]), []).append((name, value))
        return index

    @cached_property
    def by_word(self) -> dict[str, list[tuple[str, str, str]]]:
        """Naming fields and their values, by each plain word; with all the plain words, between spaces."""
        index: dict[str, list[tuple[str, str, str]]] = {}
        for name in self._naming:
            for value in self.values[name]:
                words = plain_words(value)
                entry = name, value, f" {' '.join(words)} "
                for word in set(words):
                    index.setdefault(word, []).append(entry)
        return index


@dataclass(frozen=True)
class Samples:
    """`state` is the view's, and all that tells one from another."""

    state: Hashable
    view: View = field(compare=False)
    # The rows beyond a sample that one message's look-ups have found.
    looked_up: dict[Entity, list[Record]] = field(default_factory=dict, compare=False)

    def of(self, entity: Entity) -> Sample:
        return _read(Samples(self.state, self.view), entity)


@lru_cache(maxsize=_KEPT)
def _read(samples: Samples, entity: Entity) -> Sample:
    view, names = samples.view, tuple(each.name for each in (*_read_fields(entity), *_numbers(entity)))
    if not names:
        return Sample(entity, [], complete=True)
    query = Query(entity.name, select=names, limit=SAMPLE)
    rows = view.items(query)
    is_all = len(rows) < SAMPLE or not view.items(Query(entity.name, select=("uuid",), limit=1, offset=SAMPLE))
    return Sample(entity, rows, complete=is_all)


def _items(value: str | list[str] | None, field_: Field) -> list[str]:
    """A whole text counts only where it is not looked up as a value."""
    items = value if isinstance(value, list) else _SEPARATOR.split(value) if value and len(value) <= _LONGEST else []
    is_listing = len(items) > 1 or field_.type == "text" or field_.is_list
    return [each for each in items if is_listing and len(each) <= _LONGEST_ITEM]


@roles.remembered
def _read_fields(entity: Entity) -> list[Field]:
    others = (
        f for f in roles.plain_fields(entity) if f.type == "text" or (f.type == "string" and f.is_list and not f.values)
    )
    return list({each.name: each for each in (*searched(entity), *others)}.values())[: MOST_FIELDS + 4]


@roles.remembered
def _numbers(entity: Entity) -> list[Field]:
    return [each for each in entity.fields.values() if each.is_number and not each.automatic][:MOST_FIELDS]


@roles.remembered
def searched(entity: Entity) -> list[Field]:
    short = (f for f in roles.plain_fields(entity) if f.type == "string" and not (f.values or f.is_list))
    return list({each.name: each for each in (*roles.identifying_fields(entity), *short)}.values())[:MOST_FIELDS]


@roles.remembered
def naming(entity: Entity) -> list[Field]:
    """The fields whose values people shorten: the record's own name, and those of people and firms in it."""
    own = [*roles.identifying_fields(entity), *roles.owner_fields(entity)]
    return [each for each in searched(entity) if each in own or name_words(each.label)[-1] == "name"]
