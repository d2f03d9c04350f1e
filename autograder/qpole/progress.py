"""`qpole progress`: what passes in a folder of saved lessons, and what to do next."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from qpole.errors import Refusal
from qpole.exercises import LESSONS
from qpole.grader.batch import run_batch
from qpole.grader.marking import Marks, mark
from qpole.grader.protocol import Limits
from qpole.grader.template import Template
from qpole.grader.work import Work


@dataclass
class State:
    summary: str
    next_step: str = ""


def progress_lines(folder: Path) -> Iterator[str]:
    paths = [folder / f"{lesson}.ipynb" for lesson in LESSONS]
    if not any(path.is_file() for path in paths):
        raise Refusal(f"There are no lessons in {folder}. `qpole lab` puts them in a folder.")
    states, started = {}, {}
    for path in paths:
        found = _opened(path)
        if isinstance(found, State):
            states[path] = found
        else:
            started[found] = path
    for work, marks in run_batch(list(started), partial(mark, seeds={}), Limits(), confined=False):
        states[started[work]] = _state_of(started[work], work, marks)
    yield from (f"{path.stem:<16}{states[path].summary}" for path in paths)
    steps = [states[path].next_step for path in paths if states[path].next_step]
    yield f"\nNext: {steps[0]}" if steps else "\nEverything here is done."


def _opened(path: Path) -> Work | State:
    """The notebook, if there is anything in it to check."""
    if not path.is_file():
        return State("not in this folder")
    try:
        work = Work.read(Template.of_kit(path.stem), path, path.parent)
    except Refusal as cause:
        return State(
            f"cannot be read: {cause}", f"move {path.name} away, and `qpole lab` restores it."
        )
    return work if work.is_started else State("not started", f"open {path.name}.")


def _state_of(path: Path, work: Work, marks: Marks | Refusal) -> State:
    if isinstance(marks, Refusal):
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
        task = f"write {first.exercise}" if first.unwritten else f"mend {first.exercise}"
        detail = "" if first.unwritten else f"\n\n{first.text()}"
        left = ", ".join(verdict.exercise for verdict in failed)
        return State(f"{summary}; to do: {left}", f"{task} in {path.name}.{detail}")
    if answered < len(questions):
        return State(summary, f"answer the written questions in {path.name}.")
    return State(summary)
