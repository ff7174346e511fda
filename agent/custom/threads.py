"""A user's conversations with one agent, paged by a cursor."""

from datetime import datetime

from sqlalchemy import func, literal, select, tuple_
from sqlalchemy.orm import Session

from agent.conversations import MESSAGE_COUNT, own_conversation
from agent.custom.settings import CustomAgent
from models.base import Instant
from models.conversations import Conversation
from records.errors import NotFoundError, quoted
from records.principal import Principal


def thread(session: Session, principal: Principal, agent: CustomAgent, session_id: str) -> Conversation:
    conversation = own_conversation(session, principal, session_id)
    if conversation.agent_id != agent.key:
        raise NotFoundError(f"This agent has no conversation {quoted(session_id)}.")
    return conversation


def threads(
    session: Session, principal: Principal, agent: CustomAgent, limit: int, after: tuple[datetime, str] | None
) -> tuple[list[tuple[Conversation, int]], int]:
    """The latest first, each with its count of messages; and how many there are in all."""
    own = select(Conversation).filter_by(agent_id=agent.key, user_id=principal.user_id, tenant_id=principal.tenant.id)
    page = own.add_columns(MESSAGE_COUNT).order_by(Conversation.updated_at.desc(), Conversation.id.desc())
    if after:
        page = page.where(
            tuple_(Conversation.updated_at, Conversation.id) < tuple_(literal(after[0], Instant), literal(after[1]))
        )
    found = [(row[0], row[1]) for row in session.execute(page.limit(limit))]
    return found, session.execute(own.with_only_columns(func.count(), maintain_column_froms=True)).scalar_one()
