"""The database that the settings name, opened as it is, or replaced whole."""

import sqlite3
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import Connection, create_engine
from sqlalchemy.exc import DBAPIError

from app import Settings, database_url
from models.database import Database, engine_options
from models.migrations import format_of
from models.outages import DatabaseUnavailableError, first_line
from records.copying import drop_install, has_data, snapshot
from records.errors import ConflictError, NotFoundError
from steward.backups.drafts import drafted, filling

_HAS_DATA = "already has data"
_IN_USE = "is in use. Stop every Steward server and command that uses it, then try again."
_OTHER_CLIENTS = (
    "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND usename = session_user "
    "AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
)
# A connection that was just closed takes a moment to go.
_LEAVING_SECONDS = 0.5

Check = Callable[[str | None], None]


def whereabouts(settings: Settings) -> str:
    if not settings.database_url:
        return str(settings.sqlite_path)
    return f"PostgreSQL's database {database_url(settings).database}"


@contextmanager
def opened(settings: Settings) -> Iterator[Database]:
    """Unlike the app, it migrates nothing."""
    url = database_url(settings)
    engine = create_engine(url, **engine_options(url))
    try:
        yield Database(engine)
    finally:
        engine.dispose()


@contextmanager
def reading(settings: Settings) -> Iterator[Connection]:
    """The install at one moment. Where there is none, it refuses and makes none."""
    nothing = NotFoundError(f"{whereabouts(settings)} holds no Steward install. Check the settings.")
    if not (settings.database_url or settings.sqlite_path.exists()):
        raise nothing
    with opened(settings) as database, snapshot(database) as source:
        if format_of(source) is None:
            raise nothing
        yield source


@contextmanager
def replacing(settings: Settings, check: Check) -> Iterator[Connection]:
    """A database with none of Steward's tables, which becomes the install's if the block ends well.

    `check` is told first what would be lost, if anything, and may raise.
    """
    with (_replacing_postgres if settings.database_url else _replacing_sqlite)(settings, check) as connection:
        yield connection


def refuse_if_in_use(path: Path) -> None:
    """Every connection, even an idle one, holds a shared lock on a SQLite file that has a write-ahead log."""
    if not path.exists():
        return
    with closing(sqlite3.connect(path, timeout=_LEAVING_SECONDS)) as connection:
        try:
            connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK")
        except sqlite3.DatabaseError as error:
            # Any other fault is one for a restore to put right.
            if error.sqlite_errorname.startswith("SQLITE_BUSY"):
                raise ConflictError(f"{path} {_IN_USE}") from error


@contextmanager
def plain_failures(outcome: str) -> Iterator[None]:
    """Puts a database's own error, such as a full disk, into one line."""
    try:
        yield
    except Exception as error:
        cause = error.orig if isinstance(error, DBAPIError) else error
        # The driver is optional, and is loaded if it has raised anything.
        drivers = (sqlite3, sys.modules.get("psycopg", sqlite3))
        if not isinstance(cause, tuple(driver.Error for driver in drivers)):
            raise
        raise DatabaseUnavailableError(f"{outcome}: {first_line(cause)}.") from error


@contextmanager
def _replacing_sqlite(settings: Settings, check: Check) -> Iterator[Connection]:
    """As a new file, so that it works when the old one cannot be read."""
    path = settings.sqlite_path
    refuse_if_in_use(path)
    check(_objection(settings) if path.exists() else None)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with drafted(path) as draft:
        with filling(draft) as connection:
            yield connection
        refuse_if_in_use(path)
        for suffix in ("-wal", "-shm"):
            path.with_name(path.name + suffix).unlink(missing_ok=True)


def _objection(settings: Settings) -> str | None:
    try:
        with opened(settings) as database, database.read() as session:
            return _HAS_DATA if has_data(session.connection()) else None
    except (DatabaseUnavailableError, DBAPIError):
        return "is there, but this version of Steward cannot read it"


@contextmanager
def _replacing_postgres(settings: Settings, check: Check) -> Iterator[Connection]:
    with opened(settings) as database, database.write() as session:
        connection = session.connection()
        if _has_other_clients(connection):
            time.sleep(_LEAVING_SECONDS)
            if _has_other_clients(connection):
                raise ConflictError(f"{whereabouts(settings)} {_IN_USE}")
        check(_HAS_DATA if has_data(connection) else None)
        drop_install(connection)
        yield connection


def _has_other_clients(postgres: Connection) -> bool:
    postgres.exec_driver_sql("SELECT pg_stat_clear_snapshot()")
    return bool(postgres.exec_driver_sql(_OTHER_CLIENTS).scalar())
