"""Lesson 02: quiz questions."""

from typing import Any

from qpole.checks.cases import Call
from qpole.checks.quiz import Problem, quiz_on
from qpole.exercises.discretize import BINS, DIGITIZE, STATE_INDEX
from qpole.exercises.quizzes._numbers import Rng, different, floats, listed, pick, whole

WRONG_WEIGHTS = ["digits-summed", "order-reversed", "own-size-as-weight", "weight-one-step-early"]


@quiz_on(BINS)
def inner_edges(rng: Rng) -> Problem:
    low, num, width = whole(rng, -9, 5), whole(rng, 3, 5), pick(rng, 2, 3, 4, 6)
    high = low + num * width
    return Problem(
        f"The range from {low} to {high} is cut into {num} equal bins. The two outer bins are "
        "open, so they also hold the values beyond the range. Which edges do we keep?",
        Call(low=low, high=high, num=num),
        mistakes=[
            *("one-bin-short", "one-bin-over", "ends-kept", "one-end-kept"),
            *("edges-start-at-low", "starts-from-zero", "centres"),
        ],
    )


@quiz_on(DIGITIZE)
def bin_numbers(rng: Rng) -> Problem:
    edges = [[width * n for n in range(-1, 2)] for width in different(rng, 3, 2, 8, 2)]
    # One value lies on an edge, one beyond the last edge, and one anywhere.
    kinds = [(pick(rng, *e), e[-1] + whole(rng, 1, 9), 2 * whole(rng, -5, 3) + 1) for e in edges]
    values = [own[kind] for own, kind in zip(kinds, rng.permutation(3))]
    return Problem(
        "Each of three variables has its own inner edges. Bins are numbered from 0, and a value on "
        "an edge goes to the upper bin. What are the three bin numbers, from the top?",
        Call(observation=floats(values), edges=list(floats(edges))),
        [["Value", "Edges"], *([value, own] for value, own in zip(values, edges))],
        [
            *("edge-goes-down", "plus-one", "minus-one", "top-bin-lost"),
            *("one-set-of-edges", "counts-from-top"),
        ],
    )


@quiz_on(STATE_INDEX)
def row_number(rng: Rng) -> Problem:
    sizes = different(rng, 3, 2, 6)
    digits = [whole(rng, 1, size - 1) for size in sizes]
    return Problem(
        f"Three variables have {listed(sizes)} bins. An observation's bin numbers are "
        f"{listed(digits)}. The first variable has weight 1. Which row of the table is this?",
        Call(digits=digits, sizes=sizes),
        mistakes=[*WRONG_WEIGHTS, "base-too-small", "weight-not-accumulated"],
    )


@quiz_on(STATE_INDEX)
def one_bin_up(rng: Rng) -> Problem:
    sizes, at = different(rng, 4, 2, 8), whole(rng, 2, 3)
    moved = [int(place == at) for place in range(4)]
    return Problem(
        f"Four variables have {listed(sizes)} bins, and the first has weight 1. In one step, the "
        f"{('third', 'fourth')[at - 2]} variable moves up by one bin, and the others stay in their "
        "bins. By how much does the row number grow?",
        lambda index: index(moved, sizes) - index([0] * 4, sizes),
        mistakes=[*WRONG_WEIGHTS, "base-too-small", "weight-not-accumulated"],
    )


@quiz_on(BINS, DIGITIZE, STATE_INDEX)
def observation_to_row(rng: Rng) -> Problem:
    sizes, widths = different(rng, 2, 3, 6), different(rng, 2, 2, 6, 2)
    ends = [size * width // 2 for size, width in zip(sizes, widths)]
    values = [whole(rng, -end, end - 1) + 0.5 for end in ends]

    def row(bins: Any, digitize: Any, index: Any) -> int:
        edges = [bins(-end, end, size) for end, size in zip(ends, sizes)]
        return index(digitize(floats(values), edges), sizes)

    rows = zip(("First", "Second"), (f"{-end} to {end}" for end in ends), sizes, values)
    return Problem(
        "An observation has two variables. Each range is cut into equal bins, numbered from 0, and "
        "the first variable has weight 1. Which row of the table does the observation get?",
        row,
        [["Variable", "Range", "Bins", "Value"], *rows],
        ["digits-summed", "order-reversed", "own-size-as-weight", "plus-one", "counts-from-top"],
    )
