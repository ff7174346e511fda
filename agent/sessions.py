"""A conversation as the API's session: listed, read, cleared, closed, and deleted once it has lapsed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby
from typing import Literal

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from agent import conversations, gates
from agent.custom import credits
from agent.gates import Gate
from agent.messages import AssistantMessage, Message, ToolCall, ToolMessage, UserMessage
from agent.receipts import tally
from models.conversations import Conversation, StoredGate, StoredMessage
from models.expiry import delete_lapsed
from models.exports import Export
from records.errors import ConflictError
from records.gateway import Records
from records.principal import Principal
from records.view import View

Status = Literal["active", "running", "waiting_confirmation", "closed"]


@dataclass(frozen=True)
class Said:
    """The user's message, or all that the assistant said and called in answer to it."""

    role: Literal["user", "assistant"]
    content: str
    at: datetime
    calls: Sequence[ToolCall] = ()


@dataclass(frozen=True)
class Metrics:
    tool_calls: int
    changes: int
    input_tokens: int
    output_tokens: int


@dataclass(frozen=True)
class Account:
    """A whole session, under the reader's access of today."""

    conversation: Conversation
    said: list[Said]
    status: Status
    waiting: Gate | None
    metrics: Metrics


def account(session: Session, view: View, session_id: str) -> Account:
    conversation = conversations.own_conversation(session, view.principal, session_id)
    entries = conversations.recent_entries(session, conversation, conversation.turn_count)
    withheld = conversations.withheld_through(conversation, entries, view)
    latest = gates.gates_since(session, session_id, entries[-1].id, view.now) if entries else []
    waiting = next((gate for gate in latest if gate.status == "waiting" and gate.message_id > withheld), None)
    status: Status = "waiting_confirmation" if waiting else "active"
    if conversation.closed_at_turn == conversation.turn_count:
        status = "closed"
    elif conversations.is_running(conversation, view.now):
        status = "running"
    said = list(_said(entries, withheld, waiting))
    return Account(conversation, said, status, waiting, _metrics([entry.message for entry in entries]))


def listed(
    session: Session, principal: Principal, limit: int, offset: int
) -> tuple[list[tuple[Conversation, int]], int]:
    """A page of the user's sessions, the latest first and each with its count of messages; and how many there are."""
    own = (Conversation.user_id == principal.user_id, Conversation.tenant_id == principal.tenant.id)
    page = select(Conversation, conversations.MESSAGE_COUNT).where(*own)
    rows = session.execute(page.order_by(Conversation.updated_at.desc(), Conversation.id).limit(limit).offset(offset))
    return [(row[0], row[1]) for row in rows], session.execute(select(func.count()).where(*own)).scalar_one()


def close(session: Session, principal: Principal, session_id: str, now: datetime) -> None:
    """Its history can still be read. A later message opens it again, with none of that history for the provider."""
    conversation = conversations.own_conversation(session, principal, session_id, lock=True)
    conversation.closed_at_turn = conversation.turn_count
    conversation.stop_requested = conversations.is_running(conversation, now)
    gates.expire_waiting(session, session_id)


def clear(session: Session, principal: Principal, session_id: str, now: datetime) -> None:
    conversation = conversations.own_conversation(session, principal, session_id, lock=True)
    if conversations.is_running(conversation, now):
        raise ConflictError("This conversation is still answering. Wait for it to finish, or stop it.")
    for kind in (StoredMessage, StoredGate, Export):
        session.execute(delete(kind).filter_by(conversation_id=session_id))
    credits.detach(session, session_id)
    conversation.turn_count, conversation.title, conversation.closed_at_turn = 0, "", None
    conversation.folded_title = None
    # A turn whose lease has lapsed must not write into what follows.
    conversation.lease = None


def remove(session: Session, principal: Principal, session_id: str) -> None:
    """A turn that is running finds that it has lost its lease, and writes nothing more."""
    session.delete(conversations.own_conversation(session, principal, session_id, lock=True))
    credits.detach(session, session_id)


def sweep(records: Records, lifetime: timedelta | None) -> None:
    """Deletes the sessions that have had no message for that long, with their files. The journal stays."""
    if lifetime is None:
        return
    lapsed = (Conversation.is_kept.is_(False), Conversation.updated_at <= records.clock() - lifetime)
    delete_lapsed(records.database, Conversation, *lapsed)


def _said(entries: Sequence[conversations.Entry], withheld: int, waiting: Gate | None) -> Iterator[Said]:
    for number, turn in groupby(entries, lambda entry: entry.turn):
        texts, calls, at = list[str](), list[ToolCall](), None
        for entry in turn:
            match message := conversations.as_allowed(entry, withheld):
                case UserMessage():
                    yield Said("user", message.text, entry.at)
                case AssistantMessage():
                    numbered = "\n".join(f"{n}. {each.label}" for n, each in enumerate(message.choices, 1))
                    texts += [message.text, numbered, message.error]
                    calls += message.calls
                    at = entry.at
        if at:
            texts += [waiting.prompt] if waiting and waiting.turn.number == number else []
            yield Said("assistant", "\n\n".join(filter(None, texts)), at, calls)


def _metrics(messages: Sequence[Message]) -> Metrics:
    replies = [each for each in messages if isinstance(each, AssistantMessage)]
    return Metrics(
        tool_calls=sum(isinstance(each, ToolMessage) and not each.result.get("skipped") for each in messages),
        changes=tally(messages).saved,
        input_tokens=sum(each.input_tokens for each in replies),
        output_tokens=sum(each.output_tokens for each in replies),
    )
