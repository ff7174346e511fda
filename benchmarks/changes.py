"""Times a change to many records, from its preview to its undo, over the API and through the chat's pages."""

import re
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlencode
from uuid import uuid4

import click

from benchmarks import data
from benchmarks.client import Client
from benchmarks.speed import ISOLATED
from steward.demo import PASSWORD
from tests.support.commands import run, running

_RUNS = 3
_OWNER = "owner@example.com"
_STEPS = ("Preview", "Approve", "Undo", "Preview of an undo", "Its approval")
_REQUESTS = {
    "Set a status": "set the status of orders with order id up to {count} to lost",
    "Raise an amount by 5%": "raise the amount of orders with order id up to {count} by 5%",
    "Delete": "delete orders with order id up to {count}",
}

_Answer = TypeVar("_Answer")


class Stopwatch:
    def __init__(self) -> None:
        self.taken: dict[str, list[float]] = defaultdict(list)

    def time(self, step: str, work: Callable[..., _Answer], *arguments: object) -> _Answer:
        started = time.perf_counter()
        answer = work(*arguments)
        self.taken[step].append((time.perf_counter() - started) * 1000)
        return answer


@click.command()
@click.option("--rows", default=100_000, show_default=True, help="In the table.")
@click.option("--count", default=10_000, show_default=True, help="In each change.")
@click.option("--database-url", default="", help="An empty PostgreSQL database, in place of SQLite.")
def main(rows: int, count: int, database_url: str) -> None:
    """Print a Markdown table of median milliseconds."""
    settings = ISOLATED | {"STEWARD_DATABASE_URL": database_url}
    with tempfile.TemporaryDirectory() as name:
        home = Path(name) / "home"
        run(home, "import", *data.write_csv(Path(name), rows), **settings)
        run(home, "user", "add", _OWNER, "--role", "domain_admin", "--password-stdin", stdin=PASSWORD, **settings)
        with running(home, "serve", **settings) as (address, _):
            client = Client(address).log_in(_OWNER, PASSWORD)
            click.echo(f"| {count:,} of {rows:,} orders | {' | '.join(_STEPS)} |\n|---|{'--:|' * len(_STEPS)}")
            for title, request in _REQUESTS.items():
                for interface, drive in (("API", _over_the_api), ("chat", _in_the_chat)):
                    watch = Stopwatch()
                    for _ in range(_RUNS):
                        drive(client, watch, request.format(count=count), count)
                    figures = (f"{statistics.median(watch.taken[step]):,.0f}" for step in _STEPS)
                    click.echo(f"| {title}, {interface} | {' | '.join(figures)} |")


def _over_the_api(client: Client, watch: Stopwatch, request: str, count: int) -> None:
    session = {"session_id": str(uuid4())}

    def change(message: str, previewing: str, approving: str) -> str:
        gate = watch.time(previewing, client.post, "/ai/v1/chat", {"message": message, **session})["confirmation"]
        answer = {"gate_id": gate["gate_id"], "approved": True, **session}
        [receipt] = watch.time(approving, client.post, "/ai/v1/loop/confirm", answer)["changes"]
        assert len(gate["affected_records"]) == receipt["total"] == count
        return receipt["change_id"]

    assert watch.time("Undo", client.post, f"/ai/v1/changes/{change(request, *_STEPS[:2])}/undo", {})["total"] == count
    change(request, *_STEPS[:2])
    change("undo that", *_STEPS[3:])


def _in_the_chat(client: Client, watch: Stopwatch, request: str, count: int) -> None:
    session_id = str(uuid4())

    def post(step: str, path: str, **fields: str) -> str:
        form = urlencode({"session_id": session_id, **fields})
        return watch.time(step, client.send, "POST", f"/chat/{path}", form, "application/x-www-form-urlencoded")

    def change(message: str, previewing: str, approving: str) -> str:
        card = post(previewing, "messages", message=message)
        assert f"of {count:,}" in card or count <= 25
        gate_id = re.findall(r'name="gate_id" value="(\w+)"', card)[0]
        return re.findall(r'data-change="([\w-]+)"', post(approving, "decisions", gate_id=gate_id, approved="true"))[0]

    change_id = change(request, *_STEPS[:2])
    assert "data-undone" in post("Undo", "undo", change_id=change_id, latest=change_id)
    change(request, *_STEPS[:2])
    change("undo that", *_STEPS[3:])


if __name__ == "__main__":
    main()
