"""Uploaded files while a person previews them. They are kept in the database, so any worker can go on with one."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import IO, Any, Literal

from sqlalchemy import ColumnElement, delete, select, update
from sqlalchemy.orm import Session

from files.parts import read_parts, write_parts
from files.scratch import clear_abandoned_folders, scratch_folder
from files.selection import File
from models import jsontext
from models.base import new_uuid
from models.expiry import delete_lapsed
from models.imports import Upload, UploadPart
from records.errors import NotFoundError
from records.gateway import Records
from records.principal import Principal

Status = Literal["previewing", "previewed", "importing", "imported", "failed"]

KEPT_FOR = timedelta(days=1)
# Longer than any one step that reports no progress, such as saving. Past it, the worker is taken to have died.
SILENT_FOR = timedelta(minutes=5)


class SupersededError(Exception):
    """The upload was discarded, or a later run took it over."""


def clear_old_uploads(records: Records) -> None:
    clear_abandoned_folders()
    delete_lapsed(records.database, Upload, Upload.updated_at < records.clock() - KEPT_FOR, at_once=1)


class Uploads:
    """One person's, in one tenant."""

    def __init__(self, records: Records, principal: Principal) -> None:
        self.records = records
        self.principal = principal
        self._database = records.database
        self._own = {"user_id": principal.user_id, "tenant_id": principal.tenant.id}

    def add(self, files: Sequence[tuple[str, IO[bytes]]]) -> Upload:
        now = self.records.clock()
        state = {"names": [name for name, _ in files], "options": {}}
        upload = Upload(**self._own, status="previewing", run=new_uuid(), state=state, updated_at=now)
        clear_old_uploads(self.records)
        with self._database.write() as session:
            session.add(upload)
        try:
            for number, (_, stream) in enumerate(files):
                write_parts(self._database, UploadPart, stream, upload_id=upload.id, file=number)
        except BaseException:
            self.discard(upload)
            raise
        # With a part missing, it could pass for a shorter file.
        self.record(upload, "previewing", {"is_whole": True})
        return upload

    def get(self, id_: str) -> Upload:
        if id_.isprintable() and (found := self._current(Upload.id == id_)):
            return found[0]
        raise NotFoundError("This upload is gone: uploads are kept for a day. Choose the file again.")

    def waiting(self) -> list[Upload]:
        return self._current(Upload.status != "imported")

    def is_silent(self, upload: Upload) -> bool:
        return upload.status in ("previewing", "importing") and upload.updated_at < self.records.clock() - SILENT_FOR

    def discard(self, upload: Upload) -> bool:
        """Stops its run too. False if that has saved its rows already."""
        unsaved = delete(Upload).filter_by(id=upload.id).where(Upload.status != "imported")
        with self._database.write() as session:
            return bool(session.connection().execute(unsaved).rowcount)

    def take_over(self, upload: Upload, status: Status, options: dict[str, Any]) -> None:
        """Starts a new run, unless someone else has since `upload` was read."""
        run, state = new_uuid(), {"names": upload.state["names"], "is_whole": True, "options": options}
        with self._database.write() as session:
            self._update(session, upload, status, state, run)
        upload.run = run

    def record(self, upload: Upload, status: Status, more: dict[str, Any], session: Session | None = None) -> None:
        """For as long as the run is `upload`'s."""
        if session is None:
            with self._database.write() as own:
                return self.record(upload, status, more, own)
        if status == "imported":
            session.execute(delete(UploadPart).filter_by(upload_id=upload.id))
        return self._update(session, upload, status, upload.state | jsontext.plain(more), upload.run)

    @contextmanager
    def on_disk(self, upload: Upload) -> Iterator[list[File]]:
        with scratch_folder() as folder:
            files = [File(folder / str(number), name) for number, name in enumerate(upload.state["names"])]
            for number, file in enumerate(files):
                with file.path.open("wb") as copy:
                    copy.writelines(read_parts(self._database, UploadPart, upload_id=upload.id, file=number))
            with self._database.read() as session:
                if session.scalar(select(Upload.run).filter_by(id=upload.id)) != upload.run:
                    raise SupersededError
            yield files

    def _update(self, session: Session, upload: Upload, status: Status, state: dict[str, Any], run: str) -> None:
        now = self.records.clock()
        own = update(Upload).filter_by(id=upload.id, run=upload.run).where(Upload.status != "imported")
        if not session.connection().execute(own.values(status=status, state=state, run=run, updated_at=now)).rowcount:
            raise SupersededError
        upload.status, upload.state = status, state

    def _current(self, condition: ColumnElement[bool]) -> list[Upload]:
        kept = Upload.updated_at >= self.records.clock() - KEPT_FOR
        with self._database.read() as session:
            found = select(Upload).filter_by(**self._own).where(condition, kept).order_by(Upload.updated_at.desc())
            return [upload for upload in session.scalars(found) if upload.state.get("is_whole")]
