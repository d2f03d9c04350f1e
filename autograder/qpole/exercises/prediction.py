"""Lesson 12: cases and hints."""

from collections.abc import Callable
from typing import Any

import numpy as np

from qpole import reference
from qpole.checks.cases import Behaviour, Call, Mismatch, Piece, draw, ramp, with_variations
from qpole.checks.exercise import Exercise
from qpole.checks.values import close

# The values, states and rewards of small episodes. The last two visit a state again.
SMALL = [
    ([4.0, 2.0, 6.0], [0, 1, 2], [1.0, 2.0, 4.0]),
    ([4.0, 2.0, 6.0], [1], [-1.0]),
    ([4.0, 2.0, 6.0], [2, 0, 2, 1], [0.0, 3.0, 0.0, 1.0]),
    ([4.0, 2.0], [1, 1, 0], [1.0, -2.0, 5.0]),
]


def _episodes(rng: np.random.Generator) -> list[dict[str, Any]]:
    def drawn(decimals: int | None) -> tuple[Any, ...]:
        size, steps = int(rng.integers(3, 7)), int(rng.integers(4, 10))
        states, rewards = rng.integers(size, size=steps), draw(rng, -3, 3, decimals, steps)
        return draw(rng, -5, 5, decimals, size), states.tolist(), rewards.tolist()

    return [
        {"values": np.array(values), "states": states, "rewards": rewards}
        for values, states, rewards in SMALL + ramp(drawn, 10)
    ]


def _returns_cases(rng: np.random.Generator) -> list[Call]:
    fixed = [([1.0, 2.0, 4.0], 0.9), ([3.0], 0.5), ([0, 0, 1], 0.9), ([2.0, 5.0], 0.0)]
    fixed += [([1.0, 0.0, -1.0, 1.0], 1.0), ([0.0] * 199 + [1.0], 0.99)]
    drawn = [(one["rewards"], draw(rng, 0.1, 1, 2)) for one in _episodes(rng)[len(SMALL) :]]
    return with_variations([Call(rewards=r, gamma=gamma) for r, gamma in fixed + drawn], "gamma")


ALL_RETURNS = Exercise(
    reference.all_returns,
    _returns_cases,
    hints=(
        "Which step's return is the easiest to work out? Once you have it, how do you get the "
        "return of the step before?",
        "The last return is just the last reward. Each earlier one is its own reward, plus gamma "
        "times the return after it.",
        "Keep a running return that starts at 0. Go through the rewards backwards, updating it "
        "and collecting each result. Reverse the collected list at the end.",
    ),
)


class _ValueUpdate(Call):
    """Call a function that changes `values` in place. Whatever it returns is ignored."""

    def observe(self, piece: Piece, seen: Behaviour) -> None:
        super().observe(piece, seen)
        seen["value"] = None

    def compare(self, seen: Behaviour, right: Behaviour) -> Mismatch | None:
        mismatch, before = super().compare(seen, right), self.arguments["values"]
        if mismatch and (after := seen["changed"].get("values")):
            moved = {state for state, old in enumerate(before) if not close(after[state], old)}
            if not moved.issubset(self.arguments["states"]):
                mismatch.symptom = "A state that the episode never visits has its value changed."
        return mismatch


class _EitherOrder(_ValueUpdate):
    """Monte Carlo's targets are all known in advance, so it may also work from the last step."""

    def expect(self, answer: Piece) -> Behaviour:
        def backwards(values: Any, states: Any, rewards: Any, eta: float, gamma: float) -> None:
            for state, target in zip(states[::-1], reference.all_returns(rewards, gamma)[::-1]):
                answer(values, [state], [target], eta, gamma)

        return super().expect(answer) | {"backwards": super().expect(backwards)}

    def compare(self, seen: Behaviour, right: Behaviour) -> Mismatch | None:
        if "backwards" in right and super().compare(seen, right["backwards"]) is None:
            return None
        return super().compare(seen, right)


