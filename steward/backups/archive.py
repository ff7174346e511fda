"""A backup file: a SQLite database with the install's tables and a label, followed by a digest of all that.

SQLite ignores what follows its last page, so its own tools can read the file. Its checks would miss a changed letter.
"""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import IO

import sqlalchemy as sa

from models.base import Instant
from models.migrations import format_of
from records.errors import InvalidError
from steward.backups.drafts import drafted, filling

_SQLITE = b"SQLite format 3\0"
_SEAL = b"Steward backup, SHA-256: "
_SEAL_BYTES = len(_SEAL) + hashlib.sha256().digest_size

_LABEL = sa.Table(
    "backup_label",
    sa.MetaData(),
    sa.Column("made_at", Instant),
    sa.Column("secret", sa.Text),
    sa.Column("fingerprint", sa.Text),
)


@dataclass(frozen=True)
class Label:
    made_at: datetime
    # Only one that Steward generated. An operator who supplies their own has chosen to keep it apart from the data.
    secret: str | None = field(repr=False)
    fingerprint: str | None

    @classmethod
    def of(cls, secret: str | None, now: datetime, *, is_generated: bool) -> "Label":
        return cls(now, secret if is_generated else None, secret and _fingerprint(secret))

    def is_of(self, secret: str | None) -> bool:
        return secret is not None and _fingerprint(secret) == self.fingerprint


@contextmanager
def writing_backup(path: Path, label: Label) -> Iterator[sa.Connection]:
    with drafted(path) as draft:
        with filling(draft) as connection:
            _LABEL.create(connection)
            connection.execute(_LABEL.insert(), asdict(label))
            yield connection
        with draft.open("r+b") as file:
            file.write(_seal(file, draft.stat().st_size))


@contextmanager
def reading_backup(path: Path) -> Iterator[tuple[sa.Connection, Label]]:
    """Refuses a file that is not whole, or that a newer Steward made. It writes nothing to the file or beside it."""
    _check_seal(path)
    address = f"{path.resolve().as_uri()}?immutable=1"
    engine = sa.create_engine("sqlite://", creator=lambda: sqlite3.connect(address, uri=True), poolclass=sa.NullPool)
    with engine.connect() as connection:
        format_of(connection, str(path))
        yield connection, Label(*connection.execute(_LABEL.select()).one())


def _check_seal(path: Path) -> None:
    sealed = max(0, path.stat().st_size - _SEAL_BYTES)
    with path.open("rb") as file:
        start = file.read(len(_SQLITE))
        file.seek(sealed)
        seal = file.read()
        if not seal.startswith(_SEAL):
            cause = "is cut short, or was not made by `steward backup`" if start == _SQLITE else "is not a backup"
            raise InvalidError(f"{path} {cause}. Nothing was restored.")
        if seal != _seal(file, sealed):
            raise InvalidError(f"{path} is damaged: its contents do not match its checksum. Nothing was restored.")


def _seal(file: IO[bytes], size: int) -> bytes:
    """For the file's first `size` bytes, after which it leaves the file."""
    digest = hashlib.sha256()
    file.seek(0)
    while chunk := file.read(min(2**20, size - file.tell())):
        digest.update(chunk)
    return _SEAL + digest.digest()


def _fingerprint(secret: str) -> str:
    return hashlib.sha256(f"backup {secret}".encode()).hexdigest()[:16]
