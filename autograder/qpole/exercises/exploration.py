"""Lesson 04."""

from collections.abc import Callable
from statistics import NormalDist
from typing import Any

import numpy as np

from qpole.checks.cases import Call, Case, draw, with_variations
from qpole.checks.chance import Choices, chooses_like, epsilon_greedy
from qpole.checks.exercise import Evidence, Exercise, Mistake


class _Schedule(Call):
    slack = 0.0  # late in training epsilon is tiny, and must still be right


def _epsilon_cases(rng: np.random.Generator) -> list[Call]:
    fixed = [(3, 0.8), (0, 0.5), (1, 1.0), (9, 0.3), (5, 0.0), (999, 0.5), (100_000, 0.2)]
    drawn = [(int(rng.integers(10 ** (1 + i % 3))), draw(rng, 0.01, 1, None)) for i in range(20)]
    cases = [_Schedule(episode=episode, start=start) for episode, start in fixed + drawn]
    return with_variations(cases, "start", "episode")


_FRACTION = "start / (episode + 1)"
epsilon_at = Exercise(
    "epsilon_at",
    _epsilon_cases,
    hints=(
        "What should episodes 0, 1 and 2 give when `start` is 0.6?",
        "They give 0.6, 0.3 and 0.2: `start` divided by 1, by 2 and by 3.",
        "Divide `start` by one more than the episode number. Division binds tighter than "
        "addition, so you need brackets.",
    ),
    mistakes=[
        Mistake(
            "plus-one-outside",
            "The 1 is added after the division. It belongs in the denominator, so it needs "
            "brackets.",
            {_FRACTION: "start / episode + 1"},
            {_FRACTION: "start * (1 / episode + 1)"},
        ),
        Mistake(
            "counts-from-one",
            "This divides by the episode number itself. Episodes count from 0, and episode 0 "
            "should get all of `start`.",
            {_FRACTION: "start / episode"},
            {_FRACTION: "start / max(episode, 1)"},
        ),
        Mistake(
            "never-decays",
            "Epsilon is the same in every episode, so the agent would never settle down.",
            {_FRACTION: "start"},
        ),
        Mistake(
            "start-ignored",
            "`start` is not used: the schedule always begins from the same number.",
            {_FRACTION: "0.5 / (episode + 1)"},
            {_FRACTION: "1 / (episode + 1)"},
        ),
        Mistake(
            "floor-division",
            "The result is rounded down to a whole number. `//` does that, and `/` does not.",
            {_FRACTION: "start // (episode + 1)"},
        ),
        Mistake(
            "grows",
            "Epsilon grows with the episodes here. It should shrink.",
            {_FRACTION: "start * (episode + 1)"},
        ),
    ],
)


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
        *(Choices(values, 0.0, 20, rng).with_twist("ties") for values in ties),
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


def _explores_among(kept: Callable[[Any], Any]) -> Callable[[Evidence], bool]:
    def odds(case: Any) -> np.ndarray:
        chances = np.zeros(len(case.values))
        chances[kept(case)] = 1
        return (1 - case.epsilon) * epsilon_greedy(
            case.values, 0
        ) + case.epsilon * chances / chances.sum()

    return chooses_like(odds)


def _returns(illegal: Callable[[Any], Any]) -> Callable[[Evidence], bool]:
    def sign(evidence: Evidence) -> bool:
        found = [(case, a) for case, seen in evidence for a in seen.get("illegal", ())]
        return bool(found) and all(action == illegal(case) for case, action in found)

    return sign


def _position_among_ties(evidence: Evidence) -> bool:
    """When greedy, it picks only the first k actions, where k are tied, and not always action 0."""
    greedy = [
        (np.sum(case.values == case.values.max()), seen.get("counts", [1, 0, 1]))
        for case, seen in evidence
        if getattr(case, "epsilon", None) == 0
    ]
    within = all(not any(counts[tied:]) for tied, counts in greedy)
    return within and any(counts[1] for _, counts in greedy)


