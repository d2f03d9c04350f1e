"""Numbers that are easy to work with by hand, and their wording."""

from collections.abc import Iterable
from typing import TypeVar

import numpy as np

Rng = np.random.Generator
Option = TypeVar("Option")


def whole(rng: Rng, low: int, high: int) -> int:
    """From `low` to `high`, both included."""
    return int(rng.integers(low, high + 1))


def pick(rng: Rng, *options: Option) -> Option:
    return options[rng.integers(len(options))]


def different(rng: Rng, count: int, low: int, high: int, step: int = 1) -> list[int]:
    """`count` of low, low + step, ... up to `high`, no two alike and none of them 0."""
    numbers = [number for number in range(low, high + 1, step) if number]
    return [numbers[at] for at in rng.permutation(len(numbers))[:count]]


def rows_of(rng: Rng, rows: int, columns: int, limit: int, step: int = 1) -> list[list[int]]:
    """A table of different numbers between -`limit` and `limit`."""
    return np.reshape(different(rng, rows * columns, -limit, limit, step), (rows, -1)).tolist()


def floats(numbers: object) -> np.ndarray:
    return np.array(numbers, dtype=float)


def listed(items: Iterable) -> str:
    *others, last = map(str, items)
    return f"{', '.join(others)} and {last}"


def headed(rows: Iterable[Iterable], first: str = "State") -> list[list]:
    """A Q table for the page, with its rows and its actions numbered."""
    body = [[number, *row] for number, row in enumerate(rows)]
    return [[first, *(f"Action {action}" for action in range(len(body[0]) - 1))], *body]
