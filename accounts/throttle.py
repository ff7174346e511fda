"""Slows the guessing of passwords, without handing a guesser a way to lock others out.

Failures count for one email from one source. The wider limits, on an email from everywhere and on an address that
tries many emails, spare whoever has signed in from there before: an office shares its address.
"""

import hashlib
import threading
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from ipaddress import IPv6Address, ip_address, ip_network
from math import ceil
from typing import TypeVar

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from accounts.passwords import HASHES_AT_ONCE
from accounts.users import normal_email
from models.database import Database
from models.sign_in import FailedAttempt, KnownSource
from records.errors import RefusedError

FAILURES_FROM_ONE = 5
FAILURES_FROM_ALL = 30
EMAILS_FROM_ONE = 20
FIRST_WAIT = timedelta(minutes=1)
LONGEST_WAIT = timedelta(minutes=15)
FAILURE_LIFETIME = timedelta(hours=1)
KNOWN_FOR = timedelta(days=90)

_LOCK = 0x5448_524F

_Proof = TypeVar("_Proof")


class ThrottledError(RefusedError):
    def __init__(self, wait: timedelta) -> None:
        self.seconds = ceil(wait.total_seconds())
        minutes = ceil(self.seconds / 60)
        super().__init__(f"Too many wrong passwords. Try again in {minutes} minute{'s' * (minutes != 1)}.")


@dataclass(frozen=True)
class Caller:
    """Where an attempt comes from."""

    address: str = ""
    # The random value of a browser's cookie. It counts only once the account has signed in with it.
    browser: str = ""
    is_signed_in: bool = False


class Throttle:
    def __init__(self, database: Database, clock: Callable[[], datetime]) -> None:
        self._database = database
        self._clock = clock
        self._turns = threading.Semaphore(HASHES_AT_ONCE)

    def attempt(self, email: str, caller: Caller, check: Callable[[], _Proof | None]) -> _Proof | None:
        """What `check` gives, where None is a failure. Raises `ThrottledError` while the caller has to wait.

        Nothing is reserved beforehand, so right passwords never crowd each other out. The limit is exact all the
        same: an attempt that other failures overtook is refused, right or wrong, and so tells a guesser nothing.
        """
        account = _account(email)
        self._look(account, caller)
        with self._turns:
            # Most of a burst has queued here, and need not be hashed.
            self._look(account, caller)
            proof = check()
            with self._database.write() as session:
                now = self._begin(session)
                source = _admit(session, account, caller, now)
                if proof is None:
                    session.add(FailedAttempt(account=account, source=source, failed_at=now))
                else:
                    session.execute(delete(FailedAttempt).filter_by(account=account, source=source))
                    session.merge(KnownSource(account=account, source=source, expires_at=now + KNOWN_FOR))
        return proof

    def recognise(self, email: str, browser: str) -> None:
        """From now on this browser has a count of its own for the email, whoever shares its address."""
        account = _account(email)
        with self._database.write() as session:
            now = self._begin(session)
            session.merge(KnownSource(account=account, source=_browser(browser), expires_at=now + KNOWN_FOR))

    def _look(self, account: str, caller: Caller) -> None:
        with self._database.read() as session:
            _admit(session, account, caller, self._clock())

    def _begin(self, session: Session) -> datetime:
        """Waits for other attempts to be counted, clears old rows away, and gives the time."""
        clear_lapsed_attempts(session, self._clock())
        return self._clock()


def clear_lapsed_attempts(session: Session, now: datetime) -> None:
    _take_turn(session)
    session.execute(delete(FailedAttempt).where(FailedAttempt.failed_at <= now - FAILURE_LIFETIME))
    session.execute(delete(KnownSource).where(KnownSource.expires_at <= now))


def lift(session: Session, email: str) -> None:
    """Forgets the email's failures from everywhere."""
    _take_turn(session)
    session.execute(delete(FailedAttempt).filter_by(account=_account(email)))


def start_afresh(session: Session, email: str) -> None:
    """For a new password: whoever knew the old one is a stranger again."""
    lift(session, email)
    session.execute(delete(KnownSource).filter_by(account=_account(email)))


def _take_turn(session: Session) -> None:
    """One lock for all accounts, as on SQLite, so that two who clear the same rows cannot deadlock."""
    if session.connection().dialect.name != "sqlite":
        session.execute(select(func.pg_advisory_xact_lock(_LOCK)))


def _admit(session: Session, account: str, caller: Caller, now: datetime) -> str:
    """The source that the attempt counts against, unless it has to wait."""
    browser, address = _browser(caller.browser), _network(caller.address)
    sources = select(KnownSource.source).filter_by(account=account).where(KnownSource.expires_at > now)
    known = set(session.scalars(sources.where(KnownSource.source.in_((browser, address)))))
    source = "signed in" if caller.is_signed_in else browser if browser in known else address

    recent = select(FailedAttempt).filter_by(account=account).where(FailedAttempt.failed_at > now - FAILURE_LIFETIME)
    failures = session.scalars(recent.order_by(FailedAttempt.failed_at)).all()
    own = [failure.failed_at for failure in failures if failure.source == source]
    until = now
    if len(own) >= FAILURES_FROM_ONE:
        until = own[-1] + min(FIRST_WAIT * 2 ** (len(own) - FAILURES_FROM_ONE), LONGEST_WAIT)
    if not (caller.is_signed_in or source in known):
        if len(failures) >= FAILURES_FROM_ALL:
            until = max(until, failures[-FAILURES_FROM_ALL].failed_at + LONGEST_WAIT)
        until = max(until, _next_email_at(session, address) or now)
    if until > now:
        raise ThrottledError(until - now)
    return source


def _next_email_at(session: Session, address: str) -> datetime | None:
    """When an address that has failed at many emails, as with one password for all, may try another."""
    latest = func.max(FailedAttempt.failed_at)
    by_email = select(latest).where(FailedAttempt.source == address).group_by(FailedAttempt.account)
    earliest = session.scalar(by_email.order_by(latest.desc()).offset(EMAILS_FROM_ONE - 1).limit(1))
    return earliest and earliest + LONGEST_WAIT


def _network(address: str) -> str:
    """Whoever has one IPv6 address has its whole /64."""
    try:
        parsed = ip_address(address)
    except ValueError:
        return "unknown"
    if isinstance(parsed, IPv6Address):
        return str(parsed.ipv4_mapped or ip_network((int(parsed), 64), strict=False))
    return str(parsed)


def _account(email: str) -> str:
    return _digest(normal_email(email))


def _browser(cookie: str) -> str:
    return f"browser {_digest(cookie)}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
