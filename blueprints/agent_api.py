"""/ai/v1: chat, gates and tools."""

from contextlib import suppress
from typing import Annotated, Any, Literal

from flask import Blueprint, Response, request
from pydantic import Field, StrictBool, model_validator

from agent import sessions, shelf
from agent.approval import Answer
from agent.questions import DEFAULT_ITERATIONS, LONGEST_MESSAGE, Question
from agent.tools.tool import ReadTool, Tool, written
from agent.tools.toolbox import read, toolbox, write_at_once
from agent.wire import Reply, Stream
from blueprints import session_api
from blueprints.custom_agent_api import resumed_for_agent
from blueprints.exchange import Body, Identifier, Note, correlation_id, download, event_stream, json_response
from blueprints.identity import principal, view
from blueprints.openapi import answers
from blueprints.openapi.operations import JSON, described
from blueprints.services import services
from blueprints.session_api import CHANNEL
from blueprints.waiting import awaited
from models import jsontext
from models.outages import DiskFullError
from records.change import Origin
from records.errors import NotFoundError, quoted
from records.names import DEFAULT_NAMESPACE

blueprint = Blueprint("agent_api", __name__)
blueprint.register_blueprint(session_api.blueprint)


class Chat(Body):
    message: Annotated[str, Field(min_length=1, max_length=LONGEST_MESSAGE)]
    session_id: Identifier | None = None
    """Goes on with that session, or begins one under that id."""
    provider: Identifier | None = None
    """builtin, or else openai or mistral where they are set up."""
    max_iterations: Annotated[int, Field(ge=1, le=10)] = DEFAULT_ITERATIONS
    """Rounds of tool calls before the provider must answer."""
    stream: bool = False
    """True for server-sent events."""
    mode: Literal["auto", "single", "loop"] = "auto"
    """auto and loop pause at gates. single updates and deletes with no approval."""


class Confirm(Body):
    session_id: Identifier
    gate_id: Identifier
    approved: StrictBool
    modified_arguments: dict[str, Any] | None = None
    """Approves with edits: these are run in place of the proposed arguments."""
    user_message: Note = ""
    """A note for the provider. On an approval of several records, nothing is written until a fresh gate is approved."""


class Invoke(Body):
    arguments: dict[str, Any] | None = None
    parameters: dict[str, Any] | None = None
    """Another name for arguments."""

    @model_validator(mode="before")
    @classmethod
    def _filters_are_inside(cls, body: dict[str, Any]) -> dict[str, Any]:
        """Other keys are ignored, but ignoring a misplaced filter would answer with every record."""
        others = (value for key, value in body.items() if key not in cls.model_fields)
        if "filters" in body or any(isinstance(each, dict) and "filters" in each for each in others):
            raise ValueError('"filters" goes inside "arguments"')
        return body


@blueprint.before_request
def forget_lapsed_sessions() -> None:
    """So that none is found past its time, whenever the server last looked."""
    principal()
    if "/tools" not in str(request.url_rule):
        # Reading goes on when nothing can be written.
        with suppress(DiskFullError):
            sessions.sweep(services().records, services().session_lifetime)


@blueprint.post("/chat")
@described("Send a message", {JSON: answers.ChatReply, "text/event-stream": answers.Event}, 402, 404, 409)
def chat(body: Chat) -> Response:
    """Runs one turn. An update or delete pauses it at a gate. A turn that fails after it has begun is still a 200."""
    who, gated = principal(), body.mode != "single"
    question = Question(body.message, CHANNEL, body.session_id, body.provider, body.max_iterations, gated)
    events = services().runner.ask(who, question, correlation_id())
    if body.stream:
        stream = Stream(correlation_id())
        return event_stream(events, lambda event: [jsontext.dumps(said)] if (said := stream.json(event)) else [])
    reply = Reply.of(awaited(events)).body(correlation_id())
    single = {"domain": who.domain.name, "project": who.project.uuid, "usage": None}
    return json_response(reply if gated else reply | single)


@blueprint.post("/loop/confirm")
@described("Approve or reject a change", answers.ResumedReply, 404, 409)
def confirm(body: Confirm) -> Response:
    """Answers the rest of the turn. A gate is answered once, within five minutes."""
    answer = Answer(body.session_id, body.gate_id, body.approved, body.modified_arguments, body.user_message)
    events = list(services().runner.confirm(principal(), answer, correlation_id()))
    reply = Reply.of(events)
    return json_response(
        reply.resumed_body(correlation_id()) | resumed_for_agent(reply.session_id, reply.turn_number, events)
    )


@blueprint.post("/changes/<change_id>/undo")
@described("Undo a change", answers.ToolResult, 403, 409, 422)
def undo(change_id: str) -> Response:
    """Reverses one of your own changes, with no gate. It is refused where a record has changed since."""
    with services().database.write() as session:
        writer = services().records.writer(session, principal())
        result = written(writer.view, writer.undo(change_id, Origin(CHANNEL)))
    return json_response(result)


@blueprint.get("/files/<file_id>")
@described("Download a file that a turn made", {"*/*": bytes}, 403)
def get_file(file_id: str) -> Response:
    export, content = shelf.fetch(services().database, view(), file_id)
    return download(content, export.filename, export.mime_type, export.size)


@blueprint.get("/tools")
@described("List the tools that you may use", answers.Tools)
def list_tools() -> Response:
    return json_response(_listing())


@blueprint.post("/tools/refresh")
@described("List the tools afresh", answers.RefreshedTools)
def refresh_tools() -> Response:
    """Tools always follow the schemas and policies in force, so there is no stale list to clear."""
    return json_response({"success": True, **_listing()})


@blueprint.post("/tools/<name>/invoke")
@described("Run one tool", answers.Invoked)
def invoke(name: str, body: Invoke) -> Response:
    """With no model and no gate. A call that is refused is a 200 with success false."""
    visible = view()
    tool = toolbox(visible.shape).get(name)
    if tool is None:
        raise NotFoundError(f"There is no tool {quoted(name)}. GET /ai/v1/tools lists those that you may use.")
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
