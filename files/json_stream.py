"""Walks JSON a value at a time, so that a file of any size takes little memory."""

import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from records.errors import InvalidError, LimitError, quoted

LONGEST_VALUE = 5_000_000
DEEPEST_VALUE = 50

_CHUNK = 2**18
_MOST_KEYS = 100_000
_NOT_SPACE = re.compile(r"[^ \t\r\n\ufeff]")
_LIST_OF_OBJECTS = re.compile(r"\[\s*[{\]]")
_ODD_ESCAPE = re.compile(r"\\u(?:0000|[dD][89a-fA-F])")
_NO_CHARACTER = re.compile("[\0\ud800-\udfff]")


class Number(str):
    """A number as it was written."""

    __slots__ = ()


class _UnreadableError(Exception):
    """Well-formed, and of no use all the same."""


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise _UnreadableError(_repeated(Counter(key for key, _ in pairs).most_common(1)[0][0]))
    return members


def _repeated(key: str) -> str:
    return f"an object has the key {quoted(key)} twice. Rename or remove one."


def _refuse_constant(word: str) -> NoReturn:
    raise _UnreadableError(f"{word} is not a number that can be stored. Write null for an empty value.")


_decoder = json.JSONDecoder(
    object_pairs_hook=_object, parse_int=Number, parse_float=Number, parse_constant=_refuse_constant
)


class Stream:
    def __init__(self, name: str, text: "io.TextIOWrapper[io.BufferedReader]", size: int) -> None:
        self.name = name
        self._file, self._size = text, size
        # What has been read and not yet dropped, the place in it, and the characters that went before it.
        self._text, self._at, self._dropped = "", 0, 0
        # The line that the place `_counted` is on.
        self._line, self._counted = 1, 0

    @property
    def offset(self) -> int:
        return self._dropped + self._at

    @property
    def done(self) -> float:
        return self._file.buffer.tell() / self._size

    def line(self) -> int:
        self._line += self._text.count("\n", self._counted, self._at)
        self._counted = self._at
        return self._line

    def skip(self, offset: int) -> None:
        while self._dropped + len(self._text) < offset:
            self._at = len(self._text)
            if not self._read_on():
                raise InvalidError(f"{self.name} changed while it was being read. Import it again.")
        self._at = offset - self._dropped

    def peek(self) -> str:
        """Moves to the next character that is not a space, and gives it. At the end there is none."""
        while not (found := _NOT_SPACE.search(self._text, self._at)):
            self._at = len(self._text)
            if not self._read_on():
                return ""
        self._at = found.start()
        return found[0]

    def is_at_list_of_objects(self) -> bool:
        while self.peek() == "[" and not _NOT_SPACE.search(self._text, self._at + 1) and self._read_on():
            pass
        return _LIST_OF_OBJECTS.match(self._text, self._at) is not None

    def value(self) -> object:
        self.peek()
        try:
            value, end = self._decoded()
            if self._text.count("{", self._at, end) + self._text.count("[", self._at, end) > DEEPEST_VALUE:
                _check_depth(value)
            if _ODD_ESCAPE.search(self._text, self._at, end):
                _check_characters(value)
        except RecursionError as error:
            raise LimitError(f"{self._place()}: it is nested deeper than the limit of {DEEPEST_VALUE}.") from error
        except _UnreadableError as error:
            raise InvalidError(f"{self._place()}: {error}") from error
        self._at = end
        return value

    def elements(self) -> Iterator[object]:
        """Those of the list that begins here."""
        for _ in self._parts("]"):
            yield self.value()

    def members(self) -> Iterator[str]:
        """The keys of the object that begins here. The caller reads each one's value."""
        seen: set[object] = set()
        for _ in self._parts("}"):
            if self.peek() != '"':
                raise self.broken("a key in double quotes is expected")
            if (key := str(self.value())) in seen:
                raise InvalidError(f"{self._place()}: {_repeated(key)}")
            if len(seen) == _MOST_KEYS:
                raise LimitError(f"{self.name} is an object with too many keys. Write its records as a list.")
            seen.add(key)
            self._take(":")
            yield key

    def broken(self, cause: str) -> InvalidError:
        return InvalidError(f"{self._place()}: this is not valid JSON, since {cause}.")

    def _place(self) -> str:
        return f"{self.name}, line {self.line()}"

    def _parts(self, closing: str) -> Iterator[None]:
        self.peek()
        self._at += 1
        if self.peek() == closing:
            self._at += 1
            return
        yield
        while self._take(f",{closing}") == ",":
            if self.peek() == closing:
                raise self.broken(f"a comma stands before {quoted(closing)}")
            yield

    def _take(self, marks: str) -> str:
        if not (mark := self.peek()):
            raise self.broken("the file ends too early")
        if mark not in marks:
            raise self.broken(f"{' or '.join(map(quoted, marks))} is expected before {self._excerpt(self._at)}")
        self._at += 1
        return mark

    def _decoded(self) -> tuple[object, int]:
        while True:
            try:
                value, end = _decoder.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                # What was cut off by the end of a chunk fails there, or at the start of its last string.
                is_cut = error.pos > len(self._text) - 20 or error.msg.startswith("Unterminated")
                if not (is_cut and self._read_on()):
                    raise self._malformed(error, is_cut) from error
            else:
                if type(value) is not Number or end < len(self._text) - 2 or not self._read_on():
                    return value, end

    def _malformed(self, error: json.JSONDecodeError, is_cut: bool) -> InvalidError:
        rest = self._text[error.pos :]
        if not rest.strip() or (is_cut and error.msg.startswith("Unterminated")):
            return self.broken("the file ends too early")
        first, self._at = self.line(), error.pos
        within = f" in the value that begins on line {first}" if self.line() > first else ""
        cause = error.msg[0].lower() + error.msg[1:].removesuffix(" at")
        return InvalidError(f"{self._place()}: this is not valid JSON{within}: {cause} at {self._excerpt(error.pos)}.")

    def _excerpt(self, at: int) -> str:
        return quoted(self._text[at : at + 40].partition("\n")[0], 20) if self._text[at] != "\n" else "the line's end"

    def _read_on(self) -> bool:
        """Drops what lies before the place, and adds to what lies after it, unless the file has ended."""
        kept = len(self._text) - self._at
        if kept > LONGEST_VALUE:
            raise LimitError(f"{self._place()}: a record is longer than the limit of {LONGEST_VALUE:,} characters.")
        try:
            more = self._file.read(min(max(_CHUNK, kept), LONGEST_VALUE + 1 - kept))
        except UnicodeError as error:
            raise InvalidError(f"{self.name} is not text in UTF-8 or UTF-16, as JSON is. Save it in UTF-8.") from error
        if more:
            self.line()
            self._text, self._dropped = self._text[self._at :] + more, self.offset
            self._at = self._counted = 0
        return bool(more)


@contextmanager
def open_stream(path: Path, name: str) -> Iterator[Stream]:
    with path.open("rb") as raw, io.TextIOWrapper(raw, json.detect_encoding(raw.peek(4))) as text:
        yield Stream(name, text, path.stat().st_size or 1)


def _check_depth(value: object) -> None:
    level = [value]
    for _ in range(DEEPEST_VALUE):
        containers = (
            each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list)
        )
        level = [each for container in containers for each in container]
    if level:
        raise RecursionError


def _check_characters(value: object) -> None:
    text = json.dumps(value, ensure_ascii=False).replace("\\\\", "").replace("\\u0000", "\0")
    if found := _NO_CHARACTER.search(text):
        raise _UnreadableError(f"\\u{ord(found[0]):04x} is not a character that can be stored. Remove it.")
