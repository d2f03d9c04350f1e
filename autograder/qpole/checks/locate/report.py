"""Adding the place of a fault to a failed verdict."""

import gc
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace

from qpole.checks.dependencies import Dependencies
from qpole.checks.exercise import Exercise, Piece
from qpole.checks.limits import SECONDS, OutOfTime
from qpole.checks.locate.certain import certain_line
from qpole.checks.locate.edits import Kind
from qpole.checks.locate.naming import named
from qpole.checks.locate.program import NoSource, Program, program_of
from qpole.checks.locate.search import Repair, Search
from qpole.checks.locate.trials import BudgetSpent, Trials
from qpole.checks.probe import guarded
from qpole.checks.verdict import Verdict

MAX_LINES = 2  # that are offered as equally likely
ANOTHER = "Another line may need a change too. Fix this one first, and run the check again."


def located(
    verdict: Verdict,
    exercise: Exercise,
    piece: Piece,
    stand_ins: Mapping[str, Piece],
    exercises: Collection[str],
    seconds: float,
) -> Verdict:
    """`verdict` with the line to look at, if one is found in `seconds` of processor time."""
    with guarded(Dependencies(piece), stand_ins, max(seconds, SECONDS)) as running:
        try:
            program = program_of(piece, exercises)
        except NoSource:
            return verdict
        with suppress(BudgetSpent, OutOfTime), _collector_paused():
            return _located(verdict, Trials(exercise, program, running, seconds))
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
    if case is None:
        return verdict
    line, repair = certain_line(program, case, trials.run(program.draft, case), verdict), None
    with suppress(BudgetSpent):
        repair = Search(trials, case).repair()
    if repair and line in (None, repair.choices[0].line):
        lines = [line] if line else repair.lines
        if len(lines) <= MAX_LINES:
            with suppress(BudgetSpent):
                verdict = named(verdict, trials, repair)
            return _pointing(verdict, program, lines, _advice(repair, len(lines)))
    return _pointing(verdict, program, [line], []) if line else verdict


def _advice(repair: Repair, lines: int) -> list[str]:
    if lines > 1:
        return ["The fault is in one of these two lines."]
    kind, second = repair.choices[0].edit.kind, repair.second
    if len({choice.edit.kind for choice in repair.choices}) > 1 and kind is not Kind.MISSING:
        kind = Kind.TERM
    if second and second.line == repair.choices[0].line:
        return [Kind.TERM.value]
    return [kind.value, ANOTHER] if second else [kind.value]


def _pointing(verdict: Verdict, program: Program, lines: list[int], advice: list[str]) -> Verdict:
    texts = {program.line_in_cell(line): program.lines[line - 1].strip() for line in lines}
    quoted = [f"line {number}: {text[:200]}" for number, text in texts.items()]
    row = ("Look at", "\n".join([*quoted, *advice]))
    return replace(verdict, lines=list(texts), evidence=[*verdict.evidence, row])
