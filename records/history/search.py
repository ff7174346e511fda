"""Finds the journal's entries that pass the log's filters, in order, before anyone asks what of them is visible."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time
from types import SimpleNamespace
from typing import Any, cast

import sqlalchemy as sa

from models.journal import JournalEntry, JournalRecord
from models.tenancy import User
from records.dialects import one_of, unindexed
from records.errors import InvalidError, listed, quoted
from records.history.entries import CHANNELS, IMPORT_PAGE, OPERATIONS
from records.history.sight import kept_records
from records.names import fold
from records.predicates import Predicate
from records.rows import Guard
from records.schema import Entity, find_entity

_FIRST_BATCH, _LARGEST_BATCH = 64, 4096
# Of the entries that are judged together.
_MOST_RECORDS = 20_000
# Every day between these has a start and an end in UTC, whatever the zone.
_FIRST_DAY, _LAST_DAY = date(1, 1, 3), date(9999, 12, 29)

_JOURNAL = JournalEntry.__table__
_COLUMNS = [str(column.name) for column in _JOURNAL.columns]


@dataclass(frozen=True)
class Criteria:
    """Whatever is empty keeps everything."""

    # An email address.
    person: str = ""
    entity: str = ""
    operation: str = ""
    channel: str = ""
    # Days in the reader's zone, both included.
    since: date | None = None
    until: date | None = None
    # Words that must each be in the request.
    text: str = ""
    # A uuid. The other records of its changes are left out.
    record: str = ""


class Search:
    def __init__(
        self, connection: sa.Connection, guard: Guard, entities: Mapping[int, Entity], criteria: Criteria
    ) -> None:
        self._connection = connection
        self._guard = guard
        self._criteria = criteria
        self._words = fold(criteria.text).split()
        self._schemas = list(entities)
        if criteria.entity:
            numbers = {entity.name: number for number, entity in entities.items()}
            name = criteria.entity if criteria.entity in numbers else find_entity(criteria.entity, numbers)
            self._schemas = [numbers[name]]
        self._conditions = [*self._by_record(), *self._by_kind(), *self._by_author(), *self._by_day()]

    def batches(self, start: int | None = None, *, upward: bool = False) -> Iterator[list[JournalEntry]]:
        """From the entry numbered `start`, which is left out, to the oldest or `upward` to the newest."""
        size = _FIRST_BATCH
        columns = [_JOURNAL.c.id, _JOURNAL.c.request] if self._words else [_JOURNAL]
        ordered = sa.select(*columns).where(*self._conditions).order_by(self._order(upward))
        while True:
            beyond = () if start is None else (_JOURNAL.c.id > start if upward else _JOURNAL.c.id < start,)
            rows = self._connection.execute(ordered.where(*beyond).limit(size)).all()
            yield from _in_portions(self._holding_words(rows, upward) if self._words else rows)
            if len(rows) < size:
                return
            start, size = rows[-1].id, min(2 * size, _LARGEST_BATCH)

    def fewest_records(self, schemas: list[int]) -> int:
        """A quick lower bound, for entities whose every entry the reader sees whole."""
        if self._words or self._criteria.record:
            return 0
        total = sa.select(sa.func.sum(_JOURNAL.c.record_count)).where(
            *self._conditions, _JOURNAL.c.operation != "import", one_of(self._connection, _JOURNAL.c.schema_id, schemas)
        )
        return int(self._connection.scalar(total) or 0)

    def _holding_words(self, rows: Any, upward: bool) -> Any:
        """In Python, since neither database folds case as Steward does."""
        numbers = [number for number, request in rows if all(map(fold(request).__contains__, self._words))]
        found = sa.select(_JOURNAL).where(one_of(self._connection, _JOURNAL.c.id, numbers))
        return self._connection.execute(found.order_by(self._order(upward))).all() if numbers else []

    def _order(self, upward: bool) -> sa.ColumnElement[Any]:
        return _JOURNAL.c.id.asc() if upward else _JOURNAL.c.id.desc()

    def _unindexed(self, name: str) -> sa.ColumnElement[Any]:
        """Read through any other index, a page would have to sort every match first."""
        return unindexed(self._connection, _JOURNAL.c[name])

    def _by_record(self) -> Iterator[Predicate]:
        tenant = self._guard.principal.tenant.id
        if not (uuid := self._criteria.record):
            yield _JOURNAL.c.tenant_id == tenant
            return
        yield self._unindexed("tenant_id") == tenant
        own = sa.select(JournalRecord.entry_id).filter_by(record_uuid=uuid)
        yield _JOURNAL.c.id.in_(own.union_all(sa.select(sa.literal(self._import_that_added(uuid) or 0, sa.BigInteger))))

    def _import_that_added(self, uuid: str) -> int | None:
        """A uuid begins with its millisecond, which another write may have shared."""
        imports = sa.select(_JOURNAL.c.id).where(
            one_of(self._connection, _JOURNAL.c.schema_id, self._schemas),
            self._guard.in_tenant(_JOURNAL),
            _JOURNAL.c.operation == "import",
            _JOURNAL.c.details["uuid_prefix"].as_string() == uuid[:13],
        )
        found = self._connection.scalars(imports).all()
        return found[0] if len(found) == 1 and self._connection.scalar(creation_of(uuid)) is None else None

    def _by_kind(self) -> Iterator[Predicate]:
        operation, channel = self._criteria.operation, self._criteria.channel
        yield one_of(self._connection, self._unindexed("schema_id"), self._schemas)
        for what, given, valid in (("operation", operation, OPERATIONS), ("channel", channel, CHANNELS)):
            if given and given not in valid:
                raise InvalidError(f"There is no {what} {quoted(given)}. The {what}s are: {listed(valid)}.")
        if operation:
            yield self._unindexed("undoes").is_not(None) if operation == "undo" else _JOURNAL.c.operation == operation
        if channel:
            yield _JOURNAL.c.channel == (IMPORT_PAGE if channel == "import" else channel)

    def _by_author(self) -> Iterator[Predicate]:
        reader, email = self._guard.principal, self._criteria.person
        if email:
            user = sa.select(User.id).filter_by(domain_id=reader.domain.id, email=fold(email.strip()))
            if (number := self._connection.scalar(user)) is None:
                raise InvalidError(f"There is no user with the email {quoted(email)}.")
            yield _JOURNAL.c.user_id == number
        if self._words:
            yield _JOURNAL.c.request != ""
            if not reader.is_admin:
                yield _JOURNAL.c.user_id == reader.user_id

    def _by_day(self) -> Iterator[Predicate]:
        since, until = self._criteria.since, self._criteria.until
        if since and until and since > until:
            raise InvalidError(f"The first day, {since}, is after the last, {until}.")
        if since:
            yield self._unindexed("created_at") >= self._moment(since, time.min)
        if until:
            # Where clocks go back at midnight, the day's last hour comes twice.
            yield self._unindexed("created_at") <= self._moment(until, time.max.replace(fold=1))

    def _moment(self, day: date, clock: time) -> datetime:
        return datetime.combine(min(max(day, _FIRST_DAY), _LAST_DAY), clock, self._guard.now.tzinfo)


def creation_of(uuid: str) -> sa.Select[str]:
    """The id of the change that first made a record, unless that was an import."""
    made = sa.select(JournalEntry.uuid).where(JournalEntry.operation == "create", JournalEntry.undoes.is_(None))
    return made.where(JournalEntry.id.in_(sa.select(JournalRecord.entry_id).filter_by(record_uuid=uuid)))


def as_entry(row: sa.Row[Any]) -> JournalEntry:
    """With the model's attributes, and several times quicker to make and to read than a model or a row."""
    return cast(JournalEntry, SimpleNamespace(**dict(zip(_COLUMNS, row, strict=True))))


def _in_portions(rows: Any) -> Iterator[list[JournalEntry]]:
    portion, records = list[JournalEntry](), 0
    for row in rows:
        portion.append(entry := as_entry(row))
        if (records := records + kept_records(entry)) >= _MOST_RECORDS:
            yield portion
            portion, records = [], 0
    if portion:
        yield portion
