"""The entities, fields and listed values that a stretch of words may name: in another order, shortened, or in part."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from typing import Any
from weakref import WeakKeyDictionary

from agent.lexicon import roles
from agent.lexicon.english import english
from agent.lexicon.tokens import Token, key_of, name_words, stem
from agent.planner.chart import Features
from agent.planner.spelling import nearest
from records.policy import Shape
from records.schema import Entity, Field

LONGEST_NAME = 7

# How a typed word is akin to a word of a name, from the closest.
_KINSHIPS = ("same", "joined", "written_out", "stem", "synonym", "like", "shortened", "begun", "half")
Kin = dict[str, str]


@dataclass(frozen=True, eq=False)
class Name:
    """Of an entity; or with `field`, of that; or with `value` too, of that. `around` may be said along with it."""

    entity: Entity
    words: tuple[str, ...]
    field: Field | None = None
    value: Any = None
    around: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Link:
    start: int
    end: int
    name: Name
    features: Features


class _Index:
    def __init__(self, shape: Shape) -> None:
        entities = [each for each in shape.entities.values() if "read" in each.operations]
        nouns = {word for each in entities for word in _keys(each.label)}
        self.names: dict[str, list[Name]] = {}
        for name in (name for entity in entities for name in _names(shape, entity, nouns)):
            for word in set(name.words):
                self.names.setdefault(word, []).append(name)
        # The words that name something by themselves.
        self.whole = {word for word, names in self.names.items() if any(each.words == (word,) for each in names)}
        # The words of names, under each thing that a typed word is looked up by.
        self.by_root: dict[str, list[str]] = {}
        self.by_beginning: dict[str, list[str]] = {}
        self.by_end: dict[str, list[str]] = {}
        for word in filter(str.isalpha, self.names):
            for root in _roots(word):
                self.by_root.setdefault(root, []).append(word)
            for cut in range(3, len(word) - 2):
                self.by_beginning.setdefault(word[:cut], []).append(word)
                self.by_end.setdefault(word[cut:], []).append(word)

    def kin(self, token: Token) -> Kin:
        key, wordy = token.key, english().wordy
        found = {"same": [key, token.word]}
        if token.kind == "word" and len(key) < 30 and token.word not in wordy.small:
            is_long = len(key) > 3 and token.word not in english().vocabulary
            found |= {
                "written_out": list(wordy.same.get(key, ())),
                "stem": [word for root in _roots(token.word) for word in self.by_root.get(root, ())],
                "synonym": [] if key in self.whole else list(wordy.synonyms.get(key, ())),
                "like": [*wordy.synonyms.get(key, ()), *wordy.like.get(key, ()), *_like_its_verb(token.word)],
                "shortened": [key[:cut] for cut in range(3, len(key) - 1)] if is_long else [],
                "begun": self.by_beginning.get(key, []) if is_long else [],
                "half": self.by_end.get(key, []) if len(key) > 3 else [],
            }
            # "Memberhsips" are not members.
            if len(key) > 7 and key not in self.names and not self.names.keys().isdisjoint(found["shortened"]):
                found["shortened"] *= not nearest(key, self.names)
        return {word: how for how in reversed(_KINSHIPS) for word in found.get(how, ()) if word in self.names}


_indexes: WeakKeyDictionary[Shape, _Index] = WeakKeyDictionary()


def links(shape: Shape, tokens: Sequence[Token]) -> Iterator[Link]:
    if shape not in _indexes:
        _indexes[shape] = _Index(shape)
    index = _indexes[shape]
    same = english().wordy.same
    kin = [index.kin(token) for token in tokens]
    for at, (one, other) in enumerate(pairwise(tokens)):
        shortened = {front + back for front in same.get(one.key, ()) for back in same.get(other.key, ())}
        for word in {one.word + other.key, one.key + other.key, *shortened} & index.names.keys():
            kin[at][word] = kin[at + 1][word] = "joined"
    for start, meant in _paraphrased(tokens):
        if all(any(name.value is None for name in index.names.get(each, ())) for each in meant):
            for at, word in enumerate(meant, start):
                kin[at].setdefault(word, "joined" if len(set(meant)) == 1 else "synonym")
    places: dict[Name, dict[int, None]] = {}
    for at, words in enumerate(kin):
        for name in (name for word in words for name in index.names[word]):
            places.setdefault(name, {})[at] = None
    said = {word for words in kin for word, how in words.items() if how in _KINSHIPS[:5]}
    for name, found in places.items():
        for start in sorted({start for at in found for start in range(max(0, at - 3), at + 1)}):
            yield from _stretches(name, tokens, kin, start, said)


def _paraphrased(tokens: Sequence[Token]) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Where a phrase starts, and a word of a name for each of its own. "Monthly recurring revenue" is also `mrr`."""
    wordy, keys = english().wordy, [token.key for token in tokens]
    for start, length in product(range(len(keys)), (2, 3)):
        if len(phrase := tuple(keys[start : start + length])) == length:
            for other in wordy.paraphrases.get(phrase, ()):
                yield start, other if len(other) == length else other[-1:] * length
            initials = "".join(each[0] for each in phrase)
            is_said = all(each.isalpha() and len(each) > 3 and each not in wordy.small for each in phrase)
            is_said = is_said and not any(
                each in english().vocabulary or english().is_participle(each) for each in phrase
            )
            if is_said and initials not in english().vocabulary and initials not in wordy.same:
                yield start, (initials,) * length


