"""The loop: ask the provider, run its calls, pause at gates, until it has answered."""

import logging
import math
import threading
import time
from collections.abc import Generator, Iterable, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from sqlalchemy.exc import DBAPIError, IntegrityError

from accounts.principals import principal_for
from accounts.quotas import charge
from agent import conversations, gates
from agent.approval import Answer, owed_proposals, resolve
from agent.calls import attachments, finish, run_call, shared_result
from agent.capacity import Capacity
from agent.custom import credits
from agent.custom.store import agent_by_key, agent_of, is_answering
from agent.events import (
    ChoicesOffered,
    Done,
    Event,
    Failed,
    GateAnswered,
    Heartbeat,
    Paused,
    Thinking,
    ToolCalled,
    ToolFinished,
    TurnStarted,
)
from agent.failures import explain
from agent.focus import checked_context, focus_of
from agent.gates import TurnState
from agent.listening import listen
from agent.messages import AssistantMessage, Choice, Message, Result, ToolCall, UserMessage
from agent.providers.base import TOO_MANY_STEPS, Context, Part, Provider, ProviderError, Reasoning, Text, Usage
from agent.questions import LONGEST_MESSAGE, Question, conversation_for
from agent.receipts import tally, with_undos
from agent.tools.loading import LOAD
from agent.tools.shared import SHARED
from agent.tools.toolbox import toolbox
from agent.turn import Turn
from models.outages import BusyError, DatabaseUnavailableError
from records.errors import ConflictError, InvalidError, listed, quoted
from records.gateway import Records
from records.principal import Principal
from records.view import View

HEARTBEAT_SECONDS = 5.0
PLANNER = "builtin"

Events = Generator[Event, None, None]
_Item = TypeVar("_Item")

log = logging.getLogger("steward.runner")


