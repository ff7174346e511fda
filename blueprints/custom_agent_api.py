"""/v1/agents: custom agents, their messages and their conversations."""

import base64
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any

import msgspec
from flask import Blueprint, Response
from pydantic import Field, StringConstraints, create_model

from agent import sessions
from agent.custom import credits
from agent.custom.markdown import markdown
from agent.custom.settings import AgentSettings, CustomAgent, Status
from agent.custom.store import Builder, Criteria, agent_of, find_agent, list_agents
from agent.custom.threads import thread, threads
from agent.events import ChartDrawn, Event, Paused, TurnStarted
from agent.questions import LONGEST_MESSAGE, Question
from agent.replay import replay
from agent.wire import Reply, confirmation_json
from blueprints.exchange import Body, Identifier, correlation_id, json_response, request_id
from blueprints.identity import conversation_view, principal, view
from blueprints.openapi import agent_answers as answers
from blueprints.openapi.operations import described
from blueprints.services import services
from blueprints.session_api import CHANNEL
from blueprints.waiting import awaited
from models.conversations import Conversation
from records.document import Text
from records.errors import InvalidError
from records.view import View

Json = dict[str, Any]

blueprint = Blueprint("custom_agent_api", __name__, url_prefix="/v1/agents")

_EPOCH, _TICK = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)
_LISTED = {"name", "description", "category", "status", "model"}

AgentChanges = create_model(
    "AgentChanges",
    __base__=AgentSettings,
    __doc__="Each key that is given replaces that setting whole.",
    **{name: (field.rebuild_annotation(), None) for name, field in AgentSettings.model_fields.items()},  # type: ignore[call-overload]
)


class Paged(Body):
    limit: Annotated[int, Field(ge=1, le=100)] = 20
    cursor: Annotated[str, StringConstraints(max_length=2000)] | None = None
    """The next_cursor of the page before."""


class AgentPage(Paged):
    category: Annotated[Text, StringConstraints(max_length=100)] = ""
    status: Status | None = None
    search: Annotated[Text, StringConstraints(max_length=200)] = ""
    """Every word is in the name or the description."""


class AgentMessage(Body):
    message: Annotated[str, Field(min_length=1, max_length=LONGEST_MESSAGE)]
    conversation_id: Identifier | None = None
    context: Json | None = None
    """The current page or the selected record, which "this customer" then means. It grants nothing."""


@blueprint.get("")
@described("List agents", answers.AgentList)
def get_agents(query: AgentPage) -> Response:
    """Only administrators see drafts."""
    criteria = Criteria(query.category, query.status, query.search)
    after = _read_cursor(query.cursor, Annotated[int, msgspec.Meta(ge=0, le=2**62)]) or 0
    with services().database.read() as session:
        found, total = list_agents(session, principal(), criteria, query.limit + 1, after)
    return _page([(_summary(each), each.key) for each in found], query.limit, total)


@blueprint.post("")
@described("Create an agent", answers.OneAgent, access="administrator", status=201)
def create_agent(body: AgentSettings) -> Response:
    return _answer(_whole(_builder().create(body)), 201)


@blueprint.get("/<agent_id>")
@described("Get an agent", answers.OneAgent)
def get_agent(agent_id: str) -> Response:
    with services().database.read() as session:
        agent = find_agent(session, principal(), agent_id)
    return _answer(_whole(agent))


@blueprint.patch("/<agent_id>")
@described("Change an agent", answers.OneAgent, access="administrator")
def update_agent(agent_id: str, body: AgentChanges) -> Response:  # type: ignore[valid-type]
    """Narrowing it, or making it anything but active, expires its waiting gates."""
    changes: AgentSettings = body
    return _answer(_whole(_builder().update(agent_id, changes.as_written())))


@blueprint.delete("/<agent_id>")
@described("Delete an agent", {}, access="administrator", status=204)
def delete_agent(agent_id: str) -> Response:
    """Its waiting gates expire. Its conversations can still be read and deleted as sessions."""
    _builder().delete(agent_id)
    return Response(status=204)


@blueprint.post("/<agent_id>/messages")
@described("Send a message to an agent", answers.OneReply, 402, 409)
def send_message(agent_id: str, body: AgentMessage) -> Response:
    """Answer a confirmation at /ai/v1/loop/confirm, with the conversation_id as its session_id."""
    who = principal()
    question = Question(
        body.message,
        CHANNEL,
        body.conversation_id,
        is_kept=True,
        agent_id=agent_id,
        context=body.context,
        must_exist=True,
    )
    events = awaited(services().runner.ask(who, question, correlation_id()))
    started, reply = events[0], Reply.of(events).body(correlation_id())
    assert isinstance(started, TurnStarted)
    assert started.agent is not None
    assert started.metered is not None
    tokens = (reply["usage"][name] for name in ("input_tokens", "output_tokens"))
    metered = replace(started.metered, credits=credits.credits_for(started.metered.tier, *tokens))
    scoped = services().runner.current_view(who, started.session_id)
    return _answer(
        _reply(scoped, started.agent, started.session_id, metered, events)
        | {key: reply[key] for key in ("choices", "changes", "files", "error")}
        | {"charts": [each.chart for each in events if isinstance(each, ChartDrawn)]}
    )


