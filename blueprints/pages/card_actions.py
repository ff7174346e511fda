"""The buttons of gates and receipts that start no turn: another page of a preview, and Undo."""

from typing import Annotated, Any

from flask import Blueprint, current_app
from pydantic import Field

from agent.conversations import own_conversation
from agent.gates import own_gate
from blueprints import identity
from blueprints.exchange import Body, Identifier
from blueprints.forms import read_form
from blueprints.pages.cards import card
from blueprints.services import services
from records.change import Origin
from records.errors import ConflictError, NotFoundError, RefusedError

blueprint = Blueprint("card_actions", __name__)


class Paging(Body):
    session_id: Identifier
    gate_id: Identifier
    page: Annotated[int, Field(ge=1)]


class Undoing(Body):
    session_id: Identifier
    # The receipt's change, and what to reverse: that change, or else the last undo or redo of it.
    change_id: Identifier
    latest: Identifier


@blueprint.get("/chat/gates/rows")
def rows() -> str:
    form = read_form(Paging)
    view = identity.conversation_view(form.session_id)
    with services().database.read() as session:
        gate = own_gate(session, view, form.session_id, form.gate_id)
    if (shown := card(view, gate.change, form.page)) is None:
        raise ConflictError("The fields have changed since this was proposed, so its records cannot be shown.")
    return str(_macros().preview(gate, shown))


@blueprint.post("/chat/undo")
def undo() -> str:
    """Answers with the receipts as they now stand. A click that comes too late only brings them up to date."""
    form, refusal = read_form(Undoing), ""
    principal = identity.conversation_view(form.session_id).principal
    with services().database.write() as session:
        channel = own_conversation(session, principal, form.session_id).channel
        writer = services().records.writer(session, principal)
        if (standing := writer.view.standings([form.change_id]).get(form.change_id)) is None:
            raise NotFoundError("There is no such change.")
        if standing.chain[-1] == form.latest:
            try:
                writer.undo(form.latest, Origin(channel, conversation_id=form.session_id))
            except RefusedError as error:
                refusal = str(error)
        standings = writer.view.related_standings(form.change_id)
    return str(_macros().undo_answer(form.session_id, standings, refusal))


def _macros() -> Any:
    return current_app.jinja_env.get_template("chat/changes.html").module