def _stretches(name: Name, tokens: Sequence[Token], kin: Sequence[Kin], start: int, said: set[str]) -> Iterator[Link]:
    matched: list[str] = []
    features: list[str] = []
    small, has_extra = english().wordy.small, False
    for at in range(start, min(start + LONGEST_NAME, len(tokens))):
        token, words = tokens[at], kin[at]
        rest = [word for word in name.words if word in words and word not in matched]
        if rest:
            word = min(rest, key=lambda each: _KINSHIPS.index(words[each]))
            # A value is said in its own words, or in another form of them.
            if name.value is not None and token.word in small and token.word != word:
                return
            if name.value is not None and words[word] not in _KINSHIPS[:3] and stem(word) != stem(token.word):
                return
            features += [f"link:{words[word]}", *["link:further_word"] * bool(matched)]
            matched.append(word)
        elif (
            matched
            and words.get(matched[-1]) in ("joined", "half")
            and kin[at - 1].get(matched[-1]) in ("joined", "begun")
        ):
            features.append("link:further_word")
        elif initial := _initial(name, tokens, kin, at, matched):
            features += ["link:initial", "link:further_word"]
            matched.append(initial)
            continue
        elif any(words.get(word) in _KINSHIPS[:6] for word in name.around) and "link:around" not in features[-9:-3]:
            features.append("link:around")
        elif token.word in small and at > start and token.word not in english().wordy.signs["between_names"]:
            features.append(f"link:across {token.word}")
            continue
        elif not has_extra and name.value is None and _describes(token.key, name):
            has_extra = True
            features.append(f"link:{'field' if name.field else 'noun'} with {token.key}")
        else:
            return
        if token.word in small and len(matched) < len(name.words):
            continue
        if not small.issuperset(matched) and (missing := _missing(name, matched, said)) is not None:
            if (
                matched == ["number"]
                and "link:around" in features
                and missing != ("field:whole",)
                and tokens[start].key == "number"
            ):
                continue
            # "Units" is a head, so it is not the unit of `unit_price`.
            missing += ("field:plural modifier",) * (token.key != token.word and "field:no head" in missing)
            is_turned = matched != [word for word in name.words if word in matched]
            yield Link(start, at + 1, name, (*features, *missing, *["link:turned"] * is_turned))


def _initial(name: Name, tokens: Sequence[Token], kin: Sequence[Kin], at: int, matched: Sequence[str]) -> str:
    """The f of `fname`, in "first name" and in "first and last name"."""
    first = name.words[0]
    if len(first) > 2 or matched or len(name.words) < 2 or tokens[at].word in english().wordy.small:
        return ""
    return first if tokens[at].word.startswith(first) and at + 1 < len(kin) and name.words[1] in kin[at + 1] else ""


