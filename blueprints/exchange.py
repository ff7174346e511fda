"""Reading a request's JSON, and answering with JSON or a stream."""

import secrets
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Annotated, ClassVar, TypeVar
from urllib.parse import quote

from flask import Response, g, request
from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError

from agent.events import Event, Failed, Heartbeat
from agent.failures import explain
from agent.questions import LONGEST_MESSAGE
from agent.runner import Events
from models import jsontext
from records.errors import InvalidError, problems

MAX_BODY_BYTES = 1024 * 1024

Identifier = Annotated[str, StringConstraints(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]*$")]
# Sent with an answer to a gate.
Note = Annotated[str, StringConstraints(strip_whitespace=True, max_length=LONGEST_MESSAGE, pattern=r"^[^\x00]*$")]


class Body(BaseModel):
    # Clients written for other servers send keys of their own.
    model_config = ConfigDict(extra="ignore", frozen=True, defer_build=True, use_attribute_docstrings=True)
    # Whether a null says something that leaving the key out does not.
    keeps_nulls: ClassVar[bool] = False


_Body = TypeVar("_Body", bound=Body)


def correlation_id() -> str:
    """Ties what the user was told to what the log says."""
    found: str = g.setdefault("correlation_id", secrets.token_hex(4))
    return found


def request_id() -> str:
    """The correlation id, as /v1/agents spells it."""
    return f"req_{correlation_id()}"


def read_body(model: type[_Body]) -> _Body:
    """A key that is null counts as not given, unless the model `keeps_nulls`."""
    try:
        given = jsontext.loads(request.get_data() or b"{}")
    except ValueError as error:
        raise InvalidError(f"The body is not valid JSON: {error}.") from error
    if not isinstance(given, dict):
        raise InvalidError("The body must be a JSON object.")
    try:
        said = {key: value for key, value in given.items() if value is not None or model.keeps_nulls}
        return model.model_validate(said)
    except ValidationError as error:
        raise InvalidError(f"The body is not valid. {problems(error)}.") from error


def json_response(body: object, status: int = 200) -> Response:
    return Response(jsontext.dumps(body), status, mimetype="application/json")


def download(content: Iterable[bytes], filename: str, mime_type: str, size: int) -> Response:
    response = Response(content, mimetype=mime_type, headers={"Content-Length": str(size)})
    plain = filename.encode("ascii", "replace").decode().replace("?", "_")
    response.headers.set(
        "Content-Disposition", "attachment", filename=plain, **{"filename*": f"UTF-8''{quote(filename)}"}
    )
    return response


def event_stream(events: Events, render: Callable[[Event], Iterable[str]], *, goes_on: bool = False) -> Response:
    """Server-sent events, one for each string that `render` gives. It is called after the request has ended.

    The first event is taken here, so that a refusal is an HTTP error and not a stream. A reader who leaves ends
    the turn, unless it `goes_on`: then it runs to its end unheard, on the request's thread.
    """
    first, reference = next(events), correlation_id()

    def framed(event: Event) -> Iterator[str]:
        if isinstance(event, Heartbeat):
            yield ": alive\n\n"
        for message in render(event):
            lines = message.replace("\r\n", "\n").replace("\r", "\n").split("\n")
            yield "".join(f"data: {line}\n" for line in lines) + "\n"

    def frames() -> Iterator[str]:
        try:
            for event in chain([first], events):
                yield from framed(event)
        except Exception as error:  # noqa: BLE001 - too late for a status code, so it ends the stream
            events.close()
            yield from framed(Failed(explain(error, reference)))

    def run_out() -> None:
        for _ in events:
            pass

    response = Response(frames(), mimetype="text/event-stream", headers={"X-Accel-Buffering": "no"})
    response.call_on_close(run_out if goes_on else events.close)
    return response
