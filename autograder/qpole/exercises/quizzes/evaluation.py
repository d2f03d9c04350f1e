"""Lesson 07: quiz questions."""

import math
from typing import Any

from qpole.checks.cases import Call
from qpole.checks.quiz import Problem, quiz_on
from qpole.exercises.evaluation import EVALUATE, MEDIAN_INTERVAL, MOVING_AVERAGE
from qpole.exercises.quizzes._numbers import Rng, different, listed, pick, rows_of, whole
from qpole.exercises.quizzes._scripts import expected_value
from qpole.exercises.quizzes._testing import Starts, TableBrain, mean_of_a_test


@quiz_on(MOVING_AVERAGE)
def smoothed(rng: Rng) -> Problem:
    window = whole(rng, 2, 3)
    lengths = different(rng, window + 2, 3 * window, 15 * window, 3)
    return Problem(
        f"Some episodes last {listed(lengths)} steps, in that order. What is their moving average "
        f"with a window of {window}, if only full windows count?",
        Call(values=lengths, window=window),
        mistakes=["last-window-lost", "unfilled-windows", "sum-for-mean", "blocks"],
    )


time_limit = quiz_on(EVALUATE)(mean_of_a_test)


@quiz_on(EVALUATE)
def frozen_and_greedy(rng: Rng) -> Problem:
    rows, lengths = rows_of(rng, 2, 2, 9), different(rng, 4, 8, 64, 8)
    lasts, epsilon = [lengths[:2], lengths[2:]], pick(rng, 0.2, 0.4, 0.5)

    def score(evaluate: Any) -> float:
        return expected_value(
            lambda rng: evaluate(TableBrain(rows, epsilon, rng), Starts(lasts), [0, 1])
        )

    return Problem(
        f"An agent was trained with ε = {epsilon}. In its task, the first action decides how long "
        "an episode lasts. You test the agent as the lesson does, with one episode from each of "
        "these two starts. What is the mean length of its episodes?",
        score,
        [
            ["Start", "Its row of Q", "Steps after action 0", "After action 1"],
            *([name, row, *own] for name, row, own in zip("XY", rows, lasts)),
        ],
        ["still-explores", "first-only", "not-the-mean", "one-short"],
    )


@quiz_on(MEDIAN_INTERVAL)
def interval_of_the_median(rng: Rng) -> Problem:
    values = different(rng, whole(rng, 12, 15), 40, 199)
    depth = len(values) / 2 - 0.98 * math.sqrt(len(values))
    return Problem(
        f"On n = {len(values)} seeds, a recipe needs {listed(values)} episodes. The lesson's 95% "
        "interval for the median runs from the k-th smallest value to the k-th largest. Here n/2 − "
        f"0.98√n is about {depth:.2f}, and k is that number rounded down. What is the interval?",
        Call(values=values),
        mistakes=["unsorted", "index-off-by-one"] + ["rounded-to-nearest"] * (depth % 1 > 0.5),
    )
