"""Times every interface on one table of orders, as a clerk whose policy hides a field."""

import json
import random
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from io import BytesIO
from itertools import count
from pathlib import Path
from urllib.parse import urlencode

from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from benchmarks import data
from benchmarks.client import Client, medians
from benchmarks.load import CONNECTIONS, Request, under_load
from benchmarks.report import Report
from benchmarks.servers import ISOLATED, Server, datasette, measured, steward
from benchmarks.turns import agent_settings, each_interface, turn
from records.indexing import LARGE_ROWS, PAUSE_SECONDS, SLOW_SECONDS
from steward.demo import PASSWORD
from tests.support.commands import COMMAND, run

CLERK, OWNER = "clerk@example.com", "owner@example.com"
GROUPINGS = {
    "total amount by status": "SELECT status, sum(amount) FROM orders GROUP BY 1",
    "total amount by city": "SELECT city, sum(amount) FROM orders GROUP BY 1",
    "sum of amount by city": "SELECT city, sum(amount) FROM tuned GROUP BY 1",
    "total amount by month": "SELECT strftime('%Y-%m', placed), sum(amount) FROM orders GROUP BY 1",
    "total amount by customer": (
        "SELECT name, sum(amount) FROM orders JOIN customers USING (customer_id) GROUP BY customer_id ORDER BY name"
    ),
}
_TOOLS, _TOTALS, _TURNS = "A tool, ms (Datasette)", "A grouped total as a turn, ms (Datasette)", "A turn, ms"
# A larger workbook would take most of the whole run's time.
_MOST_IN_EXCEL = 100_000


class Orders:
    """An install that holds them, with a clerk and an owner."""

    def __init__(self, folder: Path, rows: int, **settings: str) -> None:
        self.rows, self.home, self.files = rows, folder / "home", data.write_csv(folder, rows)
        self.importing = measured([*COMMAND, "import", *self.files], self.home, **settings)
        (policy := folder / "policy.json").write_text(json.dumps(data.POLICY))
        settings = ISOLATED | settings
        run(self.home, "apply", policy, **settings)
        for email, role in ((CLERK, "clerk"), (OWNER, "domain_admin")):
            run(self.home, "user", "add", email, "--role", role, "--password-stdin", stdin=PASSWORD, **settings)


def time_orders(report: Report, folder: Path, rows: int, peer_command: str | None) -> None:
    orders = Orders(folder, rows)
    with ExitStack() as stack:
        server, peer = stack.enter_context(steward(orders.home)), None
        if peer_command:
            data.write_sqlite(folder / "peer.db", rows)
            peer = stack.enter_context(datasette(peer_command, folder / "peer.db"))
        timer = Timer(report, rows, server, peer)
        for part in (timer.reads, timer.totals, timer.turns, timer.pages, timer.administration):
            part()
        report.add("The server", "Memory after all that, MB", f"{rows:,}", server.megabytes())
    _time_commands(report, orders)
    with steward(orders.home) as server:
        Timer(report, rows, server, None).uploading(orders.files[1])


