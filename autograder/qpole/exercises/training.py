"""Cases for the Environment class."""

from contextlib import suppress
from typing import Any

import numpy as np

from qpole.checks.cases import Behaviour, Case, Mismatch
from qpole.checks.limits import Stopped
from qpole.checks.scripted import CHOOSE, Episode, Loop, ScriptedEnv
from qpole.checks.values import plain, shown, shown_call
from qpole.recipe import Recipe

_TASK = ("max_steps", "success_steps", "streak_goal", "max_episodes")


def _construction(name: str, recipe: Recipe, seed: int, fields: tuple[str, ...] = _TASK) -> str:
    settings = {field: getattr(recipe, field) for field in fields}
    return f"{name}({shown_call('Recipe', settings)}, seed={seed})"


def _outcome(result: Any) -> dict[str, Any]:
    if hasattr(result, "lengths") and hasattr(result, "solved"):
        return {"lengths": plain(result.lengths), "solved": plain(result.solved)}
    return {"value": plain(result)}


class _Spy:
    """An agent that learns nothing and records everything. It is also its own brain."""

    def __init__(self, env: ScriptedEnv) -> None:
        self.env, self.brain, self.q_table = env, self, np.zeros((1, 2))

    def get_action(self, observation: Any, episode: Any) -> int:
        self.env.record(CHOOSE, observation=self.env.label(observation), episode=plain(episode))
        return self.env.next_action()

    def update_q_function(
        self, observation: Any, action: Any, reward: Any, next_observation: Any, terminated: Any
    ) -> None:
        self.env.record(
            "agent.update_q_function",
            observation=self.env.label(observation),
            action=plain(action),
            reward=plain(reward),
            next_observation=self.env.label(next_observation),
            terminated=plain(terminated),
        )

    decide_action, update_q_table = get_action, update_q_function


class _Training(Loop):
    def __init__(
        self, recipe: Recipe, episodes: list[Episode], seed: int, rng: np.random.Generator
    ) -> None:
        super().__init__(episodes, seed, rng)
        self.recipe = recipe

    def describe(self, name: str) -> str:
        script = "; ".join(map(str, self.episodes[:6])) + "; ..." * (len(self.episodes) > 6)
        call = _construction(name, self.recipe, self.seed)
        return f"{call}.run()\nThe episodes are scripted: {script}."

    def merged_seed(self, earlier: Any, later: Any) -> Any:
        return earlier if later is None else later  # an unseeded reset carries the stream on

    def play(self, piece: Any, env: ScriptedEnv) -> dict[str, Any]:
        environment = piece(self.recipe, self.seed)
        environment.env, environment.agent = env, _Spy(env)
        return _outcome(environment.run())


class _Balancer(_Spy):
    """Keeps a real pole up for a few dozen steps, and stops a loop that goes on for longer."""

    def __init__(self) -> None:
        self.brain, self.q_table, self.calls = self, np.zeros((1, 2)), 0

    def get_action(self, observation: Any, episode: Any) -> int:
        self.calls += 1
        if self.calls > 600:
            raise Stopped
        return int(observation[2] + 0.3 * observation[3] > 0)

    def update_q_function(self, *step: Any, **named: Any) -> None:
        pass

    decide_action, update_q_table = get_action, update_q_function


class _Construction(Case):
    """What `__init__` made: the real task, and an agent that the recipe and the seed decide."""

    part, costly = "__init__", True
    WANTED = {
        "lengths": "for an agent that never falls, episodes of max_steps: {}",
        "shape": "agent.brain.q_table of shape {}",
        "repeats": "the same starting table from the same seed",
        "varies": "a different starting table from a different seed",
    }
    SYMPTOMS = {
        "lengths": "An episode does not end at the recipe's `max_steps`.",
        "shape": "The agent's table does not follow the recipe.",
        "repeats": "The seed does not decide the agent's random numbers.",
        "varies": "The agent's random numbers are the same for every seed.",
    }

    def __init__(self, rng: np.random.Generator) -> None:
        steps, self.seed = int(rng.integers(9, 20)), int(rng.integers(1000))
        self.recipe = Recipe(
            num_bins=(2, 3, 4, 2),
            max_steps=steps,
            success_steps=steps,
            streak_goal=2,
            max_episodes=3,
        )

    def describe(self, name: str) -> str:
        return _construction(name, self.recipe, self.seed, ("num_bins", *_TASK))

    def observe(self, piece: Any, seen: Behaviour) -> None:
        made = [piece(self.recipe, seed) for seed in (self.seed, self.seed, self.seed + 1)]
        first, again, other = (np.array(one.agent.brain.q_table) for one in made)
        seen["shape"] = list(first.shape)
        seen["repeats"] = np.array_equal(first, again)
        seen["varies"] = not np.array_equal(first, other)
        made[0].agent = _Balancer()
        seen["lengths"] = "longer ones"
        with suppress(Stopped):
            seen["lengths"] = _outcome(made[0].run()).get("lengths")

    def compare(self, seen: Behaviour, right: Behaviour) -> Mismatch | None:
        for key, wanted in self.WANTED.items():
            if seen[key] != right[key]:
                got = "the opposite" if seen[key] is False else shown(seen[key])
                return Mismatch(wanted.format(shown(right[key])), got, symptom=self.SYMPTOMS[key])
        return None


def training_cases(rng: np.random.Generator) -> list[Case]:
    def case(limit: int, success: int, goal: int, lengths: list[int], seed: int) -> Case:
        """A negative length is a fall on that step, even where it is the last one allowed."""
        recipe = Recipe(
            max_steps=limit, success_steps=success, streak_goal=goal, max_episodes=len(lengths)
        )
        episodes = [Episode(abs(n), n < 0, abs(n) == limit) for n in lengths]
        return _Training(recipe, episodes, seed, rng)

    def drawn() -> Case:
        limit = int(rng.integers(4, 9))
        lengths = rng.choice([limit, limit, -limit, 1 - limit, 2 - limit, -1], 9).tolist()
        return case(limit, limit - 1, int(rng.integers(2, 5)), lengths, int(rng.integers(1, 9999)))

    return [
        case(4, 3, 2, [-2, 4, 4, 4, 4], 7),
        case(3, 3, 2, [3, -1, 3], 0),  # a streak broken, and the episodes run out
        case(4, 3, 3, [-3, -4, -2, 4, -3, 4], 5),  # late falls count, and the last chance is taken
        case(2, 1, 1, [-1, 2], 3),
        case(2, 2, 12, [2] * 13, 11),
        drawn(),
        case(203, 202, 1, [203, -1], 1),  # past the default limit
        _Construction(rng),
    ]
