"""The real `steward` command, in a process of its own.

In tests it is forked, which spares it the imports. In benchmarks, or given a `command`, it starts from nothing.
"""

import os
import re
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from tempfile import TemporaryFile

from tests.support.postgres import HOMES
from tests.support.processes import fork

COMMAND = (sys.executable, "-m", "steward")
is_forking = False
_PATIENCE_SECONDS = 120


def environment_for(home, **settings):
    if home and "STEWARD_DATABASE_URL" not in settings and (url := HOMES.url_for(home)):
        settings["STEWARD_DATABASE_URL"] = url
    return {**os.environ, "STEWARD_HOME": str(home), **settings}


class _Forked:
    """As much of `subprocess.Popen` as the tests use."""

    def __init__(self, arguments, env, cwd=None, **streams):
        numbers = {"stdin": 0, "stdout": 1, "stderr": 2}
        self._process = fork(arguments, env, {numbers[name]: file for name, file in streams.items()}, cwd)

    def send_signal(self, number):
        if self._process.is_alive():
            os.kill(self._process.pid, number)

    def terminate(self):
        self._process.terminate()

    def kill(self):
        self._process.kill()

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self._process.exitcode is None:
            raise subprocess.TimeoutExpired("steward", timeout)
        return self._process.exitcode


def _start(command, arguments, **options):
    arguments = [str(each) for each in arguments]
    if is_forking and not command:
        return _Forked(arguments, **options)
    return subprocess.Popen([*(command or COMMAND), *arguments], **options)


def outcome(arguments, environment, stdin="", command=None, cwd=None):
    """The finished process, however it ended."""
    with ExitStack() as stack:
        given, out, err = (stack.enter_context(TemporaryFile("w+", encoding="utf-8")) for _ in range(3))
        given.write(stdin)
        given.seek(0)
        process = _start(command, arguments, env=environment, cwd=cwd, stdin=given, stdout=out, stderr=err)
        stack.callback(process.kill)
        status = process.wait(_PATIENCE_SECONDS)
        out.seek(0)
        err.seek(0)
        return subprocess.CompletedProcess(arguments, status, out.read(), err.read())


def run(home, *arguments, fails=False, stdin="", command=None, **settings):
    done = outcome(arguments, environment_for(home, **settings), stdin, command)
    assert bool(done.returncode) == fails, done.stdout + done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


@contextmanager
def running(home, *arguments, command=None, **settings):
    """A server on a free port: its address, and its process, whose first line has been read."""
    ours, theirs = os.pipe()
    with os.fdopen(ours) as lines:
        with os.fdopen(theirs, "w") as out:
            process = _start(command, [*arguments, "--port", 0], env=environment_for(home, **settings), stdout=out)
        process.stdout = lines
        try:
            yield re.search(r"http://[\d.:]+\d", lines.readline())[0], process
        finally:
            process.terminate()
            process.wait()
