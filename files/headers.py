"""Finds a table among the lines that people put around it: its header, a title above, a footer below."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from statistics import multimode
from typing import Literal

from records.document import MAX_FIELDS
from records.errors import InvalidError, LimitError, UndecidedError, quoted

# How many filled rows, from the top, `find_layout` needs.
SAMPLE_ROWS = 80

# The row that holds the column names, by a sheet's title. None stands for every sheet.
HeaderRows = Mapping[str | None, int]

_MOST_TITLES = 40
_MOST_FACTS = 12
_YEAR = re.compile(r"(?:19|20)\d\d")
_DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}(?:[T ].*)?|(?:19|20)\d\d-\d\d")
_STAMP = re.compile(
    r"(?:\w+ )?(?:generated|exported|printed|downloaded|created|prepared|updated|run) (?:by|on|at|from|with)\b", re.I
)
_COMMENT = re.compile(r"# (?!of )|#.*: ")
_UNIT = re.compile(r"[-–=]+|\[[^\d\]]+]|\([^\d)]+\)|[%€$£¥]|°[CF]|EUR|USD|GBP|CHF|[km]?g|[kcm]?m|m?[ls]|h|min|pcs")
_FOOTER = re.compile(
    rf"{_STAMP.pattern}|# |©|\*+ ?\w+ \w|copyright\b|confidential\b|end of (?:report|file|data|list)|page \d+ of \d+"
    r"|(?:sources?|notes?|generated|exported|printed|(?:total )?(?:rows|records)|quelle|stand) ?:"
    r"|\(?\d[\d,.]* (?:rows?|records?)\b|[-=_*]{3,}$",
    re.I,
)


@dataclass(frozen=True)
class Line:
    """A row with something in it, and no space around its cells."""

    number: int
    cells: Sequence[str]

    @property
    def filled(self) -> tuple[str, ...]:
        return tuple(filter(None, self.cells))

    @property
    def start(self) -> int:
        return self.cells.index(self.filled[0])

    def __str__(self) -> str:
        return quoted(" ".join(" ".join(self.filled).split()))


@dataclass(frozen=True)
class Layout:
    """The rows after row `end` are records, but for those whose filled cells are among `ignored`."""

    header: Line
    end: int
    ignored: frozenset[tuple[str, ...]]
    notes: tuple[str, ...]

    def records_in(self, columns: Sequence[Sequence[str]]) -> list[int] | None:
        """The places of the records among rows below the header, or None where every row is one."""
        marks = {cells[0] for cells in self.ignored}
        # Each such row begins in the header's first column or left of it, which spares a look at the others.
        if not any(mark in column for column in columns[: self.header.start + 1] for mark in marks):
            return None
        rows = enumerate(zip(*columns, strict=True))
        places = [place for place, row in rows if tuple(filter(None, row)) not in self.ignored]
        return places if len(places) < len(columns[0]) else None


def chosen_row(header_rows: HeaderRows, title: str) -> int | None:
    return header_rows.get(title, header_rows.get(None))


def column_names(name: str, cells: Sequence[str]) -> list[str]:
    # A delimiter may trail the header.
    if len(cells) > MAX_FIELDS + (not cells[-1]):
        raise LimitError(f"{name} has {len(cells):,} columns, and an entity may have at most {MAX_FIELDS} fields.")
    return [" ".join(cell.split()) for cell in cells]


def find_layout(name: str, top: Sequence[Line], bottom: Sequence[Line], chosen: int | None) -> Layout:
    """`top` and `bottom` are the first and last lines; `top` goes on past a `chosen` header. No record may follow."""
    if chosen == 0:
        names = [f"Column {number}" for number in range(1, max(len(line.cells) for line in top) + 1)]
        start = min(line.start for line in top)
        return Layout(
            Line(top[0].number - 1, [""] * start + names[: len(names) - start]), top[0].number - 1, frozenset(), ()
        )
    place, notes = _chosen(name, top, chosen) if chosen is not None else _found(name, top)
    header = top[place]
    if place == 1:
        notes.insert(0, f"{name}: row {top[0].number}, {top[0]}, stands above the header and was skipped.")
    elif place:
        rows = f"rows {top[0].number} to {top[place - 1].number}, from {top[0]},"
        notes.insert(0, f"{name}: {rows} stand above the header and were skipped.")
    # In one column, nothing tells a footer or a repeated header from a value.
    if len(header.filled) == 1:
        return Layout(header, header.number, frozenset(), tuple(notes))
    end = header.number
    if len(top) > place + 2 and _are_units(top[place + 1], top[place + 2 :]):
        end = top[place + 1].number
        notes.append(f"{name}: row {end}, {top[place + 1]}, holds only units or dashes and was skipped.")
    footer = _footer(header, top[place + 1 :], bottom)
    notes += (f"{name}: {line} stands below the table and was skipped." for line in reversed(footer))
    rest = bottom[: len(bottom) - len(footer)]
    if rest and len(rest[-1].filled) == 1 and len(header.filled) > 2 and _is_phrase(rest[-1]):
        notes.append(f"{name} ends with a row that holds only {rest[-1]}. If that is no record, remove it.")
    repeatable = [header] if any(map(str.isalpha, "".join(header.cells))) else []
    return Layout(header, end, frozenset(line.filled for line in footer + repeatable), tuple(notes))


def has_records(layout: Layout, top: Sequence[Line]) -> bool:
    return any(line.number > layout.end and line.filled not in layout.ignored for line in top)


def resembles(line: Line, below: Sequence[Line]) -> Literal["header", "record", "either"]:
    """A header's cells are of another sort than those under them. Among words alone there is no telling."""
    unlike = alike = 0
    others = [each.cells for each in below[:30] if each.filled != line.filled]
    for place, cell in enumerate(line.cells):
        column = [cells[place] for cells in others if place < len(cells) and cells[place]]
        if not cell:
            continue
        shape, shapes = _shape(cell), list(map(_shape, column))
        if shape == "9" or cell in column or (shape != "a" and shape in shapes):
            alike += 1
        elif shapes and shape not in shapes and (shape in ("year", "date") or "a" not in shapes):
            unlike += 1
    return "header" if unlike > alike else "record" if alike > unlike else "either"


