"""A domain's users, as its administrator finds and changes them."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ColumnElement, case, delete, select
from sqlalchemy.orm import Session

from accounts.tenants import find_tenant
from accounts.users import CONSOLE, set_access, set_profile, shut_out
from models.embedding import HostUser
from models.sign_in import ProviderAccount
from models.tenancy import Invitation, SignIn, Tenant, User
from records.errors import ConflictError, DeniedError, NotFoundError
from records.names import fold
from records.principal import DOMAIN_ADMIN, Principal

State = Literal["active", "invited", "disabled"]

# No way to sign in yet: not by a password, a host app or single sign-on.
_IS_INVITED = (
    User.password_hash.is_(None)
    & User.id.not_in(select(HostUser.user_id))
    & User.id.not_in(select(ProviderAccount.user_id))
)


class OutdatedError(ConflictError):
    """The user was changed after the form was drawn."""


@dataclass(frozen=True)
class Details:
    """All that an administrator may change. An email is not among it: records name their owners by email."""

    full_name: str
    role: str
    tenant_uuid: str
    # Empty where it follows their browser.
    timezone: str
    attributes: Mapping[str, Any]

    @property
    def version(self) -> str:
        return hashlib.sha256(repr(self).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Member:
    id: int
    uuid: str
    email: str
    tenant_name: str
    link_expires_at: datetime | None
    state: State
    details: Details


def members_of(session: Session, domain_id: int) -> list[Member]:
    """By name."""
    return sorted(_members(session, domain_id), key=lambda member: (fold(member.details.full_name), member.email))


def find_member(session: Session, domain_id: int, uuid: str) -> Member:
    if "\0" in uuid or not (found := _members(session, domain_id, User.uuid == uuid)):
        raise NotFoundError("There is no such user.")
    return found[0]


def roles_held(session: Session, domain_id: int) -> list[str]:
    return list(session.scalars(select(User.role).filter_by(domain_id=domain_id).distinct()))


def change_member(session: Session, admin: Principal, uuid: str, details: Details, seen_version: str) -> None:
    """A form that was opened before someone else's change must not undo it: that could hand access back."""
    user = _take(session, admin, uuid, ends_administering=details.role != DOMAIN_ADMIN)
    if find_member(session, admin.domain.id, uuid).details.version != seen_version:
        raise OutdatedError(
            "This user was changed after you opened the page, so nothing was saved. "
            "Open their page again to see the change, or save again to replace it."
        )
    tenant = find_tenant(session, admin.domain.id, details.tenant_uuid)
    set_profile(user, details.full_name, details.timezone)
    set_access(user, details.role, details.attributes)
    sign_ins = delete(SignIn).filter_by(user_id=user.id)
    if tenant.id != user.tenant_id:
        user.tenant_id = tenant.id
        session.execute(sign_ins)
    elif user.role != DOMAIN_ADMIN:
        # Those of a former administrator would otherwise come back to life with the role.
        session.execute(sign_ins.where(SignIn.tenant_id != tenant.id))


def set_disabled(session: Session, admin: Principal, uuid: str, *, disabled: bool) -> None:
    user = _take(session, admin, uuid, ends_administering=disabled)
    # On enabling too, in case a sign-in was under way as they were disabled.
    if user.disabled != disabled:
        user.disabled = disabled
        shut_out(session, user)


def _take(session: Session, admin: Principal, uuid: str, *, ends_administering: bool) -> User:
    """Locks the user together with every administrator, so that two who remove each other take turns."""
    wanted = find_member(session, admin.domain.id, uuid).id
    administers = (User.role == DOMAIN_ADMIN) & ~User.disabled & (User.email != CONSOLE)
    statement = select(User).where(User.domain_id == admin.domain.id, administers | (User.id == wanted))
    locked = {user.id: user for user in session.scalars(statement.order_by(User.id).with_for_update(key_share=True))}
    admins = {user.id: user for user in locked.values() if user.role == DOMAIN_ADMIN and not user.disabled}
    if admin.user_id not in admins:
        raise DeniedError("You are no longer an administrator.")
    # One who is only invited may never come.
    active = {*session.scalars(select(User.id).where(User.id.in_(admins), ~_IS_INVITED)), admin.user_id}
    if ends_administering and active == {wanted}:
        raise ConflictError(
            f"{locked[wanted].email} is the only active administrator, and has to stay one. "
            "First make someone else an administrator; if they are invited, wait until they have joined."
        )
    return locked[wanted]


def _members(session: Session, domain_id: int, *conditions: ColumnElement[bool]) -> list[Member]:
    statement = (
        select(
            *(User.id, User.uuid, User.email, Tenant.name, Invitation.expires_at),
            *(User.disabled, _IS_INVITED),
            *(User.full_name, User.role, Tenant.uuid),
            *(case((User.follows_browser, ""), else_=User.timezone), User.attributes),
        )
        .join_from(User, Tenant)
        .outerjoin(Invitation)
        .where(User.domain_id == domain_id, User.email != CONSOLE, *conditions)
    )
    members = []
    details: list[Any]
    for user_id, uuid, email, tenant, expires_at, disabled, invited, *details in session.execute(statement):
        state: State = "disabled" if disabled else "invited" if invited else "active"
        members.append(Member(user_id, uuid, email, tenant, expires_at, state, Details(*details)))
    return members
