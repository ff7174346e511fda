"""Finding, listing and changing a domain's agents."""

import secrets
from dataclasses import dataclass
from datetime import datetime
from typing import Any, cast

from sqlalchemy import ColumnElement, Row, bindparam, func, select, update
from sqlalchemy.orm import Session

from agent.custom.settings import AgentSettings, CustomAgent, Status, meanings_of
from models.agents import StoredAgent
from models.base import new_uuid
from models.conversations import Conversation, StoredGate
from models.tenancy import Domain, User
from records.editing.editor import definitions_for
from records.errors import ConflictError, DeniedError, NotFoundError, quoted
from records.gateway import Records
from records.names import fold
from records.principal import Principal

_AGENTS = select(*StoredAgent.__table__.columns, User.uuid.label("creator")).join(User)
_BY_KEY = _AGENTS.where(StoredAgent.id == bindparam("key"))
_BY_ID = _AGENTS.where(StoredAgent.public_id == bindparam("id"), StoredAgent.domain_id == bindparam("domain"))
_OF_CONVERSATION = _AGENTS.join(Conversation, Conversation.agent_id == StoredAgent.id).where(
    Conversation.id == bindparam("session"), Conversation.user_id == bindparam("user")
)


@dataclass(frozen=True)
class Criteria:
    category: str = ""
    status: Status | None = None
    search: str = ""


def find_agent(session: Session, principal: Principal, agent_id: str) -> CustomAgent:
    """A draft exists only for administrators, and a trial only for its own."""
    given = {"id": agent_id, "domain": principal.domain.id}
    row = session.connection().execute(_BY_ID, given).first() if agent_id.isprintable() else None
    if row is None or not _is_known(agent := _agent(row), principal):
        raise NotFoundError(f"There is no agent {quoted(agent_id)}.")
    return agent


def agent_by_key(session: Session, key: int) -> CustomAgent:
    return _agent(session.connection().execute(_BY_KEY, {"key": key}).one())


def agent_of(session: Session, principal: Principal, session_id: str) -> CustomAgent | None:
    """The agent that the user's conversation is with, be it deleted since."""
    given = {"session": session_id, "user": principal.user_id}
    row = session.connection().execute(_OF_CONVERSATION, given).first() if "\0" not in session_id else None
    return None if row is None else _agent(row)


def is_answering(agent: CustomAgent, principal: Principal) -> bool:
    return agent.status != "inactive" and _is_known(agent, principal)


def answering(agent: CustomAgent, principal: Principal) -> CustomAgent:
    """Raises unless it may answer this user now."""
    if agent.status == "deleted":
        raise ConflictError("This conversation's agent has been deleted. Start a new conversation.")
    if not is_answering(agent, principal):
        raise ConflictError(f"The agent {quoted(agent.settings.name)} is not active. An administrator can turn it on.")
    return agent


def list_agents(
    session: Session, principal: Principal, criteria: Criteria, limit: int, after: int = 0
) -> tuple[list[CustomAgent], int]:
    """Those with a key past `after`, in the order of their making; and how many match in all."""
    statuses = {"active", "inactive", *["draft"] * principal.is_admin}
    conditions: list[ColumnElement[bool]] = [
        StoredAgent.domain_id == principal.domain.id,
        StoredAgent.status.in_(statuses & {criteria.status} if criteria.status else statuses),
        *(StoredAgent.search_text.contains(word, autoescape=True) for word in fold(criteria.search).split()),
    ]
    if category := fold(criteria.category.strip()):
        conditions.append(StoredAgent.category == category)
    rows = session.execute(_AGENTS.where(*conditions, StoredAgent.id > after).order_by(StoredAgent.id).limit(limit))
    return list(map(_agent, rows)), session.execute(select(func.count()).where(*conditions)).scalar_one()


