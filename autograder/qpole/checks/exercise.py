"""What an exercise is made of."""

import copy
import inspect
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np

from qpole.checks.cases import Behaviour, Call, Case, Piece
from qpole.checks.dependencies import relinked
from qpole.checks.observing import observe
from qpole.checks.sources import assignment_of, source_of, with_methods_of

PUBLIC_SEED = 0
Evidence = list[tuple[Any, Behaviour]]  # each case, with what the piece did on it


@dataclass(eq=False)
class Mistake:
    """A known way to be wrong. A piece that behaves just like an example gets the diagnosis.

    Where behaviour is random, `recognised_by` tests the evidence instead. `fails_only` names a
    category of cases, for a piece that fails those and no others.
    """

    name: str
    says: str
    examples: list[Piece]
    recognised_by: Callable[[Evidence], bool] | None = None
    fails_only: str = ""

    def also(self, example: Piece) -> "Mistake":
        """Decorate another way to make the same mistake."""
        self.examples.append(example)
        return self


@dataclass(eq=False)
class Exercise:
    """An answer, the cases that a piece is compared with it on, and help for the student."""

    answer: Piece
    cases: Callable[[np.random.Generator], Sequence[Case]]  # smallest first
    hints: Sequence[str]  # a question, the idea, the outline
    id: str = ""  # the name that students give their piece; by default, the answer's
    mistakes: list[Mistake] = field(default_factory=list)
    builds_on: Sequence["Exercise"] = ()  # pieces that a student may write out again inside it
    supplied: tuple[str, ...] = ()  # methods that students are given
    gives_index: bool = False  # whether its result has to be a whole number to be of use
    origin: str = ""  # where an answer that is no function or class is defined
    score: Callable[[Behaviour, int], tuple[float, str]] | None = None  # credit and its score card
    # For an instructor's own exercise, which has no lesson script.
    statement: str = ""  # Markdown, shown above the answer cell
    points: float = 1

    def __post_init__(self) -> None:
        self.id = self.id or self.answer.__name__

    def mistake(
        self,
        example: Piece = None,
        *,
        says: str = "",
        recognised_by: Callable[[Evidence], bool] | None = None,
        fails_only: str = "",
    ) -> Any:
        """Decorate a wrong answer. Its name names the mistake, and its docstring is the diagnosis.

        For a class, decorate a subclass of the answer that has only the wrong methods.
        """
        if example is None:
            return partial(
                self.mistake, says=says, recognised_by=recognised_by, fails_only=fails_only
            )
        name = re.sub(r"_|(?<=[a-z])(?=[A-Z])", "-", example.__name__).lower()
        says = " ".join((says or example.__doc__ or "").split())
        self.mistakes.append(Mistake(name, says, [example], recognised_by, fails_only))
        return self.mistakes[-1]

    @cached_property
    def own_name(self) -> str:
        """The answer's name where it is defined, which an exercise that asks it again lacks."""
        return self.answer.__name__ if callable(self.answer) else self.id

    def mistake_id(self, mistake: Mistake) -> str:
        return f"{self.own_name}.{mistake.name}"

    @cached_property
    def source(self) -> str:
        """The answer, as a student would have it in the answer cell."""
        if callable(self.answer):
            return source_of(self.answer, self.id)
        module, _, name = self.origin.rpartition(".")
        return assignment_of(sys.modules[module], name, self.id)

    def example_source(self, example: Piece) -> str:
        """A mistake's example, as a student would have it in the answer cell."""
        if inspect.isclass(example):
            return with_methods_of(example, self.source)
        if callable(example):
            return source_of(example, self.id, docstring=False)
        return f"{self.id} = {example!r}"

    @lru_cache(128)  # noqa: B019
    def cases_for(self, seed: int) -> list[Case]:
        cases = list(self.cases(np.random.default_rng(seed)))
        if seed != PUBLIC_SEED:  # a piece has passed the public cases before it meets any others
            cases = [case for case in cases if not case.costly]
        if isinstance(cases[0], Call):
            cases.append(copy.copy(cases[0]))  # to catch a piece that remembers earlier calls
        return cases

    @lru_cache(4096)  # noqa: B019
    def expected(self, case: Case) -> Behaviour:
        return case.expect(self.answer)

    @lru_cache(20_000)  # noqa: B019
    def mistaken(self, case: Case, within: "Exercise", mistake: Mistake, number: int) -> Behaviour:
        """What an example does on `case`. If `within` is a helper, the answer is made to use it."""
        return observe(case, self._mistaken_piece(within, mistake, number))

    @lru_cache(2048)  # noqa: B019
    def _mistaken_piece(self, within: "Exercise", mistake: Mistake, number: int) -> Piece:
        example = mistake.examples[number]
        return example if within is self else relinked(self.answer, {within.id: example})
