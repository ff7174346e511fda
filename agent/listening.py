"""Reads a provider on a thread, so that a silent one still lets the turn send heartbeats and notice Stop."""

import queue
import threading
import time
from collections.abc import Generator

from agent.providers.base import Context, Part, Provider

TICK_SECONDS = 0.5


def listen(provider: Provider, context: Context) -> Generator[Part | None, None, None]:
    """The provider's parts, and a None every `TICK_SECONDS` whether it speaks or not.

    Closing the generator abandons the provider at its next part.
    """
    inbox: queue.SimpleQueue[Part | Exception | None] = queue.SimpleQueue()

    def read() -> None:
        try:
            for part in provider.reply(context):
                if context.abandoned.is_set():
                    return
                inbox.put(part)
        except Exception as error:  # noqa: BLE001 - raised again on the turn's own thread
            inbox.put(error)
        inbox.put(None)

    threading.Thread(target=read, name=f"provider-{provider.name}", daemon=True).start()
    next_tick = time.monotonic() + TICK_SECONDS
    try:
        while True:
            if time.monotonic() >= next_tick:
                yield None
                next_tick = time.monotonic() + TICK_SECONDS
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
        context.abandoned.set()
