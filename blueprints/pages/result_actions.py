"""A result's buttons. Each runs the stored query again under today's rights; none asks the model or takes the lease."""

import threading
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from typing import Annotated, Any

from flask import Blueprint, Response, current_app, request
from pydantic import Field

from agent import conversations, shelf
from agent.custom.store import agent_of
from agent.failures import explain
from agent.listening import listen
from agent.messages import AssistantMessage, Result, ToolCall, ToolMessage
from agent.pins.answers import kind_shown
from agent.pins.board import Board
from agent.tools.display import Shown, charts_for, shown_page
from agent.tools.shared import query_of
from blueprints import identity
from blueprints.exchange import Body, Identifier, correlation_id, download
from blueprints.forms import read_form
from blueprints.pages.results import MOST_COLUMNS, Place, file_refusal, fingerprint
from blueprints.services import services
from files.exports import Exporter, Format, Order, Part
from files.output.roles import Kind
from models import jsontext
from records.errors import ConflictError, DeniedError, InvalidError, NotFoundError
from records.query import DEFAULT_LIMIT, Query
from records.query_json import MAX_SELECTED, read_names
from records.readings import describe_query
from records.view import View

_Count = Annotated[int, Field(ge=0, lt=2**31)]

blueprint = Blueprint("result_actions", __name__)


class OnResult(Body):
    session_id: Identifier
    turn: _Count
    result_id: Identifier
    # The fingerprint of the reading that the card shows.
    reading: str = ""

    @property
    def place(self) -> Place:
        return Place(self.session_id, self.turn, self.result_id)


class More(OnResult):
    shown: _Count = 0
    # As JSON: those of the card's table, which further rows must line up with.
    columns: str = "[]"


class Charting(OnResult):
    kind: Kind


class AsDrawn(OnResult):
    # The chart that the card shows, which a report or a pin then shows too.
    drawn: Kind | None = None


class Exporting(AsDrawn):
    format: Format


@blueprint.post("/chat/results/more")
def more() -> str:
    form = read_form(More)
    view = identity.conversation_view(form.session_id)
    query = _stored(view, form)[1].query
    reading = describe_query(view, query)
    # Rows for other dates cannot follow those in the table, and a lone record is not shown in one.
    has_moved = fingerprint(reading) != form.reading
    kept = 0 if has_moved or form.shown < 2 else form.shown
    page = view.run(replace(query.whole(), offset=query.offset + kept, limit=max(query.limit, DEFAULT_LIMIT)))
    names = read_names("columns", form.columns, MAX_SELECTED) if kept and page.items else ()
    if any(name not in page.items[0] for name in names):
        raise ConflictError("The fields have changed since this was shown. Ask again.")
    result = {"reading": reading, "items": page.items, "count": kept + len(page.items), "total": page.total}
    shown = shown_page(view, query, result, MOST_COLUMNS, names)
    # It no longer shows only the "first 5".
    heading = describe_query(view, replace(query.whole(), offset=query.offset))
    return str(_macros().more_rows(form.place, heading, shown, kept, has_moved))


@blueprint.post("/chat/results/chart")
def chart() -> str:
    form = read_form(Charting)
    view = identity.conversation_view(form.session_id)
    call, shown = _stored(view, form)
    if not _may_chart(view, form):
        raise DeniedError("Charts are turned off for this agent.")
    parts = charts_for(view, call, shown)
    if form.kind not in parts:
        raise InvalidError(f"This result cannot be shown as a {form.kind} chart.")
    drawn, _ = Exporter(view).chart(parts[form.kind])
    return str(_macros().drawn(form.place, jsontext.plain(drawn), list(parts), _moved(view, shown.query, form)))


