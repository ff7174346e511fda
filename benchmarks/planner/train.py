"""Trains the ranker on whether each reading's rows are the known answer, and writes its weights.

python -m benchmarks.planner.train spider.jsonl training.jsonl

Each file has its databases beside it, as `steward eval` takes them. Spider's that are set aside are left out.
"""

import json
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from itertools import groupby
from multiprocessing import Pool
from pathlib import Path

import click

from agent.planner.calls import runnable
from agent.planner.chart import TooInvolvedError
from agent.planner.planning import read
from agent.planner.ranker import WEIGHTS, Ranker, is_enough
from agent.planner.readings import Search
from agent.planner.weighing import Gist, candidates, gist_of
from app import Settings, create_app
from benchmarks.planner import fitting
from benchmarks.planner.fitting import Example
from benchmarks.planner.split import set_aside
from blueprints.services import services
from records.errors import RefusedError
from records.query import Query
from records.view import View
from steward.evaluation.cases import Case, read_cases
from steward.evaluation.loading import asker, load_database
from steward.evaluation.marking import is_right

# Spider has ten times the questions, and few of them are as people type.
EVERYDAY_WEIGHT = 2.0


def examples(path: Path, cases: list[Case], weight: float, ranker: Ranker, homes: Path) -> list[Example]:
    """Of one database."""
    home, now = homes / path.stem, cases[0].today or datetime.now(UTC)
    is_new = not home.exists()
    records = services(create_app(Settings(home), lambda: now)).records
    if is_new:
        load_database(records, path, path.stem)
    view = records.view(asker(records, path.stem))
    return [each for case in cases if (each := example(view, case, weight, ranker))]


def example(view: View, case: Case, weight: float, ranker: Ranker) -> Example | None:
    sentence = read(view, case.question)
    try:
        search = Search(sentence)
        found = candidates(sentence, search.readings, ranker)
    except (TooInvolvedError, RefusedError):
        return None
    tried = {query: tried_on(view, query, case) for query in dict.fromkeys(query for query, _ in found)}
    right = frozenset(query for query, (is_correct, _) in tried.items() if is_correct)
    settled = (
        search.readings[0].meaning if search.is_settled and isinstance(search.readings[0].meaning, Query) else None
    )
    gists = {query: gist for query, (_, gist) in tried.items()}
    return Example(case.db, len(sentence.tokens), found, right, gists, settled, weight)


def tried_on(view: View, query: Query, case: Case) -> tuple[bool, Gist]:
    try:
        page = view.run(runnable(view, query))
    except RefusedError:
        return False, None
    return is_right(case, page.items), gist_of(query, page)


def _by_database(files: Sequence[Path]) -> Iterator[tuple[Path, list[Case], float]]:
    for file in files:
        cases, is_spider = [each for each in read_cases(file) if not each.before], file.stem == "spider"
        hidden = set_aside(each.db for each in cases) if is_spider else set()
        for name, own in groupby(sorted(cases, key=lambda each: each.db), lambda each: each.db):
            if name not in hidden:
                yield file.parent / "databases" / f"{name}.sqlite", list(own), 1.0 if is_spider else EVERYDAY_WEIGHT


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--rounds", default=2, show_default=True, help="Each finds its readings with the weights of the last.")
def main(files: tuple[Path, ...], rounds: int) -> None:
    databases, ranker = list(_by_database(files)), Ranker(fitting.PRIORS)
    total = sum(len(cases) for _, cases, _ in databases)
    with tempfile.TemporaryDirectory() as homes, Pool() as pool:
        for _ in range(rounds):
            found = pool.starmap(examples, [(*each, ranker, Path(homes)) for each in databases], chunksize=1)
            data = [each for some in found for each in some]
            click.echo(f"{sum(bool(each.right) for each in data):,} of {total:,} questions have a right reading")
            ranker = Ranker(fitting.ranking(data))
        folds = pool.starmap(fitting.crossed, [(data, fold) for fold in range(fitting.FOLDS)])
    outcomes = [each for some in folds for each in some]
    marks = Counter(
        each.example.settled in each.example.right if each.is_settled else each.is_right
        for each, chance in zip(outcomes, fitting.chances(outcomes), strict=True)
        if each.is_settled or is_enough(chance, each.example.length, each.best.share)
    )
    click.echo(f"Across folds: {marks[True] / total:.1%} right, {marks[False] / total:.1%} wrong")
    trained = Ranker(ranker.weights, fitting.trust(outcomes))
    WEIGHTS.write_text(json.dumps(asdict(trained), indent=0, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
