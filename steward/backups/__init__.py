"""Backing up, restoring, and moving to PostgreSQL. Each is the same copy, between different ends."""

from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from sqlalchemy import Connection

from app import Settings
from models.base import utc_now
from models.migrations import migrate
from records.copying import Copied, copy_install
from records.errors import ConflictError, InvalidError
from steward.backups.archive import Label, reading_backup, writing_backup
from steward.backups.drafts import drafted
from steward.backups.installs import plain_failures, reading, refuse_if_in_use, replacing, whereabouts


@dataclass(frozen=True)
class Restored:
    copied: Copied
    made_at: datetime
    # Whether sign-ins and embed secrets from before the backup still hold.
    has_same_secret: bool


def back_up(settings: Settings, path: Path) -> tuple[Copied, Label]:
    """Changes nothing in the install, not even an older format."""
    if path.resolve().parent == settings.home and path.name.startswith(("steward.db", settings.secret_path.name)):
        raise InvalidError(f"{path} is a file of the install itself. Choose another name.")
    label = Label.of(_secret(settings), utc_now(), is_generated=settings.secret_key is None)
    with plain_failures("No backup was written"), reading(settings) as source, writing_backup(path, label) as target:
        return copy_install(source, target), label


def restore(settings: Settings, path: Path, *, overwrite: bool) -> Restored:
    with plain_failures("Nothing was restored"), reading_backup(path) as (source, label):
        copied = _install(source, settings, overwrite=overwrite)
    if label.secret:
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with drafted(settings.secret_path) as draft:
            draft.write_text(label.secret)
    return Restored(copied, label.made_at, label.is_of(_secret(settings)))


def move_to_postgres(settings: Settings, *, overwrite: bool) -> Copied:
    if not settings.database_url:
        raise InvalidError("Set STEWARD_DATABASE_URL to the PostgreSQL database that is to take the data.")
    on_sqlite = replace(settings, database_url=None)
    with plain_failures("Nothing was moved"):
        # What a server wrote after the copy began would be left behind.
        refuse_if_in_use(on_sqlite.sqlite_path)
        with reading(on_sqlite) as source:
            return _install(source, settings, overwrite=overwrite)


def _install(source: Connection, settings: Settings, *, overwrite: bool) -> Copied:
    def check(objection: str | None) -> None:
        if objection and not overwrite:
            raise ConflictError(
                f"{whereabouts(settings)} {objection}. Nothing was changed. To lose what is there, add --overwrite."
            )

    with replacing(settings, check) as target:
        copied = copy_install(source, target)
        migrate(target)
    return copied


def _secret(settings: Settings) -> str | None:
    if settings.secret_key is None and settings.secret_path.exists():
        return settings.secret_path.read_text().strip()
    return settings.secret_key
