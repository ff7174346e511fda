"""What a reader is told of a change. None of these holds anything that they may not see."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple

from records.names import label_for
from records.schema import Entity, Field
from records.wording import show

Fate = Literal["added", "changed", "removed"]

CHANNELS = {
    "chat": "Chat",
    "agent": "Custom agent",
    "api": "API",
    "form": "Form",
    "import": "Import page",
    "command": "Command line",
    "demo": "Demo",
}
# What the journal holds for the channel "import".
IMPORT_PAGE = "page"
OPERATIONS = {
    "create": "Created",
    "update": "Updated",
    "delete": "Deleted",
    "import": "Imported",
    "undo": "Undid or redid",
    "delete_entity": "Deleted an entity",
}


class Known(NamedTuple):
    """A record within reach, by the title that it has today or had last."""

    uuid: str
    title: str
    is_gone: bool


class Side(NamedTuple):
    """A value as the journal's JSON has it, with times in the reader's zone, and the record that it refers to."""

    value: Any
    referred: Known | None = None
    # False where the field has been retyped, and would read the value as something that it never meant.
    fits: bool = True


class Shift(NamedTuple):
    field: Field
    label: str
    before: Side
    after: Side
    # Where the field holds a reference: the entity that it leads to, and whether by uuid.
    target: Entity | None = None
    holds_uuid: bool = False

    def words(self, side: Side, now: datetime) -> str:
        """Empty for no value."""
        if side.referred:
            return side.referred.title
        if side.value is not None and self.holds_uuid:
            return "Not available"
        return show(self.field, side.value, now) if side.fits else str(side.value)


@dataclass(frozen=True)
class Touched:
    """One record's part in a change. It has no shifts where its values were not kept, or their fields are gone."""

    record: Known
    fate: Fate
    shifts: Sequence[Shift]


@dataclass(frozen=True)
class Counts:
    added: int = 0
    changed: int = 0
    removed: int = 0
    # Of an import from before the journal told the three apart.
    unsorted: int = 0

    @property
    def total(self) -> int:
        return self.added + self.changed + self.removed + self.unsorted

    def __str__(self) -> str:
        parts = ((self.added, "added"), (self.changed, "changed"), (self.removed, "removed"))
        parts_known = ", ".join(f"{count:,} {word}" for count, word in parts if count)
        return f"{self.unsorted:,} added, changed or removed" if self.unsorted else parts_known


@dataclass(frozen=True)
class Entry:
    id: str
    at: datetime
    author: str
    # These two are empty for all but the author and administrators.
    email: str
    request: str
    is_own: bool
    channel: str
    # The custom agent's name at the time.
    agent: str
    operation: str
    # None for an author who has lost all access to it. One that was deleted has no fields and no operations.
    entity: Entity | None
    counts: Counts
    # How many records can be listed, and those that were asked for.
    listed: int
    records: Sequence[Touched]
    # An import that changed or removed too many records for their values to be kept.
    is_too_large: bool
    # The change that this one reversed, and the one that took this back where that still stands.
    undoes: str | None
    undone_by: str | None
    is_redo: bool

    @property
    def through(self) -> str:
        through = CHANNELS.get(self.channel) or label_for(self.channel)
        return f"{through}: {self.agent}" if self.agent else through

    @property
    def is_entity_gone(self) -> bool:
        return self.entity is not None and not self.entity.operations

    @property
    def verb(self) -> str:
        return "Restored" if self.undoes and self.operation == "create" else OPERATIONS[self.operation]

    @property
    def summary(self) -> str:
        """Such as "Updated 3 tickets"."""
        entity, total = self.entity, self.counts.total
        if entity is None:
            return f"{self.verb} records"
        if self.operation == "delete_entity":
            return f"Deleted the entity {entity.label}, with {total:,} record{'s' * (total != 1)}"
        if self.operation == "import":
            return f"Imported {entity.noun(2)}: {self.counts}".removesuffix(": ")
        return f"{self.verb} {entity.counted(total) if total else entity.noun(2)}"
