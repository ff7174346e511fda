"""Lets the pages of allowed origins call the agent's APIs, with a Bearer token and never with cookies."""

from flask import Flask, Response, g, request

from accounts.origins import domains_allowing, require_allowed
from blueprints.identity import visitor
from blueprints.protection import foreign_origin
from blueprints.services import services

# Passwords and administration are left out: no other site's page has business with them.
_SHARED = ("/ai/", "/api/v1/ai/", "/v1/", "/api/v1/auth/exchange")
_PREFLIGHT = {
    "Access-Control-Allow-Methods": "GET, POST, PUT, PATCH, DELETE",
    "Access-Control-Allow-Headers": "Authorization, Content-Type",
    "Access-Control-Max-Age": "600",
}


def init_app(app: Flask) -> None:
    app.before_request(_admit)
    app.after_request(_share)


def _admit() -> Response | None:
    """A request with no valid token has no domain, so any domain's origin may preflight, and read why it is refused."""
    origin = foreign_origin()
    if origin is None or not request.path.startswith(_SHARED):
        return None
    who = visitor().principal
    with services().database.read() as session:
        if not domains_allowing(session, origin):
            return None
        if who:
            require_allowed(session, who.domain, origin)
    g.shared_with = origin
    return Response(status=204, headers=_PREFLIGHT) if request.method == "OPTIONS" else None


def _share(response: Response) -> Response:
    if request.path.startswith(_SHARED):
        response.vary.add("Origin")
    if "shared_with" in g:
        response.access_control_allow_origin = g.shared_with
        response.headers["Access-Control-Expose-Headers"] = "Content-Disposition"
    return response
