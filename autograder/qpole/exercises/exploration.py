"""Lesson 04: cases and hints."""

from typing import Any

import numpy as np

from qpole import reference
from qpole.checks.cases import Call, Case, draw, with_variations
from qpole.checks.chance import Choices
from qpole.checks.exercise import Exercise


def _choice_cases(rng: np.random.Generator) -> list[Case]:
    def row(actions: int, low: float = -3) -> np.ndarray:
        return low + rng.permutation(actions) / 4 + draw(rng, 0, 0.2, 2)

    def best_first(actions: int) -> np.ndarray:
        return np.sort(row(actions))[::-1]

    greedy: list[Any] = [
        [1.0, 3.0, 2.0],
        [-2.0, -1.0],
        [0.5, 0.2],
        [0.1, 0.2, 0.3, 0.4],
        [1.0, 1.0001, 0.0],
    ]
    greedy += [row(int(rng.integers(2, 8)), low) for low in (-9, -9, -1, 0, 0, 50, -5000)]
    ties = [[0.0, 2.0, 2.0], [-1.0, -3.0, 1.0, 1.0]]
    return [
        *(Choices(values, 0.0, 20, rng) for values in greedy),
        *(Choices(values, 0.0, 20, rng).in_category("ties") for values in ties),
        Choices([1.0, 3.0, 2.0], 1.0, 650, rng),
        Choices([0.0, 0.0, 0.0, 1.0], 1.0, 100, rng),
        Choices([0.2, 0.7], 0.2, 500, rng),
        Choices(best_first(10), 1.0, 400, rng),
        Choices(row(10), draw(rng, 0.75, 0.9, 2), 600, rng),
        Choices(row(6), draw(rng, 0.3, 0.45, 2), 400, rng),
        Choices(row(8), 0.04, 800, rng),
        Choices(row(20), 0.009, 2500, rng),
        Choices(row(20), 0.0, 1200, rng),
    ]


DECIDE_ACTION = Exercise(
    reference.decide_action,
    _choice_cases,
    hints=(
        "How can one number, drawn evenly from 0 to 1, make something happen with probability "
        "`epsilon`?",
        "`rng.random()` falls below `epsilon` exactly that often. Then explore with "
        "`rng.integers`, which excludes its upper bound. Otherwise you want the position of the "
        "largest value.",
        "Draw once and compare with `epsilon`. In one branch return a random whole number below "
        "the length of `values`; in the other, return the argmax.",
    ),
)


class _Schedule(Call):
    slack = 0.0  # late in training epsilon is tiny, and must still be right


def _epsilon_cases(rng: np.random.Generator) -> list[Call]:
    fixed = [(3, 0.8), (0, 0.5), (1, 1.0), (9, 0.3), (5, 0.0), (999, 0.5), (100_000, 0.2)]
    drawn = [(int(rng.integers(10 ** (1 + i % 3))), draw(rng, 0.01, 1, None)) for i in range(20)]
    cases = [_Schedule(episode=episode, start=start) for episode, start in fixed + drawn]
    return with_variations(cases, "start", "episode")


EPSILON_AT = Exercise(
    reference.epsilon_at,
    _epsilon_cases,
    hints=(
        "What should episodes 0, 1 and 2 give when `start` is 0.6?",
        "They give 0.6, 0.3 and 0.2: `start` divided by 1, by 2 and by 3.",
        "Divide `start` by one more than the episode number. Python divides before it "
        "adds, so you need brackets.",
    ),
)
