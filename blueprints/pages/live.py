"""A running turn as the stream of patches that builds its transcript in the page."""

import re
from collections.abc import Iterator

from markupsafe import Markup

from agent.events import (
    Done,
    Event,
    Failed,
    GateAnswered,
    Heartbeat,
    Paused,
    Thinking,
    ToolCalled,
    ToolFinished,
    TurnStarted,
)
from agent.gates import Gate, GateStatus
from agent.providers.base import Text, Usage
from agent.runner import Runner
from blueprints.pages.cards import card
from blueprints.pages.prose import prose
from blueprints.pages.transcript import Transcript

# A reply is rendered afresh only once it has grown by this factor, so the work adds up to a multiple of its length.
_GROWTH = 1.125
_LAST_BLOCKS_END = re.compile(r"(?:</(?:p|li|[ou]l|t[dhr]|thead|tbody|table|blockquote|h\d|pre)>\s*)*\Z")


class LiveTurn:
    """`superseded` is the gate that the page shows as waiting, as it stood when a new message came to end it."""

    def __init__(self, runner: Runner, transcript: Transcript, superseded: Gate | None = None) -> None:
        self._runner = runner
        self._transcript = transcript
        self._macros = transcript.macros
        self._changes = transcript.changes
        self._superseded = superseded
        self._pieces: list[Text] = []
        self._length = 0
        self._rendered_length = 0

    def render(self, event: Event) -> Iterator[str]:
        """At most one message, so that the page never shows an event half applied."""
        if message := "".join(self._patches(event)):
            yield message

    def _patches(self, event: Event) -> Iterator[str]:
        if isinstance(event, Heartbeat | Usage):
            # It changes nothing, but tells the page that the connection holds.
            yield _patch("#chat-progress", "", "none")
            return
        if isinstance(event, Text):
            yield self._more_text(event)
            return
        if self._pieces:
            yield _patch("#chat-writing", self._transcript.entry(self._text_so_far()), "outerHTML")
            self._pieces, self._length, self._rendered_length = [], 0, 0
        if isinstance(event, ToolFinished | Paused):
            # These look up titles, and rights or schemas may have changed since the turn began.
            self._transcript.view = self._runner.current_view(
                self._transcript.view.principal, self._transcript.session_id
            )
        if entry := self._transcript.entry(event):
            yield _patch("#chat-log", entry, "beforeend")
        match event:
            case TurnStarted():
                for gate in filter(None, (self._superseded, event.renewed)):
                    yield self._settled(gate, "expired" if gate.status == "waiting" else gate.status)
            case GateAnswered(gate, taken=True) if gate.status == "approved":
                # After edits, what was written is not what the card showed.
                body = self._changes.gate_body(gate, card(self._transcript.view, gate.change))
                yield _patch(f"#{gate.id}", body + self._changes.gate_outcome(gate, gate.status))
            case ToolFinished(result={"undone_change_id": undone}):
                yield self._changes.restated(
                    self._transcript.session_id, self._transcript.view.related_standings(undone)
                )
            case GateAnswered():
                yield self._settled(event.gate, event.gate.status)
                if not event.taken:
                    yield _patch("#chat-notice", self._changes.answered_too_late(event.gate))
                    yield _patch("#chat-progress", self._macros.ended("stale"))
            case Thinking():
                yield _patch("#chat-progress", self._macros.progress())
            case ToolCalled():
                yield _patch("#chat-progress", self._macros.progress(event.call.name))
            case Paused() | Failed() | Done():
                yield _patch("#chat-progress", self._macros.ended("complete"))

    def _settled(self, gate: Gate, status: GateStatus) -> str:
        """Leaves the card's form in place, because htmx ends a stream when its sender leaves the page."""
        return _patch(f"#{gate.id} > footer", self._changes.gate_outcome(gate, status), "outerHTML")

    def _more_text(self, piece: Text) -> str:
        """Between renderings, the newest words are added as they are to the end of the last paragraph."""
        self._pieces.append(piece)
        self._length += len(piece.text)
        if self._length < self._rendered_length * _GROWTH:
            return _patch("#chat-tail", piece.text, "beforeend")
        self._rendered_length = self._length
        so_far = self._text_so_far()
        words = so_far.text.rstrip()
        tail = Markup('<span id="chat-tail">%s</span>') % so_far.text[len(words) :]
        html = _LAST_BLOCKS_END.sub(lambda end: f"{tail}{end[0]}", prose(words, markdown=so_far.markdown), count=1)
        draft = self._macros.reply(Markup(html), "chat-writing")
        if len(self._pieces) > 1:
            return _patch("#chat-writing", draft, "outerHTML")
        return _patch("#chat-log", draft, "beforeend")

    def _text_so_far(self) -> Text:
        return Text("".join(each.text for each in self._pieces), all(each.markdown for each in self._pieces))


def _patch(target: str, content: str, swap: str = "innerHTML") -> str:
    """`content` is escaped unless it is markup."""
    return Markup('<hx-partial hx-target="%s" hx-swap="%s">%s</hx-partial>') % (target, swap, content)
