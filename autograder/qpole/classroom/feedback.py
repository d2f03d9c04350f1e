"""`qpole course feedback`: a page for each student, where nbgrader would put its own."""

from collections.abc import Iterator
from typing import Any

from nbgrader.api import Comment
from sqlalchemy import select

from qpole.classroom.course import Course, write_whole
from qpole.classroom.pages import render
from qpole.classroom.standings import MISSING, Standing, standings, worth
from qpole.classroom.submission import copy_companions
from qpole.grader.notebook import read_notebook


def write_feedback(course: Course, lesson: str) -> int:
    """Return how many pages were written."""
    notebook = course.gradebook.find_notebook(lesson, lesson)
    names = {cell.id: cell.name for cell in notebook.solution_cells + notebook.task_cells}
    written = select(Comment.notebook_id, Comment.cell_id, Comment.manual_comment)
    rows = course.gradebook.db.execute(written.where(Comment.cell_id.in_(names)))
    comments = {(owner, names[cell]): text for owner, cell, text in rows if text}
    points = worth(course, lesson)

    handed_in = [one for one in standings(course, lesson) if one.status != MISSING]
    for one in handed_in:
        parts = [] if one.cause else list(_parts(course, lesson, one, points, comments))
        page = render("feedback", lesson=lesson, one=one, parts=parts, maximum=sum(points.values()))
        folder = course.folder("feedback", lesson, one.student.id)
        write_whole(folder / f"{lesson}.html", page)
        copy_companions(course.folder("submitted", lesson, one.filed_under), folder)
    return len(handed_in)


def _parts(
    course: Course,
    lesson: str,
    one: Standing,
    points: dict[str, float],
    comments: dict[tuple[str, str], str],
) -> Iterator[dict[str, Any]]:
    verdicts, answer = one.verdicts, None
    joined = course.notebook("autograded", lesson, one.filed_under)
    for cell in read_notebook(joined, limited=False).cells:
        name = cell.grade_id
        if cell.nbgrader.get("solution") or cell.nbgrader.get("task"):
            answer = cell
        if name in points:
            yield {
                "title": name.removeprefix("check-").replace("question-", "Written answer: "),
                "score": one.scores[name],
                "worth": points[name],
                "verdict": verdicts.get(name),
                "answer": answer.source if answer else "",
                "comment": answer and comments.get((one.notebook_id, answer.grade_id)),
            }
