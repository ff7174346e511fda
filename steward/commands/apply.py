"""`steward apply`."""

import json
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

import click

from accounts.tenancy import Address, ensure_tenant
from records.document import read_document
from records.errors import InvalidError, listed
from records.store import Applied, apply_document
from steward.commands import domain_option, open_services


@click.command()
@click.argument("path", metavar="APP.json", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@domain_option
@click.option("--drop-values", is_flag=True, help="Go ahead even where stored values would be lost.")
def apply(path: Path, domain: str, drop_values: bool) -> None:
    """Add or update schemas and policies from an app document."""
    try:
        # The standard library's reader takes a byte order mark and UTF-16, and names a bad line.
        data = json.loads(path.read_bytes(), parse_float=Decimal, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise InvalidError(f"{path} is not valid JSON: {error}.") from error
    document = read_document(data)
    with open_services().database.write() as session:
        stored, _ = ensure_tenant(session, Address(domain))
        applied = apply_document(session, stored.id, document, drop_values=drop_values)
    click.echo("\n".join(_report(applied)) or "Nothing changed.")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A second `hidden_fields` would otherwise replace the first in silence."""
    if repeated := [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]:
        raise ValueError(f"an object has the key {listed(repeated)} twice")
    return dict(pairs)


def _report(applied: Applied) -> Iterator[str]:
    if applied.added:
        yield f"Added: {listed(applied.added)}"
    if applied.updated:
        yield f"Updated: {listed(applied.updated)}"
    for change in applied.access:
        for verb, what in (("gained", change.gained), ("lost", change.lost)):
            if what:
                yield f"{change.role} {verb} on {change.entity}: {listed(what)}"
