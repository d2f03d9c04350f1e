"""Lesson 01: playing CartPole."""

from collections.abc import Callable

import gymnasium as gym
import numpy as np

__all__ = ["lean_policy", "run_episode"]


def lean_policy(observation: np.ndarray) -> int:
    """Return 1 (push right) if the pole's angle is above zero, else 0 (push left)."""
    angle = observation[2]
    return 1 if angle > 0 else 0


def run_episode(env: gym.Env, policy: Callable, seed: int) -> int:
    """Reset `env` with `seed`, let `policy` play one episode, and return the steps taken."""
    observation, _ = env.reset(seed=seed)
    steps, done = 0, False
    while not done:
        action = policy(observation)
        observation, _, terminated, truncated, _ = env.step(action)
        steps += 1
        done = terminated or truncated
    return steps
