"""Ungraded questions: a sum to work by hand, and a prediction to make before an experiment."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from qpole.checks.values import close, is_number, plain


@dataclass(frozen=True)
class ByHand:
    id: str
    asks: str  # Markdown
    right: Any  # a number, a word, or a tuple of them
    why: str  # shown after a right answer
    wrong: Mapping[Any, str]  # the results of likely slips, each with its diagnosis
    nudge: str  # shown after any other answer
    slack: float = 1e-9  # how far off a number may be, if students are asked to round

    def is_right(self, answer: Any) -> bool:
        return self._same(answer, self.right)

    def diagnosis(self, answer: Any) -> str:
        said = (says for result, says in self.wrong.items() if self._same(answer, result))
        return next(said, self.nudge)

    def _same(self, answer: Any, result: Any) -> bool:
        return close(_comparable(answer), _comparable(result), self.slack)


@dataclass(frozen=True)
class Prediction:
    id: str
    asks: str  # Markdown
    choices: Mapping[str, str]  # each choice, with the reply to a student who made it
    right: str  # the letter of the choice that comes true: "a" is the first
    outcome: str  # what happened and why, which the lesson's text does not give away

    @property
    def lettered(self) -> dict[str, str]:
        return dict(zip("abcdef", self.choices))


Question = ByHand | Prediction


def _comparable(value: Any) -> Any:
    def tidied(item: Any) -> Any:
        if isinstance(item, list):
            return list(map(tidied, item))
        return float(item) if is_number(item) else str(item).strip("'\" ").casefold()

    return tidied(plain(value))
