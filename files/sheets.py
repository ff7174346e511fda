"""A table of text, as every format's reader hands it on."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Block:
    """Some rows, column by column, with no space around a cell. `rows` are numbered as a spreadsheet would."""

    rows: Sequence[int]
    columns: Sequence[Sequence[str]]
    # How much of the sheet has been read, from 0 to 1.
    done: float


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
