"""Files that wait in the browser's import page, and what people chose for earlier ones."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from models.base import Base, Part, new_uuid


class Upload(Base):
    __tablename__ = "uploads"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_uuid)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"))
    tenant_id: Mapped[int] = mapped_column(ForeignKey("tenants.id", ondelete="CASCADE"))
    status: Mapped[str]
    # The claim of the thread that works on it. A new preview takes it over.
    run: Mapped[str]
    # The files' names, the choices, the progress and the latest result.
    state: Mapped[dict[str, Any]]
    updated_at: Mapped[datetime]


class UploadPart(Part, Base):
    __tablename__ = "upload_parts"

    upload_id: Mapped[str] = mapped_column(ForeignKey("uploads.id", ondelete="CASCADE"), primary_key=True)
    file: Mapped[int] = mapped_column(primary_key=True)


class RememberedChoice(Base):
    __tablename__ = "import_choices"
    __table_args__ = (UniqueConstraint("domain_id", "title"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    domain_id: Mapped[int] = mapped_column(ForeignKey("domains.id"))
    # Of the sheet, in snake case.
    title: Mapped[str]
    document: Mapped[dict[str, Any]]
    updated_at: Mapped[datetime]
