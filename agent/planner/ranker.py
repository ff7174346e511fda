"""The trained log-linear models that weigh a question's readings, and the best of them against abstaining."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import repeat
from pathlib import Path

# The chances from which a reading is offered, and acted on. Those of a long question prove too hopeful.
OFFER = 0.35
ANSWER, ANSWER_IF_LONG = 0.84, 0.88
LONG = 10

WEIGHTS = Path(__file__).with_name("ranker.json")


@dataclass(frozen=True)
class Ranker:
    """`weights` rank the readings, and `trust` gives the best one's chance of being right."""

    weights: Mapping[str, float]
    trust: Mapping[str, float] = field(default_factory=dict)

    def score(self, features: Iterable[str]) -> float:
        return sum(map(self.weights.get, features, repeat(0.0)))

    def shares(self, options: Sequence[Iterable[str]]) -> list[float]:
        scores = list(map(self.score, options))
        top = max(scores, default=0)
        total = sum(odds := [math.exp(each - top) for each in scores])
        return [each / total for each in odds]

    def chance(self, signs: Iterable[str]) -> float:
        return (1 + math.tanh(sum(map(self.trust.get, signs, repeat(0.0))) / 2)) / 2


def is_enough(chance: float, length: int, share: float) -> bool:
    """To act on a reading of so many words without asking. Never where the others together are as likely."""
    return share > 0.5 and chance >= (ANSWER_IF_LONG if length >= LONG else ANSWER)


@cache
def ranker() -> Ranker:
    return Ranker(**json.loads(WEIGHTS.read_text(encoding="utf-8")))
