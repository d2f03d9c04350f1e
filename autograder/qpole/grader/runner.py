"""Starting worker processes, each in a private copy of a student's folder."""

import json
import os
import site
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, Any

from qpole.errors import UserError
from qpole.grader.files import copy_into
from qpole.grader.protocol import HOME, IN_WORKER, WORK, Limits, Order
from qpole.grader.session import Session
from qpole.machine import CORES

_KEPT_VARIABLES = (
    *("PATH", "LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPYCACHEPREFIX", "NUMBA_CACHE_DIR"),
    # Windows has no other way to tell a program where its folders are, or who runs it.
    *("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "PROCESSOR_ARCHITECTURE"),
    *("USERNAME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "PROGRAMDATA", "TEMP", "TMP"),
)
_CREATE_NEW_PROCESS_GROUP = 0x200  # `subprocess` has this name only on Windows
_Workplace = tuple[TemporaryDirectory[str], "_ForkServer | None"]
_spares: list[_Workplace] = []


class Unconfinable(UserError):
    """This system cannot confine students' code."""


class Runner:
    """Gives out fresh sessions, to any thread. `private` is a folder that must stay unreadable."""

    def __init__(self, limits: Limits, confined: bool, private: Path = Path()) -> None:
        if confined and sys.platform != "linux":
            raise Unconfinable("confinement needs Linux")
        self.limits, self.private = limits, str(private.resolve()) if confined else ""
        self.alone = False  # whether nothing else is being marked
        self._scratch, self._server = _spares.pop() if _spares else _workplace()
        self._open: set[Session] = set()
        self._closed = False

    def close(self) -> None:
        self._closed = True
        for session in list(self._open):
            session.kill()
        _vacate(self._scratch, self._server)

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
            scratch = TemporaryDirectory(dir=self._scratch.name, ignore_cleanup_errors=True)
            folder = Path(stack.enter_context(scratch)).resolve()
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
            start = self._server.forked if self._server else _spawned
            session = stack.enter_context(start(order))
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
def head_start() -> Iterator[None]:
    """Let the next Runner's server load its libraries while the caller loads its own."""
    _spares.append(_workplace())
    try:
        yield
    finally:
        while _spares:
            _vacate(*_spares.pop())


def _workplace() -> _Workplace:
    scratch = TemporaryDirectory(prefix="qpole-", ignore_cleanup_errors=True)
    return scratch, _ForkServer(scratch.name) if sys.platform == "linux" else None


def _vacate(scratch: TemporaryDirectory[str], server: "_ForkServer | None") -> None:
    if server:
        server.close()
    scratch.cleanup()


class _ForkServer:
    def __init__(self, folder: str) -> None:
        self.folder, self.turn = folder, threading.Lock()
        self._start()

    def _start(self) -> None:
        self.control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self.process = _start(
                ["fork", self.folder, str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                cwd="/",
            )

    def close(self) -> None:
        self.process.kill()  # its children die with it
        self.process.wait()
        self.control.close()

    @contextmanager
    def forked(self, order: Order) -> Iterator[Session]:
        ours, theirs = socket.socketpair()
        with self.turn, ours, theirs:
            if self.process.poll() is not None and self.control.fileno() >= 0:
                self.control.close()
                self._start()  # something else killed it
            control = self.control
            socket.send_fds(control, [order.encoded()], [theirs.fileno()])
            pid = control.recv(32)
            requests, replies = ours.makefile("wb"), ours.makefile("rb")
        try:
            yield Session(int(pid), requests, replies, order)
        finally:
            _close(requests, replies)
            # The server replies once the child is gone, and only then is its folder removed.
            with self.turn:
                control.send(pid)
                if not control.recv(1):
                    raise RuntimeError("the workers' server has stopped")


@contextmanager
def _spawned(order: Order) -> Iterator[Session]:
    home = str(Path(order.folder, HOME))
    process = _start(["single", home], stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=home)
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


def _start(arguments: list[str], **options: Any) -> "subprocess.Popen[bytes]":
    """A worker sees none of the instructor's environment, which may hold passwords."""
    environment = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ} | {
        IN_WORKER: "1",
        "PYTHONPATH": os.pathsep.join(_import_paths()),
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONUTF8": "1",
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "PIP_NO_INDEX": "1",
        "MALLOC_ARENA_MAX": "2",  # each takes 64 MB of the address space that is allowed
        **dict.fromkeys((CORES, "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"), "1"),
    }
    # Not with -m: the shell takes `__main__` over.
    program = "from qpole.grader.server import main; main()"
    python = sys.executable
    # In a session or group of its own, Ctrl-C cannot reach it and pass for a student's crash.
    if sys.platform == "win32":
        options["creationflags"] = _CREATE_NEW_PROCESS_GROUP
        # A virtual environment's python.exe only starts the real one, whose time we must count.
        # So start the real one and name the environment to it, as `multiprocessing` does.
        if sys.prefix != sys.base_prefix:
            environment["__PYVENV_LAUNCHER__"] = python
            python = getattr(sys, "_base_executable", python)
    else:
        options["start_new_session"] = True
    return subprocess.Popen([python, "-P", "-c", program, *arguments], env=environment, **options)


def _import_paths() -> list[str]:
    """Where a worker finds this very qpole, which a standalone notebook may have unpacked."""
    paths = [path for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if path]
    ours = Path(__file__).resolve().parents[2]
    usual = [*site.getsitepackages(), site.getusersitepackages()]
    if ours not in [Path(path).resolve() for path in usual]:
        paths.insert(0, str(ours))
    return [os.path.abspath(path) for path in paths]
