"""Marking one notebook: each exercise is probed in a worker, and judged here."""

import ast
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from typing import Any

from qpole.checks.fairness import judged_fairly
from qpole.checks.judge import judge
from qpole.checks.probe import PUBLIC_SEED
from qpole.checks.slips import SLIPS, slip_of_error
from qpole.checks.verdict import Verdict
from qpole.exercises import EXERCISES, earlier_than
from qpole.grader.program import Program, Slicer, Step
from qpole.grader.runner import Died, Runner, Session
from qpole.grader.template import Test
from qpole.grader.work import Work

MAX_SKIPPED = 4  # top-level statements that may hang or crash in one notebook and be left out
_RUNAWAY = ("endless", "out-of-memory")


@dataclass
class Marks:
    verdicts: dict[str, Verdict]  # by the grade id of the test cell
    notes: list[str]  # for the student and the instructor
    remarks: list[str]  # for the instructor alone


def mark(work: Work, runner: Runner, seeds: dict[str, int]) -> Marks:
    """Mark on the public inputs, then on the grading `seeds` of the exercises that have one.

    All that a student is shown comes from the first round, when no worker knows a grading seed.
    """
    tests = work.template.tests
    with ExitStack() as stack:
        marker = _Marker(work, runner, stack)
        verdicts = {
            test: [marker.verdict(name, test, PUBLIC_SEED) for name in test.exercises]
            for test in tests
        }
        for test, found in verdicts.items():
            found[:] = [marker.confirmed(verdict, test, seeds) for verdict in found]
            if test.own or not found:
                found.append(marker.own_test(test))
    # A cell earns what its worst part earns.
    worst = {
        test.cell.grade_id: min(found, key=lambda verdict: (verdict.credit, verdict.passed))
        for test, found in verdicts.items()
    }
    return Marks(worst, list(dict.fromkeys(work.notes + marker.notes)), [])


class _Marker:
    def __init__(self, work: Work, runner: Runner, stack: ExitStack) -> None:
        self.runner, self.slicer = runner, Slicer(work)
        self.exercises = [name for test in work.template.tests for name in test.exercises]
        self.home = {name: test for test in work.template.tests for name in test.exercises}
        self.open = stack.enter_context(ExitStack())
        self.session: Session | None = None
        self.skipped: dict[Step, str] = {}
        self.notes: list[str] = []
        self.verdicts: dict[tuple[str, int], Verdict] = {}

    def confirmed(self, public: Verdict, test: Test, seeds: dict[str, int]) -> Verdict:
        name = public.exercise
        if not public.passed or name not in seeds:
            return public
        hidden = self.verdict(name, test, seeds[name])
        if not hidden.passed:
            return hidden.without_inputs()
        return replace(public, credit=hidden.credit)

    def verdict(self, name: str, test: Test, seed: int) -> Verdict:
        if (name, seed) not in self.verdicts:
            verdict = self._fairly(name, test, self.slicer.for_exercise(name, test), seed)
            if not verdict.passed and (program := self.slicer.for_second_try(name, test)):
                self.notes.append(
                    f"{name} was rewritten and checked again further down; that counts"
                )
                verdict = self._fairly(name, test, program, seed)
            self.verdicts[name, seed] = verdict
        return self.verdicts[name, seed]

    def _fairly(self, name: str, test: Test, program: Program, seed: int) -> Verdict:
        def wrong_earlier() -> list[str]:
            theirs = program.names - program.supplied
            used = [earlier.id for earlier in earlier_than(EXERCISES[name]) if earlier.id in theirs]
            return [e for e in used if self.verdict(e, self.home.get(e, test), seed).misbehaves]

        return judged_fairly(
            lambda replaced: self._attempt(name, program, seed, replaced), wrong_earlier
        )

    def _attempt(self, name: str, program: Program, seed: int, replaced: Sequence[str]) -> Verdict:
        exercise = EXERCISES[name]
        try:
            data, trouble = self._run(
                program, {"exercise": name, "seed": seed, "replace": replaced}
            )
        except Died as death:
            self.notes.append(f"{name} was stopped ({death.slip})")
            return Verdict(name, mistake=death.slip, diagnosis=SLIPS[death.slip])
        if data is None:
            why = "; running the notebook's code went wrong first" if trouble else ""
            return Verdict(name, diagnosis=f"No cell defines {name}{why}.", evidence=trouble)
        verdict = judge(exercise, data, seed)
        if verdict.mistake in _RUNAWAY:
            self._restart()  # it may have left threads running or memory held
            self.notes.append(f"{name} was stopped ({verdict.mistake})")
        if not verdict.passed and not verdict.unwritten:
            verdict.evidence += trouble
        elif verdict.passed and exercise.score:
            verdict.credit, verdict.card = exercise.score(data[0], seed)
        return verdict

    def own_test(self, test: Test) -> Verdict:
        """An instructor's own statements can only run beside the student's code, as in nbgrader."""
        steps = [Step(0, s.line, s.text) for s in test.own]
        if steps and isinstance(ast.parse(steps[-1].text).body[0], ast.Expr):
            steps[-1] = steps[-1]._replace(text=f"_last_value = ({steps[-1].text})")
        name, result = test.cell.grade_id, None
        with suppress(Died):
            result, _ = self._run(self.slicer.for_own_test(test), {"test": steps})
        if not isinstance(result, dict) or result.get("failed") is not False:
            return Verdict(name, diagnosis="Your instructor's test did not pass.")
        points = result.get("points")
        if isinstance(points, int | float) and 0 <= points < test.points:
            return Verdict(name, passed=True, credit=points / test.points)
        return Verdict(name, passed=True, credit=1.0)

    def _run(self, program: Program, request: dict[str, Any]) -> tuple[Any, list[tuple[str, str]]]:
        """The worker's data, and what went wrong at the top level on the way to it.

        A statement that hangs or crashes is left out, and the rest are tried again.
        """
        while True:
            steps = [step for step in program.steps if step not in self.skipped]
            trouble = [("Left out", self.skipped[s]) for s in program.steps if s in self.skipped]
            try:
                reply = self._session().ask(request | {"steps": steps})
                return reply.get("data"), trouble + _error_evidence(reply["errors"], steps)
            except Died as death:
                self._restart()
                if death.step is None or len(self.skipped) >= MAX_SKIPPED:
                    raise
                step = steps[death.step]
                place = f"cell {step.cell}, line {step.line}"
                self.skipped[step] = f"{place}: {SLIPS[death.slip]}"
                self.notes.append(f"a statement in {place} was left out ({death.slip})")

    def _session(self) -> Session:
        if self.session is None:
            self.session = self.open.enter_context(self.runner.session(self.exercises))
        return self.session

    def _restart(self) -> None:
        self.open.close()
        self.session = None


def _error_evidence(errors: Any, steps: list[Step]) -> list[tuple[str, str]]:
    rows = []
    try:
        for error in errors[-2:]:
            slip, at = slip_of_error(error), range(len(steps))[error["step"]]
            if slip in _RUNAWAY:
                raise Died(slip, at)
            what = SLIPS[slip] if slip else f"{error['type']}: {error['message']}"
            rows.append((f"Cell {steps[at].cell}", what[:400]))
    except (TypeError, LookupError):
        raise Died("crashed", None) from None
    return rows
