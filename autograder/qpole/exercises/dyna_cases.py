"""Kinds of case for lesson 13's pieces, which draw random numbers in any way that they like."""

from typing import Any

import numpy as np

from qpole.checks.cases import (
    Behaviour,
    Case,
    Mismatch,
    Piece,
    TableUpdate,
    changed_cells,
    copies_of,
)
from qpole.checks.chance import (
    NOT_FROM_RNG,
    TOO_SURPRISING,
    VALUES_CHANGED,
    not_an_action,
    surprise,
)
from qpole.checks.values import close, plain, shown, shown_call


def _planning_call(name: str, arguments: dict[str, Any]) -> str:
    """A planner's call, with the model's keys and values as the tuples that they are."""
    model = arguments["model"]
    call = shown_call(name, arguments).replace(shown(plain(model)), repr(model))
    return f"{call[:-1]}, rng=rng)"


class _ByFrequency(Case):
    """Two pieces have the same fault here if they break the same expectation."""

    def expect(self, answer: Piece) -> Behaviour:
        return {"by frequency": True}

    def same_fault(self, seen: Behaviour, example: Behaviour, right: Behaviour) -> bool:
        theirs, known = self.compare(seen, right), self.compare(example, right)
        return (theirs and theirs.expected) == (known and known.expected)


def _is_far(counts: np.ndarray, chances: np.ndarray) -> bool:
    total = int(counts.sum())
    return any(surprise(int(n), total, p) > TOO_SURPRISING for n, p in zip(counts, chances))


class TieBreak(_ByFrequency):
    """Ask for many actions. Unlike in lesson 04, tied actions must be equally likely."""

    epsilon = 0.0
    REPEATED = 30  # choices that are made again, to see that the seed decides them

    def __init__(self, values: Any, draws: int, rng: np.random.Generator) -> None:
        self.values, self.draws = np.array(values, dtype=float), draws
        self.seed = int(rng.integers(2**32))

    def describe(self, name: str) -> str:
        return f"{shown_call(name, {'values': self.values})[:-1]}, rng=rng), {self.draws} times"

    def choices(self, piece: Piece, count: int, values: np.ndarray) -> list[Any]:
        rng = np.random.default_rng(self.seed)
        return [plain(piece(values, rng)) for _ in range(count)]

    def observe(self, piece: Piece, seen: Behaviour) -> None:
        values, legal = self.values.copy(), range(len(self.values))
        actions = self.choices(piece, self.draws, values)
        seen["illegal"] = [a for a in actions if type(a) is not int or a not in legal][:1]
        seen["counts"] = [actions.count(action) for action in legal]
        seen["changed"] = not np.array_equal(values, self.values)
        first = actions[: self.REPEATED]
        seen["from_rng"] = self.choices(piece, len(first), self.values.copy()) == first

    def compare(self, seen: Behaviour, right: Behaviour) -> Mismatch | None:
        if seen["illegal"]:
            return not_an_action(seen["illegal"][0], f"an int from 0 to {len(self.values) - 1}")
        if seen["changed"]:
            return VALUES_CHANGED
        best, counts = self.values == self.values.max(), np.array(seen["counts"])
        chances = self.epsilon / len(best) + (1 - self.epsilon) * best / best.sum()
        got = f"each action {shown(seen['counts'])} times"
        if counts[chances == 0].any():
            return Mismatch(f"only the best, {shown(np.flatnonzero(best).tolist())}", got)
        if counts.sum() != self.draws or _is_far(counts, chances):
            expected = [round(chance * self.draws) for chance in chances]
            return Mismatch(f"each action about {shown(expected)} times", got)
        return None if seen["from_rng"] else NOT_FROM_RNG

    def same_fault(self, seen: Behaviour, example: Behaviour, right: Behaviour) -> bool:
        as_varied = np.count_nonzero(seen["counts"]) == np.count_nonzero(example["counts"])
        return bool(as_varied) and super().same_fault(seen, example, right)


class Acting(TieBreak):
    part = "act"
    STATE = 2

    def __init__(self, values: Any, epsilon: float, draws: int, rng: np.random.Generator) -> None:
        super().__init__(values, draws, rng)
        self.epsilon = epsilon

    def describe(self, name: str) -> str:
        return (
            f"act({self.STATE}), {self.draws} times, with epsilon={self.epsilon} and "
            f"q_table[{self.STATE}]={shown(self.values.tolist())}"
        )

    def choices(self, piece: Piece, count: int, values: np.ndarray) -> list[Any]:
        agent = piece((7, len(values)), 0, np.random.default_rng(self.seed), 0.6, 0.8, self.epsilon)
        agent.q_table[self.STATE] = values
        actions = [plain(agent.act(self.STATE)) for _ in range(count)]
        values[:] = agent.q_table[self.STATE]
        return actions


