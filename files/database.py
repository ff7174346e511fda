"""Reads a SQLite database: a sheet for each table, with its keys."""

import re
import sqlite3
import weakref
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from sqlite_utils import Database
from sqlite_utils.db import Table, quote_identifier

from files.sheets import Block, Declared, ForeignKey, Kind, Sheet, kinds_among
from records.document import MAX_FIELDS, FieldType
from records.errors import InvalidError, LimitError, quoted

_VALUES_A_BLOCK = 20_000
_BYTES_A_BLOCK = 2**22
_LARGEST_VALUE = 2**25
# SQLite takes any words as a type. The first pattern that is found decides.
_TYPES: dict[str, FieldType] = {
    r"bool|^bit\b": "boolean",
    r"timestamp|datetime": "datetime",
    r"date": "date",
    r"money|(?:decimal|numeric|number) *\( *\d+ *, *0*[1-9]": "decimal",
    r"real|floa|doub": "float",
    r"int(?!erval)|decimal|numeric|number": "integer",
}
_KINDS: dict[type, Kind] = {int: "number", float: "number", str: "text", bytes: "text"}


def read_database(path: Path, name: str) -> list[Sheet]:
    with _readable(name):
        database = _snapshot(path)
        # SQLite reads the missing end of a last page as zeros, and rows would vanish in silence.
        if path.stat().st_size % database.execute("PRAGMA page_size").fetchone()[0]:
            raise InvalidError(f"{name} cannot be read: it has been cut short.")
        found = database.execute("SELECT name, sql FROM sqlite_master WHERE type IN ('table', 'view')").fetchall()
        virtual = tuple(f"{title}_" for title, sql in found if re.match(r"create\s+virtual", sql, re.IGNORECASE))
        views = database.view_names()
        sheets = []
        for title, _ in found:
            called = f"{name}, table {quoted(title)}"
            if title in views or f"{title}_" in virtual:
                kind = "a view" if title in views else "a virtual table"
                sheets.append(Sheet(called, title, (), lambda: iter(()), left_out=f"it is {kind}"))
            elif not (title.startswith("sqlite_") or _serves(title, virtual)):
                sheets.append(_sheet(database.table(title), called))
    if all(sheet.left_out for sheet in sheets):
        raise InvalidError(f"{name} has no tables.")
    return sheets


def _serves(title: str, virtual: tuple[str, ...]) -> bool:
    """Whether it is one of the tables in which a search index keeps its data."""
    stem, _, part = title.rpartition("_")
    parts = ("data", "idx", "content", "docsize", "config", "segments", "segdir", "stat", "node", "parent", "rowid")
    return f"{stem}_" in virtual and part in parts


@contextmanager
def _readable(name: str) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        # The driver's message for bad text goes on to repeat it.
        raise InvalidError(f"{name} cannot be read: {str(error).partition(' with text')[0]}.") from error


def _snapshot(path: Path) -> Database:
    """A private copy, so that the tables agree with each other even while another program writes to the file."""
    path = path.resolve()
    # An immutable file needs no right to write beside it, but its log would go unread.
    in_use = any(path.with_name(path.name + suffix).exists() for suffix in ("-wal", "-journal"))
    copy = sqlite3.connect("", check_same_thread=False)
    database = Database(copy, recursive_triggers=False, execute_plugins=False)
    weakref.finalize(database, copy.close)
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro&immutable={int(not in_use)}", uri=True)) as source:
        # Fails on a locked file, where `backup` would wait for ever, and then holds the snapshot.
        source.execute("BEGIN").execute("SELECT count(*) FROM sqlite_master").fetchall()
        source.backup(copy)
    copy.execute("PRAGMA trusted_schema = OFF")
    copy.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LARGEST_VALUE)
    return database


def _sheet(table: Table, name: str) -> Sheet:
    reading = f"SELECT * FROM {quote_identifier(table.name)} NOT INDEXED"
    headers = [column[0] for column in table.db.execute(f"{reading} LIMIT 0").description]
    if len(headers) > MAX_FIELDS:
        raise LimitError(f"{name} has {len(headers):,} columns, and an entity may have at most {MAX_FIELDS} fields.")
    written = {column.name: column.type.lower() for column in table.columns}
    declared = Declared(
        types={header: type_ for header in written if (type_ := _type(written[header]))},
        primary_key=() if table.use_rowid else tuple(table.pks),
        unique=tuple(i.columns[0] for i in table.indexes if i.unique and not i.partial and len(i.columns) == 1),
        foreign_keys=tuple(
            ForeignKey(tuple(key.columns), key.other_table, tuple(c for c in key.other_columns if c and c != "rowid"))
            for key in reversed(table.foreign_keys)
        ),
    )
    notes = tuple(
        f"Binary values in {quoted(header)} were loaded as hexadecimal text."
        for header in written
        if "blob" in written[header]
    )

    def blocks() -> Iterator[Block]:
        with _readable(name):
            total, last, size = table.count, 0, 16
            cursor = table.db.execute(reading)
            while rows := cursor.fetchmany(size):
                values = list(zip(*rows, strict=True))
                types = [set(map(type, column)) for column in values]
                columns = list(map(_spelled, values, types))
                kinds = list(map(_kinds, values, columns, types))
                yield Block(range(last + 1, last + 1 + len(rows)), columns, (last + len(rows)) / total, kinds)
                last += len(rows)
                row_bytes = sum(len("".join(column)) for column in columns) // len(rows) + 1
                size = max(1, min(_VALUES_A_BLOCK // len(headers), _BYTES_A_BLOCK // row_bytes, 2 * size))

    return Sheet(name, table.name, headers, blocks, notes=notes, declared=declared, has_header_row=False)


def _type(written: str) -> FieldType | None:
    return next((type_ for pattern, type_ in _TYPES.items() if re.search(pattern, written)), None)


def _kinds(values: Sequence[Any], texts: Sequence[str], types: set[type]) -> set[Kind]:
    if len(kinds := {_KINDS[each] for each in types if each in _KINDS}) < 2:
        return kinds
    return kinds_among((text, _KINDS[type(value)]) for value, text in zip(values, texts, strict=True) if text)


def _spelled(values: Sequence[Any], types: set[type]) -> list[str]:
    if types == {str}:
        return list(map(str.strip, values))
    return list(map(str if types == {int} else _cell, values))


def _cell(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else value.hex() if isinstance(value, bytes) else str(value).strip()
