"""What the planner says in place of a call, and what it must remember to understand the answer."""

from dataclasses import dataclass

import msgspec

from agent.messages import Arguments, AssistantMessage, Choice, ToolCall
from models import jsontext


@dataclass(frozen=True)
class Gap:
    """A field whose value is still open or, with no field, which record to change.

    `among` is a filter, as tools take one, on the records that may be meant.
    """

    field: str = ""
    among: Arguments | None = None


@dataclass(frozen=True)
class Unfinished:
    """A change as far as it is known. The question that was asked is about the first gap."""

    call: ToolCall
    gaps: tuple[Gap, ...] = ()

    def filled(self, arguments: Arguments) -> "Unfinished":
        return Unfinished(ToolCall(self.call.name, self.call.arguments | jsontext.plain(arguments)), self.gaps[1:])


@dataclass(frozen=True)
class Reply:
    text: str
    choices: tuple[Choice, ...] = ()
    unfinished: Unfinished | None = None
    # A call that the text only leads up to.
    call: ToolCall | None = None


Outcome = ToolCall | Reply


def prefaced(words: str, outcome: Outcome) -> Reply:
    if isinstance(outcome, ToolCall):
        return Reply(words, call=outcome)
    return Reply(f"{words} {outcome.text}", outcome.choices, outcome.unfinished, outcome.call)


def memo(unfinished: Unfinished) -> str:
    """Kept as the reply's reasoning: shown to no one, withheld with the reply, and there for any worker."""
    return jsontext.dumps(unfinished)


def remembered(message: AssistantMessage) -> Unfinished | None:
    """None for a reply that was cut short, and for a model's own reasoning."""
    if message.markdown or message.error or message.stopped or not message.reasoning:
        return None
    return msgspec.convert(jsontext.loads(message.reasoning), Unfinished)
