"""Times every interface on a real server, with sign-in and a policy on, beside the peers."""

import os
import platform
import sqlite3
import tempfile
import time
from functools import partial
from pathlib import Path

import click

from benchmarks.agents import time_cursors
from benchmarks.changes import time_changes
from benchmarks.growth import time_growth
from benchmarks.orders import time_orders
from benchmarks.report import Report
from benchmarks.streams import time_streams
from benchmarks.turns import time_demo

_PARTS = ("demo", "orders", "changes", "cursors", "streams", "growth")


@click.command()
@click.option("--rows", type=int, multiple=True, default=(1000, 100_000, 1_000_000), show_default=True)
@click.option("--datasette", type=click.Path(exists=True), help="A datasette command, to time beside Steward.")
@click.option("--only", multiple=True, type=click.Choice(_PARTS))
@click.option("--database-url", default="", help="For the changes: an empty PostgreSQL database, in place of SQLite.")
def main(rows: tuple[int, ...], datasette: str | None, only: tuple[str, ...], database_url: str) -> None:
    """Print Markdown tables. It needs Linux, and wrk for the figures under load."""
    parts = {
        "demo": [time_demo],
        "orders": [partial(time_orders, rows=size, peer_command=datasette) for size in rows],
        "changes": [partial(time_changes, database_url=database_url)],
        "cursors": [time_cursors],
        "streams": [time_streams],
        "growth": [time_growth],
    }
    click.echo(f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}, {os.cpu_count()} cores")
    for name in only or _PARTS:
        report, started = Report(), time.monotonic()
        try:
            for part in parts[name]:
                with tempfile.TemporaryDirectory() as folder:
                    part(report, Path(folder))
        finally:
            click.echo(report)
        click.echo(f"{name}: {time.monotonic() - started:.0f} s", err=True)


if __name__ == "__main__":
    main()
