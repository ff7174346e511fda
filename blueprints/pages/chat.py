"""The chat component's requests."""

from typing import Literal

from flask import Blueprint, Response, request

from agent.approval import Answer
from agent.conversations import own_conversation
from agent.custom.settings import CustomAgent
from agent.custom.store import agent_of, is_answering
from agent.gates import Gate, find_gate, own_gate
from agent.messages import Arguments, UserMessage
from agent.questions import Question
from agent.retries import latest_attempt, to_retry
from agent.runner import Events
from agent.tools.display import size_in_words
from blueprints import identity
from blueprints.exchange import Body, Identifier, Note, correlation_id, event_stream
from blueprints.forms import read_form
from blueprints.pages import assistant, browser_zone, card_actions, chat_opening, on_screen, result_actions
from blueprints.pages.agents.form import posted_trial
from blueprints.pages.card_edits import edited_arguments
from blueprints.pages.chat_opening import CHANNEL, available_agent, transcript_for
from blueprints.pages.live import LiveTurn
from blueprints.pages.results import fingerprint
from blueprints.services import services
from models import jsontext
from records.errors import ConflictError
from records.view import View

blueprint = Blueprint("chat", __name__)
blueprint.register_blueprint(browser_zone.blueprint)
blueprint.register_blueprint(assistant.blueprint)
blueprint.register_blueprint(on_screen.blueprint)
blueprint.register_blueprint(chat_opening.blueprint)
blueprint.register_blueprint(result_actions.blueprint)
blueprint.register_blueprint(card_actions.blueprint)
blueprint.add_app_template_filter(fingerprint)
blueprint.add_app_template_filter(size_in_words, "file_size")
blueprint.add_app_template_filter(jsontext.dumps, "exact_json")


class InConversation(Body):
    session_id: Identifier


class Turning(InConversation):
    # The builder's form comes with it, and stands for the agent.
    trial: bool = False


class Message(Turning, on_screen.OnScreen):
    # Counts only for a conversation's first message.
    agent_id: Identifier | None = None
    message: str = ""
    # From a button, which is sent in place of what is typed.
    suggestion: str = ""
    waiting_gate: Identifier | None = None
    # An expired gate, from its own button.
    again: Identifier | None = None
    # The number of a turn that did not finish, from its own button.
    retry: int | None = None
    # Set while the planner stands in for a model that is down.
    provider: Literal["builtin"] | None = None


class Decision(Turning):
    gate_id: Identifier
    approved: bool
    edited: bool = False
    note: Note = ""


@blueprint.before_request
def _prepare() -> None:
    # Before any form is read, so that a sign-in that has ended is what the user is told of.
    identity.principal()
    # In a trial, a card's buttons also work within the builder's form as it is now.
    if request.blueprint in ("chat.result_actions", "chat.card_actions") and request.form.get("trial"):
        posted_trial()


@blueprint.post("/chat/messages")
def send() -> Response:
    view, form = identity.view(), read_form(Message)
    agent = _agent(form)
    if agent is None and form.agent_id and (agent := available_agent(form.agent_id)) is None:
        raise ConflictError("That agent is no longer available. Start a new conversation.")
    live = LiveTurn(services().runner, transcript_for(view, agent), _waiting_gate(view, form))
    asked = _asked(view, form)
    # The runner says better why a conversation's own agent cannot answer, so that one goes unnamed.
    named = agent.id if agent and is_answering(agent, view.principal) else None
    question = Question(
        asked.text,
        CHANNEL,
        form.session_id,
        form.provider,
        again=form.again,
        is_kept=not form.trial,
        agent_id=named,
        context=asked.context,
    )
    return _stream(services().runner.ask(view.principal, question, correlation_id()), live)


@blueprint.post("/chat/decisions")
def decide() -> Response:
    form = read_form(Decision)
    agent = _agent(form)
    view = identity.conversation_view(form.session_id)
    transcript = transcript_for(view, agent)
    with services().database.read() as session:
        if attempt := latest_attempt(session, view.principal, form.session_id):
            transcript.resume(attempt)
    live = LiveTurn(services().runner, transcript)
    answer = Answer(form.session_id, form.gate_id, form.approved, _edits(view, form), form.note)
    return _stream(services().runner.confirm(identity.principal(), answer, correlation_id()), live)


@blueprint.post("/chat/stop")
def stop() -> Response:
    services().runner.stop(identity.principal(), read_form(InConversation).session_id)
    return Response(status=204)


def _stream(events: Events, live: LiveTurn) -> Response:
    """Following a link closes the stream, and is no wish to stop: the next page waits for the reply."""
    return event_stream(events, live.render, goes_on=True)


def _asked(view: View, form: Message) -> UserMessage:
    if form.retry is None:
        return UserMessage(
            "Propose that again" if form.again else form.suggestion or form.message, context=form.described
        )
    # With the record that was on screen then, whichever page it is retried from.
    with services().database.read() as session:
        return to_retry(session, view, form.session_id, form.retry)


def _agent(form: Turning) -> CustomAgent | None:
    if form.trial:
        return posted_trial()
    with services().database.read() as session:
        return agent_of(session, identity.principal(), form.session_id)


def _edits(view: View, form: Decision) -> Arguments | None:
    if not (form.approved and form.edited):
        return None
    with services().database.read() as session:
        gate = own_gate(session, view, form.session_id, form.gate_id)
    return edited_arguments(view, gate, request.form) if gate.status == "waiting" else None


def _waiting_gate(view: View, form: Message) -> Gate | None:
    if form.waiting_gate is None:
        return None
    with services().database.read() as session:
        own_conversation(session, view.principal, form.session_id)
        return find_gate(session, form.session_id, form.waiting_gate, view.now)
