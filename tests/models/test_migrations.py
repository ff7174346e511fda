from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from models.base import Base
from models.migrations import upgrade
from models.outages import DatabaseUnavailableError
from tests.support.commands import run

pytestmark = pytest.mark.both_databases


def test_the_migrations_build_what_the_models_declare(world):
    with world.database.read() as session:
        assert compare_metadata(MigrationContext.configure(session.connection()), Base.metadata) == []


def test_a_database_from_a_newer_version_is_left_alone(world):
    with world.database.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(DatabaseUnavailableError, match="newer Steward"):
        upgrade(world.database)


def test_several_processes_may_start_on_an_empty_database_at_once(tmp_path, database_url):
    def add(number):
        arguments = ["user", "add", f"u{number}@example.com", "--role", "domain_admin"]
        return run(tmp_path, *arguments, STEWARD_DATABASE_URL=database_url or "").stdout.splitlines()[0]

    with ThreadPoolExecutor(3) as pool:
        assert [line.split()[1] for line in pool.map(add, range(3))] == [f"u{n}@example.com" for n in range(3)]
