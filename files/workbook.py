"""Reads workbooks of Excel and LibreOffice: each tab that holds a table is a sheet."""

import os
import re
import shutil
import subprocess
import sys
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, pairwise
from mmap import ACCESS_READ, mmap
from pathlib import Path, PurePath
from zipfile import BadZipFile, ZipFile

import msgspec

from files.headers import (
    SAMPLE_ROWS,
    HeaderRows,
    Layout,
    Line,
    chosen_row,
    column_names,
    find_layout,
    has_records,
    is_remark,
    resembles,
)
from files.naming import field_names, is_code
from files.scratch import scratch_folder
from files.sheets import Block, Kind, Sheet, kinds_among
from files.tabs import KINDS, Cells, Span, Tab
from records.errors import InvalidError, LimitError, listed, quoted

MAX_UNPACKED_MEGABYTES = 500
MAX_MEMORY_MEGABYTES = 1024
MAX_SECONDS = 300

_LAST_ROWS = 10
_DEFAULT_NAME = re.compile(
    r"(?:(?:work)?sheet|tabelle|feuil(?:le)?|hoja|foglio|planilha|plan|folha|blad|ark|arkusz|list|hárok|munka|taul"
    r"|sayfa|foaie|лист|аркуш|φύλλο|工作表|シート|시트|ورقة|גיליון) ?\d*",
    re.IGNORECASE,
)
_ABOUT = re.compile(r"read ?me|notes?|about|info|instructions?|cover|help|legend|contents|hinweise", re.IGNORECASE)


def read_workbook(path: Path, name: str, header_rows: HeaderRows) -> list[Sheet]:
    tabs = _tabs(path, name)
    stem = PurePath(name).stem
    filled = [tab for tab in tabs if not tab.left_out]

    def sheet(tab: Tab, title: str) -> Sheet:
        chosen = header_rows.get(tab.name, chosen_row(header_rows, title))
        return _sheet(tab, f"{name}, sheet {quoted(tab.name)}", title, chosen, is_alone=len(filled) == 1)

    sheets = [sheet(tab, tab.name) for tab in tabs]
    kept = [place for place, each in enumerate(sheets) if not each.left_out]
    if not kept:
        reasons = (f"{quoted(each.title)} ({each.left_out})" for each in sheets[:10])
        raise InvalidError(f"{name} has no sheet with a table to load: {listed(reasons)}.")
    if len(kept) == 1 and _DEFAULT_NAME.fullmatch(tabs[kept[0]].name) and all(tab.name != stem for tab in tabs):
        sheets[kept[0]] = sheet(tabs[kept[0]], stem)
    return sheets


def _tabs(path: Path, name: str) -> list[Tab]:
    suffix = _suffix(path, name)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "RUST_BACKTRACE": "0"}
    with scratch_folder() as folder:
        # Calamine goes by the suffix. Left to guess, it reports every fault as an unknown format.
        copy = shutil.copyfile(path, folder / f"book{suffix}")
        command = [sys.executable, "-P", "-m", "files.tab_reader", str(copy), str(MAX_MEMORY_MEGABYTES * 2**20)]
        try:
            ended = subprocess.run(command, capture_output=True, env=environment, timeout=MAX_SECONDS, check=False)
        except subprocess.TimeoutExpired as error:
            raise LimitError(f"{name} takes over {MAX_SECONDS} s to read, the limit. Save it as CSV.") from error
    if not ended.returncode:
        return msgspec.msgpack.decode(ended.stdout, type=list[Tab])
    if re.search(rb"memory allocation|MemoryError|capacity overflow|[Cc]ell limit", ended.stderr):
        raise LimitError(
            f"{name} needs more memory to read than the limit of {MAX_MEMORY_MEGABYTES:,} MB: a sheet is very large, "
            "or has a stray cell far from its table. Delete that cell, or save the sheet as CSV."
        )
    if b"PasswordError" in ended.stderr:
        raise InvalidError(f"{name} is protected by a password. Save a copy without one, and import that.")
    cause = RuntimeError(ended.stderr.decode(errors="replace"))
    # A broken installation is not the file's fault.
    if re.search(rb"^ImportError|No module named", ended.stderr, re.MULTILINE):
        raise cause
    raise _damaged(name) from cause


