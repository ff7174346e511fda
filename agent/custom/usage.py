"""The ledger of messages to a domain's agents, summed by agent, by user and by day."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any

from sqlalchemy import ColumnElement, FromClause, Select, case, func, literal_column, select
from sqlalchemy.orm import Session

from models.agents import MeteredMessage, StoredAgent
from models.tenancy import User
from records.errors import DeniedError, InvalidError, LimitError, NotFoundError, quoted
from records.names import fold
from records.principal import Principal

MOST_DAYS = 366
# In place of an agent's id: every administrator's trials, together.
TRIALS = "trials"

_LEDGER = MeteredMessage.__table__
_SUMMED = ("credits", "input_tokens", "output_tokens")


@dataclass(frozen=True)
class Totals:
    messages: int = 0
    credits: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Totals") -> "Totals":
        return Totals(
            self.messages + other.messages,
            self.credits + other.credits,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
        )


@dataclass(frozen=True)
class Party:
    """An agent or a user. No two agents have the same `name`, and a user's `detail` is their email."""

    id: str
    name: str
    detail: str = ""


@dataclass(frozen=True)
class Usage:
    """The breakdowns hold only what was used: agents and users with the most credits first, and days in order."""

    agents: list[Party]
    users: list[Party]
    days: list[date]
    by_agent: dict[Party, Totals]
    by_user: dict[Party, Totals]
    by_day: dict[date, dict[Party, Totals]]

    @property
    def total(self) -> Totals:
        return sum(self.by_agent.values(), Totals())

    def on(self, day: date) -> Totals:
        return sum(self.by_day.get(day, {}).values(), Totals())


def usage(
    session: Session, admin: Principal, first: date, last: date, agent_id: str = "", user_uuid: str = ""
) -> Usage:
    """Both days count, as they fall in the administrator's time zone."""
    if not admin.is_admin:
        raise DeniedError("Only a domain_admin may see what agents have used.")
    days = _days(first, last)
    starts = [datetime.combine(day, time.min, admin.timezone) for day in (*days, last + timedelta(1))]
    agents, users, ledger = _agents(session, admin), _users(session, admin), _LEDGER.c
    conditions = [
        ledger.agent_id.in_(_keys(agents, agent_id, "agent")),
        ledger.created_at >= starts[0],
        ledger.created_at < starts[-1],
    ]
    if user_uuid:
        conditions.append(ledger.user_id.in_(_keys(users, user_uuid, "user")))
    rows = select(_LEDGER, _day_number(starts, 0, len(days)).label("day")).where(*conditions).subquery()
    by_agent, by_user = defaultdict[Party, Totals](Totals), defaultdict[Party, Totals](Totals)
    by_day = defaultdict[date, dict[Party, Totals]](lambda: defaultdict(Totals))
    for day, key, *sums in session.execute(_summed(rows, "day", "agent_id")):
        totals = Totals(*map(int, sums))
        by_day[days[day]][agents[key]] += totals
        by_agent[agents[key]] += totals
    for key, *sums in session.execute(_summed(rows, "user_id")):
        # Someone may have been added, and asked, since the users were read.
        by_user[users.get(key) or _users(session, admin)[key]] += Totals(*map(int, sums))
    in_order = {day: dict(by_day[day]) for day in days if day in by_day}
    return Usage(_by_name(agents), _by_name(users), days, _largest_first(by_agent), _largest_first(by_user), in_order)


def _days(first: date, last: date) -> list[date]:
    if not 2000 <= first.year <= 9000 or not 2000 <= last.year <= 9000:
        raise InvalidError("A period lies between the years 2000 and 9000.")
    if last < first:
        raise InvalidError("The period ends before it begins.")
    if (count := (last - first).days + 1) > MOST_DAYS:
        raise LimitError(f"A period is at most {MOST_DAYS} days, and this one is {count:,}.")
    return [first + timedelta(number) for number in range(count)]


def _day_number(starts: Sequence[datetime], low: int, high: int) -> ColumnElement[Any]:
    """A binary search among the days' first instants, since SQLite knows no time zones."""
    if high - low == 1:
        return literal_column(str(low))
    middle = (low + high) // 2
    earlier = _LEDGER.c.created_at < starts[middle]
    return case((earlier, _day_number(starts, low, middle)), else_=_day_number(starts, middle, high))


def _summed(rows: FromClause, *names: str) -> Select[*tuple[Any, ...]]:
    keys = [rows.c[name] for name in names]
    return select(*keys, func.count(), *(func.sum(rows.c[name]) for name in _SUMMED)).group_by(*keys)


def _agents(session: Session, admin: Principal) -> dict[int, Party]:
    columns = (StoredAgent.id, StoredAgent.public_id, StoredAgent.status, StoredAgent.settings["name"].as_string())
    stored = select(*columns).filter_by(domain_id=admin.domain.id).order_by(StoredAgent.id)
    trials = Party(TRIALS, "Trials in the builder")
    parties, taken = {}, {trials.name}
    for key, public_id, status, given in session.execute(stored):
        if status == "trial":
            parties[key] = trials
            continue
        name = plain = f"{given} (deleted)" if status == "deleted" else given
        number = 1
        while name in taken:
            number += 1
            name = f"{plain} ({number})"
        taken.add(name)
        parties[key] = Party(public_id, name)
    return parties


def _users(session: Session, admin: Principal) -> dict[int, Party]:
    rows = session.execute(select(User.id, User.uuid, User.full_name, User.email).filter_by(domain_id=admin.domain.id))
    return {row.id: Party(row.uuid, row.full_name or row.email, row.email) for row in rows}


def _keys(parties: dict[int, Party], chosen: str, kind: str) -> list[int]:
    keys = [key for key, party in parties.items() if chosen in ("", party.id)]
    if chosen and not keys:
        raise NotFoundError(f"There is no {kind} {quoted(chosen)}.")
    return keys


def _by_name(parties: dict[int, Party]) -> list[Party]:
    return sorted(set(parties.values()), key=lambda each: (each.id == TRIALS, fold(each.name), each.detail))


def _largest_first(totals: dict[Party, Totals]) -> dict[Party, Totals]:
    return dict(sorted(totals.items(), key=lambda each: (-each[1].credits, -each[1].messages, each[0].name)))
