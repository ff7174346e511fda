"""/login/sso: to the OpenID Connect provider and back. Registered only where one is set."""

from dataclasses import asdict
from urllib.parse import quote

from flask import Blueprint, redirect, request
from werkzeug import Response

from accounts.openid import Flow, ProviderError, begin, finish
from accounts.principals import AuthenticationError
from accounts.single_sign_on import SingleSignOn, admit
from accounts.tokens import LIFETIMES
from blueprints import identity
from blueprints.errors import problem_of
from blueprints.pages.sign_in import destination, enter, login_page
from blueprints.services import services
from records.errors import DeniedError, RefusedError, quoted

_CALLBACK = "/login/sso/callback"
# With its state in the name, so that two tabs can each begin a sign-in.
_COOKIE = "steward_sso_{}"
# Browsers drop a cookie of over 4 KB.
_LONGEST_DESTINATION = 1200

blueprint = Blueprint("single_sign_on", __name__)


@blueprint.get("/login/sso")
def leave() -> Response:
    """Reached by a link: `form-action 'self'` would stop a form's redirect to the provider."""
    wanted, secure = destination(), identity.is_https()
    try:
        url, flow = begin(_settings(), f"{'https' if secure else 'http'}://{request.host}{_CALLBACK}")
    except ProviderError as error:
        return _failed(error, wanted)
    kept = {"flow": asdict(flow), "next": wanted if len(quote(wanted)) <= _LONGEST_DESTINATION else "/"}
    response = redirect(url)
    response.set_cookie(
        _COOKIE.format(flow.state),
        services().sign_ins.tokens.issue("single sign-on", kept),
        max_age=LIFETIMES["single sign-on"],
        path=_CALLBACK,
        httponly=True,
        samesite="Lax",
        secure=secure,
    )
    return response


@blueprint.get(_CALLBACK)
def come_back() -> Response:
    if (begun := _begun()) is None:
        stale = AuthenticationError("That sign-in took too long, or did not begin in this browser. Try again.")
        return _failed(stale, "/")
    flow, wanted = begun
    try:
        person = finish(_settings(), flow, _code())
        with services().database.write() as session:
            who = admit(session, _settings(), person)
        response = enter(who, wanted, secure=flow.redirect_uri.startswith("https:"))
    except RefusedError as error:
        response = _failed(error, wanted)
    response.delete_cookie(_COOKIE.format(flow.state), path=_CALLBACK)
    return response


def _begun() -> tuple[Flow, str] | None:
    """The sign-in that this browser began with this state, and where it was to lead."""
    state = request.args.get("state", "")
    try:
        kept = services().sign_ins.tokens.read("single sign-on", request.cookies.get(_COOKIE.format(state), ""))
    except AuthenticationError:
        return None
    flow = Flow(**kept["flow"])
    return (flow, kept["next"]) if flow.state == state else None


def _code() -> str:
    refusal = request.args.get("error")
    if refusal == "access_denied":
        raise DeniedError("The sign-in was cancelled, or your provider does not let you use Steward.")
    if refusal or not request.args.get("code"):
        reason = request.args.get("error_description") or refusal or "no code"
        raise ProviderError(f"Your sign-in provider refused the request: {quoted(reason, 200)}.")
    return request.args["code"]


def _failed(error: RefusedError, wanted: str) -> Response:
    status = 502 if isinstance(error, ProviderError) else problem_of(error).status
    return Response(login_page(wanted, provider_refusal=str(error)), status, mimetype="text/html")


def _settings() -> SingleSignOn:
    settings = services().single_sign_on
    assert settings is not None
    return settings
