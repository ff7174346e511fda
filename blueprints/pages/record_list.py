"""/records/<entity>: the record list."""

from flask import Blueprint, render_template, request

from blueprints import identity
from blueprints.forms import read_form
from blueprints.pages.changes import form_receipt
from blueprints.pages.listing import LONGEST_SEARCH, Selection, count, entity_to, listing
from blueprints.pages.shell import render_page
from records.errors import InvalidError

blueprint = Blueprint("record_list", __name__)


@blueprint.get("/records/<name>")
def show(name: str) -> tuple[str, int]:
    view = identity.view()
    entity = entity_to(view, "read", name)
    try:
        found, refusal = listing(view, entity, read_form(Selection)), ""
    except InvalidError as error:
        found, refusal = None, str(error)
    context = {
        "entity": entity,
        "listing": found,
        "refusal": refusal,
        "longest_search": LONGEST_SEARCH,
        "last_loaded": view.last_loaded(entity.name),
    }
    status = 422 if refusal else 200
    if "HX-Request" in request.headers:
        return render_template("records/update.html", me=view.principal, **context), status
    return render_page("records/list.html", view, receipt=form_receipt(view, entity), **context), status


@blueprint.get("/counts/<name>")
def total(name: str) -> str:
    """How many records the list with the same address has."""
    view = identity.view()
    return f"{count(view, entity_to(view, 'read', name), read_form(Selection)):,}"
