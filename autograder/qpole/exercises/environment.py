"""Lesson 06: cases and hints."""

import numpy as np

from qpole import reference
from qpole.checks.cases import Call
from qpole.checks.exercise import Exercise
from qpole.exercises.training import training_cases


def _lengths_and_thresholds(rng: np.random.Generator) -> list[tuple[int, int]]:
    thresholds = [10, 195, *rng.integers(3, 150, 2).tolist(), int(rng.integers(250, 900))]
    near = [(goal + offset, goal) for goal in thresholds for offset in (2, -2, 0, -1, 1)]
    return [*near, (1, 1), (1, 195), (200, 195), (200, 300), (500, 600), (999, 20)]


def _reward_cases(rng: np.random.Generator) -> list[Call]:
    return [
        Call(steps=steps, done=done, success_steps=goal)
        for steps, goal in _lengths_and_thresholds(rng)
        for done in (True, False)
    ]


SHAPE_REWARD = Exercise(
    reference.shape_reward,
    _reward_cases,
    hints=(
        "There are three possible rewards. Which question tells you whether it is 0?",
        "While the episode goes on, the reward is 0 however long it has lasted. Only when it is "
        "done does its length matter.",
        "Return 0 if it is not done. Otherwise compare `steps` with `success_steps`, counting a "
        "tie as a success, and return +1 or -1.",
    ),
)


def _streak_cases(rng: np.random.Generator) -> list[Call]:
    return [
        Call(streak=streak, steps=steps, success_steps=goal)
        for steps, goal in _lengths_and_thresholds(rng)
        for streak in (3, 0, int(rng.integers(9, 40)))
    ]


UPDATE_STREAK = Exercise(
    reference.update_streak,
    _streak_cases,
    hints=(
        "You have won three games in a row, and now you lose one. How long is your streak?",
        "A success makes the streak one longer. Anything else ends it.",
        "Compare `steps` with `success_steps`, counting a tie as a success, and return either "
        "one more than `streak`, or zero.",
    ),
)


ENVIRONMENT = Exercise(
    reference.Environment,
    training_cases,
    supplied=("__init__",),
    builds_on=[SHAPE_REWARD, UPDATE_STREAK],
    hints=(
        "Look back at `run_episode` in lesson 01. What must be added for the agent to learn from "
        "each step, and which observation does it still need after the step?",
        "Each step is: choose, step, count, shape the reward, learn, keep the new observation. "
        "The agent learns from the last step too. `done` ends the loop and shapes the reward, but "
        "the agent is told only `terminated`.",
        "`train_episode`: reset (seeded only in episode 0), then loop over those six things, "
        "with separate names for the old and the new observation until the agent has learned. "
        "`run`: loop over the episodes, record each length, update the streak, and return a "
        "`Result` as soon as the streak reaches the goal, or after the loop if it never does.",
    ),
)
