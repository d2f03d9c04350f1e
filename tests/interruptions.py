"""Running a command that is killed, or finds the disk full, at a chosen step."""

import contextlib
import errno
import os
import sqlite3
import sys
import warnings

import pytest
from sqlalchemy import Engine, event

from qpole.cli import main

KILLED, CRASHED = 9, 70
needs_fork = pytest.mark.skipif(sys.platform != "linux", reason="the command runs in a fork")


def interrupted(room, step, how, *arguments):
    """Run a course command, and "kill" it or make the disk "full" at its write number `step`.

    Return its exit status, which is 0 if it made fewer writes than that.
    """
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # of forking beside other threads
        child = os.fork()
    if child:
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    status = CRASHED
    try:
        _fail_at(step, how, str(room.root))
        with contextlib.chdir(room.root):
            status = main(["course", *arguments])
    finally:
        os._exit(status)


def _fail_at(step, how, root):
    writes = 0

    def write(error):
        nonlocal writes
        writes += 1
        if writes > step and how == "kill":
            os._exit(KILLED)
        if writes > step and error:
            raise error

    def on_file(name, arguments):
        path = str(arguments[0]) if name in ("open", "os.rename", "os.remove") else ""
        if not path.startswith(root) or path.endswith("lock"):
            return
        if name != "open":
            write(None)  # renaming and deleting need no room
        elif arguments[2] & os.O_CREAT:
            write(OSError(errno.ENOSPC, "No space left on device"))

    def on_statement(connection, cursor, statement, *rest):
        if not statement.startswith(("SELECT", "PRAGMA")):
            write(sqlite3.OperationalError("database or disk is full"))

    sys.addaudithook(on_file)
    event.listen(Engine, "before_cursor_execute", on_statement)
    event.listen(Engine, "commit", lambda connection: write(None))
