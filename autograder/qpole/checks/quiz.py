"""A quiz question: numbers to work by hand, and what the answer and each mistake make of them."""

import copy
import inspect
import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from qpole.checks.cases import Call
from qpole.checks.dependencies import relinked
from qpole.checks.exercise import Exercise, Piece
from qpole.checks.values import is_number, plain
from qpole.errors import UserError, suggestion

DECIMALS, DIGITS = 3, 4  # a number that needs more is not one to work out by hand
LONGEST = 60  # characters in a choice


@dataclass(frozen=True)
class Problem:
    """A question with one set of numbers."""

    asks: str  # plain text, with `code` between backticks
    work: Call | Callable[..., Any]  # the answer's arguments, or a function that is given the piece
    table: Sequence[Sequence[Any]] = ()  # shown beside the text; its first row holds the headings
    mistakes: Collection[str] = ()  # names of those that make the wrong choices; by default, all


class Attempt(NamedTuple):
    """The pieces of someone who makes one mistake."""

    name: str
    mistake_id: str
    says: str
    pieces: list[Piece]


@dataclass(eq=False)
class QuizQuestion:
    draw: Callable[[np.random.Generator], Problem]
    exercises: Sequence[Exercise]

    @cached_property
    def attempts(self) -> list[Attempt]:
        """One for each example of each mistake, in the exercises or in what they build on."""
        answers, found = [exercise.answer for exercise in self.exercises], []
        for at, exercise in enumerate(self.exercises):
            for part in (exercise, *exercise.builds_on):
                for mistake in part.mistakes:
                    for piece in mistake.examples:
                        if part is not exercise:
                            piece = relinked(exercise.answer, {part.id: piece})
                        pieces = [*answers[:at], piece, *answers[at + 1 :]]
                        mistake_id = part.mistake_id(mistake)
                        found.append(Attempt(mistake.name, mistake_id, mistake.says, pieces))
        return found

    def chosen_attempts(self, problem: Problem) -> list[Attempt]:
        """Those that make the problem's wrong choices."""
        names = list(dict.fromkeys(attempt.name for attempt in self.attempts))
        if isinstance(problem.mistakes, str):
            raise UserError(f"needs a list of mistakes, such as [{problem.mistakes!r}].")
        for name in problem.mistakes:
            if name not in names:
                raise UserError(f"names no known mistake: {name!r}. {suggestion(name, names)}")
        return [one for one in self.attempts if one.name in (problem.mistakes or names)]

    def right(self, problem: Problem) -> Any:
        return self._result(problem, [exercise.answer for exercise in self.exercises])

    def mistaken(self, problem: Problem, attempt: Attempt) -> Any:
        """What an attempt gives, or None if it raises an error."""
        try:
            return self._result(problem, attempt.pieces)
        except Exception:
            return None

    @cached_property
    def _signature(self) -> inspect.Signature:
        return inspect.signature(self.exercises[0].answer)

    def _result(self, problem: Problem, pieces: list[Piece]) -> Any:
        if isinstance(problem.work, Call):
            # By position, since a mistake may have other names for its arguments.
            given = self._signature.bind(**problem.work.arguments)
            given.apply_defaults()
            return plain(pieces[0](*copy.deepcopy(given.args), **copy.deepcopy(given.kwargs)))
        return plain(problem.work(*pieces))


def quiz_on(*exercises: Exercise) -> Callable[[Callable[..., Problem]], QuizQuestion]:
    """Decorate a function that draws a `Problem` from `rng`. Its work gets a piece per exercise."""
    if not exercises or not all(isinstance(exercise, Exercise) for exercise in exercises):
        raise TypeError("quiz_on needs the Exercise that it asks about, as in @quiz_on(EXERCISE).")
    return lambda draw: QuizQuestion(draw, exercises)


def quiz_in(module: ModuleType) -> list[QuizQuestion]:
    """The quiz questions that a module defines or imports, in that order."""
    return [value for value in vars(module).values() if isinstance(value, QuizQuestion)]


def printed(value: Any) -> str | None:
    """A plain value as a choice, or None unless it is short, and exact as printed."""
    text = None
    if isinstance(value, list) and value:
        items = [item for item in map(printed, value) if item]
        text = f"[{', '.join(items)}]" if len(items) == len(value) else None
    elif isinstance(value, bool):
        text = str(value)
    elif is_number(value) and math.isfinite(value):
        short = round(value, DECIMALS)
        text = f"{short + 0.0:.{DECIMALS}f}".rstrip("0").rstrip(".")
        digits = len(text.replace(".", "").strip("-0"))
        is_exact = math.isclose(value, short, rel_tol=1e-9, abs_tol=1e-7)
        text = text if is_exact and digits <= DIGITS else None
    elif isinstance(value, str) and not value.startswith("<"):  # `plain` has quoted it
        text = value
    return text if text and len(text) <= LONGEST else None
