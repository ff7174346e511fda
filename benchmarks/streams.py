"""Many streamed turns at once from a slow model, with someone else reading pages meanwhile."""

import asyncio
import json
import resource
import statistics
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.client import Client
from benchmarks.instant_model import stream
from benchmarks.orders import CLERK, Orders
from benchmarks.report import Report
from benchmarks.servers import Server, steward

# By column: how many streams, the seconds over which they are opened, and the workers.
_RUNS = {
    "500, opened over 10 s": (500, 10, 2),
    "500, opened in one instant": (500, 0, 2),
    "700 over 14 s, on one worker": (700, 14, 1),
}
# A turn lasts longer than the opening does, so that all are open at once.
_WORDS, _PAUSE_SECONDS = 20, 0.75
_FUNCTION = {"name": "search_orders", "arguments": '{"limit": 5}'}
_CALL = stream([{"tool_calls": [{"index": 0, "id": "call00001", "function": _FUNCTION}]}], "tool_calls")
_ANSWER = stream([{"content": f"word{number} "} for number in range(_WORDS)], "stop")
_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
_AT_ONCE = "Answer at once."
_PAGE = "/records/orders"


@dataclass(frozen=True)
class Outcome:
    # Until the first event, or the refusal.
    milliseconds: float
    is_refused: bool
    is_whole: bool


def time_streams(report: Report, folder: Path) -> None:
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    home = Orders(folder, 1000).home
    for column, run in _RUNS.items():
        for row, figure in asyncio.run(_run(home, *run)).items():
            report.add("Streams", row, column, figure)


async def _run(home: Path, count: int, seconds: float, workers: int) -> dict[str, float | str]:
    async with await asyncio.start_server(_model, "127.0.0.1", 0, backlog=2048) as model:
        url = f"http://127.0.0.1:{model.sockets[0].getsockname()[1]}/v1"
        with steward(home, "serve", f"--workers={workers}", STEWARD_LLM_URL=url) as server:
            client, is_over = server.client(CLERK), threading.Event()
            await asyncio.to_thread(_warm_up, client)
            pages, before = asyncio.create_task(asyncio.to_thread(_read_pages, client, is_over)), server.cpu_seconds()
            sizes = asyncio.create_task(asyncio.to_thread(_watch_memory, server, is_over))
            try:
                outcomes = await asyncio.gather(*(_ask(server, client, n * seconds / count) for n in range(count)))
            finally:
                is_over.set()
            refused = [each.milliseconds for each in outcomes if each.is_refused]
            figures = {
                "Finished": f"{sum(each.is_whole for each in outcomes):,}",
                "Refused with a 503 and `Retry-After`": f"{len(refused):,}",
                "The first event, p95 ms": _p95([each.milliseconds for each in outcomes if not each.is_refused]),
                "A page meanwhile, p95 ms": _p95(await pages),
                "The server's CPU for each, ms": (server.cpu_seconds() - before) * 1000 / (count - len(refused)),
                "The server's most memory, MB": max(await sizes),
            }
    return figures | ({"A refusal, p95 ms": _p95(refused)} if len(refused) > 1 else {})


async def _model(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    """Calls a tool, and then answers word by word."""
    head = (await reader.readuntil(b"\r\n\r\n")).lower()
    body = await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
    *words, finish, done, end = _ANSWER if b'"role":"tool"' in body else _CALL
    writer.write(_HEAD)
    for word in words:
        await asyncio.sleep(0 if _AT_ONCE.encode() in body else _PAUSE_SECONDS)
        writer.write(word)
    writer.write(finish + done + end)
    writer.close()


async def _ask(server: Server, client: Client, delay: float) -> Outcome:
    await asyncio.sleep(delay)
    body, place = json.dumps({"message": "show some orders", "stream": True}), urlsplit(server.address)
    headers = client.headers | {"Host": place.netloc, "Content-Length": len(body)}
    lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    started = time.perf_counter()
    reader, writer = await asyncio.open_connection(place.hostname, place.port, limit=2**20)
    writer.write(f"POST /ai/v1/chat HTTP/1.1\r\n{lines}\r\n{body}".encode())
    head = await reader.readuntil(b"\r\n\r\n")
    is_refused = head.startswith(b"HTTP/1.1 503") and b"Retry-After" in head
    assert is_refused or head.startswith(b"HTTP/1.1 200"), head
    await reader.readuntil(b"}" if is_refused else b"data: ")
    taken = (time.perf_counter() - started) * 1000
    rest = b"" if is_refused else await reader.readuntil(b"\r\n0\r\n\r\n")
    writer.close()
    return Outcome(taken, is_refused, rest.count(b'"type":"content"') == _WORDS and b'"success":true' in rest)


def _warm_up(client: Client) -> None:
    """Each worker has templates and statements to compile. Connections that stay open spread over them all."""
    for reader in [Client(client.address) for _ in range(8)]:
        reader.headers = client.headers
        reader.get(_PAGE)
        reader.post("/ai/v1/chat", {"message": _AT_ONCE})


def _read_pages(client: Client, is_over: threading.Event) -> list[float]:
    taken = []
    while not is_over.wait(0.1):
        started = time.perf_counter()
        client.get(_PAGE)
        taken.append((time.perf_counter() - started) * 1000)
    return taken


def _watch_memory(server: Server, is_over: threading.Event) -> list[float]:
    sizes = []
    while not is_over.wait(1):
        sizes.append(server.megabytes())
    return sizes


def _p95(milliseconds: list[float]) -> float:
    return statistics.quantiles(milliseconds, n=20, method="inclusive")[-1]
