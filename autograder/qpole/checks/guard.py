"""Running a piece so that it leaves no trace: no output, no warnings, no changed state."""

import builtins
import inspect
import io
import logging
import random
import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from types import ModuleType
from typing import Any

import numpy as np

from qpole.checks.reach import Reach

MAX_DEPTH = 5
MAX_ITEMS = 1000  # of a collection whose items are restored one by one
_ABSENT = object()


class AskedForInput(BaseException):
    """Nobody is there to answer `input()` during a check."""


class Borrowed(BaseException):
    """The piece ran the reference's own answer to its exercise."""


class Nowhere(io.TextIOBase):
    """A stream that keeps nothing."""

    encoding, written = "utf-8", False

    def write(self, text: str) -> int:
        self.written = self.written or bool(text)
        return len(text)


def refuse_input(*_: Any) -> str:
    raise AskedForInput


def _nothing(*_: Any, **__: Any) -> None:
    pass


def _exit(*_: Any) -> None:
    raise SystemExit


@contextmanager
def rebound(names: dict[str, Any], name: str, value: Any = _ABSENT) -> Iterator[None]:
    """Set `name` to `value`, if one is given, and afterwards put back whatever was there."""
    before = names.get(name, _ABSENT)
    if value is not _ABSENT:
        names[name] = value
    try:
        yield
    finally:
        names.pop(name, None) if before is _ABSENT else names.update({name: before})


@contextmanager
def quiet() -> Iterator[None]:
    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(Nowhere()))
        stack.enter_context(redirect_stderr(Nowhere()))
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        stack.enter_context(np.errstate(all="ignore"))
        stack.enter_context(rebound(vars(builtins), "input", refuse_input))
        stack.enter_context(rebound(vars(logging.root), "handlers", [logging.NullHandler()]))
        stack.callback(logging.disable, logging.root.manager.disable)
        logging.disable()
        if "IPython" in sys.modules and (shell := sys.modules["IPython"].get_ipython()):
            from IPython.utils.capture import capture_output

            stack.enter_context(capture_output(stdout=False, stderr=False))
            stack.enter_context(rebound(vars(shell.display_pub), "clear_output", _nothing))
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            figures = set(pyplot.get_fignums())
            stack.callback(lambda: [pyplot.close(n) for n in set(pyplot.get_fignums()) - figures])
        yield


@contextmanager
def state_kept(reach: Reach) -> Iterator[None]:
    """Afterwards, restore the global generators and everything that the piece can name."""
    with ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        visited: set[int] = set()
        for names, name in reach.names:
            # In a notebook, exit() would shut the kernel down.
            stack.enter_context(
                rebound(names, name, _exit if name in ("exit", "quit") else _ABSENT)
            )
            _remember(names.get(name), stack.callback, visited)
        for cls in reach.classes:
            for name, value in vars(cls).items():
                if not name.startswith("__") and not callable(value):
                    stack.callback(setattr, cls, name, value)
                    _remember(value, stack.callback, visited)
        yield


def _remember(value: Any, later: Callable[..., Any], visited: set[int], depth: int = 0) -> None:
    if id(value) in visited or depth > MAX_DEPTH or isinstance(value, ModuleType | type):
        return
    visited.add(id(value))
    inside: Any = ()
    if isinstance(value, np.ndarray):
        if value.flags.writeable:
            later(np.copyto, value, value.copy())
    elif isinstance(value, np.random.Generator):
        later(setattr, value.bit_generator, "state", value.bit_generator.state)
    elif isinstance(value, np.random.RandomState):
        later(value.set_state, value.get_state())
    elif isinstance(value, random.Random):
        if not isinstance(value, random.SystemRandom):
            later(value.setstate, value.getstate())
    elif isinstance(value, list | deque | set | dict):
        later(_refill, value, dict(value) if isinstance(value, dict) else list(value))
        inside = value.values() if isinstance(value, dict) else value
    elif isinstance(value, tuple):
        inside = value
    elif hasattr(value, "__dict__") and _is_data(value):
        inside = [vars(value)]
    if len(inside) <= MAX_ITEMS:
        for item in inside:
            _remember(item, later, visited, depth + 1)


def _is_data(value: Any) -> bool:
    """Whether an object is the student's to change, unlike a library's logger or shell."""
    package = type(value).__module__.partition(".")[0]
    return package in ("__main__", "builtins", "qpole", "gymnasium") or package not in sys.modules


def _refill(collection: Any, items: Any) -> None:
    collection.clear()
    (collection.extend if isinstance(collection, list | deque) else collection.update)(items)


def _tripwire(*args: Any, **kwargs: Any) -> None:
    from qpole.checks.guard import Borrowed  # this code runs with the reference's globals

    raise Borrowed


def functions_of(answer: Any) -> list[Any]:
    members = vars(answer).values() if isinstance(answer, type) else [answer]
    return [member for member in members if inspect.isfunction(member)]


@contextmanager
def off_limits(answer: Any) -> Iterator[None]:
    """Make the reference's `answer` raise Borrowed, under whatever name it is called."""
    with ExitStack() as stack:
        for function in functions_of(answer):
            stack.callback(setattr, function, "__code__", function.__code__)
            function.__code__ = _tripwire.__code__
        yield
