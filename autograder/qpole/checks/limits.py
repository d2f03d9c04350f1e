"""Getting control back from a piece that will not return."""

import ctypes
import os
import re
import sys
import sysconfig
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from types import FrameType
from typing import Any

import qpole

SECONDS = 10.0
PATIENCE = 3  # code may wait this many times as long as it may compute
TICK = 0.05
LONGEST_TICK = 0.25  # a longer one means that we were not running either
HANDOUT = "<handout"  # how the file name of an instructor's code begins in a notebook
_OURS = os.path.dirname(qpole.__file__) + os.sep
_INSTALLED = (_OURS, sysconfig.get_path("stdlib"), "<frozen", HANDOUT, "numpy/", "numpy\\")


@lru_cache(1024)
def is_students(filename: str) -> bool:
    """Whether code from `filename` was written by the student, not by us or in a library."""
    return not filename.startswith(_INSTALLED) and not re.search(r"(site|dist)-packages", filename)


class Stopped(BaseException):
    """Ends a runaway piece. Not an Exception, so `except Exception` lets it through."""

    def __init__(self, arm: bool = True) -> None:
        # A bare `except:` would swallow it, so it is raised again at the handler's first line.
        frames = []
        frame: FrameType | None = sys._getframe()
        while arm and frame is not None and frame.f_code is not run_stoppable.__code__:
            frames.append(frame)
            frame = frame.f_back
        # A stop that arrives after the piece has ended must leave the caller's cell alone.
        for inner in frames if frame is not None else ():
            if is_students(inner.f_code.co_filename):
                inner.f_trace = self._raise_again
                sys.settrace(lambda *_: None)

    def _raise_again(self, frame: FrameType, event: str, argument: Any) -> Any:
        if event == "line":
            raise type(self)(arm=False)
        return self._raise_again


class OutOfTime(Stopped):
    """The piece ran past its time limit."""


def run_stoppable(function: Callable[[], None], running: threading.Event) -> None:
    """Call `function` with `running` set. A stop unwinds the student's frames as far as here."""
    tracer = sys.gettrace()
    try:
        running.set()
        function()
    finally:
        running.clear()
        if sys.gettrace() is not tracer:
            sys.settrace(tracer)


class Allowance:
    """Processor time that code may use. Waiting counts for less, and a suspension not at all."""

    def __init__(self, seconds: float) -> None:
        self.seconds, self.computed, self.waited = seconds, 0.0, 0.0

    def charge(self, computed: float, elapsed: float) -> None:
        self.computed += computed
        self.waited += max(0.0, min(elapsed, LONGEST_TICK) - computed)

    @property
    def used(self) -> float:
        return max(self.computed, self.waited / PATIENCE)

    @property
    def overrun(self) -> float:
        return self.used - self.seconds


def ticks(clock: Callable[[], float], finished: threading.Event) -> Iterator[tuple[float, float]]:
    """Until `finished`, the processor time by `clock` and the real time of each short interval."""
    before = clock(), time.monotonic()
    while not finished.wait(TICK):
        now = clock(), time.monotonic()
        yield now[0] - before[0], now[1] - before[1]
        before = now


@contextmanager
def time_limit(seconds: float, running: threading.Event) -> Iterator[None]:
    """After `seconds`, raise OutOfTime in this thread while `running` is set. Needs no signals."""
    thread, finished = ctypes.c_ulong(threading.get_ident()), threading.Event()

    def watch() -> None:
        allowance = Allowance(seconds)
        for interval in ticks(time.process_time, finished):
            allowance.charge(*interval)
            if allowance.overrun > 0 and running.is_set():
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(OutOfTime))

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
