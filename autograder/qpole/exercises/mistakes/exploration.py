"""Lesson 04: known mistakes."""

from collections.abc import Callable
from statistics import NormalDist
from typing import Any

import numpy as np

from qpole.checks.chance import chooses_like, epsilon_greedy
from qpole.checks.exercise import Evidence
from qpole.exercises.exploration import DECIDE_ACTION, EPSILON_AT


def _explores_among(kept: Callable[[Any], Any]) -> Callable[[Evidence], bool]:
    def odds(case: Any) -> np.ndarray:
        chances = np.zeros(len(case.values))
        chances[kept(case)] = 1
        return (1 - case.epsilon) * epsilon_greedy(
            case.values, 0
        ) + case.epsilon * chances / chances.sum()

    return chooses_like(odds)


def _returns(illegal: Callable[[Any], Any]) -> Callable[[Evidence], bool]:
    def recognise(evidence: Evidence) -> bool:
        found = [(case, a) for case, seen in evidence for a in seen.get("illegal", ())]
        shown_first = bool(evidence[0][1].get("illegal"))
        return shown_first and all(action == illegal(case) for case, action in found)

    return recognise


def _explores_among_three(evidence: Evidence) -> bool:
    """Where there are fewer than three actions, it picks one that does not exist."""
    enough = [pair for pair in evidence if len(getattr(pair[0], "values", "")) != 2]
    return _explores_among(lambda case: slice(3))(enough)


def _explores_by_value(evidence: Evidence) -> bool:
    """Right when greedy, and otherwise it returns one of the values, or that value cut short."""
    first = evidence[0][1]
    greedy = chooses_like(lambda case: epsilon_greedy(case.values, 0))
    found = [(case, a) for case, seen in evidence for a in seen.get("illegal", ())]
    return (
        bool(first.get("illegal"))
        and greedy([pair for pair in evidence if pair[0].epsilon == 0])
        and all(a in (*case.values, *case.values.astype(int)) for case, a in found)
        and any(a != len(case.values) for case, a in found)
    )


def _position_among_ties(evidence: Evidence) -> bool:
    """When greedy, it picks only the first k actions, where k are tied, and not always action 0."""
    greedy = [
        (np.sum(case.values == case.values.max()), seen.get("counts", [1, 0, 1]))
        for case, seen in evidence
        if getattr(case, "epsilon", None) == 0
    ]
    within = all(not any(counts[tied:]) for tied, counts in greedy)
    return within and any(counts[1] for _, counts in greedy)


@EPSILON_AT.mistake
def plus_one_outside(episode, start):
    """The 1 is added after the division. It belongs in the denominator, so it needs brackets."""
    return start / episode + 1


@plus_one_outside.also
def _(episode, start):
    return start * (1 / episode + 1)


@EPSILON_AT.mistake
def counts_from_one(episode, start):
    """This divides by the episode number itself. Episodes count from 0, and episode 0 should get
    all of `start`."""
    return start / episode


@counts_from_one.also
def _(episode, start):
    return start / max(episode, 1)


@EPSILON_AT.mistake
def never_decays(episode, start):
    """Epsilon is the same in every episode, so the agent never explores any less."""
    return start


@EPSILON_AT.mistake
def start_ignored(episode, start):
    """`start` is not used: the schedule always begins from the same number."""
    return 0.5 / (episode + 1)


@start_ignored.also
def _(episode, start):
    return 1 / (episode + 1)


@EPSILON_AT.mistake
def floor_division(episode, start):
    """The result is rounded down to a whole number. `//` does that, and `/` does not."""
    return start // (episode + 1)


@EPSILON_AT.mistake
def grows(episode, start):
    """Epsilon grows with the episodes here. It should shrink."""
    return start * (episode + 1)


@DECIDE_ACTION.mistake(
    recognised_by=chooses_like(lambda case: epsilon_greedy(case.values, 1 - case.epsilon))
)
def comparison_reversed(values, epsilon, rng):
    """This exploits with probability epsilon and explores the rest of the time. It should be the
    opposite. An epsilon of 0.5 hides it."""
    return int(rng.integers(0, len(values))) if rng.random() > epsilon else int(values.argmax())


@comparison_reversed.also
def _(values, epsilon, rng):
    best = int(np.argmax(values))
    anything = int(rng.choice(len(values)))
    return best if rng.uniform() <= epsilon else anything


@DECIDE_ACTION.mistake(recognised_by=chooses_like(lambda case: epsilon_greedy(case.values, 0)))
def never_explores(values, epsilon, rng):
    """This always takes the best action, whatever epsilon is, so it never learns whether another
    is better."""
    return int(values.argmax())


@DECIDE_ACTION.mistake(
    recognised_by=chooses_like(
        lambda case: epsilon_greedy(case.values, 1), lambda case: case.epsilon > 0
    )
)
def always_explores(values, epsilon, rng):
    """This always picks at random, however small epsilon is, and ignores the values."""
    return int(rng.integers(0, len(values)))


