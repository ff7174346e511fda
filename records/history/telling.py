"""Turns what a reader may see of some entries into `Entry` values: authors, titles, and before and after."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import Session

from models.journal import JournalEntry, JournalRecord
from models.tenancy import User
from records.dialects import one_of
from records.history.entries import IMPORT_PAGE, Entry, Fate, Known, Shift, Side, Touched
from records.history.reach import Reach
from records.history.sight import Seen, kept_records, shown_fields
from records.journal import standings
from records.rows import Guard
from records.schema import Entity, Field, Record, Reference
from records.values import local_time

_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_EMPTY = Side(None)
_RECORDS = JournalRecord.__table__


class Part(NamedTuple):
    """One record of an entry, with the names of the fields to show. Its values are still whole."""

    seen: Seen
    entity: Entity
    uuid: str
    before: Record | None
    after: Record | None
    names: list[str]


class Teller:
    """With `record`, every entry that it is given has been narrowed to that record."""

    def __init__(self, session: Session, guard: Guard, reach: Reach, record: str = "") -> None:
        self._session = session
        self._connection = session.connection()
        self._guard = guard
        self._reach = reach
        self._record = record

    def entries(self, seen: Sequence[Seen], most: int | None = None, offset: int = 0) -> list[Entry]:
        """Each with up to `most` of its records."""
        touched = self._touched(list(self.parts(seen, most, offset)))
        users = sa.select(User.id, User.full_name, User.email).where(User.id.in_({each.entry.user_id for each in seen}))
        authors = {number: (name, email) for number, name, email in self._connection.execute(users)}
        undos = one_of(self._connection, JournalEntry.__table__.c.undoes, [each.entry.uuid for each in seen])
        reversed_ids = self._connection.scalars(sa.select(JournalEntry.undoes).where(undos)).all()
        chained = {*filter(None, reversed_ids), *(each.entry.uuid for each in seen if each.entry.undoes)}
        chains = standings(self._session, self._guard, chained) if chained else {}
        reader, found = self._guard.principal, []
        for each in seen:
            entry = each.entry
            name, email = authors[entry.user_id]
            standing, is_own = chains.get(entry.uuid), entry.user_id == reader.user_id
            is_trusted = is_own or reader.is_admin
            is_whole_import = entry.operation == "import" and each.uuids is None
            found.append(
                Entry(
                    id=entry.uuid,
                    at=local_time(entry.created_at, reader.timezone),
                    author=name,
                    email=email if is_trusted else "",
                    request=entry.request if is_trusted else "",
                    is_own=is_own,
                    channel="import" if entry.channel == IMPORT_PAGE else entry.channel,
                    agent=(entry.details or {}).get("agent", ""),
                    operation=entry.operation,
                    entity=each.entity,
                    counts=each.counts,
                    listed=each.listed,
                    records=touched[entry.id],
                    is_too_large=is_whole_import and each.counts.changed + each.counts.removed > each.listed,
                    undoes=entry.undoes,
                    undone_by=standing.chain[-1] if standing and standing.is_undone else None,
                    is_redo=bool(entry.undoes and standing and not standing.is_undo),
                )
            )
        return found

    def parts(self, seen: Sequence[Seen], most: int | None = None, offset: int = 0) -> Iterator[Part]:
        by_number = {each.entry.id: each for each in seen if each.listed}
        allowed = {number: set(each.uuids) for number, each in by_number.items() if each.uuids is not None}
        for statement in self._statements(list(by_number.values()), most, offset):
            for number, uuid, before, after in self._connection.execute(statement).all():
                each = by_number[number]
                if each.entity and (number not in allowed or uuid in allowed[number]):
                    names = shown_fields(each.entry, each.entity, before, after)
                    yield Part(each, each.entity, uuid, before, after, names)

    def _statements(self, seen: Sequence[Seen], most: int | None, offset: int) -> Iterator[sa.Select[*tuple[Any, ...]]]:
        """One for all the entries that are wanted whole, and one for each that is wanted in part."""
        columns = _RECORDS.c
        rows = sa.select(columns.entry_id, columns.record_uuid, columns.before, columns.after)
        rows = rows.order_by(columns.entry_id, columns.record_uuid)
        whole = []
        for each in seen:
            if most is None or self._record or (not offset and kept_records(each.entry) <= most):
                whole.append(each.entry.id)
            elif each.uuids is None:
                yield rows.filter_by(entry_id=each.entry.id).limit(most).offset(offset)
            else:
                among = one_of(self._connection, columns.record_uuid, each.uuids[offset : offset + most])
                yield rows.filter_by(entry_id=each.entry.id).where(among)
        if whole:
            rows = rows.where(one_of(self._connection, columns.entry_id, whole))
            yield rows.filter_by(record_uuid=self._record) if self._record else rows

    def _touched(self, parts: Sequence[Part]) -> dict[int, list[Touched]]:
        groups = defaultdict[Entity, list[Part]](list)
        for part in parts:
            groups[part.entity].append(part)
        touched = defaultdict[int, list[Touched]](list)
        for entity, group in groups.items():
            known = self._reach.known(entity, "uuid", {part.uuid for part in group})
            shifts = {name: self._shifts(entity, name, group) for name in {n for part in group for n in part.names}}
            for part in group:
                # An import that was too large to list may have removed it.
                record = known.get(part.uuid) or Known(part.uuid, _own_title(part), is_gone=True)
                fate: Fate = "added" if part.before is None else "removed" if part.after is None else "changed"
                touched[part.seen.entry.id].append(Touched(record, fate, [next(shifts[name]) for name in part.names]))
        return touched

    def _shifts(self, entity: Entity, name: str, parts: Sequence[Part]) -> Iterator[Shift]:
        """One for each part that shows the field, in order."""
        field, reference = entity.fields[name], entity.reference_in(name)
        pairs = [(p.before and p.before.get(name), p.after and p.after.get(name)) for p in parts if name in p.names]
        if reference is None:
            return (Shift(field, field.label, self._side(field, old), self._side(field, new)) for old, new in pairs)
        target = self._guard.shape.entities[reference.target]
        sides = self._referred(field, reference, target, [value for pair in pairs for value in pair])
        return (
            Shift(field, reference.label, sides[repr(old)], sides[repr(new)], target, reference.to == "uuid")
            for old, new in pairs
        )

    def _referred(self, field: Field, reference: Reference, target: Entity, values: Sequence[Any]) -> dict[str, Side]:
        """By each value's `repr`, since a field that was retyped may have held a list."""
        distinct = {repr(value): value for value in values}
        keys = {spelled: self._reach.key(target.fields[reference.to], value) for spelled, value in distinct.items()}
        known = self._reach.known(target, reference.to, set(keys.values()) - {None})
        return {
            spelled: self._side(field, value)._replace(referred=known.get(keys[spelled]))
            for spelled, value in distinct.items()
        }

    def _side(self, field: Field, value: Any) -> Side:
        if value is None:
            return _EMPTY
        if not field.is_time:
            # The code 007 is not the number 7.
            return Side(value, None, not (isinstance(value, str) and (field.is_number or field.type == "boolean")))
        # Nor did the text "today" mean this day.
        if not (isinstance(value, str) and _DAY.match(value)):
            return Side(value, None, False)
        if field.type == "date":
            return Side(value)
        try:
            moment = datetime.fromisoformat(value)
            return Side(local_time(moment, self._guard.now.tzinfo)) if moment.tzinfo else Side(value, None, False)
        except (ValueError, OverflowError):
            return Side(value, None, False)


def _own_title(part: Part) -> str:
    return part.entity.title({**(part.before or {}), **(part.after or {}), "uuid": part.uuid})
