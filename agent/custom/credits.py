"""What each message to an agent costs. A credit is 10,000 input or 5,000 output tokens, weighted by the tier."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import func, insert, select, update
from sqlalchemy.orm import Session

from agent.custom.settings import CustomAgent
from models.agents import MeteredMessage

# Twice the weight, so that the sum is of whole numbers.
_HALVES = {"Fast": 1, "Smart": 2, "Expert": 4, "Premium": 8}


@dataclass(frozen=True)
class Metered:
    id: str
    tier: str
    credits: int
    created_at: datetime


def credits_for(tier: str, input_tokens: int, output_tokens: int) -> int:
    return -(-(input_tokens + 2 * output_tokens) * _HALVES[tier] // 20_000)


def open_meter(
    session: Session, agent: CustomAgent, user_id: int, session_id: str, turn: int, now: datetime
) -> Metered:
    metered = Metered(f"msg_{secrets.token_hex(10)}", agent.settings.model, 0, now)
    place = {"agent_id": agent.key, "user_id": user_id, "conversation_id": session_id, "turn": turn}
    row = {"id": metered.id, "tier": metered.tier, "created_at": now, **place}
    session.connection().execute(insert(MeteredMessage), row)
    return metered


def add_tokens(session: Session, message_id: str, input_tokens: int, output_tokens: int) -> None:
    """A message is rounded up once, however many rounds and gates it takes."""
    own, connection = update(MeteredMessage).filter_by(id=message_id), session.connection()
    read, written = MeteredMessage.input_tokens, MeteredMessage.output_tokens
    added = own.values(input_tokens=read + input_tokens, output_tokens=written + output_tokens)
    totals = connection.execute(added.returning(MeteredMessage.tier, read, written)).one()
    connection.execute(own.values(credits=credits_for(*totals)))


def by_turn(session: Session, session_id: str) -> dict[int, Metered]:
    columns = MeteredMessage.__table__.columns
    rows = session.execute(select(MeteredMessage.__table__).where(columns.conversation_id == session_id))
    return {row.turn: Metered(row.id, row.tier, row.credits, row.created_at) for row in rows}


def totals(session: Session, session_ids: Collection[str]) -> dict[str | None, int]:
    each = MeteredMessage.conversation_id
    rows = session.execute(select(each, func.sum(MeteredMessage.credits)).where(each.in_(session_ids)).group_by(each))
    return {row[0]: int(row[1]) for row in rows}


def detach(session: Session, session_id: str) -> None:
    """For a conversation that is emptied or deleted: its usage stays, and its id may be used again."""
    own = update(MeteredMessage).filter_by(conversation_id=session_id)
    session.connection().execute(own.values(conversation_id=None))
