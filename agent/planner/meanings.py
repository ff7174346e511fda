"""The typed values that spans and phrases stand for."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, ClassVar, Literal

from records.names import plural, snake_case
from records.query import Condition, Filter, Sort
from records.schema import Entity, Field, Reference


@dataclass(frozen=True)
class Number:
    """`written` keeps leading zeros, for a field that holds digits as text."""

    value: Decimal
    written: str
    unit: Literal["", "money", "percent"] = ""

    @property
    def is_whole(self) -> bool:
        return not self.unit and self.value >= 0 and self.value == self.value.to_integral_value()

    @property
    def is_year(self) -> bool:
        return len(self.written) == 4 and self.written.isdigit() and 1900 <= self.value <= 2100


@dataclass(frozen=True)
class Average:
    """In place of a number: the average of whatever is tested against it."""


@dataclass(frozen=True)
class When:
    """Days, in a spelling of `records.periods`. `ahead` is what the same words mean for a date still to come.

    `in_year` is the rest of the spelling where the user gave no year, such as "-03". `soon` is that month or
    day where it is about to come, and is meant of the fields `soon_for`: in July, "shifts in August" are next month's.
    """

    spelled: str
    ahead: str = ""
    in_year: str = ""
    soon: str = ""
    soon_for: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Duration:
    count: int
    unit: str

    def __str__(self) -> str:
        return f"{self.count} {self.unit}{'s' * (self.count != 1)}"


@dataclass(frozen=True)
class Text:
    """The user's own characters. It is `plain` if no word of it could be doing another job in the sentence."""

    text: str
    # Its ends are beyond doubt: it is in quotes, or is one number, code or address.
    exact: bool = False
    plain: bool = True
    single: bool = True
    opens_with_known_word: bool = False
    has_small_words: bool = False
    is_email: bool = False
    # As a value to be saved, it may hold part of the request, or have lost its own last word.
    may_run_on: bool = False
    # "To" follows it, as it does a record that is being moved.
    before_to: bool = False
    # A preposition after it could still be part of it: "Made in Italy", but not "Foo Ltd in Italy".
    is_open: bool = False


@dataclass(frozen=True)
class Attribute:
    """A field of the entity asked about, or of one that `route` leads to, such as "customer."."""

    route: str
    name: str
    entity: Entity = field(compare=False)
    # It was named by a word that may also ask for a sum or a count: "total", "number".
    may_aggregate: bool = False
    # It was named by a noun ("prices"), not by a verb or a phrase ("shipped", "on order").
    is_noun: bool = True
    # The fields that it stands for when shown: "name" for a first and a last name.
    together: tuple[str, ...] = ()
    # It was named by a piece of its name, which is enough to ask about it but not to fill it.
    is_fragment: bool = False
    plural: bool = False

    @property
    def path(self) -> str:
        return self.route + self.name

    @property
    def paths(self) -> tuple[str, ...]:
        return tuple(self.route + name for name in self.together or (self.name,))

    @property
    def field(self) -> Field:
        return self.entity.fields[self.name]

    @property
    def reference(self) -> Reference | None:
        return self.entity.reference_in(self.name)

    @property
    def noun_for_one(self) -> str:
        """As part of a column's name."""
        return snake_case((self.reference or self.field).label)

    @property
    def noun(self) -> str:
        return plural(self.noun_for_one)

    @property
    def onward(self) -> str | None:
        """The route to the record that this field refers to."""
        return f"{self.route}{self.reference.name}." if self.reference else None


@dataclass(frozen=True)
class Value:
    """A value that a field is known to hold. A `name` points at a record."""

    attribute: Attribute
    filter: Filter
    kind: Literal["listed", "stored", "name"]
    partial: bool = False
    # How it was written: as a participle ("closed"), or as a plural ("hotels").
    verbal: bool = False
    plural: bool = False


@dataclass(frozen=True)
class Predicate:
    """No filter means that every record in reach passes."""

    filter: Filter | None
    # It picks out a record by its name or number.
    names: bool = False
    # It ends in a participle, as "closed" does.
    verbal: bool = False
    # Its field was not named, so after a participle it may be about that verb: "closed in May", "closed by Ann".
    loose: bool = False
    # It holds a verb, to which a later date may belong: "shipped to Spain".
    has_verb: bool = False
    # It is an amount with no field, so after related rows it may be about those: "sold over 10".
    is_bare_amount: bool = False


@dataclass(frozen=True)
class Rank:
    """An order whose field is still to be settled."""

    scale: str
    high: bool


@dataclass(frozen=True)
class Selection:
    """A set of records, as far as it has been described."""

    filters: tuple[Filter, ...] = ()
    select: tuple[Attribute, ...] = ()
    sort: tuple[Sort, ...] = ()
    rank: Rank | None = None
    limit: int | None = None
    singular: bool = False
    every: bool = False
    named: bool = False
    # The order came from a superlative, so a singular noun means the first record alone.
    superlative: bool = False
    verbal: bool = False
    has_verb: bool = False


@dataclass(frozen=True)
class Referred:
    """The one record of a reference's target that matches."""

    filter: Filter


@dataclass(frozen=True)
class Adjustment:
    how: Literal["add", "multiply"]
    amount: Decimal


@dataclass(frozen=True)
class EitherDay:
    """ "Friday", for a date that may lie either way. The one that has been comes first."""

    days: tuple[str, str]


Assignments = tuple[tuple[str, Any], ...]


@dataclass(frozen=True)
class Edit:
    """A change as it was asked for. `one` means that the words speak of a single record."""

    operation: Literal["create", "update", "delete"]
    assignments: Assignments = ()
    filter: Filter | None = None
    sort: tuple[Sort, ...] = ()
    limit: int | None = None
    one: bool = False
    # Its last words so far are a name that could go on.
    ends_open: bool = False


@dataclass(frozen=True)
class Those:
    """The records that a pronoun in a change stands for. `shown` are the uuids of a list's page, in its order."""

    EVERY: ClassVar[Filter] = Condition("uuid", "exists", True)

    entity: str
    filter: Filter | None
    shown: tuple[str, ...] = ()
    total: int | None = None
    # It is the one record of a change, which "them" cannot mean.
    is_one: bool = False
    # The change to them that is being amended.
    proposed: Edit | None = None


@dataclass(frozen=True)
class Pointer:
    """Words that point at records: "this customer", with its noun from `noun` on. With no filter, none is known."""

    start: int
    noun: int
    end: int
    entity: str
    filter: Filter | None
    is_one: bool
    # An owner is "their". What lies onward, "this order's customer", is never the subject: that is the order's field.
    role: Literal["noun", "owner", "onward"] = "noun"
    # The record comes from the conversation, not from the focus.
    is_recalled: bool = False


def spelled(path: str) -> str:
    """A path as it stands in a formula."""
    return path if path.replace(".", "_").isidentifier() else f"`{path}`"
