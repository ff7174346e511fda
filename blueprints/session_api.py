"""/ai/v1/sessions and /ai/v1/loop/session: a caller's own conversations."""

from typing import Annotated, Any

from flask import Blueprint, Response
from pydantic import Field, field_validator

from agent import conversations, sessions
from agent.wire import confirmation_json
from blueprints.exchange import Body, json_response
from blueprints.identity import principal
from blueprints.openapi import answers
from blueprints.openapi.operations import described
from blueprints.services import services
from models import jsontext
from models.conversations import Conversation

CHANNEL = "api"

_LARGEST_METADATA_BYTES = 16_000

blueprint = Blueprint("session_api", __name__)


class NewSession(Body):
    metadata: dict[str, Any] | None = None
    """The caller's own, given back with the session. No provider sees it."""

    @field_validator("metadata")
    @classmethod
    def _is_small(cls, given: dict[str, Any]) -> dict[str, Any]:
        if len(jsontext.dumps(given).encode()) > _LARGEST_METADATA_BYTES:
            raise ValueError(f"it may be at most {_LARGEST_METADATA_BYTES:,} bytes of JSON")
        return given


class SessionPage(Body):
    limit: Annotated[int, Field(ge=1, le=1000)] = 50
    offset: Annotated[int, Field(ge=0, lt=2**31)] = 0


@blueprint.get("/sessions")
@described("List your sessions", answers.Sessions)
def list_sessions(query: SessionPage) -> Response:
    """The latest first, those begun in the browser among them."""
    with services().database.read() as session:
        page, total = sessions.listed(session, principal(), query.limit, query.offset)
    return json_response({"sessions": [_summary(*each) for each in page], "count": len(page), "total": total})


@blueprint.post("/sessions")
@described("Create a session", answers.Session)
def create_session(body: NewSession) -> Response:
    """A first message creates one by itself."""
    conversation = conversations.new_conversation(principal(), None, CHANNEL, services().records.clock(), is_kept=False)
    conversation.client_metadata = body.metadata
    with services().database.write() as session:
        session.add(conversation)
    return json_response(_summary(conversation, 0) | {"messages": []})


@blueprint.get("/sessions/<path:session_id>")
@described("Get a session with its messages", answers.Session)
def get_session(session_id: str) -> Response:
    found = _account(session_id)
    return json_response(_summary(found.conversation, len(found.said)) | {"messages": list(map(_message, found.said))})


@blueprint.delete("/sessions/<path:session_id>")
@described("Delete a session", answers.SessionDone)
def delete_session(session_id: str) -> Response:
    """Its files and its waiting gate go with it. Its changes stay, in the records and in the audit log."""
    with services().database.write() as session:
        sessions.remove(session, principal(), session_id)
    return json_response({"success": True, "session_id": session_id})


@blueprint.post("/sessions/<path:session_id>/clear")
@described("Empty a session and keep its id", answers.SessionDone, 409)
def clear_session(session_id: str) -> Response:
    with services().database.write() as session:
        sessions.clear(session, principal(), session_id, services().records.clock())
    return json_response({"success": True, "session_id": session_id})


@blueprint.post("/sessions/<path:session_id>/stop")
@described("Stop a running turn", answers.Stopped)
def stop_turn(session_id: str) -> Response:
    stopped = services().runner.stop(principal(), session_id)
    return json_response({"success": True, "session_id": session_id, "stopped": stopped})


@blueprint.get("/loop/session/<path:session_id>")
@described("Get a session's status and its waiting gate", answers.LoopSession)
def get_loop_session(session_id: str) -> Response:
    found = _account(session_id)
    return json_response(
        {
            "session_id": session_id,
            "status": found.status,
            "turn_count": found.conversation.turn_count,
            "metrics": found.metrics,
            "pending_confirmation": found.waiting and confirmation_json(found.waiting),
        }
    )


@blueprint.post("/loop/session/<path:session_id>/close")
@described("Close a session", answers.Closed)
def close_session(session_id: str) -> Response:
    """Stops its turn and drops its waiting gate. A later message starts afresh. It may be called more than once."""
    with services().database.write() as session:
        sessions.close(session, principal(), session_id, services().records.clock())
    return json_response({"success": True, "session_id": session_id, "status": "closed"})


def _account(session_id: str) -> sessions.Account:
    visible = services().runner.current_view(principal(), session_id)
    with services().database.read() as session:
        return sessions.account(session, visible, session_id)


def _summary(conversation: Conversation, message_count: int) -> dict[str, Any]:
    who, lifetime = principal(), None if conversation.is_kept else services().session_lifetime
    return {
        "session_id": conversation.id,
        "title": conversation.title,
        "domain": who.domain.name,
        "domain_name": who.domain.name,
        "project": who.project.uuid,
        "project_name": who.project.name,
        "tenant_uuid": who.tenant.uuid,
        "tenant_name": who.tenant.name,
        "message_count": message_count,
        "metadata": conversation.client_metadata or {},
        "created_at": conversation.created_at.astimezone(who.timezone),
        "updated_at": conversation.updated_at.astimezone(who.timezone),
        "expires_at": lifetime and (conversation.updated_at + lifetime).astimezone(who.timezone),
    }


def _message(said: sessions.Said) -> dict[str, Any]:
    message = {"role": said.role, "content": said.content, "timestamp": said.at.astimezone(principal().timezone)}
    calls = [{"name": call.name, "arguments": call.arguments} for call in said.calls]
    return message | ({"tool_calls": calls} if calls else {})
