"""A curriculum: lessons in order, each with its exercises."""

import importlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType

from qpole.checks.exercise import Exercise, Mistake
from qpole.checks.questions import Question
from qpole.errors import UserError, suggestion

BUILT_IN = "qpole.exercises"  # the module whose CURRICULUM every course starts from
DEMONSTRATION = "skip-execution"  # the tag of cells that JupyterLab runs and nbgrader does not
EXPLANATION = "explanation"  # the tag of cells that only the solved notebooks have


@dataclass(frozen=True, eq=False)
class Lesson:
    name: str
    exercises: Sequence[Exercise]
    home: Path | None = None  # holds its notebooks, unless only a course folder has them
    questions: Sequence[Question] = ()  # ungraded
    quiz: str = ""  # the module with its quiz questions, which only a quiz imports

    @property
    def notebook(self) -> Path:
        """The notebook that students get."""
        return self._file("lessons")

    @property
    def solution(self) -> Path:
        return self._file("solutions")

    def _file(self, folder: str) -> Path:
        if self.home is None:
            raise UserError(f"{self.name} is an instructor's own lesson, so the kit has no copy.")
        return self.home / folder / f"{self.name}.ipynb"


class Curriculum:
    def __init__(
        self, lessons: Iterable[Lesson], warm_ups: Mapping[str, Callable[[], None]] = {}
    ) -> None:
        """`warm_ups` are slow preparations, each under a word in a notebook that calls for it."""
        self.lessons = {lesson.name: lesson for lesson in lessons}
        self.exercises = {e.id: e for lesson in self.lessons.values() for e in lesson.exercises}
        self.questions = {q.id: q for lesson in self.lessons.values() for q in lesson.questions}
        self.warm_ups = warm_ups

    def extended(self, lesson: str, exercises: Sequence[Exercise]) -> "Curriculum":
        """With `exercises` at the end of `lesson`, which may be new, in place of any namesakes."""
        ids = {exercise.id for exercise in exercises}
        lessons = {
            name: replace(one, exercises=[e for e in one.exercises if e.id not in ids])
            for name, one in self.lessons.items()
        }
        before = lessons.get(lesson, Lesson(lesson, []))
        lessons[lesson] = replace(before, exercises=[*before.exercises, *exercises])
        return Curriculum(lessons.values(), self.warm_ups)

    def find(self, exercise_id: str) -> Exercise:
        if not isinstance(exercise_id, str):
            example = next(iter(self.exercises))
            raise TypeError(
                f'Name the exercise first, in quotes, as in check("{example}", {example}).'
            )
        if exercise_id not in self.exercises:
            hint = suggestion(exercise_id, list(self.exercises))
            raise UserError(f"There is no exercise {exercise_id!r}. {hint}")
        return self.exercises[exercise_id]

    def find_mistake(self, mistake_id: str) -> tuple[Exercise, Mistake]:
        exercise = self.find(mistake_id.partition(".")[0])
        return exercise, {exercise.mistake_id(m): m for m in exercise.mistakes}[mistake_id]

    def stand_ins(self, exercise: Exercise) -> list[Exercise]:
        """The earlier exercises whose answers can take the place of a student's wrong ones."""
        everything = list(self.exercises.values())
        return [e for e in everything[: everything.index(exercise)] if e.answer is not None]

    def lesson_named(self, text: object) -> str:
        """A lesson by its name, in any letter case, or by its number."""
        name = str(text).strip().lower().removesuffix(".ipynb")
        for lesson in self.lessons:
            if name == lesson.lower() or name.zfill(2) == lesson.partition("_")[0]:
                return lesson
        raise UserError(f"There is no lesson {text!r}. {suggestion(name, list(self.lessons))}")

    def lesson_of(self, exercise: Exercise) -> Lesson:
        return next(lesson for lesson in self.lessons.values() if exercise in lesson.exercises)


def exercises_in(module: ModuleType) -> list[Exercise]:
    """The exercises that a module defines, in that order."""
    found = [value for value in vars(module).values() if isinstance(value, Exercise)]
    return list(dict.fromkeys(found))


def built_in() -> Curriculum:
    curriculum: Curriculum = importlib.import_module(BUILT_IN).CURRICULUM
    return curriculum
