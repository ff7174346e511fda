"""An entity's table: its columns and indexes, and values on their way in and out.

Decimals are whole numbers of their smallest unit, so they are exact on both databases. Text has a second
column with its folded form, left null where the value is ASCII and SQL's own `lower` is right.
"""

import secrets
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo
from decimal import Decimal
from itertools import count
from typing import Any

import sqlalchemy as sa
from sqlalchemy.sql import FromClause
from sqlalchemy.types import TypeEngine

from models import jsontext
from models.base import Instant, RowId
from records.names import fold
from records.schema import Entity, Field
from records.values import EXACT, coerce_one, local_time

# With the "C" collation PostgreSQL orders and lowers text exactly as SQLite does.
TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
# Parts the folded members of a list.
SEPARATOR = "\x1f"
_ALIASES_KEPT = 4
_SERIALS = [f"{serial:02x}" for serial in range(256)]

_TYPES: dict[str, TypeEngine[Any]] = {
    "integer": sa.BigInteger(),
    "decimal": sa.BigInteger(),
    "float": sa.Double(),
    "boolean": sa.Boolean(),
    "date": sa.Date(),
    "datetime": Instant(),
}


@dataclass(frozen=True)
class Layout:
    """Columns are numbered, so a field may have any name; a number is never used twice."""

    table: str
    columns: dict[str, str]
    last_number: int = 0

    def with_new_columns(self, fields: Iterable[str]) -> "Layout":
        added = {name: f"c{number}" for number, name in enumerate(fields, self.last_number + 1)}
        return replace(self, columns=self.columns | added, last_number=self.last_number + len(added))


@dataclass(frozen=True)
class Cell:
    """A field in SQL: `stored` is read, and `key` is compared, sorted, joined and indexed."""

    field: Field
    stored: sa.ColumnElement[Any]
    key: sa.ColumnElement[Any]
    # Where it is quicker to come by than `key`: text that differs from it only in the case of ASCII letters.
    rough: sa.ColumnElement[Any] | None = None


