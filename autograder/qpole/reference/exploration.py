"""Lesson 04: when to try something new."""

import numpy as np

__all__ = ["decide_action", "epsilon_at"]


def epsilon_at(episode: int, start: float) -> float:
    """Return the chance of exploring in `episode`: all of `start`, then a half, a third, ..."""
    return start / (episode + 1)


def decide_action(values: np.ndarray, epsilon: float, rng: np.random.Generator) -> int:
    """Return any action with probability `epsilon`, and otherwise one of highest value."""
    if rng.random() < epsilon:
        return int(rng.integers(0, len(values)))
    return int(values.argmax())
