"""The production server: gunicorn's threaded workers, or cheroot where gunicorn cannot run."""

import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

from flask import Flask

from agent.failures import explain
from agent.sessions import sweep
from app import SettingsError
from blueprints.services import services
from files.uploads import clear_old_uploads

# A streamed turn keeps a thread while it waits for the model. Threads start only as they are needed.
THREADS = 600
SWEEP_SECONDS = 600
ON_WINDOWS = sys.platform == "win32"


def run_server(app: Flask, host: str, port: int, workers: int, announce: Callable[[str], None]) -> None:
    """Blocks until stopped. `announce` gets the address once it takes connections; port 0 picks a free one."""
    clear_old_uploads(services(app).records)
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
        _run_gunicorn(app, listener, workers)


def _compile_templates(app: Flask) -> None:
    """So that the first visitor to each page does not wait for it."""
    for name in app.jinja_env.list_templates():
        app.jinja_env.get_template(name)


def _keep_sweeping(app: Flask) -> None:
    """Lapsed sessions are deleted even when no request comes."""
    while True:
        try:
            sweep(services(app).records, services(app).session_lifetime)
        except Exception as error:  # noqa: BLE001 - logged, and tried again
            explain(error, "sweep")
        time.sleep(SWEEP_SECONDS)


def _start_chores(app: Flask) -> None:
    for chore in (_compile_templates, _keep_sweeping):
        threading.Thread(target=chore, args=(app,), daemon=True).start()


def _run_cheroot(app: Flask, host: str, port: int, ready: Callable[[], None]) -> None:
    from cheroot.wsgi import Server

    # cheroot starts all its threads at once and never adds more.
    server = Server((host, port), app, numthreads=100, request_queue_size=512)
    server.prepare()
    ready()
    _start_chores(app)
    try:
        server.serve()
    finally:
        services(app).runner.close()
        server.stop()


def _run_gunicorn(app: Flask, listener: socket.socket, workers: int) -> None:
    from gunicorn.app.base import BaseApplication

    def stop_gracefully(worker: Any) -> None:
        """Left alone, a worker waits for a silent model until it is killed, with its turns still holding leases."""

        def stop(*how: object) -> None:
            services(app).runner.close()
            worker.handle_exit(*how)

        for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGTERM):
            signal.signal(number, stop)

    def start(worker: Any) -> None:
        stop_gracefully(worker)
        _start_chores(app)

    options = {
        "post_worker_init": start,
        "bind": f"fd://{listener.detach()}",
        "workers": workers,
        "worker_class": "gthread",
        "threads": THREADS,
        "graceful_timeout": 10,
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
    Application().run()
