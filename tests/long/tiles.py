"""Measure lesson 14's CartPole agent against its goal, on seeds that it was not tuned on.

python -m tests.long.tiles [--first-seed N] [--seeds 200] [--tests 10] [--compared 3]

The goal: it holds 10,000 steps in at least 95% of tests, after a median of at most 100 episodes.
The settings were tuned on seeds below 3,000. A compiled copy does the measuring, and the first
few seeds are also trained by the lesson's own code in Gymnasium, which must give the same episodes.
"""

import argparse
import sys

import numpy as np

from qpole.experiments.tile_sweeps import TEST_STEPS, tile_sweep
from qpole.reference import Environment, median_interval
from tests.lesson_code import defined_in

LESSON = defined_in("14_tiles", "Balancer", "pole", "task")


def own_lengths(seed):
    environment = Environment(LESSON.task, seed)
    environment.agent = LESSON.Balancer(LESSON.pole, 2)
    return environment.run().lengths


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--first-seed", type=int, default=1_000_000)
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--tests", type=int, default=10)
    parser.add_argument("--compared", type=int, default=3)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)

    runs = tile_sweep(LESSON.pole, LESSON.task, seeds, tests=options.tests)
    held, median = runs.held.mean(), np.median(runs.episodes)
    margin = 1.96 * runs.held.std(ddof=1) / np.sqrt(len(seeds))  # an agent's tests are alike
    low, high = median_interval(runs.episodes.tolist())
    same = [own_lengths(s) == ours for s, ours in zip(seeds[: options.compared], runs.lengths)]
    print(f"{len(seeds)} seeds from {seeds.start}, {options.tests} tests each")
    print(f"Held {TEST_STEPS:,} steps: {held:.1%} of tests (95% interval +/- {margin:.1%})")
    print(f"Agents that held in every test: {np.sum(runs.held == 1)}")
    print(f"Episodes: median {median:g} (95% interval {low} to {high}), most {runs.episodes.max()}")
    print(f"Training steps: median {np.median([sum(one) for one in runs.lengths]):,.0f}")
    print(f"The lesson's own agent gave the same episodes on {sum(same)} of {len(same)} seeds")
    sys.exit(not (held >= 0.95 and median <= 100 and all(same)))
