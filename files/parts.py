"""A file in the database, in parts, so that neither memory nor the write lock is held for the whole of it."""

from collections.abc import Iterator
from functools import partial
from itertools import count
from typing import IO, Any

from sqlalchemy import insert, select

from models.base import Part
from models.database import Database

_PART_BYTES = 2**22


def write_parts(database: Database, model: type[Part], stream: IO[bytes], **key: Any) -> None:
    for position, content in enumerate(iter(partial(stream.read, _PART_BYTES), b"")):
        with database.write() as session:
            session.connection().execute(insert(model).values(**key, position=position, content=content))


def read_parts(database: Database, model: type[Part], **key: Any) -> Iterator[bytes]:
    """No connection is held between parts, so a slow reader keeps no one waiting. It ends early if they are deleted."""
    for position in count():
        with database.read() as session:
            content = session.scalar(select(model.content).filter_by(**key, position=position))
        if content is None:
            return
        yield content
