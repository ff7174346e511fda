"""Users who belong to a host app: made on first sight, and kept as the host describes them."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from accounts.tenancy import Address, ensure_tenant
from accounts.users import NewUser, add_user_to, chosen_zone, locked_user, normal_email, set_access, set_profile
from accounts.vouchers import Claims
from models.embedding import HostUser
from models.tenancy import Domain, SignIn, User
from records.errors import ConflictError, DeniedError
from records.principal import DOMAIN_ADMIN


def host_user(session: Session, domain: Domain, claims: Claims) -> User:
    """Found by `sub` alone. A user keeps their first email, since records name their owners by it."""
    if claims.role == DOMAIN_ADMIN:
        raise DeniedError(f"An exchange never gives the role {DOMAIN_ADMIN}.")
    user_id = session.scalar(select(HostUser.user_id).filter_by(domain_id=domain.id, subject=claims.sub))
    email = normal_email(claims.email)
    if session.scalar(select(User.id).filter_by(domain_id=domain.id, email=email)) not in (None, user_id):
        raise ConflictError(
            f"{email} belongs to another user: one who was added in Steward, or who came with another sub. "
            "An email never passes to someone else."
        )
    _, tenant = ensure_tenant(session, Address(domain.name, claims.tenant))
    if user_id is None:
        new = NewUser(email, claims.role, None, claims.name or "", claims.timezone or "", claims.attributes or {})
        user = add_user_to(session, domain, tenant.id, new)
        session.add(HostUser(user_id=user.id, domain_id=domain.id, subject=claims.sub))
    else:
        user = locked_user(session, user_id)
        _keep_current(session, user, tenant.id, claims)
    session.flush()
    return user


def _keep_current(session: Session, user: User, tenant_id: int, claims: Claims) -> None:
    if user.role == DOMAIN_ADMIN:
        raise DeniedError(f"{user.email} is now an administrator, and signs in to Steward itself.")
    if user.disabled:
        raise DeniedError(f"{user.email} has been disabled in Steward.")
    set_profile(user, claims.name or user.full_name, claims.timezone or chosen_zone(user))
    set_access(user, claims.role, claims.attributes or {})
    if user.tenant_id != tenant_id:
        user.tenant_id = tenant_id
        # They would otherwise come back to life if the user returned.
        session.execute(delete(SignIn).filter_by(user_id=user.id))