class Storage:
    """One whole entity, hidden fields included."""

    def __init__(self, schema_id: int, entity: Entity, layout: Layout) -> None:
        self.schema_id = schema_id
        self.entity = entity
        self.layout = layout
        self._aliases: dict[int, FromClause] = {}
        self.table = sa.Table(
            layout.table,
            sa.MetaData(),
            sa.Column("id", RowId, primary_key=True),
            sa.Column("tenant_id", sa.BigInteger, nullable=False),
            sa.Column("version", sa.BigInteger, nullable=False),
            *(column for field in entity.fields.values() for column in self.columns_for(field)),
        )
        self._cells: dict[FromClause, dict[str, Cell]] = {self.table: {}}

    def alias(self, number: int) -> FromClause:
        """For the table's nth use in one statement. The first few are kept, since making one copies every column."""
        if number >= _ALIASES_KEPT:
            return self.table.alias()
        if number not in self._aliases:
            self._cells.setdefault(self._aliases.setdefault(number, self.table.alias()), {})
        return self._aliases[number]

    def columns_for(self, field: Field) -> list[sa.Column[Any]]:
        name = self.layout.columns[field.name]
        columns = [sa.Column(name, column_type(field))]
        return [*columns, sa.Column(f"{name}_folded", TEXT)] if _is_folded(field) else columns

    def cell(self, name: str, source: FromClause | None = None) -> Cell:
        """`source` is an alias of the table."""
        source = self.table if source is None else source
        cells = self._cells.get(source, {})
        return cells.get(name) or cells.setdefault(name, self._cell(name, source))

    def _cell(self, name: str, source: FromClause) -> Cell:
        columns, field = source.c, self.entity.fields[name]
        stored = columns[self.layout.columns[name]]
        if not _is_folded(field):
            return Cell(field, stored, stored)
        folded = columns[f"{stored.name}_folded"]
        key = folded if field.is_list else sa.func.coalesce(folded, sa.func.lower(stored), type_=TEXT)
        return Cell(field, stored, key, sa.func.coalesce(folded, stored, type_=TEXT))

    def row(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Field values as column values."""
        row = {}
        for name, value in values.items():
            field, column = self.entity.fields[name], self.layout.columns[name]
            row[column] = stored_value(field, value)
            if _is_folded(field):
                row[f"{column}_folded"] = _folded(field, value)
        return row

    def indexes(self) -> list[sa.Index]:
        """Each is named after what it covers, so comparing names shows what a schema change must build."""
        # Building an index attaches it to its table, and the shared one must stay as it is.
        copy = Storage(self.schema_id, self.entity, self.layout)
        tenant = copy.table.c.tenant_id
        indexes = [sa.Index(f"{self.layout.table}_tenant", tenant)]
        for field in self.entity.fields.values():
            key = copy.cell(field.name).key
            if field.name == "uuid":
                indexes.append(sa.Index(f"{self.layout.table}_uuid", key, unique=True))
            elif field.unique or self.entity.reference_in(field.name):
                kind = "unique" if field.unique else "lookup"
                name = f"{self.layout.table}_{self.layout.columns[field.name]}_{kind}"
                # With the tenant first, SQLite would read a whole tenant through this index, ten times slower.
                indexes.append(sa.Index(name, key, tenant, unique=field.unique))
        return indexes


def column_type(field: Field) -> TypeEngine[Any]:
    return TEXT if field.is_list else _TYPES.get(field.type, TEXT)


def stored_value(field: Field, value: Any) -> Any:
    if value is None:
        return None
    if field.is_json:
        return jsontext.dumps(value)
    return int(value.scaleb(field.scale, EXACT)) if field.type == "decimal" else value


def key_value(field: Field, value: Any) -> Any:
    """What a cell's `key` holds for this value."""
    if isinstance(value, datetime):
        # Two times in one zone compare by their clock faces, which repeat when summer time ends.
        return value.astimezone(UTC)
    return fold(value) if field.is_text else stored_value(field, value)


def member_key(value: Any) -> str:
    """How one member appears in the folded column of a list."""
    text = str(value.astimezone(UTC) if isinstance(value, datetime) else value)
    return f"{SEPARATOR}{fold(text).replace(SEPARATOR, ' ')}{SEPARATOR}"


def reader(field: Field, zone: tzinfo | None) -> Callable[[Any], Any] | None:
    """Turns a column's value, never null, back into the field's; None where they are the same."""
    if field.is_list:
        now, member = datetime.now(zone), replace(field, values=())
        return lambda text: [coerce_one(member, each, now) for each in jsontext.loads(text)]
    if field.type == "json":
        return jsontext.loads
    if field.type == "decimal":
        return lambda units: Decimal(units).scaleb(-field.scale)
    if field.type == "datetime" and str(zone) != "UTC":
        return lambda value: local_time(value, zone)
    return None


def record_uuids() -> Iterator[str]:
    """Version 7 UUIDs: rising, so that their index fills in order, and each with a random tail."""
    millis = f"{time.time_ns() // 1_000_000:012x}"
    # Made 256 at a time, since an import needs millions.
    for block in count():
        head = f"{millis[:8]}-{millis[8:]}-7{block >> 14 & 0xFFF:03x}-{0x8000 | block & 0x3FFF:04x}-"
        tails = secrets.token_bytes(5 * 256).hex(" ", 5).split()
        yield from [head + serial + tail for serial, tail in zip(_SERIALS, tails, strict=True)]


def _is_folded(field: Field) -> bool:
    return (field.is_text and field.name != "uuid") or (field.is_list and field.type != "json")


def _folded(field: Field, value: Any) -> str | None:
    if value is None:
        return None
    if field.is_list:
        return "".join(map(member_key, value))
    return None if value.isascii() else fold(value)