class Runner:
    """`ask` and `confirm` raise a refusal, if any, on the first `next`. After that, failures are events.

    Each step is stored before its event is yielded, because a reader that has gone closes the generator there.
    """

    def __init__(self, records: Records, providers: Mapping[str, Provider], font: Path | None = None) -> None:
        """The first provider is the default. `font` is for the scripts that a report's own lacks."""
        self._records = records
        self._database = records.database
        self._closes_at = math.inf
        self.capacity = Capacity()
        self.providers = providers
        self.font = font

    @property
    def default_provider(self) -> str:
        return next(iter(self.providers))

    def ask(self, principal: Principal, question: Question, correlation_id: str) -> Events:
        with self.capacity.place():
            turn, started = self._begin(principal, question)
            yield from self._carry(turn, [started], correlation_id)

    def confirm(self, principal: Principal, answer: Answer, correlation_id: str) -> Events:
        with self.capacity.place():
            yield from self._resume(principal, answer, correlation_id)

    def _resume(self, principal: Principal, answer: Answer, correlation_id: str) -> Events:
        turn, view = None, self._records.view(principal)
        with self._database.write() as session:
            conversation = conversations.own_conversation(session, principal, answer.session_id, lock=True)
            gate = gates.find_gate(session, answer.session_id, answer.gate_id, self._records.clock())
            agent = agent_by_key(session, conversation.agent_id) if conversation.agent_id else None
            if gate.status == "waiting" and agent and not is_answering(agent, principal):
                gate = gates.settle(session, gate, "expired")
            if gate.status == "waiting":
                view = self._records.view(agent.limiting(principal)) if agent else view
                writer = self._records.writer(session, view.principal)
                turn = Turn(self._records, session, conversation, view, gate.turn, agent)
                opening = resolve(session, writer, turn, gate, answer)
        if turn is None:
            yield GateAnswered(gate, taken=False)
        else:
            yield from self._carry(turn, opening, correlation_id)

    def current_view(self, principal: Principal, session_id: str) -> View:
        """For a conversation's results and buttons: the user's rights of this moment, within its agent's scope."""
        with self._database.read() as session:
            principal = principal_for(session, principal.user_id, principal.tenant.id)
            agent = agent_of(session, principal, session_id)
        return self._records.view(agent.limiting(principal) if agent else principal)

    def stop(self, principal: Principal, session_id: str) -> bool:
        """Asks the running turn to end, on whichever worker it is. False if none is running."""
        with self._database.write() as session:
            conversation = conversations.own_conversation(session, principal, session_id, lock=True)
            conversation.stop_requested = conversations.is_running(conversation, self._records.clock())
            return conversation.stop_requested

    def close(self, after_seconds: float = 0) -> None:
        """Then this process's turns end at their next step, and free their sessions. Safe in a signal handler."""
        self._closes_at = min(self._closes_at, time.monotonic() + after_seconds)

    @property
    def is_closed(self) -> bool:
        return time.monotonic() >= self._closes_at

    def _is_stand_in(self, provider: str) -> bool:
        return provider == PLANNER != self.default_provider

    def _should_stop(self, turn: Turn) -> bool:
        if self.is_closed:
            raise ConflictError("The server is stopping. Ask again in a moment.")
        return turn.should_stop()

    def _run_call(self, turn: Turn, call: ToolCall) -> ToolFinished | Paused | None:
        with self.capacity.step():
            return run_call(self._records, turn, call)

    def _begin(self, principal: Principal, question: Question) -> tuple[Turn, TurnStarted]:
        if not question.text.strip() or "\0" in question.text or len(question.text) > LONGEST_MESSAGE:
            raise InvalidError(f"A message is 1 to {LONGEST_MESSAGE:,} characters of text, not all of them blank.")
        provider = question.provider or self.default_provider
        if provider not in self.providers:
            raise InvalidError(f"There is no provider {quoted(provider)}. Set up here: {listed(self.providers)}.")
        message = UserMessage(question.text, self._is_stand_in(provider), checked_context(question.context))
        view, now, metered = self._records.view(principal), self._records.clock(), None
        with self._database.write(is_interim=True) as session:
            conversation, agent = conversation_for(session, principal, question, now)
            view = self._records.view(agent.limiting(principal)) if agent else view
            state = TurnState(provider, question.max_iterations, question.gated)
            turn = Turn(self._records, session, conversation, view, state, agent)
            try:
                turn.begin(session, conversation, message)
            except IntegrityError as error:
                raise ConflictError("Another turn has just begun this conversation.") from error
            if agent:
                metered = credits.open_meter(session, agent, principal.user_id, turn.session_id, turn.state.number, now)
                turn.state = replace(turn.state, meter=metered.id, tier=agent.settings.model)
            renewed = turn.propose_again(session, question.again) if question.again else None
            # Last, since it holds the domain's count until the transaction ends.
            charge(session, principal, now)
        return turn, TurnStarted(
            turn.session_id, turn.state.number, message.text, message.to_stand_in, agent, metered, renewed
        )

    def _carry(self, turn: Turn, opening: Iterable[Event], correlation_id: str) -> Events:
        """Runs a turn to its end, and lets go of the lease however that comes."""
        parts: list[Part] = []
        try:
            yield from opening
            if turn.holds_lease:
                yield from self._loop(turn, parts)
        except Exception as error:  # noqa: BLE001 - explained to the user, and logged if unexpected
            message = explain(error, correlation_id)
            model_failed = isinstance(error, ProviderError) and turn.state.provider != PLANNER
            if saved := tally(turn.own_messages).saved:
                # A model's failure would advise asking again, and so writing again.
                cause = "There is no need to ask for that change again." if model_failed else message
                message = f"Your change was saved, but the reply failed. {cause}"
            if isinstance(error, BusyError):
                # Storing the failure would mean the same wait again.
                turn.holds_lease = False
            _break_off(turn, parts, error=message, model_failed=model_failed)
            yield Failed(message, has_stand_in=model_failed and not saved)
        finally:
            _break_off(turn, parts)

    def _loop(self, turn: Turn, parts: list[Part]) -> Events:
        """`parts` is the reply under way, kept by the caller in case the turn ends in the middle of it."""
        while not self._should_stop(turn):
            if pending := turn.pending_calls:
                yield ToolCalled(pending[0])
                if pending[0].name in SHARED and not pending[0].problem:
                    yield from self._run_shared(turn, pending[0])
                elif outcome := self._run_call(turn, pending[0]):
                    yield outcome
                    if isinstance(outcome, Paused):
                        return
                continue
            must_answer = turn.state.iterations >= turn.state.max_iterations
            turn.state = replace(turn.state, iterations=turn.state.iterations + 1)
            yield Thinking(turn.state.iterations)
            if not (yield from self._hear(turn, parts, must_answer=must_answer)):
                break
            if turn.state.provider != PLANNER and owed_proposals(turn.own_messages) and not _assembled(parts).calls:
                parts.append(aside := Text("\n\nYour note was not applied. The same change waits again."))
                yield aside
            reply = _completed(_assembled(parts), turn, must_answer=must_answer)
            if _only_loads(reply) and not any(map(_only_loads, turn.own_messages)):
                # A caller who sets the rounds knows nothing of tools that have to be loaded first.
                turn.state = replace(turn.state, max_iterations=turn.state.max_iterations + 1)
            with self.capacity.step(), turn.writing(is_interim=bool(reply.calls)) as session:
                turn.add(session, reply)
                if not reply.calls:
                    turn.release(session)
            parts.clear()
            if not reply.calls:
                if reply.choices:
                    yield ChoicesOffered(reply.choices)
                yield Done(turn.session_id, changes=tally(turn.own_messages))
                return
        _break_off(turn, parts)
        yield Done(turn.session_id, stopped=True)

    def _hear(self, turn: Turn, parts: list[Part], *, must_answer: bool) -> Generator[Event, None, bool]:
        """Collects one reply in `parts`. False if the turn was stopped first."""
        provider = self.providers.get(turn.state.provider) or self.providers[self.default_provider]
        view, agent = (
            turn.view,
            turn.agent.settings.model_copy(update={"model": turn.state.tier}) if turn.agent else None,
        )
        asked = next(message for message in turn.own_messages if isinstance(message, UserMessage))
        focus, messages = focus_of(view, asked.context), with_undos(turn.messages, view)
        context = Context(messages, toolbox(view.shape), view, must_answer, agent=agent, focus=focus)
        stream = listen(
            lambda: provider.reply(context), context.abandoned, f"provider-{provider.name}", self.capacity.tick
        )
        return (yield from self._attend(turn, stream, parts))

    def _run_shared(self, turn: Turn, call: ToolCall) -> Events:
        results: list[Result] = []
        view, abandoned = turn.view, threading.Event()
        work = shared_result(self._records, turn, call, self.font, abandoned)
        if (yield from self._attend(turn, listen(work, abandoned, call.name, self.capacity.tick), results)):
            yield finish(turn, call, results[0])
            yield from attachments(self._records, view, results[0])

    def _attend(
        self, turn: Turn, items: Generator[_Item | None, None, None], parts: list[_Item]
    ) -> Generator[Event, None, bool]:
        """Collects what comes in `parts`, and keeps the turn alive meanwhile. False if it was stopped first."""
        view, spoke_at = turn.view, time.monotonic()
        with closing(items) as stream:
            for part in stream:
                if part is not None:
                    parts.append(part)
                elif self._should_stop(turn):
                    return False
                elif turn.narrowed_since(view):
                    parts.clear()
                    raise ConflictError("Your access changed while this was being answered. Ask again.")
                if isinstance(part, Text | Usage) or time.monotonic() - spoke_at >= HEARTBEAT_SECONDS:
                    yield part if isinstance(part, Text | Usage) else Heartbeat()
                    spoke_at = time.monotonic()
        return True


