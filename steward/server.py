"""The production server: gunicorn's threaded workers, or cheroot where gunicorn cannot run."""

import gc
import logging
import math
import signal
import socket
import sys
import time
from collections.abc import Callable
from multiprocessing.sharedctypes import RawArray
from typing import Any

from flask import Flask

from agent.capacity import MOST_TURNS
from app import Settings, SettingsError
from blueprints.services import services
from files.jobs import wait_for_jobs
from steward.chores import start_chores
from steward.logs import log_as_server

# A turn keeps a thread while it waits for the model, and the rest are for pages. They start only as they are needed.
THREADS = MOST_TURNS + 100
ON_WINDOWS = sys.platform == "win32"
# After the time to finish, for turns and imports to say that they were ended.
_ENDING_SECONDS = 5
_CHEROOT_THREADS, _CHEROOT_TURNS = 100, 80
# Idle ones included.
_CONNECTIONS = 2000
# For pages, the database and files.
_SPARE_FILES = 300
# How long a worker leaves a new connection to one that has fewer.
_DEFERRING_SECONDS = 0.003

_log = logging.getLogger("steward.server")


def run_server(
    app: Flask, settings: Settings, host: str, port: int, workers: int, announce: Callable[[str], None]
) -> None:
    """Blocks until stopped. `announce` gets the address once it takes connections; port 0 picks a free one."""
    log_as_server(requests=settings.request_log)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        reason = (error.strerror or str(error)).partition(" (")[0]
        raise SettingsError(f"Cannot listen on {host}:{port}: {reason}. Choose another with --port.") from error
    # gunicorn sets this too, but only later; a connection made before then would wait 40 ms for each reply.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    port = listener.getsockname()[1]
    shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    address = f"http://[{shown}]:{port}" if family == socket.AF_INET6 else f"http://{shown}:{port}"
    if ON_WINDOWS:
        listener.close()
        _run_cheroot(app, host, port, lambda: announce(address))
    else:
        announce(address)
        _run_gunicorn(app, listener, workers, settings.stop_seconds)


def _run_cheroot(app: Flask, host: str, port: int, ready: Callable[[], None]) -> None:
    from cheroot.wsgi import Server

    # cheroot starts all its threads at once and never adds more.
    server = Server((host, port), app, numthreads=_CHEROOT_THREADS, request_queue_size=512)
    services(app).runner.capacity.most = _CHEROOT_TURNS
    # Its own would print a request's path and an exception's text.
    server.error_log = lambda *_, traceback=False, **__: _log.error("A connection failed", exc_info=traceback)  # type: ignore[method-assign]
    server.prepare()
    ready()
    start_chores(app)
    try:
        server.serve()
    finally:
        services(app).runner.close()
        server.stop()


def _allow_open_files(wanted: int) -> int:
    """As many of them as the system grants. The usual limit of 1,024 would not last for 500 turns."""
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    granted = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if soft != resource.RLIM_INFINITY and soft < granted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (granted, hard))
    return granted


def _run_gunicorn(app: Flask, listener: socket.socket, workers: int, grace: float) -> None:
    from gunicorn.app.base import BaseApplication
    from gunicorn.workers.gthread import ThreadWorker

    longest = grace + _ENDING_SECONDS
    files = _allow_open_files(_CONNECTIONS + MOST_TURNS + _SPARE_FILES)
    # A turn has two sockets: its reader's and its model's.
    services(app).runner.capacity.most = min(MOST_TURNS, max(files // 4, (files - _SPARE_FILES) // 2))

    # Each worker's number of connections, in memory that all share.
    loads = RawArray("i", workers)

    class Worker(ThreadWorker):  # type: ignore[misc]
        place = 0
        notified_at = 0.0

        def notify(self) -> None:
            """It touches a file, and would do so twice for each request."""
            if (now := time.monotonic()) - self.notified_at >= 1:
                self.notified_at = now
                super().notify()

        def wait_for_and_dispatch_events(self, timeout: float) -> None:
            loads[self.place] = self.nr_conns
            super().wait_for_and_dispatch_events(timeout)

        def accept(self, listener: socket.socket) -> None:
            """Left alone, the worker that is awake takes nearly all, and the other cores stand idle."""
            if self.nr_conns > min(loads):
                time.sleep(_DEFERRING_SECONDS)
            super().accept(listener)

        def set_accept_enabled(self, enabled: bool) -> None:
            super().set_accept_enabled(enabled)
            # Left open, it would keep callers waiting until the end, where a refusal sends a proxy to another server.
            if not self.alive:
                for each in self.sockets:
                    each.close()

    def start(worker: Any) -> None:
        def stop(number: int, frame: object) -> None:
            """Left alone, a worker waits for a silent model until it is killed, with its turns still holding leases."""
            services(app).runner.close(grace if number == signal.SIGTERM else 0)
            worker.handle_exit(number, frame)

        for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGTERM):
            signal.signal(number, stop)
        start_chores(app)

    def seat(arbiter: Any, worker: Worker) -> None:
        taken = {each.place for each in arbiter.WORKERS.values()}
        worker.place = min(set(range(workers)) - taken, default=0)

    def share_log(arbiter: Any) -> None:
        arbiter.log.error_log.handlers.clear()
        arbiter.log.error_log.propagate = True

    options = {
        "on_starting": share_log,
        "pre_fork": seat,
        "post_worker_init": start,
        "worker_exit": lambda _arbiter, _worker: wait_for_jobs(longest),
        "on_exit": lambda _arbiter: _log.info("Stopped."),
        "bind": f"fd://{listener.detach()}",
        "workers": workers,
        "worker_class": Worker,
        "threads": THREADS,
        "worker_connections": _CONNECTIONS,
        "graceful_timeout": math.ceil(longest),
        "loglevel": "warning",
        "control_socket_disable": True,
    }

    class Application(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            for name, value in options.items():
                self.cfg.set(name, value)

        def load(self) -> Flask:
            return app

    # A connection must not cross a fork.
    services(app).database.engine.dispose()
    # What is loaded by now stays shared among the workers, and no collection pauses to look through it.
    gc.freeze()
    # A thread that holds the write lock gives up the interpreter at each statement, and should soon get it back.
    sys.setswitchinterval(0.001)
    Application().run()
