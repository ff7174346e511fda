"""Writes a database with something in every table, as SQL for SQLite and for PostgreSQL, into `releases/`.

    python -m tests.models.make_release

Run it once for each release that adds a revision. Later versions are tested against what it wrote, so never run it
again for an earlier revision. The secrets that it keeps open nothing but these files.
"""

import io
import json
import sqlite3
import subprocess
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import func, select, text

from accounts.erasure import erase_tenant
from accounts.invitations import issue_token
from accounts.principals import AuthenticationError
from accounts.single_sign_on import SingleSignOn, Vouched, admit
from agent.pins.board import Board
from app import Settings
from files.uploads import Uploads
from models.base import Base
from records.query import Condition, Query
from tests.blueprints.pages.visiting import Chat
from tests.files.importing import Importer
from tests.records.documents import app, schema, typed
from tests.support.agents import Agent
from tests.support.changing import delete, undo, update
from tests.support.model import KEY, call, say, scripted_model
from tests.support.oddities import add_oddities
from tests.support.postgres import find_binaries, running_postgres
from tests.support.shop import open_shop
from tests.support.vouching import ORIGIN, Host
from tests.support.world import World

FOLDER = Path(__file__).parent / "releases"
SECRET_KEY = "the key of a test fixture, and of nothing else"
SIGN_ON = SingleSignOn("https://id.example.com", "steward")
ADA = Vouched(SIGN_ON.issuer, "subject-1", "ada@example.com", True, "Ada")
PARTS = "Code,Price\n007,1.50\n008,2\n"


def settings_for(home, database_url, model):
    llm = {"llm_url": f"{model.url}/v1", "llm_key": KEY, "llm_model": "scripted"}
    return Settings(home, database_url, SECRET_KEY, **llm)


def fill(world, model, folder):
    """Gives the ids and secrets that the world's people would hold."""
    shop, sign_ins = open_shop(world), world.services.sign_ins
    admin, kept = shop.admin, {}
    add_oddities(world)
    status = typed("status", "string", values=["unpaid", "paid"], value_aliases={"unpaid": ["owing"]})
    world.apply(app(schema("Invoice", status, aliases=["bill"])))
    admin.create("invoice", {"status": "unpaid"}, {"status": "paid"})

    ada = world.user(
        ADA.email, "sales", password="correct horse", full_name="Ada Łęcka", attributes={"region": "North"}
    )
    kept["refresh_token"] = sign_ins.open_for_api(sign_ins.authenticate(ADA.email, "correct horse")).refresh_token
    with suppress(AuthenticationError):
        sign_ins.authenticate(ADA.email, "wrong horse")
    with world.database.write() as session:
        admit(session, SIGN_ON, ADA)
        kept["invitation"] = issue_token(session, shop.member.user_id, world.clock())
    gone = world.user("gone@example.com", "member", tenant="erased").principal
    erase_tenant(world.database, gone.domain.id, gone.tenant.uuid)

    host = Host(admin, ORIGIN)
    kept["spent_voucher"], kept["voucher"] = host.voucher(), host.voucher()
    assert host.exchange(kept["spent_voucher"]).status_code == 200
    assert admin.request("PUT", "/api/v1/quotas", {"domain": 100, "users": {ADA.email: 5}}).status_code == 200

    undo(admin, delete(admin, "ticket", shop.tickets[0]))
    kept["change"] = update(admin, "ticket", shop.tickets[1], fine=9)
    importer = Importer(admin, folder)
    importer.load({"parts.csv": PARTS}, sheets={"parts": {"entity": "part"}})
    importer.load({"parts.csv": PARTS.replace("1.50", "1.75")}, key="code")
    upload = Uploads(world.services.records, admin.principal).add([("waiting.csv", io.BytesIO(b"n\n1\n"))])
    kept["upload"] = upload.id
    Board(world.services.records, admin.principal).add(
        Query("order", Condition("status", "eq", "open")), "table", title="Still open"
    )

    model.will(say("Hello from the agent."))
    agent = Agent(admin, "order", name="Order desk")
    kept["agent"], kept["thread"] = agent.id, agent.ask(ada, "hello")["session_id"]
    model.will(call("search_customer", {}), say("Two are yours."))
    Chat(ada).send("list customers")
    model.will(call("export_to_csv", {"query": {"entity": "customer"}}), say("Made."))
    kept["file"] = admin.chat("export the customers", session_id="work")["files"][0]["id"]
    model.will(call("update_order", {"filters": {"number": 1}, "total": "12.50"}))
    kept["gate"] = admin.chat("make order 1 12.50", session_id="work")["confirmation"]["gate_id"]

    with world.database.read() as session:
        tables = Base.metadata.tables.values()
        empty = [each.name for each in tables if not session.scalar(select(func.count()).select_from(each))]
        assert not empty, f"Put something in {empty}."
        return session.scalar(text("SELECT version_num FROM alembic_version")), kept


def write(kind, database_url, dump):
    with TemporaryDirectory() as folder, scripted_model() as model:
        with closing(World(settings_for(Path(folder), database_url, model))) as world:
            revision, kept = fill(world, model, Path(folder))
        sql = dump(database_url or Path(folder, "steward.db"))
    for suffix, content in (("sql", sql), ("json", json.dumps(kept, indent=2))):
        with (FOLDER / f"{revision}-{kind}.{suffix}").open("x", encoding="utf-8", newline="") as file:
            file.write(f"{content}\n")


def dump_sqlite(path):
    with closing(sqlite3.connect(path)) as stored:
        return "\n".join(stored.iterdump())


def dump_postgres(url):
    command = [find_binaries() / "pg_dump", "--inserts", "--no-owner", "--no-privileges", url]
    lines = subprocess.run(command, capture_output=True, check=True).stdout.decode().split("\n")
    # Without comments, and the commands that only psql knows.
    return "\n".join(line for line in lines if not line.startswith(("--", "\\restrict", "\\unrestrict")))


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    write("sqlite", None, dump_sqlite)
    with running_postgres(find_binaries()) as server, server.database() as url:
        write("postgresql", url, dump_postgres)