class Replay(TableUpdate):
    """Planning whose result is the same whatever it draws."""

    def describe(self, name: str) -> str:
        return _planning_call(name, self.arguments)

    def observe(self, piece: Piece, seen: Behaviour) -> None:
        given = copies_of(self.arguments)
        piece(*given.values(), np.random.default_rng(0))
        seen["cells"] = changed_cells(self.table, given.pop("q_table"))
        seen["changed"] = [k for k, v in given.items() if plain(v) != plain(self.arguments[k])]

    def compare(self, seen: Behaviour, right: Behaviour) -> Mismatch | None:
        for name in seen["changed"]:
            if name not in right["changed"]:
                return Mismatch(f"{name} left as it was", "it changed", "changed-argument")
        return super().compare(seen, right)


class Sampling(_ByFrequency):
    """Planning in which every target is 1, so that a cell's value tells how often it was drawn."""

    ETA = 0.001

    def __init__(
        self, cells: list[Any], calls: int, steps: int, rng: np.random.Generator, **given: Any
    ) -> None:
        self.cells, self.calls, self.steps = sorted(cells), calls, steps
        self.arguments = given | {"planning_steps": steps, "eta": self.ETA, "gamma": 0.0}
        self.seed = int(rng.integers(2**32))

    def describe(self, name: str) -> str:
        call = _planning_call(name, {"q_table": np.zeros((5, 3))} | self.arguments)
        return call if self.calls == 1 else f"{call}, {self.calls} times"

    def _updates(self, piece: Piece) -> list[list[float]]:
        table, rng = np.zeros((5, 3)), np.random.default_rng(self.seed)
        given = copies_of(self.arguments).values()
        for _ in range(self.calls):
            piece(table, *given, rng)
        return np.nan_to_num(np.log1p(-table) / np.log1p(-self.ETA), posinf=0).round().tolist()

    def observe(self, piece: Piece, seen: Behaviour) -> None:
        seen["updates"] = self._updates(piece)
        seen["from_rng"] = self.calls > 1 or self._updates(piece) == seen["updates"]

    def compare(self, seen: Behaviour, right: Behaviour) -> Mismatch | None:
        updates, total = np.array(seen["updates"]), self.calls * self.steps
        counts = np.array([updates[cell] for cell in self.cells])
        if updates.sum() != total or updates.min() < 0:
            return Mismatch(f"{total} updates towards 1", f"the effect of {updates.sum():.0f}")
        if counts.sum() != total or _is_far(counts, np.full(len(counts), 1 / len(counts))):
            expected = f"about {total // len(counts)} updates of each of {self.cells}"
            return Mismatch(expected, shown([int(count) for count in counts]))
        return None if seen["from_rng"] else NOT_FROM_RNG


class Learning(TableUpdate):
    """Give an agent some steps, after which its table is the same whatever it drew."""

    part = "learn"

    def __init__(
        self, q_table: np.ndarray, steps: list[tuple], planning_steps: int, **rates: float
    ) -> None:
        super().__init__(q_table=q_table, planning_steps=planning_steps, **rates)
        self.steps = steps

    def describe(self, name: str) -> str:
        calls = ", then ".join(f"learn{step}" for step in self.steps)
        return f"{calls}, on a {shown_call(name, self.arguments)}"

    def observe(self, piece: Piece, seen: Behaviour) -> None:
        _, planning_steps, eta, gamma = self.arguments.values()
        agent = piece(self.table.shape, planning_steps, np.random.default_rng(0), eta, gamma, 0.05)
        agent.q_table[:] = self.table
        for step in self.steps:
            agent.learn(*step)
        seen["cells"], seen["model"] = changed_cells(self.table, agent.q_table), plain(agent.model)

    def compare(self, seen: Behaviour, right: Behaviour) -> Mismatch | None:
        if not close(seen["model"], right["model"]):
            as_tuples = str.maketrans("[]", "()")
            expected, got = (shown(one["model"]).translate(as_tuples) for one in (right, seen))
            return Mismatch(expected, got, where="self.model")
        return super().compare(seen, right)
