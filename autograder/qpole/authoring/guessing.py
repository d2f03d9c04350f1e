"""What a student who does no work can see in a question's choices."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from qpole.checks.values import is_number


def standing(choices: Sequence[tuple[str, Any]]) -> np.ndarray:
    """Where the first choice comes by size, by length and by likeness to the others.

    A choice is its text and its value. The result has a row for each of the three measures and a
    column for each place, and choices that tie share their places. If every entry averages one
    over the number of choices, then no rule such as "take a middle one" does better than chance.
    """
    numbers = [_numbers_in(value) for _, value in choices]
    lengths = [len(text) for text, _ in choices]
    likeness = [round(sum(_likeness(one, other) for other in numbers), 6) for one in numbers]
    return np.array([_places(numbers), _places(lengths), _places(likeness)])


def _numbers_in(value: Any) -> list[float]:
    if isinstance(value, list):
        return [number for item in value for number in _numbers_in(item)]
    return [round(value, 6)] if is_number(value) else []


def _likeness(one: list[float], other: list[float]) -> float:
    if len(one) == len(other) == 1:
        return -(abs(one[0] - other[0]) ** 0.5)  # the root favours a choice with a close neighbour
    return sum(a == b for a, b in zip(one, other))


def _places(measures: Sequence[Any]) -> list[float]:
    below = sum(measure < measures[0] for measure in measures)
    tied = sum(measure == measures[0] for measure in measures)
    return [(below <= place < below + tied) / tied for place in range(len(measures))]
