"""Short names for the built-in course, and a student's namespace to try answers in."""

import os
import sys
from pathlib import Path

from qpole import reference
from qpole.checks.probe import probe as probe_on
from qpole.exercises import CURRICULUM, HOME

__all__ = ["CURRICULUM", "HOME"]

LESSONS = {name: lesson.exercises for name, lesson in CURRICULUM.lessons.items()}
EXERCISES = CURRICULUM.exercises
find_mistake = CURRICULUM.find_mistake


def lesson_file(lesson):
    return CURRICULUM.lessons[lesson].notebook


def solution_file(lesson):
    return CURRICULUM.lessons[lesson].solution


def program_with(*sources):
    """All that the reference's modules define or import, after running `sources` among it."""
    modules = [m for name, m in sys.modules.items() if name.startswith(f"{reference.__name__}.")]
    names = {k: v for module in modules for k, v in vars(module).items() if not k.startswith("__")}
    names["__name__"] = "program"
    for source in sources:
        exec(compile(source, "<cell>", "exec"), names)
    return names


def probe(exercise, piece, seed, **options):
    return probe_on(exercise, piece, exercise.cases_for(seed), **options)


def quick_environment():
    paths = [str(Path(__file__).with_name("skipped_imports")), os.environ.get("PYTHONPATH")]
    return os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))}
