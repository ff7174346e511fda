"""What a host app loads: the script, the frame, and the chat inside the frame."""

from pathlib import Path

from flask import Blueprint, Response, current_app, render_template, request

from accounts.origins import domains_allowing, require_allowed
from blueprints import identity
from blueprints.protection import let_frame
from blueprints.services import services
from models import jsontext
from models.base import new_uuid
from records.errors import DeniedError, quoted

# The frame sends it with every request: the origin of the page around it.
HOST = "Steward-Host"

blueprint = Blueprint("embed", __name__)


@blueprint.before_app_request
def _check_host() -> None:
    """A frame works only with a token, and only with one whose domain allows the host's origin now."""
    if HOST in request.headers:
        identity.bearer_token()
        domain = identity.principal().domain
        with services().database.read() as session:
            require_allowed(session, domain, request.headers[HOST])


@blueprint.get("/embed.js")
def script() -> Response:
    """One classic script, so that a host needs one tag and its policy needs to allow no styles."""
    static = Path(current_app.root_path, "static")
    styles = jsontext.dumps((static / "css/embed-panel.css").read_text(encoding="utf-8"))
    parts = [(static / f"js/embed/{name}.js").read_text(encoding="utf-8") for name in ("access", "client", "panel")]
    source = "\n".join(['(() => {\n"use strict";', f"const STYLES = {styles};", *parts, "})();\n"])
    headers = {"Cache-Control": "no-cache", "Cross-Origin-Resource-Policy": "cross-origin"}
    response = Response(source, mimetype="text/javascript", headers=headers)
    response.add_etag()
    response.make_conditional(request)
    return response


@blueprint.get("/embed/frame")
def frame() -> str:
    """The same empty page for everyone. The browser shows it only inside the origin that it names."""
    origin = request.args.get("origin", "")
    with services().database.read() as session:
        if not domains_allowing(session, origin):
            raise DeniedError(f"No domain allows the origin {quoted(origin)}.")
    let_frame(origin)
    return render_template("embed/frame.html", origin=origin)


@blueprint.get("/embed/chat")
def chat() -> str:
    if HOST not in request.headers:
        raise DeniedError("This address is for the frame of <ai-chat-panel>.")
    return render_template(
        "embed/chat.html",
        me=identity.principal(),
        provider=services().runner.default_provider,
        surface="widget" if request.args.get("inline") else "drawer",
        new_session=new_uuid(),
    )
