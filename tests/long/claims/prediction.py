"""Lesson 12."""

from functools import cache

import numpy as np

from qpole.experiments.prediction import RandomWalk
from qpole.reference import (
    monte_carlo_update,
    n_step_return,
    td_error,
    td_lambda_update,
    td_zero_update,
)

SHORT, LONG = RandomWalk(5, 0), RandomWalk(19, -1)
ETAS = [0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1.0]


def mean_curve(update, walk, seeds, episodes, start, *settings):
    curves = np.zeros((len(seeds), episodes))
    for curve, seed in zip(curves, seeds):
        values = np.full(walk.size, start)
        for number, episode in enumerate(walk.episodes(episodes, seed)):
            with np.errstate(all="ignore"):
                update(values, *episode, *settings)
                curve[number] = np.fmin(walk.error(values), 1)
    return curves.mean(axis=0)


def n_steps(values, states, rewards, eta, gamma, n):
    for t, state in enumerate(states):
        values[state] += eta * (n_step_return(values, states, rewards, t, n, gamma) - values[state])


def replacing_traces(values, states, rewards, eta, gamma, lam):
    traces = np.zeros(len(values))
    for t, state in enumerate(states):
        traces *= gamma * lam
        traces[state] = 1
        values += eta * td_error(values, states, rewards, t, gamma) * traces


@cache
def by_rate(update, setting, seeds):
    curves = [mean_curve(update, LONG, seeds[:60], 10, 0.0, eta, 1, setting) for eta in ETAS]
    return np.mean(curves, axis=1).round(3)


def claim_td_is_ahead_as_in_example_6_2(seeds):
    """TD(0) is ahead with both of its rates. Its larger rate is faster first, and ends higher."""
    slow, fast = (
        mean_curve(td_zero_update, SHORT, seeds[:300], 100, 0.5, e, 1) for e in (0.05, 0.15)
    )
    rates = (0.01, 0.02, 0.03, 0.04)
    carlo = [mean_curve(monte_carlo_update, SHORT, seeds[:300], 100, 0.5, e, 1)[-1] for e in rates]
    holds = slow[-1] < fast[-1] < min(carlo) and fast[10] < slow[10]
    return holds, f"TD ends at {slow[-1]:.3f} and {fast[-1]:.3f}, Monte Carlo {np.round(carlo, 3)}"


def claim_bias_falls_and_variance_rises(seeds):
    """A larger n removes bias, and adds variance. With the exact values, the bias would be 0."""
    walks, ns = LONG.episodes(4000, seeds[0], start=14), [4, 8, 16, 32, 512]
    blank, exact = (
        np.array([[n_step_return(values, *walk, 0, n, 1) for n in ns] for walk in walks])
        for values in (np.zeros(19), LONG.exact)
    )
    bias, spread = 0.5 - blank.mean(axis=0), blank.std(axis=0)
    holds = bias[0] == 0.5 and all(np.diff(bias) < 0) and all(np.diff(spread) > 0)
    unbiased = np.abs([bias[-1], *exact.mean(axis=0) - 0.5]).max() < 0.05
    return holds and unbiased, f"bias {bias.round(2)}, standard deviation {spread.round(2)}"


def claim_four_steps_are_best_as_in_figure_7_2(seeds):
    """n = 4 is best. Each curve is a valley, and the larger n is, the smaller its best rate."""
    curves = [by_rate(n_steps, n, seeds) for n in (1, 4, 16, 64)]
    lowest, rates = np.min(curves, axis=1), np.take(ETAS, np.argmin(curves, axis=1))
    valleys = all(curve.min() < min(curve[0], curve[-1]) for curve in curves)
    holds = lowest.argmin() == 1 and valleys and all(np.diff(rates) < 0)
    return holds, f"lowest errors {lowest}, at rates {rates}"


def claim_one_rate_for_all_misleads(seeds):
    """With a rate of 0.8, looking further ahead only does harm. Near 0.4, n = 4 beats n = 1."""
    curves = np.array([by_rate(n_steps, n, seeds) for n in (1, 4, 16, 64)])
    large, middling = curves[:, ETAS.index(0.8)], curves[1, ETAS.index(0.4)]
    return all(np.diff(large) > 0) and middling < curves[0].min(), f"{large}, and {middling}"


def claim_traces_match_the_best_n_as_in_figure_12_6(seeds):
    """A lambda between the extremes learns about as fast as the best n."""
    lowest = np.array([by_rate(td_lambda_update, lam, seeds).min() for lam in (0, 0.4, 0.8, 0.95)])
    best_n = by_rate(n_steps, 4, seeds).min()
    holds = max(lowest[1:3]) < min(lowest[[0, 3]]) and abs(lowest.min() - best_n) < 0.02
    return holds, f"lowest errors {lowest}, against {best_n} for n = 4"


def claim_replacing_traces_help(seeds):
    """With lambda = 0.95 and a large rate the error leaves the figure. Replacing reduces this."""
    at = ETAS.index(0.6)
    adding, replacing = (by_rate(u, 0.95, seeds)[at] for u in (td_lambda_update, replacing_traces))
    return replacing < 0.6 < adding, f"adding {adding}, replacing {replacing}"