def _suffix(path: Path, name: str) -> str:
    """That of the format which the file really has."""
    with path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as content:
        if content[:2] != b"PK":
            # An xlsx file with a password comes in the container of an xls file.
            return ".xlsx" if content.find("EncryptedPackage".encode("utf-16-le")) >= 0 else ".xls"
    try:
        with ZipFile(path) as archive:
            sizes = [each.file_size for each in archive.infolist()]
            members = {each.lower().replace("\\", "/") for each in archive.namelist()}
    except (BadZipFile, NotImplementedError, ValueError) as error:
        raise _damaged(name) from error
    if not any(each.startswith("xl/") or each in ("content.xml", "encrypted-package") for each in members):
        raise InvalidError(f"{name} is an archive or a document, not a workbook. Import the files that hold the data.")
    if sum(sizes) > MAX_UNPACKED_MEGABYTES * 2**20:
        raise LimitError(f"{name} unpacks to more than the limit of {MAX_UNPACKED_MEGABYTES} MB. Save it as CSV.")
    return ".ods" if "mimetype" in members else ".xlsb" if "xl/workbook.bin" in members else ".xlsx"


def _damaged(name: str) -> InvalidError:
    return InvalidError(
        f"{name} cannot be read as a workbook: it is damaged, cut short, or protected by a password. "
        "Open it in Excel or LibreOffice, and save a copy as .xlsx."
    )


def _sheet(tab: Tab, name: str, title: str, chosen: int | None, is_alone: bool) -> Sheet:
    """A fault in one tab waits until its rows are asked for, so that the others can be loaded without it."""
    try:
        if tab.fault:
            raise InvalidError(f"{name}: {tab.fault}")
        top = _top(tab, chosen or 0)
        left_out = tab.left_out or (
            "it holds only notes" if not is_alone and chosen is None and _is_notes(tab, top) else ""
        )
        if left_out:
            return Sheet(name, title, (), lambda: iter(()), left_out=left_out)
        notes = [f"{name}: {note}" for note in tab.notes]
        if chosen is None and (groups := _groups(top, tab.spans)) is not None:
            notes.append(f"{name}: rows {top[groups].number} and {top[groups + 1].number} were read as one header.")
            top[groups : groups + 2] = [_joined(top[groups], top[groups + 1], tab.spans)]
            chosen = top[groups].number
        layout = find_layout(name, top, list(_lines(tab.parts[-2:]))[-_LAST_ROWS:], chosen)
        if not has_records(layout, top):
            return Sheet(name, title, (), lambda: iter(()), left_out="it has no rows below its header")
        header = layout.header
        places = _places(tab, layout)
        spread = _spread(header, tab.spans)
        headers = column_names(name, [spread[place] for place in places])
    except InvalidError as error:
        return Sheet(name, title, (), partial(_refuse, error))
    if not tab.knows_formats and (codes := _numeric_codes(tab, places, headers)):
        notes.append(f"{name}: if a cell format shows leading zeros in {listed(codes)}, save it as .xlsx to keep them.")
    return Sheet(name, title, headers, partial(_blocks, tab.parts, layout, places), notes=(*layout.notes, *notes))


def _places(tab: Tab, layout: Layout) -> list[int]:
    """The table's columns: not those that only a title or a footer fills."""
    header = layout.header
    places = [place for place, last in enumerate(tab.last_rows) if last >= header.number or header.cells[place]]
    while not header.cells[places[0]] and not any(any(each.columns[0]) for each in _blocks(tab.parts, layout, places)):
        del places[0]
    return places


def _numeric_codes(tab: Tab, places: Sequence[int], headers: Sequence[str]) -> list[str]:
    kinds = Cells.unpacked(tab.parts[0]).kinds
    named = zip(places, headers, field_names(headers), strict=True)
    return [quoted(header) for place, header, field in named if is_code(field) and "n" in kinds[place]]


