"""Lesson 03: cases and hints."""

from collections.abc import Callable
from typing import Any

import numpy as np

from qpole import reference
from qpole.checks.cases import Call, Case, TableUpdate, draw, ramp, with_variations
from qpole.checks.chance import RandomTable
from qpole.checks.exercise import Exercise


def _return_cases(rng: np.random.Generator) -> list[Call]:
    def case(decimals: int | None) -> Call:
        rewards = draw(rng, -3, 3, decimals, int(rng.integers(1, 8)))
        return Call(rewards=rewards.tolist(), gamma=draw(rng, 0.1, 1, decimals))

    fixed = [([1.0, 2.0, 4.0], 0.9), ([3.0], 0.5), ([0, 0, 1], 0.9), ([2.0, 5.0], 0.0)]
    fixed += [([1.0, 1.0, 0.0, -1.0, 1.0], 1.0), ([0.0] * 299 + [1.0], 0.99)]
    small = [Call(rewards=rewards, gamma=gamma) for rewards, gamma in fixed]
    return with_variations(small + ramp(case, 24), "gamma")


DISCOUNTED_RETURN = Exercise(
    reference.discounted_return,
    _return_cases,
    hints=(
        "By what is the reward at position 0 multiplied? At position 1? At position 2?",
        "A reward that arrives k steps from now is multiplied by gamma to the power k, and "
        "anything to the power 0 is 1.",
        "Loop with `enumerate` to get each reward and its position, weight the reward by that "
        "power of gamma, and add them up.",
    ),
)


def _table_cases(rng: np.random.Generator) -> list[Case]:
    shapes = [(3, 2), (1, 3), (4, 1), rng.integers(5, 30, 2).tolist()]
    shapes.append((int(rng.integers(1500, 1600)), 4))  # enough cells to test their distribution
    return [RandomTable(rows, columns, rng) for rows, columns in shapes]


MAKE_Q_TABLE = Exercise(
    reference.make_q_table,
    _table_cases,
    hints=(
        "Which of `rng`'s methods draws numbers between 0 and 1, and how do you ask for many?",
        "`rng.random` takes a shape, as a tuple, and fills an array of that shape.",
        "Call it once with the pair (rows, columns), and return what it gives.",
    ),
)


def target_cases(
    rng: np.random.Generator, first: list[dict[str, Any]], more: Callable[..., dict[str, Any]]
) -> list[Call]:
    """Cases for any target: `first` by hand, then with middle arguments from `more`."""

    def case(decimals: int | None, actions: int) -> Call:
        low, high = [(-3, 3), (-3, -0.1), (0.1, 3)][rng.integers(3)]
        call = Call(
            reward=draw(rng, -2, 2, decimals) * (rng.random() < 0.8),
            **more(lambda: draw(rng, low, high, decimals, actions), actions),
            gamma=draw(rng, 0.1, 1, decimals),
            terminated=bool(rng.random() < 0.25),
        )
        return call if actions == 2 else call.in_category("actions")

    settings = [(1.0, 0.9, False), (-1.0, 0.9, True), (0.0, 1.0, False), (1.0, 0.0, False)]
    settings += [(1.0, 0.9, True), (0.0, 0.9, True), (-5000.0, 0.9, False)]
    fixed = [
        Call(reward=reward, **middle, gamma=gamma, terminated=terminated)
        for middle in first
        for reward, gamma, terminated in settings
    ]
    usual = ramp(lambda decimals: case(decimals, 2), 30)
    wider = ramp(lambda decimals: case(decimals, int(rng.integers(3, 8))), 50)
    return fixed + with_variations(usual, "reward", "gamma") + wider


def _td_cases(rng: np.random.Generator) -> list[Call]:
    first = [{"next_values": np.array(row)} for row in ([2.0, 5.0], [-1.0, -4.0], [3.0, 3.0])]
    return target_cases(rng, first, lambda row, actions: {"next_values": row()})


TD_TARGET = Exercise(
    reference.td_target,
    _td_cases,
    hints=(
        "After this step, what is the most that the table thinks can still be earned? And if the "
        "pole has just fallen?",
        "The target is the reward just received, plus the discounted value of the best next "
        "action. After a fall there is no next action.",
        "If `terminated`, the reward is the whole answer. Otherwise take the largest number in "
        "`next_values`, discount it, and add the reward.",
    ),
)


def _update_cases(rng: np.random.Generator) -> list[Call]:
    def case(decimals: int | None, actions: int) -> Call:
        rows, high = int(rng.integers(3, 6)), rng.choice([3, 3, -0.1])
        call = TableUpdate(
            q_table=draw(rng, -3, high, decimals, rows, actions),
            state=int(rng.integers(rows)),
            action=int(rng.integers(actions)),
            reward=draw(rng, -2, 2, decimals) * (rng.random() < 0.8),
            next_state=int(rng.integers(rows)),
            terminated=bool(rng.random() < 0.3),
            eta=draw(rng, 0.03, 0.97, decimals),
            gamma=draw(rng, 0.1, 1, decimals),
        )
        return call if actions == 2 else call.in_category("actions")

    names = ("state", "action", "reward", "next_state", "terminated", "eta", "gamma")
    fixed = [
        (0, 0, 1.0, 1, False, 0.25, 0.9),
        (0, 1, -1.0, 1, True, 0.25, 0.9),
        (1, 1, 0.0, 1, False, 0.25, 0.9),
        (1, 0, 1.0, 0, False, 1.0, 1.0),
        (1, 0, 1.0, 0, True, 0.25, 0.9),
        (1, 0, 1.0, 0, False, 0.25, 0.0),
        (1, 0, -5000.0, 0, False, 0.25, 0.9),
        (1, 0, 5000.0, 0, True, 0.001, 0.9),
    ]
    table = np.array([[6.0, 3.0], [4.0, 10.0]])
    return [
        *(TableUpdate(q_table=table, **dict(zip(names, values))) for values in fixed),
        *with_variations(ramp(lambda decimals: case(decimals, 2), 24), "eta", "gamma", "reward"),
        *ramp(lambda decimals: case(decimals, int(rng.integers(4, 8))), 40),
    ]


UPDATE_Q_TABLE = Exercise(
    reference.update_q_table,
    _update_cases,
    builds_on=[TD_TARGET],
    hints=(
        "Which one cell is this step evidence about, and which row says what comes after?",
        "Get the target from `td_target` and the next state's row. The error is the target minus "
        "the cell's present value, and the cell moves by the fraction `eta` of that error.",
        "First line: compute the target. Second line: add `eta` times the error to the cell at "
        "row `state` and column `action`, in the table itself.",
    ),
)
