"""All that the runner knows about a provider."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Protocol

from agent.custom.settings import AgentSettings
from agent.focus import Focus
from agent.messages import Choice, Message, ToolCall
from agent.tools.toolbox import Toolbox
from records.view import View

TOO_MANY_STEPS = "This took more steps than one turn allows. Ask for a part of it at a time."


class ProviderError(Exception):
    """The provider could not reply. The message is written for the user, and quotes nothing from the server."""


class Abandonment(threading.Event):
    """An event that can also interrupt work which is blocked, and so cannot look at it."""

    def __init__(self) -> None:
        super().__init__()
        self._interrupts: list[Callable[[], None]] = []

    def set(self) -> None:
        super().set()
        for interrupt in list(self._interrupts):
            interrupt()

    @contextmanager
    def calling(self, interrupt: Callable[[], None]) -> Iterator[None]:
        """`interrupt` may be called twice, and from any thread."""
        self._interrupts.append(interrupt)
        try:
            if self.is_set():
                interrupt()
            yield
        finally:
            self._interrupts.remove(interrupt)


@dataclass(frozen=True)
class Context:
    """In `messages`, every call is followed by exactly one result, and the last is the user's or a result."""

    messages: Sequence[Message]
    tools: Toolbox
    view: View
    # The turn's rounds are used up: a call would be dropped.
    must_answer: bool = False
    # Set once no one is listening: a provider must send nothing further.
    abandoned: Abandonment = field(default_factory=Abandonment)
    # Of the custom agent that answers.
    agent: AgentSettings | None = None
    # What the context of the user's latest message means, in this view.
    focus: Focus | None = None


@dataclass(frozen=True)
class Text:
    text: str
    markdown: bool = True


@dataclass(frozen=True)
class Reasoning:
    text: str


@dataclass(frozen=True)
class Usage:
    input_tokens: int
    output_tokens: int


Part = Text | Reasoning | ToolCall | Choice | Usage


class Provider(Protocol):
    name: str

    def reply(self, context: Context) -> Iterator[Part]:
        """Streams one reply, on a thread of its own. No call runs unless the stream ends without raising."""
        ...
