import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qpole import Recipe
from qpole import reference as ref
from qpole.reference.options import scheduled_epsilon
from tests.plain_port import book_lengths


def test_the_book_recipe_trains_as_an_independent_port_does():
    assert ref.Environment(Recipe.book(), 7).run().lengths == book_lengths(7)


def test_a_run_says_whether_it_was_solved():
    assert ref.Environment(Recipe(), 7).run().solved
    cut_short = ref.Environment(Recipe(max_episodes=5), 7).run()
    assert (len(cut_short.lengths), cut_short.solved) == (5, False)


@given(st.lists(st.integers(1, 4), min_size=1, max_size=4))
def test_every_state_gets_a_row_of_its_own(sizes):
    rows = [ref.state_index(digits[::-1], sizes) for digits in np.ndindex(*sizes[::-1])]
    assert rows == list(range(np.prod(sizes)))


@given(st.floats(-9, 9), st.floats(0.1, 9), st.integers(1, 20), st.floats(-30, 30))
def test_a_value_lies_between_the_edges_of_its_bin(low, width, num, value):
    edges = ref.bins(low, low + width, num)
    [digit] = ref.digitize(np.array([value]), [edges])
    fence = [-np.inf, *edges, np.inf]
    assert len(edges) == num - 1 and fence[digit] <= value < fence[digit + 1]


def test_the_interval_catches_the_true_median_95_times_in_100():
    samples = np.random.default_rng(0).exponential(size=(2000, 40))
    caught = [low <= np.log(2) <= high for low, high in map(ref.median_interval, samples)]
    assert np.mean(caught) >= 0.95


@pytest.mark.parametrize(("schedule", "at_30"), [(0, 0.8 / 31), (1, 0.8), (2, 0.1), (3, 0.0)])
def test_schedules(schedule, at_30):
    assert scheduled_epsilon(schedule, 0, 0.8, 10) == 0.8
    assert scheduled_epsilon(schedule, 30, 0.8, 10) == pytest.approx(at_30)


def test_options_alter_the_table_the_reward_and_the_mirrored_cell():
    recipe = Recipe(initial_values=(2, 2), failure_reward=-6, mirror=True)
    agent, seen = ref.Environment(recipe, 0).agent, np.array([0.1, 0.1, 0.1, 0.1])
    agent.update_q_function(seen, 1, -1.0, seen, True)
    table, row = agent.brain.q_table, agent.brain.digitize_state
    assert table[row(seen), 1] == table[row(-seen), 0] == -2
    assert np.sum(table != 2) == 2


def test_a_student_does_not_load_what_only_others_need():
    code = "import sys; from qpole import check, pictures, sweep; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numba", "nbgrader", "matplotlib", "qpole.classroom"}.intersection(loaded)


@pytest.mark.parametrize(
    "option",
    [
        {"initial_values": (2, 3)},
        {"epsilon_schedule": "constant"},
        {"epsilon_schedule": "linear", "epsilon_halflife": 1},
        {"success_reward": 5},
        {"failure_reward": -5},
        {"mirror": True},
        {"value_after_fall": True},
    ],
    ids=str,
)
def test_every_option_takes_effect_on_a_brain_by_itself(option):
    def life_of(recipe):
        brain = ref.Brain(recipe, 2, np.random.default_rng(0))
        seen = np.array([0.1, 0.1, 0.1, 0.1])
        for action, reward in enumerate((1.0, -1.0)):
            brain.update_q_table(seen, action, reward, seen, True)
        return brain.q_table.tolist(), [brain.decide_action(seen, 3) for _ in range(99)]

    assert life_of(Recipe(**option)) != life_of(Recipe())


def test_options_are_applied_once_and_what_cannot_apply_is_refused():
    recipe = Recipe(initial_values=(2, 4), mirror=True)
    agent = ref.Agent(recipe, 2, np.random.default_rng(0))
    table = agent.brain.q_table.copy()
    assert np.array_equal(ref.apply_options(agent, recipe).brain.q_table, table)
    with pytest.raises(ValueError, match="mirror swaps two actions"):
        ref.Brain(recipe, 3, np.random.default_rng(0))
    with pytest.raises(ValueError, match="4 variables"):
        ref.Environment(Recipe(num_bins=[2], ranges=[(0, 1)]), 0)
