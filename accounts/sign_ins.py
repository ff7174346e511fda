"""Signing in, staying signed in, and signing out."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from datetime import datetime, timedelta
from typing import Any, Literal

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from accounts.passwords import hash_password, password_matches
from accounts.principals import AuthenticationError, principal_for, principal_in, principal_of_sign_in
from accounts.tenancy import DEFAULT_DOMAIN, Address, ensure_tenant
from accounts.throttle import Caller, Throttle, start_afresh
from accounts.tokens import LIFETIMES, Tokens
from accounts.users import NewUser, add_user, has_users, locked_user, normal_email, set_password
from models.base import new_uuid
from models.database import Database
from models.tenancy import Domain, SignIn, User
from records.errors import ConflictError, InvalidError
from records.principal import Principal

_MOST_DOMAINS_TRIED = 5
_WRONG = "The email or password is wrong."
# Two threads of one program may both refresh. The slower one is refused, but is not taken for a thief.
_REFRESH_RACE = timedelta(seconds=10)


@dataclass(frozen=True)
class TokenPair:
    access_token: str
    refresh_token: str
    expires_in: int = int(LIFETIMES["access"].total_seconds())


@dataclass(frozen=True)
class _Proven(Principal):
    """Remembers which password proved it, so that a reset also stops a sign-in that is under way."""

    password_hash: str | None = field(repr=False, kw_only=True)


class SignIns:
    def __init__(self, database: Database, secret: str, clock: Callable[[], datetime]) -> None:
        self._database = database
        self._clock = clock
        self.tokens = Tokens(secret, clock)
        self.throttle = Throttle(database, clock)

    def authenticate(
        self,
        email: str,
        password: str,
        domain: str | None = None,
        project: str | None = None,
        tenant: str | None = None,
        caller: Caller | None = None,
    ) -> Principal:
        """With no `domain`: the default one if the password fits there, else the oldest in which it does."""
        user = self.throttle.attempt(email, caller or Caller(), lambda: self._holder_of(email, password, domain))
        if user is None:
            raise AuthenticationError(_WRONG)
        with self._database.read() as session:
            found = principal_in(session, user, project, tenant)
        details = {each.name: getattr(found, each.name) for each in fields(found)}
        return _Proven(**details, password_hash=user.password_hash)

    def open_for_api(self, principal: Principal) -> TokenPair:
        sign_in = self._open(principal, "refresh")
        return self._pair(principal, sign_in.id, sign_in.refresh_id)

    def tokens_of(self, principal: Principal, sign_in: SignIn) -> TokenPair:
        return self._pair(principal, sign_in.id, sign_in.refresh_id)

    def open_for_browser(self, principal: Principal) -> str:
        """The value of the sign-in cookie."""
        return self.tokens.issue("cookie", {"sid": self._open(principal, "cookie").id})

    def refresh(self, refresh_token: str) -> TokenPair:
        """A refresh token is good once. One that comes again has been copied, so its whole sign-in ends."""
        claims = self.tokens.read("refresh", refresh_token)
        with self._database.write() as session:
            sign_in, now = session.get(SignIn, claims["sid"], with_for_update=True), self._clock()
            if sign_in is None:
                raise AuthenticationError("This refresh token was signed out. Sign in again.")
            if sign_in.vouched_until and sign_in.vouched_until <= now:
                raise AuthenticationError("This sign-in came from a host app, which has to vouch for its user again.")
            if sign_in.refresh_id == claims["jti"]:
                sign_in.spent_refresh_id, sign_in.refresh_id = sign_in.refresh_id, new_uuid()
                sign_in.refreshed_at, sign_in.expires_at = now, now + LIFETIMES["refresh"]
                return self._pair(principal_of_sign_in(session, sign_in.id), sign_in.id, sign_in.refresh_id)
            is_recent = sign_in.refreshed_at is not None and now - sign_in.refreshed_at <= _REFRESH_RACE
            if is_recent and sign_in.spent_refresh_id == claims["jti"]:
                raise AuthenticationError("This refresh token was already used. Use the one that took its place.")
            session.delete(sign_in)
        raise AuthenticationError("This refresh token was already used, so its sign-in has ended. Sign in again.")

    def identify(self, use: Literal["access", "cookie"], token: str) -> Principal:
        """The token only names a sign-in. The role and everything else are read as they are now."""
        sign_in = self.tokens.read(use, token)["sid"]
        with self._database.connect() as connection:
            return principal_of_sign_in(connection, sign_in)

    def sign_out(self, token: str) -> None:
        """Ends the sign-in that a cookie or either token names, and with it all its tokens."""
        sign_in = self.tokens.read(("access", "refresh", "cookie"), token)["sid"]
        with self._database.write() as session:
            session.execute(delete(SignIn).filter_by(id=sign_in))

    def sign_out_everywhere(self, principal: Principal) -> None:
        with self._database.write() as session:
            session.execute(delete(SignIn).filter_by(user_id=principal.user_id))

    def switch(self, cookie: str, tenant_id: int) -> None:
        """Moves a browser's sign-in to another tenant, if its user may be there."""
        sign_in = self.tokens.read("cookie", cookie)["sid"]
        with self._database.write() as session:
            session.execute(update(SignIn).filter_by(id=sign_in).values(tenant_id=tenant_id))
            principal_of_sign_in(session, sign_in)

    def has_password(self, principal: Principal) -> bool:
        with self._database.read() as session:
            return session.get_one(User, principal.user_id).password_hash is not None

    def change_password(self, principal: Principal, current: str, new: str) -> None:
        """Ends every sign-in of the user, the caller's too."""
        with self._database.read() as session:
            checked = session.get_one(User, principal.user_id).password_hash
        caller = Caller(is_signed_in=True)
        if not self.throttle.attempt(principal.email, caller, lambda: password_matches(checked, current) or None):
            raise InvalidError("That is not your current password.")
        password_hash = hash_password(new)
        with self._database.write() as session:
            user = locked_user(session, principal.user_id)
            if user.password_hash != checked:
                raise ConflictError("Your password has just been changed elsewhere.")
            set_password(session, user, password_hash)
            start_afresh(session, user.email)

    def setup_token(self) -> str | None:
        """Lets its holder create the first user. None once there is one."""
        with self._database.read() as session:
            return None if has_users(session) else self.tokens.issue("setup", {})

    def check_setup_token(self, token: str) -> None:
        self.tokens.read("setup", token)
        with self._database.read() as session:
            _refuse_second_setup(session)

    def set_up(self, token: str, administrator: NewUser) -> Principal:
        self.tokens.read("setup", token)
        with self._database.write() as session:
            domain, _ = ensure_tenant(session, Address())
            session.refresh(domain, with_for_update=True)
            _refuse_second_setup(session)
            user = add_user(session, Address(), administrator)
            return principal_for(session, user.id, user.tenant_id)

    def _holder_of(self, email: str, password: str, domain: str | None) -> User | None:
        statement = select(User).join(Domain).where(User.email == normal_email(email), ~User.disabled)
        if domain is not None:
            statement = statement.where(Domain.name == domain)
        statement = statement.order_by(Domain.name != DEFAULT_DOMAIN, User.id).limit(_MOST_DOMAINS_TRIED)
        with self._database.read() as session:
            users = session.scalars(statement).all()
        if not users:
            password_matches(None, password)
        return next((user for user in users if password_matches(user.password_hash, password)), None)

    def _open(self, principal: Principal, use: Literal["refresh", "cookie"]) -> SignIn:
        now = self._clock()
        sign_in = SignIn(user_id=principal.user_id, tenant_id=principal.tenant.id, expires_at=now + LIFETIMES[use])
        with self._database.write() as session:
            user = locked_user(session, principal.user_id)
            if isinstance(principal, _Proven) and principal.password_hash != user.password_hash:
                raise AuthenticationError(_WRONG)
            session.execute(delete(SignIn).where(SignIn.expires_at < now))
            session.add(sign_in)
        return sign_in

    def _pair(self, principal: Principal, sign_in: str, refresh_id: str) -> TokenPair:
        claims = {**_claims(principal), "sid": sign_in, "jti": refresh_id}
        return TokenPair(self.tokens.issue("access", claims), self.tokens.issue("refresh", claims))


def _refuse_second_setup(session: Session) -> None:
    if has_users(session):
        raise ConflictError("This link has been used: Steward already has an administrator. Sign in instead.")


def _claims(principal: Principal) -> dict[str, Any]:
    claims = {
        "sub": principal.user_uuid,
        "scope": "agents:read agents:chat" + " agents:write" * principal.is_admin,
        "role": principal.role,
        "username": principal.email,
        "user_email": principal.email,
        "user_uuid": principal.user_uuid,
    }
    for kind, place in (("domain", principal.domain), ("project", principal.project), ("tenant", principal.tenant)):
        claims |= {f"{kind}_name": place.name, f"{kind}_uuid": place.uuid}
    return claims
