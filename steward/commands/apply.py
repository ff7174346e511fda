"""`steward apply`."""

from collections.abc import Iterator
from pathlib import Path

import click

from accounts.tenancy import Address, ensure_tenant
from records.document import parse_document
from records.errors import listed
from records.store import Applied, apply_document
from steward.commands import domain_option, open_services
from steward.commands.terminal import say


@click.command()
@click.argument("path", metavar="APP.json", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@domain_option
@click.option("--drop-values", is_flag=True, help="Go ahead even where stored values would be lost.")
def apply(path: Path, domain: str, drop_values: bool) -> None:
    """Add or update schemas and policies from an app document."""
    document = parse_document(path.read_bytes())
    with open_services().database.write() as session:
        stored, _ = ensure_tenant(session, Address(domain))
        applied = apply_document(session, stored.id, document, drop_values=drop_values)
    say("\n".join(_report(applied)) or "Nothing changed.")


def _report(applied: Applied) -> Iterator[str]:
    if applied.added:
        yield f"Added: {listed(applied.added)}"
    if applied.updated:
        yield f"Updated: {listed(applied.updated)}"
    for change in applied.access:
        for verb, what in (("gained", change.gained), ("lost", change.lost)):
            if what:
                yield f"{change.role} {verb} on {change.entity}: {listed(what)}"
