"""Lesson 14's CartPole agent and its training loop, compiled.

The tiles and the update are restated, in the reference's order of arithmetic, because the
reference allocates arrays at every step.
"""

import numba
import numpy as np

from qpole.experiments.compiled import State, advance, inner_loop

Tiling = tuple[np.ndarray, np.ndarray, np.ndarray]  # ranges, num_bins and offsets


@inner_loop
def find_tiles(state: State, sign: float, tiling: Tiling, rows: np.ndarray) -> None:
    """Fill `rows` with the active tiles of `state`, or with `sign` -1 of its mirror image."""
    ranges, num_bins, offsets = tiling
    for t in range(len(rows)):
        rows[t] = 0
    stride = 1
    for i in range(4):
        low, high = ranges[i, 0], ranges[i, 1]
        observed = sign * numba.float64(np.float32(state[i]))  # Gymnasium reports single precision
        position = (min(max(observed, low), high) - low) / (high - low) * num_bins[i]
        for t in range(len(rows)):
            rows[t] += stride * int(position + offsets[t, i])
        stride *= num_bins[i] + 1
    for t in range(len(rows)):
        rows[t] += stride * t


@inner_loop
def values_of(weights: np.ndarray, rows: np.ndarray) -> tuple[float, float]:
    left = right = 0.0
    for row in rows:
        left += weights[row, 0]
        right += weights[row, 1]
    return left, right


@inner_loop
def best_action(weights: np.ndarray, rows: np.ndarray) -> int:
    left, right = values_of(weights, rows)
    return 1 if right > left else 0


@inner_loop
def learn(
    weights: np.ndarray,
    rows: np.ndarray,
    action: int,
    next_rows: np.ndarray,
    fallen: bool,
    rates: tuple[float, float],
) -> None:
    eta, gamma = rates
    target = -1.0 if fallen else gamma * max(values_of(weights, next_rows))
    step = eta / len(rows) * (target - values_of(weights, rows)[action])
    for row in rows:
        weights[row, action] += step


@numba.njit(cache=True, nogil=True)
def train_episode(
    weights: np.ndarray,
    state: State,
    limit: int,
    tiling: Tiling,
    rates: tuple[float, float],
) -> int:
    """Play one episode from `state`, learning from every step. Return the steps taken."""
    rows = np.empty((4, len(tiling[2])), dtype=np.int64)
    here, there, image, next_image = rows[0], rows[1], rows[2], rows[3]
    find_tiles(state, 1.0, tiling, here)
    find_tiles(state, -1.0, tiling, image)
    steps, fallen = 0, False
    while steps < limit and not fallen:
        action = best_action(weights, here)
        state, fallen = advance(state, action)
        steps += 1
        find_tiles(state, 1.0, tiling, there)
        learn(weights, here, action, there, fallen, rates)
        here, there = there, here
        find_tiles(state, -1.0, tiling, next_image)
        learn(weights, image, 1 - action, next_image, fallen, rates)
        image, next_image = next_image, image
    return steps


@numba.njit(cache=True, nogil=True)
def holds(weights: np.ndarray, state: State, limit: int, tiling: Tiling) -> bool:
    """Whether the greedy policy, learning nothing, lasts `limit` steps from `state`."""
    rows = np.empty(len(tiling[2]), dtype=np.int64)
    for _ in range(limit):
        find_tiles(state, 1.0, tiling, rows)
        state, fallen = advance(state, best_action(weights, rows))
        if fallen:
            return False
    return True
