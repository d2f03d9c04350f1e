"""Running a program's statements. Beside the probe, this is all that runs next to student code."""

import __future__

import linecache
import sys
import threading
from collections.abc import Callable, Sequence
from types import ModuleType, SimpleNamespace
from typing import Any

from qpole.checks import guard
from qpole.checks.limits import time_limit
from qpole.checks.probe import describe_error


def _nothing(*_: Any, **__: Any) -> None:
    return None


def new_namespace() -> dict[str, Any]:
    """What a notebook starts with. Magics and shell escapes do nothing."""
    shell = SimpleNamespace(
        run_line_magic=_nothing, run_cell_magic=_nothing, system=_nothing, getoutput=_nothing
    )
    supplied = {"get_ipython": lambda: shell, "display": _nothing, "__add_module__": _add_module}
    return {"__name__": "__main__"} | supplied


def _add_module(name: str, source: str) -> None:
    module = sys.modules[name] = ModuleType(name)
    exec(compile(source, f"{name}.py", "exec"), vars(module))


def run_steps(
    steps: Sequence[Sequence[Any]],
    names: dict[str, Any],
    seconds: float,
    announce: Callable[[int], None] = _nothing,
) -> list[dict[str, Any]]:
    """Run each step in `names`, carrying on after errors. Return the errors as plain data."""
    running, errors = threading.Event(), []
    lazy = any(text == "from __future__ import annotations" for _, _, text in steps)
    flags = __future__.annotations.compiler_flag if lazy else 0
    with guard.quiet(), time_limit(seconds, running):
        for at, (cell, line, text) in enumerate(steps):
            announce(at)
            source, filename = "\n" * (line - 1) + text + "\n", f"<cell {cell}, from line {line}>"
            linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
            try:
                try:
                    running.set()
                    exec(compile(source, filename, "exec", flags), names)
                finally:
                    running.clear()
            except KeyboardInterrupt:
                raise
            except BaseException as error:
                errors.append(describe_error(error) | {"step": at})
                if errors[-1]["type"] == "OutOfTime":
                    break
    return errors
