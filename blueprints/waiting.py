"""A turn whose answer is sent whole writes nothing until its end, so no failed write tells it that its caller left."""

import select
import socket
import time
from contextlib import closing

from flask import request
from werkzeug.exceptions import ClientDisconnected

from agent.events import Event, Heartbeat
from agent.providers.base import Text
from agent.runner import Events

# A caller that has closed only its own half, as netcat does, looks the same, and still gets a quick answer.
GRACE_SECONDS = 3.0


def awaited(events: Events) -> list[Event]:
    """All of a turn's events. While a model is at work, the turn ends if its caller has hung up."""
    found, look_from = [], time.monotonic() + GRACE_SECONDS
    with closing(events):
        for event in events:
            found.append(event)
            if isinstance(event, Heartbeat | Text) and time.monotonic() >= look_from and _has_hung_up():
                raise ClientDisconnected("The connection was closed before the answer was ready.")
    return found


def _has_hung_up() -> bool:
    """Only gunicorn shows its connection."""
    if (connection := request.environ.get("gunicorn.socket")) is None:
        return False
    watch = select.poll()
    watch.register(connection, select.POLLIN)
    try:
        return bool(watch.poll(0)) and not connection.recv(1, socket.MSG_PEEK)
    except OSError:
        return True
