"""Lesson 03: quiz questions."""

from typing import Any

import numpy as np

from qpole.checks.cases import Call
from qpole.checks.quiz import Problem, quiz_on
from qpole.exercises.q_update import DISCOUNTED_RETURN, TD_TARGET, UPDATE_Q_TABLE
from qpole.exercises.quizzes._numbers import (
    Rng,
    different,
    floats,
    headed,
    listed,
    pick,
    rows_of,
    whole,
)

WRONG_STEPS = ["no-learning-rate", "blend-reversed", "old-value-not-subtracted", "moves-away"]


def updated(update: Any, rows: list, steps: list[tuple], eta: float, gamma: float) -> np.ndarray:
    """The table after `steps`, each of them (state, action, reward, next_state, terminated)."""
    table = floats(rows)
    for step in steps:
        update(table, *step, eta, gamma)
    return table


@quiz_on(DISCOUNTED_RETURN)
def discounted_sum(rng: Rng) -> Problem:
    gamma, step = pick(rng, (0.5, 4), (0.5, 4), (0.1, 10))
    rewards = [whole(rng, 1, 9), *different(rng, 2, -4 * step, 6 * step, step)]
    return Problem(
        f"An episode pays the rewards {listed(rewards)}, in that order. With γ = {gamma}, what is "
        "the return from its start?",
        Call(rewards=rewards, gamma=gamma),
        mistakes=["first-discounted", "undiscounted", "discounted-once", "backwards"],
    )


@quiz_on(TD_TARGET)
def target_at_the_limit(rng: Rng) -> Problem:
    gamma, step = pick(rng, (0.5, 2), (0.9, 10), (0.8, 5))
    [reward], row = different(rng, 1, -6, 6), different(rng, 3, -6 * step, 4 * step, step)
    return Problem(
        f"A step earns {reward} and reaches the time limit, so it is truncated and not terminated. "
        f"The next state's row is {row}, and γ = {gamma}. What is Q-learning's target?",
        Call(reward=reward, next_values=floats(row), gamma=gamma, terminated=False),
        mistakes=[
            *("flag-reversed", "argmax-for-max", "no-discount"),
            *("reward-discounted", "reward-missing", "not-the-best"),
        ],
    )


@quiz_on(UPDATE_Q_TABLE)
def one_update(rng: Rng) -> Problem:
    rows, eta = rows_of(rng, 2, 2, 12, 2), pick(rng, 0.1, 0.2, 0.25)
    state, action, [reward] = whole(rng, 0, 1), whole(rng, 0, 1), different(rng, 1, -5, 5)
    step = (state, action, reward, 1 - state, False)
    return Problem(
        f"In state {state}, an agent with this table takes action {action}, earns {reward} and "
        f"arrives in state {1 - state}. The episode goes on. With η = {eta} and γ = 0.5, what is "
        f"Q({state}, {action}) after Q-learning's update?",
        lambda update: updated(update, rows, [step], eta, 0.5)[state, action],
        headed(rows),
        [*WRONG_STEPS, "future-from-current-state", "same-action-next", "no-discount"],
    )


@quiz_on(UPDATE_Q_TABLE)
def update_after_a_fall(rng: Rng) -> Problem:
    rows, eta = rows_of(rng, 2, 2, 10, 2), pick(rng, 0.1, 0.2, 0.25)
    action, reward = whole(rng, 0, 1), whole(rng, -8, -1)
    return Problem(
        f"An agent takes an action whose estimate is {rows[0][action]}. It earns {reward}, and the "
        "pole falls, so the episode terminates. The row of the state that it reaches is "
        f"{rows[1]}. With η = {eta} and γ = 0.5, what is that action's new estimate?",
        lambda update: updated(update, rows, [(0, action, reward, 1, True)], eta, 0.5)[0, action],
        mistakes=[*WRONG_STEPS, "future-after-fall", "last-reward-lost", "old-value-dropped"],
    )


@quiz_on(UPDATE_Q_TABLE)
def reward_spreads_back(rng: Rng) -> Problem:
    eta, gamma = pick(rng, (0.5, 0.8), (0.5, 0.9), (0.5, 0.6), (0.2, 0.5), (0.1, 0.5))
    reward, first = 20 * whole(rng, 1, 10), pick(rng, -8, -4, 0, 4, 8)
    walk = [(0, 1, first, 1, False), (1, 1, reward, 2, True)]
    return Problem(
        "A table starts with zeros. An agent goes right from state 0 to state 1 and earns "
        f"{first}. It goes right again and earns {reward}, and the episode terminates. It makes "
        f"this walk twice, and learns after each step, with η = {eta} and γ = {gamma}. What is "
        "Q(0, right) at the end?",
        lambda update: updated(update, [[0, 0]] * 3, walk * 2, eta, gamma)[0, 1],
        mistakes=[
            *("no-learning-rate", "future-from-current-state", "no-discount"),
            *("eta-gamma-swapped", "argmax-for-max"),
        ],
    )
