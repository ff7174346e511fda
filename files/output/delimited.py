"""A table as CSV that Excel opens ungarbled and that Steward's importer reads back."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, tzinfo
from decimal import Decimal
from typing import Any, BinaryIO

from files.output.columns import Remarks, check_size, headers
from files.output.table import Table
from models import jsontext
from records.schema import Field
from records.values import local_time
from records.wording import show

_RISKS = re.compile(
    r"(?P<formula>(?!-[0-9]+(?:\.[0-9]+)?\Z)(?:\s*[-=+@＝＋－＠]|[\t\r]))|(?P<code>(?:0[0-9]+|[0-9]{16,})\Z)"
)
_FORMULA = (
    "An apostrophe was put before the text of {cells}, which a spreadsheet would otherwise run as a formula. "
    "It stays there if the file is imported. An Excel export keeps such text as it is."
)
_DIGITS = (
    "The file has every digit of {cells}, but Excel drops leading zeros and digits past the 15th when it opens a CSV. "
    "An Excel export keeps them."
)


def write_csv(table: Table, file: BinaryIO) -> list[str]:
    """Leaves `file` open, and gives notes for the user."""
    check_size(table)
    remarks, names = Remarks(), headers(table)
    spellers = [_speller(field, name, table.now, remarks) for field, name in zip(table.columns, names, strict=True)]
    # Without the mark, Excel reads the file in the computer's old code page.
    file.write(codecs.BOM_UTF8)
    _write(file, [[_inert(name, "the header", remarks) for name in names]])
    for batch in filter(None, table.batches):
        columns = (
            [None if value is None else spell(value) for value in values]
            for spell, values in zip(spellers, zip(*batch, strict=True), strict=True)
        )
        _write(file, zip(*columns, strict=True))
    return remarks.notes()


def _write(file: BinaryIO, rows: Iterable[Sequence[str | None]]) -> None:
    lines = io.StringIO()
    csv.writer(lines).writerows(rows)
    file.write(lines.getvalue().encode(errors="replace"))


def _speller(field: Field, header: str, now: datetime, remarks: Remarks) -> Callable[[Any], str]:
    def exact(value: int | Decimal) -> str:
        text = f"{value:f}" if isinstance(value, Decimal) else str(value)
        if len(text) > 15 and len(text.replace(".", "").strip("-0")) > 15:
            remarks.add(_DIGITS, header)
        return text

    if field.is_json:
        return jsontext.dumps
    if field.form == "weekday":
        return lambda value: show(field, value, now)
    match field.type:
        case "integer" | "decimal":
            return exact
        case "float" | "date":
            return str
        case "boolean":
            return lambda value: "true" if value else "false"
        case "datetime":
            return lambda value: _moment(value, now.tzinfo)
    return lambda value: _inert(value, header, remarks)


def _inert(text: str, column: str, remarks: Remarks) -> str:
    risk = _RISKS.match(text)
    if risk is None:
        return text
    remarks.add(_FORMULA if risk["formula"] else _DIGITS, column)
    return f"'{text}" if risk["formula"] else text


def _moment(moment: datetime, zone: tzinfo | None) -> str:
    """Excel reads no offset, so one is written only where the clock alone would mean another instant."""
    local = moment if moment.tzinfo is zone else local_time(moment, zone)
    if local.fold or local.tzinfo is not zone:
        return local.isoformat(" ")
    return f"{local.date()} {local.time()}"
