"""What happens in a turn. Every reply that Steward gives, in any format, is a rendering of these."""

from dataclasses import dataclass, field

from agent.custom.credits import Metered
from agent.custom.settings import CustomAgent
from agent.gates import Gate
from agent.messages import Choice, Result, ToolCall
from agent.providers.base import Text, Usage
from agent.receipts import Tally


@dataclass(frozen=True)
class TurnStarted:
    session_id: str
    turn_number: int
    message: str
    to_stand_in: bool = False
    # Only in a live turn with a custom agent.
    agent: CustomAgent | None = None
    metered: Metered | None = None
    # The expired gate that a live turn proposes again.
    renewed: Gate | None = None


@dataclass(frozen=True)
class GateAnswered:
    """Opens the events of an answer to a gate. If it was not `taken`, it came too late and nothing follows."""

    gate: Gate
    taken: bool


@dataclass(frozen=True)
class Thinking:
    """The provider has been asked for its next reply."""

    iteration: int


@dataclass(frozen=True)
class Heartbeat:
    """The provider is silent or a tool is at work, and the turn is alive."""


@dataclass(frozen=True)
class ToolCalled:
    call: ToolCall


@dataclass(frozen=True)
class ToolFinished:
    call: ToolCall
    result: Result


@dataclass(frozen=True)
class FileMade:
    """Follows the result that has this `file`. `content` is None where it is too large to send along."""

    file: Result
    content: bytes | None


@dataclass(frozen=True)
class ChartDrawn:
    """Follows the result that has this `chart`."""

    chart: Result


@dataclass(frozen=True)
class ChoicesOffered:
    choices: tuple[Choice, ...]


@dataclass(frozen=True)
class Paused:
    """The turn waits at a gate. No event follows."""

    gate: Gate


@dataclass(frozen=True)
class Failed:
    """The message is written for the user. No event follows."""

    message: str
    # Whether the planner could be asked instead: the model failed, and the turn has written nothing.
    has_stand_in: bool = False


@dataclass(frozen=True)
class Done:
    session_id: str
    stopped: bool = False
    changes: Tally = field(default_factory=Tally)


Event = (
    TurnStarted | GateAnswered | Thinking | Heartbeat | Text | Usage
    | ToolCalled | ToolFinished | FileMade | ChartDrawn | ChoicesOffered | Paused | Failed | Done
)  # fmt: skip
