"""Domains, their projects and tenants, and the people who sign in to them."""

from datetime import datetime
from typing import Any

from sqlalchemy import Connection, ForeignKey, UniqueConstraint, event, false, func, select
from sqlalchemy.orm import Mapped, mapped_column

from models.base import Base, new_uuid, utc_now


class Named:
    id: Mapped[int] = mapped_column(primary_key=True, sort_order=-1)
    uuid: Mapped[str] = mapped_column(unique=True, default=new_uuid, sort_order=-1)
    name: Mapped[str] = mapped_column(sort_order=-1)


class Domain(Named, Base):
    __tablename__ = "domains"
    __table_args__ = (UniqueConstraint("name"),)

    # Replaced whenever a schema or policy changes, which is how every worker learns of it. It is random,
    # not a counter, so that a change which was rolled back can never be mistaken for a later one.
    revision: Mapped[str] = mapped_column(default=new_uuid)


class Project(Named, Base):
    __tablename__ = "projects"
    __table_args__ = (UniqueConstraint("domain_id", "name"),)

    domain_id: Mapped[int] = mapped_column(ForeignKey("domains.id"))


class Tenant(Named, Base):
    __tablename__ = "tenants"
    __table_args__ = (UniqueConstraint("project_id", "name"),)

    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"))


class User(Base):
    __tablename__ = "users"
    __table_args__ = (UniqueConstraint("email", "domain_id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    uuid: Mapped[str] = mapped_column(unique=True, default=new_uuid)
    domain_id: Mapped[int] = mapped_column(ForeignKey("domains.id"))
    tenant_id: Mapped[int] = mapped_column(ForeignKey("tenants.id"))
    email: Mapped[str]
    full_name: Mapped[str]
    role: Mapped[str]
    password_hash: Mapped[str | None]
    timezone: Mapped[str]
    # Whether no one has chosen the time zone, so that it is that of the user's latest browser.
    follows_browser: Mapped[bool] = mapped_column(server_default=false())
    attributes: Mapped[dict[str, Any]]
    disabled: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[datetime] = mapped_column(default=utc_now)


class SignIn(Base):
    """One login. Every token names its sign-in, so deleting the row ends them all."""

    __tablename__ = "sign_ins"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_uuid)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"), index=True)
    tenant_id: Mapped[int] = mapped_column(ForeignKey("tenants.id", ondelete="CASCADE"))
    refresh_id: Mapped[str] = mapped_column(default=new_uuid)
    # The refresh token that was spent last, and when.
    spent_refresh_id: Mapped[str | None]
    refreshed_at: Mapped[datetime | None]
    # Set where a host app vouched for the user: its tokens cannot be refreshed after this.
    vouched_until: Mapped[datetime | None]
    expires_at: Mapped[datetime] = mapped_column(index=True)


class Invitation(Base):
    """A user's one live link for choosing a password. The link cannot be rebuilt from the digest."""

    __tablename__ = "invitations"

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"), primary_key=True)
    digest: Mapped[str] = mapped_column(unique=True)
    expires_at: Mapped[datetime]


class RetiredId(Base):
    """The highest id that a table had when rows were erased from it.

    Caches, and work that is under way, know a tenant or a user by its id, so one is never given out again.
    """

    __tablename__ = "retired_ids"

    table_name: Mapped[str] = mapped_column(primary_key=True)
    last_id: Mapped[int]


@event.listens_for(Tenant, "before_insert")
@event.listens_for(User, "before_insert")
def _pass_over_retired_ids(_mapper: object, connection: Connection, row: Tenant | User) -> None:
    """SQLite counts on from the highest id in use, where PostgreSQL has a sequence."""
    if connection.dialect.name == "sqlite" and row.id is None:
        retired = connection.scalar(select(RetiredId.last_id).filter_by(table_name=row.__tablename__))
        if retired is not None:
            row.id = select(func.max(func.coalesce(func.max(type(row).id), 0), retired) + 1).scalar_subquery()
