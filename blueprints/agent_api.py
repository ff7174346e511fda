"""/ai/v1: chat, gates and tools."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from flask import Blueprint, Response
from pydantic import Field, StrictBool, model_validator

from agent import shelf
from agent.approval import Answer
from agent.events import Event
from agent.runner import DEFAULT_ITERATIONS, LONGEST_MESSAGE, Question
from agent.tools.tool import ReadTool, Tool, written
from agent.tools.toolbox import read, toolbox, write_at_once
from agent.wire import Reply, event_json
from blueprints.exchange import Body, Identifier, Note, correlation_id, download, event_stream, json_response, read_body
from blueprints.identity import principal, view
from blueprints.services import services
from models import jsontext
from records.change import Origin
from records.errors import NotFoundError, quoted
from records.names import DEFAULT_NAMESPACE

CHANNEL = "api"

blueprint = Blueprint("agent_api", __name__)


class Chat(Body):
    message: Annotated[str, Field(min_length=1, max_length=LONGEST_MESSAGE)]
    session_id: Identifier | None = None
    provider: Identifier | None = None
    max_iterations: Annotated[int, Field(ge=1, le=10)] = DEFAULT_ITERATIONS
    stream: bool = False
    mode: Literal["auto", "single", "loop"] = "auto"


class Confirm(Body):
    session_id: Identifier
    gate_id: Identifier
    approved: StrictBool
    modified_arguments: dict[str, Any] | None = None
    user_message: Note = ""


class Invoke(Body):
    arguments: dict[str, Any] | None = None
    parameters: dict[str, Any] | None = None

    @model_validator(mode="before")
    @classmethod
    def _filters_are_inside(cls, body: dict[str, Any]) -> dict[str, Any]:
        """Other keys are ignored, but ignoring this one would answer with every record."""
        if "filters" in body:
            raise ValueError('"filters" goes inside "arguments"')
        return body


@blueprint.before_request
def require_token() -> None:
    principal()


@blueprint.post("/chat")
def chat() -> Response:
    body, who = read_body(Chat), principal()
    gated = body.mode != "single"
    question = Question(body.message, CHANNEL, body.session_id, body.provider, body.max_iterations, gated)
    events = services().runner.ask(who, question, correlation_id())
    if body.stream:
        return event_stream(events, _as_json)
    reply = Reply.of(events).body(correlation_id())
    single = {"domain": who.domain.name, "project": who.project.uuid, "usage": None}
    return json_response(reply if gated else reply | single)


@blueprint.post("/loop/confirm")
def confirm() -> Response:
    body = read_body(Confirm)
    answer = Answer(body.session_id, body.gate_id, body.approved, body.modified_arguments, body.user_message)
    events = services().runner.confirm(principal(), answer, correlation_id())
    return json_response(Reply.of(events).resumed_body(correlation_id()))


@blueprint.post("/changes/<change_id>/undo")
def undo(change_id: str) -> Response:
    with services().database.write() as session:
        writer = services().records.writer(session, principal())
        result = written(writer.view, writer.undo(change_id, Origin(CHANNEL)))
    return json_response(result)


@blueprint.post("/sessions/<path:session_id>/stop")
def stop(session_id: str) -> Response:
    stopped = services().runner.stop(principal(), session_id)
    return json_response({"success": True, "session_id": session_id, "stopped": stopped})


@blueprint.get("/files/<file_id>")
def file(file_id: str) -> Response:
    export, content = shelf.fetch(services().database, view(), file_id)
    return download(content, export.filename, export.mime_type, export.size)


@blueprint.get("/tools")
def list_tools() -> Response:
    return json_response(_listing())


@blueprint.post("/tools/refresh")
def refresh_tools() -> Response:
    """Tools always follow the schemas and policies in force, so there is no stale list to clear."""
    return json_response({"success": True, **_listing()})


@blueprint.post("/tools/<name>/invoke")
def invoke(name: str) -> Response:
    visible = view()
    tool = toolbox(visible.shape).get(name)
    if tool is None:
        raise NotFoundError(f"There is no tool {quoted(name)}. GET /ai/v1/tools lists those that you may use.")
    body = read_body(Invoke)
    arguments = body.arguments or body.parameters or {}
    if isinstance(tool, ReadTool):
        result = read(tool, visible, arguments)
    else:
        with services().database.write() as session:
            writer = services().records.writer(session, principal())
            result = write_at_once(tool, writer, arguments, Origin(CHANNEL))
    return json_response(
        {"success": result["success"], "result": result, "tool_name": name, "error": result.get("error")}
    )


def _as_json(event: Event) -> Iterator[str]:
    if (body := event_json(event)) is not None:
        yield jsontext.dumps(body)


def _listing() -> dict[str, Any]:
    tools = [_described(tool) for tool in toolbox(view().shape).values()]
    return {"domain": principal().domain.name, "tools": tools, "count": len(tools)}


def _described(tool: Tool) -> dict[str, Any]:
    entity = tool.entity
    described = {
        "name": tool.name,
        "description": tool.description,
        "parameters": tool.parameters,
        "schema_name": entity.type,
        "operation": tool.operation,
        "obj_type": entity.type,
    }
    if entity.namespace != DEFAULT_NAMESPACE:
        described["namespace"] = entity.namespace
    for reference in entity.references.values():
        if reference.is_parent:
            described["parent_type"] = reference.target.rpartition(":")[2]
    return described
