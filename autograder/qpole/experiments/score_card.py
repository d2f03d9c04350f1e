"""The capstone's score: how fast a recipe learns, and how well its agents then do."""

from functools import lru_cache

import numpy as np

from qpole.experiments.sweeps import sweep
from qpole.recipe import Recipe
from qpole.reference import median_interval

SEEDS = 600
TEST_STEPS, STEADY = 500, 475
# Each threshold that a recipe meets earns an equal share of the points.
EPISODE_THRESHOLDS = (120, 70, 40, 25, 16)
STEADY_THRESHOLDS = (0.35, 0.55, 0.75, 0.9, 0.97)


@lru_cache(256)
def score_card(recipe: Recipe, first_seed: int) -> tuple[float, str]:
    """The share of the points that `recipe` earns, and the card that shows why."""
    runs = sweep(recipe, range(first_seed, first_seed + SEEDS), evaluate_steps=TEST_STEPS)
    assert runs.greedy_means is not None
    median, (low, high) = np.median(runs.episodes), median_interval(runs.episodes.tolist())
    steady = np.mean(runs.greedy_means >= STEADY)
    margin = 1.96 * np.sqrt(steady * (1 - steady) / SEEDS)

    fast = {f"{limit}": median <= limit for limit in EPISODE_THRESHOLDS}
    firm = {f"{limit:.0%}": steady >= limit for limit in STEADY_THRESHOLDS}
    met = [*fast.values(), *firm.values()]
    card = [
        f"Score card, over {SEEDS} seeds",
        f"  Speed: a median of {median:g} episodes until the stop (95% interval {low} to {high})",
        f"    at most  {_ticks(fast)}",
        f"  Steadiness: {steady:.1%} of agents average {STEADY} or more of {TEST_STEPS} steps",
        f"    at least {_ticks(firm)}",
        f"  {sum(met)} of {len(met)} thresholds met",
    ]
    if any(low <= limit < high for limit in EPISODE_THRESHOLDS) or any(
        abs(steady - limit) < margin for limit in STEADY_THRESHOLDS
    ):
        card.append(
            "  One figure is so near a threshold that other seeds could put it either side."
        )
    return float(np.mean(met)), "\n".join(card)


def _ticks(thresholds: dict[str, np.bool_]) -> str:
    return "".join(
        f"[{'x' if met else ' '}] {name:<6}" for name, met in thresholds.items()
    ).rstrip()
