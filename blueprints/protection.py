"""What every response tells the browser, and the refusal of requests forged by other sites."""

from flask import Flask, Response, request

from blueprints.identity import is_api
from records.errors import DeniedError

_POLICY = {
    "default-src": "'none'",
    "script-src": "'self'",
    "style-src": "'self'",
    "img-src": "'self'",
    "font-src": "'self'",
    "connect-src": "'self'",
    "form-action": "'self'",
    "base-uri": "'none'",
    "frame-ancestors": "'none'",
}
_HEADERS = {
    "Content-Security-Policy": "; ".join(f"{name} {sources}" for name, sources in _POLICY.items()),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
}


def init_app(app: Flask) -> None:
    app.before_request(_refuse_forgery)
    app.after_request(_add_headers)


def _refuse_forgery() -> None:
    """Browsers say where a request comes from, and pages cannot forge that; so there is no token to expire."""
    if request.method in ("GET", "HEAD", "OPTIONS") or is_api():
        return
    site, origin = request.headers.get("Sec-Fetch-Site"), request.origin
    if site is not None:
        forged = site not in ("same-origin", "none")
    else:
        # Sec-Fetch-Site is sent only to https and localhost. With no Origin either, this is not a browser.
        forged = origin is not None and origin.partition("://")[2] != request.host
    if forged:
        raise DeniedError("This request came from another site, so it was refused.")


def _add_headers(response: Response) -> Response:
    response.headers.extend(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response
