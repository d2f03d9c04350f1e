"""Lesson 11: cases and hints."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from qpole import reference
from qpole.checks.cases import Behaviour, Call, Case, Mismatch, Piece, draw, ramp, with_variations
from qpole.checks.exercise import Exercise
from qpole.checks.limits import OutOfTime
from qpole.checks.values import close, is_number, shown, shown_call
from qpole.exercises import q_update
from qpole.experiments.planning import EndlessSweeps, LimitedModel, as_arrays, exact_values
from qpole.reference.planning import MDP

SETTLED = 1e-4  # how far apart two sound orders of sweeps, or two tied actions, may be
# The lesson's `hill`: in state 0, rest for 1, or try to climb to state 1, where 10 is waiting.
HILL: MDP = [
    [[(1.0, 0, 1.0, False)], [(0.25, 1, 2.0, False), (0.75, 0, -1.0, False)]],
    [[(1.0, 0, 0.0, False)], [(1.0, 1, 10.0, True)]],
]
TIED: MDP = [
    [[(1.0, 0, 0.0, True)], [(1.0, 1, 1.0, False)], [(0.5, 1, 0.0, False), (0.5, 1, 2.0, False)]],
    [[(1.0, 0, 3.0, True)], [(1.0, 1, 3.0, True)], [(1.0, 1, 0.0, True)]],
]
# A late reward, a last state that settles at once, and a small reward for giving up on the way.
CHAIN: MDP = [
    [[(1.0, 3, 0.2, True)], [(1.0, 1, 0.0, False)]],
    [[(1.0, 3, 0.1, True)], [(1.0, 2, 0.0, False)]],
    [[(1.0, 3, 0.1, True)], [(1.0, 3, 1.0, True)]],
    [[(1.0, 3, 0.0, True)], [(1.0, 3, 0.0, True)]],
]
# Only the middle state needs more than one sweep.
MIDDLE: MDP = [[[(1.0, s, 0.0, True)], [(1.0, s, 1.0, s != 1)]] for s in range(3)]
# Every value falls, but for the end's, which stays at 0.
TOLL: MDP = [
    [[(0.5, 0, -1.0, False), (0.5, 1, -1.0, True)], [(1.0, 0, -3.0, False)]],
    [[(1.0, 1, 0.0, True)], [(1.0, 1, 0.0, True)]],
]
SLOW: MDP = [[[(1.0, 0, 0.0, False)], [(1.0, 0, 1.0, False)]]]


def _random_mdp(rng: np.random.Generator, low: float, high: float, actions: int = 3) -> MDP:
    """A model with rewards from `low` to `high`. Episodes also end in states of some value."""
    states = actions + 1

    def outcomes() -> Iterator[tuple[float, int, float, bool]]:
        for chance in [(1.0,), (0.3, 0.7), (0.9, 0.1), (0.2, 0.5, 0.3)][rng.integers(4)]:
            ends = bool(rng.random() < 0.2)
            yield chance, int(rng.integers(states)), draw(rng, low, high, 2), ends

    return [[list(outcomes()) for _ in range(actions)] for _ in range(states)]


class _Corridor(Call):
    """Outcomes may come in any order, and may be split or joined."""

    def compare(self, seen: Behaviour, right: Behaviour) -> Mismatch | None:
        theirs, ours = seen["value"], right["value"]
        if theirs == ours:
            return None
        if theirs is None:
            return Mismatch("a list with an entry for each state", "None", "no-return")
        if fault := _fault_of_form(theirs):
            return fault
        if _fault_of_form(ours):  # a known mistake's result
            return Mismatch(shown(ours), shown(theirs))
        if len(theirs) != len(ours):
            return Mismatch(f"{len(ours)} states", f"{len(theirs)} states")
        for state, action in np.ndindex(len(ours), 2):
            got, wanted = theirs[state][action], ours[state][action]
            if not close(_chances(got), _chances(wanted)):
                where, symptom = f"mdp[{state}][{action}]", _symptom(got, wanted)
                return Mismatch(shown(wanted), shown(got), where=where, symptom=symptom)
        return None


def _fault_of_form(mdp: Any) -> Mismatch | None:
    """The first place where `mdp` is not nested as a model with two actions is."""

    def fault(where: str, wanted: str, got: Any) -> Mismatch:
        symptom = (
            "The result does not have the form of `hill`. A model is a list of states, a state is "
            "a list of actions, and an action is a list of outcomes, even if it has only one."
        )
        return Mismatch(wanted, shown(got), where=where, symptom=symptom)

    if not isinstance(mdp, list):
        return fault("", "a list with an entry for each state", mdp)
    for state, actions in enumerate(mdp):
        if not isinstance(actions, list) or len(actions) != 2:
            return fault(f"mdp[{state}]", "a list of two actions", actions)
        for action, outcomes in enumerate(actions):
            if not isinstance(outcomes, list) or not all(map(_is_outcome, outcomes)):
                form = "a list of (probability, next_state, reward, terminated), next_state an int"
                return fault(f"mdp[{state}][{action}]", form, outcomes)
    return None


def _is_outcome(outcome: Any) -> bool:
    is_four = isinstance(outcome, list) and len(outcome) == 4
    return is_four and all(map(is_number, outcome)) and type(outcome[1]) is int


def _symptom(got: list[Any], wanted: list[Any]) -> str:
    """The first part of an action's outcomes that is wrong."""

    def agree(parts: int) -> bool:
        theirs, ours = (_chances([one[:parts] for one in side]) for side in (got, wanted))
        return close(theirs, ours)

    if not agree(1):
        return "The probabilities of an action's outcomes do not add up to 1."
    if not agree(2):
        return "An action leads to the wrong states, or to the right ones with the wrong chances."
    if not agree(3):
        return "An action leads to the right states, but the reward of an outcome is wrong."
    return "An action has the right next states and rewards, but `terminated` is wrong in one."


