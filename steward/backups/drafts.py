"""Files that appear whole or not at all, and that only their owner can read."""

import os
import sqlite3
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection, NullPool, create_engine

from models.database import PAGE_BYTES


@contextmanager
def drafted(path: Path) -> Iterator[Path]:
    """An empty file that takes the place of `path`, on the disk, if the block ends well."""
    try:
        descriptor, name = tempfile.mkstemp(".partial", f".{path.name}.", path.parent)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path.parent)) from error
    os.close(descriptor)
    draft = Path(name)
    try:
        yield draft
        _flush(draft, os.O_RDWR)
        draft.replace(path)
        if sys.platform != "win32":
            _flush(path.parent, os.O_RDONLY)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def filling(draft: Path) -> Iterator[Connection]:
    """One transaction on a draft, as a SQLite database. It keeps no log on disk, since a failed draft is deleted."""

    def connect() -> sqlite3.Connection:
        connection = sqlite3.connect(draft)
        for pragma in (f"page_size = {PAGE_BYTES}", "journal_mode = MEMORY", "synchronous = OFF", "threads = 2"):
            connection.execute(f"PRAGMA {pragma}")
        return connection

    with create_engine("sqlite://", creator=connect, poolclass=NullPool).begin() as connection:
        yield connection


def _flush(path: Path, flags: int) -> None:
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
