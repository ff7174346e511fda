"""What filters and sorting mean, in plain Python. It shares no code with `records/`."""

import operator
import re
import unicodedata
from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

# Both ends included, on Wednesday 15 July 2026.
PERIODS = {
    "today": ("2026-07-15", "2026-07-15"),
    "yesterday": ("2026-07-14", "2026-07-14"),
    "tomorrow": ("2026-07-16", "2026-07-16"),
    "this week": ("2026-07-13", "2026-07-19"),
    "last month": ("2026-06-01", "2026-06-30"),
    "next quarter": ("2026-10-01", "2026-12-31"),
    "last 2 years": ("2024-07-15", "2026-07-15"),
    "next 2 weeks": ("2026-07-15", "2026-07-29"),
    "15 days ago": ("2026-06-30", "2026-06-30"),
    "2026-03": ("2026-03-01", "2026-03-31"),
    "2026-Q2": ("2026-04-01", "2026-06-30"),
    "2026": ("2026-01-01", "2026-12-31"),
    "9999": ("9999-01-01", "9999-12-31"),
}

_ORDERED = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}


def caseless(text):
    """Unicode's canonical caseless form."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).casefold())


@dataclass(frozen=True)
class Reference:
    """Rows are flat, with a key for each path. A filter is (op, [filters]) or (path, op, value)."""

    kinds: dict
    zone: ZoneInfo

    def keeps(self, filter_, row):
        if len(filter_) == 3:
            path, op, given = filter_
            return self._holds(self.kinds[path], row[path], op, given)
        op, parts = filter_
        results = [self.keeps(part, row) for part in parts]
        return {"and": all(results), "or": any(results), "not": not all(results)}[op]

    def sorted(self, rows, sorts):
        """Empty values come last either way, and ties stay in the order of creation."""
        for path, descending in reversed(sorts):
            filled = [row for row in rows if row[path] is not None]
            filled.sort(key=lambda row: caseless(v) if isinstance(v := row[path], str) else v, reverse=descending)
            rows = filled + [row for row in rows if row[path] is None]
        return rows

    def _holds(self, kind, value, op, given):
        if op == "exists":
            return (value is not None) == given
        if op in ("ne", "not_in"):
            return not self._holds(kind, value, "eq" if op == "ne" else "in", given)
        if op == "in":
            return any(self._holds(kind, value, "eq", each) for each in given)
        if op == "eq" and given in (None, ""):
            return value is None
        if value is None:
            return False
        if kind == "list":
            return caseless(given) in map(caseless, value)
        match op:
            case "eq":
                return self._compare(kind, value, given) == 0
            case "between":
                return self._compare(kind, value, given[0]) >= 0 >= self._compare(kind, value, given[1])
            case "contains":
                return caseless(given) in caseless(value)
            case "starts_with":
                return caseless(value).startswith(caseless(given))
            case "ends_with":
                return caseless(value).endswith(caseless(given))
            case "regex":
                return re.search(given, value, re.IGNORECASE) is not None
        return _ORDERED[op](self._compare(kind, value, given), 0)

    def _compare(self, kind, value, given):
        """Below, at or above zero as the value is before, within or after what was given."""
        if kind in ("date", "datetime") and not re.search(r"T\d", given):
            low, high = map(date.fromisoformat, PERIODS.get(given, (given, given)))
            value = value if kind == "date" else value.astimezone(self.zone).date()
        elif kind == "datetime":
            moment = datetime.fromisoformat(given)
            low = high = (moment if moment.tzinfo else moment.replace(tzinfo=self.zone)).astimezone(UTC)
        elif isinstance(value, str):
            value, low, high = caseless(value), caseless(given), caseless(given)
        else:
            low = high = {"boolean": bool, "float": float}.get(kind, Decimal)(given)
        return (value > high) - (value < low)
