"""Making a course, and keeping it in step with its settings. Nothing here overwrites work."""

import logging
import re
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import nbformat
from nbgrader.api import Grade
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.utils import temp_attrs
from sqlalchemy import update
from traitlets.config import Config

from qpole.authoring import without_explanations
from qpole.checks.secret import SECRET_FILE
from qpole.classroom import settings
from qpole.classroom.course import CONFIG_FILE, Course, write_whole
from qpole.classroom.standings import worth
from qpole.errors import Refusal, suggestion
from qpole.exercises import LESSONS, lesson_named
from qpole.grader.notebook import read_notebook
from qpole.lessons import lesson_file, solution_file
from qpole.tutor import CAPSTONE_POINTS

_CONFIG = """\
import os

c = get_config()  # noqa: F821
c.CourseDirectory.root = os.path.dirname(os.path.abspath(__file__))
c.CourseDirectory.course_id = {course_id!r}

# Late work loses nothing unless you say so, here or with a plugin of your own:
# c.LateSubmissionPlugin.penalty_method = "zero"
"""
_SAFE_GRADING = """
# `nbgrader autograde` and formgrader's button grade qpole's lessons through qpole.
try:
    from qpole.classroom.hook import install
except ImportError as error:
    raise SystemExit(f"This course needs qpole, installed beside nbgrader: {error}") from None
install()
"""


def init(root: Path, lessons: Sequence[str] = ()) -> list[str]:
    """Make whatever the course at `root` lacks. Return its lessons."""
    chosen = sorted({lesson_named(lesson) for lesson in lessons})
    if not (root / settings.FILE).exists():
        write_whole(root / settings.FILE, settings.new_settings(chosen or list(LESSONS)))
    elif chosen and chosen != settings.read_settings(root).lessons:
        raise Refusal(f"This course exists. Change its lessons in {root / settings.FILE}.")
    config = root / CONFIG_FILE
    if not config.exists():
        course_id = re.sub(r"[^\w-]+", "-", root.resolve().name)
        write_whole(config, _CONFIG.format(course_id=course_id) + _SAFE_GRADING)
    elif b"qpole.classroom.hook" not in config.read_bytes():
        with config.open("a", encoding="utf-8") as file:
            file.write(_SAFE_GRADING)
    if not (root / SECRET_FILE).exists():
        (root / SECRET_FILE).parent.mkdir(mode=0o700, exist_ok=True)
        write_whole(root / SECRET_FILE, secrets.token_hex(32))
    with open_course(root) as course:
        return course.lessons()


@contextmanager
def open_course(root: Path, config: Config | None = None) -> Iterator[Course]:
    """The course, with its settings applied."""
    with Course.opened(root, config) as course:
        _check_point_names(course)
        known = {assignment.name for assignment in course.gradebook.assignments}
        for lesson in course.lessons():
            released = course.notebook("release", lesson).exists() and lesson in known
            if _update_source(course, lesson) or not released:
                before = worth(course, lesson) if lesson in known else {}
                _release(course, lesson)
                _rescale(course, lesson, before)
            if lesson in course.settings.due:
                course.gradebook.find_assignment(lesson).duedate = course.settings.due[lesson]
            course.gradebook.db.commit()
        yield course


def _rescale(course: Course, lesson: str, before: dict[str, float]) -> None:
    """When a cell's points change, the marks already given keep their share of them."""
    for cell in course.gradebook.find_notebook(lesson, lesson).grade_cells:
        if (old := before.get(cell.name, cell.max_score)) != cell.max_score:
            scores = (Grade.auto_score, Grade.manual_score)
            # Nothing can be scaled up from zero points, so that is marked afresh.
            scaled = {score: score * cell.max_score / old if old else None for score in scores}
            changes = scaled | ({} if old else {Grade.needs_manual_grade: True})
            course.gradebook.db.execute(
                update(Grade).where(Grade.cell_id == cell.id).values(changes)
            )


def _point_name(grade_id: str) -> str:
    return grade_id.removeprefix("check-")


def _check_point_names(course: Course) -> None:
    if not course.settings.points:
        return
    paths = [course.notebook("source", lesson) for lesson in course.lessons()]
    names = [
        _point_name(cell.grade_id)
        for path in filter(Path.exists, [*paths, *map(lesson_file, LESSONS)])
        for cell in read_notebook(path).cells
        if "points" in cell.nbgrader
    ]
    for name in course.settings.points.keys() - set(names):
        hint = suggestion(name, list(dict.fromkeys(names)))
        raise Refusal(f"{settings.FILE}: nothing called {name!r} has points. {hint}")


def _update_source(course: Course, lesson: str) -> bool:
    """Add the lesson's source notebook, or set its points. Return whether anything changed."""
    path, points = course.notebook("source", lesson), course.settings.points
    if path.exists():
        cells = read_notebook(path).cells if points else ()
        worth = {
            _point_name(c.grade_id): c.nbgrader["points"] for c in cells if c.nbgrader.get("grade")
        }
        if all(points.get(name, value) == value for name, value in worth.items()):
            return False
        notebook = nbformat.read(path, 4)
    else:
        notebook = without_explanations(nbformat.read(solution_file(lesson), 4))
    for cell in notebook.cells:
        marks = cell.metadata.get("nbgrader", {})
        if marks.get("grade") and (name := _point_name(marks["grade_id"])) in points:
            marks["points"] = points[name]
            scale = "" if points[name] == CAPSTONE_POINTS else f", out_of={points[name]}"
            cell.source = re.sub(rf"(?m)^score\({name}\b.*", f"score({name}{scale})", cell.source)
    write_whole(path, nbformat.writes(notebook))
    return True


def _release(course: Course, lesson: str) -> None:
    converter = GenerateAssignment(coursedir=course.layout, config=course.config, force=True)
    converter.log = logging.getLogger("qpole.release")
    converter.log.setLevel(logging.ERROR)
    course.gradebook.db.commit()  # nbgrader opens a connection of its own
    try:
        with temp_attrs(course.layout, assignment_id=lesson):
            converter.start()
    except NbGraderException as error:
        raise Refusal(f"nbgrader could not release {lesson}. {error}") from None
