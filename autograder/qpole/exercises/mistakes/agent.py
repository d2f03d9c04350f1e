"""Lesson 05: known mistakes."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from qpole.checks.chance import chooses_like, epsilon_greedy, explores_early
from qpole.checks.exercise import Evidence
from qpole.exercises.agent import AGENT, BRAIN
from qpole.exercises.mistakes import discretize
from qpole.recipe import Recipe
from qpole.reference import (
    Agent,
    Brain,
    bins,
    decide_action,
    digitize,
    epsilon_at,
    make_q_table,
    state_index,
    update_q_table,
)

_SWAPPED = (
    "The observation and the next observation are swapped, so the agent learns each step backwards."
)
_FLAG_LOST = (
    "`terminated` does not reach the update, so the agent expects a future even after a fall."
)
_NO_DECAY = (
    "The exploration rate does not fall from one episode to the next. The episode number has to "
    "reach `epsilon_at`."
)


def _explores_at(epsilon: Callable[[Any], float]) -> Callable[[Evidence], bool]:
    return chooses_like(lambda case: epsilon_greedy(case.values, epsilon(case)))


def _picks_from_observation(evidence: Evidence) -> bool:
    """When greedy, it always picks the position of the observation's largest number."""
    greedy = [(case, seen) for case, seen in evidence if getattr(case, "epsilon", None) == 0]
    for case, seen in greedy:
        picked = {*np.flatnonzero(seen.get("counts", [])), *seen.get("illegal", [])}
        if picked != {case.observation.argmax()}:
            return False
    return bool(greedy)


def _has_rows(rows: Callable[[tuple[int, ...]], tuple[int, ...]]) -> Callable[[Evidence], bool]:
    return lambda evidence: all(
        seen.get("shape", [None])[0] in rows(case.setup.recipe.num_bins) for case, seen in evidence
    )


@BRAIN.mistake(
    recognised_by=_has_rows(lambda n: (sum(n), n[0] ** len(n), max(n) ** len(n), len(n)))
)
class RowsMiscounted(Brain):
    """The table needs a row for every combination of bins: the product of all the entries of
    `num_bins`, which need not be equal."""

    def __init__(self, recipe, num_actions, rng):
        self.recipe = recipe
        self.rng = rng
        self.edges = [
            bins(low, high, num) for (low, high), num in zip(recipe.ranges, recipe.num_bins)
        ]
        self.q_table = make_q_table(sum(recipe.num_bins), num_actions, rng)


@RowsMiscounted.also
class _(Brain):
    def __init__(self, recipe, num_actions, rng):
        self.recipe = recipe
        self.rng = rng
        self.edges = [
            bins(low, high, num) for (low, high), num in zip(recipe.ranges, recipe.num_bins)
        ]
        self.q_table = make_q_table(recipe.num_bins[0] ** len(recipe.num_bins), num_actions, rng)


@RowsMiscounted.also
class _(Brain):
    def __init__(self, recipe, num_actions, rng):
        self.recipe = recipe
        self.rng = rng
        self.edges = [
            bins(low, high, num) for (low, high), num in zip(recipe.ranges, recipe.num_bins)
        ]
        self.q_table = make_q_table(len(recipe.num_bins), num_actions, rng)


@BRAIN.mistake(recognised_by=_has_rows(lambda n: (1296,)))
class RowsFixed(Brain):
    """The table has 1,296 rows whatever the recipe says. Calculate the number from
    `recipe.num_bins`."""

    def __init__(self, recipe, num_actions, rng):
        self.recipe = recipe
        self.rng = rng
        self.edges = [
            bins(low, high, num) for (low, high), num in zip(recipe.ranges, recipe.num_bins)
        ]
        self.q_table = make_q_table(6**4, num_actions, rng)


@BRAIN.mistake
class RangesFixed(Brain):
    """The edges come from the default ranges, not from the recipe that was passed in."""

    def __init__(self, recipe, num_actions, rng):
        self.recipe = recipe
        self.rng = rng
        self.edges = [
            bins(low, high, num) for (low, high), num in zip(Recipe().ranges, recipe.num_bins)
        ]
        self.q_table = make_q_table(math.prod(recipe.num_bins), num_actions, rng)


