"""Domains, projects and tenants come into being when they are first mentioned."""

from dataclasses import dataclass
from typing import TypeVar

from sqlalchemy import select
from sqlalchemy.orm import Session

from models.tenancy import Domain, Project, Tenant
from records.errors import InvalidError, quoted

DEFAULT_DOMAIN = "default"
DEFAULT_PROJECT = "default-project"
DEFAULT_TENANT = "default-tenant"

_Row = TypeVar("_Row", Domain, Project, Tenant)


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
    row = session.scalar(select(model).filter_by(name=name, **parent))
    if row is None:
        row = model(name=name, **parent)
        session.add(row)
        session.flush()
    return row
