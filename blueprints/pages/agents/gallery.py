"""/agents: the agents that someone can chat with."""

from typing import Annotated, Literal

from flask import Blueprint, redirect
from pydantic import StringConstraints
from werkzeug import Response

from agent.custom.store import Builder, Criteria, list_agents
from blueprints import identity
from blueprints.exchange import Body
from blueprints.forms import read_form
from blueprints.pages.agents.offers import offers
from blueprints.pages.listing import LONGEST_SEARCH
from blueprints.pages.shell import render_page
from blueprints.services import services
from records.document import Text
from records.names import fold

blueprint = Blueprint("gallery", __name__, url_prefix="/agents")

_Words = Annotated[Text, StringConstraints(max_length=LONGEST_SEARCH)]


class Looking(Body):
    q: _Words = ""
    category: _Words = ""


class Turning(Body):
    status: Literal["active", "inactive"]


@blueprint.get("")
def index() -> str:
    view, form = identity.view(), read_form(Looking)
    with services().database.read() as session:
        every = offers(session, view, Criteria())
        found = offers(session, view, Criteria(form.category, search=form.q)) if form.q or form.category else every
    categories = {fold(name): name for each in every if (name := each.agent.settings.category)}
    return render_page(
        "agents/gallery.html",
        view,
        has_any=bool(every),
        found=sorted(found, key=lambda each: (each.agent.status != "active", not each.tables)),
        categories=[categories[key] for key in sorted(categories)],
        category=categories.get(fold(form.category)),
        longest_search=LONGEST_SEARCH,
    )


@blueprint.post("/<agent_id>/status")
def turn(agent_id: str) -> Response:
    builder, status = Builder(services().records, identity.administrator()), read_form(Turning).status
    builder.update(agent_id, {"status": status})
    return redirect(f"/agents?done={status}", 303)


def has_agents() -> bool:
    """Whether the sidebar leads to the gallery."""
    if (me := identity.principal()).is_admin:
        return True
    with services().database.read() as session:
        return list_agents(session, me, Criteria(status="active"), limit=0)[1] > 0
