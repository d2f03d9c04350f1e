"""Lesson 14: known mistakes."""

import math

import numpy as np

from qpole.exercises.tiles import (
    ACTIVE_TILES,
    SEMI_GRADIENT_UPDATE,
    TILE_AGENT,
    TILE_OFFSETS,
    TILE_VALUES,
)
from qpole.reference import (
    TileAgent,
    semi_gradient_update,
    td_target,
    tile_offsets,
    tile_values,
)


@TILE_OFFSETS.mistake
def no_remainder(num_tilings, num_variables):
    """Some offsets are a whole tile or more. Take the remainder, so that each is at least 0 and
    below 1."""
    odd_numbers = 2 * np.arange(num_variables) + 1
    shifts = np.outer(np.arange(num_tilings), odd_numbers)
    return shifts / num_tilings


@TILE_OFFSETS.mistake
def not_divided(num_tilings, num_variables):
    """These offsets are whole numbers of small steps. Divide by `num_tilings`, to get them in tile
    widths."""
    odd_numbers = 2 * np.arange(num_variables) + 1
    shifts = np.outer(np.arange(num_tilings), odd_numbers)
    return shifts % num_tilings


@TILE_OFFSETS.mistake
def along_the_diagonal(num_tilings, num_variables):
    """Every variable gets the same offset, so the tilings line up along a diagonal. Variable i
    moves 2i + 1 times as far as variable 0."""
    odd_numbers = np.ones(num_variables)
    shifts = np.outer(np.arange(num_tilings), odd_numbers)
    return shifts % num_tilings / num_tilings


@TILE_OFFSETS.mistake
def not_the_odd_numbers(num_tilings, num_variables):
    """The variables move by the wrong multiples. They should be the odd numbers 1, 3, 5 and so on,
    which is 2i + 1 with i counted from 0."""
    odd_numbers = np.arange(num_variables) + 1
    shifts = np.outer(np.arange(num_tilings), odd_numbers)
    return shifts % num_tilings / num_tilings


@not_the_odd_numbers.also
def _(num_tilings, num_variables):
    odd_numbers = 2 * np.arange(num_variables) - 1
    shifts = np.outer(np.arange(num_tilings), odd_numbers)
    return shifts % num_tilings / num_tilings


@not_the_odd_numbers.also
def _(num_tilings, num_variables):
    odd_numbers = 2 * np.arange(num_variables) + 3
    shifts = np.outer(np.arange(num_tilings), odd_numbers)
    return shifts % num_tilings / num_tilings


@not_the_odd_numbers.also
def _(num_tilings, num_variables):
    odd_numbers = 2 * np.arange(num_variables)
    shifts = np.outer(np.arange(num_tilings), odd_numbers)
    return shifts % num_tilings / num_tilings


@TILE_OFFSETS.mistake
def transposed(num_tilings, num_variables):
    """Rows and columns are swapped. A row is a tiling, and a column is a variable."""
    odd_numbers = 2 * np.arange(num_variables) + 1
    shifts = np.outer(np.arange(num_tilings), odd_numbers)
    return (shifts % num_tilings / num_tilings).T


@TILE_OFFSETS.mistake
def tilings_from_one(num_tilings, num_variables):
    """The tilings are counted from 1. Count them from 0, so that the first one is not moved."""
    odd_numbers = 2 * np.arange(num_variables) + 1
    shifts = np.outer(np.arange(1, num_tilings + 1), odd_numbers)
    return shifts % num_tilings / num_tilings


@TILE_OFFSETS.mistake
def rounded_to_zero(num_tilings, num_variables):
    """Every offset is 0. An array of integers cannot hold a fraction, and `//` rounds one down: use
    floats and `/`."""
    odd_numbers = 2 * np.arange(num_variables) + 1
    shifts = np.outer(np.arange(num_tilings), odd_numbers)
    return shifts % num_tilings // num_tilings


@ACTIVE_TILES.mistake
def tilings_share_rows(observation, ranges, num_bins, offsets):
    """Every tiling numbers its tiles from 0, so different tiles would share a weight. Tiling t
    starts after all the rows of the t tilings before it."""
    rows = np.zeros(len(offsets), dtype=int)
    stride = 1
    for value, (low, high), num, offset in zip(observation, ranges, num_bins, offsets.T):
        clipped = min(max(float(value), low), high)
        position = (clipped - low) / (high - low) * num
        rows += stride * (position + offset).astype(int)
        stride *= num + 1
    return rows


