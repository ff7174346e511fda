"""What every response tells the browser, and the refusal of requests forged by other sites."""

from flask import Flask, Response, g, request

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
}
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
}


def init_app(app: Flask) -> None:
    app.before_request(_refuse_forgery)
    app.after_request(_add_headers)


def let_frame(origin: str) -> None:
    """Lets pages of that origin, and no others, frame this response."""
    g.framed_by = origin


def foreign_origin() -> str | None:
    """The origin of the page that sent this request, unless the page is Steward's own or there is none."""
    return request.origin if _is_from_elsewhere() else None


def _is_from_elsewhere() -> bool:
    if (site := request.headers.get("Sec-Fetch-Site")) is not None:
        return site not in ("same-origin", "none")
    # Sec-Fetch-Site is sent only to https and localhost. With no Origin either, this is not a browser.
    return request.origin is not None and request.origin.partition("://")[2] != request.host


def _refuse_forgery() -> None:
    """Browsers say where a request comes from, and pages cannot forge that; so there is no token to expire."""
    if request.method not in ("GET", "HEAD", "OPTIONS") and not is_api() and _is_from_elsewhere():
        raise DeniedError("This request came from another site, so it was refused.")


def _add_headers(response: Response) -> Response:
    policy = _POLICY | {"frame-ancestors": g.get("framed_by", "'none'")}
    response.headers["Content-Security-Policy"] = "; ".join(f"{name} {sources}" for name, sources in policy.items())
    response.headers.extend(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response
