"""`undo_change`: the inverse of an earlier change. Only a turn can call it, and it always waits at a gate."""

from dataclasses import dataclass
from typing import Any, ClassVar

from agent.messages import Arguments, Result
from agent.tools.descriptions import object_of
from agent.tools.tool import failure, refuse_others
from records.change import Change
from records.errors import InvalidError
from records.policy import Shape
from records.query import Filter
from records.writer import Writer

UNDO = "undo_change"


@dataclass(frozen=True)
class UndoTool:
    """`session_id` is the conversation whose latest change is meant where none is named."""

    session_id: str = ""

    name: ClassVar[str] = UNDO
    is_gated: ClassVar[bool] = True
    description: ClassVar[str] = (
        "Undo one of this user's creates, updates or deletes, once the user approves. "
        "To redo, undo the change_id that the undo gave."
    )
    parameters: ClassVar[dict[str, Any]] = object_of(
        {"change_id": {"type": "string", "description": "From a result. By default the latest that is not undone."}}
    )

    def change(self, writer: Writer, arguments: Arguments, only: Filter | None = None) -> Change:
        refuse_others(arguments.keys() - {"change_id"}, "change_id")
        change_id = arguments.get("change_id") or writer.view.latest_change(self.session_id)
        if not isinstance(change_id, str):
            raise InvalidError('"change_id" is the text that the result of a change has in that key.')
        return writer.plan_undo(change_id)

    def failed(self, error: str) -> Result:
        return failure(error) | {"operation": "undo"}


def may_write(shape: Shape) -> bool:
    return any(entity.operations - {"read"} for entity in shape.entities.values())
