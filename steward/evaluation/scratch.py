"""A throwaway Steward that holds one database, with the operator's models and none of their records."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from accounts.principals import principal_named
from accounts.tenancy import DEFAULT_DOMAIN
from agent.runner import Runner
from app import Settings, create_app
from blueprints.services import Services, services
from models.base import utc_now
from records.principal import Principal

# Fills the default domain of an empty Steward with the database of that name.
Filler = Callable[[Services, str], None]


@dataclass
class Clock:
    """Stands still once it is set, so that no answer depends on how long a model took, and no lease lapses."""

    moment: datetime | None = None

    def __call__(self) -> datetime:
        return self.moment or utc_now()


@dataclass(frozen=True)
class Scratch:
    runner: Runner
    administrator: Principal


@contextmanager
def scratch(settings: Settings, clock: Clock, fill: Filler, database: str) -> Iterator[Scratch]:
    with tempfile.TemporaryDirectory(prefix="steward-eval-") as home:
        opened = services(create_app(replace(settings, home=Path(home), database_url=None, secret_key=None), clock))
        try:
            fill(opened, database)
            with opened.database.write() as session:
                administrator = principal_named(session, DEFAULT_DOMAIN, None)
            yield Scratch(opened.runner, administrator)
        finally:
            opened.records.indexer.wait()
            opened.database.engine.dispose()
