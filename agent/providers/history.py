"""As much of a conversation as fits, in an order that every server takes. No call is parted from its result."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from agent.messages import AssistantMessage, Message, Result, ToolCall, ToolMessage, UserMessage
from agent.providers.base import ProviderError
from agent.providers.samples import SHORT_VALUE, Sample, shortened
from agent.tokens import estimate
from models import jsontext

# In tokens: the rows of a result of this turn or the one before; of an older one; and what the latest is owed.
LARGEST_SAMPLE, OLDER_SAMPLE, LEAST_SAMPLE = 4000, 500, 400
# In characters, for what was said in earlier turns where room is short.
SHORT_TEXT = 500

NO_REPLY = "(No reply.)"

_FRAME_TOKENS, _CALL_TOKENS = 8, 25
# Past this, a long turn loses its oldest look-ups rather than its tools.
_FOR_LOOK_UPS = 500
# Past this, a round of writes may go as a receipt rather than take the room of the tools.
_LARGEST_WRITE = 1000
# A model that lost sight of one of these could make a change twice, or against the user's word.
_BINDING = frozenset({"change_id", "rejected", "user_note", "propose_again"})
_TOO_LONG = (
    "This is too long for the model's context. Ask for less at a time, or have an administrator give the model more."
)


@dataclass(frozen=True)
class Said:
    """A message as it is sent. A tool's has the one call that it answers."""

    role: Literal["user", "assistant", "tool"]
    text: str
    calls: tuple[ToolCall, ...] = ()
    reasoning: str = ""


class _Round:
    """A message, with the results of its calls. It is kept or dropped whole."""

    def __init__(self, said: Said, results: Sequence[ToolMessage], reasoning: str = "") -> None:
        by_id = {each.call_id: each.result for each in results}
        self.said = said
        self._results = [by_id[call.id] for call in said.calls]
        self.samples = list(map(Sample, self._results))
        self.is_binding = any(_BINDING.intersection(each.result) for each in results)
        self._reasoning = reasoning
        self._calls_size = sum(
            _CALL_TOKENS + _FRAME_TOKENS + estimate(call.name + jsontext.dumps(call.arguments)) for call in said.calls
        )
        self._text_size = estimate(said.text)

    @property
    def tokens(self) -> int:
        return _FRAME_TOKENS + self._text_size + self._calls_size + sum(each.tokens for each in self.samples)

    def shorten(self) -> None:
        self.said = replace(self.said, text=shortened(self.said.text, SHORT_TEXT))
        self._text_size = estimate(self.said.text)

    def as_receipt(self) -> "_Round":
        """Its first call, cut short, stands for all; and its result says what each came to."""
        first, outcomes = self.said.calls[0], Counter(map(_outcome, self.said.calls, self._results))
        call = replace(
            first, arguments={name: shortened(value, SHORT_VALUE) for name, value in first.arguments.items()}
        )
        result = {
            "success": all(each["success"] for each in self._results),
            "change_id": next((each["change_id"] for each in reversed(self._results) if "change_id" in each), None),
            "user_note": " ".join(each["user_note"] for each in self._results if "user_note" in each) or None,
            "calls_in_this_reply": dict(outcomes),
            "summary": "; ".join(each["summary"] for each in self._results if "summary" in each)[:SHORT_TEXT],
        }
        return _Round(replace(self.said, calls=(call,)), [ToolMessage(call.id, call.name, result)])

    def restore_reasoning(self, room: int) -> int:
        if not self._reasoning or (size := estimate(self._reasoning)) > room:
            return 0
        self.said = replace(self.said, reasoning=self._reasoning)
        return size


def _outcome(call: ToolCall, result: Result) -> str:
    if "change_id" in result:
        return f"{call.name}: {'saved, then undone' if result.get('undone') else 'saved'}"
    return f"{call.name}: {'ran' if result['success'] else 'rejected' if result.get('rejected') else 'failed'}"


