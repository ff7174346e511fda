"""`steward tenant`, and `steward compact`."""

import sys

import click

from accounts.erasure import erase_tenant, holdings_of
from accounts.tenants import tenant_named
from records.errors import ConflictError, InvalidError
from steward.commands import domain_option, open_install
from steward.commands.terminal import counted, say


@click.group()
def tenant() -> None:
    """Manage tenants."""


@tenant.command()
@click.argument("name")
@domain_option
@click.option("--yes", is_flag=True, help="Do not ask.")
def erase(name: str, domain: str, yes: bool) -> None:
    """Erase a tenant for good, with its records, audit log, conversations, files, pins, uploads and users."""
    database = open_install().database
    with database.read() as session:
        domain_id, uuid = tenant_named(session, domain, name)
        holdings = holdings_of(session, domain_id, uuid)
    if holdings.obstacle:
        raise ConflictError(holdings.obstacle)
    say(f"{domain}/{name} holds {', '.join(counted(count, noun) for noun, count in holdings.counts.items())}.")
    if not yes:
        if not sys.stdin.isatty():
            raise InvalidError("Nothing was erased. Run this at a terminal, or add --yes.")
        if click.prompt("This cannot be undone. Type the tenant's name to erase it all").strip() != name:
            raise InvalidError("That is not its name. Nothing was erased.")
    if not erase_tenant(database, domain_id, uuid):
        raise ConflictError(
            f"{name} is erased, but its text may linger in the database's file, which was busy or had no room to be "
            "rewritten. Run `steward compact`."
        )
    say(f"Erased {name}. Backups that were made before now still hold it.")


@click.command()
def compact() -> None:
    """Rewrite the SQLite file, so that it is smaller and holds nothing that was deleted."""
    database = open_install().database
    if not database.is_sqlite:
        raise InvalidError("This is for SQLite. PostgreSQL's own command for it is VACUUM FULL ANALYZE.")
    database.compact()
    say("Compacted the database.")
