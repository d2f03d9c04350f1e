"""Getting control back from a piece that will not return."""

import ctypes
import os
import re
import sys
import sysconfig
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

import qpole

SECONDS = 10.0
_OURS = os.path.dirname(qpole.__file__) + os.sep
_INSTALLED = (_OURS, sysconfig.get_path("stdlib"), "<frozen", "numpy/", "numpy\\")


def is_students(filename: str) -> bool:
    """Whether code from `filename` was written by the student, not by us or in a library."""
    return not filename.startswith(_INSTALLED) and not re.search(r"(site|dist)-packages", filename)


class Stopped(BaseException):
    """Ends a runaway piece. Not an Exception, so `except Exception` lets it through."""

    def __init__(self, arm: bool = True) -> None:
        # A bare `except:` would swallow it, so it is raised again at the handler's first line.
        frame: FrameType | None = sys._getframe()
        while arm and frame is not None and frame.f_code.co_name != "_observed":
            if is_students(frame.f_code.co_filename):
                frame.f_trace = self._raise_again
                sys.settrace(lambda *_: None)
            frame = frame.f_back

    def _raise_again(self, frame: FrameType, event: str, argument: Any) -> Any:
        if event == "line":
            raise type(self)(arm=False)
        return self._raise_again


class OutOfTime(Stopped):
    """The piece ran past its time limit."""


@contextmanager
def time_limit(seconds: float, running: threading.Event) -> Iterator[None]:
    """After `seconds`, raise OutOfTime in this thread while `running` is set. Needs no signals."""
    thread, finished = ctypes.c_ulong(threading.get_ident()), threading.Event()

    def watch() -> None:
        wait = seconds
        while not finished.wait(wait):
            wait = 0.05
            if running.is_set():
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(OutOfTime))

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
