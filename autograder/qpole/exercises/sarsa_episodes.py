"""Cases for the SARSA loop: a scripted walk through a table, with a scripted policy."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

import gymnasium as gym
import numpy as np

from qpole.checks.cases import Behaviour, Case, Mismatch, Piece, TableUpdate, changed_cells, draw
from qpole.checks.limits import Stopped
from qpole.checks.values import close, is_number, plain, shown

RETURN = "return"
SPARE_CALLS = 12


class _Walk(Case):
    """One episode that goes through `states` whatever the actions are.

    The calls are judged first, then the table, then when it changed, and last the total.
    """

    traced = True

    def __init__(
        self,
        table: np.ndarray,
        states: Sequence[int],
        actions: Sequence[int],
        rewards: Sequence[float],
        endings: tuple[str, ...],
        eta: float,
        gamma: float,
    ) -> None:
        self.table, self.states, self.actions, self.rewards = table, states, actions, rewards
        self.endings, self.eta, self.gamma = endings, eta, gamma
        self.update = TableUpdate(q_table=table)
        self.costly = len(rewards) > 100

    def describe(self, name: str) -> str:
        parts = (self.table, self.states, self.actions, self.rewards)
        table, states, actions, rewards = (shown(plain(part)) for part in parts)
        return (
            f"{name}(env, q_table={table}, policy, eta={self.eta}, gamma={self.gamma})\n"
            f"The episode is scripted: states {states}, rewards {rewards}, "
            f"{' and '.join(self.endings)} at step {len(self.rewards)}. "
            f"In those states the policy picks {actions}."
        )

    def observe(self, piece: Piece, seen: Behaviour) -> None:
        env = _Script(self, seen)
        try:
            seen["value"] = plain(piece(env, env.table, env.policy, self.eta, self.gamma))
            seen["calls"].append(RETURN)
        finally:
            seen["cells"] = changed_cells(self.table, env.table)

    def compare(self, seen: Behaviour, right: Behaviour) -> Mismatch | None:
        steps = 0
        for theirs, ours in zip_longest(seen["calls"], right["calls"]):
            if theirs is None:  # it raised an error here, which is reported instead
                return None
            if theirs != ours:
                where = f"after step {steps}" if steps else "before the first step"
                return Mismatch(str(ours), theirs, where=where)
            steps += theirs.startswith("env.step")
        if mismatch := self.update.compare(seen, right):
            return mismatch
        if not close(seen["tables"], right["tables"]):
            return Mismatch(
                "each update made before the policy is asked again",
                "a table that was not up to date when the policy was asked",
            )
        if not close(seen["value"], right["value"]):
            slip = "no-return" if seen["value"] is None else None
            return Mismatch(shown(right["value"]), shown(seen["value"]), slip, "the total")
        return None

    def same_fault(self, seen: Behaviour, example: Behaviour, right: Behaviour) -> bool:
        return (
            seen["calls"] == example["calls"]
            and self.update.compare(seen, example) is None
            and close(seen.get("value"), example.get("value"))
        )

    def picture(self, seen: Behaviour, right: Behaviour) -> str:
        if seen["calls"] == right["calls"] and self.update.compare(seen, right):
            return self.update.picture(seen, right)
        return ""


class _Script(gym.Env):
    """The environment and the policy of a walk. It records their calls, and stops an overrun."""

    def __init__(self, walk: _Walk, seen: Behaviour) -> None:
        self.walk, self.table = walk, walk.table.copy()
        self.observation_space, self.action_space = map(gym.spaces.Discrete, self.table.shape)
        self.calls: list[str] = seen.setdefault("calls", [])
        self.tables: list[Any] = seen.setdefault("tables", [])  # as the policy found it each time
        self.steps, self.asked = 0, 0
        self.calls_left = 3 * len(walk.states) + SPARE_CALLS

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[int, dict]:
        call = "env.reset()" if seed is None else f"env.reset(seed={shown(plain(seed))})"
        self._record(call, matters=self.calls != [call])  # twice at the start is harmless
        self.steps, self.asked = 0, 0
        return self.walk.states[0], {}

    def step(self, action: Any) -> tuple[int, float, bool, bool, dict]:
        self._record(f"env.step({_written(action)})")
        if self.steps == len(self.walk.rewards):
            raise Stopped
        self.steps, self.asked = self.steps + 1, 0
        state, reward = self.walk.states[self.steps], self.walk.rewards[self.steps - 1]
        return state, reward, self._is("terminated"), self._is("truncated"), {}

    def render(self) -> None:
        return None

    def policy(self, state: Any) -> int:
        # No action follows termination, and only one is of use after truncation.
        matters = not self._is("terminated") and not (self._is("truncated") and self.asked)
        self._record(f"policy({_written(state)})", matters)
        if matters:
            self.tables.append(self.table.tolist())
        # Like any exploring policy, it may answer differently when it is asked again.
        action = (self.walk.actions[self.steps] + self.asked) % self.table.shape[1]
        self.asked += 1
        return action

    def _is(self, ending: str) -> bool:
        return self.steps == len(self.walk.rewards) and ending in self.walk.endings

    def _record(self, call: str, matters: bool = True) -> None:
        self.calls_left -= 1
        if self.calls_left < 0:
            raise Stopped
        if matters:
            self.calls.append(call)


def _written(argument: Any) -> str:
    """An argument in the same words for every case in which it is wrong in the same way."""
    if isinstance(argument, np.ndarray) and argument.ndim:
        return "<an array>"
    value = plain(argument)
    return shown(value) if is_number(value) else f"<a {type(argument).__name__}>"


def episode_cases(rng: np.random.Generator) -> list[Case]:
    terminated, truncated = ("terminated",), ("truncated",)

    def small(
        states: list[int], actions: list[int], rewards: list[float], endings: tuple[str, ...]
    ) -> Case:
        table = np.array([[1.0, 3.0], [2.0, 6.0], [8.0, 4.0]])
        return _Walk(table, states, actions, rewards, endings, 0.25, 0.9)

    def drawn(endings: tuple[str, ...]) -> Case:
        rows, columns, steps = rng.integers((3, 2, 3), (6, 5, 9)).tolist()
        states, actions = (rng.integers(n, size=steps + 1).tolist() for n in (rows, columns))
        table, rewards = draw(rng, -5, 5, 1, rows, columns), draw(rng, -9, 9, 1, steps).tolist()
        eta, gamma = draw(rng, 0.1, 0.45, 2), draw(rng, 0.55, 0.95, 2)
        return _Walk(table, states, actions, rewards, endings, eta, gamma)

    long_walk = ([0, 1] * 126, [1, 0, 0] * 84, [-1.0] * 251)  # longer than the lesson's limit
    return [
        small([0, 2], [1, 0], [5.0], terminated),
        small([0, 1, 2], [1, 0, 1], [-1.0, 5.0], terminated),
        small([2, 1], [1, 0], [-2.0], truncated),
        small([1, 1, 0, 1, 2], [0, 0, 1, 0, 1], [-1.0, 0.0, 2.0, -3.0], truncated),
        small([1, 0, 2], [1, 0, 0], [0.5, -4.0], terminated + truncated),
        *(drawn(endings) for endings in (terminated, truncated) * 3),
        small(*long_walk, terminated),
    ]
