"""Monthly allowances of messages, and the counts that they are held against."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from models.base import Base

# A subject is one of these, or a user's uuid.
WHOLE_DOMAIN = "domain"
EACH_USER = "each_user"


class Quota(Base):
    __tablename__ = "quotas"

    domain_id: Mapped[int] = mapped_column(ForeignKey("domains.id"), primary_key=True)
    subject: Mapped[str] = mapped_column(primary_key=True)
    messages: Mapped[int]


class MessageCount(Base):
    __tablename__ = "message_counts"

    domain_id: Mapped[int] = mapped_column(ForeignKey("domains.id"), primary_key=True)
    # In UTC, as 2026-07.
    month: Mapped[str] = mapped_column(primary_key=True)
    subject: Mapped[str] = mapped_column(primary_key=True)
    used: Mapped[int]
