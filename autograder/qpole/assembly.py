"""The whole program on one page, and the same program made from a student's own saved pieces."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from qpole.checks.limits import SECONDS
from qpole.checks.sources import program_with
from qpole.display import show_rich
from qpole.errors import Refusal
from qpole.exercises import EXERCISES, LESSONS
from qpole.grader.execute import new_namespace, run_steps
from qpole.grader.notebook import read_notebook
from qpole.grader.program import Slicer
from qpole.grader.template import Template
from qpole.grader.work import Work
from qpole.tutor import assess

_LESSONS = list(LESSONS)[1:6]
PIECES = [e.id for lesson in _LESSONS for e in LESSONS[lesson] if e.id != "discounted_return"]


def own_environment(folder: str | Path = ".") -> Any:
    """The Environment class that your saved lessons 02 to 06 add up to.

    The reference stands in for any piece that is missing or does not pass, and this says which.
    """
    theirs = _passing_pieces(Path(folder))
    program = program_with()
    program.update({name: piece for name, (piece, _) in theirs.items()})
    for _, names in theirs.values():
        names.update({name: program[name] for name in PIECES if name in names})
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
            yield lesson, Work(Template.of_kit(lesson), read_notebook(folder / f"{lesson}.ipynb"))
        except (OSError, Refusal):
            yield lesson, None


def _passing_pieces(folder: Path) -> dict[str, tuple[Any, dict[str, Any]]]:
    """Each saved piece that passes its check, with the namespace that it lives in."""
    found = {}
    for _, work in _saved_lessons(folder):
        if work is None:
            continue
        slicer = Slicer(work)
        for test in work.template.tests:
            for name in set(test.exercises).intersection(PIECES):
                names = new_namespace()
                run_steps(slicer.for_exercise(name, test).steps, names, SECONDS)
                if name in names and assess(EXERCISES[name], names[name]).passed:
                    found[name] = (
                        _whole(names[name]) if name == "state_index" else names[name],
                        names,
                    )
    return found


def _whole(index: Callable[..., Any]) -> Callable[..., int]:
    """The check accepts 13.0 for 13, but NumPy takes no such row number."""
    return lambda *arguments, **named: int(index(*arguments, **named))
