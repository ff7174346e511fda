"""Saves what an unknown word means, and asks its question again."""

from collections.abc import Iterator
from typing import Any

from flask import Blueprint, Response, current_app

from agent.custom.store import agent_of
from agent.events import Event, TurnStarted
from agent.questions import Question
from agent.runner import PLANNER
from agent.teaching import lesson_in, meanings
from blueprints import identity
from blueprints.exchange import Body, Identifier, correlation_id, event_stream
from blueprints.forms import read_form
from blueprints.pages.chat_opening import CHANNEL, transcript_for
from blueprints.pages.live import LiveTurn
from blueprints.pages.teaching import where_saved
from blueprints.services import services
from records.editing.editor import open_editor
from records.editing.schemas import SchemaEdit
from records.errors import ConflictError, InvalidError

blueprint = Blueprint("word_actions", __name__)


class Teaching(Body):
    session_id: Identifier
    turn: int
    # From a button, which counts before whatever the list is set to.
    likely: str = ""
    picked: str = ""


@blueprint.post("/chat/words")
def save() -> Response:
    admin, form, runner = identity.administrator(), read_form(Teaching), services().runner
    view = identity.conversation_view(form.session_id)
    with services().database.read() as session:
        lesson, agent = lesson_in(session, view, form.session_id, form.turn), agent_of(session, admin, form.session_id)
    if lesson is None:
        raise ConflictError("The conversation has gone on since then, so the word was not saved.")
    if not (key := form.likely or form.picked):
        raise InvalidError(f"Choose what “{lesson.word}” means.")
    if (meaning := next((each for each in meanings(view) if each.key == key), None)) is None:
        raise ConflictError("That has been removed or renamed, so the word was not saved.")
    entity, field, value = meaning.names
    with open_editor(services().records, admin) as editor:
        edit = SchemaEdit(editor.definitions, entity)
        # A capital that only opens the sentence is no part of the word.
        edit.add_alias(lesson.word.lower() if lesson.word.istitle() else lesson.word, field, value)
        editor.apply(edit.document)

    macros: Any = current_app.jinja_env.get_template("chat/teaching.html").module
    saved = macros.saved(form.turn, lesson.word, meaning, where_saved(meaning))
    live = LiveTurn(runner, transcript_for(identity.conversation_view(form.session_id), agent))

    def render(event: Event) -> Iterator[str]:
        return (f"{saved if isinstance(event, TurnStarted) else ''}{patches}" for patches in live.render(event))

    again = Question(lesson.asked.text, CHANNEL, form.session_id, PLANNER, context=lesson.asked.context)
    return event_stream(runner.ask(admin, again, correlation_id()), render)
