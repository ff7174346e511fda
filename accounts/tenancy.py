"""Domains, projects and tenants come into being when they are first mentioned."""

from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from sqlalchemy import select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from models.base import Base
from models.tenancy import Domain, Project, Tenant
from records.errors import InvalidError, quoted

DEFAULT_DOMAIN = "default"
DEFAULT_PROJECT = "default-project"
DEFAULT_TENANT = "default-tenant"

_Row = TypeVar("_Row", bound=Base)


@dataclass(frozen=True)
class Address:
    domain: str = DEFAULT_DOMAIN
    tenant: str = DEFAULT_TENANT
    project: str = DEFAULT_PROJECT


def ensure_tenant(session: Session, address: Address) -> tuple[Domain, Tenant]:
    domain = _ensure(session, Domain, address.domain)
    project = _ensure(session, Project, address.project, domain_id=domain.id)
    return domain, _ensure(session, Tenant, address.tenant, project_id=project.id)


def checked_name(kind: str, name: str) -> str:
    if not (0 < len(name) <= 200 and name.isprintable() and name == name.strip()):
        raise InvalidError(
            f"{quoted(name)} cannot name a {kind}: use 1 to 200 printable characters, with no space at either end."
        )
    return name


def _ensure(session: Session, model: type[_Row], name: str, **parent: int) -> _Row:
    checked_name(model.__name__.lower(), name)
    return found_or_added(session, model, {"name": name, **parent})


def found_or_added(session: Session, model: type[_Row], key: dict[str, object], **values: object) -> _Row:
    """`key` is unique, so where two transactions add the row at once, the later one finds the earlier's."""
    finding = select(model).filter_by(**key)
    if (row := session.scalar(finding)) is not None:
        return row
    with suppress(IntegrityError), session.begin_nested():
        session.add(model(**key, **values))
    return session.scalars(finding).one()
