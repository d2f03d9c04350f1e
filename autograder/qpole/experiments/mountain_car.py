"""Lesson 05's brain on MountainCar, compiled, so that a lesson can train many of them."""

import hashlib
import inspect
import math
from collections.abc import Iterable
from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable

from qpole.errors import UserError
from qpole.experiments.compiled import PER_EPISODE, PER_STEP  # importing it lets Numba use them
from qpole.recipe import Recipe
from qpole.reference import bins, decide_action, epsilon_at, make_q_table, update_q_table
from qpole.reference.options import initial_table

FORCE, GRAVITY, MAX_SPEED = 0.001, 0.0025, 0.07
LEFT_WALL, FLAG, RIGHT_WALL = -1.2, 0.5, 0.6
ACTIONS, MAX_STEPS = 3, 200


def sweep_mountain_car(recipe: Recipe, episodes: int, seeds: Iterable[int]) -> np.ndarray:
    """Whether each episode reached the flag, with a row per seed.

    A row is what `train_on` returns for Gymnasium's task and `Brain(recipe, 3, default_rng(seed))`.
    """
    recipe.require_variables(2)
    for name in ("epsilon_schedule", "failure_reward", "mirror", "value_after_fall"):
        if getattr(recipe, name) != getattr(Recipe, name):
            raise UserError(f"sweep_mountain_car cannot follow {name}. Leave it at its default.")
    edges = tuple(bins(low, high, num) for (low, high), num in zip(recipe.ranges, recipe.num_bins))
    settings = (edges, recipe.initial_values, recipe.eta, recipe.gamma, recipe.epsilon_start)
    rng = np.random.default_rng
    return np.array([_train(*settings, episodes, rng(seed), rng(seed)) for seed in seeds])


@register_jitable
def _advance(position: float, velocity: float, action: int) -> tuple[float, float]:
    velocity += (action - 1) * FORCE + math.cos(3 * position) * -GRAVITY
    velocity = min(max(velocity, -MAX_SPEED), MAX_SPEED)
    position = min(max(position + velocity, LEFT_WALL), RIGHT_WALL)
    if position == LEFT_WALL and velocity < 0:
        velocity = 0.0
    return position, velocity


@register_jitable
def _row_of(position: float, velocity: float, edges: Any) -> int:
    # Gymnasium reports single precision.
    first = np.searchsorted(edges[0], np.float64(np.float32(position)), side="right")
    second = np.searchsorted(edges[1], np.float64(np.float32(velocity)), side="right")
    return int(first + second * (len(edges[0]) + 1))


def _compiled(rules: str) -> Any:
    @numba.njit(cache=True)
    def train(
        edges: Any,
        initial_values: tuple[float, float],
        eta: float,
        gamma: float,
        epsilon_start: float,
        episodes: int,
        agent_rng: np.random.Generator,
        env_rng: np.random.Generator,
    ) -> np.ndarray:
        _version = rules  # Numba's cache watches this file and this closure, but not the reference
        uniform = make_q_table((len(edges[0]) + 1) * (len(edges[1]) + 1), ACTIONS, agent_rng)
        table = initial_table(uniform, initial_values[0], initial_values[1])
        reached = np.zeros(episodes, dtype=np.bool_)
        for episode in range(episodes):
            epsilon = epsilon_at(episode, epsilon_start)
            position, velocity = env_rng.uniform(-0.6, -0.4), 0.0
            row = _row_of(position, velocity, edges)
            for _ in range(MAX_STEPS):
                action = decide_action(table[row], epsilon, agent_rng)
                position, velocity = _advance(position, velocity, action)
                next_row = _row_of(position, velocity, edges)
                reached[episode] = position >= FLAG and velocity >= 0
                update_q_table(table, row, action, -1.0, next_row, reached[episode], eta, gamma)
                if reached[episode]:
                    break
                row = next_row
        return reached

    return train


_rules = "".join(map(inspect.getsource, (*PER_STEP, *PER_EPISODE, decide_action)))
_train = _compiled(hashlib.sha256(_rules.encode()).hexdigest())
