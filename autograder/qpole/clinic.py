"""Lesson 09's patients: the reference agent, trained with one piece swapped."""

from dataclasses import dataclass, replace
from functools import cache

import gymnasium as gym
import numpy as np

from qpole import reference
from qpole.checks.cases import Piece
from qpole.checks.dependencies import relinked
from qpole.conforming import conforming
from qpole.errors import UserError, suggestion
from qpole.exercises import CURRICULUM
from qpole.recipe import Recipe

EPISODES = 250
LATE_STEPS = 1000
RANDOM_EPISODES = 200
# The mistakes behind the unnamed patients. The lesson asks which is which.
_AILMENTS = {
    "A": "epsilon_at.never-decays",
    "B": "state_index.digits-summed",
    "C": "td_target.plus-for-times",
    "D": "update_q_table.whole-row-written",
}


@dataclass(frozen=True, repr=False)
class Patient:
    lengths: list[int]
    before: np.ndarray  # the table before training
    after: np.ndarray
    strayed: float  # the share of its last 1,000 actions that were not a best one
    random_rows: int  # the rows that its state index gives to the same random play as any other's

    def used_rows(self) -> np.ndarray:
        """The trained table, without the rows that training never touched."""
        return self.after[np.any(self.before != self.after, axis=1)]


def train_with(recipe: Recipe | None = None, seed: int = 0, **pieces: Piece) -> Patient:
    """Train for 250 episodes, with `pieces` in place of the reference's of the same names."""
    if unknown := pieces.keys() - vars(reference).keys():
        raise TypeError(f"the agent has no piece called {min(unknown)}")
    pieces = {name: conforming(name, piece) for name, piece in pieces.items()}
    recipe = replace(recipe or Recipe(), max_episodes=EPISODES, streak_goal=EPISODES + 1)
    environment = pieces.get("Environment", relinked(reference.Environment, pieces))(recipe, seed)
    brain, choose, strays = environment.agent.brain, environment.agent.get_action, []

    def watched_choice(observation: np.ndarray, episode: int) -> int:
        action = int(choose(observation, episode))
        values = brain.q_table[brain.digitize_state(observation)]
        strays.append(values[action] < max(values))
        return action

    environment.agent.get_action = watched_choice
    before = brain.q_table.copy()
    lengths = environment.run().lengths
    strayed = float(np.mean(strays[-LATE_STEPS:]))
    random_rows = len(set(map(brain.digitize_state, _random_play())))
    return Patient(lengths, before, brain.q_table, strayed, random_rows)


@cache
def _random_play() -> list[np.ndarray]:
    """Observations that no learner had a part in, so that only the state index decides the rows."""
    env, rng, observations = gym.make("CartPole-v1"), np.random.default_rng(0), []

    def toss(observation: np.ndarray) -> int:
        observations.append(observation)
        return int(rng.integers(2))

    for seed in range(RANDOM_EPISODES):
        reference.run_episode(env, toss, seed)
    return observations


def admit(letter: str, seed: int = 0) -> Patient:
    """Train the patient called A, B, C or D."""
    if letter not in _AILMENTS:
        raise UserError(f"There is no patient {letter!r}. {suggestion(str(letter), [*_AILMENTS])}")
    exercise, mistake = CURRICULUM.find_mistake(_AILMENTS[letter])
    return train_with(None, seed, **{exercise.id: mistake.examples[-1]})
