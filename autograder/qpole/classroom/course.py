"""A course folder: nbgrader's layout and gradebook, and the little that qpole keeps beside them."""

import errno
import glob
import hashlib
import json
import os
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import cast

import filelock
from jupyter_core.paths import jupyter_config_path
from nbgrader import api, dbutil
from nbgrader.api import Assignment, Gradebook, Notebook
from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import temp_attrs
from sqlalchemy import select
from sqlalchemy.exc import DatabaseError
from sqlalchemy.orm import Session
from traitlets import TraitError
from traitlets.config import Application, Config

from qpole.checks import handouts
from qpole.checks.curriculum import Curriculum, built_in
from qpole.checks.secret import SECRET_FILE
from qpole.classroom import settings
from qpole.classroom.gradebook.records import Record, Records
from qpole.classroom.locations import READ_BY_QPOLE, SETTINGS_FILE, gradebook_url, is_course
from qpole.errors import UserError
from qpole.grader.notebook import read_notebook
from qpole.grader.template import Template

CONFIG_FILE = "nbgrader_config.py"
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Release(Record):
    """An assignment as it was last generated."""

    KIND = "release"
    source: str  # the digest of what it was generated from
    notebooks: dict[str, str]  # by name: the digest under which the archive has it
    seen: dict[str, str]  # the same for what release/ held at the last look
    files: list[str] = []  # all that was put into release/
    withdrawn: list[str] = []  # what the release before this one had, and this one has not
    staged: str = ""  # the folder where the files wait until the gradebook has the change


class Course:
    def __init__(self, root: Path, config: Config | None = None) -> None:
        self.root = root.resolve()
        if not is_course(self.root):
            raise UserError(
                f"{self.root} is not a course: it has no {SETTINGS_FILE}. Run this in the "
                "course's folder, or make one with `qpole course init DIR`."
            )
        self.kit = built_in()
        self.private = self.root / SECRET_FILE.parent
        self.config = config or _nbgrader_config(self.root)
        self.layout = CourseDirectory(config=self.config)
        self.layout.root = str(self.root)
        if "db_url" not in self.config.CourseDirectory:
            self.layout.db_url = gradebook_url(self.root)
        self.notices: list[str] = []  # what opening the course changed or found
        self.troubles: dict[str, str] = {}  # by assignment: why it could not be released

    @classmethod
    @contextmanager
    def opened(cls, root: Path, config: Config | None = None) -> Iterator["Course"]:
        """The course, held against other qpole commands."""
        course = cls(root, config)
        course.private.mkdir(mode=0o700, exist_ok=True)
        try:
            with filelock.FileLock(course.private / "lock", timeout=0), course.connected():
                yield course
        except filelock.Timeout:
            raise UserError(
                "Another qpole command is at work on this course. Wait for it."
            ) from None

    @contextmanager
    def connected(self) -> Iterator[None]:
        """Close the gradebook afterwards, and put a failure to store something in plain words."""
        kept = "What was finished has been kept, and nothing is left half done."
        try:
            with _importable(self.root):
                yield
        except TraitError as error:
            raise UserError(f"{CONFIG_FILE} has a setting that nbgrader refuses: {error}") from None
        except (DatabaseError, sqlite3.DatabaseError) as error:
            cause = str(getattr(error, "orig", error))
            if "malformed" in cause or "not a database" in cause:
                advice = "`qpole course restore` lists its earlier copies."
                raise UserError(f"The gradebook is damaged ({cause}). {advice}") from None
            advice = "Is the disk full, or is another program writing to it?"
            raise UserError(f"The gradebook cannot be used ({cause}). {advice} {kept}") from None
        except OSError as error:
            if error.errno not in NO_ROOM:
                raise
            advice = "Make room, and run the command again."
            raise UserError(f"The disk is full ({error.strerror}). {kept} {advice}") from None
        finally:
            if "gradebook" in vars(self):
                self.gradebook.close()

    @cached_property
    def settings(self) -> settings.Settings:
        return settings.read_settings(self.root, self.kit, self.own_folders())

    @cached_property
    def curriculum(self) -> Curriculum:
        """The kit's exercises, and the instructor's own as they were last built."""
        return self.curriculum_without("")

    def curriculum_without(self, lesson: str) -> Curriculum:
        """The same, but for the instructor's own exercises in one lesson."""
        curriculum = self.kit
        for name, path in self.own_exercises().items():
            if name != lesson:
                handout = json.loads(path.read_bytes())
                curriculum = curriculum.extended(name, handouts.exercises_of(handout))
        return curriculum

    def own_exercises(self) -> dict[str, Path]:
        """By lesson: the files that hold the instructor's built exercises, with secret inputs."""
        return {path.stem: path for path in sorted(self.private.glob("checks/[!.]*.json"))}

    def own_exercises_file(self, lesson: str) -> Path:
        return self.private / "checks" / f"{lesson}.json"

    @cached_property
    def gradebook(self) -> Gradebook:
        # For a new one, nbgrader would start `alembic`, which is slow and may not be on the PATH.
        with temp_attrs(api, get_alembic_version=_alembic_version):
            return Gradebook(self.layout.db_url, self.layout.course_id or "default_course")

    @cached_property
    def db(self) -> Session:
        return cast(Session, self.gradebook.db())

    @cached_property
    def records(self) -> Records:
        return Records(self.db)

    @cached_property
    def secret(self) -> bytes:
        if not (self.root / SECRET_FILE).is_file():
            raise UserError(f"{SECRET_FILE} is missing. `qpole course init .` makes a new one.")
        return (self.root / SECRET_FILE).read_bytes()

    def folder(self, step: str, lesson: str, student: str = ".") -> Path:
        """Where nbgrader keeps a step's files: source, release, submitted, autograded, feedback."""
        return Path(
            self.layout.format_path(getattr(self.layout, f"{step}_directory"), student, lesson)
        )

    def notebook(self, step: str, lesson: str, student: str = ".", name: str = "") -> Path:
        """An assignment's notebook. A lesson has one, which is named after it."""
        return self.folder(step, lesson, student) / f"{name or lesson}.ipynb"

    def lesson_files(self, lesson: str) -> dict[str, Path]:
        """The files in an assignment's source folder that are handed out with its notebooks."""
        folder = self.folder("source", lesson)
        # nbgrader's own search ignores nothing under a path with a `[`, not even saved solutions.
        ignored, files = [*self.layout.ignore, "*.ipynb", ".ipynb_checkpoints"], {}
        for path in sorted(folder.rglob("*")):
            inner = path.relative_to(folder)
            parts = [inner, *inner.parents[:-1]]
            if path.is_file() and not any(part.match(name) for part in parts for name in ignored):
                files[inner.as_posix()] = path
        return files

    def archived(self, lesson: str, name: str, digest: str) -> Path:
        """Where a notebook that was once in release/ is kept."""
        return self.private / "releases" / lesson / name / f"{digest}.ipynb"

    def sources(self) -> list[str]:
        """The assignments that have a folder in source/."""
        return _names(self.folder("source", "\0"))

    def own_folders(self) -> list[str]:
        """The assignments in source/ or release/ that are not qpole's lessons."""
        names = [*self.sources(), *_names(self.folder("release", "\0"))]
        return sorted(set(names) - set(self.kit.lessons))

    def assignments(self) -> list[str]:
        """Every assignment that has been generated."""
        return sorted(set(self.db.scalars(select(Assignment.name).join(Notebook))))

    def lessons(self, only: str | None = None) -> list[str]:
        """The lessons in the settings and the instructor's own assignments, or the one named."""
        generated = self.assignments()
        own = [name for name in generated if name not in self.kit.lessons]
        if only is None:
            return [name for name in self.settings.lessons if name in generated] + own
        lesson = only if only in own else self.named(only)
        if lesson not in generated:
            advice = f"Run `qpole course release {lesson}` first."
            raise UserError(f"{lesson} has not been generated. {self.troubles.get(lesson, advice)}")
        return [lesson]

    def named(self, text: str) -> str:
        """The assignment that a user means, whether or not it has been generated."""
        lesson = settings.assignment_named(text, self.kit, self.own_folders())
        if lesson in self.kit.lessons and lesson not in self.settings.lessons:
            raise UserError(f"{lesson} is not among this course's lessons in {SETTINGS_FILE}.")
        return lesson

    def submitters(self, lesson: str) -> list[str]:
        return _names(self.folder("submitted", lesson, "\0"))

    def templates(self, assignment: str) -> list[Template]:
        """The assignment's notebooks as they were last generated, in the order of their names."""
        release = self.records.get(Release, assignment)
        templates = []
        for notebook in self.gradebook.find_assignment(assignment).notebooks:
            name = notebook.name
            path = self.archived(
                assignment, name, release.notebooks.get(name, "") if release else ""
            )
            if not path.exists():
                cause = self.troubles.get(assignment, "")
                raise UserError(f"There is no released copy of {name}.ipynb. {cause}".strip())
            others = sorted(set(path.parent.glob("*.ipynb")) - {path})
            templates.append(
                Template(
                    name,
                    read_notebook(path, limited=False),
                    {cell.name: cell.source for cell in notebook.source_cells if cell.locked},
                    files=self.lesson_files(assignment),
                    earlier=[read_notebook(other, limited=False) for other in others],
                    curriculum=self.curriculum,
                )
            )
        return templates