def _refuse(error: InvalidError) -> Iterator[Block]:
    raise error.with_traceback(None)


def _lines(parts: Sequence[bytes]) -> Iterator[Line]:
    for cells in map(Cells.unpacked, parts):
        yield from map(Line, cells.rows, zip(*cells.columns, strict=True))


def _top(tab: Tab, chosen: int) -> list[Line]:
    lines = _lines(tab.parts)
    top = list(islice(lines, SAMPLE_ROWS))
    return top + list(islice(lines, max(chosen + 1 - top[-1].number, 0) + 1)) if top else top


def _is_notes(tab: Tab, top: Sequence[Line]) -> bool:
    """Sentences, or a few lines under a name such as "Read me". A list in one column is a table."""
    if len(top) >= SAMPLE_ROWS:
        return False
    wide = [line for line in top if len(line.filled) > 1 and not is_remark(line)]
    if len(wide) > 1:
        return False
    words = [len(" ".join(line.filled).split()) for line in top]
    is_prose = 2 * sum(count > 4 for count in words) >= len(top) and (words[0] > 2 or top[0].filled[0].endswith(":"))
    return not (wide and wide[0] is top[0]) and (is_prose or _ABOUT.fullmatch(tab.name) is not None)


def _groups(top: Sequence[Line], spans: Sequence[Span]) -> int | None:
    """The place of a row whose merged cells each stand over several of the header's, as "Price" over Net and Gross."""
    for place, (upper, lower) in enumerate(pairwise(top[: min(len(top) - 1, 12)])):
        own = [span for span in spans if span.row == upper.number and upper.cells[span.first]]
        heads = {span.first for span in own if sum(map(bool, lower.cells[span.first : span.last + 1])) > 1}
        # A title is merged across the table from its first column.
        is_title = len(upper.filled) == 1 and upper.start <= lower.start
        if heads and not is_title and not is_remark(upper) and lower.number == upper.number + 1:
            pairs = enumerate(zip(upper.cells, lower.cells, strict=True))
            fits = all(column in heads or not above or below in ("", above) for column, (above, below) in pairs)
            if fits and resembles(lower, top[place + 2 :]) != "record":
                return place
        if len(upper.filled) > 1 and not is_remark(upper):
            return None
    return None


def _spread(line: Line, spans: Sequence[Span]) -> list[str]:
    cells = list(line.cells)
    for span in spans:
        if span.row == line.number:
            for place in range(span.first, min(span.last + 1, len(cells))):
                cells[place] = cells[span.first]
    return cells


def _joined(upper: Line, lower: Line, spans: Sequence[Span]) -> Line:
    pairs = zip(_spread(upper, spans), lower.cells, strict=True)
    return Line(lower.number, [below if above == below else f"{above} {below}".strip() for above, below in pairs])


def _blocks(parts: Sequence[bytes], layout: Layout, places: Sequence[int]) -> Iterator[Block]:
    for count, cells in enumerate(map(Cells.unpacked, parts), 1):
        first = bisect_right(cells.rows, layout.end)
        rows, columns = cells.rows[first:], [column[first:] for column in cells.columns]
        kept = layout.records_in(columns)
        columns, letters = [columns[place] for place in places], [cells.kinds[place][first:] for place in places]
        if kept is not None:
            rows = [rows[at] for at in kept]
            columns = [[each[at] for at in kept] for each in columns]
            letters = ["".join(each[at] for at in kept) for each in letters]
        if rows:
            yield Block(rows, columns, count / len(parts), list(map(_kinds, columns, letters)))


def _kinds(texts: Sequence[str], letters: str) -> set[Kind]:
    if len(kinds := {kind for letter, kind in KINDS.items() if letter in letters}) < 2:
        return kinds
    return kinds_among((text, KINDS[letter]) for text, letter in zip(texts, letters, strict=True) if letter in KINDS)
