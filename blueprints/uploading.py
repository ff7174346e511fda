"""The files of a multipart request, for the API and the import page."""

import re
from collections import Counter
from typing import IO

from flask import request

from files.formats import MAX_MEGABYTES
from records.errors import InvalidError, quoted

# For the boundaries and the other fields.
_ENVELOPE_BYTES = 2**19
_LONGEST_NAME = 255


def uploaded_files() -> list[tuple[str, IO[bytes]]]:
    """Each with its name. Call it once the caller is known, and before anything else reads the body."""
    request.max_content_length = MAX_MEGABYTES * 2**20 + _ENVELOPE_BYTES
    try:
        sent = request.files.getlist("file")
    except OSError:
        # There is no room for it. A browser shows no answer until it has sent everything.
        while request.stream.read(_ENVELOPE_BYTES):
            pass
        raise
    files = [(_name(each.filename), each.stream) for each in sent if each.filename]
    if not files:
        raise InvalidError('No file came. Send one or more as multipart/form-data, in parts called "file".')
    if twice := [name for name, count in Counter(name for name, _ in files).items() if count > 1]:
        raise InvalidError(f"Two files are called {quoted(twice[0])}. Rename one.")
    return files


def _name(given: str) -> str:
    """It is only ever shown, never used as a path."""
    printable = "".join(each if each.isprintable() else " " for each in given)
    return re.split(r"[/\\]", printable)[-1].strip()[-_LONGEST_NAME:] or "file"