def _chances(outcomes: list[Any]) -> dict[tuple, float]:
    chances: dict[tuple, float] = defaultdict(float)
    for probability, *outcome in outcomes:
        if probability:
            chances[tuple(outcome)] += probability
    return chances


def _corridor_cases(rng: np.random.Generator) -> list[Call]:
    fixed = [(2, 0.2), (1, 0.1), (5, 0.0), (3, 1.0)]
    drawn = [(int(rng.integers(3, 12)), draw(rng, 0.05, 0.45, 2)) for _ in range(5)]
    cases = [_Corridor(length=length, slip=slip) for length, slip in fixed + drawn]
    return with_variations(cases, "length", "slip")


SLIPPERY_CORRIDOR = Exercise(
    reference.slippery_corridor,
    _corridor_cases,
    hints=(
        "From one state, which two places can the agent reach? Does the reward depend on the "
        "action that it chose, or on the place where it arrives?",
        "Both actions have the same two outcomes, a move left and a move right. Only the "
        "probabilities change places. The reward and `terminated` depend on the arrival alone.",
        "Loop over the states. Work out the place to the left (never below 0), the place to the "
        "right, and whether that is the exit. Append a list of two lists of outcomes. After the "
        "loop, append the exit's own two actions.",
    ),
)


class _OnModel(Call):
    """A call whose first argument is an MDP, which is shown one action to a line."""

    def describe(self, name: str) -> str:
        others = dict(self.arguments)
        mdp = others.pop("mdp")
        if mdp is HILL:
            return shown_call(name, others).replace("(", "(hill, ", 1)
        lines = [shown_call(name, others).replace("(", "(mdp, ", 1) + ", where"]
        for state, actions in enumerate(mdp):
            lines += [f"mdp[{state}][{action}] = {one}" for action, one in enumerate(actions)]
        return "\n".join(lines)


