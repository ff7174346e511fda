"""Answers that users have pinned to their dashboards."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from models.base import Base, new_uuid


class StoredPin(Base):
    """It holds a question and never an answer."""

    __tablename__ = "pins"
    __table_args__ = (Index(None, "user_id", "tenant_id"),)

    id: Mapped[str] = mapped_column(primary_key=True, default=new_uuid)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"))
    tenant_id: Mapped[int] = mapped_column(ForeignKey("tenants.id", ondelete="CASCADE"))
    position: Mapped[int]
    query: Mapped[dict[str, Any]]
    kind: Mapped[str]
    # Its latest chart.
    drawing: Mapped[dict[str, Any] | None]
    # The entities and fields of the custom agent that answered, if one did.
    scope: Mapped[dict[str, Any] | None]
    title: Mapped[str]
    # Whether the user typed the title.
    is_renamed: Mapped[bool] = mapped_column(default=False)
    # The last one to be unpinned is kept, so that it can be put back.
    unpinned_at: Mapped[datetime | None]