def _missing(name: Name, matched: Sequence[str], said: set[str]) -> Features | None:
    """None where too little of the name was said."""
    wordy, kind = english().wordy, "value" if name.value else "field" if name.field else "noun"
    left = [word for word in name.words if word not in matched and word not in wordy.small]
    if not left:
        return (f"{kind}:whole",)
    telling = [word for word in left if word not in name.around and word not in wordy.kinds and len(word) > 2]
    # "Show" is not a no-show.
    if (
        name.value is not None
        or len(telling) > 2
        or (name.words[0] in left and name.words[0] in wordy.signs["denying"] and name.words[1] != "of")
    ):
        return None
    features = [f"{kind}:only its noun"] * name.around.issuperset(matched)
    if features and name.field and name.field in roles.key_fields(name.entity):
        return None
    for word in left:
        what = "noun" if word in name.around else word if word in wordy.kinds else "initial" if len(word) < 3 else ""
        what = what or ("head" if word == name.words[-1] else "modifier")
        features.append(f"{kind}:no {what}{' here' * (word in said)}")
    return tuple(features)


def _describes(key: str, name: Name) -> bool:
    """Whether the word only says what kind of thing the name is of: the "date" of "founding date"."""
    kinds, field = english().wordy.describing, name.field
    if field is None:
        return key in kinds["noun"]
    if name.entity.reference_in(field.name):
        return key in kinds["reference"]
    is_dated = field.is_dated or roles.is_year(field)
    return key in kinds["time" if is_dated else "number" if field.is_number else "text"]


def _keys(name: str) -> tuple[str, ...]:
    return tuple(map(key_of, name_words(name)))


def _like_its_verb(word: str) -> Sequence[str]:
    """ "Began" and "finishing" are as begin and finish."""
    wordy = english().wordy
    is_verb = word in wordy.irregular or word.endswith(("ed", "ing"))
    plain = wordy.irregular.get(word) or stem(word)
    return [*wordy.synonyms.get(plain, ()), *wordy.synonyms.get(f"{plain}e", ())] if is_verb else ()


def _roots(word: str) -> set[str]:
    """Its stem, and for someone who does a thing the stem of the doing: "director", "submitter"."""
    wordy = english().wordy
    roots = {stem(wordy.irregular.get(word, word))}
    if len(doer := key_of(word)) > 5 and doer.endswith(("er", "or")):
        roots.add(stem(f"{doer[:-2]}ed"))
    return {root for root in roots if len(root) > 2}


def _names(shape: Shape, entity: Entity, nouns: set[str]) -> Iterator[Name]:
    own = _spellings(entity.label, entity.aliases, nouns)
    around = frozenset(word for words in own for word in words) - english().wordy.small
    yield from (Name(entity, words) for words in own)
    for field in entity.fields.values():
        if field.automatic:
            continue
        aliases, beside = field.aliases, around
        if reference := entity.reference_in(field.name):
            aliases, beside = (*aliases, reference.label), around | set(_keys(shape.entities[reference.target].label))
        yield from (Name(entity, words, field, around=beside) for words in _spellings(field.label, aliases, nouns))
        yield from (
            Name(entity, _keys(each), field, each)
            for each in field.values
            if isinstance(each, str) and each[-1:].isalnum()
        )


def _spellings(label: str, aliases: Sequence[str], nouns: set[str]) -> list[tuple[str, ...]]:
    plain = [_keys(each) for each in (label, *aliases)]
    parted = [tuple(part for word in words for part in _unglued(word, nouns)) for words in plain]
    return [words for words in dict.fromkeys((*plain, *parted)) if all(words)]


def _unglued(word: str, nouns: set[str]) -> tuple[str, ...]:
    """`fname` and `custid` are two words each. A digit at the end is a word of its own."""
    wordy = english().wordy
    if (bare := word.rstrip("0123456789")) and bare != word:
        return *_unglued(bare, nouns), word[len(bare) :]
    for ending in wordy.kinds:
        if (front := word.removesuffix(ending)) and front != word:
            is_telling = len(front) > 3 and len(ending) > 3 and word not in wordy.whole_words
            if is_telling or front in wordy.fronts or any(noun.startswith(front) for noun in nouns):
                return key_of(front), ending
    return (word,)
