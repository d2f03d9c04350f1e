"""Lesson 08's loop and its two other tasks."""

from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest

from qpole import CheckFailed, Recipe, check
from qpole.errors import UserError
from qpole.experiments import cliff
from qpole.experiments.mountain_car import sweep_mountain_car
from qpole.experiments.playing import train_on
from qpole.reference import Brain, decide_action, sarsa_episode, sarsa_target
from tests.answers import RIGHT, WRONG
from tests.answers.sarsa import SLIPS
from tests.kit import program_with

CAR = Recipe(num_bins=(12, 9), ranges=((-1.2, 0.6), (-0.07, 0.07)), eta=0.2)


@pytest.mark.parametrize("slip", [name for name, (*_, mistake) in SLIPS.items() if mistake])
def test_a_slip_in_another_shape_of_loop_is_named(slip):
    with pytest.raises(CheckFailed) as caught:
        check("sarsa_episode", program_with(WRONG["sarsa_episode"][slip])["sarsa_episode"])
    assert caught.value.mistake.partition(".")[2] == SLIPS[slip][2]


def train(episode, count):
    env, table, rng = cliff.make_cliff(count), np.zeros((48, 4)), np.random.default_rng(3)

    def policy(state):
        return decide_action(table[state], 0.1, rng)

    return table, [episode(env, table, policy, 0.5, 1.0) for _ in range(count)]


def test_the_lessons_hidden_loop_is_sarsas_with_another_target():
    table, totals = train(sarsa_episode, 40)
    hidden = cliff.walk_the_cliff(lambda r, row, a, end: sarsa_target(r, row, a, 1, end), 3, 40)
    assert np.array_equal(table, hidden[0]) and totals == hidden[1]


@pytest.mark.parametrize("source", RIGHT["sarsa_episode"])
def test_right_loops_learn_the_cliff(source):
    _, totals = train(program_with(source)["sarsa_episode"], 150)
    assert np.median(totals[-30:]) > -30


def test_routes_are_counted_by_length():
    table = np.zeros((48, 4))
    table[24:35, 1] = table[35, 2] = 1  # right along the edge, then down
    routes = [cliff.greedy_route(one) for one in (table, table, np.zeros((48, 4)))]
    assert cliff.route_counts(routes) == "2 with 13 steps, 1 with no way to the goal"


def test_the_compiled_car_trains_exactly_as_the_brain_does():
    recipe = replace(CAR, initial_values=(-1, 2), gamma=0.98, epsilon_start=0.9)
    brain = Brain(recipe, 3, np.random.default_rng(4))
    reached = train_on(gym.make("MountainCar-v0"), brain, 300, seed=4)
    assert sum(reached) > 5 and sweep_mountain_car(recipe, 300, [4]).tolist() == [reached]
    with pytest.raises(UserError, match="epsilon_schedule"):
        sweep_mountain_car(replace(CAR, epsilon_schedule="constant"), 1, [0])
