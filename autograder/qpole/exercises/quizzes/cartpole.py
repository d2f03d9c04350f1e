"""Lesson 01: quiz questions."""

from typing import Any

from qpole.checks.quiz import Problem, quiz_on
from qpole.exercises.cartpole import LEAN_POLICY, RUN_EPISODE
from qpole.exercises.quizzes._numbers import Rng, different, floats, listed, pick, whole
from qpole.exercises.quizzes._scripts import Falls

_MISCOUNTS = ["truncation-ignored", "termination-ignored", "one-short", "one-over"]


@quiz_on(LEAN_POLICY)
def lean_actions(rng: Rng) -> Problem:
    angles = rng.permutation([0, *different(rng, 4, -9, 9)]).tolist()
    rows = [[n / 10 for n in different(rng, 3, -9, 9)] for _ in angles]
    rows = [[x, speed, angle / 100, turn] for (x, speed, turn), angle in zip(rows, angles)]
    return Problem(
        "The lean policy pushes the cart towards the side to which the pole leans, and pushes left "
        "if the pole is exactly upright. Positive numbers mean right. Action 0 pushes left, and "
        "action 1 pushes right. Which actions does it take for these observations, from the top?",
        lambda policy: [policy(floats(row)) for row in rows],
        [["Position", "Velocity", "Angle", "Angular velocity"], *rows],
        ["reads-cart", "reads-angular-velocity", "reversed", "zero-pushes-right"],
    )


@quiz_on(RUN_EPISODE)
def episode_length(rng: Rng) -> Problem:
    end, reward = whole(rng, 3, 20) * 2, pick(rng, 0.5, 2, 3)
    fall, limit = pick(rng, (end, end + whole(rng, 2, 9)), (end + whole(rng, 2, 9), end))
    return Problem(
        f"A task pays a reward of {reward} for every step. A faulty loop keeps calling `env.step`, "
        f"and sees that `terminated` is first true on call {fall}, and `truncated` on call "
        f"{limit}. The first call is call 1. How many steps long was the episode?",
        lambda run: run(Falls([fall], limit, reward), lambda observation: 0, 0),
        mistakes=[_MISCOUNTS[fall < limit], "one-short", "one-over", "sums-rewards"],
    )


@quiz_on(RUN_EPISODE)
def mean_length(rng: Rng) -> Problem:
    limit = pick(rng, 20, 30, 40, 50)
    falls = different(rng, 4, 10, limit + 20, 2)

    def mean(run: Any) -> float:
        return sum(run(Falls([fall], limit, 0.5), lambda observation: 0, 0) for fall in falls) / 4

    return Problem(
        "You judge a policy on four episodes of a task that pays 0.5 for every step. With no time "
        f"limit, its pole would fall on steps {listed(falls)}. But the time limit is {limit} "
        "steps. What is the mean length of the four episodes?",
        mean,
        mistakes=[*_MISCOUNTS, "sums-rewards"],
    )


class _ToyPole:
    """It leans further right on every step, and falls beyond `edge`."""

    def __init__(self, angle: int, moves: tuple[int, int], edge: int, limit: int) -> None:
        self.angle, self.moves, self.edge = angle, moves, edge
        self.clock = Falls([], limit)

    def reset(self, *, seed: int | None = None) -> tuple[Any, dict]:
        self.clock.reset()
        return floats([0, 0, self.angle, 0]), {}

    def step(self, action: int) -> tuple[Any, float, bool, bool, dict]:
        _, reward, _, truncated, info = self.clock.step(action)
        self.angle += self.moves[action]
        return floats([0, 0, self.angle, 0]), reward, self.angle > self.edge, truncated, info


@quiz_on(RUN_EPISODE, LEAN_POLICY)
def toy_pole(rng: Rng) -> Problem:
    start, left, right = whole(rng, -15, -4), whole(rng, 4, 7), whole(rng, 2, 3)
    limit = whole(rng, 7, 12)
    return Problem(
        f"A toy pole starts at {start} degrees. A push to the left adds {left} degrees, and a push "
        f"to the right adds only {right}. The pole falls when its angle is above 12, and the time "
        f"limit is {limit} steps. A policy pushes right if the angle is above 0, and otherwise "
        "left. How many steps does its episode last?",
        lambda run, policy: run(_ToyPole(start, (left, right), 12, limit), policy, 0),
        mistakes=["stale-observation", "reversed", "one-short", "one-over"],
    )
