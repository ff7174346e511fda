"""Short transactions on SQLite or PostgreSQL."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from typing import Any, cast

from sqlalchemy import URL, Connection, Engine, event
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from sqlalchemy.orm import Session

from models import jsontext
from models.outages import (
    BusyError,
    ConnectionLostError,
    DatabaseUnavailableError,
    DiskFullError,
    UncertainCommitError,
    outage_of,
    unavailable,
)

WRITE_WAIT_SECONDS = 30
PAGE_BYTES = 8192

_CONNECT_SECONDS = 10
_CONNECTIONS = 24
# What the log is cut back to after a large write.
_LOG_BYTES = 2**26
_SYNC_AT_CHECKPOINTS = 1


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
        options["connect_args"] = {"isolation_level": None, "timeout": WRITE_WAIT_SECONDS}
        # All are kept, since a new one reads the whole schema.
        return options | {"pool_size": _CONNECTIONS, "max_overflow": 0}
    patience = {} if "connect_timeout" in url.query else {"connect_timeout": _CONNECT_SECONDS}
    # Left to the database's own encoding, the driver gives bytes for text where that is SQL_ASCII.
    return options | {"pool_pre_ping": True, "connect_args": {"client_encoding": "utf8", **patience}}


def _prepare_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    # The cache's size is also that of a sort's runs, and short runs sorted on other threads are the fastest.
    sizes = (f"page_size = {PAGE_BYTES}", "cache_size = -3000", "threads = 2")
    for pragma in (*sizes, "journal_mode = WAL", f"journal_size_limit = {_LOG_BYTES}", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")


def sqlite_driver(connection: Connection) -> sqlite3.Connection:
    return cast(sqlite3.Connection, connection.connection.driver_connection)


@contextmanager
def _unsynced(connection: Connection) -> Iterator[None]:
    driver = sqlite_driver(connection)
    [(usual,)] = driver.execute("PRAGMA synchronous")
    driver.execute(f"PRAGMA synchronous = {min(usual, _SYNC_AT_CHECKPOINTS)}")
    try:
        yield
    finally:
        try:
            driver.execute(f"PRAGMA synchronous = {usual}")
        except sqlite3.Error:
            # A failed commit can leave its transaction open. No later write may find the setting as it is.
            connection.invalidate()


def _name_outage(context: ExceptionContext) -> BaseException | None:
    error = context.original_exception
    if context.is_pre_ping or not isinstance(context.sqlalchemy_exception, DBAPIError):
        return None
    # An outage may end the transaction, and then going back to a savepoint fails too.
    if isinstance(error.__context__, DatabaseUnavailableError):
        return type(error.__context__)(*error.__context__.args)
    return outage_of(error, is_disconnect=context.is_disconnect)


class Database:
    """Hands out sessions that last one `with` block. None may be held while waiting for a model.

    Whatever fails because the database is busy, full or out of reach raises `DatabaseUnavailableError`.
    """

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.is_sqlite = engine.dialect.name == "sqlite"
        # Writers queue before they take a connection, so that readers always find one. On SQLite this also
        # hands over at once, where its own waiting sleeps and polls.
        self._writers = threading.Semaphore(1 if self.is_sqlite else _CONNECTIONS // 2)
        event.listen(engine, "handle_error", _name_outage, retval=True)
        if self.is_sqlite:
            event.listen(engine, "connect", _prepare_sqlite)

    def connect(self) -> Connection:
        try:
            return self.engine.connect()
        except DBAPIError as error:
            raise unavailable(error.orig) from error
        except PoolTimeoutError as error:
            raise BusyError("Every connection to the database is in use.") from error

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """Every statement in the block sees the same data."""
        with self.connect() as connection:
            if self.is_sqlite:
                # It touches no file, so it cannot fail, and the driver does it in a tenth of the time.
                sqlite_driver(connection).execute("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            with connection.begin():
                yield connection

    @contextmanager
    def read(self) -> Iterator[Session]:
        """A snapshot, for the ORM."""
        with self.snapshot() as connection, Session(connection, expire_on_commit=False) as session:
            yield session

    @contextmanager
    def write(self, connection: Connection | None = None, *, is_interim: bool = False) -> Iterator[Session]:
        """Commits when the block ends, or rolls back if it raises. `connection` must be idle if given.

        On SQLite an interim commit does not wait for the disk. It outlasts a killed process, and it outlasts a power
        cut once any ordinary commit has followed it.
        """
        begin = "BEGIN IMMEDIATE" if self.is_sqlite else f"SET LOCAL lock_timeout = {WRITE_WAIT_SECONDS * 1000}"
        with self._turn_to_write():
            owned = connection or self.connect()
            is_committing = False
            try:
                with (
                    _unsynced(owned) if is_interim and self.is_sqlite else nullcontext(),
                    owned.begin(),
                    Session(owned, expire_on_commit=False) as session,
                ):
                    owned.exec_driver_sql(begin)
                    yield session
                    session.flush()
                    is_committing = True
            except ConnectionLostError as error:
                if is_committing:
                    raise UncertainCommitError(f"{error} The last change may have been saved.") from error
                raise
            except DiskFullError:
                self._give_back_log()
                raise
            finally:
                if connection is None:
                    owned.close()

    def compact(self) -> None:
        """Rewrites a SQLite file and empties its log, so that neither holds anything that was deleted.

        Statistics quote samples of the values, so they are renewed or dropped too. On PostgreSQL that is all.
        """
        with self._turn_to_write(), self.connect() as connection:
            if not self.is_sqlite:
                # Outside a transaction it locks one table at a time.
                connection.execution_options(isolation_level="AUTOCOMMIT").exec_driver_sql("ANALYZE")
                return
            try:
                # Only some builds of SQLite keep samples.
                if connection.exec_driver_sql("SELECT 1 FROM sqlite_master WHERE name = 'sqlite_stat4'").scalar():
                    connection.exec_driver_sql("DELETE FROM sqlite_stat4")
                connection.exec_driver_sql("VACUUM")
            except DiskFullError:
                self._give_back_log()
                raise
            if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                raise BusyError("The database is busy with a long read, such as a backup. Try again shortly.")

    def _give_back_log(self) -> None:
        """A write that ran out of room has left SQLite's log holding all the room that there was."""
        if self.is_sqlite:
            with suppress(sqlite3.Error), closing(sqlite3.connect(str(self.engine.url.database), timeout=1)) as own:
                own.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def _turn_to_write(self) -> Iterator[None]:
        if not self._writers.acquire(timeout=WRITE_WAIT_SECONDS):
            raise BusyError
        try:
            yield
        finally:
            self._writers.release()
