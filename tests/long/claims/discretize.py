"""Lesson 02."""

import functools
import time
from bisect import bisect_right
from dataclasses import replace

import gymnasium as gym
import numpy as np

from qpole import Recipe, sweep
from qpole.reference import Brain, Environment, bins, digitize, run_episode

RECIPE = Recipe()


@functools.cache
def random_play(seeds):
    """The observations of the lesson's 300 random episodes."""
    env, rng = gym.make("CartPole-v1", max_episode_steps=200), np.random.default_rng(seeds[0])
    seen = []
    for seed in seeds[:300]:
        run_episode(env, lambda o: seen.append(o) or int(rng.integers(2)), seed)
    return seen


def visits(seeds, num):
    brain = Brain(Recipe(num_bins=(num,) * 4), 2, np.random.default_rng(0))
    rows = [brain.digitize_state(observation) for observation in random_play(seeds)]
    return np.sort(np.unique(rows, return_counts=True)[1])[::-1]


def claim_bins_in_use(seeds):
    """The angle uses four bins. Only the angular velocity spreads over all six. The cart's
    position almost never leaves the middle two, and its velocity seldom does."""
    edges = [bins(low, high, 6) for low, high in RECIPE.ranges]
    digits = np.array([digitize(observation, edges) for observation in random_play(seeds)])
    shares = np.array([np.bincount(column, minlength=6) / len(digits) for column in digits.T])
    used, outside = (shares > 0.002).sum(axis=1), 1 - shares[:, 2:4].sum(axis=1)
    holds = used[2] == 4 and used[3] == 6 and outside[0] < 0.005 and outside[1] < 0.1
    return holds, f"bins used {used}; outside the middle two {outside.round(3)}"


def claim_rows_visited(seeds):
    """More than 6,000 observations. Less than a tenth of the rows are visited, and 20 of them
    hold most of the visits."""
    counts = visits(seeds, 6)
    share = counts[:20].sum() / counts.sum()
    holds = counts.sum() > 6000 and len(counts) < 1296 / 10 and share > 0.75
    return holds, f"{counts.sum()} observations, {len(counts)} rows, {share:.0%} in 20"


def claim_a_learner_leaves_most_rows_unused(seeds):
    """An agent that balances for longer reaches more, but still leaves most of the table unused."""
    used = []
    for seed in seeds[:5]:
        trainer = Environment(RECIPE, seed)
        before = trainer.agent.brain.q_table.copy()
        trainer.run()
        used.append(int((trainer.agent.brain.q_table != before).any(axis=1).sum()))
    return np.median(used) > len(visits(seeds, 6)) and max(used) < 1296 / 2, f"rows updated: {used}"


def claim_thirty_bins_are_slow(seeds):
    """With 30 bins most rows have only a few visits. Learning would need far more episodes."""
    typical = np.median(visits(seeds, 30))
    six, thirty = (sweep(Recipe(num_bins=(n,) * 4), seeds[:20]).episodes for n in (6, 30))
    holds = typical <= 3 and np.median(thirty) > 3 * np.median(six)
    return holds, f"{typical:g} visits; {np.median(thirty):g} episodes against {np.median(six):g}"


def claim_bins_belong_to_the_pole(seeds):
    """It is better to give the bins to the pole. Very few bins can work well on CartPole."""
    layouts = [(6, 6, 6, 6), (1, 1, 6, 6), (6, 6, 2, 2), (1, 1, 2, 3)]
    default, pole, cart, few = medians = [
        np.median(sweep(replace(RECIPE, num_bins=n), seeds[:60]).episodes) for n in layouts
    ]
    return pole < min(default, cart) and few < default, str(dict(zip(layouts, map(int, medians))))


def claim_arange_adds_an_edge(seeds):
    """With `np.arange`, rounding adds an extra edge next to `high` for some ranges."""
    rng, extra = np.random.default_rng(seeds[0]), 0
    for high, num in zip(rng.integers(1, 50, 1000) / 10, rng.integers(2, 12, 1000)):
        width = 2 * high / num
        extra += len(np.arange(-high + width, high, width)) == num
    return 0 < extra < 1000, f"{extra} of 1000 ranges"


def claim_numpy_is_slower_on_one_value(seeds):
    """`np.digitize` gives the same answer, but is slower on one value at a time."""
    edges, values = bins(-2, 2, 6), np.random.default_rng(seeds[0]).normal(size=20_000)
    start = time.process_time()
    ours = [bisect_right(edges, value) for value in values]
    middle = time.process_time()
    numpys = [np.digitize(value, edges) for value in values]
    ratio = (time.process_time() - middle) / (middle - start)
    return ours == numpys and ratio > 1, f"{ratio:.1f} times the processor time"
