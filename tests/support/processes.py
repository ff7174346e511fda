"""The `steward` command in a process of its own, forked from one that has done the importing."""

import multiprocessing
import os
import sys
import tempfile
from multiprocessing.reduction import DupFd

PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload([__name__, "pytest", "tests.support.preloaded"])


class _Inherited:
    """An open file, which arrives in the new process as its descriptor there."""

    def __init__(self, file):
        self._file = file

    def __reduce__(self):
        return _descriptor, (DupFd(self._file.fileno()),)


def _descriptor(duplicate):
    return duplicate.detach()


def become_steward(arguments):
    from steward.cli import main

    tempfile.tempdir = None
    sys.argv = ["steward", *arguments]
    main()


def _run(arguments, environment, folder, streams):
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    for number, descriptor in streams.items():
        os.dup2(descriptor, number)
        os.close(descriptor)
    sys.stdin = os.fdopen(0)
    become_steward(arguments)


def fork(arguments, environment, streams, folder=None):
    """The started process. `streams` has the open files that replace its standard ones, by number."""
    inherited = {number: _Inherited(file) for number, file in streams.items()}
    process = PROCESSES.Process(target=_run, args=(arguments, environment, folder or os.curdir, inherited))
    process.start()
    return process
