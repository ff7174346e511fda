"""Tables to write, with no database behind them."""

from datetime import datetime
from zoneinfo import ZoneInfo

from files.output.table import Table
from records.names import label_for
from records.schema import Field

TOKYO = ZoneInfo("Asia/Tokyo")
NOW = datetime(2026, 7, 15, 9, 30, tzinfo=TOKYO)


def field(name, type_="string", label=None, **details):
    return Field(name, type_, label or label_for(name), **({"scale": 2} if type_ == "decimal" else {}) | details)


def table(columns, rows, keys=(), title="Orders", reading="orders where status is open", now=NOW, total=None):
    batches = (rows[start : start + 100] for start in range(0, len(rows), 100))
    return Table(title, reading, columns, len(rows) if total is None else total, batches, now, tuple(keys))
