"""Lesson 02: cases and hints."""

import numpy as np

from qpole import reference
from qpole.checks.cases import Behaviour, Call, Case, draw, ramp, with_variations
from qpole.checks.drawings import edges_pair
from qpole.checks.exercise import Exercise
from qpole.checks.values import is_number


class _Edges(Call):
    def picture(self, seen: Behaviour, right: Behaviour) -> str:
        if not isinstance(seen["value"], list) or not all(map(is_number, seen["value"])):
            return ""
        low, high = self.arguments["low"], self.arguments["high"]
        return edges_pair(low, high, seen["value"], right["value"])


def _bins_cases(rng: np.random.Generator) -> list[Call]:
    def case(decimals: int | None) -> Call:
        low = draw(rng, -5, 3, decimals)
        high = round(low + draw(rng, 0.3, 6, decimals), decimals or 15)
        return _Edges(low=low, high=high, num=int(rng.integers(2, 13)))

    fixed = [(0.0, 6.0, 3), (-2.0, 2.0, 4), (1.0, 2.0, 2), (-2.4, 2.4, 6), (0, 1, 4)]
    fixed.append((-1.0, 1.0, 1))  # one bin has no inner edge
    # With these, stepping by a rounded width can land just short of `high`, and add an edge.
    fixed += [(0.0, 1.0, 10), (0.0, 2.1, 7), (-0.21, 0.21, 6), (1.0, 1.3, 3), (-0.07, 0.07, 40)]
    small = [_Edges(low=low, high=high, num=num) for low, high, num in fixed]
    return with_variations(small + ramp(case, 80), "num")


BINS = Exercise(
    reference.bins,
    _bins_cases,
    hints=(
        "How many points do you need for `num` bins, with both ends? How many are not at an end?",
        "Make evenly spaced points from `low` to `high`, both included, then remove the two "
        "ends. `np.linspace` counts points, not gaps.",
        "Ask `np.linspace` for one more point than there are bins, and slice away the first and "
        "the last.",
    ),
)


def _digitize_cases(rng: np.random.Generator) -> list[Case]:
    # Eighths and sixty-fourths are exact in any precision, so "on an edge" is never in doubt.
    def even(count: int) -> np.ndarray:
        return (rng.integers(-24, 4) + rng.integers(2, 9) * np.arange(count)) / 8

    def uneven(count: int) -> np.ndarray:
        return np.cumsum(rng.integers(1, 20, count + 1)) / 8 - 3

    def case(edges: list[np.ndarray], on_edges: bool = False) -> Call:
        values = []
        for own in edges:
            near = np.float32(own[rng.integers(len(own))] if len(own) else 0.0)
            if on_edges:
                values.append(near if rng.random() < 0.65 else np.nextafter(near, np.float32(-99)))
            else:
                distance = rng.integers(-40, 40) / 32 + 1 / 64
                values.append(near + distance * (33 if rng.random() < 0.25 else 1))
        return Call(observation=np.array(values, dtype=np.float32), edges=edges)

    def sizes(count: int = 4) -> list[int]:
        return rng.integers(2, 7, count).tolist()

    edges = [np.array([-1.0, 0, 1]), np.array([-2.0, 2]), np.array([0.0, 1, 2]), np.array([2.0, 4])]
    fixed = [[0.5, -3, 2.5, 3], [-0.5, 1, 0.5, 9], [1, -2, 0, 2]]
    return [
        *(Call(observation=np.array(o, dtype=np.float32), edges=edges) for o in fixed),
        *(case([even(n) for n in sizes()], on_edges=i % 4 == 3) for i in range(28)),
        case([even(30) for _ in range(4)]),
        *(
            case([even(n) for n in sizes(count)]).in_category("count")
            for count in (2, 1, 3, 5, 6, 6)
        ),
        *(case([even(n) for n in (1, 0, 1, 3)], i > 1).in_category("few") for i in range(4)),
        *(case([uneven(n) for n in sizes()]).in_category("uneven") for _ in range(6)),
    ]


DIGITIZE = Exercise(
    reference.digitize,
    _digitize_cases,
    hints=(
        "For one value, how is its bin number related to the number of edges at or below it?",
        "It is exactly that count. `np.digitize(value, own_edges)` does the counting, and so does "
        "`bisect_right(own_edges, value)`. Each variable has its own edges.",
        "Loop over the observation and the edges together with `zip`, find the bin of each "
        "value among its own edges, and collect the results in a list.",
    ),
)


def _index_cases(rng: np.random.Generator) -> list[Case]:
    def case(count: int = 4, smallest: int = 2, largest: int = 7) -> Call:
        sizes = rng.integers(smallest, largest + 1, count)
        return Call(digits=rng.integers(sizes).tolist(), sizes=tuple(sizes.tolist()))

    fixed = [
        ([1, 2, 0, 0], (6, 6, 6, 6)),
        ([1, 2, 1, 0], (2, 3, 4, 5)),
        ([0, 0, 0, 0], (2, 3, 4, 5)),
        ([1, 2, 3, 4], (2, 3, 4, 5)),
        ([0, 0, 1, 2], (1, 1, 2, 3)),
    ]
    return [
        *(Call(digits=digits, sizes=sizes) for digits, sizes in fixed),
        *(case() for _ in range(24)),
        *(case(4, 11, 50) for _ in range(4)),
        *(case(count).in_category("count") for count in (2, 1, 3, 5, 6, 6, 7, 7)),
    ]


STATE_INDEX = Exercise(
    reference.state_index,
    _index_cases,
    gives_index=True,
    hints=(
        "In the number 352, why is the 5 worth 50 and the 3 worth 300?",
        "A digit's weight is the number of combinations that the digits before it can make. The "
        "first has weight 1; after that, the weight is the product of all the earlier sizes.",
        "Keep a running total and a running weight that starts at 1. For each digit, add digit "
        "times weight to the total, and only then multiply the weight by that digit's size.",
    ),
)
