"""`steward serve` in processes of its own, forked from one that has done the importing, and callers over HTTP."""

import multiprocessing
import os
import re
import resource
import signal
import threading
import time
from contextlib import suppress
from pathlib import Path

import httpx2
from sqlalchemy import inspect

from blueprints.identity import COOKIE
from models import jsontext
from tests.support.processes import PROCESSES, become_steward
from tests.support.world import Person

PATIENCE_SECONDS = 120


def until(condition):
    """The first true value that `condition` gives."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never came about"
        time.sleep(0.02)
    return value


def contents(world):
    """Every table's columns and rows, the records' among them."""
    with world.database.read() as session:
        connection = session.connection()
        names = inspect(connection).get_table_names()
        results = ((name, connection.exec_driver_sql(f"SELECT * FROM {name}")) for name in names)
        return {name: (list(rows.keys()), sorted(repr(tuple(row)) for row in rows)) for name, rows in results}


def _end_with_the_tests():
    multiprocessing.parent_process().join()
    os.killpg(0, signal.SIGKILL)


def _serve(environment, log, limits, workers):
    os.setsid()
    threading.Thread(target=_end_with_the_tests, daemon=True).start()
    os.environ.update(environment)
    for stream in (1, 2):
        os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), stream)
    for kind, most in limits.items():
        resource.setrlimit(kind, (most, most))
    become_steward(["serve", "--port", "0", "--workers", str(workers)])


class Server:
    def __init__(self, environment, folder, limits=None, workers=1):
        self.temporary = Path(environment.setdefault("TMPDIR", str(folder / "temporary")))
        self.temporary.mkdir(parents=True, exist_ok=True)
        folder.mkdir(exist_ok=True)
        self._log = folder / "log"
        self._arguments = (environment, self._log, limits or {}, workers)
        self.start()

    @property
    def log(self):
        return self._log.read_text()

    @property
    def workers(self):
        pid = self._process.pid
        return [int(each) for each in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]

    def start(self):
        self._log.write_text("")
        self._process = PROCESSES.Process(target=_serve, args=self._arguments)
        self._process.start()
        until(lambda: "Steward is at" in self.log or not self._process.is_alive())
        assert self._process.is_alive(), self.log
        self.address = re.search(r"http://[\d.:]+\d", self.log)[0]
        self.client = httpx2.Client(base_url=self.address, timeout=PATIENCE_SECONDS, verify=False, trust_env=False)
        assert self.client.get("/api/v1/health").status_code == 200

    def kill(self):
        """`kill -9` for the server and all its workers."""
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.join()

    def restart(self):
        self.client.close()
        self.start()


class Caller(Person):
    """Someone of the world, at a server."""

    def __init__(self, person, server):
        vars(self).update(vars(person), server=server)
        self._cookie = self.world.services.sign_ins.open_for_browser(self.principal)

    def request(self, method, path, body=None, **options):
        if body is not None:
            options["content"] = jsontext.dumps(body)
        kind = {} if "files" in options else {"Content-Type": "application/json"}
        headers = {"Authorization": f"Bearer {self.token}", **kind, **options.pop("headers", {})}
        response = self.server.client.request(method, path, headers=headers, **options)
        response.data = response.content
        return response

    def visit(self, path, method="GET", **options):
        """As a browser would."""
        return self.server.client.request(method, path, headers={"Cookie": f"{COOKIE}={self._cookie}"}, **options)

    def load(self, name, text, **options):
        return self.request("POST", "/api/v1/import", files={"file": (name, text)}, data=options)

    def previewed(self, name, text):
        """Uploads at the import page. Gives the upload's address, and the form that imports it."""
        path = self.visit("/import", "POST", files={"file": (name, text)}).headers["Location"]
        return path, self.form_at(path)

    def form_at(self, path):
        until(lambda: 'name="confirm"' in self.visit(path).text)
        return {"run": re.search(r'name="run" value="([^"]+)"', self.visit(path).text)[1], "confirm": "on"}
