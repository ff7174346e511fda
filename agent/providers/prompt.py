"""What every language model is told, whichever server it is behind."""

import re
from pathlib import Path
from typing import Any

from agent.messages import Arguments, Result, ToolCall
from models import jsontext
from records.view import View

SAMPLE_CHARACTERS = 8000
LONGEST_VALUE = 300

_SYSTEM_PROMPT = (Path(__file__).parent / "system_prompt.txt").read_text(encoding="utf-8")


def system_prompt(view: View) -> str:
    who = view.principal
    return _SYSTEM_PROMPT.format(name=f"{who.full_name} <{who.email}>", role=who.role, now=view.now, zone=who.timezone)


def result_text(result: Result) -> str:
    """The result with a bounded sample of its items. The user has them all, in the table."""
    result = {key: value for key, value in result.items() if key != "query"}
    if "chart" in result:
        result["chart"] = {key: result["chart"][key] for key in ("kind", "description", "notes")}
    if "file" in result:
        result["file"] = result["file"]["filename"]
    items, size = result.get("items", []), 0
    sample: list[dict[str, Any]] = []
    for item in items:
        brief = {name: _shortened(value) for name, value in item.items() if value is not None}
        size += len(jsontext.dumps(brief))
        if sample and size > SAMPLE_CHARACTERS:
            note = f"Only the first {len(sample)} items are here. The user sees {len(items)}."
            return jsontext.dumps(result | {"items": sample, "note": note})
        sample.append(brief)
    return jsontext.dumps(result | {"items": sample} if items else result)


def read_call(name: str, arguments: str | Arguments) -> ToolCall:
    """Arguments that cannot be read make a call that never runs."""
    # The name goes back in the history, where a server refuses one that no tool could have.
    name = re.sub(r"[^a-zA-Z0-9_-]", "-", name)[:64] or "unnamed"
    try:
        given = jsontext.loads(arguments or "{}") if isinstance(arguments, str) else jsontext.plain(arguments)
    except ValueError as error:
        return ToolCall(name, {}, problem=f"The arguments are not valid JSON ({error}). Send the call again.")
    if not isinstance(given, dict):
        return ToolCall(name, {}, problem="The arguments must be one JSON object. Send the call again.")
    return ToolCall(name, given)


def _shortened(value: Any) -> Any:
    text = value if isinstance(value, str) else jsontext.dumps(value)
    return value if len(text) <= LONGEST_VALUE else f"{text[:LONGEST_VALUE]}… [cut short]"
