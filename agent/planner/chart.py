"""A bottom-up chart parser with a beam. It knows rules and scores, and nothing of English or records."""

import heapq
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple, TypeVar

from agent.planner.scoring import scorer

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
    category: str
    slots: tuple[_Slot, ...]
    action: Callable[..., Any]
    features: Features
    settles: str


class Grammar:
    def __init__(self, *parts: "Grammar") -> None:
        # By the category that a match begins with, and the slot that takes it.
        self.rules: dict[str, list[tuple[_Rule, int]]] = {}
        for part in parts:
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

        def register(action: Action) -> Action:
            rule = _Rule(category, slots, action, features, settles)
            for index, slot in enumerate(slots):
                for first in slot.categories:
                    self.rules.setdefault(first, []).append((rule, index))
                if not slot.optional:
                    break
            return action

        return register


class Chart:
    """Every reading of every stretch of tokens, filled from the right so that all that follows an edge is known."""

    def __init__(
        self, grammar: Grammar, scope: object, length: int, spans: Iterable[Edge], skips: Mapping[int, Sequence[int]]
    ) -> None:
        """`skips` leads from a position past words that carry no meaning."""
        self._grammar, self._scope, self._steps = grammar, scope, 0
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
                        here[category] = list(dict.fromkeys([*here.get(category, ()), *edges]))

    def edges(self, position: int, category: str) -> Sequence[Edge]:
        return self._from[position].get(category, ())

    def _grow(self, spans: Iterable[Edge]) -> list[Edge]:
        """All edges that begin with one of the spans: the shortest first, and the best of those first."""
        score, order = scorer().score, count()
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
            for rule, index in self._grammar.rules.get(edge.category, ()):
                for built in self._apply(rule, index, edge):
                    heapq.heappush(agenda, (built.end, -score(built.features), next(order), built))
        return [edge for cell in cells.values() for _, edge in cell.values()]

    def _apply(self, rule: _Rule, index: int, first: Edge) -> Iterator[Edge]:
        values: tuple[Any, ...] = tuple(None for slot in rule.slots[:index] if slot.passed) if index else ()
        matches = [(first.end, (*values, first.value) if rule.slots[index].passed else values, first.features)]
        for categories, optional, passed in rule.slots[index + 1 :]:
            longer = [
                (edge.end, (*values, edge.value) if passed else values, features + edge.features)
                for end, values, features in matches
                for category in categories
                for edge in self._from[end].get(category, ())
            ]
            if optional:
                longer += [(end, (*values, None) if passed else values, features) for end, values, features in matches]
            if not (matches := longer):
                return
            self._steps += len(matches)
            if self._steps > MOST_STEPS:
                raise TooInvolvedError
        for end, values, features in matches:
            built = rule.action(self._scope, *values)
            if built is None:
                continue
            if rule.settles:
                features = tuple(name for name in features if not name.startswith(rule.settles))
            for each in built if isinstance(built, list) else [built]:
                value, own = each if isinstance(each, Scored) else (each, ())
                if value is not None:
                    yield Edge(first.start, end, rule.category, value, features + rule.features + own)
