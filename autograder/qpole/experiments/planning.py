"""Markov decision processes for lesson 11: FrozenLake, sampled steps, and exact values."""

from collections.abc import Iterator
from typing import Any

import gymnasium as gym
import numpy as np

from qpole.errors import UserError
from qpole.reference.planning import MDP

READS_PER_STATE = 50_000  # over ten times what the slowest sound planner needs in the lesson


class EndlessSweeps(UserError):
    """A planner has read its model far more often than any sound one would."""


class LimitedModel(list):
    """An MDP that stops a planner whose sweeps never settle."""

    def __init__(self, mdp: MDP) -> None:
        super().__init__(mdp)
        self.reads_left = READS_PER_STATE * len(mdp)

    def __getitem__(self, state: Any) -> Any:
        self._count(1)
        return list.__getitem__(self, state)

    def __iter__(self) -> Iterator[Any]:
        self._count(len(self))
        return list.__iter__(self)

    def _count(self, reads: int) -> None:
        self.reads_left -= reads
        if self.reads_left < 0:
            self.reads_left = READS_PER_STATE * len(self)
            raise EndlessSweeps(
                "The sweeps did not settle, so they were stopped. Do the checks above all pass?"
            )


def frozen_lake() -> MDP:
    """The model of Gymnasium's slippery 4 by 4 FrozenLake."""
    lake: Any = gym.make("FrozenLake-v1").unwrapped
    return LimitedModel([list(actions.values()) for actions in lake.P.values()])


def random_steps(mdp: MDP, count: int, seed: int) -> list[tuple[int, int, float, int, bool]]:
    """`count` of (state, action, reward, next_state, terminated), each from a random cell."""
    steps, chances = [], []
    for state, actions in enumerate(mdp):
        for action, outcomes in enumerate(actions):
            for probability, next_state, reward, terminated in outcomes:
                steps.append((state, action, reward, next_state, terminated))
                chances.append(probability)
    drawn = np.random.default_rng(seed).choice(len(steps), count, p=chances / np.sum(chances))
    return [steps[i] for i in drawn]


def as_arrays(mdp: MDP) -> tuple[np.ndarray, np.ndarray]:
    """The mean reward [state, action], and the chance of going on [state, action, next_state]."""
    rewards = np.zeros((len(mdp), len(mdp[0])))
    moves = np.zeros((*rewards.shape, len(mdp)))
    for state, action in np.ndindex(rewards.shape):
        for probability, next_state, reward, terminated in mdp[state][action]:
            rewards[state, action] += probability * reward
            if not terminated:
                moves[state, action, next_state] += probability
    return rewards, moves


def exact_values(mdp: MDP, policy: np.ndarray, gamma: float) -> np.ndarray:
    """A policy's state values, by solving Bellman's equations as a linear system."""
    rewards, moves = as_arrays(mdp)
    onward = np.einsum("sa,san->sn", policy, moves)
    return np.linalg.solve(np.eye(len(mdp)) - gamma * onward, (policy * rewards).sum(axis=1))
