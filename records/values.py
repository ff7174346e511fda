"""Turns what someone sent into a field's value, or says why it is not one.

A value is a str, int, float, Decimal, bool, date, aware datetime, plain JSON, or a list of these.
`now` is the caller's clock: it gives the time zone, and the day that "today" means.
"""

import math
import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from decimal import Context, Decimal
from typing import Any, TypeGuard

from models import jsontext
from records.errors import InvalidError, listed, quoted
from records.names import fold
from records.periods import period
from records.schema import Field

# Wider than any number that `number` lets through, so arithmetic in it never rounds.
EXACT = Context(prec=1000)
LARGEST_INTEGER = 2**63 - 1
# An index entry in PostgreSQL holds about 2,700 bytes.
LONGEST_KEY_BYTES = 2000

_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,3})?")
_SCALARS = (str, int, float, Decimal)
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_DEEPEST_JSON = 50
# Room at each end of the calendar lets an instant be read in every time zone.
_EARLIEST, _LATEST = datetime(1, 1, 3, tzinfo=UTC), datetime.combine(date(9999, 12, 29), time.max, UTC)


def coerce(field: Field, given: object, now: datetime) -> Any:
    """Empty text and null both mean no value. Nothing is ever rounded or cut short."""
    if given is None or given == "":
        return None
    if not field.is_list:
        return coerce_one(field, given, now)
    if not isinstance(given, list | tuple):
        raise _wrong(field, "a list", given)
    return [coerce_one(field, each, now) for each in given] or None


def coerce_one(field: Field, given: object, now: datetime) -> Any:
    value = _READERS[field.type](field, given, now)
    if not field.values or value in field.values:
        return value
    for allowed in field.values:
        if isinstance(allowed, str) and fold(allowed) == fold(value):
            return allowed
    raise InvalidError(f"{field.name} has no value {quoted(given)}. Its values are: {listed(map(str, field.values))}.")


def number(field: Field, given: object) -> Decimal:
    """Any finite number, exactly as written, whether or not the field could hold it."""
    text = str(given).strip() if isinstance(given, _SCALARS) else ""
    if len(text) > 100 or not _NUMBER.fullmatch(text):
        raise _wrong(field, "a number", given)
    value = Decimal(text)
    if abs(value.adjusted()) > 324:
        raise _wrong(field, "a number of ordinary size", given)
    return value


def text(field: Field, given: object) -> str:
    if isinstance(given, bool) or not isinstance(given, _SCALARS):
        raise _wrong(field, "text", given)
    value = str(given)
    if "\0" in value or not (value.isascii() or value.encode(errors="ignore").decode() == value):
        raise InvalidError(f"{field.name} cannot hold a NUL character or broken Unicode.")
    return value


def instant(field: Field, given: object, now: datetime) -> datetime:
    """A time with no zone is read in the caller's, and so is a bare day, as its midnight."""
    value = given
    if isinstance(given, str):
        if given.strip().lower() == "now":
            return now
        days = period(given, now.date())
        try:
            value = days.first if days and days.first == days.last else datetime.fromisoformat(given.strip())
        except ValueError:
            value = None
    if isinstance(value, date) and not isinstance(value, datetime):
        value = datetime.combine(value, time.min)
    if not isinstance(value, datetime):
        example = "2026-03-15" if field.type == "date" else "2026-03-15 or 2026-03-15T09:30:00Z"
        raise _wrong(field, f"a date such as {example}", given)
    return value if value.tzinfo else value.replace(tzinfo=now.tzinfo)


def local_time(moment: datetime, zone: tzinfo | None) -> datetime:
    """In UTC where the zone's offset then had seconds, as before standard time: ISO 8601 cannot write those."""
    local = moment.astimezone(UTC).astimezone(zone)
    return moment.astimezone(UTC) if (local.utcoffset() or timedelta()).seconds % 60 else local


def _wrong(field: Field, expected: str, given: object) -> InvalidError:
    return InvalidError(f"{field.name} takes {expected}, not {quoted(given)}.")


def _string(field: Field, given: object, now: datetime) -> str:
    value = text(field, given)
    if field.unique and len(fold(value).encode()) > LONGEST_KEY_BYTES:
        raise _wrong(field, f"at most {LONGEST_KEY_BYTES:,} bytes of text, since it is unique", given)
    return value


def _scaled(field: Field, given: object) -> int:
    units = (Decimal(given) if type(given) is int else number(field, given)).scaleb(field.scale, EXACT)
    if units != units.to_integral_value():
        expected = f"at most {field.scale} decimal places" if field.scale else "a whole number"
        raise _wrong(field, expected, given)
    if abs(int(units)) > LARGEST_INTEGER:
        raise _wrong(field, f"a number no larger than {Decimal(LARGEST_INTEGER).scaleb(-field.scale):,f}", given)
    return int(units)


def _float(field: Field, given: object, now: datetime) -> float:
    value = float(number(field, given))
    if not math.isfinite(value):
        raise _wrong(field, "a number of ordinary size", given)
    # SQLite keeps no negative zero, and PostgreSQL does.
    return value or 0.0


def _boolean(field: Field, given: object, now: datetime) -> bool:
    truth = _TRUTHS.get(str(given).strip().lower()) if isinstance(given, _SCALARS) else None
    if truth is None:
        raise _wrong(field, "true or false", given)
    return truth


def _date(field: Field, given: object, now: datetime) -> date:
    value = instant(field, given, now)
    if value.time() != time.min and value is not now:
        raise _wrong(field, "a date with no time of day", given)
    return value.date()


def _datetime(field: Field, given: object, now: datetime) -> datetime:
    value = instant(field, given, now)
    if not _EARLIEST <= value <= _LATEST:
        raise _wrong(field, "a time from 0001-01-03 to 9999-12-29 in UTC", given)
    return local_time(value, now.tzinfo)


def _json(field: Field, given: object, now: datetime) -> Any:
    level = [given]
    for _ in range(_DEEPEST_JSON):
        containers = (each.values() if isinstance(each, dict) else each for each in level if _nests(each))
        level = [inner for container in containers for inner in container]
        if not level:
            return jsontext.plain(given)
    raise InvalidError(f"{field.name} takes JSON at most {_DEEPEST_JSON} levels deep.")


def _nests(value: object) -> TypeGuard[dict[str, Any] | list[Any]]:
    return isinstance(value, dict | list)


_READERS: dict[str, Callable[[Field, object, datetime], Any]] = {
    "string": _string,
    "text": _string,
    "integer": lambda field, given, now: _scaled(field, given),
    "decimal": lambda field, given, now: Decimal(_scaled(field, given)).scaleb(-field.scale, EXACT),
    "float": _float,
    "boolean": _boolean,
    "date": _date,
    "datetime": _datetime,
    "json": _json,
}
