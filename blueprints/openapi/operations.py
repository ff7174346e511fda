"""`described`: who may call a route, what it takes and what it answers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Literal, get_type_hints

from flask import Response

from blueprints import identity
from blueprints.exchange import Body, read_body
from blueprints.forms import read_form

Access = Literal["anyone", "user", "administrator", "refresh token", "either token"]
Route = Callable[..., Response]

JSON = "application/json"


@dataclass(frozen=True)
class Operation:
    summary: str
    # By media type: a type that pydantic can describe.
    answers: Mapping[str, Any]
    status: int
    refusals: tuple[int, ...]
    access: Access
    takes: Mapping[str, Any] = field(default_factory=dict)
    query: type[Body] | None = None


def described(
    summary: str,
    answer: Any,
    *refusals: int,
    access: Access = "user",
    status: int = 200,
    takes: Mapping[str, Any] | None = None,
) -> Callable[[Route], Route]:
    """Checks access, and then fills the route's parameters `body` and `query` by their annotations.

    `answer` is the type of its JSON, or types by media type. `takes` is for a route that reads its own body.
    """

    def decorate(route: Route) -> Route:
        hints = get_type_hints(route)
        body, query = hints.get("body"), hints.get("query")

        @wraps(route)
        def checked(**arguments: Any) -> Response:
            if access in ("user", "administrator"):
                identity.principal() if access == "user" else identity.administrator()
            if body:
                arguments["body"] = read_body(body)
            if query:
                arguments["query"] = read_form(query)
            return route(**arguments)

        answers = answer if isinstance(answer, dict) else {JSON: answer}
        bodies = {JSON: body} if body else takes or {}
        checked.__dict__["operation"] = Operation(summary, answers, status, refusals, access, bodies, query)
        return checked

    return decorate


def operation_of(route: object) -> Operation | None:
    return getattr(route, "operation", None)
