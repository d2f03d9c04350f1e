"""Putting back whatever a piece changes among the variables that it uses."""

import random
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from types import ModuleType
from typing import Any

import numpy as np

from qpole.checks.dependencies import Dependencies
from qpole.checks.guard import rebound
from qpole.checks.limits import is_students

_UNCHANGING = {bool, int, float, str, bytes, type(None), np.float64, np.float32, np.int64}


@contextmanager
def state_kept(used: Dependencies) -> Iterator[None]:
    """Afterwards, restore the global generators and everything that the piece can name."""
    with ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        values = [names.get(name) for names, name in used.names]
        for function in used.functions:
            if is_students(function.__code__.co_filename):
                values += [function.__defaults__, function.__kwdefaults__]
        for names, name in used.names:
            # In a notebook, exit() would shut the kernel down.
            replacement = [sys.exit] if name in ("exit", "quit") else []
            stack.enter_context(rebound(names, name, *replacement))
        for cls in used.classes:
            for name, value in vars(cls).items():
                if not name.startswith("__") and not callable(value):
                    stack.callback(setattr, cls, name, value)
                    values.append(value)
        visited = set()
        for value in values:
            if id(value) not in visited:
                visited.add(id(value))
                inside = _remember(value, stack.callback)
                if not _UNCHANGING.issuperset(map(type, inside)):
                    values += inside
        yield


def _remember(value: Any, later: Callable[..., Any]) -> Iterable[Any]:
    """Arrange for `value` to be restored, and return the values inside it."""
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
    elif isinstance(value, dict):
        if "__builtins__" not in value:  # a whole namespace leads to everything there is
            later(_refill, value, dict(value))
            return value.values()
    elif isinstance(value, list | deque | set):
        later(_refill, value, list(value))
        return value
    elif isinstance(value, tuple):
        return value
    elif hasattr(value, "__dict__") and _is_data(value):
        return [vars(value)]
    return ()


def _is_data(value: Any) -> bool:
    """Whether an object is the student's to change, unlike a library's logger or shell."""
    package = type(value).__module__.partition(".")[0]
    ours = package in ("__main__", "builtins", "qpole", "gymnasium") or package not in sys.modules
    return ours and not isinstance(value, ModuleType | type)


def _refill(collection: Any, items: Any) -> None:
    collection.clear()
    (collection.extend if isinstance(collection, list | deque) else collection.update)(items)
