"""The names in one role's view, under every phrase that people use for them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal
from weakref import WeakKeyDictionary

from agent.lexicon.english import Phrases, Words, english
from agent.lexicon.tokens import Token, key_of, name_words, tokenize
from records.names import DEFAULT_NAMESPACE
from records.policy import Shape
from records.schema import Entity, Field

# From the closest to the loosest. `head` is a name's last words, and `part` any others.
Fit = Literal["exact", "short", "head", "synonym", "part"]
Spellings = Iterator[tuple[Words, Fit]]

_ROMAN = ("i", "ii", "iii", "iv", "v", "vi")
_FITS: tuple[Fit, ...] = ("exact", "short", "head", "synonym", "part")


@dataclass(frozen=True, slots=True)
class Sense:
    """An entity; or with `field`, one of its fields; or with `value` too, one of that field's listed values."""

    entity: str
    fit: Fit
    field: str | None = None
    value: Any = None


@dataclass(frozen=True, slots=True)
class Mention:
    start: int
    end: int
    sense: Sense


class Lexicon:
    """Built from a shape alone, so it holds no stored value and nothing that the role may not see."""

    def __init__(self, shape: Shape) -> None:
        self._phrases = Phrases[Sense]()
        # For suggestions: the words of each entity's name, and of its fields and values.
        self.entity_words: set[str] = set()
        self.field_words: dict[str, set[str]] = {}
        nouns = {keys for entity in shape.entities.values() for keys in _own_nouns(entity)}
        for entity in shape.entities.values():
            words = self.field_words[entity.name] = set()
            self.entity_words |= self._add(_entity_spellings(entity, nouns), entity.name)
            self.entity_words |= set(entity.noun(2).lower().split())
            for field in entity.fields.values():
                words |= self._add(_field_spellings(shape, entity, field), entity.name, field.name)
                for value in field.values:
                    if isinstance(value, str):
                        words |= self._add(_value_spellings(value), entity.name, field.name, value)
                for value, alias in field.value_aliases:
                    words |= self._add(_exact((alias,)), entity.name, field.name, value)

    def mentions(self, tokens: Sequence[Token]) -> list[Mention]:
        return [Mention(*found) for found in self._phrases.find([token.key for token in tokens])]

    def senses(self, phrase: str) -> Sequence[Sense]:
        return self._phrases.get(_keys(phrase.split()))

    def _add(self, spellings: Spellings, entity: str, field: str | None = None, value: Any = None) -> set[str]:
        fits: dict[Words, Fit] = {}
        own_words: set[str] = set()
        for words, fit in sorted(spellings, key=lambda spelling: _FITS.index(spelling[1])):
            if words and (fit == "exact" or not english().function_words.issuperset(words)):
                fits.setdefault(_keys(words), fit)
                own_words.update(words if fit == "exact" else ())
        for keys, fit in fits.items():
            self._phrases.add(keys, Sense(entity, fit, field, value))
        return own_words


# A shape is replaced whenever a schema or policy changes, and its lexicon goes with it.
_lexicons: WeakKeyDictionary[Shape, Lexicon] = WeakKeyDictionary()


def lexicon(shape: Shape) -> Lexicon:
    if shape not in _lexicons:
        _lexicons[shape] = Lexicon(shape)
    return _lexicons[shape]


def entities_named(mentions: Iterable[Mention]) -> list[str]:
    """The closest and longest names first."""
    named = [each for each in mentions if each.sense.field is None]
    named.sort(key=lambda each: (_FITS.index(each.sense.fit), each.start - each.end, each.start))
    return list(dict.fromkeys(each.sense.entity for each in named))


def entities_implied(mentions: Iterable[Mention]) -> list[str]:
    """Those whose fields or values are mentioned, the ones that account for the most words first."""
    covered: dict[str, dict[int, int]] = {}
    for each in mentions:
        if each.sense.field is not None:
            worth, weights = 2 * len(_FITS) - _FITS.index(each.sense.fit), covered.setdefault(each.sense.entity, {})
            for position in range(each.start, each.end):
                weights[position] = max(worth, weights.get(position, 0))
    return sorted(covered, key=lambda entity: -sum(covered[entity].values()))


