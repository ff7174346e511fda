"""A user's past conversations: listed, searched and renamed."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, exists, func, select, tuple_
from sqlalchemy.orm import Session

from agent.conversations import in_channel, own_conversation
from models.conversations import Conversation, StoredMessage
from records.errors import InvalidError
from records.names import fold
from records.principal import Principal

LONGEST_TITLE = 120

_MOST_WORDS = 8
_EXCERPT_LEAD, _EXCERPT_LENGTH = 16, 90


@dataclass(frozen=True)
class Listed:
    id: str
    title: str
    updated_at: datetime
    # From a message that was found, where the title does not show why.
    excerpt: str


def past_conversations(
    session: Session, principal: Principal, channel: str, search: str, size: int, before: tuple[datetime, str] | None
) -> list[Listed]:
    """The latest first. Only the user's own words are searched: an answer may since have been withheld."""
    words = list(dict.fromkeys(fold(search).split()))[:_MOST_WORDS]
    order = (Conversation.updated_at, Conversation.id)
    statement = select(Conversation.id, Conversation.title, Conversation.updated_at).where(
        *in_channel(principal, channel), Conversation.turn_count > 0, *map(_mentions, words)
    )
    if before:
        statement = statement.where(tuple_(*order) < before)
    rows = session.execute(statement.order_by(*(each.desc() for each in order)).limit(size)).all()
    return [Listed(key, title, at, _excerpt(session, key, title, words)) for key, title, at in rows]


def rename(session: Session, principal: Principal, session_id: str, title: str) -> None:
    """It keeps its place in the list."""
    title = " ".join(title.split())
    if not 0 < len(title) <= LONGEST_TITLE or "\0" in title:
        raise InvalidError(f"A name is 1 to {LONGEST_TITLE} characters of text.")
    conversation = own_conversation(session, principal, session_id, lock=True)
    conversation.title, conversation.folded_title = title, fold(title)


def _mentions(word: str) -> ColumnElement[bool]:
    said = exists().where(StoredMessage.conversation_id == Conversation.id, *_saying(word))
    return Conversation.folded_title.contains(word, autoescape=True) | said


def _saying(word: str) -> tuple[ColumnElement[bool], ...]:
    # The role comes first, so that SQLite does not read past the long body of a result.
    return StoredMessage.role == "user", StoredMessage.folded_text.contains(word, autoescape=True)


def _excerpt(session: Session, session_id: str, title: str, words: Sequence[str]) -> str:
    word = next((each for each in words if each not in fold(title)), None)
    if word is None:
        return ""
    first = select(func.min(StoredMessage.id)).where(StoredMessage.conversation_id == session_id, *_saying(word))
    body = session.scalar(select(StoredMessage.body).where(StoredMessage.id == first.scalar_subquery()))
    text = " ".join(body["text"].split()) if body else ""
    start = max(0, fold(text).find(word) - _EXCERPT_LEAD)
    return "…" * bool(start) + text[start : start + _EXCERPT_LENGTH]
