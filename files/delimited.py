"""Reads CSV, whichever of comma, semicolon, tab and bar parts its cells."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path, PurePath

from charset_normalizer import from_path

from files.sheets import Block, Sheet
from records.document import MAX_FIELDS
from records.errors import InvalidError, LimitError, quoted

LONGEST_CELL = 1_000_000

_DELIMITERS = ",;\t|"
# The first that can decode a file is taken: by the look of its text alone, "€6" in UTF-8 passes for Windows-1252.
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]
_SAMPLE_BYTES = 2**17
_SAMPLE_ROWS = 50
_BLOCK_BYTES = 2**17

csv.field_size_limit(LONGEST_CELL)

Row = list[str]


def read_delimited(path: Path, name: str) -> Sheet:
    file = _File(path, name, _encoding(path, name))
    with path.open(encoding=file.encoding, errors="replace", newline="") as text:
        sample = text.read(_SAMPLE_BYTES).removeprefix("\ufeff")
    # Excel's own way to declare the separator, on a line above the header.
    declared = next((each for each in _DELIMITERS if sample.lower().startswith(f"sep={each}")), None)
    delimiter = declared or max(_DELIMITERS, key=lambda each: _fit(_padding(each).sub('"', sample), each))
    file = replace(file, delimiter=delimiter, is_padded=_padding(delimiter).search(sample) is not None)
    with closing(file.chunks()) as chunks:
        numbered = enumerate(chain.from_iterable(rows for rows, _ in chunks), 1)
        filled = ((number, row) for number, row in islice(numbered, bool(declared), None) if "".join(row).strip())
        top = [(number, [cell.strip() for cell in row]) for number, row in islice(filled, _SAMPLE_ROWS)]
    header_row, headers = _header(name, top)
    guess = f"{name} is not UTF-8, and was read as Windows-1252. If its letters look wrong, save it as UTF-8."
    return Sheet(
        name=name,
        title=PurePath(name).stem,
        headers=[" ".join(header.split()) for header in headers],
        blocks=lambda: file.blocks(header_row, headers),
        favours_point=file.delimiter == ",",
        notes=(guess,) if file.encoding == "cp1252" else (),
    )


def _encoding(path: Path, name: str) -> str:
    matches = from_path(path, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    if not matches:
        raise InvalidError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV in UTF-8.")
    return min((match.encoding for match in matches), key=_ENCODINGS.index)


def _padding(delimiter: str) -> re.Pattern[str]:
    """Spaces after a closing quote, which the csv module takes for a broken cell."""
    return re.compile(rf'"(?<!"") +(?=[{delimiter}\r\n]|$)')


def _fit(sample: str, delimiter: str) -> tuple[bool, int, int]:
    """Highest for the delimiter that parts the first row, and most others into as many cells."""
    widths: list[int] = []
    with suppress(csv.Error):
        reader = csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
        widths.extend(islice((len(row) for row in reader if "".join(row).strip()), _SAMPLE_ROWS))
    if widths and widths[0] > 1:
        return True, widths.count(widths[0]), widths[0]
    width, rows = next(iter(Counter(each for each in widths if each > 1).most_common(1)), (0, 0))
    return False, rows, width


def _header(name: str, top: Sequence[tuple[int, Row]]) -> tuple[int, Row]:
    if not top:
        raise InvalidError(f"{name} is empty.")
    (number, headers), *below = top
    if len(headers) > MAX_FIELDS + (not headers[-1]):
        raise LimitError(f"{name} has {len(headers):,} columns, and an entity may have at most {MAX_FIELDS} fields.")
    if not below:
        raise InvalidError(f"{name} has a header and no rows.")
    named = sum(map(bool, headers))
    for later, row in below[:5]:
        words = sum(any(map(str.isalpha, cell)) for cell in row)
        is_set_apart = below[0][0] > number + 1
        if words == sum(map(bool, row)) and words + is_set_apart > 2 * named:
            raise InvalidError(
                f"{name}, row {number}: {quoted(next(filter(None, headers)))} looks like a title, since row {later} "
                f"has {words} cells. Remove what stands above the header, or give each column a name."
            )
    return number, headers


@dataclass(frozen=True)
class _File:
    path: Path
    name: str
    encoding: str
    delimiter: str = ","
    is_padded: bool = False

    def blocks(self, header_row: int, headers: Row) -> Iterator[Block]:
        last = 0
        for rows, done in self.chunks():
            skipped = max(header_row - last, 0)
            numbers: Sequence[int] = range(last + 1 + skipped, last + 1 + len(rows))
            last, rows = last + len(rows), rows[skipped:]
            columns = _columns(rows) if set(map(len, rows)) == {len(headers)} else []
            # One full column shows that no row is empty, with no need to look at each.
            if not any(map(all, columns)):
                self._refuse_nul(last - len(rows), rows)
                kept = [(number, row) for number, row in zip(numbers, rows, strict=True) if "".join(row).strip()]
                numbers = [number for number, _ in kept]
                columns = _columns([self._fitted(number, row, headers) for number, row in kept])
            if any("\0" in "".join(column) for column in columns):
                self._refuse_nul(last - len(rows), rows)
            if numbers:
                yield Block(numbers, columns, done)

    def chunks(self) -> Generator[tuple[list[Row], float], None, None]:
        """Every row, empty ones too, with the share of the file that has been read."""
        with self.path.open("rb") as raw, io.TextIOWrapper(raw, self.encoding, newline="") as text:
            size, count = self.path.stat().st_size or 1, 0
            rows: list[Row] = []
            try:
                lines: Iterator[str] = chain([text.readline().removeprefix("\ufeff")], text)
                if self.is_padded:
                    lines = map(partial(_padding(self.delimiter).sub, '"'), lines)
                reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=True)
                while True:
                    rows, end = [], raw.tell() + _BLOCK_BYTES
                    for first in reader:
                        rows.append(first)
                        rows.extend(islice(reader, 31))
                        if raw.tell() >= end:
                            break
                    if not rows:
                        return
                    if not count:
                        self._refuse_nul(count, rows)
                    count += len(rows)
                    yield rows, raw.tell() / size
            except UnicodeError as error:
                raise InvalidError(f"{self.name} changed while it was being read. Import it again.") from error
            except csv.Error as error:
                self._refuse_nul(count, rows)
                raise InvalidError(f"{self.name}, row {count + len(rows) + 1}: {_explained(error)}") from error

    def _refuse_nul(self, above: int, rows: Sequence[Row]) -> None:
        if "\0" in "".join(map("".join, rows)):
            number = next(number for number, row in enumerate(rows, above + 1) if "\0" in "".join(row))
            raise InvalidError(
                f"{self.name}, row {number}: it has a NUL character, so the file is binary, damaged, "
                "or UTF-16 with no byte order mark. Save it as CSV in UTF-8."
            )

    def _fitted(self, number: int, row: Row, headers: Row) -> Row:
        """A delimiter may trail the header or a row. Any other difference in length would shift values."""
        width = len(headers)
        if any(headers[len(row) :]) or "".join(row[width:]).strip():
            advice = f"Put quotes around a value that holds {quoted(self.delimiter)}."
            raise InvalidError(
                f"{self.name}, row {number}: it has {len(row)} cell{'s' * (len(row) > 1)} and the header has {width}. "
                f"It begins with {quoted(row[0])}. {advice if len(row) > width else 'Complete or remove the row.'}"
            )
        return row[:width] + [""] * (width - len(row))


def _columns(rows: Sequence[Row]) -> list[list[str]]:
    return [list(map(str.strip, column)) for column in zip(*rows, strict=True)]


def _explained(error: csv.Error) -> str:
    if "field limit" in str(error):
        return f"a cell is longer than the limit of {LONGEST_CELL:,} characters, or a quote is never closed."
    if "end of data" in str(error):
        return "a quote is opened and never closed."
    return 'a quote is not closed where its cell ends. Inside a quoted cell, write a quote twice ("").'