def core_words(name: str) -> Words:
    """A field's name without what only tells its kind: `shipped_at` is shipped, and `is_active` active."""
    words = name_words(name)
    if len(words) > 1 and words[-1] in english().name_endings:
        words = words[:-1]
    return words[1:] if len(words) > 1 and words[0] in english().name_beginnings else words


def _keys(words: Iterable[str]) -> Words:
    return tuple(map(key_of, words))


def _exact(names: Iterable[str]) -> Spellings:
    for name in dict.fromkeys(names):
        yield name_words(name), "exact"
        if not name.replace("_", "").replace(" ", "").isalpha():
            yield tuple(token.word for token in tokenize(name)), "exact"
        yield ("".join(name_words(name)),), "short"


def _synonyms(words: Words) -> Spellings:
    keys = _keys(words)
    for cut in range(len(keys)):
        for other in english().synonyms.get(keys[cut:], ()):
            yield (*words[:cut], *other), "synonym"
            yield other, "part"


def _own_nouns(entity: Entity) -> Iterator[Words]:
    words = name_words(entity.label)
    return (_keys(each) for each, _ in (*_exact((entity.label, *entity.aliases)), *_synonyms(words)))


def _entity_spellings(entity: Entity, nouns: set[Words]) -> Spellings:
    yield from _exact((entity.type, entity.label, *entity.aliases))
    words = name_words(entity.label)
    yield from _synonyms(words)
    yield from ((words[cut:], "part") for cut in range(1, len(words)))
    # "Classes" may be class offerings, but "orders" are not order lines where there are orders.
    yield from ((words[:cut], "part") for cut in range(1, len(words)) if _keys(words[:cut]) not in nouns)
    if len(words) > 1 and (initials := "".join(word[:1] for word in words)) not in english().vocabulary:
        yield (initials,), "synonym"
    if entity.namespace != DEFAULT_NAMESPACE:
        yield (*name_words(entity.namespace), *words), "exact"
        yield (*name_words(entity.namespace), ":", *words), "exact"


def _field_spellings(shape: Shape, entity: Entity, field: Field) -> Spellings:
    yield from _exact((field.name, field.label, *field.aliases))
    if reference := entity.reference_in(field.name):
        yield from _exact((reference.name, reference.label))
        yield from _synonyms(name_words(reference.label))
        target = name_words(shape.entities[reference.target].label)
        if reference.target != entity.name:
            yield target, "head"
            yield from _synonyms(target)
    if field.automatic:
        return
    words, core = name_words(field.label), core_words(field.label)
    if field.is_text and field.name in entity.title_fields[:1]:
        yield from ((words, "short") for words in (("name",), ("full", "name")))
    own = _keys(name_words(entity.label))
    yield words[len(own) :] if _keys(words[: len(own)]) == own else (), "short"
    # Beside `agent_name`, "agent" is hardly `agent_username`.
    has_name = words[-1] != "name" and any(name_words(f.label) == (*core, "name") for f in entity.fields.values())
    yield core if _keys(core) != own else (), "part" if has_name and not reference else "short"
    if field.is_dated:
        yield (*core, "date"), "short"
        yield ("date", *core), "short"
        yield from _synonyms((*core, "date"))
    if len(words) == 2:
        yield words[::-1], "synonym"
    yield from _synonyms(words)
    yield from _synonyms(core)
    for start in range(len(words)):
        for end in range(start + 1, len(words) + 1):
            if _keys(words[start:end]) != own and words[end - 1] not in english().function_words and not reference:
                yield words[start:end], "head" if end == len(words) else "part"


def _value_spellings(value: str) -> Spellings:
    if value.endswith(("+", "-", "#", "$")):
        # The sign is all that tells A+ from A-.
        yield tuple(token.word for token in tokenize(value)), "exact"
        yield from (
            ((*name_words(value), word), "short") for word, sign in english().signs.items() if sign == value[-1]
        )
        return
    yield from _exact((value,))
    *front, last = name_words(value)
    if front and last in _ROMAN:
        yield (*front, str(_ROMAN.index(last) + 1)), "short"
    yield from ((other, "synonym") for other in english().same_values.get(name_words(value), ()))
