"""The real `steward` command, in a process of its own."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager

COMMAND = (sys.executable, "-m", "steward")


def run(home, *arguments, fails=False, stdin="", command=COMMAND, **settings):
    environment = {**os.environ, "STEWARD_HOME": str(home), **settings}
    line = [*command, *map(str, arguments)]
    done = subprocess.run(line, env=environment, input=stdin, capture_output=True, text=True, timeout=120)
    assert bool(done.returncode) == fails, done.stdout + done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


@contextmanager
def running(home, *arguments, command=COMMAND, **settings):
    """A server on a free port: its address, and its process, whose first line has been read."""
    environment = {**os.environ, "STEWARD_HOME": str(home), **settings}
    line = [*command, *arguments, "--port", "0"]
    with subprocess.Popen(line, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://[\d.:]+\d", process.stdout.readline())[0], process
        finally:
            process.terminate()
