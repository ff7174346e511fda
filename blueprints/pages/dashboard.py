"""The home page: the assistant, and how many records of each kind there are."""

from flask import Blueprint

from blueprints import identity
from blueprints.pages.listing import readable_entity
from blueprints.pages.shell import render_page
from records.query import Query

blueprint = Blueprint("dashboard", __name__)


@blueprint.get("/")
def home() -> str:
    """Counts nothing: each count is fetched as it scrolls into sight."""
    return render_page("dashboard.html", identity.view())


@blueprint.get("/counts/<name>")
def count(name: str) -> str:
    view = identity.view()
    return f"{view.run(Query(readable_entity(view, name).name, limit=0)).total:,}"
