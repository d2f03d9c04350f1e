"""Lesson 04: quiz questions."""

from typing import Any

from qpole.checks.cases import Call
from qpole.checks.quiz import Problem, quiz_on
from qpole.exercises.exploration import DECIDE_ACTION, EPSILON_AT
from qpole.exercises.quizzes._numbers import Rng, different, floats, pick, whole
from qpole.exercises.quizzes._scripts import expected_value

WRONG_ODDS = ["comparison-reversed", "always-explores", "best-left-out"]


def schedule(start: float) -> str:
    return (
        f"ε is {start} in episode 0, {start} / 2 in episode 1, {start} / 3 in episode 2, and so on"
    )


def start_and_episode(rng: Rng) -> tuple[float, int]:
    """An episode whose epsilon is a short number."""
    count = whole(rng, 4, 9)
    return count * pick(rng, *range(2, 100 // count + 1, 2)) / 100, count - 1


def _chance(decide: Any, row: list[int], epsilon: float, action: int) -> float:
    return expected_value(lambda rng: decide(floats(row), epsilon, rng) == action)


@quiz_on(EPSILON_AT)
def epsilon_later(rng: Rng) -> Problem:
    start, episode = start_and_episode(rng)
    return Problem(
        f"In a schedule, {schedule(start)}. What is ε in episode {episode}?",
        Call(episode=episode, start=start),
        mistakes=["counts-from-one", "never-decays", "start-ignored", "floor-division"],
    )


@quiz_on(DECIDE_ACTION)
def chance_of_the_best(rng: Rng) -> Problem:
    row, epsilon = different(rng, pick(rng, 4, 5), -9, 9), pick(rng, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8)
    best = row.index(max(row))
    return Problem(
        f"A state's action values are {row}, and actions are numbered from 0. With ε = {epsilon}, "
        f"what is the chance that ε-greedy takes action {best}?",
        lambda decide: _chance(decide, row, epsilon, best),
        mistakes=[*WRONG_ODDS, "never-explores", "two-actions", "picks-worst"],
    )


@quiz_on(DECIDE_ACTION)
def times_of_another(rng: Rng) -> Problem:
    row, epsilon = different(rng, whole(rng, 3, 5), -9, -1), pick(rng, 0.1, 0.2, 0.4, 0.6, 0.8)
    action, times = row.index(sorted(row)[whole(rng, 0, len(row) - 2)]), pick(rng, 300, 600, 1200)
    return Problem(
        f"An ε-greedy agent with ε = {epsilon} chooses {times} times from the fixed values {row}. "
        f"Actions are numbered from 0. How many times do you expect it to take action {action}?",
        lambda decide: times * _chance(decide, row, epsilon, action),
        mistakes=[*WRONG_ODDS, "never-explores", "two-actions", "last-action-unexplored"],
    )


@quiz_on(DECIDE_ACTION)
def price_of_exploring(rng: Rng) -> Problem:
    row, epsilon = different(rng, 3, 3, 30, 3), pick(rng, 0.1, 0.2, 0.3, 0.4)
    return Problem(
        f"The three arms of a bandit pay {row} on average, and an agent's estimates are exactly "
        f"right. It still plays ε-greedily, with ε = {epsilon}. What is its mean reward for a "
        "pull?",
        lambda decide: expected_value(lambda rng: row[decide(floats(row), epsilon, rng)]),
        mistakes=[
            *WRONG_ODDS,
            "never-explores",
            "last-action-unexplored",
            "first-action-unexplored",
        ],
    )


@quiz_on(EPSILON_AT, DECIDE_ACTION)
def worse_actions(rng: Rng) -> Problem:
    (start, episode), steps = start_and_episode(rng), pick(rng, 100, 200, 400)
    return Problem(
        f"For an ε-greedy agent, {schedule(start)}. It has two actions, whose values never tie. "
        f"Episode {episode} lasts {steps} steps. On how many of them do you expect it to take the "
        "action of lower value?",
        lambda epsilon_at, decide: steps * _chance(decide, [1, 0], epsilon_at(episode, start), 1),
        mistakes=[
            *WRONG_ODDS,
            "counts-from-one",
            "never-decays",
            "never-explores",
            "start-ignored",
        ],
    )
