"""The whole program on one page, and the same program made from a student's own saved pieces."""

import os
import pickle
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from qpole.checks.reach import Reach
from qpole.checks.sources import program_with
from qpole.display import show_rich
from qpole.errors import Refusal
from qpole.exercises import LESSONS
from qpole.grader.batch import run_batch
from qpole.grader.marking import Marks, mark
from qpole.grader.protocol import IN_WORKER, Limits
from qpole.grader.runner import Runner
from qpole.grader.template import Template
from qpole.grader.work import Work

_LESSONS = list(LESSONS)[1:6]
PIECES = [e.id for lesson in _LESSONS for e in LESSONS[lesson] if e.id != "discounted_return"]


def own_environment(folder: str | Path = ".") -> Any:
    """The Environment class that your saved lessons 02 to 06 add up to.

    The reference stands in for any piece that is missing or does not pass, and this says which.
    """
    theirs = _passing_pieces(Path(folder))
    program = program_with()
    program.update(theirs)
    if "state_index" in theirs:
        program["state_index"] = _whole(theirs["state_index"])
    for names, name in [used for piece in theirs.values() for used in Reach(piece).names]:
        if name in (*PIECES, "apply_options"):
            names[name] = program[name]
    supplied = [name for name in PIECES if name not in theirs]
    print(f"{len(theirs)} of the {len(PIECES)} pieces are your own.")
    if supplied:
        print(f"The reference supplies: {', '.join(supplied)}.")
    return program["Environment"]


def show_program(folder: str | Path = ".") -> None:
    """Show the program on one page, as your saved lessons 02 to 06 have it."""
    texts = []
    for lesson, work in _saved_lessons(Path(folder)):
        written = (
            {cell.grade_id: cell for cell in work.template.answers if work.answers[cell]}
            if work
            else {}
        )
        for name in (exercise.id for exercise in LESSONS[lesson] if exercise.id in PIECES):
            mine = work and name in written and work.answer_text(written[name])
            texts.append(_bare(mine) if mine else f"# {name}: not written in {lesson}.ipynb")
    text = "\n\n".join(texts)
    show_rich({"text/markdown": f"```python\n{text}\n```", "text/plain": text})


def _bare(source: str) -> str:
    """Without the docstrings, markers and blank lines that would spread it over several pages."""
    code = re.sub(r'(?m)^\s*(""".*"""|### (BEGIN|END) SOLUTION|# YOUR CODE HERE)\s*$', "", source)
    return "\n".join(line for line in code.splitlines() if line.strip())


def _saved_lessons(folder: Path) -> Iterator[tuple[str, Work | None]]:
    for lesson in _LESSONS:
        try:
            yield lesson, Work.read(Template.of_kit(lesson), folder / f"{lesson}.ipynb", folder)
        except (OSError, Refusal):
            yield lesson, None


def _passing_pieces(folder: Path) -> dict[str, Any]:
    """Each saved piece that the grader would pass, brought over from the worker that ran it."""
    if IN_WORKER in os.environ:
        return {}  # lesson 06 is among the lessons that are run, and would call this again

    def marked(work: Work, runner: Runner) -> Marks:
        return mark(work, runner, {}, pickles=True)

    works = [work for _, work in _saved_lessons(folder) if work and work.is_started]
    return {
        name: pickle.loads(piece)
        for _, marks in run_batch(works, marked, Limits(), confined=False)
        if isinstance(marks, Marks)
        for name, piece in marks.pickles.items()
        if piece and name in PIECES
    }


def _whole(index: Callable[..., Any]) -> Callable[..., int]:
    """The check accepts 13.0 for 13, but NumPy takes no such row number."""
    return lambda *arguments, **named: int(index(*arguments, **named))
