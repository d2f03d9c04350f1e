"""One run of a notebook's cells in a fresh worker, with each answer probed where it is checked."""

import base64
import errno
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from qpole.checks.cases import Behaviour
from qpole.checks.curriculum import Curriculum
from qpole.checks.exercise import PUBLIC_SEED, Exercise
from qpole.checks.limits import Allowance
from qpole.checks.policy import first_round, second_round
from qpole.checks.recording import RecordedExercise, encoded_cases
from qpole.checks.verdict import Verdict
from qpole.errors import UserError
from qpole.grader.endings import Ending, own_test_verdict
from qpole.grader.orders import Step
from qpole.grader.protocol import Probe, Reply, Request, RunCell
from qpole.grader.session import Died, Session
from qpole.grader.template import Test
from qpole.grader.turns import TryAgain, Turn

MAX_STOPS = 40  # of cells and exercises, in one order of the cells
MAX_CHECKS = 300  # that a notebook calls for itself
MAX_LONG_CELLS = 30  # in all, cells may take as long as this many that each reach the limit
UNHURRIED_STOPS = 3  # after this many cells were stopped, the rest get a fifth of the time
OWN_STOP_SECONDS = 0.5  # for a probe to stop itself, and say on which line it was
_STOPS = {"OutOfTime": "endless", "MemoryError": "out-of-memory"}  # a probe's error, and its slip


class Restart(Exception):
    """The worker cannot go on. A new one will avoid what `Setbacks` now holds."""


@dataclass
class Setbacks:
    """What had to be stopped in one order of the cells. Later runs do not wait for it again."""

    statements: dict[tuple[Step, int], tuple[int, str]] = field(default_factory=dict)  # line, slip
    probes: dict[tuple[object, ...], list[Behaviour]] = field(default_factory=dict)
    stops: list[str] = field(default_factory=list)  # the slip of each
    seconds: float = 0.0

    def count(self, slip: str) -> None:
        self.stops.append(slip)
        if len(self.stops) > MAX_STOPS:
            raise UserError(f"its code had to be stopped more than the limit of {MAX_STOPS} times")


@dataclass(frozen=True)
class Brief:
    """What a run is to do."""

    curriculum: Curriculum
    steps: list[Step]
    exercises: list[str]  # whose verdicts are wanted
    tests: list[Test]  # the instructor's own tests whose results are wanted
    seeds: dict[str, int]
    turn: Turn
    carry_on: bool  # past a statement that was stopped, or that failed only here
    sealed: bool  # the worker is given secrets early, so no text of its own may reach the student
    stderr_fails: bool  # nbgrader's rule, which the kit's lessons waive
    pickles: bool


@dataclass
class Attempt:
    """A piece as it stood at one moment."""

    answer: "_WorkersAnswer"
    verdict: Verdict
    step: Step | None  # None at the notebook's end
    final: bool = False  # whether the second round is over
    pickle: bytes = b""


