"""Works out the `Change` that a request means, and applies it."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from sqlalchemy.orm import Session

from records.analysis.statements import scope_of
from records.change import MAX_RECORDS, Change, Origin, Receipt, RecordChange, differs
from records.commit import Commit, stored_records
from records.dialects import number_limits, time_limit
from records.errors import InvalidError, LimitError, NotFoundError, listed
from records.policy import Shape
from records.query import Condition, Filter
from records.rows import Guard, decode
from records.schema import Entity, Field, Record
from records.storage import record_uuids
from records.undo import Reversal
from records.values import EXACT, coerce, number
from records.view import View, missing
from records.wording import label_of


class Writer:
    """A view inside a write transaction. Planning writes nothing; a refused `apply` leaves nothing behind."""

    def __init__(self, session: Session, guard: Guard) -> None:
        self._session = session
        self._guard = guard
        # The undo that was last planned, for as long as nothing has been written since.
        self._reversal: Reversal | None = None
        self.shape: Shape = guard.shape
        # Reads inside this transaction, and is of no use once it has ended.
        self.view = View(self._for_nothing, guard)

    def as_of(self, moment: datetime) -> "Writer":
        """The same rights and records, with "now" and "today" read as they were at that moment."""
        return Writer(self._session, replace(self._guard, now=moment.astimezone(self._guard.now.tzinfo)))

    def plan_create(self, entity_name: str, records: Iterable[Mapping[str, Any]]) -> Change:
        entity = self._guard.entity(entity_name, "create")
        changes, ignored = [], dict[str, None]()
        for uuid, given in zip(record_uuids(), records, strict=False):
            writable, left_out = _writable(entity, given)
            values = {name: coerce(entity.fields[name], value, self._guard.now) for name, value in writable.items()}
            changes.append(RecordChange(uuid, entity.title({"uuid": uuid, **values}), 0, {}, values))
            ignored |= dict.fromkeys(left_out)
            _check_size(len(changes))
        return Change(entity.name, "create", tuple(changes), tuple(ignored))

    def plan_update(self, entity_name: str, which: Filter | None, given: Mapping[str, Any]) -> Change:
        """Records that already hold the new values are left out."""
        entity = self._guard.entity(entity_name, "update")
        writable, ignored = _writable(entity, given)
        if not writable:
            reason = f"{listed(ignored)} cannot be changed" if ignored else "no field was given"
            raise InvalidError(f"There is nothing to update: {reason}.")
        fields = [entity.fields[name] for name in writable]
        relative = [field for field in fields if field.is_number and isinstance(writable[field.name], dict)]
        fixed = {f.name: coerce(f, writable[f.name], self._guard.now) for f in fields if f not in relative}
        changes, matching = [], self._matching(entity, which, ("uuid", *entity.title_fields, *writable))
        for record, version in matching:
            values = fixed | {f.name: self._adjusted(f, record[f.name], writable[f.name]) for f in relative}
            after = {name: values[name] for name in writable if differs(record[name], values[name])}
            if after:
                before = {name: record[name] for name in after}
                changes.append(RecordChange(record["uuid"], entity.title(record), version, before, after))
        if not changes:
            labels = listed(label_of(entity, field) for field in fields)
            raise InvalidError(f"There is nothing to update: {labels} would stay the same.")
        adjustments = {field.name: _in_words(field, writable[field.name]) for field in relative}
        return Change(
            entity.name,
            "update",
            tuple(changes),
            ignored,
            adjustments=adjustments,
            unchanged=len(matching) - len(changes),
        )

    def plan_delete(self, entity_name: str, which: Filter | None) -> Change:
        entity = self._guard.entity(entity_name, "delete")
        changes = (
            RecordChange(record["uuid"], entity.title(record), version, record, {})
            for record, version in self._matching(entity, which, entity.fields)
        )
        return Change(entity.name, "delete", tuple(changes))

    def plan_undo(self, change_id: str) -> Change:
        """The inverse of one of the caller's own changes, none of whose records may have changed since."""
        self._reversal = Reversal(self._session, self._guard, change_id)
        return self._reversal.change

    def undo(self, change_id: str, origin: Origin) -> Receipt:
        return self.apply(self.plan_undo(change_id), origin)

    def versions(self, entity_name: str, uuids: Collection[str]) -> dict[str, int]:
        """Of those of the records that are within reach."""
        storage = self._guard.catalog.storage(self._guard.entity(entity_name, "read").name)
        found = stored_records(self._session.connection(), self._guard, storage, uuids)
        return {uuid: stored.version for uuid, stored in found.items()}

    def rehearse(self, change: Change) -> None:
        """Raises whatever `apply` would, and writes nothing."""
        with self._for_nothing():
            self._commit(change).write()

    def apply(self, change: Change, origin: Origin) -> Receipt:
        commit, self._reversal = self._commit(change), None
        self._session.flush()
        # On the connection: a session's own savepoint is not set until the session is next used.
        with self._session.connection().begin_nested():
            commit.write()
        return commit.journal(origin)

    def _commit(self, change: Change) -> Commit:
        """An undo's values come from the journal, since a `Change` holds no hidden ones."""
        if not change.undoes:
            return Commit(self._session, self._guard, change)
        if self._reversal and self._reversal.change is change:
            return self._reversal
        return Reversal(self._session, self._guard, change.undoes)

    @contextmanager
    def _for_nothing(self) -> Iterator[Session]:
        """Undoes all that the block does: its writes, and on PostgreSQL its time limit and any failed statement."""
        self._session.flush()
        savepoint = self._session.connection().begin_nested()
        try:
            yield self._session
        finally:
            savepoint.rollback()

    def _matching(self, entity: Entity, which: Filter | None, fields: Iterable[str]) -> list[tuple[Record, int]]:
        connection = self._session.connection()
        with self._for_nothing(), time_limit(connection), number_limits():
            rows = scope_of(self._guard, connection, entity.name)
            cells = {name: rows.cell_at((), name) for name in fields}
            columns = [*(cell.stored for cell in cells.values()), rows.table.c.version]
            statement = rows.select(columns, rows.condition(which)).order_by(*rows.order(()))
            found = connection.execute(statement.limit(MAX_RECORDS + 1)).all()
        _check_size(len(found))
        if not found:
            if isinstance(which, Condition) and (which.path, which.op) == ("uuid", "eq"):
                raise missing(entity, which.value)
            raise NotFoundError(f"No {entity.noun(2)} match, so there is nothing to change.")
        return list(zip(decode(cells, found, self._guard.now), (row[-1] for row in found), strict=True))

    def _adjusted(self, field: Field, current: Any, how: Mapping[str, Any]) -> Any:
        """An empty number stays empty."""
        if list(how) not in (["add"], ["multiply"]):
            raise InvalidError(f'{field.name} takes a number, {{"add": 3}} or {{"multiply": 1.05}}.')
        [(verb, operand)] = how.items()
        amount = number(field, operand)
        if current is None:
            return None
        held = number(field, current)
        result = (EXACT.add if verb == "add" else EXACT.multiply)(held, amount)
        if field.type != "float":
            result = result.quantize(Decimal(1).scaleb(-field.scale), ROUND_HALF_UP, EXACT)
        elif verb == "multiply" and field.may_be_money and held.scaleb(2) == held.scaleb(2).to_integral_value():
            # Many schemas keep money in a float, and whole cents are to stay whole.
            result = result.quantize(Decimal("0.01"), ROUND_HALF_UP, EXACT)
        return coerce(field, float(result) if field.type == "float" else result, self._guard.now)


def _writable(entity: Entity, given: Mapping[str, Any]) -> tuple[dict[str, Any], tuple[str, ...]]:
    ignored = tuple(name for name in given if entity.field(name).read_only)
    return {name: value for name, value in given.items() if name not in ignored}, ignored


def _in_words(field: Field, how: Mapping[str, Any]) -> str:
    [(verb, operand)] = how.items()
    amount = number(field, operand)
    words = (
        f"{EXACT.subtract(amount, 1).scaleb(2, EXACT).normalize(EXACT):+,f}%"
        if verb == "multiply"
        else f"{amount.normalize(EXACT):+,f}"
    )
    return words.replace("-", "−")


def _check_size(count: int) -> None:
    if count > MAX_RECORDS:
        raise LimitError(f"One change may touch at most {MAX_RECORDS:,} records. Narrow it with a filter.")