@ACTIVE_TILES.mistake
def tilings_overlap(observation, ranges, num_bins, offsets):
    """The tilings start at the wrong rows. Each needs as many rows as it has tiles: the product of
    `num + 1` over all the variables."""
    rows = np.zeros(len(offsets), dtype=int)
    stride = 1
    for value, (low, high), num, offset in zip(observation, ranges, num_bins, offsets.T):
        clipped = min(max(float(value), low), high)
        position = (clipped - low) / (high - low) * num
        rows += stride * (position + offset).astype(int)
        stride *= num + 1
    return rows + math.prod(num_bins) * np.arange(len(offsets))


@tilings_overlap.also
def _(observation, ranges, num_bins, offsets):
    rows = np.zeros(len(offsets), dtype=int)
    stride = 1
    for value, (low, high), num, offset in zip(observation, ranges, num_bins, offsets.T):
        clipped = min(max(float(value), low), high)
        position = (clipped - low) / (high - low) * num
        rows += stride * (position + offset).astype(int)
        stride *= num + 1
    return rows + np.arange(len(offsets))


@tilings_overlap.also
def _(observation, ranges, num_bins, offsets):
    rows = np.zeros(len(offsets), dtype=int)
    stride = 1
    for value, (low, high), num, offset in zip(observation, ranges, num_bins, offsets.T):
        clipped = min(max(float(value), low), high)
        position = (clipped - low) / (high - low) * num
        rows += stride * (position + offset).astype(int)
        stride *= num + 1
    return rows + sum(num + 1 for num in num_bins) * np.arange(len(offsets))


@ACTIVE_TILES.mistake
def no_extra_tile(observation, ranges, num_bins, offsets):
    """This counts `num` tiles along a variable. A tiling that has been moved needs one more to
    cover the range, so the sizes are `num + 1`."""
    rows = np.zeros(len(offsets), dtype=int)
    stride = 1
    for value, (low, high), num, offset in zip(observation, ranges, num_bins, offsets.T):
        clipped = min(max(float(value), low), high)
        position = (clipped - low) / (high - low) * num
        rows += stride * (position + offset).astype(int)
        stride *= num
    return rows + stride * np.arange(len(offsets))


@no_extra_tile.also
def _(observation, ranges, num_bins, offsets):
    rows = np.zeros(len(offsets), dtype=int)
    stride = 1
    for value, (low, high), num, offset in zip(observation, ranges, num_bins, offsets.T):
        clipped = min(max(float(value), low), high)
        position = (clipped - low) / (high - low) * num
        rows += stride * (position + offset).astype(int)
        stride *= num
    return rows + math.prod(num + 1 for num in num_bins) * np.arange(len(offsets))


@ACTIVE_TILES.mistake
def tiles_too_narrow(observation, ranges, num_bins, offsets):
    """The range is cut into `num + 1` widths. It is `num` widths long: the extra tile only covers
    what the offset pushes past the end."""
    rows = np.zeros(len(offsets), dtype=int)
    stride = 1
    for value, (low, high), num, offset in zip(observation, ranges, num_bins, offsets.T):
        clipped = min(max(float(value), low), high)
        position = (clipped - low) / (high - low) * (num + 1)
        rows += stride * (position + offset).astype(int)
        stride *= num + 1
    return rows + stride * np.arange(len(offsets))


@ACTIVE_TILES.mistake
def not_clipped(observation, ranges, num_bins, offsets):
    """A value outside its range gets a tile that belongs to something else. Clip it to the range
    first."""
    rows = np.zeros(len(offsets), dtype=int)
    stride = 1
    for value, (low, high), num, offset in zip(observation, ranges, num_bins, offsets.T):
        clipped = value
        position = (clipped - low) / (high - low) * num
        rows += stride * (position + offset).astype(int)
        stride *= num + 1
    return rows + stride * np.arange(len(offsets))


@not_clipped.also
def _(observation, ranges, num_bins, offsets):
    rows = np.zeros(len(offsets), dtype=int)
    stride = 1
    for value, (low, high), num, offset in zip(observation, ranges, num_bins, offsets.T):
        clipped = value
        position = (clipped - low) / (high - low) * num
        rows += stride * np.floor(position + offset).astype(int)
        stride *= num + 1
    return rows + stride * np.arange(len(offsets))


