"""Lesson 12: quiz questions."""

from typing import Any

import numpy as np

from qpole.checks.cases import Call
from qpole.checks.quiz import Problem, quiz_on
from qpole.exercises.prediction import (
    ALL_RETURNS,
    MONTE_CARLO_UPDATE,
    N_STEP_RETURN,
    TD_ERROR,
    TD_LAMBDA_UPDATE,
)
from qpole.exercises.quizzes._numbers import Rng, different, floats, listed, pick, whole


def _learned(update: Any, values: list[int], *episode_and_rates: Any) -> np.ndarray:
    update(learned := floats(values), *episode_and_rates)
    return learned


def _episode(rng: Rng, steps: int) -> tuple[list[int], list[int], list[int], list[list]]:
    """Values, states and rewards, and their table for the page."""
    values, rewards = different(rng, steps, -16, 24, 4), different(rng, steps, -8, 8, 2)
    states = rng.permutation(steps).tolist()
    table: list[list] = [
        ["Step", *range(steps)],
        ["V of the state that it leaves", *(values[state] for state in states)],
        ["Reward that it earns", *rewards],
    ]
    return values, states, rewards, table


@quiz_on(ALL_RETURNS)
def returns(rng: Rng) -> Problem:
    rewards = different(rng, 3, -12, 16, 4)
    return Problem(
        f"An episode pays the rewards {listed(rewards)}, and terminates. With γ = 0.5, what is the "
        "return from each of its steps, first step first?",
        Call(rewards=rewards, gamma=0.5),
        mistakes=[
            *("left-reversed", "past-for-future", "undiscounted", "own-reward-discounted"),
            *("own-reward-missing", "discounted-from-the-start"),
        ],
    )


@quiz_on(MONTE_CARLO_UPDATE)
def every_visit(rng: Rng) -> Problem:
    rewards, [value] = different(rng, 3, -8, 12, 2), different(rng, 1, -12, 16, 4)
    return Problem(
        f"An episode leaves the states X, Y and X in turn, earns {listed(rewards)}, and "
        f"terminates. V(X) was {value}. Every-visit Monte Carlo learns from the visits in order, "
        "with η = 0.5 and γ = 1. What is V(X) afterwards?",
        lambda update: _learned(update, [value, 0], [0, 1, 0], rewards, 0.5, 1.0)[0],
        mistakes=[
            "one-return-for-all",
            "reward-for-return",
            "first-visits-only",
            "target-added",
            "all-at-once",
        ],
    )


@quiz_on(TD_ERROR)
def error_of_a_step(rng: Rng) -> Problem:
    (values, states, rewards, table), t = _episode(rng, 3), whole(rng, 0, 2)
    wrong = ["future-after-end", "last-error-is-reward"] if t == 2 else ["no-discount"]
    return Problem(
        f"This episode terminates after step 2. With γ = 0.5, what is the TD error of step {t}?",
        Call(values=floats(values), states=states, rewards=rewards, t=t, gamma=0.5),
        table,
        ["target-only", "sign-reversed", "both-discounted", *wrong],
    )


@quiz_on(N_STEP_RETURN)
def n_steps(rng: Rng) -> Problem:
    (values, states, rewards, table), t = _episode(rng, 5), whole(rng, 1, 2)
    return Problem(
        "This episode terminates after step 4. With γ = 0.5, what is the 2-step return from step "
        f"{t}?",
        Call(values=floats(values), states=states, rewards=rewards, t=t, n=2, gamma=0.5),
        table,
        [
            *("no-estimate", "estimate-misdiscounted", "rewards-undiscounted"),
            *("estimate-one-early", "one-reward-too-many", "rewards-start-late"),
        ],
    )


@quiz_on(TD_LAMBDA_UPDATE)
def traces(rng: Rng) -> Problem:
    lam, eta = pick(rng, 0.2, 0.4, 0.6, 0.8), pick(rng, 0.1, 0.5)
    rewards = [*different(rng, 1, -8, 8, 2), *different(rng, 1, -40, 60, 10)]
    return Problem(
        f"All values and traces start at 0. An episode goes from X to Y and earns {rewards[0]}. "
        f"Then it leaves Y, earns {rewards[1]}, and terminates. TD(λ) learns after each step, with "
        f"η = {eta}, γ = 0.5 and λ = {lam}. What is V(X) at the end?",
        lambda update: _learned(update, [0, 0], [0, 1], rewards, eta, 0.5, lam)[0],
        mistakes=["fades-without-gamma", "never-fades", "fades-too-soon", "present-state-only"],
    )
