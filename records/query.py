"""`Query`: every read, as one value. It holds names and plain values, which a view checks when it runs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from records.schema import Record

DEFAULT_LIMIT = 50
MAX_LIMIT = 1000

Operator = Literal[
    "eq", "ne", "gt", "gte", "lt", "lte", "in", "not_in", "between",
    "contains", "starts_with", "ends_with", "regex", "exists",
]  # fmt: skip
OPERATORS: tuple[Operator, ...] = get_args(Operator)
# For a path to related rows. The first two take a filter on those rows, or None; the last takes a `Tally`.
Quantifier = Literal["any", "none", "count"]


@dataclass(frozen=True)
class Condition:
    """`value` is a tuple for `in`, `not_in` and `between`. A date may be relative: see `records.periods`.

    In place of a value there may be an `Other` field or a `Query`. Here and everywhere, a path may be a formula.
    """

    path: str
    op: Operator | Quantifier
    value: Any


@dataclass(frozen=True)
class Group:
    """`not` keeps the rows for which the conditions do not all hold, empty fields included."""

    op: Literal["and", "or", "not"]
    conditions: tuple["Filter", ...]


Filter = Condition | Group


@dataclass(frozen=True)
class Other:
    """Another field or formula of the same row."""

    formula: str


@dataclass(frozen=True)
class Tally:
    """A test of how many related rows pass `where`."""

    op: Operator
    value: Any
    where: Filter | None = None


@dataclass(frozen=True)
class Restricted:
    """A formula whose aggregates take only the rows that pass `where`."""

    formula: str
    where: Filter


@dataclass(frozen=True)
class Either:
    when: Filter
    then: "Expression"
    otherwise: "Expression | None" = None


Expression = str | Restricted | Either


@dataclass(frozen=True)
class Named:
    name: str
    expression: Expression


@dataclass(frozen=True)
class Link:
    """A reference that no schema declares: to the rows of `entity` whose field `to` holds the value of `field`.

    With `one`, to a single record though `to` is not declared unique. The query is refused if some value finds two.
    """

    name: str
    entity: str
    field: str
    to: str
    one: bool = False


@dataclass(frozen=True)
class Sort:
    """Empty values come last in both directions."""

    path: str
    descending: bool = False


@dataclass(frozen=True)
class Query:
    """With no `select`, every visible field, or every group key and metric. With a `limit` of 0, only the total.

    `limit` and `offset` pick a page of the answer, while `top` is part of the question.
    """

    entity: str
    filter: Filter | None = None
    select: tuple[str, ...] = ()
    sort: tuple[Sort, ...] = ()
    limit: int = DEFAULT_LIMIT
    offset: int = 0
    # The query whose whole answer this one reads. `entity` is then that query's.
    source: "Query | None" = None
    links: tuple[Link, ...] = ()
    computed: tuple[Named, ...] = ()
    group_by: tuple[str, ...] = ()
    metrics: tuple[Named, ...] = ()
    having: Filter | None = None
    include_empty: bool = False
    top: int | None = None

    @property
    def is_grouped(self) -> bool:
        return bool(self.group_by or self.metrics)

    @property
    def is_summary(self) -> bool:
        """Whether its rows are groups, and not records."""
        return self.is_grouped or (self.source is not None and self.source.is_summary)

    def whole(self) -> "Query":
        """The question behind this page. A short page from the start of an order is a top list, and stays one."""
        is_top = bool(self.sort) and 0 < self.limit < DEFAULT_LIMIT and not self.offset
        top = min(self.limit, self.top or self.limit) if is_top else self.top
        return replace(self, limit=DEFAULT_LIMIT, offset=0, top=top)


@dataclass(frozen=True)
class Page:
    """`total` counts every match, not only `items`."""

    items: list[Record]
    total: int


def all_of(*filters: Filter | None) -> Filter | None:
    present = tuple(each for each in filters if each is not None)
    return Group("and", present) if len(present) > 1 else next(iter(present), None)


def conjuncts(filter_: Filter | None) -> Iterator[Filter]:
    """The parts that must all hold."""
    if isinstance(filter_, Group) and filter_.op == "and":
        for each in filter_.conditions:
            yield from conjuncts(each)
    elif filter_ is not None:
        yield filter_


def conditions_in(filter_: Filter | None) -> Iterator[Condition]:
    if isinstance(filter_, Condition):
        yield filter_
    elif filter_ is not None:
        for each in filter_.conditions:
            yield from conditions_in(each)
