"""An import's report and its preview, as lines for the terminal."""

from collections.abc import Iterator

from files.importing import Imported, Report
from files.preview import ColumnPreview, Preview, SheetPreview
from records.errors import listed
from records.loading import Forecast, Overwritten

_MOST_EDITS = 20


def report_lines(report: Report) -> Iterator[str]:
    for each in report.entities:
        yield f"{each.entity} ({'created ' * each.created}from {listed(each.sources)}): {_tally(each)}"
        if each.fields:
            yield f"  Fields: {listed(f'{name} ({words})' for name, words in each.fields.items())}"
        yield from (f"  Reference: {holder} -> {key}" for holder, key in each.references.items())
        yield from _edits("overwritten", each.overwritten)
        yield from (f"  Note: {note}" for note in each.notes)
    yield from (f"Note: {note}" for note in report.notes)


def preview_lines(preview: Preview) -> Iterator[str]:
    for sheet in preview.sheets:
        if sheet.left_out:
            yield f"{sheet.name} would be left out: {sheet.left_out}."
        elif sheet.joins:
            yield f"{sheet.name} is counted with {sheet.joins}."
        else:
            yield from _sheet(sheet)
    yield "Nothing was saved."


def _sheet(sheet: SheetPreview) -> Iterator[str]:
    forecast = sheet.forecast
    tally = _tally(forecast) if forecast else f"{sheet.rows:,} rows"
    yield f"{sheet.entity or sheet.title} ({'new, ' * sheet.is_new}from {sheet.name}): {tally}"
    yield from (f"  {_column(column)}" for column in sheet.columns)
    if forecast and not sheet.is_new:
        for each in forecast.examples:
            shifts = (f"{shift.label} {shift.before or 'empty'} -> {shift.after or 'empty'}" for shift in each.shifts)
            yield f"  {each.fate.capitalize()}: {each.title}{f': {listed(shifts)}' if each.shifts else ''}"
        yield from _edits("that would be overwritten", forecast.overwritten)
        if forecast.repeated:
            yield f"  Note: {forecast.repeated:,} of these rows are there already, and would be there twice."
    yield from (f"  Note: {note}" for note in sheet.notes)
    if sheet.needs_mode:
        yield f"  Problem: it already has {sheet.stored:,} records. Use --append, --key FIELD or --replace."
    problems = (sheet.problem, *(column.problem for column in sheet.columns))
    yield from (f"  Problem: {problem.message}" for problem in problems if problem)


def _column(column: ColumnPreview) -> str:
    if column.field is None:
        return f"{column.header or column.name}: not loaded"
    details = [column.type or "", *["unique"] * column.is_unique, *[f"-> {column.link}"] * bool(column.link)]
    total = f"; total {column.total}" if column.total else ""
    return f"{column.field} ({listed(details)}): {' | '.join(each.stored for each in column.examples)}{total}"


def _tally(counted: Imported | Forecast) -> str:
    counts = {"changed": counted.changed, "removed": counted.removed, "unchanged": counted.unchanged}
    return listed([f"{counted.added:,} added", *(f"{count:,} {what}" for what, count in counts.items() if count)])


def _edits(fate: str, overwritten: Overwritten) -> Iterator[str]:
    if overwritten.count:
        yield f"  Edits {fate}: {overwritten.count:,}"
        yield from (f"    {edit}" for edit in overwritten.edits[:_MOST_EDITS])
