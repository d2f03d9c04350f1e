"""What a student wrote for a question, and the figures that it refers to, as HTML."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from markupsafe import Markup

from qpole.classroom.course import Course
from qpole.classroom.formgrader.notebooks import is_students_own, saved_outputs
from qpole.classroom.gradebook.standings import Standing
from qpole.classroom.marking.questions import Question
from qpole.classroom.pages.markdown import as_code, as_html
from qpole.errors import UserError
from qpole.grader.notebook import Cell, read_notebook, squeezed

MAX_EXHIBITS = 8
_HEADING = re.compile(r"^##? ", re.M)


@dataclass
class Script:
    """One graded submission, read from the notebooks that formgrader shows."""

    course: Course
    lesson: str
    standing: Standing
    _notebooks: dict[str, list[Cell]] = field(default_factory=dict)

    def _cells(self, name: str) -> list[Cell]:
        if name not in self._notebooks:
            path = self.course.notebook("autograded", self.lesson, self.standing.filed_under, name)
            if not path.exists():
                raise UserError(f"{path} is missing. `qpole course grade` writes it again.")
            self._notebooks[name] = read_notebook(path, limited=False).cells
        return self._notebooks[name]

    def _around(self, question: Question) -> tuple[list[Cell], Cell | None, list[Cell]]:
        cells = self._cells(question.notebook)
        for at, cell in enumerate(cells):
            if cell.grade_id == question.cell.grade_id:
                return cells[:at], cell, cells[at + 1 :]
        return [], None, []

    def is_misplaced(self, question: Question) -> bool:
        """Whether the answer cell is empty, and they wrote something elsewhere."""
        stored = self.standing.result.cells[question.key]
        return not stored.blank and squeezed(stored.text) == squeezed(question.cell.source)

    def text(self, question: Question) -> str:
        if self.is_misplaced(question):
            return "\n\n".join(cell.source for cell in self._own_cells(question))
        return self.standing.result.cells[question.key].text

    def answer(self, question: Question) -> Markup:
        if self.is_misplaced(question):
            return Markup("<hr>").join(map(_shown, self._own_cells(question)))
        text = self.text(question)
        if question.cell.kind == "code":
            return as_code(text)
        cell = self._around(question)[1] if "attachment:" in text else None
        return as_html(text, cell.attachments if cell else {})

    def _own_cells(self, question: Question) -> list[Cell]:
        """Their added cells, and their other written answers, in which this one may be too."""
        above, _, below = self._around(question)
        return [
            cell
            for cell in above + below
            if is_students_own(cell) or cell.kind != "code" and cell.nbgrader.get("solution")
            if squeezed(cell.source) != squeezed(question.cell.source)
        ]

    def exhibits(self, question: Question) -> list[Markup]:
        """The saved figures, printed text and code that a marker needs beside the answer."""
        above, answer, below = self._around(question)
        tag = f"for-{question.cell.grade_id}"
        tagged = [at for at, cell in enumerate(above) if tag in cell.metadata.get("tags", ())]
        chosen = [cell for at in tagged for cell in _with_their_own(above[at:])]
        if not tagged:
            chosen = _nearest_figure(above)
        if answer:  # an experiment of their own goes just above the answer, or just below
            chosen += _their_own(above[::-1])[::-1] + _with_their_own([answer, *below])
        shown = (part for cell in dict.fromkeys(chosen) for part in _outputs(cell, answer))
        return list(dict.fromkeys(shown))[:MAX_EXHIBITS]


def _their_own(cells: list[Cell]) -> list[Cell]:
    """The cells at the start that the student added or changed."""
    end = next((at for at, cell in enumerate(cells) if not is_students_own(cell)), len(cells))
    return cells[:end]


def _with_their_own(cells: list[Cell]) -> list[Cell]:
    return cells[:1] + _their_own(cells[1:])


def _nearest_figure(above: list[Cell]) -> list[Cell]:
    """The last figure since the section began, or since the last answer."""
    for cell in reversed(above):
        if any("data" in output for output in saved_outputs(cell)):
            return [cell]
        if cell.nbgrader.get("solution") or _HEADING.search(cell.source) and cell.kind != "code":
            break
    return []


def _shown(cell: Cell) -> Markup:
    return as_code(cell.source) if cell.kind == "code" else as_html(cell.source, cell.attachments)


def _outputs(cell: Cell, answer: Cell | None) -> Iterator[Markup]:
    if cell.kind == "code" and cell.nbgrader.get("solution") and cell is not answer:
        yield as_code(cell.source)
    for output in saved_outputs(cell):
        if "data" in output:
            figure = Markup('<img src="data:image/png;base64,{}" alt="The saved figure">')
            yield figure.format("".join(output["data"]["image/png"].split()))
        elif text := output["text"].strip("\n"):
            yield as_code(text)
