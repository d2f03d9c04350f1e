"""The recipe's options for experiments, applied around a brain that knows nothing of them."""

import functools
from typing import Any, TypeVar

import numpy as np

from qpole.recipe import SCHEDULES, Recipe
from qpole.reference.exploration import decide_action, epsilon_at

__all__ = ["apply_options", "following_options"]

BrainClass = TypeVar("BrainClass", bound=type)
HARMONIC, CONSTANT, EXPONENTIAL, LINEAR = range(len(SCHEDULES))
_OF_LEARNING = ("success_reward", "failure_reward", "mirror", "value_after_fall")


def scheduled_epsilon(schedule: int, episode: int, start: float, halflife: float) -> float:
    """Return the chance of exploring in `episode` under schedule number `schedule`."""
    if schedule == CONSTANT:
        return start
    if schedule == EXPONENTIAL:
        return start * 0.5 ** (episode / halflife)
    if schedule == LINEAR:
        return start * max(0.0, 1 - episode / (2 * halflife))
    return epsilon_at(episode, start)


def paid_reward(reward: float, success_reward: float, failure_reward: float) -> float:
    """Return the recipe's own reward in place of +1 or -1, and any other reward as it is."""
    if reward == 1:
        return success_reward
    return failure_reward if reward == -1 else reward


def initial_table(uniform: np.ndarray, low: float, high: float) -> np.ndarray:
    """Stretch a table that is uniform on [0, 1) to lie between `low` and `high`."""
    return low + (high - low) * uniform


def following_options(brain_class: BrainClass) -> BrainClass:
    """Make every brain of this class follow its recipe's options."""
    plain_init = brain_class.__init__  # type: ignore[misc]

    @functools.wraps(plain_init)
    def init(self: Any, recipe: Recipe, num_actions: int, rng: np.random.Generator) -> None:
        plain_init(self, recipe, num_actions, rng)
        _follow(self, recipe, rng)

    brain_class.__init__ = init  # type: ignore[misc]
    return brain_class


def apply_options(agent: Any, recipe: Recipe) -> Any:
    """Make a CartPole agent with a brain of your own follow the options. Return the agent."""
    recipe.require_variables(4)
    _follow(agent.brain, recipe, getattr(agent.brain, "rng", None))
    return agent


def _follow(brain: Any, recipe: Recipe, rng: Any) -> None:
    if getattr(brain, "follows_options", False):
        return
    brain.follows_options = True
    if recipe.mirror and (actions := len(brain.q_table[0])) != 2:
        raise ValueError(f"Recipe: mirror swaps two actions, but this task has {actions}")
    if recipe.initial_values != Recipe.initial_values:
        brain.q_table[:] = initial_table(np.asarray(brain.q_table), *recipe.initial_values)
    if any(getattr(recipe, name) != getattr(Recipe, name) for name in _OF_LEARNING):
        brain.update_q_table = functools.partial(_learn, brain, recipe)
    if recipe.epsilon_schedule != Recipe.epsilon_schedule:
        brain.decide_action = functools.partial(_decide, brain, recipe, rng)


def _learn(
    brain: Any,
    recipe: Recipe,
    observation: np.ndarray,
    action: int,
    reward: float,
    next_observation: np.ndarray,
    terminated: bool,
) -> None:
    learn = type(brain).update_q_table
    reward = paid_reward(reward, recipe.success_reward, recipe.failure_reward)
    terminated = terminated and not recipe.value_after_fall
    learn(brain, observation, action, reward, next_observation, terminated)
    if recipe.mirror:
        here, there = np.negative(observation), np.negative(next_observation)
        learn(brain, here, 1 - action, reward, there, terminated)


def _decide(
    brain: Any, recipe: Recipe, rng: np.random.Generator, observation: np.ndarray, episode: int
) -> int:
    schedule = SCHEDULES.index(recipe.epsilon_schedule)
    epsilon = scheduled_epsilon(schedule, episode, recipe.epsilon_start, recipe.epsilon_halflife)
    return decide_action(brain.q_table[brain.digitize_state(observation)], epsilon, rng)