def turns_of(messages: Sequence[Message]) -> list[Sequence[Message]]:
    """Each begins with the user's message."""
    starts = [at for at, message in enumerate(messages) if isinstance(message, UserMessage)]
    return [messages[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]


def least_tokens(turn: Sequence[Message]) -> int:
    """What to set aside for the turn under way, before any rows."""
    rounds = [each.as_receipt() if each.is_binding and each.tokens > _LARGEST_WRITE else each for each in _rounds(turn)]
    return _size(rounds) - max(0, _size(_spare(rounds)) - _FOR_LOOK_UPS)


def fitted(turns: list[Sequence[Message]], room: int, *, keeps_reasoning: bool) -> list[Said]:
    """Room goes to the request itself, the turn before, their rows, older turns, and lastly the model's thinking."""
    rounds = _rounds(turns[-1])
    # The latest rows are worth more than old look-ups without theirs.
    for_rows = max(0, min(LEAST_SAMPLE, room - _size(rounds) + _size(_spare(rounds))))
    current = _within(rounds, room - for_rows)
    if current is None:
        raise ProviderError(_TOO_LONG)
    room -= _size(current)
    kept, earlier = [current], map(_rounds, reversed(turns[:-1]))
    has_rows = any(each.samples for each in current)
    if previous := _earlier(next(earlier, []), min(room // 2, room - for_rows) if has_rows else room):
        kept.append(previous)
        room -= _size(previous)
    for rounds in kept:
        room -= _grow(rounds, room, LARGEST_SAMPLE)
    for rounds in earlier if previous else ():
        if not (older := _earlier(rounds, room)):
            break
        kept.append(older)
        room -= _size(older)
        room -= _grow(older, room // 2, OLDER_SAMPLE)
    for rounds in kept if keeps_reasoning else kept[:1]:
        for each in reversed(rounds):
            room -= each.restore_reasoning(room)
    return list(_in_order([each for rounds in reversed(kept) for each in rounds]))


def _rounds(turn: Sequence[Message]) -> list[_Round]:
    rounds = []
    for at, message in enumerate(turn):
        if isinstance(message, UserMessage):
            rounds.append(_Round(Said("user", message.text), ()))
        elif isinstance(message, AssistantMessage):
            numbered = (f"{number}. {choice.label}" for number, choice in enumerate(message.choices, 1))
            text = "\n".join([message.text, *numbered]) or ("" if message.calls else NO_REPLY)
            results = [each for each in turn[at + 1 : at + 1 + len(message.calls)] if isinstance(each, ToolMessage)]
            # The planner, whose words are not Markdown, keeps a note to itself there.
            reasoning = message.reasoning if message.markdown else ""
            rounds.append(_Round(Said("assistant", text, message.calls), results, reasoning))
    return rounds


def _size(rounds: list[_Round]) -> int:
    return sum(each.tokens for each in rounds)


def _spare(rounds: list[_Round]) -> list[_Round]:
    return [each for each in rounds[1:-1] if not each.is_binding]


def _within(rounds: list[_Round], room: int) -> list[_Round] | None:
    """Without its oldest look-ups if it must, and then with receipts for its writes. None if it does not fit so."""
    spare, writes = _spare(rounds), sorted((each for each in rounds if each.is_binding), key=lambda each: each.tokens)
    while _size(rounds) > room:
        if spare:
            dropped = spare.pop(0)
            rounds = [each for each in rounds if each is not dropped]
        elif writes:
            largest = writes.pop()
            brief = min(largest, largest.as_receipt(), key=lambda each: each.tokens)
            rounds = [brief if each is largest else each for each in rounds]
        else:
            return None
    return rounds


def _earlier(rounds: list[_Round], room: int) -> list[_Round] | None:
    # It may need a reply put in, to end it.
    room -= 2 * _FRAME_TOKENS
    for each in rounds if _size(rounds) > room else ():
        each.shorten()
    return _within(rounds, room)


def _grow(rounds: list[_Round], room: int, most: int) -> int:
    """The latest round first. Its results share alike, and what one does not need goes to the next."""
    used = 0
    for each in reversed(rounds):
        for done, sample in enumerate(each.samples):
            used += sample.grow(min(most, (room - used) // (len(each.samples) - done)))
    return used


def _in_order(rounds: list[_Round]) -> Iterator[Said]:
    is_users_turn = True
    for each in rounds:
        # Mistral, and many chat templates, take a user's message only after a reply.
        if each.said.role == "user" and not is_users_turn:
            yield Said("assistant", NO_REPLY)
        yield each.said
        for call, sample in zip(each.said.calls, each.samples, strict=True):
            yield Said("tool", sample.text, (call,))
        is_users_turn = each.said.role == "assistant" and not each.said.calls
