"""Small brains for questions to be worked on."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from qpole.recipe import Recipe

recipe = lru_cache(64)(Recipe)  # checking a recipe takes longer than a question's work
_RNG = np.random.default_rng(0)  # no question depends on a table's random start


def brain_with(
    piece: Any, ends: Sequence[float], sizes: tuple[int, ...], actions: int = 2, **settings: Any
) -> Any:
    """A brain whose variables each range from minus their end to their end."""
    ranges = tuple((-end, end) for end in ends)
    return piece(recipe(num_bins=sizes, ranges=ranges, **settings), actions, _RNG)


def one_variable(piece: Any, rows: list[list[int]], end: float, **settings: Any) -> Any:
    """A brain with one variable, and `rows` as its table."""
    brain = brain_with(piece, [end], (len(rows),), **settings)
    brain.q_table[:] = rows
    return brain