class Run:
    def __init__(self, brief: Brief, session: Session, setbacks: Setbacks) -> None:
        self.brief, self.session, self.setbacks = brief, session, setbacks
        self.exercises = brief.curriculum.exercises
        self.attempts: dict[str, list[Attempt]] = {name: [] for name in brief.exercises}
        self.tests: dict[Test, list[Verdict]] = {test: [] for test in brief.tests}
        self.endings: dict[Step, Ending] = {}
        self.moments = 0  # pieces looked at so far; a later worker meets them in the same order
        self.own_checks = 0

    def perform(self) -> "Run":
        for step in self.brief.steps:
            if step.test:
                self._test(step, step.test)
            else:
                self._run(step, step.source)
            if all(map(self._passes, self.attempts)) and all(map(self._test_passes, self.tests)):
                break
        for name in self.attempts:
            self._look_up(name, None)
        # Only now, when all that a student will be shown is settled, is a grading seed sent.
        for attempts in self.attempts.values():
            earned = -1.0
            for attempt in sorted(attempts, key=lambda attempt: -attempt.verdict.credit):
                if earned < 1 and attempt.verdict.passed and attempt.verdict.credit >= earned:
                    self._finish(attempt)
                    earned = max(earned, attempt.verdict.credit)
        return self

    def _passes(self, name: str) -> bool:
        """Whether nothing later can do better. A score on other seeds could always be better."""
        passes = any(attempt.verdict.passed for attempt in self.attempts[name])
        return passes and not self.exercises[name].score

    def _test_passes(self, test: Test) -> bool:
        return any(verdict.credit == 1 for verdict in self.tests[test])

    def _test(self, step: Step, test: Test) -> None:
        if step.is_repeat and (test not in self.tests or self._test_passes(test)):
            return
        for name in () if step.is_repeat else test.exercises:
            self._look_up(name, step)
        code = test.own if self.brief.sealed else test.own_visible
        ending = self._run(step, code) if code else Ending()
        if test in self.tests:
            self.tests[test].append(own_test_verdict(test, ending, self.brief.stderr_fails))

    def _look_up(self, name: str, step: Step | None) -> None:
        if name in self.attempts and not self._passes(name):
            held = self.ask({"do": "find", "name": name}).get("answer")
            if held is not None:
                self._examine(self.exercises[name], held, step, scoring=True)

    def _examine(self, exercise: Exercise, held: int, step: Step | None, scoring: bool) -> Verdict:
        self.moments += 1
        answer, wanted = (
            _WorkersAnswer(self, exercise, held, self.moments),
            exercise.id in self.attempts,
        )
        first = first_round(answer, scoring or wanted)
        if wanted:
            self.attempts[exercise.id].append(attempt := Attempt(answer, first, step))
            if self.brief.sealed and first.passed:
                self._finish(attempt)
        return first

    def _finish(self, attempt: Attempt) -> None:
        if attempt.final:
            return
        answer, seed = attempt.answer, self.brief.seeds.get(attempt.verdict.exercise)
        attempt.verdict, attempt.final = second_round(answer, attempt.verdict, seed), True
        if self.brief.pickles and attempt.verdict.passed:
            reply = self.ask({"do": "pickle", "answer": answer.held})
            attempt.pickle = base64.b64decode(reply["pickle"])

    def _run(self, step: Step, source: str) -> Ending:
        setbacks = self.setbacks
        left_out = {n: slip for (at, n), (_, slip) in setbacks.statements.items() if at is step}
        if 0 in left_out:
            self.endings[step] = Ending.stopped(left_out[0])
            return self.endings[step]
        allowance = Allowance(self._cell_seconds())
        carry_on = self.brief.carry_on and not step.test and not (step.cell and step.cell.failed)
        request: RunCell = {
            "do": "run",
            "source": source,
            "left_out": list(left_out),
            "carry_on": carry_on,
        }
        try:
            reply = self.session.ask(request, allowance)
            while "check" in reply:
                verdict = self._own_check(reply, step)
                reply = self.session.ask({"do": "resume", "verdict": verdict}, allowance)
            ending = Ending.of(reply)
            if ending.error_type == "MemoryError":
                raise Died("out-of-memory")  # it may still hold the memory
        except Died as death:
            self._leave_out(step, source, "endless" if allowance.overrun > 0 else death.slip)
            raise Restart from None
        finally:
            setbacks.seconds += allowance.used
        if f"[Errno {errno.ENOSPC}]" in ending.error:
            raise OSError(errno.ENOSPC, "the disk is full")
        if ending.error_type == "KeyboardInterrupt":
            self._leave_out(step, source, "endless")
            if carry_on:
                raise Restart
            ending = Ending.stopped("endless")
        elif left_out and ending.cut_short and not ending.error:
            ending = Ending.stopped(next(iter(left_out.values())))
        self.endings[step] = ending
        return ending

    def _cell_seconds(self) -> float:
        seconds = self.session.order.limits.seconds * self.brief.turn.patience
        if self.setbacks.seconds > MAX_LONG_CELLS * seconds:
            if not self.brief.turn.settles("endless"):
                raise TryAgain
            raise UserError(
                f"its cells run for more than the limit of {MAX_LONG_CELLS * seconds:g} s"
            )
        slips = [slip for _, slip in self.setbacks.statements.values()]
        return seconds / 5 if slips.count("endless") >= UNHURRIED_STOPS else seconds

    def _leave_out(self, step: Step, source: str, slip: str) -> None:
        statement, line = self.session.position()
        if (step, statement) in self.setbacks.statements:
            statement = 0
        line = min(max(line, 1), source.count("\n") + 1)
        self.setbacks.statements[step, statement] = line, slip
        self.setbacks.count(slip)

    def _own_check(self, reply: Reply, step: Step) -> dict[str, Any] | None:
        """The verdict for a `check` or `score` in a cell, or None to stop the cell."""
        self.own_checks += 1
        name, held = reply["check"], reply.get("answer")
        if not isinstance(name, str) or name not in self.exercises or not isinstance(held, int):
            raise Died
        if self.own_checks > MAX_CHECKS:
            return None
        return asdict(self._examine(self.exercises[name], held, step, bool(reply.get("scoring"))))

    def ask(self, request: Request) -> Reply:
        """A request that runs little or none of the student's code."""
        try:
            return self.session.ask(request, Allowance(self.session.order.limits.seconds))
        except Died as death:
            self.setbacks.count(death.slip)
            raise Restart from None

    def probe(
        self, answer: "_WorkersAnswer", seed: int, replaced: Sequence[str]
    ) -> list[Behaviour]:
        key = (answer.moment, answer.exercise.id, seed == PUBLIC_SEED, *replaced)
        if key in self.setbacks.probes:
            return self.setbacks.probes[key]
        allowance = Allowance(self.session.order.limits.seconds + OWN_STOP_SECONDS)
        request: Probe = {
            "do": "probe",
            "answer": answer.held,
            "cases": seed,
            "replaced": [*replaced],
        }
        if isinstance(answer.exercise, RecordedExercise):
            request["cases"] = encoded_cases(answer.exercise.cases_for(seed))
        try:
            data: Any = self.session.ask(request, allowance).get("data")
            slip = _STOPS.get(_last_error(data))
            goes_on = slip != "out-of-memory"
        except Died as death:
            slip, goes_on = death.slip, False
            data = [{"error": {"type": "Died", "message": slip, "lines": [], "self": False}}]
        if slip is None:
            return data
        if not self.brief.turn.settles(slip):
            raise TryAgain
        self.setbacks.probes[key] = data
        self.setbacks.count(slip)
        if not goes_on:
            raise Restart
        return data


@dataclass(frozen=True, eq=False)
class _WorkersAnswer:
    run: Run
    exercise: Exercise
    held: int  # the worker's number for it
    moment: int

    def probe(self, seed: int, replaced: Sequence[str]) -> list[Behaviour]:
        return self.run.probe(self, seed, replaced)

    def helpers(self) -> dict[str, "_WorkersAnswer"]:
        found = self.run.ask({"do": "helpers", "answer": self.held})
        return {
            earlier.id: _WorkersAnswer(self.run, earlier, found[earlier.id], self.moment)
            for earlier in self.run.brief.curriculum.stand_ins(self.exercise)
            if earlier.id in found
        }


def _last_error(data: Any) -> str:
    match data:
        case [*_, {"error": {"type": str(kind)}}]:
            return kind
    return ""