@not_clipped.also
def _(observation, ranges, num_bins, offsets):
    rows = np.zeros(len(offsets), dtype=int)
    stride = 1
    for value, (low, high), num, offset in zip(observation, ranges, num_bins, offsets.T):
        clipped = max(value, low)
        position = (clipped - low) / (high - low) * num
        rows += stride * (position + offset).astype(int)
        stride *= num + 1
    return rows + stride * np.arange(len(offsets))


@not_clipped.also
def _(observation, ranges, num_bins, offsets):
    rows = np.zeros(len(offsets), dtype=int)
    stride = 1
    for value, (low, high), num, offset in zip(observation, ranges, num_bins, offsets.T):
        clipped = min(value, high)
        position = (clipped - low) / (high - low) * num
        rows += stride * (position + offset).astype(int)
        stride *= num + 1
    return rows + stride * np.arange(len(offsets))


@ACTIVE_TILES.mistake
def offsets_unused(observation, ranges, num_bins, offsets):
    """The offsets make no difference, so all the tilings are the same grid. Add the offset before
    you round down."""
    rows = np.zeros(len(offsets), dtype=int)
    stride = 1
    for value, (low, high), num, offset in zip(observation, ranges, num_bins, offsets.T):
        clipped = min(max(float(value), low), high)
        position = (clipped - low) / (high - low) * num
        rows += stride * (int(position) + offset).astype(int)
        stride *= num + 1
    return rows + stride * np.arange(len(offsets))


@ACTIVE_TILES.mistake
def offset_subtracted(observation, ranges, num_bins, offsets):
    """The offset is subtracted from the position. It should be added."""
    rows = np.zeros(len(offsets), dtype=int)
    stride = 1
    for value, (low, high), num, offset in zip(observation, ranges, num_bins, offsets.T):
        clipped = min(max(float(value), low), high)
        position = (clipped - low) / (high - low) * num
        rows += stride * (position - offset).astype(int)
        stride *= num + 1
    return rows + stride * np.arange(len(offsets))


@offset_subtracted.also
def _(observation, ranges, num_bins, offsets):
    rows = np.zeros(len(offsets), dtype=int)
    stride = 1
    for value, (low, high), num, offset in zip(observation, ranges, num_bins, offsets.T):
        clipped = min(max(float(value), low), high)
        position = (clipped - low) / (high - low) * num
        rows += stride * np.floor(position - offset).astype(int)
        stride *= num + 1
    return rows + stride * np.arange(len(offsets))


@ACTIVE_TILES.mistake
def offset_in_wrong_units(observation, ranges, num_bins, offsets):
    """The offset is added to the value itself. It is measured in tile widths, so add it to the
    position."""
    rows = np.zeros(len(offsets), dtype=int)
    stride = 1
    for value, (low, high), num, offset in zip(observation, ranges, num_bins, offsets.T):
        clipped = min(max(float(value), low), high)
        position = (clipped - low) / (high - low) * num
        rows += stride * (position + offset * num / (high - low)).astype(int)
        stride *= num + 1
    return rows + stride * np.arange(len(offsets))


@ACTIVE_TILES.mistake
def rounded_to_nearest(observation, ranges, num_bins, offsets):
    """This rounds to the nearest whole number. Round down: positions from 1 to just below 2 all lie
    in tile 1."""
    rows = np.zeros(len(offsets), dtype=int)
    stride = 1
    for value, (low, high), num, offset in zip(observation, ranges, num_bins, offsets.T):
        clipped = min(max(float(value), low), high)
        position = (clipped - low) / (high - low) * num
        rows += stride * np.round(position + offset).astype(int)
        stride *= num + 1
    return rows + stride * np.arange(len(offsets))


@ACTIVE_TILES.mistake
def low_not_subtracted(observation, ranges, num_bins, offsets):
    """The position is measured from zero. Measure it from `low`, the start of the range."""
    rows = np.zeros(len(offsets), dtype=int)
    stride = 1
    for value, (low, high), num, offset in zip(observation, ranges, num_bins, offsets.T):
        clipped = min(max(float(value), low), high)
        position = clipped / (high - low) * num
        rows += stride * (position + offset).astype(int)
        stride *= num + 1
    return rows + stride * np.arange(len(offsets))


@low_not_subtracted.also
def _(observation, ranges, num_bins, offsets):
    rows = np.zeros(len(offsets), dtype=int)
    stride = 1
    for value, (low, high), num, offset in zip(observation, ranges, num_bins, offsets.T):
        clipped = min(max(float(value), low), high)
        position = clipped / (high - low) * num
        rows += stride * np.floor(position + offset).astype(int)
        stride *= num + 1
    return rows + stride * np.arange(len(offsets))


