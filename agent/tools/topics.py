"""Which entities a text is about, and which kinds of tool it calls for."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from weakref import WeakKeyDictionary

from agent.lexicon.english import english
from agent.lexicon.names import Mention, lexicon
from agent.lexicon.tokens import Token, name_words, stem, tokenize
from records.names import DEFAULT_NAMESPACE
from records.policy import Shape
from records.schema import Entity

Scores = dict[str, float]

# What a word is worth to an entity that it names exactly. The rest is measured against this.
NAMED = 4.0
LONGEST_READ = 300

_AS_ENTITY = {"exact": NAMED, "short": 3.5, "head": 2.5, "synonym": 2.5, "part": 2.0}
# These are shared out among the entities that have such a field or value.
_AS_FIELD = {"exact": 3.0, "short": 2.5, "head": 1.2, "synonym": 1.2, "part": 0.8}
_AS_NEAR_NAME, _AS_DESCRIBED, _AS_NAMESPACE = 2.0, 1.0, 3.0
# "Work orders" says little about orders.
_INSIDE_LONGER = 0.5
# "Open", "total" and "last" are as likely to be the question's own words.
_PLAIN_ENGLISH = 0.6
# The lexicon takes "note" and "notes" for one word.
_TO_THE_LETTER = 1.25
# Entities that are asked about together tend to be of one app.
_FROM_NEIGHBOUR = 0.15
_SHORTEST_GUESSED, _NEAR_SPELLING = 5, 80

# The tools or operations that each class of words in the lexicon calls for, the surest signs first.
_CALLED_FOR = {
    "render_chart": ("chart", "draw"),
    "delete": ("delete",),
    "create": ("create", "add"),
    "update": ("set", "assign", "unassign", "clear", "rename", "ADJUST"),
    "calculate_metrics": ("CALCULATION", "SUCCESSIVE"),
    "db_distinct": ("distinct",),
    "db_stats": ("stats",),
    "db_aggregate": (
        *("FUNCTION", "EXTREME", "TAKINGS", "PERIODIC", "MOST", "COMMONEST", "SELLING", "CALCULATION"),
        *("per", "group", "split", "spread", "over_time", "how_much", "percentage_of", "chart", "draw", "by"),
    ),
}
_EXPORTS = {"csv": "export_to_csv", "xlsx": "export_to_excel", "pdf": "generate_report"}
_UNDOING = re.compile(r"\b(?:undo|redo|revert|reverse|restore|(?:take|put|change|roll) (?:\w+ ){0,3}back)\b", re.I)


@dataclass(frozen=True)
class _Hints:
    """What points to an entity where the lexicon has no phrase for it."""

    namespaces: dict[str, list[str]]
    by_name_stem: dict[str, set[str]]
    by_description_stem: dict[str, set[str]]


_hints: WeakKeyDictionary[Shape, _Hints] = WeakKeyDictionary()


# Every round of a turn asks again, and so do the next few turns.
@lru_cache(maxsize=128)
def entities_in(shape: Shape, text: str) -> Mapping[str, float]:
    """Each word counts once for an entity, in its best sense."""
    tokens = _tokens(text)
    mentions = lexicon(shape).mentions(tokens)
    explained = {at for each in mentions if each.sense.fit == "exact" for at in range(each.start, each.end)}
    best: dict[tuple[str, int], float] = defaultdict(float)
    for entity, at, worth in (*_mentioned(mentions, tokens), *_hinted(shape, tokens, explained)):
        best[entity, at] = max(best[entity, at], worth)
    scores: Scores = defaultdict(float)
    for (entity, _), worth in best.items():
        scores[entity] += worth
    return dict(scores)


def ranked(shape: Shape, scores: Mapping[str, float]) -> list[tuple[Entity, float]]:
    """The likeliest first."""
    leaders: dict[str, list[float]] = defaultdict(list)
    for name, score in sorted(scores.items(), key=lambda each: -each[1]):
        leaders[shape.entities[name].namespace].append(score)
    found = []
    for name, score in scores.items():
        first, second = (*leaders[shape.entities[name].namespace], 0.0)[:2]
        neighbour = second if score == first else first
        found.append((shape.entities[name], score + _FROM_NEIGHBOUR * min(neighbour, 2 * score)))
    return sorted(found, key=lambda each: -each[1])


def fields_in(shape: Shape, text: str, entity: Entity) -> set[str]:
    senses = (each.sense for each in lexicon(shape).mentions(_tokens(text)))
    return {each.field for each in senses if each.entity == entity.name and each.field}


def called_for(text: str) -> list[str]:
    """Names of shared tools, and operations such as "update"."""
    words = [token.word for token in _tokens(text)]
    found = {meaning for _, _, meaning in english().phrases.find(words)}
    classes = {name for name, _ in found} | ({"set"} if english().verbs.keys() & words else set())
    exports = [tool for format_, tool in _EXPORTS.items() if ("FORMAT", format_) in found]
    return [
        *["undo_change"] * bool(_UNDOING.search(text)),
        *(exports or [_EXPORTS["xlsx"], _EXPORTS["csv"]] * ("export" in classes)),
        *(wanted for wanted, signs in _CALLED_FOR.items() if classes.intersection(signs)),
    ]


def _tokens(text: str) -> list[Token]:
    """A long message is mostly pasted matter, with the request at one end."""
    tokens = tokenize(text.replace('"', " ").replace("`", " "))
    return tokens if len(tokens) <= LONGEST_READ else tokens[: LONGEST_READ // 2] + tokens[-LONGEST_READ // 2 :]


def _mentioned(mentions: Sequence[Mention], tokens: Sequence[Token]) -> Iterator[tuple[str, int, float]]:
    holders: dict[tuple[int, int], dict[str, float]] = defaultdict(dict)
    longest: dict[int, int] = defaultdict(int)
    for each in mentions:
        if each.sense.field:
            shares = holders[each.start, each.end]
            shares[each.sense.entity] = max(shares.get(each.sense.entity, 0), _AS_FIELD[each.sense.fit])
        for at in range(each.start, each.end) if each.sense.fit == "exact" else ():
            longest[at] = max(longest[at], each.end - each.start)
    rarity = {span: (max(shares.values()) / sum(shares.values())) ** 0.5 for span, shares in holders.items()}
    for each in mentions:
        sense = each.sense
        worth = _AS_FIELD[sense.fit] * rarity[each.start, each.end] if sense.field else _AS_ENTITY[sense.fit]
        words = tuple(token.word for token in tokens[each.start : each.end])
        if english().vocabulary.issuperset(words) and (sense.field or sense.fit != "exact"):
            worth *= _PLAIN_ENGLISH
        if sense.field and words == name_words(sense.field):
            worth *= _TO_THE_LETTER
        for at in range(each.start, each.end):
            yield sense.entity, at, worth * (_INSIDE_LONGER if longest[at] > each.end - each.start else 1)


def _hinted(shape: Shape, tokens: Sequence[Token], explained: set[int]) -> Iterator[tuple[str, int, float]]:
    hints = _hints.get(shape) or _hints.setdefault(shape, _hints_for(shape))
    for at, token in enumerate(tokens):
        if token.kind != "word" or token.word in english().function_words:
            continue
        is_unknown = at not in explained and token.word not in english().vocabulary
        may_guess = is_unknown and len(token.word) >= _SHORTEST_GUESSED
        for namespace, members in hints.namespaces.items():
            if namespace == token.word or (may_guess and namespace.startswith(token.word)):
                yield from ((name, at, _AS_NAMESPACE) for name in members)
        if not is_unknown:
            continue
        named = hints.by_name_stem.get(stem(token.word)) or (_misspelt(hints, token.word) if may_guess else ())
        yield from ((name, at, _AS_NEAR_NAME) for name in named)
        described = hints.by_description_stem.get(stem(token.word), ())
        yield from ((name, at, _AS_DESCRIBED / len(described) ** 0.5) for name in described)


def _misspelt(hints: _Hints, word: str) -> set[str]:
    # Imported late: few requests need it.
    from rapidfuzz import fuzz, process

    near = process.extractOne(stem(word), list(hints.by_name_stem), scorer=fuzz.ratio, score_cutoff=_NEAR_SPELLING)
    return hints.by_name_stem[near[0]] if near else set()


def _hints_for(shape: Shape) -> _Hints:
    hints = _Hints({}, {}, {})
    for entity in shape.entities.values():
        if entity.namespace != DEFAULT_NAMESPACE:
            hints.namespaces.setdefault("".join(name_words(entity.namespace)), []).append(entity.name)
        for word in (word for name in (entity.label, *entity.aliases) for word in name_words(name)):
            hints.by_name_stem.setdefault(stem(word), set()).add(entity.name)
        for token in tokenize(entity.description):
            hints.by_description_stem.setdefault(stem(token.word), set()).add(entity.name)
    return hints
