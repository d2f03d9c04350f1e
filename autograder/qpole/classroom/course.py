"""A course folder: nbgrader's layout and gradebook, and the little that qpole keeps beside them."""

import glob
import json
import os
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import filelock
from jupyter_core.paths import jupyter_config_path
from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Application, Config

from qpole.checks.secret import SECRET_FILE
from qpole.classroom import settings
from qpole.errors import Refusal
from qpole.exercises import lesson_named
from qpole.grader.notebook import read_notebook
from qpole.grader.template import Template

CONFIG_FILE = "nbgrader_config.py"


class Course:
    def __init__(self, root: Path, config: Config | None = None) -> None:
        self.root = root.resolve()
        if not (self.root / settings.FILE).is_file():
            raise Refusal(
                f"{self.root} is not a course: it has no {settings.FILE}. Run this in the "
                "course's folder, or make one with `qpole course init DIR`."
            )
        self.settings = settings.read_settings(self.root)
        self.config = config or _nbgrader_config(self.root)
        self.layout = CourseDirectory(config=self.config)
        self.layout.root = str(self.root)

    @classmethod
    @contextmanager
    def opened(cls, root: Path, config: Config | None = None) -> Iterator["Course"]:
        """The course, held against other qpole commands."""
        course = cls(root, config)
        (course.root / SECRET_FILE).parent.mkdir(mode=0o700, exist_ok=True)
        try:
            with filelock.FileLock(course.root / ".qpole" / "lock", timeout=0):
                try:
                    yield course
                finally:
                    if "gradebook" in vars(course):
                        course.gradebook.close()
        except filelock.Timeout:
            raise Refusal("Another qpole command is at work on this course. Wait for it.") from None

    @cached_property
    def gradebook(self) -> Gradebook:
        # nbgrader runs `alembic` to start a gradebook, and the environment may not be activated.
        scripts = sysconfig.get_path("scripts")
        if scripts not in (path := os.environ.get("PATH", "")).split(os.pathsep):
            os.environ["PATH"] = scripts + os.pathsep + path
        return Gradebook(self.layout.db_url, self.layout.course_id or "default_course")

    @property
    def secret(self) -> bytes:
        if not (self.root / SECRET_FILE).is_file():
            raise Refusal(f"{SECRET_FILE} is missing. `qpole course init .` makes a new one.")
        return (self.root / SECRET_FILE).read_bytes()

    def folder(self, step: str, lesson: str, student: str = ".") -> Path:
        """Where nbgrader keeps a step's files: source, release, submitted, autograded, feedback."""
        return Path(
            self.layout.format_path(getattr(self.layout, f"{step}_directory"), student, lesson)
        )

    def notebook(self, step: str, lesson: str, student: str = ".") -> Path:
        return self.folder(step, lesson, student) / f"{lesson}.ipynb"

    def lessons(self, only: str | None = None) -> list[str]:
        if only is None:
            return self.settings.lessons
        if (lesson := lesson_named(only)) not in self.settings.lessons:
            raise Refusal(f"{lesson} is not among this course's lessons in {settings.FILE}.")
        return [lesson]

    def submitters(self, lesson: str) -> list[str]:
        before, after = self.folder("submitted", lesson, "\0").as_posix().split("\0")
        found = glob.glob(f"{glob.escape(before)}*{glob.escape(after)}")
        return sorted(
            path[len(before) : len(path) - len(after)] for path in found if os.path.isdir(path)
        )

    def template(self, lesson: str) -> Template:
        cells = self.gradebook.find_notebook(lesson, lesson).source_cells
        locked = {cell.name: cell.source for cell in cells if cell.locked}
        return Template(lesson, read_notebook(self.notebook("release", lesson)), locked)

    def record(self, kind: str, lesson: str, student: str) -> dict[str, Any]:
        """What qpole noted about a submission: its `receipt` from collecting, or its `result`."""
        path = self._record_path(kind, lesson, student)
        return json.loads(path.read_bytes()) if path.exists() else {}

    def keep(self, kind: str, lesson: str, student: str, record: dict[str, Any]) -> None:
        write_whole(self._record_path(kind, lesson, student), json.dumps(record))

    def _record_path(self, kind: str, lesson: str, student: str) -> Path:
        return self.root / ".qpole" / f"{kind}s" / lesson / f"{student}.json"


def write_whole(path: Path, text: str) -> None:
    """Write a file so that an interruption leaves the old one, never half of the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    draft.write_bytes(text.encode(errors="replace"))
    draft.replace(path)


def _nbgrader_config(root: Path) -> Config:
    loader = Application(raise_config_file_errors=True)
    try:
        loader.load_config_file(CONFIG_FILE, path=[str(root), *jupyter_config_path()])
    except Exception as error:
        raise Refusal(f"{CONFIG_FILE} could not be loaded: {error!r}") from None
    return loader.config
