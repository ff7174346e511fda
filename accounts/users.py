"""Adding users, and what makes their details valid."""

import re
from collections.abc import Mapping
from dataclasses import InitVar, dataclass, field
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from sqlalchemy import delete, exists, select, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from accounts.passwords import hash_password
from accounts.tenancy import Address, checked_name, ensure_tenant, found_or_added
from models.tenancy import Domain, Invitation, SignIn, User
from records.errors import ConflictError, InvalidError, NotFoundError, quoted
from records.names import fold
from records.principal import ATTRIBUTE_NAME, BUILT_IN_ATTRIBUTES, DOMAIN_ADMIN, Place

# Stands where an email would for whoever runs the `steward` command. It has no password and cannot sign in.
CONSOLE = "console"

_EMAIL = re.compile(r"[^@\s]{1,64}@[^@\s]{1,189}")
_REGIONS = ("Africa/", "America/", "Antarctica/", "Asia/", "Atlantic/", "Australia/", "Europe/", "Indian/", "Pacific/")


@dataclass(frozen=True)
class NewUser:
    """Hashing is slow, so make one before opening the transaction that adds it."""

    email: str
    role: str
    password: InitVar[str | None] = None
    full_name: str = ""
    # Empty to follow the browser.
    timezone: str = ""
    attributes: Mapping[str, Any] = field(default_factory=dict)
    password_hash: str | None = field(init=False, repr=False)

    def __post_init__(self, password: str | None) -> None:
        object.__setattr__(self, "password_hash", None if password is None else hash_password(password))


def add_user(session: Session, address: Address, new: NewUser) -> User:
    domain, tenant = ensure_tenant(session, address)
    return add_user_to(session, domain, tenant.id, new)


def add_user_to(session: Session, domain: Domain | Place, tenant_id: int, new: NewUser) -> User:
    email = normal_email(new.email)
    if not (_EMAIL.fullmatch(email) and email.isprintable()):
        raise InvalidError(f"{quoted(new.email)} is not an email address.")
    user = User(domain_id=domain.id, tenant_id=tenant_id, email=email, password_hash=new.password_hash)
    set_profile(user, new.full_name, new.timezone)
    set_access(user, new.role, new.attributes)
    try:
        with session.begin_nested():
            session.add(user)
    except IntegrityError as error:
        raise ConflictError(f"{email} is already a user of the domain {domain.name}.") from error
    return user


def set_profile(user: User, full_name: str, timezone: str) -> None:
    """What people may change about themselves. With no time zone, theirs follows their browser."""
    # Names are pasted with no-break spaces, and typed with ideographic ones.
    user.full_name = checked_name("user", " ".join(full_name.split()) or user.email.partition("@")[0])
    user.timezone = time_zone(timezone.strip() or user.timezone or "UTC").key
    user.follows_browser = not timezone.strip()


def chosen_zone(user: User) -> str:
    return "" if user.follows_browser else user.timezone


def follow_browser(session: Session, user_id: int, zone: ZoneInfo) -> None:
    """Leaves a chosen zone as it is."""
    session.execute(update(User).where(User.id == user_id, User.follows_browser).values(timezone=zone.key))


def set_access(user: User, role: str, attributes: Mapping[str, Any]) -> None:
    for name, value in attributes.items():
        _check_attribute(name, value)
    user.role, user.attributes = checked_name("role", role), dict(attributes)


def set_password(session: Session, user: User, password_hash: str) -> None:
    """Whoever got in with the old password, or holds a link, is shut out."""
    user.password_hash = password_hash
    shut_out(session, user)


def shut_out(session: Session, user: User) -> None:
    """Ends the user's sign-ins and their link."""
    session.execute(delete(SignIn).filter_by(user_id=user.id))
    session.execute(delete(Invitation).filter_by(user_id=user.id))


def locked_user(session: Session, user_id: int) -> User:
    """As they are now. Whatever changes a user, their link or their password takes this lock first."""
    return session.get_one(User, user_id, with_for_update={"key_share": True}, populate_existing=True)


def user_named(session: Session, domain: str, email: str) -> User:
    users = select(User).join(Domain).where(Domain.name == domain, User.email != CONSOLE)
    if (user := session.scalar(users.where(User.email == normal_email(email)))) is None:
        raise NotFoundError(f"The domain {domain} has no user {quoted(email)}.")
    return user


def console_user(session: Session, domain_id: int, tenant_id: int) -> User:
    details = {"full_name": "Command line", "role": DOMAIN_ADMIN, "timezone": "UTC", "attributes": {}}
    return found_or_added(session, User, {"domain_id": domain_id, "email": CONSOLE}, tenant_id=tenant_id, **details)


def has_users(session: Session) -> bool:
    return bool(session.scalar(select(exists().where(User.email != CONSOLE))))


def normal_email(email: str) -> str:
    return fold(email.strip())


@cache
def time_zone_names() -> list[str]:
    return sorted(name for name in available_timezones() if name == "UTC" or name.startswith(_REGIONS))


def time_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError) as error:
        raise InvalidError(f"{quoted(name)} is not a time zone. Use a name such as Europe/Paris or UTC.") from error


def _check_attribute(name: str, value: object) -> None:
    if name in BUILT_IN_ATTRIBUTES or not ATTRIBUTE_NAME.fullmatch(name):
        raise InvalidError(
            f"{quoted(name)} cannot name an attribute: use letters, digits and underscores, "
            f"and none of {', '.join(BUILT_IN_ATTRIBUTES)}."
        )
    if any(isinstance(each, list | dict) for each in (value if isinstance(value, list) else [value])):
        raise InvalidError(f"The attribute {name} takes one plain value, or a list of them.")