def _update_cases(kind: type[Call], *rates: str) -> Callable[[np.random.Generator], list[Call]]:
    """Cases for an update from one episode, whose last arguments are `rates`."""

    def cases(rng: np.random.Generator) -> list[Call]:
        episodes = _episodes(rng)
        settings = [[0.25, 0.9, 0.6]] * len(SMALL)
        settings += draw(rng, 0.1, 0.9, 2, len(episodes) - len(SMALL), 3).tolist()
        extremes = [(episodes[2], ends) for ends in ([1.0, 1.0, 1.0], [0.25, 0.9, 0.0])]
        extremes.append((episodes[2], [0.25, 0.0, 0.6]))
        pairs = [*zip(episodes, settings), *extremes]
        return with_variations([kind(**one, **dict(zip(rates, s))) for one, s in pairs], *rates)

    return cases


MONTE_CARLO_UPDATE = Exercise(
    reference.monte_carlo_update,
    _update_cases(_EitherOrder, "eta", "gamma"),
    builds_on=[ALL_RETURNS],
    hints=(
        "At step t, which entry of `values` is being judged, and what is its target?",
        "The entry is `values[states[t]]`, and the target is the return from step t. The entry "
        "moves by `eta` times the target minus its present value.",
        "Call `all_returns` once. Loop over the states and the returns together, with `zip`, and "
        "update one entry each time.",
    ),
)


def _error_cases(rng: np.random.Generator) -> list[Call]:
    cases = []
    for episode in _episodes(rng):
        last = len(episode["states"]) - 1
        for t in sorted({0, int(rng.integers(last + 1)), max(last - 1, 0), last}):
            cases.append(Call(**episode, t=t, gamma=draw(rng, 0.1, 0.95, 1)))
    extremes = [Call(**cases[0].arguments | {"gamma": gamma}) for gamma in (0.0, 1.0)]
    return with_variations(cases + extremes, "gamma")


TD_ERROR = Exercise(
    reference.td_error,
    _error_cases,
    hints=(
        "Which state does step t leave, and which does it reach? What if t is the last step?",
        "It leaves `states[t]` and reaches `states[t + 1]`. After the last step there is no such "
        "entry, and the future is worth 0.",
        "Set the future to 0 if t is the last position in `states`, and otherwise to the next "
        "state's value. Return the reward, plus the discounted future, minus this state's value.",
    ),
)

TD_ZERO_UPDATE = Exercise(
    reference.td_zero_update,
    _update_cases(_ValueUpdate, "eta", "gamma"),
    builds_on=[TD_ERROR],
    hints=(
        "The TD error is already a target minus an estimate. What is left to do with it?",
        "Multiply it by `eta`, and add it to the value of the state that was left. Do that "
        "before you work out the next step's error.",
        "Loop over t, from the first step to the last. Each time, call `td_error`, and change "
        "`values[states[t]]`.",
    ),
)


def _n_step_cases(rng: np.random.Generator) -> list[Call]:
    cases = []
    for episode in _episodes(rng):
        steps = len(episode["states"])
        for t in sorted({0, int(rng.integers(steps))}):
            for n in sorted({1, 2, max(steps - t - 1, 1), steps - t, steps + 3}):
                cases.append(Call(**episode, t=t, n=n, gamma=draw(rng, 0.4, 0.95, 1)))
    extremes = [Call(**cases[1].arguments | {"gamma": gamma}) for gamma in (0.0, 1.0)]
    return with_variations(cases + extremes, "gamma", "n")


N_STEP_RETURN = Exercise(
    reference.n_step_return,
    _n_step_cases,
    hints=(
        "With t = 1 and n = 2, which positions of `rewards` count, and which position of `states` "
        "gives the estimate? What if that position does not exist?",
        "Rewards 1 and 2 count, with weights 1 and gamma. State 3 gives the estimate, with weight "
        "gamma squared. If the episode has ended by then, there is no estimate.",
        "Take the slice of `rewards` from t to t + n, which stops at the end by itself, and add "
        "it up with discounts. If t + n is still a position in `states`, add that state's value "
        "times gamma to the power n.",
    ),
)

TD_LAMBDA_UPDATE = Exercise(
    reference.td_lambda_update,
    _update_cases(_ValueUpdate, "eta", "gamma", "lam"),
    builds_on=[TD_ERROR],
    hints=(
        "How many TD errors does one step have, and how many values can it change?",
        "It has one error, and that error changes every value, each in proportion to its trace. "
        "So work out the error once, before any value moves.",
        "Make an array of zeros for the traces, before the loop. At each step: multiply all the "
        "traces, add 1 to one of them, get the error, and update all the values with `+=`. "
        "`values = values + ...` would leave the caller's array unchanged.",
    ),
)