@always_explores.also
def _(values, epsilon, rng):
    if rng.integers(0, 1) < epsilon:
        return int(rng.integers(0, len(values)))
    return int(values.argmax())


@DECIDE_ACTION.mistake(
    recognised_by=chooses_like(
        lambda case: epsilon_greedy(case.values, NormalDist().cdf(case.epsilon))
    )
)
def normal_draw(values, epsilon, rng):
    """This explores far too often at small epsilon, as if the draw came from a bell curve. It has
    to be spread evenly from 0 to 1."""
    return int(rng.integers(0, len(values))) if rng.normal() < epsilon else int(values.argmax())


@DECIDE_ACTION.mistake(recognised_by=_explores_among(lambda case: slice(-1)))
def last_action_unexplored(values, epsilon, rng):
    """Exploring never picks the last action. The upper bound of `rng.integers` is already
    excluded."""
    if rng.random() < epsilon:
        return int(rng.integers(0, len(values) - 1))
    return int(values.argmax())


@DECIDE_ACTION.mistake(recognised_by=_explores_among(lambda case: slice(2)))
def two_actions(values, epsilon, rng):
    """Exploring picks only action 0 or 1. Let the length of `values` say how many actions there
    are."""
    return int(rng.integers(0, 2)) if rng.random() < epsilon else int(values.argmax())


@DECIDE_ACTION.mistake(recognised_by=_explores_among_three)
def three_actions(values, epsilon, rng):
    """Exploring picks action 0, 1 or 2, whatever the number of actions is. Let the length of
    `values` say how many there are."""
    return int(rng.integers(0, 3)) if rng.random() < epsilon else int(values.argmax())


@DECIDE_ACTION.mistake(recognised_by=_explores_by_value)
def explores_by_value(values, epsilon, rng):
    """When it explores, this returns one of the values. An action is a position in `values`, not
    the number that is stored there."""
    return rng.choice(values) if rng.random() < epsilon else int(values.argmax())


@explores_by_value.also
def _(values, epsilon, rng):
    return int(rng.choice(values)) if rng.random() < epsilon else int(values.argmax())


@DECIDE_ACTION.mistake(recognised_by=_explores_among(lambda case: slice(1, None)))
def first_action_unexplored(values, epsilon, rng):
    """Exploring never picks action 0. Actions are numbered from 0."""
    return int(rng.integers(1, len(values))) if rng.random() < epsilon else int(values.argmax())


@DECIDE_ACTION.mistake(recognised_by=_explores_among(lambda case: 0))
def explores_only_action_zero(values, epsilon, rng):
    """Exploring always picks action 0. The upper bound of `rng.integers` is excluded, so a bound of
    1 allows nothing else."""
    return int(rng.integers(0, 1)) if rng.random() < epsilon else int(values.argmax())


@DECIDE_ACTION.mistake(
    recognised_by=_explores_among(lambda case: np.arange(len(case.values)) != case.values.argmax())
)
def best_left_out(values, epsilon, rng):
    """Exploring avoids the best action. It should pick evenly among all of them, the best
    included."""
    if rng.random() < epsilon:
        return int((values.argmax() + rng.integers(1, len(values))) % len(values))
    return int(values.argmax())


@DECIDE_ACTION.mistake(recognised_by=_returns(lambda case: len(case.values)))
def action_past_the_end(values, epsilon, rng):
    """Exploring can pick an action that does not exist. With n actions, the last is n - 1."""
    if rng.random() < epsilon:
        return int(rng.integers(0, len(values) + 1))
    return int(values.argmax())


@DECIDE_ACTION.mistake(recognised_by=_returns(lambda case: case.values.max()))
def max_for_argmax(values, epsilon, rng):
    """This returns the best value, where the number of the action that has it belongs."""
    return int(rng.integers(0, len(values))) if rng.random() < epsilon else values.max()


@DECIDE_ACTION.mistake(
    recognised_by=chooses_like(
        lambda case: epsilon_greedy(case.values, case.epsilon, case.values.argmin())
    )
)
def picks_worst(values, epsilon, rng):
    """When it exploits, this picks the action with the lowest value."""
    return int(rng.integers(0, len(values))) if rng.random() < epsilon else int(values.argmin())


@DECIDE_ACTION.mistake(
    recognised_by=chooses_like(
        lambda case: epsilon_greedy(case.values, case.epsilon, case.values.clip(0).argmax())
    )
)
def best_from_zero(values, epsilon, rng):
    """When every value is negative, this picks action 0. Does the search for the best start from a
    value of zero?"""
    if rng.random() < epsilon:
        return int(rng.integers(0, len(values)))
    return int(values.clip(0).argmax())


@DECIDE_ACTION.mistake(recognised_by=_position_among_ties)
def position_among_ties(values, epsilon, rng):
    """This returns a position within the list of tied best actions, not the action found at that
    position."""
    if rng.random() < epsilon:
        return int(rng.integers(0, len(values)))
    return int(rng.integers(np.sum(values == values.max())))
