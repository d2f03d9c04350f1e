"""Lesson 06."""

import gymnasium as gym
import numpy as np

from qpole import Recipe
from qpole.experiments.playing import greedy_policy, train_on
from qpole.reference import Brain, Environment, run_episode
from tests.long.claims._sweeps import runs


def failures_after_success(lengths):
    first = next((i for i, steps in enumerate(lengths) if steps >= 195), len(lengths))
    return sum(steps < 195 for steps in lengths[first:])


def claim_gymnasiums_reward_suits_the_table_badly(seeds):
    """It suits our table badly: the agent would keep repeating the action just tried."""
    means = []
    for seed in seeds[:20]:
        env = gym.make("CartPole-v1", max_episode_steps=200)
        env = gym.wrappers.RecordEpisodeStatistics(env, buffer_length=50)
        train_on(env, Brain(Recipe(), 2, np.random.default_rng(seed)), 200, seed)
        means.append(np.mean(env.length_queue))
    ours = np.mean([one[-50:] for one in runs(Recipe(), seeds[:100], 200).lengths])
    return np.mean(
        means
    ) < ours / 2, f"episodes 150 to 199: {np.mean(means):.0f} against {ours:.0f}"


def claim_many_failures_follow_the_first_success(seeds):
    """The first success usually comes long before the tenth in a row, with many failures."""
    counts = np.array([*map(failures_after_success, runs(Recipe(), seeds[:1000]).lengths)])
    share = np.mean(counts >= 10)
    return share > 0.85, f"{share:.0%} of runs have 10 or more; median {np.median(counts):g}"


def claim_failures_without_exploration(seeds):
    """An agent that has just lasted 200 steps can fail: it happens without exploration too."""
    lengths = runs(Recipe(epsilon_start=0), seeds[:300]).lengths
    share = np.mean([failures_after_success(one) > 0 for one in lengths])
    return share > 0.8, f"in {share:.0%} of runs"


def claim_most_films_last_200_steps(seeds):
    """Most agents keep the pole up for all 200 steps of such a film."""
    lasted = []
    for seed in seeds[:24]:
        trainer = Environment(Recipe(), seed)
        trainer.run()
        lasted.append(run_episode(trainer.env, greedy_policy(trainer.agent.brain), 0) == 200)
    return np.mean(lasted) > 0.5, f"{sum(lasted)} of {len(lasted)}"


def claim_the_time_limit_lifts_values_above_one(seeds):
    """Some of our estimates are above 1, because the recipe pays the final +1 and bootstraps."""

    def highest(success_reward, seed):
        recipe = Recipe(max_episodes=200, streak_goal=200, success_reward=success_reward)
        trainer = Environment(recipe, seed)
        trainer.run()
        return trainer.agent.brain.q_table.max()

    paid = np.array([highest(1, seed) for seed in seeds[:10]])
    unpaid = max(highest(0, seed) for seed in seeds[:3])
    measured = f"{np.sum(paid > 1)} of 10 agents; with no +1, at most {unpaid:.3f}"
    return np.sum(paid > 1) >= 5 and unpaid <= 1, measured
