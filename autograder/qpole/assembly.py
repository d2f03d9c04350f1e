"""The whole program on one page, and the same program made from a student's own pieces."""

import os
import pickle
import re
import textwrap
from pathlib import Path
from typing import Any

from qpole import reference
from qpole.checks.curriculum import Lesson
from qpole.checks.dependencies import Dependencies, relinked
from qpole.checks.policy import LocalAnswer, examine
from qpole.checks.verdict import WIDTH
from qpole.conforming import conforming
from qpole.display import code_block, notebook_names, show_rich
from qpole.errors import UserError
from qpole.exercises import CURRICULUM
from qpole.grader.batch import run_batch
from qpole.grader.marking import Marks, mark
from qpole.grader.names import names_in
from qpole.grader.protocol import Limits
from qpole.grader.runner import Runner
from qpole.grader.student_notebook import StudentNotebook
from qpole.grader.template import Template
from qpole.machine import IN_WORKER

_LESSONS = list(CURRICULUM.lessons.values())[1:6]
PIECES = [e.id for lesson in _LESSONS for e in lesson.exercises if e.id != "discounted_return"]
_NOT_HERE = (
    "Not found in this folder: {}. So the reference's pieces stand in for yours. To use your own, "
    "upload those notebooks under those names (in Colab, with the folder icon on the left), or "
    "paste your pieces into a new cell and run it. Then run this cell again."
)
SavedLessons = dict[Lesson, StudentNotebook | None]  # None if the folder has no readable copy


def own_environment(folder: str | Path = ".") -> Any:
    """The Environment class that your pieces from lessons 02 to 06 add up to.

    They come from the notebooks saved in `folder`, or else from the cells that you have run here.
    The reference stands in for any piece that is missing or does not pass, and this says which.
    """
    saved = _saved_lessons(Path(folder))
    passing = _passing_saved_pieces(saved) | _passing_pieces_here(saved)
    theirs = {name: conforming(name, piece) for name, piece in passing.items()}
    if "Brain" in theirs:
        relinked(reference.following_options, theirs)(theirs["Brain"])
    program = {name: relinked(getattr(reference, name), theirs) for name in PIECES} | theirs
    for names, name in [used for piece in theirs.values() for used in Dependencies(piece).names]:
        if name in program and names is not notebook_names():
            names[name] = program[name]
    supplied = [name for name in PIECES if name not in theirs]
    print(f"{len(theirs)} of the {len(PIECES)} pieces are your own.")
    if supplied:
        print(f"The reference supplies: {', '.join(supplied)}.")
    return program["Environment"]


def show_program(folder: str | Path = ".") -> None:
    """Show the program on one page, from the same places as `own_environment` takes it."""
    saved = _saved_lessons(Path(folder))
    written = _saved_texts(saved) | _texts_here(saved)
    texts, absent = [], []
    for lesson, work in saved.items():
        for exercise in (one for one in lesson.exercises if one.id in PIECES):
            if exercise.id in written:
                texts.append(_bare(written[exercise.id]))
            elif work or lesson is _LESSONS[-1]:
                texts.append(f"# {exercise.id}: not written in {lesson.name}.ipynb")
            else:
                texts.append(f"# From the reference, not your own:\n{_bare(exercise.source)}")
                absent.append(f"{lesson.name}.ipynb")
    if absent:
        print(textwrap.fill(_NOT_HERE.format(", ".join(dict.fromkeys(absent))), WIDTH))
    # One cell may hold several pieces.
    text = "\n\n".join(dict.fromkeys(texts))
    show_rich({"text/markdown": code_block(text), "text/plain": text})


def _bare(source: str) -> str:
    """Without the docstrings, markers and blank lines that would spread it over several pages."""
    code = re.sub(r'(?m)^\s*(""".*"""|### (BEGIN|END) SOLUTION|# YOUR CODE HERE)\s*$', "", source)
    return "\n".join(line for line in code.splitlines() if line.strip())


def _saved_lessons(folder: Path) -> SavedLessons:
    saved: SavedLessons = dict.fromkeys(_LESSONS)
    for lesson in _LESSONS:
        template, path = Template.of_kit(CURRICULUM, lesson.name), folder / lesson.notebook.name
        try:
            if path.exists():
                saved[lesson] = StudentNotebook.read(template, path, folder)
        except (OSError, UserError) as cause:
            print(f"{path.name} cannot be read: {cause}.")
    return saved


def _saved_texts(saved: SavedLessons) -> dict[str, str]:
    return {
        cell.grade_id: work.answer_text(cell)
        for work in saved.values()
        if work
        for cell in work.template.answers
        if work.answers[cell] and cell.grade_id in PIECES
    }


def _texts_here(saved: SavedLessons) -> dict[str, str]:
    """For each piece that no saved notebook has, the cell that last defined it in this one."""
    unsaved = set(PIECES) - _saved_texts(saved).keys()
    texts: dict[str, str] = {}
    for source in notebook_names().get("_ih", []):  # IPython's list of the cells that it has run
        if any(name in source for name in unsaved):
            texts |= dict.fromkeys(names_in(source).defines & unsaved, source)
    return {name: text for name, text in texts.items() if "raise NotImplementedError" not in text}


def _passing_pieces_here(saved: SavedLessons) -> dict[str, Any]:
    """Copies of this notebook's own pieces, so that joining them up changes nothing in it."""
    pieces = {}
    for name in _texts_here(saved):
        piece = notebook_names().get(name)
        if examine(LocalAnswer(CURRICULUM, CURRICULUM.find(name), piece)).passed:
            pieces[name] = relinked(piece, {})
    return pieces


def _passing_saved_pieces(saved: SavedLessons) -> dict[str, Any]:
    """Each saved piece that the grader would pass, brought over from the worker that ran it."""
    if IN_WORKER in os.environ:
        return {}  # lesson 06 is among the lessons that are run, and would call this again

    def marked(work: StudentNotebook, runner: Runner) -> Marks:
        return mark(work, runner, {}, pickles=True)

    works = [work for work in saved.values() if work and work.is_started]
    pieces: dict[str, bytes] = {}
    for work, marks in run_batch(works, marked, Limits(), confined=False):
        if isinstance(marks, Marks):
            pieces |= {name: data for name, data in marks.pickles.items() if data}
        else:
            print(f"{work.template.name}.ipynb cannot be checked: {marks}.")
    return {name: pickle.loads(data) for name, data in pieces.items() if name in PIECES}
