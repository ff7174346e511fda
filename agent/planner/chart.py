"""A bottom-up chart parser with a beam. It knows rules and scores, and nothing of English or records."""

import heapq
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple, TypeVar

BEAM = 8
MOST_STEPS = 20_000

Action = TypeVar("Action", bound=Callable[..., Any])
Features = tuple[str, ...]


class TooInvolvedError(Exception):
    """The text has more readings than are worth weighing."""


class Edge(NamedTuple):
    """One reading of the tokens from `start` up to `end`."""

    start: int
    end: int
    category: str
    value: Any = None
    features: Features = ()


class Scored(NamedTuple):
    """What an action returns where a reading has features of its own."""

    value: Hashable
    features: Features


def scored(value: Hashable, *features: str) -> Scored:
    return Scored(value, features)


class _Slot(NamedTuple):
    categories: tuple[str, ...]
    optional: bool
    passed: bool


@dataclass(frozen=True)
class _Rule:
    """One way in: a match begins at some slot, after options that are absent."""

    category: str
    absent: tuple[None, ...]
    passes_first: bool
    rest: tuple[_Slot, ...]
    # The categories of which one must come next. Empty where nothing need.
    next_of: frozenset[str]
    action: Callable[..., Any]
    features: Features
    settles: str


# Where the rest of a rule's pattern ends, its values and its features.
_Match = tuple[int, tuple[Any, ...], Features]


class Grammar:
    def __init__(self, *parts: "Grammar") -> None:
        # By the category that a match begins with.
        self.rules: dict[str, list[_Rule]] = {}
        # By the category that they make: the categories that can fill each slot that is needed, and those of all slots.
        self._patterns: dict[str, list[tuple[list[frozenset[str]], frozenset[str]]]] = {}
        self.useful = lru_cache(maxsize=256)(self._useful)
        for part in parts:
            for category, patterns in part._patterns.items():
                self._patterns.setdefault(category, []).extend(patterns)
            for first, rules in part.rules.items():
                self.rules.setdefault(first, []).extend(rules)

    def rule(self, category: str, pattern: str, *features: str, settles: str = "") -> Callable[[Action], Action]:
        """Adds `category → pattern`, such as "FIELD is? TEST|VALUE": `?` marks an option and `|` alternatives.

        The action gets the scope and the value of each upper-case symbol, None for an absent one. It returns a value,
        a `Scored`, a list of these, or None where the types do not fit. The rule takes away those features of its parts
        whose names begin with `settles`.
        """
        slots = tuple(
            _Slot(tuple(symbol.rstrip("?").split("|")), symbol.endswith("?"), symbol[0].isupper())
            for symbol in pattern.split()
        )

        needed = [frozenset(each.categories) for each in slots if not each.optional]
        every = frozenset(name for each in slots for name in each.categories)
        self._patterns.setdefault(category, []).append((needed, every))

        def register(action: Action) -> Action:
            for index, slot in enumerate(slots):
                absent, rest = tuple(None for each in slots[:index] if each.passed), slots[index + 1 :]
                reach = next((at + 1 for at, each in enumerate(rest) if not each.optional), 0)
                next_of = frozenset(name for each in rest[:reach] for name in each.categories)
                rule = _Rule(category, absent, slot.passed, rest, next_of, action, features, settles)
                for first in slot.categories:
                    self.rules.setdefault(first, []).append(rule)
                if not slot.optional:
                    break
            return action

        return register

    def _useful(self, given: frozenset[str], goals: tuple[str, ...]) -> set[str]:
        """The categories that can be part of a goal, where the spans are of the `given` ones."""
        possible, size = set(given), 0
        while size < len(possible):
            size = len(possible)
            for category in self._patterns.keys() - possible:
                if not all(any(map(possible.isdisjoint, needed)) for needed, _ in self._patterns[category]):
                    possible.add(category)
        useful, waiting = set(goals), list(goals)
        while waiting:
            for needed, every in self._patterns.get(waiting.pop(), ()):
                if not (every <= useful or any(map(possible.isdisjoint, needed))):
                    waiting += every - useful
                    useful |= every
        return useful