class Builder:
    """An administrator's changes to agents, each in a transaction of its own."""

    def __init__(self, records: Records, admin: Principal) -> None:
        if not admin.is_admin:
            raise DeniedError("This needs the scope agents:write, which only a domain_admin has.")
        self._records = records
        self._admin = admin
        self._entities = definitions_for(records, admin).entities

    def create(self, settings: AgentSettings) -> CustomAgent:
        with self._records.database.write() as session:
            return self._store(session, None, settings, settings.status)

    def update(self, agent_id: str, changes: dict[str, Any], seen: datetime | None = None) -> CustomAgent:
        """Each key replaces its setting whole. `seen` is the `updated_at` of the agent that a form was drawn from."""
        with self._records.database.write() as session:
            agent = self._taken(session, agent_id)
            if seen not in (None, agent.updated_at):
                raise ConflictError(
                    "Someone else has changed this agent meanwhile. Save again to replace their changes."
                )
            settings = agent.settings.revised(**changes)
            return self._store(session, agent, settings, settings.status, keeps_scope="data_scope" not in changes)

    def delete(self, agent_id: str) -> None:
        with self._records.database.write() as session:
            agent = self._taken(session, agent_id)
            self._store(session, agent, agent.settings, "deleted", keeps_scope=True)

    def trial(self, settings: AgentSettings) -> CustomAgent:
        """This administrator's one agent that no one else finds, given settings that are not saved yet."""
        with self._records.database.write() as session:
            own = _AGENTS.where(StoredAgent.creator_id == self._admin.user_id, StoredAgent.status == "trial")
            row = session.execute(own.order_by(StoredAgent.id)).first()
            return self._store(session, None if row is None else _agent(row), settings, "trial")

    def _taken(self, session: Session, agent_id: str) -> CustomAgent:
        key = find_agent(session, self._admin, agent_id).key
        session.execute(select(StoredAgent.id).filter_by(id=key).with_for_update(key_share=True))
        if (agent := find_agent(session, self._admin, agent_id)).status == "trial":
            raise NotFoundError(f"There is no agent {quoted(agent_id)}.")
        return agent

    def _store(
        self, session: Session, old: CustomAgent | None, settings: AgentSettings, status: str, keeps_scope: bool = False
    ) -> CustomAgent:
        """With `keeps_scope`, a table that has been deleted since does not stand in the way."""
        now = self._records.clock()
        meanings = old.meanings if old and keeps_scope else meanings_of(settings.data_scope, self._entities)
        row = session.get_one(StoredAgent, old.key) if old else self._new_row(now)
        row.status, row.settings, row.meanings = status, settings.model_dump(mode="json"), dict(meanings)
        row.category, row.search_text = fold(settings.category), fold(f"{settings.name}\n{settings.description}")
        row.updated_at = now
        session.add(row)
        session.flush()
        agent = agent_by_key(session, row.id)
        if old and (not agent.scope.covers(old.scope) or old.status != status != "active"):
            self._interrupt(session, agent)
        return agent

    def _new_row(self, now: datetime) -> StoredAgent:
        owners = {"domain_id": self._admin.domain.id, "creator_id": self._admin.user_id}
        return StoredAgent(public_id=f"agent_{secrets.token_hex(10)}", created_at=now, **owners)

    def _interrupt(self, session: Session, agent: CustomAgent) -> None:
        """Its waiting gates expire, and a running turn notices at its next step, as it does a change of policy."""
        if agent.status != "trial":
            session.execute(update(Domain).filter_by(id=self._admin.domain.id).values(revision=new_uuid()))
        theirs = StoredGate.conversation_id.in_(select(Conversation.id).filter_by(agent_id=agent.key))
        waiting = update(StoredGate).filter_by(status="waiting").where(theirs)
        session.connection().execute(waiting.values(status="expired"))


def _is_known(agent: CustomAgent, principal: Principal) -> bool:
    if agent.status == "trial":
        return principal.is_admin and agent.creator_uuid == principal.user_uuid
    return agent.status in ("active", "inactive") or (agent.status == "draft" and principal.is_admin)


def _agent(row: Row[*tuple[Any, ...]]) -> CustomAgent:
    settings, status = AgentSettings.model_validate(row.settings), cast(Status, row.status)
    return CustomAgent(
        row.id, row.public_id, status, settings, row.meanings, row.creator, row.created_at, row.updated_at
    )
