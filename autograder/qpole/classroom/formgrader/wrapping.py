"""Sends nbgrader's commands and formgrader's buttons through qpole, so that all give one score.

nbgrader's preprocessors would run too late: before them it has already skipped a renamed notebook,
or deleted release/. So this wraps the methods that its commands and buttons share. In a course that
is not qpole's, each does what it did before.
"""

from collections.abc import Callable
from functools import cache, partial, wraps
from pathlib import Path

from nbgrader.apps import api
from nbgrader.apps.dbapp import DbAssignmentAddApp, DbAssignmentRemoveApp, DbStudentRemoveApp
from nbgrader.apps.exportapp import ExportApp
from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange.abc import ExchangeReleaseAssignment, ExchangeReleaseFeedback
from nbgrader.server_extensions.formgrader.apihandlers import (
    AssignmentHandler,
    CommentHandler,
    GradeHandler,
)

from qpole.classroom.formgrader import buttons, marks, views
from qpole.classroom.locations import gradebook_url, is_course, mend_globbing


@cache  # formgrader loads the configuration again for every request
def wrap_nbgrader() -> None:
    mend_globbing()
    CourseDirectory._db_url_default = _db_url
    api.capture_log = buttons.without_traceback(api.capture_log)
    _wrap(Autograde, "start", buttons.autograde)
    _wrap(GenerateAssignment, "start", buttons.generate_assignment)
    _wrap(GenerateFeedback, "start", buttons.generate_feedback)
    _wrap(ExchangeReleaseAssignment, "start", buttons.release_assignment)
    _wrap(ExchangeReleaseFeedback, "start", buttons.release_feedback)
    _wrap(ExportApp, "start", buttons.export)
    _wrap(DbAssignmentRemoveApp, "start", buttons.remove_from_gradebook)
    _wrap(DbStudentRemoveApp, "start", buttons.remove_from_gradebook)
    _wrap(DbAssignmentAddApp, "start", buttons.edit_assignment)
    _wrap(AssignmentHandler, "get_json_body", buttons.edit_assignment)  # only an edit has a body
    _wrap(GradeHandler, "put", marks.put_grade)
    _wrap(CommentHandler, "put", marks.put_comment)
    _wrap(api.NbGraderAPI, "get_submitted_timestamp", views.submitted_timestamp)
    _wrap(api.NbGraderAPI, "get_autograded_students", views.autograded_students)
    _wrap(api.NbGraderAPI, "get_submissions", views.submissions)
    _wrap(api.NbGraderAPI, "get_submission", views.submission)
    _wrap(api.NbGraderAPI, "get_assignment", views.assignment)
    _wrap(api.NbGraderAPI, "get_notebooks", views.notebooks)
    _wrap(api.NbGraderAPI, "get_notebook_submissions", views.notebook_submissions)
    _wrap(api.NbGraderAPI, "get_student_notebook_submissions", views.student_notebooks)
    _wrap(api.NbGraderAPI, "get_students", views.students)
    _wrap(api.NbGraderAPI, "get_student", views.student)


def _db_url(layout: CourseDirectory) -> str:
    if is_course(layout.root):
        return gradebook_url(Path(layout.root))
    return f"sqlite:///{Path(layout.root, 'gradebook.db')}"


def _wrap(owner: type, name: str, ours: Callable[..., object]) -> None:
    """In a qpole course, call `ours` with the object, the stock call, and the arguments."""
    stock = getattr(owner, name)

    @wraps(stock)
    def method(self: buttons.Caller, *arguments: object, **options: object) -> object:
        call = partial(stock, self, *arguments, **options)
        if not is_course(self.coursedir.root):  # one server can hold several courses
            return call()
        return ours(self, call, *arguments, **options)

    setattr(owner, name, method)