@blueprint.post("/chat/results/export")
def export() -> Response:
    """Answers with the file's line in the card. Spaces come first, so that no proxy gives up on a slow one."""
    form = read_form(Exporting)
    view = identity.conversation_view(form.session_id)
    call, shown = _stored(view, form)
    drawn = form.drawn if form.format == "pdf" and _may_chart(view, form) else None
    charted = charts_for(view, call, shown).get(drawn) if drawn else None
    order = Order(form.format, [charted or Part(shown.query)])
    moved, macros, reference = _moved(view, shown.query, form), _macros(), correlation_id()
    abandoned = threading.Event()
    maker = shelf.Maker(services().database, view, form.session_id, services().runner.font, abandoned)

    def make() -> Iterator[str]:
        kept, made = maker.file(order)
        yield macros.exported(form.place, kept, made, moved)

    def answer() -> Iterator[str]:
        try:
            with closing(listen(make, abandoned, "export")) as pieces:
                yield from (piece or " " for piece in pieces)
        except Exception as error:  # noqa: BLE001 - too late for a status code, so the card says it
            yield macros.refusal(explain(error, reference))

    return Response(answer(), mimetype="text/html", headers={"X-Accel-Buffering": "no"})


@blueprint.post("/chat/results/pin")
def pin() -> str:
    form = read_form(AsDrawn)
    view = identity.conversation_view(form.session_id)
    call, shown = _stored(view, form)
    # A query that no longer runs is refused here, and not on the dashboard.
    view.outline(shown.query)
    board = Board(services().records, view.principal)
    parts = charts_for(view, call, shown) if form.drawn and _may_chart(view, form) else {}
    # A kind that would have misled was drawn as another, so the card may name one that is not offered.
    part = next((each for kind, each in parts.items() if kind == form.drawn), next(iter(parts.values()), None))
    drawing = part.drawing if part else None
    if drawing and drawing.kind:
        kept, is_new = board.add(shown.query, drawing.kind, drawing)
    else:
        kept, is_new = board.add(shown.query, kind_shown(shown.query))
    return str(_macros().pinned(kept.id, is_new))


@blueprint.get("/chat/files/<file_id>")
def file(file_id: str) -> Response | str:
    """A card asks through htmx first, so that it can say why a file is no longer to be had."""
    try:
        kept, content = shelf.fetch(services().database, identity.view(), file_id)
    except NotFoundError as error:
        raise NotFoundError(file_refusal(error)) from error
    if "HX-Request" in request.headers:
        return str(_macros().start_download(kept.id))
    return download(content, kept.filename, kept.mime_type, kept.size)


def _macros() -> Any:
    return current_app.jinja_env.get_template("chat/results.html").module


def _may_chart(view: View, form: OnResult) -> bool:
    with services().database.read() as session:
        agent = agent_of(session, view.principal, form.session_id)
    return agent is None or agent.settings.output_preferences.chart_enabled


def _stored(view: View, form: OnResult) -> tuple[ToolCall, Shown]:
    call, result = _finished_call(view, form)
    query = query_of(view, call, result)
    if query is None:
        raise NotFoundError("This result can no longer be run. Ask again.")
    return call, Shown(query, result, None)


def _finished_call(view: View, form: OnResult) -> tuple[ToolCall, Result]:
    with services().database.read() as session:
        conversation = conversations.own_conversation(session, view.principal, form.session_id)
        entries = conversations.recent_entries(session, conversation, conversation.turn_count - form.turn + 1)
        withheld = conversations.withheld_through(conversation, entries, view)
    calls: dict[str, ToolCall] = {}
    for entry in entries:
        match entry.message:
            case AssistantMessage(calls=made):
                calls |= {call.id: call for call in made}
            case ToolMessage(call_id=form.result_id, result=result):
                if entry.id <= withheld:
                    raise DeniedError(conversations.WITHHELD)
                return calls[form.result_id], result
    raise NotFoundError("This result is no longer in the conversation. Ask again.")


def _moved(view: View, query: Query, form: OnResult) -> str:
    """What the query means today, where that is not what the card says."""
    reading = describe_query(view, query)
    return reading if form.reading and fingerprint(reading) != form.reading else ""
