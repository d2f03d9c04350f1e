"""Lesson 10."""

from dataclasses import replace

import gymnasium as gym
import numpy as np

from qpole import Recipe
from qpole.experiments.playing import greedy_policy
from qpole.experiments.score_card import endurance, measure, score_card
from qpole.recipes import BEST
from qpole.reference import Environment, evaluate
from tests.long.claims._sweeps import runs


def trained(recipe, seed):
    trainer = Environment(recipe, seed)
    trainer.run()
    return trainer


def long_episode(trainer, seed):
    """The observations of one greedy episode, with a limit of 5,000 steps."""
    env, policy = trainer.env.unwrapped, greedy_policy(trainer.agent.brain)
    seen, fallen = [env.reset(seed=seed)[0]], False
    while not fallen and len(seen) <= 5000:
        observation, _, fallen, _, _ = env.step(policy(seen[-1]))
        seen.append(observation)
    return seen


def claim_the_book_and_the_model_answer(seeds):
    """About 170 episodes, and one in five steady. The same rule can learn ten times as fast."""
    (slow, shaky), (fast, steady) = measure(Recipe.book(), seeds[:2000]), measure(BEST, seeds[:600])
    holds = 160 < slow.estimate < 178 and 17 < shaky.estimate < 24
    holds &= fast.estimate == 13 and steady.estimate > 99
    return holds, f"{slow} episodes and {shaky}%, against {fast} and {steady}%"


def claim_the_thresholds_met(seeds):
    """None for the default, two for mirroring, and all ten for the model answer."""
    met = [round(10 * score_card(r, seeds[0])[0]) for r in (Recipe(), Recipe(mirror=True), BEST)]
    return met == [0, 2, 10], str(met)


def claim_undoing_each_choice(seeds):
    """Exploring: about 70 episodes. Cart bins: about 25, about 7% steady. No mirror: about 60%."""
    changes = ({"epsilon_start": 0.5}, {"num_bins": (6, 6, 2, 3)}, {"mirror": False})
    found = [measure(replace(BEST, **change), seeds[:600]) for change in changes]
    (exploring, _), (cart, cart_steady), (_, unmirrored) = found
    holds = 63 < exploring.estimate < 78 and 22 < cart.estimate < 28
    holds &= 3 < cart_steady.estimate < 12 and 54 < unmirrored.estimate < 69
    return holds, "; ".join(f"{speed} and {steady}%" for speed, steady in found)


def claim_it_learns_one_rule_from_three_falls(seeds):
    """It falls about three times, and learns: push the way of the swing, or else of the lean."""
    falls = np.median([sum(n < 195 for n in one) for one in runs(BEST, seeds[:300]).lengths])
    rules = [trained(BEST, s).agent.brain.q_table.argmax(axis=1).tolist() for s in seeds[:30]]
    same = rules.count([0, 0, 0, 1, 1, 1])
    return falls == 3 and same >= 28, f"a median of {falls:g} falls; {same} of 30 have that rule"


def claim_cart_bins_fail_in_untrained_rows(seeds):
    """A longer episode drifts into rows that training hardly visited."""
    untrained = []
    for seed in seeds[:20]:
        trainer = trained(replace(BEST, num_bins=(6, 6, 2, 3)), seed)
        brain, ending = trainer.agent.brain, long_episode(trainer, seed)[-30:-1]
        untrained.append(any(0 in brain.q_table[brain.digitize_state(one)] for one in ending))
    return sum(untrained) >= 15, f"{sum(untrained)} of 20 end among rows with an untried action"


def claim_unmirrored_sides_get_different_rules(seeds):
    """Without mirroring, the two sides are learned separately and can get different rules."""
    env, unsteady = gym.make("CartPole-v1", max_episode_steps=500), []
    for seed in seeds[:30]:
        trainer = trained(replace(BEST, mirror=False), seed)
        if evaluate(trainer.agent.brain, env, range(10)) < 475:
            rule = trainer.agent.brain.q_table.argmax(axis=1)
            unsteady.append(any(rule == rule[::-1]))
    return np.mean(unsteady) > 0.8, f"{sum(unsteady)} of {len(unsteady)} unsteady rules are uneven"


def claim_the_model_answer_runs_off_the_track(seeds):
    """It lasts about 1,500 steps on average, and ends with the cart at the end of the track."""
    mean = np.median(endurance([5000], BEST, seeds[:30]))
    ends = [long_episode(trained(BEST, seed), seed)[-1] for seed in seeds[:20]]
    off = sum(abs(end[0]) > 2.4 for end in ends)
    return 1350 < mean < 1700 and off >= 18, f"{mean:.0f} steps; {off} of 20 leave the track"
