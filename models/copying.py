"""Copies Steward's own tables, or any one table's rows, between SQLite and PostgreSQL.

Rows pass from driver to driver as they are stored, so no JSON is parsed and no time is converted.
"""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

import sqlalchemy as sa

from models.base import Base, Instant
from models.migrations import format_of, migrate
from models.outages import DatabaseUnavailableError
from models.tenancy import RetiredId

_ROWS_AT_ONCE = 2000
# A part of a file has megabytes.
_PARTS_AT_ONCE = 4


def copy_own_tables(source: sa.Connection, target: sa.Connection) -> int:
    """Builds them in the source's format, which may be an old one, and gives the number of rows."""
    others = {*sa.inspect(target).get_table_names(), "alembic_version"}
    migrate(target, format_of(source) or "base")
    own = sa.MetaData()
    own.reflect(target, only=lambda name, _: name not in others)
    retired = {}
    if RetiredId.__tablename__ in own.tables:
        retired = dict(source.execute(sa.select(RetiredId.table_name, RetiredId.last_id)).all())
    return sum(copy_rows(source, target, table, retired.get(table.name, 0)) for table in own.sorted_tables)


def drop_own_tables(postgres: sa.Connection) -> None:
    """Tables that are not Steward's stay."""
    postgres.exec_driver_sql(f"DROP TABLE IF EXISTS alembic_version, {', '.join(Base.metadata.tables)}")


def copy_rows(source: sa.Connection, target: sa.Connection, table: sa.Table, reserved_id: int = 0) -> int:
    """Into an empty table, which will give out no id up to `reserved_id`. Gives the number of rows, once checked."""
    names = ", ".join(f'"{column.name}"' for column in table.columns)
    with closing(target.connection.cursor()) as cursor:
        if _is_sqlite(target):
            marks = ", ".join("?" * len(table.columns))
            cursor.executemany(f"INSERT INTO {table.name} ({names}) VALUES ({marks})", _rows(source, table))  # type: ignore[arg-type]
        else:
            with cursor.copy(f"COPY {table.name} ({names}) FROM STDIN") as copy:
                for row in _rows(source, table):
                    copy.write_row(row)
    had, has = (each.execute(sa.select(sa.func.count()).select_from(table)).scalar_one() for each in (source, target))
    if had != has:
        raise DatabaseUnavailableError(f"The table {table.name} has {had:,} rows, but its copy has {has:,}.")
    if "id" in table.columns and isinstance(table.c.id.type, sa.Integer):
        _count_on_from(target, table, max(reserved_id, _last_id(source, table)))
    return has


def _rows(source: sa.Connection, table: sa.Table) -> Iterator[tuple[Any, ...]]:
    """In SQLite's spelling, which PostgreSQL reads too."""
    columns = ", ".join(f'"{each.name}"' if _is_sqlite(source) else _as_in_sqlite(each) for each in table.columns)
    holds_files = any(isinstance(column.type, sa.LargeBinary) for column in table.columns)
    # A named cursor leaves the rows on the server until they are asked for.
    with closing(source.connection.cursor(*() if _is_sqlite(source) else ("copied",))) as cursor:
        cursor.execute(f"SELECT {columns} FROM {table.name}")
        while rows := cursor.fetchmany(_PARTS_AT_ONCE if holds_files else _ROWS_AT_ONCE):
            yield from rows


def _as_in_sqlite(column: sa.Column[Any]) -> str:
    name = f'"{column.name}"'
    if isinstance(column.type, sa.DateTime | Instant):
        return f"to_char({name}, 'YYYY-MM-DD HH24:MI:SS.US')"
    if isinstance(column.type, sa.Date):
        return f"to_char({name}::timestamp, 'YYYY-MM-DD')"
    return f"{name}::text" if isinstance(column.type, sa.JSON) else name


def _last_id(source: sa.Connection, table: sa.Table) -> int:
    """The highest that was given out, though its row may be gone."""
    if _is_sqlite(source):
        counter = "SELECT seq FROM sqlite_sequence WHERE name = :name"
    else:
        counter = "SELECT pg_sequence_last_value(pg_get_serial_sequence(:name, 'id'))"
    counted = source.scalar(sa.text(counter), {"name": table.name})
    return max(counted or 0, source.scalar(sa.select(sa.func.max(table.c.id))) or 0)


def _count_on_from(target: sa.Connection, table: sa.Table, last_id: int) -> None:
    given = {"name": table.name, "last": last_id}
    if _is_sqlite(target):
        # Only a table with AUTOINCREMENT reads its row here.
        target.execute(sa.text("DELETE FROM sqlite_sequence WHERE name = :name"), given)
        target.execute(sa.text("INSERT INTO sqlite_sequence VALUES (:name, :last)"), given)
    elif last_id:
        target.execute(sa.text("SELECT setval(pg_get_serial_sequence(:name, 'id'), :last)"), given)


def _is_sqlite(connection: sa.Connection) -> bool:
    return connection.dialect.name == "sqlite"