@blueprint.get("/<agent_id>/conversations")
@described("List your conversations with an agent", answers.ConversationList)
def get_conversations(agent_id: str, query: Paged) -> Response:
    """The latest first."""
    after = _read_cursor(
        query.cursor,
        tuple[Annotated[int, msgspec.Meta(ge=0, le=2**57)], Annotated[str, msgspec.Meta(pattern=r"^[^\x00]*$")]],
    )
    with services().database.read() as session:
        agent = find_agent(session, principal(), agent_id)
        found, total = threads(
            session, principal(), agent, query.limit + 1, after and (_EPOCH + after[0] * _TICK, after[1])
        )
        spent = credits.totals(session, [each.id for each, _ in found])
    listed = [
        (_thread(agent, each, count, spent.get(each.id, 0)), ((each.updated_at - _EPOCH) // _TICK, each.id))
        for each, count in found
    ]
    return _page(listed, query.limit, total)


@blueprint.get("/<agent_id>/conversations/<path:conversation_id>")
@described("Get a conversation with its messages", answers.OneConversation)
def get_conversation(agent_id: str, conversation_id: str) -> Response:
    scoped = conversation_view(conversation_id)
    with services().database.read() as session:
        agent = find_agent(session, principal(), agent_id)
        conversation = thread(session, principal(), agent, conversation_id)
        past, meters = (
            replay(session, conversation, scoped, conversation.turn_count),
            credits.by_turn(session, conversation_id),
        )
    messages: list[Json] = []
    for started, events in _turns(past.events):
        metered = meters[started.turn_number]
        asked = {"id": f"{metered.id}_user", "conversation_id": conversation_id, "role": "user"}
        messages.append(asked | {"content": started.message, "content_type": "text", "created_at": metered.created_at})
        messages += [_reply(scoped, agent, conversation_id, metered, events)] if events else []
    spent = sum(each.credits for each in meters.values())
    return _answer(_thread(agent, conversation, len(messages), spent) | {"messages": messages})


@blueprint.delete("/<agent_id>/conversations/<path:conversation_id>")
@described("Delete a conversation", {}, status=204)
def delete_conversation(agent_id: str, conversation_id: str) -> Response:
    with services().database.write() as session:
        thread(session, principal(), find_agent(session, principal(), agent_id), conversation_id)
        sessions.remove(session, principal(), conversation_id)
    return Response(status=204)


def resumed_for_agent(session_id: str, turn: int, events: Sequence[Event]) -> Json:
    """What /ai/v1/loop/confirm adds in an agent's conversation, whose client takes `content` for Markdown."""
    with services().database.read() as session:
        agent = agent_of(session, principal(), session_id)
        metered = credits.by_turn(session, session_id).get(turn) if agent else None
    if not (agent and metered):
        return {}
    reply = _reply(conversation_view(session_id), agent, session_id, metered, events)
    return {key: reply[key] for key in ("content", "content_type", "credits_consumed") if reply["content"]}


def _builder() -> Builder:
    return Builder(services().records, principal())


def _answer(data: object, status: int = 200, **meta: object) -> Response:
    return json_response({"data": data, "meta": {**meta, "request_id": request_id()}}, status)


def _page(found: Sequence[tuple[Json, object]], limit: int, total: int) -> Response:
    """`found` has each item with its place, and one more item than the page if another page follows."""
    cursor = base64.urlsafe_b64encode(msgspec.json.encode(found[limit - 1][1])).decode() if found[limit:] else None
    return _answer([item for item, _ in found[:limit]], total=total, next_cursor=cursor and cursor.rstrip("="))


def _read_cursor(cursor: str | None, kind: Any) -> Any:
    try:
        return cursor and msgspec.json.decode(base64.urlsafe_b64decode(f"{cursor}=="), type=kind)
    except ValueError as error:
        raise InvalidError("cursor is not one that this list gave. Send a next_cursor as it came.") from error


def _summary(agent: CustomAgent) -> Json:
    times = {"created_at": agent.created_at, "updated_at": agent.updated_at}
    return {"id": agent.id, **agent.settings.model_dump(include=_LISTED), **times}


def _whole(agent: CustomAgent) -> Json:
    seen = {"data_scope": agent.scope_seen_in(view().shape), "created_by": agent.creator_uuid}
    return _summary(agent) | agent.settings.model_dump() | seen


def _thread(agent: CustomAgent, conversation: Conversation, message_count: int, spent: int) -> Json:
    return {
        "id": conversation.id,
        "agent_id": agent.id,
        "title": conversation.title,
        "message_count": message_count,
        "total_credits": spent,
        "created_at": conversation.created_at,
        "last_message_at": conversation.updated_at,
    }


def _turns(events: Sequence[Event]) -> list[tuple[TurnStarted, list[Event]]]:
    turns: list[tuple[TurnStarted, list[Event]]] = []
    for event in events:
        turns.append((event, [])) if isinstance(event, TurnStarted) else turns[-1][1].append(event)
    return turns


def _reply(
    scoped: View, agent: CustomAgent, session_id: str, metered: credits.Metered, events: Sequence[Event]
) -> Json:
    waiting = (each.gate for each in events if isinstance(each, Paused) and each.gate.status == "waiting")
    return {
        "id": metered.id,
        "conversation_id": session_id,
        "role": "assistant",
        "content": markdown(scoped, agent, events),
        "content_type": "markdown",
        "credits_consumed": metered.credits,
        "model_used": metered.tier,
        "confirmation": next(map(confirmation_json, waiting), None),
        "created_at": metered.created_at,
    }
