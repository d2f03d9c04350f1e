"""Lesson 03: returns, the table, and the Q-learning update."""

from collections.abc import Sequence

import numpy as np

__all__ = ["discounted_return", "make_q_table", "td_target", "update_q_table"]


def discounted_return(rewards: Sequence[float], gamma: float) -> float:
    """Return the sum of `rewards`: the first in full, each later one times a further `gamma`."""
    return sum(gamma**delay * reward for delay, reward in enumerate(rewards))


def make_q_table(num_states: int, num_actions: int, rng: np.random.Generator) -> np.ndarray:
    """Return a table with a row per state and a column per action, uniform on [0, 1)."""
    return rng.random((num_states, num_actions))


def td_target(reward: float, next_values: np.ndarray, gamma: float, terminated: bool) -> float:
    """Return what one step suggests that the action just taken is worth."""
    if terminated:
        return reward
    return reward + gamma * max(next_values)


def update_q_table(
    q_table: np.ndarray,
    state: int,
    action: int,
    reward: float,
    next_state: int,
    terminated: bool,
    eta: float,
    gamma: float,
) -> None:
    """Move one cell of `q_table`, in place, the fraction `eta` of the way to its target."""
    target = td_target(reward, q_table[next_state], gamma, terminated)
    q_table[state, action] += eta * (target - q_table[state, action])
