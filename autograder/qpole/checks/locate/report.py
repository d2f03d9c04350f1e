"""Adding the place of a fault to a failed verdict."""

import gc
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from time import thread_time

from qpole.checks.dependencies import Dependencies
from qpole.checks.exercise import PUBLIC_SEED, Exercise, Piece
from qpole.checks.judge import judge
from qpole.checks.limits import OutOfTime
from qpole.checks.locate.certain import certain_line
from qpole.checks.locate.edits import Kind
from qpole.checks.locate.naming import named
from qpole.checks.locate.program import NoSource, Program, program_of
from qpole.checks.locate.search import Repair, Search
from qpole.checks.locate.trials import BudgetSpent, Trials
from qpole.checks.probe import guarded
from qpole.checks.verdict import Verdict

GRACE = 0.1  # seconds past the deadline
ANOTHER = "Another line may need a change too. Fix this one first, and run the check again."


def located(
    verdict: Verdict,
    exercise: Exercise,
    piece: Piece,
    stand_ins: Mapping[str, Piece],
    exercises: Collection[str],
    deadline: float,
) -> Verdict:
    """`verdict` with the line to look at, if one is found before `deadline`, by `thread_time`."""
    # The search keeps its own time. This limit stops what it cannot: a helper in another cell.
    with guarded(Dependencies(piece), stand_ins, deadline - thread_time() + GRACE) as running:
        try:
            program = program_of(piece, exercise.answer, exercises)
        except NoSource:
            return verdict
        with suppress(BudgetSpent, OutOfTime), _collector_paused():
            return _located(verdict, Trials(exercise, program, running, deadline))
    return verdict


@contextmanager
def _collector_paused() -> Iterator[None]:
    """The search makes many small objects, and collecting them would take a third of its time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _located(verdict: Verdict, trials: Trials) -> Verdict:
    program = trials.program
    case = trials.first_failing(program.draft, trials.cases)
    if case is None or program.decorated and not _fails_alike(verdict, trials):
        return verdict
    line = certain_line(program, case, trials.run(program.draft, case), verdict)
    repair = Search(trials, case).repair()
    if repair and line in (None, repair.chosen.line):
        with suppress(BudgetSpent):
            verdict = named(verdict, trials, repair)
        lines = [line] if line else repair.lines
        return _pointing(verdict, program, lines, _advice(repair, lines))
    return _pointing(verdict, program, [line], []) if line else verdict


def _fails_alike(verdict: Verdict, trials: Trials) -> bool:
    """Whether the copy shows just the failure that the student is told about."""
    data = [trials.run(trials.program.draft, case) for case in trials.cases]
    rows, told = dict(judge(trials.exercise, data, PUBLIC_SEED).evidence), dict(verdict.evidence)
    return all(rows.get(label) == told.get(label) for label in ("Tried", "Got", "Raised"))


def _advice(repair: Repair, lines: list[int]) -> list[str]:
    if len(lines) > 1:
        return ["Check each, and whether they fit together."]
    chosen, second = repair.chosen, repair.second
    if repair.partly or second and second.line == chosen.line:
        return [Kind.TERM.value]
    return [chosen.edit.kind.value, ANOTHER] if second else [chosen.edit.kind.value]


def _pointing(verdict: Verdict, program: Program, lines: list[int], advice: list[str]) -> Verdict:
    texts = {program.line_in_cell(line): program.lines[line - 1].strip() for line in lines}
    quoted = [f"line {number}: {text[:200]}" for number, text in texts.items()]
    row = ("Look at", "\n".join([*quoted, *advice]))
    evidence = [*_without_repeats(verdict.evidence, quoted), row]
    return replace(verdict, lines=list(texts), evidence=evidence)


def _without_repeats(rows: list[tuple[str, str]], quoted: list[str]) -> Iterator[tuple[str, str]]:
    """An error's places leave out the `quoted` lines, and all go if one of those raised it."""
    for label, text in rows:
        if label != "At":
            yield label, text
            continue
        places = text.splitlines()
        others = [one for one in places if re.sub(", in [^:]*", "", one, count=1) not in quoted]
        if places[-1] in others:
            yield label, "\n".join(others)
