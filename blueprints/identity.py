"""Who sent this request: one loader, for a Bearer token or the sign-in cookie."""

import re
import secrets
from contextlib import suppress
from dataclasses import dataclass
from typing import cast

from flask import Flask, Request, g, request
from flask_login import LoginManager, current_user
from werkzeug import Response

from accounts.principals import AuthenticationError
from accounts.throttle import KNOWN_FOR, Caller
from accounts.tokens import LIFETIMES
from blueprints.services import services
from records.errors import DeniedError
from records.principal import Principal
from records.view import View

COOKIE = "steward_sign_in"
# Signs nobody in. It tells a browser that has signed in before from a guesser at the same address.
_BROWSER_COOKIE = "steward_browser"
_BROWSER = re.compile(r"[0-9a-f]{32}")
# Some proxies add the port.
_WITH_PORT = re.compile(r"\[(.+)\](?::\d+)?|([\d.]+):\d+")

_API_PREFIXES = ("/api/", "/ai/", "/v1/")


@dataclass(frozen=True)
class Visitor:
    """flask-login's user: a principal, or the reason why there is none."""

    principal: Principal | None = None
    refusal: str = "Sign in to continue."

    @property
    def is_authenticated(self) -> bool:
        return self.principal is not None


def init_app(app: Flask) -> None:
    # flask-login skips the loader when it sees its own cookie, which another app on this host may have set.
    app.config["REMEMBER_COOKIE_NAME"] = "steward_unused"
    manager = LoginManager(app, add_context_processor=False)
    manager.session_protection = None
    manager.request_loader(_load)


def is_api() -> bool:
    return request.path.startswith(_API_PREFIXES)


def visitor() -> Visitor:
    return cast(Visitor, current_user._get_current_object())


def principal() -> Principal:
    found = visitor()
    if found.principal is None:
        raise AuthenticationError(found.refusal)
    return found.principal


def principal_if_known() -> Principal | None:
    """Unlike `visitor`, it never reads the database."""
    return cast(Visitor, g.get("_login_user", Visitor())).principal


def administrator() -> Principal:
    if not principal().is_admin:
        raise DeniedError("Only a domain_admin may do this.")
    return principal()


def view() -> View:
    return services().records.view(principal())


def conversation_view(session_id: str) -> View:
    """Within the scope of that conversation's custom agent, if it has one."""
    return services().runner.current_view(principal(), session_id)


def bearer_token() -> str:
    credentials = request.authorization
    if credentials is None or credentials.type != "bearer" or not credentials.token:
        raise AuthenticationError(
            "Send the header Authorization: Bearer <token>, with a token from /api/v1/auth/login."
        )
    return credentials.token


def caller() -> Caller:
    """Each of the operator's proxies adds one address to X-Forwarded-For. Any before those, the client wrote."""
    route = [*request.headers.get("X-Forwarded-For", "").split(","), request.remote_addr or ""]
    address = route[-1 - services().proxies :][0].strip() or route[-1]
    if ported := _WITH_PORT.fullmatch(address):
        address = ported[1] or ported[2]
    browser = request.cookies.get(_BROWSER_COOKIE, "")
    return Caller(address, browser if _BROWSER.fullmatch(browser) else "")


def is_https() -> bool:
    """Behind a proxy that ends TLS the request looks plain, but the proxy or the browser still says https."""
    return (
        request.is_secure
        or request.headers.get("X-Forwarded-Proto", "").startswith("https")
        or (request.origin or "").startswith("https://")
        or (request.referrer or "").startswith(f"https://{request.host}/")
    )


def sign_in(response: Response, who: Principal, *, secure: bool = False) -> Response:
    sign_ins, browser = services().sign_ins, caller().browser or secrets.token_hex(16)
    cookie = sign_ins.open_for_browser(who)
    sign_ins.throttle.recognise(who.email, browser)
    for name, value, lifetime in ((COOKIE, cookie, LIFETIMES["cookie"]), (_BROWSER_COOKIE, browser, KNOWN_FOR)):
        response.set_cookie(name, value, max_age=lifetime, httponly=True, samesite="Lax", secure=secure or is_https())
    return response


def sign_out(response: Response) -> Response:
    with suppress(AuthenticationError):
        services().sign_ins.sign_out(request.cookies.get(COOKIE, ""))
    response.delete_cookie(COOKIE)
    return response


def _load(incoming: Request) -> Visitor:
    """The APIs take no cookie, which is why they need no protection from other sites' forms."""
    sign_ins = services().sign_ins
    try:
        if is_api() or (incoming.authorization and incoming.authorization.type == "bearer"):
            return Visitor(sign_ins.identify("access", bearer_token()))
        if COOKIE in incoming.cookies:
            return Visitor(sign_ins.identify("cookie", incoming.cookies[COOKIE]))
    except AuthenticationError as error:
        return Visitor(refusal=str(error))
    return Visitor()