def is_remark(line: Line) -> bool:
    """A comment, or a line such as "Exported on: 3 May", in one cell or two."""
    first, *others = line.filled
    if first.startswith("#") and (not others or ": " in first or len(first.split()) > 3):
        return len(first) > 1
    if not others:
        return ": " in first or bool(_STAMP.match(first) and re.search(r"\d", first))
    if len(others) > 1 or others[0].endswith(":"):
        return False
    return first.endswith(":") or bool(_STAMP.match(first) and _DATE.fullmatch(others[0]))


def _chosen(name: str, top: Sequence[Line], chosen: int) -> tuple[int, list[str]]:
    numbers = [line.number for line in top]
    if chosen not in numbers:
        raise InvalidError(f"{name}: row {chosen} is empty, so it cannot be the header.")
    return numbers.index(chosen), []


def _found(name: str, top: Sequence[Line]) -> tuple[int, list[str]]:
    # A row with a stray delimiter says nothing of how wide the table is.
    length = max(multimode(len(line.cells) for line in top[len(top) // 2 :]))
    table = [line for line in top if len(line.cells) == length or (len(line.cells) > length and not line.cells[-1])]
    width = max((len(line.filled) for line in table if not is_remark(line)), default=1)
    if width == 1:
        return _in_one_column(name, top)
    remarks = len(list(takewhile(is_remark, top[:_MOST_TITLES])))

    def is_slight(line: Line) -> bool:
        return 2 * len(line.filled) <= width or len(line.cells) < width or is_remark(line)

    place = len(list(takewhile(is_slight, top[:_MOST_TITLES])))
    if later := _after_facts(name, top, place):
        return later, []
    if place in (0, len(top)):
        return 0, []
    if is_remark(last := top[place - 1]):
        # As wide as the table, "Name:, Age" may be its header.
        sort = resembles(top[place], top[place + 1 :])
        if len(last.filled) < width or sort == "header" or _shape(last.filled[-1]) == "date":
            return place, []
        if sort == "record":
            return place - 1, []
        if place == 1 and top[place].number == last.number + 1:
            raise _undecided(name, last, top[place])
        return place, []
    return _after_titles(name, top, place, remarks), []


def _after_titles(name: str, top: Sequence[Line], place: int, first: int) -> int:
    """The lines from `first` up to `place` are too slight for the table: titles, or a header with blank cells."""
    line, below, above = top[place], top[place + 1 :], top[first:place]
    sort, last = resembles(line, below), above[-1]
    if sort == "header" and place < _MOST_TITLES:
        return place
    # A header with blank cells may have records as sparse as itself below it.
    sparse = next((at for at in range(first, place) if len(top[at].filled) > 1), first)
    is_lone = all(len(each.filled) == 1 for each in above)
    is_apart = line.number > last.number + 1
    if sort == "record" or not below:
        if sparse > first or not is_lone or not (_is_phrase(top[first]) or is_apart):
            return sparse
    elif all(_shape(cell) == "a" for cell in line.filled) and place < _MOST_TITLES:
        if is_apart or (is_lone and last.start <= line.start and (len(line.filled) > 2 or _is_phrase(top[first]))):
            return place
        if len(last.cells) >= len(line.cells) and 2 * len(last.filled) >= len(line.filled) and not last.cells[0]:
            return sparse
        if len(last.cells) >= len(line.cells) and 2 * len(last.filled) == len(line.filled) > 2:
            return sparse
    raise _undecided(name, top[sparse], line)


def _after_facts(name: str, top: Sequence[Line], first: int) -> int | None:
    """A header below an empty row, and below lines such as "Account, 1234" that are narrower but not by much."""
    for place in range(first + 1, min(len(top), first + _MOST_FACTS)):
        line, widest = top[place], max(len(each.filled) for each in top[first:place])
        is_apart = line.number > top[place - 1].number + 1
        below = top[place + 1 :]
        if not is_apart or widest > len(line.filled) or resembles(line, below) != "header":
            continue
        if widest < len(line.filled):
            if widest > 2:
                raise _undecided(name, top[first], line)
            return place
        has_record = any(resembles(each, below) != "header" for each in top[first + 1 : place])
        if not has_record and line.filled != top[first].filled:
            raise _undecided(name, top[first], line)
    return None


def _in_one_column(name: str, top: Sequence[Line]) -> tuple[int, list[str]]:
    """Little sets a title apart: an empty row may as well stand between the header and its values."""
    first = next((at for at, line in enumerate(top[:-1]) if not _COMMENT.match(line.filled[0])), 0)
    gaps = [at for at in range(first + 1, len(top)) if top[at].number > top[at - 1].number + 1]
    if not gaps or gaps[0] > first + 3 or gaps[0] == len(top) - 1:
        is_long = len(top[first].filled[0].split()) > 2
        if is_long and len(top) > first + 2 and resembles(top[first + 1], top[first + 2 :]) == "header":
            raise _undecided(name, top[first], top[first + 1])
        return first, []
    place = gaps[0]
    sort = resembles(top[place], top[place + 1 :])
    if sort == "header" and all(_is_phrase(line) or _shape(line.filled[0]) == "a" for line in top[first:place]):
        return place, []
    if sort == "record" or len(gaps) > 1 or (place > first + 1 and not any(map(is_remark, top[first:place]))):
        return first, []
    if _is_phrase(top[first]):
        raise _undecided(name, top[first], top[place])
    return first, [f"{name}: {top[first]} in row {top[first].number} was read as the header, and not as a title."]


def _undecided(name: str, one: Line, other: Line) -> UndecidedError:
    return UndecidedError(
        f"{name}: the header could be row {one.number}, {one}, or row {other.number}, {other}.",
        f"Say which with --header-row {one.number} or --header-row {other.number}.",
    )


def _are_units(line: Line, below: Sequence[Line]) -> bool:
    if not all(map(_UNIT.fullmatch, line.filled)) or resembles(line, below) != "header":
        return False
    return not (line.cells[0].isalpha() and _could_be(line, 0, below))


def _footer(header: Line, records: Sequence[Line], bottom: Sequence[Line]) -> list[Line]:
    """From the last up. "Confidential memo" may be a record, so its words alone do not make a line a footer."""
    worded = list(takewhile(lambda line: _is_footer(line, header), reversed(bottom)))
    others = [line for line in (*records, *bottom) if not _is_footer(line, header)]
    above = bottom[: len(bottom) - len(worded)]
    earlier = {line.filled for line in above}
    for count in range(len(worded), 0, -1):
        line, before = worded[count - 1], bottom[-count - 1] if len(bottom) > count else header
        is_apart = line.number > before.number + 1 and line.filled not in earlier
        if is_apart or len(line.cells) < len(header.filled) or not _could_be(line, line.start, others):
            return worded[:count]
    return []


def _could_be(line: Line, place: int, others: Sequence[Line]) -> bool:
    """Whether the cell is of a sort with others in its column. Any words are."""
    shapes = {_shape(each.cells[place]) for each in others if place < len(each.cells) and each.cells[place]}
    is_dated = _DATE.search(line.cells[place]) and _STAMP.match(line.cells[place])
    return not is_dated and bool(shapes & {"a", _shape(line.cells[place])})


def _is_footer(line: Line, header: Line) -> bool:
    is_slight = len(line.filled) == 1 or (len(line.filled) == 2 and len(header.filled) > 2 and is_remark(line))
    is_cut = len(line.cells) < len(header.filled)
    return (is_slight or is_cut) and line.start <= header.start and _FOOTER.match(line.filled[0]) is not None


def _is_phrase(line: Line) -> bool:
    return " " in line.filled[0]


def _shape(cell: str) -> str:
    """Words are "a" and numbers "9". The rest are "year", "date", "@", or a pattern such as "a-9" for a code."""
    if _YEAR.fullmatch(cell):
        return "year"
    if _DATE.fullmatch(cell):
        return "date"
    if not re.search(r"\d|@\w", cell):
        return "a"
    if not any(map(str.isalpha, cell)):
        return "9"
    return "@" if "@" in cell else re.sub(r"\d+", "9", re.sub(r"[^\W\d](?:[ _]?[^\W\d])*", "a", cell[:100]))
