"""A table on the pages of a PDF.

reportlab's own `Table` takes a `Paragraph` for each cell that wraps or mixes fonts, and measures what is left again at
every page. Here each cell is broken into lines once, and a row taller than a page runs on to the next.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from reportlab.pdfgen.textobject import PDFTextObject
from reportlab.platypus import Flowable

from files.output import look
from files.output.lettering import Face, Lettering

_SIZE, _LEADING = 8.5, 11
_SIDE, _ABOVE = 6, 3.5
# Text may be squeezed to the first width, and is given no more than the second before the page is turned on its side.
_SQUEEZED, _COMFORTABLE = 90, 170
_WIDEST_FIGURE, _WIDEST_PROSE = 150, 280
_LONGEST_HEADER = 120
_LINES_KEPT_TOGETHER = 12

_Row = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Column:
    header: str
    cells: Sequence[str]
    is_right: bool
    # In points, with margins: the least it can do with, and what would spare it any wrapping.
    least: float
    most: float

    @property
    def wanted(self) -> float:
        return max(self.least, min(self.most, _COMFORTABLE))


def measure(header: str, cells: Sequence[str], lettering: Lettering, *, is_right: bool, wraps: bool) -> Column:
    header = header if len(header) <= _LONGEST_HEADER else f"{header[:_LONGEST_HEADER]}…"
    header = " ".join(header.split())
    lines = {line for cell in set(cells) for line in cell.split("\n")}
    widest = max((lettering.regular.width(line, _SIZE) for line in lines), default=0)
    whole = lettering.bold.width(header, _SIZE)
    word = max((lettering.bold.width(each, _SIZE) for each in header.split()), default=0)
    allowed = min(max(_SQUEEZED, widest / _LINES_KEPT_TOGETHER), _WIDEST_PROSE) if wraps else _WIDEST_FIGURE
    least = max(min(widest, allowed), min(max(word, whole / 3), _WIDEST_FIGURE), _SIZE)
    margins = 2 * _SIDE + 0.01
    return Column(header, cells, is_right, least + margins, max(widest, whole, least) + margins)


def bands(columns: Sequence[Column], room: float, lettering: Lettering) -> list[list[Column]]:
    """Columns too many for one page's width, in parts that each begin with the row's number and the first column."""
    if sum(column.least for column in columns) <= room:
        return [list(columns)]
    numbers = [str(number + 1) for number in range(len(columns[0].cells))]
    repeated = [measure("Row", numbers, lettering, is_right=True, wraps=False), columns[0]]
    parts = [list(repeated)]
    for column in columns[1:]:
        if sum(each.least for each in parts[-1]) + column.least > room:
            parts.append(list(repeated))
        parts[-1].append(column)
    return parts


def grid(columns: Sequence[Column], room: float, lettering: Lettering) -> Flowable:
    widths = _widths(columns, room)
    sized = list(zip(columns, widths, strict=True))
    header = [lettering.bold.lines(column.header, _SIZE, width - 2 * _SIDE) for column, width in sized]
    cells = [[lettering.regular.lines(cell, _SIZE, width - 2 * _SIDE) for cell in each.cells] for each, width in sized]
    layout = _Layout(lettering, widths, [column.is_right for column in columns], header)
    return _Grid(layout, [(row, _height(row)) for row in zip(*cells, strict=True)])


def _widths(columns: Sequence[Column], room: float) -> list[float]:
    """Room goes first to what each column wants, then to long text, and what is left is spread evenly."""
    widths = [column.least for column in columns]
    for aims in ([each.wanted for each in columns], [min(each.most, room) for each in columns]):
        lacks = [max(aim - width, 0) for aim, width in zip(aims, widths, strict=True)]
        share = min((room - sum(widths)) / (sum(lacks) or 1), 1)
        widths = [width + lack * max(share, 0) for width, lack in zip(widths, lacks, strict=True)]
    return [width + (room - sum(widths)) / len(widths) for width in widths]


def _height(row: _Row) -> float:
    return max(map(len, row)) * _LEADING + 2 * _ABOVE


@dataclass(frozen=True)
class _Layout:
    lettering: Lettering
    widths: Sequence[float]
    rights: Sequence[bool]
    header: _Row


class _Grid(Flowable):
    def __init__(self, layout: _Layout, rows: list[tuple[_Row, float]]) -> None:
        super().__init__()
        self._layout, self._rows = layout, rows
        self.width = sum(layout.widths)
        self.height = _height(layout.header) + sum(height for _, height in rows)

    def split(self, aW: float, aH: float) -> list[Flowable]:
        left, fitting = aH - _height(self._layout.header), 0
        while fitting < len(self._rows) and self._rows[fitting][1] <= left:
            left -= self._rows[fitting][1]
            fitting += 1
        here, later = self._rows[:fitting], self._rows[fitting:]
        lines = int((left - 2 * _ABOVE) // _LEADING)
        if later and lines >= 3 and max(map(len, later[0][0])) > _LINES_KEPT_TOGETHER:
            top, bottom = [cell[:lines] for cell in later[0][0]], [cell[lines:] for cell in later[0][0]]
            here, later = [*here, (top, _height(top))], [(bottom, _height(bottom)), *later[1:]]
        return [_Grid(self._layout, rows) for rows in (here, later) if rows] if here else []

    def draw(self) -> None:
        canvas, layout = self.canv, self._layout
        top = self.height - _height(layout.header)
        canvas.setFillColor(look.WASH)
        canvas.rect(0, top, self.width, self.height - top, stroke=0, fill=1)
        canvas.setLineWidth(0.5)
        canvas.setStrokeColor(look.STRONG_RULE)
        canvas.line(0, top, self.width, top)
        canvas.setFillColor(look.INK)
        text, rules = canvas.beginText(), []
        self._write(text, layout.lettering.bold, layout.header, self.height)
        for row, height in self._rows:
            self._write(text, layout.lettering.regular, row, top)
            top -= height
            rules.append((0, top, self.width, top))
        canvas.drawText(text)
        canvas.setStrokeColor(look.RULE)
        canvas.lines(rules)

    def _write(self, text: PDFTextObject, face: Face, row: _Row, top: float) -> None:
        left, current = 0.0, None
        for lines, width, is_right in zip(row, self._layout.widths, self._layout.rights, strict=True):
            for number, line in enumerate(lines):
                if not line:
                    continue
                x = left + width - _SIDE - face.width(line, _SIZE) if is_right else left + _SIDE
                text.setTextOrigin(x, top - _ABOVE - _SIZE - number * _LEADING)
                *earlier, last = face.runs(line)
                for run in (*earlier, last):
                    if run[0] != current:
                        text.setFont(current := run[0], _SIZE)
                    # Unlike `textOut`, `textLine` does not measure the text again.
                    (text.textLine if run is last else text.textOut)(run[1])
            left += width
