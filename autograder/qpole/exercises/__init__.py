"""The exercises, one module a lesson: their cases, known mistakes and hints."""

from qpole.checks.exercise import Exercise, Mistake
from qpole.errors import Refusal, suggestion
from qpole.exercises import (
    agent,
    capstone,
    cartpole,
    debugging,
    discretize,
    environment,
    evaluation,
    exploration,
    q_update,
    variants,
)

_MODULES = {
    "01_cartpole": cartpole,
    "02_discretize": discretize,
    "03_q_update": q_update,
    "04_exploration": exploration,
    "05_agent": agent,
    "06_environment": environment,
    "07_evaluation": evaluation,
    "08_variants": variants,
    "09_debugging": debugging,
    "10_capstone": capstone,
}
# A lesson's exercises are the ones that its module defines, in that order.
LESSONS = {
    lesson: [value for value in vars(module).values() if isinstance(value, Exercise)]
    for lesson, module in _MODULES.items()
}
EXERCISES = {exercise.id: exercise for lesson in LESSONS.values() for exercise in lesson}


def find(exercise_id: str) -> Exercise:
    if not isinstance(exercise_id, str):
        raise TypeError('Name the exercise first, in quotes, as in check("bins", bins).')
    if exercise_id not in EXERCISES:
        hint = suggestion(exercise_id, list(EXERCISES))
        raise Refusal(f"There is no exercise {exercise_id!r}. {hint}")
    return EXERCISES[exercise_id]


def find_mistake(mistake_id: str) -> tuple[Exercise, Mistake]:
    exercise = find(mistake_id.partition(".")[0])
    return exercise, {exercise.mistake_id(m): m for m in exercise.mistakes}[mistake_id]


def earlier_than(exercise: Exercise) -> list[Exercise]:
    everything = list(EXERCISES.values())
    return everything[: everything.index(exercise)]


def lesson_named(text: object) -> str:
    """A lesson by its name, in any letter case, or by its number."""
    name = str(text).strip().lower().removesuffix(".ipynb")
    for lesson in LESSONS:
        if name == lesson or name.zfill(2) == lesson[:2]:
            return lesson
    raise Refusal(f"There is no lesson {text!r}. {suggestion(name, list(LESSONS))}")


def lesson_of(exercise_id: str) -> str:
    return next(name for name, lesson in LESSONS.items() if find(exercise_id) in lesson)
