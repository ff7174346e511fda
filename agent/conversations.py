"""Finding a user's conversations, and reading their messages under today's access."""

from dataclasses import dataclass, replace
from datetime import datetime

import msgspec
from sqlalchemy import ColumnElement, exists, func, insert, select
from sqlalchemy.orm import Session

from agent.messages import AssistantMessage, Message, ToolMessage, UserMessage
from agent.tools.tool import failure
from models.agents import StoredAgent
from models.base import new_uuid
from models.conversations import Conversation, StoredMessage
from records.errors import NotFoundError, quoted
from records.names import fold
from records.principal import Principal
from records.view import View

WITHHELD = "This answer is withheld, because your access has narrowed since it was given."
ACCESS_NARROWED = "Your access has narrowed since this was proposed, so nothing was changed. Ask again."

# A conversation's, as its user counts them: their own, and one for each turn that was answered.
MESSAGE_COUNT = Conversation.turn_count + (
    select(func.count(StoredMessage.turn.distinct()))
    .where(StoredMessage.conversation_id == Conversation.id, StoredMessage.role == "assistant")
    .scalar_subquery()
)

_KINDS: dict[str, type[Message]] = {"user": UserMessage, "assistant": AssistantMessage, "tool": ToolMessage}
_ROLES = {kind: role for role, kind in _KINDS.items()}
_STORE = insert(StoredMessage).returning(StoredMessage.id)


@dataclass(frozen=True)
class Entry:
    id: int
    turn: int
    message: Message
    at: datetime


def new_conversation(
    principal: Principal, session_id: str | None, channel: str, now: datetime, *, is_kept: bool
) -> Conversation:
    owner = {"user_id": principal.user_id, "tenant_id": principal.tenant.id}
    empty = {"title": "", "turn_count": 0, "withheld_through": 0, "reach": {}, "created_at": now, "updated_at": now}
    return Conversation(id=session_id or new_uuid(), channel=channel, is_kept=is_kept, **owner, **empty)


def find_conversation(
    session: Session, principal: Principal, session_id: str, *, lock: bool = False
) -> Conversation | None:
    """None if no one has used the id. Someone else's conversation raises, as a missing one does elsewhere."""
    if "\0" in session_id:
        raise _missing(session_id)
    conversation = session.get(Conversation, session_id, with_for_update={"key_share": True} if lock else None)
    if conversation and (conversation.user_id, conversation.tenant_id) != (principal.user_id, principal.tenant.id):
        raise _missing(session_id)
    return conversation


def own_conversation(session: Session, principal: Principal, session_id: str, *, lock: bool = False) -> Conversation:
    conversation = find_conversation(session, principal, session_id, lock=lock)
    if conversation is None:
        raise _missing(session_id)
    return conversation


def in_channel(principal: Principal, channel: str) -> tuple[ColumnElement[bool], ...]:
    """The user's own conversations there, but never a trial from the builder of agents."""
    is_trial = exists().where(StoredAgent.id == Conversation.agent_id, StoredAgent.status == "trial")
    own = (Conversation.user_id == principal.user_id, Conversation.tenant_id == principal.tenant.id)
    return *own, Conversation.channel == channel, ~is_trial


def latest_conversation(session: Session, principal: Principal, channel: str) -> Conversation | None:
    own = select(Conversation).where(*in_channel(principal, channel))
    return session.scalar(own.order_by(Conversation.updated_at.desc()).limit(1))


def is_running(conversation: Conversation, now: datetime) -> bool:
    return conversation.lease_expires_at is not None and now < conversation.lease_expires_at


def store_message(session: Session, session_id: str, turn: int, message: Message, now: datetime) -> Entry:
    row = {
        "conversation_id": session_id,
        "turn": turn,
        "role": _ROLES[type(message)],
        "body": message,
        "folded_text": fold(message.text) if isinstance(message, UserMessage) else None,
        "created_at": now,
    }
    stored = session.connection().execute(_STORE, row)
    return Entry(stored.scalar_one(), turn, message, now)


def recent_entries(session: Session, conversation: Conversation, turns: int) -> list[Entry]:
    """Exactly as stored. Pass each through `as_allowed` before a user or a model sees it."""
    statement = (
        select(StoredMessage.id, StoredMessage.turn, StoredMessage.role, StoredMessage.body, StoredMessage.created_at)
        .where(StoredMessage.conversation_id == conversation.id, StoredMessage.turn > conversation.turn_count - turns)
        .order_by(StoredMessage.id)
    )
    rows = session.connection().execute(statement)
    return [Entry(row.id, row.turn, msgspec.convert(row.body, _KINDS[row.role]), row.created_at) for row in rows]


def withheld_through(conversation: Conversation, entries: list[Entry], view: View) -> int:
    """The last message that was written under wider access than the view has."""
    return entries[-1].id if entries and not view.covers(conversation.reach) else conversation.withheld_through


def as_allowed(entry: Entry, withheld_through: int) -> Message:
    """The user's own words stay; whatever came from the records goes."""
    message = entry.message
    if entry.id > withheld_through or isinstance(message, UserMessage):
        return message
    if isinstance(message, ToolMessage):
        return replace(message, result=failure(WITHHELD))
    calls = tuple(replace(call, arguments={}, problem=ACCESS_NARROWED) for call in message.calls)
    return AssistantMessage("" if calls else WITHHELD, markdown=False, calls=calls)


def _missing(session_id: str) -> NotFoundError:
    return NotFoundError(f"There is no session {quoted(session_id)}.")