def _assembled(parts: list[Part]) -> AssistantMessage:
    texts = [part for part in parts if isinstance(part, Text)]
    return AssistantMessage(
        text="".join(part.text for part in texts),
        markdown=all(part.markdown for part in texts),
        calls=tuple(part for part in parts if isinstance(part, ToolCall)),
        choices=tuple(part for part in parts if isinstance(part, Choice)),
        reasoning="".join(part.text for part in parts if isinstance(part, Reasoning)),
        input_tokens=sum(part.input_tokens for part in parts if isinstance(part, Usage)),
        output_tokens=sum(part.output_tokens for part in parts if isinstance(part, Usage)),
    )


def _only_loads(message: Message) -> bool:
    return isinstance(message, AssistantMessage) and {call.name for call in message.calls} == {LOAD}


def _completed(reply: AssistantMessage, turn: Turn, *, must_answer: bool) -> AssistantMessage:
    calls = () if must_answer else reply.calls
    # A change that was sent back with a note returns as a fresh gate, whether or not the provider proposes it.
    calls = calls or tuple(owed_proposals(turn.own_messages))
    if not (calls or reply.choices or reply.text.strip()):
        raise ProviderError(TOO_MANY_STEPS if must_answer else "The model gave an empty reply. Ask again.")
    return replace(reply, calls=calls)


def _break_off(turn: Turn, parts: list[Part], *, error: str = "", model_failed: bool = False) -> None:
    """Keeps the text of an unfinished reply and none of its calls. Does nothing once the turn has ended."""
    if not turn.holds_lease:
        return
    said = replace(_assembled(parts), calls=(), choices=(), reasoning="")
    try:
        with turn.writing() as session:
            turn.close_calls(session)
            turn.add(session, replace(said, error=error, stopped=not error, model_failed=model_failed))
            turn.release(session)
    except ConflictError:
        turn.abandon(said)
    except (DatabaseUnavailableError, DBAPIError):
        log.warning("Could not close a turn of session %s; its lease will lapse.", turn.session_id)
        turn.holds_lease = False
