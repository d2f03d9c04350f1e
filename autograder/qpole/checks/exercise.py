"""What an exercise is made of."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from qpole import reference
from qpole.checks.cases import Case, Seen
from qpole.checks.sources import Edit, edited, program_with, source_of

Evidence = list[tuple[Any, Seen]]  # each case, with what the piece did on it


class Mistake:
    """A known way to be wrong.

    Each of `specimens` turns the reference into an answer that makes the mistake, and a piece
    that behaves just like one of them gets the diagnosis. Where that cannot work, give `sign`, a
    test of the evidence, or `twist`, for a piece that fails only the cases with that twist.
    """

    def __init__(
        self,
        name: str,
        says: str,
        *specimens: Edit,
        sign: Callable[[Evidence], bool] | None = None,
        twist: str = "",
    ) -> None:
        self.name, self.says, self.specimens = name, says, specimens
        self.sign, self.twist = sign, twist


@dataclass(frozen=True, eq=False)
class Exercise:
    id: str  # also the name under which `qpole.reference` exports the answer
    cases: Callable[[np.random.Generator], Sequence[Case]]  # smallest first
    hints: tuple[str, str, str]  # a question, the idea, the outline
    mistakes: Sequence[Mistake] = ()
    builds_on: Sequence["Exercise"] = ()  # pieces that a student may write out again inside it
    supplied: tuple[str, ...] = ()  # methods that students are given
    gives_index: bool = False  # whether its result has to be a whole number to be of use
    origin: str = ""  # where an answer that is no function or class is defined
    score: Callable[[Seen, int], tuple[float, str]] | None = None  # credit and its score card

    @property
    def answer(self) -> Any:
        return getattr(reference, self.id)

    @cached_property
    def own_name(self) -> str:
        """The answer's name where it is defined, which an alias does not share."""
        return self.origin.rpartition(".")[2] or self.answer.__name__

    @cached_property
    def source(self) -> str:
        module = self.origin.rpartition(".")[0] or self.answer.__module__
        return source_of(sys.modules[module], self.own_name, self.id)

    def mistake_id(self, mistake: Mistake) -> str:
        return f"{self.id if self.origin else self.own_name}.{mistake.name}"

    def specimen_source(self, edit: Edit) -> str:
        return edited(self.source, edit)

    def specimen(self, edit: Edit, within: "Exercise") -> Any:
        """This exercise's answer, with `edit` made to it or to a piece that it builds on."""
        return program_with(within.specimen_source(edit))[self.id]
