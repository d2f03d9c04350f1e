"""Lesson 11: quiz questions."""

from qpole.checks.quiz import Problem, quiz_on
from qpole.exercises.planning import (
    ACTION_VALUES,
    EVALUATE_POLICY,
    LEARN_FROM_STEPS,
    SLIPPERY_CORRIDOR,
    VALUE_ITERATION,
)
from qpole.exercises.quizzes._numbers import Rng, different, floats, listed, pick, whole
from qpole.reference import MDP


def _two_choices(rng: Rng, low: int, high: int, step: int) -> tuple[MDP, list[list]]:
    """An MDP with two states before its end, and its table for the page."""
    (stop, go), (left, right) = different(rng, 2, -6, 6, 2), different(rng, 2, low, high, step)
    mdp: MDP = [
        [[(1.0, 2, stop, True)], [(1.0, 1, go, False)]],
        [[(1.0, 2, left, True)], [(1.0, 2, right, True)]],
        [[(1.0, 2, 0, True)]] * 2,
    ]
    rows = [
        ["X", 0, stop, "the end"],
        ["X", 1, go, "Y"],
        ["Y", 0, left, "the end"],
        ["Y", 1, right, "the end"],
    ]
    return mdp, [["State", "Action", "Reward", "Leads to"], *rows]


@quiz_on(ACTION_VALUES)
def one_backup(rng: Rng) -> Problem:
    tenths, rewards = pick(rng, 1, 2, 3, 4, 6, 7, 8, 9), different(rng, 2, -6, 6)
    values, chances = [0, *different(rng, 2, -12, 12, 2)], (tenths / 10, (10 - tenths) / 10)
    mdp = [[[(chances[0], 1, rewards[0], False), (chances[1], 2, rewards[1], True)]]]
    return Problem(
        f"An action has two outcomes. With probability {chances[0]} it earns {rewards[0]}, and "
        f"leads to a state whose estimate is {values[1]}. Otherwise it earns {rewards[1]} and the "
        f"episode terminates, in a state whose estimate is {values[2]}. With γ = 0.5, what is the "
        "action worth?",
        lambda action_values: action_values(mdp, 0, floats(values), 0.5)[0],
        mistakes=[
            *("future-after-end", "last-reward-lost", "unweighted", "half-weighted"),
            *("averaged-twice", "no-discount", "reward-discounted"),
        ],
    )


@quiz_on(SLIPPERY_CORRIDOR, ACTION_VALUES)
def slip_at_the_wall(rng: Rng) -> Problem:
    slip, action = pick(rng, 0.1, 0.2, 0.3, 0.4), whole(rng, 0, 1)
    values, state = [n / 10 for n in sorted(different(rng, 3, 2, 8, 2))], pick(rng, 0, 2)
    return Problem(
        f"A corridor has states 0, 1 and 2, whose estimates are {listed(values)}. A move left from "
        "state 0 stays there. A move right from state 2 earns 1 and terminates, and no other move "
        f"earns anything. With probability {slip}, the agent slips and moves the opposite way. "
        f"With γ = 0.5, what is choosing {('left', 'right')[action]} in state {state} worth?",
        lambda corridor, worth: worth(corridor(3, slip), state, floats([*values, 0]), 0.5)[action],
        mistakes=["directions-swapped", "unweighted", "no-discount", "averaged-twice", "own-value"],
    )


@quiz_on(EVALUATE_POLICY)
def value_of_a_policy(rng: Rng) -> Problem:
    (mdp, table), chance = _two_choices(rng, -32, 48, 16), pick(rng, 0.25, 0.75)
    policy = [[0.5, 0.5], [chance, 1 - chance], [0.5, 0.5]]
    return Problem(
        "In state X of this task, a policy takes each action with probability 0.5. In state Y it "
        f"takes action 0 with probability {chance}, and otherwise action 1. With γ = 0.5, what is "
        "the value of X under this policy?",
        lambda evaluate: evaluate(mdp, floats(policy), 0.5)[0],
        table,
        ["best-action", "equal-weights", "likeliest-action", "one-sweep"],
    )


@quiz_on(VALUE_ITERATION)
def optimal_values(rng: Rng) -> Problem:
    mdp, table = _two_choices(rng, -16, 12, 4)
    return Problem(
        "Value iteration runs on this task until nothing changes, with γ = 0.5. Which values does "
        "it find for X and Y, in that order?",
        lambda iterate: iterate(mdp, 0.5)[:2],
        table,
        ["mean-for-max", "min-for-max", "one-sweep"] + ["never-negative"] * whole(rng, 0, 1),
    )


@quiz_on(LEARN_FROM_STEPS)
def shrinking_rate(rng: Rng) -> Problem:
    rewards, other = different(rng, 3, -12, 24, 6), whole(rng, 0, 2)
    taken = [(0, reward) for reward in rewards]
    taken.insert(other, (1, 6 * whole(rng, 1, 3)))
    steps = [(0, action, reward, 1, True) for action, reward in taken]
    return Problem(
        "A table starts with zeros, and Q-learning uses the rate 1/n in a cell's n-th update. Four "
        "episodes each take one step from state s, and terminate. Their actions are "
        f"{listed(a for a, _ in taken)}, and their rewards are {listed(r for _, r in taken)}. What "
        "is Q(s, 0) at the end?",
        lambda learn: learn(steps, (2, 2), 0.5, 1.0, 1.0)[0, 0],
        mistakes=[
            "one-count-per-state",
            "count-from-two",
            "constant-rate",
            "old-value-not-subtracted",
            "rate-compounds",
        ],
    )
