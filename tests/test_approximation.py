"""Lessons 14 and 15 against exact values, and the compiled agent against the lesson's own."""

from dataclasses import replace

import numpy as np
import pytest

from qpole import Recipe, reference
from qpole.experiments import tile_sweeps
from qpole.experiments.tile_sweeps import tile_sweep
from qpole.reference import Environment, run_episode
from tests.lesson_code import defined_in

TILES = defined_in("14_tiles", "Balancer", "pole", "task")
DQN = defined_in("15_dqn", "tiny", "loss")


@pytest.mark.parametrize("seed", range(3))
def test_the_compiled_agent_equals_the_lessons_episode_for_episode(seed, monkeypatch):
    task = replace(TILES.task, max_steps=300, success_steps=300, streak_goal=2)
    environment = Environment(task, seed)
    agent = environment.agent = TILES.Balancer(TILES.pole, 2)
    lengths = environment.run().lengths
    # With no seed, the tests carry on from the starts that training drew.
    tests = [run_episode(environment.env, lambda o: agent.get_action(o, 0), None) for _ in range(8)]

    monkeypatch.setattr(tile_sweeps, "TEST_STEPS", 299)
    swept = tile_sweep(TILES.pole, task, [seed], tests=8)
    assert swept.lengths == [lengths]
    assert swept.held[0] == np.mean(np.array(tests) > 299)


@pytest.mark.parametrize(
    "change",
    [
        {"num_bins": (2, 2)},
        {"num_bins": (1, 0, 3, 3)},
        {"num_tilings": 0},
        {"ranges": [(1, 1)] * 4},
    ],
)
def test_a_sweep_refuses_tiles_that_cannot_be_laid(change):
    with pytest.raises(ValueError, match="num_bins|ranges"):
        tile_sweep(replace(TILES.pole, **change), TILES.task, [0])


def test_one_tiling_learns_exactly_as_a_table_does():
    rng = np.random.default_rng(0)
    recipe = Recipe(num_bins=(3, 4), ranges=((-1, 1), (0, 2)), eta=0.3, initial_values=(0, 0))
    brain = reference.Brain(recipe, 3, rng)
    settings = reference.TileSettings(recipe.ranges, recipe.num_bins, 1, recipe.eta, recipe.gamma)
    agent = reference.TileAgent(settings, 3)
    places = rng.uniform([-1, 0], [1, 2], (300, 2))
    for here, there in zip(places, places[1:]):
        step = here, rng.integers(3), rng.normal(), there, rng.random() < 0.2
        brain.update_q_table(*step)
        agent.update_q_function(*step)
    for place in places:
        values = reference.tile_values(agent.weights, agent.tiles_of(place))
        assert values == pytest.approx(brain.q_table[brain.digitize_state(place)])


def test_the_examples_in_the_lessons_text():
    ranges, offsets = ((0, 4), (-1, 1)), np.array([[0, 0], [0.5, 0.5]])
    for observation, rows in (([1.5, 0.1], [6, 22]), ([3.2, -0.6], [1, 20])):
        assert reference.active_tiles(observation, ranges, (2, 4), offsets).tolist() == rows
    assert reference.tile_offsets(8, 3)[3, 2] == 0.875

    inputs = np.array([[1.0, 2.0], [-2.0, 2.0]])
    assert reference.forward_pass(DQN.tiny, inputs)[1].tolist() == [[1, -1], [4, 7]]
    gradients = reference.loss_gradients(DQN.tiny, inputs[:1], np.array([0]), np.array([0.5]))
    expected = [[[0.25, 0], [0.5, 0]], [0.25, 0], [[1, 0], [0, 0]], [0.5, 0]]
    assert [gradient.tolist() for gradient in gradients] == expected
    assert reference.loss_gradients(DQN.tiny, inputs[:1], np.array([1]), 2.0)[0][1, 0] == 6


@pytest.mark.parametrize("seed", range(5))
def test_the_gradient_agrees_with_finite_differences(seed):
    rng, h = np.random.default_rng(seed), 1e-6
    network = [rng.normal(size=shape) for shape in ((3, 5), 5, (5, 4), 4)]
    batch = rng.normal(size=(7, 3)), rng.integers(4, size=7), rng.normal(size=7)
    for part, gradient in zip(network, reference.loss_gradients(network, *batch), strict=True):
        for index in np.ndindex(part.shape):
            part[index] += h
            above = DQN.loss(network, *batch)
            part[index] -= 2 * h
            slope = (above - DQN.loss(network, *batch)) / (2 * h)
            part[index] += h
            assert gradient[index] == pytest.approx(slope, abs=1e-6)


@pytest.mark.parametrize("kind", ["tiles", "network"])
def test_both_agents_reach_a_corridors_exact_values(kind):
    """Lesson 03's corridor, in which going right from state s is worth 0.9 ** (4 - s)."""
    rng, states = np.random.default_rng(0), np.eye(6)
    if kind == "tiles":
        states = np.arange(6.0).reshape(6, 1)
        agent = reference.TileAgent(reference.TileSettings(((0, 5),), (4,), 4, 0.5, 0.9), 2)
    else:
        settings = reference.DQNSettings(scale=(1,) * 6, eta=0.2, gamma=0.9, copy_every=20)
        agent = reference.DQNAgent(settings, 2, rng)
    for state, action in rng.integers([5, 2], size=(3000, 2)):
        following = max(state + 2 * action - 1, 0)
        ended = following == 5
        agent.update_q_function(states[state], action, float(ended), states[following], ended)

    if kind == "tiles":
        values = [reference.tile_values(agent.weights, agent.tiles_of(s)) for s in states[:5]]
    else:
        values = reference.forward_pass(agent.network, states[:5])[1]
    exact = [[0.9 ** (5 - max(s - 1, 0)), 0.9 ** (4 - s)] for s in range(5)]
    assert np.array(values) == pytest.approx(np.array(exact), abs=0.005)
