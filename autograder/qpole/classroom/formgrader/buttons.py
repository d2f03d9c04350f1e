"""What nbgrader's commands and formgrader's buttons do in a qpole course.

Each function gets nbgrader's own object, and the call that stock nbgrader would have made.
"""

import csv
import io
import logging
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Protocol, TypeVar

from nbgrader.apps.exportapp import ExportApp
from nbgrader.converters import Autograde, GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeError
from nbgrader.plugins import CsvExportPlugin
from nbgrader.utils import temp_attrs
from traitlets.config import Config

from qpole.classroom.course import Course, write_whole
from qpole.classroom.gradebook.backups import keep_copy
from qpole.classroom.gradebook.ledger import Ledger
from qpole.classroom.gradebook.standings import GRADED, MISSING, people, standings
from qpole.classroom.grading import grade
from qpole.classroom.pages.bulk_feedback import write_bulk_feedback
from qpole.classroom.pages.feedback import write_feedback
from qpole.classroom.releasing.applying import apply_changes
from qpole.classroom.setup import open_course, recover
from qpole.classroom.sheets import as_text
from qpole.classroom.submission import EXCHANGE_SECRET
from qpole.errors import UserError

Answer = TypeVar("Answer")
Stock = Callable[[], None]
_EXPORT_COLUMNS = (
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score", "status", "note"),
)


class Caller(Protocol):
    coursedir: CourseDirectory
    config: Config
    log: logging.Logger


class Failure(NbGraderException, ExchangeError):
    """Its cause is in the log. nbgrader's commands catch one base class or the other."""


def without_traceback(
    capture_log: Callable[..., dict[str, object]],
) -> Callable[..., dict[str, object]]:
    """Formgrader shows a failure's log and its traceback. For ours, the log says it all."""

    def captured(*arguments: object, **options: object) -> dict[str, object]:
        outcome = capture_log(*arguments, **options)
        if f"\n{__name__}.{Failure.__name__}" in str(outcome.get("error")):
            del outcome["error"]
        return outcome

    return captured


def autograde(app: Autograde, stock: Stock) -> None:
    with _opened(app) as course:
        enrolled, asked = people(course), _students(app)

        def wanted(student: str) -> bool:
            return asked(student) and (app.create_student or student in enrolled)

        lessons = _assignments(app, course.assignments())
        submitters = [s for lesson in lessons for s in course.submitters(lesson) if asked(s)]
        if not submitters:
            raise UserError(_nothing_submitted(app))
        summary = grade(course, lessons, wanted, force=app.force)
        if summary.failed or summary.troubles:
            raise UserError(str(summary))
        app.log.log(logging.WARNING if summary.attention else logging.INFO, "%s", summary)
        if unknown := sorted({student for student in submitters if not wanted(student)}):
            raise UserError(
                f"Not graded, since they are not in the gradebook: {', '.join(unknown)}."
            )


def generate_assignment(app: GenerateAssignment, stock: Stock) -> None:
    if app.no_database:  # a preview, which touches no marks
        return stock()
    with _opened(app, apply=False) as course:
        names = _assignments(app, course.sources())
        known = {assignment.name for assignment in course.gradebook.assignments}
        if not app.create_assignment and (unknown := set(names) - known):
            raise UserError(f"The gradebook has no assignment called {min(unknown)}.")
        # Without `force`, an assignment is still released again if its source has changed.
        generated = course.assignments()
        _apply(app, course, [name for name in names if app.force or name not in generated])
        _require_released(course, names)
        app.log.info("release/ is up to date for %s.", ", ".join(names))


def generate_feedback(app: Caller, stock: Stock) -> None:
    with _opened(app) as course:
        wanted, pages = _students(app), 0
        for lesson in _assignments(app, course.assignments()):
            pages += write_feedback(course, lesson, wanted)
            if all(map(wanted, course.submitters(lesson))):  # or the zip would hold old pages
                for line in write_bulk_feedback(course, lesson):
                    app.log.info("%s", line)
            for one in standings(course, lesson):
                if wanted(one.student.id) and one.status not in (GRADED, MISSING):
                    reason = one.cause or one.status
                    app.log.warning("%s, %s: no final score: %s", lesson, one.student.id, reason)
        if not pages:
            raise UserError(_nothing_submitted(app))
        app.log.info("Wrote the feedback for %d submissions.", pages)


def release_assignment(app: Caller, stock: Stock) -> None:
    """Never hand out a copy that is behind its source."""
    with _opened(app) as course:
        _require_released(course, [app.coursedir.assignment_id])
    stock()


