"""Lesson 02: from real numbers to a row of the table."""

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np

__all__ = ["bins", "digitize", "state_index"]


def bins(low: float, high: float, num: int) -> np.ndarray:
    """Return the `num - 1` inner edges that cut `low`..`high` into `num` equal bins."""
    all_edges = np.linspace(low, high, num + 1)
    return all_edges[1:-1]


def digitize(observation: np.ndarray, edges: Sequence[np.ndarray]) -> list[int]:
    """Return each variable's bin number. A value on an edge goes to the upper bin."""
    return [bisect_right(own_edges, value) for value, own_edges in zip(observation, edges)]


def state_index(digits: Sequence[int], sizes: Sequence[int]) -> int:
    """Read `digits` as one number. The first has weight 1, and digit i has `sizes[i]` values."""
    index, stride = 0, 1
    for digit, size in zip(digits, sizes):
        index += digit * stride
        stride *= size
    return index
