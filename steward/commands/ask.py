"""`steward ask`: one turn, rendered for a terminal."""

import secrets
import sys
from collections.abc import Iterable
from itertools import count
from pathlib import Path

import click
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text as Verbatim

from accounts.principals import principal_named
from agent import shelf
from agent.approval import Answer
from agent.events import (
    ChartDrawn,
    ChoicesOffered,
    Event,
    Failed,
    FileMade,
    GateAnswered,
    Heartbeat,
    Paused,
    ToolFinished,
    TurnStarted,
)
from agent.gates import Gate
from agent.messages import Result
from agent.providers.base import Text, Usage
from agent.questions import Question
from agent.tools.display import shown_result, size_in_words
from agent.wire import Reply
from blueprints.services import Services
from models import jsontext
from records.analysis.labels import heading
from records.errors import listed, quoted
from records.grid import Grid
from records.principal import Principal
from steward.commands import CHANNEL, domain_option, open_services
from steward.commands.terminal import printable, say

_CHARACTERS_A_COLUMN = 16
_PREVIEWED_RECORDS = 10


@click.command()
@click.argument("question")
@click.option("--as", "email", metavar="EMAIL", help="Ask as this user.  [default: the domain's administrator]")
@domain_option
@click.option("--tenant", metavar="T", help="For an administrator: ask in this tenant.")
@click.option("--json", "as_json", is_flag=True, help="Print the body that /ai/v1/chat would answer.")
def ask(question: str, email: str | None, domain: str, tenant: str | None, as_json: bool) -> None:
    """Ask one question. At a terminal, a change asks for your approval; elsewhere it is not made.

    A file that the answer makes is saved in the current folder, unless --json is given.
    """
    services, reference = open_services(), secrets.token_hex(4)
    with services.database.write() as session:
        principal = principal_named(session, domain, email, tenant)
    events = services.runner.ask(principal, Question(question, CHANNEL), reference)
    if as_json:
        reply = Reply.of(events)
        click.echo(jsontext.dumps(reply.body(reference)))
        if reply.error:
            raise click.ClickException(reply.error)
    else:
        _Terminal(services, principal, reference).follow(events)


class _Terminal:
    def __init__(self, services: Services, principal: Principal, reference: str) -> None:
        self._runner = services.runner
        self._database = services.database
        self._principal = principal
        self._reference = reference
        self._console = Console(width=None if sys.stdout.isatty() else 160)
        self._interactive = sys.stdin.isatty() and sys.stdout.isatty()
        self._session_id = ""
        self._mid_line = False

    def follow(self, events: Iterable[Event]) -> None:
        for event in events:
            if isinstance(event, Text):
                say(event.text, end_line=False)
                self._mid_line = True
                continue
            if self._mid_line and not isinstance(event, Heartbeat | Usage):
                click.echo()
                self._mid_line = False
            match event:
                case TurnStarted():
                    self._session_id = event.session_id
                case ToolFinished():
                    self._show_result(event)
                case FileMade():
                    self._save(event.file)
                case ChartDrawn(chart):
                    say("\n".join([chart["description"], *chart["notes"], ""]))
                case ChoicesOffered():
                    self._offer(event)
                case Paused():
                    self._confirm(event.gate)
                case GateAnswered(taken=False):
                    raise click.ClickException(Reply.of([event]).text)
                case Failed():
                    raise click.ClickException(event.message)

    def _show_result(self, event: ToolFinished) -> None:
        view = self._runner.current_view(self._principal, self._session_id)
        result = event.result
        shown = shown_result(view, event.call, result, self._console.width // _CHARACTERS_A_COLUMN)
        if shown and "query" in result:
            say(heading(result["reading"]) + ("" if shown.is_figures else f" ({_tally(result)})"))
        if shown and (grid := shown.grid):
            self._console.print(_one_record(grid) if len(grid.rows) == 1 else _table(grid), "")
        for each in result.get("suggestions", ()):
            if each["near"]:
                say(f"Nothing matches {quoted(each['value'])}. Near it: {listed(each['near'])}.")
        for note in result.get("notes", ()):
            say(note)

    def _save(self, file: Result) -> None:
        kept, content = shelf.fetch(
            self._database, self._runner.current_view(self._principal, self._session_id), file["id"]
        )
        try:
            path = _write_anew(Path(kept.filename).absolute(), content)
        except OSError as error:
            raise click.ClickException(f"Could not save {kept.filename} in this folder: {error.strerror}.") from error
        say(f"Saved {path} ({size_in_words(kept.size)})")

    def _offer(self, event: ChoicesOffered) -> None:
        for number, choice in enumerate(event.choices, 1):
            say(f"{number}. {choice.label}")
        if self._interactive:
            number = click.prompt("Which one", type=click.IntRange(1, len(event.choices)))
            question = Question(str(number), CHANNEL, self._session_id)
            self.follow(self._runner.ask(self._principal, question, self._reference))

    def _confirm(self, gate: Gate) -> None:
        records = gate.change.records
        for record in records[:_PREVIEWED_RECORDS] if len(records) > 1 else ():
            say(f"  {record.title}")
        if len(records) > _PREVIEWED_RECORDS:
            say(f"  and {len(records) - _PREVIEWED_RECORDS:,} more")
        prompt = printable(gate.prompt)
        if not self._interactive:
            click.echo(
                f"{prompt}\nNothing was changed: this needs approval. Ask again at a terminal, or in the browser."
            )
            return
        answer = Answer(gate.session_id, gate.id, approved=click.confirm(prompt))
        events = self._runner.confirm(self._principal, answer, self._reference)
        self.follow(events)


def _tally(result: Result) -> str:
    shown, total = result["count"], result["total"]
    return f"{shown:,} of {total:,}" if 0 < shown < total else f"{total:,} row{'s' * (total != 1)}"


def _write_anew(wanted: Path, content: Iterable[bytes]) -> Path:
    """Under a numbered name where that one is taken. Half a file is not left behind."""
    path = wanted
    for number in count(2):
        try:
            path.touch(exist_ok=False)
            break
        except FileExistsError:
            path = wanted.with_stem(f"{wanted.stem} ({number})")
    try:
        with path.open("wb") as file:
            file.writelines(content)
    except BaseException:
        path.unlink()
        raise
    return path


def _one_record(grid: Grid) -> Table:
    table = Table.grid(Column(style="dim"), Column(overflow="fold"), padding=(0, 2))
    for column, cell in zip(grid.columns, grid.rows[0].cells, strict=True):
        table.add_row(_verbatim(column.label), _verbatim(cell))
    return table


def _table(grid: Grid) -> Table:
    shown = len(grid.columns)
    caption = f"{shown} of {shown + grid.omitted} fields; --json gives all" if grid.omitted else None
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, caption=caption, caption_justify="left")
    for column in grid.columns:
        table.add_column(_verbatim(column.label), justify="right" if column.is_number else "left", overflow="fold")
    for row in grid.rows:
        table.add_row(*map(_verbatim, row.cells))
    return table


def _verbatim(text: str) -> Verbatim:
    return Verbatim(printable(text))
