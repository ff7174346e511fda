"""Links that let a user choose a password: their first, or one in place of a forgotten one."""

import hashlib
import secrets
from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from accounts.principals import principal_for
from accounts.throttle import lift, start_afresh
from accounts.users import locked_user, set_password, set_profile
from models.tenancy import Invitation, User
from records.errors import ConflictError, NotFoundError
from records.principal import Principal

INVITATION_LIFETIME = timedelta(days=7)
# Shorter, because it opens an account that is in use.
RESET_LIFETIME = timedelta(days=1)


def issue_token(session: Session, user_id: int, now: datetime) -> str:
    """Takes the place of the user's earlier one. It cannot be read back later."""
    user = locked_user(session, user_id)
    if user.disabled:
        raise ConflictError(f"{user.email} is disabled. Enable them before making a link.")
    # Hex, because chat apps cut a link short at a trailing hyphen and read underscores as emphasis.
    token = secrets.token_hex(24)
    lifetime = INVITATION_LIFETIME if user.password_hash is None else RESET_LIFETIME
    session.merge(Invitation(user_id=user.id, digest=_digest(token), expires_at=now + lifetime))
    lift(session, user.email)
    return token


def link_to(address: str, token: str) -> str:
    return f"{address.rstrip('/')}/invitation?token={token}"


def invited_user(session: Session, token: str, now: datetime) -> User:
    """Uses nothing up."""
    live = select(User).join(Invitation).where(Invitation.digest == _digest(token), Invitation.expires_at > now)
    if (user := session.scalar(live.where(~User.disabled))) is None:
        raise NotFoundError("This link has been used, has expired or has been replaced, or part of it is missing.")
    return user


def accept(session: Session, token: str, now: datetime, password_hash: str, full_name: str, timezone: str) -> Principal:
    user = locked_user(session, invited_user(session, token, now).id)
    # Whoever held the lock may have used or replaced the link.
    invited_user(session, token, now)
    set_profile(user, full_name, timezone)
    set_password(session, user, password_hash)
    start_afresh(session, user.email)
    session.flush()
    return principal_for(session, user.id, user.tenant_id)


def _digest(token: str) -> str:
    """A token is random and long, so it needs neither a salt nor a slow hash."""
    return hashlib.sha256(token.encode()).hexdigest()
