"""`qpole progress`: what passes in a folder of saved lessons, and what to do next."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from qpole.errors import Refusal
from qpole.exercises import LESSONS
from qpole.grader.marking import mark
from qpole.grader.notebook import read_notebook, with_helper_files
from qpole.grader.runner import Limits, Runner
from qpole.grader.template import Template
from qpole.grader.work import Work
from qpole.machine import usable_cores


@dataclass
class State:
    summary: str
    next_step: str = ""


def progress_lines(folder: Path) -> Iterator[str]:
    paths = [folder / f"{lesson}.ipynb" for lesson in LESSONS]
    if not any(path.is_file() for path in paths):
        raise Refusal(f"There are no lessons in {folder}. `qpole lab` puts them in a folder.")
    next_step = ""
    with ThreadPoolExecutor(usable_cores()) as pool:
        for path, state in zip(paths, pool.map(_state_of, paths)):
            yield f"{path.stem:<16}{state.summary}"
            next_step = next_step or state.next_step
    yield f"\nNext: {next_step}" if next_step else "\nEverything here is done."


def _state_of(path: Path) -> State:
    if not path.is_file():
        return State("not in this folder")
    template = Template.of_kit(path.stem)
    try:
        work = Work(template, with_helper_files(read_notebook(path), path.parent.glob("*.py")))
    except Refusal as cause:
        return State(
            f"cannot be read: {cause}", f"move {path.name} away, and `qpole lab` restores it."
        )
    if not any(work.answers.values()):
        return State("not started", f"open {path.name}.")

    with closing(Runner(Limits(), confined=False)) as runner:
        verdicts = list(mark(work, runner, {}).verdicts.values())
    failed = [verdict for verdict in verdicts if not verdict.passed]
    questions = [cell for cell in template.answers if cell.kind == "markdown"]
    answered = sum(bool(work.answers[cell]) for cell in questions)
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