_TEST, _ANY, _BEST = "rng.random() < epsilon", "rng.integers(0, len(values))", "values.argmax()"
decide_action = Exercise(
    "decide_action",
    _choice_cases,
    hints=(
        "How can one number, drawn evenly from 0 to 1, make something happen with probability "
        "`epsilon`?",
        "`rng.random()` falls below `epsilon` exactly that often. Then explore with "
        "`rng.integers`, which leaves out its upper bound. Otherwise you want the position of the "
        "largest value.",
        "Draw once and compare with `epsilon`. In one branch return a random whole number below "
        "the length of `values`; in the other, return the argmax.",
    ),
    mistakes=[
        Mistake(
            "comparison-reversed",
            "This exploits with probability epsilon and explores the rest of the time: the wrong "
            "way round. An epsilon of 0.5 hides it.",
            {"< epsilon": "> epsilon"},
            """
            best = int(np.argmax(values))
            anything = int(rng.choice(len(values)))
            return best if rng.uniform() <= epsilon else anything
            """,
            sign=chooses_like(lambda case: epsilon_greedy(case.values, 1 - case.epsilon)),
        ),
        Mistake(
            "never-explores",
            "This always takes the best action, whatever epsilon is, so it never finds out "
            "whether another is better.",
            {_TEST: "False"},
            sign=chooses_like(lambda case: epsilon_greedy(case.values, 0)),
        ),
        Mistake(
            "always-explores",
            "This always picks at random, however small epsilon is, and ignores the values.",
            {_TEST: "True"},
            {_TEST: "rng.integers(0, 1) < epsilon"},
            sign=chooses_like(
                lambda case: epsilon_greedy(case.values, 1), lambda case: case.epsilon > 0
            ),
        ),
        Mistake(
            "normal-draw",
            "This explores far too often at small epsilon, as if the draw came from a bell "
            "curve. It has to be spread evenly from 0 to 1.",
            {"rng.random()": "rng.normal()"},
            sign=chooses_like(
                lambda case: epsilon_greedy(case.values, NormalDist().cdf(case.epsilon))
            ),
        ),
        Mistake(
            "last-action-unexplored",
            "Exploring never picks the last action. The upper bound of `rng.integers` is already "
            "left out.",
            {_ANY: "rng.integers(0, len(values) - 1)"},
            sign=_explores_among(lambda case: slice(-1)),
        ),
        Mistake(
            "two-actions",
            "Exploring picks only action 0 or 1. Let the length of `values` say how many actions "
            "there are.",
            {_ANY: "rng.integers(0, 2)"},
            sign=_explores_among(lambda case: slice(2)),
        ),
        Mistake(
            "explores-only-action-zero",
            "Exploring always picks action 0. The upper bound of `rng.integers` is left out, so "
            "a bound of 1 allows nothing else.",
            {_ANY: "rng.integers(0, 1)"},
            sign=_explores_among(lambda case: 0),
        ),
        Mistake(
            "best-left-out",
            "Exploring avoids the best action. It should pick evenly among all of them, the best "
            "included.",
            {_ANY: "(values.argmax() + rng.integers(1, len(values))) % len(values)"},
            sign=_explores_among(lambda case: np.arange(len(case.values)) != case.values.argmax()),
        ),
        Mistake(
            "action-past-the-end",
            "Exploring can pick an action that does not exist. With n actions, the last is n - 1.",
            {_ANY: "rng.integers(0, len(values) + 1)"},
            sign=_returns(lambda case: len(case.values)),
        ),
        Mistake(
            "max-for-argmax",
            "This returns the best value, where the number of the action that has it belongs.",
            {f"int({_BEST})": "values.max()"},
            sign=_returns(lambda case: case.values.max()),
        ),
        Mistake(
            "picks-worst",
            "When it exploits, this picks the action with the lowest value.",
            {_BEST: "values.argmin()"},
            sign=chooses_like(
                lambda case: epsilon_greedy(case.values, case.epsilon, case.values.argmin())
            ),
        ),
        Mistake(
            "best-from-zero",
            "When every value is negative, this picks action 0. Does the search for the best "
            "start from a value of zero?",
            {_BEST: "values.clip(0).argmax()"},
            sign=chooses_like(
                lambda case: epsilon_greedy(case.values, case.epsilon, case.values.clip(0).argmax())
            ),
        ),
        Mistake(
            "position-among-ties",
            "This returns a position within the list of tied best actions, not the action found "
            "at that position.",
            {_BEST: "rng.integers(np.sum(values == values.max()))"},
            sign=_position_among_ties,
        ),
    ],
)
