"""`History`: the way in to the journal for one principal."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from itertools import chain, islice

import sqlalchemy as sa
from sqlalchemy.orm import Session

from models.journal import JournalEntry
from models.tenancy import User
from records.dialects import lock_tables, time_limit
from records.errors import InvalidError, LimitError, NotFoundError, quoted
from records.history.entries import Counts, Entry
from records.history.search import Criteria, Search, as_entry, creation_of
from records.history.sight import Seen, Sight, open_entities
from records.history.telling import Teller
from records.principal import DOMAIN_ADMIN
from records.rows import Guard
from records.schema import Entity
from records.view import EXPORT_SECONDS


@dataclass(frozen=True)
class Log:
    """Entries from the latest down, each with its first record. A cursor is None where nothing lies that way."""

    entries: Sequence[Entry]
    older: str | None
    newer: str | None


class History:
    """Like a view, it holds no connection, and nothing that the principal may not see today exists in it."""

    def __init__(self, transaction: Callable[[], AbstractContextManager[Session]], guard: Guard) -> None:
        self._transaction = transaction
        self._guard = guard
        self.now = guard.now

    @property
    def entities(self) -> list[Entity]:
        """Those whose changes may appear."""
        return list(open_entities(self._guard).values())

    def people(self) -> dict[str, str]:
        """Names by email, of all who can write in this tenant. A list of those who have written would betray some."""
        me = self._guard.principal
        users = sa.select(User.email, User.full_name).filter_by(domain_id=me.domain.id)
        users = users.where((User.tenant_id == me.tenant.id) | (User.role == DOMAIN_ADMIN))
        with self._transaction() as session:
            return {row[0]: row[1] for row in sorted(session.execute(users), key=lambda row: row[1].casefold())}

    def log(self, criteria: Criteria, size: int, cursor: str = "", *, upward: bool = False) -> Log:
        """The entries older than the cursor, or `upward` those just newer. A cursor is a change's id, not its
        number, whose gaps would count what was left out."""
        with self._reading() as (session, sight):
            start = self._entry(session, cursor) if cursor else None
            if cursor and start is None:
                raise InvalidError(f"{quoted(cursor)} is not a place in this log. Start from its first page.")
            upward = upward and start is not None
            search = Search(session.connection(), self._guard, sight.entities, criteria)
            batches = search.batches(start.id if start else None, upward=upward)
            seen = list(islice(chain.from_iterable(sight.of(each, criteria.record) for each in batches), size + 1))
            page = seen[:size][:: -1 if upward else 1]
            entries = Teller(session, self._guard, sight.reach, criteria.record).entries(page, most=1)
        has_more = len(seen) > size
        has_older, has_newer = (True, has_more) if upward else (has_more, start is not None)
        return Log(
            entries, entries[-1].id if entries and has_older else None, entries[0].id if entries and has_newer else None
        )

    def change(self, change_id: str, size: int, offset: int = 0) -> Entry:
        """With some of its records. Its author gets it even where none of them is open to them any more."""
        with self._reading() as (session, sight):
            entry = self._entry(session, change_id)
            seen = sight.of([entry]) if entry else []
            if entry and not seen and entry.user_id == self._guard.principal.user_id:
                entity = self._guard.shape.entities.get(self._guard.catalog.names.get(entry.schema_id, ""))
                seen = [Seen(entry, entity, Counts())]
            if not seen:
                raise NotFoundError(f"There is no change with the id {quoted(change_id)}.")
            return Teller(session, self._guard, sight.reach).entries(seen, size, offset)[0]

    def own_creation(self, uuid: str) -> str | None:
        """The id of the change with which this user made the record."""
        with self._transaction() as session:
            return session.scalar(creation_of(uuid).where(JournalEntry.user_id == self._guard.principal.user_id))

    @contextmanager
    def everything(self, criteria: Criteria, most: int) -> Iterator[tuple[int, Iterator[list[Entry]]]]:
        """How many lines the log takes, and its entries with all their records. More than `most` lines are refused.

        A line is a changed field, a record that shows none, or whatever of an entry cannot be listed.
        """
        with self._reading(EXPORT_SECONDS) as (session, sight):
            search = Search(session.connection(), self._guard, sight.entities, criteria)
            teller = Teller(session, self._guard, sight.reach, criteria.record)

            def visible() -> Iterator[list[Seen]]:
                return (sight.of(batch, criteria.record) for batch in search.batches())

            refusal = LimitError(f"This export would have more than the limit of {most:,} rows. Add a filter.")
            whole = [number for number, each in sight.entities.items() if each.fields and sight.is_unrestricted(each)]
            if self._guard.principal.is_admin and search.fewest_records(whole) > most:
                raise refusal
            total = 0
            for seen in visible():
                total += sum(len(part.names) or 1 for part in teller.parts(seen))
                total += sum(not each.listed or each.counts.total > each.listed for each in seen)
                if total > most:
                    raise refusal
            yield total, (teller.entries(seen) for seen in visible() if seen)

    def _entry(self, session: Session, change_id: str) -> JournalEntry | None:
        if not change_id.isprintable():
            return None
        own = sa.select(JournalEntry.__table__).filter_by(uuid=change_id, tenant_id=self._guard.principal.tenant.id)
        row = session.connection().execute(own).first()
        return as_entry(row) if row else None

    @contextmanager
    def _reading(self, seconds: float | None = None) -> Iterator[tuple[Session, Sight]]:
        with self._transaction() as session:
            lock_tables(connection := session.connection(), self._guard.principal.domain.id, to_alter=False)
            with time_limit(connection, seconds):
                yield session, Sight(connection, self._guard)
