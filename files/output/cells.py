"""A field's values as typed Excel cells. What Excel cannot hold as a number or a date becomes text, with a remark."""

import re
from collections.abc import Callable
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment

from files.output.columns import Remarks
from models import jsontext
from records.schema import Field
from records.wording import show

# XML cannot hold these, or in the case of a carriage return does not keep it.
UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")

_ESCAPED = re.compile(rf"{UNWRITABLE.pattern}|_(?=x[0-9A-Fa-f]{{4}})")
_LONGEST_TEXT = 32_767
_MOST_DIGITS = 15
_DAY_ZERO = date(1899, 12, 30).toordinal()
# Excel believes in 29 February 1900, so spreadsheets disagree about the days before it.
_FIRST_DAY = date(1900, 3, 1).toordinal()

_CUT = "The text of {cells} was cut to the 32,767 characters that Excel can hold. A CSV export has all of it."
_LONG = "Excel keeps only 15 digits of a number, so text was used for {cells}. Its SUM leaves text out."
_EARLY = "Excel has no reliable dates before March 1900, so text was used for {cells}."


class Cells:
    """One column's. A cell that it gives is good until the next is asked for: making one is slower than writing it."""

    def __init__(self, sheet: Any, field: Field, header: str, now: datetime, remarks: Remarks) -> None:
        self._field, self._header, self._now, self._remarks = field, header, now, remarks
        self._text: Any = WriteOnlyCell(sheet, "")
        # So that it stays text when someone edits it, too.
        self._text.number_format = "@"
        self._number: Any = WriteOnlyCell(sheet, False if field.type == "boolean" else 0)
        self._number.number_format = _number_format(field)
        # Both need a style: openpyxl takes a cell without one for its own, and puts the next column's value in it.
        self._number.alignment = alignment(field)

    def maker(self) -> Callable[[Any], Any]:
        """Turns any value but None into what `sheet.append` takes."""
        field = self._field
        if field.is_json:
            return lambda value: self.text(jsontext.dumps(value))
        if field.form == "weekday":
            return lambda value: show(field, value, self._now)
        if field.form == "month":
            return lambda value: self._day(date.fromisoformat(f"{value}-01"))
        makers: dict[str, Callable[[Any], Any]] = {
            "integer": self._exact,
            "decimal": self._exact,
            "float": lambda value: self._digits(str(value)),
            "boolean": lambda value: self._digits("1" if value else "0"),
            "date": self._day,
            "datetime": self._moment,
        }
        return makers.get(field.type, self._words)

    def text(self, value: str) -> Any:
        if len(value) > _LONGEST_TEXT // 2 and len(units := value.encode("utf-16-le", "replace")) > 2 * _LONGEST_TEXT:
            self._remarks.add(_CUT, self._header)
            value = units[: 2 * _LONGEST_TEXT - 2].decode("utf-16-le", "ignore") + "…"
        # Setting `value` would make a formula of "=1", an error of "#N/A", and count escapes towards the length.
        self._text._value = _ESCAPED.sub(_escape, value)
        return self._text

    def _words(self, value: str) -> Any:
        """Ordinary words need no cell of ours, and are quicker without one."""
        is_ordinary = value[:1].isalpha() and len(value) <= _LONGEST_TEXT // 2 and not _ESCAPED.search(value)
        return value if is_ordinary else self.text(value)

    def _digits(self, digits: str) -> Any:
        # Given a number, openpyxl would pass it through a float and write 16 digits of that.
        self._number._value = digits
        return self._number

    def _exact(self, value: int | Decimal) -> Any:
        digits = f"{value:f}" if isinstance(value, Decimal) else str(value)
        if len(digits) > _MOST_DIGITS:
            whole, _, fraction = digits.partition(".")
            if len((whole + fraction.rstrip("0")).lstrip("-0")) > _MOST_DIGITS:
                self._remarks.add(_LONG, self._header)
                return self.text(digits)
        return self._digits(digits)

    def _day(self, value: date, fraction: float = 0) -> Any:
        day = value.toordinal()
        if day < _FIRST_DAY:
            self._remarks.add(_EARLY, self._header)
            return self.text(str(value))
        return self._digits(str(day - _DAY_ZERO + fraction))

    def _moment(self, value: datetime) -> Any:
        local = value.astimezone(self._now.tzinfo)
        seconds = local.hour * 3600 + local.minute * 60 + local.second + local.microsecond / 1e6
        return self._day(value if local.toordinal() < _FIRST_DAY else local, seconds / 86_400)


def alignment(field: Field) -> Alignment:
    """Of a column and its header."""
    if field.type == "boolean" and not field.is_list:
        return Alignment("center")
    is_right = field.is_time or field.form == "month" or (field.is_number and field.form != "weekday")
    return Alignment("right" if is_right else "left")


def _escape(match: re.Match[str]) -> str:
    return f"_x{ord(match[0]):04X}_"


def _number_format(field: Field) -> str:
    if field.form == "month":
        return "mmm yyyy"
    if field.form == "percent":
        return '#,##0.0"%"'
    if field.is_time:
        return "d mmm yyyy hh:mm:ss" if field.type == "datetime" else "d mmm yyyy"
    if field.type == "boolean":
        # LibreOffice holds them as 1 and 0.
        return '"TRUE";"TRUE";"FALSE"'
    whole = "#,##0" if field.is_quantity else "0"
    if field.type == "float":
        # Its places are those worth showing, but 0.004 must not read as 0.00.
        places = f"{whole}.{'0' * field.scale}"
        small = f"0.{'0' * field.scale}####"
        return f"[>=0.1]{places};[<=-0.1]-{places};{small}" if field.scale else "General"
    return f"{whole}.{'0' * field.shown_places}" if field.type == "decimal" and field.scale else whole
