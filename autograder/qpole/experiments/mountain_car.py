"""Lesson 05's brain on MountainCar, compiled, so that a lesson can train many of them."""

import math
from collections.abc import Iterable
from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable

from qpole.errors import UserError
from qpole.experiments.compiled import sources_digest
from qpole.experiments.streams import stream_of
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
    settings, rows = (edges, recipe.eta, recipe.gamma, recipe.epsilon_start, episodes), []
    for seed in seeds:
        agent_rng, env_rng = np.random.default_rng(seed), np.random.default_rng(seed)
        uniform = make_q_table(math.prod(recipe.num_bins), ACTIONS, agent_rng)
        streams = stream_of(agent_rng.bit_generator), stream_of(env_rng.bit_generator)
        rows.append(_train(initial_table(uniform, *recipe.initial_values), *settings, *streams))
    return np.array(rows)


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


def _compiled(sources: str) -> Any:
    @numba.njit(cache=True)
    def train(
        table: np.ndarray,
        edges: Any,
        eta: float,
        gamma: float,
        epsilon_start: float,
        episodes: int,
        agent_rng: Any,
        env_rng: Any,
    ) -> np.ndarray:
        _version = sources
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


_train = _compiled(sources_digest())
