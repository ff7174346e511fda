"""Tells what kind of file this is, and hands it to its reader. Each is imported only when it is needed."""

import json
import re
import stat
from pathlib import Path
from types import MappingProxyType

from files.headers import HeaderRows
from files.sheets import Sheet
from records.errors import InvalidError, LimitError

MAX_MEGABYTES = 500

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON = re.compile(r'\s*(?:\{\s*["}]|\[\s*[{\]])')
# Each with its suffixes, and the ways that its contents begin.
_UNSUPPORTED = {
    "a compressed file. Unpack it first": ((".gz", ".7z", ".rar"), (b"\x1f\x8b", b"7z\xbc\xaf", b"rar!\x1a")),
    "a PDF document. Import the data that it was made from": ((".pdf",), (b"%pdf-",)),
    "a web page or XML. If Excel opens it, save it from there as .xlsx or CSV": (
        (".html", ".htm", ".xml"),
        (b"<?xml", b"<!doctype", b"<html", b"<table"),
    ),
}


def read_sheets(
    path: Path, name: str, header_rows: HeaderRows = MappingProxyType({}), encoding: str | None = None
) -> list[Sheet]:
    """`name` is what the person calls the file, which for an upload is not where it lies.

    Contents count for more than the suffix: many a program's ".xls" is text. JSON and databases have no header row.
    """
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise InvalidError(f"{name} is not a regular file. An import reads it twice, so save it to one first.")
    if status.st_size > MAX_MEGABYTES * 2**20:
        raise LimitError(f"{name} is larger than the limit of {MAX_MEGABYTES} MB. Split it into several files.")
    if not status.st_size:
        raise InvalidError(f"{name} is empty.")
    with path.open("rb") as file:
        start = file.read(512)
    lower, text = name.lower(), start.decode(json.detect_encoding(start), errors="replace")
    if start.startswith(b"SQLite format 3\0"):
        from files.database import read_database

        return read_database(path, name)
    for kind, (suffixes, signatures) in _UNSUPPORTED.items():
        if lower.endswith(suffixes) or start.lstrip(b"\xef\xbb\xbf \r\n").lower().startswith(signatures):
            raise InvalidError(f"{name} is {kind}.")
    if start.startswith(_WORKBOOKS) or lower.endswith((".xlsx", ".xlsm", ".xlsb", ".ods")):
        from files.workbook import read_workbook

        return read_workbook(path, name, header_rows)
    if lower.endswith((".sqlite", ".sqlite3", ".db")):
        raise InvalidError(f"{name} is not a SQLite database, or is an encrypted one.")
    if lower.endswith((".json", ".jsonl", ".ndjson")) or _JSON.match(text):
        from files.json_rows import read_json

        return read_json(path, name)
    from files.delimited import read_delimited

    return [read_delimited(path, name, header_rows, encoding)]
