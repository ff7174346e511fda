"""A line in the log for each request, made only of what Steward itself has chosen or checked."""

import logging
import time
from contextlib import suppress
from contextvars import ContextVar
from ipaddress import ip_address

from flask import Flask, Response, g, request

from blueprints import identity
from blueprints.exchange import correlation_id

# Of the request that this thread is working for. It outlasts Flask's own context, as a stream does.
CORRELATION_ID: ContextVar[str] = ContextVar("correlation_id", default="")

_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")

log = logging.getLogger("steward.request")


def init_app(app: Flask) -> None:
    app.before_request(_begin)
    app.after_request(_log_when_sent)


def _begin() -> None:
    g.began = time.perf_counter()
    CORRELATION_ID.set(correlation_id())


def _log_when_sent(response: Response) -> Response:
    response.headers["X-Request-Id"] = correlation_id()
    # The route's pattern, since a path or a query may hold a token, a search or a name that the caller chose.
    route = request.url_rule.rule if request.url_rule else "(no route)"
    asked = f"{request.method if request.method in _METHODS else '(other)'} {route} {response.status_code}"
    began, who = g.began, _who()

    def write() -> None:
        log.info("%s %.0fms %s", asked, (time.perf_counter() - began) * 1000, who)
        CORRELATION_ID.set("")

    if response.direct_passthrough:
        # A file goes straight to the server, which then closes the file and not the response.
        write()
    else:
        response.call_on_close(write)
    return response


def _who() -> str:
    who = "from=-"
    with suppress(ValueError):
        # An IPv6 address may end in any text, after a percent sign.
        who = f"from={ip_address(identity.caller().address.partition('%')[0])}"
    principal = identity.principal_if_known()
    return f"{who} user={principal.user_uuid} tenant={principal.tenant.uuid}" if principal else who
