"""The audit log as a CSV file or a workbook, with a row for each changed field."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from datetime import datetime
from decimal import Decimal
from itertools import chain, islice
from typing import IO, Any, BinaryIO, Literal, cast

from files.output.columns import MAX_EXPORT_ROWS
from files.output.table import Table
from models import jsontext
from records.history import Criteria, Entry, History, Side
from records.names import snake_case
from records.schema import Field

LogFormat = Literal["csv", "xlsx"]

_TEXTS = (
    *("Person", "Email", "Through", "Change", "Entity", "Record", "Record was", "Field", "Before", "After"),
    *("Request", "Record UUID", "Change ID", "Undo of", "Undone by"),
)
_COLUMNS = (Field("time", "datetime", "Time"), *(Field(snake_case(label), "string", label) for label in _TEXTS))
_BATCH = 5000


def write_log(history: History, criteria: Criteria, suffix: LogFormat, file: IO[bytes]) -> None:
    """Each writer is imported only when it is needed."""
    with history.everything(criteria, MAX_EXPORT_ROWS) as (total, entries):
        filters = ", ".join(f"{name} {value}" for name, value in asdict(criteria).items() if value)
        reading = f"Changes with {filters}" if filters else "All changes"
        table = Table("Audit log", reading, _COLUMNS, total, _batches(chain.from_iterable(entries)), history.now)
        if suffix == "xlsx":
            from files.output.workbook import write_workbook

            write_workbook([table], cast(BinaryIO, file))
        else:
            from files.output.delimited import write_csv

            write_csv(table, cast(BinaryIO, file))


def _batches(entries: Iterable[Entry]) -> Iterator[list[tuple[Any, ...]]]:
    rows = chain.from_iterable(map(_rows, entries))
    while batch := list(islice(rows, _BATCH)):
        yield batch


def _rows(entry: Entry) -> Iterator[tuple[Any, ...]]:
    """As many as `History.everything` counts lines."""
    at, entity = entry.at.replace(microsecond=0), entry.entity and entry.entity.label
    head = (at, entry.author, entry.email or None, entry.through, entry.summary, entity)
    request, ids = entry.request or None, (entry.id, entry.undoes, entry.undone_by)
    if not entry.listed or entry.counts.total > entry.listed:
        yield (*head, None, None, None, None, None, request, None, *ids)
    for touched in entry.records:
        fields: list[tuple[str | None, ...]]
        fields = [(shift.label, _exact(shift.before), _exact(shift.after)) for shift in touched.shifts]
        for field in fields or [(None,) * 3]:
            yield (*head, touched.record.title, touched.fate, *field, request, touched.record.uuid, *ids)


def _exact(side: Side) -> str | None:
    """One column holds values of every type, so each is text, with all its digits."""
    value = side.referred.title if side.referred else side.value
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, datetime):
        return value.isoformat(" ")
    return f"{value:f}" if isinstance(value, Decimal) else jsontext.dumps(value)
