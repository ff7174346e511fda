"""/agents/new and /agents/<id>: an agent's settings, beside a chat in which to try them."""

from typing import get_args

from flask import Blueprint, get_template_attribute, redirect
from pydantic import AwareDatetime
from werkzeug import Response

from agent.custom.credits import credits_for
from agent.custom.settings import LONGEST_PROMPT, MOST_SUGGESTIONS, CustomAgent, Status, Tier
from agent.custom.store import Builder, Criteria, find_agent
from blueprints import identity
from blueprints.errors import problem_of
from blueprints.exchange import Body
from blueprints.forms import read_form
from blueprints.pages.agents.form import AgentForm, FormError, form_of, posted_form
from blueprints.pages.agents.offers import offers
from blueprints.pages.managing import Page, definitions, typed
from blueprints.pages.shell import render_page
from blueprints.services import services
from records.errors import ConflictError, InvalidError, NotFoundError, RefusedError, quoted
from records.names import fold

blueprint = Blueprint("builder", __name__, url_prefix="/agents")

# Credits for each 10,000 input tokens.
_WEIGHTS = {tier: credits_for(tier, 100_000, 0) / 10 for tier in get_args(Tier)}


class Saving(Body):
    # From the button that was pressed. Plain saving leaves it as it is.
    status: Status | None = None


class Revising(Saving):
    seen: AwareDatetime


@blueprint.get("/new")
def new() -> Page:
    return _page(AgentForm(), None)


@blueprint.post("/new")
def create() -> Page | Response:
    builder, form, status = _builder(), posted_form(), read_form(Saving).status
    try:
        agent = builder.create(form.settings(definitions().entities).revised(status=status or "draft"))
    except InvalidError as refusal:
        return _page(form, None, refusal)
    return _saved(agent, status)


@blueprint.get("/<agent_id>")
def edit(agent_id: str) -> Page:
    agent = _found(agent_id)
    return _page(form_of(agent), agent)


@blueprint.post("/<agent_id>")
def save(agent_id: str) -> Page | Response:
    builder, form, pressed = _builder(), posted_form(), read_form(Revising)
    try:
        agent = _found(agent_id)
    except NotFoundError:
        return _page(form, None, ConflictError("This agent has been deleted meanwhile. Save to make it anew."))
    try:
        changes = form.settings(definitions().entities).model_dump() | {"status": pressed.status or agent.status}
        return _saved(builder.update(agent_id, changes, pressed.seen), pressed.status)
    except InvalidError as refusal:
        return _page(form, agent, refusal, pressed.seen.isoformat())
    except ConflictError as refusal:
        return _page(form, _found(agent_id), refusal)


@blueprint.post("/<agent_id>/delete")
def delete(agent_id: str) -> Response:
    _builder().delete(agent_id)
    return redirect("/agents?done=deleted", 303)


@blueprint.get("/fields")
def fields() -> str:
    """A table's fields are drawn only once someone chooses among them. They all start ticked."""
    entity = definitions().entity(typed("table"))
    return str(get_template_attribute("agents/picker.html", "field_list")(entity, entity.fields))


def _builder() -> Builder:
    return Builder(services().records, identity.administrator())


def _found(agent_id: str) -> CustomAgent:
    with services().database.read() as session:
        agent = find_agent(session, identity.administrator(), agent_id)
    if agent.status == "trial":
        raise NotFoundError(f"There is no agent {quoted(agent_id)}.")
    return agent


def _saved(agent: CustomAgent, status: Status | None) -> Response:
    return redirect(f"/agents/{agent.id}?done={status or 'saved'}", 303)


def _page(form: AgentForm, agent: CustomAgent | None, refusal: RefusedError | None = None, seen: str = "") -> Page:
    entities, view = definitions().entities, identity.view()
    with services().database.read() as session:
        categories = {each.agent.settings.category for each in offers(session, view, Criteria())}
    html = render_page(
        "agents/builder.html",
        view,
        form=form,
        agent=agent,
        seen=seen or (agent and agent.updated_at.isoformat()),
        refusal=refusal,
        problems=refusal.problems if isinstance(refusal, FormError) else {},
        tables=sorted(entities.values(), key=lambda each: (each.name not in form.tables, fold(each.label), each.name)),
        gone=[name for name in form.tables if name not in entities],
        categories=sorted(filter(None, categories)),
        weights=_WEIGHTS,
        longest_prompt=LONGEST_PROMPT,
        most_suggestions=MOST_SUGGESTIONS,
    )
    return html, problem_of(refusal).status if refusal else 200
