"""One module for each subcommand, and what they share."""

import click

from accounts.tenancy import DEFAULT_DOMAIN, DEFAULT_TENANT
from app import create_app
from blueprints.services import Services, services

CHANNEL = "command"

domain_option = click.option("--domain", default=DEFAULT_DOMAIN, show_default=True, metavar="D", help="The domain.")
tenant_option = click.option("--tenant", default=DEFAULT_TENANT, show_default=True, metavar="T", help="The tenant.")


def open_services() -> Services:
    return services(create_app())
