"""An assignment's written questions: what is asked, the model answer and the rubric."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from qpole.classroom.course import Course
from qpole.classroom.gradebook.ledger import Ledger
from qpole.classroom.gradebook.results import cell_key
from qpole.classroom.marking.guides import Guide, Item, guide_in
from qpole.errors import UserError
from qpole.grader.notebook import Cell, read_notebook

_HEADING = re.compile(r"^#{1,6} +(.*)\n?", re.M)


@dataclass(frozen=True)
class Question:
    key: str
    label: str  # as in a Standing
    cell: Cell  # as it was handed out
    title: str
    prompt: Cell
    points: float
    guide: Guide  # its rubric is in today's points
    public: Guide  # the kit's own for this question, which anyone can read
    mismatch: str = ""  # between the guide's points and the question's

    @property
    def notebook(self) -> str:
        return self.key.partition("/")[0]


def written_questions(course: Course, ledger: Ledger) -> list[Question]:
    """The answer cells that a person marks, in order."""
    lesson, questions = ledger.lesson, []
    kit = course.kit.lessons.get(lesson)
    for template in course.templates(lesson):
        asked = [
            c for c in template.answers if cell_key(template.name, c.grade_id) in ledger.graded
        ]
        if not asked:
            continue
        source = _answer_cells(course.notebook("source", lesson, name=template.name))
        published = _answer_cells(kit.solution) if kit else {}
        for cell in asked:
            key = cell_key(template.name, cell.grade_id)
            title, prompt = _asked_above(template.cells, cell)
            public, points = _guide_of(published.get(cell.grade_id)), ledger.graded[key].points
            guide, mismatch = _fitted(source.get(cell.grade_id), public, points)
            label = ledger.label(key)
            questions.append(
                Question(key, label, cell, title, prompt, points, guide, public, mismatch)
            )
    return questions


def _answer_cells(path: Path) -> dict[str, Cell]:
    with suppress(UserError, OSError):  # opening the course has said so; marking can go on
        return {cell.grade_id: cell for cell in read_notebook(path, limited=False).cells}
    return {}


def _guide_of(cell: Cell | None) -> Guide:
    return guide_in(cell.source, cell.kind == "code") if cell else Guide()


def _fitted(source: Cell | None, public: Guide, points: float) -> tuple[Guide, str]:
    """The guide, scaled to `points` if its items are known to make up the whole question."""
    guide = _guide_of(source)
    if source is None or not guide.total:
        return guide, ""
    if guide.total not in (source.nbgrader.get("points"), public.total, points):
        return guide, (
            f"its rubric adds up to {guide.total:g} points, and the question has {points:g}. "
            f"The items count as they are written, up to {points:g}"
        )
    rubric = tuple(Item(item.text, item.points * points / guide.total) for item in guide.rubric)
    return replace(guide, rubric=rubric), ""


def _asked_above(cells: list[Cell], answer: Cell) -> tuple[str, Cell]:
    """A title, and the text of the nearest Markdown cell above, from its last heading on."""
    for cell in reversed(cells[: cells.index(answer)]):
        if cell.nbgrader.get("solution"):
            break
        if cell.kind == "markdown":
            outside_code = re.sub(r"(?s)```.*?```", lambda code: " " * len(code[0]), cell.source)
            headings = list(_HEADING.finditer(outside_code))
            if not headings:
                return answer.grade_id, cell
            title = headings[-1][1].removeprefix("Question: ").strip()
            text = cell.source[headings[-1].end() :].strip()
            return title[:1].upper() + title[1:], replace(cell, source=text)
    return answer.grade_id, Cell("markdown", "")
