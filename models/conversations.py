"""Conversations, their messages, and the gates at which they wait."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index, true
from sqlalchemy.orm import Mapped, mapped_column

from models.base import Base


class Conversation(Base):
    __tablename__ = "conversations"
    __table_args__ = (
        Index(None, "user_id", "tenant_id", "updated_at"),
        Index(None, "is_kept", "updated_at"),
        Index(None, "agent_id", "user_id", "tenant_id", "updated_at", "id"),
    )

    id: Mapped[str] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    tenant_id: Mapped[int] = mapped_column(ForeignKey("tenants.id"))
    # Of the custom agent that it is with, whose row is never deleted.
    agent_id: Mapped[int | None]
    channel: Mapped[str]
    title: Mapped[str]
    # For searching, once the user has renamed it. Until then the title is part of the first message.
    folded_title: Mapped[str | None]
    turn_count: Mapped[int] = mapped_column(default=0)
    # False for one that is deleted some time after its last message.
    is_kept: Mapped[bool] = mapped_column(server_default=true())
    # A provider sees no turn up to this one.
    closed_at_turn: Mapped[int | None]
    client_metadata: Mapped[dict[str, Any] | None]
    # The running turn's claim. It lapses by itself if the worker dies.
    lease: Mapped[str | None]
    lease_expires_at: Mapped[datetime | None]
    stop_requested: Mapped[bool] = mapped_column(default=False)
    # What the user could read at the latest turn, and the last message written under wider access.
    reach: Mapped[dict[str, Any]]
    withheld_through: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[datetime]
    updated_at: Mapped[datetime]


class StoredMessage(Base):
    __tablename__ = "messages"
    __table_args__ = (Index(None, "conversation_id", "turn"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    conversation_id: Mapped[str] = mapped_column(ForeignKey("conversations.id", ondelete="CASCADE"))
    turn: Mapped[int]
    role: Mapped[str]
    body: Mapped[dict[str, Any]]
    # For searching, and only of the user's own messages.
    folded_text: Mapped[str | None]
    created_at: Mapped[datetime]


class StoredGate(Base):
    __tablename__ = "gates"

    id: Mapped[str] = mapped_column(primary_key=True)
    conversation_id: Mapped[str] = mapped_column(ForeignKey("conversations.id", ondelete="CASCADE"), index=True)
    # The message that the card follows in the transcript.
    message_id: Mapped[int]
    status: Mapped[str]
    call: Mapped[dict[str, Any]]
    change: Mapped[dict[str, Any]]
    prompt: Mapped[str]
    # How the paused turn was started and how far it got, so that any worker can resume it.
    turn_state: Mapped[dict[str, Any]]
    created_at: Mapped[datetime]
    expires_at: Mapped[datetime]
