"""A throwaway PostgreSQL on loopback, from whichever one is installed."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import psycopg


def find_binaries():
    """The folder that holds initdb, or None. Debian keeps it off PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    found = debian[-1] if debian else shutil.which("initdb")
    return found and Path(found).resolve().parent


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Postgres:
    def __init__(self, port):
        self._url = f"postgresql://steward@127.0.0.1:{port}"
        self._numbers = count()

    @contextmanager
    def database(self, like=None):
        """The address of a new database: an empty one, or a copy of that at the address `like`."""
        name = f"test_{next(self._numbers)}"
        self._run(f"CREATE DATABASE {name} TEMPLATE {like.rpartition('/')[2] if like else 'template1'}")
        yield f"{self._url}/{name}"
        self._run(f"DROP DATABASE {name} WITH (FORCE)")

    def _run(self, statement):
        with psycopg.connect(f"{self._url}/postgres", autocommit=True) as connection:
            connection.execute(statement)


@contextmanager
def running_postgres(binaries):
    # PostgreSQL refuses to run as root.
    user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="steward-postgres-") as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments, check=True):
            command = [binaries / program, "--pgdata", f"{folder}/data", *arguments]
            return subprocess.run(command, user=user, cwd=folder, check=check, capture_output=True)

        # A linguistic collation, as real servers have, where this build offers one.
        plain = ["--username=steward", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"]
        if run("initdb", *plain, "--locale-provider=icu", "--icu-locale=en-US", check=False).returncode:
            run("initdb", *plain)
        port = free_port()
        options = f"-h 127.0.0.1 -p {port} -k {folder} -c fsync=off -c timezone=America/Anchorage"
        run("pg_ctl", "start", "--wait", "--log", f"{folder}/log", "--options", options)
        try:
            yield Postgres(port)
        finally:
            run("pg_ctl", "stop", "--mode=immediate")
