"""The probe: run a piece on an exercise's cases and return plain data. It judges nothing."""

import copy
import dis
import inspect
import sys
import threading
import traceback
from collections.abc import Sequence
from contextlib import ExitStack
from functools import lru_cache
from typing import Any

import numpy as np

from qpole import reference
from qpole.checks import guard
from qpole.checks.cases import Call, Case, Seen
from qpole.checks.exercise import Exercise
from qpole.checks.limits import SECONDS, is_students, time_limit
from qpole.checks.reach import Reach

PUBLIC_SEED = 0
# After one of these, running more cases would only waste time.
FINAL = ("OutOfTime", "MemoryError", "Borrowed", "RecursionError")


@lru_cache(128)
def cases_for(exercise: Exercise, seed: int) -> list[Case]:
    cases = list(exercise.cases(np.random.default_rng(seed)))
    if seed != PUBLIC_SEED:  # a piece has passed the public cases before it meets any others
        cases = [case for case in cases if not case.costly]
    if isinstance(cases[0], Call):
        cases.append(copy.copy(cases[0]))  # to catch a piece that remembers earlier calls
    return cases


def probe(
    exercise: Exercise,
    piece: Any,
    seed: int,
    replace: Sequence[str] = (),
    seconds: float = SECONDS,
) -> list[Seen]:
    """What `piece` does on each case, with the reference in place of the pieces in `replace`."""
    reach = Reach(piece)
    if _is_borrowed(exercise, piece, reach):
        return [{"error": describe_error(guard.Borrowed(), piece)}]
    cases, running, data = cases_for(exercise, seed), threading.Event(), []
    with ExitStack() as stack:
        stack.enter_context(guard.quiet())
        stack.enter_context(guard.state_kept(reach))
        for names, name in reach.names:
            if name in replace:
                stack.enter_context(guard.rebound(names, name, getattr(reference, name)))
        stack.enter_context(guard.off_limits(exercise.answer))
        stack.enter_context(time_limit(seconds, running))
        for case in cases:
            data.append(_observed(case, piece, running))
            if data[-1].get("error", {}).get("type") in FINAL:
                break
    return data


def observe(case: Case, trusted_piece: Any) -> Seen:
    with np.errstate(all="ignore"):
        return _observed(case, trusted_piece, threading.Event())


def _observed(case: Case, piece: Any, running: threading.Event) -> Seen:
    seen: Seen = {}
    tracer = sys.gettrace()
    try:
        try:
            running.set()
            case.observe(piece, seen)
        finally:
            running.clear()
            if sys.gettrace() is not tracer:
                sys.settrace(tracer)
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        seen["error"] = describe_error(error, piece)
    return seen


def _is_borrowed(exercise: Exercise, piece: Any, reach: Reach) -> bool:
    answer = exercise.answer
    if piece is answer:
        return True
    if isinstance(piece, type) and isinstance(answer, type) and issubclass(piece, answer):
        return True
    ours = {id(function.__code__) for function in guard.functions_of(answer)}
    return any(id(f.__code__) in ours for f in (*reach.functions, *guard.functions_of(piece)))


def describe_error(error: BaseException, piece: Any = None) -> dict[str, Any]:
    """An exception as plain data, with the student's frames and none of ours."""
    frames = [
        (frame.f_code, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if is_students(frame.f_code.co_filename)
    ]
    lines = [
        [
            code.co_qualname.partition(".<")[0],
            line,
            (traceback.FrameSummary(code.co_filename, line, "").line or ""),
        ]
        for code, line in frames[-3:]
    ]
    return {
        "type": "MemoryError" if isinstance(error, MemoryError) else type(error).__name__,
        "message": str(error)[:300],
        "lines": lines,
        "self": isinstance(piece, type) and _forgot_self(error, piece),
    }


def _forgot_self(error: BaseException, cls: type) -> bool:
    methods = {name: m.__code__ for name, m in vars(cls).items() if inspect.isfunction(m)}
    if isinstance(error, TypeError):
        return any(
            f".{name}() takes" in str(error) and code.co_varnames[:1] != ("self",)
            for name, code in methods.items()
        )
    if "__init__" not in methods:
        return False
    setup = methods["__init__"]
    if isinstance(error, NameError):
        stored = [i.argval for i in dis.get_instructions(setup) if i.opname == "STORE_ATTR"]
        is_method = error.name in methods and not hasattr(reference, error.name)
        return is_method or error.name in (*setup.co_varnames, *stored)
    if isinstance(error, AttributeError):
        return isinstance(error.obj, cls) and error.name in setup.co_varnames
    return False
