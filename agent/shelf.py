"""Keeps the files that turns make, and gives each only to its owner, while they may still read all that is in it."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from sqlalchemy import delete, select

from files.exports import Exporter, Made, Order
from files.parts import read_parts, write_parts
from models.conversations import Conversation
from models.database import Database
from models.expiry import delete_lapsed
from models.exports import Export, ExportPart
from models.outages import DiskFullError
from records.errors import ConflictError, DeniedError, NotFoundError
from records.gateway import Records
from records.view import View

KEPT_FOR = timedelta(days=7)


@dataclass(frozen=True)
class Maker:
    """Makes a conversation's files and charts, until it is `abandoned`."""

    database: Database
    view: View
    session_id: str
    font: Path | None
    abandoned: threading.Event

    @property
    def exporter(self) -> Exporter:
        return Exporter(self.view, self.font, self._stop_if_abandoned)

    def file(self, order: Order) -> tuple[Export, Made]:
        with TemporaryFile() as file:
            made = self.exporter.write(order, file)
            self._stop_if_abandoned()
            return _keep(self.database, self.view, self.session_id, made, file), made

    def _stop_if_abandoned(self) -> None:
        if self.abandoned.is_set():
            raise ConflictError("This was stopped.")


def _keep(database: Database, view: View, session_id: str, made: Made, file: IO[bytes]) -> Export:
    size = file.seek(0, 2)
    file.seek(0)
    about: dict[str, Any] = {
        "filename": made.filename,
        "mime_type": made.mime_type,
        "size": size,
        "reach": view.reach(),
    }
    export = Export(conversation_id=session_id, created_at=view.now, **about)
    # Here too, since an install may never run a server.
    _clear(database, view.now)
    with database.write() as session:
        session.add(export)
    try:
        write_parts(database, ExportPart, file, export_id=export.id)
    except DiskFullError:
        with database.write() as session:
            session.execute(delete(Export).filter_by(id=export.id))
        raise
    return export


def clear_old_files(records: Records) -> None:
    _clear(records.database, records.clock())


def _clear(database: Database, now: datetime) -> None:
    delete_lapsed(database, Export, Export.created_at < now - KEPT_FOR, at_once=10)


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
