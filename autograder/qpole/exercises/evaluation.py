"""Lesson 07: cases and hints."""

import re
from typing import Any

import gymnasium as gym
import numpy as np

from qpole import reference
from qpole.checks.cases import Behaviour, Call, Case, Mismatch, Piece, draw, ramp, with_variations
from qpole.checks.exercise import Exercise
from qpole.checks.scripted import RESET, RETURN, STEP, Episode, Loop, ScriptedEnv
from qpole.checks.values import plain
from qpole.recipe import Recipe


def _average_cases(rng: np.random.Generator) -> list[Call]:
    def case(decimals: int | None) -> Call:
        count = int(rng.integers(6, 14))
        values = draw(rng, -20, 200, None if decimals is None else 0, count).tolist()
        return Call(values=values, window=int(rng.integers(2, 7)))

    fixed = [([10, 20, 60, 30], 2), ([1, 2, 7], 3), ([4, 9], 1), ([9, 1, 1, 1, 5, 2], 3)]
    small = [Call(values=values, window=window) for values, window in fixed]
    long = Call(values=rng.integers(8, 201, 60).tolist(), window=25)
    return [*small, *with_variations(ramp(case, 16), "window"), long]


MOVING_AVERAGE = Exercise(
    reference.moving_average,
    _average_cases,
    hints=(
        "With 5 values and a window of 3, at which positions can a full window start?",
        "At 0, 1 and 2. In general the last start is the length minus the window, and `range` "
        "stops one before the number that you give it.",
        "For each such start, slice out `window` values, take their mean, and collect the means.",
    ),
)


class _Restless(np.random.Generator):
    """Makes a brain explore whenever its epsilon is above zero, however slightly."""

    def random(self, size: Any = None, *others: Any, **named: Any) -> Any:
        return 0.0 if size is None else super().random(size, *others, **named)


class _Exam(Loop):
    """A real Brain that explores whenever it is asked to decide, on a scripted task."""

    RECIPE = Recipe(
        num_bins=(16, 1, 2, 1),
        ranges=((0.5 / 4096, 16.5 / 4096), (0, 1), (-1, 1), (0, 1)),
        epsilon_start=1,
    )
    # By the call that was due, and the one that was made.
    SYMPTOMS: dict[tuple[str, ...], str] = {
        (STEP, STEP): "An action is not the best one in the row of the latest observation.",
        (RESET, STEP): "This goes on stepping after an episode has ended.",
        (STEP, RESET): "This starts a new episode before the last one has ended.",
        (RETURN, RETURN): "The episodes are played correctly, but the result is not their mean "
        "length.",
    }

    def __init__(
        self, episodes: list[Episode], seeds: list[int], rng: np.random.Generator, actions: int = 2
    ) -> None:
        super().__init__(episodes, 0, rng)
        self.seeds, self.actions = seeds, actions

    def describe(self, name: str) -> str:
        script = "; ".join(map(str, self.episodes))
        return (
            f"{name}(brain, env, seeds={self.seeds}), with {self.actions} actions\n"
            f"The episodes are scripted: {script}."
        )

    def compare(self, seen: Behaviour, right: Behaviour) -> Mismatch | None:
        if mismatch := super().compare(seen, right):
            calls = (re.split("[( ]", call)[0] for call in (mismatch.expected, mismatch.got))
            mismatch.symptom = self.SYMPTOMS.get(tuple(calls), "")
        return mismatch

    def play(self, piece: Piece, env: ScriptedEnv) -> dict[str, Any]:
        brain = reference.Brain(self.RECIPE, self.actions, _Restless(np.random.PCG64(self.salt)))
        brain.q_table -= 0.7
        env.action_space = gym.spaces.Discrete(self.actions)
        before = brain.q_table.copy()
        mean = plain(piece(brain, env, list(self.seeds)))
        if not np.array_equal(before, brain.q_table):
            env.record("brain.update_q_table")
        return {"value": mean}


def _exam_cases(rng: np.random.Generator) -> list[Case]:
    def drawn(count: int) -> Case:
        falls = rng.random(count) < 0.6
        episodes = [Episode(int(rng.integers(2, 12)), bool(f), not f) for f in falls]
        return _Exam(episodes, rng.choice(999, count, replace=False).tolist(), rng)

    first = [Episode(3, True, False), Episode(4, False, True), Episode(10, True, False)]
    long = _Exam([Episode(503, False, True)], [4], rng)
    twice = _Exam([Episode(2, True, False), Episode(5, True, False)], [3, 3], rng)
    wide = _Exam([Episode(15, True, False)] * 2, [3, 8], rng, actions=7).in_category("actions")
    return [_Exam(first, [5, 0, 9], rng), drawn(1), drawn(4), drawn(6), twice, wide, long]


EVALUATE = Exercise(
    reference.evaluate,
    _exam_cases,
    hints=(
        "`brain.decide_action` may explore. How can you get the best action without it?",
        "Find it yourself: `brain.digitize_state` gives the row, and the argmax of that row of "
        "`brain.q_table` is the action. That is a policy, and `run_episode` plays a policy.",
        "Define a small function inside `evaluate` that maps an observation to its best action. "
        "Call `run_episode` with it once per seed, and return the mean of the results.",
    ),
)


def _interval_cases(rng: np.random.Generator) -> list[Call]:
    def case(n: int) -> Call:
        return Call(values=(rng.permutation(n) * 3 + rng.integers(0, 3, n) + 90).tolist())

    first = Call(values=[50, 10, 120, 30, 80, 20, 110, 40, 70, 100, 60, 90])
    repeats = Call(values=[14, 13, 13, 20, 13, 12, 13, 15, 13, 14, 11, 17, 14, 14, 13, 19])
    sizes = [8, 9, 10, 11, 15, 16, 21, 25, 26, 36, 49, 50, 100, 225]
    sizes += [*rng.integers(12, 120, 10).tolist(), 400]
    return [first, repeats, *map(case, sizes)]


MEDIAN_INTERVAL = Exercise(
    reference.median_interval,
    _interval_cases,
    hints=(
        "In a sorted list of n values, at which index is the 1st smallest? And the 1st largest?",
        "At 0 and at n - 1. The lesson's k counts from 1 and indices count from 0, so be careful "
        "at both ends.",
        "Make a sorted copy, compute k from its length and round it down, then return the k-th "
        "value from the bottom and the k-th from the top.",
    ),
)
