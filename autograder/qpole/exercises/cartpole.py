"""Lesson 01."""

from typing import Any

import numpy as np

from qpole.checks.cases import Call, Case, draw
from qpole.checks.exercise import Exercise, Mistake
from qpole.checks.plain import plain
from qpole.checks.scripted import Episode, Loop, ScriptedEnv

# What run_episode and the training loop can both get wrong.
OLD_STEP = (
    "This expects four values from `env.step`, as the old Gym library gave. Gymnasium gives five: "
    "observation, reward, terminated, truncated and info."
)
OLD_RESET = (
    "`env.reset` returns a pair, the observation and an info dictionary. This takes the whole "
    "pair for the observation, as was right in the old Gym library."
)
TRUNCATION_IGNORED = (
    "This plays on after the time limit. An episode also ends when `truncated` is true, even "
    "though the pole is still up."
)
TERMINATION_IGNORED = (
    "This plays on after the pole has fallen, and stops only at the time limit. Is `terminated` "
    "left out, or do both flags go into one variable?"
)
NEVER_ENDS = "This keeps stepping after the episode has ended. Either flag should stop the loop."
STALE_OBSERVATION = (
    "The observation never moves on: every action is chosen for the start of the episode. Each "
    "step returns a new observation, and the next choice should see it."
)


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


lean_policy = Exercise(
    "lean_policy",
    _lean_cases,
    gives_index=True,
    hints=(
        "Which of the observation's four numbers is the angle, counting from 0?",
        "A positive angle means that the pole leans right. Pushing right moves the cart under it.",
        "Take the angle out of the observation, compare it with zero, and return 1 or 0.",
    ),
    mistakes=[
        Mistake(
            "reads-cart",
            "This reacts to the cart, not the pole. The observation runs: cart position, cart "
            "velocity, pole angle, pole angular velocity, and positions count from 0.",
            {"[2]": "[0]"},
            {"[2]": "[1]"},
        ),
        Mistake(
            "reads-angular-velocity",
            "This reacts to how fast the pole turns, not to which way it leans. The angle is the "
            "third number, and positions count from 0.",
            {"[2]": "[3]"},
        ),
        Mistake(
            "reversed",
            "This pushes away from the lean, which topples the pole. A positive angle leans "
            "right, and action 1 pushes right.",
            {"angle > 0": "angle < 0"},
            {"angle > 0": "angle <= 0"},
        ),
        Mistake(
            "zero-pushes-right",
            "An angle of exactly zero is not above zero, so it should get action 0.",
            {"angle > 0": "angle >= 0"},
        ),
        Mistake(
            "signed-action",
            "This returns a direction, -1 for left. CartPole numbers its actions 0 and 1.",
            {"> 0 else 0": "> 0 else -1"},
            "return np.sign(observation[2])",
        ),
    ],
)


class _Played(Loop):
    def describe(self, name: str) -> str:
        return f"{name}(env, policy, seed={self.seed}), where the episode is {self.episodes[0]}"

    def play(self, piece: Any, env: ScriptedEnv) -> dict[str, Any]:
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


run_episode = Exercise(
    "run_episode",
    _episode_cases,
    hints=(
        "What happens once, at the start, and what happens again at every step?",
        "Reset once. Then keep asking the policy and stepping, until either flag is true. Each "
        "step gives the observation for the next choice.",
        "Unpack the pair from reset, passing the seed by name. Start a counter at 0. In a loop: "
        "choose, step and unpack five values, count, and leave if either flag is set. Return the "
        "counter.",
    ),
    mistakes=[
        Mistake("old-step", OLD_STEP, {"terminated, truncated, _ =": "terminated, truncated ="}),
        Mistake("old-reset", OLD_RESET, {"observation, _ = env.reset": "observation = env.reset"}),
        Mistake("truncation-ignored", TRUNCATION_IGNORED, {" or truncated": ""}),
        Mistake("termination-ignored", TERMINATION_IGNORED, {"terminated or ": ""}),
        Mistake("never-ends", NEVER_ENDS, {"while not done": "while True"}),
        Mistake("stale-observation", STALE_OBSERVATION, {"observation, _, term": "_, _, term"}),
        Mistake(
            "needs-both-flags",
            "This stops only when both flags are true at once. Either one ends the episode.",
            {"terminated or truncated": "terminated and truncated"},
        ),
        Mistake(
            "seed-unused",
            "The reset does not get the seed, so the same seed would start from a different "
            "place each time.",
            {"seed=seed": ""},
        ),
        Mistake(
            "one-short",
            "The count is one short. The step that ends the episode was taken, so it counts.",
            {"return steps": "return steps - 1"},
        ),
        Mistake(
            "one-over",
            "The count is one too many. No step has been taken when the reset returns.",
            {"return steps": "return steps + 1"},
        ),
        Mistake(
            "sums-rewards",
            "This adds up the rewards. That equals the number of steps only in a task that "
            "happens to pay 1 a step.",
            {"observation, _, term": "observation, reward, term", "+= 1": "+= reward"},
        ),
        Mistake(
            "stops-at-once",
            "This leaves after one step, whatever the flags say. Is the `return` inside the loop?",
            {"    return steps": "        return steps"},
        ),
    ],
)
