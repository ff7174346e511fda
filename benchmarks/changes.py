"""Times a change to many records, from its preview to its undo, over the API and through the chat's pages."""

import re
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlencode
from uuid import uuid4

from benchmarks.client import Client
from benchmarks.orders import OWNER, Orders
from benchmarks.report import Report
from benchmarks.servers import steward
from benchmarks.turns import turn

_ROWS, _COUNT = 100_000, 10_000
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


def time_changes(report: Report, folder: Path, database_url: str = "") -> None:
    orders = Orders(folder, _ROWS, STEWARD_DATABASE_URL=database_url)
    with steward(orders.home, STEWARD_DATABASE_URL=database_url) as server:
        client = server.client(OWNER)
        turn(client, "show order 7")
        for title, request in _REQUESTS.items():
            for interface, drive in (("API", _over_the_api), ("chat", _in_the_chat)):
                drive(client, watch := Stopwatch(), request.format(count=_COUNT), _COUNT)
                for step in _STEPS:
                    table = f"{_COUNT:,} of {_ROWS:,} orders, the slowest ms"
                    report.add(table, f"{title}, {interface}", step, max(watch.taken[step]))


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
