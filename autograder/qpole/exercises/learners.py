"""Cases for a Brain, and for an Agent, which must behave like the brain that it owns."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from qpole import reference
from qpole.checks.cases import (
    Behaviour,
    Call,
    Case,
    Piece,
    TableUpdate,
    changed_cells,
    copies_of,
    draw,
)
from qpole.checks.chance import Choices, RandomTable
from qpole.checks.values import plain, shown, shown_call
from qpole.recipe import Recipe

_DECOY = Recipe(num_bins=(1, 2, 1, 2), eta=0.11, gamma=0.22, epsilon_start=0.33)


@dataclass(frozen=True)
class Learner:
    """Which class is under test, by the names of its parts."""

    update: str
    choose: str
    brain_of: Callable[[Any], Any]


A_BRAIN = Learner("update_q_table", "decide_action", lambda brain: brain)
AN_AGENT = Learner("update_q_function", "get_action", lambda agent: agent.brain)


@dataclass(frozen=True)
class Setup:
    learner: Learner
    recipe: Recipe
    actions: int

    @property
    def rows(self) -> int:
        return math.prod(self.recipe.num_bins)

    def build(self, piece: Piece, rng: np.random.Generator) -> Any:
        built = piece(self.recipe, self.actions, rng)
        piece(_DECOY, 2, np.random.default_rng(0))  # two of them must not share anything
        return built

    def table_of(self, built: Any) -> Any:
        return self.learner.brain_of(built).q_table

    def describe(self, name: str, *settings: str) -> str:
        fields = {setting: getattr(self.recipe, setting) for setting in ("num_bins", *settings)}
        return f"{name}({shown_call('Recipe', fields)}, num_actions={self.actions}, rng=rng)"

    def observation(self, rng: np.random.Generator, row: int) -> np.ndarray:
        """An observation that lies well inside the bins of `row`, or beyond the outer ones."""
        digits = np.unravel_index(row, self.recipe.num_bins, order="F")
        values = []
        for digit, (low, high), num in zip(digits, self.recipe.ranges, self.recipe.num_bins):
            beyond = rng.integers(2) * (int(digit == num - 1) - int(digit == 0))
            values.append(low + (digit + beyond + rng.uniform(0.1, 0.9)) * (high - low) / num)
        return np.round(values, 3).astype(np.float32)


class _Table(RandomTable):
    part = "__init__"

    def __init__(self, setup: Setup, rng: np.random.Generator) -> None:
        super().__init__(setup.rows, setup.actions, rng)
        self.setup = setup

    def describe(self, name: str) -> str:
        return f"the q_table of {self.setup.describe(name)}"

    def make(self, piece: Piece, rng: np.random.Generator) -> Any:
        return self.setup.table_of(self.setup.build(piece, rng))


class _Row(Call):
    part = "digitize_state"

    def __init__(self, setup: Setup, rng: np.random.Generator) -> None:
        super().__init__(observation=setup.observation(rng, int(rng.integers(setup.rows))))
        self.setup = setup

    def describe(self, name: str) -> str:
        return f"{self.setup.describe(name, 'ranges')}\n.{super().describe(self.part)}"

    def observe(self, piece: Piece, seen: Behaviour) -> None:
        built = self.setup.build(piece, np.random.default_rng(0))
        super().observe(self.setup.learner.brain_of(built).digitize_state, seen)


class _Update(TableUpdate):
    part = "update"

    def __init__(
        self, setup: Setup, terminated: bool, reward: float, rng: np.random.Generator
    ) -> None:
        self.setup, self.rows = setup, rng.choice(setup.rows, 2, replace=False).tolist()
        self.step = {
            "observation": setup.observation(rng, self.rows[0]),
            "action": int(rng.integers(setup.actions)),
            "reward": reward,
            "next_observation": setup.observation(rng, self.rows[1]),
            "terminated": terminated,
        }
        super().__init__(q_table=draw(rng, -3, rng.choice([3, -0.1]), 2, setup.rows, setup.actions))

    def describe(self, name: str) -> str:
        state, following = self.rows
        return (
            f"{self.setup.describe(name, 'eta', 'gamma')}\n"
            f".{shown_call(self.setup.learner.update, self.step)}\n"
            f"The observation is in row {state}, and the next one in row {following}, which holds "
            f"{shown(plain(self.table[following]))}."
        )

    def observe(self, piece: Piece, seen: Behaviour) -> None:
        built = self.setup.build(piece, np.random.default_rng(0))
        for _ in range(2):  # the second update must be no different from the first
            self.setup.table_of(built)[:] = self.table.copy()
            getattr(built, self.setup.learner.update)(*copies_of(self.step).values())
        seen["cells"] = changed_cells(self.table, self.setup.table_of(built))


class _Decision(Choices):
    part = "choose"

    def __init__(self, setup: Setup, episode: int, draws: int, rng: np.random.Generator) -> None:
        self.setup, self.episode, self.row = setup, episode, int(rng.integers(1, setup.rows))
        self.start = setup.recipe.epsilon_start
        self.observation = setup.observation(rng, self.row)
        values = rng.permutation(setup.actions) - rng.choice([0.0, 9.0])
        super().__init__(values, reference.epsilon_at(episode, self.start), draws, rng)

    def describe(self, name: str) -> str:
        call = {"observation": self.observation, "episode": self.episode}
        return (
            f"{self.setup.describe(name, 'epsilon_start')}\n"
            f".{shown_call(self.setup.learner.choose, call)}, again and again\n"
            f"The observation is in row {self.row}, which holds {shown(plain(self.values))}."
        )

    def chooser(self, piece: Piece, rng: np.random.Generator) -> tuple[Callable[[], Any], Any]:
        built = self.setup.build(piece, rng)
        table = self.setup.table_of(built)
        table[:] = np.tile(np.roll(self.values, 1), (self.setup.rows, 1))  # other rows disagree
        table[self.row] = self.values.copy()
        choose, observation = getattr(built, self.setup.learner.choose), self.observation.copy()
        return (lambda: choose(observation, self.episode)), table[self.row]


def learner_cases(learner: Learner, rng: np.random.Generator) -> list[Case]:
    def setup(sizes: Any = None, actions: int = 0, epsilon_start: float = 0.5) -> Setup:
        sizes = rng.permutation([2, 3, 4, 5]).tolist() if sizes is None else sizes
        lows = draw(rng, -3, 1, 1, len(sizes))
        recipe = Recipe(
            num_bins=sizes,
            ranges=tuple((low, round(low + draw(rng, 1, 5, 1), 1)) for low in lows),
            eta=draw(rng, 0.05, 0.4, 2) + rng.choice([0, 0.55]),
            gamma=draw(rng, 0.2, 0.95, 2),
            epsilon_start=epsilon_start,
        )
        return Setup(learner, recipe, actions or int(rng.integers(2, 6)))

    other_counts = ([3, 4], [2, 3, 2, 2, 3], [4, 2, 3])
    cases = [
        _Table(setup((2, 3, 1, 2), 2), rng),
        _Table(setup(actions=3), rng),
        _Table(setup((6, 7, 5, 8), 3), rng),
        *(_Row(setup(), rng) for _ in range(8)),
        *(_Row(setup(sizes), rng).in_category("count") for sizes in other_counts),
        _Update(setup((2, 1, 1, 2), 2), False, 1.0, rng),
        *(_Update(setup(), i % 3 == 0, draw(rng, -2, 2, 1) * (i > 2), rng) for i in range(10)),
        *(_Update(setup(actions=12), False, 0.5, rng) for _ in range(6)),
        *(_Decision(setup(epsilon_start=0.0), i, 12, rng) for i in range(6)),
        _Decision(setup(actions=8, epsilon_start=1.0), 0, 250, rng),
        _Decision(setup(actions=8, epsilon_start=1.0), 1, 400, rng),
        _Decision(setup(actions=8, epsilon_start=0.3), 0, 400, rng),
        _Decision(setup(actions=8, epsilon_start=0.9), 3, 400, rng),
        _Decision(setup(actions=8, epsilon_start=0.8), 900, 200, rng),
    ]
    if learner is A_BRAIN:  # it takes this many draws to see that a rare thing never happens
        cases.append(_Decision(setup((2, 1, 1, 1), 30, 1.0), 100, 2200, rng))
    return cases
