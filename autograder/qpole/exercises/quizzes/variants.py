"""Lesson 08: quiz questions."""

from typing import Any

from qpole.checks.cases import Call
from qpole.checks.quiz import Problem, quiz_on
from qpole.exercises.q_update import TD_TARGET
from qpole.exercises.quizzes._numbers import Rng, different, floats, headed, pick, rows_of, whole
from qpole.exercises.variants import (
    DOUBLE_Q_TARGET,
    EXPECTED_SARSA_TARGET,
    SARSA_EPISODE,
    SARSA_TARGET,
)


@quiz_on(SARSA_TARGET, TD_TARGET)
def on_and_off_policy(rng: Rng) -> Problem:
    gamma, step = pick(rng, (0.5, 2), (0.9, 10), (0.8, 5))
    row, [reward] = different(rng, 3, -8 * step, 4 * step, step), different(rng, 1, -5, 5)
    action = row.index(sorted(row)[whole(rng, 0, 1)])
    return Problem(
        f"A step earns {reward}, and the episode goes on. The next row is {row}, and the agent "
        f"will take action {action} there. Actions are numbered from 0, and γ = {gamma}. What are "
        "SARSA's target and Q-learning's target, in that order?",
        lambda sarsa, q_learning: [
            sarsa(reward, floats(row), action, gamma, False),
            q_learning(reward, floats(row), gamma, False),
        ],
        mistakes=[
            "still-q-learning",
            "action-for-value",
            "no-discount",
            "not-the-best",
            "argmax-for-max",
        ],
    )


@quiz_on(EXPECTED_SARSA_TARGET)
def expected_target(rng: Rng) -> Problem:
    row, [reward] = different(rng, 2, -40, 40, 10), different(rng, 1, -5, 5)
    epsilon = pick(rng, 0.2, 0.4, 0.6, 0.8)
    return Problem(
        f"A step earns {reward}, and the episode goes on. The next row is {row}. The agent is "
        f"ε-greedy with ε = {epsilon}, and γ = 0.5. What is Expected SARSA's target?",
        Call(reward=reward, next_values=floats(row), epsilon=epsilon, gamma=0.5, terminated=False),
        mistakes=[
            *("still-q-learning", "plain-mean", "weights-swapped", "epsilon-not-shared"),
            *("best-left-out", "no-discount"),
        ],
    )


@quiz_on(DOUBLE_Q_TARGET)
def double_target(rng: Rng) -> Problem:
    (chooser, scorer), [reward] = rows_of(rng, 2, 3, 16, 2), different(rng, 1, -5, 5)
    return Problem(
        f"A step earns {reward}, the episode goes on, and γ = 0.5. In the next state, the table "
        f"that chooses has the row {chooser}, and the table that scores has {scorer}. What is "
        "Double Q-learning's target?",
        lambda target: target(reward, floats(chooser), floats(scorer), 0.5, False),
        mistakes=["one-table", "roles-swapped", "tables-averaged", "no-discount"],
    )


class _Walk:
    """States 0, 1 and 2 in turn, and then the time limit."""

    def __init__(self, rewards: list[int]) -> None:
        self.rewards, self.state = rewards, 0

    def reset(self) -> tuple[int, dict]:
        return 0, {}

    def step(self, action: int) -> tuple[int, int, bool, bool, dict]:
        self.state += 1
        return self.state, self.rewards[self.state - 1], False, self.state == 2, {}


@quiz_on(SARSA_EPISODE)
def two_steps_of_sarsa(rng: Rng) -> Problem:
    rows, rewards = rows_of(rng, 3, 2, 20, 4), different(rng, 2, -6, 6, 2)
    actions = [whole(rng, 0, 1) for _ in rows]

    def new_values(play: Any) -> list[float]:
        play(_Walk(rewards), table := floats(rows), actions.__getitem__, 0.5, 0.5)
        return [table[state, actions[state]] for state in (0, 1)]

    return Problem(
        f"SARSA starts with this table, and η = γ = 0.5. In state 0 it takes action {actions[0]}, "
        f"earns {rewards[0]} and reaches state 1. There it takes action {actions[1]}, earns "
        f"{rewards[1]} and reaches state 2, where it picks action {actions[2]}. The time limit "
        f"then ends the episode. What are Q(0, {actions[0]}) and Q(1, {actions[1]}) now?",
        new_values,
        headed(rows),
        [
            *("still-q-learning", "done-for-terminated", "looks-ahead-in-old-row"),
            *(
                "last-step-not-learned",
                "no-learning-rate",
                "old-value-not-subtracted",
                "no-discount",
            ),
        ],
    )
