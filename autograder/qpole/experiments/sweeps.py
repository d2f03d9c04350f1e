"""Train one agent per seed, on all cores."""

import math
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import asdict, dataclass
from itertools import islice
from numbers import Integral

import numpy as np

from qpole.display import with_progress
from qpole.machine import usable_cores
from qpole.recipe import MAX_COUNT, SCHEDULES, Recipe
from qpole.reference import bins

QUIET_SECONDS = 2.0
MAX_ROWS_AT_ONCE = 1_000_000  # on one core; larger tables take fewer lanes


@dataclass(frozen=True, repr=False)
class Sweep:
    """How each seed's training went, in the order of `seeds`."""

    seeds: list[int]
    lengths: list[list[int]]  # the steps in each episode
    solved: np.ndarray  # whether the streak reached its goal
    greedy_means: np.ndarray | None  # the mean length of the test episodes, if asked for

    @property
    def episodes(self) -> np.ndarray:
        """The number of episodes that each seed trained for."""
        return np.array([len(lengths) for lengths in self.lengths])

    def __repr__(self) -> str:
        return f"<Sweep of {len(self.seeds)} seeds, {self.solved.sum()} solved>"


def sweep(recipe: Recipe, seeds: Iterable[int], evaluate_steps: int | None = None) -> Sweep:
    """Train an agent for each seed, exactly as `Environment(recipe, seed).run()` would.

    With `evaluate_steps`, each agent then plays 100 greedy episodes of at most that many steps,
    from the starts that its environment would have drawn next.
    """
    if not isinstance(recipe, Recipe):
        raise TypeError(f"sweep needs a Recipe, not {type(recipe).__name__}")
    recipe.require_variables(4)
    seeds = _checked_seeds(seeds)
    if evaluate_steps is not None and not _whole(evaluate_steps, 1, MAX_COUNT):
        raise ValueError(f"evaluate_steps must be from 1 to {MAX_COUNT:,}, not {evaluate_steps!r}")

    from qpole.experiments import lanes  # Numba is slow to import

    stop, cores = np.zeros(1, dtype=bool), usable_cores()
    shared = (_settings(recipe, evaluate_steps or 0), _edges(recipe), stop)
    lengths: list[list[int]] = [[] for _ in seeds]
    solved, means = np.zeros(len(seeds), dtype=bool), np.zeros(len(seeds))
    waiting = iter(list(enumerate(seeds)))
    width = min(
        lanes.LANES, math.ceil(len(seeds) / cores), MAX_ROWS_AT_ONCE // math.prod(recipe.num_bins)
    )

    def work() -> None:
        for place, outcome in lanes.trained(waiting, shared, max(width, 1)):
            lengths[place], solved[place], means[place] = outcome

    with ThreadPoolExecutor(cores) as pool:
        try:
            workers = [pool.submit(work) for _ in range(cores)]
            if wait(workers, QUIET_SECONDS).not_done:
                _show_progress(workers, lengths)
            for worker in workers:
                worker.result()
        finally:
            stop[0] = True
    return Sweep(seeds, lengths, solved, means if evaluate_steps else None)


def _show_progress(workers: list[Future[None]], lengths: list[list[int]]) -> None:
    with with_progress(None, "Seeds", len(lengths)) as bar:
        while wait(workers, 0.25).not_done:
            bar.update(sum(map(bool, lengths)) - bar.n)


def _whole(value: object, low: int, high: float) -> bool:
    return isinstance(value, Integral) and low <= int(value) <= high


def _checked_seeds(seeds: Iterable[int]) -> list[int]:
    if not isinstance(seeds, Iterable):
        raise TypeError(f"seeds must be a collection, such as range(100), not {seeds!r}")
    listed = list(islice(seeds, MAX_COUNT + 1))
    if len(listed) > MAX_COUNT:
        raise ValueError(f"seeds: the limit is {MAX_COUNT:,} in one sweep")
    for seed in listed:
        if not _whole(seed, 0, np.inf):
            raise ValueError(f"seeds must be whole numbers, 0 or more, not {seed!r}")
    return [int(seed) for seed in listed]


def _settings(recipe: Recipe, evaluate_steps: int) -> np.ndarray:
    """The recipe as a NumPy record, which compiled code reads by the same field names."""
    scale = [num / (high - low) for num, (low, high) in zip(recipe.num_bins, recipe.ranges)]
    sizes = [max(-low, high) for low, high in recipe.ranges]
    fields = asdict(recipe) | {
        "epsilon_schedule": SCHEDULES.index(recipe.epsilon_schedule),
        "evaluate_steps": evaluate_steps,
        "bins_per_unit": scale,
        # In bins: far more than rounding can move a value, or an edge.
        "rounding_margin": [1e-12 * (size * per_unit + 1) for size, per_unit in zip(sizes, scale)],
    }
    arrays = {name: np.asarray(value) for name, value in fields.items()}
    layout = np.dtype([(name, a.dtype, a.shape) for name, a in arrays.items()], align=True)
    return np.array([tuple(arrays.values())], dtype=layout)


def _edges(recipe: Recipe) -> np.ndarray:
    edges = np.full((4, max(recipe.num_bins)), np.inf)
    for row, (low, high), num in zip(edges, recipe.ranges, recipe.num_bins):
        row[: num - 1] = bins(low, high, num)
    return edges
