"""Lesson 05: quiz questions."""

from typing import Any

import numpy as np

from qpole.checks.quiz import Problem, quiz_on
from qpole.exercises.agent import BRAIN
from qpole.exercises.quizzes._brains import brain_with, one_variable
from qpole.exercises.quizzes._numbers import Rng, different, floats, headed, pick, rows_of, whole
from qpole.exercises.quizzes._scripts import expected_value
from qpole.exercises.quizzes.exploration import schedule, start_and_episode


@quiz_on(BRAIN)
def table_shape(rng: Rng) -> Problem:
    sizes, actions = tuple(different(rng, 3, 2, 8)), whole(rng, 2, 4)
    return Problem(
        f"A brain has `num_bins={sizes}` and {actions} actions. How many cells does its Q table "
        "have?",
        lambda piece: brain_with(piece, [1] * 3, sizes, actions=actions).q_table.size,
        mistakes=["rows-miscounted", "one-row-off"] + ["two-actions"] * (actions > 2),
    )


@quiz_on(BRAIN)
def row_of_observation(rng: Rng) -> Problem:
    sizes, widths = tuple(different(rng, 2, 3, 6)), different(rng, 2, 2, 6, 2)
    ends = [size * width // 2 for size, width in zip(sizes, widths)]
    values = [whole(rng, -end, end - 1) + 0.5 for end in ends]
    return Problem(
        f"A brain has `num_bins={sizes}`. Its first variable ranges from {-ends[0]} to {ends[0]}, "
        f"and its second from {-ends[1]} to {ends[1]}. Bins are numbered from 0, and the first "
        f"variable has weight 1. Which row does it use for the observation {values}?",
        lambda piece: brain_with(piece, ends, sizes).digitize_state(floats(values)),
        mistakes=[
            "digits-summed",
            "order-reversed",
            "own-size-as-weight",
            "counts-from-top",
            "plus-one",
        ],
    )


@quiz_on(BRAIN)
def learning_from_observations(rng: Rng) -> Problem:
    rows, eta = rows_of(rng, 3, 2, 12, 2), pick(rng, 0.1, 0.2, 0.25)
    action, [reward] = whole(rng, 0, 1), different(rng, 1, -5, 5)
    state, later = rng.permutation(3)[:2].tolist()
    here, there = (4 * row - 6 + whole(rng, 1, 3) for row in (state, later))

    def new_value(piece: Any) -> float:
        brain = one_variable(piece, rows, 6, eta=eta, gamma=0.5)
        brain.update_q_table(floats([here]), action, reward, floats([there]), False)
        return brain.q_table[state, action]

    return Problem(
        "A brain with this table cuts its one variable, from -6 to 6, into three bins. It observes "
        f"{here}, takes action {action}, earns {reward}, and then observes {there}. The episode "
        f"goes on. With η = {eta} and γ = 0.5, what is the new value of the cell that it updates?",
        new_value,
        headed(rows, "Row"),
        [
            "next-state-is-state",
            "same-action-next",
            "no-discount",
            "no-learning-rate",
            "blend-reversed",
        ],
    )


@quiz_on(BRAIN)
def value_after_a_fall(rng: Rng) -> Problem:
    rows, eta = rows_of(rng, 2, 2, 10, 2), pick(rng, 0.2, 0.25, 0.75)
    action, reward = rows[0].index(max(rows[0])), whole(rng, -9, -1)

    def state_value(piece: Any) -> float:
        brain = one_variable(piece, rows, 2, eta=eta, gamma=0.5)
        brain.update_q_table(floats([-1]), action, reward, floats([1]), True)
        return brain.q_table[0].max()

    return Problem(
        f"The row of state s is {rows[0]}. There the agent takes its greedy action, earns "
        f"{reward}, and the pole falls. The row that it reaches is {rows[1]}. It learns with η = "
        f"{eta} and γ = 0.5. What is its estimate V(s) of the state's value afterwards?",
        state_value,
        mistakes=[
            "flag-lost",
            "last-reward-lost",
            "blend-reversed",
            "table-unchanged",
            "old-value-not-subtracted",
        ],
    )


@quiz_on(BRAIN)
def chance_of_an_action(rng: Rng) -> Problem:
    rows, (start, episode) = rows_of(rng, 2, 2, 9), start_and_episode(rng)
    [value], action = different(rng, 1, -3, 3), whole(rng, 0, 1)

    def chance(piece: Any) -> float:
        brain = one_variable(piece, rows, 4, epsilon_start=start)

        def takes_it(draws: np.random.Generator) -> bool:
            brain.rng = draws
            return brain.decide_action(floats([value]), episode) == action

        return expected_value(takes_it)

    return Problem(
        "A brain with this table cuts its one variable, from -4 to 4, into two bins. Its "
        f"{schedule(start)}. In episode {episode} it observes {value}. What is the chance that it "
        f"takes action {action}?",
        chance,
        headed(rows, "Row"),
        [
            "epsilon-never-decays",
            "episode-off-by-one",
            "comparison-reversed",
            "best-left-out",
            "never-explores",
            "picks-worst",
        ],
    )
