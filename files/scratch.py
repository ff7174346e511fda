"""Temporary folders for copies of people's files. One that a killed process leaves behind is removed later."""

import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import gettempdir, mkdtemp

_PREFIX = "steward-scratch-"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    clear_abandoned_folders()
    folder = Path(mkdtemp(prefix="steward-"))
    try:
        with _held(folder):
            # Only now does it have a name that others look for.
            folder = folder.rename(folder.with_name(folder.name.replace("steward-", _PREFIX, 1)))
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def clear_abandoned_folders() -> None:
    for folder in Path(gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):
            _remove_if_abandoned(folder)


if sys.platform == "win32":
    # A folder cannot be locked here, so its age decides.

    @contextmanager
    def _held(folder: Path) -> Iterator[None]:
        yield

    def _remove_if_abandoned(folder: Path) -> None:
        if time.time() - folder.stat().st_mtime > 86_400:
            shutil.rmtree(folder)

else:
    import fcntl

    @contextmanager
    def _held(folder: Path) -> Iterator[None]:
        """Raises if another holds it. The system lets go when a process ends, however it does."""
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            yield
        finally:
            os.close(descriptor)

    def _remove_if_abandoned(folder: Path) -> None:
        with _held(folder):
            shutil.rmtree(folder)
