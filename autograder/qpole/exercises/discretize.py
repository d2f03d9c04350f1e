"""Lesson 02."""

import numpy as np

from qpole.checks.cases import Call, Case, Seen, draw, ramp, with_variations
from qpole.checks.drawings import edges_pair
from qpole.checks.exercise import Exercise, Mistake
from qpole.checks.plain import is_number

FOUR_VARIABLES = (
    "This is right for four variables, but not for other numbers of them. Let the length of the "
    "input decide, so that the same code serves other tasks."
)


class _Edges(Call):
    def picture(self, seen: Seen, right: Seen) -> str:
        if not isinstance(seen["value"], list) or not all(map(is_number, seen["value"])):
            return ""
        low, high = self.arguments["low"], self.arguments["high"]
        return edges_pair(low, high, seen["value"], right["value"])


def _bins_cases(rng: np.random.Generator) -> list[Call]:
    def case(decimals: int | None) -> Call:
        low = draw(rng, -5, 3, decimals)
        high = round(low + draw(rng, 0.3, 6, decimals), decimals or 15)
        return _Edges(low=low, high=high, num=int(rng.integers(2, 13)))

    fixed = [
        (0.0, 6.0, 3),
        (-2.0, 2.0, 4),
        (1.0, 2.0, 2),
        (-2.4, 2.4, 6),
        (0, 1, 4),
        (-1.0, 1.0, 1),
    ]
    # With these, stepping by a rounded width can land just short of `high`, and add an edge.
    fixed += [(0.0, 1.0, 10), (0.0, 2.1, 7), (-0.21, 0.21, 6), (1.0, 1.3, 3), (-0.07, 0.07, 40)]
    small = [_Edges(low=low, high=high, num=num) for low, high, num in fixed]
    return with_variations(small + ramp(case, 80), "num")


bins = Exercise(
    "bins",
    _bins_cases,
    hints=(
        "How many posts does a fence of `num` panels have, and how many are not at an end?",
        "Lay evenly spaced points from `low` to `high`, both included, then leave out the two "
        "ends. `np.linspace` counts points, not gaps.",
        "Ask `np.linspace` for one more point than there are bins, and slice off the first and "
        "the last.",
    ),
    mistakes=[
        Mistake(
            "one-bin-short",
            "This makes one bin too few. It counts points where it should count the gaps between "
            "them: a fence has one more post than it has panels.",
            {"num + 1": "num"},
        ),
        Mistake(
            "one-bin-over",
            "This makes one bin too many. `num` counts bins, and there is one edge fewer.",
            {"num + 1": "num + 2"},
        ),
        Mistake(
            "ends-kept",
            "`low` and `high` are among the edges. Keep only the inner ones, so that the outer "
            "bins stay open and catch values beyond the range.",
            {"[1:-1]": ""},
            {"[1:-1]": "", "num + 1": "num"},
            {"[1:-1]": "", "num + 1": "num - 1"},
        ),
        Mistake(
            "one-end-kept",
            "One end of the range is still among the edges. Both outer bins should be open.",
            {"[1:-1]": "[1:]"},
            {"[1:-1]": "[:-1]"},
        ),
        Mistake(
            "float-step",
            "For some ranges this gives an extra edge at `high`. Stepping by a rounded width "
            "until you reach the end can fall just short of it. Count the edges instead.",
            "width = (high - low) / num\nreturn np.arange(low + width, high, width)",
            "return np.arange(low, high, (high - low) / num)[1:]",
            """
            width, edges = (high - low) / num, []
            edge = low + width
            while edge < high:
                edges.append(edge)
                edge += width
            return edges
            """,
        ),
        Mistake(
            "starts-from-zero",
            "The spacing is right, but the edges are counted from zero, not from `low`.",
            {"[1:-1]": "[1:-1] - low"},
        ),
        Mistake(
            "centres",
            "These are the middles of the bins. The exercise asks for the borders between them.",
            {"all_edges[1:-1]": "(all_edges[1:] + all_edges[:-1]) / 2"},
        ),
        Mistake(
            "assumes-symmetry",
            "This works only for a range that is centred on zero. Use both `low` and `high`.",
            {"(low, high,": "(-high, high,"},
            {"(low, high,": "(low, -low,"},
        ),
    ],
)


