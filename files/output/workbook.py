"""Tables as the sheets of an Excel workbook, written a row at a time."""

import re
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from datetime import UTC
from itertools import chain, count, islice
from pathlib import Path
from typing import Any, BinaryIO

from openpyxl import Workbook
from openpyxl.styles import Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet._writer import WorksheetWriter

from files.output.cells import UNWRITABLE, Cells, alignment
from files.output.columns import Remarks, check_size, headers
from files.output.table import Table
from files.scratch import scratch_folder
from records.errors import InvalidError
from records.names import fold
from records.schema import Field
from records.wording import show

_SAMPLE_ROWS = 200
_NARROWEST, _WIDEST = 9, 60
_PORTRAIT_WIDTH = 90
_LONGEST_NAME = 31
_NOT_IN_NAMES = re.compile(r"[\[\]:*?/\\]|_(?=x[0-9A-Fa-f]{4}_)")


class _SheetWriter(WorksheetWriter):
    """openpyxl's own spool would stay behind after a kill, and would not say that the disk is full."""

    def __init__(self, sheet: Any, spool: BinaryIO) -> None:
        super().__init__(sheet, spool)
        self._spool = spool
        # By which the finished sheet is copied into the workbook.
        self.out = spool.name
        self.write_top()

    def close(self) -> None:
        super().close()
        self._spool.close()

    def cleanup(self) -> None:
        Path(self._spool.name).unlink()


def write_workbook(tables: Iterable[Table], file: BinaryIO) -> list[str]:
    """Reads each table to its end before it asks for the next. Leaves `file` open, and gives notes for the user."""
    book, remarks, readings = Workbook(write_only=True), Remarks(), list[str]()
    with scratch_folder() as folder, ExitStack() as spools:
        for table in tables:
            check_size(table)
            if not book.worksheets:
                book.properties.title = _line(table.title, 255)
                book.properties.created = table.now.astimezone(UTC).replace(tzinfo=None)
            sheet = book.create_sheet(_sheet_name(table.title, book.sheetnames))
            spool = spools.enter_context((folder / str(len(readings))).open("wb"))
            spools.callback(_abandon, sheet)
            _fill(sheet, table, remarks, spool)
            readings.append(f"{sheet.title}: {_line(table.reading, 2000)} (as of {_date(table)})")
        if not readings:
            raise InvalidError("A workbook needs at least one sheet. Name a result or a query to export.")
        book.properties.creator = "Steward"
        book.properties.description = "\n".join(readings)
        book.save(file)
    return remarks.notes()


def _fill(sheet: Any, table: Table, remarks: Remarks, spool: BinaryIO) -> None:
    rows = chain.from_iterable(table.batches)
    sample, names = list(islice(rows, _SAMPLE_ROWS)), headers(table)
    _lay_out(sheet, table, names, sample)
    sheet._writer = _SheetWriter(sheet, spool)
    sheet.append([_header(sheet, *each, table, remarks) for each in zip(table.columns, names, strict=True)])
    makers = [Cells(sheet, *each, table.now, remarks).maker() for each in zip(table.columns, names, strict=True)]
    last = 1
    for row in chain(sample, rows):
        sheet.append([None if value is None else make(value) for make, value in zip(makers, row, strict=True)])
        last += 1
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(names))}{last}"


def _header(sheet: Any, field: Field, name: str, table: Table, remarks: Remarks) -> Any:
    cell = Cells(sheet, field, "the header", table.now, remarks).text(name)
    cell.font = Font(name="Calibri", size=11, bold=True)
    cell.fill = PatternFill("solid", fgColor="EEEFF5")
    cell.border = Border(bottom=Side("thin", color="9CA0B0"))
    side = alignment(field)
    # The indent keeps a label clear of its filter button.
    side.indent = 2 if side.horizontal == "right" else 0
    cell.alignment = side
    return cell


def _lay_out(sheet: Any, table: Table, names: Sequence[str], sample: Sequence[Sequence[Any]]) -> None:
    total = 0
    for index, (field, name) in enumerate(zip(table.columns, names, strict=True)):
        longest = max((len(show(field, row[index], table.now)) for row in sample), default=0)
        # A number or a date that does not fit shows as ####, and a later row may hold a longer one.
        spare = 6 if field.type == "datetime" or (field.is_number and table.total > len(sample)) else 3
        width = min(max(longest + spare, len(name) + 5, _NARROWEST), _WIDEST)
        sheet.column_dimensions[get_column_letter(index + 1)].width = width
        total += width
    sheet.freeze_panes = "A2"
    sheet.print_title_rows = "1:1"
    sheet.page_setup.orientation = "landscape" if total > _PORTRAIT_WIDTH else "portrait"
    sheet.sheet_properties.pageSetUpPr.fitToPage = total <= 3 * _PORTRAIT_WIDTH
    sheet.page_setup.fitToHeight = 0
    # A print header holds 255 characters, and `&` begins a code in it.
    reading = _line(table.reading, 240)
    sheet.oddHeader.left.text = _line(reading, max(240 - reading.count("&"), 120)).replace("&", "&&")
    sheet.oddFooter.left.text = _date(table)
    sheet.oddFooter.right.text = "Page &P of &N"


def _date(table: Table) -> str:
    return f"{show(Field('now', 'datetime', ''), table.now.replace(second=0), table.now)} {table.now.tzinfo}"


def _line(text: str, longest: int) -> str:
    """On one line and within a length as Excel counts it, where an emoji is two."""
    line = " ".join(UNWRITABLE.sub(" ", text).split())
    units = line.encode("utf-16-le")
    if len(units) <= 2 * longest:
        return line
    return units[: 2 * (longest - 1)].decode("utf-16-le", "ignore").rstrip() + "…"


def _sheet_name(title: str, taken: Sequence[str]) -> str:
    wanted = _line(_NOT_IN_NAMES.sub(" ", title), 255).strip("' ") or "Sheet"
    # Excel keeps "History" for itself.
    used = {"history", *map(fold, taken)}
    endings = chain([""], (f" ({number})" for number in count(2)))
    names = (_line(wanted, _LONGEST_NAME - len(ending)) + ending for ending in endings)
    return next(name for name in names if fold(name) not in used)


def _abandon(sheet: Any) -> None:
    """Ends a sheet that a failure has left open. That failure is the one to report."""
    if sheet._writer and not sheet.closed:
        with suppress(Exception):
            sheet.close()
