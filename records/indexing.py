"""Indexes that Steward builds by itself, in the background, for the fields that slow queries filter, sort and total by.

They refuse no write, and change no answer but for how a sum of floats rounds, so any of them may be dropped at any
time. The database's own list of indexes is the only record of them: a name says which columns it covers.
"""

import logging
import math
import threading
import time
from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any, Literal
from zlib import crc32

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError
from sqlalchemy.sql import FromClause

from models.database import Database
from models.outages import DatabaseUnavailableError
from models.tenancy import Domain
from records.dialects import is_sqlite, time_limit
from records.errors import LimitError
from records.storage import Cell, Storage

SLOW_SECONDS = 0.02
LARGE_ROWS = 20_000
MOST_A_TABLE = 12
# Lets the request that was slow store its own results before a build makes writers wait.
PAUSE_SECONDS = 0.3
RETRY_SECONDS = 60.0
# An index is a regular once it is needed again after the first, until it has gone unneeded for the second.
RETURN_SECONDS, LAPSE_SECONDS = 3600.0, 8 * 86_400.0

# At four bytes each, these fit an index entry in PostgreSQL.
SORTED_CHARACTERS = 500

_BUILD_LOCK = 0x494E_4458

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Need:
    """One use of one field."""

    storage: Storage
    field: str
    use: Literal["filter", "asc", "desc", "total"]
    # The table that was queried. Where it is large, even a small one that it refers to is worth an index, since
    # without one PostgreSQL keeps no statistics on folded text, and joins them badly.
    queried: Storage
    # The fields before it in the index, which only SQLite is given. For a sort, one that the filter holds to one
    # value. For a total, all the others that it reads, with its group's keys first.
    after: tuple[str, ...] = ()

    def is_worthwhile(self, connection: sa.Connection) -> bool:
        return is_large(connection, self.storage) or is_large(connection, self.queried)

    def index_name(self, connection: sa.Connection) -> str:
        # Ties stay in the order of creation either way, so one direction cannot be read backwards for the other.
        kind = "asc" if self.use == "filter" and not self._needs_radix_tree(connection) else self.use
        return f"{_prefix(self.storage)}{'_'.join(self._columns)}_{kind}"

    def is_met(self, connection: sa.Connection) -> bool:
        return self.index_name(connection) in built(connection, self.storage)

    def index(self, connection: sa.Connection) -> sa.Index:
        # Building an index attaches it to its table, and the shared one must stay as it is.
        copy = Storage(self.storage.schema_id, self.storage.entity, self.storage.layout)
        name, cell, columns = self.index_name(connection), copy.cell(self.field), copy.table.c
        if self._needs_radix_tree(connection):
            return sa.Index(name, cell.key, postgresql_using="spgist")
        if self.use == "total":
            # Stored columns, since SQLite reads the table as well where an index holds an expression.
            fields = (copy.entity.fields[each] for each in (*self.after, self.field))
            held = list(zip_longest(*([columns[each.name] for each in copy.columns_for(field)] for field in fields)))
            keys = [column for column in chain(*held) if column is not None]
            return sa.Index(name, columns.tenant_id, *keys, sqlite_where=self.invitation(copy.table))
        key = sort_key(connection, cell)
        key = key.desc() if self.use == "desc" else key.asc()
        if is_sqlite(connection):
            # Every index there ends with the id, and is read with its nulls last if that is asked for.
            before = (copy.cell(each).key for each in self.after)
            return sa.Index(name, columns.tenant_id, *before, key, sqlite_where=self.invitation(copy.table))
        return sa.Index(name, columns.tenant_id, key.nulls_last(), columns.id)

    def invitation(self, source: FromClause) -> sa.ColumnElement[bool]:
        """True of every row. On SQLite the index is partial, and only a query that has this condition can use it.

        That planner knows nothing of how values are spread. Left to choose, it would read whole tables through such
        an index, ten times slower than without it.
        """
        if self.after or self.use == "total":
            number = 2**32 + crc32(" ".join(self._columns).encode(), self.use == "total")
        else:
            number = int(self._columns[0].removeprefix("c"))
        return source.c.id != sa.literal_column(f"-{2 * number + (self.use == 'desc')}")

    @property
    def _columns(self) -> list[str]:
        return [self.storage.layout.columns[name] for name in (*self.after, self.field)]

    def _needs_radix_tree(self, connection: sa.Connection) -> bool:
        """A B-tree over whole texts would make PostgreSQL refuse a long one."""
        return self.use == "filter" and self.storage.entity.fields[self.field].is_text and not is_sqlite(connection)


def sort_key(connection: sa.Connection, cell: Cell) -> sa.ColumnElement[Any]:
    """What an index is ordered by: the cell's key, but on PostgreSQL only the start of a text."""
    if cell.field.is_text and not is_sqlite(connection):
        return sa.func.left(cell.key, sa.literal_column(str(SORTED_CHARACTERS)))
    return cell.key


def is_large(connection: sa.Connection, storage: Storage) -> bool:
    """Judged by the span of its ids, which takes no counting."""
    table = storage.layout.table
    span = connection.exec_driver_sql(f"SELECT (SELECT max(id) FROM {table}) - (SELECT min(id) FROM {table})").scalar()
    return span is not None and span >= LARGE_ROWS


