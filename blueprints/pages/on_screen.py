"""The record or list that the chat is open beside."""

from typing import Any

from flask import Blueprint, render_template
from pydantic import Json

from blueprints import identity
from blueprints.exchange import Body, Identifier
from blueprints.forms import read_form
from records.errors import NotFoundError

blueprint = Blueprint("on_screen", __name__)


class OnScreen(Body):
    about_entity: Identifier | None = None
    about_record: Identifier | None = None
    # From another app, which says in its own way what it has on screen.
    context: Json[dict[str, Any]] | None = None

    @property
    def described(self) -> dict[str, Any]:
        """As agent/focus.py reads it, through the user's view."""
        named = {"entity": self.about_entity, "uuid": self.about_record}
        return self.context or {name: value for name, value in named.items() if value}


@blueprint.get("/chat/about")
def chip() -> str:
    """Drawn again after a change, which may have renamed or deleted the record."""
    view, form = identity.view(), read_form(OnScreen)
    try:
        entity = view.entity(form.about_entity or "")
        record = view.get(entity.name, form.about_record or "")
    except NotFoundError:
        return "<span hidden></span>"
    return render_template("chat/about.html", entity=entity, record=record)