def write_whole(path: Path, content: str | bytes) -> None:
    """Write a file so that an interruption leaves the old one, never half of the new."""
    with drafted(path, content):
        pass


@contextmanager
def drafted(path: Path, content: str | bytes) -> Iterator[None]:
    """Write a file beside its place, and move it there if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    try:
        draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
        yield
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:24]


def _names(pattern: Path) -> list[str]:
    """The names that make `pattern` an existing folder, in place of its one NUL character."""
    before, after = pattern.as_posix().split("\0")
    found = glob.glob(f"{glob.escape(before)}*{glob.escape(after)}")
    return sorted(p[len(before) : len(p) - len(after)] for p in found if os.path.isdir(p))


@contextmanager
def _importable(root: Path) -> Iterator[None]:
    """nbgrader finds an instructor's plugins in the course's folder, so we must too."""
    sys.path.append(str(root))
    try:
        yield
    finally:
        sys.path.remove(str(root))


def _nbgrader_config(root: Path) -> Config:
    loader, reading = Application(raise_config_file_errors=True), READ_BY_QPOLE.set(True)
    try:
        with _importable(root):
            loader.load_config_file(CONFIG_FILE, path=[str(root), *jupyter_config_path()])
    except Exception as error:
        raise UserError(f"{CONFIG_FILE} could not be loaded: {error!r}") from None
    finally:
        READ_BY_QPOLE.reset(reading)
    return loader.config


def _alembic_version() -> str | None:
    from alembic.script import ScriptDirectory

    return ScriptDirectory(dbutil.ALEMBIC_DIR).get_current_head()
