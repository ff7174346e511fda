"""The programs that are timed, each in a process of its own, and what they use. It reads Linux's /proc."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.client import Client
from steward.demo import PASSWORD, SAMPLE_USERS
from tests.support.commands import COMMAND, environment_for

# No model and no other database, whatever this shell has set.
ISOLATED = {"STEWARD_LLM_URL": "", "MISTRAL_API_KEY": "", "STEWARD_DATABASE_URL": ""}


@dataclass(frozen=True)
class Server:
    address: str
    pid: int

    def client(self, email: str = SAMPLE_USERS[0].email) -> Client:
        return Client(self.address).log_in(email, PASSWORD)

    def cpu_seconds(self) -> float:
        counts = (folder.joinpath("stat").read_text().rpartition(")")[2].split() for folder in self._processes())
        return sum(int(each[11]) + int(each[12]) for each in counts) / os.sysconf("SC_CLK_TCK")

    def megabytes(self) -> float:
        """Of all its processes now, with memory that they share counted once."""
        sizes = (re.search(r"Pss:\s*(\d+)", (folder / "smaps_rollup").read_text()) for folder in self._processes())
        return sum(int(each[1]) for each in sizes) / 1024

    def _processes(self) -> list[Path]:
        workers = Path(f"/proc/{self.pid}/task/{self.pid}/children").read_text().split()
        return [Path(f"/proc/{pid}") for pid in (self.pid, *workers)]


@contextmanager
def steward(home: Path, command: str = "serve", *options: str, **settings: str) -> Iterator[Server]:
    with _serving([*COMMAND, command, *options], environment_for(home, **ISOLATED | settings)) as server:
        yield server


@contextmanager
def datasette(command: str, database: Path) -> Iterator[Server]:
    limits = ("--setting", "sql_time_limit_ms", "10000", "--setting", "facet_time_limit_ms", "10000")
    with _serving([command, "serve", str(database), *limits], None) as server:
        yield server


# A child's most memory starts at its parent's, so the parent is a small one.
_LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def measured(line: Sequence[object], home: Path, **settings: str) -> tuple[float, float]:
    """A command's seconds, and its most memory in MB."""
    environment, started = environment_for(home, **ISOLATED | settings), time.perf_counter()
    launch = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, line)]
    kilobytes = subprocess.run(launch, env=environment, cwd=home.parent, stdout=subprocess.PIPE, check=True).stdout
    return time.perf_counter() - started, int(kilobytes) / 1024


@contextmanager
def _serving(line: list[str], environment: dict[str, str] | None) -> Iterator[Server]:
    """Its log of requests stays on, and goes to a file."""
    with (
        tempfile.NamedTemporaryFile("a") as log,
        subprocess.Popen([*line, "--port", "0"], env=environment, stdout=log, stderr=log) as process,
    ):
        try:
            while not (address := re.search(r"http://[\d.]+:\d+", said := Path(log.name).read_text())):
                assert process.poll() is None, said
                time.sleep(0.02)
            yield Server(address[0], process.pid)
        except Exception as error:
            lines = Path(log.name).read_text().splitlines()
            error.add_note("\n".join([each for each in lines if "INFO" not in each][-60:]))
            raise
        finally:
            process.terminate()
