"""A conversation's messages, in a form that belongs to no provider."""

import secrets
import string
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

Arguments = dict[str, Any]
Result = dict[str, Any]

_LONGEST_EXCHANGE = 12
# In words. More than that, after choices, is another request.
_LONGEST_PICK = 4


def new_call_id() -> str:
    """Nine letters or digits: the narrowest form that any model server asks for, so all accept it."""
    return "".join(secrets.choice(string.ascii_letters + string.digits) for _ in range(9))


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: Arguments
    # Why the arguments could not be read. Such a call never runs; its result asks for a correction.
    problem: str = ""
    id: str = field(default_factory=new_call_id)


@dataclass(frozen=True)
class Choice:
    """One reading of a request. The user picks it by sending its number, counted from 1."""

    label: str
    call: ToolCall


@dataclass(frozen=True)
class UserMessage:
    text: str
    # Whether it was put to the built-in planner although a model is set up.
    to_stand_in: bool = False
    # What the caller says the user has before them, such as a page or a record.
    context: dict[str, Any] | None = None


@dataclass(frozen=True)
class AssistantMessage:
    text: str = ""
    # False where the text is to be shown exactly as it is.
    markdown: bool = True
    calls: tuple[ToolCall, ...] = ()
    choices: tuple[Choice, ...] = ()
    # A model's own thinking: given back to it, and shown to no one.
    reasoning: str = ""
    # Why the reply ended before it was finished.
    error: str = ""
    stopped: bool = False
    # Whether the error was the model's or its server's.
    model_failed: bool = False
    input_tokens: int = 0
    output_tokens: int = 0


@dataclass(frozen=True)
class ToolMessage:
    call_id: str
    name: str
    result: Result


Message = UserMessage | AssistantMessage | ToolMessage


def unanswered_calls(messages: Sequence[Message]) -> list[ToolCall]:
    """The calls of the latest reply that have no result yet."""
    answered = set()
    for message in reversed(messages):
        if isinstance(message, ToolMessage):
            answered.add(message.call_id)
        elif isinstance(message, UserMessage):
            break
        elif message.calls:
            return [call for call in message.calls if call.id not in answered]
    return []


def request_in(messages: Sequence[Message]) -> str:
    """The user's latest message, after those that it completes: "2" alone would not say what was asked for."""
    texts: list[str] = []
    for index in reversed(range(len(messages))):
        if isinstance(message := messages[index], UserMessage):
            texts.insert(0, message.text)
            before = messages[index - 1] if index else None
            was_asked = isinstance(before, AssistantMessage) and (
                len(message.text.split()) <= _LONGEST_PICK if before.choices else "?" in before.text
            )
            if not was_asked or len(texts) == _LONGEST_EXCHANGE:
                break
        elif texts and isinstance(message, ToolMessage) and "change_id" in message.result:
            # That request was met, and "Anything else?" only led to another.
            break
    return "\n".join(texts)