def _action_value_cases(rng: np.random.Generator) -> list[Call]:
    def case(decimals: int | None) -> Call:
        mdp = _random_mdp(rng, -3, 3, int(rng.integers(1, 4)))
        return _OnModel(
            mdp=mdp,
            state=int(rng.integers(len(mdp))),
            values=draw(rng, -5, 5, decimals, len(mdp)),
            gamma=draw(rng, 0.1, 1, decimals),
        )

    fixed = [
        _OnModel(mdp=HILL, state=state, values=np.array([4.0, 10.0]), gamma=gamma)
        for gamma in (0.9, 0.0, 1.0)
        for state in (0, 1)
    ]
    return with_variations(fixed + ramp(case, 10), "gamma")


ACTION_VALUES = Exercise(
    reference.action_values,
    _action_value_cases,
    hints=(
        "If you knew which outcome would happen, what would the action be worth? And how do you "
        "average numbers that are not equally likely?",
        "One outcome is worth its reward, plus the discounted value of its next state unless it "
        "is terminated. Multiply that whole sum by the outcome's probability.",
        "Use two loops: the outer over the actions in `mdp[state]`, and the inner over that "
        "action's outcomes. Start each action's total at 0, and collect the totals.",
    ),
)


class _Sweeps(_OnModel):
    """Any order of sweeps will do. Sweeps that never settle are stopped early."""

    slack = SETTLED

    def observe(self, piece: Piece, seen: Behaviour) -> None:
        try:
            super().observe(lambda mdp, *others: piece(LimitedModel(mdp), *others), seen)
        except EndlessSweeps as error:
            stop = OutOfTime(arm=False)
            stop.args = error.args  # the search for a line goes on after a stop with a message
            raise stop.with_traceback(error.__traceback__) from None


def _problems(rng: np.random.Generator) -> list[tuple[MDP, float, str]]:
    """Models, each with a discount and a category."""
    problems = [(HILL, 0.5, ""), (CHAIN, 0.8, ""), (HILL, 0.0, ""), (TIED, 0.6, "")]
    problems.append((MIDDLE, 0.7, ""))
    for low, high, category in [(0, 3, ""), (-3, -0.5, "costs")]:
        for actions in (2, 3):
            mdp = _random_mdp(rng, low, high, actions)
            problems.append((mdp, draw(rng, 0.4, 0.75, 2), category))
    return [*problems, (TOLL, 0.6, "costs")]


def _random_policy(rng: np.random.Generator, mdp: MDP) -> np.ndarray:
    chances = [[0.2, 0.8], [0.1, 0.3, 0.6]][len(mdp[0]) - 2]
    return np.array([rng.permutation(chances) for _ in mdp])


def _evaluation_cases(rng: np.random.Generator) -> list[Case]:
    return [
        _Sweeps(mdp=mdp, policy=_random_policy(rng, mdp), gamma=gamma).in_category(category)
        for mdp, gamma, category in [*_problems(rng), (SLOW, 0.97, "slow")]
    ]


EVALUATE_POLICY = Exercise(
    reference.evaluate_policy,
    _evaluation_cases,
    hints=(
        "`action_values` says what each action is worth. What is the state worth, if the action "
        "is drawn with the probabilities in `policy[state]`?",
        "It is worth each action's value times that action's probability, added up. A sweep does "
        "this for every state. To know when to stop, compare the values before and after a sweep.",
        "Start with zeros. In a `while True` loop: copy the values, update every state, and "
        "return if the largest absolute difference from the copy is below 1e-8. Use `.copy()`, "
        "since `before = values` only gives the same array a second name.",
    ),
)


