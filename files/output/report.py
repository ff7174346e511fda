"""A PDF report: a title, a summary, and for each section its key figures, chart and table."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from reportlab import platypus
from reportlab.lib.colors import Color
from reportlab.lib.pagesizes import A4, landscape
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import CondPageBreak, Flowable, HRFlowable, Paragraph, Spacer

from files.output import grid, look
from files.output.charts import Chart
from files.output.columns import EMPTY_KEY, headers
from files.output.drawing import draw
from files.output.lettering import Lettering
from files.output.table import Table
from records.errors import LimitError
from records.schema import Field
from records.wording import show

MAX_REPORT_ROWS = 5_000
MAX_REPORT_CELLS = 150_000
MAX_REPORT_CHARACTERS = 3_000_000
MAX_SUMMARY_CHARACTERS = 20_000

_MARGIN, _FOOT = 44, 54
_FIGURES_A_ROW = 4
_LONGEST_HEADING = 300
_LONGEST_READING = 2_000
_ROOM_FOR_ROWS = 80
# Documents share their fonts, and reportlab reads a font through one cursor as it embeds it.
_embedding = threading.Lock()


@dataclass(frozen=True)
class Section:
    table: Table
    chart: Chart | None = None
    # Key numbers, each a label and a value.
    figures: Sequence[tuple[str, str]] = ()


@dataclass(frozen=True)
class Report:
    title: str
    # Plain text, whose line breaks are kept.
    summary: str
    author: str
    now: datetime
    sections: Sequence[Section]


def write_report(report: Report, file: BinaryIO, font: Path | None = None) -> list[str]:
    """`font` prints the characters that Steward's own lacks. Leaves `file` open, and gives notes for the user."""
    _check_size(report)
    lettering = Lettering(font)
    tables = _measured([section.table for section in report.sections], lettering)
    is_wide = any(sum(column.wanted for column in columns) > A4[0] - 2 * _MARGIN for columns in tables)
    page = landscape(A4) if is_wide else A4
    width, height = page[0] - 2 * _MARGIN, page[1] - _MARGIN - _FOOT
    story = _Story(report, lettering, width)
    opening = story.opening()
    body = [each for pair in zip(report.sections, tables, strict=True) for each in story.section(*pair)]
    # Only now is it known what could not be printed, and the reader should learn it first.
    warnings = [story.small(note, before=6) for note in lettering.notes(in_print=True)]
    frame = platypus.Frame(_MARGIN, _FOOT, width, height, 0, 0, 0, 0)
    title, author = (each.encode(errors="replace").decode() for each in (report.title, report.author))
    document = platypus.BaseDocTemplate(
        file,
        pagesize=page,
        pageTemplates=[platypus.PageTemplate(frames=[frame])],
        title=title,
        author=author,
        subject="",
        creator="Steward",
        initialFontName=lettering.regular.name,
    )
    footer = lettering.regular.fitted(lettering.clean(_cut(report.title, _LONGEST_HEADING)), 8, width - 120)
    document.build([*opening, *warnings, *body], canvasmaker=partial(_NumberedCanvas, lettering, footer))
    return lettering.notes()


def _check_size(report: Report) -> None:
    tables = [section.table for section in report.sections]
    if (rows := sum(table.total for table in tables)) > MAX_REPORT_ROWS:
        raise _too_much(f"{MAX_REPORT_ROWS:,} rows, and this would have {rows:,}", "group or filter the rows")
    if (cells := sum(table.total * len(table.columns) for table in tables)) > MAX_REPORT_CELLS:
        raise _too_much(f"{MAX_REPORT_CELLS:,} cells, and this would have {cells:,}", "select fewer fields")
    if len(report.summary) > MAX_SUMMARY_CHARACTERS:
        raise LimitError(f"A report's summary holds at most {MAX_SUMMARY_CHARACTERS:,} characters. Shorten it.")


def _too_much(limit: str, advice: str) -> LimitError:
    return LimitError(f"A PDF report holds at most {limit}. Export it to Excel instead, or {advice}.")


