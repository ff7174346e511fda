"""All that the runner knows about a provider."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from agent.messages import Choice, Message, ToolCall
from agent.tools.toolbox import Toolbox
from records.view import View


class ProviderError(Exception):
    """The provider could not reply. The message is written for the user, and quotes nothing from the server."""


@dataclass(frozen=True)
class Context:
    """In `messages`, every call is followed by exactly one result, and the last is the user's or a result."""

    messages: Sequence[Message]
    tools: Toolbox
    view: View
    # The turn's rounds are used up: a call would be dropped.
    must_answer: bool = False
    # Set once no one is listening: a provider must send nothing further.
    abandoned: threading.Event = field(default_factory=threading.Event)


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
