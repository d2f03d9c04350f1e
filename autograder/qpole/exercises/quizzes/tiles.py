"""Lesson 14: quiz questions."""

from typing import Any

import numpy as np

from qpole.checks.cases import Call
from qpole.checks.quiz import Problem, quiz_on
from qpole.exercises.quizzes._numbers import (
    Rng,
    different,
    floats,
    headed,
    listed,
    pick,
    rows_of,
    whole,
)
from qpole.exercises.tiles import ACTIVE_TILES, SEMI_GRADIENT_UPDATE, TILE_OFFSETS, TILE_VALUES


@quiz_on(TILE_OFFSETS)
def offsets(rng: Rng) -> Problem:
    tilings = pick(rng, 4, 8, 10, 20)
    tiling = whole(rng, 1, min(tilings, 10) - 1)
    return Problem(
        f"There are {tilings} tilings of three variables. Tiling 0 is not moved. From each tiling "
        f"to the next, the variables move by 1, 3 and 5 steps of 1/{tilings} of a tile, and whole "
        f"tiles are dropped, so 1.3 becomes 0.3. What are the offsets of tiling {tiling}, in tile "
        "widths?",
        lambda tile_offsets: tile_offsets(tilings, 3)[tiling],
        mistakes=[
            "no-remainder",
            "not-divided",
            "along-the-diagonal",
            "not-the-odd-numbers",
            "tilings-from-one",
        ],
    )


@quiz_on(ACTIVE_TILES)
def active_rows(rng: Rng) -> Problem:
    low, num = pick(rng, -8, -6, -4, -3, 2, 4, 5, 6), whole(rng, 3, 6)
    value = low + whole(rng, 0, 4 * num - 1) + 0.5
    high = low + 4 * num
    return Problem(
        f"One variable ranges from {low} to {high}, which is {num} tile widths. Two tilings have "
        "the offsets 0 and 0.5, which are added to the position in tile widths. Each tiling has "
        "one extra tile, and tiling 1's rows follow tiling 0's. Which rows, counted from 0, are "
        f"active when the variable is {value}?",
        lambda active: active(floats([value]), [(low, high)], [num], floats([[0], [0.5]])),
        mistakes=[
            "tilings-share-rows",
            "no-extra-tile",
            "rounded-to-nearest",
            "tiles-too-narrow",
            "low-not-subtracted",
        ],
    )


@quiz_on(TILE_VALUES)
def values_of_a_state(rng: Rng) -> Problem:
    weights, tiles = rows_of(rng, 4, 2, 9), [whole(rng, 0, 1), whole(rng, 2, 3)]
    return Problem(
        "These are the weights of two tilings. In some state, the active tiles are in rows "
        f"{listed(tiles)}. What are the values of actions 0 and 1 there?",
        Call(weights=floats(weights), tiles=np.array(tiles)),
        headed(weights, "Row"),
        ["averaged", "wrong-axis", "all-tiles"],
    )


@quiz_on(SEMI_GRADIENT_UPDATE)
def one_weight(rng: Rng) -> Problem:
    weights, eta = rows_of(rng, 4, 2, 8), pick(rng, 0.2, 0.4)
    action, [reward] = whole(rng, 0, 1), different(rng, 1, -5, 5)

    def new_weight(update: Any) -> float:
        update(
            table := floats(weights),
            np.array([0, 2]),
            action,
            reward,
            np.array([1, 3]),
            False,
            eta,
            0.5,
        )
        return table[0, action]

    return Problem(
        f"With the tiles in rows 0 and 2 active, an agent takes action {action} and earns "
        f"{reward}. Then rows 1 and 3 are active, and the episode goes on. The update moves the "
        f"action's value the fraction η = {eta} of the way to its Q-learning target, and γ = 0.5. "
        f"What is the "
        f"new weight in row 0 for action {action}?",
        new_weight,
        headed(weights, "Row"),
        [
            "step-not-shared",
            "error-per-tile",
            "away-from-target",
            "never-looks-ahead",
            "next-weights-not-summed",
            "weights-overwritten",
        ],
    )


@quiz_on(SEMI_GRADIENT_UPDATE, TILE_VALUES)
def neighbour(rng: Rng) -> Problem:
    tilings, eta = pick(rng, 4, 5, 8), pick(rng, 0.1, 0.2, 0.5)
    shared, [reward] = whole(rng, 2, tilings - 1), different(rng, 1, -80, 80, 20)
    tiles = np.arange(tilings)

    def value_nearby(update: Any, values: Any) -> float:
        weights = np.zeros((2 * tilings, 1))
        update(weights, tiles, 0, reward, tiles + tilings, True, eta, 0.5)
        return values(weights, np.where(tiles < shared, tiles, tiles + tilings))[0]

    return Problem(
        f"There are {tilings} tilings, and all weights are 0. An action in state s earns {reward} "
        f"and terminates. The update moves its value the fraction η = {eta} of the way to its "
        f"target. Another state shares {shared} of its active tiles with s. What is the same "
        "action's value there now?",
        value_nearby,
        mistakes=["step-not-shared", "averaged", "all-tiles", "away-from-target", "changes-a-copy"],
    )
