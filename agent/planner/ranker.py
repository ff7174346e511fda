"""The trained log-linear models that weigh a question's readings, and the best of them against abstaining."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import repeat
from pathlib import Path

WEIGHTS = Path(__file__).with_name("ranker.json")


@dataclass(frozen=True)
class Ranker:
    """The best reading is acted on if its chance of being right is at least `answer`, and offered from `offer`."""

    weights: Mapping[str, float]
    trust: Mapping[str, float] = field(default_factory=dict)
    answer: float = 1
    offer: float = 1

    def score(self, features: Iterable[str]) -> float:
        return sum(map(self.weights.get, features, repeat(0.0)))

    def shares(self, options: Sequence[Iterable[str]]) -> list[float]:
        scores = list(map(self.score, options))
        top = max(scores, default=0)
        total = sum(odds := [math.exp(each - top) for each in scores])
        return [each / total for each in odds]

    def chance(self, signs: Iterable[str]) -> float:
        return (1 + math.tanh(sum(map(self.trust.get, signs, repeat(0.0))) / 2)) / 2


@cache
def ranker() -> Ranker:
    return Ranker(**json.loads(WEIGHTS.read_text(encoding="utf-8")))