def _measured(tables: Sequence[Table], lettering: Lettering) -> list[list[grid.Column]]:
    measured, characters = [], 0
    for table in tables:
        rows = []
        for row in chain.from_iterable(table.batches):
            rows.append([show(field, value, table.now) for field, value in zip(table.columns, row, strict=True)])
            # A line break takes as much paper as a line of text.
            characters += sum(len(cell) + 40 * cell.count("\n") for cell in rows[-1])
            if characters > MAX_REPORT_CHARACTERS:
                raise _too_much(f"{MAX_REPORT_CHARACTERS:,} characters", "leave out the fields of long text")
        measured.append(
            [
                grid.measure(
                    lettering.clean(header),
                    [lettering.clean(row[at]) or EMPTY_KEY * (field.name in table.keys) for row in rows],
                    lettering,
                    is_right=field.is_number and field.form in ("", "percent"),
                    wraps=not (field.is_number or field.is_time),
                )
                for at, (field, header) in enumerate(zip(table.columns, headers(table), strict=True))
            ]
        )
    return measured


class _Story:
    def __init__(self, report: Report, lettering: Lettering, width: float) -> None:
        self._report, self._lettering, self._width = report, lettering, width

    def opening(self) -> list[Flowable]:
        report = self._report
        moment = show(Field("now", "datetime", ""), report.now.replace(second=0), report.now)
        byline = " · ".join(filter(None, [f"{moment} ({report.now.tzinfo})", _cut(report.author, _LONGEST_HEADING)]))
        return [
            self._paragraph(_cut(report.title, _LONGEST_HEADING), 20, is_bold=True),
            self._paragraph(byline, 9, look.MUTED, before=3),
            HRFlowable("100%", 1.2, color=look.ACCENT, spaceBefore=10, spaceAfter=2),
            *(self._paragraph(line, 10, before=7) for line in report.summary.splitlines() if line.strip()),
        ]

    def section(self, section: Section, columns: Sequence[grid.Column]) -> list[Flowable]:
        table, rows = section.table, len(columns[0].cells)
        count = "No rows" if not rows else "1 row" if rows == 1 else f"{rows:,} rows"
        reading = _cut(table.reading[:1].upper() + table.reading[1:], _LONGEST_READING)
        heading = [self.small(" · ".join(filter(None, [reading, count])), before=3)]
        if len(self._report.sections) > 1 or table.title != self._report.title:
            heading.insert(0, self._paragraph(_cut(table.title, _LONGEST_HEADING), 13, is_bold=True))
        blocks = [self._figures(section.figures)] if section.figures else []
        if section.chart:
            blocks.append(self._chart(section.chart, table))
        first = blocks.pop(0) if blocks else []
        story: list[Flowable] = [Spacer(0, 18), *self._together([*heading, *first], 0 if first else _ROOM_FOR_ROWS)]
        story += chain.from_iterable(map(self._together, blocks))
        parts = grid.bands(columns, self._width, self._lettering) if rows else []
        for number, part in enumerate(parts, 1):
            caption = f"Columns, part {number} of {len(parts)}: {part[-1].header}"
            if len(parts) > 1 and len(part) > 3:
                caption = f"Columns, part {number} of {len(parts)}: {part[2].header} to {part[-1].header}"
            lead = [self.small(caption, before=14), Spacer(0, 4)] if len(parts) > 1 else [Spacer(0, 10)]
            story += [*self._together(lead, _ROOM_FOR_ROWS), grid.grid(part, self._width, self._lettering)]
        return story

    def small(self, text: str, before: float = 0) -> Paragraph:
        return self._paragraph(text, 8.5, look.MUTED, before=before)

    def _together(self, parts: Sequence[Flowable], spare: float = 0) -> list[Flowable]:
        """Starts a page unless they fit on this one with `spare` below them."""
        height = sum(part.wrap(self._width, A4[1])[1] + part.getSpaceBefore() for part in parts)
        return [CondPageBreak(min(height + spare, A4[0] - _MARGIN - _FOOT - 1)), *parts]

    def _figures(self, figures: Sequence[tuple[str, str]]) -> list[Flowable]:
        across = min(max(len(figures), 3), _FIGURES_A_ROW)
        room, rows = self._width / across, list[Flowable]()
        for start in range(0, len(figures), across):
            cards = []
            for label, value in figures[start : start + across]:
                value = _cut(value, 100)
                size = (room - 25) / max(self._lettering.bold.width(self._lettering.clean(value), 1), 1)
                number = self._paragraph(value, max(min(size, 15), 8), before=2, is_bold=True)
                cards.append([self.small(_cut(label, 100)), number])
            style: list[Any] = [
                ("BACKGROUND", (0, 0), (-1, -1), look.WASH),
                ("INNERGRID", (0, 0), (-1, -1), 6, "white"),
                ("VALIGN", (0, 0), (-1, -1), "TOP"),
                ("FONTNAME", (0, 0), (-1, -1), self._lettering.regular.name),
                *((f"{side}PADDING", (0, 0), (-1, -1), 12) for side in ("LEFT", "RIGHT")),
                *((f"{side}PADDING", (0, 0), (-1, -1), 8) for side in ("TOP", "BOTTOM")),
            ]
            rows.append(platypus.Table([cards], room, style=style, hAlign="LEFT", spaceBefore=6 if rows else 10))
        return rows

    def _chart(self, chart: Chart, table: Table) -> list[Flowable]:
        parts: list[Flowable] = [Spacer(0, 12)]
        if chart.title != table.title:
            parts += [self._paragraph(_cut(chart.title, _LONGEST_HEADING), 10, is_bold=True), Spacer(0, 4)]
        parts.append(draw(chart, self._width, self._lettering))
        if len(chart.series) > 1 or chart.series[0].name not in (chart.y_label, chart.title):
            face = self._lettering.regular
            names = (face.fitted(self._lettering.clean(series.name), 8.5, 200) for series in chart.series)
            keys = (
                f'<font color="{colour.hexval()}">■</font>&nbsp;{face.markup(name.replace(" ", chr(0xA0)))}'
                for colour, name in zip(look.SERIES, names, strict=False)
            )
            style = ParagraphStyle("legend", self._style(8.5, look.INK, 4), alignment=1)
            parts.append(Paragraph("&nbsp;&nbsp;&nbsp; ".join(keys), style))
        if chart.notes:
            parts.append(self.small(" ".join(chart.notes), before=5))
        return parts

    def _paragraph(
        self, text: str, size: float, colour: Color = look.INK, *, before: float = 0, is_bold: bool = False
    ) -> Paragraph:
        face = self._lettering.bold if is_bold else self._lettering.regular
        return Paragraph(face.markup(self._lettering.clean(text)), self._style(size, colour, before))

    def _style(self, size: float, colour: Color, before: float) -> ParagraphStyle:
        font = self._lettering.regular.name
        return ParagraphStyle(
            "text", fontName=font, fontSize=size, leading=size * 1.35, textColor=colour, spaceBefore=before
        )


class _NumberedCanvas(Canvas):
    """Each page refers to a footer that is written last, when the number of pages is known."""

    def __init__(self, lettering: Lettering, title: str, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self._face, self._footer, self._page_width = lettering.regular, title, options["pagesize"][0]

    def showPage(self) -> None:
        self.doForm(f"footer{self.getPageNumber()}")
        super().showPage()

    def save(self) -> None:
        pages = self.getPageNumber() - 1
        for number in range(1, pages + 1):
            self.beginForm(f"footer{number}")
            self.setFillColor(look.MUTED)
            text = self.beginText(_MARGIN, 30)
            for font, run in self._face.runs(self._footer):
                text.setFont(font, 8)
                text.textOut(run)
            self.drawText(text)
            self.setFont(self._face.name, 8)
            self.drawRightString(self._page_width - _MARGIN, 30, f"Page {number:,} of {pages:,}")
            self.endForm()
        with _embedding:
            super().save()


def _cut(text: str, longest: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= longest else f"{line[:longest]}…"
