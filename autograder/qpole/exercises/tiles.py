"""Lesson 14: cases and hints."""

import math
from dataclasses import asdict
from typing import Any

import numpy as np

from qpole import reference
from qpole.checks.cases import (
    Behaviour,
    Call,
    Case,
    Mismatch,
    Piece,
    TableUpdate,
    changed_cells,
    copies_of,
    draw,
    ramp,
    with_variations,
)
from qpole.checks.exercise import Exercise
from qpole.checks.values import plain, shown, shown_call
from qpole.exercises import q_update
from qpole.exercises.arrays import ArrayCall, IndexCall
from qpole.reference import TileSettings

Ranges = tuple[tuple[float, float], ...]


def _offset_cases(rng: np.random.Generator) -> list[Call]:
    sizes = [(4, 2), (2, 1), (1, 3), (8, 3), (3, 4), (32, 4)]
    sizes += [(int(rng.integers(5, 20)), int(rng.integers(1, 7))) for _ in range(8)]
    return [ArrayCall(num_tilings=tilings, num_variables=count) for tilings, count in sizes]


TILE_OFFSETS = Exercise(
    reference.tile_offsets,
    _offset_cases,
    hints=(
        "Tiling 3 of 4 moves 9 quarters along variable 1. Why is that the same as 1 quarter?",
        "A shift by a whole tile gives the same grid again, so only the remainder counts. In "
        "Python, the remainder of a divided by b is `a % b`.",
        "Make an array of zeros with a row per tiling and a column per variable. Fill it in two "
        "loops: multiply the tiling's number by the variable's odd number, take the remainder, "
        "and divide.",
    ),
)


def _grid(
    rng: np.random.Generator, variables: int, sizes: list[int]
) -> tuple[Ranges, tuple[int, ...]]:
    """Ranges and bins whose edges floats hold exactly, so that all right formulas agree there."""
    num_bins = tuple(rng.permutation(sizes)[:variables].tolist())
    lows = (rng.integers(-12, 5, variables) / 4).tolist()
    widths = rng.choice([0.25, 0.5, 2.0], variables).tolist()
    ranges = tuple((low, low + num * width) for low, num, width in zip(lows, num_bins, widths))
    return ranges, num_bins


def _observation(
    rng: np.random.Generator, ranges: Ranges, num_bins: tuple[int, ...], tilings: int
) -> np.ndarray:
    """An observation inside the ranges, and well away from every tiling's edges."""
    values = []
    for (low, high), num in zip(ranges, num_bins):
        cells = num * tilings
        values.append(low + (rng.integers(cells) + rng.uniform(0.2, 0.8)) * (high - low) / cells)
    return np.round(values, 3)


def _tile_cases(rng: np.random.Generator) -> list[Call]:
    def case(variables: int, outside: bool) -> Call:
        ranges, num_bins = _grid(rng, variables, [1, 2, 3, 4, 5])
        tilings = int(rng.integers(2, 9))
        observation = _observation(rng, ranges, num_bins, tilings)
        if outside:
            observation[rng.integers(variables)] += rng.choice([-12, 12])
        offsets = rng.integers(tilings, size=(tilings, variables)) / tilings
        return IndexCall(observation=observation, ranges=ranges, num_bins=num_bins, offsets=offsets)

    line = {"ranges": ((0.0, 4.0),), "num_bins": (2,), "offsets": np.array([[0.0], [0.5]])}
    square = {
        "ranges": ((0.0, 4.0), (-1.0, 1.0)),
        "num_bins": (2, 4),
        "offsets": np.array([[0.0, 0.0], [0.5, 0.5]]),
    }
    return [
        *(IndexCall(observation=np.array([value]), **line) for value in (1.5, 0.5, 2.5, 3.5)),
        *(IndexCall(observation=np.array(pair), **square) for pair in ([1.5, 0.1], [3.2, -0.6])),
        *(IndexCall(observation=np.array([value]), **line) for value in (2.0, 1.0, 4.0, 9.0, -7.0)),
        *(case(2 + i % 3, outside=i >= 12) for i in range(24)),
    ]


ACTIVE_TILES = Exercise(
    reference.active_tiles,
    _tile_cases,
    hints=(
        "Take one tiling. It is lesson 02's grid, moved a little. How many tiles does it have "
        "along each variable, and how many rows come before its first one?",
        "Per variable: clip, measure the position in tile widths, add the offset, round down. "
        "That gives the digits. Each variable has one more tile than `num_bins` says, so the "
        "strides are products of `num + 1`.",
        "Start with an array of integer zeros, one per tiling, and a `stride` of 1. For each "
        "variable, get its digit in all the tilings at once, add `stride` times those digits, and "
        "multiply `stride` by the size. After the loop, `stride` is the size of a tiling: add it "
        "times each tiling's number, which `np.arange` gives.",
    ),
)


