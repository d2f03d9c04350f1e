"""The training loop, compiled.

The learning rules are the reference's own functions. Only CartPole's physics and the state index
are restated, because Gymnasium cannot be compiled and `digitize` allocates a list.
"""

import hashlib
import inspect
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numba
import numpy as np
from numba.extending import register_jitable

from qpole.reference import (
    decide_action,
    epsilon_at,
    make_q_table,
    shape_reward,
    td_target,
    update_q_table,
    update_streak,
)
from qpole.reference.options import initial_table, paid_reward, scheduled_epsilon

State = tuple[float, float, float, float]

# Counting references to each row that is passed around would cost more than the learning itself.
inner_loop: Callable[..., Any] = register_jitable(_nrt=False, forceinline=True, error_model="numpy")

PER_STEP: tuple[Any, ...] = (paid_reward, shape_reward, td_target, update_q_table)
PER_EPISODE: tuple[Any, ...] = (
    epsilon_at,
    initial_table,
    make_q_table,
    scheduled_epsilon,
    update_streak,
)
for piece in PER_STEP:
    inner_loop(piece)
for piece in PER_EPISODE:
    register_jitable(piece)
register_jitable(_nrt=True, forceinline=True)(decide_action)  # Numba's rng.integers allocates

GRAVITY, POLE_MASS, TOTAL_MASS, HALF_POLE, FORCE, TICK = 9.8, 0.1, 1.1, 0.5, 10.0, 0.02
MAX_POSITION, MAX_ANGLE = 2.4, 12 * 2 * math.pi / 360
TEST_EPISODES = 100
FEW_BINS = np.uint64(12)


class Grid(NamedTuple):
    """Variable i has `sizes[i]` bins. Row i of `edges` holds its edges, then infinity."""

    edges: np.ndarray
    sizes: tuple[int, int, int, int]


@inner_loop
def advance(state: State, action: int) -> tuple[State, bool]:
    """One tick of CartPole, rounded exactly as Gymnasium rounds it. Also: has the pole fallen?"""
    position, velocity, angle, spin = state
    cos, sin = math.cos(angle), math.sin(angle)
    moment = POLE_MASS * HALF_POLE
    push = ((FORCE if action == 1 else -FORCE) + moment * (spin * spin) * sin) / TOTAL_MASS
    inertia = HALF_POLE * (4.0 / 3.0 - POLE_MASS * (cos * cos) / TOTAL_MASS)
    spin_rate = (GRAVITY * sin - cos * push) / inertia
    acceleration = push - moment * spin_rate * cos / TOTAL_MASS
    position, angle = position + TICK * velocity, angle + TICK * spin
    fallen = abs(position) > MAX_POSITION or abs(angle) > MAX_ANGLE
    return (position, velocity + TICK * acceleration, angle, spin + TICK * spin_rate), fallen


@inner_loop
def append_digit(row: int, value: float, variable: int, grid: Grid) -> int:
    observed = np.float32(value)  # Gymnasium reports single precision
    edges, digit = grid.edges[variable], numba.uint64(0)  # unsigned: no test for negative indices
    remaining = numba.uint64(grid.sizes[variable])
    while remaining > FEW_BINS:  # halve the search, until counting is quicker
        half = remaining >> numba.uint64(1)
        if observed >= edges[digit + half - numba.uint64(1)]:
            digit += half
        remaining -= half
    while observed >= edges[digit]:
        digit += numba.uint64(1)
    return row * grid.sizes[variable] + numba.int64(digit)  # type: ignore[return-value]


@inner_loop
def row_of(state: State, sign: float, grid: Grid) -> int:
    """The table's row for `state`, or with `sign` -1 for its mirror image."""
    row = append_digit(0, sign * state[3], 3, grid)
    row = append_digit(row, sign * state[2], 2, grid)
    row = append_digit(row, sign * state[1], 1, grid)
    return append_digit(row, sign * state[0], 0, grid)


@inner_loop
def train_episode(
    table: np.ndarray, state: State, epsilon: float, recipe: Any, grid: Grid, rng: Any
) -> int:
    row, mirrored = row_of(state, 1.0, grid), row_of(state, -1.0, grid)
    steps, done = 0, False
    while not done:
        action = decide_action(table[row], epsilon, rng)
        state, fallen = advance(state, action)
        steps += 1
        done = fallen or steps == recipe.max_steps
        shaped = shape_reward(steps, done, recipe.success_steps)
        reward = paid_reward(shaped, recipe.success_reward, recipe.failure_reward)
        ended, eta, gamma = fallen and not recipe.value_after_fall, recipe.eta, recipe.gamma
        next_row = row_of(state, 1.0, grid)
        update_q_table(table, row, action, reward, next_row, ended, eta, gamma)
        row = next_row
        if recipe.mirror:
            next_row = row_of(state, -1.0, grid)
            update_q_table(table, mirrored, 1 - action, reward, next_row, ended, eta, gamma)
            mirrored = next_row
    return steps


@inner_loop
def greedy_steps(table: np.ndarray, state: State, limit: int, grid: Grid) -> int:
    steps, fallen = 0, False
    while steps < limit and not fallen:
        state, fallen = advance(state, table[row_of(state, 1.0, grid)].argmax())
        steps += 1
    return steps


@register_jitable
def reset(rng: np.random.Generator) -> State:
    return (
        rng.uniform(-0.05, 0.05),
        rng.uniform(-0.05, 0.05),
        rng.uniform(-0.05, 0.05),
        rng.uniform(-0.05, 0.05),
    )


def _compiled(rules: str) -> Any:
    @numba.njit(cache=True, nogil=True)
    def train(
        settings: np.ndarray,
        edges: np.ndarray,
        stop: np.ndarray,
        lengths: np.ndarray,
        agent_rng: np.random.Generator,
        env_rng: np.random.Generator,
    ) -> tuple[int, bool, float]:
        """Fill `lengths`. Return the episodes played, whether solved, and the greedy mean."""
        _version = rules  # Numba's cache watches this file and this closure, but not the reference
        recipe = settings[0]
        n = recipe.num_bins
        grid = Grid(edges, (n[0], n[1], n[2], n[3]))
        uniform = make_q_table(n[0] * n[1] * n[2] * n[3], 2, agent_rng)
        table = initial_table(uniform, recipe.initial_values[0], recipe.initial_values[1])
        episode, streak = 0, 0
        while episode < recipe.max_episodes and streak < recipe.streak_goal and not stop[0]:
            epsilon = scheduled_epsilon(
                recipe.epsilon_schedule, episode, recipe.epsilon_start, recipe.epsilon_halflife
            )
            steps = train_episode(table, reset(env_rng), epsilon, recipe, grid, agent_rng)
            lengths[episode] = steps
            streak = update_streak(streak, steps, recipe.success_steps)
            episode += 1
        tested = 0
        for _ in range(TEST_EPISODES if recipe.evaluate_steps else 0):
            if stop[0]:
                break
            tested += greedy_steps(table, reset(env_rng), recipe.evaluate_steps, grid)
        return episode, streak >= recipe.streak_goal, tested / TEST_EPISODES

    return train


_rules = "".join(map(inspect.getsource, (*PER_STEP, *PER_EPISODE, decide_action)))
_train = _compiled(hashlib.sha256(_rules.encode()).hexdigest())


def trainer_for(*arguments: Any) -> Callable[..., tuple[int, bool, float]]:
    """The machine code for such arguments. Calling it skips working out their types each time."""
    return _train.compile(tuple(map(numba.typeof, arguments)))
