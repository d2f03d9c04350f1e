"""Wrappers through which a lesson watches what a student's code does with an environment."""

from typing import Any

import gymnasium as gym

from qpole.errors import UserError

MAX_CALLS = 1000  # five times the length of lesson 01's longest episode


class OneEpisode(gym.Wrapper):
    """An environment for one call of `run_episode`. It stops a loop that would never end."""

    def __init__(self, env: gym.Env) -> None:
        super().__init__(env)
        self.calls = 0

    def reset(self, **options: Any) -> Any:
        self._count()
        return self.env.reset(**options)

    def step(self, action: Any) -> Any:
        self._count()
        return self.env.step(action)

    def _count(self) -> None:
        self.calls += 1
        if self.calls > MAX_CALLS:
            raise UserError(
                "run_episode went on long after one episode should have ended, so it was stopped. "
                "Go back to its check, and make that pass. Then run this cell again."
            )


class Recorded(gym.Wrapper):
    """Keeps, in `observations`, each observation from which a step was taken."""

    def __init__(self, env: gym.Env) -> None:
        super().__init__(env)
        self.observations: list[Any] = []
        self._latest = None

    def reset(self, **options: Any) -> Any:
        self._latest, info = self.env.reset(**options)
        return self._latest, info

    def step(self, action: Any) -> Any:
        self.observations.append(self._latest)
        outcome = self.env.step(action)
        self._latest = outcome[0]
        return outcome
