"""`Change`: every write, as a value that can be shown before it is applied."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from models import jsontext
from records.schema import Record

MAX_RECORDS = 10_000

Write = Literal["create", "update", "delete"]
INVERSE: dict[str, Write] = {"create": "delete", "update": "update", "delete": "create"}


@dataclass(frozen=True)
class RecordChange:
    """An update holds the fields that differ; a create has no `before`, and a delete no `after`.

    It holds only fields that the caller may see. `version` is the one it was computed from.
    """

    uuid: str
    title: str
    version: int
    before: Record
    after: Record


@dataclass(frozen=True)
class Change:
    entity: str
    operation: Write
    records: tuple[RecordChange, ...]
    # Read-only fields that the request named, and that were left out.
    ignored_fields: tuple[str, ...] = ()
    # For a change by filter, the filter in words.
    where: str = ""
    # The paths that the filter tests, and how many records pass it and would stay as they are.
    tested: tuple[str, ...] = ()
    unchanged: int = 0
    # The id of the change that this one reverses, and whether that was itself an undo.
    undoes: str = ""
    is_redo: bool = False
    # For each field that changes relatively, how: "+5%" or "−3".
    adjustments: dict[str, str] = field(default_factory=dict)

    @property
    def verb(self) -> str:
        return "restore" if self.undoes and self.operation == "create" else self.operation

    @property
    def proposal(self) -> str:
        """Such as "Update", or "Undo: restore"."""
        return f"{'Redo' if self.is_redo else 'Undo'}: {self.verb}" if self.undoes else self.verb.capitalize()

    @property
    def outcome(self) -> str:
        """Such as "Updated", or "Undone: restored"."""
        return f"{self.proposal.replace(':', 'ne:')}d"

    @property
    def fields(self) -> list[str]:
        """Those that it gives a value to, in any record."""
        return list(dict.fromkeys(name for record in self.records for name in record.after))


@dataclass(frozen=True)
class Origin:
    """How a write came about, for the journal."""

    channel: str
    request: str = ""
    conversation_id: str | None = None
    # The name of the custom agent that it came through.
    agent: str = ""


@dataclass(frozen=True)
class Receipt:
    """A change that was written. `items` are the records as they now stand, or stood before a delete."""

    change_id: str
    change: Change
    items: list[Record]


def differs(before: object, after: object) -> bool:
    if type(before) is type(after) and isinstance(before, (str, int, Decimal)):
        return before != after
    # Python holds true equal to 1, and the two instants of a repeated hour equal to each other.
    return before != after or jsontext.dumps(before) != jsontext.dumps(after)
