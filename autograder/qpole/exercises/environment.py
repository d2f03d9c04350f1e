"""Lesson 06."""

import numpy as np

from qpole.checks.cases import Call
from qpole.checks.exercise import Exercise, Mistake
from qpole.exercises import cartpole
from qpole.exercises.training import training_cases

_THRESHOLD = (
    "The threshold is off by one. `steps` already includes this step, and an episode of exactly "
    "`success_steps` steps is a success."
)
_FIXED_THRESHOLD = "The threshold is a fixed number here. Use `success_steps`."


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


shape_reward = Exercise(
    "shape_reward",
    _reward_cases,
    hints=(
        "There are three possible rewards. Which question tells you whether it is 0?",
        "While the episode goes on, the reward is 0 however long it has lasted. Only when it is "
        "done does its length matter.",
        "Return 0 if it is not done. Otherwise compare `steps` with `success_steps`, counting a "
        "tie as a success, and return +1 or -1.",
    ),
    mistakes=[
        Mistake(
            "threshold-off-by-one",
            _THRESHOLD,
            {">= success_steps": "> success_steps"},
            {">= success_steps": ">= success_steps - 1"},
        ),
        Mistake("threshold-fixed", _FIXED_THRESHOLD, {">= success_steps": ">= 195"}),
        Mistake(
            "survival-punished",
            "Every ending is punished, even after a long episode. Reaching the time limit also "
            "sets `done`, and that is the best that can happen.",
            {"1.0 if steps >= success_steps else -1.0": "-1.0"},
        ),
        Mistake(
            "paid-only-for-late-falls",
            "An episode that reaches step 200 is punished, so only a late fall is paid. Any "
            "episode that lasts long enough is a success.",
            {"steps >= success_steps": "success_steps <= steps < 200"},
        ),
        Mistake(
            "fall-unpunished",
            "An episode that ends early gets no penalty, so nothing teaches the agent not to fall.",
            {"else -1.0": "else 0.0"},
            {"else -1.0": "else 1.0"},
        ),
        Mistake(
            "success-unpaid",
            "An episode that lasts long enough gets nothing. It should earn +1.",
            {"return 1.0 if": "return 0.0 if"},
        ),
        Mistake(
            "signs-swapped",
            "Short episodes are rewarded and long ones punished.",
            {">= success_steps": "< success_steps"},
        ),
        Mistake(
            "paid-before-the-end",
            "Success is paid while the episode is still going. Only its last step earns anything.",
            {"if not done": "if not done and steps < success_steps"},
            {"if not done": "if False"},
        ),
        Mistake(
            "pays-every-step",
            "Ordinary steps earn 1, as in Gymnasium's own reward. In this recipe they earn 0.",
            {"return 0.0": "return 1.0"},
        ),
        Mistake(
            "exact-length-only",
            "Only an episode of exactly `success_steps` steps succeeds. Longer ones should too.",
            {">= success_steps": "== success_steps"},
        ),
    ],
)


def _streak_cases(rng: np.random.Generator) -> list[Call]:
    return [
        Call(streak=streak, steps=steps, success_steps=goal)
        for steps, goal in _lengths_and_thresholds(rng)
        for streak in (3, 0, int(rng.integers(9, 40)))
    ]


update_streak = Exercise(
    "update_streak",
    _streak_cases,
    hints=(
        "You have won three games in a row, and now you lose one. How long is your streak?",
        "A success makes the streak one longer. Anything else ends it.",
        "Compare `steps` with `success_steps`, counting a tie as a success, and return either "
        "one more than `streak`, or zero.",
    ),
    mistakes=[
        Mistake(
            "never-reset",
            'A short episode does not end the streak here. "In a row" means starting again from '
            "zero.",
            {"else 0": "else streak"},
            {"else 0": "else streak - 1"},
            {"else 0": "else max(streak - 1, 0)"},
        ),
        Mistake(
            "threshold-off-by-one",
            _THRESHOLD,
            {">= success_steps": "> success_steps"},
            {">= success_steps": ">= success_steps - 1"},
        ),
        Mistake("threshold-fixed", _FIXED_THRESHOLD, {">= success_steps": ">= 195"}),
        Mistake(
            "never-grows",
            "A success does not add to the streak that was passed in.",
            {"streak + 1": "1"},
            {"streak + 1": "streak"},
        ),
        Mistake(
            "resets-to-one",
            "After a short episode the streak is 1. That episode was no success, so it is 0.",
            {"else 0": "else 1"},
        ),
    ],
)

