"""A turn's events in the shapes of the /ai/v1 API: one by one for a stream, or gathered into one reply."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from agent.events import (
    ChartDrawn,
    ChoicesOffered,
    Done,
    Event,
    Failed,
    FileMade,
    GateAnswered,
    Paused,
    Thinking,
    ToolCalled,
    ToolFinished,
    TurnStarted,
)
from agent.gates import Gate
from agent.messages import Choice
from agent.providers.base import Text, Usage

Json = dict[str, Any]

_TOO_LATE = {
    "expired": "This request expired or was replaced before it was answered, so nothing was changed. Ask again.",
    "already_resolved": "This request was already answered. Nothing more was changed.",
}


@dataclass
class Stream:
    correlation_id: str
    usage: list[Usage] = field(default_factory=list)
    # What the next text needs before it, so that the pieces add up to the reply's `response`.
    gap: str = ""
    has_spoken: bool = False

    def json(self, event: Event) -> Json | None:
        """None for an event that a stream does not carry. Only `content` has a top-level text."""
        match event:
            case Usage():
                self.usage.append(event)
            case Thinking():
                self.gap = "\n\n" * self.has_spoken
            case Text():
                text, self.gap, self.has_spoken = self.gap + event.text, "", True
                return {"type": "content", "text": text}
            case Failed():
                return {"type": "error", "message": event.message, "correlation_id": self.correlation_id}
            case Done():
                ended = {"type": "done", "session_id": event.session_id, "stopped": event.stopped}
                return ended | {"usage": _usage(self.usage)}
        return _event_json(event)


def _event_json(event: Event) -> Json | None:
    match event:
        case TurnStarted():
            return {"type": "turn_start", "session_id": event.session_id, "turn_number": event.turn_number}
        case Thinking():
            return {"type": "thinking", "message": "Thinking…", "iteration": event.iteration}
        case ToolCalled(call):
            return {"type": "tool_call", "tool_call_id": call.id, "name": call.name, "arguments": call.arguments}
        case ToolFinished(call, result):
            finished = {"type": "tool_result", "tool_call_id": call.id, "name": call.name}
            return finished | {"success": result["success"], "result": result}
        case FileMade():
            return {"type": "file", **_file(event)}
        case ChartDrawn(chart):
            return {"type": "chart", "chart": chart}
        case ChoicesOffered(choices):
            return {"type": "choices", "choices": _choices(choices)}
        case Paused(gate):
            extra = {"type": "confirmation", "session_id": gate.session_id, "prompt_message": gate.prompt}
            return extra | confirmation_json(gate)
    return None


@dataclass
class Reply:
    """A whole turn, or the part of one that followed an answer to a gate."""

    session_id: str = ""
    turn_number: int = 0
    iterations: int = 0
    status: str = "completed"
    # One for each of the provider's replies.
    paragraphs: list[list[str]] = field(default_factory=list)
    finished: list[ToolFinished] = field(default_factory=list)
    files: list[FileMade] = field(default_factory=list)
    usage: list[Usage] = field(default_factory=list)
    choices: tuple[Choice, ...] = ()
    gate: Gate | None = None
    error: str | None = None
    stopped: bool = False

    @classmethod
    def of(cls, events: Iterable[Event]) -> "Reply":
        reply = cls()
        for event in events:
            reply._take(event)
        return reply

    @property
    def text(self) -> str:
        paragraphs = ["".join(chunks) for chunks in self.paragraphs]
        if self.choices:
            paragraphs.append("\n".join(f"{each['number']}. {each['label']}" for each in _choices(self.choices)))
        if self.gate:
            paragraphs.append(f"{self.gate.prompt} It waits for your approval, as {self.gate.id}.")
        return "\n\n".join(
            filter(None, [*paragraphs, "Stopped." * self.stopped, self.error, _TOO_LATE.get(self.status)])
        )

    def body(self, correlation_id: str) -> Json:
        calls = [
            {"name": each.call.name, "arguments": each.call.arguments, "result": each.result} for each in self.finished
        ]
        text = self.text
        return {
            "response": text,
            "content": text,
            "session_id": self.session_id,
            "tool_calls": calls or None,
            "changes": [_receipt(each.result) for each in self.finished if "change_id" in each.result],
            "files": list(map(_file, self.files)) or None,
            "usage": _usage(self.usage),
            "choices": _choices(self.choices) or None,
            "confirmation": self.gate and confirmation_json(self.gate),
            "error": self.error,
            "stopped": self.stopped,
            "correlation_id": correlation_id,
        }

    def resumed_body(self, correlation_id: str) -> Json:
        progress = {"status": self.status, "turn_number": self.turn_number, "iterations_used": self.iterations}
        return self.body(correlation_id) | progress

    def _take(self, event: Event) -> None:
        match event:
            case TurnStarted():
                self.session_id, self.turn_number = event.session_id, event.turn_number
            case GateAnswered(gate, taken):
                self.session_id, self.turn_number = gate.session_id, gate.turn.number
                self.iterations = gate.turn.iterations
                if taken and gate.status == "replaced":
                    self.paragraphs.append(["Nothing was written: the change has to be seen again, as it now stands."])
                if not taken:
                    self.status = "expired" if gate.status in ("expired", "renewed") else "already_resolved"
            case Thinking():
                self.iterations = event.iteration
                self.paragraphs.append([])
            case Text():
                self.paragraphs[-1].append(event.text)
            case Usage():
                self.usage.append(event)
            case ToolFinished():
                self.finished.append(event)
            case FileMade():
                self.files.append(event)
            case ChoicesOffered():
                self.choices = event.choices
            case Paused():
                self.gate, self.status = event.gate, "waiting_confirmation"
            case Failed():
                self.error = event.message
            case Done():
                self.stopped = event.stopped


def _usage(usage: Sequence[Usage]) -> Json:
    read, written = sum(each.input_tokens for each in usage), sum(each.output_tokens for each in usage)
    return {"input_tokens": read, "output_tokens": written, "total_tokens": read + written}


def _receipt(result: Json) -> Json:
    return {key: result[key] for key in ("change_id", "operation", "schema", "total", "summary")}


def _file(made: FileMade) -> Json:
    return made.file | {"file_data": None if made.content is None else b64encode(made.content).decode()}


def _choices(choices: Iterable[Choice]) -> list[Json]:
    return [{"number": number, "label": choice.label} for number, choice in enumerate(choices, 1)]


def confirmation_json(gate: Gate) -> Json:
    return {
        "gate_id": gate.id,
        "tool_name": gate.call.name,
        "tool_arguments": gate.call.arguments,
        "prompt": gate.prompt,
        "affected_records": [
            {"uuid": record.uuid, "title": record.title, "before": record.before, "after": record.after}
            for record in gate.change.records
        ],
        "undoes": gate.change.undoes or None,
        "ignored_fields": list(gate.change.ignored_fields),
        "expires_at": gate.expires_at,
    }
