import _thread
import itertools
import os
import subprocess
import sys
import threading
from dataclasses import replace

import gymnasium as gym
import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qpole import CheckFailed, Recipe, score, sweep
from qpole import reference as ref
from qpole.experiments import compiled, lanes, sweeps
from qpole.experiments.score_card import score_card
from qpole.experiments.streams import stream_of
from qpole.recipe import SCHEDULES
from qpole.recipes import BEST

spans = st.tuples(st.floats(-3, -0.01), st.floats(0.01, 3))


@st.composite
def recipes(draw):
    steps = draw(st.integers(5, 60))
    return Recipe(
        num_bins=draw(st.tuples(*[st.integers(1, 8)] * 2, st.integers(1, 70), st.integers(1, 300))),
        ranges=draw(st.tuples(*[spans] * 4)),
        eta=draw(st.floats(0.01, 1)),
        gamma=draw(st.floats(0, 1)),
        epsilon_start=draw(st.floats(0, 1)),
        max_steps=steps,
        max_episodes=draw(st.integers(10, 50)),
        success_steps=draw(st.integers(steps // 2, steps)),
        streak_goal=draw(st.integers(2, 12)),
        initial_values=draw(st.sampled_from([(0, 1), (0, 0), (-2, 5)])),
        epsilon_schedule=draw(st.sampled_from(SCHEDULES)),
        epsilon_halflife=draw(st.floats(0.5, 30)),
        success_reward=draw(st.floats(-2, 2)),
        failure_reward=draw(st.floats(-2, 2)),
        mirror=draw(st.booleans()),
        value_after_fall=draw(st.booleans()),
    )


@given(recipes(), st.integers(0, 2**70))
def test_a_sweep_gives_the_episodes_of_real_gymnasium(recipe, seed):
    environment = ref.Environment(recipe, seed)
    result, swept = environment.run(), sweep(recipe, [1, seed], evaluate_steps=12)
    assert (swept.lengths[1], swept.solved[1]) == (result.lengths, result.solved)
    exam = gym.wrappers.TimeLimit(environment.env.unwrapped, 12)
    assert swept.greedy_means[1] == ref.evaluate(environment.agent.brain, exam, [None] * 100)


@pytest.mark.parametrize("recipe", [Recipe(), Recipe.book(), BEST])
def test_so_does_a_whole_run(recipe):
    assert sweep(recipe, [4]).lengths == [ref.Environment(recipe, 4).run().lengths]


states = st.tuples(st.floats(-2.5, 2.5), st.floats(-3, 3), st.floats(-0.22, 0.22), st.floats(-3, 3))


@given(states, st.integers(0, 1))
def test_the_restated_physics_is_gymnasiums(state, action):
    env = gym.make("CartPole-v1").unwrapped
    env.reset(seed=0)
    env.state = np.array(state)
    terminated = env.step(action)[2]
    after, fallen = compiled.advance(state, action)
    assert (after, fallen) == (pytest.approx(tuple(env.state), rel=1e-14, abs=1e-15), terminated)


@numba.njit
def rows_of(motions, sign, settings, edges):
    lanes.find_rows(motions[0], motions[0].row, sign, settings[0], edges)


extreme_spans = st.sampled_from([(0, 5e-324), (1, 1 + 1e-15), (-8e307, 8e307), (-1, 1), (0, 0.3)])


@given(recipes(), st.tuples(*[spans | extreme_spans] * 4), states, st.data())
def test_the_restated_index_is_the_brains_even_on_an_edge(recipe, ranges, state, data):
    recipe = replace(recipe, ranges=ranges)
    brain, edges = ref.Brain(recipe, 2, np.random.default_rng(0)), sweeps._edges(recipe)
    on_edges = [data.draw(st.sampled_from([x, *row[abs(row) < 9]])) for x, row in zip(state, edges)]
    motions = np.zeros(1, lanes.MOTION)
    for values, sign in itertools.product((state, on_edges), (1.0, -1.0)):
        motions["state"] = np.reshape(values, (4, 1))
        rows_of(motions, sign, sweeps._settings(recipe, 0), edges)
        assert set(motions["row"][0]) == {brain.digitize_state(np.float32(values) * sign)}


def test_an_agent_does_not_depend_on_those_beside_it():
    recipe = Recipe(max_episodes=40, mirror=True, epsilon_schedule="constant")
    together = sweep(recipe, range(100), evaluate_steps=30)
    alone = [sweep(recipe, [seed], evaluate_steps=30) for seed in range(100)]
    assert together.lengths == [one.lengths[0] for one in alone]
    assert together.greedy_means.tolist() == [one.greedy_means[0] for one in alone]
    assert sweep(recipe, []).lengths == []


@numba.njit
def draws(rng, high):
    return [(rng.random(), rng.integers(0, high), rng.uniform(-2.0, 0.5)) for _ in range(50)]


@given(st.integers(0, 2**70), st.sampled_from([2, 3, 7, 3 * 2**29]))
def test_a_stream_draws_what_numpy_draws(seed, high):
    generator = np.random.PCG64(seed)
    assert draws(stream_of(generator), high) == draws.py_func(np.random.default_rng(seed), high)


def test_the_book_recipe_reproduces_its_known_figures():
    runs = sweep(Recipe.book(), range(1000), evaluate_steps=500)
    assert np.percentile(runs.episodes, [5, 50, 95]) == pytest.approx([98, 170, 397], rel=0.08)
    assert np.mean(runs.greedy_means >= 475) == pytest.approx(0.20, abs=0.04)


def test_the_model_answer_on_seeds_that_it_was_not_tuned_on():
    runs = sweep(BEST, range(7_000_000, 7_001_000), evaluate_steps=500)
    assert np.median(runs.episodes) <= 15 and np.mean(runs.greedy_means >= 475) >= 0.99
    assert max(lengths[0] for lengths in runs.lengths) < 50  # it starts out knowing nothing


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((Recipe(), 100), "range"),
        ((Recipe(), [-1]), "seeds"),
        ((Recipe(), [0.5]), "seeds"),
        ((Recipe(), range(10**12)), "limit"),
        ((Recipe(), [0], 0), "evaluate_steps"),
        ((Recipe(num_bins=(2,), ranges=((0, 1),)), [0]), "4 variables"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        sweep(*arguments)


@pytest.mark.parametrize("terminal", [True, False])
def test_a_long_sweep_shows_progress_and_can_be_interrupted(terminal, capsys, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: terminal)
    sweep(Recipe(), [0])
    monkeypatch.setattr(sweeps, "QUIET_SECONDS", 0.05)
    threading.Timer(1, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        sweep(Recipe(max_episodes=10**6, streak_goal=10**6), range(10_000))
    shown = capsys.readouterr()
    assert ("of 10000" in shown.out if terminal else not shown.out) and not shown.err


def test_scores_are_partial_and_the_same_on_other_seeds(capsys):
    middling = Recipe(mirror=True)
    assert [score(recipe) for recipe in (Recipe(), middling, BEST)] == [0, 2, 10]
    assert "2 of 10 thresholds" in capsys.readouterr().out
    assert {score_card(middling, seed)[0] for seed in (10**6, 10**9, 10**12)} == {0.2}


@pytest.mark.parametrize("recipe", [Recipe(streak_goal=1), Recipe(success_steps=9), "best", None])
def test_a_recipe_outside_the_rules_gets_no_score(recipe):
    with pytest.raises(CheckFailed):
        score(recipe)


def test_a_first_sweep_has_nothing_left_to_compile_after_the_warm_up(tmp_path):
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-m", "qpole.student.warm_up"], env=env, check=True)
    compiled_first = sorted(tmp_path.rglob("*.nbc"))
    first_sweep = "import qpole; qpole.sweep(qpole.Recipe(mirror=True), range(3), 10)"
    subprocess.run([sys.executable, "-c", first_sweep], env=env, check=True)
    assert compiled_first and sorted(tmp_path.rglob("*.nbc")) == compiled_first
