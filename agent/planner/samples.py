"""The text in an entity's first rows, kept for as long as the same view would read the same."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from agent.lexicon import roles
from agent.lexicon.tokens import name_words, plain_words
from records.names import fold
from records.query import Query
from records.schema import Entity, Field, Record
from records.view import View

SAMPLE = 1000
MOST_FIELDS = 40

_LONGEST = 200
_KEPT = 128


class Sample:
    """If it is `complete`, the entity holds no other value."""

    def __init__(self, entity: Entity, rows: list[Record], *, complete: bool) -> None:
        self.complete = complete
        self._naming = [each.name for each in naming(entity)]
        self.values = {
            each.name: sorted({value for row in rows if (value := row[each.name]) and len(value) <= _LONGEST})
            for each in searched(entity)
        }

    @cached_property
    def by_spelling(self) -> dict[str, list[tuple[str, str]]]:
        """Fields and values, by the value without case."""
        index: dict[str, list[tuple[str, str]]] = {}
        for name, values in self.values.items():
            for value in values:
                index.setdefault(fold(" ".join(value.split())), []).append((name, value))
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

    def of(self, entity: Entity) -> Sample:
        return _read(self, entity)


@lru_cache(maxsize=_KEPT)
def _read(samples: Samples, entity: Entity) -> Sample:
    view, names = samples.view, tuple(each.name for each in searched(entity))
    if not names:
        return Sample(entity, [], complete=True)
    query = Query(entity.name, select=names, limit=SAMPLE)
    rows = view.items(query)
    is_all = len(rows) < SAMPLE or not view.items(Query(entity.name, select=("uuid",), limit=1, offset=SAMPLE))
    return Sample(entity, rows, complete=is_all)


@roles.remembered
def searched(entity: Entity) -> list[Field]:
    short = (f for f in roles.plain_fields(entity) if f.type == "string" and not (f.values or f.is_list))
    return list({each.name: each for each in (*roles.identifying_fields(entity), *short)}.values())[:MOST_FIELDS]


@roles.remembered
def naming(entity: Entity) -> list[Field]:
    """The fields whose values people shorten: the record's own name, and those of people and firms in it."""
    own = [*roles.identifying_fields(entity), *roles.owner_fields(entity)]
    return [each for each in searched(entity) if each in own or name_words(each.label)[-1] == "name"]
