"""What passes, and when the reference stands in.

`check`, `score`, `progress`, the assembled program and the grader all decide by these functions.
"""

import secrets
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Protocol

from qpole.checks.cases import Behaviour, Case
from qpole.checks.curriculum import Curriculum
from qpole.checks.dependencies import Dependencies
from qpole.checks.exercise import PUBLIC_SEED, Exercise, Piece
from qpole.checks.judge import judge
from qpole.checks.limits import SECONDS
from qpole.checks.probe import probe
from qpole.checks.secret import being_graded, stock_grading_seed
from qpole.checks.verdict import Verdict

# Processor time for a failing check and its search. Clearing up afterwards can add a third.
ANSWER_SECONDS = 0.7


class Answer(Protocol):
    """A student's piece, in this process or in a worker."""

    @property
    def exercise(self) -> Exercise: ...

    def probe(self, seed: int, replaced: Sequence[str]) -> list[Behaviour]:
        """What it does on the cases of `seed`, with the reference for the helpers in `replaced`."""

    def helpers(self) -> Mapping[str, "Answer"]:
        """The student's own answers to earlier exercises that it uses."""


@dataclass(frozen=True, eq=False)
class LocalAnswer:
    curriculum: Curriculum
    exercise: Exercise
    piece: Piece
    seconds: float = SECONDS

    def probe(self, seed: int, replaced: Sequence[str]) -> list[Behaviour]:
        return self.probe_on(self.exercise.cases_for(seed), replaced)

    def probe_on(self, cases: Sequence[Case], replaced: Sequence[str]) -> list[Behaviour]:
        return probe(self.exercise, self.piece, cases, self._stand_ins(replaced), self.seconds)

    def located(self, verdict: Verdict, seconds: float) -> Verdict:
        """A failed `verdict`, with the line to look at if one is found in time."""
        deadline = time.thread_time() + seconds
        from qpole.checks.locate import located  # a check that passes need not load it

        stand_ins, exercises = self._stand_ins(verdict.replaced), self.curriculum.exercises
        return located(verdict, self.exercise, self.piece, stand_ins, exercises, deadline)

    def _stand_ins(self, replaced: Sequence[str]) -> dict[str, Piece]:
        return {name: self.curriculum.exercises[name].answer for name in replaced}

    def helpers(self) -> dict[str, "LocalAnswer"]:
        used = {name: names.get(name) for names, name in Dependencies(self.piece).names}
        return {
            earlier.id: replace(self, exercise=earlier, piece=used[earlier.id])
            for earlier in self.curriculum.stand_ins(self.exercise)
            if used.get(earlier.id, earlier.answer) is not earlier.answer
        }


def examine(answer: LocalAnswer, scoring: bool = False) -> Verdict:
    """Both rounds, on a piece in this process. The grader's worker asks the grader instead.

    A student whose own check fails on the public inputs is also shown where to look.
    """
    started = time.thread_time()
    first = first_round(answer, scoring)
    if first.misbehaves and not first.unwritten and not being_graded():
        spent = time.thread_time() - started
        # After an endless loop the student has waited already, and needs the line all the more.
        left = ANSWER_SECONDS if first.mistake == "endless" else ANSWER_SECONDS - spent
        with suppress(Exception):  # code that the search cannot handle still gets its verdict
            return answer.located(first, max(left, ANSWER_SECONDS / 3))
    return second_round(answer, first, stock_grading_seed(answer.exercise.id))


def first_round(answer: Answer, scoring: bool = False) -> Verdict:
    """The verdict on the public inputs. With `scoring`, partial credit is worked out too."""
    if scoring and answer.exercise.score:
        return _scored(answer, PUBLIC_SEED)
    return _judged(answer, PUBLIC_SEED, {})


def second_round(answer: Answer, first: Verdict, grading_seed: int | None) -> Verdict:
    """The final verdict, on inputs that the student cannot have learned by heart.

    They come from `grading_seed`, and are then never shown, or else from a new seed each time.
    """
    if not first.passed:
        return first
    if answer.exercise.score:
        return _scored(answer, grading_seed) if first.card and grading_seed else first
    second = _judged(answer, grading_seed or secrets.randbits(56), {})
    if second.passed:
        return replace(first, replaced=first.replaced or second.replaced)
    return second.without_inputs() if grading_seed else second


def _judged(answer: Answer, seed: int, known: dict[str, Verdict]) -> Verdict:
    """Judge a piece as it stands; if that fails, with the reference for its wrong helpers."""
    exercise = answer.exercise
    if exercise.id not in known:
        verdict = judge(exercise, answer.probe(seed, ()), seed)
        helpers = {} if verdict.passed else answer.helpers()
        wrong = [name for name in helpers if _judged(helpers[name], seed, known).misbehaves]
        if wrong:
            verdict = judge(exercise, answer.probe(seed, wrong), seed)
            verdict.replaced = wrong
        known[exercise.id] = verdict
    return known[exercise.id]


def _scored(answer: Answer, seed: int) -> Verdict:
    """Only the scoring sees `seed`, so the piece cannot adapt to it."""
    exercise, data = answer.exercise, answer.probe(PUBLIC_SEED, ())
    verdict = judge(exercise, data, PUBLIC_SEED)
    if verdict.passed and exercise.score:
        verdict.credit, verdict.card = exercise.score(data[0], seed)
    return verdict
