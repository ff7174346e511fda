"""A table of text, as every format's reader hands it on."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass, field
from typing import Literal

from records.document import FieldType

# What a cell was before it became text. A "number" is spelled with a decimal point and no groups, a "boolean" as
# true or false, a "moment" in ISO 8601, and both "json" and "words" (a list of text) as JSON. In a column of both
# text and numbers, "pointed" says that one of those numbers has a point.
Kind = Literal["text", "number", "pointed", "boolean", "moment", "json", "words"]


def kinds_among(cells: Iterable[tuple[str, Kind]]) -> set[Kind]:
    found: set[Kind] = {"pointed" if kind == "number" and "." in text else kind for text, kind in cells if text}
    if "pointed" in found:
        found.add("number")
    return found if "text" in found else found - {"pointed"}


@dataclass(frozen=True)
class Block:
    """At least one row, column by column, with no space around a cell. `rows` are numbered as a spreadsheet would."""

    rows: Sequence[int]
    columns: Sequence[Sequence[str]]
    # How much of the sheet has been read, from 0 to 1.
    done: float
    # For each column, the kinds among its filled cells. Empty where the format has only text.
    kinds: Sequence[AbstractSet[Kind]] = ()


@dataclass(frozen=True)
class ForeignKey:
    """`columns` are headers of its own sheet, and `to` those of the sheet whose title is `table`, if not its key."""

    columns: tuple[str, ...]
    table: str
    to: tuple[str, ...]


@dataclass(frozen=True)
class Declared:
    """What a database says of a table. Its rows need not agree."""

    # By header.
    types: Mapping[str, FieldType] = field(default_factory=dict)
    primary_key: tuple[str, ...] = ()
    unique: tuple[str, ...] = ()
    foreign_keys: tuple[ForeignKey, ...] = ()


@dataclass(frozen=True)
class Sheet:
    """`name` is for messages and `title` names the entity. `blocks` reads it from the top at each call."""

    name: str
    title: str
    headers: Sequence[str]
    blocks: Callable[[], Iterator[Block]]
    # Whether the format suggests that 1.234 has a decimal point.
    favours_point: bool = True
    notes: tuple[str, ...] = ()
    declared: Declared | None = None
    # Whether its headers are one of its rows, which a person could correct.
    has_header_row: bool = True
    # Why it holds nothing to load, as an empty tab beside others. The import goes on without it, and says so.
    left_out: str = ""
