"""Times what a large table costs: importing it, its pages, grouped totals and exports. For Linux and macOS."""

import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import click

from benchmarks import data
from benchmarks.client import Client, medians
from benchmarks.speed import CLERK, ISOLATED, add_clerk, turn
from models import jsontext
from steward.demo import PASSWORD
from tests.support.commands import COMMAND, running

_RUNS = 3
# Longer than an index takes to build.
_SETTLING_SECONDS = 4
GROUPINGS = {
    "total amount by status": "SELECT status, sum(amount) FROM orders GROUP BY 1",
    "total amount by city": "SELECT city, sum(amount) FROM orders GROUP BY 1",
    "total amount by month": "SELECT strftime('%Y-%m', placed), sum(amount) FROM orders GROUP BY 1",
    "total amount by customer": (
        "SELECT name, sum(amount) FROM orders JOIN customers USING (customer_id) GROUP BY customer_id ORDER BY name"
    ),
}


@click.command()
@click.option("--rows", default=1_000_000, show_default=True)
@click.option("--only", multiple=True, type=click.Choice(["import", "pages", "totals", "exports"]))
def main(rows: int, only: tuple[str, ...]) -> None:
    """Print Markdown tables."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files, home = data.write_csv(folder, rows), folder / "home"
        if "import" in only or not only:
            time_import(folder, files)
        measured([*COMMAND, "import", *files], home)
        add_clerk(home, folder)
        with running(home, "serve", **ISOLATED) as (address, _):
            client = Client(address).log_in(CLERK, PASSWORD)
            if "totals" in only or not only:
                time_totals(client, folder, rows)
            if "pages" in only or not only:
                time_pages(client, rows)
        if "exports" in only or not only:
            time_exports(home)


def measured(line: Sequence[object], home: Path) -> tuple[float, float]:
    """Seconds, and the most memory in MB."""
    environment, started = {**os.environ, **ISOLATED, "STEWARD_HOME": str(home)}, time.perf_counter()
    with subprocess.Popen(list(map(str, line)), env=environment, cwd=home.parent, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, line
    return time.perf_counter() - started, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def time_import(folder: Path, files: list[Path]) -> None:
    ours, theirs = [], []
    for number in range(_RUNS):
        home = folder / f"run{number}"
        ours.append(measured([*COMMAND, "import", *files], home))
        peer = [
            sys.executable,
            "-m",
            "sqlite_utils",
            "insert",
            home / "peer.db",
            "orders",
            files[1],
            "--csv",
            "--silent",
        ]
        theirs.append(measured(peer, home))
    click.echo("\n| Importing the CSV files | Seconds | Memory, MB |\n|---|--:|--:|")
    for name, runs in (("`steward import`", ours), ("`sqlite-utils insert`, the orders alone", theirs)):
        seconds, megabytes = zip(*runs, strict=True)
        click.echo(f"| {name} | {statistics.median(seconds):.1f} | {max(megabytes):.0f} |")


def time_totals(client: Client, folder: Path, rows: int) -> None:
    data.write_sqlite(folder / "bare.db", rows)
    click.echo("\n| A turn that asks for | Steward, ms | The SQL on bare SQLite, ms |\n|---|--:|--:|")
    with closing(sqlite3.connect(folder / "bare.db")) as bare:
        for question, sql in GROUPINGS.items():
            result, expected = turn(client, question)["tool_calls"][0]["result"], bare.execute(sql).fetchall()
            assert result["total"] == len(expected)
            assert round([*result["items"][0].values()][-1], 2) in {round(total, 2) for _, total in expected}
            ours, theirs = medians(
                lambda asked=question: turn(client, asked), lambda sql=sql: bare.execute(sql).fetchall()
            )
            click.echo(f"| {question} | {ours:,.0f} | {theirs:,.0f} |")


def time_pages(client: Client, rows: int) -> None:
    def uuid_of(entity: str) -> str:
        return client.post(f"/ai/v1/tools/search_{entity}/invoke", {"arguments": {"limit": 1}})["result"]["items"][0][
            "uuid"
        ]

    pages = {
        "The list": ("orders", {}),
        "Its last page": ("orders", {"page": rows // 50}),
        "Sorted by amount": ("orders", {"sort": "amount", "order": "desc"}),
        "Sorted by customer": ("orders", {"sort": "customer_id"}),
        "Filtered by city": ("orders", {"filter": jsontext.dumps({"city": data.CITIES[7]})}),
        "Filtered by a rare code": ("orders", {"filter": jsontext.dumps({"tracking_code": "TR0000000000"})}),
        "Searched for a common word": ("orders", {"q": data.CITIES[9]}),
        "Searched for a word that is nowhere": ("orders", {"q": "zebra"}),
        "An order": (f"orders/{uuid_of('orders')}", {}),
        "Its form": (f"orders/{uuid_of('orders')}/edit", {}),
        "A customer with its orders": (f"customers/{uuid_of('customers')}", {}),
    }
    click.echo("\n| Page | The first time, ms | Later, ms |\n|---|--:|--:|")
    for name, (path, parameters) in pages.items():
        started = time.perf_counter()
        client.get(f"/records/{path}", **parameters)
        first = (time.perf_counter() - started) * 1000
        time.sleep(_SETTLING_SECONDS)
        [later] = medians(lambda path=path, parameters=parameters: client.get(f"/records/{path}", **parameters))
        click.echo(f"| {name} | {first:,.0f} | {later:,.0f} |")


def time_exports(home: Path) -> None:
    click.echo("\n| `steward ask`, once | Seconds | Memory, MB |\n|---|--:|--:|")
    for kind, suffix in (("CSV", "csv"), ("Excel", "xlsx")):
        seconds, megabytes = measured([*COMMAND, "ask", f"export all orders to {kind}", "--as", CLERK], home)
        assert list(home.parent.glob(f"Orders *.{suffix}"))
        click.echo(f"| Export all orders to {kind} | {seconds:.1f} | {megabytes:.0f} |")


if __name__ == "__main__":
    main()
