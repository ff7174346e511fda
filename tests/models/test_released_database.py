"""A database that the first release stored opens whole."""

import sqlite3
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from accounts.principals import principal_named
from app import Settings
from models import imports  # noqa: F401
from models.base import Base
from tests.blueprints.pages.managing import Manager
from tests.blueprints.pages.visiting import Chat, words
from tests.support.world import Person, World

DUMP = (Path(__file__).parent / "revision_0001.sql").read_text(encoding="utf-8")


@pytest.fixture
def world(tmp_path):
    with closing(sqlite3.connect(tmp_path / "steward.db")) as stored:
        stored.executescript(DUMP)
    with closing(World(Settings(tmp_path))) as opened:
        yield opened


def person(world, email):
    with world.database.read() as session:
        who = principal_named(session, "default", email)
    return Person(world, who.user_id, who.tenant.id)


def test_every_stored_value_is_kept_and_the_tables_are_todays(world, tmp_path):
    with closing(sqlite3.connect(":memory:")) as old, closing(sqlite3.connect(tmp_path / "steward.db")) as new:
        old.executescript(DUMP)
        assert old.execute("SELECT * FROM alembic_version").fetchall() == [("0001",)]
        for (table,) in old.execute(
            "SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'alembic_version'"
        ):
            columns = ", ".join(f'"{row[1]}"' for row in old.execute(f"PRAGMA table_info({table})"))
            everything = f"SELECT {columns} FROM {table}"
            assert set(new.execute(everything)) == set(old.execute(everything)), table
        assert new.execute("PRAGMA foreign_key_check").fetchall() == []
    with world.database.read() as session:
        own = {"include_name": lambda name, kind, _: kind != "table" or not name.startswith("records_")}
        assert compare_metadata(MigrationContext.configure(session.connection(), opts=own), Base.metadata) == []


def test_its_users_sign_in_and_see_what_they_did(world):
    ada = world.services.sign_ins.authenticate("ada@example.com", "correct horse")
    assert (ada.full_name, ada.attributes) == ("Ada Łęcka", {"region": ["North", "South"], "level": 3})
    orders = person(world, "sales@example.com").invoke("search_order")["items"]
    assert [(order["total"], "cost" in order) for order in orders] == [(10, False), (Decimal("250.50"), False)]
    admin = person(world, "admin@example.com")
    assert [each["code"] for each in admin.invoke("search_products")["items"]] == ["00123", "00124"]
    assert "/invitation?token=" in Manager(admin).new_link("ada@example.com").text


def test_its_conversation_goes_on_from_the_waiting_gate(world):
    ada = person(world, "ada@example.com")
    chat = Chat(ada)
    assert "Found 3 customers." in words(chat.reloaded())
    assert "<bdi>" in chat.client.get("/chat/conversations?q=CUSTOMERS").text
    chat.gate_id = "gate_4ac970f4b0e5e1988cc884e5"
    chat.decide(True)
    assert ada.invoke("search_order", filters={"number": 1})["items"][0]["total"] == Decimal("12.50")
