"""`kill -9` in the middle of each kind of work, and then a restart."""

from decimal import Decimal

import httpx2
import pytest
from sqlalchemy import text, update

from agent.turn import LEASE
from files.uploads import SILENT_FOR
from models.conversations import Conversation
from models.imports import Upload
from tests.faults.servers import Caller, contents, until
from tests.faults.traps import table_of, trap
from tests.records.documents import app, column, schema, typed
from tests.support.model import HangUp, call, say

pytestmark = pytest.mark.both_databases

PARTS = "code,price\n" + "".join(f"P{n},{n}.50\n" for n in range(500))


@pytest.fixture
def admin(shop, serve):
    return Caller(shop.admin, serve())


@pytest.fixture
def kill_during(world, admin, pool):
    def kill(work, action, table):
        """Kills the server once the work has made that write, and starts another. Gives the tables that changed."""
        before = contents(world)
        with trap(world, action, table) as wait:
            working = pool.submit(work)
            wait()
            admin.server.kill()
            outcome = working.exception()
            admin.server.restart()
        assert isinstance(outcome, httpx2.TransportError | None)
        with world.database.read() as session:
            if world.database.is_sqlite:
                assert session.scalar(text("PRAGMA integrity_check")) == "ok"
            else:
                until(lambda: not _staged(world))
        until(lambda: not any(admin.server.temporary.iterdir()))
        after = contents(world)
        return {name for name in before | after if before.get(name) != after.get(name)}

    return kill


def _staged(world):
    with world.database.read() as session:
        return session.scalar(text("SELECT count(*) FROM pg_class WHERE relpersistence = 't'"))


def test_a_bulk_change_is_not_begun_and_its_gate_still_waits(shop, admin, model, kill_during):
    shop.admin.create("order", *({"number": n, "total": 1} for n in range(100, 400)))
    model.will(call("update_order", {"filters": {"number": {"gte": 100}}, "total": {"add": 1}}), say("Raised."))
    reply = admin.chat("raise them")
    assert admin.invoke("create_ticket", subject="Acknowledged")["success"]
    # The journal is written after the records.
    assert kill_during(lambda: admin.confirm(reply), "INSERT", "journal_records") == set()
    assert "Acknowledged" in column(admin, "ticket", "subject")
    assert admin.confirm(reply)["status"] == "completed"
    assert admin.invoke("search_order", filters={"total": 2})["total"] == 300


def test_an_import_leaves_no_entity_row_or_copy_of_its_file(admin, kill_during):
    assert kill_during(lambda: admin.load("parts.csv", PARTS), "INSERT", "journal") == set()
    assert admin.load("parts.csv", PARTS).json()["entities"][0]["added"] == 500


def test_an_import_at_the_page_can_be_tried_again(world, admin, kill_during):
    path, form = admin.previewed("parts.csv", PARTS)
    assert kill_during(lambda: admin.visit(path, "POST", data=form), "INSERT", "journal") == {"uploads"}
    with world.database.write() as session:
        session.execute(update(Upload).values(updated_at=world.clock() - SILENT_FOR))
    assert "Try again" in admin.visit(path).text
    admin.visit(path, "POST")
    admin.visit(path, "POST", data=admin.form_at(path))
    until(lambda: "parts" in [entity.name for entity in admin.view.readable])
    assert admin.invoke("search_parts")["total"] == 500


def test_a_schema_change_leaves_even_its_finished_entities_as_they_were(world, admin, kill_during):
    world.apply(app(schema("Bin", "size"), schema("Crate", "size")))
    for entity in ("bin", "crate"):
        admin.create(entity, {"size": "1.5"}, {"size": "20"})
    changed = app(*(schema(name, typed("size", "decimal"), "label") for name in ("Added", "Bin", "Crate")))
    last = table_of(admin, "crate")
    assert kill_during(lambda: admin.request("PUT", "/api/v1/app", changed), "UPDATE", last) == set()
    assert column(admin, "bin", "size") == ["1.5", "20"]
    assert admin.request("PUT", "/api/v1/app", changed).status_code == 200
    assert column(admin, "bin", "size") == column(admin, "crate", "size") == [Decimal("1.5"), 20]


def test_a_turn_keeps_what_it_saved_and_its_session_goes_on_when_the_lease_lapses(world, admin, model, pool):
    silence = HangUp()
    model.will(call("create_ticket", {"subject": "Saved"}), say("Half a sen", silence), say("Still here."))
    asking = pool.submit(admin.chat, "add a ticket", session_id="s")
    assert silence.waiting.wait(60)
    admin.server.kill()
    assert isinstance(asking.exception(), httpx2.TransportError)
    admin.server.restart()

    assert "still answering" in admin.chat("and now?", 409, session_id="s")["message"]
    with world.database.write() as session:
        session.get_one(Conversation, "s").lease_expires_at -= LEASE
    assert admin.chat("and now?", session_id="s")["response"] == "Still here."
    assert [result["success"] for result in model.results()] == [True]
    assert column(admin, "ticket", "subject").count("Saved") == 1
