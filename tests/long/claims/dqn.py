"""Lesson 15's claims."""

import numpy as np

from qpole import Recipe, sweep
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


def claim_replay_and_scaling_matter_and_the_target_network_does_not(seeds):
    """No replay and no scaling clearly harm learning. Without a target network, the agent does
    as well, and on average better. One run of each could show other orders."""
    scores = {
        name: np.array([np.mean(LESSON.learning_curve(one, seed)) for seed in seeds[:60]])
        for name, one in LESSON.variants.items()
    }
    whole = scores.pop("the whole DQN")
    gains = {name: score - whole for name, score in scores.items()}
    margins = {name: 1.96 * gain.std(ddof=1) / np.sqrt(60) for name, gain in gains.items()}
    harmful = [name for name in gains if gains[name].mean() + margins[name] < 0]
    overlap = all(score.max() > whole.min() for score in scores.values())
    said = ", ".join(f"{name} {gains[name].mean():+.0f} +/- {margins[name]:.0f}" for name in gains)
    holds = harmful == ["no replay", "no scaling"] and gains["no target network"].mean() > 0
    return holds and overlap, f"whole {whole.mean():.0f}; {said}"
