"""The ways that people write numbers and dates. `plain` respells a value as records take it, or gives None."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Literal

DecimalMark = Literal[".", ","]
DateOrder = Literal["dmy", "mdy"]

CURRENCY = re.compile(r"[A-Z]{0,2}\$|[€£¥₹₽₩₺₪₴฿]|USD|EUR|GBP|CHF|JPY|CAD|AUD|SEK|NOK|DKK|PLN|CZK|INR|zł|Kč|kr")
ISO_MOMENT = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d(?::?\d\d)?)?)?", re.ASCII)

_SPACES = " \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
_BRACKETED = re.compile(rf"({CURRENCY.pattern})?[{_SPACES}]*\((.+)\)")
_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:cut]: number for number, name in enumerate(_MONTHS.split(), 1) for cut in (3, 4, None)}
# Not 26-03-15, which may begin with its year, nor 1.2.10, which is a version.
_SHORT_YEAR = re.compile(r"\d\d?/\d\d?/|\d\d\.\d\d\.|.{0,15}[a-z]{3}\W{1,2}\d", re.ASCII | re.IGNORECASE)
# By a year's first digit. From 40 to 69 it is as likely to be a birth as a due date, and is not read.
_CENTURIES = dict.fromkeys("0123", "20") | dict.fromkeys("789", "19")
_SERIAL = re.compile(r"\d{3,6}(?:[.,]\d{1,20})?", re.ASCII)
_MOMENT = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?P<first>\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?(?:[-/ ]|\. ?)"
    r"(?P<second>\d\d?|[a-z]{3,9})(?:st|nd|rd|th)?(?:[-/ ]|[.,] ?)(?P<third>\d{1,4})"
    r"(?:(?:T|,? )(?P<hour>\d\d?):(?P<minute>\d\d)(?P<seconds>:\d\d(?:\.\d+)?)? ?(?P<half>[ap]m)?"
    r" ?(?P<zone>Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?)?",
    re.ASCII | re.IGNORECASE,
)


@dataclass(frozen=True)
class Numbers:
    """With a sign on either side or brackets, a currency on either side, and groups of thousands."""

    mark: DecimalMark

    def __str__(self) -> str:
        return f"a number with a decimal {'point' if self.mark == '.' else 'comma'}"

    def plain(self, text: str) -> str | None:
        if text.endswith(")") and (bracketed := _BRACKETED.fullmatch(text)):
            text = f"-{''.join(bracketed.groups(''))}"
        elif text.endswith("-") and CURRENCY.fullmatch(text[:-1].rstrip(_SPACES)):
            # Nothing, in Excel's Accounting format.
            return "0"
        elif text.endswith("-") and self.mark in text:
            text = f"-{text[:-1]}"
        match = self._pattern.fullmatch(text.replace("\N{MINUS SIGN}", "-"))
        if match is None or not (match["whole"] or match["fraction"]) or (match["sign"] and match["late_sign"]):
            return None
        whole = match["whole"].replace(match["group"], "") if match["group"] else match["whole"]
        fraction = f".{match['fraction']}" if match["fraction"] else ""
        return f"{match['sign']}{match['late_sign']}{whole}{fraction}{match['exponent'] or ''}"

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        group = f"[{',' if self.mark == '.' else '.'}'’{_SPACES}]"
        currency, space = f"(?:{CURRENCY.pattern})", f"[{_SPACES}]*"
        return re.compile(
            rf"(?P<sign>[+-]?)(?:{currency}{space})?(?P<late_sign>-?)"
            rf"(?P<whole>[1-9]\d{{0,2}}(?P<group>{group})(?:\d{{2,3}}(?P=group))*\d{{3}}|\d{{0,60}})"
            rf"(?:[{self.mark}](?P<fraction>\d{{1,30}}))?(?P<exponent>[eE][+-]?\d{{1,3}})?(?:{space}{currency})?",
            re.ASCII,
        )


@dataclass(frozen=True)
class Moments:
    """A day, and perhaps a time. `order` matters only where no part says what it is."""

    order: DateOrder

    def __str__(self) -> str:
        return "a date such as 2026-03-15"

    def plain(self, text: str) -> str | None:
        spelled = text if ISO_MOMENT.fullmatch(text) else self._respelled(" ".join(text.split()))
        try:
            return spelled if spelled and datetime.fromisoformat(spelled) else None
        except ValueError:
            return None

    def _respelled(self, text: str) -> str | None:
        match = _MOMENT.fullmatch(text)
        if match is None:
            return None
        first, second, third = match.group("first", "second", "third")
        if first.isdigit() and len(first) == 4:
            year, month, day = first, second, third
        elif first.isalpha() or (self.order == "mdy" and second.isdigit()):
            month, day, year = first, second, third
        else:
            day, month, year = first, second, third
        if len(year) == 2 and _SHORT_YEAR.match(text):
            year = _CENTURIES.get(year[0], "") + year
        if len(year) != 4:
            return None
        date = f"{year}-{_MONTH_NUMBERS.get(month.lower(), month):0>2}-{day:0>2}"
        if match["hour"] is None:
            return date
        hour, zone = int(match["hour"]), match["zone"] or ""
        if match["half"]:
            if hour > 12:
                return None
            hour = hour % 12 + 12 * (match["half"].lower() == "pm")
        return f"{date}T{hour:02}:{match['minute']}{match['seconds'] or ':00'}{'Z' if zone.isalpha() else zone}"


@dataclass(frozen=True)
class Serials:
    """A spreadsheet's count of days. Only a person can tell it from a number, so it is never inferred."""

    def __str__(self) -> str:
        return "a spreadsheet's count of days"

    def plain(self, text: str) -> str | None:
        if not _SERIAL.fullmatch(text):
            return None
        seconds = round(Decimal(text.replace(",", ".")) * 86_400)
        return (datetime.fromisoformat("1899-12-30") + timedelta(seconds=seconds)).isoformat()


Notation = Numbers | Moments
NUMBERS = (Numbers("."), Numbers(","))
MOMENTS = (Moments("dmy"), Moments("mdy"))
