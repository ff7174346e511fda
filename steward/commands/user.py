"""`steward user`."""

import secrets
import sys

import click

from accounts.principals import principal_for
from accounts.tenancy import Address
from accounts.users import NewUser, add_user
from records.errors import InvalidError, quoted
from steward.commands import domain_option, open_services, tenant_option


@click.group()
def user() -> None:
    """Manage the people who sign in."""


@user.command()
@click.argument("email")
@click.option("--role", required=True, metavar="R", help="domain_admin, or a role that a policy names.")
@domain_option
@tenant_option
@click.option("--name", default="", help="The name shown on pages.")
@click.option("--timezone", default="UTC", show_default=True, metavar="TZ", help="Such as Europe/Paris.")
@click.option("--attribute", multiple=True, metavar="NAME=VALUE", help="For row filters. Repeat it for more values.")
@click.option("--password-stdin", is_flag=True, help="Read the password from standard input.")
def add(
    email: str,
    role: str,
    domain: str,
    tenant: str,
    name: str,
    timezone: str,
    attribute: tuple[str, ...],
    password_stdin: bool,
) -> None:
    """Add a user. At a terminal it asks for a password; elsewhere it makes one up and prints it."""
    attributes = _attributes(attribute)
    generated = None
    if password_stdin:
        password = sys.stdin.readline().rstrip("\r\n")
    elif sys.stdin.isatty():
        password = click.prompt("Password", hide_input=True, confirmation_prompt=True)
    else:
        password = generated = secrets.token_urlsafe(12)
    new, services = NewUser(email, role, password, name, timezone, attributes), open_services()
    with services.database.write() as session:
        added = add_user(session, Address(domain, tenant), new)
        principal = principal_for(session, added.id, added.tenant_id)
    click.echo(f"Added {added.email} as {role} in {domain}/{tenant}.")
    if generated:
        click.echo(f"Password: {generated}")
    if not principal.is_admin and not services.records.view(principal).shape.entities:
        click.echo(f"No policy gives {role} any access yet. Grant some with `steward apply`.", err=True)


def _attributes(pairs: tuple[str, ...]) -> dict[str, str | list[str]]:
    grouped: dict[str, list[str]] = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise InvalidError(f"An attribute is NAME=VALUE, not {quoted(pair)}.")
        grouped.setdefault(name.strip(), []).append(value.strip())
    return {name: values[0] if len(values) == 1 else values for name, values in grouped.items()}
