"""Creates an entity's table, and reshapes it when the schema changes without losing a stored value."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.schema import CreateColumn, DropIndex

from models import jsontext
from records.errors import ConflictError, InvalidError
from records.rows import decode
from records.schema import Entity, Field
from records.storage import Layout, Storage
from records.values import coerce, number

_BATCH = 5000
_LEADING_ZERO = re.compile(r"[+-]?0[0-9]")
_YEAR = re.compile(r"[0-9]{4}[-0-9]")


def next_layout(layout: Layout, old: Entity | None, new: Entity) -> Layout:
    """A field keeps its column unless its stored values have to be converted."""
    kept = {
        name: layout.columns[name]
        for name, field in new.fields.items()
        if old and name in old.fields and _holds_the_same(old.fields[name], field)
    }
    base = Layout(layout.table, kept, layout.last_number)
    return base.with_new_columns(name for name in new.fields if name not in kept)


def create_table(connection: sa.Connection, storage: Storage) -> None:
    storage.table.create(connection)
    for index in storage.indexes():
        index.create(connection)


def reshape_table(connection: sa.Connection, old: Storage, new: Storage, *, drop_values: bool) -> None:
    """Raises `ConflictError` with the count if values would be lost and `drop_values` is not set."""
    old_indexes = {index.name: index for index in old.indexes()}
    new_indexes = {index.name: index for index in new.indexes()}
    for name in old_indexes.keys() - new_indexes.keys():
        connection.execute(DropIndex(old_indexes[name]))
    # One field at a time, and new ones last, so that the table is never much wider than an entity may be.
    for field in _fields_with_own_column(old, new):
        if field.name in new.entity.fields:
            _add_columns(connection, new, new.entity.fields[field.name])
            lost, fate = _convert(connection, old, new, field.name), "do not fit its new definition"
        else:
            counting = sa.select(sa.func.count(old.cell(field.name).stored))
            lost, fate = connection.execute(counting).scalar_one(), "would go with the field"
        if lost and not drop_values:
            raise ConflictError(
                f"{old.entity.name}.{field.name} has {lost:,} stored value{'s' * (lost != 1)} that {fate}. "
                "Nothing was changed. To lose them, apply again and ask to drop values."
            )
        for column in old.columns_for(field):
            _alter(connection, old, f"DROP COLUMN {column.name}")
    for field in new.entity.fields.values():
        if field.name not in old.entity.fields:
            _add_columns(connection, new, field)
        elif field.unique and not field.automatic and new_indexes.keys() - old_indexes.keys():
            _check_no_repeats(connection, new, field)
    for name in new_indexes.keys() - old_indexes.keys():
        new_indexes[name].create(connection)


def _holds_the_same(old: Field, new: Field) -> bool:
    same_type = (old.type, old.scale, old.is_list) == (new.type, new.scale, new.is_list)
    still_allowed = not new.values or (bool(old.values) and set(old.values) <= set(new.values))
    return (same_type or (old.is_text and new.is_text)) and still_allowed


def _fields_with_own_column(storage: Storage, other: Storage) -> Iterable[Field]:
    columns = storage.layout.columns
    return (field for name, field in storage.entity.fields.items() if columns[name] != other.layout.columns.get(name))


def _add_columns(connection: sa.Connection, storage: Storage, field: Field) -> None:
    for column in storage.columns_for(field):
        _alter(connection, storage, f"ADD COLUMN {CreateColumn(column).compile(connection)}")


def _alter(connection: sa.Connection, storage: Storage, action: str) -> None:
    # Table and column names are Steward's own numbering, never someone's text.
    connection.exec_driver_sql(f"ALTER TABLE {storage.layout.table} {action}")


def _convert(connection: sa.Connection, old: Storage, new: Storage, name: str) -> int:
    """Copies a field to its new column, and counts the values that do not fit."""
    now, cell, field = datetime.now(UTC), old.cell(name), new.entity.fields[name]
    reading = sa.select(cell.stored, old.table.c.id).where(cell.stored.is_not(None)).order_by(old.table.c.id)
    writing = new.table.update().where(new.table.c.id == sa.bindparam("record"))
    lost = last = 0
    while rows := connection.execute(reading.where(old.table.c.id > last).limit(_BATCH)).all():
        converted = []
        for record, (_, last) in zip(decode({name: cell}, rows, now), rows, strict=True):
            given = _as_given(jsontext.plain(record[name]), field)
            with suppress(InvalidError):
                value = coerce(field, given, now)
                if _says_the_same(field, given, value):
                    converted.append(new.row({name: value}) | {"record": last})
        lost += len(rows) - len(converted)
        if converted:
            connection.execute(writing, converted)
    return lost


def _as_given(value: object, field: Field) -> object:
    """A stored value as someone would have sent it to the new field."""
    if field.is_list:
        return value if isinstance(value, list) else [value]
    if isinstance(value, list) and len(value) == 1 and not field.is_json:
        return value[0]
    return jsontext.dumps(value) if field.is_text and isinstance(value, bool | list | dict) else value


def _says_the_same(field: Field, given: Any, value: Any) -> bool:
    """A field accepts more than it can keep: the code 007 as a number, 19 digits as a float, "today" as a date."""
    if isinstance(given, list) and field.is_list:
        return all(_says_the_same(field, *pair) for pair in zip(given, value or (), strict=True))
    if value is not None and field.type in ("integer", "decimal", "float"):
        return number(field, given) == number(field, value) and not _LEADING_ZERO.match(str(given).strip())
    if value is not None and field.type in ("date", "datetime"):
        return bool(_YEAR.match(given.strip()))
    return True


def _check_no_repeats(connection: sa.Connection, storage: Storage, field: Field) -> None:
    key = storage.cell(field.name).key
    repeated = sa.select(key).where(key.is_not(None)).group_by(storage.table.c.tenant_id, key)
    counting = sa.select(sa.func.count()).select_from(repeated.having(sa.func.count() > 1).subquery())
    if count := connection.scalar(counting):
        raise ConflictError(
            f"{storage.entity.name}.{field.name} cannot be unique, or the target of a reference: "
            f"{count:,} of its values occur more than once in a tenant. Nothing was changed."
        )
