"""The courier's task, with which lesson 13 ends."""

from collections.abc import Callable, Sequence
from typing import Any

import gymnasium as gym
import numpy as np

from qpole.errors import UserError
from qpole.experiments.mazes import Place, moved, place_of

Observation = tuple[int, int, int]  # row, column, and 1 if the parcel is being carried
SIZE, SHELVES, TIME_LIMIT, PAYMENT = 4, 3, 40, 20.0


class BrokenRule(UserError):
    """An agent has used the warehouse in a way that the task does not allow."""

    def __init__(self, rule: str, message: str) -> None:
        super().__init__(message)
        self.rule = rule


class Warehouse(gym.Env):
    """Fetch the parcel, and carry it to the door. Each `seed` gives another floor plan.

    After `budget` steps, the episode in progress may be finished, but no other may be played.
    """

    def __init__(self, seed: int, budget: int) -> None:
        self.observation_space = gym.spaces.MultiDiscrete([SIZE, SIZE, 2])
        self.action_space = gym.spaces.Discrete(4, seed=seed)
        self.np_random = np.random.default_rng(seed)
        self._plan = FloorPlan(seed)
        self._budget, self.steps_taken = budget, 0
        self._now: Observation | None = None  # None between episodes
        self._episode_steps = 0

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Observation, dict]:
        super().reset(seed=seed)
        self._now = self._plan.starts[self.np_random.integers(len(self._plan.starts))]
        self._episode_steps = 0
        return self._now, {}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict]:
        if self._now is None:
            raise BrokenRule("reset", "No episode is running. Call env.reset() before this step.")
        if self.steps_taken - self._episode_steps > self._budget:
            raise BrokenRule("budget", f"The budget of {self._budget} steps has been used up.")
        observation, terminated = self._plan.step(self._now, action)
        self.steps_taken += 1
        self._episode_steps += 1
        truncated = self._episode_steps == TIME_LIMIT
        self._now = None if terminated or truncated else observation
        return observation, PAYMENT if terminated else -1.0, terminated, truncated, {}


class FloorPlan:
    """A warehouse's rules. In `layout`, # is a shelf, P the parcel and D the door."""

    def __init__(self, seed: int) -> None:
        self.layout = _random_layout(np.random.default_rng(seed))
        places = np.ndindex(SIZE, SIZE)
        self.starts = [
            (row, column, 0) for row, column in places if self.layout[row][column] == "."
        ]

    def step(self, observation: Observation, action: Any) -> tuple[Observation, bool]:
        """The next observation, and whether the parcel has been delivered."""
        if action not in (0, 1, 2, 3):
            raise BrokenRule("action", f"An action is 0, 1, 2 or 3, and not {action!r}.")
        row, column = moved(self.layout, observation[:2], int(action))
        mark = self.layout[row][column]
        carrying = int(observation[2] or mark == "P")
        return (row, column, carrying), bool(carrying) and mark == "D"

    def delivers(self, policy: Callable[[Observation], Any], start: Observation) -> bool:
        observation = start
        for _ in range(TIME_LIMIT):
            observation, delivered = self.step(observation, policy(observation))
            if delivered:
                return True
        return False

    def share_delivered(self, policy: Callable[[Observation], Any]) -> float:
        """The share of the starts from which `policy` delivers the parcel in time."""
        return float(np.mean([self.delivers(policy, start) for start in self.starts]))


def _random_layout(rng: np.random.Generator) -> list[str]:
    """Shelves that cut off no part of the floor, and a parcel 3 to 5 steps from the door."""
    marks = list(("#" * SHELVES + "PD").ljust(SIZE * SIZE, "."))
    while True:
        layout = ["".join(row) for row in rng.permutation(marks).reshape(SIZE, SIZE)]
        distances = _distances(layout, place_of(layout, "P"))
        if len(distances) == len(marks) - SHELVES and 3 <= distances[place_of(layout, "D")] <= 5:
            return layout


def _distances(layout: Sequence[str], origin: Place) -> dict[Place, int]:
    distances, queue = {origin: 0}, [origin]
    for place in queue:
        for neighbour in (moved(layout, place, action) for action in range(4)):
            if neighbour not in distances:
                distances[neighbour] = distances[place] + 1
                queue.append(neighbour)
    return distances
