"""Cases for loops: a scripted environment records every call, and the records are compared."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from qpole.checks.cases import Behaviour, Case, Mismatch
from qpole.checks.limits import Stopped
from qpole.checks.values import close, plain, shown

RESET, STEP, CHOOSE, RETURN = "env.reset", "env.step", "agent.get_action", "return"
Event = list[Any]  # the call's name, then a dict of its arguments


class Episode(NamedTuple):
    steps: int
    terminated: bool
    truncated: bool

    def __str__(self) -> str:
        ends = ["terminated"] * self.terminated + ["truncated"] * self.truncated
        return f"{' and '.join(ends)} at step {self.steps}"


class ScriptedEnv(gym.Env):
    """Plays out `episodes` whatever the actions are, and stops a loop that overruns them."""

    action_space = gym.spaces.Discrete(2)
    observation_space = gym.spaces.Box(-np.inf, np.inf, (4,), np.float32)

    def __init__(self, episodes: Sequence[Episode], events: list[Event], salt: int) -> None:
        self.episodes, self.events, self.salt = episodes, events, salt
        self.calls_left = 4 * sum(episode.steps + 2 for episode in episodes) + 20
        self.episode, self.steps = -1, 0
        self.issued: dict[bytes, tuple[int, int]] = {}

    def record(self, call: str, /, **arguments: Any) -> None:
        self.calls_left -= 1
        if self.calls_left < 0:
            raise Stopped
        self.events.append([call, arguments])

    def forget_last(self, *calls: str) -> Event | None:
        """Drop the latest call if it is one of `calls`, because it turned out to be harmless."""
        return self.events.pop() if self.events and self.events[-1][0] in calls else None

    def finish(self, **result: Any) -> None:
        while self.forget_last(RESET, CHOOSE, "policy"):
            pass
        self.events.append([RETURN, result])

    def label(self, observation: Any) -> str:
        if isinstance(observation, tuple) and len(observation) == 2:
            return "<the whole pair that reset returned>"
        key = np.asarray(observation, dtype=np.float32).tobytes()
        episode, steps = self.issued.get(key, (None, 0))
        if episode != self.episode:
            return "<not an observation of this episode>"
        return f"<from step {steps}>" if steps else "<from reset>"

    def next_action(self) -> int:
        return (self.salt >> (len(self.issued) % 31)) & 1

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[np.ndarray, dict]:
        if self.steps and self._over():
            self.forget_last(CHOOSE, "policy")
        if self.steps or self.episode < 0:
            self.episode, self.steps = self.episode + 1, 0
        self.record(RESET, seed=plain(seed))
        self.issued = dict.fromkeys(self.issued, (-1, 0))
        return self._observation(), {}

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict]:
        self.record(STEP, action=plain(action))
        if self.episode < 0 or self._over():
            raise Stopped
        self.steps += 1
        script, over = self._script(), self._over()
        # Not the usual 1 a step, so that adding up rewards does not pass for counting steps.
        return self._observation(), 0.25, over and script.terminated, over and script.truncated, {}

    def render(self) -> None:
        return None

    def _script(self) -> Episode:
        return self.episodes[self.episode % len(self.episodes)]

    def _over(self) -> bool:
        return self.steps >= self._script().steps

    def _observation(self) -> np.ndarray:
        serial = len(self.issued) + 1
        observation = np.array([serial / 4096, 0.1, 0.01 * (-1) ** serial, -0.2], dtype=np.float32)
        self.issued[observation.tobytes()] = (self.episode, self.steps)
        return observation


class Loop(Case):
    """Run a loop against a script, and find the first call that differs from the reference's."""

    traced = True

    def __init__(self, episodes: Sequence[Episode], seed: int, rng: np.random.Generator) -> None:
        self.episodes, self.seed = episodes, seed
        self.costly = sum(episode.steps for episode in episodes) > 100
        self.salt = int(rng.integers(2**28)) << 3 | 0b010  # the actions: 1, 0, then any

    def play(self, piece: Any, env: ScriptedEnv) -> dict[str, Any]:
        """Run the loop on `env`, and return its result as plain data."""
        raise NotImplementedError

    def observe(self, piece: Any, seen: Behaviour) -> None:
        seen["events"] = []
        env = ScriptedEnv(self.episodes, seen["events"], self.salt)
        env.finish(**self.play(piece, env))

    def merged_seed(self, earlier: Any, later: Any) -> Any:
        """The seed that two resets in a row amount to."""
        return later

    def calls(self, seen: Behaviour) -> list[Event]:
        calls: list[Event] = []
        for event in seen["events"]:
            if event[0] == RESET and calls and calls[-1][0] == RESET:
                event = [
                    RESET,
                    {"seed": self.merged_seed(calls.pop()[1]["seed"], event[1]["seed"])},
                ]
            calls.append(event)
        return calls

    def compare(self, seen: Behaviour, right: Behaviour) -> Mismatch | None:
        if seen["events"] == right["events"]:
            return None
        theirs, ours = self.calls(seen), self.calls(right)
        at = _first_difference(theirs, ours)
        if at is None or (at == len(theirs) and "error" in seen):
            return None
        got = _in_words(theirs[at]) if at < len(theirs) else "nothing"
        if theirs[at:] and theirs[at] == [RETURN, {"value": None}] and ours[at][0] == RETURN:
            return Mismatch(_in_words(ours[at]), got, "no-return", "the end")
        return Mismatch(_in_words(ours[at]), got, where=_place(ours, at))

    def nearness(self, seen: Behaviour, right: Behaviour) -> float:
        """The share of the calls before the first wrong one, and of that one's arguments."""
        theirs, ours = self.calls(seen), self.calls(right)
        at = _first_difference(theirs, ours)
        if at is None or at >= len(ours):
            return 1.0
        share = 0.0
        if at < len(theirs) and theirs[at][0] == ours[at][0]:
            got, wanted = theirs[at][1], ours[at][1]
            right_ones = sum(key in got and close(got[key], wanted[key]) for key in wanted)
            share = (1 + right_ones) / (2 + len(wanted))
        return (at + share) / len(ours)

    def same_fault(self, seen: Behaviour, example: Behaviour, right: Behaviour) -> bool:
        """Loops that share a mistake agree up to it and just after; later they may go any way."""
        if seen["events"] == example["events"]:
            return True
        theirs, known = self.calls(seen), self.calls(example)
        ours = self.calls(right)
        at = _first_difference(theirs, ours)
        # A loop that should have returned is told apart by how much longer it goes on.
        upto = len(theirs) if at is None or at >= len(ours) - 1 else at + 2
        return _first_difference(theirs[:upto], known[:upto]) is None


def _first_difference(theirs: list[Event], ours: list[Event]) -> int | None:
    for at, (their_call, our_call) in enumerate(zip(theirs, ours)):
        if their_call == our_call:
            continue
        (name, got), (our_name, wanted) = their_call, our_call
        if name != our_name or got.keys() != wanted.keys():
            return at
        if not all(close(got[key], wanted[key]) for key in wanted):
            return at
    return None if len(theirs) == len(ours) else min(len(theirs), len(ours))


def _in_words(event: Event) -> str:
    name, arguments = event
    listed = ", ".join(f"{key}={shown(value)}" for key, value in arguments.items())
    return f"return {listed.removeprefix('value=')}" if name == RETURN else f"{name}({listed})"


def _place(calls: list[Event], at: int) -> str:
    episode, steps = -1, 0
    for name, _ in calls[: at + 1]:
        episode, steps = (episode + 1, 0) if name == RESET else (episode, steps + (name == STEP))
    name = calls[at][0]
    if name == RETURN:
        return f"after the last step of episode {episode}"
    if name == RESET:
        return f"the start of episode {episode}"
    return f"episode {episode}, step {steps + (name in (CHOOSE, 'policy'))}"
