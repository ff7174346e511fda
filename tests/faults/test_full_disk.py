"""A real disk with no room, and a quota that has run out."""

import os
import resource
import shutil
import subprocess
import tempfile
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest

from models.base import utc_now
from models.conversations import Conversation
from models.outages import DISK_FULL
from tests.faults.servers import Caller, contents, until
from tests.records.documents import column
from tests.support.model import call, say
from tests.support.world import World

# Compresses badly, as PostgreSQL would try.
LONG = os.urandom(200_000).hex()
NOTES = "note\n" + "".join(f"n{LONG[at : at + 200]}\n" for at in range(0, 400_000, 200))


class Disk:
    def __init__(self, folder):
        self.folder = folder
        self._filler = folder / "filler"

    @property
    def free(self):
        return shutil.disk_usage(self.folder).free

    @contextmanager
    def full(self, leaving=0):
        with self._filler.open("wb") as file:
            os.posix_fallocate(file.fileno(), 0, self.free - leaving)
        try:
            yield
        finally:
            self._filler.unlink()


@pytest.fixture
def spare_disk():
    # Not under pytest's folder, which PostgreSQL's user may not enter.
    with tempfile.TemporaryDirectory(prefix="steward-disk-") as folder:
        mount = ["mount", "-t", "tmpfs", "-o", "size=48m,mode=755", "tmpfs", folder]
        if subprocess.run(mount, capture_output=True, check=False).returncode:
            pytest.skip("this user may not mount a tmpfs")
        try:
            yield Disk(Path(folder))
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture
def disk(spare_disk):
    """The one that holds the database."""
    return spare_disk


@pytest.fixture
def world(request, world):
    """On the small disk, if the test asks for `disk`."""
    if "disk" not in request.fixturenames:
        yield world
        return
    folder, settings = request.getfixturevalue("disk").folder / "data", world.settings
    world.close()
    with ExitStack() as stack:
        if settings.database_url:
            folder.mkdir()
            stack.enter_context(request.getfixturevalue("postgres").moved(settings.database_url, folder))
        else:
            settings = replace(settings, home=shutil.copytree(settings.home, folder))
        yield stack.enter_context(closing(World(settings, world.clock)))


@contextmanager
def out_of_quota(server):
    [worker] = server.workers
    before = resource.prlimit(worker, resource.RLIMIT_FSIZE)
    resource.prlimit(worker, resource.RLIMIT_FSIZE, (0, before[1]))
    try:
        yield
    finally:
        resource.prlimit(worker, resource.RLIMIT_FSIZE, before)


def says_so(response):
    assert response.status_code == 507, response.text
    assert "disk is full" in response.text


def comes_through(admin, model, no_room):
    world, ticket = admin.world, {"subject": "Long", "staff_note": LONG}
    model.will(say("Hello."), call("update_ticket", {"filters": {"subject": "Door code"}, "staff_note": LONG}))
    lapsed, waiting = admin.chat("hello")["session_id"], admin.chat("note it")
    path, form = admin.previewed("notes.csv", NOTES)
    if world.database.is_sqlite:
        with world.database.write() as session:
            session.get_one(Conversation, lapsed).updated_at = utc_now() - timedelta(days=2)
        with world.database.connect() as connection:
            # Otherwise the log has room inside it.
            assert connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar() == 0
    before = contents(world)

    with no_room:
        says_so(admin.request("POST", "/ai/v1/tools/create_ticket/invoke", {"arguments": ticket}))
        assert admin.confirm(waiting, status=507) == {
            "error": "insufficient_storage",
            "message": DISK_FULL,
            "details": {},
        }
        says_so(admin.load("notes.csv", NOTES))
        says_so(admin.visit("/import", "POST", files={"file": ("long.csv", LONG)}))
        assert len(column(admin, "ticket", "subject")) == 3
        assert admin.request("GET", f"/ai/v1/sessions/{waiting['session_id']}").status_code == 200
        assert "Door code" in admin.visit("/records/ticket").text
        assert "notes.csv" in admin.visit("/import").text
        assert contents(world) == before

    model.will(say("Noted."))
    assert admin.confirm(waiting)["status"] == "completed"
    assert admin.invoke("create_ticket", **ticket)["success"]
    assert column(admin, "ticket", "staff_note").count(LONG) == 2
    admin.visit(path, "POST", data=form)
    until(lambda: "notes" in [entity.name for entity in admin.view.readable])
    assert "Unexpected error" not in admin.server.log


@pytest.mark.both_databases
def test_a_full_disk_refuses_writes_serves_reads_and_needs_no_restart(disk, shop, serve, model):
    comes_through(Caller(shop.admin, serve()), model, disk.full())


@pytest.mark.sqlite_only
def test_so_does_a_quota_that_has_run_out(shop, serve, model):
    server = serve()
    comes_through(Caller(shop.admin, server), model, out_of_quota(server))


@pytest.mark.sqlite_only
def test_an_import_that_fills_the_disk_says_so_and_gives_the_room_back(disk, shop, serve):
    admin = Caller(shop.admin, serve())
    path, form = admin.previewed("notes.csv", NOTES + NOTES.partition("\n")[2] * 9)
    with shop.world.database.connect() as connection:
        connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
    with disk.full(leaving=2**20):
        admin.visit(path, "POST", data=form)
        until(lambda: "disk is full" in admin.visit(path).text)
        assert disk.free > 2**19
        assert admin.invoke("create_ticket", subject="Small")["success"]
    assert "notes" not in [entity.name for entity in admin.view.readable]


def test_a_full_temporary_folder_is_named_and_left_empty(spare_disk, shop, serve, model):
    admin = Caller(shop.admin, serve(TMPDIR=str(spare_disk.folder / "temporary")))
    assert admin.load("notes.csv", NOTES).status_code == 200

    def export(tool):
        model.will(call(tool, {"query": {"entity": "notes"}}))
        return admin.chat("export them")["response"]

    for room in (0, 2**16):
        with spare_disk.full(leaving=room):
            says_so(admin.load("more.csv", NOTES))
            says_so(admin.load("long.csv", NOTES * 3))
            assert [export("export_to_csv"), export("export_to_excel")] == [DISK_FULL] * 2
    assert list(admin.server.temporary.iterdir()) == []
    assert admin.load("more.csv", NOTES).status_code == 200
