"""`qpole course feedback`: a page for each student, where nbgrader would put its own."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from qpole.classroom.course import Course, write_whole
from qpole.classroom.gradebook.ledger import NO_RESPONSE, Ledger
from qpole.classroom.gradebook.results import Finding
from qpole.classroom.gradebook.standings import MISSING, Standing, standings
from qpole.classroom.pages.rendering import render
from qpole.classroom.submission import copy_companions


@dataclass
class _Part:
    """A cell that has points, or an answer that has only a comment."""

    title: str
    score: float | None
    worth: float | None
    finding: Finding | None
    answer: str
    comment: str


def write_feedback(
    course: Course, lesson: str, wanted: Callable[[str], bool] = lambda student: True
) -> int:
    """Return how many students got a page."""
    ledger = Ledger(course, lesson)
    maximum = sum(slot.points for slot in ledger.graded.values())
    # nbgrader's exchange returns a page for each notebook, under the notebook's name.
    names = [f"{name}.html" for name in {lesson, *ledger.notebooks}]
    written = 0
    for one in standings(course, lesson):
        folder = course.folder("feedback", lesson, one.student.id)
        if not wanted(one.student.id):
            continue
        if one.status == MISSING:
            for name in names:  # of work that has since been taken away
                (folder / name).unlink(missing_ok=True)
            continue
        page = render(
            "feedback",
            lesson=lesson,
            is_lesson=lesson in course.curriculum.lessons,
            one=one,
            parts=list(_parts(ledger, one)),
            maximum=maximum,
        )
        for name in names:
            write_whole(folder / name, page)
        copy_companions(course.folder("submitted", lesson, one.filed_under), folder)
        written += 1
    return written


def _parts(ledger: Ledger, one: Standing) -> Iterator[_Part]:
    cells = one.result.cells
    shown = {cell.answer_key for key, cell in cells.items() if key in ledger.graded}
    for key, cell in cells.items():
        label, answer = ledger.label(key), cells.get(cell.answer_key)
        comment = one.comments.get(ledger.label(cell.answer_key), "")
        if key not in ledger.graded and (key in shown or not comment):
            continue
        notebook, _, grade_id = key.partition("/")
        title = grade_id.removeprefix("check-").replace("question-", "Written answer: ")
        text = answer.text if answer else ""
        yield _Part(
            title=f"{notebook}: {title}" if len(ledger.notebooks) > 1 else title,
            score=one.scores.get(label),
            worth=ledger.graded[key].points if key in ledger.graded else None,
            finding=cell.finding,
            answer=NO_RESPONSE if answer and answer.blank else text,
            comment=comment,
        )
