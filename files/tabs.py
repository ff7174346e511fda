"""A workbook's tab as text, on its way from the process that reads it. Rows count from 1, and columns from 0."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec

from files.sheets import Kind

KINDS: dict[str, Kind] = {"t": "text", "n": "number", "b": "boolean", "m": "moment"}


@dataclass(frozen=True)
class Cells:
    """Filled rows, column by column. A column's `kinds` has a letter of KINDS for each cell, or a space if empty."""

    rows: Sequence[int]
    columns: Sequence[Sequence[str]]
    kinds: Sequence[str]

    def packed(self) -> bytes:
        return zlib.compress(msgspec.msgpack.encode(self), 1)

    @classmethod
    def unpacked(cls, packed: bytes) -> "Cells":
        return msgspec.msgpack.decode(zlib.decompress(packed), type=cls)


@dataclass(frozen=True)
class Span:
    """Cells of one row that are merged into one."""

    row: int
    first: int
    last: int


@dataclass(frozen=True)
class Tab:
    name: str
    # Packed `Cells`, which take about as much room as the file.
    parts: list[bytes] = field(default_factory=list)
    # For each column, the last row that fills it.
    last_rows: list[int] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # Whether the zeros that a cell's format puts before a number could be read.
    knows_formats: bool = False
    left_out: str = ""
    # Why it cannot be loaded, though it holds something.
    fault: str = ""
