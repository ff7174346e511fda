"""Asking again what a failed, stopped or cut turn was asked."""

from dataclasses import dataclass

from sqlalchemy.orm import Session

from agent.conversations import is_running, own_conversation, recent_entries
from agent.messages import UserMessage
from agent.receipts import tally
from records.errors import ConflictError
from records.principal import Principal
from records.view import View


@dataclass(frozen=True)
class Attempt:
    turn: int
    asked: UserMessage
    has_saved: bool


def latest_attempt(session: Session, principal: Principal, session_id: str) -> Attempt | None:
    conversation = own_conversation(session, principal, session_id)
    messages = [entry.message for entry in recent_entries(session, conversation, 1)]
    asked = next((each for each in messages if isinstance(each, UserMessage)), None)
    return Attempt(conversation.turn_count, asked, bool(tally(messages).saved)) if asked else None


def to_retry(session: Session, view: View, session_id: str, turn: int) -> UserMessage:
    """Never a request that has written: a model may word the same write anew, so no comparison would catch it."""
    if is_running(own_conversation(session, view.principal, session_id), view.now):
        raise ConflictError("That request is still being answered, so it was not asked again.")
    attempt = latest_attempt(session, view.principal, session_id)
    if attempt is None or attempt.turn != turn:
        raise ConflictError("The conversation has gone on since then, so that was not asked again.")
    if attempt.has_saved:
        raise ConflictError("That request has already saved a change, so it was not asked again.")
    return attempt.asked
