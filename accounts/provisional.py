"""A domain or tenant that is named for the first time by work that may come to nothing."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import delete, select
from sqlalchemy.exc import IntegrityError

from accounts.tenancy import Address, ensure_tenant
from accounts.users import CONSOLE
from models.database import Database
from models.tenancy import Domain, Project, Tenant, User


@contextmanager
def provisional(database: Database, address: Address) -> Iterator[Tenant]:
    """What was created for the block goes again after it, unless anything has come to refer to it, as a write does."""
    named = select(Domain.id, Project.id, Tenant.id).select_from(Domain).where(Domain.name == address.domain)
    named = named.outerjoin(Project, (Project.domain_id == Domain.id) & (Project.name == address.project))
    named = named.outerjoin(Tenant, (Tenant.project_id == Project.id) & (Tenant.name == address.tenant))
    with database.write() as session:
        had_domain, had_project, had_tenant = session.execute(named).first() or (None, None, None)
        domain, tenant = ensure_tenant(session, address)
    try:
        yield tenant
    finally:
        if not had_tenant:
            with suppress(IntegrityError), database.write() as session:
                session.execute(delete(User).filter_by(tenant_id=tenant.id, email=CONSOLE))
                session.execute(delete(Tenant).filter_by(id=tenant.id))
                if not had_project:
                    session.execute(delete(Project).filter_by(id=tenant.project_id))
                if not had_domain:
                    session.execute(delete(Domain).filter_by(id=domain.id))
