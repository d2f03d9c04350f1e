"""Lesson 13: quiz questions."""

from typing import Any

import numpy as np

from qpole.checks.quiz import Problem, quiz_on
from qpole.exercises.dyna import DYNA_Q, PLAN_FROM_MODEL, PLAN_WITH_BONUS
from qpole.exercises.quizzes._numbers import Rng, different, floats, listed, pick, whole
from qpole.exercises.quizzes._scripts import Draws, expected_value


@quiz_on(DYNA_Q)
def tied_actions(rng: Rng) -> Problem:
    values, epsilon = sorted(different(rng, 3, 1, 9)), pick(rng, 0.1, 0.2, 0.4, 0.6, 0.8)
    row, action = rng.permutation([*values, values[-1]]).tolist(), whole(rng, 0, 3)

    def takes_it(piece: Any, draws: Draws) -> bool:
        agent = piece((1, 4), 0, draws, epsilon=epsilon)
        agent.q_table[0] = row
        return agent.act(0) == action

    return Problem(
        f"A state's row is {row}, and actions are numbered from 0. The lesson's Dyna-Q agent is "
        f"ε-greedy with ε = {epsilon}, and breaks ties at random. What is the chance that it takes "
        f"action {action}?",
        lambda piece: expected_value(lambda draws: takes_it(piece, draws)),
        mistakes=["first-of-ties", "never-explores", "explores-too-often"],
    )


@quiz_on(PLAN_FROM_MODEL)
def replayed_steps(rng: Rng) -> Problem:
    first, last = pick(rng, -8, -4, 4, 8), 20 * whole(rng, 1, 6)
    gamma, order = pick(rng, 0.6, 0.8, 0.9), pick(rng, [1, 0, 1], [1, 1, 0], [1, 0, 0], [0, 1, 0])
    model = {(0, 0): (first, 1, False), (1, 0): (last, 2, True)}

    def planned(plan: Any) -> float:
        plan(table := np.zeros((3, 1)), dict(model), 3, 0.5, gamma, Draws(order))
        return table[0, 0]

    return Problem(
        "A task has one action, and the table holds zeros. The model says that X leads to Y and "
        f"earns {first}, and that the step from Y earns {last} and terminates. Three planning "
        f"steps draw {listed('XY'[state] for state in order)}, in that order. With η = 0.5 and γ = "
        f"{gamma}, what is the value of X's action afterwards?",
        planned,
        mistakes=[
            "drawn-once",
            "rates-swapped",
            "no-learning-rate",
            "no-discount",
            "reward-missing",
        ],
    )


@quiz_on(DYNA_Q)
def changed_world(rng: Rng) -> Problem:
    (old, new), [value] = different(rng, 2, -16, 32, 8), different(rng, 1, -16, 32, 8)

    def learned(piece: Any) -> float:
        agent = piece((2, 1), 2, Draws([]), eta=0.5, gamma=0.9)
        agent.q_table[0, 0], agent.model[0, 0] = value, (old, 1, True)
        agent.learn(0, 0, new, 1, True)
        return agent.q_table[0, 0]

    return Problem(
        f"Dyna-Q's model has only one entry: an action that earned {old} and terminated. Its "
        f"estimate is {value}. The agent takes that action again. This time it earns {new}, and "
        "terminates. With η = 0.5 and two planning steps for each real step, what is the estimate "
        "afterwards?",
        learned,
        mistakes=["never-plans", "no-real-update", "keeps-first-outcome"],
    )


def _with_bonus(
    plan: Any, rows: list, reward: int, action: int, waited: int, kappa: float
) -> float:
    """The target of one planning step. Only action 0 has been tried, and it led to state 1."""
    table, model = floats(rows), {(0, 0): (reward, 1, False)}
    plan(table, model, np.full((2, 2), waited), kappa, 1, 1.0, 0.5, Draws([0, action]))
    return table[0, action]


@quiz_on(PLAN_WITH_BONUS)
def bonus(rng: Rng) -> Problem:
    row, [reward] = different(rng, 2, -8, 12, 2), different(rng, 1, -5, 5)
    waited, kappa = pick(rng, 4, 9, 16, 25, 36, 64, 100), pick(rng, 0.25, 0.04, 0.1, 0.5)
    return Problem(
        f"Dyna-Q+ plans with an action that was last tried {waited} steps ago. The model says that "
        f"it earns {reward}, and leads to a state whose row is {row}, where the episode goes on. "
        f"With κ = {kappa} and γ = 0.5, what is the target?",
        lambda plan: _with_bonus(plan, [[0, 0], row], reward, 0, waited, kappa),
        mistakes=["no-bonus", "no-square-root", "kappa-under-the-root", "bonus-replaces-reward"],
    )


@quiz_on(PLAN_WITH_BONUS)
def untried_action(rng: Rng) -> Problem:
    best = 2 * whole(rng, 1, 9)
    waited, kappa = pick(rng, 16, 25, 36, 64, 100, 400), pick(rng, 0.25, 0.04, 0.1, 0.5)
    return Problem(
        f"A state's row is {[best, 0]}. Its second action has never been tried, and has waited "
        f"{waited} steps. The model assumes that it earns 0 and stays in the same state. Dyna-Q+ "
        f"plans with it once, with κ = {kappa}, γ = 0.5 and η = "
        "1. What is the action's value afterwards?",
        lambda plan: _with_bonus(plan, [[best, 0], [0, 0]], 0, 1, waited, kappa),
        mistakes=[
            "no-bonus",
            "no-square-root",
            "kappa-under-the-root",
            "untried-ends",
            "tried-actions-only",
        ],
    )
