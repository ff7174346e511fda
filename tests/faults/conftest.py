import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import count

import pytest

from models.base import utc_now
from tests.support.model import KEY

# They read /proc, and set another process's limits.
collect_ignore_glob = [] if sys.platform == "linux" else ["*.py"]


@pytest.fixture
def world(world):
    """At the time that the servers have."""
    world.clock.now = utc_now()
    return world


@pytest.fixture
def is_stocked():
    """The shop must be opened at that time too, or its sign-ins would have lapsed."""
    return False


@pytest.fixture
def pool():
    with ThreadPoolExecutor(16) as threads:
        yield threads


@pytest.fixture
def serve(world, model, tmp_path, pool):
    """Starts a server on the world's database, with the scripted model. `pool` is here so that it closes later."""
    from tests.faults.servers import Server

    numbers = count()

    def start(limits=None, workers=1, **settings):
        environment = {
            "STEWARD_HOME": str(world.settings.home),
            "STEWARD_DATABASE_URL": world.settings.database_url or "",
            "STEWARD_LLM_URL": f"{model.url}/v1",
            "STEWARD_LLM_KEY": KEY,
            "STEWARD_LLM_MODEL": "scripted",
        }
        server = Server(environment | settings, tmp_path / f"server-{next(numbers)}", limits, workers)
        servers.callback(lambda: server.client.close())
        servers.callback(server.kill)
        return server

    with ExitStack() as servers:
        yield start
