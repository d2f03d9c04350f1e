"""An instructor's own exercises, packed into one cell of the notebook that is handed out."""

import base64
import json
import linecache
import re
import sys
import zlib
from types import ModuleType
from typing import Any, TypedDict

from qpole.checks.curriculum import Curriculum, built_in, exercises_in
from qpole.checks.exercise import Exercise
from qpole.checks.limits import HANDOUT
from qpole.checks.recording import RecordedExercise
from qpole.errors import UserError

FORMAT = 1
CELL_ID = "own-checks"
_CALL = re.compile(r'^add_exercises\("([\w+/=]+)"\)$', re.MULTILINE)
_added: dict[str, list[Exercise]] = {}  # by lesson, in this process


class Handout(TypedDict):
    format: int
    lesson: str
    recorded: list[dict[str, Any]]  # exercises without their answers
    source: str  # of exercises whose answers are public


def packed(handout: Handout) -> str:
    """The call that gives a notebook the exercises."""
    text = base64.b64encode(zlib.compress(json.dumps(handout).encode(), 9)).decode()
    return f'add_exercises("{text}")'


def unpacked(text: str) -> Handout:
    try:
        handout: Handout = json.loads(zlib.decompress(base64.b64decode(text)))
    except (ValueError, zlib.error):
        raise UserError("This cell has been changed. Copy it again from the handout.") from None
    if handout["format"] > FORMAT:
        raise UserError("A newer qpole made this handout. Upgrade qpole to use it.")
    return handout


def handout_in(source: str) -> Handout | None:
    call = _CALL.search(source)
    return unpacked(call[1]) if call else None


def exercises_of(handout: Handout) -> list[Exercise]:
    """This runs the handout's source, so it must be the course's own, or the student's."""
    recorded: list[Exercise] = [RecordedExercise(one) for one in handout["recorded"]]
    filename = f"{HANDOUT} {handout['lesson']}>"
    return recorded + exercises_in(module_from(handout["source"], filename))


def module_from(source: str, filename: str) -> ModuleType:
    """Run an author's file of exercises, so that the text of what it defines can be found."""
    module = ModuleType(f"exercises_{zlib.crc32((filename + source).encode())}")
    module.__file__, sys.modules[module.__name__] = filename, module
    linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
    exec(compile(source, filename, "exec"), vars(module))
    return module


def add_exercises(text: str) -> None:
    """Make a handout's exercises known to `check` and `hint`."""
    handout = unpacked(text)
    _added[handout["lesson"]] = exercises_of(handout)


def curriculum() -> Curriculum:
    """The built-in course, with the exercises that this notebook's handout has added."""
    known = built_in()
    for lesson, exercises in _added.items():
        known = known.extended(lesson, exercises)
    return known
