"""/changes/<change_id>: one change with each record's before and after, and its Undo. Also a form's receipt."""

from dataclasses import dataclass
from math import ceil
from typing import Annotated

from flask import Blueprint, redirect, request
from pydantic import Field
from werkzeug import Response

from blueprints import identity
from blueprints.errors import problem_of
from blueprints.exchange import Body, Identifier
from blueprints.forms import read_form
from blueprints.pages.shell import render_page
from blueprints.services import services
from records.change import INVERSE, MAX_RECORDS, Origin
from records.errors import NotFoundError, RefusedError
from records.journal import Standing
from records.query import DEFAULT_LIMIT
from records.schema import Entity
from records.view import View

blueprint = Blueprint("changes", __name__)


class Paging(Body):
    page: Annotated[int, Field(ge=1, le=MAX_RECORDS)] = 1


class Undoing(Body):
    # The end of the change's chain as the page had it: the change itself, or its last undo or redo.
    latest: Identifier


@dataclass(frozen=True)
class FormReceipt:
    change_id: str
    operation: str
    standing: Standing


def form_receipt(view: View, entity: Entity) -> FormReceipt | None:
    """For the change that the address names as `done`, if it is the user's own, made here with a form, and stands."""
    if not (change_id := request.args.get("done")):
        return None
    try:
        entry = services().records.history(view.principal).change(change_id, 0)
    except NotFoundError:
        return None
    is_here = entry.entity and entry.entity.name == entity.name and entry.channel == "form"
    if not (entry.is_own and is_here and entry.operation in INVERSE) or entry.undone_by or entry.undoes:
        return None
    return FormReceipt(entry.id, entry.operation, view.standings([entry.id])[entry.id])


@blueprint.get("/changes/<change_id>")
def show(change_id: str) -> str:
    identity.principal()
    return _page(change_id, read_form(Paging).page)


@blueprint.post("/changes/<change_id>/undo")
def undo(change_id: str) -> Response | tuple[str, int]:
    """A second click, or one in an old tab, finds the chain longer than it was, and does nothing."""
    principal, latest = identity.principal(), read_form(Undoing).latest
    change_id = services().records.history(principal).change(change_id, 0).id
    try:
        with services().database.write() as session:
            writer = services().records.writer(session, principal)
            if writer.view.standings([change_id])[change_id].chain[-1] == latest:
                writer.undo(latest, Origin("form"))
    except RefusedError as error:
        return _page(change_id, 1, str(error)), problem_of(error).status
    return redirect(f"/changes/{change_id}", 303)


def _page(change_id: str, page: int, refusal: str = "") -> str:
    """A page past the last is the last."""
    view = identity.view()
    history, offset = services().records.history(view.principal), (page - 1) * DEFAULT_LIMIT
    entry = history.change(change_id, DEFAULT_LIMIT, offset)
    if page > (last_page := max(1, ceil(entry.listed / DEFAULT_LIMIT))):
        return _page(change_id, last_page, refusal)
    return render_page(
        "audit/change.html",
        view,
        entry=entry,
        # It has the same records, fields and author, so whoever sees the one sees the other.
        reversed=entry.undoes and history.change(entry.undoes, 0),
        standing=view.standings([entry.id])[entry.id],
        refusal=refusal,
        page=page,
        last_page=last_page,
        offset=offset,
        most_kept=MAX_RECORDS,
    )
