"""A plain HTTP client that keeps its connection, and the timing loop."""

import json
import statistics
import time
from collections.abc import Callable, Mapping
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlencode, urlsplit

SECONDS_EACH = 0.6
FEWEST, MOST = 3, 300


class Client:
    def __init__(self, address: str) -> None:
        self.address = address
        self._connection = HTTPConnection(urlsplit(address).netloc, timeout=60)
        self.headers: dict[str, str] = {}
        self._used_at = 0.0

    def log_in(self, email: str, password: str) -> "Client":
        tokens = self.post("/api/v1/auth/login", {"email": email, "password": password})["auth"]
        self.headers["Authorization"] = f"Bearer {tokens['access_token']}"
        return self

    def get(self, path: str, **parameters: object) -> str:
        return self.send("GET", f"{path}?{urlencode(parameters)}")

    def post(self, path: str, body: Mapping[str, Any]) -> Any:
        return json.loads(self.send("POST", path, json.dumps(body)))

    def send(self, method: str, path: str, body: str | None = None, kind: str = "application/json") -> str:
        # Servers drop a connection that has been idle.
        if time.monotonic() - self._used_at > 1:
            self._connection.close()
        self._connection.request(method, path, body and body.encode(), {**self.headers, "Content-Type": kind})
        response = self._connection.getresponse()
        text = response.read().decode()
        self._used_at = time.monotonic()
        assert response.status < 300, f"{path}: {response.status} {text[:300]}"
        return text


def medians(*works: Callable[[], object]) -> list[float]:
    """Milliseconds for each piece of work. They take turns, so that a busy moment slows all alike."""
    timings: list[list[float]] = [[] for _ in works]
    deadline = time.monotonic() + SECONDS_EACH * len(works)
    while len(timings[0]) <= FEWEST or (len(timings[0]) < MOST and time.monotonic() < deadline):
        for work, taken in zip(works, timings, strict=True):
            started = time.perf_counter()
            work()
            taken.append((time.perf_counter() - started) * 1000)
    return [statistics.median(taken[1:]) for taken in timings]
