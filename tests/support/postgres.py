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
    def __init__(self, port, control, user):
        self._url = f"postgresql://steward@127.0.0.1:{port}"
        self._numbers = count()
        self._control = control
        self._user = user

    @contextmanager
    def stopped(self, mode):
        """The mode "fast" is an operator's restart, and "immediate" a crash."""
        self._control("stop", f"--mode={mode}")
        try:
            yield
        finally:
            self._control("start")

    @contextmanager
    def database(self, like=None):
        """The address of a new database: an empty one, or a copy of that at the address `like`."""
        url = self.create(like)
        yield url
        self.drop(url)

    @contextmanager
    def moved(self, url, folder):
        """Keeps a database's tables in that folder, and drops it afterwards. None of its connections may be open."""
        name = url.rpartition("/")[2]
        if self._user:
            shutil.chown(folder, self._user)
        self._run(f"CREATE TABLESPACE {name} LOCATION '{folder}'")
        self._run(f"ALTER DATABASE {name} SET TABLESPACE {name}")
        try:
            yield
        finally:
            self.drop(url)
            self._run(f"DROP TABLESPACE {name}")

    def create(self, like=None):
        name = f"test_{next(self._numbers)}"
        template = like.rpartition("/")[2] if like else "template1"
        with self._connect() as connection:
            # Half the work of the way that became the default in 15.
            strategy = "STRATEGY FILE_COPY" if connection.info.server_version >= 150000 else ""
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template} {strategy}")
        return f"{self._url}/{name}"

    def drop(self, url):
        self._run(f"DROP DATABASE IF EXISTS {url.rpartition('/')[2]} WITH (FORCE)")

    def _connect(self):
        return psycopg.connect(f"{self._url}/postgres", autocommit=True)

    def _run(self, statement):
        with self._connect() as connection:
            connection.execute(statement)


class Homes:
    """Under --postgres, a home has a database on that server where it would have had a file."""

    _NOTE = "postgres_url"

    def __init__(self):
        self.server = None
        self._urls = {}

    def assign(self, home, url):
        self._urls[Path(home)] = url

    def url_for(self, home):
        """None for SQLite, which a home keeps if a test has put a file there. A copy of a home gets a copy."""
        home = Path(home)
        if self.server and home not in self._urls and not (home / "steward.db").exists():
            note = home / self._NOTE
            self._urls[home] = self.server.create(note.read_text() if note.exists() else None)
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            note.write_text(self._urls[home])
        return self.server and self._urls.get(home)

    def drop_within(self, folder):
        for home in [each for each in self._urls if each.is_relative_to(folder)]:
            self.server.drop(self._urls.pop(home))


HOMES = Homes()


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
        # No test has a standby, and no page is torn while the machine stays up.
        options += " -c wal_level=minimal -c max_wal_senders=0 -c full_page_writes=off"
        # Its visits at chance moments would change plans, and hold up the dropping of a database.
        options += " -c autovacuum=off"

        def control(*arguments):
            run("pg_ctl", *arguments, "--wait", "--log", f"{folder}/log", "--options", options)

        control("start")
        try:
            yield Postgres(port, control, user)
        finally:
            control("stop", "--mode=immediate")
