"""The journal as one reader may see it today: the audit log, one change, and a record's history."""

from records.history.entries import CHANNELS, OPERATIONS, Entry, Known, Shift, Side, Touched
from records.history.reader import History, Log
from records.history.search import Criteria

__all__ = ["CHANNELS", "OPERATIONS", "Criteria", "Entry", "History", "Known", "Log", "Shift", "Side", "Touched"]
