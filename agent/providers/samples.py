"""A tool's result as a model reads it: the columns once, some of the rows, and the true count."""

from collections.abc import Sequence
from typing import Any

from agent.messages import Result
from agent.tokens import estimate
from models import jsontext
from records.schema import Record

# In characters: for a few records, which may be there to be read; for a list; and where room is short.
WHOLE_VALUE, USUAL_VALUE, SHORT_VALUE = 4000, 300, 60
FEW_ROWS = 3
LONGEST_ERROR = 1500

_FOR_THE_USER = ("query", "items", "count", "columns")
_SAYS_NOTHING_IF_FAILED = ("total", "operation", "schema")
_STAMPS = ("created_at", "updated_at")
_NOTE_TOKENS = 50


class Sample:
    """It starts with no rows, and `tokens` is always the size of `text`."""

    def __init__(self, result: Result) -> None:
        self._items: Sequence[Record] = result.get("items") or ()
        self._facts = _facts(result)
        self._show([], [])

    def grow(self, room: int) -> int:
        """Takes as many rows as fit in `room` more tokens. Returns how many tokens that took."""
        before, room = self.tokens, room - _NOTE_TOKENS
        if not self._items or room <= 0:
            return 0
        held = {name for item in self._items for name, value in item.items() if value is not None}
        columns = [name for name in self._items[0] if name in held]
        unstamped = [name for name in columns if name not in _STAMPS] or columns
        rows = _rows(
            self._items, columns, WHOLE_VALUE if len(self._items) <= FEW_ROWS else USUAL_VALUE, room, all_=True
        )
        enough, kept = min(FEW_ROWS, len(self._items)), columns
        for longest in (WHOLE_VALUE // 4,) * (len(self._items) <= FEW_ROWS) + (USUAL_VALUE, SHORT_VALUE):
            if len(rows) < enough:
                rows = _rows(self._items, kept := unstamped, longest, room)
        while not rows and len(kept) > 1:
            rows = _rows(self._items, kept := kept[: len(kept) // 2], SHORT_VALUE, room)
        if rows:
            self._show(kept, rows, has_every_column=kept == columns)
        return self.tokens - before

    def _show(self, columns: list[str], rows: list[list[Any]], *, has_every_column: bool = True) -> None:
        notes = []
        if len(rows) < len(self._items):
            notes.append(f"You see {len(rows)} of the {len(self._items)} rows that the user sees.")
        if not has_every_column:
            notes.append('Some columns are left out: "select" gets any.')
        shown = ({"columns": columns, "rows": rows} if rows else {}) | ({"note": " ".join(notes)} if notes else {})
        self.text = jsontext.dumps(self._facts | shown)
        self.tokens = estimate(self.text)


def shortened(value: Any, longest: int) -> Any:
    if not isinstance(value, str | list | dict):
        return value
    text = value if isinstance(value, str) else jsontext.dumps(value)
    return value if len(text) <= longest else f"{text[:longest]}… [cut short]"


def _facts(result: Result) -> Result:
    """Every key but those named here passes, so that whatever a tool or a gate adds reaches the model."""
    left_out = _FOR_THE_USER + _SAYS_NOTHING_IF_FAILED * (not result.get("success"))
    facts = {key: value for key, value in result.items() if key not in left_out and value not in (None, [], {})}
    if "chart" in facts:
        facts["chart"] = {key: facts["chart"][key] for key in ("kind", "description", "notes")}
    if "file" in facts:
        facts["file"] = facts["file"]["filename"]
    for key in ("error", "reading", "summary"):
        if key in facts:
            facts[key] = shortened(facts[key], LONGEST_ERROR)
    if "edited_by_user" in facts:
        facts["edited_by_user"] = {key: shortened(each, USUAL_VALUE) for key, each in facts["edited_by_user"].items()}
    return facts


def _rows(
    items: Sequence[Record], columns: list[str], longest: int, room: int, *, all_: bool = False
) -> list[list[Any]]:
    """As many as fit; or with `all_`, none unless every one does."""
    rows: list[list[Any]] = []
    room -= estimate(jsontext.dumps(columns))
    for item in items:
        row = [shortened(item.get(name), longest) for name in columns]
        size = estimate(jsontext.dumps(row)) + 1
        # The first row tells when there is no hope of all.
        if size > room or (all_ and not rows and size * len(items) > 2 * room):
            return [] if all_ else rows
        room -= size
        rows.append(row)
    return rows
