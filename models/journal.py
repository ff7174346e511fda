"""The journal: every committed write, with what each record held before and after."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from models.base import Base, new_uuid


class JournalEntry(Base):
    __tablename__ = "journal"
    __table_args__ = (
        Index(None, "tenant_id", "id"),
        Index(None, "schema_id", "tenant_id", "operation"),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    uuid: Mapped[str] = mapped_column(unique=True, default=new_uuid)
    tenant_id: Mapped[int] = mapped_column(ForeignKey("tenants.id"))
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    schema_id: Mapped[int] = mapped_column(ForeignKey("schemas.id"))
    operation: Mapped[str]
    record_count: Mapped[int]
    channel: Mapped[str]
    request: Mapped[str]
    # No foreign key: the journal outlives conversations.
    conversation_id: Mapped[str | None] = mapped_column(index=True)
    # The uuid of the entry that this one reversed.
    undoes: Mapped[str | None] = mapped_column(index=True, unique=True)
    # For an update or an import, "set": the fields that it set. For an import also the counts "added", "changed" and
    # "removed", how many records were "kept", the "uuid_prefix" of those that it added, and how many of these were
    # "named" by their file instead, and kept.
    details: Mapped[dict[str, Any] | None]
    created_at: Mapped[datetime]


class JournalRecord(Base):
    """A created or deleted record is kept whole, hidden fields included; an update keeps what it changed.

    An import has none for the records that it added, unless they brought their own uuids.
    """

    __tablename__ = "journal_records"

    entry_id: Mapped[int] = mapped_column(ForeignKey("journal.id", ondelete="CASCADE"), primary_key=True)
    record_uuid: Mapped[str] = mapped_column(primary_key=True, index=True)
    # The version that the write left, or that a delete removed.
    version: Mapped[int]
    # A deleted record's place in the order of creation.
    position: Mapped[int | None]
    before: Mapped[dict[str, Any] | None]
    after: Mapped[dict[str, Any] | None]
