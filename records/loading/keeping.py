"""Keeps the before and after of the records that an import changes or removes, where they are few enough."""

from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa

from models.journal import JournalRecord
from records.change import MAX_RECORDS, differs
from records.dialects import one_of
from records.loading.matching import Matching
from records.predicates import Predicate
from records.rows import decode
from records.schema import Record


class Keeper:
    """`removing` and `changing` come just before their statements, and `save` after both."""

    def __init__(self, matching: Matching) -> None:
        self._matching = matching
        self._connection = matching.connection
        self._storage = matching.storage
        self._is_full = False
        # By row id: values and version, as they were.
        self._removed: dict[int, tuple[Record, int]] = {}
        self._changed: dict[int, tuple[Record, int]] = {}

    @property
    def count(self) -> int:
        return len(self._removed) + len(self._changed)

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

    def save(self, entry_id: int) -> None:
        rows: list[dict[str, Any]] = [
            {"record_uuid": old["uuid"], "version": version, "position": position, "before": old, "after": None}
            for position, (old, version) in self._removed.items()
        ]
        for position, (new, version) in self._read(list(self._changed), self._matching.fields).items():
            old, _ = self._changed[position]
            after = {name: value for name, value in new.items() if differs(old[name], value)}
            before = {name: old[name] for name in after}
            rows.append(
                {"record_uuid": new["uuid"], "version": version, "position": None, "before": before, "after": after}
            )
        if rows:
            self._connection.execute(sa.insert(JournalRecord), [row | {"entry_id": entry_id} for row in rows])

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
