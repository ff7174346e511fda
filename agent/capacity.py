"""How many turns one process runs at once. Each keeps a thread, and pages need some too."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from agent.listening import usual_tick
from records.errors import RefusedError

MOST_TURNS = 500

_CHECKS_A_SECOND = 50
_LONGEST_TICK_SECONDS = 5.0
_CROWD = 20
_PATIENCE_SECONDS = 0.03


class AtCapacityError(RefusedError):
    """Nothing was stored or charged, so the same request may be sent again."""


class Capacity:
    def __init__(self) -> None:
        self.most = MOST_TURNS
        self.running = 0
        self._lock = threading.Lock()
        self._line = threading.Lock()
        self._last_step = threading.Event()

    def tick(self) -> float:
        """Seconds between a waiting turn's looks at the database. Hundreds at the usual pace would take a core."""
        return max(usual_tick(), min(self.running / _CHECKS_A_SECOND, _LONGEST_TICK_SECONDS))

    @contextmanager
    def step(self) -> Iterator[None]:
        """In a crowd, turns under way take their steps one by one, though none waits long for a slow one.

        Python runs one thread at a time, so a page or a new turn would otherwise queue behind hundreds.
        """
        ended = threading.Event()
        if self.running > _CROWD:
            with self._line:
                self._last_step.wait(_PATIENCE_SECONDS)
                self._last_step = ended
        try:
            yield
        finally:
            ended.set()

    @contextmanager
    def place(self) -> Iterator[None]:
        """Refuses at once where there is none."""
        with self._lock:
            if self.running >= self.most:
                raise AtCapacityError("Steward is answering as many messages as it can. Try again in a few seconds.")
            self.running += 1
        try:
            yield
        finally:
            with self._lock:
                self.running -= 1
