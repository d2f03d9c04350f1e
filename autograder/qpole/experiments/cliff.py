"""Cliff walking for lesson 08. The loop is not shown there, because it is an exercise."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import gymnasium as gym
import numpy as np

from qpole.experiments.supervision import Supervised
from qpole.reference import decide_action

STATES, ACTIONS, GOAL = 48, 4, 47
MAX_STEPS = 200
EPSILON, ETA = 0.1, 0.5

Target = Callable[[float, np.ndarray, int, bool], float]  # reward, next row, next action, ended


def make_cliff(episodes: int, player: str = "sarsa_episode") -> Any:
    """Gymnasium's cliff with a time limit, for `player` to play that many episodes on."""
    return Supervised(gym.make("CliffWalking-v1", max_episode_steps=MAX_STEPS), player, episodes)


def walk_the_cliff(target_of: Target, seed: int, episodes: int = 400) -> tuple[np.ndarray, list]:
    """Learn with any target. Return the table, and each episode's total reward."""
    env, rng = make_cliff(episodes, "walk_the_cliff"), np.random.default_rng(seed)
    table, totals = np.zeros((STATES, ACTIONS)), [0.0] * episodes
    for episode in range(episodes):
        state, _ = env.reset()
        action = decide_action(table[state], EPSILON, rng)
        while not env.over:
            after, reward, terminated, _, _ = env.step(action)
            planned = decide_action(table[after], EPSILON, rng)
            error = target_of(reward, table[after], planned, terminated) - table[state, action]
            table[state, action] += ETA * error
            totals[episode] += reward
            state, action = after, planned
    return table, totals


def greedy_route(table: np.ndarray) -> tuple[int, ...]:
    """The states that a greedy agent passes, up to the goal or the first that it comes back to."""
    env = make_cliff(1, "greedy_route")
    route = [env.reset()[0]]
    while route[-1] != GOAL and route[-1] not in route[:-1]:
        route.append(env.step(int(table[route[-1]].argmax()))[0])
    return tuple(route)


def route_length(route: Sequence[int]) -> int | None:
    """Its steps, or None if it does not reach the goal."""
    return len(route) - 1 if route[-1] == GOAL else None


def route_counts(routes: Iterable[Sequence[int]]) -> str:
    """How many of `routes` have each length, in words."""
    counts = Counter(map(route_length, routes))
    lost = counts.pop(None, 0)
    parts = [f"{counts[steps]} with {steps} steps" for steps in sorted(filter(None, counts))]
    if lost:
        parts.append(f"{lost} with no way to the goal")
    return ", ".join(parts)
