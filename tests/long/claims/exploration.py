"""Lesson 04."""

import numpy as np

from qpole import Recipe, sweep
from qpole.reference import Environment, decide_action, run_episode
from tests.rehearsal import defined_by

LESSON = "04_exploration"


def played(choose, seeds, **options):
    """Each agent's share of the best arm in its last 50 pulls, its pulls, and its table."""
    arms, tables = zip(*(defined_by(LESSON).play_bandit(choose, s, **options) for s in seeds))
    return (np.array(arms)[:, -50:] == 2).mean(axis=1), np.array(arms), np.array(tables)


def claim_greedy_is_stuck(seeds):
    """Not once in 300 pulls."""
    _, arms, _ = played(defined_by(LESSON).greedy, seeds[:200])
    stuck = np.mean(~(arms == 2).any(axis=1))
    return stuck >= 0.99, f"{stuck:.1%} stuck"


def claim_optimism_works_here(seeds):
    """Even a greedy agent tries every arm. That works very well here."""
    shares, arms, _ = played(defined_by(LESSON).greedy, seeds[:200], first_guess=10.0)
    holds = all(len(set(own)) == 3 for own in arms) and shares.mean() > 0.97
    return holds, f"best arm in {shares.mean():.1%} of the last pulls"


def claim_the_schedules(seeds):
    """The slower schedule pulls the best arm about 98% of the time, constant 0.5 about 67% though
    it soon knows the best arm, and ours about 60%, because many agents stay with a poor arm."""
    lesson = defined_by(LESSON)
    constant, ours, slower = (
        played(lesson.following(lesson.schedules[name]), seeds[:600])
        for name in ("constant 0.5", "ours", "ours, 20× slower")
    )
    shares = np.array([one[0].mean() for one in (constant, ours, slower)])
    knowing = np.array([np.mean(one[2].argmax(axis=1) == 2) for one in (constant, ours)])
    holds = all(abs(shares - [0.67, 0.6, 0.98]) < [0.015, 0.08, 0.015])
    holds = holds and knowing[0] > 0.98 and knowing[1] < 0.7
    return holds, f"shares {shares.round(3)}; prefer the best arm {knowing.round(2)}"


def claim_exploring_drops_the_pole(seeds):
    """Random pushes can drop a pole that the agent knew how to hold."""
    means = []
    for seed in seeds[:4]:
        trainer = Environment(Recipe(), seed)
        trainer.run()
        means.append([mean_length(trainer, epsilon, seeds[:30]) for epsilon in (0, 0.5)])
    greedy, exploring = np.mean(means, axis=0)
    return exploring < 0.7 * greedy, f"{greedy:.0f} steps greedy, {exploring:.0f} with ε = 0.5"


def mean_length(trainer, epsilon, seeds):
    brain = trainer.agent.brain

    def policy(observation):
        return decide_action(brain.q_table[brain.digitize_state(observation)], epsilon, brain.rng)

    return np.mean([run_episode(trainer.env, policy, seed) for seed in seeds])


def claim_cartpole_needs_little_exploring(seeds):
    """Our schedule is enough on CartPole. The recipe does learn with ε = 0, a little slower."""
    ours, none = (sweep(Recipe(epsilon_start=start), seeds[:600]) for start in (0.5, 0))
    ratio = np.median(none.episodes) / np.median(ours.episodes)
    holds = min(ours.solved.mean(), none.solved.mean()) > 0.95 and 1 < ratio < 1.5
    return holds, f"{ours.solved.mean():.1%} and {none.solved.mean():.1%}; {ratio:.2f}× as long"
