"""Copies a field's stored values to the column of its new definition. One that would change is left empty."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from models import jsontext
from records.dialects import is_sqlite
from records.errors import InvalidError
from records.rows import decode
from records.schema import Field
from records.storage import Cell, Storage
from records.values import LARGEST_INTEGER, coerce, number

_BATCH = 5000
_LEADING_ZERO = re.compile(r"[+-]?0[0-9]")
_YEAR = re.compile(r"[0-9]{4}[-0-9]")
# As many digits as always fit in 64 bits, with no sign, space or leading zero.
_PLAIN_DIGITS = 18

_Sql = sa.ColumnElement[Any]


def convert(connection: sa.Connection, old: Storage, new: Storage, name: str) -> int:
    """The table has both columns. Returns the number of values that do not fit.

    Other writers wait meanwhile, so SQL does what it can do exactly, and Python sees each other value once.
    """
    before, targets = old.cell(name), new.columns_for(new.entity.fields[name])
    table = sa.table(old.layout.table, *(sa.column(each.name, each.type) for each in (before.stored, *targets)))
    source = table.c[0]
    left: _Sql = source.is_not(None)
    if shortcut := _in_sql(source, before.field, new.entity.fields[name]):
        fits, value = shortcut
        connection.execute(table.update().where(fits).values({targets[0].name: value}))
        left &= table.c[1].is_(None)

    translations = sa.Table(
        "translations", sa.MetaData(), sa.Column("source", source.type), *targets, prefixes=["TEMPORARY"]
    )
    translations.create(connection)
    lost, any_fit = 0, False
    counted = sa.select(source, sa.func.count()).where(left).group_by(source)
    with connection.execute(counted.execution_options(yield_per=_BATCH)) as found:
        for rows in found.partitions():
            translated = _translated(before, new, rows)
            lost += sum(row[1] for row, each in zip(rows, translated, strict=True) if each is None)
            if fitting := [each for each in translated if each is not None]:
                connection.execute(translations.insert(), fitting)
                any_fit = True
    if any_fit:
        if is_sqlite(connection):
            sa.Index("translations_source", translations.c.source).create(connection)
        values = {each.name: translations.c[each.name] for each in targets}
        connection.execute(table.update().where(source == translations.c.source).values(values))
    translations.drop(connection)
    return lost


def _in_sql(source: _Sql, old: Field, new: Field) -> tuple[_Sql, _Sql] | None:
    """Which stored values SQL can convert alone, and to what."""
    if old.is_list or new.is_list or new.values:
        return None
    if {old.type, new.type} <= {"integer", "decimal"}:
        factor = 10 ** abs(new.scale - old.scale)
        if new.scale < old.scale:
            return source % factor == 0, source // factor
        return source.between(-(LARGEST_INTEGER // factor), LARGEST_INTEGER // factor), source * factor
    if old.type == "integer" and new.is_text:
        return source.is_not(None), sa.cast(source, sa.Text)
    if old.is_text and new.type == "integer":
        digits = sa.func.ltrim(source, "0123456789") == ""
        plain = sa.func.length(source).between(1, _PLAIN_DIGITS) & digits & (sa.func.substr(source, 1, 1) != "0")
        return plain, sa.cast(source, sa.BigInteger)
    return None


def _translated(before: Cell, new: Storage, rows: Sequence[Sequence[Any]]) -> list[dict[str, Any] | None]:
    """For each stored value, the columns that it becomes, or None if it does not fit."""
    now, name = datetime.now(UTC), before.field.name
    field = new.entity.fields[name]
    translated: list[dict[str, Any] | None] = []
    for record, row in zip(decode({name: before}, rows, now), rows, strict=True):
        given, columns = _as_given(jsontext.plain(record[name]), field), None
        with suppress(InvalidError):
            value = coerce(field, given, now)
            if _says_the_same(field, given, value):
                columns = new.row({name: value}) | {"source": row[0]}
        translated.append(columns)
    return translated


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
