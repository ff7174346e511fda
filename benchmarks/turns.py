"""Turns with the planner, through each interface that takes them."""

import json
import statistics
import time
from collections.abc import Callable, Iterator
from itertools import cycle
from pathlib import Path
from urllib.parse import urlencode
from uuid import uuid4

from benchmarks.client import Client, medians
from benchmarks.report import Report
from benchmarks.servers import steward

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
# Each needs a statement that the server has not yet compiled.
_NEW_QUESTIONS = (
    "how many orders are there",
    "customers in France",
    "number of customers by country",
    "average order total",
    "total of orders by month",
    "the 3 cheapest products",
    "tickets by priority",
    "customers with no orders",
    "top 5 customers by number of orders",
    "orders over 1000 placed this year",
    "how many invoices are unpaid",
    "products sorted by stock",
    "orders from customers in Germany",
    "number of orders by status",
    "the latest 10 tickets",
)


def turn(client: Client, message: str, **more: str) -> dict:
    reply = client.post("/ai/v1/chat", {"message": message, **more})
    assert reply["confirmation"] or (reply["tool_calls"] and reply["tool_calls"][0]["result"]["success"]), reply
    return reply


def agent_settings(client: Client) -> dict:
    """Of an agent that may read all that the client may."""
    tables = sorted({tool["schema_name"] for tool in json.loads(client.get("/ai/v1/tools"))["tools"]})
    return {"name": "Timed", "system_prompt": "Be brief.", "status": "active", "data_scope": {"tables": tables}}


def each_interface(client: Client, agent_id: str, questions: Callable[[], Iterator[str]]) -> dict[str, float]:
    """Median milliseconds. Each interface is asked its own run of `questions`."""

    def streamed(message: str) -> None:
        assert '"success":true' in client.send("POST", "/ai/v1/chat", json.dumps({"message": message, "stream": True}))

    def in_the_chat(message: str) -> None:
        form = urlencode({"session_id": uuid4(), "message": message})
        assert "data: " in client.send("POST", "/chat/messages", form, "application/x-www-form-urlencoded")

    ways = {
        "`/ai/v1/chat`": lambda message: turn(client, message),
        "`/ai/v1/chat`, streamed": streamed,
        "`/v1/agents`": lambda message: client.post(f"/v1/agents/{agent_id}/messages", {"message": message}),
        "the chat page": in_the_chat,
    }
    works = [lambda way=way, asked=asked: way(next(asked)) for way in ways.values() for asked in [questions()]]
    return dict(zip(ways, medians(*works), strict=True))


def time_demo(report: Report, folder: Path) -> None:
    table, started = "The demo", time.perf_counter()
    with steward(folder, "demo") as server:
        Client(server.address).get("/login")
        report.add(table, "From `steward demo` to the first page, once", "ms", (time.perf_counter() - started) * 1000)
        client = server.client()
        each = medians(*(lambda question=question: turn(client, question) for question in DEMO_QUESTIONS))
        report.add(table, f"The slowest of {len(each)} questions", "ms", max(each))
        once = []
        for question in _NEW_QUESTIONS:
            started = time.perf_counter()
            turn(client, question)
            once.append((time.perf_counter() - started) * 1000)
        report.add(table, f"{len(once)} other questions, each asked once", "ms", statistics.median(once))
        agent_id = client.post("/v1/agents", agent_settings(client))["data"]["id"]
        taken = each_interface(client, agent_id, lambda: cycle(DEMO_QUESTIONS))
        for name, milliseconds in taken.items():
            report.add(table, f"Those questions in turn, through {name}", "ms", milliseconds)
        ratio = taken["`/v1/agents`"] / taken["`/ai/v1/chat`"]
        report.add(table, "A custom agent's message, against `/ai/v1/chat`", "ms", f"{ratio:.2f}x")
