"""Running a piece on one case, and describing an error that it raises."""

import dis
import inspect
import linecache
import threading
import traceback
from functools import partial
from types import CodeType, FrameType
from typing import Any, NotRequired, TypedDict

import numpy as np

from qpole.checks.cases import Behaviour, Case
from qpole.checks.limits import is_students, run_stoppable
from qpole.errors import odd_character


class Raised(TypedDict):
    """An exception as plain data."""

    type: str
    message: str
    lines: list[tuple[str, int, str]]  # the student's last frames: function, line number and text
    self: bool  # whether a missing `self` caused it
    leftover: NotRequired[bool]  # a NotImplementedError from a function that has other code too
    inside: NotRequired[bool]  # whether it arose in the course's code, which the student's called


def observe(case: Case, piece: Any, running: threading.Event | None = None) -> Behaviour:
    """What `piece` does on `case`. `running` is set for as long as it may be stopped."""
    seen: Behaviour = {}
    try:
        with np.errstate(all="ignore"):
            run_stoppable(partial(case.observe, piece, seen), running or threading.Event())
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        seen["error"] = describe_error(error, piece)
    return seen


def describe_error(error: BaseException, piece: Any = None) -> Raised:
    frames, below = [], list[FrameType]()
    for frame, line in traceback.walk_tb(error.__traceback__):
        below.append(frame)
        if is_students(frame.f_code.co_filename):
            frames.append((frame.f_code, line))
            below.clear()
    lines = [
        (code.co_qualname.partition(".<")[0], n, linecache.getline(code.co_filename, n).strip())
        for code, n in frames[-3:]
    ]
    raised: Raised = {
        "type": _public_name(error),
        "message": odd_character(error) or str(error)[:300],
        "lines": lines,
        "self": isinstance(piece, type) and _forgot_self(error, piece),
    }
    if isinstance(error, NotImplementedError) and frames and _has_other_code(*frames[-1]):
        raised["leftover"] = True
    if frames and below and str(below[0].f_globals.get("__name__")).startswith("qpole."):
        raised["inside"] = True
    return raised


def _public_name(error: BaseException) -> str:
    """Python and NumPy have private kinds of SyntaxError and MemoryError."""
    if isinstance(error, MemoryError):
        return "MemoryError"
    return next(kind.__name__ for kind in type(error).__mro__ if not kind.__name__.startswith("_"))


def _has_other_code(code: CodeType, line: int) -> bool:
    """Whether a function has code of the student's beside the `raise` on `line`."""
    if code.co_name == "<module>":
        return False
    if any(n and n not in (code.co_firstlineno, line) for _, _, n in code.co_lines()):
        return True
    # Python does not compile what follows a `raise`, so look for it in the text.
    raising, *below = linecache.getlines(code.co_filename)[line - 1 :] or [""]
    indent = raising[: len(raising) - len(raising.lstrip())]
    following = next((text for text in below if text.strip()[:1] not in ("", "#")), "")
    return raising.lstrip().startswith("raise") and bool(indent) and following.startswith(indent)


def _forgot_self(error: BaseException, cls: type) -> bool:
    methods = {name: m for name, m in vars(cls).items() if inspect.isfunction(m)}
    if isinstance(error, TypeError):
        return any(
            f".{name}() takes" in str(error) and method.__code__.co_varnames[:1] != ("self",)
            for name, method in methods.items()
        )
    if "__init__" not in methods:
        return False
    setup = methods["__init__"].__code__
    if isinstance(error, NameError):
        stored = [i.argval for i in dis.get_instructions(setup) if i.opname == "STORE_ATTR"]
        # A method may call a function of its own name, which was never imported.
        raised_in = list(traceback.walk_tb(error.__traceback__))[-1][0].f_code.co_name
        is_method = error.name in methods and error.name != raised_in
        return is_method or error.name in (*setup.co_varnames, *stored)
    if isinstance(error, AttributeError):
        return isinstance(error.obj, cls) and error.name in setup.co_varnames
    return False
