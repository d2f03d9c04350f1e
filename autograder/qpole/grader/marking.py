"""Marking one notebook: each exercise earns its best verdict over the ways to run it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from qpole.checks.verdict import Verdict
from qpole.grader import orders
from qpole.grader.disagreements import disagreements
from qpole.grader.names import words_in
from qpole.grader.orders import Step
from qpole.grader.protocol import PLOTTING
from qpole.grader.run import Attempt, Brief, Restart, Run, Setbacks
from qpole.grader.runner import Runner
from qpole.grader.student_notebook import StudentNotebook
from qpole.grader.template import Test
from qpole.grader.turns import TryAgain, Turn

_HOW_IT_PASSED = {
    "later": "{} was rewritten or completed further down; that counts",
    "as last run": "{} passes with the cells in the order in which they were last run; that counts",
}


@dataclass
class Marks:
    verdicts: dict[str, Verdict]  # by the grade id of the test cell
    notes: list[str]  # for the student and the instructor
    remarks: list[str]  # for the instructor alone
    test_messages: dict[str, str] = field(default_factory=dict)  # the same, by grade id
    pickles: dict[str, bytes] = field(default_factory=dict)  # the pieces that pass, if asked for


def mark(
    work: StudentNotebook, runner: Runner, seeds: dict[str, int], pickles: bool = False
) -> Marks:
    """Mark on the public inputs, then on the grading `seeds` or, without them, on new ones.

    Raises TryAgain if something was stopped, points were lost, and other work may be the cause.
    """
    marker = _Marker(work, runner, seeds, pickles)
    for steps, order in marker.orders():
        steps, setbacks = orders.with_tests_repeated(steps, work.template), Setbacks()
        runs = marker.run(steps, order, setbacks, carry_on=False)
        if any(ending.cut_short for run in runs for ending in run.endings.values()):
            marker.run(steps, order, setbacks, carry_on=True)
        if not marker.unsettled():
            break
        if not all(map(runner.turn.settles, setbacks.stops)) and marker.may_gain(steps, setbacks):
            raise TryAgain
    return marker.marks()


class _Marker:
    def __init__(
        self, work: StudentNotebook, runner: Runner, seeds: dict[str, int], pickles: bool
    ) -> None:
        self.work, self.template, self.runner, self.seeds = work, work.template, runner, seeds
        self.wants_pickles, self.pickles = pickles, dict[str, bytes]()
        self.exercises: dict[str, Verdict] = {}
        self.tests: dict[str, Verdict] = {}
        self.notes: dict[object, str] = {}

    def orders(self) -> Iterator[tuple[list[Step], str]]:
        every_cell = orders.top_to_bottom(self.work)
        first = orders.without_idle_demonstrations(every_cell, self.template)
        yield first, "top to bottom"
        as_last_run = orders.as_last_run(every_cell)
        second = orders.without_idle_demonstrations(as_last_run, self.template)
        if second and second != first:
            yield second, "as last run"
        # Should a demonstration matter in a way that its names do not show, this finds out.
        if disagreements(self.work, self.exercises, self.tests):
            if every_cell != first:
                yield every_cell, "top to bottom"
            if as_last_run not in (second, every_cell):
                yield as_last_run, "as last run"

    def unsettled(self) -> bool:
        return bool(self._open_exercises() or self._open_tests())

    def may_gain(self, steps: list[Step], setbacks: Setbacks) -> bool:
        """Whether a missing point could depend on anything that was stopped."""
        exercises, stopped = self.template.curriculum.exercises, setbacks.statements
        return bool(
            len(stopped) < len(setbacks.stops)  # so a probe was stopped too
            or self._open_tests()
            or any(exercises[name].origin for name in self._open_exercises())  # a value
            or disagreements(self.work, self.exercises, self.tests)
            or not all(orders.is_side_experiment(step, steps, self.template) for step, _ in stopped)
        )

    def _open_exercises(self) -> list[str]:
        return [name for name in self.template.exercises if _is_short(self.exercises.get(name))]

    def _open_tests(self) -> list[Test]:
        return [t for t in self.template.own_tests if _is_short(self.tests.get(t.cell.grade_id))]

    def run(self, steps: list[Step], order: str, setbacks: Setbacks, carry_on: bool) -> list[Run]:
        """Run `steps` in the open, and then sealed if secrets must be used in their midst."""
        hidden, runs = self.template.has_hidden_tests, []
        exercises, tests = self._open_exercises(), self._open_tests()
        brief = Brief(
            curriculum=self.template.curriculum,
            steps=steps,
            exercises=exercises,
            tests=[] if hidden else tests,
            seeds=self.seeds,
            turn=self.runner.turn,
            carry_on=carry_on,
            sealed=False,
            stderr_fails=not self.template.exercises,
            pickles=self.wants_pickles,
        )
        doubtful = []
        if brief.exercises or brief.tests:
            runs.append(run := self._performed(brief, order, setbacks))
            # The second round came at the end, and a later cell may have broken the piece by then.
            doubtful = [
                name
                for name in self._open_exercises()
                if any(a.final and a.step and not a.verdict.passed for a in run.attempts[name])
            ]
        if doubtful or hidden and tests:
            brief = replace(brief, exercises=doubtful, tests=tests if hidden else [], sealed=True)
            setbacks.probes.clear()
            runs.append(self._performed(brief, order, setbacks))
        setbacks.probes.clear()
        return runs

    def _performed(self, brief: Brief, order: str, setbacks: Setbacks) -> Run:
        work, run = self.work, None
        environment = {} if self.template.exercises else {"NBGRADER_EXECUTION": "autograde"}
        preload, known = self._preload(brief.steps), list(brief.curriculum.exercises)
        while run is None:
            fresh = self.runner.session(work.files, work.directory, preload, environment, known)
            with suppress(Restart), fresh as session:
                run = Run(brief, session, setbacks).perform()
        for name in brief.exercises:
            self._take_exercise(name, run, order)
        for test, verdicts in run.tests.items():
            name = test.cell.grade_id
            if name in self.tests:
                verdicts.insert(0, self.tests[name])
            if verdicts:
                self.tests[name] = max(verdicts, key=_worth)
        if not (brief.sealed and brief.exercises):
            for (step, statement), (line, slip) in setbacks.statements.items():
                place = f"cell {step.number}, line {line}" if step.number else "the course's code"
                note = f"a statement in {place} was stopped and left out ({slip})"
                self.notes[step.number, statement] = note
        return run

    def _preload(self, steps: list[Step]) -> list[str]:
        code = [step.code for step in steps if not step.is_setup or not self.template.exercises]
        modules = [path for name, path in self.work.files.items() if name.endswith(".py")]
        words = words_in("\n".join([*code, *(path.read_text("latin-1") for path in modules)]))
        slow = [*self.template.curriculum.warm_ups, *PLOTTING]
        if self.runner.turn is Turn.SHARED:
            slow = [word for word in slow if word in words]
        return [*self.template.exercises, *slow]

    def _take_exercise(self, name: str, run: Run, order: str) -> None:
        attempts = [a for a in run.attempts[name] if a.final or not a.verdict.passed]
        if run.brief.sealed:
            attempts = [attempt for attempt in attempts if attempt.verdict.passed]
            if not attempts:
                return
        # Among equals: the course's check, or else the last of the student's, or else the end.
        attempts.sort(key=lambda a: (a.step is not None, bool(a.step and a.step.test)))
        best = max(reversed(attempts), key=lambda a: _worth(a.verdict), default=None)
        verdict = self._explained(name, best, run)
        if name in self.exercises and _worth(verdict) <= _worth(self.exercises[name]):
            return
        self.exercises[name] = verdict
        if best and verdict.passed:
            self.pickles[name] = best.pickle
            how = order if best.step and best.step.test or order in _HOW_IT_PASSED else "later"
            self.notes[name] = _HOW_IT_PASSED.get(how, "").format(name)
        elif verdict.mistake in ("endless", "out-of-memory", "crashed"):
            self.notes[name] = f"{name} was stopped ({verdict.mistake})"

    def _explained(self, name: str, attempt: Attempt | None, run: Run) -> Verdict:
        """An attempt's verdict, with the errors in cells that may have led to it."""
        if attempt and (attempt.verdict.passed or attempt.final):
            return attempt.verdict
        raised = dict(attempt.verdict.evidence).get("Raised", "") if attempt else ""
        missing = raised.split("'")[1:2] if raised.startswith("NameError") else []
        errors = [
            (f"Cell {step.number}", ending.error)
            for step, ending in run.endings.items()
            if ending.error and ending.error_type not in ("CheckFailed", "NotImplementedError")
            if not step.test and words_in(step.source) & {name, *missing}
            if step.cell not in self.work.untouched
        ][:2]
        # A cell sets a value to None before it works it out, so an error leaves it "unwritten".
        is_value = self.template.curriculum.exercises[name].origin
        if attempt and not (errors and attempt.verdict.unwritten and is_value):
            return replace(attempt.verdict, evidence=attempt.verdict.evidence + errors)
        why = "; running the notebook's code went wrong first" if errors else ""
        return Verdict(name, diagnosis=f"No cell defines {name}{why}.", evidence=errors)

    def marks(self) -> Marks:
        passing = {name for name, verdict in self.exercises.items() if verdict.passed}
        for verdict in self.exercises.values():
            verdict.replaced = [name for name in verdict.replaced if name not in passing]
        remarks = disagreements(self.work, self.exercises, self.tests)
        verdicts, messages = {}, {}
        for test in self.template.tests:
            name = test.cell.grade_id
            parts = [self.exercises[exercise] for exercise in test.exercises]
            if own := self.tests.get(name):
                if own.evidence:
                    messages[name] = own.text()
                    remarks.append(f"{name} failed: {'; at: '.join(t for _, t in own.evidence)}")
                parts.append(replace(own, evidence=[]) if self.template.has_hidden_tests else own)
            verdicts[name] = min(parts, key=_worth)  # a cell earns what its worst part earns
        notes = self.work.notes + [note for note in self.notes.values() if note]
        return Marks(verdicts, list(dict.fromkeys(notes)), remarks, messages, self.pickles)


def _is_short(verdict: Verdict | None) -> bool:
    return verdict is None or verdict.credit < 1


def _worth(verdict: Verdict) -> tuple[float, bool, bool, bool]:
    """Points first, and then how much the verdict tells the student."""
    return verdict.credit, verdict.passed, not verdict.unwritten, bool(verdict.mistake)
