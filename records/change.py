"""`Change`: every write, as a value that can be shown before it is applied."""

from dataclasses import dataclass
from typing import Literal

from records.schema import Record

MAX_RECORDS = 10_000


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
    operation: Literal["create", "update", "delete"]
    records: tuple[RecordChange, ...]
    # Read-only fields that the request named, and that were left out.
    ignored_fields: tuple[str, ...] = ()
    # For a change by filter, the filter in words.
    where: str = ""


@dataclass(frozen=True)
class Origin:
    """How a write came about, for the journal."""

    channel: str
    request: str = ""
    conversation_id: str | None = None


@dataclass(frozen=True)
class Receipt:
    """A change that was written. `items` are the records as they now stand, or stood before a delete."""

    change_id: str
    change: Change
    items: list[Record]
