"""What one phrase of a question stands for. None knows how its entity is reached."""

from dataclasses import dataclass
from typing import Literal

from agent.planner.meanings import Attribute, spelled
from records.query import Filter
from records.schema import Entity, Field, Reference

# Its scale, whether the high end comes first, and how many are asked for.
Superlative = tuple[str, bool, int | None]


@dataclass(frozen=True, slots=True)
class Thing:
    entity: Entity
    plural: bool = False


@dataclass(frozen=True, slots=True)
class Column:
    """`names` are several for a name that is held in parts. `template` makes a formula of the field: "month({})".

    A key that `is_implied` was said only by its record's noun, and so is not the number in "students over 20".
    One that `is_event` was said by a participle, which before a noun is a condition: "how many shipped orders".
    """

    entity: Entity
    names: tuple[str, ...]
    plural: bool = False
    template: str = ""
    is_implied: bool = False
    is_event: bool = False

    @property
    def field(self) -> Field:
        return self.entity.fields[self.names[0]]

    @property
    def attribute(self) -> Attribute:
        return Attribute("", self.names[0], self.entity)

    @property
    def reference(self) -> Reference | None:
        return self.entity.reference_in(self.names[0])

    def paths(self, route: str = "") -> tuple[str, ...]:
        return tuple(self.template.format(spelled(route + n)) if self.template else route + n for n in self.names)


@dataclass(frozen=True, slots=True)
class Via:
    """The reference by which two entities are meant to be joined."""

    entity: Entity
    reference: Reference


@dataclass(frozen=True, slots=True)
class Test:
    """No filter means that every record in reach passes. One that `is_denial` has taken a "not" into itself."""

    entity: Entity
    filter: Filter | None
    is_denial: bool = False


@dataclass(frozen=True, slots=True)
class Figure:
    """With no column, a count of the entity's records or else `formula` of them. With no entity, of whatever fits."""

    function: str
    entity: Entity | None = None
    column: Column | None = None
    formula: str = ""


@dataclass(frozen=True, slots=True)
class Figures:
    each: tuple[Figure, ...]

    @property
    def entity(self) -> Entity | None:
        return self.each[0].entity


@dataclass(frozen=True, slots=True)
class Extreme:
    by: Column | Figure
    high: bool
    top: int | None = None

    @property
    def entity(self) -> Entity | None:
        return self.by.entity


@dataclass(frozen=True, slots=True)
class Threshold:
    """`test` has no path."""

    figure: Figure
    test: Filter

    @property
    def entity(self) -> Entity | None:
        return self.figure.entity


@dataclass(frozen=True, slots=True)
class Versus:
    """A column against a figure of the records that the following tests describe; with no function, their values."""

    column: Column
    op: str
    figure: Figure

    @property
    def entity(self) -> Entity:
        return self.column.entity


@dataclass(frozen=True, slots=True)
class Per:
    """With no key, "for each" of whatever else was named."""

    key: Column | Thing | None

    @property
    def entity(self) -> Entity | None:
        return self.key.entity if self.key else None


@dataclass(frozen=True, slots=True)
class Order:
    by: Column | Figure | None = None
    descending: bool | None = None
    is_alphabetical: bool = False
    # "Largest first" is no order of names.
    is_of_size: bool = False

    @property
    def entity(self) -> Entity | None:
        return self.by.entity if self.by else None


@dataclass(frozen=True, slots=True)
class Limit:
    count: int
    entity: None = None


@dataclass(frozen=True, slots=True)
class Mark:
    word: Literal["not", "or", "distinct"]
    entity: None = None


Piece = Thing | Column | Via | Test | Figures | Extreme | Threshold | Versus | Per | Order | Limit | Mark


@dataclass(frozen=True, slots=True)
class Placed:
    """`lead` are the small words since the piece before."""

    piece: Piece
    lead: tuple[str, ...] = ()
