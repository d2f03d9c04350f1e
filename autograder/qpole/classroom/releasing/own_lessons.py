"""`qpole course new` and `build`: an instructor's own exercises and lessons."""

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

import nbformat

from qpole.authoring.own_exercises import PUBLIC, built, put_into
from qpole.authoring.starter import starter_exercises, starter_notebook
from qpole.checks.secret import grading_seed
from qpole.classroom.course import Course, write_whole
from qpole.classroom.releasing.applying import apply_changes
from qpole.errors import UserError, counted, suggestion

FOLDER = "exercises"


def start(course: Course, text: str) -> Iterator[str]:
    """Write a working example for a new lesson, or for one that the course has."""
    if text in course.own_folders() or _is_known(course, text):
        lesson = course.named(text)
    elif re.fullmatch(r"[A-Za-z0-9][\w-]{0,60}", text) and not text.endswith(PUBLIC):
        lesson = text
    else:
        raise UserError(
            f"{text!r} cannot be a lesson's name. Use letters, digits and _, as in 20_bandits."
        )
    path, notebook = course.root / FOLDER / f"{lesson}.py", course.notebook("source", lesson)
    if path.exists():
        raise UserError(
            f"{FOLDER}/{path.name} exists. Edit it, and run `qpole course build {lesson}`."
        )
    names = (f"updated_mean{f'_{n}' if n > 1 else ''}" for n in count(1))
    written = "".join(other.read_text("utf-8", "replace") for other in path.parent.glob("*.py"))
    name = next(name for name in names if f"def {name}(" not in written)
    write_whole(path, starter_exercises(lesson, name))
    yield f"Wrote {FOLDER}/{path.name}, with a working example. Put your exercises in it."
    if not notebook.exists():
        write_whole(notebook, nbformat.writes(starter_notebook(lesson)))
        yield f"Wrote source/{lesson}/{notebook.name}. Write the lesson's text in it."
    yield f"Then run `qpole course build {lesson}`."


def _is_known(course: Course, text: str) -> bool:
    try:
        course.kit.lesson_named(text)
    except UserError:
        return False
    return True


def build(course: Course, only: str | None) -> Iterator[str]:
    """Prove and release each lesson's own exercises. One that fails does not stop the others."""
    written = {path.stem.removesuffix(PUBLIC) for path in (course.root / FOLDER).glob("[!._]*.py")}
    lessons = sorted(written | course.own_exercises().keys())
    if only is not None and only not in lessons:
        only = course.named(only)
    if not lessons or only not in (None, *lessons):
        raise UserError(f"{FOLDER}/ has no file for that. `qpole course new LESSON` starts one.")
    failures = []
    for lesson in [only] if only else lessons:
        try:
            said = _build_one(course, lesson)
        except UserError as cause:
            failures.append(f"{lesson} was not built, and stays as it was.\n{cause}")
            continue
        course.notices.clear()
        apply_changes(course, [lesson])
        if lesson in course.troubles:
            failures.append(f"{lesson} was not released. {course.troubles[lesson]}")
        else:
            yield from (said, *course.notices)
    if failures:
        raise UserError("\n\n".join(failures))


def files_of(course: Course, lesson: str) -> list[Path]:
    """The instructor's files of exercises for a lesson."""
    paths = [course.root / FOLDER / f"{lesson}{end}.py" for end in (PUBLIC, "")]
    return [path for path in paths if path.exists()]


def _build_one(course: Course, lesson: str) -> str:
    source = course.notebook("source", lesson)
    if not source.exists():
        hint = suggestion(lesson, course.sources())
        raise UserError(f"There is no source/{lesson}/{source.name} for its exercises. {hint}")
    result = built(
        lesson,
        files_of(course, lesson),
        course.root,
        course.curriculum_without(lesson),
        partial(grading_seed, course.secret),
    )
    try:
        notebook = nbformat.reads(source.read_text("utf-8-sig"), 4, capture_validation_error={})
    except ValueError as error:
        raise UserError(f"{source.name} cannot be read ({error}).") from None
    put_into(notebook, result)
    write_whole(course.own_exercises_file(lesson), json.dumps(result.for_grading))
    write_whole(source, nbformat.writes(notebook))
    vars(course).pop("curriculum", None)
    mistakes = counted(sum(len(exercise.mistakes) for exercise in result.exercises), "mistake")
    return (
        f"{lesson}: {counted(len(result.exercises), 'exercise')} and {mistakes} proved. "
        f"Hand out release/{lesson}/{source.name}."
    )
