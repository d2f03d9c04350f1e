"""Measurements that the claims of several lessons share."""

from dataclasses import replace
from functools import cache

import numpy as np

from qpole import sweep
from qpole.experiments import sweeps
from qpole.experiments.intervals import Interval, percent_interval
from qpole.reference import median_interval

sweeps.QUIET_SECONDS = 3600  # progress bars would break up the report


@cache
def runs(recipe, seeds, budget=None):
    """A sweep with lesson 07's test: until each agent's own stop, or for `budget` episodes."""
    if budget:
        recipe = replace(recipe, max_episodes=budget, streak_goal=budget + 1)
    return sweep(recipe, seeds, evaluate_steps=200)


def median_of(episodes):
    return Interval(np.median(episodes), *median_interval(episodes.tolist()))


def speed(recipe, seeds):
    return median_of(runs(recipe, seeds).episodes)


def passing(recipe, seeds, budget=None):
    return percent_interval(runs(recipe, seeds, budget).greedy_means >= 195)