def _digitize_cases(rng: np.random.Generator) -> list[Case]:
    # Eighths and sixty-fourths are exact in any precision, so "on an edge" is never in doubt.
    def even(count: int) -> np.ndarray:
        return (rng.integers(-24, 4) + rng.integers(2, 9) * np.arange(count)) / 8

    def case(edges: list[np.ndarray], on_edges: bool = False) -> Call:
        values = []
        for own in edges:
            near = np.float32(own[rng.integers(len(own))] if len(own) else 0.0)
            if on_edges:
                values.append(near if rng.random() < 0.65 else np.nextafter(near, np.float32(-99)))
            else:
                values.append(
                    near
                    + (rng.integers(-40, 40) / 32 + 1 / 64) * (33 if rng.random() < 0.25 else 1)
                )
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
            case([even(n) for n in sizes(count)]).with_twist("count")
            for count in (2, 1, 3, 5, 6, 6)
        ),
        *(case([even(n) for n in (1, 0, 1, 3)], i > 1).with_twist("few") for i in range(4)),
        *(
            case([np.cumsum(rng.integers(1, 20, n + 1)) / 8 - 3 for n in sizes()]).with_twist(
                "uneven"
            )
            for _ in range(6)
        ),
    ]


_BIN_OF = "bisect_right(own_edges, value)"
digitize = Exercise(
    "digitize",
    _digitize_cases,
    hints=(
        "For one value, how is its bin number related to the number of edges at or below it?",
        "It is exactly that count. `np.digitize(value, own_edges)` does the counting, and so does "
        "`bisect_right(own_edges, value)`. Each variable has its own edges.",
        "Walk through the observation and the edges together with `zip`, find the bin of each "
        "value among its own edges, and collect the results in a list.",
    ),
    mistakes=[
        Mistake(
            "edge-goes-down",
            "A value exactly on an edge lands in the lower bin here. It belongs to the upper one.",
            {_BIN_OF: "np.searchsorted(own_edges, value)"},
        ),
        Mistake(
            "minus-one",
            "The bin numbers are one too low. With only the inner edges kept, the count of edges "
            "at or below a value is already its bin number.",
            {_BIN_OF: f"{_BIN_OF} - 1"},
            {_BIN_OF: f"max({_BIN_OF} - 1, 0)"},
        ),
        Mistake(
            "plus-one",
            "The bin numbers are one too high. The lowest bin is number 0.",
            {_BIN_OF: f"{_BIN_OF} + 1"},
        ),
        Mistake(
            "top-bin-lost",
            "A value above the last edge does not get a bin of its own. There is one more bin "
            "than there are edges.",
            {_BIN_OF: f"min({_BIN_OF}, len(own_edges) - 1)"},
            {_BIN_OF: f"{_BIN_OF} % max(len(own_edges), 1)"},
        ),
        Mistake(
            "one-value-for-all",
            "One variable's value is used for every variable. Was a line copied and not changed?",
            *({"own_edges, value)": f"own_edges, observation[{i}])"} for i in range(4)),
        ),
        Mistake(
            "one-set-of-edges",
            "Every variable is measured against the same edges. Each has its own.",
            *({"(own_edges, value)": f"(edges[{i}], value)"} for i in (0, -1)),
        ),
        Mistake(
            "variables-swapped",
            "Two variables have changed places. The value at position i goes with the edges at "
            "position i, and its bin goes at position i of the result.",
            *(
                {"zip(observation, edges)": f"zip(observation[{order}], {edges})"}
                for order in ([1, 0, 2, 3], [0, 2, 1, 3], [0, 1, 3, 2], [2, 1, 0, 3])
                for edges in ("edges", f"[edges[i] for i in {order}]")
            ),
        ),
        Mistake(
            "variables-dropped",
            "Some variables are left out. The result needs a bin number for every one.",
            *({"edges)]": f"edges)]{kept}"} for kept in ("[::2]", "[2:]", "[:-1]", "[1:]", "[:1]")),
        ),
        Mistake(
            "cast-for-floor",
            "A value just below the first edge lands in bin 1. `int()` cuts towards zero, so it "
            "rounds negative numbers up.",
            {
                _BIN_OF: "np.clip(int((value - own_edges[0]) / (own_edges[1] - own_edges[0])) + 1,"
                " 0, len(own_edges))"
            },
        ),
        Mistake(
            "counts-from-top",
            "This counts the edges above the value, so the bins are numbered from the top down.",
            {_BIN_OF: f"len(own_edges) - {_BIN_OF}"},
        ),
        Mistake("four-variables", FOUR_VARIABLES, {"edges)]": "edges)][:4]"}, twist="count"),
    ],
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
        *(case(count).with_twist("count") for count in (2, 1, 3, 5, 6, 6, 7, 7)),
    ]


