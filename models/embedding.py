"""What lets other apps hold the chat, and the users whom they vouch for."""

from datetime import datetime

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from models.base import Base


class AllowedOrigin(Base):
    __tablename__ = "allowed_origins"

    origin: Mapped[str] = mapped_column(primary_key=True)
    domain_id: Mapped[int] = mapped_column(ForeignKey("domains.id"), primary_key=True)


class EmbedSecret(Base):
    """The secret is derived from the salt and the server's own key, which the database does not hold."""

    __tablename__ = "embed_secrets"

    domain_id: Mapped[int] = mapped_column(ForeignKey("domains.id"), primary_key=True)
    salt: Mapped[str]
    created_at: Mapped[datetime]


class HostUser(Base):
    """A user whom an exchange created, under the host app's own id for them."""

    __tablename__ = "host_users"
    __table_args__ = (UniqueConstraint("domain_id", "subject"),)

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"), primary_key=True)
    domain_id: Mapped[int] = mapped_column(ForeignKey("domains.id"))
    subject: Mapped[str]


class SpentVoucher(Base):
    __tablename__ = "spent_vouchers"

    domain_id: Mapped[int] = mapped_column(ForeignKey("domains.id"), primary_key=True)
    jti: Mapped[str] = mapped_column(primary_key=True)
    spent_at: Mapped[datetime] = mapped_column(index=True)
