"""The `steward` command."""

import gc
import sys

import click

from app import SettingsError
from models.outages import DatabaseUnavailableError
from records.errors import RefusedError
from steward.commands.apply import apply
from steward.commands.ask import ask
from steward.commands.backup import backup, move, restore
from steward.commands.demo import demo
from steward.commands.eval_ import eval_
from steward.commands.import_ import import_
from steward.commands.serve import serve
from steward.commands.tenant import compact, tenant
from steward.commands.terminal import printable
from steward.commands.user import user
from steward.logs import start_logging


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="steward")
def steward() -> None:
    """Ask about your records in plain English, and change them safely."""


for command in (demo, serve, apply, import_, user, ask, eval_, backup, restore, move, tenant, compact):
    steward.add_command(command)


def main() -> None:
    """A failure that someone can act on ends with one message and no traceback."""
    start_logging()
    # Imports and large changes make objects by the million, and at its usual pace the collector takes half their time.
    gc.freeze()
    gc.set_threshold(100_000)
    try:
        steward()
    except (RefusedError, SettingsError, DatabaseUnavailableError) as error:
        sys.exit(printable(f"Error: {error}"))
    except OSError as error:
        sys.exit(f"Error: {error.filename}: {error.strerror}." if error.filename else f"Error: {error}.")
