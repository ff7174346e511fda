"""Makes a CSV file, a workbook, a report or a chart from queries, each run again in full."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import IO, TYPE_CHECKING, BinaryIO, Literal, cast

from files.answers import MAX_EXPORT_ROWS, answer_table
from files.output.charts import MAX_CHART_ROWS, Chart, chart_of
from files.output.roles import Kind
from files.output.table import Table
from records.analysis.formulas import Call, Name, written
from records.errors import InvalidError, LimitError
from records.names import in_sentence
from records.query import Named, Query
from records.view import View
from records.wording import is_amount, show

if TYPE_CHECKING:
    from files.output.report import Section

Format = Literal["csv", "xlsx", "pdf"]

MIME_TYPES: dict[Format, str] = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "pdf": "application/pdf",
}
MAX_PARTS = 20

_MOST_FIGURES = 4
_LONGEST_FILENAME = 80


@dataclass(frozen=True)
class Drawing:
    """Whatever is not given is chosen to suit the data."""

    kind: Kind | None = None
    x: str | None = None
    y: Sequence[str] = ()
    series: str | None = None


@dataclass(frozen=True)
class Part:
    """A sheet of a workbook, or a section of a report. With no `drawing`, a report charts only grouped figures."""

    query: Query
    title: str | None = None
    drawing: Drawing | Literal[False] | None = None


@dataclass(frozen=True)
class Order:
    format: Format
    parts: Sequence[Part]
    # Names the file, and heads a report.
    title: str | None = None
    summary: str = ""


@dataclass(frozen=True)
class Made:
    filename: str
    mime_type: str
    rows: int
    columns: Sequence[str]
    notes: Sequence[str]


@dataclass(frozen=True)
class Exporter:
    """`on_batch` is called as rows are read, and may raise to stop."""

    view: View
    font: Path | None = None
    on_batch: Callable[[], None] = lambda: None

    def chart(self, part: Part) -> tuple[Chart, int]:
        """With the number of rows that it covers."""
        with answer_table(
            self.view, part.query, most=MAX_EXPORT_ROWS, with_keys=False, on_batch=self.on_batch
        ) as table:
            return _drawn(table, part.drawing or Drawing(), part.title), table.total

    def write(self, order: Order, file: IO[bytes]) -> Made:
        """Each writer is imported only when it is needed."""
        if not 0 < len(order.parts) <= (1 if order.format == "csv" else MAX_PARTS):
            raise LimitError(f"A CSV file holds one result, and a workbook or a report from 1 to {MAX_PARTS}.")
        seen: list[Table] = []
        out = cast(BinaryIO, file)
        if order.format == "pdf":
            notes = self._report(order, out, seen)
        elif order.format == "xlsx":
            from files.output.workbook import write_workbook

            notes = write_workbook(self._tables(order.parts, seen, MAX_EXPORT_ROWS), out)
        else:
            from files.output.delimited import write_csv

            notes = [
                note for table in self._tables(order.parts, seen, MAX_EXPORT_ROWS) for note in write_csv(table, out)
            ]
        name = _filename(order.title or f"{seen[0].title} {self.view.now:%Y-%m-%d}", order.format)
        columns = [each.label for each in seen[0].columns]
        return Made(name, MIME_TYPES[order.format], sum(each.total for each in seen), columns, notes)

    def _tables(
        self, parts: Sequence[Part], seen: list[Table], most: int, *, with_keys: bool = True
    ) -> Iterator[Table]:
        """One at a time, and together no more than `most` rows."""
        for part in parts:
            left = most - sum(each.total for each in seen)
            with answer_table(
                self.view, part.query, part.title, left, with_keys=with_keys, on_batch=self.on_batch
            ) as table:
                seen.append(table)
                yield table

    def _report(self, order: Order, file: BinaryIO, seen: list[Table]) -> list[str]:
        from files.output.report import MAX_REPORT_ROWS, Report, write_report

        try:
            whole = self._tables(order.parts, seen, MAX_REPORT_ROWS, with_keys=False)
            tables = [replace(table, batches=list(table.batches)) for table in whole]
        except LimitError as error:
            raise LimitError(f"{error} A report is for reading: group the rows, or export them to Excel.") from error
        sections = [self._section(part, table) for part, table in zip(order.parts, tables, strict=True)]
        summary = order.summary or " ".join(filter(None, map(_summary, sections)))
        report = Report(order.title or tables[0].title, summary, self.view.principal.full_name, self.view.now, sections)
        return write_report(report, file, self.font)

    def _section(self, part: Part, table: Table) -> "Section":
        from files.output.report import Section

        chart = _drawn(table, part.drawing, None) if part.drawing else None
        if part.drawing is None and table.keys and 1 < table.total <= MAX_CHART_ROWS:
            try:
                chart = _drawn(table, Drawing(), None)
            except InvalidError:
                chart = None
        return Section(table, chart, self._figures(part.query.whole(), table))

    def _figures(self, query: Query, table: Table) -> list[tuple[str, str]]:
        """The same metrics over all the rows together, or else the sums of those columns whose sum means something."""
        outline = self.view.outline(query)
        figures = [outline.entity.fields[name] for name in outline.figures]
        labels = {each.name: each.label for each in figures if not each.form}
        if query.is_summary and table.total < 2:
            return []
        if query.is_grouped and not (query.having or query.top):
            metrics = tuple(each for each in query.metrics if each.name in labels)
            overall = replace(query, group_by=(), select=(), sort=(), include_empty=False, metrics=metrics)
        else:
            adding = (
                each for each in figures if each.adds_up and not each.form and (query.is_summary or is_amount(each))
            )
            sums = {each.name: each for each in adding}
            ending = f", these {table.total:,} together" if query.is_summary else ", in all"
            labels = {f"sum {name}": f"{each.label}{ending}" for name, each in sums.items()}
            counting = () if query.is_summary else (Named("count", "count()"),)
            metrics = (*counting, *(Named(f"sum {name}", written(Call("sum", (Name(name),)))) for name in sums))
            overall = Query(query.entity, source=query, metrics=metrics)
        try:
            fields, found = self.view.outline(overall).entity.fields, self.view.run(overall).items if metrics else []
        except InvalidError:
            # Such a metric as the change from month to month means nothing without its groups.
            return []
        shown = (
            (labels.get(name, fields[name].label), show(fields[name], value, table.now))
            for each in found
            for name, value in each.items()
        )
        return [(label, value) for label, value in shown if value][:_MOST_FIGURES]


def _drawn(table: Table, drawing: Drawing, title: str | None) -> Chart:
    return chart_of(table, drawing.kind, drawing.x, drawing.y, drawing.series, title)


def _summary(section: "Section") -> str:
    """Facts only, for a report that no one wrote a summary for."""
    table = section.table
    size = f"{table.title}: {table.total:,} row{'s' * (table.total != 1)}."
    figure = next((each for each in table.columns if each.is_number and each.name not in table.keys), None)
    if figure and table.total == 1 and not table.keys and all(each.is_number for each in table.columns):
        [row] = chain.from_iterable(table.batches)
        values = zip(table.columns, row, strict=True)
        return " ".join(f"{each.label} is {show(each, value, table.now) or 'empty'}." for each, value in values)
    if not (table.keys and figure and table.total > 1):
        return size
    at, keys = (
        table.columns.index(figure),
        [place for place, each in enumerate(table.columns) if each.name in table.keys],
    )
    rows = [row for row in chain.from_iterable(table.batches) if row[at] is not None]
    if not rows:
        return size

    def named(row: Sequence[object]) -> str:
        group = ", ".join(show(table.columns[place], row[place], table.now) or "(empty)" for place in keys)
        return f"{group} ({show(figure, row[at], table.now)})"

    highest, lowest = (named(pick(rows, key=lambda row: row[at])) for pick in (max, min))
    return (
        f"Of the {table.total:,} listed, {in_sentence(figure.label)} is highest for {highest} and lowest for {lowest}."
    )


def _filename(title: str, suffix: Format) -> str:
    """One that every system takes."""
    words = re.sub(r"[^\w\s(),&+'-]", " ", re.sub(r"\.(csv|xlsx?|pdf)$", "", title, flags=re.IGNORECASE)).split()
    return f"{' '.join(words)[:_LONGEST_FILENAME].strip(' -') or 'Export'}.{suffix}"
