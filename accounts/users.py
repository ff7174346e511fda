"""Adding users."""

import re
from collections.abc import Mapping
from dataclasses import InitVar, dataclass, field
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import exists, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from accounts.passwords import hash_password
from accounts.tenancy import Address, checked_name, ensure_tenant, found_or_added
from models.tenancy import User
from records.errors import ConflictError, InvalidError, quoted
from records.names import fold
from records.principal import BUILT_IN_ATTRIBUTES, DOMAIN_ADMIN

# Stands where an email would for whoever runs the `steward` command. It has no password and cannot sign in.
CONSOLE = "console"

_EMAIL = re.compile(r"[^@\s]{1,64}@[^@\s]{1,189}")


@dataclass(frozen=True)
class NewUser:
    """Hashing is slow, so make one before opening the transaction that adds it."""

    email: str
    role: str
    password: InitVar[str | None] = None
    full_name: str = ""
    timezone: str = "UTC"
    attributes: Mapping[str, Any] = field(default_factory=dict)
    password_hash: str | None = field(init=False, repr=False)

    def __post_init__(self, password: str | None) -> None:
        object.__setattr__(self, "password_hash", None if password is None else hash_password(password))


def add_user(session: Session, address: Address, new: NewUser) -> User:
    email = normal_email(new.email)
    if not (_EMAIL.fullmatch(email) and email.isprintable()):
        raise InvalidError(f"{quoted(new.email)} is not an email address.")
    for name, value in new.attributes.items():
        _check_attribute(name, value)
    domain, tenant = ensure_tenant(session, address)
    user = User(
        domain_id=domain.id,
        tenant_id=tenant.id,
        email=email,
        full_name=checked_name("user", new.full_name.strip() or email.partition("@")[0]),
        role=checked_name("role", new.role),
        password_hash=new.password_hash,
        timezone=time_zone(new.timezone).key,
        attributes=dict(new.attributes),
    )
    try:
        with session.begin_nested():
            session.add(user)
    except IntegrityError as error:
        raise ConflictError(f"{email} is already a user of the domain {address.domain}.") from error
    return user


def console_user(session: Session, domain_id: int, tenant_id: int) -> User:
    details = {"full_name": "Command line", "role": DOMAIN_ADMIN, "timezone": "UTC", "attributes": {}}
    return found_or_added(session, User, {"domain_id": domain_id, "email": CONSOLE}, tenant_id=tenant_id, **details)


def has_users(session: Session) -> bool:
    return bool(session.scalar(select(exists().where(User.email != CONSOLE))))


def normal_email(email: str) -> str:
    return fold(email.strip())


def time_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError) as error:
        raise InvalidError(f"{quoted(name)} is not a time zone. Use a name such as Europe/Paris or UTC.") from error


def _check_attribute(name: str, value: object) -> None:
    if name in BUILT_IN_ATTRIBUTES or not re.fullmatch(r"\w{1,100}", name):
        raise InvalidError(
            f"{quoted(name)} cannot name an attribute: use letters, digits and underscores, "
            f"and none of {', '.join(BUILT_IN_ATTRIBUTES)}."
        )
    if any(isinstance(each, list | dict) for each in (value if isinstance(value, list) else [value])):
        raise InvalidError(f"The attribute {name} takes one plain value, or a list of them.")
