"""Lesson 02: known mistakes."""

from bisect import bisect_right

import numpy as np

from qpole.exercises.discretize import BINS, DIGITIZE, STATE_INDEX

FOUR_VARIABLES = (
    "This is right for four variables, but not for other numbers of them. Let the length of the "
    "input decide, so that the same code serves other tasks."
)


@BINS.mistake
def one_bin_short(low, high, num):
    """This makes one bin too few. It counts points where it should count the gaps between them.
    Three points make only two gaps."""
    return np.linspace(low, high, num)[1:-1]


@BINS.mistake
def one_bin_over(low, high, num):
    """This makes one bin too many. `num` counts bins, and there is one edge fewer."""
    return np.linspace(low, high, num + 2)[1:-1]


@BINS.mistake
def ends_kept(low, high, num):
    """`low` and `high` are among the edges. Keep only the inner ones, so that the outer bins stay
    open and hold the values beyond the range."""
    return np.linspace(low, high, num + 1)


@ends_kept.also
def _(low, high, num):
    return np.linspace(low, high, num)


@ends_kept.also
def _(low, high, num):
    return np.linspace(low, high, num - 1)


@BINS.mistake
def one_end_kept(low, high, num):
    """One end of the range is still among the edges. Both outer bins should be open."""
    return np.linspace(low, high, num + 1)[1:]


@one_end_kept.also
def _(low, high, num):
    return np.linspace(low, high, num + 1)[:-1]


@BINS.mistake
def edge_lost(low, high, num):
    """The spacing is right, but an edge is missing at one end. `num` bins have `num - 1` inner
    edges, and `range` stops before its upper bound."""
    return [low + i * (high - low) / num for i in range(1, num - 1)]


@edge_lost.also
def _(low, high, num):
    return [low + i * (high - low) / num for i in range(2, num)]


@BINS.mistake
def edges_start_at_low(low, high, num):
    """The edges start at `low` itself, so each is one bin too low. The first inner edge is one
    width above `low`."""
    return [low + i * (high - low) / num for i in range(num - 1)]


@BINS.mistake
def first_only(low, high, num):
    """Only the first edge is returned. Is the `return` inside the loop?"""
    for i in range(1, num):
        return [low + i * (high - low) / num]


@BINS.mistake
def float_step(low, high, num):
    """For some ranges this gives an extra edge at `high`. Stepping by a rounded width until you
    reach the end can stop just before it. Count the edges instead."""
    width = (high - low) / num
    return np.arange(low + width, high, width)


@float_step.also
def _(low, high, num):
    return np.arange(low, high, (high - low) / num)[1:]


@float_step.also
def _(low, high, num):
    width, edges = ((high - low) / num, [])
    edge = low + width
    while edge < high:
        edges.append(edge)
        edge += width
    return edges


@BINS.mistake
def starts_from_zero(low, high, num):
    """The spacing is right, but the edges are counted from zero, not from `low`."""
    return np.linspace(low, high, num + 1)[1:-1] - low


@BINS.mistake
def centres(low, high, num):
    """These are the middles of the bins. The exercise asks for the borders between them."""
    all_edges = np.linspace(low, high, num + 1)
    return (all_edges[1:] + all_edges[:-1]) / 2


@BINS.mistake
def assumes_symmetry(low, high, num):
    """This works only for a range that is centred on zero. Use both `low` and `high`."""
    return np.linspace(-high, high, num + 1)[1:-1]


@assumes_symmetry.also
def _(low, high, num):
    return np.linspace(low, -low, num + 1)[1:-1]


@DIGITIZE.mistake
def edge_goes_down(observation, edges):
    """A value exactly on an edge lands in the lower bin here. It belongs to the upper one."""
    return [np.searchsorted(own_edges, value) for value, own_edges in zip(observation, edges)]


@DIGITIZE.mistake
def minus_one(observation, edges):
    """The bin numbers are one too low. With only the inner edges kept, the count of edges at or
    below a value is already its bin number."""
    return [bisect_right(own_edges, value) - 1 for value, own_edges in zip(observation, edges)]


@minus_one.also
def _(observation, edges):
    return [
        max(bisect_right(own_edges, value) - 1, 0) for value, own_edges in zip(observation, edges)
    ]


@DIGITIZE.mistake
def plus_one(observation, edges):
    """The bin numbers are one too high. The lowest bin is number 0."""
    return [bisect_right(own_edges, value) + 1 for value, own_edges in zip(observation, edges)]


