"""Starting worker processes, each in a private copy of a student's folder."""

import json
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO

from qpole.errors import UserError
from qpole.grader.files import copy_into
from qpole.grader.launching import ForkServer, Workplace, launch
from qpole.grader.protocol import HOME, WORK, Limits, Order
from qpole.grader.session import Session
from qpole.grader.turns import Turn


class Unconfinable(UserError):
    """This system cannot confine students' code."""


class Runner:
    """Gives out fresh sessions, to any thread. `private` is a folder that must stay unreadable."""

    def __init__(self, limits: Limits, confined: bool, private: Path = Path()) -> None:
        if confined and sys.platform != "linux":
            raise Unconfinable("confinement needs Linux")
        self.limits, self.private = limits, str(private.resolve()) if confined else ""
        self.turn = Turn.SHARED
        self.workplace = Workplace.take()
        self._open: set[Session] = set()
        self._closed = False

    def close(self) -> None:
        self._closed = True
        for session in list(self._open):
            session.kill()
        self.workplace.close()

    @contextmanager
    def session(
        self,
        files: Mapping[str, Path] = {},
        directory: PurePosixPath = PurePosixPath(),  # noqa: B008
        preload: Sequence[str] = (),
        environment: Mapping[str, str] = {},
        exercises: Sequence[str] = (),
    ) -> Iterator[Session]:
        if self._closed:
            raise RuntimeError("grading has ended")
        with ExitStack() as stack:
            scratch = TemporaryDirectory(dir=self.workplace.folder, ignore_cleanup_errors=True)
            folder = Path(stack.enter_context(scratch))
            (folder / HOME).mkdir()
            (folder / WORK / directory).mkdir(parents=True)
            copy_into(folder / WORK, files)
            order = Order(
                str(folder),
                str(folder / WORK / directory),
                dict(environment),
                list(exercises),
                list(preload),
                self.limits,
                self.private,
            )
            server = self.workplace.server
            session = stack.enter_context(_forked(server, order) if server else _spawned(order))
            self._open.add(session)
            stack.callback(self._open.discard, session)
            stack.callback(session.closed.set)
            # Nothing of the student's has run yet, so this first word can be trusted.
            greeting = json.loads(session.replies.readline() or "{}")
            if "refused" in greeting:
                raise Unconfinable(greeting["refused"])
            if "ready" not in greeting:
                raise RuntimeError("the worker process did not start")
            threading.Thread(target=session.watch, daemon=True).start()
            yield session


@contextmanager
def _forked(server: ForkServer, order: Order) -> Iterator[Session]:
    ours, theirs = socket.socketpair()
    with ours, server.child(order.encoded(), theirs) as pid:
        requests, replies = ours.makefile("wb"), ours.makefile("rb")
        try:
            yield Session(pid, requests, replies, order)
        finally:
            _close(requests, replies)


@contextmanager
def _spawned(order: Order) -> Iterator[Session]:
    home = str(Path(order.folder, HOME))
    process = launch(["single", home], stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=home)
    assert process.stdin and process.stdout
    session = Session(process.pid, process.stdin, process.stdout, order)
    try:
        process.stdin.write(order.encoded() + b"\n")
        process.stdin.flush()
        yield session
    finally:
        session.kill()
        process.wait()
        _close(process.stdin, process.stdout)


def _close(*streams: IO[bytes]) -> None:
    for stream in streams:
        with suppress(OSError):  # a dead worker has left a request unread
            stream.close()
