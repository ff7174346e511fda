"""Which conversation the chat opens with, and with which agent."""

from contextlib import suppress

from flask import Blueprint, Response, current_app, render_template, request

from agent.conversations import find_conversation, latest_conversation, own_conversation
from agent.custom.settings import CustomAgent
from agent.custom.store import Criteria, agent_of, find_agent, is_answering
from agent.planner.examples import STARTERS, example_questions
from agent.replay import replay
from blueprints import identity
from blueprints.exchange import Body, Identifier
from blueprints.forms import read_form
from blueprints.pages.agents.form import posted_trial
from blueprints.pages.agents.offers import offer_of, offers
from blueprints.pages.transcript import Transcript
from blueprints.services import services
from models.base import new_uuid
from models.conversations import Conversation
from records.errors import InvalidError, NotFoundError
from records.view import View

CHANNEL = "chat"

# Names the conversation that "New conversation" put away, so that a reload does not bring it back.
_PUT_AWAY = "steward_put_away"
# Names the agent that was picked then, since a conversation is stored only with its first message.
_PICKED = "steward_agent"

blueprint = Blueprint("opening", __name__)


class Resumed(Body):
    session_id: Identifier | None = None
    agent_id: Identifier | None = None


class Starting(Body):
    agent_id: Identifier | None = None
    # The builder's form comes with it, and stands for the agent.
    trial: bool = False


@blueprint.get("/chat")
def conversation() -> str:
    """The conversation named, or else the user's latest."""
    view, form = identity.view(), read_form(Resumed)
    with services().database.read() as session:
        if form.session_id:
            found = find_conversation(session, view.principal, form.session_id)
        else:
            latest = latest_conversation(session, view.principal, CHANNEL)
            found = None if latest and _mark(latest) == request.cookies.get(_PUT_AWAY) else latest
    if found:
        return _resumed(view, found.id)
    if form.session_id:
        agent = available_agent(form.agent_id)
        return _fresh(view, agent, is_replaced=bool(form.agent_id) and agent is None)
    user, _, picked = request.cookies.get(_PICKED, "").partition(".")
    return _fresh(view, available_agent(picked) if user == view.principal.user_uuid else None)


@blueprint.post("/chat/new")
def new_conversation() -> Response | str:
    view, form = identity.view(), read_form(Starting)
    if form.trial:
        return _trial(view)
    agent = available_agent(form.agent_id)
    response = Response(_fresh(view, agent, is_replaced=bool(form.agent_id) and agent is None))
    cookies = {_PICKED: f"{view.principal.user_uuid}.{agent.id if agent and agent.status != 'trial' else ''}"}
    with services().database.read() as session:
        if latest := latest_conversation(session, view.principal, CHANNEL):
            cookies[_PUT_AWAY] = _mark(latest)
    for name, value in cookies.items():
        response.set_cookie(name, value, path="/chat", httponly=True, samesite="Lax")
    return response


def available_agent(agent_id: str | None) -> CustomAgent | None:
    """None unless it may answer this user now."""
    if agent_id:
        with services().database.read() as session, suppress(NotFoundError):
            agent = find_agent(session, identity.principal(), agent_id)
            return agent if is_answering(agent, identity.principal()) else None
    return None


def transcript_for(view: View, agent: CustomAgent | None) -> Transcript:
    return Transcript(current_app.jinja_env, services().database, view, agent)


def _trial(view: View) -> str:
    try:
        return _fresh(view, posted_trial())
    except InvalidError as error:
        return render_template("chat/conversation.html", session_id=new_uuid(), unready=str(error), choices=None)


def _fresh(view: View, agent: CustomAgent | None, *, is_replaced: bool = False) -> str:
    """A conversation has its id before its first message, so that even a first turn can be found again."""
    scoped = services().records.view(agent.limiting(view.principal)) if agent else view
    suggested = offer_of(agent, view).prompts if agent and scoped.shape.entities else []
    starters = suggested or example_questions(scoped, STARTERS)
    return _drawn(view, agent, new_uuid(), starters=starters, is_replaced=is_replaced)


def _resumed(view: View, session_id: str) -> str:
    scoped = identity.conversation_view(session_id)
    with services().database.read() as session:
        agent = agent_of(session, view.principal, session_id)
        past = replay(session, own_conversation(session, view.principal, session_id), scoped)
    entries = map(transcript_for(scoped, agent).entry, past.events)
    has_ended = agent is not None and not is_answering(agent, view.principal)
    return _drawn(view, agent, session_id, past=past, entries=entries, has_ended=has_ended)


def _drawn(view: View, agent: CustomAgent | None, session_id: str, **context: object) -> str:
    choices = None
    if agent is None or agent.status != "trial":
        with services().database.read() as session:
            choices = [each for each in offers(session, view, Criteria()) if each.can_chat]
    offer = agent and offer_of(agent, view)
    return render_template("chat/conversation.html", session_id=session_id, offer=offer, choices=choices, **context)


def _mark(conversation: Conversation) -> str:
    return f"{conversation.id}.{conversation.turn_count}"
