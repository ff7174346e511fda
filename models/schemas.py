"""The schema store: each domain's entities, and what each role may do with them."""

from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from models.base import Base


class StoredSchema(Base):
    __tablename__ = "schemas"
    __table_args__ = (UniqueConstraint("domain_id", "namespace", "type"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    domain_id: Mapped[int] = mapped_column(ForeignKey("domains.id"))
    namespace: Mapped[str]
    type: Mapped[str]
    document: Mapped[dict[str, Any]]
    # Where the records are: the table, and the column that holds each field.
    layout: Mapped[dict[str, Any]]


class StoredPolicy(Base):
    """One role's access within one namespace."""

    __tablename__ = "policies"
    __table_args__ = (UniqueConstraint("domain_id", "role", "namespace"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    domain_id: Mapped[int] = mapped_column(ForeignKey("domains.id"))
    role: Mapped[str]
    namespace: Mapped[str]
    document: Mapped[dict[str, Any]]