def _some_tiles(rng: np.random.Generator, tilings: int) -> np.ndarray:
    """One row from each tiling, where a tiling has two rows."""
    return 2 * np.arange(tilings) + rng.integers(2, size=tilings)


_WEIGHTS = np.array([[1.0, 2.0], [3.0, -1.0], [0.5, 4.0], [2.0, 6.0]])


def _value_cases(rng: np.random.Generator) -> list[Call]:
    def case(decimals: int | None) -> Call:
        tilings, actions = int(rng.integers(1, 6)), int(rng.integers(2, 6))
        weights = draw(rng, -3, 3, decimals, 2 * tilings, actions)
        return ArrayCall(weights=weights, tiles=_some_tiles(rng, tilings))

    fixed = [ArrayCall(weights=_WEIGHTS, tiles=np.array(tiles)) for tiles in ([0, 3], [1, 2], [1])]
    return [*fixed, *ramp(case, 16)]


TILE_VALUES = Exercise(
    reference.tile_values,
    _value_cases,
    hints=(
        "What shape does `weights[tiles]` have, and what shape should the result have?",
        "It has a row per active tile and a column per action. Add up each column.",
        "Pick the rows with `weights[tiles]`, and call `sum` with the axis that runs down them.",
    ),
)


class _WeightUpdate(TableUpdate):
    """Call a function that changes its `weights` argument in place, and compare the weights."""

    table_name, row_name = "weights", "tile"


def _update_cases(rng: np.random.Generator) -> list[Call]:
    def case(decimals: int | None) -> Call:
        tilings, actions = int(rng.integers(1, 6)), int(rng.integers(2, 6))
        return _WeightUpdate(
            weights=draw(rng, -3, rng.choice([3, -0.1]), decimals, 2 * tilings, actions),
            tiles=_some_tiles(rng, tilings),
            action=int(rng.integers(actions)),
            reward=draw(rng, -2, 2, decimals),
            next_tiles=_some_tiles(rng, tilings),
            terminated=bool(rng.random() < 0.3),
            eta=draw(rng, 0.03, 0.97, decimals),
            gamma=draw(rng, 0.1, 1, decimals),
        )

    fixed = [
        _WeightUpdate(
            weights=_WEIGHTS,
            tiles=np.array([0, 2]),
            action=action,
            reward=reward,
            next_tiles=np.array(following),
            terminated=terminated,
            eta=0.25,
            gamma=0.9,
        )
        for action, reward, following, terminated in [
            (0, 1.0, [1, 3], False),
            (1, -1.0, [1, 3], True),
            (1, 0.0, [0, 3], False),
        ]
    ]
    return [*fixed, *with_variations(ramp(case, 30), "eta", "gamma", "reward")]


SEMI_GRADIENT_UPDATE = Exercise(
    reference.semi_gradient_update,
    _update_cases,
    builds_on=[q_update.TD_TARGET, TILE_VALUES],
    hints=(
        "If each of 8 weights grows by 0.1, by how much does their sum grow?",
        "There is one target and one error, as in lesson 03, but both come from sums of weights. "
        "The active tiles share the change equally.",
        "Get the target from `td_target` and the values of `next_tiles`. Subtract the present "
        "value of `action` in `tiles`. Only then change the weights: add `eta` times that error, "
        "divided by the number of tiles, to each active tile in the action's column.",
    ),
)


class _AgentCase(Case):
    """An agent with random settings, and random weights to put into it."""

    def __init__(self, rng: np.random.Generator, variables: int) -> None:
        ranges, num_bins = _grid(rng, variables, [1, 2, 2, 3])
        tilings, self.actions = int(rng.integers(5, 9)), int(rng.integers(2, 6))
        eta, gamma = draw(rng, 0.05, 0.4, 2), draw(rng, 0.5, 0.95, 2)
        self.settings = TileSettings(ranges, num_bins, tilings, eta, gamma)
        self.shape = [tilings * math.prod(num + 1 for num in num_bins), self.actions]
        self.weights = draw(rng, -1, 1, 2, *self.shape)
        self.here, self.there = (_observation(rng, ranges, num_bins, tilings) for _ in range(2))

    def describe(self, name: str) -> str:
        settings = shown_call("TileSettings", asdict(self.settings))
        return f"{name}({settings}, num_actions={self.actions})"

    def build(self, piece: Piece) -> Any:
        agent = piece(self.settings, self.actions)
        piece(TileSettings(((0, 1),), (1,), 1, 0.5, 0.5), 2)  # two of them must not share anything
        return agent

    def filled(self, piece: Piece) -> Any:
        agent = self.build(piece)
        agent.weights[:] = self.weights
        return agent


