"""Reads CSV, whichever of comma, semicolon, tab and bar parts its cells."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, groupby, islice, takewhile
from pathlib import Path, PurePath

from charset_normalizer import from_bytes

from files.headers import SAMPLE_ROWS, HeaderRows, Layout, Line, chosen_row, column_names, find_layout, has_records
from files.sheets import Block, Sheet
from records.errors import InvalidError, quoted

LONGEST_CELL = 1_000_000

_DELIMITERS = ",;\t|"
# The first that can decode a file is taken: by the look of its text alone, "€6" in UTF-8 passes for Windows-1252.
_UNICODE = ("utf_8", "utf_32", "utf_16")
_SAMPLE_BYTES = 2**17
_ENCODING_BYTES = 2**22
_BOTTOM_BYTES = 2**13
_STRIDE = 32
_LAST_HEADER = 10_000
_DECIMAL_COMMA = re.compile(r"[^,]*|[^\d,]{0,4}\d[\d. ]*,\d+[^\d,]{0,4}")
# How programs keep Excel from dropping the zeros of 02134.
_GUARDED = re.compile(r'\A="([^"]*)"\Z')
_BLOCK_CHARACTERS = 2**17

csv.field_size_limit(LONGEST_CELL)

Row = list[str]


def read_delimited(path: Path, name: str, header_rows: HeaderRows, legacy: str | None) -> Sheet:
    """`legacy` is its encoding if it is not Unicode."""
    title = PurePath(name).stem
    chosen = chosen_row(header_rows, title)
    file = _File(path, name, _encoding(path, name, legacy or "cp1252"))
    with path.open(encoding=file.encoding, errors="replace", newline="") as text:
        sample = text.read(_SAMPLE_BYTES).removeprefix("\ufeff")
    # Excel's own way to declare the separator, on a line above the header.
    declared = next((each for each in _DELIMITERS if sample.lower().startswith(f"sep={each}")), None)
    delimiter = declared or _delimiter(sample, chosen)
    file = replace(file, delimiter=delimiter, is_padded=_padding(delimiter).search(sample) is not None)
    with closing(file.top()) as numbered:
        top = list(islice(_lines(islice(numbered, bool(declared), None)), SAMPLE_ROWS + min(chosen or 0, _LAST_HEADER)))
    if not top:
        raise InvalidError(f"{name} is empty.")
    layout = find_layout(name, top, file.bottom(), chosen)
    headers = column_names(name, layout.header.cells)
    if not has_records(layout, top):
        raise InvalidError(f"{name} has a header and no rows.")
    guess = f"{name} is not UTF-8, and was read as Windows-1252. If its letters look wrong, name its encoding."
    return Sheet(
        name=name,
        title=title,
        headers=headers,
        blocks=partial(file.blocks, layout),
        favours_point=file.delimiter == ",",
        notes=((guess,) if file.encoding == "cp1252" and not legacy else ()) + layout.notes,
    )


def _lines(numbered: Iterable[tuple[int, Row]]) -> Iterator[Line]:
    return (Line(number, [cell.strip() for cell in row]) for number, row in numbered if "".join(row).strip())


def _encoding(path: Path, name: str, legacy: str) -> str:
    with path.open("rb") as file:
        # Only a stretch that is more than ASCII can tell, and decoding a whole file would take gigabytes.
        stretches = iter(partial(file.read, _ENCODING_BYTES), b"")
        sample = next((each for each in stretches if not each.isascii()), b" ") + file.readline(_ENCODING_BYTES)
    encodings = [*_UNICODE, legacy]
    matches = from_bytes(
        sample + bytes(-len(sample) % 4), cp_isolation=encodings, threshold=math.inf, preemptive_behaviour=False
    )
    if not matches:
        raise InvalidError(f"{name} is not text in UTF-8, UTF-16 or {legacy}. Name its encoding, or save it as UTF-8.")
    return min((match.encoding for match in matches), key=encodings.index)


def _padding(delimiter: str) -> re.Pattern[str]:
    """Spaces after a closing quote, which the csv module takes for a broken cell."""
    return re.compile(rf'"(?<!"") +(?=[{delimiter}\r\n]|$)')


def _delimiter(sample: str, chosen: int | None) -> str:
    widths = {each: _widths(sample, each, chosen or 1) for each in _DELIMITERS}
    best = max(_DELIMITERS, key=lambda each: _fit(widths[each], is_header_first=chosen is not None))
    # A file of one column has no delimiter, so nothing made its writer put quotes around a comma.
    are_amounts = best == "," and all(map(_DECIMAL_COMMA.fullmatch, sample.splitlines()[:SAMPLE_ROWS]))
    if widths[best][:1] == [1] and (chosen is not None or are_amounts):
        return next((each for each in _DELIMITERS if set(widths[each]) == {1}), best)
    return best


def _widths(sample: str, delimiter: str, first_row: int) -> list[int]:
    widths: list[int] = []
    text = io.StringIO(_padding(delimiter).sub('"', sample), newline="")
    with suppress(csv.Error):
        rows = islice(
            csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=True), max(first_row - 1, 0), None
        )
        widths.extend(islice((len(row) for row in rows if "".join(row).strip()), SAMPLE_ROWS))
    return widths


def _fit(widths: Sequence[int], is_header_first: bool) -> tuple[bool, int, bool, int, int]:
    """Highest for the delimiter that parts the most rows on end, since a title may hold any of them."""
    is_first_parted = bool(widths) and widths[0] > 1
    run = max((len(list(rows)) for is_parted, rows in groupby(widths, lambda width: width > 1) if is_parted), default=0)
    width, rows = next(iter(Counter(each for each in widths if each > 1).most_common(1)), (0, 0))
    return is_header_first and is_first_parted, run, is_first_parted, rows, width


@dataclass(frozen=True)
class _Rows:
    above: int
    rows: list[Row]
    done: float


@dataclass(frozen=True)
class _File:
    path: Path
    name: str
    encoding: str
    delimiter: str = ","
    is_padded: bool = False

    def blocks(self, layout: Layout) -> Iterator[Block]:
        with closing(self.chunks(layout)) as chunks:
            for chunk in chunks:
                block = chunk if isinstance(chunk, Block) else self._block(chunk, layout)
                if block.rows:
                    yield block

    def top(self) -> Generator[tuple[int, Row], None, None]:
        with closing(self.chunks(None)) as chunks:
            for chunk in chunks:
                assert isinstance(chunk, _Rows)
                yield from enumerate(chunk.rows, chunk.above + 1)

    def bottom(self) -> list[Line]:
        """The last rows, numbered among themselves, as far back as one that may be part of a cell of several lines."""
        with self.path.open("rb") as raw:
            # The byte order mark says how to read the rest, and a character is at most as long.
            mark = raw.read(4)
            start = raw.seek(max(self.path.stat().st_size - _BOTTOM_BYTES, 4) // 4 * 4)
            lines = re.split(r"\r\n?|\n", (mark + raw.read()).decode(self.encoding, errors="replace"))[start > 4 :]
        whole = list(takewhile(lambda line: line.count('"') % 2 == 0, reversed(lines)))
        rows = csv.reader(reversed(whole), delimiter=self.delimiter, skipinitialspace=True)
        return list(_lines(enumerate(rows)))

    def chunks(self, layout: Layout | None) -> Generator[Block | _Rows, None, None]:
        """Every row, empty ones too. Given the layout, a stretch of nothing but plain records comes as a block."""
        with self.path.open("rb") as raw, io.TextIOWrapper(raw, self.encoding, newline="") as text:
            size, count = self.path.stat().st_size or 1, 0
            try:
                while piece := text.read(_BLOCK_CHARACTERS) + text.readline():
                    if layout and count >= layout.end and (columns := self._split(piece, layout)):
                        yield Block(range(count + 1, count + 1 + len(columns[0])), columns, raw.tell() / size)
                        count += len(columns[0])
                    else:
                        rows = self._parsed(piece if count else piece.removeprefix("\ufeff") or "\n", text, count)
                        yield _Rows(count, rows, raw.tell() / size)
                        count += len(rows)
            except UnicodeError as error:
                raise InvalidError(f"{self.name} mixes text encodings. Save it as CSV in UTF-8.") from error

    def _split(self, piece: str, layout: Layout) -> list[list[str]] | None:
        """With no quotes, splitting gives what the csv module would, and makes no list for each row."""
        if '"' in piece or "\0" in piece or len(piece) > LONGEST_CELL:
            return None
        if "\r" in piece:
            piece = piece.replace("\r\n", "\n").replace("\r", "\n")
        # Each line's end becomes a cell, which falls in a column of its own just if every row is as wide as the header.
        cells = piece.replace("\n", f"{self.delimiter}\n{self.delimiter}").split(self.delimiter)
        height, width = piece.count("\n"), len(layout.header.cells)
        if cells.pop() or len(cells) != height * (width + 1) or cells[width :: width + 1].count("\n") != height:
            return None
        columns = [list(map(str.strip, cells[place :: width + 1])) for place in range(width)]
        return columns if _are_records(columns, layout) else None

    def _parsed(self, piece: str, rest: Iterator[str], above: int) -> list[Row]:
        """A row that begins in `piece` may end in the `rest` of the file."""
        own = io.StringIO(piece, newline="")
        lines: Iterator[str] = chain(own, rest)
        if self.is_padded:
            lines = map(partial(_padding(self.delimiter).sub, '"'), lines)
        reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=True)
        rows: list[Row] = []
        try:
            while own.tell() < len(piece):
                rows.extend(islice(reader, _STRIDE))
        except csv.Error as error:
            self._refuse_nul(above, rows)
            raise InvalidError(f"{self.name}, row {above + len(rows) + 1}: {_explained(error)}") from error
        # Only the last stride's rows reach beyond the piece.
        if "\0" in piece or "\0" in "".join(chain.from_iterable(rows[-_STRIDE:])):
            self._refuse_nul(above, rows)
        return rows

    def _block(self, chunk: _Rows, layout: Layout) -> Block:
        headers, above = layout.header.cells, max(chunk.above, layout.end)
        rows = chunk.rows[above - chunk.above :]
        columns = _columns(rows) if set(map(len, rows)) == {len(headers)} else []
        if _are_records(columns, layout):
            return Block(range(above + 1, above + 1 + len(rows)), columns, chunk.done)
        marks = {cells[0] for cells in layout.ignored}
        kept = {
            number: self._fitted(number, row, headers)
            for number, row in enumerate(rows, above + 1)
            if (first := next(filter(None, map(str.strip, row)), None))
            and not (first in marks and tuple(filter(None, map(str.strip, row))) in layout.ignored)
        }
        return Block(list(kept), _columns(list(kept.values())), chunk.done)

    def _refuse_nul(self, above: int, rows: Sequence[Row]) -> None:
        if "\0" in "".join(map("".join, rows)):
            number = next(number for number, row in enumerate(rows, above + 1) if "\0" in "".join(row))
            raise InvalidError(
                f"{self.name}, row {number}: it has a NUL character, so the file is binary, damaged, "
                "or UTF-16 with no byte order mark. Save it as CSV in UTF-8."
            )

    def _fitted(self, number: int, row: Row, headers: Sequence[str]) -> Row:
        """A delimiter may trail the header or a row. Any other difference in length would shift values."""
        width = len(headers)
        if any(headers[len(row) :]) or "".join(row[width:]).strip():
            advice = f"Put quotes around a value that holds {quoted(self.delimiter)}."
            raise InvalidError(
                f"{self.name}, row {number}: it has {len(row)} cell{'s' * (len(row) > 1)} and the header has {width}. "
                f"It begins with {quoted(row[0])}. {advice if len(row) > width else 'Complete or remove the row.'}"
            )
        return row[:width] + [""] * (width - len(row))


def _are_records(columns: Sequence[Sequence[str]], layout: Layout) -> bool:
    # One full column shows that no row is empty, with no need to look at each.
    return any(map(all, columns)) and layout.records_in(columns) is None


def _columns(rows: Sequence[Row]) -> list[list[str]]:
    columns = [list(map(str.strip, column)) for column in zip(*rows, strict=True)]
    return [[_GUARDED.sub(r"\1", cell) for cell in each] if '="' in "".join(each) else each for each in columns]


def _explained(error: csv.Error) -> str:
    if "field limit" in str(error):
        return f"a cell is longer than the limit of {LONGEST_CELL:,} characters, or a quote is never closed."
    if "end of data" in str(error):
        return "a quote is opened and never closed."
    return 'a quote is not closed where its cell ends. Inside a quoted cell, write a quote twice ("").'
