"""Lesson 08: other targets for the same update."""

import numpy as np

__all__ = ["double_q_target", "expected_sarsa_target", "sarsa_target"]


def sarsa_target(
    reward: float, next_values: np.ndarray, next_action: int, gamma: float, terminated: bool
) -> float:
    """Return the target that trusts `next_action`, the action that will really be taken."""
    if terminated:
        return reward
    return reward + gamma * next_values[next_action]


def expected_sarsa_target(
    reward: float, next_values: np.ndarray, epsilon: float, gamma: float, terminated: bool
) -> float:
    """Return the target that averages over what an epsilon-greedy agent might do next."""
    if terminated:
        return reward
    expected = (1 - epsilon) * max(next_values) + epsilon * np.mean(next_values)
    return reward + gamma * expected


def double_q_target(
    reward: float, chooser: np.ndarray, scorer: np.ndarray, gamma: float, terminated: bool
) -> float:
    """Return the target in which one row chooses the next action and the other scores it."""
    if terminated:
        return reward
    return reward + gamma * scorer[chooser.argmax()]
