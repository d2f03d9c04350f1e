"""The capstone's score: how fast a recipe learns, and how well its agents then do."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from qpole.errors import UserError
from qpole.experiments.intervals import Interval, percent_interval
from qpole.experiments.sweeps import sweep
from qpole.recipe import Recipe
from qpole.recipes import BEST
from qpole.reference import median_interval

SEEDS = 600
FEWEST_SEEDS = 8  # `median_interval` needs this many
TEST_STEPS, STEADY = 500, 475
# Each threshold that a recipe meets earns an equal share of the points.
EPISODE_THRESHOLDS = (120, 70, 40, 25, 16)
STEADY_THRESHOLDS = (0.35, 0.55, 0.75, 0.9, 0.97)
_STEADY_PERCENTS = [round(100 * share) for share in STEADY_THRESHOLDS]


def measure(recipe: Recipe, seeds: Iterable[int]) -> tuple[Interval, Interval]:
    """The median number of episodes until the stop, and the percentage of steady agents."""
    runs = sweep(recipe, seeds, evaluate_steps=TEST_STEPS)
    assert runs.greedy_means is not None
    if len(runs.seeds) < FEWEST_SEEDS:
        raise UserError(
            f"A 95% interval for a median needs at least {FEWEST_SEEDS} seeds, and this has "
            f"{len(runs.seeds)}. Try seeds=range(10_000, 10_100)."
        )
    speed = Interval(float(np.median(runs.episodes)), *median_interval(runs.episodes.tolist()))
    return speed, percent_interval(runs.greedy_means >= STEADY)


def endurance(
    limits: Sequence[int], recipe: Recipe = BEST, seeds: Sequence[int] = range(30)
) -> np.ndarray:
    """Mean lengths in greedy tests, by default of the model answer: a row per seed, by limit."""
    return np.array([sweep(recipe, seeds, limit).greedy_means for limit in limits]).T


def score_card(recipe: Recipe, first_seed: int, own_seed: int | None = None) -> tuple[float, str]:
    """The share of the points that `recipe` earns, and the card that shows why.

    `own_seed` is where the seeds of the student's own card begin, if those are other ones.
    """
    own = None if own_seed is None else _measured(recipe, own_seed)
    return card_for(*_measured(recipe, first_seed), own)


@lru_cache(256)
def _measured(recipe: Recipe, first_seed: int) -> tuple[Interval, Interval]:
    return measure(recipe, range(first_seed, first_seed + SEEDS))


def card_for(
    speed: Interval, steady: Interval, own: tuple[Interval, Interval] | None = None
) -> tuple[float, str]:
    """The share of the points for these two measures, and their card.

    A threshold that the student's `own` measures met is kept, unless these clearly miss it.
    """
    episodes, percent = speed.estimate, steady.estimate
    if own:
        episodes = min(episodes, max(own[0].estimate, speed.low))
        percent = max(percent, min(own[1].estimate, steady.high))
    fast = {f"{limit}": episodes <= limit for limit in EPISODE_THRESHOLDS}
    firm = {f"{limit}%": percent >= limit for limit in _STEADY_PERCENTS}
    met = [*fast.values(), *firm.values()]
    card = [
        f"Score card, over {SEEDS} seeds",
        f"  Speed: a median of {speed.estimate:g} episodes until the stop "
        f"(95% interval {speed.low:g} to {speed.high:g})",
        f"    at most  {_ticks(fast)}",
        f"  Steadiness: {steady.estimate:.1f}% of agents average {STEADY} or more of {TEST_STEPS} "
        f"steps ({steady.low:.1f} to {steady.high:.1f})",
        f"    at least {_ticks(firm)}",
        f"  {sum(met)} of {len(met)} thresholds met",
    ]
    near = [f"{limit} episodes" for limit in EPISODE_THRESHOLDS if speed.includes(limit)]
    near += [f"{limit}%" for limit in _STEADY_PERCENTS if steady.includes(limit)]
    outcome = (
        "it counts if this card or your own meets it"
        if own
        else "other seeds could change that result"
    )
    card += [f"  An interval includes {threshold}: {outcome}." for threshold in near]
    return float(np.mean(met)), "\n".join(card)


def _ticks(thresholds: dict[str, bool]) -> str:
    return "".join(
        f"[{'x' if met else ' '}] {name:<6}" for name, met in thresholds.items()
    ).rstrip()
