"""Lesson 03."""

from collections.abc import Callable
from typing import Any

import numpy as np

from qpole.checks.cases import Call, Case, Seen, TableUpdate, draw, ramp, with_variations
from qpole.checks.chance import RandomTable
from qpole.checks.exercise import Evidence, Exercise, Mistake

TWO_ACTIONS = (
    "This is right with two actions, but not with more. Let the length of the row say how many "
    "there are."
)
FUTURE_AFTER_END = (
    "This adds the next state's value even when `terminated` is true. Nothing follows a fall, so "
    "the target is then the reward alone."
)
NO_DISCOUNT = "The future counts in full here. It lies one step away, so it is discounted once."
LAST_REWARD_LOST = Mistake(
    "last-reward-lost",
    "When `terminated` is true, the reward is thrown away along with the future. That last reward "
    "is the very thing that the agent must learn from.",
    {"return reward\n": "return 0.0\n"},
)


def _return_cases(rng: np.random.Generator) -> list[Call]:
    def case(decimals: int | None) -> Call:
        rewards = draw(rng, -3, 3, decimals, int(rng.integers(1, 8)))
        return Call(rewards=rewards.tolist(), gamma=draw(rng, 0.1, 1, decimals))

    fixed = [([1.0, 2.0, 4.0], 0.9), ([3.0], 0.5), ([0, 0, 1], 0.9), ([2.0, 5.0], 0.0)]
    fixed += [([1.0, 1.0, 0.0, -1.0, 1.0], 1.0), ([0.0] * 299 + [1.0], 0.99)]
    small = [Call(rewards=rewards, gamma=gamma) for rewards, gamma in fixed]
    return with_variations(small + ramp(case, 24), "gamma")


discounted_return = Exercise(
    "discounted_return",
    _return_cases,
    hints=(
        "By what is the reward at position 0 multiplied? At position 1? At position 2?",
        "A reward that arrives k steps from now is multiplied by gamma to the power k, and "
        "anything to the power 0 is 1.",
        "Loop with `enumerate` to get each reward and its position, weight the reward by that "
        "power of gamma, and add them up.",
    ),
    mistakes=[
        Mistake(
            "first-discounted",
            "The first reward is discounted too. It arrives now, so it counts in full.",
            {"gamma**delay": "gamma ** (delay + 1)"},
        ),
        Mistake(
            "undiscounted",
            "This is the plain sum. Later rewards should count for less.",
            {"gamma**delay * ": ""},
        ),
        Mistake(
            "discounted-once",
            "Every later reward is discounted just once. The discount compounds: each further "
            "step of delay brings another factor.",
            {"gamma**delay": "gamma ** min(delay, 1)"},
            {"gamma**delay": "gamma"},
        ),
        Mistake(
            "backwards",
            "The discount runs backwards: the last reward counts in full, and the first least.",
            {"enumerate(rewards)": "enumerate(rewards[::-1])"},
        ),
        Mistake(
            "times-for-power",
            "This multiplies gamma by the delay, where it should raise gamma to that power.",
            {"gamma**delay": "gamma * delay"},
        ),
        Mistake(
            "first-only",
            "Only the first reward is counted. Is the `return` inside the loop?",
            {"enumerate(rewards)": "enumerate(rewards[:1])"},
        ),
        Mistake(
            "last-dropped",
            "The last reward is left out. Check where the loop stops.",
            {"enumerate(rewards)": "enumerate(rewards[:-1])"},
        ),
    ],
)


def _tables(test: Callable[[Any, Seen], bool]) -> Callable[[Evidence], bool]:
    return lambda evidence: all("shape" in seen and test(case, seen) for case, seen in evidence)


def _spanning(test: Callable[[float, float], bool]) -> Callable[[Evidence], bool]:
    """The sign of tables of the right shape, the largest of which spans such values."""
    shaped = _tables(lambda case, seen: seen["shape"] == case.shape)
    return lambda evidence: (
        shaped(evidence)
        and test(*max(evidence, key=lambda pair: np.prod(pair[0].shape))[1]["span"])
    )


def _table_cases(rng: np.random.Generator) -> list[Case]:
    shapes = [
        (3, 2),
        (1, 3),
        (4, 1),
        rng.integers(5, 30, 2).tolist(),
        (int(rng.integers(1500, 1600)), 4),
    ]
    return [RandomTable(rows, columns, rng) for rows, columns in shapes]


