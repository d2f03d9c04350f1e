"""`qpole course feedback`: a page for each student, where nbgrader would put its own."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from markupsafe import Markup

from qpole.checks.verdict import rows_in
from qpole.classroom.course import Course, write_whole
from qpole.classroom.gradebook.ledger import NO_RESPONSE, Ledger
from qpole.classroom.gradebook.log import MarkLog
from qpole.classroom.gradebook.results import Finding
from qpole.classroom.gradebook.standings import (
    DRAFT,
    MISSING,
    NOT_YET,
    REVISED,
    Standing,
    standings,
)
from qpole.classroom.marking.answers import Script
from qpole.classroom.marking.questions import Question, written_questions
from qpole.classroom.pages.markdown import as_code, as_html, as_line, with_code
from qpole.classroom.pages.rendering import render
from qpole.classroom.submission import copy_companions

# The instructor's wording names commands that a student cannot run.
_CAUSES = {
    DRAFT: "this work was uploaded as a draft, and never handed in",
    NOT_YET: "this work has not been through the grader yet",
    REVISED: "the assignment was revised, and this work has not been through the grader since",
}


@dataclass
class _Part:
    """A cell that has points, or an answer that has only a comment."""

    title: str
    score: float | None
    worth: float | None
    finding: Finding | None
    answer: str
    comment: Markup
    question: Markup = Markup()
    earned: list[str] = field(default_factory=list)
    missed: list[str] = field(default_factory=list)


def write_feedback(
    course: Course, lesson: str, wanted: Callable[[str], bool] = lambda student: True
) -> int:
    """Return how many students got a page."""
    writer = _Writer(course, lesson)
    # nbgrader's exchange returns a page for each notebook, under the notebook's name.
    names = [f"{name}.html" for name in {lesson, *writer.ledger.notebooks}]
    written = 0
    for one in standings(course, lesson):
        folder = course.folder("feedback", lesson, one.student.id)
        if not wanted(one.student.id):
            continue
        if one.status == MISSING:
            for name in names:  # of work that has since been taken away
                (folder / name).unlink(missing_ok=True)
            continue
        page = writer.page(one)
        for name in names:
            write_whole(folder / name, page)
        copy_companions(course.folder("submitted", lesson, one.filed_under), folder)
        written += 1
    return written


class _Writer:
    def __init__(self, course: Course, lesson: str) -> None:
        self.course, self.lesson, self.ledger = course, lesson, Ledger(course, lesson)
        self.questions = {q.key: q for q in written_questions(course, self.ledger)}
        self.prompts = {
            key: as_html(question.prompt.source, question.prompt.attachments)
            for key, question in self.questions.items()
        }
        self.logs = course.records.by_student(MarkLog, lesson)

    def page(self, one: Standing) -> str:
        return render(
            "feedback",
            lesson=self.lesson,
            is_lesson=self.lesson in self.course.curriculum.lessons,
            one=one,
            cause=_CAUSES.get(one.cause, one.cause),
            parts=list(self._parts(one)),
            maximum=self.ledger.maximum,
            blocks_of=_blocks_of,
        )

    def _parts(self, one: Standing) -> Iterator[_Part]:
        ledger, cells = self.ledger, one.result.cells
        script = Script(self.course, self.lesson, one)
        shown = {cell.answer_key for key, cell in cells.items() if key in ledger.graded}
        for key, cell in cells.items():
            answer = cells.get(cell.answer_key)
            comment = one.comments.get(ledger.label(cell.answer_key), "")
            if key not in ledger.graded and (key in shown or not comment):
                continue
            notebook, _, grade_id = key.partition("/")
            part = _Part(
                title=grade_id.removeprefix("check-"),
                score=one.scores.get(ledger.label(key)),
                worth=ledger.graded[key].points if key in ledger.graded else None,
                finding=cell.finding,
                answer=as_code(answer.text) if answer and answer.text else "",
                comment=as_html(comment, line_breaks=True),
            )
            if key in self.questions:
                self._add_question(part, self.questions[key], script)
            if len(ledger.notebooks) > 1:
                part.title = Markup("{}: {}").format(notebook, part.title)
            yield part

    def _add_question(self, part: _Part, question: Question, script: Script) -> None:
        one, key = script.standing, question.key
        cell = one.result.cells[key]
        part.title, part.question = as_line(question.title), self.prompts[key]
        part.answer = (
            Markup("<p>{}</p>").format(NO_RESPONSE) if cell.blank else script.answer(question)
        )
        log = self.logs.get(one.filed_under, MarkLog())
        if ticked := log.ticks_behind(key, cell.answer_digest, part.score, question.points):
            # An instructor's own guide may be needed again, so only what was earned is told.
            public = {item.text for item in question.public.rubric}
            part.earned, part.missed = ticked.earned, [m for m in ticked.missed if m in public]


def _blocks_of(verdict: str) -> Iterator[Markup]:
    """A check's text, laid out again so that it fits any screen."""
    for block in verdict.split("\n\n"):
        if rows := rows_in(block):
            row = Markup("<tr><th>{}</th><td><pre>{}</pre></td></tr>")
            cells = Markup().join(row.format(label, text) for label, text in rows)
            yield Markup('<table class="evidence">{}</table>').format(cells)
        elif re.search(r"^ |\S  +\S", block, re.M):  # a score card, in columns
            yield as_code(block)
        else:
            yield Markup("<p>{}</p>").format(with_code(block))
