"""The records that an import changes or removes, and the work of people that goes with them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import Any, Literal

import sqlalchemy as sa

from models import jsontext
from models.journal import JournalEntry, JournalRecord
from models.tenancy import User
from records.dialects import one_of
from records.errors import InvalidError
from records.loading.matching import Matching
from records.predicates import Predicate
from records.query import MAX_LIMIT
from records.rows import decode
from records.schema import Field, Record
from records.storage import Cell, key_value
from records.values import coerce
from records.wording import show

MOST_SHOWN = 10
MOST_EDITS_SHOWN = 100

Fate = Literal["added", "changed", "removed"]


@dataclass(frozen=True)
class Shift:
    """One field's value, in words."""

    label: str
    before: str
    after: str


@dataclass(frozen=True)
class Difference:
    fate: Fate
    title: str
    shifts: tuple[Shift, ...] = ()


@dataclass(frozen=True)
class Edit:
    """What a person did to a record, and what the import makes of it. "added" brings back one that they deleted."""

    author: str
    made_at: datetime
    difference: Difference

    def __str__(self) -> str:
        title, who = self.difference.title, f"{self.author} on {self.made_at:%Y-%m-%d}"
        if self.difference.fate == "changed":
            shifts = (f"{e.label} {e.before or 'empty'} -> {e.after or 'empty'}" for e in self.difference.shifts)
            return f"{title}: {', '.join(shifts)} (set by {who})"
        if self.difference.fate == "removed":
            return f"{title}: removed (saved by {who})"
        return f"{title}: added again (deleted or renamed by {who})"


@dataclass(frozen=True)
class Overwritten:
    count: int = 0
    # The latest first.
    edits: tuple[Edit, ...] = ()
    # The journal's number for the latest.
    latest: int = 0


