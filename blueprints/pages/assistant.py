"""/assistant: the chat, with the user's conversations beside it."""

from datetime import date
from typing import Annotated

from flask import Blueprint, Response, render_template
from pydantic import AwareDatetime, StringConstraints

from agent import archive, sessions
from agent.conversations import find_conversation
from blueprints import identity
from blueprints.exchange import Body, Identifier
from blueprints.forms import read_form
from blueprints.pages.chat_opening import CHANNEL
from blueprints.pages.listing import LONGEST_SEARCH
from blueprints.pages.shell import render_page
from blueprints.services import services
from records.errors import NotFoundError

_PAGE = 40

blueprint = Blueprint("assistant", __name__)


class Opened(Body):
    # One to start a new conversation with.
    agent: Identifier | None = None


class Browsing(Body):
    q: Annotated[str, StringConstraints(max_length=LONGEST_SEARCH, pattern=r"^[^\x00]*$")] = ""
    # The last conversation that the page already has.
    before: AwareDatetime | None = None
    before_id: Identifier = ""


class Picked(Body):
    session_id: Identifier
    title: str = ""


@blueprint.get("/assistant")
@blueprint.get("/assistant/<path:session_id>")
def show(session_id: str | None = None) -> str:
    view = identity.view()
    if session_id:
        with services().database.read() as session:
            if find_conversation(session, view.principal, session_id) is None:
                raise NotFoundError("There is no such conversation. It may have been deleted.")
    limits = {"longest_search": LONGEST_SEARCH, "longest_title": archive.LONGEST_TITLE}
    return render_page("assistant.html", view, start_with=read_form(Opened).agent, session_id=session_id, **limits)


@blueprint.get("/chat/conversations")
def conversations() -> str:
    view, form = identity.view(), read_form(Browsing)
    zone, before = view.principal.timezone, (form.before, form.before_id) if form.before else None
    with services().database.read() as session:
        found = archive.past_conversations(session, view.principal, CHANNEL, form.q, _PAGE + 1, before)
    today = view.now.date()
    return render_template(
        "chat/history.html",
        rows=[(_day(each.updated_at.astimezone(zone).date(), today), each) for each in found[:_PAGE]],
        day_above=form.before and _day(form.before.astimezone(zone).date(), today),
        has_more=len(found) > _PAGE,
        search=form.q,
    )


@blueprint.post("/chat/conversations/rename")
def rename() -> Response:
    me, form = identity.principal(), read_form(Picked)
    with services().database.write() as session:
        archive.rename(session, me, form.session_id, form.title)
    return Response(status=204)


@blueprint.post("/chat/conversations/delete")
def delete() -> Response:
    me, form = identity.principal(), read_form(Picked)
    with services().database.write() as session:
        # It may have been deleted in another tab.
        if find_conversation(session, me, form.session_id):
            sessions.remove(session, me, form.session_id)
    return Response(status=204)


def _day(day: date, today: date) -> str:
    dated = f"{day:%A} {day.day} {day:%B}" if day.year == today.year else f"{day.day} {day:%B %Y}"
    return {0: "Today", 1: "Yesterday"}.get((today - day).days, dated)