@ACTIVE_TILES.mistake
def last_variable_first(observation, ranges, num_bins, offsets):
    """The digits are combined in the opposite order. As in lesson 02, the first variable has stride
    1."""
    rows = np.zeros(len(offsets), dtype=int)
    stride = 1
    for value, (low, high), num, offset in list(zip(observation, ranges, num_bins, offsets.T))[
        ::-1
    ]:
        clipped = min(max(float(value), low), high)
        position = (clipped - low) / (high - low) * num
        rows += stride * (position + offset).astype(int)
        stride *= num + 1
    return rows + stride * np.arange(len(offsets))


@ACTIVE_TILES.mistake
def rows_are_floats(observation, ranges, num_bins, offsets):
    """The numbers are right, but they are floats, and NumPy cannot pick rows with floats.
    `np.floor` and `np.zeros` both give floats: finish with `.astype(int)`."""
    rows = np.zeros(len(offsets))
    stride = 1
    for value, (low, high), num, offset in zip(observation, ranges, num_bins, offsets.T):
        clipped = min(max(float(value), low), high)
        position = (clipped - low) / (high - low) * num
        rows += stride * (position + offset).astype(int)
        stride *= num + 1
    return rows + stride * np.arange(len(offsets))


@ACTIVE_TILES.mistake
def rows_in_a_list(observation, ranges, num_bins, offsets):
    """The numbers are right, but they are in a list. Return `np.array` of that list."""
    rows = np.zeros(len(offsets), dtype=int)
    stride = 1
    for value, (low, high), num, offset in zip(observation, ranges, num_bins, offsets.T):
        clipped = min(max(float(value), low), high)
        position = (clipped - low) / (high - low) * num
        rows += stride * (position + offset).astype(int)
        stride *= num + 1
    return list(rows + stride * np.arange(len(offsets)))


@TILE_VALUES.mistake
def averaged(weights, tiles):
    """This averages the active tiles' weights. A value is their sum."""
    return weights[tiles].mean(axis=0)


@TILE_VALUES.mistake
def wrong_axis(weights, tiles):
    """This adds along each row, which gives a number per tile. A number per action is
    needed."""
    return weights[tiles].sum(axis=1)


@TILE_VALUES.mistake
def one_total(weights, tiles):
    """This adds all the actions' weights into one number. Give `sum` an axis, so that each action
    keeps its own total."""
    return weights[tiles].sum()


@TILE_VALUES.mistake
def not_summed(weights, tiles):
    """These are the active tiles' rows. They still have to be added up."""
    return weights[tiles]


@TILE_VALUES.mistake
def all_tiles(weights, tiles):
    """This adds up every tile. Only the rows in `tiles` count."""
    return weights.sum(axis=0)


@TILE_VALUES.mistake
def sum_kept_in_weights(weights, tiles):
    """The sum is built inside `weights`. One row of an array is a view, not a copy, so `+=` on it
    changes the array. Start from zeros."""
    total = weights[tiles[0]]
    for tile in tiles[1:]:
        total += weights[tile]
    return total


@SEMI_GRADIENT_UPDATE.mistake
def step_not_shared(weights, tiles, action, reward, next_tiles, terminated, eta, gamma):
    """Every active tile gets the whole step, so the value moves as many times too far as there are
    tilings. Divide by the number of active tiles."""
    target = td_target(reward, tile_values(weights, next_tiles), gamma, terminated)
    error = target - tile_values(weights, tiles)[action]
    weights[tiles, action] += eta * error


@SEMI_GRADIENT_UPDATE.mistake
def shared_among_all(weights, tiles, action, reward, next_tiles, terminated, eta, gamma):
    """The step is divided by the number of rows in `weights`. Only the active tiles share it."""
    target = td_target(reward, tile_values(weights, next_tiles), gamma, terminated)
    error = target - tile_values(weights, tiles)[action]
    weights[tiles, action] += eta / len(weights) * error


@SEMI_GRADIENT_UPDATE.mistake
def error_per_tile(weights, tiles, action, reward, next_tiles, terminated, eta, gamma):
    """Each weight is compared with the target, as if it were a value by itself. The value is the
    sum of the weights, so there is one error for all the tiles."""
    target = td_target(reward, tile_values(weights, next_tiles), gamma, terminated)
    error = target - weights[tiles, action]
    weights[tiles, action] += eta / len(tiles) * error


