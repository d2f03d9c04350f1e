"""The whole program on one page, and the same program made from a student's own saved pieces."""

import os
import pickle
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from qpole import reference
from qpole.checks.curriculum import Lesson
from qpole.checks.dependencies import Dependencies, relinked
from qpole.display import show_rich
from qpole.errors import UserError
from qpole.exercises import CURRICULUM
from qpole.grader.batch import run_batch
from qpole.grader.marking import Marks, mark
from qpole.grader.protocol import IN_WORKER, Limits
from qpole.grader.runner import Runner
from qpole.grader.student_notebook import StudentNotebook
from qpole.grader.template import Template

_LESSONS = list(CURRICULUM.lessons.values())[1:6]
PIECES = [e.id for lesson in _LESSONS for e in lesson.exercises if e.id != "discounted_return"]


def own_environment(folder: str | Path = ".") -> Any:
    """The Environment class that your saved lessons 02 to 06 add up to.

    The reference stands in for any piece that is missing or does not pass, and this says which.
    """
    theirs = _passing_pieces(Path(folder))
    if "state_index" in theirs:
        theirs["state_index"] = _whole(theirs["state_index"])
    if "Brain" in theirs:
        relinked(reference.following_options, theirs)(theirs["Brain"])
    program = {name: relinked(getattr(reference, name), theirs) for name in PIECES} | theirs
    for names, name in [used for piece in theirs.values() for used in Dependencies(piece).names]:
        if name in program:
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
        for name in (exercise.id for exercise in lesson.exercises if exercise.id in PIECES):
            mine = work and name in written and work.answer_text(written[name])
            texts.append(_bare(mine) if mine else f"# {name}: not written in {lesson.name}.ipynb")
    text = "\n\n".join(texts)
    show_rich({"text/markdown": f"```python\n{text}\n```", "text/plain": text})


def _bare(source: str) -> str:
    """Without the docstrings, markers and blank lines that would spread it over several pages."""
    code = re.sub(r'(?m)^\s*(""".*"""|### (BEGIN|END) SOLUTION|# YOUR CODE HERE)\s*$', "", source)
    return "\n".join(line for line in code.splitlines() if line.strip())


def _saved_lessons(folder: Path) -> Iterator[tuple[Lesson, StudentNotebook | None]]:
    for lesson in _LESSONS:
        try:
            yield (
                lesson,
                StudentNotebook.read(
                    Template.of_kit(CURRICULUM, lesson.name),
                    folder / f"{lesson.name}.ipynb",
                    folder,
                ),
            )
        except (OSError, UserError):
            yield lesson, None


def _passing_pieces(folder: Path) -> dict[str, Any]:
    """Each saved piece that the grader would pass, brought over from the worker that ran it."""
    if IN_WORKER in os.environ:
        return {}  # lesson 06 is among the lessons that are run, and would call this again

    def marked(work: StudentNotebook, runner: Runner) -> Marks:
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
