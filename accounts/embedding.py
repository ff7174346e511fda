"""A domain's embed secret, and the exchange of what it signs for a sign-in."""

import hmac
import secrets
from collections.abc import Callable
from datetime import datetime, timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from accounts.host_users import host_user
from accounts.origins import require_allowed
from accounts.principals import AuthenticationError, principal_for
from accounts.tenancy import found_or_added
from accounts.tokens import LIFETIMES
from accounts.vouchers import LONGEST_LIFE, Voucher
from models.database import Database
from models.embedding import EmbedSecret, HostUser, SpentVoucher
from models.tenancy import Domain, SignIn
from records.errors import quoted
from records.principal import Principal

# Tokens can be refreshed for this long. Then the host has to vouch again, so someone whom it has dropped is out.
VOUCHED_FOR = timedelta(hours=8)

# Longer than a voucher lives, since the clocks of several machines differ.
REMEMBERED_FOR = 3 * LONGEST_LIFE


class Embedding:
    def __init__(self, database: Database, server_key: str, clock: Callable[[], datetime]) -> None:
        self._database = database
        self._server_key = server_key.encode()
        self._clock = clock

    def secret_made_at(self, domain_id: int) -> datetime | None:
        with self._database.read() as session:
            return session.scalar(select(EmbedSecret.created_at).filter_by(domain_id=domain_id))

    def make_secret(self, domain_id: int) -> str:
        """Takes the place of an earlier one, and ends the sign-ins that it gave."""
        salt, now = secrets.token_hex(16), self._clock()
        with self._database.write() as session:
            stored = found_or_added(session, EmbedSecret, {"domain_id": domain_id}, salt=salt, created_at=now)
            stored.salt, stored.created_at = salt, now
            _end_sign_ins(session, domain_id)
        return self._secret(salt)

    def remove_secret(self, domain_id: int) -> None:
        with self._database.write() as session:
            session.execute(delete(EmbedSecret).filter_by(domain_id=domain_id))
            _end_sign_ins(session, domain_id)

    def exchange(self, token: str, origin: str | None) -> tuple[Principal, SignIn]:
        """`origin` is that of the page which asks, if one does. A refusal stores nothing."""
        voucher = Voucher.read(token)
        # Checked once without a lock, so that a stranger's request holds up no one.
        with self._database.read() as session:
            self._signer(session, voucher, lock=False)
        with self._database.write() as session:
            # A domain's exchanges take turns, with each other and with a change of its secret.
            domain, now = self._signer(session, voucher, lock=True), self._clock()
            claims = voucher.claims(now)
            if origin is not None:
                require_allowed(session, domain, origin)
            _spend(session, domain.id, claims.jti, now)
            user, until = host_user(session, domain, claims), now + VOUCHED_FOR
            sign_in = SignIn(
                user_id=user.id, tenant_id=user.tenant_id, vouched_until=until, expires_at=until + LIFETIMES["access"]
            )
            session.execute(delete(SignIn).where(SignIn.expires_at < now))
            session.add(sign_in)
            return principal_for(session, user.id, user.tenant_id), sign_in

    def _signer(self, session: Session, voucher: Voucher, *, lock: bool) -> Domain:
        statement = select(Domain, EmbedSecret.salt).join(EmbedSecret).where(Domain.name == voucher.domain)
        found = session.execute(statement.with_for_update(of=EmbedSecret) if lock else statement).first()
        # One message for all three causes, so that it does not tell which domains exist.
        if found is None or not voucher.is_signed_with(self._secret(found.salt)):
            raise AuthenticationError(
                f"The JWT is not signed with the embed secret of the domain {quoted(voucher.domain)}. Check that aud "
                "is the domain's name, that the domain has a secret, and that you sign with its text as it was shown."
            )
        domain: Domain = found.Domain
        return domain

    def _secret(self, salt: str) -> str:
        return hmac.digest(self._server_key, f"embed secret {salt}".encode(), "sha256").hex()


def _spend(session: Session, domain_id: int, jti: str, now: datetime) -> None:
    session.execute(
        delete(SpentVoucher).filter_by(domain_id=domain_id).where(SpentVoucher.spent_at < now - REMEMBERED_FOR)
    )
    if session.get(SpentVoucher, (domain_id, jti)):
        raise AuthenticationError("A JWT with this jti was already used. Sign a new one for each exchange.")
    session.add(SpentVoucher(domain_id=domain_id, jti=jti, spent_at=now))


def _end_sign_ins(session: Session, domain_id: int) -> None:
    users = select(HostUser.user_id).filter_by(domain_id=domain_id)
    session.execute(delete(SignIn).where(SignIn.vouched_until.is_not(None), SignIn.user_id.in_(users)))