def release_feedback(app: Caller, stock: Stock) -> None:
    """Bring the pages up to date first, since marks may have changed after they were written."""
    layout, others = app.coursedir, list[str]()
    with _opened(app) as course:
        asked = _students(app)
        for lesson in _assignments(app, course.assignments()):
            folders = {s: course.folder("feedback", lesson, s) for s in course.submitters(lesson)}
            students = [s for s in folders if asked(s) and any(folders[s].glob("*.html"))]
            if not students:
                raise UserError(f"There is no feedback on {lesson} to release. Generate it first.")
            write_feedback(course, lesson, students.__contains__)
            others += [s for s in students if not (folders[s] / EXCHANGE_SECRET).exists()]
    with temp_attrs(layout, student_id_exclude=",".join([layout.student_id_exclude, *others])):
        stock()
    if others:
        app.log.error(
            "Not released, as their work did not come through the exchange: %s.", ", ".join(others)
        )
        raise Failure


def remove_from_gradebook(app: Caller, stock: Stock) -> None:
    """Keep a copy before `nbgrader db` removes a student or an assignment, with their marks."""
    try:
        with _opened(app, apply=False) as course:
            app.log.warning("%s", keep_copy(course, "removal"))
    except Failure:
        sys.exit(1)
    stock()


def edit_assignment(app: Caller, stock: Callable[[], Answer]) -> Answer:
    """Apply the settings first, so that an earlier edit there cannot overwrite this later one."""
    with suppress(UserError, OSError), open_course(Path(app.coursedir.root)) as course:
        _log_notices(app, course)
    return stock()


def export(app: ExportApp, stock: Stock) -> None:
    try:
        with _opened(app) as course:
            app.init_plugin()
            if type(app.plugin_inst).export is CsvExportPlugin.export:
                return _write_csv(course, app.plugin_inst)
            for lesson in course.assignments():
                standings(course, lesson)  # stores the penalties, which their plugin will read
    except Failure:
        sys.exit(1)
    stock()


def _write_csv(course: Course, plugin: CsvExportPlugin) -> None:
    """nbgrader's own columns, blank where there is no final score, and then the reason."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(_EXPORT_COLUMNS)
    lessons, students = list(map(str, plugin.assignment)), list(map(str, plugin.student))
    for assignment in course.gradebook.assignments:
        lesson, due = assignment.name, assignment.duedate
        if lessons and lesson not in lessons:
            continue
        maximum = Ledger(course, lesson).maximum
        for one in standings(course, lesson):
            person = one.student
            if students and person.id not in students:
                continue
            texts = person.id, person.last_name, person.first_name, person.email
            who = [as_text(text or "") for text in texts]
            scores = [one.so_far, one.penalty, one.total] if one.status == GRADED else [None] * 3
            note = one.remarks()[-1] if one.cause or one.penalty is None else ""
            writer.writerow([lesson, due, one.timestamp, *who, *scores, maximum, one.status, note])
    plugin.log.info("Exporting grades to %s", plugin.to or "grades.csv")
    write_whole(Path(plugin.to or "grades.csv"), text.getvalue())


@contextmanager
def _opened(app: Caller, apply: bool = True) -> Iterator[Course]:
    """The course. A refusal is logged, and becomes a failure of the command or the button."""
    try:
        with Course.opened(Path(app.coursedir.root), app.config) as course:
            recover(course)
            if apply:
                _apply(app, course)
            yield course
    except (UserError, OSError) as cause:
        app.log.error("%s", cause)
        raise Failure(str(cause)) from None


def _apply(app: Caller, course: Course, regenerate: Collection[str] = ()) -> None:
    apply_changes(course, regenerate)
    _log_notices(app, course)


def _log_notices(app: Caller, course: Course) -> None:
    for notice in course.notices:
        app.log.warning("%s", notice)


def _require_released(course: Course, names: Sequence[str]) -> None:
    if broken := [name for name in names if name in course.troubles]:
        raise UserError(f"Could not generate {', '.join(broken)}. release/ is as it was.")


def _matches(name: str, pattern: str) -> bool:
    return name == pattern or fnmatchcase(name, pattern)


def _assignments(app: Caller, names: Sequence[str]) -> list[str]:
    pattern = app.coursedir.assignment_id
    found = [name for name in names if _matches(name, pattern)]
    if not found:
        raise UserError(
            f"No assignment here matches {pattern!r}. Has it been generated? "
            f"The choices are {', '.join(names)}."
        )
    return [pattern] if pattern in found else found


def _students(app: Caller) -> Callable[[str], bool]:
    pattern, excluded = app.coursedir.student_id, app.coursedir.student_id_exclude.split(",")
    return lambda student: student not in excluded and _matches(student, pattern or "*")


def _nothing_submitted(app: Caller) -> str:
    layout = app.coursedir
    who = "" if layout.student_id == "*" else f" by {layout.student_id}"
    return f"Nothing has been submitted for {layout.assignment_id}{who}."