_LEARN = "self.agent.update_q_function(observation, action, reward, next_observation, terminated)"
_SEEDING = "seed=self.seed if episode == 0 else None"
_DONE, _NEXT_LINE = "done = terminated or truncated", "\n            "
_GOAL = "streak >= self.recipe.streak_goal"
environment = Exercise(
    "Environment",
    training_cases,
    supplied=("__init__",),
    builds_on=[shape_reward, update_streak],
    hints=(
        "Look back at `run_episode` in lesson 01. What must be added for the agent to learn from "
        "each step, and which observation does it still need after the step?",
        "Each step is: choose, step, count, shape the reward, learn, move on. The last step is "
        "learned from too. `done` ends the loop and shapes the reward, but the agent is told "
        "only `terminated`.",
        "`train_episode`: reset (seeded only in episode 0), then loop over those six things, "
        "keeping the old and the new observation apart until the agent has learned. `run`: loop "
        "over the episodes, record each length, update the streak, and return a `Result` as soon "
        "as the streak reaches the goal, or after the loop if it never does.",
    ),
    mistakes=[
        Mistake(
            "old-step", cartpole.OLD_STEP, {"terminated, truncated, _ =": "terminated, truncated ="}
        ),
        Mistake("old-reset", cartpole.OLD_RESET, {"observation, _ = self": "observation = self"}),
        Mistake(
            "truncation-ignored",
            cartpole.TRUNCATION_IGNORED,
            {_DONE: "done = terminated"},
        ),
        Mistake(
            "termination-ignored",
            cartpole.TERMINATION_IGNORED,
            {_DONE: "done = truncated"},
            {_DONE: "done = terminated = truncated"},
        ),
        Mistake(
            "never-ends",
            cartpole.NEVER_ENDS,
            {"while not done": "while True"},
            {"while not done": "for _ in range(self.recipe.max_steps)"},
        ),
        Mistake(
            "stale-observation",
            cartpole.STALE_OBSERVATION,
            {f"{_NEXT_LINE}observation = next_observation": ""},
        ),
        Mistake(
            "advanced-too-early",
            "The old observation is overwritten before the agent learns, so the update sees the "
            "new one twice. Keep both until the update is done.",
            {"function(observation,": "function(next_observation,"},
        ),
        Mistake(
            "done-for-terminated",
            "The agent is told that the episode terminated when it only ran out of time. The pole "
            "was still up, so the next state keeps its value: pass `terminated` alone.",
            {"next_observation, terminated)": "next_observation, done)"},
        ),
        Mistake(
            "fall-not-reported",
            "The agent is never told that the pole fell, so it expects a future after a fall.",
            {"next_observation, terminated)": "next_observation, False)"},
            {"next_observation, terminated)": "next_observation, truncated)"},
        ),
        Mistake(
            "last-step-unlearned",
            "The loop ends before the agent learns from the last step. That step carries the only "
            "reward that is not zero.",
            {_LEARN: f"done or {_LEARN}"},
        ),
        Mistake(
            "learns-only-at-the-end",
            "The agent learns only from the last step. Is the update outside the loop? The steps "
            "that earn 0 carry the last reward back through the table.",
            {_LEARN: f"done and {_LEARN}"},
        ),
        Mistake("never-learns", "The agent is never asked to learn.", {_LEARN: "pass"}),
        Mistake(
            "learns-twice",
            "The agent learns twice from the same step, which distorts the learning rate.",
            {_LEARN: _LEARN + _NEXT_LINE + _LEARN},
            {_LEARN: f"{_LEARN}{_NEXT_LINE}done and {_LEARN}"},
        ),
        Mistake(
            "gymnasium-reward",
            "The agent learns from Gymnasium's own reward. This recipe ignores it, and uses "
            "`shape_reward`.",
            {
                "next_observation, _, term": "next_observation, paid, term",
                "action, reward,": "action, paid,",
            },
        ),
        Mistake(
            "time-limit-unpaid",
            "An episode that reaches the time limit earns nothing. `shape_reward` needs to know "
            "that the episode is over, for either reason.",
            {"shape_reward(steps, done,": "shape_reward(steps, terminated,"},
            {_DONE: "done = terminated", "not done": "not done and steps < self.recipe.max_steps"},
        ),
        Mistake(
            "steps-counted-late",
            "The step count is one behind. It should include the step just taken, both for the "
            "reward and for the episode's length.",
            {"shape_reward(steps,": "shape_reward(steps - 1,"},
            {"return steps": "return steps - 1"},
            {"steps, done = 0,": "steps, done = -1,"},
        ),
        Mistake(
            "same-seed-every-episode",
            "Every reset gets the seed, so every episode starts from the very same place. Seed "
            "only the first.",
            {_SEEDING: "seed=self.seed"},
        ),
        Mistake(
            "new-seed-every-episode",
            "Later resets get seeds of their own. Seed only the first: the rest carry on from it.",
            {_SEEDING: "seed=self.seed + episode"},
        ),
        Mistake(
            "never-seeded",
            "The first reset in `run` does not get the seed, so the run cannot be repeated.",
            {_SEEDING: ""},
        ),
        Mistake(
            "step-for-episode",
            "`get_action` is given the step count where the episode number belongs, so "
            "exploration starts afresh in every episode.",
            {"(observation, episode)": "(observation, steps)"},
        ),
        Mistake(
            "episodes-from-one",
            "The first episode is numbered 1. The schedule and the seeding both count from 0.",
            {"(observation, episode)": "(observation, episode + 1)"},
            {"range(self.recipe.max_episodes)": "range(1, self.recipe.max_episodes + 1)"},
        ),
        Mistake(
            "streak-never-tested",
            "Training does not stop when the streak reaches its goal.",
            {_GOAL: "False"},
            {_GOAL: "False", "solved=False": f"solved={_GOAL}"},
        ),
        Mistake(
            "streak-one-over",
            "Training needs one success more than `streak_goal` to stop. Reaching it is enough.",
            {"streak >= self": "streak > self"},
        ),
        Mistake(
            "last-length-lost",
            "The episode that completes the streak is missing from `lengths`. Record it before "
            "you stop.",
            {"Result(lengths, solved=True)": "Result(lengths[:-1], solved=True)"},
        ),
        Mistake(
            "plain-pair",
            "`run` returns a plain pair. Put the two values in a `Result`, which names them.",
            {"Result(lengths, solved=": "(lengths, "},
        ),
        Mistake(
            "streak-needs-max-steps",
            "Only an episode of `max_steps` steps adds to the streak. A success needs just "
            "`success_steps`.",
            {"streak, steps, self.recipe.success_steps": "streak, steps, self.recipe.max_steps"},
        ),
        Mistake(
            "always-solved",
            "`solved` is true although the episodes ran out before the streak reached its goal.",
            {"solved=False": "solved=True"},
        ),
    ],
)
