import gc
import os
import shutil
from contextlib import closing

import pytest
from hypothesis import HealthCheck, settings

from app import Settings
from tests.support import commands, shortcuts
from tests.support.model import KEY, scripted_model
from tests.support.postgres import HOMES, find_binaries, running_postgres
from tests.support.shop import open_shop, reopen_shop
from tests.support.world import World

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A developer's own settings must never reach a test, or a command that one starts.
for name in list(os.environ):
    if name.startswith(("STEWARD_", "MISTRAL_")) and not name.startswith("STEWARD_TEST_"):
        del os.environ[name]


shortcuts.take()
commands.is_forking = True


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="give every test PostgreSQL in place of SQLite")


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("both_databases") and "database_url" in metafunc.fixturenames:
        kinds = ["postgresql"] if metafunc.config.getoption("postgres") else ["sqlite", "postgresql"]
        metafunc.parametrize("database_url", kinds, indirect=True)


def pytest_runtest_setup(item):
    if item.config.getoption("postgres") and item.get_closest_marker("sqlite_only"):
        pytest.skip("it is about SQLite itself")


def pytest_collection_finish():
    # As the command does. Otherwise the collector walks every module and test, again and again.
    gc.freeze()
    gc.set_threshold(100_000)


@pytest.fixture(scope="session")
def postgres_binaries(pytestconfig):
    is_required = os.environ.get("STEWARD_TEST_REQUIRE_POSTGRES") or pytestconfig.getoption("postgres")
    return find_binaries() or (pytest.fail if is_required else pytest.skip)("PostgreSQL is not installed")


@pytest.fixture(scope="session")
def postgres(postgres_binaries):
    with running_postgres(postgres_binaries) as server:
        yield server


@pytest.fixture(scope="session", autouse=True)
def _homes_on_postgres(request):
    if request.config.getoption("postgres"):
        HOMES.server = request.getfixturevalue("postgres")


@pytest.fixture(autouse=True)
def _dropping_databases(request):
    folder = HOMES.server and request.getfixturevalue("tmp_path")
    yield
    if folder:
        HOMES.drop_within(folder)


@pytest.fixture(scope="session")
def migrated_home(tmp_path_factory):
    """Worlds begin as copies of this, or of `migrated_postgres`, which is quicker than migrating each."""
    home = tmp_path_factory.mktemp("migrated")
    (home / "steward.db").touch(mode=0o600)
    World(Settings(home)).close()
    return home


@pytest.fixture(scope="session")
def migrated_postgres(postgres, migrated_home):
    with postgres.database() as url:
        World(Settings(migrated_home, url)).close()
        yield url


@pytest.fixture(scope="session")
def stocked_home(tmp_path_factory, migrated_home):
    """A home and the shop in it. A test's shop is a copy of this, or of `stocked_postgres`."""
    home = shutil.copytree(migrated_home, tmp_path_factory.mktemp("stocked") / "home")
    with closing(World(Settings(home))) as world:
        return home, open_shop(world)


@pytest.fixture(scope="session")
def stocked_postgres(postgres, migrated_home, migrated_postgres):
    with postgres.database(migrated_postgres) as url:
        with closing(World(Settings(migrated_home, url))) as world:
            shop = open_shop(world)
        yield url, shop


@pytest.fixture
def is_stocked(request):
    """Whether the world begins with the shop in it. Override this to have the shop opened in the world as it is."""
    return "shop" in request.fixturenames


@pytest.fixture
def database_url(request, is_stocked):
    """None for SQLite. A test marked `both_databases` runs again on PostgreSQL."""
    if getattr(request, "param", "postgresql" if HOMES.server else "sqlite") == "sqlite":
        yield None
    else:
        like = request.getfixturevalue("migrated_postgres") if "world" in request.fixturenames else None
        if is_stocked:
            like, _ = request.getfixturevalue("stocked_postgres")
        with request.getfixturevalue("postgres").database(like) as url:
            yield url


@pytest.fixture
def model():
    with scripted_model() as server:
        yield server


@pytest.fixture
def model_settings(request):
    """The planner answers, unless the test asks for `model`."""
    if "model" not in request.fixturenames:
        return {}
    return {"mistral_key": KEY, "mistral_url": request.getfixturevalue("model").url}


@pytest.fixture
def world(request, tmp_path, database_url, migrated_home, is_stocked, model_settings):
    like = request.getfixturevalue("stocked_home")[0] if is_stocked and not database_url else migrated_home
    shutil.copytree(like, tmp_path / "home")
    if database_url:
        HOMES.assign(tmp_path / "home", database_url)
    with closing(World(Settings(tmp_path / "home", database_url, **model_settings))) as opened:
        yield opened


@pytest.fixture
def shop(request, world, is_stocked):
    if not is_stocked:
        return open_shop(world)
    _, stocked = request.getfixturevalue("stocked_home" if world.database.is_sqlite else "stocked_postgres")
    return reopen_shop(stocked, world)
