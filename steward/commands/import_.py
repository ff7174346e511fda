"""`steward import`."""

import shlex
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from accounts.principals import console_principal
from accounts.provisional import provisional
from accounts.tenancy import DEFAULT_DOMAIN, DEFAULT_TENANT, Address
from records.errors import InvalidError
from records.view import View
from steward.commands import CHANNEL, domain_option, open_services, tenant_option
from steward.commands.terminal import say

if TYPE_CHECKING:
    from files.importing import Report
    from files.preparation import Progress


@click.command("import")
@click.argument(
    "paths", metavar="FILE...", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@domain_option
@tenant_option
@click.option("--entity", metavar="NAME", help="Load every sheet into this entity.  [default: each one's name]")
@click.option(
    "--key",
    metavar="FIELD",
    multiple=True,
    help="Update the records that match a row in this field, and add the rest. Repeat it for other sheets' keys.",
)
@click.option("--append", is_flag=True, help="Add every row to the records that are there.")
@click.option("--replace", is_flag=True, help="Remove the records that are not in the file.")
@click.option("--preview", is_flag=True, help="Show what would be loaded, changed and removed, and save nothing.")
@click.option("--skip", metavar="SHEET", multiple=True, help="Leave out a workbook's sheet or a database's table.")
@click.option(
    "--header-row", metavar="N", type=int, help="Where it is unclear which row names the columns; 0 for none."
)
@click.option(
    "--encoding", metavar="NAME", help="Of CSV files that are not Unicode, such as cp1250.  [default: cp1252]"
)
@click.option("--timezone", default="UTC", show_default=True, metavar="TZ", help="For times that name no zone.")
@click.option("--decimal", type=click.Choice(["point", "comma"]), help="Where a column's numbers could have either.")
@click.option("--dates", type=click.Choice(["dmy", "mdy"]), help="Where a column's dates could be read either way.")
def import_(paths: tuple[Path, ...], domain: str, tenant: str, preview: bool, **given: Any) -> None:
    """Load records from CSV, Excel, JSON or SQLite files, all or nothing. A new entity's schema is inferred."""
    # Here, so that the other commands start without them.
    from files.choices import read_options
    from files.importing import import_files
    from files.preparation import Request
    from files.preview import preview_files
    from files.selection import File
    from steward.commands.import_lines import preview_lines, report_lines

    options, files = read_options(given), [File(path, name) for path, name in _named(paths)]
    services = open_services()
    with provisional(services.database, Address(domain, tenant)), _progress() as progress:
        with services.database.write() as session:
            principal = console_principal(session, Address(domain, tenant))
        request = Request(files, options, progress=progress)
        if preview:
            foreseen = preview_files(services.records, principal, request)
            lines = list(preview_lines(foreseen))
        else:
            report = import_files(services.records, principal, request, CHANNEL)
            lines = [*report_lines(report), "", f"Try: {_hint(services.records.view(principal), report)}"]
    say("\n".join(lines))
    if preview and not foreseen.is_ready:
        raise InvalidError("As it stands, this import would be refused.")


def _named(paths: tuple[Path, ...]) -> list[tuple[Path, str]]:
    """Each file with the shortest name that tells it from the others."""
    if twice := [path.name for path, count in Counter(path.resolve() for path in paths).items() if count > 1]:
        raise InvalidError(f"{click.format_filename(twice[0])} is given twice.")
    names = Counter(path.name for path in paths)
    return [(path, click.format_filename(path, shorten=names[path.name] == 1)) for path in paths]


@contextmanager
def _progress() -> Iterator["Progress"]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        measured, unmeasured = bar.add_task("", total=1, visible=False), bar.add_task("", total=None, visible=False)

        def show(doing: str, done: float | None) -> None:
            # Short of the end, since rich stops the clock of a task that has once been complete.
            bar.update(measured, description=doing, completed=min(done or 0, 0.999), visible=done is not None)
            bar.update(unmeasured, description=doing, visible=done is None)

        yield show


def _hint(view: View, report: "Report") -> str:
    where = (
        ("--domain", view.principal.domain.name, DEFAULT_DOMAIN),
        ("--tenant", view.principal.tenant.name, DEFAULT_TENANT),
    )
    flags = "".join(f" {flag} {shlex.quote(name)}" for flag, name, default in where if name != default)
    letters = (each if each.isalnum() else " " for each in view.entity(report.central).noun(2))
    noun = " ".join("".join(letters).split())
    return f'steward ask "how many {noun}"{flags}'
