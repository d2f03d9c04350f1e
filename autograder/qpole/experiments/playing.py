"""Loops that lessons use without showing, because they would give away an exercise."""

from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np

from qpole.recipes import BEST
from qpole.reference import Environment


def greedy_policy(brain: Any) -> Callable[[np.ndarray], int]:
    """The policy that always takes `brain`'s best action, and learns nothing."""
    return lambda observation: int(np.argmax(brain.q_table[brain.digitize_state(observation)]))


def capstone_policy(seed: int) -> Callable[[np.ndarray], int]:
    """The greedy policy of an agent that was trained with lesson 10's model answer."""
    environment = Environment(BEST, seed)
    environment.run()
    return greedy_policy(environment.agent.brain)


def train_on(env: gym.Env, brain: Any, episodes: int, seed: int) -> list[bool]:
    """Train `brain` on any task, from the task's own reward. Return which episodes terminated."""
    endings = []
    for episode in range(episodes):
        observation, _ = env.reset(seed=None if episode else seed)
        terminated = truncated = False
        while not (terminated or truncated):
            action = brain.decide_action(observation, episode)
            following, reward, terminated, truncated, _ = env.step(action)
            brain.update_q_table(observation, action, reward, following, terminated)
            observation = following
        endings.append(terminated)
    return endings
