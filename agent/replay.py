"""A stored conversation as the events that it was live, so that one set of templates shows both."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy.orm import Session

from agent import conversations
from agent.events import ChoicesOffered, Done, Event, Failed, Paused, Thinking, ToolCalled, ToolFinished, TurnStarted
from agent.gates import gates_since
from agent.messages import AssistantMessage, Message, ToolCall, ToolMessage, UserMessage
from agent.providers.base import Text
from agent.receipts import Tally, tally
from models.conversations import Conversation
from records.view import View

SHOWN_TURNS = 30

_CUT_OFF = "The server stopped before this was answered."


@dataclass(frozen=True)
class Replay:
    """Here `Paused` is any gate, with its status of today, and other events may follow it."""

    session_id: str
    events: list[Event]
    is_running: bool
    # How many earlier turns are left out.
    omitted_turns: int


def replay(session: Session, conversation: Conversation, view: View, turns: int = SHOWN_TURNS) -> Replay:
    running = conversations.is_running(conversation, view.now)
    omitted = max(0, conversation.turn_count - turns)
    return Replay(conversation.id, list(_events(session, conversation, view, turns)), running, omitted)


def _events(session: Session, conversation: Conversation, view: View, most_turns: int) -> Iterator[Event]:
    entries = conversations.recent_entries(session, conversation, most_turns)
    if not entries:
        return
    withheld = conversations.withheld_through(conversation, entries, view)
    gates = defaultdict(list)
    for gate in gates_since(session, conversation.id, entries[0].id, view.now):
        gates[gate.message_id].append(gate)
    calls: dict[str, ToolCall] = {}
    turns = defaultdict[int, list[Message]](list)
    for entry in entries:
        turns[entry.turn].append(entry.message)
        match message := conversations.as_allowed(entry, withheld):
            case UserMessage():
                yield TurnStarted(conversation.id, entry.turn, message.text, message.to_stand_in)
            case AssistantMessage():
                yield Thinking(sum(isinstance(each, AssistantMessage) for each in turns[entry.turn]))
                calls |= {call.id: call for call in message.calls}
                yield from _reply(conversation.id, message, tally(turns[entry.turn]))
            case ToolMessage() if entry.id > withheld and not message.result.get("skipped"):
                yield ToolCalled(calls[message.call_id])
                yield ToolFinished(calls[message.call_id], message.result)
        if entry.id > withheld:
            yield from map(Paused, gates[entry.id])
        elif any(gate.status == "waiting" for gate in gates[entry.id]):
            yield Text(conversations.ACCESS_NARROWED, markdown=False)
    last = entries[-1]
    has_ended = gates[last.id] or (isinstance(last.message, AssistantMessage) and not last.message.calls)
    if not (has_ended or conversations.is_running(conversation, view.now)):
        yield Failed(_CUT_OFF)


def _reply(session_id: str, message: AssistantMessage, changes: Tally) -> Iterator[Event]:
    if message.text:
        yield Text(message.text, message.markdown)
    if message.choices:
        yield ChoicesOffered(message.choices)
    if message.error:
        yield Failed(message.error, has_stand_in=message.model_failed and not changes.saved)
    elif not message.calls:
        yield Done(session_id, message.stopped, changes)
