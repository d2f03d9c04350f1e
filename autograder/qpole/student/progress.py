"""`qpole progress`: what passes in a folder of saved lessons, and what to do next."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from qpole.checks.curriculum import built_in
from qpole.errors import UserError
from qpole.grader.batch import run_batch
from qpole.grader.marking import Marks, mark
from qpole.grader.notebook import read_notebook
from qpole.grader.protocol import Limits
from qpole.grader.student_notebook import StudentNotebook
from qpole.grader.template import Template


@dataclass
class State:
    summary: str
    next_step: str = ""


def progress_lines(folder: Path) -> Iterator[str]:
    paths = [folder / f"{lesson}.ipynb" for lesson in built_in().lessons]
    paths += sorted(p for p in folder.glob("*.ipynb") if p not in paths and _is_handout(p))
    if not any(path.is_file() for path in paths):
        raise UserError(f"There are no lessons in {folder}. `qpole lab` puts them in a folder.")
    states, started = {}, {}
    for path in paths:
        found = _opened(path)
        if isinstance(found, State):
            states[path] = found
        else:
            started[found] = path
    slowest_first = sorted(started, key=_is_scored, reverse=True)
    for work, marks in run_batch(slowest_first, partial(mark, seeds={}), Limits(), confined=False):
        states[started[work]] = _state_of(started[work], work, marks)
    yield from (f"{path.stem:<16}{states[path].summary}" for path in paths)
    steps = [states[path].next_step for path in paths if states[path].next_step]
    yield f"\nNext: {steps[0]}" if steps else "\nEverything here is done."


def _is_scored(work: StudentNotebook) -> bool:
    """Whether it has a score, which trains many agents while the other lessons are checked."""
    exercises = work.template.curriculum.exercises
    return any(exercises[name].score for name in work.template.exercises)


def _is_handout(path: Path) -> bool:
    """Whether a notebook is a lesson of an instructor's own."""
    try:
        notebook = read_notebook(path)
        is_own = notebook.lesson not in built_in().lessons
        return is_own and bool(Template.of_handout(built_in(), path.stem, notebook))
    except (UserError, OSError):
        return False


def _opened(path: Path) -> StudentNotebook | State:
    """The notebook, if there is anything in it to check."""
    if not path.is_file():
        return State("not in this folder")
    try:
        template = Template.of_handout(built_in(), path.stem, read_notebook(path))
        template = template or Template.of_kit(built_in(), path.stem)
        work = StudentNotebook.read(template, path, path.parent)
    except UserError as cause:
        return State(
            f"cannot be read: {cause}", f"move {path.name} away, and `qpole lab` restores it."
        )
    return work if work.is_started else State("not started", f"open {path.name}.")


def _state_of(path: Path, work: StudentNotebook, marks: Marks | UserError) -> State:
    if isinstance(marks, UserError):
        return State(f"cannot be checked: {marks}", f"look at the code in {path.name}.")
    verdicts, template = list(marks.verdicts.values()), work.template
    failed = [verdict for verdict in verdicts if not verdict.passed]
    questions = [cell for cell in template.answers if cell.kind == "markdown"]
    answered = sum(map(work.is_written, questions))
    summary = (
        f"{len(verdicts) - len(failed)} of {len(verdicts)} checks pass, "
        f"{answered} of {len(questions)} written answers given"
    )
    summary += "".join(f", {v.credit:.0%} of the score" for v in verdicts if v.card)
    if failed:
        first = failed[0]
        task = f"write {first.exercise}" if first.unwritten else f"fix {first.exercise}"
        detail = "" if first.unwritten else f"\n\n{first.text()}"
        left = ", ".join(verdict.exercise for verdict in failed)
        return State(f"{summary}; to do: {left}", f"{task} in {path.name}.{detail}")
    if answered < len(questions):
        return State(summary, f"answer the written questions in {path.name}.")
    if short := [verdict.exercise for verdict in verdicts if verdict.credit < 1]:
        return State(summary, f"see if you can raise the score of {short[0]} in {path.name}.")
    return State(summary)
