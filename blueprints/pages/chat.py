"""The chat component's requests, and the page that holds nothing else."""

from typing import Literal

from flask import Blueprint, Response, current_app, render_template, request

from agent.approval import Answer
from agent.conversations import find_conversation, latest_conversation, own_conversation
from agent.gates import Gate, find_gate, own_gate
from agent.messages import Arguments
from agent.planner.examples import example_questions
from agent.questions import Question
from agent.replay import Replay, replay
from agent.tools.display import size_in_words
from blueprints import identity
from blueprints.exchange import Body, Identifier, Note, correlation_id, event_stream
from blueprints.forms import read_form
from blueprints.pages import card_actions, result_actions
from blueprints.pages.card_edits import edited_arguments
from blueprints.pages.live import LiveTurn
from blueprints.pages.results import fingerprint
from blueprints.pages.shell import render_page
from blueprints.pages.transcript import Transcript
from blueprints.services import services
from models import jsontext
from models.base import new_uuid
from models.conversations import Conversation
from records.view import View

CHANNEL = "chat"

# Names the conversation that "New conversation" put away, so that a reload does not bring it back.
_PUT_AWAY = "steward_put_away"

blueprint = Blueprint("chat", __name__)
blueprint.register_blueprint(result_actions.blueprint)
blueprint.register_blueprint(card_actions.blueprint)
blueprint.add_app_template_filter(fingerprint)
blueprint.add_app_template_filter(size_in_words, "file_size")
blueprint.add_app_template_filter(jsontext.dumps, "exact_json")


class Resumed(Body):
    session_id: Identifier | None = None


class InConversation(Body):
    session_id: Identifier


class Message(InConversation):
    message: str = ""
    # From a button, which is sent in place of what is typed.
    suggestion: str = ""
    waiting_gate: Identifier | None = None
    # An expired gate, from its own button.
    again: Identifier | None = None
    # Set while the planner stands in for a model that is down.
    provider: Literal["builtin"] | None = None


class Decision(InConversation):
    gate_id: Identifier
    approved: bool
    edited: bool = False
    note: Note = ""


@blueprint.get("/assistant")
def assistant() -> str:
    return render_page("assistant.html", identity.view())


@blueprint.get("/chat")
def conversation() -> str:
    """The conversation named, or else the user's latest."""
    view = identity.view()
    named = read_form(Resumed).session_id
    with services().database.read() as session:
        if named:
            found = find_conversation(session, view.principal, named)
        else:
            latest = latest_conversation(session, view.principal, CHANNEL)
            found = None if latest and _mark(latest) == request.cookies.get(_PUT_AWAY) else latest
    if found is None:
        return _shown(view, None)
    view = identity.conversation_view(found.id)
    with services().database.read() as session:
        past = replay(session, own_conversation(session, view.principal, found.id), view)
    return _shown(view, past)


@blueprint.post("/chat/new")
def new_conversation() -> Response:
    view = identity.view()
    response = Response(_shown(view, None))
    with services().database.read() as session:
        if latest := latest_conversation(session, view.principal, CHANNEL):
            response.set_cookie(_PUT_AWAY, _mark(latest), path="/chat", httponly=True, samesite="Lax")
    return response


@blueprint.post("/chat/messages")
def send() -> Response:
    view, form = identity.view(), read_form(Message)
    live = LiveTurn(services().runner, _transcript(view), _waiting_gate(view, form))
    text = "Propose that again" if form.again else form.suggestion or form.message
    question = Question(text, CHANNEL, form.session_id, form.provider, again=form.again, is_kept=True)
    return event_stream(services().runner.ask(view.principal, question, correlation_id()), live.render)


@blueprint.post("/chat/decisions")
def decide() -> Response:
    form = read_form(Decision)
    view = identity.conversation_view(form.session_id)
    live = LiveTurn(services().runner, _transcript(view))
    answer = Answer(form.session_id, form.gate_id, form.approved, _edits(view, form), form.note)
    return event_stream(services().runner.confirm(identity.principal(), answer, correlation_id()), live.render)


@blueprint.post("/chat/stop")
def stop() -> Response:
    services().runner.stop(identity.principal(), read_form(InConversation).session_id)
    return Response(status=204)


def _shown(view: View, past: Replay | None) -> str:
    """A conversation has its id before its first message, so that even a first turn can be found again."""
    if past is None:
        return render_template("chat/conversation.html", session_id=new_uuid(), starters=example_questions(view))
    entries = map(_transcript(view).entry, past.events)
    return render_template("chat/conversation.html", session_id=past.session_id, past=past, entries=entries)


def _transcript(view: View) -> Transcript:
    return Transcript(current_app.jinja_env, services().database, view)


def _mark(conversation: Conversation) -> str:
    return f"{conversation.id}.{conversation.turn_count}"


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
