import sqlite3
import stat
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import psycopg
import pytest
import sqlalchemy as sa
from click.testing import CliRunner

from app import Settings
from models.outages import DatabaseUnavailableError
from records import copying, indexing
from records.change import Origin
from records.errors import ConflictError, InvalidError, NotFoundError
from records.query import Condition, Query, Sort
from steward.backups import back_up, move_to_postgres, restore
from steward.backups.archive import Label, writing_backup
from steward.cli import steward
from tests.support.agents import Agent
from tests.support.furnishing import everything, furnish
from tests.support.model import say
from tests.support.oddities import add_oddities
from tests.support.vouching import ORIGIN, Host
from tests.support.world import Person, World

pytestmark = pytest.mark.sqlite_only

FIRST_RELEASE = (Path(__file__).parent.parent / "models/revision_0001.sql").read_text(encoding="utf-8")


def run(home, *arguments, **settings):
    """In this process, which is seconds quicker."""
    done = CliRunner(env={"STEWARD_HOME": str(home), **settings}).invoke(steward, list(map(str, arguments)))
    assert done.exit_code == 0, done.exception
    return done


def indexes(person):
    catalog = person.world.services.records.guard(person.principal).catalog
    with person.world.database.read() as session:
        connection = session.connection()
        listing = (
            "SELECT name FROM sqlite_master" if person.world.database.is_sqlite else "SELECT relname FROM pg_class"
        )
        declared = {index.name for name in catalog.entities for index in catalog.storage(name).indexes()}
        assert declared <= set(connection.scalars(sa.text(listing)))
        return indexing.built(connection, catalog.storage("customer"))


def test_an_install_goes_to_postgresql_and_comes_back_whole(shop, model, postgres, tmp_path, monkeypatch):
    world, file = shop.world, tmp_path / "backup"
    furnish(world, "elsewhere", "mark", model, Host(shop.admin, ORIGIN), Agent(shop.admin, "customer"))
    odd, sample = add_oddities(world)
    for name, value in {"SLOW_SECONDS": 0, "PAUSE_SECONDS": 0, "LARGE_ROWS": 2}.items():
        monkeypatch.setattr(indexing, name, value)
    shop.admin.view.run(Query("customer", sort=(Sort("name", descending=True),)))
    with shop.admin.writing() as writer:
        deleted = writer.apply(writer.plan_delete("order", Condition("number", "eq", 4)), Origin("test"))
    world.services.records.indexer.wait()
    original, automatic = everything(world), indexes(shop.admin)
    assert automatic

    with postgres.database() as url:
        settings = replace(world.settings, database_url=url)
        with pytest.raises(ConflictError, match="in use"):
            move_to_postgres(settings, overwrite=False)
        world.close()
        stored = settings.sqlite_path.read_bytes()
        assert "16 records of 5 entities in 2 tenants" in run(settings.home, "move", STEWARD_DATABASE_URL=url).stdout
        assert settings.sqlite_path.read_bytes() == stored
        with closing(World(settings)) as moved:
            assert everything(moved) == original
            back_up(settings, file)
            admin = Person(moved, shop.admin.user_id, shop.admin.tenant_id)
            assert indexes(admin) == automatic
            with admin.writing() as writer:
                writer.undo(deleted.change_id, Origin("test"))
            admin.create("order", {"number": 5})
            model.will(say("Hello."))
            assert admin.chat("hello")["response"] == "Hello."
            moved.user("new@example.com", "sales", "new", "new")

    elsewhere = Settings(tmp_path / "elsewhere")
    assert restore(elsewhere, file, overwrite=False).has_same_secret
    with closing(World(elsewhere)) as restored:
        assert everything(restored) == original
        # With the token that was given out before.
        odd.world = restored
        assert odd.invoke("search_sample", filters={"seen": "2026-11-01T06:30:00.123456Z"})["total"] == 1
        assert odd.view.items(Query("sample")) == [sample]
        assert indexes(odd) == automatic


