"""Starting worker processes, talking to them, and ending any that passes a limit."""

import json
import os
import site
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO, Any

import psutil

from qpole.checks.limits import SECONDS
from qpole.errors import Refusal

MAX_REPLY = 8 * 2**20
MAX_THREADS = 64
MAX_CHILDREN = 8  # of an unconfined worker; a confined one can start none
GRACE_SECONDS = 2.0  # for the worker to report its own time-out, with the line it was on
_KEPT_VARIABLES = ("PATH", "SYSTEMROOT", "LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPYCACHEPREFIX")


@dataclass(frozen=True)
class Limits:
    seconds: float = SECONDS  # for each run of one exercise
    memory_mb: int = 2048
    output_mb: int = 64  # written to files; what is printed is thrown away


class Unconfinable(Refusal):
    """This system cannot confine students' code."""


class Died(Exception):
    """The worker ended, or was ended, without a reply."""

    def __init__(self, slip: str, step: int | None) -> None:
        self.slip = slip
        self.step = step  # the statement that it was on, or None once it was probing


class Session:
    """One worker process, which serves one student until it dies or is closed."""

    def __init__(
        self, pid: int, requests: IO[bytes], replies: IO[bytes], limits: Limits, confined: bool
    ) -> None:
        self.confined = confined
        self.process, self.requests, self.replies = psutil.Process(pid), requests, replies
        self.limits, self.deadline = limits, float("inf")
        self.cause, self.closed = "crashed", threading.Event()

    def ask(self, request: dict[str, Any]) -> dict[str, Any]:
        step = None
        try:
            self._allow_time()
            line = json.dumps(request | {"seconds": self.limits.seconds})
            self.requests.write(line.encode() + b"\n")
            self.requests.flush()
            for expected in [*range(len(request["steps"])), None, "reply"]:
                reply = json.loads(self.replies.readline(MAX_REPLY))
                if "errors" in reply:
                    return dict(reply)
                if reply["step"] != expected:
                    break
                if (step := reply["step"]) is None:
                    self._allow_time()
        except (OSError, ValueError, TypeError, KeyError, RecursionError):
            pass
        finally:
            self.deadline = float("inf")
        raise Died(self.cause, step)

    def _allow_time(self) -> None:
        self.deadline = time.monotonic() + self.limits.seconds + GRACE_SECONDS

    def watch(self) -> None:
        with suppress(psutil.Error):
            while not self.closed.wait(0.05):
                if cause := self._excess():
                    self.cause = cause
                    return self.kill()

    def _excess(self) -> str | None:
        process, limits = self.process, self.limits
        if time.monotonic() > self.deadline:
            return "endless"
        family = self._family()
        if sum(member.memory_info().rss for member in family) > limits.memory_mb * 2**20:
            return "out-of-memory"
        if process.num_threads() > MAX_THREADS or len(family) > MAX_CHILDREN + 1:
            return "too-many-processes"
        if hasattr(process, "io_counters"):  # macOS keeps none
            counters = process.io_counters()
            if getattr(counters, "write_chars", counters.write_bytes) > limits.output_mb * 2**20:
                return "too-much-output"
        return None

    def _family(self) -> list[psutil.Process]:
        # Finding children means reading every process on the machine, and confined ones have none.
        return [*(() if self.confined else self.process.children(recursive=True)), self.process]

    def kill(self) -> None:
        with suppress(psutil.Error):
            for member in self._family():
                with suppress(psutil.Error):
                    member.kill()


class Runner:
    """Gives out fresh sessions, one at a time. `private` is a folder that must stay unreadable."""

    def __init__(self, limits: Limits, confined: bool, private: Path = Path()) -> None:
        self.limits, self.confined, self.private = limits, confined, private.resolve()
        self.current: Session | None = None
        if not confined:
            return
        if sys.platform != "linux":
            raise Unconfinable("confinement needs Linux")
        self.control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self.server = _start(
                ["fork-server", str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                cwd="/",
            )

    def close(self) -> None:
        if self.current:
            self.current.kill()
        if self.confined:
            self.control.shutdown(socket.SHUT_RDWR)
            self.server.wait()
            self.control.close()

    @contextmanager
    def session(self, exercises: Sequence[str] = ()) -> Iterator[Session]:
        with ExitStack() as stack:
            scratch = tempfile.TemporaryDirectory(prefix="qpole-", ignore_cleanup_errors=True)
            folder = stack.enter_context(scratch)
            start = self._forked if self.confined else self._spawned
            session = self.current = start(folder, exercises, stack.callback)
            stack.callback(session.closed.set)
            # Nothing of the student's has run yet, so this first word can be trusted.
            greeting = json.loads(session.replies.readline() or "{}")
            if "refused" in greeting:
                raise Unconfinable(greeting["refused"])
            if "ready" not in greeting:
                raise RuntimeError("the worker process did not start")
            threading.Thread(target=session.watch, daemon=True).start()
            yield session

    def _forked(self, folder: str, exercises: Sequence[str], later: Callable[..., Any]) -> Session:
        order = asdict(self.limits) | {"folder": folder, "exercises": exercises}
        ours, theirs = socket.socketpair()
        with ours, theirs:
            message = json.dumps(order | {"private": str(self.private)}).encode()
            socket.send_fds(self.control, [message], [theirs.fileno()])
            requests, replies = ours.makefile("wb"), ours.makefile("rb")
        later(_close, requests, replies)
        pid = int(self.control.recv(32))
        # The server replies once the child is gone, and only then is its folder removed.
        later(self.control.recv, 1)
        later(self.control.send, b".")
        return Session(pid, requests, replies, self.limits, confined=True)

    def _spawned(self, folder: str, exercises: Sequence[str], later: Callable[..., Any]) -> Session:
        process = _start(["single"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=folder)
        assert process.stdin and process.stdout
        session = Session(process.pid, process.stdin, process.stdout, self.limits, confined=False)
        later(_close, process.stdin, process.stdout)
        later(process.wait)
        later(session.kill)
        return session


def _close(*streams: IO[bytes]) -> None:
    for stream in streams:
        with suppress(OSError):  # a dead worker has left a request unread
            stream.close()


def _start(arguments: list[str], **options: Any) -> "subprocess.Popen[bytes]":
    """A worker sees none of the instructor's environment, which may hold passwords."""
    paths = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    environment = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ} | {
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, paths)),
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONUTF8": "1",
        "OPENBLAS_NUM_THREADS": "1",
        "OMP_NUM_THREADS": "1",
        "MPLBACKEND": "agg",
        "PIP_NO_INDEX": "1",
    }
    command = [sys.executable, "-P", "-m", "qpole.grader.worker", *arguments]
    # In a session of its own, Ctrl-C cannot reach it and pass for a student's crash.
    return subprocess.Popen(command, env=environment, start_new_session=True, **options)
