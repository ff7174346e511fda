"""HTTP to a model's server, on a line that can be hung up while the server is silent."""

import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from typing import Any

import httpx2

from agent.providers.base import Abandonment
from agent.providers.endpoint import Endpoint

CONNECT_SECONDS = 10.0

_line: ContextVar[tuple[Abandonment, ExitStack]] = ContextVar("line")


def http_client(endpoint: Endpoint) -> httpx2.Client:
    """Use it only within `hanging_up`."""
    url = httpx2.URL(endpoint.url)
    return httpx2.Client(
        auth=(url.username, url.password) if url.userinfo and not endpoint.key else None,
        timeout=httpx2.Timeout(endpoint.timeout, connect=min(CONNECT_SECONDS, endpoint.timeout)),
        # Every open turn holds a connection. None is reused, so that hanging up on one cuts no other request.
        limits=httpx2.Limits(max_connections=None, max_keepalive_connections=0),
        # A redirect would take the key, or the records, to an address that no one chose.
        follow_redirects=False,
        # What is meant for this machine must not leave it through a proxy.
        trust_env=not endpoint.is_local,
        event_hooks={"request": [_watch]},
    )


def bare_url(endpoint: Endpoint) -> httpx2.URL:
    """Without credentials, since the address of each request is logged."""
    return httpx2.URL(endpoint.url).copy_with(username="", password="")


@contextmanager
def hanging_up(abandoned: Abandonment) -> Iterator[None]:
    """Cuts this thread's requests once `abandoned` is set. That is how a server learns to stop working on one."""
    with ExitStack() as watches:
        token = _line.set((abandoned, watches))
        try:
            yield
        finally:
            _line.reset(token)


def _watch(request: httpx2.Request) -> None:
    abandoned, watches = _line.get()

    def trace(step: str, details: dict[str, Any]) -> None:
        if step.endswith(("connect_tcp.complete", "start_tls.complete")):
            watches.enter_context(abandoned.calling(partial(_cut, details["return_value"].get_extra_info("socket"))))

    request.extensions["trace"] = trace


def _cut(line: socket.socket) -> None:
    # Closing would not wake a read, and a TLS socket's own method would pull its state from under the reader.
    with suppress(OSError):
        socket.socket.shutdown(line, socket.SHUT_RDWR)
