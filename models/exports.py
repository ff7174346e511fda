"""Files that a turn made, kept for their owner to fetch."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from models.base import Base, Part, new_uuid


class Export(Base):
    __tablename__ = "exports"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_uuid)
    conversation_id: Mapped[str] = mapped_column(ForeignKey("conversations.id", ondelete="CASCADE"), index=True)
    filename: Mapped[str]
    mime_type: Mapped[str]
    size: Mapped[int]
    # What its owner could read when it was made.
    reach: Mapped[dict[str, Any]]
    created_at: Mapped[datetime] = mapped_column(index=True)


class ExportPart(Part, Base):
    __tablename__ = "export_parts"

    export_id: Mapped[str] = mapped_column(ForeignKey("exports.id", ondelete="CASCADE"), primary_key=True)
