"""One error handler, for JSON and for pages."""

from dataclasses import dataclass
from urllib.parse import urlencode

from flask import Flask, redirect, render_template, request
from werkzeug import Response
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge, SecurityError

from accounts.principals import AuthenticationError
from accounts.quotas import QuotaError
from accounts.throttle import ThrottledError
from agent.capacity import AtCapacityError
from agent.failures import explain
from blueprints.exchange import correlation_id, json_response, request_id
from blueprints.identity import is_api
from models.outages import DiskFullError, UncertainCommitError, outage_of
from records.errors import ConflictError, DeniedError, InvalidError, NotFoundError

# Under it, errors have an envelope of their own.
AGENTS_PREFIX = "/v1/"

_OUTAGE_SECONDS = 5
_STATUSES: dict[type[Exception], int] = {
    AuthenticationError: 401,
    QuotaError: 402,
    DeniedError: 403,
    NotFoundError: 404,
    ConflictError: 409,
    InvalidError: 422,
    ThrottledError: 429,
    AtCapacityError: 503,
}
_CODES = {
    400: "bad_request",
    401: "authentication_error",
    402: "quota_exceeded",
    403: "permission_denied",
    404: "not_found",
    405: "method_not_allowed",
    409: "conflict",
    413: "payload_too_large",
    422: "validation_error",
    429: "too_many_attempts",
    500: "internal_error",
    503: "service_unavailable",
    507: "insufficient_storage",
}


@dataclass(frozen=True)
class Problem:
    status: int
    message: str


def init_app(app: Flask) -> None:
    app.register_error_handler(Exception, _respond)


def problem_of(error: Exception) -> Problem:
    """The text of an unexpected error goes to the log alone."""
    for kind, status in _STATUSES.items():
        if isinstance(error, kind):
            return Problem(status, str(error))
    if isinstance(error, RequestEntityTooLarge):
        return Problem(413, f"The request is larger than the limit of {(request.max_content_length or 0) >> 20} MB.")
    if isinstance(error, HTTPException):
        known = {404: "There is nothing at this address.", 405: f"This address does not take {request.method}."}
        return Problem(error.code or 500, known.get(error.code or 500) or error.description or error.name)
    outage = outage_of(error)
    status = 507 if isinstance(outage, DiskFullError) else 503 if outage else 500
    return Problem(status, explain(error, correlation_id()))


def headers_of(error: Exception) -> dict[str, str]:
    if isinstance(error, ThrottledError):
        return {"Retry-After": str(error.seconds)}
    outage = outage_of(error)
    is_safe_to_repeat = outage and not isinstance(outage, DiskFullError | UncertainCommitError)
    return {"Retry-After": str(_OUTAGE_SECONDS)} if is_safe_to_repeat or isinstance(error, AtCapacityError) else {}


def _respond(error: Exception) -> Response:
    problem = problem_of(error)
    # A page's links cannot be built for a host name that was refused.
    response = _as_json(problem, error) if is_api() or isinstance(error, SecurityError) else _as_page(problem)
    response.headers.update(headers_of(error))
    if isinstance(error, HTTPException):
        response.headers.extend(header for header in error.get_headers() if header[0] != "Content-Type")
    return response


def _as_json(problem: Problem, error: Exception) -> Response:
    details = {"correlation_id": correlation_id()} if problem.status == 500 else {}
    cause = {"error": _CODES.get(problem.status, "error"), "message": problem.message}
    body: dict[str, object] = {**cause, "details": details}
    if request.path.startswith(AGENTS_PREFIX):
        body = {"error": {"code": cause["error"], "message": problem.message, "request_id": request_id()}}
    if isinstance(error, QuotaError):
        allowance = {"meter": "agent.prompt", "limit": error.limit, "used": error.used, "remaining": 0}
        body["detail"] = {**cause, "upgrade_required": True, **allowance}
    response = json_response(body, problem.status)
    if problem.status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _as_page(problem: Problem) -> Response:
    if problem.status == 401 and request.method == "GET" and "HX-Request" not in request.headers:
        return redirect(f"/login?{urlencode({'next': request.full_path.rstrip('?')})}")
    return Response(render_template("error.html", problem=problem), problem.status, mimetype="text/html")