state_index = Exercise(
    "state_index",
    _index_cases,
    gives_index=True,
    hints=(
        "In the number 352, why is the 5 worth 50 and the 3 worth 300?",
        "A digit's weight is the number of combinations that the digits before it can make. The "
        "first has weight 1; after that, the weight is the product of all the earlier sizes.",
        "Keep a running total and a running weight that starts at 1. For each digit, add digit "
        "times weight to the total, and only then multiply the weight by that digit's size.",
    ),
    mistakes=[
        Mistake(
            "digits-summed",
            "This just adds the digits, so different states such as (1, 0) and (0, 1) share a "
            "row. Each position needs its own weight.",
            {"digit * stride": "digit"},
        ),
        Mistake(
            "order-reversed",
            "The order is reversed: here the last variable counts in ones. The first should.",
            {"zip(digits, sizes)": "zip(digits[::-1], sizes[::-1])"},
            {"zip(digits, sizes)": "zip(digits[::-1], sizes)"},
        ),
        Mistake(
            "fixed-base",
            "This uses the same base for every position, whatever `sizes` says. That works only "
            "while every variable has that many bins.",
            *(
                {"*= size": f"*= {base}"}
                for base in (6, 10, "sizes[0]", "max(sizes)", "len(sizes)")
            ),
        ),
        Mistake(
            "base-too-small",
            "The base is one less than the size, so neighbouring states collide. A variable with "
            "`size` bins has `size` digits, from 0 up.",
            {"*= size": "*= size - 1"},
        ),
        Mistake(
            "own-size-as-weight",
            "A digit's weight is made from its own size here. It should be the product of the "
            "sizes of the variables before it. Equal sizes hide the difference.",
            "return sum(d * np.prod([1, *sizes[1 : i + 1]]) for i, d in enumerate(digits))",
            """
            row = 0
            for place in range(len(digits)):
                row += digits[place] * sizes[place] ** place
            return row
            """,
        ),
        Mistake(
            "weight-one-step-early",
            "Each weight already includes the digit's own size, so the first digit does not "
            "count in ones. Use the weight first, and grow it afterwards.",
            {"digit * stride": "digit * stride * size"},
        ),
        Mistake(
            "weight-not-accumulated",
            "A digit's weight is a single size here. It has to grow: it is the product of all "
            "the sizes before it.",
            {"stride *= size": "stride = size"},
            {"digit * stride": "digit * size"},
        ),
        Mistake(
            "four-variables", FOUR_VARIABLES, {"zip(digits,": "zip(digits[:4],"}, twist="count"
        ),
    ],
)
