"""Runs slow work on a thread, so that a silent provider or a long export still lets the turn notice Stop."""

import queue
import threading
import time
from collections.abc import Callable, Generator, Iterable
from contextvars import copy_context
from typing import TypeVar

TICK_SECONDS = 0.5

_Item = TypeVar("_Item")


def usual_tick() -> float:
    return TICK_SECONDS


def listen(
    work: Callable[[], Iterable[_Item]], abandoned: threading.Event, name: str, tick: Callable[[], float] = usual_tick
) -> Generator[_Item | None, None, None]:
    """What the work gives, and a None every `tick()` seconds whether it gives anything or not.

    Closing the generator sets `abandoned`, and leaves the work at its next item.
    """
    inbox: queue.SimpleQueue[_Item | Exception | None] = queue.SimpleQueue()

    def read() -> None:
        try:
            for item in work():
                if abandoned.is_set():
                    return
                inbox.put(item)
        except Exception as error:  # noqa: BLE001 - raised again on the turn's own thread
            inbox.put(error)
        inbox.put(None)

    # In a copy of the context, so that what it logs has the request's correlation id.
    threading.Thread(target=copy_context().run, args=(read,), name=name, daemon=True).start()
    next_tick = time.monotonic() + tick()
    try:
        while True:
            if time.monotonic() >= next_tick:
                yield None
                next_tick = time.monotonic() + tick()
            try:
                item = inbox.get(timeout=max(0, next_tick - time.monotonic()))
            except queue.Empty:
                continue
            if item is None:
                return
            if isinstance(item, Exception):
                raise item
            yield item
    finally:
        abandoned.set()
