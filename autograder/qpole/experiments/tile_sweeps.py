"""Train one tile-coded CartPole agent per seed, and test how long each one balances."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from qpole.recipe import Recipe
from qpole.reference import TileAgent, TileSettings, update_streak

TEST_STEPS = 10_000


@dataclass(frozen=True, repr=False)
class TileSweep:
    """How each seed's training and tests went, in the order of the seeds."""

    lengths: list[list[int]]  # the steps in each training episode
    held: np.ndarray  # the share of the agent's tests that lasted TEST_STEPS

    @property
    def episodes(self) -> np.ndarray:
        """The number of episodes that each seed trained for."""
        return np.array([len(lengths) for lengths in self.lengths])


def tile_sweep(
    settings: TileSettings, task: Recipe, seeds: Iterable[int], tests: int = 1
) -> TileSweep:
    """Train lesson 14's `Balancer` for each seed, exactly as `Environment(task, seed)` would.

    Each agent then plays `tests` episodes of up to 10,000 steps, and learns nothing from them.
    """
    if len(settings.ranges) != 4 or len(settings.num_bins) != 4:
        raise ValueError("CartPole has 4 variables, so ranges and num_bins need 4 entries each.")
    # The compiled code does not check its indices.
    spans = np.diff(settings.ranges)
    if not np.all((spans > 0) & np.isfinite(spans)):
        raise ValueError(f"ranges must be (low, high) pairs with low < high: {settings.ranges}")
    if min(*settings.num_bins, settings.num_tilings) < 1:
        raise ValueError("num_tilings and every entry of num_bins must be at least 1.")

    from qpole.experiments.compiled import reset  # Numba is slow to import
    from qpole.experiments.compiled_tiles import holds, train_episode

    rates = (float(settings.eta), float(settings.gamma))
    curves, held = [], []
    for seed in seeds:
        agent, rng = TileAgent(settings, 2), np.random.default_rng(seed)
        tiling = (np.array(settings.ranges, float), np.array(settings.num_bins), agent.offsets)
        lengths: list[int] = []
        streak = 0
        while len(lengths) < task.max_episodes and streak < task.streak_goal:
            steps = train_episode(agent.weights, reset(rng), task.max_steps, tiling, rates)
            lengths.append(steps)
            streak = update_streak(streak, steps, task.success_steps)
        curves.append(lengths)
        passed = [holds(agent.weights, reset(rng), TEST_STEPS, tiling) for _ in range(tests)]
        held.append(np.mean(passed))
    return TileSweep(curves, np.array(held))
