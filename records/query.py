"""`Query`: every read, as one value. It holds names and plain values, which a view checks when it runs."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, get_args

from records.schema import Record

DEFAULT_LIMIT = 50
MAX_LIMIT = 1000

Operator = Literal[
    "eq", "ne", "gt", "gte", "lt", "lte", "in", "not_in", "between",
    "contains", "starts_with", "ends_with", "regex", "exists",
]  # fmt: skip
OPERATORS: tuple[Operator, ...] = get_args(Operator)


@dataclass(frozen=True)
class Condition:
    """`value` is a tuple for `in`, `not_in` and `between`. A date may be relative: see `records.periods`."""

    path: str
    op: Operator
    value: Any


@dataclass(frozen=True)
class Group:
    """`not` keeps the rows for which the conditions do not all hold, empty fields included."""

    op: Literal["and", "or", "not"]
    conditions: tuple["Filter", ...]


Filter = Condition | Group


@dataclass(frozen=True)
class Sort:
    """Empty values come last in both directions."""

    path: str
    descending: bool = False


@dataclass(frozen=True)
class Query:
    """With no `select`, every visible field. With a `limit` of 0, only the total."""

    entity: str
    filter: Filter | None = None
    select: tuple[str, ...] = ()
    sort: tuple[Sort, ...] = ()
    limit: int = DEFAULT_LIMIT
    offset: int = 0


@dataclass(frozen=True)
class Page:
    """`total` counts every match, not only `items`."""

    items: list[Record]
    total: int


def all_of(*filters: Filter | None) -> Filter | None:
    present = tuple(each for each in filters if each is not None)
    return Group("and", present) if len(present) > 1 else next(iter(present), None)


def conditions_in(filter_: Filter | None) -> Iterator[Condition]:
    if isinstance(filter_, Condition):
        yield filter_
    elif filter_ is not None:
        for each in filter_.conditions:
            yield from conditions_in(each)
