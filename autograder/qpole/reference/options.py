"""The recipe's options for experiments, applied around an agent that knows nothing of them."""

import numpy as np

from qpole.recipe import SCHEDULES, Recipe
from qpole.reference.agent import Agent
from qpole.reference.exploration import decide_action, epsilon_at

__all__ = ["apply_options"]

HARMONIC, CONSTANT, EXPONENTIAL, LINEAR = range(len(SCHEDULES))
OPTIONS = (
    "initial_values",
    "epsilon_schedule",
    "success_reward",
    "failure_reward",
    "mirror",
    "value_after_fall",
)


def scheduled_epsilon(schedule: int, episode: int, start: float, halflife: float) -> float:
    """Return the chance of exploring in `episode` under schedule number `schedule`."""
    if schedule == CONSTANT:
        return start
    if schedule == EXPONENTIAL:
        return start * 0.5 ** (episode / halflife)
    if schedule == LINEAR:
        return start * max(0.0, 1 - episode / (2 * halflife))
    return epsilon_at(episode, start)


def paid_reward(shaped: float, success_reward: float, failure_reward: float) -> float:
    """Return the recipe's own reward in place of `shape_reward`'s +1 or -1."""
    if shaped == 0:
        return 0.0
    return success_reward if shaped > 0 else failure_reward


def initial_table(uniform: np.ndarray, low: float, high: float) -> np.ndarray:
    """Stretch a table that is uniform on [0, 1) to lie between `low` and `high`."""
    return low + (high - low) * uniform


class AgentWithOptions(Agent):
    """Stands between the loop and an agent, and alters what passes."""

    def __init__(self, agent: Agent, recipe: Recipe) -> None:
        self.agent = agent
        self.brain = agent.brain
        self.recipe = recipe
        self.brain.q_table[:] = initial_table(self.brain.q_table, *recipe.initial_values)

    def update_q_function(
        self,
        observation: np.ndarray,
        action: int,
        reward: float,
        next_observation: np.ndarray,
        terminated: bool,
    ) -> None:
        recipe, learn = self.recipe, self.agent.update_q_function
        reward = paid_reward(reward, recipe.success_reward, recipe.failure_reward)
        terminated = terminated and not recipe.value_after_fall
        learn(observation, action, reward, next_observation, terminated)
        if recipe.mirror:
            learn(-observation, 1 - action, reward, -next_observation, terminated)

    def get_action(self, observation: np.ndarray, episode: int) -> int:
        recipe, brain = self.recipe, self.brain
        schedule = SCHEDULES.index(recipe.epsilon_schedule)
        if schedule == HARMONIC:
            return self.agent.get_action(observation, episode)
        epsilon = scheduled_epsilon(
            schedule, episode, recipe.epsilon_start, recipe.epsilon_halflife
        )
        return decide_action(brain.q_table[brain.digitize_state(observation)], epsilon, brain.rng)


def require_cartpole(recipe: Recipe) -> None:
    """Refuse a recipe that describes some other task's variables."""
    if len(recipe.num_bins) != 4:
        raise ValueError(
            f"CartPole has 4 variables, but num_bins and ranges describe {len(recipe.num_bins)}"
        )


def apply_options(agent: Agent, recipe: Recipe) -> Agent:
    """Return a CartPole agent that follows all of `recipe`: `agent` itself, if no option is set."""
    require_cartpole(recipe)
    if all(getattr(recipe, name) == getattr(Recipe, name) for name in OPTIONS):
        return agent
    return AgentWithOptions(agent, recipe)
