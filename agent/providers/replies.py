"""One reply, put together from what a server streams."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace

from agent.messages import Arguments, ToolCall
from agent.providers.base import Part, Reasoning, Usage
from agent.providers.faults import Fault
from agent.providers.markup import Sieve
from models import jsontext

# In characters. A small model can repeat itself for ever.
LONGEST_REPLY = 500_000

_AMONG_BROKEN = (
    "This did not run, since another call in the reply was broken and may hold its arguments. Send both again."
)
_FINISHED = ("stop", "tool_calls", "function_call", "eos_token", "eos")


@dataclass(frozen=True)
class Fragment:
    """A tool call, or a part of one."""

    index: int | None
    id: str | None
    name: str | None
    arguments: str | Arguments | None


@dataclass(frozen=True)
class Finish:
    reason: str


# Text is a plain string.
Piece = str | Reasoning | Fragment | Finish | Usage


@dataclass
class _Call:
    index: int | None
    id: str | None
    name: str = ""
    arguments: list[str] = field(default_factory=list)

    @property
    def is_whole(self) -> bool:
        text = "".join(self.arguments)
        return text.rstrip().endswith("}") and not _read(self.name, text).problem


def assembled(pieces: Iterable[Piece], tool_names: Collection[str], *, may_call: bool) -> Iterator[Part]:
    """Text as it comes, and calls only once the reply has finished."""
    sieve, calls, size = Sieve(tool_names), list[_Call](), 0
    reason, usage = "", None
    for piece in pieces:
        if isinstance(piece, str):
            size += len(piece)
            yield from sieve.feed(piece)
        elif isinstance(piece, Reasoning):
            size += len(piece.text)
            yield piece
        elif isinstance(piece, Fragment):
            size += _add(calls, piece)
        elif isinstance(piece, Finish):
            reason = piece.reason
        else:
            # Some servers send a running count with every chunk.
            usage = piece if all(0 <= each < 10**9 for each in (piece.input_tokens, piece.output_tokens)) else None
        if size > LONGEST_REPLY:
            raise Fault("length")
    if usage:
        yield usage
    if sieve.found_call and not calls:
        raise Fault("markup" if may_call else "steps")
    # Nothing else tells a stream that simply ended from one that was complete.
    if reason not in _FINISHED:
        raise Fault("length" if reason.endswith("length") else "unfinished")
    yield from sieve.end()
    yield from _each_once(calls)


def _each_once(calls: list[_Call]) -> Iterator[ToolCall]:
    read = [(each, _read(each.name, "".join(each.arguments))) for each in calls]
    # Arguments that came apart from their call would leave it to run with no filter.
    has_strays = any(call.problem or not each.name for each, call in read)
    for at, (each, call) in enumerate(read):
        # A server may send a call again under its id: whole, or with the arguments that it first left out.
        resent = (
            other
            for same, other in read[at + 1 :]
            if each.id and (same.id, same.index, same.name) == (each.id, each.index, each.name)
        )
        if not call.problem and any(call.arguments in ({}, other.arguments) for other in resent):
            continue
        is_bare = has_strays and not (call.arguments or call.problem)
        yield replace(call, problem=_AMONG_BROKEN) if is_bare else call


def _add(calls: list[_Call], fragment: Fragment) -> int:
    """Neither the index nor the id can be trusted alone: servers repeat both, and leave out either."""
    id_, name = None if fragment.id in ("", "null") else fragment.id, fragment.name or ""
    given = fragment.arguments
    arguments = jsontext.dumps(given) if isinstance(given, dict) else given or ""
    at_index = [each for each in reversed(calls) if fragment.index in (None, each.index)]
    # A nameless fragment can only go on with a call, so there its id counts whatever its index.
    candidates = at_index if name else [*at_index, *reversed(calls)]
    call = next((each for each in candidates if id_ and each.id == id_), at_index[0] if at_index else None)
    if call and name and call.name:
        is_other = (id_ and call.id and id_ != call.id) or (call.arguments and name != call.name)
        # With the name again, a whole call is followed by another, unless this is only its empty last fragment.
        if is_other or (call.is_whole and (arguments or not id_)):
            call = None
    if call is None:
        if not (name or arguments):
            return 1
        calls.append(call := _Call(fragment.index, id_))
    call.name = name if name.startswith(call.name) else call.name + name
    call.arguments += [arguments] * bool(arguments)
    return 1 + len(name) + len(arguments)


def _read(name: str, arguments: str) -> ToolCall:
    """Arguments that cannot be read make a call that never runs. Its id is Steward's own, which every server takes."""
    # The name goes back in the history, where a server refuses one that no tool could have.
    name = re.sub(r"[^a-zA-Z0-9_-]", "-", name)[:64] or "unnamed"
    try:
        given = jsontext.loads(arguments or "{}")
    except ValueError as error:
        return ToolCall(name, {}, problem=f"The arguments are not valid JSON ({error}). Send the call again.")
    if not isinstance(given, dict):
        return ToolCall(name, {}, problem="The arguments must be one JSON object. Send the call again.")
    return ToolCall(name, given)
