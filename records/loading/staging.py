"""One entity's incoming rows in a temporary table, which takes no write lock and vanishes with its connection."""

import math
import operator
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain, islice
from typing import Any

import sqlalchemy as sa

from models.base import RowId
from models.outages import outage_of
from records.dialects import is_sqlite
from records.errors import ConflictError, InvalidError, quoted
from records.loading.encoding import CellError, Encoder
from records.loading.rights import Mode
from records.names import fold
from records.rows import decode
from records.schema import Entity
from records.storage import TEXT, Cell, Layout, Storage, record_uuids

# A staged row's id is its source's number times this, plus its row in that source.
_ROWS_A_SOURCE = 2**32
_VALUES_A_STATEMENT = 500
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


@dataclass(frozen=True)
class Batch:
    """Some rows, column by column. Each cell is spelled as `coerce` reads it, and "" is empty."""

    rows: Sequence[int]
    columns: Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Source:
    """A file or a sheet. `headers` has what it calls each field, for messages."""

    name: str
    headers: Mapping[str, str]
    batches: Iterable[Batch]


class Stage:
    def __init__(
        self,
        connection: sa.Connection,
        table: str,
        entity: Entity,
        sources: Sequence[Source],
        mode: Mode,
        now: datetime,
    ) -> None:
        """Every source has the same fields, and the key is one of them."""
        self.mode = mode
        self.entity = entity
        self.fields = tuple(name for name in sources[0].headers if name != "uuid")
        self.has_uuids = "uuid" in sources[0].headers
        self.sources = sources
        self.count = 0
        self._connection = connection
        self._now = now
        # The key and references are indexed, so they have the same limit of length as a unique field.
        indexed = {mode.key, *(reference.field for reference in entity.references.values())}
        fields = {
            name: replace(entity.fields[name], unique=True) if name in indexed else entity.fields[name]
            for name in ("uuid", *self.fields)
        }
        self._storage = Storage(0, replace(entity, fields=fields), Layout(table, {}).with_new_columns(fields))
        columns = (column for field in fields.values() for column in self._storage.columns_for(field))
        row = sa.Column("id", RowId, primary_key=True, autoincrement=False)
        # With `has_uuids`: what the file calls the row, folded, and a new uuid in case it cannot keep that.
        self.given, self.spare = sa.Column("given", TEXT), sa.Column("spare", TEXT)
        own = (self.given, self.spare) if self.has_uuids else ()
        self.table = sa.Table(table, sa.MetaData(), row, *columns, *own, prefixes=["TEMPORARY"])
        self._repeats: dict[str, bool] = {}
        self._uuids = record_uuids()
        # The millisecond that every uuid from here begins with. The journal knows the added records by it.
        self.uuid_prefix = next(self._uuids)[:13]

    def fill(self) -> None:
        self.table.create(self._connection)
        encoders = {name: Encoder(self._storage, name, self._now) for name in self.fields}
        # Ids usually rise from row to row, which shows that none repeats without sorting them.
        highest: dict[str, Any] = {
            name: -math.inf for name in self.fields if self._storage.entity.fields[name].type == "integer"
        }
        for number, source in enumerate(self.sources):
            for batch in source.batches:
                ids = [number * _ROWS_A_SOURCE + row for row in batch.rows] if number else batch.rows
                columns = {"id": ids, **self._identities(ids, batch.columns.get("uuid"))}
                for name in self.fields:
                    texts = batch.columns[name]
                    try:
                        columns |= encoders[name].encode(texts)
                    except CellError as error:
                        raise InvalidError(f"{self.place(ids[texts.index(error.text)], name)}: {error}") from error
                for name, last in list(highest.items()):
                    values = columns.get(self._storage.layout.columns[name], [None])
                    if _rises(last, values):
                        highest[name] = values[-1]
                    else:
                        del highest[name]
                try:
                    self._insert(columns)
                except self._connection.dialect.loaded_dbapi.Error as error:
                    raise outage_of(error) or error from None
                self.count += len(ids)
        self._repeats = dict.fromkeys(highest, False)
        if self.has_uuids and self.mode.key != "uuid":
            self._part_twins()
        if not is_sqlite(self._connection):
            self._connection.exec_driver_sql(f"ANALYZE {self.table.name}")

    def cell(self, name: str) -> Cell:
        return self._storage.cell(name, self.table)

    def columns(self, name: str) -> list[sa.Column[Any]]:
        """In the order of `Storage.columns_for`."""
        return [self.table.c[column.name] for column in self._storage.columns_for(self._storage.entity.fields[name])]

    def index(self, name: str) -> None:
        sa.Index(f"{self.table.name}_key", self.cell(name).key).create(self._connection)

    def place(self, row_id: int, name: str | None = None) -> str:
        number, row = divmod(row_id, _ROWS_A_SOURCE)
        source = self.sources[number]
        column = f", column {quoted(source.headers[name])}" if name in source.headers and name else ""
        return f"{source.name}, row {row}{column}"

    def first(self, name: str, *conditions: sa.ColumnElement[bool]) -> tuple[int, Any] | None:
        """The id of the first row that meets the conditions, and its value in the field."""
        cell = self.cell(name)
        finding = sa.select(cell.stored, self.table.c.id).where(*conditions).order_by(self.table.c.id).limit(1)
        row = self._connection.execute(finding).first()
        return None if row is None else (row[1], decode({name: cell}, [row], self._now)[0][name])

    def has_repeats(self, name: str) -> bool:
        if name not in self._repeats:
            self._repeats[name] = self._connection.execute(self._repeated(name).limit(1)).first() is not None
        return self._repeats[name]

    def refuse_repeats(self, name: str, reason: str) -> None:
        key = self.cell(name).key
        if self.has_repeats(name) and (found := self.first(name, key.in_(self._repeated(name).correlate(None)))):
            earlier, value = found
            same = sa.select(key).where(self.table.c.id == earlier).correlate(None).scalar_subquery()
            later, _ = self.first(name, key == same, self.table.c.id > earlier) or found
            raise ConflictError(
                f"{self.place(later, name)}: {quoted(value)} is also in {self.place(earlier)}. {reason}"
            )

    def renamed(self, *conditions: sa.ColumnElement[bool]) -> tuple[int, str] | None:
        """How many rows have another uuid than their file gave them, and the place of the first."""
        if not self.has_uuids:
            return None
        rows = sa.select(sa.func.count(), sa.func.min(self.table.c.id))
        count, first = self._connection.execute(rows.where(self.given != self.cell("uuid").key, *conditions)).one()
        return (count, self.place(first)) if count else None

    def _identities(self, ids: Sequence[int], written: Sequence[str] | None) -> dict[str, Sequence[Any]]:
        column, new = self._storage.layout.columns["uuid"], list(islice(self._uuids, len(ids)))
        if written is None:
            return {column: new}
        given = [None if (text := fold(each).replace("\0", "")) in ("", "null") else text for each in written]
        uuids = [text if text and _UUID.fullmatch(text) else spare for text, spare in zip(given, new, strict=True)]
        if self.mode.key == "uuid" and uuids != given:
            at = next(at for at, text in enumerate(given) if text != uuids[at])
            fault = f"{quoted(written[at])} is not a uuid" if given[at] else "it is empty"
            raise InvalidError(f"{self.place(ids[at], 'uuid')}: {fault}, and every row needs a key.")
        return {column: uuids, self.given.name: given, self.spare.name: new}

    def _part_twins(self) -> None:
        """Of rows that the file gives one uuid, the first keeps it, and is the one that references mean."""
        first = sa.func.min(self.table.c.id).over(partition_by=self.given)
        rows = sa.select(self.table.c.id, first.label("first")).where(self.given.is_not(None)).subquery()
        later = self.table.c.id.in_(sa.select(rows.c.id).where(rows.c.id > rows.c.first))
        # No reference is an empty text, so this is a name that the row has lost and that nothing follows.
        self._connection.execute(
            self.table.update().where(later).values({self.cell("uuid").key: self.spare, self.given: ""})
        )

    def _repeated(self, name: str) -> sa.Select[Any]:
        key = self.cell(name).key
        return sa.select(key).where(key.is_not(None)).group_by(key).having(sa.func.count() > 1)

    def _insert(self, columns: Mapping[str, Sequence[Any]]) -> None:
        # Straight to the driver, for speed. Table and column names are Steward's own numbering.
        target = f"{self.table.name} ({', '.join(columns)})"
        driver: Any = self._connection.connection.driver_connection
        if is_sqlite(self._connection):
            # Many rows to a statement go in about twice as fast as one.
            width, count = len(columns), len(columns["id"])
            one, size = f"({', '.join('?' * width)})", max(_VALUES_A_STATEMENT // width, 1)
            flat: list[Any] = [None] * (width * count)
            for place, values in enumerate(columns.values()):
                flat[place::width] = values
            whole = count // size * size * width
            for per, start, end in ((size, 0, whole), (1, whole, len(flat))):
                groups = [flat[at : at + per * width] for at in range(start, end, per * width)]
                driver.executemany(f"INSERT INTO {target} VALUES {', '.join([one] * per)}", groups)
            return
        with driver.cursor() as cursor, cursor.copy(f"COPY {target} FROM STDIN") as copy:
            for row in zip(*columns.values(), strict=True):
                copy.write_row(row)


def _rises(last: float, values: Sequence[Any]) -> bool:
    return set(map(type, values)) == {int} and all(map(operator.lt, chain([last], values), values))
