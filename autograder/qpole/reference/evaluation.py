"""Lesson 07: measuring agents and recipes."""

import math
from collections.abc import Sequence

import gymnasium as gym
import numpy as np

from qpole.reference.agent import Brain
from qpole.reference.cartpole import run_episode

__all__ = ["evaluate", "median_interval", "moving_average"]


def moving_average(values: Sequence[float], window: int) -> list[float]:
    """Return the mean of every run of `window` neighbouring values, in order."""
    starts = range(len(values) - window + 1)
    return [sum(values[start : start + window]) / window for start in starts]


def evaluate(brain: Brain, env: gym.Env, seeds: Sequence[int]) -> float:
    """Play one greedy episode per seed, learning nothing. Return their mean length."""

    def greedy(observation: np.ndarray) -> int:
        return int(brain.q_table[brain.digitize_state(observation)].argmax())

    lengths = [run_episode(env, greedy, seed) for seed in seeds]
    return sum(lengths) / len(lengths)


def median_interval(values: Sequence[float]) -> tuple[float, float]:
    """Return (low, high), a 95% confidence interval for the median behind `values`."""
    ordered = sorted(values)
    n = len(ordered)
    k = math.floor(n / 2 - 0.98 * math.sqrt(n))
    return ordered[k - 1], ordered[n - k]
