"""Logging the marks and comments that are set in formgrader."""

import getpass
from collections.abc import Callable
from datetime import UTC, datetime

from nbgrader.api import Comment, Grade
from nbgrader.server_extensions.formgrader.base import BaseApiHandler
from sqlalchemy import select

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
    if row is None:
        return stock()
    db, notebook = handler.gradebook.db, row.notebook
    grades, comments = (
        [
            one
            for one in db.scalars(select(table).filter_by(notebook_id=notebook.id))
            if one.name == row.name
        ]
        for table in (Grade, Comment)
    )

    def state() -> tuple[float | None, float | None, str]:
        score, extra = (grades[0].manual_score, grades[0].extra_credit) if grades else (None, None)
        return score, extra, comments[0].manual_comment or "" if comments else ""

    before = state()
    stock()  # it checks who is asking, and commits
    if state() == before:
        return None
    score, extra, comment = state()
    records, key = Records(db()), cell_key(notebook.name, row.name)
    whose = row.assignment.name, row.student.id
    cell = (records.get(Result, *whose) or Result()).cells.get(key, CellResult(key))
    log = records.get(MarkLog, *whose) or MarkLog()
    log.entries.append(
        Logged(
            *(key, cell.answer_digest, _who(handler), datetime.now(UTC), FORMGRADER),
            *(score, grades[0].max_score if grades else 0.0, comment, extra),
        )
    )
    records.put(log, *whose)
    db.commit()


def _who(handler: BaseApiHandler) -> str:
    """JupyterHub knows its users. A server of one's own makes up a name, so use the login."""
    if hasattr(handler.current_user, "hub_user"):
        return str(handler.current_user.username)
    return getpass.getuser()
