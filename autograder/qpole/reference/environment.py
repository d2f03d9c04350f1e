"""Lesson 06: the training loop."""

from dataclasses import dataclass

import gymnasium as gym
import numpy as np

from qpole.recipe import Recipe
from qpole.reference.agent import Agent

__all__ = ["Environment", "Result", "shape_reward", "update_streak"]


@dataclass(frozen=True)
class Result:
    """How a training run went."""

    lengths: list[int]  # the steps taken in each episode
    solved: bool  # whether the streak reached its goal


def shape_reward(steps: int, done: bool, success_steps: int) -> float:
    """Return 0 during an episode; on its last step, +1 if it lasted long enough, else -1."""
    if not done:
        return 0.0
    return 1.0 if steps >= success_steps else -1.0


def update_streak(streak: int, steps: int, success_steps: int) -> int:
    """Return the number of successes in a row, after one more episode of `steps` steps."""
    return streak + 1 if steps >= success_steps else 0


class Environment:
    """Owns the task and the agent, and trains the one on the other."""

    def __init__(self, recipe: Recipe, seed: int) -> None:
        recipe.require_variables(4)  # CartPole has four
        self.recipe = recipe
        self.seed = seed
        self.env = gym.make("CartPole-v1", max_episode_steps=recipe.max_steps)
        self.agent = Agent(recipe, num_actions=2, rng=np.random.default_rng(seed))

    def train_episode(self, episode: int) -> int:
        """Play episode number `episode`, learning from every step. Return the steps taken."""
        observation, _ = self.env.reset(seed=self.seed if episode == 0 else None)
        steps, done = 0, False
        while not done:
            action = self.agent.get_action(observation, episode)
            next_observation, _, terminated, truncated, _ = self.env.step(action)
            steps += 1
            done = terminated or truncated
            reward = shape_reward(steps, done, self.recipe.success_steps)
            self.agent.update_q_function(observation, action, reward, next_observation, terminated)
            observation = next_observation
        return steps

    def run(self) -> Result:
        """Train until the streak reaches the recipe's goal, or the episodes run out."""
        lengths, streak = [], 0
        for episode in range(self.recipe.max_episodes):
            steps = self.train_episode(episode)
            lengths.append(steps)
            streak = update_streak(streak, steps, self.recipe.success_steps)
            if streak >= self.recipe.streak_goal:
                return Result(lengths, solved=True)
        return Result(lengths, solved=False)
