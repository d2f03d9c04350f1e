"""Lesson 08: cases and hints."""

from collections.abc import Callable

import numpy as np

from qpole import reference
from qpole.checks.cases import Call, draw
from qpole.checks.exercise import Exercise
from qpole.exercises.q_update import target_cases
from qpole.exercises.sarsa_episodes import episode_cases


def _sarsa_cases(rng: np.random.Generator) -> list[Call]:
    first = [{"next_values": np.array([2.0, 5.0]), "next_action": action} for action in (0, 1)]
    return target_cases(
        rng, first, lambda row, n: {"next_values": row(), "next_action": int(rng.integers(n))}
    )


SARSA_TARGET = Exercise(
    reference.sarsa_target,
    _sarsa_cases,
    hints=(
        "Q-learning reads the largest entry of the next row. Which entry does SARSA read?",
        "The entry of the action that will really be taken, even if that is a bad one.",
        "Start from your `td_target`, and index the row where it took the maximum.",
    ),
)


SARSA_EPISODE = Exercise(
    reference.sarsa_episode,
    episode_cases,
    builds_on=[SARSA_TARGET],
    hints=(
        "The target needs the next action. So when must that action be chosen? And may the agent "
        "then take a different one?",
        "Choose each action once, as soon as you know its state. It is used twice: first in the "
        "target of the step that has just ended, and then in the next call of `env.step`.",
        "Reset, and choose the first action before the loop. In the loop: step, choose the next "
        "action, update the cell of the old state and action, add up the reward, and move both "
        "the state and the action on. Stop after a step that is terminated or truncated.",
    ),
)


def _expected_cases(rng: np.random.Generator) -> list[Call]:
    rows = [([2.0, 6.0], 0.2), ([-1.0, -4.0], 0.0), ([2.0, 6.0], 1.0), ([3.0, 3.0], 0.2)]
    first = [{"next_values": np.array(row), "epsilon": epsilon} for row, epsilon in rows]
    return target_cases(
        rng, first, lambda row, n: {"next_values": row(), "epsilon": draw(rng, 0.02, 0.98, 2)}
    )


EXPECTED_SARSA_TARGET = Exercise(
    reference.expected_sarsa_target,
    _expected_cases,
    hints=(
        "What is the next action worth on average when the agent explores? And when it does not?",
        "Exploring is worth the mean of the row, and exploiting its maximum. The first happens "
        "with probability `epsilon`, and the second the rest of the time.",
        "Blend the maximum and the mean with those two probabilities, and use the blend where "
        "`td_target` used the maximum.",
    ),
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


DOUBLE_Q_TARGET = Exercise(
    reference.double_q_target,
    _double_cases,
    hints=(
        "Taking a maximum does two jobs at once. What are they?",
        "It picks an action, and it reports that action's value. Give the first job to `chooser` "
        "and the second to `scorer`.",
        "Find the position of the largest value in one row, read the other row at that position, "
        "and carry on as in `td_target`.",
    ),
)
