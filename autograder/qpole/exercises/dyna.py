"""Lesson 13: cases and hints."""

from typing import Any

import numpy as np

from qpole import reference
from qpole.checks.cases import Case, draw, with_variations
from qpole.checks.exercise import Exercise
from qpole.exercises import q_update
from qpole.exercises.courier_cases import Deliveries, Rules
from qpole.exercises.dyna_cases import Acting, Learning, Replay, Sampling, TieBreak

# A corridor whose states 0, 1 and 2 lead to the exit, state 3.
CORRIDOR = {(0, 1): (0.0, 1, False), (1, 0): (-1.0, 2, False), (2, 1): (5.0, 3, True)}
_DRAWS = [(1, 600), (300, 1)]  # calls, and planning steps in each


def _tie_cases(rng: np.random.Generator) -> list[TieBreak]:
    def row(actions: int, low: float) -> np.ndarray:
        return low + rng.permutation(actions) / 4

    single: list[Any] = [[1.0, 3.0, 2.0], [-2.0, -1.0], [0.5], [0.0, 0.0, 2e-5, 0.0], row(7, -9)]
    tied: list[Any] = [[0.0] * 4, [2.0, 5.0, 1.0, 5.0], [-1.0, -1.0, -3.0, -1.0, -2.0]]
    return [TieBreak(v, 12, rng) for v in single] + [TieBreak(v, 500, rng) for v in tied]


RANDOM_ARGMAX = Exercise(
    reference.random_argmax,
    _tie_cases,
    hints=(
        "For the values [2, 5, 1, 5], which answers are allowed? How would you list them?",
        "First collect every position whose value equals the largest. Then draw one from that "
        "collection.",
        "Build the list of best positions, with a loop or with `np.flatnonzero`. Give that list, "
        "and not the values, to `rng.choice`.",
    ),
)


def _one_memory(rng: np.random.Generator, number: int, actions: int) -> dict[str, Any]:
    """A table, and a model of one step: an ordinary one, a last one, or one that stays put."""
    state, other = rng.permutation(3)[:2].tolist()
    next_state, terminated = [(other, False), (other, True), (state, False)][number % 3]
    outcome = (draw(rng, -2, 2, 1), next_state, terminated)
    return {
        "q_table": draw(rng, 1, 5, 1, 3, actions),
        "model": {(state, int(rng.integers(actions))): outcome},
    }


def _rates(rng: np.random.Generator) -> dict[str, float]:
    return {"eta": draw(rng, 0.1, 0.4, 2), "gamma": draw(rng, 0.6, 0.95, 2)}


def _planning_cases(rng: np.random.Generator) -> list[Case]:
    exact = [
        Replay(**_one_memory(rng, number, 3), planning_steps=steps, **_rates(rng))
        for number, steps in enumerate([1, 1, 3, 2, 4, 5, 0])
    ]
    # With a rate of 1, enough draws in any order end at the same table.
    settled = Replay(
        q_table=np.zeros((4, 2)), model=CORRIDOR, planning_steps=120, eta=1.0, gamma=0.9
    )
    model = dict.fromkeys([(3, 0), (0, 2), (0, 1), (3, 1)], (1.0, 4, True))
    sampled = [Sampling(list(model), calls, steps, rng, model=model) for calls, steps in _DRAWS]
    return [*with_variations(exact, "eta", "gamma"), settled, *sampled]


PLAN_FROM_MODEL = Exercise(
    reference.plan_from_model,
    _planning_cases,
    builds_on=[q_update.TD_TARGET, q_update.UPDATE_Q_TABLE],
    hints=(
        "What does `update_q_table` need to know about a step? Which of those things are in a key "
        "of the model, and which in its value?",
        "The key holds the state and action, and the value holds the rest. `list(model)` is a "
        "list of the keys, from which you can pick by position.",
        "Make that list once. Then repeat `planning_steps` times: draw a position with "
        "`rng.integers`, unpack that key and its value, and call `update_q_table`.",
    ),
)


