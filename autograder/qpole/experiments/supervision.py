"""Stopping a student's loop of many episodes, when a mistake would keep it going for ever."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import gymnasium as gym

from qpole.errors import UserError

RESETS_PER_EPISODE = 3  # a right loop may reset more often than it needs to


class Supervised(gym.Wrapper):
    """An environment with a time limit, on which the piece `name` may play `episodes` episodes."""

    def __init__(self, env: gym.Env, name: str, episodes: int) -> None:
        super().__init__(env)
        self.name, self.episodes = name, episodes
        self.resets, self.ended, self.over = 0, 0, False

    def reset(self, **options: Any) -> Any:
        self.resets += 1
        if self.resets > RESETS_PER_EPISODE * (self.episodes + 1):
            self._stop("kept resetting the environment")
        self.over = False
        return self.env.reset(**options)

    def step(self, action: Any) -> Any:
        if self.over:
            self._stop("took another step after its episode had ended")
        if self.ended >= self.episodes:
            self._stop(f"went on after {self.episodes:,} episodes")
        outcome = self.env.step(action)
        if outcome[2] or outcome[3]:
            self.ended, self.over = self.ended + 1, True
        return outcome

    def _stop(self, what: str) -> None:
        raise UserError(
            f"{self.name} {what}, so it was stopped. Go back to its check, and make that pass. "
            "Then run this cell again."
        )


@contextmanager
def supervised(trainer: Any, episodes: int) -> Iterator[None]:
    """Inside this block, an `Environment` cannot overrun an episode or play more `episodes`."""
    plain = trainer.env
    trainer.env = Supervised(plain, "Environment", episodes)
    try:
        yield
    finally:
        trainer.env = plain
