"""What a conversation's messages say was written, and what has become of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from agent.messages import Message, ToolMessage
from records.view import View

_WRITES = ("create", "update", "delete", "undo")


@dataclass(frozen=True)
class Tally:
    """Of one turn's changes. A call that failed and was then put right is not unsaved."""

    saved: int = 0
    unsaved: int = 0


def tally(messages: Iterable[Message]) -> Tally:
    saved, turned_down, failing = 0, 0, set()
    for message in messages:
        if not isinstance(message, ToolMessage) or message.result.get("repeated"):
            continue
        if "change_id" in message.result:
            saved += 1
            failing.discard(message.name)
        elif message.result.get("rejected"):
            turned_down += 1
            failing.discard(message.name)
        elif message.result.get("operation") in _WRITES:
            failing.add(message.name)
    return Tally(saved, turned_down + len(failing))


def with_undos(messages: Sequence[Message], view: View) -> list[Message]:
    """A provider has to know of an undo that a button or the API made, outside any turn."""

    def change_id(message: Message) -> str:
        return message.result.get("change_id", "") if isinstance(message, ToolMessage) else ""

    standings = view.standings(list(filter(None, map(change_id, messages))))
    undone = {each for each, standing in standings.items() if standing.is_undone}
    return [
        replace(each, result=each.result | {"undone": True})
        if isinstance(each, ToolMessage) and change_id(each) in undone
        else each
        for each in messages
    ]
