"""A result's card in the transcript, and the parts of it that its buttons redraw."""

import hashlib
import re
from dataclasses import dataclass, replace
from typing import Any

from agent import shelf
from agent.custom.settings import OutputPreferences
from agent.messages import Result, ToolCall
from agent.tools.display import Shown, charts_for, shown_result
from files.output.roles import Kind
from models.database import Database
from records.errors import NotFoundError, RefusedError
from records.names import in_sentence
from records.query_json import unwrapped
from records.view import View
from records.wording import label_of

MOST_COLUMNS = 6


@dataclass(frozen=True)
class Place:
    """Where a result is stored. It is all that a button knows of the query."""

    session_id: str
    turn: int
    result_id: str

    @property
    def element(self) -> str:
        return f"result-{self.result_id}"


@dataclass(frozen=True)
class Miss:
    """A value that matched nothing, and for each value near it the message that asks again."""

    words: str
    retries: dict[str, str]


@dataclass(frozen=True)
class ResultCard:
    place: Place
    result: Result
    reading: str
    # None where the result no longer fits today's schema.
    shown: Shown | None
    kinds: list[Kind]
    misses: list[Miss]
    # How many results a file holds.
    parts: int
    # Why its file cannot be had any more.
    file_refusal: str
    # Whether its table waits behind a click.
    is_folded: bool = False

    def as_preferred(self, preferences: OutputPreferences) -> "ResultCard":
        has_table = bool(self.shown and self.shown.grid and len(self.shown.grid.rows) > 1 and "file" not in self.result)
        kinds = self.kinds if preferences.chart_enabled else []
        return replace(self, kinds=kinds, is_folded=has_table and preferences.default_format == "text")


def result_card(
    database: Database, view: View, place: Place, call: ToolCall, result: Result, question: str
) -> ResultCard:
    shown, kinds = shown_result(view, call, result, MOST_COLUMNS), []
    try:
        kinds = list(charts_for(view, call, shown)) if shown and "file" not in result else []
    except RefusedError:
        shown = None
    reading = result.get("reading") or (view.entity(shown.query.entity).noun() if shown else result["schema"])
    misses = [_miss(view, each, question, reading) for each in result.get("suggestions", ())]
    parts = unwrapped(call.arguments.get("sheets") or call.arguments.get("sections")) if "file" in result else None
    refusal = _file_refusal(database, view, result["file"]) if "file" in result else ""
    return ResultCard(
        place, result, reading, shown, kinds, misses, len(parts) if isinstance(parts, list) else 1, refusal
    )


def fingerprint(reading: str) -> str:
    """Tells whether a card still says what its query means today, when "last month" may be another month."""
    return hashlib.sha256(reading.encode()).hexdigest()[:16]


def _file_refusal(database: Database, view: View, file: Result) -> str:
    try:
        shelf.fetch(database, view, file["id"])
    except RefusedError as error:
        return file_refusal(error)
    return ""


def file_refusal(error: RefusedError) -> str:
    if isinstance(error, NotFoundError):
        return f"This file is no longer here: files are kept for {shelf.KEPT_FOR.days} days. Export it again."
    return str(error)


def _miss(view: View, suggestion: dict[str, Any], question: str, reading: str) -> Miss:
    """Asks the same question with the value put right or, where that never named it, the query's own words."""
    name, value = suggestion["field"], suggestion["value"]
    entity = next((each for each in view.readable if each.type == suggestion["schema"] and name in each.fields), None)
    noun, label = (entity.noun(), label_of(entity, entity.fields[name])) if entity else ("record", in_sentence(name))
    mention = re.compile(rf"(?<!\w){re.escape(value)}(?!\w)", re.IGNORECASE)
    asked = question if mention.search(question) else reading
    pieces = mention.split(asked) if mention.search(asked) else [f"{asked}, with ", f" in place of {value}"]
    return Miss(f"No {noun} matches the {label} “{value}”.", {near: near.join(pieces) for near in suggestion["near"]})
