"""Previews or imports an upload on a thread, and keeps its progress where any worker can read it."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

from sqlalchemy.orm import Session

from files.choices import Options, read_options
from files.importing import Approval, Report, import_files
from files.preparation import Request
from files.preview import preview_files
from files.uploads import SILENT_FOR, Status, SupersededError, Uploads
from models.imports import Upload
from models.outages import DatabaseUnavailableError
from records.errors import ConflictError, RefusedError

CHANNEL = "page"
_THREAD = "import"
# A small file is done by then, and its page never shows progress.
_PATIENCE_SECONDS = 1.5
_PROGRESS_SECONDS = 0.5
_RETRY_SECONDS = 1.0


class Job:
    """`explain` says what the person is told of an error. Once `must_end`, the work ends at its next step."""

    def __init__(
        self,
        uploads: Uploads,
        upload: Upload,
        explain: Callable[[Exception], str],
        must_end: Callable[[], bool] = lambda: False,
    ) -> None:
        self._must_end = must_end
        self._uploads = uploads
        self._upload = upload
        self._explain = explain
        self._reported = time.monotonic()

    def preview(self, options: Options) -> None:
        self._start("previewing", options, self._preview)

    def carry_out(self) -> None:
        """Imports just what the latest preview showed, and only once."""
        sheets = self._upload.state["preview"]["sheets"]
        seen = {each["entity"]: each["forecast"]["seen"] for each in sheets if each["forecast"]}
        options = read_options(self._upload.state["options"])
        self._start("importing", options, lambda request: self._import(request, seen))

    def _start(self, status: Status, options: Options, work: Callable[[Request], None]) -> None:
        try:
            self._uploads.take_over(self._upload, status, options.model_dump(exclude_defaults=True))
        except SupersededError:
            return
        thread = threading.Thread(target=self._run, args=(options, work), name=_THREAD, daemon=True)
        thread.start()
        thread.join(_PATIENCE_SECONDS)

    def _run(self, options: Options, work: Callable[[Request], None]) -> None:
        try:
            with self._uploads.on_disk(self._upload) as files:
                work(Request(files, options, is_watched=True, progress=self._progress))
        except SupersededError:
            return
        except Exception as error:  # noqa: BLE001 - no request is left to raise it to
            with suppress(SupersededError):
                self._fail(self._explain(error))

    def _fail(self, message: str) -> None:
        """What stopped the work may stop this too. It keeps trying until the page would give up by itself."""
        deadline = time.monotonic() + SILENT_FOR.total_seconds()
        while time.monotonic() < deadline:
            with suppress(DatabaseUnavailableError):
                return self._uploads.record(self._upload, "failed", {"error": message})
            time.sleep(_RETRY_SECONDS)
        return None

    def _preview(self, request: Request, error: str = "") -> None:
        preview = preview_files(self._uploads.records, self._uploads.principal, request)
        # What was recalled or guessed is pinned, so that the import cannot come to another conclusion.
        options = self._upload.state["options"] | {"sheets": {sheet.name: sheet.choice for sheet in preview.sheets}}
        self._uploads.record(self._upload, "previewed", {"preview": preview, "options": options, "error": error})

    def _import(self, request: Request, seen: dict[str, int]) -> None:
        def finish(session: Session, report: Report) -> None:
            self._uploads.record(self._upload, "imported", {"report": report, "central": report.central}, session)

        try:
            import_files(self._uploads.records, self._uploads.principal, request, CHANNEL, Approval(seen, finish))
        except RefusedError as error:
            self._uploads.record(self._upload, "previewing", {})
            self._preview(request, f"Nothing was imported. {error}")

    def _progress(self, doing: str, done: float | None) -> None:
        if self._must_end():
            raise ConflictError("The server was stopping. Try again in a moment.")
        # A step of unknown length is the last chance to say anything for a while, unless all is quick.
        since = time.monotonic() - self._reported
        if since > _PROGRESS_SECONDS or (done is None and "doing" in self._upload.state):
            status: Status = "importing" if self._upload.status == "importing" else "previewing"
            with suppress(DatabaseUnavailableError):
                self._uploads.record(self._upload, status, {"doing": doing, "done": done})
            self._reported = time.monotonic()


def wait_for_jobs(seconds: float) -> None:
    """For those of this process, which is about to end."""
    deadline = time.monotonic() + seconds
    for thread in threading.enumerate():
        if thread.name == _THREAD:
            thread.join(max(0, deadline - time.monotonic()))
