"""Tracebacks with only the student's own lines in them."""

import linecache
import traceback
from itertools import groupby
from types import FrameType

from qpole.checks.limits import is_students

# A student calls these without knowing their insides. Other packages keep IPython's traceback.
_HIDDEN = {"qpole", "gymnasium", "dataclasses"}
# On Python 3.11 these have frames, and IPython's arrow for them can point at some other line.
_MISQUOTED = {"<listcomp>", "<dictcomp>", "<setcomp>"}
_MOST_LINES = 8


def own_frames(error: BaseException) -> list[tuple[FrameType, int]]:
    """The student's frames and their line numbers, outermost first."""
    frames = traceback.walk_tb(error.__traceback__)
    return [(frame, line) for frame, line in frames if _is_own(frame, line)]


def frames_below(error: BaseException) -> list[FrameType]:
    """The frames of other people's code, from the student's last line to the error."""
    below: list[FrameType] = []
    for frame, line in traceback.walk_tb(error.__traceback__):
        below = [] if _is_own(frame, line) else [*below, frame]
    return below


def line_in_cell(error: BaseException) -> int:
    """The line of the cell that was running, or 0 if the cell never began."""
    frames = own_frames(error)
    return frames[0][1] if frames else 0


def text_of(frame: FrameType, line: int) -> str:
    return linecache.getline(frame.f_code.co_filename, line or 0).strip()


def package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def needs_shortening(error: BaseException) -> bool:
    """Whether IPython would show much that is of no use to a student."""
    if isinstance(error, KeyboardInterrupt | NotImplementedError | RecursionError):
        return True
    if isinstance(error, NameError) and not frames_below(error):  # as after every restart
        return True
    frames = [frame for one in _chain(error) for frame, _ in traceback.walk_tb(one.__traceback__)]
    return any(package_of(f) in _HIDDEN or f.f_code.co_name in _MISQUOTED for f in frames)


def shortened(error: BaseException) -> list[str]:
    """The lines to show for an error: for each in its chain, what it says and where it arose."""
    lines = _described(error)
    for earlier in _chain(error)[1:]:
        if own_frames(earlier):
            lines += ["", "That happened while an earlier error was handled:", *_described(earlier)]
    return lines


def _described(error: BaseException) -> list[str]:
    places = [place for place, _ in groupby(_place(*own) for own in own_frames(error))]
    if len(places) > _MOST_LINES:
        places[_MOST_LINES // 2 : -_MOST_LINES // 2] = ["  ..."]
    headline = f"{type(error).__name__}: {error}".removesuffix(": ")
    return [headline, "", *places] if places else [headline]


def _place(frame: FrameType, line: int) -> str:
    name = frame.f_code.co_qualname.partition(".<")[0]
    where = "the cell" if name.startswith("<") else name
    return f"  line {line}, in {where}: {text_of(frame, line)}"


def _is_own(frame: FrameType, line: int) -> bool:
    # Code that a library generates has a file name such as <string>, and no text.
    return is_students(frame.f_code.co_filename) and bool(text_of(frame, line))


def _chain(error: BaseException) -> list[BaseException]:
    """The error, and then those that Python would show as its causes."""
    chain = [error]
    while True:
        last = chain[-1]
        earlier = last.__cause__ if last.__suppress_context__ else last.__context__
        if earlier is None or earlier in chain:
            return chain
        chain.append(earlier)
