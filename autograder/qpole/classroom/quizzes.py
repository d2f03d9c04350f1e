"""`qpole course quiz`: sheets to print, and their key."""

import importlib
import re
import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from qpole.authoring.own_exercises import module_at
from qpole.authoring.quiz_versions import Asked, versions_of
from qpole.checks.quiz import QuizQuestion, printed, quiz_in
from qpole.checks.secret import grading_seed
from qpole.checks.values import plain
from qpole.classroom.course import Course, drafted, write_whole
from qpole.classroom.pages.rendering import render
from qpole.classroom.releasing import own_lessons
from qpole.errors import UserError, counted

FOLDER = "quizzes"
MAX_VERSIONS = 1000
_VERSION = re.compile(r">\d+ · \d{5}<")  # in a key


@dataclass(frozen=True)
class Version:
    number: int
    questions: list[Asked]

    @cached_property
    def code(self) -> str:
        """Ties a sheet to its key. It is made only of what the sheet shows."""
        shown = [
            (one.problem.asks, [list(map(_cell, row)) for row in one.problem.table])
            + tuple(choice.text for choice in one.choices)
            for one in self.questions
        ]
        return f"{zlib.crc32(ascii(shown).encode()) % 100_000:05}"


def write_quiz(course: Course, assignment: str, number: int) -> str:
    if number > MAX_VERSIONS:
        raise UserError(
            f"--versions can be at most {MAX_VERSIONS:,}. Students can share a version."
        )
    questions = _questions_of(course, assignment)
    columns = [
        versions_of(
            one, grading_seed(course.secret, f"quiz {assignment} {one.draw.__name__}"), number
        )
        for one in questions
    ]
    shown = {
        "assignment": assignment,
        "versions": [Version(at, list(row)) for at, row in enumerate(zip(*columns), 1)],
        "mistakes": [_mistakes_in(column) for column in columns],
        "parts": _parts,
        "cell": _cell,
    }
    sheets, key = (f"{FOLDER}/{assignment}-{name}.html" for name in ("sheets", "key"))
    new_key = render("quiz_key", **shown)
    kept = _keep_old_key(course.root / key, new_key)
    with (
        drafted(course.root / sheets, render("quiz_sheets", **shown)),
        drafted(course.root / key, new_key),
    ):
        return (
            f"Wrote {counted(number, 'version')} of {counted(len(questions), 'question')}. "
            f"Print {sheets} from a browser, on one side of the paper.\n"
            f"The key is {key}. Keep it from students.{kept}"
        )


def _keep_old_key(path: Path, new: str) -> str:
    """Copy a key that has versions which the new one lacks, since they may have been printed."""
    old = path.read_text("utf-8", "replace") if path.exists() else ""
    lost = [version for version in _VERSION.findall(old) if version not in new]
    if not lost:
        return ""
    copy = path.with_stem(f"{path.stem}-{zlib.crc32(old.encode()):08x}")
    write_whole(copy, old)
    return f"\nThe key to {counted(len(lost), 'earlier version')} is kept as {FOLDER}/{copy.name}."


def _questions_of(course: Course, assignment: str) -> list[QuizQuestion]:
    """The kit's questions for a lesson, and then the instructor's own."""
    lesson, modules = course.kit.lessons.get(assignment), []
    if lesson and lesson.quiz:
        modules.append(importlib.import_module(lesson.quiz))
    for path in own_lessons.files_of(course, assignment):
        modules.append(module_at(path, path.relative_to(course.root).as_posix())[1])
    questions = list(dict.fromkeys(one for module in modules for one in quiz_in(module)))
    if not questions:
        file = f"{own_lessons.FOLDER}/{assignment}.py"
        start = "" if modules else f"`qpole course new {assignment}` starts that file. "
        raise UserError(
            f"{assignment} has no quiz questions. Add one to {file}, below its exercise:\n\n"
            "    from qpole.checks.quiz import Problem, quiz_on\n\n"
            "    @quiz_on(EXERCISE)\n"
            "    def doubling(rng):\n"
            "        x = rng.integers(2, 20)\n"
            '        return Problem(f"What is twice {x}?", Call(x=x))\n\n'
            f'{start}See "A quiz question" in docs/own-lessons.md.'
        )
    return questions


def _mistakes_in(column: list[Asked]) -> list[tuple[str, str]]:
    """The id and diagnosis of each mistake behind a question's choices, in any version."""
    return sorted({pair for one in column for c in one.choices for pair in c.reveals.items()})


def _parts(text: str) -> list[tuple[str, bool]]:
    """Text in runs, each with whether it is code."""
    runs = re.split(r"`([^`]+)`", text)
    return [(run, True) if at % 2 else (_typeset(run), False) for at, run in enumerate(runs)]


def _typeset(text: str) -> str:
    """With real minus signs, and no line break around an equals sign or in a short list."""
    text = re.sub(r"(?<![\w)-])-(?=\d)", "−", text)
    return re.sub(r" = |\[[^][]{,30}\]", lambda found: found[0].replace(" ", "\xa0"), text)


def _cell(value: object) -> str:
    return value if isinstance(value, str) else printed(plain(value)) or str(value)
