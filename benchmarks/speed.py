"""Times Steward through each interface, on a real server, with sign-in and a policy on."""

import json
import os
import platform
import random
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import count, cycle
from pathlib import Path
from urllib.parse import urlencode
from uuid import uuid4

import click

from benchmarks import data
from benchmarks.client import Client, medians
from steward.demo import PASSWORD, SAMPLE_USERS
from tests.support.commands import run, running

# No model and no other database, whatever this shell has set.
ISOLATED = {"STEWARD_LLM_URL": "", "MISTRAL_API_KEY": "", "STEWARD_DATABASE_URL": ""}
CLERK = "clerk@example.com"
# Model-written.
DEMO_QUESTIONS = (
    "how many customers are in Germany",
    "unpaid invoices over 2000",
    "top 5 orders by total",
    "orders placed last month",
    "open tickets with high priority",
    "orders with no shipped date",
    "products with stock under 20",
    "show order 1200",
)


@click.command()
@click.option("--rows", type=int, multiple=True, default=(1000, 1_000_000), show_default=True)
@click.option("--datasette", type=click.Path(exists=True), help="A datasette command, to time beside Steward.")
def main(rows: tuple[int, ...], datasette: str | None) -> None:
    """Print median times, one request at a time, as Markdown tables."""
    click.echo(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as folder:
        time_demo(Path(folder))
    for size in rows:
        with tempfile.TemporaryDirectory() as folder:
            time_orders(Path(folder), size, datasette)


def heading(title: str) -> None:
    click.echo(f"\n| {title} | Steward, ms | Datasette, ms |\n|---|--:|--:|")


def report(name: str, *milliseconds: float) -> None:
    ours, theirs = [*(f"{each:,.1f}" for each in milliseconds), ""][:2]
    click.echo(f"| {name} | {ours} | {theirs} |")


def turn(client: Client, message: str) -> dict:
    reply = client.post("/ai/v1/chat", {"message": message})
    assert reply["confirmation"] or (reply["tool_calls"] and reply["tool_calls"][0]["result"]["success"]), reply
    return reply


def time_streams(client: Client, question: Callable[[], str], about: str) -> None:
    def as_json() -> None:
        assert '"success":true' in client.send(
            "POST", "/ai/v1/chat", json.dumps({"message": question(), "stream": True})
        )

    def as_html() -> None:
        form = urlencode({"session_id": uuid4(), "message": question()})
        assert "data: " in client.send("POST", "/chat/messages", form, "application/x-www-form-urlencoded")

    report(f"Turn, JSON stream: {about}", *medians(as_json))
    report(f"Turn, HTML stream: {about}", *medians(as_html))


def time_demo(folder: Path) -> None:
    heading("The demo")
    started = time.perf_counter()
    with running(folder, "demo", **ISOLATED) as (address, _):
        client = Client(address)
        client.get("/login")
        report("From `steward demo` to the first page, once", (time.perf_counter() - started) * 1000)
        client.log_in(SAMPLE_USERS[0].email, PASSWORD)
        each = medians(*(lambda question=question: turn(client, question) for question in DEMO_QUESTIONS))
        report(f"Turn, JSON: the fastest of {len(each)} questions", min(each))
        report(f"Turn, JSON: the slowest of {len(each)} questions", max(each))
        time_streams(client, cycle(DEMO_QUESTIONS).__next__, "those questions in turn")
        long_one = {"session_id": "long"}
        questions = cycle(DEMO_QUESTIONS)
        report(
            "Turn, JSON: those questions in one long conversation",
            *medians(lambda: client.post("/ai/v1/chat", long_one | {"message": next(questions)})),
        )


def add_clerk(home: Path, folder: Path) -> None:
    (folder / "policy.json").write_text(json.dumps(data.POLICY))
    run(home, "apply", folder / "policy.json", **ISOLATED)
    run(home, "user", "add", CLERK, "--role", "clerk", "--password-stdin", stdin=PASSWORD, **ISOLATED)


def time_orders(folder: Path, rows: int, datasette: str | None) -> None:
    heading(f"{rows:,} orders")
    home, files = folder / "home", data.write_csv(folder, rows)
    run(home, "import", *files, **ISOLATED)
    add_clerk(home, folder)
    with ExitStack() as stack:
        address, _ = stack.enter_context(running(home, "serve", **ISOLATED))
        peer = stack.enter_context(running_datasette(datasette, folder, rows)) if datasette else None
        client = Client(address).log_in(CLERK, PASSWORD)
        time_tools(client, peer, rows)
        time_turns(client, rows)
    report("`steward ask`: one order", *medians(lambda: run(home, "ask", "show order 7", "--as", CLERK, **ISOLATED)))


def time_tools(client: Client, peer: Client | None, rows: int) -> None:
    draw = random.Random(1)

    def call(tool: str, **arguments: object) -> dict:
        answer = client.post(f"/ai/v1/tools/{tool}/invoke", {"arguments": arguments})
        assert answer["success"], answer
        return answer["result"]

    def compare(name: str, ours: Callable[[], object], theirs: Callable[[], object]) -> None:
        report(name, *medians(ours, *([theirs] if peer else [])))

    def compare_pages(name: str, table: str, field: str, values: list) -> None:
        def ours(value: object) -> int:
            return call("search_orders", filters={field: value}, sort=[{"field": "amount", "order": "desc"}])["total"]

        def theirs(value: object) -> int:
            options = {field: value, "_sort_desc": "amount", "_size": 50, "_nosuggest": 1, "_shape": "objects"}
            return json.loads(peer.get(f"/peer/{table}.json", **options))["filtered_table_rows_count"]

        assert peer is None or ours(values[0]) == theirs(values[0])
        compare(name, lambda: ours(draw.choice(values)), lambda: theirs(draw.choice(values)))

    numbers = draw.sample(range(1, rows + 1), min(rows, 1000))
    uuids = [each["uuid"] for each in call("search_orders", filters={"order_id": {"in": numbers}}, limit=1000)["items"]]
    compare(
        "Tool: one record",
        lambda: call("get_orders", uuid=draw.choice(uuids)),
        lambda: json.loads(peer.get(f"/peer/orders/{draw.choice(numbers)}.json", _shape="objects")),
    )
    customers = list(range(1, data.customer_count(rows) + 1))
    compare_pages("Tool: a sorted page with its total, by a reference", "orders", "customer_id", customers)
    compare_pages("The same by city, Datasette as it comes", "orders", "city", data.CITIES)
    compare_pages("The same by city, Datasette indexed by hand", "tuned", "city", data.CITIES)
    amounts = count(10_000)
    report("Tool: an update", *medians(lambda: call("update_orders", uuid=draw.choice(uuids), amount=next(amounts))))


def time_turns(client: Client, rows: int) -> None:
    draw, amounts = random.Random(2), count(20_000)

    def one_order() -> str:
        return f"show order {draw.randint(1, rows)}"

    def change() -> None:
        reply = turn(client, f"set the amount of order {draw.randint(1, rows)} to {next(amounts)}")
        gate = {"session_id": reply["session_id"], "gate_id": reply["confirmation"]["gate_id"], "approved": True}
        assert client.post("/ai/v1/loop/confirm", gate)["tool_calls"][0]["result"]["success"]

    report("Turn, JSON: one order", *medians(lambda: turn(client, one_order())))
    time_streams(client, one_order, "one order")
    over = "how many orders have an amount over {}"
    report("Turn, JSON: a count over an amount", *medians(lambda: turn(client, over.format(draw.randint(1, 5000)))))
    named = "orders in {}, highest amount first"
    report(
        "Turn, JSON: a city that is looked up", *medians(lambda: turn(client, named.format(draw.choice(data.CITIES))))
    )
    report("Turn and approval: an update", *medians(change))


@contextmanager
def running_datasette(command: str, folder: Path, rows: int) -> Iterator[Client]:
    data.write_sqlite(folder / "peer.db", rows)
    log = folder / "datasette.log"
    line = [command, "serve", str(folder / "peer.db"), "--port", "0", "--setting", "sql_time_limit_ms", "10000"]
    with log.open("w") as errors, subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=errors) as process:
        try:
            while not (address := re.search(r"http://[\d.]+:\d+", log.read_text())):
                assert process.poll() is None, log.read_text()
                time.sleep(0.1)
            yield Client(address[0])
        finally:
            process.terminate()


if __name__ == "__main__":
    main()
