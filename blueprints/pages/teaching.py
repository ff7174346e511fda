"""Under a reply that names an unknown word: an administrator's offer to say what it means."""

from typing import Any

from jinja2 import Environment

from agent.teaching import Meaning, lesson_in, likeliest, meanings_of, subjects, taught
from blueprints.pages.schemas.editing import entity_url
from models.database import Database
from records.view import View


def offer(templates: Environment, database: Database, view: View, session_id: str, turn: int, word: str) -> Any:
    """Only under the latest turn, whose question can be asked again. An earlier one says what the word now means."""
    macros: Any = templates.get_template("chat/teaching.html").module
    with database.read() as session:
        lesson = lesson_in(session, view, session_id, turn)
    if lesson is None:
        return macros.learnt(word, meaning, where_saved(meaning)) if (meaning := taught(view, word)) else ""
    entities = dict.fromkeys([*subjects(view, lesson), *view.readable])
    groups = [
        (f"{each.label} ({each.namespace})" if view.shape.has_namesake(each) else each.label, list(meanings_of(each)))
        for each in entities
    ]
    return macros.offer(session_id, turn, word, likeliest(view, lesson), groups) if groups else ""


def where_saved(meaning: Meaning) -> str:
    name = meaning.entity.name
    return entity_url(name, "field", name=meaning.field.name) if meaning.field else entity_url(name)
