"""Starting the program that workers come from. This imports little, so that it can go first."""

import os
import site
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from qpole.machine import CORES, IN_WORKER

_KEPT_VARIABLES = (
    *("PATH", "LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPYCACHEPREFIX", "NUMBA_CACHE_DIR"),
    # Windows has no other way to tell a program where its folders are, or who runs it.
    *("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "PROCESSOR_ARCHITECTURE"),
    *("USERNAME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "PROGRAMDATA", "TEMP", "TMP"),
)
_CREATE_NEW_PROCESS_GROUP = 0x200  # `subprocess` has this name only on Windows
_spares: list["Workplace"] = []


class Workplace:
    """A scratch folder for workers and, on Linux, the server that forks them."""

    def __init__(self) -> None:
        self._scratch = TemporaryDirectory(prefix="qpole-", ignore_cleanup_errors=True)
        self.folder = Path(self._scratch.name).resolve()
        self.server = ForkServer(str(self.folder)) if sys.platform == "linux" else None

    @classmethod
    def take(cls) -> "Workplace":
        """The one that was given a head start, or else a new one."""
        return _spares.pop() if _spares else cls()

    def close(self) -> None:
        if self.server:
            self.server.close()
        self._scratch.cleanup()


@contextmanager
def head_start() -> Iterator[None]:
    """Let the next workplace's server load its libraries while the caller loads its own."""
    _spares.append(Workplace())
    try:
        yield
    finally:
        while _spares:
            _spares.pop().close()


class ForkServer:
    def __init__(self, folder: str) -> None:
        self.folder, self.lock = folder, threading.Lock()
        self._start()

    def _start(self) -> None:
        self.control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self.process = launch(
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
    def child(self, order: bytes, connection: socket.socket) -> Iterator[int]:
        """The process id of a new worker that talks on `connection`. It is ended afterwards."""
        with self.lock, connection:
            if self.process.poll() is not None and self.control.fileno() >= 0:
                self.control.close()
                self._start()  # something else killed it
            control = self.control
            socket.send_fds(control, [order], [connection.fileno()])
            pid = control.recv(32)
        try:
            yield int(pid)
        finally:
            # The server replies once the child is gone, and only then is its folder removed.
            with self.lock:
                control.send(pid)
                if not control.recv(1):
                    raise RuntimeError("the workers' server has stopped")


def launch(arguments: list[str], **options: Any) -> "subprocess.Popen[bytes]":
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