@BRAIN.mistake
class DigitsForRow(Brain):
    """`digitize_state` returns the bin numbers. It should also turn them into one row
    number."""

    def digitize_state(self, observation):
        return digitize(observation, self.edges)


@BRAIN.mistake
class RatesFixed(Brain):
    """The update's learning rate or discount is not the recipe's `eta` or `gamma`."""

    def update_q_table(self, observation, action, reward, next_observation, terminated):
        state = self.digitize_state(observation)
        next_state = self.digitize_state(next_observation)
        eta, gamma = 0.5, 0.99
        update_q_table(self.q_table, state, action, reward, next_state, terminated, eta, gamma)


@RatesFixed.also
class _(Brain):
    def update_q_table(self, observation, action, reward, next_observation, terminated):
        state = self.digitize_state(observation)
        next_state = self.digitize_state(next_observation)
        eta, gamma = 0.5, self.recipe.gamma
        update_q_table(self.q_table, state, action, reward, next_state, terminated, eta, gamma)


@RatesFixed.also
class _(Brain):
    def update_q_table(self, observation, action, reward, next_observation, terminated):
        state = self.digitize_state(observation)
        next_state = self.digitize_state(next_observation)
        eta, gamma = self.recipe.eta, 0.99
        update_q_table(self.q_table, state, action, reward, next_state, terminated, eta, gamma)


@BRAIN.mistake(says=_SWAPPED)
class ObservationsSwapped(Brain):
    def update_q_table(self, observation, action, reward, next_observation, terminated):
        state = self.digitize_state(observation)
        next_state = self.digitize_state(next_observation)
        eta, gamma = self.recipe.eta, self.recipe.gamma
        update_q_table(self.q_table, next_state, action, reward, state, terminated, eta, gamma)


@BRAIN.mistake
class NextStateIsState(Brain):
    """Both row numbers come from the same observation, so the update never looks ahead. Was a line
    copied and not changed?"""

    def update_q_table(self, observation, action, reward, next_observation, terminated):
        state = self.digitize_state(observation)
        next_state = self.digitize_state(observation)
        eta, gamma = self.recipe.eta, self.recipe.gamma
        update_q_table(self.q_table, state, action, reward, next_state, terminated, eta, gamma)


@BRAIN.mistake(says=_FLAG_LOST)
class FlagLost(Brain):
    def update_q_table(self, observation, action, reward, next_observation, terminated):
        state = self.digitize_state(observation)
        next_state = self.digitize_state(next_observation)
        eta, gamma = self.recipe.eta, self.recipe.gamma
        update_q_table(self.q_table, state, action, reward, next_state, False, eta, gamma)


@BRAIN.mistake(says=_NO_DECAY, recognised_by=_explores_at(lambda case: case.start))
class EpsilonNeverDecays(Brain):
    def decide_action(self, observation, episode):
        values = self.q_table[self.digitize_state(observation)]
        epsilon = epsilon_at(0, self.recipe.epsilon_start)
        return decide_action(values, epsilon, self.rng)


@BRAIN.mistake(recognised_by=explores_early)
class EpsilonDecaysByStep(Brain):
    """Asked again and again in the same episode, this explores less and less. Epsilon depends on
    the episode number alone, not on how many choices have been made."""

    def __init__(self, recipe, num_actions, rng):
        self.recipe = recipe
        self.rng, self.n = (rng, iter(range(10**9)))
        self.edges = [
            bins(low, high, num) for (low, high), num in zip(recipe.ranges, recipe.num_bins)
        ]
        self.q_table = make_q_table(math.prod(recipe.num_bins), num_actions, rng)

    def decide_action(self, observation, episode):
        values = self.q_table[self.digitize_state(observation)]
        epsilon = epsilon_at(next(self.n), self.recipe.epsilon_start)
        return decide_action(values, epsilon, self.rng)