@DIGITIZE.mistake
def top_bin_lost(observation, edges):
    """A value above the last edge does not get a bin of its own. There is one more bin than there
    are edges."""
    return [
        min(bisect_right(own_edges, value), len(own_edges) - 1)
        for value, own_edges in zip(observation, edges)
    ]


@top_bin_lost.also
def _(observation, edges):
    return [
        bisect_right(own_edges, value) % max(len(own_edges), 1)
        for value, own_edges in zip(observation, edges)
    ]


@DIGITIZE.mistake
def one_value_for_all(observation, edges):
    """One variable's value is used for every variable. Was a line copied and not changed?"""
    return [bisect_right(own_edges, observation[0]) for value, own_edges in zip(observation, edges)]


@one_value_for_all.also
def _(observation, edges):
    return [bisect_right(own_edges, observation[1]) for value, own_edges in zip(observation, edges)]


@one_value_for_all.also
def _(observation, edges):
    return [bisect_right(own_edges, observation[2]) for value, own_edges in zip(observation, edges)]


@one_value_for_all.also
def _(observation, edges):
    return [bisect_right(own_edges, observation[3]) for value, own_edges in zip(observation, edges)]


@DIGITIZE.mistake
def one_set_of_edges(observation, edges):
    """Every variable is measured against the same edges. Each has its own."""
    return [bisect_right(edges[0], value) for value, own_edges in zip(observation, edges)]


@one_set_of_edges.also
def _(observation, edges):
    return [bisect_right(edges[-1], value) for value, own_edges in zip(observation, edges)]


@DIGITIZE.mistake
def variables_swapped(observation, edges):
    """Two variables are swapped. The value at position i goes with the edges at position i,
    and its bin goes at position i of the result."""
    return [
        bisect_right(own_edges, value) for value, own_edges in zip(observation[[1, 0, 2, 3]], edges)
    ]


@variables_swapped.also
def _(observation, edges):
    return [
        bisect_right(own_edges, value)
        for value, own_edges in zip(observation[[1, 0, 2, 3]], [edges[i] for i in [1, 0, 2, 3]])
    ]


@variables_swapped.also
def _(observation, edges):
    return [
        bisect_right(own_edges, value) for value, own_edges in zip(observation[[0, 2, 1, 3]], edges)
    ]


@variables_swapped.also
def _(observation, edges):
    return [
        bisect_right(own_edges, value)
        for value, own_edges in zip(observation[[0, 2, 1, 3]], [edges[i] for i in [0, 2, 1, 3]])
    ]


@variables_swapped.also
def _(observation, edges):
    return [
        bisect_right(own_edges, value) for value, own_edges in zip(observation[[0, 1, 3, 2]], edges)
    ]


@variables_swapped.also
def _(observation, edges):
    return [
        bisect_right(own_edges, value)
        for value, own_edges in zip(observation[[0, 1, 3, 2]], [edges[i] for i in [0, 1, 3, 2]])
    ]


@variables_swapped.also
def _(observation, edges):
    return [
        bisect_right(own_edges, value) for value, own_edges in zip(observation[[2, 1, 0, 3]], edges)
    ]


@variables_swapped.also
def _(observation, edges):
    return [
        bisect_right(own_edges, value)
        for value, own_edges in zip(observation[[2, 1, 0, 3]], [edges[i] for i in [2, 1, 0, 3]])
    ]


@DIGITIZE.mistake
def variables_dropped(observation, edges):
    """Some variables are missing. The result needs a bin number for every one."""
    return [bisect_right(own_edges, value) for value, own_edges in zip(observation, edges)][::2]


@variables_dropped.also
def _(observation, edges):
    return [bisect_right(own_edges, value) for value, own_edges in zip(observation, edges)][2:]


@variables_dropped.also
def _(observation, edges):
    return [bisect_right(own_edges, value) for value, own_edges in zip(observation, edges)][:-1]


@variables_dropped.also
def _(observation, edges):
    return [bisect_right(own_edges, value) for value, own_edges in zip(observation, edges)][1:]


@variables_dropped.also
def _(observation, edges):
    return [bisect_right(own_edges, value) for value, own_edges in zip(observation, edges)][:1]


@DIGITIZE.mistake
def cast_for_floor(observation, edges):
    """A value just below the first edge lands in bin 1. `int()` rounds towards zero, so it rounds
    negative numbers up."""
    return [
        np.clip(int((value - own_edges[0]) / (own_edges[1] - own_edges[0])) + 1, 0, len(own_edges))
        for value, own_edges in zip(observation, edges)
    ]


