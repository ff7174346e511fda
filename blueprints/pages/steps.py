"""A turn's tool calls in plain words, and which of their results were only looked up on the way."""

from collections.abc import Iterator
from dataclasses import dataclass

from agent.messages import Result, ToolCall
from records.schema import Entity

# What was done, and what could not be, by a tool's name or else by its operation.
_WORDS = {
    "search": ("Searched {many}", "Could not search {many}"),
    "get": ("Looked up one {one}", "Could not look up that {one}"),
    "create": ("Created {counted}", "Could not create {many}"),
    "update": ("Updated {counted}", "Could not update {many}"),
    "delete": ("Deleted {counted}", "Could not delete {many}"),
    "db_count_by": ("Counted {many}", "Could not work out the figures"),
    "db_distinct": ("Listed the values in use", "Could not list the values"),
    "aggregate": ("Worked out the figures", "Could not work out the figures"),
    "export": ("Made a file", "Could not make the file"),
    "chart": ("Drew a chart", "Could not draw the chart"),
    "undo": ("Undid a change", "Could not undo"),
}
_OTHER = ("Worked out the answer", "A step did not run")
_PAGING = ("limit", "offset", "top")


@dataclass(frozen=True)
class Step:
    words: str
    detail: str = ""
    has_failed: bool = False


def step_of(call: ToolCall, result: Result, entity: Entity | None) -> Step:
    done, failed = _WORDS.get(call.name) or _WORDS.get(result.get("operation") or "", _OTHER)
    one, many = (entity.noun(), entity.noun(2)) if entity else ("record", "records")
    if not result["success"]:
        return Step(failed.format(one=one, many=many), result["error"], has_failed=True)
    total = result.get("total", 0)
    words = done.format(one=one, many=many, counted=entity.counted(total) if entity else many)
    found = f"{total:,} found" if result["operation"] == "search" else ""
    return Step(words, " · ".join(filter(None, (result.get("reading"), found))))


class Lookups:
    """A result was a look-up if a later reply went on from it: to a change, to a call that uses what it found,
    or to another try after it found nothing. Results that nothing builds on are the answer's own.
    """

    def __init__(self) -> None:
        # What each result has for a later call to use; None where any later call supersedes it.
        self._seen: dict[str, set[str] | None] = {}
        self._unseen: dict[str, set[str] | None] = {}

    def add(self, call: ToolCall, result: Result) -> None:
        if "chart" in result or "file" in result:
            return
        found = {call.id, *_values(result.get("items"))} - set(_values(call.arguments))
        self._unseen[call.id] = found if result.get("total") and call.name != "db_distinct" else None

    def next_reply(self) -> None:
        """Calls that came in one reply cannot have built on each other."""
        self._seen, self._unseen = self._seen | self._unseen, {}

    def behind(self, call: ToolCall, *, is_change: bool) -> list[str]:
        """The ids of the results that this call shows to have been look-ups. Each is given once."""
        used = set(_values({name: value for name, value in call.arguments.items() if name not in _PAGING}))
        ids = [key for key, found in self._seen.items() if is_change or found is None or found & used]
        self._seen = {key: found for key, found in self._seen.items() if key not in ids}
        return ids


def _values(value: object) -> Iterator[str]:
    if isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _values(each)
    elif isinstance(value, str | int) and not isinstance(value, bool):
        yield str(value)
