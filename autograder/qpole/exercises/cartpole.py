"""Lesson 01: cases and hints."""

from typing import Any

import numpy as np

from qpole import reference
from qpole.checks.cases import Call, Case, Piece, draw
from qpole.checks.exercise import Exercise
from qpole.checks.scripted import Episode, Loop, ScriptedEnv
from qpole.checks.values import plain


def _lean_cases(rng: np.random.Generator) -> list[Case]:
    fixed = [
        [-0.5, -0.5, 0.125, -0.5],
        [0.5, 0.5, -0.125, 0.5],
        [0.5, 0.5, 0.0, 0.5],
        [0.0, 0.0, 0.0, 0.0],
        [0.0, 0.0, 1e-7, 0.0],
        [0.0, 0.0, -1e-7, 0.0],
        [0.0, 0.0, 1.5, 0.0],
        [0.0, 0.0, -1.5, 0.0],
    ]
    drawn = [draw(rng, -2, 2, 2, 4) * [1.1, 1.5, 0.1 ** (1 + i % 3), 1.5] for i in range(60)]
    return [Call(observation=np.array(o, dtype=np.float32)) for o in (*fixed, *drawn)]


LEAN_POLICY = Exercise(
    reference.lean_policy,
    _lean_cases,
    gives_index=True,
    hints=(
        "Which of the observation's four numbers is the angle, counting from 0?",
        "A positive angle means that the pole leans right. Pushing right moves the cart under it.",
        "Take the angle out of the observation, compare it with zero, and return 1 or 0.",
    ),
)


class _Played(Loop):
    def describe(self, name: str) -> str:
        return f"{name}(env, policy, seed={self.seed}), where the episode is {self.episodes[0]}"

    def play(self, piece: Piece, env: ScriptedEnv) -> dict[str, Any]:
        def policy(observation: Any) -> int:
            env.record("policy", observation=env.label(observation))
            return env.next_action()

        return {"value": plain(piece(env, policy, self.seed))}


def _episode_cases(rng: np.random.Generator) -> list[Case]:
    scripts = [Episode(3, True, False), Episode(4, False, True), Episode(2, True, True)]
    scripts += [Episode(1, True, False), Episode(1, False, True)]
    scripts += [Episode(int(rng.integers(5, 30)), i == 0, i == 1) for i in range(2)]
    scripts.append(Episode(int(rng.integers(501, 520)), False, True))  # past every usual limit
    seeds = [7, 0, *rng.integers(1, 10_000, len(scripts)).tolist()]
    return [_Played([script], seed, rng) for script, seed in zip(scripts, seeds)]


RUN_EPISODE = Exercise(
    reference.run_episode,
    _episode_cases,
    hints=(
        "What happens once, at the start, and what happens again at every step?",
        "Reset once. Then keep asking the policy and stepping, until either flag is true. Each "
        "step gives the observation for the next choice.",
        "Unpack the pair from reset, passing the seed by name. Start a counter at 0. In a loop: "
        "choose, step and unpack five values, count, and leave if either flag is set. Return the "
        "counter.",
    ),
)