def _agent_cases(rng: np.random.Generator) -> list[Case]:
    def learning(steps: list[tuple], planning_steps: int, **rates: float) -> Case:
        return Learning(draw(rng, 1, 5, 1, 4, 2), steps, planning_steps, **rates or _rates(rng))

    corridor = [(*pair, *outcome) for pair, outcome in CORRIDOR.items()]
    changed = [(1, 0, 2.0, 0, False), (1, 0, -1.0, 2, True)]
    rows = [([1.0, 3.0, 2.0], 0.0, 100), ([0.0, 0.0, 0.0, 0.0], 0.0, 400)]
    rows += [([1.0, 3.0, 2.0], 1.0, 500), (rng.permutation(5).tolist(), 0.3, 700)]
    return [
        *(Acting(values, epsilon, draws, rng) for values, epsilon, draws in rows),
        learning(corridor[:1], 0),
        learning(corridor, 0),
        learning(changed, 0),
        learning(corridor[:1], 3),
        learning(changed, 2),
        Learning(np.zeros((4, 2)), corridor, 120, eta=1.0, gamma=0.9),
    ]


DYNA_Q = Exercise(
    reference.DynaQ,
    _agent_cases,
    supplied=("__init__",),
    hints=(
        "A real step is used twice: once now, and again later. What must `learn` do now, so that "
        "the step can be used later? And in `act`, where are this state's values?",
        "`learn` has three jobs: update, remember, plan. `act` is epsilon-greedy on "
        "`self.q_table[state]`, with your `random_argmax` for the greedy choice.",
        "In `act`, if `self.rng.random()` is below `self.epsilon`, draw a whole number below the "
        "row's length. In `learn`, call `update_q_table`, assign to `self.model[state, action]`, "
        "and call `plan_from_model`. Every setting is read from `self`.",
    ),
)


def _bonus_cases(rng: np.random.Generator) -> list[Case]:
    def waited(*shape: int) -> np.ndarray:
        return rng.permutation(np.arange(2, 2 + np.prod(shape)) ** 2).reshape(shape).astype(float)

    exact = [  # with one action, there is nothing to draw
        Replay(
            **_one_memory(rng, number, 1),
            waited=waited(3, 1),
            kappa=draw(rng, 0.1, 0.5, 2),
            planning_steps=steps,
            **_rates(rng),
        )
        for number, steps in enumerate([1, 1, 3, 2, 4, 0])
    ]
    settled = [
        Replay(
            q_table=np.zeros((4, 2)),
            model=model,
            waited=waited(4, 2),
            kappa=kappa,
            planning_steps=400,
            eta=1.0,
            gamma=0.25,
        )
        for model, kappa in [({(2, 1): (5.0, 3, True)}, 0.1), (CORRIDOR, 0.3)]
    ]
    model = {(3, 0): (0.0, 4, True), (1, 2): (0.0, 4, True)}
    cells = [(state, action) for state in (1, 3) for action in range(3)]
    given = {"model": model, "waited": np.ones((5, 3)), "kappa": 1.0}
    sampled = [Sampling(cells, calls, steps, rng, **given) for calls, steps in _DRAWS]
    return [*with_variations(exact, "kappa", "eta", "gamma"), *settled, *sampled]


PLAN_WITH_BONUS = Exercise(
    reference.plan_with_bonus,
    _bonus_cases,
    hints=(
        "The state must be one that the model knows. Must the action be? What should be imagined "
        "when the pair is not in the model?",
        "Draw the state from the first halves of the model's keys, and the action from all the "
        "table's columns. `model.get(key, default)` gives `default` for a missing key.",
        "List the visited states once. For each planning step: draw a state and an action, look "
        "up the outcome or use (0, state, False), add the bonus to the reward, and call "
        "`update_q_table`. Store nothing in the model.",
    ),
)

TRAIN_COURIER = Exercise(
    reference.train_courier,
    # The short runs come first, so that a broken rule is reported at once.
    lambda rng: [*(Rules(budget, rng) for budget in (200, 100, 150, 300)), Deliveries(rng)],
    hints=(
        "What must the agent know to choose well: is its place enough? Which of the agents that "
        "you have built could learn this, and what does it need around it?",
        "Give each (row, column, carrying) its own row of values. Q-learning is enough, and so is "
        "your `DynaQ` with a few planning steps. The floor is not slippery, so the learning rate "
        "can be large.",
        "Make the table or the agent, and reset `env`. Repeat `steps` times: choose, step, learn, "
        "and move on, with a reset if the episode was terminated or truncated. Then define an "
        "inner function that takes an observation and returns the best action in its row. Return "
        "that function itself, without calling it.",
    ),
)
