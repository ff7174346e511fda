"""The log, on standard error. It never holds a record's contents, a message, a password, a token or a key.

Any exception's text may quote a value, so an exception is shown by its type, its codes and where it was raised.
"""

import logging
import os
import threading
import time
import traceback
import warnings
from collections.abc import Iterator
from typing import Any, TypeGuard

from sqlalchemy.exc import DBAPIError

from agent.providers.faults import Fault
from blueprints import request_log
from models.outages import DatabaseUnavailableError

# Their text is Steward's own, or names only parts of the program.
_QUOTE_NOTHING = (DatabaseUnavailableError, Fault, ImportError, NameError, RecursionError, ZeroDivisionError)
# How the server and Flask begin the lines in which they go on to quote a request.
_QUOTING = ("Invalid request", "Error handling request", "Exception on")

_log = logging.getLogger("steward")


class Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        when = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(record.created))
        line = f"{when}.{int(record.msecs):03}Z {record.levelname} {record.name}: {_message(record)}"
        if reference := request_log.CORRELATION_ID.get():
            line = f"{line.removesuffix(f' [{reference}]')} [{reference}]"
        error = record.exc_info[1] if record.exc_info else None
        return "\n".join([line, *_trace(error)]) if error else line


def start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(Formatter())
    logging.basicConfig(handlers=[handler])


def log_as_server(*, requests: bool) -> None:
    """Also takes in what Python would print by itself."""

    def warning(_text: object, category: type[Warning], filename: str, line: int, *_: object) -> None:
        _log.warning("%s at %s:%s", category.__name__, filename, line)

    def died(failure: Any) -> None:
        _log.error("A thread failed", exc_info=failure.exc_value)

    _log.setLevel(logging.INFO)
    request_log.log.setLevel(logging.INFO if requests else logging.WARNING)
    warnings.showwarning = warning  # type: ignore[assignment]
    threading.excepthook = died


def _message(record: logging.LogRecord) -> str:
    text = str(record.msg)
    if opening := next((each for each in _QUOTING if text.startswith(each)), None):
        return f"{opening} (not quoted)"
    if isinstance(record.args, tuple) and record.args:
        text %= tuple(_named(each) if _may_quote(each) else each for each in record.args)
    # On one line, so that nothing in it can pass for another entry.
    return " ".join(text.splitlines())


def _may_quote(value: object) -> TypeGuard[BaseException]:
    return isinstance(value, BaseException) and not isinstance(value, _QUOTE_NOTHING)


def _trace(error: BaseException | None) -> Iterator[str]:
    """The error, then each of its causes."""
    seen: list[BaseException] = []
    while error is not None and all(error is not each for each in seen):
        yield f"  {'caused by ' * bool(seen)}{_named(error)}"
        for frame in traceback.extract_tb(error.__traceback__):
            yield f"    {frame.filename}:{frame.lineno} in {frame.name}"
        seen.append(error)
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)


def _named(error: BaseException) -> str:
    if isinstance(error, _QUOTE_NOTHING):
        return f"{type(error).__name__}: {error}"
    if isinstance(error, DBAPIError) and error.orig:
        return _named(error.orig)
    codes = [
        getattr(error, "sqlite_errorname", None),
        getattr(error, "sqlstate", None),
        getattr(getattr(error, "diag", None), "constraint_name", None),
        os.strerror(error.errno) if isinstance(error, OSError) and isinstance(error.errno, int) else None,
    ]
    kind = f"{type(error).__module__}.{type(error).__qualname__}".removeprefix("builtins.")
    return f"{kind} ({', '.join(filter(None, codes))})" if any(codes) else kind
