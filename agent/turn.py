"""A running turn's hold on its conversation: the lease, and the messages so far."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import timedelta

from sqlalchemy import bindparam, select, update
from sqlalchemy.orm import Session

from accounts.principals import principal_for
from agent import conversations, gates
from agent.custom import credits
from agent.custom.settings import CustomAgent, OutputPreferences
from agent.custom.store import agent_by_key, answering
from agent.gates import Gate, TurnState
from agent.messages import (
    AssistantMessage,
    Message,
    Result,
    ToolCall,
    ToolMessage,
    UserMessage,
    new_call_id,
    request_in,
    unanswered_calls,
)
from agent.tools.tool import failure
from models.base import new_uuid
from models.conversations import Conversation
from models.outages import DatabaseUnavailableError
from records.change import Change, Origin
from records.errors import ConflictError
from records.gateway import Records
from records.view import View
from records.wording import describe_change

LEASE = timedelta(seconds=30)
REMEMBERED_TURNS = 12

_USUAL_OUTPUT = OutputPreferences()
_HELD = (Conversation.id == bindparam("session"), Conversation.lease == bindparam("held"))
_WHILE_HELD = update(Conversation).where(*_HELD).returning(Conversation.stop_requested)
_STOP_REQUESTED = select(Conversation.stop_requested).where(*_HELD)


class Turn:
    """Creating one takes the lease, in the caller's transaction, which must hold the conversation's lock."""

    def __init__(
        self,
        records: Records,
        session: Session,
        conversation: Conversation,
        view: View,
        state: TurnState,
        agent: CustomAgent | None,
    ) -> None:
        now = records.clock()
        if conversations.is_running(conversation, now):
            raise ConflictError("This conversation is still answering. Wait for it to finish, or stop it.")
        self._records = records
        self._lease = new_uuid()
        self._channel = conversation.channel
        self._entries = (
            conversations.recent_entries(session, conversation, REMEMBERED_TURNS) if conversation.turn_count else []
        )
        self._withheld_through = conversations.withheld_through(conversation, self._entries, view)
        self._closed_at_turn = conversation.closed_at_turn or 0
        self._renewed_at = now
        self.session_id = conversation.id
        self.agent = agent
        self.view = view
        self.state = state
        self.holds_lease = True
        # As of the latest write transaction, in which it cannot change.
        self.stop_requested = False
        conversation.withheld_through = self._withheld_through
        conversation.reach = view.reach()
        conversation.lease, conversation.lease_expires_at = self._lease, now + LEASE
        conversation.stop_requested = False
        conversation.updated_at = now

    @property
    def messages(self) -> list[Message]:
        since = (entry for entry in self._entries if entry.turn > self._closed_at_turn)
        return [conversations.as_allowed(entry, self._withheld_through) for entry in since]

    @property
    def pending_calls(self) -> list[ToolCall]:
        """One that was made under wider access comes back with a `problem`, and so never runs."""
        return unanswered_calls(self.messages)

    @property
    def own_messages(self) -> list[Message]:
        own = (entry for entry in self._entries if entry.turn == self.state.number)
        return [conversations.as_allowed(entry, self._withheld_through) for entry in own]

    @property
    def preferences(self) -> OutputPreferences:
        return self.agent.settings.output_preferences if self.agent else _USUAL_OUTPUT

    @property
    def origin(self) -> Origin:
        return Origin(
            self._channel, self.state.request, self.session_id, self.agent.settings.name if self.agent else ""
        )

    def own_gates(self, session: Session) -> list[Gate]:
        first = next(entry.id for entry in self._entries if entry.turn == self.state.number)
        return gates.gates_since(session, self.session_id, first, self.view.now)

    def begin(self, session: Session, conversation: Conversation, message: UserMessage) -> None:
        """First closes whatever the last turn left open, be it at a gate, by Stop, or because its worker died."""
        self.state = replace(self.state, number=conversation.turn_count)
        if self.pending_calls:
            gates.expire_waiting(session, self.session_id)
            self.close_calls(session)
        conversation.title = conversation.title or " ".join(message.text.split())[:80]
        conversation.turn_count += 1
        self.state = replace(self.state, number=conversation.turn_count)
        session.flush()
        self.add(session, message)
        self.state = replace(self.state, request=request_in(self.messages))

    def propose_again(self, session: Session, gate_id: str) -> Gate:
        """Makes an expired gate's call the turn's first, to be worked out afresh."""
        gate = gates.find_gate(session, self.session_id, gate_id, self.view.now)
        if gate.status != "expired":
            raise ConflictError("That card has been answered or proposed again meanwhile.")
        if gate.message_id <= self._withheld_through:
            raise ConflictError(conversations.ACCESS_NARROWED)
        self.state = replace(self.state, request=gate.turn.request or self.state.request)
        self.add(session, AssistantMessage(calls=(replace(gate.call, id=new_call_id()),)))
        return gates.settle(session, gate, "renewed")

    def add(self, session: Session, message: Message) -> None:
        now = self._records.clock()
        self._entries.append(conversations.store_message(session, self.session_id, self.state.number, message, now))
        if isinstance(message, AssistantMessage):
            self._meter(session, message)

    def abandon(self, said: AssistantMessage) -> None:
        """For a turn whose conversation has gone, or gone on without it. What the model said still has its cost."""
        self.holds_lease = False
        with suppress(DatabaseUnavailableError), self._records.database.write() as session:
            self._meter(session, said)

    def _meter(self, session: Session, said: AssistantMessage) -> None:
        if self.state.meter and said.input_tokens + said.output_tokens:
            credits.add_tokens(session, self.state.meter, said.input_tokens, said.output_tokens)

    def answer(self, session: Session, call: ToolCall, result: Result) -> None:
        self.add(session, ToolMessage(call.id, call.name, result))

    def close_calls(self, session: Session) -> None:
        """Model servers refuse a history in which a call has no result."""
        for call in self.pending_calls:
            self.answer(session, call, failure("This did not run, so nothing was changed.") | {"skipped": True})

    def pause(self, session: Session, call: ToolCall, change: Change, view: View) -> Gate:
        """`view` is the writer's own, so that the words come from the same transaction as the change."""
        gate = gates.open_gate(
            session,
            self.session_id,
            call=call,
            change=change,
            prompt=f"{describe_change(view, change)}?",
            turn=self.state,
            message_id=self._entries[-1].id,
            now=view.now,
        )
        self.release(session)
        return gate

    @contextmanager
    def writing(self, *, is_interim: bool = False) -> Iterator[Session]:
        """A write transaction that renews the lease, or raises if another turn has taken it."""
        count = len(self._entries)
        try:
            with self._records.database.write(is_interim=is_interim) as session:
                self._renewed_at = now = self._records.clock()
                if not self._set(session, lease_expires_at=now + LEASE, updated_at=now):
                    raise ConflictError("This conversation was deleted, or has gone on without this turn.")
                yield session
        except BaseException:
            del self._entries[count:]
            self.holds_lease = True
            raise

    def release(self, session: Session) -> None:
        session.flush()
        self._set(session, lease=None, lease_expires_at=None)
        self.holds_lease = False

    def should_stop(self) -> bool:
        """Also keeps the lease alive, and brings `view` up to the user's rights of this moment."""
        known = self.view.principal
        with self._records.database.snapshot() as connection:
            stop = connection.scalar(_STOP_REQUESTED, {"session": self.session_id, "held": self._lease})
            principal = principal_for(connection, known.user_id, known.tenant.id)
            # Narrowing an agent gives its domain a new revision.
            if self.agent and self.agent.limiting(principal) != known:
                with Session(connection) as session:
                    self.agent = answering(agent_by_key(session, self.agent.key), principal)
        principal = self.agent.limiting(principal) if self.agent else principal
        earlier, self.view = self.view, self._records.view(principal)
        if principal != known:
            if self.narrowed_since(earlier):
                self._withheld_through = self._entries[-1].id
            with self.writing() as session:
                self._set(session, reach=self.view.reach(), withheld_through=self._withheld_through)
        elif stop is None or self._records.clock() - self._renewed_at > LEASE / 3:
            with self.writing(is_interim=True):
                pass
        return bool(stop)

    def narrowed_since(self, earlier: View) -> bool:
        return self.view.principal != earlier.principal and not self.view.covers(earlier.reach())

    def _set(self, session: Session, **values: object) -> bool:
        parameters = {"session": self.session_id, "held": self._lease, **values}
        stop_requested = session.connection().scalar(_WHILE_HELD, parameters)
        self.stop_requested = bool(stop_requested)
        return stop_requested is not None
