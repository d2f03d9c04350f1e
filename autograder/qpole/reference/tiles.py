"""Lesson 14: tile coding, and the semi-gradient update."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from qpole.reference.q_update import td_target

__all__ = [
    "TileAgent",
    "TileSettings",
    "active_tiles",
    "semi_gradient_update",
    "tile_offsets",
    "tile_values",
]


@dataclass(frozen=True)
class TileSettings:
    """How a tile-coded agent sees and learns."""

    ranges: tuple[tuple[float, float], ...]  # a (low, high) pair per variable
    num_bins: tuple[int, ...]  # per variable, how many tile widths fit into its range
    num_tilings: int
    eta: float  # learning rate
    gamma: float  # discount


def tile_offsets(num_tilings: int, num_variables: int) -> np.ndarray:
    """Return each tiling's offset along each variable, in tile widths: a row per tiling."""
    odd_numbers = 2 * np.arange(num_variables) + 1
    shifts = np.outer(np.arange(num_tilings), odd_numbers)
    return shifts % num_tilings / num_tilings


def active_tiles(
    observation: np.ndarray,
    ranges: Sequence[tuple[float, float]],
    num_bins: Sequence[int],
    offsets: np.ndarray,
) -> np.ndarray:
    """Return the row of the tile that holds `observation`, in each tiling."""
    rows = np.zeros(len(offsets), dtype=int)
    stride = 1
    for value, (low, high), num, offset in zip(observation, ranges, num_bins, offsets.T):
        clipped = min(max(float(value), low), high)
        position = (clipped - low) / (high - low) * num
        rows += stride * (position + offset).astype(int)  # for all the tilings at once
        stride *= num + 1
    return rows + stride * np.arange(len(offsets))


def tile_values(weights: np.ndarray, tiles: np.ndarray) -> np.ndarray:
    """Return each action's value, in a state whose active tiles are `tiles`."""
    return weights[tiles].sum(axis=0)


def semi_gradient_update(
    weights: np.ndarray,
    tiles: np.ndarray,
    action: int,
    reward: float,
    next_tiles: np.ndarray,
    terminated: bool,
    eta: float,
    gamma: float,
) -> None:
    """Change `weights` in place, so that one value moves the fraction `eta` to its target."""
    target = td_target(reward, tile_values(weights, next_tiles), gamma, terminated)
    error = target - tile_values(weights, tiles)[action]
    weights[tiles, action] += eta / len(tiles) * error


class TileAgent:
    """A greedy Q-learning agent whose values are sums of tiles' weights."""

    def __init__(self, settings: TileSettings, num_actions: int) -> None:
        """Make `self.weights`, and keep whatever the other methods will need."""
        self.settings = settings
        self.offsets = tile_offsets(settings.num_tilings, len(settings.num_bins))
        tiles_per_tiling = math.prod(num + 1 for num in settings.num_bins)
        self.weights = np.zeros((settings.num_tilings * tiles_per_tiling, num_actions))

    def tiles_of(self, observation: np.ndarray) -> np.ndarray:
        """Return the rows of the active tiles for `observation`."""
        return active_tiles(observation, self.settings.ranges, self.settings.num_bins, self.offsets)

    def get_action(self, observation: np.ndarray, episode: int) -> int:
        """Return the action of highest value, or the first such action if there is a tie."""
        return int(tile_values(self.weights, self.tiles_of(observation)).argmax())

    def update_q_function(
        self,
        observation: np.ndarray,
        action: int,
        reward: float,
        next_observation: np.ndarray,
        terminated: bool,
    ) -> None:
        """Learn from one step, at the `eta` and `gamma` of the settings."""
        here, there = self.tiles_of(observation), self.tiles_of(next_observation)
        eta, gamma = self.settings.eta, self.settings.gamma
        semi_gradient_update(self.weights, here, action, reward, there, terminated, eta, gamma)