class _Policies(_Sweeps):
    """The result is judged by the model, and not by the reference's, so any tie-break will do."""

    def fault(self, result: Any) -> Mismatch | None:
        raise NotImplementedError

    def compare(self, seen: Behaviour, right: Behaviour) -> Mismatch | None:
        if seen["value"] is None or close(seen["value"], right["value"]):
            return super().compare(seen, right)
        return self.fault(seen["value"]) or super().compare(seen | {"value": right["value"]}, right)

    def same_fault(self, seen: Behaviour, example: Behaviour, right: Behaviour) -> bool:
        both_right = not self.compare(seen, right) and not self.compare(example, right)
        return both_right or close(seen["value"], example["value"])

    def not_a_policy(self, policy: Any) -> Mismatch | None:
        mdp = self.arguments["mdp"]
        shape = (len(mdp), len(mdp[0]))
        cells = np.array(policy, dtype=object)
        if cells.shape != shape or not all(map(is_number, cells.flat)):
            return Mismatch(f"a policy: a table of shape {shape}", shown(policy))
        table = cells.astype(float)
        if table.min() < 0 or not np.allclose(table.sum(axis=1), 1):
            return Mismatch("probabilities that add up to 1 in each row", shown(policy))
        return None

    def not_greedy(self, policy: Any, values: np.ndarray, name: str) -> Mismatch | None:
        rewards, moves = as_arrays(self.arguments["mdp"])
        for state, row in enumerate(rewards + self.arguments["gamma"] * moves @ values):
            if np.dot(policy[state], row) < row.max() - SETTLED:
                wanted = f"all probability on the best of the action values {shown(row.tolist())}"
                return Mismatch(wanted, shown(policy[state]), where=f"state {state} of {name}")
        return None


class _Improvement(_Policies):
    def fault(self, result: Any) -> Mismatch | None:
        values = self.arguments["values"]
        return self.not_a_policy(result) or self.not_greedy(result, values, "the policy")


def _improvement_cases(rng: np.random.Generator) -> list[Call]:
    cases: list[Call] = [
        _Improvement(mdp=HILL, values=np.array([0.0, 20.0]), gamma=gamma) for gamma in (0.9, 0.1)
    ]
    for mdp, gamma, _ in _problems(rng)[1:] + _problems(rng)[5:]:
        cases.append(_Improvement(mdp=mdp, values=draw(rng, -9, 9, 1, len(mdp)), gamma=gamma))
    cases.append(_Improvement(mdp=SLOW, values=np.array([1.0]), gamma=0.5))
    cases.append(_Improvement(mdp=HILL, values=np.array([-400.0, -200.0]), gamma=0.9))  # all < 0
    return [*cases, _Improvement(mdp=TIED, values=np.array([2.0, 3.0]), gamma=0.5)]


IMPROVE_POLICY = Exercise(
    reference.improve_policy,
    _improvement_cases,
    hints=(
        "What does a state's row look like, in a policy that always takes action 2 of 4 there?",
        "It is [0, 0, 1, 0]. The 1 goes at the position of the largest of `action_values`.",
        "Make a table of zeros, with `len(mdp)` rows and `len(mdp[0])` columns. For each state, "
        "find the best action with `np.argmax`, and set that one cell to 1.",
    ),
)


class _Iteration(_Policies):
    NOT_POLICIES = "The result should be one list, with only policies in it."
    OTHER_START = "The list does not begin with the policy as it was given."
    NO_IMPROVEMENT = "A policy in the list is not greedy for the values of the one before it."
    NOT_OPTIMAL = "The list ends too soon: its last policy can still be improved."

    def fault(self, result: Any) -> Mismatch | None:
        mdp, first, gamma = self.arguments.values()
        if not isinstance(result, list) or not result or any(map(self.not_a_policy, result)):
            wanted = f"a list of policies, each of shape {first.shape}"
            return Mismatch(wanted, shown(result), symptom=self.NOT_POLICIES)
        if not close(result[0], first.tolist()):
            texts = shown(first.tolist()), shown(result[0])
            return Mismatch(*texts, where="the first policy", symptom=self.OTHER_START)
        values = [exact_values(mdp, np.array(policy), gamma) for policy in result]
        for at in range(1, len(result)):
            if fault := self.not_greedy(result[at], values[at - 1], f"policies[{at}]"):
                return replace(fault, symptom=self.NO_IMPROVEMENT)
        # The last policy is optimal if it is greedy for its own values.
        fault = self.not_greedy(result[-1], values[-1], "the last policy")
        return replace(fault, symptom=self.NOT_OPTIMAL) if fault else None


