"""Stand-ins for chance and for an environment, so that a piece does just what a question says."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

MOST_STEPS = 1000


class Draws:
    """A generator whose draws follow `path`, and then take their first option."""

    def __init__(self, path: Sequence[int]) -> None:
        self.path = path
        self.odds: list[Sequence[float]] = []  # of the options, in each draw so far

    def fork(self, odds: Sequence[float]) -> int:
        at = len(self.odds)
        self.odds.append(odds)
        return self.path[at] % len(odds) if at < len(self.path) else 0

    def random(self) -> "_Uniform":
        return _Uniform(self)

    uniform = random

    def integers(self, low: int, high: int | None = None, size: int | None = None) -> Any:
        return self.choice(low if high is None else range(low, high), size)

    def choice(self, options: Any, size: int | None = None) -> Any:
        if size is not None:
            return np.array([self.choice(options) for _ in range(size)])
        options = range(options) if isinstance(options, int | np.integer) else options
        return options[self.fork([1 / len(options)] * len(options))]


class _Uniform:
    """A number between 0 and 1 that is decided only when it is compared with a chance."""

    def __init__(self, draws: Draws) -> None:
        self.draws = draws

    def __lt__(self, chance: float) -> bool:
        chance = min(max(chance, 0), 1)
        return self.draws.fork([chance, 1 - chance]) == 0

    def __gt__(self, chance: float) -> bool:
        return not self < chance

    __le__, __ge__ = __lt__, __gt__


def expected_value(run: Callable[[Any], float], path: tuple[int, ...] = ()) -> float:
    """The exact mean of `run(rng)`, over every way that its draws can go."""
    draws = Draws(path)
    result = float(run(draws))
    if len(draws.odds) == len(path):
        return result
    odds = enumerate(draws.odds[len(path)])
    return sum(chance * expected_value(run, (*path, option)) for option, chance in odds if chance)


class Falls:
    """Episodes in which the pole would fall on the steps in `falls`, if `limit` let them go on.

    It goes on stepping after an episode's end, as Gymnasium does.
    """

    def __init__(self, falls: Sequence[int], limit: int, reward: float = 1) -> None:
        self.falls, self.limit, self.reward = falls, limit, reward
        self.episode, self.steps = -1, 0

    def reset(self, *, seed: int | None = None) -> tuple[Any, dict]:
        self.episode, self.steps = self.episode + 1, 0
        return self.episode, {}

    def step(self, action: int) -> tuple[Any, float, bool, bool, dict]:
        self.steps += 1
        if self.steps > MOST_STEPS or action not in (0, 1):
            raise ValueError("no such step")
        return None, self.reward, self.steps >= self.fall(action), self.steps >= self.limit, {}

    def fall(self, action: int) -> float:
        return self.falls[self.episode] if self.episode < len(self.falls) else math.inf
