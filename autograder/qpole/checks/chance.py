"""Cases for pieces that draw random numbers. They are judged by frequency, never by sequence."""

import math
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from qpole.checks.cases import Behaviour, Case, Mismatch, Piece
from qpole.checks.exercise import Evidence
from qpole.checks.values import MAX_SHOWN, is_number, plain, shown, shown_call

# By Chernoff's bound a right piece is this surprising with probability below 2 * exp(-20), or
# 4e-9. A check makes fewer than 200 such tests, so its false alarms stay under one in a million.
TOO_SURPRISING = 20.0
# A diagnosis has to fit more tightly than that.
FITS = 10.0
NOT_FROM_RNG = Mismatch(
    "choices that the seed of rng decides", "choices that it does not", "ignores-rng"
)
VALUES_CHANGED = Mismatch("the values left as they were", "they changed", "changed-argument")


def surprise(count: int, total: int, chance: float) -> float:
    """How unlikely `count` hits in `total` tries is: `total` times the KL divergence."""
    chance = min(max(round(chance, 12), 0.0), 1.0)
    result = 0.0
    for hits, p in ((count, chance), (total - count, 1 - chance)):
        if hits:
            result += hits * math.log(hits / (total * p)) if p else math.inf
    return result


def epsilon_greedy(values: np.ndarray, epsilon: float, best: int | None = None) -> np.ndarray:
    """Each action's chance of being chosen."""
    odds = np.full(len(values), epsilon / len(values))
    odds[values.argmax() if best is None else best] += 1 - epsilon
    return odds


def not_an_action(choice: Any, wanted: str) -> Mismatch:
    if is_number(choice):
        return Mismatch(wanted, shown(choice))
    return Mismatch(wanted, shown(choice), "no-return" if choice is None else "wrong-shape")


def _as_action(choice: Any) -> Any:
    if type(choice) is int:
        return choice
    value = int(choice) if isinstance(choice, np.integer) else plain(choice)
    return shown(value) if isinstance(value, list) else value