def built(connection: sa.Connection, storage: Storage) -> list[str]:
    """The names of the table's automatic indexes, oldest first."""
    if is_sqlite(connection):
        listing = "SELECT name FROM sqlite_master WHERE type = 'index' AND tbl_name = ? ORDER BY rowid"
    else:
        listing = (
            "SELECT relname FROM pg_index JOIN pg_class ON oid = indexrelid "
            "WHERE indrelid = to_regclass(%s) ORDER BY oid"
        )
    names = connection.exec_driver_sql(listing, (storage.layout.table,)).scalars().all()
    return [name for name in names if name.startswith(_prefix(storage))]


def needs_met(connection: sa.Connection, storage: Storage) -> list[Need]:
    """One for each of the table's automatic indexes that either database can have, oldest first."""
    uses: tuple[Literal["filter", "asc", "desc"], ...] = ("filter", "asc", "desc")
    needs = (Need(storage, field, use, storage) for field in storage.entity.fields for use in uses)
    by_name = {need.index_name(connection): need for need in needs}
    return [by_name[name] for name in built(connection, storage) if name in by_name]


def drop_built(connection: sa.Connection, storage: Storage, fields: Collection[str]) -> None:
    """Drops the automatic indexes of these fields. SQLite will not drop a column while it has one."""
    columns = {storage.layout.columns[name] for name in fields}
    _drop(connection, [name for name in built(connection, storage) if columns.intersection(name.split("_"))])


class Indexer:
    """Builds one index at a time, on a thread of its own. Writers wait while it does; readers do not."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._builder = ThreadPoolExecutor(1, "indexer")
        self._lock = threading.Lock()
        self._asked: dict[str, float] = {}
        # By name: when this process first needed the index, and when last. Kept in memory, so that no read writes.
        self._needed: dict[str, tuple[float, float]] = {}

    def note(self, connection: sa.Connection, needs: Iterable[Need]) -> None:
        """That a query had a use for these, however quick it was."""
        now = time.monotonic()
        for name in (need.index_name(connection) for need in needs):
            first, last = self._needed.get(name, (now, now))
            self._needed[name] = (first if now - last < LAPSE_SECONDS else now, now)

    def ask(self, domain_id: int, revision: str, needs: Iterable[Need]) -> None:
        """Does not wait for the building. `revision` is that of the catalog which the needs came from."""
        with self._database.snapshot() as connection:
            wanted = {need.index_name(connection): need for need in needs if need.is_worthwhile(connection)}
            self.note(connection, wanted.values())
            unmet = {name: need for name, need in wanted.items() if not need.is_met(connection)}
        now = time.monotonic()
        for key, need in unmet.items():
            with self._lock:
                if key in self._asked and now - self._asked[key] < RETRY_SECONDS:
                    continue
                self._asked[key] = now
            self._builder.submit(self._meet, domain_id, revision, need)

    def wait(self) -> None:
        """Until all that was asked for so far is built or given up."""
        self._builder.submit(int).result()

    def _meet(self, domain_id: int, revision: str, need: Need) -> None:
        time.sleep(PAUSE_SECONDS)
        try:
            # Apart, because on PostgreSQL dropping an index stops readers until its transaction ends.
            for step in (self._make_room, _build):
                with self._database.write() as session, time_limit(connection := session.connection()):
                    if _may_build(connection, domain_id, revision) and not need.is_met(connection):
                        step(connection, need)
        except (DBAPIError, DatabaseUnavailableError, LimitError) as error:
            _log.warning("An index on %s was not built: %s", need.storage.layout.table, error)

    def _make_room(self, connection: sa.Connection, need: Need) -> None:
        existing = sorted(built(connection, need.storage), key=self._worth)
        _drop(connection, existing[: max(0, len(existing) + 1 - MOST_A_TABLE)])

    def _worth(self, name: str) -> tuple[bool, float]:
        """By recency alone, a dozen one-off questions would push out an index that is needed every morning."""
        if name not in self._needed:
            return False, -math.inf
        first, last = self._needed[name]
        return last - first >= RETURN_SECONDS and time.monotonic() - last < LAPSE_SECONDS, last


def _prefix(storage: Storage) -> str:
    return f"{storage.layout.table}_auto_"


def _may_build(connection: sa.Connection, domain_id: int, revision: str) -> bool:
    """Takes a turn among builders, and keeps the schemas as they are until the transaction ends."""
    if not is_sqlite(connection):
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_BUILD_LOCK)))
        # Less than PostgreSQL waits before it looks for a deadlock, so the one that gives way is never a person.
        connection.exec_driver_sql("SET LOCAL lock_timeout = 500")
    return connection.scalar(sa.select(Domain.revision).filter_by(id=domain_id).with_for_update(read=True)) == revision


def _build(connection: sa.Connection, need: Need) -> None:
    # Another worker may have taken the room.
    if len(built(connection, need.storage)) < MOST_A_TABLE:
        need.index(connection).create(connection)
        if not is_sqlite(connection):
            connection.exec_driver_sql(f"ANALYZE {need.storage.layout.table}")


def _drop(connection: sa.Connection, names: Iterable[str]) -> None:
    for name in names:
        # The names are Steward's own numbering, never someone's text.
        connection.exec_driver_sql(f"DROP INDEX {name}")
