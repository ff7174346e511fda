"""A domain's tenants, as its administrator manages them."""

from dataclasses import dataclass

from sqlalchemy import Select, func, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from accounts.tenancy import DEFAULT_TENANT, checked_name
from accounts.users import CONSOLE
from models.tenancy import Domain, Project, Tenant, User
from records.errors import ConflictError, NotFoundError, quoted
from records.names import fold
from records.principal import Place, Principal


@dataclass(frozen=True)
class Headcount:
    tenant: Place
    users: int

    @property
    def can_be_renamed(self) -> bool:
        return self.tenant.name != DEFAULT_TENANT


def tenants_of(session: Session, domain_id: int, limit: int | None = None) -> list[Place]:
    """By name. With a limit, the oldest."""
    columns = _tenants(domain_id).with_only_columns(Tenant.id, Tenant.uuid, Tenant.name)
    rows = session.execute(columns.order_by(Tenant.id).limit(limit))
    return sorted((Place(*row) for row in rows), key=lambda tenant: fold(tenant.name))


def headcounts(session: Session, domain_id: int) -> list[Headcount]:
    people = select(User.tenant_id, func.count()).where(User.domain_id == domain_id, User.email != CONSOLE)
    counts = dict(session.execute(people.group_by(User.tenant_id)).all())
    return [Headcount(tenant, counts.get(tenant.id, 0)) for tenant in tenants_of(session, domain_id)]


def find_tenant(session: Session, domain_id: int, uuid: str) -> Tenant:
    if "\0" in uuid or (tenant := session.scalar(_tenants(domain_id).where(Tenant.uuid == uuid))) is None:
        raise NotFoundError("There is no such tenant.")
    return tenant


def tenant_named(session: Session, domain: str, name: str) -> tuple[int, str]:
    """Its domain's id, and its own uuid."""
    tenants = select(Domain.id, Tenant.uuid).select_from(Tenant).join(Project).join(Domain)
    named = tenants.where(Domain.name == checked_name("domain", domain), Tenant.name == checked_name("tenant", name))
    if (found := session.execute(named).first()) is None:
        raise NotFoundError(f"The domain {domain} has no tenant {quoted(name)}.")
    return found.id, found.uuid


def add_tenant(session: Session, admin: Principal, name: str) -> Tenant:
    tenant = Tenant(project_id=admin.project.id)
    _store(session, admin, tenant, name)
    return tenant


def rename_tenant(session: Session, admin: Principal, uuid: str, name: str) -> None:
    tenant = find_tenant(session, admin.domain.id, uuid)
    if tenant.name == DEFAULT_TENANT:
        raise ConflictError(f"{DEFAULT_TENANT} keeps its name, because commands use it when they are given no tenant.")
    _store(session, admin, tenant, name)


def _store(session: Session, admin: Principal, tenant: Tenant, name: str) -> None:
    """Two names that differ only in case would be taken for one another."""
    checked_name("tenant", name)
    taken = ConflictError(f"There is already a tenant called {quoted(name)}.")
    if any(fold(other.name) == fold(name) and other.id != tenant.id for other in tenants_of(session, admin.domain.id)):
        raise taken
    try:
        with session.begin_nested():
            tenant.name = name
            session.add(tenant)
    except IntegrityError as error:
        raise taken from error


def _tenants(domain_id: int) -> Select[Tenant]:
    return select(Tenant).join(Project).where(Project.domain_id == domain_id)
