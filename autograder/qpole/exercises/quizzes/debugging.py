"""Lesson 09: quiz questions. Each asks what a healthy agent would show."""

from typing import Any

import numpy as np

from qpole.checks.cases import Call
from qpole.checks.quiz import Problem, quiz_on
from qpole.exercises.debugging import CHANGED_ROWS
from qpole.exercises.discretize import STATE_INDEX
from qpole.exercises.exploration import DECIDE_ACTION, EPSILON_AT
from qpole.exercises.q_update import TD_TARGET, UPDATE_Q_TABLE
from qpole.exercises.quizzes._numbers import Rng, different, floats, listed, pick, rows_of, whole
from qpole.exercises.quizzes._scripts import expected_value
from qpole.exercises.quizzes.discretize import WRONG_WEIGHTS
from qpole.exercises.quizzes.exploration import WRONG_ODDS, schedule
from qpole.exercises.quizzes.q_update import updated


@quiz_on(CHANGED_ROWS)
def rows_changed(rng: Rng) -> Problem:
    before = rng.integers(2, 9, (5, 3))
    kinds = [[0, 0, 0], [0, 0, 0], [0, 0, 0], [1, 0, 0], [1, -1, 0], [1, -1, 0], [1, 1, -1]]
    after = before + np.array([rng.permutation(pick(rng, *kinds)) for _ in before])
    return Problem(
        "Here are the five rows of a table, before and after training. One sign of health is the "
        "number of rows that training changed. What is it here?",
        Call(before=floats(before), after=floats(after)),
        [["Before", "After"], *zip(before.tolist(), after.tolist())],
        ["counts-cells", "counts-columns", "needs-every-cell", "changes-cancel"],
    )


@quiz_on(EPSILON_AT, DECIDE_ACTION)
def share_not_greedy(rng: Rng) -> Problem:
    start, episode = pick(rng, 0.2, 0.4, 0.6, 0.8), pick(rng, 4, 9, 19, 49, 99)
    row = floats([1] + [0] * pick(rng, 1, 3, 4))

    def per_thousand(epsilon_at: Any, decide: Any) -> float:
        return 1000 * expected_value(lambda rng: decide(row, epsilon_at(episode, start), rng) != 0)

    return Problem(
        f"A healthy ε-greedy agent has {len(row)} actions, whose values never tie. Its "
        f"{schedule(start)}. In episode {episode}, how many of 1,000 actions do you expect not to "
        f"be the best one?",
        per_thousand,
        mistakes=[*WRONG_ODDS, "never-decays", "never-explores", "start-ignored"],
    )


@quiz_on(TD_TARGET)
def value_in_the_end(rng: Rng) -> Problem:
    rewards, gamma = different(rng, 2, -9, 6), pick(rng, 0.5, 0.6, 0.75, 0.8)

    def settled(target: Any) -> float | None:
        row = [0.0, 0.0]
        for _ in range(120):
            before, row = row, [target(reward, floats(row), gamma, False) for reward in rewards]
            if abs(max(row) - max(before)) < 1e-9:
                return max(row)
        return None

    return Problem(
        "You test Q-learning on a task with one state and no end. Its two actions pay "
        f"{listed(rewards)}, and both lead back to that state. With γ = {gamma}, where should the "
        "table's highest value settle?",
        settled,
        mistakes=[
            "reward-discounted",
            "reward-missing",
            "flag-reversed",
            "not-the-best",
            "argmax-for-max",
        ],
    )


@quiz_on(UPDATE_Q_TABLE)
def gap_after_a_step(rng: Rng) -> Problem:
    [same], [row] = different(rng, 1, -6, 6, 2), rows_of(rng, 1, 2, 12, 2)
    eta, [reward] = pick(rng, 0.1, 0.2, 0.25), different(rng, 1, -5, 5)

    def gap(update: Any) -> float:
        first, second = updated(update, [[same, same], row], [(0, 0, reward, 1, False)], eta, 0.5)[
            0
        ]
        return first - second

    return Problem(
        f"A tiny input for the update: the row of state s is {[same, same]}. Action 0 earns "
        f"{reward} and leads to a state whose row is {row}. The episode goes on, η = {eta} and γ = "
        "0.5. After a healthy update, what is Q(s, 0) − Q(s, 1)?",
        gap,
        mistakes=[
            "whole-row-written",
            "future-from-current-state",
            "plus-for-times",
            "no-learning-rate",
            "moves-away",
        ],
    )


@quiz_on(STATE_INDEX)
def tiny_index(rng: Rng) -> Problem:
    sizes, digits = different(rng, 4, 2, 7), [whole(rng, 0, 1), whole(rng, 0, 1), 1, 1]
    return Problem(
        f"Equal sizes can hide a fault in the state index, so you test it with the sizes {sizes} "
        f"and the digits {digits}. The first digit has weight 1. What should a healthy index "
        "return?",
        Call(digits=digits, sizes=sizes),
        mistakes=[*WRONG_WEIGHTS, "weight-not-accumulated"],
    )
