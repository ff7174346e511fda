"""Keeps the before and after of the records that an import changes or removes, where they are few enough.

Those that it adds are known by how their uuids begin, so they are kept only where they brought uuids of their own.
"""

from collections.abc import Iterable

import sqlalchemy as sa

from models.journal import JournalRecord
from records.change import MAX_RECORDS, differs
from records.dialects import one_of
from records.loading.matching import Matching
from records.predicates import Predicate
from records.rows import decode
from records.schema import Record


class Keeper:
    """`removing`, `changing` and `adding` come just before their statements, and `save` after them all."""

    def __init__(self, matching: Matching) -> None:
        self._matching = matching
        self._connection = matching.connection
        self._storage = matching.storage
        self._is_full = False
        # By row id: values and version, as they were.
        self._removed: dict[int, tuple[Record, int]] = {}
        self._changed: dict[int, tuple[Record, int]] = {}
        self._named: set[str] = set()

    @property
    def count(self) -> int:
        return len(self._named.union(old["uuid"] for old, _ in self._removed.values())) + len(self._changed)

    @property
    def named(self) -> int:
        """How many of the added records are kept."""
        return len(self._named)

    def removing(self) -> Predicate:
        """The condition to delete by. Where it can, it names the rows, to spare a second search."""
        if (ids := self._few(self._matching.removed)) is None:
            return self._matching.removed
        self._removed = self._read(ids, self._storage.entity.fields)
        return self._among(ids)

    def changing(self) -> Predicate:
        """The condition to update by, on a record and its row."""
        if (ids := self._few(self._matching.changed)) is None:
            return self._matching.changed
        self._changed = self._read(ids, self._matching.fields)
        return sa.and_(self._matching.paired, self._among(ids))

    def adding(self) -> None:
        stage = self._matching.stage
        if stage.has_uuids and not self._is_full:
            uuid = stage.cell("uuid").key
            own = sa.select(uuid).where(uuid != stage.spare, self._matching.added)
            self._named = set(self._connection.scalars(own.limit(MAX_RECORDS + 1)))
            if self.count > MAX_RECORDS:
                self._named = set()

    def save(self, entry_id: int) -> None:
        # By uuid: version, position, before and after.
        rows: dict[str, tuple[int, int | None, Record | None, Record | None]] = {
            old["uuid"]: (version, position, old, None) for position, (old, version) in self._removed.items()
        }
        for position, (new, version) in self._read(list(self._changed), self._matching.fields).items():
            rows[new["uuid"]] = (version, None, *_shift(self._changed[position][0], new))
        removed = {old["uuid"]: old for old, _ in self._removed.values()}
        for new, version in self._read(self._ids_of(self._named), self._storage.entity.fields).values():
            # One that was removed and added again has, to its history, been changed.
            old = removed.get(new["uuid"])
            rows[new["uuid"]] = (version, None, *_shift(old, new)) if old else (version, None, None, new)
        if rows:
            names = ("entry_id", "record_uuid", "version", "position", "before", "after")
            values = [dict(zip(names, (entry_id, uuid, *row), strict=True)) for uuid, row in rows.items()]
            self._connection.execute(sa.insert(JournalRecord), values)

    def _ids_of(self, uuids: set[str]) -> list[int]:
        among = one_of(self._connection, self._storage.cell("uuid").key, uuids)
        return list(self._connection.scalars(sa.select(self._storage.table.c.id).where(among))) if uuids else []

    def _few(self, condition: Predicate) -> list[int] | None:
        """None once there are too many in all, and then nothing is kept."""
        if not self._is_full:
            room = MAX_RECORDS - self.count
            ids = self._connection.scalars(sa.select(self._storage.table.c.id).where(condition).limit(room + 1)).all()
            if len(ids) <= room:
                return list(ids)
        self._is_full, self._removed = True, {}
        return None

    def _among(self, ids: list[int]) -> Predicate:
        return one_of(self._connection, self._storage.table.c.id, ids)

    def _read(self, ids: list[int], names: Iterable[str]) -> dict[int, tuple[Record, int]]:
        if not ids:
            return {}
        cells, table = {name: self._storage.cell(name) for name in ("uuid", *names)}, self._storage.table
        columns = (*(cell.stored for cell in cells.values()), table.c.version, table.c.id)
        rows = self._connection.execute(sa.select(*columns).where(self._among(ids))).all()
        records = decode(cells, rows, self._matching.guard.now)
        return {row[-1]: (record, row[-2]) for record, row in zip(records, rows, strict=True)}


def _shift(old: Record, new: Record) -> tuple[Record, Record]:
    after = {name: value for name, value in new.items() if differs(old[name], value)}
    return {name: old[name] for name in after}, after
