"""Lesson 05: the learner."""

import math

import numpy as np

from qpole.recipe import Recipe
from qpole.reference.discretize import bins, digitize, state_index
from qpole.reference.exploration import decide_action, epsilon_at
from qpole.reference.options import following_options
from qpole.reference.q_update import make_q_table, update_q_table

__all__ = ["Agent", "Brain"]


@following_options
class Brain:
    """Owns the Q table: it discretises, updates and decides."""

    def __init__(self, recipe: Recipe, num_actions: int, rng: np.random.Generator) -> None:
        """Make `self.q_table`, and keep whatever the other methods will need."""
        self.recipe = recipe
        self.rng = rng
        self.edges = [
            bins(low, high, num) for (low, high), num in zip(recipe.ranges, recipe.num_bins)
        ]
        self.q_table = make_q_table(math.prod(recipe.num_bins), num_actions, rng)

    def digitize_state(self, observation: np.ndarray) -> int:
        """Return the number of the table's row for `observation`."""
        return state_index(digitize(observation, self.edges), self.recipe.num_bins)

    def update_q_table(
        self,
        observation: np.ndarray,
        action: int,
        reward: float,
        next_observation: np.ndarray,
        terminated: bool,
    ) -> None:
        """Learn from one step, at the recipe's `eta` and `gamma`."""
        state = self.digitize_state(observation)
        next_state = self.digitize_state(next_observation)
        eta, gamma = self.recipe.eta, self.recipe.gamma
        update_q_table(self.q_table, state, action, reward, next_state, terminated, eta, gamma)

    def decide_action(self, observation: np.ndarray, episode: int) -> int:
        """Return an epsilon-greedy action, with the epsilon that is due in `episode`."""
        values = self.q_table[self.digitize_state(observation)]
        epsilon = epsilon_at(episode, self.recipe.epsilon_start)
        return decide_action(values, epsilon, self.rng)


class Agent:
    """The player. It acts and learns, and leaves the thinking to its brain."""

    def __init__(self, recipe: Recipe, num_actions: int, rng: np.random.Generator) -> None:
        """Make `self.brain`."""
        self.brain = Brain(recipe, num_actions, rng)

    def update_q_function(
        self,
        observation: np.ndarray,
        action: int,
        reward: float,
        next_observation: np.ndarray,
        terminated: bool,
    ) -> None:
        """Have the brain learn from one step."""
        self.brain.update_q_table(observation, action, reward, next_observation, terminated)

    def get_action(self, observation: np.ndarray, episode: int) -> int:
        """Return the action that the brain decides on."""
        return self.brain.decide_action(observation, episode)
