"""Writers in several processes, competing for SQLite's one lock."""

import sqlite3
import threading
from contextlib import closing

import pytest

from models.outages import UNAVAILABLE, BusyError
from tests.faults.servers import Caller, until
from tests.records.documents import app, column, schema, typed
from tests.support.world import World

pytestmark = pytest.mark.sqlite_only

ROWS = 30_000


def test_no_write_is_refused_or_lost_beside_an_import_and_a_conversion(shop, serve, pool):
    callers, done, counts = [Caller(shop.admin, serve()) for _ in range(2)], threading.Event(), [0] * 6

    def keep_adding(number):
        while not done.is_set():
            result = callers[number % 2].invoke("update_order", uuid=shop.orders[0]["uuid"], total={"add": 1})
            assert result["success"], result
            counts[number] += 1
            done.wait(0.05)

    writers = [pool.submit(keep_adding, number) for number in range(6)]
    try:
        until(lambda: all(counts) or any(each.done() for each in writers))
        loaded = callers[0].load("parts.csv", "size\n" + "".join(f"{n}.5\n" for n in range(ROWS)))
        converted = callers[1].request("PUT", "/api/v1/app", app(schema("Parts", typed("size", "string"))))
    finally:
        done.set()
    assert [each.result() for each in writers] == [None] * 6
    assert (loaded.status_code, converted.status_code) == (200, 200), converted.text
    assert column(callers[0], "order", "total")[0] == 10 + sum(counts)
    assert callers[0].invoke("search_parts", filters={"size": {"contains": ".5"}})["total"] == ROWS


def test_a_lock_that_outlasts_the_wait_is_never_called_locked(shop, monkeypatch):
    monkeypatch.setattr("models.database.WRITE_WAIT_SECONDS", 0.05)
    shop.admin.world = impatient = World(shop.world.settings, shop.world.clock)
    with closing(impatient), closing(sqlite3.connect(impatient.settings.home / "steward.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        refused = shop.admin.request("POST", "/ai/v1/tools/create_ticket/invoke", {"arguments": {"subject": "A"}})
        assert (refused.status_code, refused.json["message"], refused.headers["Retry-After"]) == (503, UNAVAILABLE, "5")
        # What a command prints.
        with pytest.raises(BusyError, match=r"^The database is busy with a long write"):
            shop.admin.create("ticket", {"subject": "A"})
        assert shop.admin.invoke("search_ticket")["total"] == 3
