"""Keeps the files that turns make, and gives each only to its owner, while they may still read all that is in it."""

from collections.abc import Iterator
from datetime import timedelta
from typing import IO, Any

from sqlalchemy import delete, select

from files.parts import read_parts, write_parts
from models.conversations import Conversation
from models.database import Database
from models.exports import Export, ExportPart
from records.errors import DeniedError, NotFoundError
from records.view import View

KEPT_FOR = timedelta(days=7)


def keep(database: Database, view: View, session_id: str, filename: str, mime_type: str, file: IO[bytes]) -> Export:
    size = file.seek(0, 2)
    file.seek(0)
    about: dict[str, Any] = {"filename": filename, "mime_type": mime_type, "size": size, "reach": view.reach()}
    export = Export(conversation_id=session_id, created_at=view.now, **about)
    with database.write() as session:
        session.execute(delete(Export).where(Export.created_at < view.now - KEPT_FOR))
        session.add(export)
    write_parts(database, ExportPart, file, export_id=export.id)
    return export


def fetch(database: Database, view: View, id_: str) -> tuple[Export, Iterator[bytes]]:
    owner = {"user_id": view.principal.user_id, "tenant_id": view.principal.tenant.id}
    own = select(Export).where(Export.id == id_, Export.created_at >= view.now - KEPT_FOR).join(Conversation)
    with database.read() as session:
        export = session.scalar(own.filter_by(**owner)) if id_.isprintable() else None
    if export is None:
        raise NotFoundError(f"There is no such file. Files are kept for {KEPT_FOR.days} days; ask for it again.")
    if not view.covers(export.reach):
        raise DeniedError(
            "This file is withheld, because your access has narrowed since it was made. Ask for it again."
        )
    return export, read_parts(database, ExportPart, export_id=export.id)
