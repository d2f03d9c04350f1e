"""The training loop, run on scripted episodes."""

from collections.abc import Sequence
from typing import Any

from qpole.checks.quiz import Problem
from qpole.exercises.quizzes._brains import recipe
from qpole.exercises.quizzes._numbers import Rng, listed, pick, whole
from qpole.exercises.quizzes._scripts import Falls
from qpole.reference import Result


class _Listener:
    def __init__(self) -> None:
        self.updates: list[tuple[float, bool]] = []

    def get_action(self, observation: Any, episode: int) -> int:
        return 0

    def update_q_function(
        self, observation: Any, action: int, reward: float, next_observation: Any, terminated: bool
    ) -> None:
        self.updates.append((reward, terminated))


def trained(
    piece: Any, falls: Sequence[int], limit: int, goal: int, streak_goal: int
) -> tuple[Result, list[tuple[float, bool]]]:
    """A run's result, and the reward and `terminated` of each update in it."""
    environment = object.__new__(piece)  # `__init__` would make the real task
    environment.recipe = recipe(
        max_steps=limit, success_steps=goal, streak_goal=streak_goal, max_episodes=len(falls)
    )
    environment.env, environment.agent, environment.seed = Falls(falls, limit), _Listener(), 0
    return environment.run(), environment.agent.updates


def episodes_until_the_stop(rng: Rng) -> Problem:
    limit = whole(rng, 7, 12)
    goal = limit - 2
    falls = [pick(rng, goal - 3, goal - 1, goal, goal + 1, limit, limit) for _ in range(7)]
    falls += [pick(rng, goal, goal + 1, limit, limit) for _ in range(4)]

    def played(piece: Any) -> int | None:
        result, _ = trained(piece, falls, limit, goal, streak_goal=3)
        return len(result.lengths) if result.solved else None

    return Problem(
        f"The time limit is {limit} steps, and an episode of at least {goal} steps is a success. "
        f"Training stops "
        "after 3 successes in a row. If it never stopped, an agent's episodes would last "
        f"{listed(falls)} steps. How many episodes does it play?",
        played,
        mistakes=["streak-one-over", "last-length-lost", "never-reset", "threshold-off-by-one"],
    )
