"""The home page: the assistant, and how many records of each kind there are."""

from flask import Blueprint

from blueprints import identity
from blueprints.pages.shell import render_page

blueprint = Blueprint("dashboard", __name__)


@blueprint.get("/")
def home() -> str:
    """Counts nothing: each count is fetched as it scrolls into sight."""
    view = identity.view()
    return render_page(
        "dashboard.html",
        view,
        loads=view.last_loads(entity.name for entity in view.readable),
        # These have no list to hold a button.
        only_created=[entity for entity in view.shape.entities.values() if "read" not in entity.operations],
    )
