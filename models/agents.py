"""Custom agents, and what each message to one has cost."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from models.base import Base


class StoredAgent(Base):
    """A deleted one stays, since conversations and usage name it."""

    __tablename__ = "agents"
    __table_args__ = (Index(None, "domain_id", "id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    public_id: Mapped[str] = mapped_column(unique=True)
    domain_id: Mapped[int] = mapped_column(ForeignKey("domains.id"))
    # That of its settings, or else "trial" or "deleted".
    status: Mapped[str]
    settings: Mapped[dict[str, Any]]
    # The entities and fields that the names in its data scope meant when it was saved.
    meanings: Mapped[dict[str, Any]]
    # Folded, for filtering.
    category: Mapped[str]
    search_text: Mapped[str]
    creator_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    created_at: Mapped[datetime]
    updated_at: Mapped[datetime]


class MeteredMessage(Base):
    __tablename__ = "metered_messages"
    __table_args__ = (Index(None, "agent_id", "created_at"), Index(None, "conversation_id", "turn"))

    id: Mapped[str] = mapped_column(primary_key=True)
    agent_id: Mapped[int] = mapped_column(ForeignKey("agents.id"))
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    # No foreign key: usage outlives conversations.
    conversation_id: Mapped[str | None]
    turn: Mapped[int]
    tier: Mapped[str]
    input_tokens: Mapped[int] = mapped_column(default=0)
    output_tokens: Mapped[int] = mapped_column(default=0)
    credits: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[datetime]
