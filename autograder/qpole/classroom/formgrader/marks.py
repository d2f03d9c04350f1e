"""Logging the marks and comments that are set in formgrader."""

import getpass
from collections.abc import Callable
from datetime import UTC, datetime

from nbgrader.api import Comment, Grade
from nbgrader.server_extensions.formgrader.base import BaseApiHandler

from qpole.classroom.gradebook.log import FORMGRADER, Logged, MarkLog
from qpole.classroom.gradebook.records import Records
from qpole.classroom.gradebook.results import CellResult, Result, cell_key


def put_grade(handler: BaseApiHandler, stock: Callable[[], None], grade_id: str) -> None:
    _logging(handler, stock, handler.gradebook.db.get(Grade, grade_id))


def put_comment(handler: BaseApiHandler, stock: Callable[[], None], grade_id: str) -> None:
    _logging(handler, stock, handler.gradebook.db.get(Comment, grade_id))


def _logging(
    handler: BaseApiHandler, stock: Callable[[], None], row: Grade | Comment | None
) -> None:
    """Let formgrader store a mark or a comment, and log it if anything changed."""
    if row is None:
        return stock()
    db, notebook = handler.gradebook.db, row.notebook
    grade = next((one for one in notebook.grades if one.name == row.name), Grade())
    comment = next((one for one in notebook.comments if one.name == row.name), Comment())

    def state() -> tuple[float | None, float | None, str]:
        return grade.manual_score, grade.extra_credit, comment.manual_comment or ""

    before = state()
    stock()  # it checks who is asking, and commits
    if state() == before:
        return None
    score, extra, text = state()
    records, key = Records(db()), cell_key(notebook.name, row.name)
    whose = row.assignment.name, row.student.id
    cell = (records.get(Result, *whose) or Result()).cells.get(key, CellResult(key))
    log = records.get(MarkLog, *whose) or MarkLog()
    by, now, out_of = _who(handler), datetime.now(UTC), grade.max_score if grade.id else 0.0
    entry = Logged(key, cell.answer_digest, by, now, FORMGRADER, score, out_of, text, extra)
    log.entries.append(entry)
    records.put(log, *whose)
    db.commit()


def _who(handler: BaseApiHandler) -> str:
    """JupyterHub knows its users. A server of one's own makes up a name, so use the login."""
    if hasattr(handler.current_user, "hub_user"):
        return str(handler.current_user.username)
    return getpass.getuser()
