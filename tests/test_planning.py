"""Lesson 11's answers against exact values, and against Sutton and Barto's figures."""

import numpy as np
import pytest

from qpole import CheckFailed, check
from qpole.checks.judge import judge
from qpole.exercises.planning import HILL
from qpole.experiments import planning
from qpole.experiments.planning import EndlessSweeps, exact_values, frozen_lake, random_steps
from qpole.reference import (
    action_values,
    evaluate_policy,
    policy_iteration,
    slippery_corridor,
    value_iteration,
)
from tests.kit import CURRICULUM, EXERCISES, find_mistake, probe, program_with

AT_RANDOM = np.full((25, 4), 0.25)


def gridworld(size, outcome):
    """A square grid. `outcome(state, next_state)` gives (next_state, reward, terminated)."""

    def moved(state, down, right):
        row, column = np.clip([state // size + down, state % size + right], 0, size - 1)
        return int(row * size + column)

    moves = [(0, -1), (1, 0), (0, 1), (-1, 0)]
    return [[[(1.0, *outcome(s, moved(s, *move)))] for move in moves] for s in range(size**2)]


def test_the_gridworld_of_figures_3_2_and_3_5():
    jumps = {1: (21, 10, False), 3: (13, 5, False)}
    mdp = gridworld(5, lambda s, t: jumps.get(s, (t, -1 if s == t else 0, False)))
    at_random, best = evaluate_policy(mdp, AT_RANDOM, 0.9), value_iteration(mdp, 0.9)
    assert at_random[:5].round(1).tolist() == [3.3, 8.8, 4.4, 5.3, 1.5]
    assert at_random[20:].round(1).tolist() == [-1.9, -1.3, -1.2, -1.4, -2.0]
    assert best[:5].round(1).tolist() == [22.0, 24.4, 22.0, 19.4, 17.5]
    assert best[20:].round(1).tolist() == [14.4, 16.0, 14.4, 13.0, 11.7]


def test_the_gridworld_of_figure_4_1():
    ends = (0, 15)
    mdp = gridworld(4, lambda s, t: (s, 0, True) if s in ends else (t, -1, t in ends))
    half = [0, -14, -20, -22, -14, -18, -20, -20]
    assert evaluate_policy(mdp, AT_RANDOM[:16], 1) == pytest.approx(half + half[::-1], abs=1e-5)
    assert len(policy_iteration(mdp, AT_RANDOM[:16], 1)) == 2  # the first improvement is optimal


def test_what_the_lesson_says_of_the_corridor():
    right = np.array([[0, 1]] * 6)
    values = [evaluate_policy(slippery_corridor(5, slip), right, 0.9)[:5] for slip in (0, 0.2, 0.5)]
    assert values[0] == pytest.approx(0.9 ** np.arange(4, -1, -1))
    assert (np.diff(values, axis=0) < 0).all()


def test_what_the_lesson_says_of_the_lake():
    lake, ice = frozen_lake(), [0, 1, 2, 3, 4, 6, 8, 9, 10, 13, 14]
    policies, best = policy_iteration(lake, AT_RANDOM[:16], 0.99), value_iteration(lake, 0.99)
    assert len(policies) == 3
    assert best == pytest.approx(exact_values(lake, policies[-1], 0.99), abs=1e-6)
    assert policies[-1].argmax(axis=1)[[4, 14]].tolist() == [0, 1]  # left, and down
    assert min(ice, key=best.__getitem__) == 6
    risks = {s: [sum(p for p, _, _, end in one if end) for one in lake[s]] for s in (4, 6)}
    assert risks[4] == pytest.approx([0, 1 / 3, 1 / 3, 1 / 3]) and min(risks[6]) > 0.33
    assert exact_values(lake, AT_RANDOM[:16], 1)[0] < 0.02


def test_the_sum_by_hand_is_the_references():
    climbing = CURRICULUM.questions["gamble-value"].right
    assert action_values(HILL, 0, [4, 10], 0.9) == pytest.approx([4.6, climbing])


def test_random_steps_follow_the_model():
    arrivals = [t for s, a, _, t, _ in random_steps(frozen_lake(), 64_000, 0) if (s, a) == (14, 1)]
    assert np.bincount(arrivals)[13:] == pytest.approx([333] * 3, abs=70)


def test_sweeps_that_never_settle_are_stopped(monkeypatch):
    # The reference's results are worked out first, since it needs more reads than this limit.
    check("value_iteration", program_with(EXERCISES["value_iteration"].source)["value_iteration"])
    monkeypatch.setattr(planning, "READS_PER_STATE", 500)
    source = EXERCISES["value_iteration"].source.replace("< 1e-8", "< 0")
    endless = program_with(source)["value_iteration"]
    with pytest.raises(EndlessSweeps):
        endless(frozen_lake(), 0.9)
    with pytest.raises(CheckFailed) as caught:
        check("value_iteration", endless)
    assert caught.value.mistake == "endless"


@pytest.mark.parametrize("seed", [26677506241790219, 42232211059633939])
def test_a_search_from_zero_fails_even_if_no_random_case_shows_it(seed):
    exercise, mistake = find_mistake("improve_policy.best-starts-at-zero")
    piece = program_with(exercise.example_source(mistake.examples[0]))[exercise.id]
    assert not judge(exercise, probe(exercise, piece, seed), seed).passed


@pytest.mark.parametrize("name", ["evaluate_policy", "value_iteration"])
def test_the_size_of_the_largest_change_is_not_the_largest_size_of_a_change(name):
    source = EXERCISES[name].source
    swapped = source.replace("np.abs(values - before).max()", "abs((values - before).max())")
    assert swapped != source
    with pytest.raises(CheckFailed):
        check(name, program_with(swapped)[name])
