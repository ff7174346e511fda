"""The databases that `make_release.py` wrote, with something in every table, open whole and go on working."""

import json
import sqlite3
from contextlib import closing
from decimal import Decimal
from types import SimpleNamespace

import psycopg
import pytest

from accounts.invitations import invited_user
from accounts.single_sign_on import admit
from agent.pins.board import Board
from files.uploads import Uploads
from tests.blueprints.pages.visiting import Chat, signed_in, words
from tests.files.importing import Importer
from tests.models.make_release import ADA, FOLDER, PARTS, SIGN_ON, settings_for
from tests.models.test_released_database import person
from tests.records.documents import column, item
from tests.support.agents import answer
from tests.support.changing import undo
from tests.support.model import say
from tests.support.world import World

pytestmark = pytest.mark.both_databases

TABLES = {
    "sqlite": "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'",
    "postgresql": "SELECT tablename FROM pg_tables WHERE schemaname = 'public'",
}


def rows_of(connection, table, columns="*"):
    cursor = connection.execute(f"SELECT {columns} FROM {table}")
    return ", ".join(f'"{each[0]}"' for each in cursor.description), sorted(map(repr, cursor))


@pytest.fixture(params=sorted({path.name.partition("-")[0] for path in FOLDER.glob("*.sql")}))
def release(request, tmp_path, database_url, model):
    kind = "postgresql" if database_url else "sqlite"
    stem = FOLDER / f"{request.param}-{kind}"

    def connect():
        return closing(
            psycopg.connect(database_url, autocommit=True) if database_url else sqlite3.connect(tmp_path / "steward.db")
        )

    with connect() as connection:
        (connection.execute if database_url else connection.executescript)(
            stem.with_suffix(".sql").read_bytes().decode()
        )
    with connect() as connection:
        before = {name: rows_of(connection, name) for (name,) in connection.execute(TABLES[kind]).fetchall()}
    del before["alembic_version"]
    with closing(World(settings_for(tmp_path, database_url, model))) as world:
        with connect() as connection:
            after = {name: rows_of(connection, name, columns) for name, (columns, _) in before.items()}
        kept = json.loads(stem.with_suffix(".json").read_text())
        yield SimpleNamespace(world=world, kept=kept, before=before, after=after)


def test_every_value_is_kept_and_every_feature_goes_on_from_it(release, model, tmp_path):
    assert release.after == release.before
    assert all(rows for _, rows in release.before.values())
    world, kept = release.world, release.kept
    admin, ada, records = person(world, "admin@example.com"), person(world, ADA.email), world.services.records

    assert world.services.sign_ins.authenticate(ADA.email, "correct horse").full_name == "Ada Łęcka"
    assert world.services.sign_ins.refresh(kept["refresh_token"]).access_token
    with world.database.write() as session:
        assert admit(session, SIGN_ON, ADA).user_id == ada.user_id
        assert invited_user(session, kept["invitation"], world.clock()).email == "member@example.com"
    exchanged = [
        world.client.post("/api/v1/auth/exchange", json={"token": kept[each]}) for each in ("spent_voucher", "voucher")
    ]
    assert [each.status_code for each in exchanged] == [401, 200]
    quotas = admin.request("GET", "/api/v1/quotas").json
    assert (quotas["domain"], quotas["used"]) == (100, 4)

    assert [(each["total"], "cost" in each) for each in ada.invoke("search_order")["items"]] == [
        (10, False),
        (Decimal("250.50"), False),
    ]
    sample = item(admin, "search_sample")
    assert (sample["price"], sample["line"], sample["tags"]) == (
        Decimal("9007199254740993.001"),
        "one\rtwo",
        ["a\nb", "", " c"],
    )
    [owing] = admin.chat("list owing bills", provider="builtin")["tool_calls"][0]["result"]["items"]
    assert owing["status"] == "unpaid"

    assert "Lost badge" in words(signed_in(admin).get("/admin/audit").text)
    undo(admin, kept["change"])
    assert column(admin, "ticket", "fine") == [None, 5, None]
    # The entity is remembered.
    refreshed = Importer(admin, tmp_path).load({"parts.csv": PARTS}, key="code")
    assert (refreshed.entity, refreshed.changed, refreshed.unchanged) == ("part", 1, 1)
    uploads = Uploads(records, admin.principal)
    with uploads.on_disk(uploads.get(kept["upload"])) as [file]:
        assert (file.name, file.path.read_bytes()) == ("waiting.csv", b"n\n1\n")
    board = Board(records, admin.principal)
    assert [(pin.title, board.view_for(pin).run(pin.query).total) for pin in board.pins()] == [("Still open", 3)]

    assert "Two are yours." in words(Chat(ada).reloaded())
    assert "Zürich Tools" in admin.request("GET", f"/ai/v1/files/{kept['file']}").text
    model.will(say("Hello again."), say("Done."))
    answer(ada, "POST", f"/{kept['agent']}/messages", {"message": "again", "conversation_id": kept["thread"]})
    assert "Hello from the agent." in [each["content"] for each in model.requests[-1]["messages"]]
    admin.confirm({"session_id": "work", "confirmation": {"gate_id": kept["gate"]}})
    assert column(admin, "order", "total")[0] == Decimal("12.50")
