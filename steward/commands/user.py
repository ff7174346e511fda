"""`steward user`."""

import secrets
import sys

import click

from accounts.invitations import INVITATION_LIFETIME, issue_token, link_to
from accounts.principals import principal_for
from accounts.tenancy import Address
from accounts.users import NewUser, add_user, user_named
from records.errors import InvalidError, quoted
from steward.commands import domain_option, open_install, open_services, tenant_option

url_option = click.option(
    "--url", default="http://127.0.0.1:8000", show_default=True, help="The address at which people reach Steward."
)


@click.group()
def user() -> None:
    """Manage the people who sign in."""


@user.command()
@click.argument("email")
@click.option("--role", required=True, metavar="R", help="domain_admin, or a role that a policy names.")
@domain_option
@tenant_option
@click.option("--name", default="", help="The name shown on pages.")
@click.option("--timezone", default="", metavar="TZ", help="Such as Europe/Paris. Default: that of their browser.")
@click.option("--attribute", multiple=True, metavar="NAME=VALUE", help="For row filters. Repeat it for more values.")
@click.option("--password-stdin", is_flag=True, help="Read the password from standard input.")
@click.option("--invite", is_flag=True, help="Set no password, and print a link with which they choose one.")
@url_option
def add(
    email: str,
    role: str,
    domain: str,
    tenant: str,
    name: str,
    timezone: str,
    attribute: tuple[str, ...],
    password_stdin: bool,
    invite: bool,
    url: str,
) -> None:
    """Add a user. At a terminal it asks for a password; elsewhere it makes one up and prints it."""
    attributes = _attributes(attribute)
    password = generated = token = None
    if invite and password_stdin:
        raise InvalidError("Give either --invite or --password-stdin, not both.")
    if password_stdin:
        password = sys.stdin.readline().rstrip("\r\n")
    elif not invite and sys.stdin.isatty():
        password = click.prompt("Password", hide_input=True, confirmation_prompt=True)
    elif not invite:
        password = generated = secrets.token_urlsafe(12)
    new, services = NewUser(email, role, password, name, timezone, attributes), open_services()
    with services.database.write() as session:
        added = add_user(session, Address(domain, tenant), new)
        principal = principal_for(session, added.id, added.tenant_id)
        if invite:
            token = issue_token(session, added.id, services.records.clock())
    click.echo(f"Added {added.email} as {role} in {domain}/{tenant}.")
    if generated:
        click.echo(f"Password: {generated}")
    if token:
        click.echo(f"This link lets them choose a password, once, within {INVITATION_LIFETIME.days} days:")
        click.echo(link_to(url, token))
    if not principal.is_admin and not services.records.view(principal).shape.entities:
        click.echo(
            f"No policy gives {role} any access yet. Grant some under Access, or with `steward apply`.", err=True
        )


@user.command()
@click.argument("email")
@domain_option
@url_option
def link(email: str, domain: str, url: str) -> None:
    """Print a one-time link with which a user chooses a new password. It replaces any earlier link."""
    services = open_install()
    with services.database.write() as session:
        found = user_named(session, domain, email)
        token = issue_token(session, found.id, services.records.clock())
    click.echo(f"This link lets {found.email} choose a password, once:\n{link_to(url, token)}")


def _attributes(pairs: tuple[str, ...]) -> dict[str, str | list[str]]:
    grouped: dict[str, list[str]] = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise InvalidError(f"An attribute is NAME=VALUE, not {quoted(pair)}.")
        grouped.setdefault(name.strip(), []).append(value.strip())
    return {name: values[0] if len(values) == 1 else values for name, values in grouped.items()}