class Differences:
    """Before anything is written."""

    def __init__(self, matching: Matching) -> None:
        self._matching = matching
        self._now = matching.guard.now
        self._visible = matching.visible
        stage, storage = matching.stage, matching.storage
        self._key = stage.mode.key
        self._stored = {name: storage.cell(name) for name in ("uuid", *self._visible.title_fields, *matching.fields)}
        self._staged = {name: stage.cell(name) for name in stage.fields}
        if self._key:
            self._staged[self._key] = stage.cell(self._key)
        self._own = (JournalEntry.schema_id == storage.schema_id, matching.guard.in_tenant(JournalEntry.__table__))

    def examples(self) -> list[Difference]:
        return [
            *(Difference("added", self._title(row)) for row in self._added(limit=MOST_SHOWN)),
            *(self._changed(record, row, self._staged) for record, row, _ in self._pairs(limit=MOST_SHOWN)),
            *(Difference("removed", self._title(record)) for record, _ in self._removed(limit=MOST_SHOWN)),
        ]

    def overwritten(self) -> Overwritten:
        if not (self._key or self._matching.stage.mode.replace):
            return Overwritten()
        count, kept = 0, list[tuple[int, Edit]]()
        for found in (self._edits_changed(), self._edits_removed(), self._edits_revived()):
            kept += (latest := list(islice(found, MOST_EDITS_SHOWN)))
            count += len(latest) + sum(1 for _ in found)
        kept.sort(key=lambda pair: -pair[0])
        return Overwritten(count, tuple(edit for _, edit in kept[:MOST_EDITS_SHOWN]), kept[0][0] if kept else 0)

    def latest_import(self) -> int:
        latest = sa.select(sa.func.max(JournalEntry.id)).where(*self._own, JournalEntry.operation == "import")
        return self._matching.connection.scalar(latest) or 0

    def _edits_changed(self) -> Iterator[tuple[int, Edit]]:
        """An edit counts for as long as its value stands, whatever was imported since."""
        answered: set[tuple[str, str]] = set()
        for record, row, (number, author, made_at, written) in self._pairs(journalled=True):
            names = [name for name in self._matching.fields if name in written]
            names = [name for name in names if (record["uuid"], name) not in answered]
            answered.update((record["uuid"], name) for name in names)
            fields = self._visible.fields
            standing = [name for name in names if self._same(fields[name], written[name], record[name])]
            difference = self._changed(record, row, standing)
            if difference.shifts:
                yield number, self._edit(author, made_at, difference)

    def _edits_removed(self) -> Iterator[tuple[int, Edit]]:
        seen: set[str] = set()
        for record, (number, author, made_at, _) in self._removed(journalled=True):
            if record["uuid"] not in seen:
                seen.add(record["uuid"])
                yield number, self._edit(author, made_at, Difference("removed", self._title(record)))

    def _edits_revived(self) -> Iterator[tuple[int, Edit]]:
        """Records that were deleted, or given another key. With no key, a row is known by what else names it."""
        matching, fields = self._matching, self._visible.fields
        names = [name for name in matching.fields if not fields[name].is_json]
        likely = (*(name for name in names if fields[name].unique), *self._visible.title_fields, *names)
        if (key := self._key or next((name for name in likely if name in names), None)) is None:
            return
        field, staged = self._visible.fields[key], matching.stage.cell(key)
        operations = ("delete", "update") if self._key else ("delete",)
        deletions = self._journal(JournalRecord.before).where(JournalEntry.operation.in_(operations))
        deletions = deletions.where(JournalEntry.id > self.latest_import())
        deleted = {}
        for *entry, before in reversed(matching.connection.execute(deletions).all()):
            if (value := self._value(field, before.get(key))) is not None:
                deleted[key_value(field, value)] = entry
        keys = list(deleted)
        revived = []
        for start in range(0, len(keys), MAX_LIMIT):
            among = one_of(matching.connection, staged.key, keys[start : start + MAX_LIMIT])
            for row in self._added(among):
                number, author, made_at = deleted[key_value(field, row[key])]
                revived.append((number, self._edit(author, made_at, Difference("added", self._title(row)))))
        yield from sorted(revived, key=lambda pair: -pair[0])

    def _added(self, *conditions: Predicate, limit: int | None = None) -> list[Record]:
        rows = sa.select(*(cell.stored for cell in self._staged.values())).where(self._matching.added, *conditions)
        found = self._matching.connection.execute(rows.order_by(self._matching.stage.table.c.id).limit(limit))
        return decode(self._staged, found, self._now)

    def _pairs(
        self, *, journalled: bool = False, limit: int | None = None
    ) -> Iterator[tuple[Record, Record, Sequence[Any]]]:
        """Each changed record, its row, and a journal entry if asked for."""
        if self._key:
            for found in self._rows(self._staged, self._matching.changed, journalled, limit):
                record, rest = found[: len(self._stored)], found[len(self._stored) :]
                [row] = decode(self._staged, [rest], self._now)
                yield decode(self._stored, [record], self._now)[0], row, rest[len(self._staged) :]

    def _removed(self, *, journalled: bool = False, limit: int | None = None) -> Iterator[tuple[Record, Sequence[Any]]]:
        if self._matching.stage.mode.replace:
            for found in self._rows({}, self._matching.removed, journalled, limit):
                yield decode(self._stored, [found], self._now)[0], found[len(self._stored) :]

    def _rows(
        self, staged: dict[str, Cell], condition: Predicate, journalled: bool, limit: int | None
    ) -> Iterator[Sequence[Any]]:
        columns = [cell.stored for cell in (*self._stored.values(), *staged.values())]
        statement = sa.select(*columns).order_by(self._matching.storage.table.c.id)
        if journalled:
            journal = self._journal(JournalRecord.after).where(JournalEntry.operation.in_(("create", "update")))
            if not self._matching.connection.scalar(sa.select(journal.exists())):
                return
            statement = journal.with_only_columns(*columns, *journal.selected_columns)
            statement = statement.where(JournalRecord.record_uuid == self._stored["uuid"].key)
        yield from self._matching.connection.execute(statement.where(condition).limit(limit))

    def _journal(self, values: Any) -> sa.Select[Any]:
        entries = sa.select(JournalEntry.id, User.full_name, JournalEntry.created_at, values).select_from(JournalEntry)
        entries = entries.join(JournalRecord, JournalRecord.entry_id == JournalEntry.id)
        return entries.join(User, User.id == JournalEntry.user_id).where(*self._own).order_by(JournalEntry.id.desc())

    def _changed(self, record: Record, row: Record, names: Iterable[str]) -> Difference:
        shifts = []
        for name in names:
            field, before, after = self._staged[name].field, record.get(name), row[name]
            is_kept = after is None and self._matching.start.get(name) is not None
            if not (is_kept or jsontext.dumps(before) == jsontext.dumps(after)):
                shifts.append(Shift(field.label, show(field, before, self._now), show(field, after, self._now)))
        return Difference("changed", self._title(record), tuple(shifts))

    def _title(self, record: Record) -> str:
        """With its key, by which the row is found in the file."""
        title = self._visible.title(record)
        if self._key is None or self._key in self._visible.title_fields or record[self._key] is None:
            return title
        return f"{title} ({record[self._key]})"

    def _edit(self, author: str, made_at: datetime, difference: Difference) -> Edit:
        return Edit(author, made_at.astimezone(self._now.tzinfo), difference)

    def _same(self, field: Field, written: object, stored: object) -> bool:
        return bool(self._value(field, written) == stored)

    def _value(self, field: Field, written: object) -> Any:
        """The journal holds JSON, written when the field may have had another type."""
        try:
            return coerce(field, written, self._now)
        except InvalidError:
            return None
