"""A program that reads a workbook's tabs as text, and writes them to its standard output.

It is a process of its own because calamine sets aside room for every cell between a sheet's corners, and ends the
process when it cannot. Its memory is capped, and is given back when it ends.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import msgspec
from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetMetadata,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from files.tabs import Cells, Span, Tab
from files.xlsx_details import MAX_CELLS, Details, Package, cell_name

_BLOCK_CELLS = 30_000
_MOST_SPANS = 2000

Merge = tuple[tuple[int, int], tuple[int, int]]


def _number(value: float) -> str:
    """To the 15 digits that Excel shows, unless it is whole and exact."""
    if abs(value) < 2**53 and value % 1 == 0:
        return str(int(value))
    text = f"{value:.15g}"
    return f"{Decimal(text):f}" if "e" in text and 1e-15 <= abs(value) < 1e30 else text


def _duration(value: timedelta) -> str:
    minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
    return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"


_SPELLINGS: dict[type, Callable[[Any], str]] = {
    str: str.strip,
    int: str,
    float: _number,
    bool: lambda value: "true" if value else "false",
    date: date.isoformat,
    datetime: datetime.isoformat,
    time: time.isoformat,
    timedelta: _duration,
    CellError: lambda error: error.value,
}
_LETTERS: dict[type, str] = dict.fromkeys(_SPELLINGS, "t") | {int: "n", float: "n", bool: "b", date: "m", datetime: "m"}


class _Reading:
    """One pass over a sheet, and what was noticed on the way."""

    def __init__(self, sheet: CalamineSheet, merges: Sequence[Merge], details: Details) -> None:
        self._sheet, self._details = sheet, details
        self._left = sheet.start[1] if sheet.start else 0
        self._downward: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
        for (top, left), (bottom, _) in merges:
            if bottom > top and 0 <= left - self._left < sheet.width:
                self._downward[top].append((left - self._left, bottom))
        self.last_rows = [0] * sheet.width
        # By what was noticed, so that each is said once.
        self.notes: dict[str, str] = {}

    def parts(self) -> Iterator[bytes]:
        rows = self._rows()
        while batch := dict(islice(rows, _BLOCK_CELLS // len(self.last_rows) + 1)):
            indexes = list(batch)
            read = [self._column(indexes, *each) for each in enumerate(zip(*batch.values(), strict=True))]
            yield Cells(
                [index + 1 for index in indexes], [each for each, _ in read], [each for _, each in read]
            ).packed()

    def _rows(self) -> Iterator[tuple[int, list[Any]]]:
        """Those with something in them. Text that is merged down several of them is in each."""
        carried: dict[int, tuple[object, int]] = {}
        rows: Iterator[list[Any]] = self._sheet.iter_rows(preserve_errors=True)
        for index, row in enumerate(rows):
            if row.count("") == len(row) or not any(type(each) is not str or each.strip() for each in row):
                continue
            for place, (value, bottom) in list(carried.items()):
                if index > bottom:
                    del carried[place]
                elif isinstance(value, int | float) and not isinstance(value, bool):
                    # Repeated, an amount would count several times in every total.
                    self._note("merged", index, place, "is merged with a number above it, which only its first row has")
                else:
                    row[place] = value
            carried.update((place, (row[place], bottom)) for place, bottom in self._downward.get(index, ()))
            yield index, row

    def _column(self, indexes: Sequence[int], place: int, values: Sequence[Any]) -> tuple[list[str], str]:
        texts = [_SPELLINGS[type(value)](value) for value in values]
        letters = [_LETTERS[type(value)] if text else " " for value, text in zip(values, texts, strict=True)]
        shown = self._details.shown.get(place + self._left, {})
        if shown or max(map(len, texts)) > 15 or CellError in set(map(type, values)):
            for at, (index, value) in enumerate(zip(indexes, values, strict=True)):
                if index in shown and letters[at] == "n":
                    texts[at], letters[at] = shown[index], "t"
                elif type(value) is CellError:
                    self._note(f"error {place}", index, place, f"holds the error {value.value}, which was read as text")
                elif type(value) is float and abs(value) >= 2**53:
                    self._note(f"long {place}", index, place, "is a number of which Excel keeps only 15 digits")
        kinds = "".join(letters)
        if filled := len(kinds.rstrip()):
            self.last_rows[place] = indexes[filled - 1] + 1
        return texts, kinds

    def _note(self, topic: str, index: int, place: int, finding: str) -> None:
        if topic not in self.notes:
            self.notes[topic] = f"cell {cell_name(index, place + self._left)} {finding}. There may be more like it."


def _tab(book: CalamineWorkbook, about: SheetMetadata, package: Package | None) -> Tab:
    if about.typ != SheetTypeEnum.WorkSheet:
        return Tab(about.name, left_out="it is a chart" if about.typ == SheetTypeEnum.ChartSheet else "it has no cells")
    if about.visible != SheetVisibleEnum.Visible:
        return Tab(about.name, left_out="it is hidden")
    details = package.details(about.name) if package else Details()
    if details.uncalculated:
        advice = "Open the workbook in Excel or LibreOffice, let it calculate, and save it."
        return Tab(about.name, fault=f"the formula in {details.uncalculated} has never been calculated. {advice}")
    if details.too_far:
        advice = "Delete that cell if it is a stray one, or save the sheet as CSV."
        return Tab(about.name, fault=f"{details.too_far} takes it past the limit of {MAX_CELLS:,} cells. {advice}")
    try:
        sheet = book.get_sheet_by_name(about.name, load_merged_cells=True)
        merges = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet, merges = book.get_sheet_by_name(about.name, load_merged_cells=False), []
    reading = _Reading(sheet, merges, details)
    if not sheet.start or not (parts := list(reading.parts())):
        return Tab(about.name, left_out="it is empty")
    edge = sheet.start[1]
    spans = [
        Span(top + 1, left - edge, right - edge) for (top, left), (_, right) in sorted(merges) if edge <= left < right
    ]
    return Tab(about.name, parts, reading.last_rows, spans[:_MOST_SPANS], list(reading.notes.values()), bool(package))


def _main(path: Path, most_bytes: int) -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # macOS takes no such cap, and a lower one may be in force already.
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_AS, (most_bytes, most_bytes))
    with path.open("rb") as file, CalamineWorkbook.from_path(path) as book:
        package = Package.of(ZipFile(file)) if path.suffix == ".xlsx" else None
        tabs = [_tab(book, about, package) for about in book.sheets_metadata]
    sys.stdout.buffer.write(msgspec.msgpack.encode(tabs))


if __name__ == "__main__":
    _main(Path(sys.argv[1]), int(sys.argv[2]))
