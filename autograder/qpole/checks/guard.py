"""Running a piece so that it shows nothing: no output, no warnings and no figures."""

import builtins
import io
import logging
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from typing import Any

import numpy as np

_ABSENT = object()


class AskedForInput(BaseException):
    """Nobody is there to answer `input()` during a check."""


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