@error_per_tile.also
def _(weights, tiles, action, reward, next_tiles, terminated, eta, gamma):
    target = td_target(reward, tile_values(weights, next_tiles), gamma, terminated)
    error = target - weights[tiles, action]
    weights[tiles, action] += eta * error


@SEMI_GRADIENT_UPDATE.mistake
def error_recomputed(weights, tiles, action, reward, next_tiles, terminated, eta, gamma):
    """The error is worked out again after some weights have already changed, so later tiles get a
    different step. Work it out once, before the loop."""
    target = td_target(reward, tile_values(weights, next_tiles), gamma, terminated)
    for tile in tiles:
        error = target - tile_values(weights, tiles)[action]
        weights[tile, action] += eta / len(tiles) * error


@error_recomputed.also
def _(weights, tiles, action, reward, next_tiles, terminated, eta, gamma):
    for tile in tiles:
        target = td_target(reward, tile_values(weights, next_tiles), gamma, terminated)
        error = target - tile_values(weights, tiles)[action]
        weights[tile, action] += eta / len(tiles) * error


@SEMI_GRADIENT_UPDATE.mistake
def every_action(weights, tiles, action, reward, next_tiles, terminated, eta, gamma):
    """The weights of every action change. The step is evidence about the action that was taken, so
    only its column changes."""
    target = td_target(reward, tile_values(weights, next_tiles), gamma, terminated)
    error = target - tile_values(weights, tiles)[action]
    weights[tiles] += eta / len(tiles) * error


@SEMI_GRADIENT_UPDATE.mistake
def changes_a_copy(weights, tiles, action, reward, next_tiles, terminated, eta, gamma):
    """The weights do not change. Is the new value stored in a copy, or not at all? `weights[tiles]`
    is a copy, so index only once, as in `weights[tiles, action]`, and assign to that."""
    target = td_target(reward, tile_values(weights, next_tiles), gamma, terminated)
    error = target - tile_values(weights, tiles)[action]
    weights[tiles][:, action] += eta / len(tiles) * error


@SEMI_GRADIENT_UPDATE.mistake
def away_from_target(weights, tiles, action, reward, next_tiles, terminated, eta, gamma):
    """The value moves away from its target. The error is the target minus the value, and the step
    is added."""
    target = td_target(reward, tile_values(weights, next_tiles), gamma, terminated)
    error = target - tile_values(weights, tiles)[action]
    weights[tiles, action] -= eta / len(tiles) * error


@SEMI_GRADIENT_UPDATE.mistake
def next_tiles_changed(weights, tiles, action, reward, next_tiles, terminated, eta, gamma):
    """This changes the next state's tiles. They are only read, for the target: the update belongs
    to `tiles`."""
    target = td_target(reward, tile_values(weights, next_tiles), gamma, terminated)
    error = target - tile_values(weights, tiles)[action]
    weights[next_tiles, action] += eta / len(tiles) * error


@SEMI_GRADIENT_UPDATE.mistake
def never_looks_ahead(weights, tiles, action, reward, next_tiles, terminated, eta, gamma):
    """The target is built from the values of `tiles`. It needs those of `next_tiles`."""
    target = td_target(reward, tile_values(weights, tiles), gamma, terminated)
    error = target - tile_values(weights, tiles)[action]
    weights[tiles, action] += eta / len(tiles) * error


@SEMI_GRADIENT_UPDATE.mistake
def error_of_best_action(weights, tiles, action, reward, next_tiles, terminated, eta, gamma):
    """The error uses the value of the best action. Use the value of the action that was taken."""
    target = td_target(reward, tile_values(weights, next_tiles), gamma, terminated)
    error = target - tile_values(weights, tiles).max()
    weights[tiles, action] += eta / len(tiles) * error


@SEMI_GRADIENT_UPDATE.mistake
def next_weights_not_summed(weights, tiles, action, reward, next_tiles, terminated, eta, gamma):
    """The target uses the largest single weight of the next tiles. Add the rows up first, with
    `tile_values`, and give `td_target` those sums."""
    target = td_target(reward, weights[next_tiles].ravel(), gamma, terminated)
    error = target - tile_values(weights, tiles)[action]
    weights[tiles, action] += eta / len(tiles) * error


@SEMI_GRADIENT_UPDATE.mistake
def weights_overwritten(weights, tiles, action, reward, next_tiles, terminated, eta, gamma):
    """The step replaces the weights. It should be added to them, with `+=`."""
    target = td_target(reward, tile_values(weights, next_tiles), gamma, terminated)
    error = target - tile_values(weights, tiles)[action]
    weights[tiles, action] = eta / len(tiles) * error


