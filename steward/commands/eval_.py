"""`steward eval`."""

import signal
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import click

from accounts.tenancy import DEFAULT_DOMAIN
from agent.runner import PLANNER
from app import Settings, providers_for
from blueprints.services import Services
from models import jsontext
from records.errors import InvalidError, listed, quoted
from steward.commands.terminal import say
from steward.demo import QUESTIONS, build_company
from steward.evaluation.asking import Marked, evaluate
from steward.evaluation.cases import Case, read_cases
from steward.evaluation.report import failure_json, failure_lines, figure_lines, figures
from steward.evaluation.scratch import Filler

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command("eval")
@click.argument("path", metavar="[QUESTIONS.jsonl]", type=_FILE, required=False)
@click.option("--demo", is_flag=True, help="Ask the shipped questions about the demo company.")
@click.option("--provider", metavar="NAME", help="builtin, openai or mistral.  [default: the one that answers chats]")
@click.option("--databases", type=_FOLDER, help="The folder of SQLite files.  [default: databases, beside the file]")
@click.option("--db", "dbs", multiple=True, metavar="NAME", help="Only this database's questions. May be repeated.")
@click.option("--shape", "shapes", multiple=True, metavar="SHAPE", help="Only those of this shape. May be repeated.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Only the first N of them.")
@click.option("--no-failures", is_flag=True, help="Print the figures, and no question.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def eval_(
    *,
    path: Path | None,
    demo: bool,
    provider: str | None,
    databases: Path | None,
    dbs: Sequence[str],
    shapes: Sequence[str],
    limit: int | None,
    no_failures: bool,
    as_json: bool,
) -> None:
    """Score the planner or a model on questions whose answers are known. Your own records are never opened."""
    if demo == bool(path) or (demo and databases):
        raise click.UsageError("Give either a file of questions or --demo, which brings its own database.")
    settings = Settings.from_environment()
    provider, model = _answerer(settings, provider)
    cases = _chosen(path or QUESTIONS, dbs, shapes)[:limit]
    fill = _from_folder(databases or path.parent / "databases", cases) if path else _demo_company
    # So that the scratch home is removed then too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    results: list[Marked] = []
    try:
        with _progress(len(cases)) as advance, closing(evaluate(settings, provider, cases, fill)) as marking:
            for marked in marking:
                results.append(marked)
                advance(marked)
    finally:
        # A model's answers cost time and money, so those before an interruption are still reported.
        failures = [] if no_failures else [each for each in results if each.verdict != "right"]
        if results and as_json:
            run = {"provider": provider, "model": model, "complete": len(results) == len(cases)}
            listing = {} if no_failures else {"failures": list(map(failure_json, failures))}
            click.echo(jsontext.dumps(run | figures(results) | listing))
        elif results:
            for marked in failures:
                say("\n".join([*failure_lines(marked), ""]))
            who = "The built-in planner" if provider == PLANNER else f"{model or 'The model'} ({provider})"
            cut = f", stopped after {len(results):,} of {len(cases):,} questions" * (len(results) < len(cases))
            say("\n".join([f"{who} on {path.name if path else 'the demo company'}{cut}", ""]))
            say("\n".join(figure_lines(figures(results))))


def _answerer(settings: Settings, wanted: str | None) -> tuple[str, str | None]:
    """The provider's name, and its model's."""
    providers = providers_for(settings)
    name = wanted or next(iter(providers))
    if name not in providers:
        raise InvalidError(f"There is no provider {quoted(name)}. Set up here: {listed(providers)}.")
    return name, {"openai": settings.llm_model, "mistral": settings.mistral_model}.get(name)


def _chosen(path: Path, dbs: Sequence[str], shapes: Sequence[str]) -> list[Case]:
    if not (cases := read_cases(path)):
        raise InvalidError(f"{path.name} has no questions.")
    for key, wanted in (("db", dbs), ("shape", shapes)):
        present = sorted({getattr(case, key) for case in cases} - {""})
        if absent := [each for each in wanted if each not in present]:
            others = f" They have: {listed(present)}." if present else ""
            raise InvalidError(f"None of those questions has the {key} {quoted(absent[0])}.{others}")
        cases = [case for case in cases if not wanted or getattr(case, key) in wanted]
    return cases


def _from_folder(folder: Path, cases: Sequence[Case]) -> Filler:
    # Imported late: the other commands start sooner without the readers of files.
    from steward.evaluation.loading import check_database, load_database

    paths = {case.db: folder / f"{case.db}.sqlite" for case in cases}
    if missing := [path for path in paths.values() if not path.is_file()]:
        more = f", and {len(missing) - 1:,} more" * (len(missing) > 1)
        raise InvalidError(f"A database is missing: {missing[0]}{more}. If they are elsewhere, give --databases.")
    for path in paths.values():
        check_database(path)
    return lambda services, name: load_database(services.records, paths[name], DEFAULT_DOMAIN)


def _demo_company(services: Services, _name: str) -> None:
    build_company(services)


@contextmanager
def _progress(total: int) -> Iterator[Callable[[Marked], None]]:
    """A bar at a terminal. Elsewhere, such as in a log, a line for each tenth."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console, verdicts = Console(stderr=True), Counter[str]()
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Loading", total=total)

        def advance(marked: Marked) -> None:
            verdicts[marked.verdict] += 1
            done, so_far = verdicts.total(), f"{verdicts['right']:,} right, {verdicts['wrong']:,} wrong"
            bar.update(task, completed=done, description=so_far)
            if not console.is_terminal and 10 * done // total > 10 * (done - 1) // total:
                click.echo(f"{done:,} of {total:,}: {so_far}", err=True)

        yield advance
