"""`steward backup`, `steward restore` and `steward move`."""

import signal
from pathlib import Path

import click

from app import Settings
from records.copying import Copied
from records.errors import ConflictError
from steward import backups
from steward.backups.installs import whereabouts
from steward.commands.terminal import counted, say

overwrite_option = click.option("--overwrite", is_flag=True, help="Replace the data that is there.")


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--overwrite", is_flag=True, help="Replace FILE if it exists.")
def backup(file: Path, overwrite: bool) -> None:
    """Copy the whole install into one file. Servers may go on running."""
    if file.exists() and not file.is_file():
        raise ConflictError(f"{file} is not a regular file. A backup cannot go to a pipe or a device.")
    if file.exists() and not overwrite:
        raise ConflictError(f"{file} exists. Choose another name, or add --overwrite.")
    settings = _begin()
    copied, label = backups.back_up(settings, file)
    say(f"Backed up {whereabouts(settings)} to {file} ({file.stat().st_size / 1e6:,.1f} MB): {_summary(copied)}.")
    if label.secret:
        say("It holds every record and the install's secret, unencrypted. Keep it private.")
    elif settings.secret_key:
        say("It holds every record, unencrypted, but not STEWARD_SECRET_KEY. Keep that too.")
    else:
        say(f"It holds no secret: {settings.secret_path} is missing, and STEWARD_SECRET_KEY is not set.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@overwrite_option
def restore(file: Path, overwrite: bool) -> None:
    """Bring a backup back, on SQLite or PostgreSQL. Stop the servers first."""
    settings = _begin()
    restored = backups.restore(settings, file, overwrite=overwrite)
    made = f"{restored.made_at:%Y-%m-%d %H:%M} UTC"
    say(f"Restored the backup of {made} to {whereabouts(settings)}: {_summary(restored.copied)}.")
    if not restored.has_same_secret:
        say("The secret here is not the one that the install had, so everyone is signed out and embed secrets change.")
        say("Passwords still work. To keep the rest, set STEWARD_SECRET_KEY as it was then.")


@click.command()
@overwrite_option
def move(overwrite: bool) -> None:
    """Copy the SQLite install to the PostgreSQL database in STEWARD_DATABASE_URL. Stop the server first."""
    settings = _begin()
    copied = backups.move_to_postgres(settings, overwrite=overwrite)
    say(f"Copied to {whereabouts(settings)}: {_summary(copied)}. Every table has as many rows as its original.")
    say(f"Keep STEWARD_DATABASE_URL set from now on. {settings.sqlite_path} is unchanged; delete it once you are sure.")


def _begin() -> Settings:
    # So that a command which is stopped deletes its draft.
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    click.get_current_context().call_on_close(lambda: signal.signal(signal.SIGTERM, usual))
    return Settings.from_environment()


def _summary(copied: Copied) -> str:
    records, entities = counted(copied.records, "record"), counted(copied.entities, "entity")
    return f"{records} of {entities} in {counted(copied.tenants, 'tenant')}, and {copied.other_rows:,} other rows"
