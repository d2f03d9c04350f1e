"""A greedy test, run on scripted episodes."""

from collections.abc import Sequence
from typing import Any

from qpole.checks.quiz import Problem
from qpole.exercises.quizzes._numbers import Rng, different, floats, listed, pick
from qpole.exercises.quizzes._scripts import Falls
from qpole.reference import decide_action


class TableBrain:
    """It has a choice only on the first step, where `Falls` gives an observation."""

    def __init__(self, rows: Sequence[Sequence[int]], epsilon: float = 0, rng: Any = None) -> None:
        self.q_table, self.epsilon, self.rng = floats([*rows, [1, 0]]), epsilon, rng

    def digitize_state(self, observation: int | None) -> int:
        return -1 if observation is None else observation

    def decide_action(self, observation: int | None, episode: int) -> int:
        if observation is None or not self.epsilon:
            return int(self.q_table[self.digitize_state(observation)].argmax())
        return decide_action(self.q_table[observation], self.epsilon, self.rng)


class Starts(Falls):
    """Episodes whose length depends on their first action."""

    def __init__(self, lengths: Sequence[Sequence[int]]) -> None:
        super().__init__([], max(map(max, lengths)) + 1)
        self.lengths, self.first_action = lengths, 0

    def fall(self, action: int) -> float:
        if self.steps == 1:
            self.first_action = action
        return self.lengths[self.episode][self.first_action]


def mean_of_a_test(rng: Rng) -> Problem:
    limit = pick(rng, 30, 40, 50)
    falls = different(rng, 4, 10, limit + 20, 2)
    return Problem(
        f"A greedy test plays four seeds, with a time limit of {limit} steps. With no limit, the "
        f"pole would fall on steps {listed(falls)}. What score does the lesson's `evaluate` give?",
        lambda evaluate: evaluate(TableBrain([[1, 0]] * 4), Falls(falls, limit), range(4)),
        mistakes=["truncation-ignored", "first-only", "not-the-mean", "one-short"],
    )
