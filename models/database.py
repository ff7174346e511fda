"""Short transactions on SQLite or PostgreSQL."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import URL, Connection, Engine, event
from sqlalchemy.exc import DBAPIError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from sqlalchemy.orm import Session

from models import jsontext

WRITE_WAIT_SECONDS = 30
UNAVAILABLE = "The database is busy or out of reach. Try again shortly."

_CONNECTIONS = 24
# lock_not_available and deadlock_detected.
_LOST_TO_ANOTHER = ("55P03", "40P01")


class DatabaseUnavailableError(Exception):
    """The database cannot be used now. The message is for the operator and holds no record contents."""


def _unavailable(error: DBAPIError) -> DatabaseUnavailableError:
    return DatabaseUnavailableError(f"The database is unavailable: {str(error.orig).partition(chr(10))[0]}.")


def engine_options(url: URL) -> dict[str, Any]:
    options: dict[str, Any] = {
        "json_serializer": jsontext.dumps,
        "json_deserializer": jsontext.loads,
        # Errors reach the log, and record contents must not.
        "hide_parameters": True,
        "pool_size": 8,
        "max_overflow": _CONNECTIONS - 8,
        "pool_use_lifo": True,
    }
    if url.get_backend_name() == "sqlite":
        # With no isolation level the driver starts no transaction itself; `Database` says which kind.
        return options | {"connect_args": {"isolation_level": None, "timeout": WRITE_WAIT_SECONDS}}
    return options | {"pool_pre_ping": True}


def _prepare_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    # The cache's size is also that of a sort's runs, and short runs sorted on other threads are the fastest.
    sizes = ("page_size = 8192", "cache_size = -3000", "threads = 2")
    for pragma in (*sizes, "journal_mode = WAL", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")


class Database:
    """Hands out sessions that last one `with` block. None may be held while waiting for a model."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.is_sqlite = engine.dialect.name == "sqlite"
        # Writers queue before they take a connection, so that readers always find one. On SQLite this also
        # hands over at once, where its own waiting sleeps and polls.
        self._writers = threading.Semaphore(1 if self.is_sqlite else _CONNECTIONS // 2)
        if self.is_sqlite:
            event.listen(engine, "connect", _prepare_sqlite)

    def connect(self) -> Connection:
        try:
            return self.engine.connect()
        except DBAPIError as error:
            raise _unavailable(error) from error
        except PoolTimeoutError as error:
            raise DatabaseUnavailableError("Every connection to the database is in use.") from error

    @contextmanager
    def read(self) -> Iterator[Session]:
        """A snapshot: every statement in the block sees the same data."""
        with self.connect() as connection:
            if not self.is_sqlite:
                connection.execution_options(isolation_level="REPEATABLE READ")
            with self._transaction(connection, "BEGIN" if self.is_sqlite else None) as session:
                yield session

    @contextmanager
    def write(self, connection: Connection | None = None) -> Iterator[Session]:
        """Commits when the block ends, or rolls back if it raises. `connection` must be idle if given."""
        begin = "BEGIN IMMEDIATE" if self.is_sqlite else f"SET LOCAL lock_timeout = {WRITE_WAIT_SECONDS * 1000}"
        with self._turn_to_write():
            owned = connection or self.connect()
            try:
                with self._transaction(owned, begin) as session:
                    yield session
            finally:
                if connection is None:
                    owned.close()

    @contextmanager
    def _transaction(self, connection: Connection, begin: str | None) -> Iterator[Session]:
        try:
            with connection.begin(), Session(connection, expire_on_commit=False) as session:
                if begin:
                    connection.exec_driver_sql(begin)
                yield session
                session.flush()
        except OperationalError as error:
            if (begin and error.statement == begin) or getattr(error.orig, "sqlstate", None) in _LOST_TO_ANOTHER:
                raise _unavailable(error) from error
            raise

    @contextmanager
    def _turn_to_write(self) -> Iterator[None]:
        if not self._writers.acquire(timeout=WRITE_WAIT_SECONDS):
            raise DatabaseUnavailableError("The database is busy with a long write. Try again shortly.")
        try:
            yield
        finally:
            self._writers.release()