def _iteration_cases(rng: np.random.Generator) -> list[Call]:
    def case(mdp: MDP, gamma: float) -> Call:
        return _Iteration(mdp=mdp, policy=np.eye(len(mdp[0]))[[0] * len(mdp)], gamma=gamma)

    costly_ending = [[[(1.0, 0, -5.0, True)], [(1.0, 0, -4.9, True)]]]
    fixed = [case(CHAIN, 0.8), case(CHAIN, 0.3), case(TIED, 0.6), case(costly_ending, 0.5)]
    drawn = [(_random_mdp(rng, -3, 3, actions), draw(rng, 0.3, 0.6, 2)) for actions in (2, 3)]
    return fixed + [_Iteration(mdp=m, policy=_random_policy(rng, m), gamma=g) for m, g in drawn]


POLICY_ITERATION = Exercise(
    reference.policy_iteration,
    _iteration_cases,
    hints=(
        "Which of your functions turns a policy into values, and which turns values into a "
        "policy? How can you see that a round has gained nothing?",
        "Use the two in turn, always on the newest policy. A round has gained nothing when no "
        "state's value has risen by 1e-6 or more.",
        "Put the given policy in a list, and evaluate it. In a loop: improve, evaluate the "
        "result, and return the list if no value rose. Otherwise append the new policy, and keep "
        "its values for the next round.",
    ),
)


def _optimal_cases(rng: np.random.Generator) -> list[Case]:
    return [
        _Sweeps(mdp=mdp, gamma=gamma).in_category(category)
        for mdp, gamma, category in [*_problems(rng), (SLOW, 0.97, "slow")]
    ]


VALUE_ITERATION = Exercise(
    reference.value_iteration,
    _optimal_cases,
    hints=(
        "In `evaluate_policy`, which line says how the agent chooses? How would the best possible "
        "agent choose?",
        "It takes the action of highest value, so a state is worth the largest of its action "
        "values. No policy is needed.",
        "Start from your `evaluate_policy`. Keep the sweeps and the test for stopping, and "
        "replace the weighted average with a maximum.",
    ),
)


def _learning_cases(rng: np.random.Generator) -> list[Call]:
    def case(decimals: int | None) -> Call:
        states, actions = rng.permutation([2, 3]).tolist()
        steps = [
            (state, int(rng.integers(actions)), draw(rng, -3, 3, decimals), next_state, ends)
            for (state, next_state), ends in zip(
                rng.integers(states, size=(12, 2)).tolist(), (rng.random(12) < 0.3).tolist()
            )
        ]
        gamma, eta, decay = draw(rng, 0.2, 0.95, decimals, 3).tolist()
        return Call(steps=steps, shape=(states, actions), gamma=gamma, eta=eta, decay=decay)

    steps = [(0, 1, 4.0, 1, True), (0, 0, 2.0, 0, False), (0, 1, 8.0, 0, True)]
    fixed = [
        Call(steps=steps[:count], shape=(2, 2), gamma=0.9, eta=eta, decay=decay)
        for count, eta, decay in [(3, 1.0, 1.0), (3, 0.25, 0.0), (1, 0.25, 0.7), (0, 0.25, 0.7)]
    ]
    return with_variations(fixed + ramp(case, 6), "gamma", "eta", "decay")


LEARN_FROM_STEPS = Exercise(
    reference.learn_from_steps,
    _learning_cases,
    builds_on=[q_update.TD_TARGET, q_update.UPDATE_Q_TABLE],
    hints=(
        "One cell has been updated 100 times, and another never. Should they have the same "
        "learning rate? What do you need to remember?",
        "Keep a second table, of the same shape, that counts the updates of each cell. Count "
        "first, so that n is 1 in a cell's first update.",
        "Make two tables of zeros. For each step: add 1 to the cell's count, work out the rate "
        "from that count, and pass the rate to `update_q_table` as its eta. Return the Q table.",
    ),
)
