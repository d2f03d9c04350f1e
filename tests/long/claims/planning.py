"""Lesson 11. What it says of exact values is in tests/test_planning.py."""

from functools import cache

import numpy as np

from qpole.experiments.planning import frozen_lake, random_steps
from qpole.reference import action_values, learn_from_steps, update_q_table, value_iteration

COUNTS = (4000, 16_000, 64_000)


def optimal_table(mdp):
    values = value_iteration(mdp, 0.9)
    return np.array([action_values(mdp, state, values, 0.9) for state in range(16)])


@cache
def errors(seeds, eta, decay):
    """The median over 24 seeds of the lesson's error, after each of COUNTS."""
    exact, runs = optimal_table(frozen_lake()), []
    for seed in seeds[:24]:
        steps = random_steps(frozen_lake(), COUNTS[-1], seed)
        tables = [learn_from_steps(steps[:count], (16, 4), 0.9, eta, decay) for count in COUNTS]
        runs.append([np.abs(table - exact).mean() for table in tables])
    return np.median(runs, axis=0).round(4)


def claim_constant_rates_get_stuck(seeds):
    """The error stops falling. A rate of 0.5 remembers fewer targets, and its error is larger."""
    small, large = errors(seeds, 0.1, 0), errors(seeds, 0.5, 0)
    stuck = all(curve[2] > 0.8 * curve[1] for curve in (small, large))
    return stuck and large[2] > 2 * small[2], f"0.1: {small}, 0.5: {large} after {COUNTS} steps"


def claim_a_large_rate_drifts_too_high(seeds):
    """With 0.5 the error even grows, because the maximum of noisy values tends to be too high."""
    lake, found = frozen_lake(), []
    exact, true_values = optimal_table(lake), value_iteration(lake, 0.9)
    for seed in seeds[:24]:
        steps = random_steps(lake, COUNTS[-1], seed)
        early, late = (
            learn_from_steps(some, (16, 4), 0.9, 0.5, 0) for some in (steps[:250], steps)
        )
        no_max = np.zeros((16, 4))
        for state, action, reward, following, ended in steps[-8000:]:
            target = reward + 0.9 * true_values[following] * (not ended)
            no_max[state, action] += 0.5 * (target - no_max[state, action])
        growth = np.abs(late - exact).mean() - np.abs(early - exact).mean()
        found.append([growth, (late - exact).mean(), (no_max - exact).mean()])
    growth, bias, plain_bias = np.mean(found, axis=0)
    measured = f"grows by {growth:.3f}; too high by {bias:.3f}, and {plain_bias:.3f} with exact V"
    return growth > 0.01 and bias > 0.05 and abs(plain_bias) < 0.01, measured


def claim_a_shrinking_rate_keeps_improving(seeds):
    """The shrinking rate averages more and more targets, so it keeps getting closer."""
    curve = errors(seeds, 1, 0.6)
    falls = all(curve[1:] < 0.8 * curve[:-1])
    return falls and curve[2] < errors(seeds, 0.1, 0)[2] / 2, f"{curve} after {COUNTS} steps"


def claim_halving_rates_stop_at_wrong_values(seeds):
    """After a few updates a cell can hardly move. It stays near its first targets."""
    exact, final = optimal_table(frozen_lake()), []
    for seed in seeds[:12]:
        table, rates = np.zeros((16, 4)), np.ones((16, 4))
        for step in random_steps(frozen_lake(), 16_000, seed):
            update_q_table(table, *step, rates[step[:2]], 0.9)
            rates[step[:2]] /= 2
        final.append(np.abs(table - exact).mean())
    return min(final) > errors(seeds, 1, 0.6)[1], f"errors of {min(final):.3f} and more"


def claim_a_constant_rate_follows_a_change(seeds):
    """A constant rate forgets old evidence and follows the change."""
    changed = frozen_lake()
    changed[10] = [[(1.0, 10, 0.0, True)]] * 4  # a new hole
    exact, found = optimal_table(changed), []
    for seed in seeds[:12]:
        steps = random_steps(frozen_lake(), 64_000, seed) + random_steps(changed, 6000, seed)
        tables = [learn_from_steps(steps, (16, 4), 0.9, *rate) for rate in [(0.1, 0), (1, 0.6)]]
        found.append([np.abs(table - exact).mean() for table in tables])
    constant, shrinking = np.median(found, axis=0)
    return constant < shrinking, f"constant {constant:.3f}, shrinking {shrinking:.3f}"
