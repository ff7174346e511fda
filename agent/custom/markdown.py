"""A turn's events as Markdown that stands alone: its words, then its tables, files, receipts and any question."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from agent.events import ChoicesOffered, Done, Event, Failed, Heartbeat, Paused, ToolFinished
from agent.gates import Gate
from agent.messages import Result
from agent.providers.base import Text, Usage
from agent.tools.display import shown_result
from records.analysis.labels import heading
from records.grid import Grid
from records.view import View

_MOST_COLUMNS = 8
_LONGEST_CELL = 300
_MOST_NAMED = 10

# What could start markup anywhere, a link that a renderer makes by itself, and what could start a block.
_SPECIAL = re.compile(r"[\\`*\[\]<>|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|:(?=//)|(?<=www)\.")
_BLOCK_START = re.compile(r"^ *(?:(\d+)(?=[.)](?: |$))|(?=[#=]|[-+]+(?: |$)))", re.MULTILINE)
# A record can tell a model to write these, and a client that drew them would call out to anywhere.
_LOADS = re.compile(r"(?<=!)(?=\[)|(?<=<)(?=[A-Za-z][A-Za-z0-9]*(?:[\s/>]|$))")


def markdown(view: View, events: Sequence[Event], *, as_text: bool) -> str:
    """With `as_text`, rows are lines of a list and not a table."""
    finished = [event for event in events if isinstance(event, ToolFinished)]
    blocks = [*_words(events), *(block for each in finished for block in _outcome(view, each, as_text))]
    for event in events:
        match event:
            case ChoicesOffered(choices):
                blocks.append("\n".join(f"{n}. {_inline(each.label)}" for n, each in enumerate(choices, 1)))
            case Paused(gate) if gate.status == "waiting":
                blocks += _question(gate)
            case Failed(message):
                blocks.append(_verbatim(message))
    if any(isinstance(event, Done) and event.changes.unsaved for event in events):
        blocks.append("*A change that was asked for was not made.*")
    return "\n\n".join(dict.fromkeys(filter(None, blocks)))


def _words(events: Iterable[Event]) -> Iterator[str]:
    heard = (event for event in events if not isinstance(event, Heartbeat | Usage))
    for is_text, run in groupby(heard, lambda event: isinstance(event, Text)):
        if is_text:
            pieces = [each for each in run if isinstance(each, Text)]
            text = "".join(each.text for each in pieces).strip()
            yield _closed(_LOADS.sub("\u200b", text)) if all(each.markdown for each in pieces) else _verbatim(text)


def _closed(text: str) -> str:
    """A fence left open would swallow the tables that follow."""
    return f"{text}\n```" if len(re.findall(r"^ {0,3}```", text, re.MULTILINE)) % 2 else text


def _outcome(view: View, finished: ToolFinished, as_text: bool) -> Iterator[str]:
    result = finished.result
    if "change_id" in result:
        yield f"**Saved:** {_inline(result['summary'])}."
    elif file := result.get("file"):
        yield f"[{_inline(file['filename'])}]({file['url']})"
    elif (shown := shown_result(view, finished.call, result, _MOST_COLUMNS)) and shown.grid:
        yield f"{_caption(result)}\n\n{(_lines if as_text else _table)(shown.grid)}"
    elif result.get("total") and "reading" in result and "chart" not in result:
        yield f"**{_inline(heading(result['reading']))}:** {result['total']:,}"
    if chart := result.get("chart"):
        yield _inline(chart["description"])


def _caption(result: Result) -> str:
    count, total = result["count"], result["total"]
    part = f" ({count:,} of {total:,})" if count < total else ""
    return f"**{_inline(heading(result.get('reading') or result['schema']))}**{part}"


def _table(grid: Grid) -> str:
    rule = "|".join("---:" if column.is_number else "---" for column in grid.columns)
    head, *body = (
        " | ".join(map(_inline, cells)) for cells in ([c.label for c in grid.columns], *(r.cells for r in grid.rows))
    )
    return "\n".join([f"| {head} |", f"|{rule}|", *(f"| {line} |" for line in body)])


def _lines(grid: Grid) -> str:
    rows = (zip(grid.columns, row.cells, strict=True) for row in grid.rows)
    return "\n".join("- " + "; ".join(_inline(f"{c.label}: {text}") for c, text in cells if text) for cells in rows)


def _question(gate: Gate) -> list[str]:
    records = gate.change.records
    named = [f"- {_verbatim(' '.join(each.title.split()))}" for each in records[:_MOST_NAMED]]
    named += [f"- and {len(records) - _MOST_NAMED:,} more"] * (len(records) > _MOST_NAMED)
    return [f"**Waiting for your approval:** {_inline(gate.prompt)}", "\n".join(named) * (len(records) > 1)]


def _inline(text: str) -> str:
    """Someone's text as it is, on one line."""
    line = " ".join(text.split())
    return _SPECIAL.sub(r"\\\g<0>", line if len(line) <= _LONGEST_CELL else f"{line[:_LONGEST_CELL]}…")


def _verbatim(text: str) -> str:
    lines = "\n".join(line.strip() for line in _SPECIAL.sub(r"\\\g<0>", text).splitlines())
    return _BLOCK_START.sub(r"\1\\", lines).replace("\n", "  \n")
