"""Monthly quotas of messages, for a whole domain and for each user. Months are those of UTC."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from sqlalchemy import bindparam, delete, select, text, update
from sqlalchemy.orm import Session

from accounts.directory import members_of
from accounts.users import normal_email
from models.quotas import EACH_USER, WHOLE_DOMAIN, MessageCount, Quota
from models.tenancy import Domain, User
from records.errors import InvalidError, RefusedError, quoted
from records.principal import Principal

LARGEST_QUOTA = 10**9

# The same on both databases. The counts stay locked until the turn has begun, so no two turns get one number.
_COUNT = text(
    "INSERT INTO message_counts (domain_id, month, subject, used)"
    " VALUES (:domain, :month, :user, 1), (:domain, :month, :whole, 1)"
    " ON CONFLICT (domain_id, month, subject) DO UPDATE SET used = message_counts.used + 1 RETURNING subject, used"
)
_QUOTAS = select(Quota.subject, Quota.messages).where(Quota.domain_id == bindparam("domain"))
_OWN_QUOTAS = _QUOTAS.where(Quota.subject.in_((WHOLE_DOMAIN, EACH_USER, bindparam("user"))))


class QuotaError(RefusedError):
    def __init__(self, message: str, limit: int, used: int) -> None:
        super().__init__(message)
        self.limit = limit
        self.used = used


@dataclass(frozen=True)
class UserAllowance:
    email: str
    full_name: str
    used: int
    # The limit that holds for them, and whether it was set for them alone.
    limit: int | None
    is_own: bool


@dataclass(frozen=True)
class Allowances:
    """A limit is None where there is none."""

    month: str
    resets_at: datetime
    used: int
    domain: int | None
    each_user: int | None
    users: list[UserAllowance]


def charge(session: Session, principal: Principal, now: datetime) -> None:
    """Counts one message, in the transaction that begins its turn. Raises `QuotaError`, which must roll that back."""
    user, connection = principal.user_uuid, session.connection()
    given = {"domain": principal.domain.id, "user": user}
    limits = {row.subject: row.messages for row in connection.execute(_OWN_QUOTAS, given)}
    counted = connection.execute(_COUNT, given | {"month": _month(now), "whole": WHOLE_DOMAIN})
    counts = {row.subject: row.used for row in counted}
    for subject, limit, whose in (
        (user, limits.get(user, limits.get(EACH_USER)), "Your"),
        (WHOLE_DOMAIN, limits.get(WHOLE_DOMAIN), "Your organisation’s"),
    ):
        if limit is not None and counts[subject] > limit:
            allowance = f"{whose} monthly allowance of {limit:,} message{'s' * (limit != 1)}"
            renewal = f"It starts again on 1 {_next_month(now):%B}, and an administrator can raise it."
            raise QuotaError(f"{allowance} is used up. {renewal}", limit, counts[subject] - 1)


def allowances(session: Session, domain_id: int, now: datetime) -> Allowances:
    """The users who have sent the most come first."""
    limits = {row.subject: row.messages for row in session.execute(_QUOTAS, {"domain": domain_id})}
    counts = select(MessageCount).filter_by(domain_id=domain_id, month=_month(now))
    used = {row.subject: row.used for row in session.scalars(counts)}
    each = limits.get(EACH_USER)
    users = [
        UserAllowance(m.email, m.details.full_name, used.get(m.uuid, 0), limits.get(m.uuid, each), m.uuid in limits)
        for m in members_of(session, domain_id)
    ]
    users.sort(key=lambda user: -user.used)
    return Allowances(_month(now), _next_month(now), used.get(WHOLE_DOMAIN, 0), limits.get(WHOLE_DOMAIN), each, users)


def set_quotas(
    session: Session, domain_id: int, shared: Mapping[str, int | None], by_email: Mapping[str, int | None]
) -> None:
    """`shared` is by `WHOLE_DOMAIN` and `EACH_USER`. None takes a limit away, and those not named stay."""
    # Two administrators take turns.
    session.execute(update(Domain).filter_by(id=domain_id).values(name=Domain.name))
    limits = dict(shared)
    for email, limit in by_email.items():
        uuid = session.scalar(select(User.uuid).filter_by(domain_id=domain_id, email=normal_email(email)))
        if uuid is None:
            raise InvalidError(f"There is no user {quoted(email)}. No quota was changed.")
        limits[uuid] = limit
    for subject, limit in limits.items():
        session.execute(delete(Quota).filter_by(domain_id=domain_id, subject=subject))
        if limit is not None:
            session.add(Quota(domain_id=domain_id, subject=subject, messages=limit))


def _month(now: datetime) -> str:
    return f"{now.astimezone(UTC):%Y-%m}"


def _next_month(now: datetime) -> datetime:
    later = now.astimezone(UTC).replace(day=28) + timedelta(days=4)
    return datetime(later.year, later.month, 1, tzinfo=UTC)
