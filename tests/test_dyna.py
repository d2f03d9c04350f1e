"""Lesson 13's mazes and warehouse, and its answers against exact values."""

import nbformat
import numpy as np
import pytest

from qpole import CheckFailed, check
from qpole.errors import UserError
from qpole.experiments import mazes
from qpole.experiments.mazes import DETOUR, MAZE, SHORTCUT, episode_lengths, moved, place_of
from qpole.experiments.warehouse import BrokenRule, FloorPlan, Warehouse
from qpole.reference import DynaQ, plan_from_model, value_iteration
from tests.kit import CURRICULUM, EXERCISES, lesson_file, program_with


def model_of(layout):
    model = {}
    for state, place in enumerate(np.ndindex(6, 9)):
        for action in range(4):
            row, column = moved(layout, place, action)
            at_goal = layout[row][column] == "G"
            model[state, action] = (float(at_goal), row * 9 + column, at_goal)
    return model


def best_values(layout):
    model = model_of(layout)
    outcomes = {pair: [(1.0, t, reward, end)] for pair, (reward, t, end) in model.items()}
    return value_iteration([[outcomes[s, a] for a in range(4)] for s in range(54)], 0.95)


@pytest.mark.parametrize(("layout", "steps"), [(MAZE, 14), (DETOUR, 16), (SHORTCUT, 10)])
def test_the_shortest_routes_are_as_the_lesson_says(layout, steps):
    start = best_values(layout).reshape(6, 9)[place_of(layout, "S")]
    assert start == pytest.approx(0.95 ** (steps - 1))


def test_planning_from_a_whole_model_reaches_the_exact_values():
    table = np.zeros((54, 4))
    plan_from_model(table, model_of(MAZE), 20_000, 1, 0.95, np.random.default_rng(0))
    assert table.max(axis=1) == pytest.approx(best_values(MAZE))


def test_the_sum_by_hand_is_the_references():
    table, steps = np.array([[0.0], [0.5], [0.0]]), {0: (0, 1, False), 1: (1, 2, True)}
    for state in (0, 1, 0):
        plan_from_model(table, {(state, 0): steps[state]}, 1, 0.5, 0.8, np.random.default_rng(0))
    assert CURRICULUM.questions["three-replays"].is_right(table[0, 0])


def test_an_agent_that_never_finishes_is_stopped(monkeypatch):
    monkeypatch.setattr(mazes, "LONGEST_RUN", 10)
    with pytest.raises(UserError, match="only 0 of 2 episodes"):
        episode_lengths(DynaQ((54, 4), 0, np.random.default_rng(0)), MAZE, 2)


def test_a_delivery_needs_the_parcel():
    env = Warehouse(0, 100)
    assert FloorPlan(0).layout == ["#...", ".D##", "....", "..P."] and env.reset()[0] == (3, 1, 0)
    steps = [env.step(action)[:3] for action in (3, 3, 2, 1, 1, 2, 3, 0, 3)]
    assert steps[1] == steps[2] == ((1, 1, 0), -1, False)  # at the door, and then against a shelf
    assert steps[5] == ((3, 2, 1), -1, False) and steps[-1] == ((1, 1, 1), 20, True)
    with pytest.raises(BrokenRule, match="reset"):
        env.step(0)


def test_the_last_episode_may_be_finished_and_no_other_played():
    env = Warehouse(0, 10)
    env.reset()
    assert [env.step(0)[3] for _ in range(40)] == [False] * 39 + [True]
    env.reset()
    with pytest.raises(BrokenRule, match="budget"):
        env.step(0)


@pytest.mark.parametrize(("good_runs", "passes"), [((6, 7, 8), True), ((0, 1), False)])
def test_no_single_run_decides_the_couriers_verdict(good_runs, passes):
    sound = program_with(EXERCISES["train_courier"].source)["train_courier"]
    run = -1

    def uneven(env, steps, rng):
        nonlocal run
        run = run + 1 if steps == 4000 else -1
        return sound(env, steps, rng) if run in good_runs else lambda observation: 0

    if passes:
        check("train_courier", uneven)
    else:
        with pytest.raises(CheckFailed, match="100%, 100%, 0%"):
            check("train_courier", uneven)


def test_the_couriers_cell_is_blank():
    cells = {cell.id: cell.source for cell in nbformat.read(lesson_file("13_dyna"), 4).cells}
    assert cells["train_courier"] == "# YOUR CODE HERE\nraise NotImplementedError()"
