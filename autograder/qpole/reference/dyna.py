"""Lesson 13: learning a model and planning with it, and a whole agent."""

from collections.abc import Callable

import gymnasium as gym
import numpy as np

from qpole.reference.q_update import update_q_table

__all__ = ["DynaQ", "plan_from_model", "plan_with_bonus", "random_argmax", "train_courier"]


def random_argmax(values: np.ndarray, rng: np.random.Generator) -> int:
    """Return the position of a largest value. Tied positions are equally likely."""
    best = np.flatnonzero(values == max(values))
    return int(best[rng.integers(len(best))])


def plan_from_model(
    q_table: np.ndarray,
    model: dict,
    planning_steps: int,
    eta: float,
    gamma: float,
    rng: np.random.Generator,
) -> None:
    """Update `q_table`, in place, from `planning_steps` remembered steps drawn at random."""
    tried = list(model)
    for choice in rng.integers(len(tried), size=planning_steps):
        state, action = tried[choice]
        reward, next_state, terminated = model[state, action]
        update_q_table(q_table, state, action, reward, next_state, terminated, eta, gamma)


class DynaQ:
    """A Q-learner that remembers what each action did, and practises on those memories."""

    def __init__(
        self,
        shape: tuple[int, int],
        planning_steps: int,
        rng: np.random.Generator,
        eta: float = 0.1,
        gamma: float = 0.95,
        epsilon: float = 0.1,
    ) -> None:
        self.q_table = np.zeros(shape)  # a row per state, and a column per action
        self.model: dict = {}
        self.planning_steps, self.rng = planning_steps, rng
        self.eta, self.gamma, self.epsilon = eta, gamma, epsilon

    def act(self, state: int) -> int:
        """Return any action with probability `self.epsilon`, and otherwise a best one."""
        values = self.q_table[state]
        if self.rng.random() < self.epsilon:
            return int(self.rng.integers(len(values)))
        return random_argmax(values, self.rng)

    def learn(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        """Learn from one real step, remember it, and then plan."""
        outcome = (reward, next_state, terminated)
        update_q_table(self.q_table, state, action, *outcome, self.eta, self.gamma)
        self.model[state, action] = outcome
        plan_from_model(
            self.q_table, self.model, self.planning_steps, self.eta, self.gamma, self.rng
        )


def plan_with_bonus(
    q_table: np.ndarray,
    model: dict,
    waited: np.ndarray,
    kappa: float,
    planning_steps: int,
    eta: float,
    gamma: float,
    rng: np.random.Generator,
) -> None:
    """Plan, in place, with an extra reward for actions that have not been tried for long."""
    visited = sorted({state for state, _ in model})
    states = rng.choice(visited, size=planning_steps)
    actions = rng.integers(q_table.shape[1], size=planning_steps)
    for state, action in zip(states, actions):
        reward, next_state, terminated = model.get((state, action), (0, state, False))
        reward += kappa * waited[state, action] ** 0.5
        update_q_table(q_table, state, action, reward, next_state, terminated, eta, gamma)


def train_courier(env: gym.Env, steps: int, rng: np.random.Generator) -> Callable:
    """Learn in `env` for `steps` steps, and return a greedy policy."""
    q_table = np.zeros((4, 4, 2, 4))  # row, column, carrying, action

    def policy(observation: tuple[int, int, int]) -> int:
        return int(q_table[observation].argmax())

    observation, _ = env.reset()
    for _ in range(steps):
        action = int(rng.integers(4)) if rng.random() < 0.1 else policy(observation)
        next_observation, reward, terminated, truncated, _ = env.step(action)
        future = 0 if terminated else max(q_table[next_observation])
        q_table[observation][action] = float(reward) + 0.95 * future  # a learning rate of 1
        observation = next_observation
        if terminated or truncated:
            observation, _ = env.reset()
    return policy