class Choices(Case):
    """Ask for many actions, and compare how often each comes up."""

    REPEATED = 40  # choices that are made again, to see that the seed decides them
    TRIAL = 120

    def __init__(self, values: Any, epsilon: float, draws: int, rng: np.random.Generator) -> None:
        self.values, self.epsilon, self.draws = np.array(values, dtype=float), epsilon, draws
        self.seed, self.costly = int(rng.integers(2**32)), draws > 1000

    def describe(self, name: str) -> str:
        call = shown_call(name, {"values": self.values, "epsilon": self.epsilon})
        return f"{call[:-1]}, rng=rng), again and again"

    def chooser(self, piece: Piece, rng: np.random.Generator) -> tuple[Callable[[], Any], Any]:
        """A function that makes one choice, and the values that it must leave alone."""
        values = self.values.copy()
        return (lambda: piece(values, self.epsilon, rng)), values

    def observe(self, piece: Piece, seen: Behaviour) -> None:
        rng = np.random.default_rng(self.seed)
        choose, values = self.chooser(piece, rng)
        state = rng.bit_generator.state
        actions = self._sample(choose)
        seen["drew"] = rng.bit_generator.state != state
        legal, counts = range(len(self.values)), Counter(actions)
        seen["illegal"] = [action for action in counts if action not in legal][:1]
        seen["counts"] = [counts[action] for action in legal]
        tenth = Counter(actions[: len(actions) // 10])
        seen["first_tenth"] = [tenth[action] for action in legal]
        seen["changed"] = not np.allclose(values, self.values, rtol=1e-6, atol=0)

        def repeated(seed: int) -> bool:
            again, _ = self.chooser(piece, np.random.default_rng(seed))
            return all(_as_action(again()) == action for action in actions[: self.REPEATED])

        seen["from_rng"] = repeated(self.seed) if self.epsilon or self.category else True
        if self.epsilon == 1 and max(seen["counts"]) < 0.6 * len(actions):
            seen["from_rng"] &= not repeated(self.seed + 1)

    def _sample(self, choose: Callable[[], Any]) -> list[Any]:
        """`draws` choices, or fewer once they are too far off for more to change anything."""
        best = np.flatnonzero(self.values == self.values.max()).tolist()
        expected = epsilon_greedy(self.values, self.epsilon)[best].sum()
        actions = [_as_action(choose()) for _ in range(min(self.draws, self.TRIAL))]
        if surprise(sum(map(actions.count, best)), len(actions), expected) < 3 * TOO_SURPRISING:
            actions += [_as_action(choose()) for _ in range(self.draws - len(actions))]
        return actions

    def expect(self, answer: Piece) -> Behaviour:
        return {}

    def surprise(self, seen: Behaviour, odds: np.ndarray) -> float:
        """Tied best actions count as one, since any tie-break will do."""
        counts = np.array(seen["counts"])
        total = int(counts.sum())
        if len(counts) != len(odds) or counts.min() < 0 or not total:
            return math.inf
        best = self.values == self.values.max()
        groups = [(counts[best].sum(), odds[best].sum()), *zip(counts[~best], odds[~best])]
        return max(surprise(int(count), total, chance) for count, chance in groups)

    def compare(self, seen: Behaviour, right: Behaviour) -> Mismatch | None:
        if seen["illegal"]:
            return not_an_action(seen["illegal"][0], f"an action from 0 to {len(self.values) - 1}")
        if seen["changed"]:
            return VALUES_CHANGED
        odds, total = epsilon_greedy(self.values, self.epsilon), sum(seen["counts"])
        if total != self.draws or self.surprise(seen, odds) > TOO_SURPRISING:
            stuck = self.epsilon > 0 and max(seen["counts"]) == total and not seen.get("drew", True)
            return Mismatch(*self._in_words(seen["counts"], odds), "rng-unused" if stuck else None)
        return None if seen["from_rng"] else NOT_FROM_RNG

    def _in_words(self, counts: list[int], odds: np.ndarray) -> tuple[str, str]:
        """The expected counts and the real ones. Of too many to show, only the furthest off."""
        total = sum(counts)
        if len(counts) > MAX_SHOWN:
            action = max(range(len(odds)), key=lambda a: surprise(counts[a], total, odds[a]))
            name = f"action {action}" + (", the best," if action == self.values.argmax() else "")
            expected = f"{name} about {round(odds[action] * total)} times in {total}"
            return expected, f"{name} {counts[action]} times"
        expected = f"each action about {shown([round(p * total) for p in odds])} times"
        if np.sum(self.values == self.values.max()) > 1:
            expected += " (or any other split among the tied best)"
        return expected, f"each action {shown(counts)} times"

    def nearness(self, seen: Behaviour, right: Behaviour) -> float:
        if seen["illegal"]:
            return 0.0
        fits = self.surprise(seen, epsilon_greedy(self.values, self.epsilon)) <= TOO_SURPRISING
        return 0.2 + 0.4 * fits + 0.2 * seen["from_rng"]


def chooses_like(
    odds: Callable[[Any], np.ndarray], among: Callable[[Any], bool] = lambda case: True
) -> Callable[[Evidence], bool]:
    """Recognises a piece whose choices fit `odds(case)` in every case that `among` accepts."""
    return lambda evidence: all(
        isinstance(case, Choices)
        and "counts" in seen
        and not seen["illegal"]
        and (not among(case) or case.surprise(seen, odds(case)) < FITS)
        for case, seen in evidence
    )


def explores_early(evidence: Evidence) -> bool:
    """Recognises a piece that explores less and less when asked the same question again."""
    early = total = 0
    for case, seen in evidence:
        if isinstance(case, Choices) and "counts" in seen:
            worse = case.values < case.values.max()
            early += int(np.dot(seen["first_tenth"], worse))
            total += int(np.dot(seen["counts"], worse))
    return total >= early > total / 10 and surprise(early, total, 0.1) > FITS


class RandomTable(Case):
    """Ask for a table, and test that it is uniform on [0, 1) and comes from `rng`."""

    ENOUGH = 5000  # cells, for the tests of distribution

    def __init__(self, rows: int, columns: int, rng: np.random.Generator) -> None:
        self.shape = [rows, columns]
        self.seed = int(rng.integers(2**32))

    def describe(self, name: str) -> str:
        return f"{name}(num_states={self.shape[0]}, num_actions={self.shape[1]}, rng=rng)"

    def make(self, piece: Piece, rng: np.random.Generator) -> Any:
        return piece(*self.shape, rng)

    def observe(self, piece: Piece, seen: Behaviour) -> None:
        rng = np.random.default_rng(self.seed)
        made = self.make(piece, rng)
        if not isinstance(made, list | tuple) and not hasattr(made, "__array__"):
            seen["value"] = plain(made)
            return
        table = np.array(made, dtype=float)
        cells = table.ravel() if table.size else np.zeros(1)
        pairs = len(cells) // 2
        seen["shape"] = list(table.shape)
        seen["span"] = [float(cells.min()), float(cells.max())]
        seen["tenths"] = np.histogram(np.nan_to_num(cells), 10, (0, 1))[0].tolist()
        seen["distinct"] = len(set(cells.tolist())) / len(cells)
        seen["rising"] = int(np.sum(cells[0 : 2 * pairs : 2] < cells[1 : 2 * pairs : 2]))
        if table.size < self.ENOUGH:
            again = np.array_equal(self.make(piece, np.random.default_rng(self.seed)), table)
            seen["from_rng"] = again and not np.array_equal(self.make(piece, rng), table)

    def expect(self, answer: Piece) -> Behaviour:
        return {}

    def compare(self, seen: Behaviour, right: Behaviour) -> Mismatch | None:
        wanted = f"a table of shape {tuple(self.shape)}"
        if "value" in seen:
            slip = "no-return" if seen["value"] is None else "wrong-shape"
            return Mismatch(wanted, shown(seen["value"]), slip)
        if seen["shape"] != self.shape:
            return Mismatch(wanted, f"shape {tuple(seen['shape'])}")
        (low, high), cells = seen["span"], math.prod(self.shape)
        margin = TOO_SURPRISING / cells
        uniform, span = "values spread evenly from 0 to 1", f"from {shown(low)} to {shown(high)}"
        if cells >= self.ENOUGH and low < high and seen["distinct"] < 0.99:
            return Mismatch("a draw for every cell", f"only {seen['distinct']:.0%} distinct values")
        if not (0 <= low < margin and 1 - margin < high <= 1 and low < high):
            return Mismatch(uniform, f"{cells} values, {span}")
        if cells < self.ENOUGH:
            if seen["from_rng"]:
                return None
            return Mismatch(
                "the same table from the same seed, and a new one from later draws",
                "a table that rng does not decide",
                "ignores-rng",
            )
        if max(surprise(count, cells, 0.1) for count in seen["tenths"]) > TOO_SURPRISING:
            return Mismatch(uniform, f"{shown(seen['tenths'])} values in the ten tenths")
        if surprise(seen["rising"], cells // 2, 0.5) > TOO_SURPRISING:
            return Mismatch("cells that are independent", "neighbouring cells in a pattern")
        return None

    def nearness(self, seen: Behaviour, right: Behaviour) -> float:
        if "value" in seen:
            return 0.0
        sides = sum(got == wanted for got, wanted in zip(seen["shape"], self.shape))
        in_range = 0 <= seen["span"][0] < seen["span"][1] <= 1
        return 0.2 * (1 + sides + in_range + seen.get("from_rng", False))
