"""A log-linear score over named features, and the margins within which the planner asks instead."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

# Of readings to pick from, and of the records that one name may mean.
MOST_CHOICES = 6


@dataclass(frozen=True)
class Scorer:
    """A reading is acted on if it beats `abstain`, and its best rival by `margin`. Below `floor` it is not offered."""

    weights: Mapping[str, float]
    margin: float
    abstain: float
    floor: float

    def score(self, features: Iterable[str]) -> float:
        return sum(map(self.weights.__getitem__, features))


@cache
def scorer() -> Scorer:
    return Scorer(**json.loads(Path(__file__).with_name("weights.json").read_text(encoding="utf-8")))


def hops_of(route: str, feature: str) -> tuple[str, ...]:
    """The cost of a route that the user has not spelled out."""
    return (feature, *("second_step",) * (route.count(".") - 1)) if route else ()
