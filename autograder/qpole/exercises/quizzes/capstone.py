"""Lesson 10: quiz questions, on what a recipe's settings do to the earlier lessons' pieces."""

from typing import Any

from qpole.checks.quiz import Problem, quiz_on
from qpole.exercises.agent import BRAIN
from qpole.exercises.environment import ENVIRONMENT
from qpole.exercises.quizzes._brains import brain_with, one_variable
from qpole.exercises.quizzes._numbers import Rng, different, floats, headed, pick, rows_of, whole
from qpole.exercises.quizzes._training import episodes_until_the_stop
from qpole.exercises.quizzes.q_update import WRONG_STEPS


@quiz_on(BRAIN)
def rows_saved(rng: Rng) -> Problem:
    sizes = (1, *different(rng, 3, 2, 8))
    return Problem(
        f"A recipe for CartPole has `num_bins={sizes}`, so it ignores the cart's position. How "
        "many rows does its table have?",
        lambda piece: len(brain_with(piece, [1] * 4, sizes).q_table),
        mistakes=["rows-miscounted", "rows-fixed", "one-row-off", "transposed"],
    )


@quiz_on(BRAIN)
def pole_only(rng: Rng) -> Problem:
    sizes = (1, 1, *different(rng, 2, 3, 6))
    ends = [2.4, 3, sizes[2] / 10, sizes[3]]
    angle, turn = (whole(rng, 0, size - 1) * 2 - size + pick(rng, 0.5, 1.5) for size in sizes[2:])
    values = [*(n / 10 for n in different(rng, 2, -20, 20)), round(angle / 10, 2), turn]
    return Problem(
        f"A recipe has `num_bins={sizes}`. Its range is ±{ends[2]} for the pole's angle, the third "
        f"variable, and ±{ends[3]} for the angular velocity. Bins are numbered from 0, and the "
        f"first variable has weight 1. Which row does the observation {values} get?",
        lambda piece: brain_with(piece, ends, sizes).digitize_state(floats(values)),
        mistakes=[
            "digits-summed",
            "order-reversed",
            "ranges-fixed",
            "plus-one",
            "counts-from-top",
            "weight-one-step-early",
        ],
    )


@quiz_on(BRAIN)
def start_and_penalty(rng: Rng) -> Problem:
    start, [penalty] = pick(rng, -4, -2, 2, 4, 6, 10), different(rng, 1, -20, -2, 2)
    eta, gamma = pick(rng, 0.1, 0.2, 0.25), pick(rng, 0.5, 0.9)

    def new_value(piece: Any) -> float:
        settings: dict[str, Any] = {"initial_values": (start, start), "failure_reward": penalty}
        brain = brain_with(piece, [2], (2,), eta=eta, gamma=gamma, **settings)
        brain.update_q_table(floats([-1]), 0, -1, floats([1]), True)
        return brain.q_table[0, 0]

    return Problem(
        f"In a recipe, every cell starts at {start}, a failure pays {penalty}, η = {eta} "
        f"and γ = {gamma}. The agent does not bootstrap after a fall. An episode ends with an "
        f"early "
        "fall. The cell of that last step has never been updated before. What is its value "
        "afterwards?",
        new_value,
        mistakes=[*WRONG_STEPS, "flag-lost", "last-reward-lost", "old-value-dropped"],
    )


@quiz_on(BRAIN)
def mirrored_step(rng: Rng) -> Problem:
    rows, eta = rows_of(rng, 4, 2, 16, 2), pick(rng, 0.1, 0.2, 0.25)
    side, action = pick(rng, -1, 1), whole(rng, 0, 1)
    here, there = side * pick(rng, 1, 2, 3), side * pick(rng, 5, 6, 7)
    mirrored = int(side < 0) + 1, 1 - action

    def new_value(piece: Any) -> float:
        brain = one_variable(piece, rows, 8, eta=eta, gamma=0.5, mirror=True)
        brain.update_q_table(floats([here]), action, 0, floats([there]), False)
        return brain.q_table[mirrored]

    return Problem(
        "An agent with this table sees only the angle, in four bins from -8 to 8. Its recipe has "
        f"`mirror=True`, η = {eta} and γ = 0.5. So it also learns each step with left and right "
        f"swapped. At angle {here} it takes action {action}, earns 0, "
        f"and reaches angle {there}. The episode goes on. What is the value in row {mirrored[0]} "
        f"for action {mirrored[1]} afterwards?",
        new_value,
        headed(rows, "Row"),
        [
            "table-unchanged",
            "next-state-is-state",
            "same-action-next",
            "no-discount",
            "no-learning-rate",
            "blend-reversed",
        ],
    )


speed = quiz_on(ENVIRONMENT)(episodes_until_the_stop)
