"""Lesson 12: estimating a policy's values from its episodes."""

from collections.abc import Sequence

import numpy as np

__all__ = [
    "all_returns",
    "monte_carlo_update",
    "n_step_return",
    "td_error",
    "td_lambda_update",
    "td_zero_update",
]


def all_returns(rewards: Sequence[float], gamma: float) -> list[float]:
    """Return the discounted return from every step of an episode, first step first."""
    returns = []
    future = 0.0
    for reward in reversed(rewards):
        future = reward + gamma * future
        returns.append(future)
    return returns[::-1]


def monte_carlo_update(
    values: np.ndarray, states: list[int], rewards: list[float], eta: float, gamma: float
) -> None:
    """Move the value of each visited state, in place, towards the return that followed."""
    for state, target in zip(states, all_returns(rewards, gamma)):
        values[state] += eta * (target - values[state])


def td_error(
    values: np.ndarray, states: list[int], rewards: list[float], t: int, gamma: float
) -> float:
    """Return how much better step `t` of an episode went than `values` expected."""
    is_last = t + 1 == len(states)
    future = 0 if is_last else values[states[t + 1]]
    return rewards[t] + gamma * future - values[states[t]]


def td_zero_update(
    values: np.ndarray, states: list[int], rewards: list[float], eta: float, gamma: float
) -> None:
    """Learn from each step of an episode in turn, in place, by its TD error."""
    for t, state in enumerate(states):
        values[state] += eta * td_error(values, states, rewards, t, gamma)


def n_step_return(
    values: np.ndarray, states: list[int], rewards: list[float], t: int, n: int, gamma: float
) -> float:
    """Return the target for step `t`: up to `n` real rewards, and then an estimate."""
    total = sum(gamma**delay * reward for delay, reward in enumerate(rewards[t : t + n]))
    if t + n < len(states):
        total += gamma**n * values[states[t + n]]
    return total


def td_lambda_update(
    values: np.ndarray,
    states: list[int],
    rewards: list[float],
    eta: float,
    gamma: float,
    lam: float,
) -> None:
    """Learn from each step in turn, in place, sharing its TD error among the recent states."""
    traces = np.zeros(len(values))
    for t, state in enumerate(states):
        traces *= gamma * lam
        traces[state] += 1
        values += eta * td_error(values, states, rewards, t, gamma) * traces
