"""A wrapper through which a lesson watches what a student's code does with an environment."""

from typing import Any

import gymnasium as gym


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
