"""One module for each subcommand, and what they share."""

import click

from accounts.tenancy import DEFAULT_DOMAIN, DEFAULT_TENANT
from app import Settings, create_app
from blueprints.services import Services, services
from steward.backups.installs import reading

CHANNEL = "command"

domain_option = click.option("--domain", default=DEFAULT_DOMAIN, show_default=True, metavar="D", help="The domain.")
tenant_option = click.option("--tenant", default=DEFAULT_TENANT, show_default=True, metavar="T", help="The tenant.")


def open_services() -> Services:
    return services(create_app())


def open_install() -> Services:
    """For a command that has no use for an empty install, where making one would hide a wrong setting."""
    with reading(Settings.from_environment()):
        pass
    return open_services()
