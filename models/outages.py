"""Tells a database or a disk that cannot be used just now from a statement that is wrong."""

import errno
import sqlite3

UNAVAILABLE = "The database is busy or out of reach. Try again shortly."
DISK_FULL = "The server's disk is full, so this could not be done. Ask whoever runs Steward to free some space."
UNCERTAIN = "The database was lost while this was being saved. Check whether it was, before you try again."

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# SQLite reports a quota that has run out, and no room for the log's index, as failed writes.
_SQLITE_NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMSIZE)
_SQLITE_OUT_OF_REACH = (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY)
_SQLITE_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_POSTGRES_NO_ROOM = "53100"
# lock_not_available and deadlock_detected.
_POSTGRES_BUSY = ("55P03", "40P01")
# A failed connection, too few resources, a shutdown, a failed disk, and a standby that takes no writes.
_POSTGRES_OUT_OF_REACH = ("08", "53", "57P", "58", "25006")


class DatabaseUnavailableError(Exception):
    """The database cannot be used now. The message is for the operator and holds no record contents."""

    for_user = UNAVAILABLE


class BusyError(DatabaseUnavailableError):
    def __init__(self, message: str = "The database is busy with a long write. Try again shortly.") -> None:
        super().__init__(message)


class DiskFullError(DatabaseUnavailableError):
    for_user = DISK_FULL


class ConnectionLostError(DatabaseUnavailableError):
    pass


class UncertainCommitError(DatabaseUnavailableError):
    for_user = UNCERTAIN


def outage_of(error: BaseException, *, is_disconnect: bool = False) -> DatabaseUnavailableError | None:
    """What an error of a driver or of the file system comes to. None if trying later would not help."""
    if isinstance(error, DatabaseUnavailableError):
        return error
    code, state = getattr(error, "sqlite_errorcode", 0), getattr(error, "sqlstate", None) or ""
    if code in _SQLITE_NO_ROOM or state == _POSTGRES_NO_ROOM or getattr(error, "errno", None) in _NO_ROOM:
        return DiskFullError(f"The disk is full, or cannot be written: {first_line(error)}.")
    # The low byte of SQLite's code is its kind.
    if code & 0xFF == sqlite3.SQLITE_BUSY or state in _POSTGRES_BUSY:
        return BusyError()
    if code & 0xFF in _SQLITE_DAMAGED:
        advice = "Move it aside, and bring back a backup with `steward restore`."
        return DatabaseUnavailableError(f"The SQLite database file is damaged: {first_line(error)}. {advice}")
    if is_disconnect:
        return ConnectionLostError(*unavailable(error).args)
    if code & 0xFF in _SQLITE_OUT_OF_REACH or state.startswith(_POSTGRES_OUT_OF_REACH):
        return unavailable(error)
    return None


def unavailable(error: BaseException | None) -> DatabaseUnavailableError:
    return DatabaseUnavailableError(f"The database is unavailable: {first_line(error)}.")


def first_line(error: BaseException | None) -> str:
    return str(error).partition("\n")[0]
