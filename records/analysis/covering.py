"""An index that holds all that a grouped total reads, in its groups' order. It saves SQLite the table and the sort."""

from collections.abc import Sequence

import sqlalchemy as sa
from sqlalchemy.sql.visitors import iterate

from records.analysis.aggregates import Part
from records.analysis.arithmetic import Sql
from records.analysis.scope import Scope
from records.dialects import is_sqlite
from records.indexing import Need
from records.predicates import Predicate
from records.storage import Cell, Storage

_MOST_FIELDS = 4


def covering(
    rows: Scope, condition: Predicate | None, keys: Sequence[Cell], roots: Sequence[str], parts: Sequence[Part]
) -> Predicate | None:
    """The way into it, for rows that are grouped by `keys` and then by the stored fields `roots`.

    It is noted in the work's uses or, where it could be built and has not been, in its needs.
    """
    work, storage = rows.work, rows.base.storage
    if work.is_dry or storage is None or rows.has_joins or not is_sqlite(work.connection):
        return None
    if not (keys or roots) or not all(isinstance(key.key, sa.Column) and key.key.table is rows.table for key in keys):
        return None
    tested = _fields_in(rows, storage, [rows.base.reach, condition])
    # A filter by a key has an index of its own, which leaves far less to read.
    if any(storage.entity.fields[name].unique or storage.entity.reference_in(name) for name in tested):
        return None
    grouped_by = [*_fields_in(rows, storage, [key.key for key in keys]), *roots]
    others = sorted({*tested, *_fields_in(rows, storage, [part.value for part in parts])})
    fields = [storage.entity.fields[name] for name in dict.fromkeys([*grouped_by, *others])]
    if not 0 < len(fields) <= _MOST_FIELDS or any(each.is_json or each.type == "text" for each in fields):
        return None
    need = Need(storage, fields[-1].name, "total", storage, tuple(each.name for each in fields[:-1]))
    if need.is_met(work.connection):
        work.uses.append(need)
        return need.invitation(rows.table)
    work.needs.append(need)
    return None


def _fields_in(rows: Scope, storage: Storage, pieces: Sequence[Sql | None]) -> list[str]:
    names = {column: name for name, column in storage.layout.columns.items()}
    found = (each for piece in pieces if piece is not None for each in iterate(piece))
    own = (each.name.partition("_")[0] for each in found if isinstance(each, sa.Column) and each.table is rows.table)
    return [names[column] for column in own if column in names]