class Timer:
    def __init__(self, report: Report, rows: int, server: Server, peer: Server | None) -> None:
        self._report, self._rows, self._server, self._peer = report, rows, server, peer
        self._client, self._owner = server.client(CLERK), server.client(OWNER)
        self._their_client = Client(peer.address) if peer else None
        self._draw, self._amounts = random.Random(1), count(10_000)
        self._numbers = self._draw.sample(range(1, rows + 1), min(rows, 1000))
        found = self._call("search_orders", filters={"order_id": {"in": self._numbers}}, limit=1000)
        self._uuids = [each["uuid"] for each in found["items"]]

    def reads(self) -> None:
        ours = [_invocation("get_orders", uuid=uuid) for uuid in self._uuids]
        self._compare("One record", ours, [(f"/peer/orders/{n}.json?_shape=objects", None) for n in self._numbers])
        customers = range(1, min(data.customer_count(self._rows), 1000) + 1)
        for field, table, values in (("city", "tuned", data.CITIES), ("customer_id", "orders", customers)):
            sort = [{"field": "amount", "order": "desc"}]
            ours = [_invocation("search_orders", filters={field: each}, sort=sort) for each in values]
            options = {"_sort_desc": "amount", "_size": 50, "_nosuggest": 1, "_shape": "objects"}
            theirs = [(f"/peer/{table}.json?{urlencode({field: each} | options)}", None) for each in values]
            name = f"A sorted page with its total, by {field.removesuffix('_id')}"
            self._first(_TOOLS, name, lambda first=ours[0]: _sent(self._client, first))
            if self._their_client:
                total = _sent(self._their_client, theirs[0])["filtered_table_rows_count"]
                assert _sent(self._client, ours[0])["result"]["total"] == total
            self._compare(name, ours, theirs, loaded=field == "city")
        self._time(_TOOLS, "An update", lambda: self._call("update_orders", uuid=self._uuid(), amount=self._amount()))

    def totals(self) -> None:
        for question, sql in GROUPINGS.items():
            asking = lambda question=question: turn(self._client, question)  # noqa: E731
            theirs = (f"/peer.json?{urlencode({'sql': sql, '_shape': 'arrays'})}", None)
            is_tuned = "tuned" in sql
            name = question + ", Datasette indexed by hand" * is_tuned
            self._first(_TOTALS, question, asking, is_shown=not is_tuned)
            if self._their_client and len(expected := _sent(self._their_client, theirs)["rows"]) < 1000:
                assert asking()["tool_calls"][0]["result"]["total"] == len(expected)
            self._time(_TOTALS, name, asking, lambda theirs=theirs: _sent(self._their_client, theirs))
        facet = ("/peer/orders.json?_facet=city&_facet_size=125&_size=0&_nosuggest=1&_nocount=1", None)
        name, counting = (
            "how many orders by city, against a facet",
            lambda: turn(self._client, "how many orders by city"),
        )
        self._first(_TOTALS, name, counting)
        self._time(_TOTALS, name, counting, lambda: _sent(self._their_client, facet)["facet_results"]["city"])

    def turns(self) -> None:
        client, draw = self._client, self._draw

        def change() -> None:
            reply = turn(client, f"set the amount of order {draw.randint(1, self._rows)} to {self._amount()}")
            gate = {"session_id": reply["session_id"], "gate_id": reply["confirmation"]["gate_id"], "approved": True}
            assert client.post("/ai/v1/loop/confirm", gate)["tool_calls"][0]["result"]["success"]

        agent_id = self._owner.post("/v1/agents", agent_settings(self._owner))["data"]["id"]
        taken = each_interface(client, agent_id, lambda: (f"show order {draw.randint(1, self._rows)}" for _ in count()))
        for name, milliseconds in taken.items():
            self._add(_TURNS, f"One order, through {name}", milliseconds)
        for name, work in {
            "A count over an amount": lambda: turn(client, f"how many orders are over {draw.randint(1, 5000)}"),
            "A city's orders, sorted": lambda: turn(
                client, f"orders in {draw.choice(data.CITIES)}, highest amount first"
            ),
            "An update and its approval": change,
            "A chart of a grouped total": lambda: turn(client, "chart total amount by month"),
            "A PDF report of it": lambda: turn(client, "a PDF report of total amount by month"),
        }.items():
            self._first(_TURNS, name, work, is_shown=False)
            self._time(_TURNS, name, work)

    def pages(self) -> None:
        customer = self._call("search_customers", limit=1)["items"][0]["uuid"]
        pages = {
            "The list": ("orders", {}),
            "Its last page": ("orders", {"page": self._rows // 50}),
            "Sorted by amount": ("orders", {"sort": "amount", "order": "desc"}),
            "Sorted by customer": ("orders", {"sort": "customer_id"}),
            "Filtered by city": ("orders", {"filter": json.dumps({"city": data.CITIES[7]})}),
            "Searched for a common word": ("orders", {"q": data.CITIES[9]}),
            "Searched for a word that is nowhere": ("orders", {"q": "zebra"}),
            "An order": (f"orders/{self._uuid()}", {}),
            "Its form": (f"orders/{self._uuid()}/edit", {}),
            "A customer with its orders": (f"customers/{customer}", {}),
        }
        for name, (path, parameters) in pages.items():
            work = lambda path=path, parameters=parameters: self._client.get(f"/records/{path}", **parameters)  # noqa: E731
            self._first("A page, ms", name, work, is_shown=False)
            self._time("A page, ms", name, work)
        self._time("A page, ms", "The dashboard", lambda: self._client.get("/"))

    def administration(self) -> None:
        table = "`/api/v1`, ms"
        self._time(table, "Signing in", lambda: self._server.client(CLERK))
        self._time(table, "The audit log", lambda: self._owner.get("/api/v1/audit"))
        self._time(table, "The schemas and policies", lambda: self._owner.get("/api/v1/app"))

    def uploading(self, file: Path) -> None:
        """Last, since it adds an entity."""
        parts = {"entity": "uploaded", "file": FileStorage(BytesIO(file.read_bytes()), file.name)}
        boundary, body = encode_multipart(parts)
        kind, started = f"multipart/form-data; boundary={boundary}", time.perf_counter()
        answer = json.loads(self._owner.send("POST", "/api/v1/import", body.decode(), kind))
        self._add("`/api/v1`, ms", "An import, once", (time.perf_counter() - started) * 1000)
        assert answer["entities"][0]["added"] == self._rows

    def _compare(self, name: str, ours: list[Request], theirs: list[Request], *, loaded: bool = True) -> None:
        def our_work() -> None:
            assert _sent(self._client, self._draw.choice(ours))["success"]

        self._time(_TOOLS, name, our_work, lambda: _sent(self._their_client, self._draw.choice(theirs)))
        if loaded and shutil.which("wrk"):
            sides = [(self._server, ours, self._client.headers), *([(self._peer, theirs, {})] if self._peer else [])]
            rates, cpu = zip(*(under_load(*side) for side in sides), strict=True)
            table = f"Under {CONNECTIONS} connections (Datasette)"
            self._add(table, f"{name}: requests a second", *rates)
            self._add(table, f"{name}: CPU ms a request", *cpu)

    def _first(self, table: str, name: str, work: Callable[[], object], *, is_shown: bool = True) -> None:
        """Does it once, and waits for any index that this makes Steward build."""
        started = time.perf_counter()
        work()
        taken = time.perf_counter() - started
        if is_shown:
            self._add(table, f"{name}, the first time", taken * 1000)
        if self._rows >= LARGE_ROWS and taken >= SLOW_SECONDS:
            time.sleep(PAUSE_SECONDS)
            before = -1.0
            while (now := self._server.cpu_seconds()) - before > 0.03:
                before = now
                time.sleep(PAUSE_SECONDS + 0.1)

    def _time(self, table: str, name: str, *works: Callable[[], object]) -> None:
        """The second piece of work, if any, is the peer's."""
        self._add(table, name, *medians(*works[: 2 if self._peer else 1]))

    def _add(self, table: str, name: str, *figures: float) -> None:
        self._report.add(table, name, f"{self._rows:,}", *figures)

    def _call(self, tool: str, **arguments: object) -> dict:
        answer = _sent(self._client, _invocation(tool, **arguments))
        assert answer["success"], answer
        return answer["result"]

    def _uuid(self) -> str:
        return self._draw.choice(self._uuids)

    def _amount(self) -> int:
        return next(self._amounts)


def _invocation(tool: str, **arguments: object) -> Request:
    return f"/ai/v1/tools/{tool}/invoke", json.dumps({"arguments": arguments})


def _sent(client: Client, request: Request) -> dict:
    return json.loads(client.send("POST" if request[1] else "GET", *request))


def _time_commands(report: Report, orders: Orders) -> None:
    home, column, seconds, memory = orders.home, f"{orders.rows:,}", "A command, seconds", "A command's memory, MB"
    peer = [sys.executable, "-m", "sqlite_utils", "insert", "utils.db", "orders", orders.files[1], "--csv", "--silent"]
    taken = {"`steward import` (`sqlite-utils insert`)": [orders.importing, measured(peer, home)]}
    questions = {"one order": "show order 7", "a CSV export": "export all orders to CSV"}
    if orders.rows <= _MOST_IN_EXCEL:
        questions["an Excel export"] = "export all orders to Excel"
    for name, question in questions.items():
        taken[f"`steward ask`: {name}"] = [measured([*COMMAND, "ask", question, "--as", CLERK], home)]
    assert len(list(home.parent.glob("Orders *"))) == len(questions) - 1
    taken["`steward backup`"] = [measured([*COMMAND, "backup", "copy.zip"], home)]
    for name, sides in taken.items():
        for table, figures in zip((seconds, memory), zip(*sides, strict=True), strict=True):
            report.add(table, name, column, *figures)
