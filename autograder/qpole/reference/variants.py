"""Lesson 08: other targets for the same update, and SARSA's loop."""

from collections.abc import Callable
from typing import Any

import numpy as np

__all__ = ["double_q_target", "expected_sarsa_target", "sarsa_episode", "sarsa_target"]


def sarsa_target(
    reward: float, next_values: np.ndarray, next_action: int, gamma: float, terminated: bool
) -> float:
    """Return the target that trusts `next_action`, the action that will really be taken."""
    if terminated:
        return reward
    return reward + gamma * next_values[next_action]


def sarsa_episode(
    env: Any, q_table: np.ndarray, policy: Callable[[int], int], eta: float, gamma: float
) -> float:
    """Play one episode, with a SARSA update after each step. Return the sum of its rewards."""
    state, _ = env.reset()
    action = policy(state)
    total, done = 0.0, False
    while not done:
        next_state, reward, terminated, truncated, _ = env.step(action)
        next_action = policy(next_state)
        target = sarsa_target(reward, q_table[next_state], next_action, gamma, terminated)
        q_table[state, action] += eta * (target - q_table[state, action])
        state, action = next_state, next_action
        total += reward
        done = terminated or truncated
    return total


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
