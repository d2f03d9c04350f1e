"""Lesson 07. Recipes that are compared get separate seeds."""

import math

import numpy as np

from qpole import Recipe
from qpole.experiments.intervals import difference
from qpole.reference import median_interval
from tests.long.claims._sweeps import median_of, passing, runs, speed

DEFAULT = Recipe()
NARROW = Recipe(ranges=((-2.4, 2.4), (-3.0, 3.0), (-0.21, 0.21), (-2.0, 2.0)))


def ours(seeds, count=4000):
    return seeds[:count]


def others(seeds, count=500):
    return seeds[50_000 : 50_000 + count]


def extra_episodes(recipe, seeds, count=500):
    return difference(speed(recipe, others(seeds, count)), speed(DEFAULT, ours(seeds)))


def extra_passes(recipe, seeds, budget, count=500):
    changed = passing(recipe, others(seeds, count), budget)
    return difference(changed, passing(DEFAULT, ours(seeds, count), budget))


def claim_the_spread_of_runs(seeds):
    """The middle 90% stretch from about 90 to 380, and two runs often differ by 60."""
    found = runs(DEFAULT, ours(seeds))
    low, high = np.percentile(found.episodes, [5, 95])
    apart = np.mean(np.abs(np.diff(found.episodes)) >= 60)
    holds = 80 < low < 100 and 345 < high < 415 and apart > 0.4 and found.solved.mean() > 0.99
    return holds, f"{low:g} to {high:g}; {apart:.0%} of pairs; {found.solved.mean():.1%} stop"


def claim_three_in_ten_fail(seeds):
    """About three agents in ten fail the test, and a few fail it badly."""
    rate, badly = passing(DEFAULT, ours(seeds)), runs(DEFAULT, ours(seeds)).greedy_means < 100
    return 66 < rate.estimate < 75 and 0 < badly.mean() < 0.05, f"{rate}; {badly.mean():.1%} badly"


def claim_the_medians_interval_is_95_percent(seeds):
    """It includes the true median at least 95 times in 100."""

    def coverage(n):
        k, _ = median_interval(range(1, n + 1))
        return 1 - 2 * sum(math.comb(n, below) for below in range(k)) / 2**n

    least = min(map(coverage, [*range(8, 601), 1000]))
    return least >= 0.95, f"exactly, for 8 to 600 values and for 1,000: at least {least:.4f}"


def claim_equal_recipes_seldom_differ(seeds):
    """A 95% interval on a difference is wrong up to one time in twenty."""
    rng, episodes = np.random.default_rng(seeds[0]), runs(DEFAULT, ours(seeds)).episodes
    pairs = rng.choice(episodes, (2000, 2, 300))
    wrong = np.mean([not difference(*map(median_of, pair)).includes(0) for pair in pairs])
    return wrong < 0.06, f"{wrong:.1%} of 2,000 resampled pairs exclude 0"


def claim_our_corrections_matter_little(seeds):
    """Many thousands more put the difference at about 7 episodes in 160."""
    extra, median = extra_episodes(Recipe.book(), seeds, 4000), speed(DEFAULT, ours(seeds))
    return 0 < extra.estimate < 15 and 154 < median.estimate < 168, f"{extra} on {median}"


def claim_a_small_eta_is_slower_and_not_worse(seeds):
    """About 100 episodes later; behind at its stop and after 200; caught up after 1,000."""
    small = Recipe(eta=0.2)
    later = extra_episodes(small, seeds)
    stop, early, late = (extra_passes(small, seeds, budget) for budget in (None, 200, 1000))
    holds = 75 < later.estimate < 125 and max(stop.high, early.high) < 0 and late.estimate > -3
    return holds, f"{later} episodes; points at its stop {stop}, 200: {early}, 1,000: {late}"


def claim_demanding_200_steps_changes_little(seeds):
    """Demanding all 200 steps makes no difference that 300 seeds can show."""
    strict = Recipe(success_steps=200)
    later, passes = extra_episodes(strict, seeds, 2000), extra_passes(strict, seeds, 200, 1000)
    return abs(later.estimate) < 14 and abs(passes.estimate) < 8, f"{later}; {passes} points"


def claim_three_changes_double_the_training(seeds):
    """No +1, five bins, and the angle's real range each make training about twice as long."""
    slow = (Recipe(success_reward=0), Recipe(num_bins=(5, 5, 5, 5)), NARROW)
    base = speed(DEFAULT, ours(seeds)).estimate
    ratios = np.array([speed(recipe, others(seeds)).estimate / base for recipe in slow])
    return all((ratios > 1.7) & (ratios < 2.35)), f"times {ratios.round(2)}"


def claim_no_exploration_still_learns(seeds):
    """With no exploration, it still learns, a little more slowly."""
    greedy = Recipe(epsilon_start=0)
    later, solved = extra_episodes(greedy, seeds, 1000), runs(greedy, others(seeds, 1000)).solved
    return (
        later.low > 0 and later.estimate < 55 and solved.mean() > 0.9,
        f"{later}; {solved.mean()}",
    )


def claim_only_the_angle_needs_its_edge(seeds):
    """The angle needs that edge. Taking it from the other three saves over a third."""
    keeps, loses = Recipe(num_bins=(5, 5, 6, 5)), Recipe(num_bins=(6, 6, 5, 6))
    sooner, later = extra_episodes(keeps, seeds), extra_episodes(loses, seeds, 100)
    passes = extra_passes(keeps, seeds, 200)
    holds = sooner.estimate < -160 / 3 and later.low > 100 and -5 < passes.estimate < 18
    return holds, f"{sooner}, and {passes} points after 200; without the angle's alone: {later}"


def claim_mirroring_helps_on_both(seeds):
    """Mirroring helps on both measures. (Lesson 10: it halved the training.)"""
    mirrored = Recipe(mirror=True)
    sooner, passes = extra_episodes(mirrored, seeds), extra_passes(mirrored, seeds, 200)
    return -90 < sooner.estimate < -65 and passes.low > 0, f"{sooner} episodes; {passes} points"


def claim_the_best_of_twenty_looks_better(seeds):
    """The best idea seems to save about 20 episodes: by about 10 to 40."""
    rng, episodes = np.random.default_rng(seeds[0]), runs(DEFAULT, ours(seeds)).episodes
    best = np.median(rng.choice(episodes, (1000, 20, 50)), axis=2).min(axis=1)
    gains = np.median(episodes) - best
    inside = np.mean((gains >= 10) & (gains <= 40))
    return inside > 0.93 and 16 < gains.mean() < 26, f"{gains.mean():.0f}; {inside:.0%} in range"


def claim_the_sliders_can_reach_70(seeds):
    """Can you get the median below 70?"""
    found = speed(Recipe((4, 4, 4, 4), mirror=True, epsilon_start=0.1), others(seeds, 4000))
    return found.high < 70, f"4 bins, mirroring, first epsilon 0.1: {found}"
