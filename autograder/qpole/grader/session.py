"""Talking to one worker process, and stopping it when it passes a limit."""

import json
import os
import signal
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil

from qpole.checks.limits import Allowance, ticks
from qpole.grader.protocol import POSITION, Order, Reply, Request

MAX_REPLY = 8 * 2**20
MAX_THREADS = 64
MAX_CHILDREN = 8  # of an unconfined worker; a confined one can start none
GRACE_SECONDS = 1.0  # between the stop button and the kill


class Died(Exception):
    """The worker ended, or was ended, without a sound reply."""

    def __init__(self, slip: str = "crashed") -> None:
        self.slip = slip


class Session:
    """One worker process, which serves one run of one notebook."""

    def __init__(self, pid: int, requests: IO[bytes], replies: IO[bytes], order: Order) -> None:
        self.process, self.requests, self.replies = psutil.Process(pid), requests, replies
        self.order, self.cause, self.closed = order, "crashed", threading.Event()
        self._allowance: Allowance | None = None
        self._pressed: Allowance | None = None  # the last one that the stop button was pressed for
        self._switching = threading.Lock()  # so that a stop never hits the next request

    def ask(self, request: Request, allowance: Allowance) -> Reply:
        """The worker's next message. The time until then is charged to `allowance`."""
        self._allowance = allowance
        try:
            self.requests.write(json.dumps(request).encode() + b"\n")
            self.requests.flush()
            reply = json.loads(self.replies.readline(MAX_REPLY))
        except (OSError, ValueError, RecursionError):
            reply = None
        finally:
            with self._switching:
                self._allowance = None
        if not isinstance(reply, dict):
            raise Died(self.cause)
        return reply

    def position(self) -> tuple[int, int]:
        """The number and line of the statement that was begun last. Number 0 is the whole cell."""
        path = Path(self.order.folder, POSITION)
        with suppress(OSError, ValueError):
            if not path.is_symlink() and path.is_file():
                with path.open("rb") as file:
                    statement, line = map(int, file.read(32).split())
                return statement, line
        return 0, 1

    def watch(self) -> None:
        with suppress(psutil.Error):
            for computed, elapsed in ticks(self._processor_time, self.closed):
                suspended = self.process.status() == psutil.STATUS_STOPPED
                with self._switching:
                    cause = self._excess() or self._charge(computed, 0 if suspended else elapsed)
                    if cause:
                        self.cause = cause
                        return self.kill()

    def _processor_time(self) -> float:
        return sum(self.process.cpu_times()[:2])

    def _charge(self, computed: float, elapsed: float) -> str | None:
        allowance = self._allowance
        if allowance is None:
            return None
        allowance.charge(computed, elapsed)
        if allowance.overrun > GRACE_SECONDS and self._pressed is allowance:
            return "endless"
        if allowance.overrun > 0 and self._pressed is not allowance:
            self._pressed = allowance
            if os.name == "posix":  # on Windows, only the kill can stop it
                self.process.send_signal(signal.SIGINT)
        return None

    def _excess(self) -> str | None:
        process, limits, family = self.process, self.order.limits, self._family()
        if sum(map(_memory_of, family)) > limits.memory_mb * 2**20:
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
        children = [] if self.order.private else self.process.children(recursive=True)
        return [*(child for child in children if _is_alive(child)), self.process]

    def kill(self) -> None:
        with suppress(psutil.Error):
            for member in self._family():
                with suppress(psutil.Error):
                    member.kill()


def _memory_of(process: psutil.Process) -> int:
    try:
        return int(process.memory_info().rss)
    except psutil.Error:  # a child has just ended, and the worker must still be watched
        return 0


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
