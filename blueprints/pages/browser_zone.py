"""Keeps the time zone of a user who has chosen none in step with their browser. js/zone.js reports it."""

from flask import Blueprint, g, request

from accounts.users import chosen_zone, follow_browser, time_zone
from blueprints import identity
from blueprints.services import services
from models.tenancy import User
from records.errors import InvalidError

# A page comes with the cookie. The chat also sends the header, since in another app's frame it has no cookies.
_COOKIE, _HEADER = "steward_zone", "Steward-Time-Zone"

blueprint = Blueprint("browser_zone", __name__)


@blueprint.before_app_request
def _follow() -> None:
    name = request.headers.get(_HEADER) or request.cookies.get(_COOKIE)
    if not name or identity.is_api() or request.endpoint == "static":
        return
    me = identity.visitor().principal
    if me is None or name == me.timezone.key or own_choice():
        return
    try:
        zone = time_zone(name)
    except InvalidError:
        # A browser may know a zone that this server does not yet, and the user can do nothing about that.
        return
    with services().database.write() as session:
        follow_browser(session, me.user_id, zone)
    # flask-login keeps the visitor here, and loads them again for the rest of this request.
    g.pop("_login_user")


@blueprint.app_template_global("chosen_zone")
def own_choice() -> str:
    with services().database.read() as session:
        return chosen_zone(session.get_one(User, identity.principal().user_id))
