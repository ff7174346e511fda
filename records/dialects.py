"""The few things that SQLite and PostgreSQL must be asked differently to answer alike."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import re2
import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError, OperationalError
from sqlalchemy.sql.operators import custom_op

from models import jsontext
from models.database import sqlite_driver
from records.errors import InvalidError, LimitError, quoted

QUERY_SECONDS = 10.0

# Short enough that the most conditions allowed stay within the parameters one statement may have.
_LONGEST_PLAIN_LIST = 50
_TABLE_LOCKS = 0x5245_4353
_QUERY_CANCELED = "57014"
_PROGRAM_LIMIT_EXCEEDED = "54"
_OUT_OF_RANGE = ("22003", "22008")
_TOO_COMPLEX = ("parser stack overflow", "Expression tree is too large", "too many columns")


def is_sqlite(connection: sa.Connection) -> bool:
    return connection.dialect.name == "sqlite"


@contextmanager
def time_limit(connection: sa.Connection, seconds: float | None = None) -> Iterator[None]:
    """Stops the statements in the block once they have run that long, by default for `QUERY_SECONDS`."""
    seconds = seconds or QUERY_SECONDS
    deadline = time.monotonic() + seconds
    connection.info["deadline"] = deadline
    if is_sqlite(connection):
        sqlite_driver(connection).set_progress_handler(lambda: time.monotonic() > deadline, 200_000)
    else:
        connection.exec_driver_sql(f"SET LOCAL statement_timeout = {int(seconds * 1000)}")
    try:
        yield
    except OperationalError as error:
        if str(error.orig) == "too many SQL variables":
            raise LimitError("The filter has more values in all than the database takes at once.") from error
        if str(error.orig) == "interrupted" or getattr(error.orig, "sqlstate", None) == _QUERY_CANCELED:
            raise _too_slow() from error
        raise
    finally:
        if is_sqlite(connection):
            sqlite_driver(connection).set_progress_handler(None, 0)


def lock_tables(connection: sa.Connection, domain_id: int, *, to_alter: bool) -> None:
    """Until the transaction ends. PostgreSQL locks tables one by one, and a join and a schema change that take
    them in different orders would deadlock. On SQLite a reader keeps its snapshot, and needs no lock."""
    if not is_sqlite(connection):
        function = "pg_advisory_xact_lock" if to_alter else "pg_advisory_xact_lock_shared"
        connection.exec_driver_sql(f"SELECT {function}({_TABLE_LOCKS}, {domain_id:d})")


@contextmanager
def number_limits() -> Iterator[None]:
    try:
        yield
    except DBAPIError as error:
        if str(error.orig) == "integer overflow" or getattr(error.orig, "sqlstate", None) in _OUT_OF_RANGE:
            raise too_large() from error
        if str(error.orig).startswith(_TOO_COMPLEX):
            raise LimitError("The query is more deeply nested than the database takes. Simplify it.") from error
        raise


def too_large() -> LimitError:
    return LimitError("A number or date in this query grew too large to compute exactly. A number may have 18 digits.")


@contextmanager
def size_limits(refusal: str) -> Iterator[None]:
    """PostgreSQL bounds the size of a row and of an index entry, and the columns that a table has ever had."""
    try:
        yield
    except DBAPIError as error:
        if (getattr(error.orig, "sqlstate", None) or "").startswith(_PROGRAM_LIMIT_EXCEEDED):
            raise LimitError(refusal) from error
        raise


def unindexed(connection: sa.Connection, column: sa.ColumnElement[Any]) -> sa.ColumnElement[Any]:
    """The same value, spelled so that SQLite uses no index for it."""
    if not is_sqlite(connection):
        return column
    return sa.UnaryExpression(column.self_group(), operator=custom_op("+"), type_=column.type)


def one_of(connection: sa.Connection, key: sa.ColumnElement[Any], values: Collection[Any]) -> sa.ColumnElement[bool]:
    """`key IN values`, with a long list sent as a single parameter."""
    if len(values) <= _LONGEST_PLAIN_LIST:
        return key.in_(values)
    if not is_sqlite(connection):
        element = sa.Text() if isinstance(key.type, sa.Text) else key.type
        return key == sa.any_(sa.literal(list(values), sa.ARRAY(element)))
    if isinstance(key.type, sa.Float):
        # SQLite does not promise to read every float back from text to the last bit.
        return key.in_(values)
    members = sa.func.json_each(jsontext.dumps(_as_stored(connection, key, values)))
    return key.in_(sa.select(members.table_valued("value").c.value))


def within_any(
    connection: sa.Connection, key: sa.ColumnElement[Any], spans: Mapping[Any, Any]
) -> sa.ColumnElement[bool]:
    """Whether `key` lies from some start to its end, both included, with a long list sent whole."""
    if 2 * len(spans) <= _LONGEST_PLAIN_LIST:
        return sa.or_(sa.false(), *(key.between(low, high) for low, high in spans.items()))
    if is_sqlite(connection):
        lows, highs = (_as_stored(connection, key, ends) for ends in (spans.keys(), spans.values()))
        each = sa.func.json_each(jsontext.dumps(dict(zip(lows, highs, strict=True)))).table_valued("key", "value")
    else:
        arrays = (sa.literal(list(ends), sa.ARRAY(key.type)) for ends in (spans.keys(), spans.values()))
        each = sa.func.unnest(*arrays).table_valued("key", "value").render_derived()
    return sa.exists().where(key.between(each.c["key"], each.c.value)).correlate_except(each)


def matches(
    connection: sa.Connection,
    column: sa.ColumnElement[Any],
    pattern: str,
    distinct_values: Callable[[], sa.Select[Any]],
) -> sa.ColumnElement[bool]:
    """RE2 decides on both databases: it runs in linear time, and PostgreSQL's own patterns mean other things.

    Call it within `time_limit`, whose deadline all of a query's patterns share.
    """
    search = _compiled(pattern).search
    if is_sqlite(connection):
        define_function(connection, "re2_search", _re2_search)
        return sa.func.re2_search(pattern, column) == 1
    found = []
    with connection.execute(distinct_values().execution_options(yield_per=5000)) as values:
        for batch in values.scalars().partitions():
            found += [value for value in batch if value is not None and search(value)]
            if time.monotonic() > connection.info["deadline"]:
                raise _too_slow()
    return one_of(connection, column, found)


def define_function(connection: sa.Connection, name: str, function: Callable[[Any, Any], Any]) -> None:
    """For SQLite, once on each connection."""
    if not connection.info.get(name):
        sqlite_driver(connection).create_function(name, 2, function, deterministic=True)
        connection.info[name] = True


def _as_stored(connection: sa.Connection, key: sa.ColumnElement[Any], values: Collection[Any]) -> list[Any]:
    store = key.type.dialect_impl(connection.dialect).bind_processor(connection.dialect)
    return list(map(store, values) if store else values)


def _too_slow() -> LimitError:
    return LimitError(f"The query ran past the limit of {QUERY_SECONDS:g} seconds. Narrow it with a filter.")


def _re2_search(pattern: str, value: str | None) -> bool:
    return value is not None and _compiled(pattern).search(value) is not None


@lru_cache(maxsize=512)
def _compiled(pattern: str) -> Any:
    options = re2.Options()
    options.case_sensitive = False
    options.log_errors = False
    options.never_capture = True
    options.max_mem = 1 << 20
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error.args[0]
        raise InvalidError(f"{quoted(pattern)} is not a valid pattern: {reason[:100]}.") from error
