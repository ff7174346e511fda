import os
import shutil
from contextlib import closing

import pytest
from hypothesis import HealthCheck, settings

from app import Settings
from tests.support.model import KEY, scripted_model
from tests.support.postgres import find_binaries, running_postgres
from tests.support.shop import open_shop
from tests.support.world import World

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A developer's own settings must never reach a test, or a command that one starts.
for name in list(os.environ):
    if name.startswith(("STEWARD_", "MISTRAL_")) and not name.startswith("STEWARD_TEST_"):
        del os.environ[name]


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("both_databases") and "database_url" in metafunc.fixturenames:
        metafunc.parametrize("database_url", ["sqlite", "postgresql"], indirect=True)


@pytest.fixture(scope="session")
def postgres():
    binaries = find_binaries()
    if not binaries:
        (pytest.fail if os.environ.get("STEWARD_TEST_REQUIRE_POSTGRES") else pytest.skip)("PostgreSQL is not installed")
    with running_postgres(binaries) as server:
        yield server


@pytest.fixture(scope="session")
def migrated_home(tmp_path_factory):
    """Worlds begin as copies of this, or of `migrated_postgres`, which is quicker than migrating each."""
    home = tmp_path_factory.mktemp("migrated")
    World(Settings(home)).close()
    return home


@pytest.fixture(scope="session")
def migrated_postgres(postgres, migrated_home):
    with postgres.database() as url:
        World(Settings(migrated_home, url)).close()
        yield url


@pytest.fixture
def database_url(request):
    """None for SQLite. A test marked `both_databases` runs again on PostgreSQL."""
    if getattr(request, "param", "sqlite") == "sqlite":
        yield None
    else:
        like = request.getfixturevalue("migrated_postgres") if "world" in request.fixturenames else None
        with request.getfixturevalue("postgres").database(like) as url:
            yield url


@pytest.fixture
def model():
    with scripted_model() as server:
        yield server


@pytest.fixture
def world(request, tmp_path, database_url, migrated_home):
    """The planner answers, unless the test asks for `model`."""
    shutil.copytree(migrated_home, tmp_path / "home")
    mistral = {}
    if "model" in request.fixturenames:
        mistral = {"mistral_key": KEY, "mistral_url": request.getfixturevalue("model").url}
    with closing(World(Settings(tmp_path / "home", database_url, **mistral))) as opened:
        yield opened


@pytest.fixture
def shop(world):
    return open_shop(world)
