"""Fits the ranker's two sets of weights to questions whose right readings are known."""

import math
import random
import tomllib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from agent.planner.chart import Features
from agent.planner.ranker import Ranker
from agent.planner.weighing import Candidate, Gist, Weighed, essence, signs, stands, weighed
from records.query import Query

FOLDS = 4
EPOCHS = 12
RATE = 0.08
# In how many databases a feature must occur to be learned.
LEAST_DATABASES = 3
# How strongly a weight is drawn back to its prior.
PULL = 2.0
TRUST_PULL = 60.0

PRIORS: dict[str, float] = tomllib.loads(Path(__file__).with_name("priors.toml").read_text(encoding="utf-8"))

Datum = TypeVar("Datum")
Slopes = Mapping[str, float]


@dataclass(frozen=True)
class Example:
    """`settled` is the reading that the grammar acts on without the ranker, if there is one."""

    database: str
    length: int
    found: list[Candidate]
    right: frozenset[Query]
    gists: Mapping[Query, Gist]
    settled: Query | None
    weight: float

    def is_answered_by(self, best: Weighed) -> bool:
        """A right reading that is merged into the best one shows no less there."""
        shown = {*best.query.select, *best.query.group_by}
        inside = (each for each in self.right if (own := {*each.select, *each.group_by}) and own <= shown)
        same = (each for each in inside if essence(each) == essence(best.query) and each.sort == best.query.sort)
        return best.first in self.right or any(same)


@dataclass(frozen=True)
class Outcome:
    """Of an example, under weights that were fitted without its database."""

    example: Example
    best: Weighed
    signs: Features
    is_right: bool
    # The grammar's own reading is acted on.
    is_settled: bool


def _descended(
    data: Sequence[Datum],
    describe: Callable[[Datum], tuple[str, Iterable[str]]],
    slopes: Callable[[dict[str, float], Datum], Slopes],
    priors: Mapping[str, float],
    pull: float,
) -> dict[str, float]:
    """AdaGrad. `describe` gives a datum's database and features."""
    uses, databases = Counter[str](), defaultdict[str, set[str]](set)
    for database, features in map(describe, data):
        for name in set(features):
            uses[name] += 1
            databases[name].add(database)
    weights, squares, order = dict(priors), defaultdict[str, float](lambda: 1.0), list(data)
    shuffler = random.Random(0)
    for _ in range(EPOCHS):
        shuffler.shuffle(order)
        for datum in order:
            for name, slope in slopes(weights, datum).items():
                if len(databases[name]) >= LEAST_DATABASES:
                    weight = weights.get(name, 0.0)
                    pulled = slope - pull * (weight - priors.get(name, 0.0)) / uses[name]
                    squares[name] += pulled**2
                    weights[name] = weight + RATE * pulled / math.sqrt(squares[name])
    return {name: round(weight, 2) for name, weight in sorted(weights.items()) if abs(weight) >= 0.03}


def ranking(data: Sequence[Example]) -> dict[str, float]:
    """The weights under which the right readings together have the largest share."""

    def slopes(weights: dict[str, float], example: Example) -> Slopes:
        shares = Ranker(weights).shares([features for _, features in example.found])
        wanted = [query in example.right for query, _ in example.found]
        total = sum(share for share, is_wanted in zip(shares, wanted, strict=True) if is_wanted) or 1e-12
        found: dict[str, float] = defaultdict(float)
        for (_, features), share, is_wanted in zip(example.found, shares, wanted, strict=True):
            if abs(slope := example.weight * share * (is_wanted / total - 1)) > 1e-4:
                for name in features:
                    found[name] += slope
        return found

    def describe(example: Example) -> tuple[str, Iterable[str]]:
        return example.database, (name for _, features in example.found for name in features)

    return _descended([each for each in data if each.right], describe, slopes, PRIORS, PULL)


def trust(outcomes: Sequence[Outcome]) -> dict[str, float]:
    """A logistic regression of whether the likeliest reading is right."""

    def slopes(weights: dict[str, float], outcome: Outcome) -> Slopes:
        slope = outcome.example.weight * (outcome.is_right - Ranker({}, weights).chance(outcome.signs))
        return dict.fromkeys(outcome.signs, slope)

    return _descended(outcomes, lambda each: (each.example.database, each.signs), slopes, {}, TRUST_PULL)


def fold_of(data: Iterable[Example]) -> dict[str, int]:
    return {name: place % FOLDS for place, name in enumerate(sorted({each.database for each in data}))}


def crossed(data: Sequence[Example], fold: int) -> list[Outcome]:
    folds = fold_of(data)
    ranker = Ranker(ranking([each for each in data if folds[each.database] != fold]))
    return [
        Outcome(
            each,
            best[0],
            signs(each.length, best, ranker),
            each.is_answered_by(best[0]),
            bool(each.settled and stands(each.settled, each.found, ranker)),
        )
        for each in data
        if folds[each.database] == fold and (best := weighed(each.found, ranker, each.gists.get))
    ]


def chances(outcomes: Sequence[Outcome]) -> list[float]:
    """Each under the trust that the other folds give."""
    folds = fold_of(each.example for each in outcomes)
    rankers = [
        Ranker({}, trust([each for each in outcomes if folds[each.example.database] != fold])) for fold in range(FOLDS)
    ]
    return [rankers[folds[each.example.database]].chance(each.signs) for each in outcomes]
