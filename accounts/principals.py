"""Reads a `Principal` from the database. Nothing is cached, so a change takes effect on the next request."""

from collections.abc import Mapping, Sequence
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, Executable, bindparam, or_, select
from sqlalchemy.orm import Session

from accounts.tenancy import Address, ensure_tenant
from accounts.users import CONSOLE, console_user, user_named
from models.tenancy import Domain, Project, SignIn, Tenant, User
from records.errors import DeniedError, RefusedError, listed
from records.principal import DOMAIN_ADMIN, Place, Principal


class AuthenticationError(RefusedError):
    """The caller has to sign in, or sign in again."""


# Every pairing of an enabled user with a tenant that they may be in.
_PRINCIPALS = (
    select(
        *(User.id, User.uuid, User.email, User.full_name, User.role, User.attributes, User.timezone),
        *(column for place in (Domain, Project, Tenant) for column in (place.id, place.uuid, place.name)),
        Domain.revision,
    )
    .join(Domain, Domain.id == User.domain_id)
    .join(Project, Project.domain_id == Domain.id)
    .join(Tenant, Tenant.project_id == Project.id)
    .where(~User.disabled, or_(User.tenant_id == Tenant.id, User.role == DOMAIN_ADMIN))
)
_BY_IDS = _PRINCIPALS.where(User.id == bindparam("user"), Tenant.id == bindparam("tenant"))
_BY_SIGN_IN = _PRINCIPALS.join(SignIn, (SignIn.user_id == User.id) & (SignIn.tenant_id == Tenant.id)).where(
    SignIn.id == bindparam("sign_in"),
    # A host app's word never stands for an administrator, even one who was promoted afterwards.
    SignIn.vouched_until.is_(None) | (User.role != DOMAIN_ADMIN),
)


def principal_for(source: Session | Connection, user_id: int, tenant_id: int) -> Principal:
    return _load(source, _BY_IDS, {"user": user_id, "tenant": tenant_id})


def principal_of_sign_in(source: Session | Connection, sign_in: str) -> Principal:
    return _load(source, _BY_SIGN_IN, {"sign_in": sign_in})


def console_principal(session: Session, address: Address) -> Principal:
    """Whoever runs the `steward` command, as an administrator. Creates the address if it is new."""
    domain, tenant = ensure_tenant(session, address)
    return principal_for(session, console_user(session, domain.id, tenant.id).id, tenant.id)


def principal_named(session: Session, domain: str, email: str | None, tenant: str | None = None) -> Principal:
    """That user, or else the domain's first administrator; in `tenant`, or else in their own."""
    if email is not None:
        return principal_in(session, user_named(session, domain, email), None, tenant)
    users = select(User).join(Domain).where(Domain.name == domain, User.email != CONSOLE).order_by(User.id)
    user = session.scalar(users.where(User.role == DOMAIN_ADMIN, ~User.disabled))
    if user is None:
        return console_principal(session, Address(domain, tenant) if tenant else Address(domain))
    return principal_in(session, user, None, tenant)


def principal_in(session: Session, user: User, project: str | None, tenant: str | None) -> Principal:
    """`project` and `tenant` are names or uuids, and default to the user's own."""
    home = principal_for(session, user.id, user.tenant_id)
    if project is None and tenant is None:
        return home
    choices = _PRINCIPALS.where(User.id == user.id)
    found = [_principal(row) for row in session.connection().execute(choices)]
    for each in found:
        in_project = (project or home.project.uuid) in (each.project.name, each.project.uuid)
        if in_project and (tenant or home.tenant.name) in (each.tenant.name, each.tenant.uuid):
            return each
    places = listed(f"{each.project.name}/{each.tenant.name}" for each in found[:20])
    raise DeniedError(f"{user.email} cannot sign in to that project and tenant. Open to them: {places}.")


def _load(source: Session | Connection, statement: Executable, parameters: Mapping[str, Any]) -> Principal:
    connection = source.connection() if isinstance(source, Session) else source
    row = connection.execute(statement, parameters).first()
    if row is None:
        raise AuthenticationError("This account is disabled or signed out. Sign in again.")
    return _principal(row)


def _principal(row: Sequence[Any]) -> Principal:
    user_id, user_uuid, email, full_name, role, attributes, timezone = row[:7]
    domain, project, tenant = Place(*row[7:10]), Place(*row[10:13]), Place(*row[13:16])
    return Principal(
        user_id, user_uuid, email, full_name, role, attributes, ZoneInfo(timezone), domain, project, tenant, row[16]
    )