_SHAPE, _DRAW = "(num_states, num_actions))", "rng.random((num_states, num_actions))"
make_q_table = Exercise(
    "make_q_table",
    _table_cases,
    hints=(
        "Which of `rng`'s methods draws numbers between 0 and 1, and how do you ask for many?",
        "`rng.random` takes a shape, as a tuple, and fills an array of that shape.",
        "Call it once with the pair (rows, columns), and return what it gives.",
    ),
    mistakes=[
        Mistake(
            "transposed",
            "Rows and columns are swapped. A row is a state and a column is an action.",
            {_SHAPE: "(num_actions, num_states))"},
            sign=_tables(lambda case, seen: seen["shape"] == case.shape[::-1]),
        ),
        Mistake(
            "one-row-off",
            "The number of rows is off by one. `num_states` is a count, not the last index.",
            {_SHAPE: "(num_states - 1, num_actions))"},
            {_SHAPE: "(num_states + 1, num_actions))"},
            sign=_tables(
                lambda case, seen: (
                    seen["shape"][1:] == case.shape[1:]
                    and abs(seen["shape"][0] - case.shape[0]) == 1
                )
            ),
        ),
        Mistake(
            "two-actions",
            "The table always has two columns. Use `num_actions`.",
            {_SHAPE: "(num_states, 2))"},
            sign=_tables(lambda case, seen: seen["shape"] == [case.shape[0], 2]),
        ),
        Mistake(
            "all-zero",
            "Every value is zero. Each cell should start at its own random value from 0 to 1.",
            {"rng.random": "np.zeros"},
            {_DRAW: "rng.integers(0, 1, (num_states, num_actions))"},
            sign=_spanning(lambda low, high: low == high == 0),
        ),
        Mistake(
            "negative-values",
            "Some values are below zero. They should be spread evenly from 0 to 1: not from -1, "
            "and not in a bell curve.",
            {_DRAW: "rng.uniform(-1, 1, (num_states, num_actions))"},
            {"rng.random": "rng.standard_normal"},
            sign=_spanning(lambda low, high: low < 0),
        ),
    ],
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
        call.twist = "actions" * (actions != 2)
        return call

    settings = [(1.0, 0.9, False), (-1.0, 0.9, True), (0.0, 1.0, False), (1.0, 0.0, False)]
    fixed = [
        Call(reward=reward, **middle, gamma=gamma, terminated=terminated)
        for middle in first
        for reward, gamma, terminated in [
            *settings,
            (1.0, 0.9, True),
            (0.0, 0.9, True),
            (-5000.0, 0.9, False),
        ]
    ]
    usual = ramp(lambda decimals: case(decimals, 2), 30)
    wider = ramp(lambda decimals: case(decimals, int(rng.integers(3, 8))), 50)
    return fixed + with_variations(usual, "reward", "gamma") + wider


def _td_cases(rng: np.random.Generator) -> list[Call]:
    first = [{"next_values": np.array(row)} for row in ([2.0, 5.0], [-1.0, -4.0], [3.0, 3.0])]
    return target_cases(rng, first, lambda row, actions: {"next_values": row()})


_BEST = "max(next_values)"
td_target = Exercise(
    "td_target",
    _td_cases,
    hints=(
        "After this step, what is the most that the table thinks can still be earned? And if the "
        "pole has just fallen?",
        "The target is the reward just received, plus the discounted value of the best next "
        "action. After a fall there is no next action.",
        "If `terminated`, the reward is the whole answer. Otherwise take the largest number in "
        "`next_values`, discount it, and add the reward.",
    ),
    mistakes=[
        Mistake(
            "argmax-for-max",
            "This uses the index of the best action where its value belongs.",
            {_BEST: "np.argmax(next_values)"},
        ),
        Mistake("future-after-fall", FUTURE_AFTER_END, {"if terminated": "if False"}),
        Mistake(
            "flag-reversed",
            "The test of `terminated` is the wrong way round: the future is counted after a "
            "fall, and dropped while the episode goes on.",
            {"if terminated": "if not terminated"},
        ),
        LAST_REWARD_LOST,
        Mistake("no-discount", NO_DISCOUNT, {"gamma * ": ""}),
        Mistake(
            "plus-for-times",
            "Gamma is added here. It is a factor: it scales the next state's value.",
            {"gamma * ": "gamma + "},
        ),
        Mistake(
            "reward-discounted",
            "The reward is discounted along with the future. It has just arrived, so it counts "
            "in full. Look at the brackets.",
            {f"reward + gamma * {_BEST}": f"gamma * (reward + {_BEST})"},
            {f"reward + gamma * {_BEST}": f"gamma * reward + {_BEST}"},
        ),
        Mistake(
            "reward-missing",
            "The reward of this step is missing from the target, unless the episode has ended.",
            {"reward + gamma": "gamma"},
        ),
        Mistake(
            "not-the-best",
            "This does not take the best of the next values. Q-learning assumes that the best "
            "action will be taken next, so not the worst, the average or a fixed one.",
            *({_BEST: f"{f}(next_values)"} for f in ("min", "np.mean", "sum")),
            *({_BEST: f"next_values[{i}]"} for i in (0, -1)),
        ),
        Mistake(
            "best-from-zero",
            "When every next value is negative, this takes 0 as the best. Does the search for "
            "the largest start from zero?",
            {_BEST: "max(0, *next_values)"},
        ),
        Mistake("two-actions", TWO_ACTIONS, {_BEST: "max(next_values[:2])"}, twist="actions"),
    ],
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
        call.twist = "actions" * (actions != 2)
        return call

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


_CELL, _NEXT = "q_table[state, action]", "q_table[next_state]"
update_q_table = Exercise(
    "update_q_table",
    _update_cases,
    builds_on=[td_target],
    hints=(
        "Which one cell is this step evidence about, and which row says what comes after?",
        "Get the target from `td_target` and the next state's row. The error is the target minus "
        "the cell's present value, and the cell moves by the fraction `eta` of that error.",
        "First line: compute the target. Second line: add `eta` times the error to the cell at "
        "row `state` and column `action`, in the table itself.",
    ),
    mistakes=[
        Mistake(
            "table-unchanged",
            "The table that was passed in does not change. Is the new value stored in a local "
            "variable or a copy, or only returned? Assign it to the cell itself.",
            {f"{_CELL} +=": "new_value ="},
        ),
        Mistake(
            "no-learning-rate",
            "The cell jumps all the way to the target, forgetting everything it had learned. It "
            "should move only the fraction `eta` of the way.",
            {"eta * (": "("},
        ),
        Mistake(
            "blend-reversed",
            "The weights are swapped: `eta` goes to the old value, and the rest to the target. "
            "A learning rate of 0.5 hides this.",
            {"eta * (": "(1 - eta) * ("},
        ),
        Mistake(
            "old-value-not-subtracted",
            "This adds part of the target itself, so values pile up without limit. The step is "
            "towards the target: it uses the target minus the present value.",
            {f"(target - {_CELL})": "target"},
        ),
        Mistake(
            "old-value-dropped",
            "The cell is set to the correction alone, and its old value is lost. The correction "
            "should be added to what was there.",
            {"+= eta": "= eta"},
        ),
        Mistake(
            "only-the-target-kept",
            "The cell ends up as `eta` times the target, with nothing left of its old value. Is a "
            "bracket missing around the error, or the old value's share missing from the blend?",
            {f"(target - {_CELL})": f"target - {_CELL}"},
        ),
        Mistake(
            "misplaced-bracket",
            "A bracket is out of place. `eta` should scale the whole error, and gamma only the "
            "next state's value.",
            {f"(target - {_CELL})": f"(target - gamma * {_CELL})"},
            {f"- {_CELL})": f"- (1 if terminated else gamma) * {_CELL})"},
        ),
        Mistake(
            "moves-away",
            "The cell moves away from its target. The error has the wrong sign.",
            {"+= eta": "-= eta"},
        ),
        Mistake(
            "future-from-current-state",
            "The future is read from the row of the state just left. It belongs to the state "
            "that the step led to.",
            {_NEXT: "q_table[state]"},
            """
            ahead = 0.0 if terminated else q_table[state].max()
            error = reward + gamma * ahead - q_table[state][action]
            q_table[state][action] = q_table[state][action] + eta * error
            """,
        ),
        Mistake(
            "same-action-next",
            "The next state is read at the action just taken. Q-learning looks at the whole next "
            "row and takes its best value.",
            {_NEXT: "q_table[next_state, [action]]"},
        ),
        Mistake(
            "best-of-whole-table",
            "This takes the best value in the whole table, not in the next state's row.",
            {_NEXT: "q_table.ravel()"},
        ),
        Mistake(
            "whole-row-written",
            "Every action in the row changes. The step says something only about the action "
            "that was taken.",
            {_CELL: "q_table[state]"},
            {f"{_CELL} +=": "q_table[state] +="},
            {f"{_CELL} +=": f"q_table[state] = {_CELL} +"},
        ),
        Mistake(
            "wrong-row-written",
            "This changes the next state's row. The step is evidence about the state in which "
            "the action was taken.",
            {_CELL: "q_table[next_state, action]"},
            {f"{_CELL} +=": f"q_table[next_state, action] = {_CELL} +"},
            {_CELL: "q_table[next_state, action]", _NEXT + ",": "q_table[state],"},
        ),
        Mistake(
            "eta-gamma-swapped",
            "The learning rate and the discount have changed places.",
            {", gamma, terminated)": ", eta, terminated)", "+= eta": "+= gamma"},
        ),
        Mistake("two-actions", TWO_ACTIONS, {_NEXT: "q_table[next_state, :2]"}, twist="actions"),
    ],
)
