"""/admin/embedding: which apps may hold the chat, and the secret with which they vouch for their users."""

from flask import Blueprint, redirect, request
from werkzeug import Response

from accounts.origins import locked_origins, set_origins
from blueprints import identity
from blueprints.embedding_api import settings_of
from blueprints.pages.managing import Page, page, typed
from blueprints.services import services
from records.errors import InvalidError

blueprint = Blueprint("embedding", __name__, url_prefix="/admin/embedding")

_EXAMPLE_ORIGIN = "https://app.example.com"


@blueprint.get("")
def index(refusal: InvalidError | None = None, secret: str = "") -> Page:
    settings = settings_of(identity.administrator().domain)
    return page("embedding", refusal, settings=settings, secret=secret, example_origin=_EXAMPLE_ORIGIN)


@blueprint.post("/origins")
def change_origins() -> Response | Page:
    """Adds or removes one, so that another administrator's stay."""
    domain, removed = identity.administrator().domain, request.form.get("remove")
    try:
        with services().database.write() as session:
            kept = [origin for origin in locked_origins(session, domain.id) if origin != removed]
            set_origins(session, domain.id, kept if removed else [*kept, typed("origin")])
    except InvalidError as error:
        return index(error)
    return redirect(f"{blueprint.url_prefix}?done={'removed' if removed else 'allowed'}", 303)


@blueprint.post("/secret")
def make_secret() -> Page:
    """Asked for through htmx, so that a reload neither shows the secret again nor replaces it."""
    return index(secret=services().embedding.make_secret(identity.administrator().domain.id))


@blueprint.post("/secret/remove")
def remove_secret() -> Page:
    services().embedding.remove_secret(identity.administrator().domain.id)
    return index()
