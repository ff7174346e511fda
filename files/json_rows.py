"""Reads JSON and JSON Lines: each list of objects is a sheet, and each key a column."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import repeat
from pathlib import Path, PurePath
from types import NoneType

import msgspec

from files.headers import column_names
from files.json_stream import Number, Stream, open_stream
from files.sheets import Block, Kind, Sheet, kinds_among
from records.document import MAX_FIELDS
from records.errors import InvalidError, LimitError, listed, quoted

_BLOCK_CHARACTERS = 2**18
_BLOCK_ROWS = 2000
_DEEPEST_LIST = 3
_MOST_LISTS = 200
# What an API calls its one list, which says less than the file's name does.
_ENVELOPES = frozenset({"data", "items", "rows", "records", "results", "result", "value", "values", "list", "entries"})

_encoder = msgspec.json.Encoder(enc_hook=lambda number: msgspec.Raw(str(number)))

Item = dict[str, object]
# Gives each object with its number: its line in JSON Lines, and its place in a list.
Walk = Callable[[Stream], Iterator[tuple[int, Item]]]


@dataclass(frozen=True)
class _Table:
    """`place` is the keys that lead to it, and `offset` the characters before it."""

    place: tuple[str, ...]
    offset: int
    walk: Walk
    keys: Sequence[str]


def read_json(path: Path, name: str) -> list[Sheet]:
    tables: list[_Table] = []
    others: list[str] = []
    with open_stream(path, name) as stream:
        if not (first := stream.peek()):
            raise InvalidError(f"{name} is empty.")
        if first == "[":
            tables.append(_Table((), stream.offset, _items, _keys(name, _items(stream))))
            if stream.peek():
                raise stream.broken("there is more after the end of the list")
        elif first == "{" and not name.lower().endswith((".jsonl", ".ndjson")):
            _search(stream, (), tables, others)
            if stream.peek():
                tables.clear()
    if not any(table.keys for table in tables) and (first != "[" and not _is_empty_envelope(tables)):
        with open_stream(path, name) as stream:
            tables, others = [_Table((), 0, _lines, _keys(name, _lines(stream)))], []
    filled = [table for table in tables if table.keys]
    if not filled:
        raise InvalidError(f"{name} has no records.")
    sheets = [_sheet(path, name, table, tables) for table in tables]
    if others:
        note = f"{name}: only its lists of objects were read, and not {listed(map(quoted, others[:10]))}."
        place = tables.index(filled[0])
        sheets[place] = replace(sheets[place], notes=(note,))
    return sheets


def _is_empty_envelope(tables: Sequence[_Table]) -> bool:
    return any(table.place[-1].lower() in _ENVELOPES for table in tables)


def _search(stream: Stream, place: tuple[str, ...], tables: list[_Table], others: list[str]) -> None:
    """Reads through an object, and sorts its members into lists of objects and the rest."""
    for key in stream.members():
        here = (*place, key)
        if stream.is_at_list_of_objects():
            offset = stream.offset
            tables.append(_Table(here, offset, _items, _keys(stream.name, _items(stream))))
            if len(tables) > _MOST_LISTS:
                raise LimitError(f"{stream.name} holds more than the limit of {_MOST_LISTS} lists. Make them one list.")
        elif stream.peek() == "{" and len(here) < _DEEPEST_LIST:
            _search(stream, here, tables, others)
        else:
            stream.value()
            others.append(".".join(here))


def _items(stream: Stream) -> Iterator[tuple[int, Item]]:
    for number, value in enumerate(stream.elements(), 1):
        if value is not None:
            yield number, _item(stream, value)


def _lines(stream: Stream) -> Iterator[tuple[int, Item]]:
    while stream.peek():
        yield stream.line(), _item(stream, stream.value())


def _item(stream: Stream, value: object) -> Item:
    if not isinstance(value, dict):
        raise InvalidError(
            f"{stream.name}, line {stream.line()}: {quoted(value)} is not an object. "
            'Write each record as one, such as {"name": "Anna"}.'
        )
    return value


def _keys(name: str, items: Iterator[tuple[int, Item]]) -> list[str]:
    """In the order in which they first appear."""
    keys: Item = {}
    for _, item in items:
        keys.update(item)
        if len(keys) > MAX_FIELDS:
            raise LimitError(f"{name} has more than {MAX_FIELDS} keys, the most fields that an entity may have.")
    return list(keys)


def _sheet(path: Path, name: str, table: _Table, tables: Sequence[_Table]) -> Sheet:
    title = PurePath(name).stem
    if table.place:
        name, last = f"{name}, list {quoted('.'.join(table.place))}", table.place[-1]
        if sum(each.place[-1] == last for each in tables) > 1:
            title = " ".join(table.place)
        elif last.lower() not in _ENVELOPES or any(each.keys for each in tables if each is not table):
            title = last
    if not table.keys:
        return Sheet(name, title, (), lambda: iter(()), left_out="it is empty")
    return Sheet(name, title, column_names(name, table.keys), partial(_blocks, path, name, table), has_header_row=False)


def _blocks(path: Path, name: str, table: _Table) -> Iterator[Block]:
    with open_stream(path, name) as stream:
        stream.skip(table.offset)
        batch: dict[int, Item] = {}
        end, number = stream.offset + _BLOCK_CHARACTERS, 0
        for given, item in table.walk(stream):
            # Two objects may share a line.
            number = max(given, number + 1)
            batch[number] = item
            if len(batch) == _BLOCK_ROWS or stream.offset > end:
                yield from _block(batch, table.keys, stream.done)
                batch, end = {}, stream.offset + _BLOCK_CHARACTERS
        yield from _block(batch, table.keys, 1)


def _block(batch: dict[int, Item], keys: Sequence[str], done: float) -> Iterator[Block]:
    read = [_column(list(map(dict.get, batch.values(), repeat(key)))) for key in keys]
    rows, columns = list(batch), [texts for texts, _ in read]
    if not any(map(all, columns)):
        kept = [place for place, row in enumerate(zip(*columns, strict=True)) if any(row)]
        rows, columns = [rows[place] for place in kept], [[column[place] for place in kept] for column in columns]
    if rows:
        yield Block(rows, columns, done, [kinds for _, kinds in read])


def _column(values: Sequence[object]) -> tuple[list[str], set[Kind]]:
    if (types := set(map(type, values)) - {NoneType}) in ({str}, {Number}):
        texts = [value.strip() if isinstance(value, str) else "" for value in values]
        return texts, {"text" if str in types else "number"} if any(texts) else set()
    cells = [_cell(value) for value in values]
    return [text for text, _ in cells], kinds_among(cells)


def _cell(value: object) -> tuple[str, Kind]:
    if isinstance(value, str):
        return value.strip(), "number" if type(value) is Number else "text"
    if value is None:
        return "", "text"
    if isinstance(value, bool):
        return "true" if value else "false", "boolean"
    is_words = isinstance(value, list) and all(type(each) is str for each in value)
    return _encoder.encode(value).decode(), "words" if is_words else "json"