class Chart:
    """Every reading of every stretch of tokens, filled from the right so that all that follows an edge is known."""

    def __init__(
        self,
        grammar: Grammar,
        scope: object,
        length: int,
        spans: Sequence[Edge],
        skips: Mapping[int, Sequence[int]],
        score: Callable[[Features], float],
        goals: tuple[str, ...] = (),
    ) -> None:
        """`skips` leads from a position past words that carry no meaning. With `goals`, only their parts are built."""
        self._useful = grammar.useful(frozenset(span.category for span in spans), goals) if goals else None
        self._grammar, self._scope, self._score, self._steps = grammar, scope, score, 0
        self._sequels: dict[tuple[str, int], list[tuple[_Rule, list[_Match]]]] = {}
        self._from: list[dict[str, list[Edge]]] = [{} for _ in range(length + 1)]
        starting: list[list[Edge]] = [[] for _ in range(length)]
        for span in spans:
            starting[span.start].append(span)
        for position in reversed(range(length)):
            here = self._from[position]
            for edge in self._grow(starting[position]):
                here.setdefault(edge.category, []).append(edge)
            for later in skips.get(position, ()):
                for category, edges in self._from[later].items():
                    # Free text is taken as it was typed, with its first word.
                    if category != "TEXT":
                        own = here.get(category)
                        here[category] = list({id(each): each for each in (*own, *edges)}.values()) if own else edges

    def edges(self, position: int, category: str) -> Sequence[Edge]:
        return self._from[position].get(category, ())

    def _grow(self, spans: Iterable[Edge]) -> list[Edge]:
        """All edges that begin with one of the spans: the shortest first, and the best of those first."""
        score, order = self._score, count()
        agenda = [(span.end, -score(span.features), next(order), span) for span in spans]
        heapq.heapify(agenda)
        cells: dict[tuple[int, str], dict[Hashable, tuple[float, Edge]]] = {}
        while agenda:
            _, cost, _, edge = heapq.heappop(agenda)
            cell = cells.setdefault((edge.end, edge.category), {})
            if edge.value in cell:
                if cell[edge.value][0] <= cost:
                    continue
            elif len(cell) >= BEAM and sum(other <= cost for other, _ in cell.values()) >= BEAM:
                continue
            cell[edge.value] = cost, edge
            for rule, matches in self._after(edge.category, edge.end):
                for built in self._apply(rule, edge, matches):
                    heapq.heappush(agenda, (built.end, -score(built.features), next(order), built))
        return [edge for cell in cells.values() for _, edge in cell.values()]

    def _after(self, category: str, position: int) -> list[tuple[_Rule, list[_Match]]]:
        """The rules that an edge of the category can begin if it ends here, each with the ways to match its rest."""
        if (category, position) not in self._sequels:
            ahead, useful = self._from[position].keys(), self._useful
            self._sequels[category, position] = [
                (rule, matches)
                for rule in self._grammar.rules.get(category, ())
                if useful is None or rule.category in useful
                if not (rule.next_of and ahead.isdisjoint(rule.next_of)) and (matches := self._match(rule, position))
            ]
        return self._sequels[category, position]

    def _match(self, rule: _Rule, position: int) -> list[_Match]:
        matches: list[_Match] = [(position, (), ())]
        for categories, optional, passed in rule.rest:
            longer = [
                (edge.end, (*values, edge.value) if passed else values, features + edge.features)
                for end, values, features in matches
                for category in categories
                for edge in self._from[end].get(category, ())
            ]
            if optional:
                longer += [(end, (*values, None) if passed else values, features) for end, values, features in matches]
            if not (matches := longer):
                break
            self._count(len(matches))
        return matches

    def _count(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MOST_STEPS:
            raise TooInvolvedError

    def _apply(self, rule: _Rule, first: Edge, matches: list[_Match]) -> Iterator[Edge]:
        self._count(len(matches) * bool(rule.rest))
        leading = (*rule.absent, first.value) if rule.passes_first else rule.absent
        for end, values, features in matches:
            built = rule.action(self._scope, *leading, *values)
            if built is None:
                continue
            features = first.features + features
            if rule.settles:
                features = tuple(name for name in features if not name.startswith(rule.settles))
            for each in built if isinstance(built, list) else [built]:
                value, own = each if isinstance(each, Scored) else (each, ())
                if value is not None:
                    yield Edge(first.start, end, rule.category, value, features + rule.features + own)
