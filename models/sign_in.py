"""Failed attempts at a password, and who each user is to a single sign-on provider."""

from datetime import datetime

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from models.base import Base


class FailedAttempt(Base):
    __tablename__ = "failed_attempts"

    id: Mapped[int] = mapped_column(primary_key=True)
    # A digest of the email that was typed, which may be nobody's, or a password in the wrong box.
    account: Mapped[str] = mapped_column(index=True)
    source: Mapped[str]
    failed_at: Mapped[datetime] = mapped_column(index=True)


class KnownSource(Base):
    """An address or a browser from which the account has signed in."""

    __tablename__ = "known_sources"

    account: Mapped[str] = mapped_column(primary_key=True)
    source: Mapped[str] = mapped_column(primary_key=True)
    expires_at: Mapped[datetime] = mapped_column(index=True)


class ProviderAccount(Base):
    __tablename__ = "provider_accounts"
    __table_args__ = (UniqueConstraint("user_id", "issuer"),)

    domain_id: Mapped[int] = mapped_column(ForeignKey("domains.id"), primary_key=True)
    issuer: Mapped[str] = mapped_column(primary_key=True)
    subject: Mapped[str] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"))
