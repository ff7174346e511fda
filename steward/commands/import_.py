"""`steward import`."""

import gc
import shlex
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from accounts.principals import console_principal
from accounts.tenancy import DEFAULT_DOMAIN, DEFAULT_TENANT, Address
from accounts.users import time_zone
from records.errors import InvalidError, listed
from records.schema import Field
from steward.commands import CHANNEL, domain_option, open_services, tenant_option
from steward.commands.terminal import say

if TYPE_CHECKING:
    from files.importing import Imported, Progress


@click.command("import")
@click.argument(
    "paths", metavar="FILE...", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@domain_option
@tenant_option
@click.option("--entity", metavar="NAME", help="Load every file into this entity.  [default: each file's name]")
@click.option("--key", metavar="FIELD", help="Update the records that match a row in this field, and add the rest.")
@click.option("--append", is_flag=True, help="Add every row to the records that are there.")
@click.option("--replace", is_flag=True, help="Remove the records that are not in the file.")
@click.option("--timezone", default="UTC", show_default=True, metavar="TZ", help="For times that name no zone.")
@click.option("--decimal", type=click.Choice(["point", "comma"]), help="Where a column's numbers could have either.")
@click.option("--dates", type=click.Choice(["dmy", "mdy"]), help="Where a column's dates could be read either way.")
def import_(
    paths: tuple[Path, ...],
    domain: str,
    tenant: str,
    entity: str | None,
    key: str | None,
    append: bool,
    replace: bool,
    timezone: str,
    decimal: str | None,
    dates: Literal["dmy", "mdy"] | None,
) -> None:
    """Load records from CSV files, all or nothing. A new entity's schema is inferred."""
    # Here, so that the other commands start without them.
    from files.formats import read_sheets
    from files.importing import Options, import_sheets

    mark: Literal[".", ","] | None = None if decimal is None else "." if decimal == "point" else ","
    options = Options(entity, key, append, replace, time_zone(timezone), mark, dates)
    sheets = [sheet for path, name in _named(paths) for sheet in read_sheets(path, name)]
    services = open_services()
    with services.database.write() as session:
        principal = console_principal(session, Address(domain, tenant))
    with _progress() as progress, _without_collection():
        outcomes = import_sheets(services.records, principal, sheets, options, CHANNEL, progress)
    for outcome in outcomes:
        for line in _report(outcome):
            say(line)
    say()
    say(f"Try: {_hint(outcomes, domain, tenant)}")


def _named(paths: tuple[Path, ...]) -> list[tuple[Path, str]]:
    """Each file with the shortest name that tells it from the others."""
    if twice := [path.name for path, count in Counter(path.resolve() for path in paths).items() if count > 1]:
        raise InvalidError(f"{click.format_filename(twice[0])} is given twice.")
    names = Counter(path.name for path in paths)
    return [(path, click.format_filename(path, shorten=names[path.name] == 1)) for path in paths]


@contextmanager
def _without_collection() -> Iterator[None]:
    """Rows are millions of short-lived lists, and at its usual pace the collector would walk the heap for them."""
    usual = gc.get_threshold()
    gc.set_threshold(100_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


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


def _report(outcome: "Imported") -> Iterator[str]:
    loaded = outcome.loaded
    counts = {"changed": loaded.changed, "removed": loaded.removed, "unchanged": loaded.unchanged}
    tally = [f"{loaded.added:,} added", *(f"{count:,} {what}" for what, count in counts.items() if count)]
    yield f"{loaded.entity.name} ({'created ' * loaded.is_new}from {listed(outcome.sources)}): {listed(tally)}"
    if loaded.is_new:
        yield f"  Fields: {listed(_described(field) for field in loaded.entity.fields.values() if not field.automatic)}"
    for link in outcome.links:
        yield f"  Reference: {link.holder.entity}.{link.holder.field} -> {link.key.entity}.{link.key.field}"
    yield from (f"  Note: {note}" for note in outcome.notes)


def _described(field: Field) -> str:
    details = [field.type, *[f"{field.scale} places"] * (field.scale > 2), *["unique"] * field.unique]
    return f"{field.name} ({listed(details)})"


def _hint(outcomes: list["Imported"], domain: str, tenant: str) -> str:
    """Asks about the entity that is most referred to."""
    referred = Counter(link.key.entity for outcome in outcomes for link in outcome.links)
    loaded = max((each.loaded for each in outcomes), key=lambda each: (referred[each.entity.name], each.added))
    noun = " ".join("".join(each if each.isalnum() else " " for each in loaded.entity.noun(2)).split())
    places = (("--domain", domain, DEFAULT_DOMAIN), ("--tenant", tenant, DEFAULT_TENANT))
    flags = "".join(f" {flag} {shlex.quote(name)}" for flag, name, default in places if name != default)
    return f'steward ask "how many {noun}"{flags}'