@DIGITIZE.mistake
def counts_from_top(observation, edges):
    """This counts the edges above the value, so the bins are numbered from the top down."""
    return [
        len(own_edges) - bisect_right(own_edges, value)
        for value, own_edges in zip(observation, edges)
    ]


@DIGITIZE.mistake(says=FOUR_VARIABLES, fails_only="count")
def four_variables(observation, edges):
    return [bisect_right(own_edges, value) for value, own_edges in zip(observation, edges)][:4]


@STATE_INDEX.mistake
def digits_summed(digits, sizes):
    """This just adds the digits, so different states such as (1, 0) and (0, 1) share a row. Each
    position needs its own weight."""
    index, stride = 0, 1
    for digit, size in zip(digits, sizes):
        index += digit
        stride *= size
    return index


@STATE_INDEX.mistake
def first_only(digits, sizes):
    """Only the first digit is counted. Is the `return` inside the loop?"""
    return digits[0]


@STATE_INDEX.mistake
def order_reversed(digits, sizes):
    """The order is reversed: here the last variable has weight 1. The first should have it."""
    index, stride = 0, 1
    for digit, size in zip(digits[::-1], sizes[::-1]):
        index += digit * stride
        stride *= size
    return index


@order_reversed.also
def _(digits, sizes):
    index, stride = 0, 1
    for digit, size in zip(digits[::-1], sizes):
        index += digit * stride
        stride *= size
    return index


@STATE_INDEX.mistake
def fixed_base(digits, sizes):
    """This uses the same base for every position, whatever `sizes` says. That works only while
    every variable has that many bins."""
    index, stride = 0, 1
    for digit, size in zip(digits, sizes):
        index += digit * stride
        stride *= 6
    return index


@fixed_base.also
def _(digits, sizes):
    index, stride = 0, 1
    for digit, size in zip(digits, sizes):
        index += digit * stride
        stride *= 10
    return index


@fixed_base.also
def _(digits, sizes):
    index, stride = 0, 1
    for digit, size in zip(digits, sizes):
        index += digit * stride
        stride *= sizes[0]
    return index


@fixed_base.also
def _(digits, sizes):
    index, stride = 0, 1
    for digit, size in zip(digits, sizes):
        index += digit * stride
        stride *= max(sizes)
    return index


@fixed_base.also
def _(digits, sizes):
    index, stride = 0, 1
    for digit, size in zip(digits, sizes):
        index += digit * stride
        stride *= len(sizes)
    return index


@STATE_INDEX.mistake
def base_too_small(digits, sizes):
    """The base is one less than the size, so neighbouring states share a row. A variable with
    `size` bins has `size` digits, from 0 up."""
    index, stride = 0, 1
    for digit, size in zip(digits, sizes):
        index += digit * stride
        stride *= size - 1
    return index


@STATE_INDEX.mistake
def own_size_as_weight(digits, sizes):
    """A digit's weight is made from its own size here. It should be the product of the sizes of the
    variables before it. Equal sizes hide the difference."""
    return sum(d * np.prod([1, *sizes[1 : i + 1]]) for i, d in enumerate(digits))


@own_size_as_weight.also
def _(digits, sizes):
    row = 0
    for place in range(len(digits)):
        row += digits[place] * sizes[place] ** place
    return row


@STATE_INDEX.mistake
def weight_one_step_early(digits, sizes):
    """Each weight already includes the digit's own size, so the first digit does not have weight 1.
    Use the weight first, and grow it afterwards."""
    index, stride = 0, 1
    for digit, size in zip(digits, sizes):
        index += digit * stride * size
        stride *= size
    return index


@STATE_INDEX.mistake
def weight_not_accumulated(digits, sizes):
    """A digit's weight is a single size here. It has to grow: it is the product of all the sizes
    before it."""
    index, stride = 0, 1
    for digit, size in zip(digits, sizes):
        index += digit * stride
        stride = size
    return index


@weight_not_accumulated.also
def _(digits, sizes):
    index, stride = 0, 1
    for digit, size in zip(digits, sizes):
        index += digit * size
        stride *= size
    return index


@STATE_INDEX.mistake(says=FOUR_VARIABLES, fails_only="count")
def four_variables(digits, sizes):
    index, stride = 0, 1
    for digit, size in zip(digits[:4], sizes):
        index += digit * stride
        stride *= size
    return index
