"""Lesson 12's answers against exact values, and against the identities that link them."""

import numpy as np
import pytest

from qpole.experiments.planning import exact_values
from qpole.experiments.prediction import RandomWalk
from qpole.reference import (
    all_returns,
    n_step_return,
    td_error,
    td_lambda_update,
    td_zero_update,
)
from tests.kit import CURRICULUM

VALUES = np.array([4.0, -2.0, 6.0])
EPISODE = [2, 0, 2, 1, 0], [0.5, 3.0, 0.0, -1.0, 2.0]


@pytest.mark.parametrize(("size", "left"), [(5, 0), (19, -1)])
def test_the_walks_exact_values_solve_its_model_and_are_its_mean_returns(size, left):
    walk, ends = RandomWalk(size, left), {-1: (0, left, True), size: (0, 1, True)}
    mdp = [[[(0.5, *ends.get(t, (t, 0, False))) for t in (s - 1, s + 1)]] for s in range(size)]
    assert walk.exact == pytest.approx(exact_values(mdp, np.ones((size, 1)), 1))
    returns = [sum(rewards) for _, rewards in walk.episodes(2000, 0, start=3)]
    assert np.mean(returns) == pytest.approx(walk.exact[3], abs=0.05)


def test_n_step_returns_run_from_td_to_monte_carlo():
    for t, state in enumerate(EPISODE[0]):
        one_step = VALUES[state] + td_error(VALUES, *EPISODE, t, 0.9)
        assert n_step_return(VALUES, *EPISODE, t, 1, 0.9) == pytest.approx(one_step)
        whole = all_returns(EPISODE[1], 0.9)[t]
        assert n_step_return(VALUES, *EPISODE, t, 5, 0.9) == pytest.approx(whole)


@pytest.mark.parametrize("lam", [0, 0.6, 1])
def test_with_a_tiny_rate_traces_move_towards_the_lambda_return(lam):
    weights = [(1 - lam) * lam ** (n - 1) for n in range(1, 5)] + [lam**4]
    errors, values = np.zeros(3), VALUES.copy()
    for t, state in enumerate(EPISODE[0]):
        returns = [n_step_return(VALUES, *EPISODE, t, n, 0.9) for n in range(1, 6)]
        errors[state] += np.dot(weights, returns) - VALUES[state]
    td_lambda_update(values, *EPISODE, 1e-7, 0.9, lam)
    assert (values - VALUES) / 1e-7 == pytest.approx(errors, abs=1e-4)


def test_the_sums_by_hand_are_the_references():
    first_walk, questions = ([2, 3, 4], [0, 0, 1]), CURRICULUM.questions
    plain, traced = np.full(5, 0.5), np.full(5, 0.5)
    td_zero_update(plain, *first_walk, 0.1, 1)
    td_lambda_update(traced, *first_walk, 0.1, 1, 0.5)
    assert questions["first-walk"].is_right(plain[2:])
    assert traced[2:] - 0.5 == pytest.approx([0.0125, 0.025, 0.05])
    table = [4, 2, 6], [0, 1, 2], [1, 2, 4]
    assert [n_step_return(*table, 0, n, 0.5) for n in (1, 2)] == [2, 3.5]
    assert questions["two-step-return"].is_right(n_step_return(*table, 1, 2, 0.5))