@BRAIN.mistake(recognised_by=_explores_at(lambda case: case.start / (case.episode + 2)))
class EpisodeOffByOne(Brain):
    """This explores as if it were one episode later. `epsilon_at` already adds the 1."""

    def decide_action(self, observation, episode):
        values = self.q_table[self.digitize_state(observation)]
        epsilon = epsilon_at(episode + 1, self.recipe.epsilon_start)
        return decide_action(values, epsilon, self.rng)


@BRAIN.mistake
class TableReplaced(Brain):
    """After an update, `self.q_table` is None. The function `update_q_table` changes the table in
    place and returns nothing, so do not assign its result."""

    def update_q_table(self, observation, action, reward, next_observation, terminated):
        state = self.digitize_state(observation)
        next_state = self.digitize_state(next_observation)
        eta, gamma = self.recipe.eta, self.recipe.gamma
        self.q_table = update_q_table(
            self.q_table, state, action, reward, next_state, terminated, eta, gamma
        )


@BRAIN.mistake(recognised_by=_explores_at(lambda case: 0.5 / (case.episode + 1)))
class EpsilonStartFixed(Brain):
    """Exploration starts from 0.5, whatever the recipe's `epsilon_start` says."""

    def decide_action(self, observation, episode):
        values = self.q_table[self.digitize_state(observation)]
        epsilon = epsilon_at(episode, 0.5)
        return decide_action(values, epsilon, self.rng)


@BRAIN.mistake(recognised_by=_explores_at(lambda case: min(1, case.episode / (case.start + 1))))
class EpsilonArgumentsSwapped(Brain):
    """This explores more in later episodes. `epsilon_at` takes the episode first, and the
    starting rate second."""

    def decide_action(self, observation, episode):
        values = self.q_table[self.digitize_state(observation)]
        epsilon = epsilon_at(self.recipe.epsilon_start, episode)
        return decide_action(values, epsilon, self.rng)


@BRAIN.mistake(recognised_by=_picks_from_observation)
class ObservationForRow(Brain):
    """This chooses among the numbers of the observation itself. The actions' values are in the
    table, in the row that belongs to the observation."""

    def decide_action(self, observation, episode):
        epsilon = epsilon_at(episode, self.recipe.epsilon_start)
        return decide_action(observation, epsilon, self.rng)


@BRAIN.mistake(says=discretize.FOUR_VARIABLES, fails_only="count")
class FourVariables(Brain):
    def digitize_state(self, observation):
        return state_index(digitize(observation[[0, 1, 2, 3]], self.edges), self.recipe.num_bins)


@AGENT.mistake(recognised_by=_has_rows(lambda n: (1296,)))
class RecipeLost(Agent):
    """The brain is built from the default recipe, not from the one that was passed in."""

    def __init__(self, recipe, num_actions, rng):
        self.brain = Brain(Recipe(), num_actions, rng)


@AGENT.mistake
class BrainNotMade(Agent):
    """`self.brain` is the class itself, not a brain. Call the class, with its arguments, to make
    one."""

    def __init__(self, recipe, num_actions, rng):
        self.brain = Brain


@AGENT.mistake
class NeverLearns(Agent):
    """The brain's table does not change. Is the update passed on, and to the brain that `__init__`
    made?"""

    def update_q_function(self, observation, action, reward, next_observation, terminated):
        pass


@AGENT.mistake(says=_SWAPPED)
class ObservationsSwapped(Agent):
    def update_q_function(self, observation, action, reward, next_observation, terminated):
        self.brain.update_q_table(next_observation, action, reward, observation, terminated)


@AGENT.mistake(says=_FLAG_LOST)
class FlagLost(Agent):
    def update_q_function(self, observation, action, reward, next_observation, terminated):
        self.brain.update_q_table(observation, action, reward, next_observation, False)


@AGENT.mistake(says=_NO_DECAY, recognised_by=_explores_at(lambda case: case.start))
class EpisodeLost(Agent):
    def get_action(self, observation, episode):
        return self.brain.decide_action(observation, 0)
