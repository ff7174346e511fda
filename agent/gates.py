"""Gates: a change that waits, as a row, for the user's answer."""

import secrets
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Literal, cast

import msgspec
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from agent.conversations import WITHHELD, own_conversation
from agent.custom.settings import Tier
from agent.messages import ToolCall
from models import jsontext
from models.conversations import StoredGate
from records.change import Change
from records.errors import DeniedError, NotFoundError, quoted
from records.view import View

LIFETIME = timedelta(minutes=5)

# `replaced`: approved, but the records had changed, so nothing was written and it was proposed afresh.
# `failed`: approved, but the change was no longer possible.
# `renewed`: it expired, and has been proposed again.
GateStatus = Literal["waiting", "approved", "rejected", "expired", "renewed", "replaced", "failed"]


@dataclass(frozen=True)
class TurnState:
    """What it takes to carry a turn on after a pause."""

    provider: str
    max_iterations: int
    gated: bool
    number: int = 0
    iterations: int = 0
    # In the user's own words, for the journal.
    request: str = ""
    # Where a custom agent answers: the message whose credits the turn adds to.
    meter: str = ""
    # And the tier that it is charged at, which holds even if the agent's is changed while a gate waits.
    tier: Tier = "Fast"


@dataclass(frozen=True)
class Gate:
    """The values in `change` are as JSON gives them back: a date is text."""

    id: str
    session_id: str
    status: GateStatus
    call: ToolCall
    change: Change
    prompt: str
    turn: TurnState
    message_id: int
    # When the change was worked out, which is what "now" and "today" in its arguments mean.
    planned_at: datetime
    expires_at: datetime


def open_gate(
    session: Session,
    session_id: str,
    *,
    call: ToolCall,
    change: Change,
    prompt: str,
    turn: TurnState,
    message_id: int,
    now: datetime,
) -> Gate:
    row = StoredGate(
        id=f"gate_{secrets.token_hex(12)}",
        conversation_id=session_id,
        message_id=message_id,
        status="waiting",
        call=jsontext.plain(call),
        change=jsontext.plain(change),
        prompt=prompt,
        turn_state=jsontext.plain(turn),
        created_at=now,
        expires_at=now.astimezone(UTC) + LIFETIME,
    )
    session.add(row)
    return _gate(row, now)


def find_gate(session: Session, session_id: str, gate_id: str, now: datetime) -> Gate:
    row = session.scalar(select(StoredGate).filter_by(id=gate_id, conversation_id=session_id))
    if row is None:
        raise NotFoundError(f"This session has no gate {quoted(gate_id)}.")
    return _gate(row, now)


def own_gate(session: Session, view: View, session_id: str, gate_id: str) -> Gate:
    """For showing what it holds, which is withheld once the user's access has narrowed."""
    conversation = own_conversation(session, view.principal, session_id)
    gate = find_gate(session, session_id, gate_id, view.now)
    if gate.message_id <= conversation.withheld_through or not view.covers(conversation.reach):
        raise DeniedError(WITHHELD)
    return gate


def gates_since(session: Session, session_id: str, message_id: int, now: datetime) -> list[Gate]:
    statement = select(StoredGate).filter_by(conversation_id=session_id).where(StoredGate.message_id >= message_id)
    rows = session.scalars(statement.order_by(StoredGate.created_at, StoredGate.status == "waiting"))
    return [_gate(row, now) for row in rows]


def settle(session: Session, gate: Gate, status: GateStatus, applied: Change | None = None) -> Gate:
    """`applied` is what was written, which after edits is not what was proposed."""
    values = {"status": status} | ({"change": jsontext.plain(applied)} if applied else {})
    session.connection().execute(update(StoredGate).filter_by(id=gate.id).values(values))
    return replace(gate, status=status, change=as_stored(applied) if applied else gate.change)


def expire_waiting(session: Session, session_id: str) -> None:
    waiting = update(StoredGate).filter_by(conversation_id=session_id, status="waiting")
    session.connection().execute(waiting.values(status="expired"))


def as_stored(change: Change) -> Change:
    return msgspec.convert(jsontext.plain(change), Change)


def _gate(row: StoredGate, now: datetime) -> Gate:
    lapsed = row.status == "waiting" and now >= row.expires_at
    return Gate(
        id=row.id,
        session_id=row.conversation_id,
        status="expired" if lapsed else cast(GateStatus, row.status),
        call=msgspec.convert(row.call, ToolCall),
        change=msgspec.convert(row.change, Change),
        prompt=row.prompt,
        turn=msgspec.convert(row.turn_state, TurnState),
        message_id=row.message_id,
        planned_at=row.created_at,
        expires_at=row.expires_at,
    )
