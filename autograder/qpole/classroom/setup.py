"""Making a course, and opening one with its settings applied. Nothing here overwrites work."""

import re
import secrets
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from traitlets.config import Config

from qpole.checks.curriculum import built_in
from qpole.checks.secret import SECRET_FILE
from qpole.classroom import settings
from qpole.classroom.collecting.filing import undo_unfinished
from qpole.classroom.course import CONFIG_FILE, Course, write_whole
from qpole.classroom.gradebook.upgrade import upgrade
from qpole.classroom.locations import SETTINGS_FILE
from qpole.classroom.releasing.applying import apply_changes
from qpole.classroom.releasing.releases import source_notebooks
from qpole.errors import UserError

_CONFIG = """\
import os

c = get_config()  # noqa: F821
c.CourseDirectory.root = os.path.dirname(os.path.abspath(__file__))
c.CourseDirectory.course_id = {course_id!r}

# Late work loses nothing unless you say so, here or with a plugin of your own:
# c.LateSubmissionPlugin.penalty_method = "zero"
"""
_SAFE_GRADING = """
# nbgrader's commands and formgrader's buttons go through qpole, so that all give one score.
try:
    from qpole.classroom.hook import install
except ImportError as error:
    raise SystemExit(f"This course needs qpole, installed beside nbgrader: {error}") from None
install()
"""


def init(root: Path, lessons: Sequence[str] = ()) -> list[str]:
    """Make whatever the course at `root` lacks. Return its assignments."""
    make_files(root, lessons)
    with open_course(root) as course:
        return course.lessons()


def make_files(root: Path, lessons: Sequence[str] = ()) -> None:
    """Write the settings, nbgrader's configuration and the secret, where they are missing."""
    chosen = sorted({built_in().lesson_named(lesson) for lesson in lessons})
    if not (root / SETTINGS_FILE).exists():
        write_whole(root / SETTINGS_FILE, settings.new_settings(chosen or list(built_in().lessons)))
    elif chosen and chosen != Course(root).settings.lessons:
        raise UserError(f"This course exists. Change its lessons in {root / SETTINGS_FILE}.")
    config = root / CONFIG_FILE
    if not config.exists():
        course_id = re.sub(r"[^\w-]+", "-", root.resolve().name)
        write_whole(config, _CONFIG.format(course_id=course_id) + _SAFE_GRADING)
    elif b"qpole.classroom.hook" not in config.read_bytes():
        write_whole(config, config.read_bytes() + _SAFE_GRADING.encode())
    if not (root / SECRET_FILE).exists():
        (root / SECRET_FILE).parent.mkdir(mode=0o700, exist_ok=True)
        write_whole(root / SECRET_FILE, secrets.token_hex(32))


def sources_named(root: Path, only: str | None) -> list[str]:
    """The assignments that can be generated: all of them, or the one named."""
    course = Course(root)
    own = [name for name in course.sources() if name not in course.kit.lessons]
    if only is None:
        return course.settings.lessons + [name for name in own if source_notebooks(course, name)]
    return [course.named(only)]


def recover(course: Course) -> None:
    """Make what is stored fit to read: in today's format, and with no `collect` half done."""
    upgrade(course)
    undo_unfinished(course)


@contextmanager
def open_course(
    root: Path, config: Config | None = None, regenerate: Collection[str] = ()
) -> Iterator[Course]:
    """The course, with its changes applied. Its `notices` say what they were."""
    with Course.opened(root, config) as course:
        recover(course)
        apply_changes(course, regenerate)
        yield course