@TILE_AGENT.mistake
class NoExtraTile(TileAgent):
    """There are too few rows. Along each variable, a tiling has `num + 1` tiles."""

    def __init__(self, settings, num_actions):
        self.settings = settings
        self.offsets = tile_offsets(settings.num_tilings, len(settings.num_bins))
        tiles_per_tiling = math.prod(settings.num_bins)
        self.weights = np.zeros((settings.num_tilings * tiles_per_tiling, num_actions))


@TILE_AGENT.mistake
class RowsForOneTiling(TileAgent):
    """There are rows for only one tiling. Every tiling has its own."""

    def __init__(self, settings, num_actions):
        self.settings = settings
        self.offsets = tile_offsets(settings.num_tilings, len(settings.num_bins))
        tiles_per_tiling = math.prod(num + 1 for num in settings.num_bins)
        self.weights = np.zeros((tiles_per_tiling, num_actions))


@TILE_AGENT.mistake
class IntegerWeights(TileAgent):
    """The weights are integers, so every small step would be rounded away. `np.zeros` gives floats
    unless you ask for something else."""

    def __init__(self, settings, num_actions):
        self.settings = settings
        self.offsets = tile_offsets(settings.num_tilings, len(settings.num_bins))
        tiles_per_tiling = math.prod(num + 1 for num in settings.num_bins)
        self.weights = np.zeros((settings.num_tilings * tiles_per_tiling, num_actions), dtype=int)


@TILE_AGENT.mistake
class RandomWeights(TileAgent):
    """The weights do not start at zero. This agent needs zeros, because they are its only reason to
    explore."""

    def __init__(self, settings, num_actions):
        self.settings = settings
        self.offsets = tile_offsets(settings.num_tilings, len(settings.num_bins))
        tiles_per_tiling = math.prod(num + 1 for num in settings.num_bins)
        self.weights = np.random.default_rng(0).random(
            (settings.num_tilings * tiles_per_tiling, num_actions)
        )


@TILE_AGENT.mistake
class ValueForAction(TileAgent):
    """This returns the highest value. Return the action that has it: `argmax`, not `max`."""

    def get_action(self, observation, episode):
        return tile_values(self.weights, self.tiles_of(observation)).max()


@ValueForAction.also
class _(TileAgent):
    def get_action(self, observation, episode):
        return int(tile_values(self.weights, self.tiles_of(observation)).max())


@TILE_AGENT.mistake
class BestSingleWeight(TileAgent):
    """This looks for the largest single weight. Add up the active tiles first, and then choose
    among the actions."""

    def get_action(self, observation, episode):
        return int(self.weights[self.tiles_of(observation)].argmax())


@TILE_AGENT.mistake
class ObservationsSwapped(TileAgent):
    """The observation and the next observation have changed places, so the agent learns each step
    backwards."""

    def update_q_function(self, observation, action, reward, next_observation, terminated):
        there, here = self.tiles_of(observation), self.tiles_of(next_observation)
        eta, gamma = self.settings.eta, self.settings.gamma
        semi_gradient_update(self.weights, here, action, reward, there, terminated, eta, gamma)


@TILE_AGENT.mistake
class NextTilesAreTiles(TileAgent):
    """Both sets of tiles come from the same observation, so the update never looks ahead."""

    def update_q_function(self, observation, action, reward, next_observation, terminated):
        here, there = self.tiles_of(observation), self.tiles_of(observation)
        eta, gamma = self.settings.eta, self.settings.gamma
        semi_gradient_update(self.weights, here, action, reward, there, terminated, eta, gamma)


@TILE_AGENT.mistake
class FlagLost(TileAgent):
    """`terminated` does not reach the update, so the agent expects a future even after the end."""

    def update_q_function(self, observation, action, reward, next_observation, terminated):
        here, there = self.tiles_of(observation), self.tiles_of(next_observation)
        eta, gamma = self.settings.eta, self.settings.gamma
        semi_gradient_update(self.weights, here, action, reward, there, False, eta, gamma)


@TILE_AGENT.mistake
class RatesSwapped(TileAgent):
    """`eta` and `gamma` have changed places in the call."""

    def update_q_function(self, observation, action, reward, next_observation, terminated):
        here, there = self.tiles_of(observation), self.tiles_of(next_observation)
        eta, gamma = self.settings.eta, self.settings.gamma
        semi_gradient_update(self.weights, here, action, reward, there, terminated, gamma, eta)
