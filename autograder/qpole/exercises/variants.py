"""Lesson 08."""

from collections.abc import Callable

import numpy as np

from qpole.checks.cases import Call, draw
from qpole.checks.exercise import Exercise, Mistake
from qpole.exercises.q_update import (
    FUTURE_AFTER_END,
    LAST_REWARD_LOST,
    NO_DISCOUNT,
    TWO_ACTIONS,
    target_cases,
)

_SHARED = [
    LAST_REWARD_LOST,
    Mistake("future-after-end", FUTURE_AFTER_END, {"if terminated": "if False"}),
    Mistake("no-discount", NO_DISCOUNT, {"gamma * ": ""}),
]


def _sarsa_cases(rng: np.random.Generator) -> list[Call]:
    first = [{"next_values": np.array([2.0, 5.0]), "next_action": action} for action in (0, 1)]
    return target_cases(
        rng, first, lambda row, n: {"next_values": row(), "next_action": int(rng.integers(n))}
    )


_TAKEN = "next_values[next_action]"
sarsa_target = Exercise(
    "sarsa_target",
    _sarsa_cases,
    hints=(
        "Q-learning reads the largest entry of the next row. Which entry does SARSA read?",
        "The entry of the action that will really be taken, even if that is a bad one.",
        "Start from your `td_target`, and index the row where it took the maximum.",
    ),
    mistakes=[
        *_SHARED,
        Mistake(
            "still-q-learning",
            "This takes the best next value, which is Q-learning's target. SARSA uses the action "
            "that will really be taken.",
            {_TAKEN: "max(next_values)"},
        ),
        Mistake(
            "action-for-value",
            "This uses the number of the next action where its value belongs.",
            {_TAKEN: "next_action"},
        ),
    ],
)


def _expected_cases(rng: np.random.Generator) -> list[Call]:
    rows = [([2.0, 6.0], 0.2), ([-1.0, -4.0], 0.0), ([2.0, 6.0], 1.0), ([3.0, 3.0], 0.2)]
    first = [{"next_values": np.array(row), "epsilon": epsilon} for row, epsilon in rows]
    return target_cases(
        rng, first, lambda row, n: {"next_values": row(), "epsilon": draw(rng, 0.02, 0.98, 2)}
    )


_BLEND = "(1 - epsilon) * max(next_values) + epsilon * np.mean(next_values)"
expected_sarsa_target = Exercise(
    "expected_sarsa_target",
    _expected_cases,
    hints=(
        "What is the next action worth on average when the agent explores? And when it does not?",
        "Exploring is worth the mean of the row, and exploiting its maximum. The first happens "
        "with probability `epsilon`, and the second the rest of the time.",
        "Blend the maximum and the mean with those two probabilities, and use the blend where "
        "`td_target` used the maximum.",
    ),
    mistakes=[
        *_SHARED,
        Mistake(
            "still-q-learning",
            "This takes the best next value, and leaves out the chance that the agent explores.",
            {_BLEND: "max(next_values)"},
        ),
        Mistake(
            "plain-mean",
            "This treats every next action as equally likely. That is so only when exploring.",
            {_BLEND: "np.mean(next_values)"},
        ),
        Mistake(
            "weights-swapped",
            "The weights are swapped. Epsilon is the chance of exploring, not of exploiting.",
            {_BLEND: "epsilon * max(next_values) + (1 - epsilon) * np.mean(next_values)"},
        ),
        Mistake(
            "epsilon-not-shared",
            "Every action gets the whole of epsilon, so the chances add up to more than 1. The "
            "actions share it equally.",
            {"np.mean(": "np.sum("},
        ),
        Mistake(
            "best-left-out",
            "The exploring share leaves out the best action. An exploring agent picks among all "
            "actions, the best included.",
            {"np.mean(next_values)": "np.mean(np.sort(next_values)[:-1])"},
            {"np.mean(next_values)": "np.sum(np.sort(next_values)[:-1]) / len(next_values)"},
        ),
        Mistake(
            "two-actions",
            TWO_ACTIONS,
            {"np.mean(next_values)": "np.sum(next_values) / 2"},
            twist="actions",
        ),
    ],
)


def _double_cases(rng: np.random.Generator) -> list[Call]:
    def rows(row: Callable[[], np.ndarray], actions: int) -> dict[str, np.ndarray]:
        chooser = row()
        chooser[chooser.argmax()] += 0.01  # no ties, so any tie-break will do
        return {"chooser": chooser, "scorer": row()}

    first = [
        {"chooser": np.array([1.0, 4.0]), "scorer": np.array([7.0, 2.0])},
        {"chooser": np.array([4.0, 4.0]), "scorer": np.array([3.0, 3.0])},
    ]
    return target_cases(rng, first, rows)


_SCORED = "scorer[chooser.argmax()]"
double_q_target = Exercise(
    "double_q_target",
    _double_cases,
    hints=(
        "Taking a maximum does two jobs at once. What are they?",
        "It picks an action, and it reports that action's value. Give the first job to `chooser` "
        "and the second to `scorer`.",
        "Find the position of the largest value in one row, read the other row at that position, "
        "and carry on as in `td_target`.",
    ),
    mistakes=[
        *_SHARED,
        Mistake(
            "one-table",
            "One row both picks the action and scores it, which brings the bias back.",
            {_SCORED: "max(scorer)"},
            {_SCORED: "max(chooser)"},
        ),
        Mistake(
            "roles-swapped",
            "The two rows have each other's jobs: `scorer` picks the action, and `chooser` "
            "scores it.",
            {_SCORED: "chooser[scorer.argmax()]"},
        ),
        Mistake(
            "value-as-index",
            "This uses the chooser's best value where the position of that value belongs.",
            {_SCORED: "scorer[max(chooser)]"},
        ),
        Mistake(
            "tables-averaged",
            "This averages the two rows. Their jobs should stay apart: one picks, one scores.",
            {_SCORED: "max(chooser + scorer) / 2"},
            {_SCORED: "(max(chooser) + max(scorer)) / 2"},
        ),
    ],
)
