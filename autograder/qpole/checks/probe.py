"""The probe: run a piece on an exercise's cases and return plain data. It judges nothing."""

import inspect
import sys
import threading
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from types import CodeType, FrameType
from typing import Any

from qpole.checks import guard
from qpole.checks.cases import Behaviour, Case
from qpole.checks.dependencies import Dependencies
from qpole.checks.exercise import Exercise, Piece
from qpole.checks.limits import SECONDS, time_limit
from qpole.checks.observing import describe_error, observe
from qpole.checks.rollback import state_kept
from qpole.checks.strays import notebook_variables

# After one of these, running more cases would only waste time.
FINAL = ("OutOfTime", "MemoryError", "Borrowed", "RecursionError")
WATCHED_CASES = 4  # of each method, in which calls are watched; watching slows a piece down


class Borrowed(BaseException):
    """The piece is the reference's own answer to its exercise, or runs it."""


def probe(
    exercise: Exercise,
    piece: Piece,
    cases: Sequence[Case],
    stand_ins: Mapping[str, Piece] = {},
    seconds: float = SECONDS,
) -> list[Behaviour]:
    """What `piece` does on each case, with `stand_ins` in place of its helpers of those names."""
    used, ours = Dependencies(piece), _code_of(exercise.answer)
    borrowed: list[Behaviour] = [{"error": describe_error(Borrowed())}]
    named = {id(f.__code__) for f in used.functions} | _code_of(piece).keys()
    if ours.keys() & named or _is_or_extends(piece, exercise.answer):
        return borrowed
    data, tried = [], Counter[str]()
    called: set[int] = set()
    strays = notebook_variables(piece)
    with guarded(used, stand_ins, seconds) as running:
        for case in cases:
            tried[case.part] += 1
            watched = tried[case.part] <= WATCHED_CASES and not case.costly
            with _calls_noted(called) if watched else nullcontext():
                data.append(observe(case, piece, running))
            if watched and not called.isdisjoint(ours):
                return borrowed
            if reads := [read for code, read in strays if id(code) in called]:
                data[-1]["reads"] = reads
            if data[-1].get("error", {}).get("type") in FINAL:
                break
    return data


@contextmanager
def guarded(
    used: Dependencies, stand_ins: Mapping[str, Piece], seconds: float
) -> Iterator[threading.Event]:
    """Keep a piece silent, stop it after `seconds`, and undo what it changes.

    Gives the event that `observe` sets while the piece may be stopped.
    """
    running = threading.Event()
    with ExitStack() as stack:
        stack.enter_context(guard.quiet())
        stack.enter_context(state_kept(used))
        for names, name in used.names:
            if name in stand_ins:
                stack.enter_context(guard.rebound(names, name, stand_ins[name]))
        stack.enter_context(time_limit(seconds, running))
        yield running


def _is_or_extends(piece: Piece, answer: Piece) -> bool:
    both_classes = isinstance(piece, type) and isinstance(answer, type)
    return answer is not None and (piece is answer or both_classes and issubclass(piece, answer))


def _code_of(piece: Piece) -> dict[int, CodeType]:
    """By identity, since a right answer's code may well be equal to the reference's."""
    members = vars(piece).values() if isinstance(piece, type) else [piece]
    codes = [
        inspect.unwrap(m).__code__
        for m in members
        if inspect.isfunction(m) and inspect.isfunction(inspect.unwrap(m))
    ]
    return {id(code): code for code in codes}


@contextmanager
def _calls_noted(called: set[int]) -> Iterator[None]:
    def note(frame: FrameType, event: str, argument: Any) -> None:
        called.add(id(frame.f_code))

    if sys.getprofile():  # the student is profiling, and a profiler cannot be put back
        yield
        return
    sys.setprofile(note)
    try:
        yield
    finally:
        sys.setprofile(None)
