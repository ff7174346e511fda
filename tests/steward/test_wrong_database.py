"""Settings that lead somewhere other than to an install."""

import psycopg
import pytest
from click.testing import CliRunner

from app import Settings, create_app
from models.outages import DatabaseUnavailableError
from records.errors import NotFoundError
from steward.cli import steward

pytestmark = pytest.mark.sqlite_only

THEIR_VERSION = "CREATE TABLE alembic_version AS SELECT '{}' AS version_num"


def tables(url):
    with psycopg.connect(url) as connection:
        return connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").fetchall()


def assert_refused(home, url, cause):
    before = tables(url)
    with pytest.raises(DatabaseUnavailableError, match=f"{cause}.* needs a database of its own"):
        create_app(Settings(home, url))
    assert tables(url) == before


def test_a_database_that_is_not_stewards_to_use_is_refused_with_the_cause(postgres, tmp_path):
    with postgres.database() as url, psycopg.connect(url, autocommit=True) as owner:
        name = f"{owner.info.dbname}_other"
        owner.execute(f"CREATE ROLE {name} LOGIN; REVOKE CREATE ON SCHEMA public FROM PUBLIC")
        assert_refused(tmp_path, url.replace("steward@", f"{name}@"), "permission denied")
        owner.execute("CREATE TABLE users (id int)")
        assert_refused(tmp_path, url, '"users" already exists')
        for version in ("ae1027a6acf", "0003"):
            owner.execute(THEIR_VERSION.format(version))
            assert_refused(tmp_path, url, "another program's tables")
            owner.execute("DROP TABLE alembic_version")
        owner.execute(f"CREATE DATABASE {name} TEMPLATE template0 ENCODING SQL_ASCII LOCALE 'C' {libc(owner)}")
        assert_refused(tmp_path, f"{url}_other", "encoding is SQL_ASCII")
        postgres.drop(f"{url}_other")


def libc(connection):
    return "LOCALE_PROVIDER libc" if connection.info.server_version >= 150_000 else ""


@pytest.mark.parametrize("command", ["compact", "tenant erase north --yes", "user link ana@example.com"])
def test_a_command_for_an_install_makes_none_in_the_wrong_folder(tmp_path, command):
    done = CliRunner(env={"STEWARD_HOME": str(tmp_path / "typo")}).invoke(steward, command)
    assert isinstance(done.exception, NotFoundError)
    assert "typo/steward.db holds no Steward install" in str(done.exception)
    assert list(tmp_path.iterdir()) == []
