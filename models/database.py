"""Short transactions on SQLite or PostgreSQL."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import URL, Connection, Engine, event
from sqlalchemy.exc import DBAPIError, OperationalError
from sqlalchemy.orm import Session

from models import jsontext

WRITE_WAIT_SECONDS = 30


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
        "max_overflow": 16,
        "pool_use_lifo": True,
    }
    if url.get_backend_name() == "sqlite":
        # With no isolation level the driver starts no transaction itself; `Database` says which kind.
        return options | {"connect_args": {"isolation_level": None, "timeout": WRITE_WAIT_SECONDS}}
    return options | {"pool_pre_ping": True}


def _prepare_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in ("journal_mode = WAL", "foreign_keys = ON", "cache_size = -16000"):
        connection.execute(f"PRAGMA {pragma}")


class Database:
    """Hands out sessions that last one `with` block. None may be held while waiting for a model."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.is_sqlite = engine.dialect.name == "sqlite"
        # SQLite's own waiting sleeps and polls; within one process a lock hands over at once.
        self._writer = threading.Lock()
        if self.is_sqlite:
            event.listen(engine, "connect", _prepare_sqlite)

    def connect(self) -> Connection:
        try:
            return self.engine.connect()
        except DBAPIError as error:
            raise _unavailable(error) from error

    @contextmanager
    def read(self) -> Iterator[Session]:
        """A snapshot: every statement in the block sees the same data."""
        with self.connect() as connection:
            if not self.is_sqlite:
                connection.execution_options(isolation_level="REPEATABLE READ")
            with self._transaction(connection, "BEGIN") as session:
                yield session

    @contextmanager
    def write(self, connection: Connection | None = None) -> Iterator[Session]:
        """Commits when the block ends, or rolls back if it raises. `connection` must be idle if given."""
        with self._turn_to_write():
            owned = connection or self.connect()
            try:
                with self._transaction(owned, "BEGIN IMMEDIATE") as session:
                    yield session
            finally:
                if connection is None:
                    owned.close()

    @contextmanager
    def _transaction(self, connection: Connection, begin: str) -> Iterator[Session]:
        with connection.begin(), Session(connection, expire_on_commit=False) as session:
            if self.is_sqlite:
                try:
                    connection.exec_driver_sql(begin)
                except OperationalError as error:
                    raise _unavailable(error) from error
            yield session
            session.flush()

    @contextmanager
    def _turn_to_write(self) -> Iterator[None]:
        if not self.is_sqlite:
            yield
            return
        if not self._writer.acquire(timeout=WRITE_WAIT_SECONDS):
            raise DatabaseUnavailableError("The database is busy with a long write. Try again shortly.")
        try:
            yield
        finally:
            self._writer.release()
