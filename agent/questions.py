"""A message as it is put to the runner, and the conversation that it belongs to."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy.orm import Session

from agent.conversations import find_conversation, new_conversation
from agent.custom.settings import CustomAgent
from agent.custom.store import agent_by_key, answering, find_agent
from agent.custom.threads import thread
from models.conversations import Conversation
from records.principal import Principal

LONGEST_MESSAGE = 10_000
DEFAULT_ITERATIONS = 5


@dataclass(frozen=True)
class Question:
    text: str
    channel: str
    session_id: str | None = None
    provider: str | None = None
    max_iterations: int = DEFAULT_ITERATIONS
    # False runs updates and deletes with no approval. Only an API caller may ask for that.
    gated: bool = True
    # An expired gate, whose change the turn begins by proposing again.
    again: str | None = None
    # Whether a conversation that it begins stays until it is deleted.
    is_kept: bool = False
    # A conversation stays with the custom agent that it began with, whether or not later messages name it.
    agent_id: str | None = None
    # Whether `session_id`, if given, has to name a conversation that exists.
    must_exist: bool = False
    context: dict[str, Any] | None = None


def conversation_for(
    session: Session, principal: Principal, question: Question, now: datetime
) -> tuple[Conversation, CustomAgent | None]:
    """Locked, or else new. Raises where its agent may not answer."""
    given = question.session_id
    conversation = find_conversation(session, principal, given, lock=True) if given else None
    agent = find_agent(session, principal, question.agent_id) if question.agent_id else None
    if agent and given and (conversation or question.must_exist):
        thread(session, principal, agent, given)
    if conversation is None:
        conversation = new_conversation(principal, given, question.channel, now, is_kept=question.is_kept)
        conversation.agent_id = agent.key if agent else None
        session.add(conversation)
    elif conversation.agent_id and not agent:
        agent = agent_by_key(session, conversation.agent_id)
    return conversation, agent and answering(agent, principal)
