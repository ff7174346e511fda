"""Turns a column of text into what its table stores, a batch at a time.

`coerce` decides what a field accepts. The shortcuts here take only spellings that it is sure to accept, and give
what it would have given, since calling it for every cell would take most of an import's time.
"""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, timedelta
from typing import Any

from models import jsontext
from records.errors import InvalidError, quoted
from records.names import fold
from records.schema import Field
from records.storage import Storage
from records.values import LONGEST_KEY_BYTES, coerce

_DAY = r"[1-8][0-9]{3}-[0-9]{2}-[0-9]{2}"
_TIME = r"[T ][0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]{1,6})?)?(?:Z|[+-][0-9]{2}:[0-9]{2})?"
# Folding can turn one character into three, each of several bytes.
_SHORT_KEY = LONGEST_KEY_BYTES // 12

Shortcut = Callable[[Sequence[str]], list[Any]]


class CellError(InvalidError):
    def __init__(self, text: str, reason: str) -> None:
        super().__init__(reason)
        self.text = text


def cell_value(field: Field, text: str, now: datetime) -> Any:
    try:
        given = jsontext.loads(text) if field.is_json and text else text
    except (ValueError, RecursionError) as error:
        expected = 'a JSON list such as ["a", "b"]' if field.is_list else "JSON"
        raise InvalidError(f"{field.name} takes {expected}, not {quoted(text)}.") from error
    return coerce(field, given, now)


class Encoder:
    """Gives values that both database drivers take as they are: text, numbers and None."""

    def __init__(self, storage: Storage, name: str, now: datetime) -> None:
        self._storage = storage
        self._field = field = storage.entity.fields[name]
        self._now = now
        self._columns = [column.name for column in storage.columns_for(field)]
        self._shortcut = None if field.values or field.is_json else self._find_shortcut()

    def encode(self, texts: Sequence[str]) -> dict[str, Sequence[Any]]:
        """By column name; a column with nothing in it may be left out. Raises `CellError` for the first bad cell."""
        if self._field.is_text and not self._field.values and (encoded := self._text(texts)):
            return encoded
        # Reading a number takes no longer than looking it up.
        if self._field.is_number and all(texts) and (quick := self._quickly(texts)):
            return dict(zip(self._columns, quick, strict=True))
        distinct = dict.fromkeys(texts)
        distinct.pop("", None)
        spellings = list(distinct)
        columns = self._quickly(spellings) or list(zip(*map(self._carefully, spellings), strict=True))
        if len(spellings) == len(texts):
            return dict(zip(self._columns, columns, strict=True))
        return {
            name: list(map(dict(zip(spellings, values, strict=True)).get, texts))
            for name, values in zip(self._columns, columns, strict=False)
        }

    def _text(self, texts: Sequence[str]) -> dict[str, Sequence[Any]] | None:
        whole = "".join(texts)
        if "\0" in whole or (self._field.unique and max(map(len, texts)) > _SHORT_KEY):
            return None
        stored, folded = self._columns
        encoded: dict[str, Sequence[Any]] = {stored: texts if all(texts) else [text or None for text in texts]}
        if not whole.isascii():
            encoded[folded] = list(map({text: fold(text) for text in set(texts) if not text.isascii()}.get, texts))
        return encoded

    def _quickly(self, spellings: Sequence[str]) -> Sequence[Sequence[Any]] | None:
        if self._shortcut is None:
            return None
        pattern, convert = self._shortcut
        lines = "\n".join(spellings) + "\n"
        if lines.count("\n") != len(spellings) or not re.fullmatch(f"(?:{pattern}\n)++", lines):
            return None
        try:
            return [convert(spellings)]
        except ValueError:
            return None

    def _carefully(self, text: str) -> list[Any]:
        try:
            row = self._storage.row({self._field.name: cell_value(self._field, text, self._now)})
        except InvalidError as error:
            raise CellError(text, str(error)) from error
        return [self._primitive(row[name]) for name in self._columns]

    def _primitive(self, value: object) -> object:
        if isinstance(value, datetime):
            return value.astimezone(UTC).replace(tzinfo=None).isoformat(" ", "microseconds")
        return value.isoformat() if isinstance(value, date) else value

    def _find_shortcut(self) -> tuple[str, Shortcut] | None:
        scale = self._field.scale
        match self._field.type:
            case "integer":
                return r"-?[0-9]{1,18}", lambda texts: list(map(int, texts))
            case "decimal" if scale:
                return rf"-?[0-9]{{1,{18 - scale}}}(?:\.[0-9]{{1,{scale}}})?", self._units
            case "float":
                return r"-?[0-9]{1,30}(?:\.[0-9]{1,30})?", lambda texts: list(map(float, texts))
            case "date":
                pattern = rf"{_DAY}(?:[T ]00:00:00(?:\.0{{1,6}})?)?"
                return pattern, lambda texts: [text[:10] for text in texts if date.fromisoformat(text[:10])]
            case "datetime":
                return f"{_DAY}(?:{_TIME})?", self._instants
        return None

    def _units(self, texts: Sequence[str]) -> list[int]:
        scale = self._field.scale
        lines = "\n".join(texts) + "\n"
        if re.fullmatch(rf"(?:[^.\n]++\.[0-9]{{{scale}}}\n)++", lines):
            return list(map(int, lines.replace(".", "").split()))
        parts = (text.partition(".") for text in texts)
        return [int(whole + fraction.ljust(scale, "0")) for whole, _, fraction in parts]

    def _instants(self, texts: Sequence[str]) -> list[str]:
        moments = list(map(datetime.fromisoformat, texts))
        offset = (self._now.tzinfo or UTC).utcoffset
        # In UTC, and to the second, a time is spelled all but as it is stored.
        if offset(None) == timedelta(0) and set(map(len, texts)) == {len("2026-03-15 09:30:00")}:
            return [f"{text.replace('T', ' ')}.000000" for text in texts]
        in_utc = (
            each.astimezone(UTC).replace(tzinfo=None) if each.tzinfo else each - offset(each)  # type: ignore[operator]
            for each in moments
        )
        return [each.isoformat(" ", "microseconds") for each in in_utc]
