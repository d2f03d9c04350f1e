"""Cases: one input each, with how to watch a piece on it and how to judge what was seen."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from qpole.checks.drawings import table_pair
from qpole.checks.values import (
    ABSOLUTE_TOLERANCE,
    close,
    is_number,
    plain,
    shown,
    shown_call,
    shown_pair,
)

Piece = Any  # a function, a class or a value, written by anyone
Behaviour = dict[str, Any]  # what a piece did on a case, in the types that JSON has
MAX_CELLS = 40  # of the changed cells in a table, only the first are compared


@dataclass
class Mismatch:
    expected: str
    got: str
    slip: str | None = None  # a key of `slips.SLIPS`
    where: str = ""
    symptom: str = ""  # what is wrong with the result, in general words, for when no cause is known


class Case:
    """One input for a piece. A subclass says how to describe it, observe it and compare."""

    part = ""  # the method under test, in a class
    category = ""  # how the case departs from the lesson's usual ones, if it does
    costly = False  # slow, so tried among the public cases only
    traced = False  # whether what was seen before an exception can be judged

    def describe(self, name: str) -> str:
        raise NotImplementedError

    def observe(self, piece: Piece, seen: Behaviour) -> None:
        """Run `piece`, and write plain data into `seen`. This half runs beside untrusted code."""
        raise NotImplementedError

    def compare(self, seen: Behaviour, right: Behaviour) -> Mismatch | None:
        """How `seen` differs from `right`, which is what the reference did."""
        raise NotImplementedError

    def expect(self, answer: Piece) -> Behaviour:
        """What `compare` is given as `right`."""
        right: Behaviour = {}
        self.observe(answer, right)
        return right

    def same_fault(self, seen: Behaviour, example: Behaviour, right: Behaviour) -> bool:
        """Whether `seen` is wrong in the same way as the `example` of a known mistake."""
        return self.compare(seen, example) is None

    def nearness(self, seen: Behaviour, right: Behaviour) -> float:
        """How much of a wrong result is right, from 0 to 1. It guides the search for a line."""
        return 0.0

    def picture(self, seen: Behaviour, right: Behaviour) -> str:
        """HTML that shows the two results side by side, if the case has a way to."""
        return ""

    def in_category(self, category: str) -> Self:
        self.category = category
        return self


class Call(Case):
    """Call a function, and compare what it returns."""

    slack = ABSOLUTE_TOLERANCE
    varies: "tuple[Call, str] | None" = None  # another case, and the one argument that differs

    def __init__(self, **arguments: Any) -> None:
        self.arguments = arguments

    def describe(self, name: str) -> str:
        return shown_call(name, self.arguments)

    def observe(self, piece: Piece, seen: Behaviour) -> None:
        given = copies_of(self.arguments)
        seen["value"] = plain(piece(*given.values()))
        seen["changed"] = {
            name: plain(value)
            for name, value in given.items()
            if not _untouched(value, self.arguments[name])
        }

    def compare(self, seen: Behaviour, right: Behaviour) -> Mismatch | None:
        if seen == right:
            return None
        actual, expected = seen["value"], right["value"]
        if not close(actual, expected, self.slack):
            return Mismatch(*shown_pair(expected, actual), _slip_of(actual, expected))
        for name in sorted(seen["changed"].keys() | right["changed"].keys()):
            before = plain(self.arguments[name])
            after, due = (one["changed"].get(name, before) for one in (seen, right))
            if name not in right["changed"]:
                still = f"{name} still {shown(before)}"
                return Mismatch(still, f"{name} now {shown(after)}", "changed-argument")
            if not close(after, due, self.slack):
                wanted, got = shown_pair(due, after)
                return Mismatch(f"{name} now {wanted}", f"{name} now {got}")
        return None

    def nearness(self, seen: Behaviour, right: Behaviour) -> float:
        actual, expected = seen["value"], right["value"]
        if _slip_of(actual, expected):
            return 0.0
        if not isinstance(expected, list) or not expected:
            return 1.0 if close(actual, expected, self.slack) else 0.2
        same = sum(close(a, e, self.slack) for a, e in zip(actual, expected))
        return 0.2 + 0.3 * (len(actual) == len(expected)) + 0.5 * same / len(expected)


def copies_of(arguments: dict[str, Any]) -> dict[str, Any]:
    """Arguments that a piece may change, without harm to the case."""
    return {name: _copied(value) for name, value in arguments.items()}


def _copied(value: Any) -> Any:
    if type(value) in (float, int, bool):
        return value
    if isinstance(value, list):
        return [_copied(item) for item in value]
    if isinstance(value, np.ndarray):
        return value.copy()
    return copy.deepcopy(value) if isinstance(value, dict | set | tuple) else value


def _untouched(value: Any, original: Any) -> bool:
    if value is original:
        return True
    if isinstance(original, list):
        return len(value) == len(original) and all(map(_untouched, value, original))
    if isinstance(original, np.ndarray):
        if isinstance(value, np.ndarray) and value.tobytes() == original.tobytes():
            return value.shape == original.shape
        return np.array_equal(value, original, equal_nan=original.dtype.kind == "f")
    if isinstance(original, set):
        return bool(value == original)
    return plain(value) == plain(original)


def _slip_of(actual: Any, expected: Any) -> str | None:
    if actual is None:
        return "no-return"
    return None if _kind_of(actual) == _kind_of(expected) else "wrong-shape"


def _kind_of(value: Any) -> object:
    if isinstance(value, list):
        return "numbers" if all(map(is_number, value)) else "sequence"
    return "number" if is_number(value) else type(value)


def with_variations(cases: Sequence[Call], *names: str) -> list[Call]:
    """`cases`, then copies that differ in one argument each: they show an argument ignored."""
    usual = [case for case in cases if not case.category]
    variations = []
    for name in names:
        for base, donor in list(zip(usual[1:], usual))[:8]:
            variation = copy.copy(base)
            variation.arguments = base.arguments | {name: donor.arguments[name]}
            variation.varies = (base, name)
            variations.append(variation)
    return [*cases, *variations]


class TableUpdate(Call):
    """Call a function that changes its `q_table` argument in place, and compare the tables."""

    table_name, row_name = "q_table", "state"

    @property
    def table(self) -> np.ndarray:
        return self.arguments[self.table_name]

    def observe(self, piece: Piece, seen: Behaviour) -> None:
        given = copies_of(self.arguments)
        piece(*given.values())
        seen["cells"] = changed_cells(self.table, given[self.table_name])

    def compare(self, seen: Behaviour, right: Behaviour) -> Mismatch | None:
        theirs, ours = ({(row, column): v for row, column, v in s["cells"]} for s in (seen, right))
        for cell in theirs.keys() | ours.keys():
            before = float(self.table[cell])
            if not close(theirs.get(cell, before), ours.get(cell, before)):
                return Mismatch(self._in_words(right), self._in_words(seen))
        return None

    def nearness(self, seen: Behaviour, right: Behaviour) -> float:
        theirs, ours = ([cell[:2] for cell in one["cells"]] for one in (seen, right))
        return 0.5 if theirs == ours else 0.2 if theirs else 0.0

    def picture(self, seen: Behaviour, right: Behaviour) -> str:
        return table_pair(self.table, self._after(seen), self._after(right), self.row_name)

    def _after(self, seen: Behaviour) -> np.ndarray:
        table = self.table.copy()
        for row, column, value in seen["cells"]:
            table[row, column] = value
        return table

    def _in_words(self, seen: Behaviour) -> str:
        changes = [
            f"{self.table_name}[{row}, {column}] from {shown(float(self.table[row, column]))} "
            f"to {shown(value)}"
            for row, column, value in seen["cells"]
        ]
        if len(changes) > 4:
            changes[4:] = ["..."]
        return "\n".join(changes) or "no change to the table"


def changed_cells(before: np.ndarray, after: Any) -> list[list[Any]]:
    """The row, the column and the new value of each."""
    after = np.asarray(after, dtype=float)
    moved = np.argwhere(~(np.abs(after - before) <= 1e-6))[:MAX_CELLS]
    return [[int(row), int(column), float(after[row, column])] for row, column in moved]


def ramp(make: Callable[[int | None], Any], count: int) -> list[Any]:
    """`count` cases from `make(decimals)`: short numbers first, then full precision."""
    return [make(2 if i < count * 0.6 else None) for i in range(count)]


def draw(
    rng: np.random.Generator, low: float, high: float, decimals: int | None, *shape: int
) -> Any:
    """A float, or with `shape` an array, between `low` and `high`."""
    values = rng.uniform(low, high, shape)
    values = values if decimals is None else np.round(values, decimals)
    return values if shape else float(values)
