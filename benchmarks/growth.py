"""The same requests with ten times the entities, users and conversation length."""

import json
from contextlib import closing
from itertools import count
from pathlib import Path

from accounts.tenancy import Address
from accounts.users import NewUser, add_user
from app import Settings
from benchmarks.client import Client, medians
from benchmarks.report import Report
from benchmarks.servers import steward
from benchmarks.turn_cpu import furnish
from benchmarks.turns import turn
from models.base import utc_now
from tests.support.world import World

_ENTITIES, _USERS, _TURNS = 30, 300, 30
_TABLE = f"{_ENTITIES} entities, {_USERS} users and {_TURNS} turns, ms"


def time_growth(report: Report, folder: Path) -> None:
    for column, times in (("As many", 1), ("Ten times as many", 10)):
        for row, figure in _measure(folder / str(times), times).items():
            report.add(_TABLE, row, column, figure)


def _measure(home: Path, times: int) -> dict[str, float]:
    with closing(World(Settings(home), utc_now)) as world:
        furnish(world, _ENTITIES * times)
        for number in range(_USERS * times):
            with world.database.write() as session:
                add_user(session, Address(), NewUser(f"user{number}@example.com", "clerk"))
        token = world.user("owner@example.com", "domain_admin").token
    with steward(home, "serve", "--workers=1") as server:
        client, amounts = Client(server.address), count()
        client.headers["Authorization"] = f"Bearer {token}"

        def ask(**session: str) -> None:
            turn(client, f"tickets with an amount over {next(amounts)}", **session)

        def read_back() -> None:
            assert len(json.loads(client.get("/ai/v1/sessions/long"))["messages"]) >= 2 * _TURNS * times

        for _ in range(_TURNS * times):
            ask(session_id="long")
        works = {
            "A search, by its tool": lambda: client.post("/ai/v1/tools/search_ticket/invoke", {}),
            "The list of all tools": lambda: client.get("/ai/v1/tools"),
            "A list page": lambda: client.get("/records/ticket"),
            "The dashboard": lambda: client.get("/"),
            "The page of users": lambda: client.get("/admin/users"),
            "The page of quotas": lambda: client.get("/admin/quotas"),
            "The whole conversation": read_back,
            "A first turn": ask,
            "A turn in that conversation": lambda: ask(session_id="long"),
        }
        return {name: medians(work)[0] for name, work in works.items()} | {
            "The server's memory, MB": server.megabytes()
        }