class _Start(_AgentCase):
    part = "__init__"

    def describe(self, name: str) -> str:
        return f"the weights of {super().describe(name)}"

    def observe(self, piece: Piece, seen: Behaviour) -> None:
        weights = self.build(piece).weights
        if not isinstance(weights, np.ndarray):
            seen["weights"] = f"a {type(weights).__name__}"
            return
        values = "not all zero" if weights.any() else "all zero"
        kind = "floats" if weights.dtype.kind == "f" else "integers"
        seen["weights"] = f"a NumPy array of {kind}, of shape {weights.shape}, {values}"

    def compare(self, seen: Behaviour, right: Behaviour) -> Mismatch | None:
        if seen["weights"] == right["weights"]:
            return None
        return Mismatch(right["weights"], seen["weights"])


class _Tiles(_AgentCase):
    part = "tiles_of"

    def __init__(self, rng: np.random.Generator, variables: int) -> None:
        super().__init__(rng, variables)
        self.call: Call = IndexCall(observation=self.here)

    def describe(self, name: str) -> str:
        return f"{super().describe(name)}\n.{self.call.describe(self.part)}"

    def observe(self, piece: Piece, seen: Behaviour) -> None:
        self.call.observe(getattr(self.filled(piece), self.part), seen)

    def compare(self, seen: Behaviour, right: Behaviour) -> Mismatch | None:
        return self.call.compare(seen, right)

    def same_fault(self, seen: Behaviour, example: Behaviour, right: Behaviour) -> bool:
        return self.call.same_fault(seen, example, right)


class _Action(_Tiles):
    part = "get_action"

    def __init__(self, rng: np.random.Generator, variables: int, tied: bool) -> None:
        super().__init__(rng, variables)
        self.call = Call(observation=self.here, episode=int(rng.integers(3)))
        # Sums of eighths are exact, so a tie is a tie in any order of adding up.
        self.weights = rng.integers(-8, 9, self.shape) / 8 - rng.choice([0, 2])
        if tied:
            self.weights[:] = self.weights[:, :1]

    def describe(self, name: str) -> str:
        agent = self.filled(reference.TileAgent)
        values = reference.tile_values(self.weights, agent.tiles_of(self.here))
        return f"{super().describe(name)}\nIts weights give the values {shown(plain(values))}."

    def compare(self, seen: Behaviour, right: Behaviour) -> Mismatch | None:
        mismatch = super().compare(seen, right)
        if mismatch is None and type(seen["value"]) is not int:
            return Mismatch(f"the integer {right['value']}", shown(seen["value"]), "wrong-type")
        return mismatch


class _Step(_AgentCase):
    part = "update_q_function"

    def __init__(self, rng: np.random.Generator, variables: int, terminated: bool) -> None:
        super().__init__(rng, variables)
        self.step = {
            "observation": self.here,
            "action": int(rng.integers(self.actions)),
            "reward": draw(rng, -2, 2, 1),
            "next_observation": self.there,
            "terminated": terminated,
        }
        self.update = _WeightUpdate(weights=self.weights)

    def describe(self, name: str) -> str:
        return f"{super().describe(name)}, with random weights\n.{shown_call(self.part, self.step)}"

    def observe(self, piece: Piece, seen: Behaviour) -> None:
        agent = self.filled(piece)
        agent.update_q_function(*copies_of(self.step).values())
        seen["cells"] = changed_cells(self.weights, agent.weights)

    def compare(self, seen: Behaviour, right: Behaviour) -> Mismatch | None:
        return self.update.compare(seen, right)


def _agent_cases(rng: np.random.Generator) -> list[Case]:
    return [
        *(_Start(rng, variables) for variables in (1, 2, 4)),
        *(_Tiles(rng, 1 + i % 4) for i in range(6)),
        *(_Action(rng, 1 + i % 3, tied=i >= 14) for i in range(18)),
        *(_Step(rng, 1 + i % 3, terminated=i % 4 == 1) for i in range(10)),
    ]


TILE_AGENT = Exercise(
    reference.TileAgent,
    _agent_cases,
    builds_on=[TILE_OFFSETS, ACTIVE_TILES, SEMI_GRADIENT_UPDATE],
    hints=(
        "Lesson 05's `Brain` turned an observation into one row, and then called your functions. "
        "What does this agent turn an observation into?",
        "`__init__` keeps the settings and the offsets, and makes a row of zeros for every tile "
        "of every tiling. The other methods start with `self.tiles_of`.",
        "`tiles_of`: `active_tiles`. `get_action`: `tile_values`, then `argmax`. "
        "`update_q_function`: the tiles of both observations, then `semi_gradient_update` with "
        "the `eta` and `gamma` of the settings, unchanged.",
    ),
)