@pytest.mark.both_databases
def test_a_backup_is_of_one_moment_and_a_restore_replaces_only_when_told(shop, tmp_path, monkeypatch):
    world, file, before = shop.world, tmp_path / "backup", everything(shop.world)
    copy_rows = copying.copy_rows

    def amid_writes(*arguments):
        shop.admin.create("ticket", {"subject": "Meanwhile"})
        return copy_rows(*arguments)

    with monkeypatch.context() as patched:
        patched.setattr(copying, "copy_rows", amid_writes)
        back_up(world.settings, file)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    later = everything(world)
    with pytest.raises(ConflictError, match="in use"):
        restore(world.settings, file, overwrite=True)
    world.close()
    with pytest.raises(ConflictError, match="already has data"):
        restore(world.settings, file, overwrite=False)

    def no_room(*arguments):
        raise sqlite3.OperationalError("database or disk is full")

    whole = file.read_bytes()
    with monkeypatch.context() as patched:
        patched.setattr(copying, "copy_rows", no_room)
        with pytest.raises(DatabaseUnavailableError, match="No backup was written: database or disk is full"):
            back_up(world.settings, file)
        with pytest.raises(DatabaseUnavailableError, match="Nothing was restored"):
            restore(world.settings, file, overwrite=True)
    assert (file.read_bytes() == whole, everything(world) == later, list(tmp_path.rglob("*.partial"))) == (
        True,
        True,
        [],
    )
    world.close()
    restore(world.settings, file, overwrite=True)
    assert everything(world) == before != later


@pytest.mark.both_databases
def test_an_older_format_is_backed_up_as_it_is_and_migrated_by_the_restore(tmp_path, database_url):
    old, new = Settings(tmp_path, secret_key="s" * 32), Settings(tmp_path / "new", database_url)
    with closing(sqlite3.connect(old.sqlite_path)) as stored:
        stored.executescript(FIRST_RELEASE)
        back_up(old, tmp_path / "backup")
        assert stored.execute("SELECT * FROM alembic_version").fetchall() == [("0001",)]
    assert b"s" * 32 not in (tmp_path / "backup").read_bytes()
    assert not restore(new, tmp_path / "backup", overwrite=False).has_same_secret
    with closing(World(old)) as upgraded, closing(World(new)) as restored:
        assert everything(restored) == everything(upgraded)


def test_a_bad_file_is_refused_with_the_cause_and_a_good_one_mends_a_broken_install(shop, tmp_path):
    settings, good, bad = shop.world.settings, tmp_path / "good", tmp_path / "bad"
    assert "11 records of 3 entities in 2 tenants" in run(settings.home, "backup", good).stdout
    whole, before = good.read_bytes(), everything(shop.world)
    shop.world.close()
    for content, cause in (
        (whole.replace(b"Nordlys", b"Nordlyz", 1), "is damaged"),
        (whole[:-8192], "is cut short"),
        (b"name,region", "is not a backup"),
        (b"", "is not a backup"),
    ):
        bad.write_bytes(content)
        with pytest.raises(InvalidError, match=cause):
            restore(settings, bad, overwrite=True)
    with writing_backup(bad, Label(shop.world.clock(), None, None)) as newer:
        newer.exec_driver_sql("CREATE TABLE alembic_version AS SELECT '9999' AS version_num")
    with pytest.raises(DatabaseUnavailableError, match="bad has format 9999, from a newer Steward"):
        restore(settings, bad, overwrite=True)
    with pytest.raises(InvalidError, match="a file of the install"):
        back_up(settings, settings.sqlite_path)
    with pytest.raises(NotFoundError, match="holds no Steward install"):
        back_up(Settings(tmp_path / "mistyped"), bad)

    settings.sqlite_path.write_bytes(b"ruined" * 5000)
    with pytest.raises(ConflictError, match="cannot read it"):
        restore(settings, good, overwrite=False)
    run(settings.home, "restore", good, "--overwrite")
    assert everything(shop.world) == before


def test_a_move_that_fails_leaves_the_target_as_it_was(shop, postgres):
    shop.world.close()
    with postgres.database() as url:
        with psycopg.connect(url) as other_app:
            other_app.execute("CREATE TABLE pins AS SELECT 1 AS theirs")
        with pytest.raises(DatabaseUnavailableError, match='Nothing was moved: relation "pins" already exists'):
            move_to_postgres(replace(shop.world.settings, database_url=url), overwrite=True)
        with psycopg.connect(url) as other_app:
            tables = other_app.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").fetchall()
            assert (tables, other_app.execute("TABLE pins").fetchall()) == ([("pins",)], [(1,)])
