"""Adding to the journal, and reading what has become of its changes."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Session

from models import jsontext
from models.journal import JournalEntry, JournalRecord
from records.change import INVERSE, Origin
from records.errors import InvalidError
from records.rows import Guard
from records.schema import Entity
from records.storage import Storage


@dataclass(frozen=True)
class Standing:
    """`chain` is a change's id, then that of its undo, of the undo of that, and so on."""

    chain: tuple[str, ...]
    # Whether the last of them is the reader's own, and today's policy allows its inverse.
    may_reverse: bool
    # Whether the change itself took one back, so that to reverse it is to redo that.
    is_undo: bool

    @property
    def is_undone(self) -> bool:
        return len(self.chain) % 2 == 0


def journal_entry(
    session: Session,
    guard: Guard,
    storage: Storage,
    operation: str,
    record_count: int,
    origin: Origin,
    *,
    undoes: str | None = None,
    details: dict[str, Any] | None = None,
) -> JournalEntry:
    entry = JournalEntry(
        tenant_id=guard.principal.tenant.id,
        user_id=guard.principal.user_id,
        schema_id=storage.schema_id,
        operation=operation,
        record_count=record_count,
        channel="agent" if origin.agent else origin.channel,
        request=origin.request,
        conversation_id=origin.conversation_id,
        undoes=undoes,
        details={**(details or {}), "agent": origin.agent} if origin.agent else details,
        created_at=guard.now,
    )
    session.add(entry)
    session.flush()
    return entry


def retire_field(session: Session, schema_id: int, name: str) -> None:
    """For a field that is being added. What a former one of that name held must not pass for this one's."""
    key, sides = jsontext.dumps(name), (JournalRecord.before, JournalRecord.after)
    mentions = sa.or_(*(sa.cast(side, sa.Text).contains(f"{key}:", autoescape=True) for side in sides))
    entries = sa.select(JournalEntry.id).filter_by(schema_id=schema_id)
    for row in session.scalars(sa.select(JournalRecord).where(JournalRecord.entry_id.in_(entries), mentions)).all():
        # No field's name has a dot, which would make it a path.
        row.before, row.after = (
            values and {f"{each}.removed" if each == name else each: value for each, value in values.items()}
            for values in (row.before, row.after)
        )
    setting = sa.cast(JournalEntry.details, sa.Text).contains(key, autoescape=True)
    for entry in session.scalars(sa.select(JournalEntry).filter_by(schema_id=schema_id).where(setting)).all():
        if name in _fields_set(entry):
            renamed = [f"{each}.removed" if each == name else each for each in _fields_set(entry)]
            entry.details = {**(entry.details or {}), "set": renamed}


def chosen_fields(entry: JournalEntry, written: Iterable[str]) -> list[str]:
    """Of the fields that an update wrote to a record, all but Steward's own stamp."""
    return [name for name in written if name != "updated_at" or name in _fields_set(entry)]


def entity_of(guard: Guard, entry: JournalEntry) -> Entity | None:
    """None where the reader may not read it today, or it has been deleted."""
    entity = guard.shape.entities.get(guard.catalog.names.get(entry.schema_id, ""))
    return entity if entity and "read" in entity.operations else None


def may_set(entity: Entity, names: Iterable[str]) -> bool:
    return all(name in entity.fields and not entity.fields[name].read_only for name in names)


def standings(session: Session, guard: Guard, change_ids: Collection[str]) -> dict[str, Standing]:
    """For those of the ids that are changes in the reader's tenant."""
    entries = sa.select(JournalEntry).filter_by(tenant_id=guard.principal.tenant.id)
    chains = {entry.uuid: [entry] for entry in session.scalars(entries.where(JournalEntry.uuid.in_(change_ids)))}
    undone_by: dict[str | None, JournalEntry] = {}
    ends = list(chains)
    while ends:
        undos = session.scalars(entries.where(JournalEntry.undoes.in_(ends))).all()
        undone_by |= {entry.undoes: entry for entry in undos}
        ends = [entry.uuid for entry in undos]
    found = {}
    for change_id, chain in chains.items():
        while chain[-1].uuid in undone_by:
            chain.append(undone_by[chain[-1].uuid])
        is_undo = len(_reversed_by(session, chain[0])) % 2 == 1
        found[change_id] = Standing(tuple(entry.uuid for entry in chain), _may_reverse(guard, chain[-1]), is_undo)
    return found


def related_standings(session: Session, guard: Guard, change_id: str) -> dict[str, Standing]:
    """Of the change, those that it reversed and those that reversed it."""
    entry = session.scalars(sa.select(JournalEntry).filter_by(uuid=change_id)).one()
    chain = standings(session, guard, [change_id])[change_id].chain
    return standings(session, guard, [*_reversed_by(session, entry), *chain])


def latest_change(session: Session, guard: Guard, conversation_id: str) -> str:
    """The conversation's latest change that stands, so that each "undo" goes one further back."""
    own = sa.select(JournalEntry.uuid).filter_by(
        conversation_id=conversation_id,
        user_id=guard.principal.user_id,
        tenant_id=guard.principal.tenant.id,
        undoes=None,
    )
    batches = session.scalars(own.order_by(JournalEntry.id.desc())).partitions(50)
    reason = "This conversation has not changed anything"
    for batch in list(batches):
        reason = "Every change of this conversation has been undone already"
        found = standings(session, guard, batch)
        for change_id in batch:
            if not found[change_id].is_undone:
                return found[change_id].chain[-1]
    raise InvalidError(f"{reason}, so there is nothing to undo.")


def _reversed_by(session: Session, entry: JournalEntry) -> list[str]:
    """The change that the entry undid, the one that this undid, and so on."""
    earlier, change_id = [], entry.undoes
    while change_id:
        earlier.append(change_id)
        change_id = session.scalar(sa.select(JournalEntry.undoes).filter_by(uuid=change_id))
    return earlier


def _may_reverse(guard: Guard, entry: JournalEntry) -> bool:
    entity = entity_of(guard, entry)
    if entity is None or entry.user_id != guard.principal.user_id:
        return False
    return INVERSE.get(entry.operation) in entity.operations and may_set(entity, _fields_set(entry))


def _fields_set(entry: JournalEntry) -> list[str]:
    names: list[str] = (entry.details or {}).get("set", [])
    return names
