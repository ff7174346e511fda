"""Tells what kind of file this is, and hands it to its reader."""

import stat
from pathlib import Path

from files.delimited import read_delimited
from files.sheets import Sheet
from records.errors import InvalidError, LimitError

MAX_MEGABYTES = 500

# Each with its suffixes, and the ways that its contents begin.
_UNSUPPORTED = {
    "a workbook": ((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), (b"\xd0\xcf\x11\xe0",)),
    "a workbook or an archive": ((".zip", ".gz"), (b"PK\x03\x04", b"\x1f\x8b")),
    "a SQLite database": ((".sqlite", ".sqlite3", ".db"), (b"SQLite format 3\0",)),
    "JSON": ((".json", ".jsonl", ".ndjson"), (b'{"', b"[{", b"{\n", b"[\n", b"{\r", b"[\r")),
    "a document": ((".pdf", ".html", ".xml"), (b"%PDF-", b"<?xml", b"<!DOCTYPE", b"<html")),
}


def read_sheets(path: Path, name: str) -> list[Sheet]:
    """`name` is what the person calls the file, which for an upload is not where it lies."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise InvalidError(f"{name} is not a regular file. An import reads it twice, so save it to one first.")
    if status.st_size > MAX_MEGABYTES * 2**20:
        raise LimitError(f"{name} is larger than the limit of {MAX_MEGABYTES} MB. Split it into several files.")
    with path.open("rb") as file:
        start = file.read(16)
    for kind, (suffixes, signatures) in _UNSUPPORTED.items():
        if name.lower().endswith(suffixes) or start.startswith(signatures):
            raise InvalidError(f"{name} is {kind}, which is not supported yet. Save it as CSV.")
    return [read_delimited(path, name)]
