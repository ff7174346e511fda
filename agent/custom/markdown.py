"""A turn's events as Markdown that stands alone: its words, then its tables, files, receipts and any question."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from markdown_it import MarkdownIt

from agent.custom.settings import CustomAgent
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
_SPECIAL = re.compile(r"[\\`*\[\]<>|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|:(?=//)|(?<=www)\.", re.IGNORECASE)
_BLOCK_START = re.compile(r"^ *(?:(\d+)(?=[.)](?: |$))|(?=[#=]|[-+]+(?: |$)))", re.MULTILINE)
_SAFE_LINK = re.compile(r"https?:|mailto:|[/#]", re.IGNORECASE)


class _AnyRenderer(MarkdownIt):
    """Takes HTML and every link, as a client's own might."""

    def validateLink(self, url: str) -> bool:
        return True


_PARSER = _AnyRenderer("commonmark").enable("table")


def markdown(view: View, agent: CustomAgent, events: Sequence[Event]) -> str:
    as_text = agent.settings.output_preferences.default_format == "text"
    finished = [event for event in events if isinstance(event, ToolFinished)]
    # A look-up that was made twice is shown once.
    outcomes = {
        (each.result.get("change_id"), block): block for each in finished for block in _outcome(view, each, as_text)
    }
    blocks = [*_words(events), *outcomes.values()]
    for event in events:
        match event:
            case ChoicesOffered(choices):
                blocks.append("\n".join(f"{n}. {_inline(each.label)}" for n, each in enumerate(choices, 1)))
            case Paused(gate) if gate.status == "waiting":
                blocks += _question(gate)
            case Failed(message):
                blocks.append(_verbatim(message))
            case Done(stopped=True):
                blocks.append("*Stopped.*")
    if any(isinstance(event, Done) and event.changes.unsaved for event in events):
        blocks.append("*A change that was asked for was not made.*")
    return "\n\n".join(filter(None, blocks))


def _words(events: Iterable[Event]) -> Iterator[str]:
    heard = (event for event in events if not isinstance(event, Heartbeat | Usage))
    for is_text, run in groupby(heard, lambda event: isinstance(event, Text)):
        if is_text:
            pieces = [each for each in run if isinstance(each, Text)]
            text = "".join(each.text for each in pieces).strip()
            yield _inert(text) if all(each.markdown for each in pieces) else _verbatim(text)


def _inert(text: str) -> str:
    """A record can tell a model to write an image or a tag, and a client that drew it would call out to anywhere."""
    blocks = _PARSER.parse(f"{text}\n\nEnd")
    for token in (each for block in blocks for each in (block, *(block.children or ()))):
        is_odd_link = token.type == "link_open" and not _SAFE_LINK.match(str(token.attrGet("href")))
        if is_odd_link or token.type in ("html_block", "html_inline", "image"):
            return _inert(text.replace("<", "&lt;").replace("[", "&#91;"))
    # A fence left open would swallow the tables that follow.
    return f"{text}\n{blocks[-1].markup}" if blocks[-1].type == "fence" else text


def _outcome(view: View, finished: ToolFinished, as_text: bool) -> Iterator[str]:
    result = finished.result
    if "change_id" in result:
        yield f"**Saved:** {_inline(result['summary'])}."
    elif file := result.get("file"):
        yield f"[{_inline(file['filename'])}]({file['url']})"
    elif (shown := shown_result(view, finished.call, result, _MOST_COLUMNS)) and shown.grid:
        yield f"{_caption(result)}\n\n{(_lines if as_text else _table)(_cut(shown.grid))}"
    elif result["success"] and "reading" in result and "chart" not in result:
        yield f"**{_inline(heading(result['reading']))}:** {f'{total:,}' if (total := result['total']) else 'none'}"
    if chart := result.get("chart"):
        yield _inline(chart["description"])


def _caption(result: Result) -> str:
    count, total = result["count"], result["total"]
    part = f" ({count:,} of {total:,})" if count < total else ""
    return f"**{_inline(heading(result.get('reading') or result['schema']))}**{part}"


def _cut(grid: Grid) -> Grid:
    """In a list, long values are cut short. A record by itself is there to be read."""
    if len(grid.rows) == 1:
        return grid
    cut = (
        [text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}…" for text in row.cells] for row in grid.rows
    )
    return replace(grid, rows=[replace(row, cells=cells) for row, cells in zip(grid.rows, cut, strict=True)])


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
    return _SPECIAL.sub(r"\\\g<0>", " ".join(text.split()))


def _verbatim(text: str) -> str:
    lines = "\n".join(line.strip() for line in _SPECIAL.sub(r"\\\g<0>", text).splitlines())
    return _BLOCK_START.sub(r"\1\\", lines).replace("\n", "  \n")
