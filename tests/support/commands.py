"""The real `steward` command, in a process of its own."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager

from tests.support.postgres import HOMES

COMMAND = (sys.executable, "-m", "steward")


def environment_for(home, **settings):
    if home and "STEWARD_DATABASE_URL" not in settings and (url := HOMES.url_for(home)):
        settings["STEWARD_DATABASE_URL"] = url
    return {**os.environ, "STEWARD_HOME": str(home), **settings}


def run(home, *arguments, fails=False, stdin="", command=COMMAND, **settings):
    environment = environment_for(home, **settings)
    line = [*command, *map(str, arguments)]
    done = subprocess.run(line, env=environment, input=stdin, capture_output=True, text=True, timeout=120)
    assert bool(done.returncode) == fails, done.stdout + done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


@contextmanager
def running(home, *arguments, command=COMMAND, **settings):
    """A server on a free port: its address, and its process, whose first line has been read."""
    environment = environment_for(home, **settings)
    line = [*command, *arguments, "--port", "0"]
    with subprocess.Popen(line, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://[\d.:]+\d", process.stdout.readline())[0], process
        finally:
            process.terminate()
