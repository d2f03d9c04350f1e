"""Lesson 15's claims."""

from dataclasses import replace
from functools import cache

import numpy as np

from qpole import Recipe, sweep
from qpole.experiments.intervals import Interval
from qpole.reference import DQNAgent, Environment
from tests.lesson_code import defined_in

LESSON = defined_in("15_dqn", "settings", "recipe", "variants", "learning_curve")


def claim_most_runs_stop_within_100_episodes(seeds):
    """Most runs reach ten successes in a row within 100 episodes, where the table needed about 160.
    A few have not reached it after 200."""
    runs = []
    for seed in seeds[:60]:
        environment = Environment(LESSON.recipe, seed)
        environment.agent = DQNAgent(LESSON.settings, 2, np.random.default_rng(seed))
        runs.append(environment.run())
    episodes, failed = np.array([len(r.lengths) for r in runs]), sum(not r.solved for r in runs)
    table = np.median(sweep(Recipe(), seeds[:1000]).episodes)
    return (
        np.mean(episodes <= 100) > 0.5 and failed < 15 and 145 < table < 175,
        f"{np.sum(episodes <= 100)} of 60 within 100, median {np.median(episodes):g}, "
        f"{failed} not after 200; the table's median is {table:g}",
    )


@cache
def scores(settings, seeds):
    """The mean length of each seed's 40 episodes."""
    return np.array([np.mean(LESSON.learning_curve(settings, seed)) for seed in seeds])


def gain_of(settings, seeds):
    """The change from the whole DQN's mean length, on the same seeds, with its 95% interval."""
    gains = scores(settings, seeds) - scores(LESSON.settings, seeds)
    margin = 1.96 * gains.std(ddof=1) / np.sqrt(len(gains))
    return Interval(gains.mean(), gains.mean() - margin, gains.mean() + margin)


def claim_replay_and_scaling_matter(seeds):
    """No replay and no scaling clearly harm learning, about equally. One run of each could show
    other orders."""
    some, changes = seeds[:60], {n: LESSON.variants[n] for n in ("no replay", "no scaling")}
    gains = {name: gain_of(settings, some) for name, settings in changes.items()}
    whole = scores(LESSON.settings, some)
    overlap = all(scores(settings, some).max() > whole.min() for settings in changes.values())
    said = ", ".join(f"{name} {gain}" for name, gain in gains.items())
    alike = np.ptp([gain.estimate for gain in gains.values()]) < 20
    holds = overlap and alike and all(gain.high < 0 for gain in gains.values())
    return holds, f"from a mean of {whole.mean():.0f}: {said}"


def claim_the_target_network_does_not_help(seeds):
    """Without a target network, the agent does no worse. Over hundreds, about 25 steps ahead."""
    gain = gain_of(LESSON.variants["no target network"], seeds[:200])
    return 12 < gain.estimate < 38, f"{gain} steps over 200 seeds"


def claim_recent_steps_are_not_enough(seeds):
    """A network that learns only from the latest steps loses what it knew about the rest."""
    gain = gain_of(replace(LESSON.settings, capacity=32), seeds[:60])
    return gain.high < 0, f"with a memory of 32 transitions, {gain}"
